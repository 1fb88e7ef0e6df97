"""A prediction says where its programs stop, which one is best, and what its figures rest on."""

import json
import pickle

import pytest
from click.testing import CliRunner

import algoprob
from algoprob.cli.main import main
from algoprob.formulas import values

PRIMES = [n for n in range(2, 3700) if all(n % d for d in range(2, int(n**0.5) + 1))]
THUE_MORSE = [n.bit_count() % 2 for n in range(300)]


def output(*words):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("model", ["universal", "solomonoff"])
def test_the_primes_stop_where_their_search_does(model):
    result = algoprob.predict(PRIMES[:10], 600, model, machine="recurrence")
    assert result.continuation == PRIMES[10:512]
    assert "the first term is a(1)" in result.explanation.listing
    assert result.stopped.startswith(
        "Stopped after 502 of 600, as the formula has no value for a(513): `where`"
    )


def test_squaring_stops_at_the_largest_product():
    result = algoprob.predict([2**2**n for n in range(6)], 20)
    assert result.continuation == [2**2**n for n in range(6, 17)]
    assert "a(17): a product or power has more than 131,072 bits" in result.stopped
    assert algoprob.predict([2**2**n for n in range(6)], 11).stopped == ""


def test_a_formula_for_symbols_stops_too(monkeypatch, recurrence_formulas):
    """A subprogram's values are kept between tests, so this limit must not meet one."""
    monkeypatch.setattr(values, "LARGEST_BITS", 400)  # 2^399 is the last power of 2 within it
    symbols = [str(2**n // (n + 1) % 7) for n in range(400)]
    result = algoprob.predict(symbols[:40], 500, alphabet="0123456", max_length=12)
    assert result.continuation == symbols[40:]
    assert "no value for a(400)" in result.stopped


@pytest.mark.parametrize("model", ["universal", "solomonoff"])
@pytest.mark.parametrize("separator", ["", ","])
def test_statistics_do_not_carry_on_for_a_program_that_ran_out_of_steps(model, separator):
    word = "".join(
        algoprob.run("print:0 read print:1 jump:0 jump:0", "echo", max_steps=300, length=400).output
    )
    result = algoprob.predict(
        separator.join(word[:34]), 350, model, machine="echo", max_length=20, max_steps=300
    )
    continued = "".join(map(str, result.continuation))
    assert continued.startswith(word[34:])
    assert "".join(algoprob.run(result.explanation.text, "echo", length=400).output)[34:].startswith(
        continued
    )
    assert "run out of their budgets" in result.stopped


def test_an_unlikely_formula_does_not_hide_that_the_program_stopped(recurrence_formulas):
    result = algoprob.predict(THUE_MORSE[:15], 285, machine="echo", max_length=26, max_steps=300)
    assert result.continuation == THUE_MORSE[15:200]


def test_a_likely_formula_takes_over_from_a_program_that_stopped():
    result = algoprob.predict(THUE_MORSE[:15], 285, machine="echo", max_length=26, max_steps=300)
    assert result.continuation == THUE_MORSE[15:]


def test_a_program_that_goes_on_is_not_stopped():
    result = algoprob.predict("011011", 1500, max_length=16)
    assert ("".join(result.continuation), result.stopped) == ("011" * 500, "")


def test_the_command_says_why_it_stopped():
    words = "predict", "2,4,16,256,65536", "--ahead", "20"
    stopped = json.loads(output(*words, "--json"), parse_int=str)["stopped"]
    assert stopped.startswith("Stopped after 12 of 20")
    assert stopped in output(*words)


@pytest.mark.parametrize(
    ("program", "count", "reason"),
    [
        ("where = divisors 1 2 bare skip:0", 512, "`where` gives at most 512 values"),
        ("^ 2 ^ 2 n bare skip:0", 17, "a product or power has more than"),
        ("+ back:1 back:2 bare skip:1 term:1", 1, "it needs a term before the first"),
        ("div 6 - 3 n bare skip:0", 3, "it is undefined there"),
        ("^ 2 - 3 n bare skip:0", 4, "it is undefined there"),
        ("div 1 ^ 2 ^ 2 n bare skip:0", 17, "a product or power has more than"),
    ],
)
def test_run_says_why_a_formula_has_no_value(program, count, reason):
    result = algoprob.run(program, "recurrence", length=600)
    assert (len(result.output), result.status) == (count, "needs_more_program")
    first = "the first term is a(1)" in result.program.listing
    assert result.program.listing[-1].startswith(f"the formula has no value for a({count + first}): {reason}")


@pytest.mark.parametrize("model", ["universal", "solomonoff"])
@pytest.mark.parametrize(("text", "shorter"), [("0101", False), ("01" * 4, False), ("01" * 5, True)])
def test_the_best_program_is_shown_however_long(text, shorter, model):
    result = algoprob.predict(text, model=model, max_length=16)
    assert (result.explanation.text, result.explanation.bits) == ("echo print:0 print:1 jump:0", 8)
    assert (result.shorter_than_data, result.data_bits, result.note) == (shorter, len(text), "")
    verdict = "Shorter" if shorter else "Not shorter"
    shown = output("predict", text, "--model", model, "--max-length", "16")
    assert f"{verdict} than the data, which take {len(text)} bits" in shown


def test_numbers_are_compared_with_their_literals():
    result = algoprob.predict([1, 2, 3], machine="recurrence")
    assert (result.explanation.bits, result.data_bits, result.shorter_than_data) == (7, 4 + 5 + 5, True)
    result = algoprob.predict([0, 1, 0, 1], max_length=16)
    assert (result.explanation.bits, result.data_bits, result.shorter_than_data) == (8, 4, False)


VERBS = {
    "predict": lambda model: algoprob.predict("0010", model=model),
    "decide": lambda model: algoprob.decide("0010", model=model),
    "bet": lambda model: algoprob.bet("0010", model=model),
    "compare": lambda model: algoprob.compare("0010", [model]),
    "compare a source": lambda model: algoprob.compare(models="kt", source=model, length=5),
    "deficiency": lambda model: algoprob.deficiency("0010", source=model, model=model),
    "progress": lambda model: algoprob.progress_drawn(model, 8, 2, compressor="models", rounds=1),
    "adversary": lambda model: algoprob.experiment("adversary", model=model, n=5),
    "discrete-adversary": lambda model: algoprob.experiment("discrete-adversary", model=model, blocks=2),
}


@pytest.mark.parametrize("verb", VERBS)
def test_a_verb_leaves_the_users_predictor_as_it_was(verb):
    model = algoprob.KT(2)
    model.update(1)
    before = pickle.dumps(model)
    VERBS[verb](model)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("command", ["predict", "decide", "bet", "compare", "classify"])
def test_no_command_calls_a_models_answer_exact(command, tmp_path):
    (table := tmp_path / "table.csv").write_text("sky,wet\nsun,no\nrain,yes\nsun,no\n")
    data = [str(table), "--label", "wet"] if command == "classify" else ["0010"]
    shown = output(command, *data, "--models" if command == "compare" else "--model", "kt")
    assert "which may be wrong about the data" in shown
    assert "exact" not in shown
