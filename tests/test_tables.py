import gzip
import math
from collections import Counter
from itertools import islice, product

import numpy as np
import pytest
from click.testing import CliRunner

import algoprob
from algoprob import InputError
from algoprob.cli.main import main
from algoprob.core.workers import Workers
from algoprob.families.rado.machine import Rado
from algoprob.search.events import HALTED
from algoprob.search.shards import search
from algoprob.search.tree import program_tree
from algoprob.search.walk import Question, Walk
from algoprob.tables import load_table


def rado(states, symbols=2, **options):
    return algoprob.enumerate("rado", settings={"states": states, "symbols": symbols}, **options)


def counts(table):
    return {row.output: row.count for row in table}


def brute_force(states, symbols, max_steps):
    """Every table on every blank, all side by side, with no symmetry and no reading on first use."""
    values = [*product(range(symbols), (-1, 1), range(states)), *product(range(symbols), [0], [states])]
    tables = np.indices([len(values)] * states * symbols, np.int8).reshape(states * symbols, -1).T
    writes, moves, targets = np.array(values, np.int8).T
    found = Counter()
    for blank in range(symbols):
        tapes = np.full((len(tables), 2 * max_steps + 1), blank, np.int8)
        head, low, high = np.full((3, len(tables)), max_steps, np.int8)
        state, live = np.zeros(len(tables), np.int8), np.arange(len(tables))
        for _ in range(max_steps):
            value = tables[live, state[live] * symbols + tapes[live, head[live]]]
            tapes[live, head[live]] = writes[value]
            head[live] += moves[value]
            state[live] = targets[value]
            low, high, live = np.minimum(low, head), np.maximum(high, head), live[targets[value] < states]
        spans = np.ones(len(tables), np.int32)  # the visited cells, as digits after a leading 1
        for cell, column in enumerate(tapes.T):
            spans = np.where((low <= cell) & (cell <= high), spans * symbols + column, spans)
        for span, count in zip(*np.unique(spans[state == states], return_counts=True), strict=True):
            found[np.base_repr(span, symbols)[1:]] += count
    return dict(found)


@pytest.mark.parametrize(
    ("states", "max_steps", "runs", "rows"),
    [(2, 6, 6_088, 22), (3, 21, 4_294_368, 128), (4, 107, 5_970_768_960, 1_832)],
)
def test_published_totals(states, max_steps, runs, rows):
    table = rado(states, max_steps=max_steps)
    assert (table.counts.sum(), table.about.total, len(table), table.kind) == (runs, runs, rows, "exact")
    assert table.bits == pytest.approx(-np.log2(table.counts / runs))


@pytest.mark.parametrize(("states", "symbols", "max_steps"), [(1, 3, 4), (2, 2, 8), (1, 4, 2), (2, 3, 5)])
def test_small_spaces_match_brute_force(states, symbols, max_steps):
    assert counts(rado(states, symbols, max_steps=max_steps)) == brute_force(states, symbols, max_steps)


def test_a_length_drops_rows_and_keeps_the_probabilities():
    assert list(rado(3, length=4)) == [row for row in rado(3) if len(row.output) <= 4]


@pytest.mark.parametrize(
    ("machine", "options"),
    [
        ("rado", {"settings": {"states": 2, "symbols": 3}, "max_steps": 8}),
        ("default", {"max_length": 16}),
        ("default", {"max_length": 14, "prefixes": True, "length": 3, "alphabet": "rain,sun,fog"}),
        ("brainphoque", {"max_length": 4, "length": 3}),
    ],
)
def test_shortest_programs_give_their_outputs(machine, options):
    table = algoprob.enumerate(machine, **options)
    halting = table.about.content != "prefixes"
    assert len(table) > 3
    for row in islice(table, 150):
        places = table.places(row.output)
        run = algoprob.run(row.program, machine, alphabet=table.alphabet, length=len(places) + halting)
        assert run.output == [table.alphabet[place] for place in places]
        assert run.status == ("halted" if halting else "output_limit")


def every_program(machine, longest, **options):
    """The runs of all bit strings that the machine reads to the end, and no further."""
    pending = [""]
    while pending:
        bits = pending.pop()
        try:
            run = algoprob.run(bits, machine, **options)
        except InputError:  # too short to pick a member
            run = None
        if run and run.status != "needs_more_program":
            yield run
        elif len(bits) < longest:
            pending += [bits + "0", bits + "1"]


@pytest.mark.parametrize(("machine", "size"), [("echo", 2), ("default", 3)])
def test_prefix_tables_match_running_every_bit_string(machine, size):
    options, expected = {"alphabet_size": size, "max_steps": 50}, {}
    for length in (1, 2):
        for run in every_program(machine, 8, length=length, **options):
            if run.status == "output_limit":
                expected.setdefault("".join(run.output), []).append(run.program.length)
    table = algoprob.enumerate(machine, prefixes=True, length=2, max_length=8, **options)
    assert table.kind == "bound"
    assert {row.output: (row.count, row.probability) for row in table} == {
        output: (len(lengths), sum(0.5**length for length in lengths)) for output, lengths in expected.items()
    }


def test_a_table_cut_into_shards_agrees_with_complexity():
    table = algoprob.enumerate("echo", length=6, max_length=22)
    for output in ("0", "0110", "011010"):
        result = algoprob.complexity(output, "echo", max_length=22)
        assert table[output].count == sum(result.programs_by_length)
        assert table[output].bits == pytest.approx(result.prior_bits[1])


def test_halting_masses_add_up_to_omega():
    table = algoprob.enumerate("default", max_length=20, length=31)
    omega = algoprob.omega("default", max_length=20, output_length=32)
    assert (table.probabilities.sum(), table.about.total) == (omega.low, omega.halting_programs)


def test_listing_matches_running_every_bit_string():
    rows = list(algoprob.enumerate("default", by="program", length=3, max_length=9, max_steps=50))
    runs = list(every_program("default", 9, length=3, max_steps=50))
    assert [row.length for row in rows] == sorted(row.length for row in rows)
    assert sorted((row.program, row.length, row.output) for row in rows) == sorted(
        (run.program.text, run.program.length, "".join(run.output)) for run in runs
    )
    ended = ("halted", "output_limit")
    assert {(row.program, row.steps, row.fate) for row in rows if row.fate in ended} == {
        (run.program.text, run.steps, run.status) for run in runs if run.status in ended
    }


def test_listed_weights_cover_every_turing_machine():
    assert sum(row.weight * 10 ** (4 - row.length) for row in rado(2, by="program")) == 10**4


@pytest.mark.parametrize(("states", "symbols", "steps"), [(2, 2, 6), (3, 2, 21), (4, 2, 107), (2, 3, 38)])
def test_the_screen_spares_the_busy_beavers(states, symbols, steps):
    tree = program_tree(Rado(states=states, symbols=symbols, max_steps=200), symbols)
    question = Question(np.zeros(0, np.int32), 201, kept=(HALTED,), keep_states=False)
    walk = Walk(tree, tree.root(201), question)
    assert max(batch.states[:, 1].max(initial=0) for batch in walk) == steps


@pytest.mark.parametrize(("states", "symbols"), [(4, 2), (2, 3)])
def test_the_screen_changes_no_halting_count(states, symbols):
    tree, workers = program_tree(Rado(states=states, symbols=symbols, max_steps=120), symbols), Workers(1)
    screened, plain = (
        search(tree, tree.root(121), Question(np.zeros(0, np.int32), 121, deciding=deciding), workers).ledger
        for deciding in (True, False)
    )
    assert np.array_equal(screened.counts[:, HALTED], plain.counts[:, HALTED])
    assert not np.array_equal(screened.counts, plain.counts)


def test_six_states_fit_and_seven_are_refused():
    # Within two steps: halt at once, or move to any state and halt there, unless it is the first.
    assert rado(6, max_steps=2).about.total == 2 * (2 * 26**11 + 4 * 5 * 2 * 26**10)
    with pytest.raises(InputError, match="--sample"):
        rado(7)
    assert rado(7, max_steps=2, sample=50).about.total == pytest.approx(2 * (2 * 30**13 + 4 * 6 * 2 * 30**12))


@pytest.mark.parametrize(
    ("machine", "options"),
    [
        ("rado", {"settings": {"states": 2, "symbols": 3}, "max_steps": 40, "length": 5}),
        ("default", {"max_length": 20, "prefixes": True, "length": 5}),
    ],
)
def test_a_sample_covers_the_exact_table(machine, options):
    exact, sampled = (
        algoprob.enumerate(machine, **options, **more) for more in ({}, {"sample": 60, "shards": 24})
    )
    assert sampled.kind == "estimate" and set(sampled.outputs) <= set(exact.outputs)
    assert len(sampled) > 0.8 * len(exact)
    rows = [row for row in sampled if row.standard_error > 1e-6 * row.probability]
    scores = np.array(
        [(row.probability - exact[row.output].probability) / row.standard_error for row in rows]
    )
    assert np.mean(abs(scores) < 3) > 0.9 and 0.3 < math.sqrt(np.mean(scores**2)) < 2
    assert sampled.about.total == pytest.approx(exact.about.total, rel=0.15)


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.jsonl", "t.json.gz", "t.parquet"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"alphabet": ["=", " "]},
        {"alphabet": ["-1", "#a"], "sample": 9},
        {"alphabet": ["no", "yes"], "classes": True},
    ],
)
def test_round_trip(tmp_path, name, options):
    made = rado(2, out=tmp_path / name, **options)
    loaded = load_table(tmp_path / name)
    assert (list(loaded), loaded.about, loaded.alphabet) == (list(made), made.about, made.alphabet)
    assert loaded.places(loaded[[made.alphabet[0]] * 3].output) == [0, 0, 0]
    assert loaded.to_pandas()["output"].tolist() == made.outputs
    assert algoprob.load_machine(loaded.about.machine).states == 2
    with pytest.raises(InputError, match="exists"):
        rado(2, out=tmp_path / name)


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.json", "t.parquet"])
def test_an_empty_table_loads_and_a_listing_does_not(tmp_path, name):
    algoprob.enumerate("tape", max_length=2, out=tmp_path / name)
    assert len(load_table(tmp_path / name)) == 0
    rado(2, by="program", out=tmp_path / name, overwrite=True)
    with pytest.raises(InputError, match="lists programs"):
        load_table(tmp_path / name)


def test_plain_counts_load_as_people_save_them(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress("\ufeffOutput;Count\r\n001;1\r\n\r\n01;3\r\n".encode()))
    table = load_table(tmp_path / "t.csv.gz")
    assert (counts(table), table["001"].bits, table.alphabet) == ({"001": 1, "01": 3}, 2, ("0", "1"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("output,count\n1,5\n1,2\n", "leading zeros"),
        ("output,count\n1,many\n", "positive number"),
        ("output,count\n1,0\n", "positive number"),
        ("output,count\n", "no rows"),
        ("output,count\n0,1\n1,2\nTotal,4\n", "not an output"),
        ("output;count\n0;1.200\n1;2\n", "thousands"),
        ("a,b\n1,2\n", "columns output and count"),
        ("", "no rows"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        load_table(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ("--machine rado", 0, "6,088 halting runs"),
        ("--machine rado --out -", 0, "output,count,"),
        ("--machine rado --json", 0, '"total":6088'),
        ("--machine echo --max-length 12", 0, "lower bounds"),
        ("--machine echo --by program --top 3", 0, "silent"),
        ("--machine rado --sample 5", 0, "±"),
        ("--machine rado --classes", 0, "9 classes of halting outputs"),
        ("--machine echo --classes", 1, "for the machine rado"),
        ("--machine rado --set dimensions=2 --classes", 1, "on a tape"),
        ("--machine rado --set dimensions=2 --alphabet a/", 1, "single characters"),
        ("--machine rado --set dimensions=3", 1, "dimensions"),
        ("--machine rado --classes --sample 9", 1, "--length of at most"),
        ("--machine rado --prefixes", 1, "not monotone"),
        ("--machine echo --halting", 1, "no halt"),
        ("--machine literal --length 40", 1, "--length"),
        ("--machine rado --sample 1000000000", 1, "--shards"),
        ("--machine rado --out t.xlsx", 1, ".parquet"),
    ],
)
def test_command(arguments, status, text):
    result = CliRunner().invoke(main, ["enumerate", *arguments.split()])
    assert result.exit_code == status and text in result.output
