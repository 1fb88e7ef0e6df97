"""What every result can do. A new kind of result adds a line to CASES."""

import contextlib
import dataclasses
import functools
import io
import json
import math
import pickle
import shlex
import types
import typing
from html.parser import HTMLParser

import matplotlib.figure
import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib import pyplot
from matplotlib.text import Text

import algoprob
from algoprob import Figure, InputError
from algoprob.cli.main import main
from algoprob.core.figure import Kind
from algoprob.core.report import as_text
from algoprob.core.result import Plotted, Tabular

# Users' symbols: one is markup, and the other is mathematics that does not parse.
MARKUP, MATHEMATICS = "<b>x", "$x^$"
WORDS = " ".join([MARKUP, MATHEMATICS, MATHEMATICS] * 3)
ROOMS = f'[rooms]\n"{MARKUP}" = {{kind = "noise"}}\n"{MATHEMATICS}" = {{kind = "repeat", word = "01"}}'
SYMBOLS = f"{MARKUP},{MATHEMATICS}"
EDGE = f"{MARKUP} -> {MATHEMATICS}"
NUMBERS = "3,5,7,9,11,13,15"
DAYS = f"{MATHEMATICS},walk\nsun,{MARKUP}\nrain,no\nsun,?\n"
CORPUS = "0 1 4 9 16 25 36 49 64\n0 2 8 18 32 50 72 98 128\n1 2 3"
QUOTED = shlex.quote(WORDS)

# A command, and the call that gives the same result.
CASES = {
    "compile --threads 1": lambda: algoprob.compile(1),
    f"deficiency {QUOTED} --model kt": lambda: algoprob.deficiency(WORDS, model="kt"),
    f"decide {QUOTED} {QUOTED} --each-line --model kt": lambda: algoprob.score_each(
        "decide", [WORDS, WORDS], model="kt"
    ),
    f"surprise {QUOTED} --model kt": lambda: algoprob.surprise(WORDS, "kt"),
    "surprise 1.5,NA,2.5,9 --model statistics": lambda: algoprob.surprise("1.5,NA,2.5,9", "statistics"),
    f"distance --each-line {QUOTED} '{MATHEMATICS}'": lambda: algoprob.distance([WORDS, MATHEMATICS]),
    f"predict {QUOTED} --model ctw": lambda: algoprob.predict(WORDS, model="ctw"),
    f"predict {NUMBERS},{10**400} --model statistics": lambda: algoprob.predict(
        f"{NUMBERS},{10**400}", model="statistics"
    ),
    f"compare {QUOTED} --models kt,ctw": lambda: algoprob.compare(WORDS, "kt,ctw"),
    f"compare {NUMBERS} --models statistics,literal": lambda: algoprob.compare(NUMBERS, "statistics,literal"),
    "compare --source bernoulli:p=1/4 --models bernoulli-class --length 20 --runs 2": lambda: (
        algoprob.compare(models="bernoulli-class", source="bernoulli:p=1/4", length=20, runs=2)
    ),
    "compare --file many.jsonl --models kt,ctw": lambda: algoprob.compare("many.jsonl", "kt,ctw"),
    f"decide {QUOTED} --model kt": lambda: algoprob.decide(WORDS, model="kt"),
    f"decide {NUMBERS} --model statistics": lambda: algoprob.decide(NUMBERS, model="statistics"),
    f"bet {QUOTED} --model kt": lambda: algoprob.bet(WORDS, model="kt"),
    f"bet {NUMBERS} --model statistics --odds 9": lambda: algoprob.bet(NUMBERS, 9, "statistics"),
    "classify days.csv --label walk": lambda: algoprob.classify("days.csv", "walk"),
    f"complexity {QUOTED} --method bdm --block 4": lambda: algoprob.bdm(WORDS, block=4),
    f"complexity {QUOTED} --method bdm --flips": lambda: algoprob.bdm(WORDS, flips=True),
    f"complexity {QUOTED} --method ctm --window 4": lambda: algoprob.ctm(WORDS, window=4),
    "complexity 01101/11100 --method bdm --grid --flips": lambda: algoprob.bdm(
        "01101/11100", grid=True, flips=True
    ),
    "complexity 011/110 --method ctm --grid --window 2": lambda: algoprob.ctm("011/110", grid=True, window=2),
    f"complexity {shlex.quote(EDGE)} --method bdm --graph --flips --orders 2": lambda: algoprob.bdm(
        EDGE, graph=True, flips=True, orders=2
    ),
    f"complexity {QUOTED} {QUOTED} --method bdm --flips --each-line": lambda: algoprob.estimate_each(
        [WORDS, WORDS], flips=True
    ),
    f"progress {QUOTED} --rounds 3": lambda: algoprob.progress(WORDS, rounds=3),
    f"progress {QUOTED} {QUOTED} --rounds 2 --each-line": lambda: algoprob.progress_each(
        [WORDS] * 2, rounds=2
    ),
    "progress --draw kt --length 40 --seeds 3 --rounds 2": lambda: algoprob.progress_drawn(
        "kt", 40, 3, rounds=2
    ),
    "explore --world rooms.toml --steps 90": lambda: algoprob.explore("rooms.toml", steps=90),
    "explore --world rooms.toml --steps 90 --seeds 2": lambda: algoprob.explore_seeds(
        "rooms.toml", steps=90, seeds=2
    ),
    f"complexity {QUOTED} --max-length 18": lambda: algoprob.complexity(WORDS, max_length=18),
    "complexity 2,4,8,16": lambda: algoprob.complexity("2,4,8,16"),
    f"complexity {QUOTED} {QUOTED} --each-line --max-length 12": lambda: algoprob.complexity_each(
        [WORDS] * 2, max_length=12
    ),
    f"run print:0 read print:1 --machine echo --alphabet {shlex.quote(SYMBOLS)}": lambda: algoprob.run(
        "print:0 read print:1", "echo", alphabet=SYMBOLS
    ),
    "run 1RB1LB_1LA1RZ --machine rado": lambda: algoprob.run("1RB1LB_1LA1RZ", "rado"),
    f"enumerate --machine rado --alphabet {shlex.quote(SYMBOLS)}": lambda: algoprob.enumerate(
        "rado", alphabet=SYMBOLS
    ),
    "enumerate --by program --max-length 6 --length 2": lambda: algoprob.enumerate(
        by="program", max_length=6, length=2
    ),
    "sample --count 5 --out s.jsonl --overwrite": lambda: algoprob.sample(5).save("s.jsonl", overwrite=True),
    "draw 1@0,0:0+6 2@0,0:4+1": lambda: algoprob.draw("1@0,0:0+6 2@0,0:4+1"),
    "learn --file corpus.txt --out mine.toml --rounds 1 --indexed 500 --sample 0 --overwrite": lambda: (
        algoprob.learn(CORPUS, "mine.toml", rounds=1, indexed=500, sample=0, overwrite=True)
    ),
    "machines": lambda: algoprob.list_machines(),
    "machines show": lambda: algoprob.show_machine(),
    "machines check tape": lambda: algoprob.check_machine("tape"),
    "machines omega --max-length 12": lambda: algoprob.omega(max_length=12),
    f"machines compare {QUOTED} '{MARKUP} {MARKUP}' --machines echo,literal --max-length 14": lambda: (
        algoprob.compare_machines([WORDS, f"{MARKUP} {MARKUP}"], "echo,literal", max_length=14)
    ),
    "experiment": lambda: algoprob.list_experiments(),
    "experiment gap --set n=20": lambda: algoprob.experiment("gap", n=20),
    "experiment dominance": lambda: algoprob.experiment("dominance"),
    "experiment errors --set source=markov --set n=20 --set samples=30": lambda: algoprob.experiment(
        "errors", source="markov", n=20, samples=30
    ),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rooms.toml").write_text(ROOMS)
    sample = {"output": [MARKUP, MATHEMATICS, MARKUP], "bits": 5}
    (tmp_path / "many.jsonl").write_text(json.dumps(sample) + "\n" + json.dumps(sample | {"output": []}))
    (tmp_path / "days.csv").write_text(DAYS)
    (tmp_path / "corpus.txt").write_text(CORPUS)
    monkeypatch.setattr("algoprob.verbs.compile.rehearsals", lambda: [lambda: algoprob.predict("0", 1, "kt")])
    # These print their seconds, which differ from run to run.
    monkeypatch.setattr("algoprob.formulas.learning.rounds.time", types.SimpleNamespace(monotonic=float))
    monkeypatch.setattr("algoprob.models.traces.Stopwatch.running", lambda _: contextlib.nullcontext())


@pytest.fixture(params=CASES, ids=lambda command: command.replace(QUOTED, "WORDS"))
def command(request):
    return request.param


@pytest.fixture
def result(command):
    return result_of(command)


@functools.cache
def result_of(command):
    return CASES[command]()


def printed(command, *more):
    outcome = CliRunner().invoke(main, [*shlex.split(command), *more], catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return outcome.stdout


def leaves(value):
    if dataclasses.is_dataclass(value):
        value = [getattr(value, own.name) for own in dataclasses.fields(value)]
    elif isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def rendered(axes):
    axes.figure.savefig(io.BytesIO(), format="png", dpi=20)
    return axes


def test_it_prints_what_the_command_prints(command, result):
    assert f"{result}\n" == printed(command)
    assert f"{result.to_json()}\n" == printed(command, "--json")
    assert json.loads(result.to_json(), parse_constant=pytest.fail)


def test_ipython_shows_the_report(result):
    class Printer(list):
        text = list.append

    result._repr_pretty_(printer := Printer(), False)
    assert printer == [str(result)]


def test_html_keeps_users_text_as_text(result):
    parser, tags, texts = HTMLParser(), set(), []
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(result._repr_html_())
    assert texts and tags <= {"div", "p", "table", "tr", "th", "td"}
    assert (MARKUP in "".join(texts)) == (MARKUP in str(result))


def test_it_is_a_frozen_value(command, result):
    again, unpickled = CASES[command](), pickle.loads(pickle.dumps(result))
    assert result == again == unpickled and len({result, again, unpickled}) == 1
    assert str(unpickled) == str(result)
    name = dataclasses.fields(result)[0].name
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, name, None)
    vars(again)[name] = object()
    assert result != again and result != 0
    for leaf in leaves([result, unpickled, result.figures]):
        assert not isinstance(leaf, np.generic)
        assert not (isinstance(leaf, np.ndarray) and leaf.flags.writeable)


def test_its_figures_say_how_sure_they_are(result):
    for name, figure in result.figures.items():
        assert figure.kind in typing.get_args(Kind)
        if isinstance(number := getattr(result, name, None), float):
            assert figure.value == pytest.approx(number)


def test_its_rows_make_a_frame(result):
    pytest.importorskip("pandas")
    if isinstance(result, Tabular):
        frame = result.to_pandas()
        assert len(frame) and list(frame) == list(result.columns())


def test_it_plots_on_given_axes_and_on_new_ones(result):
    if isinstance(result, Plotted):
        given = matplotlib.figure.Figure().subplots()
        assert rendered(result.plot(given)) is given and given.has_data()
        new = rendered(result.plot())
        assert len(new.figure.axes) >= len(result.plot_panels()) and new.has_data()
        pyplot.close(new.figure)


class Nested(Plotted):
    values: object = None

    def report(self):
        return [repr(self.values)]

    def plot_panels(self):
        def draw(axes):
            axes.bar([MATHEMATICS], [1], label=MATHEMATICS)
            axes.set_title(MATHEMATICS, wrap=True)
            axes.set_ylabel(MATHEMATICS)
            axes.legend()

        return [draw]


def test_numpys_numbers_show_at_no_depth_and_the_callers_array_stays_writable():
    @dataclasses.dataclass(frozen=True)
    class Inner:
        number: float

    Pair = typing.NamedTuple("Pair", [("left", object), ("right", object)])  # noqa: UP014
    array = np.zeros(2)
    result = Nested({np.str_("a"): [Pair((np.int64(1),), Inner(np.float64(2)))], "b": array})
    assert "np." not in as_text(result.report()) and result.values["a"] == [Pair((1,), Inner(2.0))]
    assert array.flags.writeable and not result.values["b"].flags.writeable


def test_only_the_results_own_text_is_kept_from_mathtext():
    axes = matplotlib.figure.Figure().subplots()
    axes.set(xlabel="$t^2$", yscale="log")
    rendered(Nested().plot(axes))
    with_dollars = [text for text in axes.findobj(Text) if "$" in text.get_text()]
    assert sum(text.get_text() == MATHEMATICS for text in with_dollars) >= 4
    assert all(text.get_parse_math() == (text.get_text() != MATHEMATICS) for text in with_dollars)


def test_a_plot_names_what_it_needs():
    with pytest.raises(InputError, match="window="):
        algoprob.ctm("0110").plot()
    with pytest.raises(InputError, match="Axes"):
        Nested().plot("plot.png")


def test_equal_results_have_one_hash_though_an_uncompared_field_differs():
    by_name, by_object = (
        algoprob.complexity("0000", machine, max_length=8)
        for machine in ("echo", algoprob.load_machine("echo"))
    )
    assert by_name.rerun != by_object.rerun
    assert len({by_name, by_object}) == 1


def test_samples_pickle_without_their_watcher_and_draw_the_same():
    samples = algoprob.sample(6, length=5, seed=3, watcher=lambda *_: None)
    again = pickle.loads(pickle.dumps(samples))
    assert again == samples != algoprob.sample(6, length=5, seed=4)
    assert again.columns()["program"] == samples.whole().programs
    assert algoprob.sample(**json.loads(samples.to_json())).whole().programs == samples.whole().programs
    assert "6, of up to 5 symbols" in str(samples)


def test_collections_work_as_a_list_and_a_dict():
    estimates, experiments = algoprob.estimate_each(["01", "11"], "ctm"), algoprob.list_experiments()
    assert dict(estimates) == {text: algoprob.ctm(text) for text in ("01", "11")}
    assert (len(estimates), estimates[-1][0]) == (2, "11")
    assert "gap" in experiments and dict(experiments)["gap"].defaults["low"] == 0.25


@pytest.mark.parametrize(
    ("figure", "style", "text"),
    [
        (Figure.between(0.07, 0.07), ".2f", "0.07 to 0.07"),
        (Figure.between(-1.001, 1.001), ".2f", "-1.01 to 1.01"),
        (Figure.between(1.0001, 1.9999), ".2f", "1 to 2"),
        (Figure.between(1234.5678, math.inf), ",.1f", "at least 1,234.5"),
        (Figure.of(8.3177611, "upper bound"), ".6g", "at most 8.31777"),
        (Figure.estimate(np.float64(1 / 3), 0.01234), ".6g", "0.333333 ± 0.012"),
        (Figure.estimate(7.0001, 0.00031), ".3f", "7.000 ± 0.0003"),
        (Figure.exact(-0.0001), ".2f", "0.00"),
    ],
)
def test_figures_round_bounds_outward(figure, style, text):
    assert figure.number(style) == text
