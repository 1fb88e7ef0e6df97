"""Turing machines on a grid, the sweep, tables by class, and the tables that are shipped."""

import logging
import math
from collections import Counter
from itertools import islice, product

import numpy as np
import pytest
from test_tables import counts, rado

import algoprob
from algoprob import InputError, bdm, ctm, load_table
from algoprob.families.rado.entries import TABLE
from algoprob.search.tally import outputs
from algoprob.search.walk import Walk
from algoprob.tables import cost, totals
from algoprob.tables.choice import table_for_all
from algoprob.tables.loading import SHIPPED_NAMES
from algoprob.tables.lookup import lookup_of
from algoprob.tables.plan import make_plan
from algoprob.tables.walks import thinned_levels, walk_shard


def on_grid(states, symbols=2, **options):
    return algoprob.enumerate(
        "rado", settings={"states": states, "symbols": symbols, "dimensions": 2}, **options
    )


def grid_brute_force(states, symbols, side, max_steps):
    """Every table on every blank, all side by side, on a grid that no run can leave."""
    moves = [(0, 1), (0, -1), (1, 0), (-1, 0)]
    values = [(value, *move, state) for value, move, state in product(range(symbols), moves, range(states))]
    values += [(value, 0, 0, states) for value in range(symbols)]
    tables = np.indices([len(values)] * states * symbols, np.int8).reshape(states * symbols, -1).T
    values, found, width = np.array(values), Counter(), 2 * max_steps + 1
    for blank in range(symbols):
        cells = np.full((len(tables), width, width), blank, np.int8)
        head, low, high = np.full((3, len(tables), 2), max_steps)
        state, live = np.zeros(len(tables), int), np.arange(len(tables))
        for _ in range(max_steps):
            under = live, head[live, 0], head[live, 1]
            value = values[tables[live, state[live] * symbols + cells[under]]]
            cells[under], state[live] = value[:, 0], value[:, 3]
            head[live] += value[:, 1:3]
            low, high, live = np.minimum(low, head), np.maximum(high, head), live[value[:, 3] < states]
        inside = (state == states) & (high - low < side).all(axis=1)
        boxes = zip(cells[inside], low[inside].tolist(), (high[inside] + 1).tolist(), strict=True)
        found.update((x1 - x0, own[y0:y1, x0:x1].tobytes()) for own, (y0, x0), (y1, x1) in boxes)
    return {
        "/".join("".join(map(str, cells[top : top + width])) for top in range(0, len(cells), width)): count
        for (width, cells), count in found.items()
    }


@pytest.mark.parametrize(("states", "symbols", "side", "steps"), [(2, 2, 3, 8), (2, 2, 2, 4), (1, 3, 2, 3)])
def test_small_grids_match_brute_force(states, symbols, side, steps):
    table = on_grid(states, symbols, length=side, max_steps=steps)
    assert counts(table) == grid_brute_force(states, symbols, side, steps)
    assert table.probabilities.sum() == pytest.approx(1)


def test_a_run_on_a_grid_leaves_its_picture():
    run = algoprob.run("1RB---_0DC---_1RD---_1RZ---", "rado", trace=True)
    assert ("".join(run.output), run.status, run.steps) == ("100/011", "halted", 4)
    assert "1 across, 1 down" in run.trace[1] and "write 0, down" in str(run.flowchart)
    assert algoprob.run("1DA1RZ", "rado", settings={"side": 5}).steps == 5
    assert "00/01" in {row.output for row in on_grid(3, by="program", length=2, max_length=3)}


@pytest.mark.parametrize(
    ("settings", "length", "steps", "level"),
    [
        ({"states": 6}, None, 500, 8),  # long tapes slide in their lanes, and some are left to the walk
        ({"states": 6}, None, 19, 8),
        ({"states": 5}, 9, 6000, 8),
        ({"states": 5, "dimensions": 2}, 4, 2000, 7),
        ({"states": 5, "dimensions": 2}, 3, 13, 6),
    ],
)
def test_the_sweep_counts_as_the_walk_does(settings, length, steps, level):
    machine = algoprob.load_machine("rado", settings, max_steps=steps)
    (piece,) = make_plan(machine, ("0", "1"), "halting outputs", length, None, False).pieces(exact=True)
    levels = thinned_levels(piece, piece.tree.root(piece.question.goal), 150, np.random.default_rng(steps))
    roots = next(forks for forks, _ in levels if forks.lengths[0] == level)
    plain, (swept,) = piece.tally(), walk_shard([piece], [roots], None)
    plain.add_walk(Walk(piece.tree, roots, piece.question))
    one, other = (
        {output: (trie.counts[node], trie.lengths[node]) for output, node in outputs(trie).items()}
        for trie in (plain.trie, swept)
    )
    assert one == other and len(one) > 200
    if steps == 500:
        tables = [
            batch.states[:, TABLE:][:, :12].copy() for batch in piece.census.stand_ins(piece.tree, roots)
        ]
        assert not (np.vstack(tables) & 2).any(axis=1).all()  # some have no halt yet


@pytest.mark.parametrize(("symbols", "states", "length"), [(2, 3, 6), (3, 2, 5), (7, 1, 1)])
def test_a_table_by_class_has_the_values_of_the_whole_one(symbols, states, length):
    whole, short = (rado(states, symbols, length=length, max_steps=30, classes=own) for own in (False, True))
    assert len(short) < len(whole) and (short.about.format, short.about.total) == (2, whole.about.total)
    for size in range(1, length + 1):
        for string in map("".join, product(whole.alphabet, repeat=size)):
            assert (string in short) == (string in whole)
            assert ctm(string, table=short).bits == ctm(string, table=whole).bits
    for row in list(whole)[::3]:
        assert short[row.output][:4] == row[:4]
        assert "".join(algoprob.run(short[row.output].program, "rado").output) == row.output
        one, other = (ctm(row.output + "1", table=table, window=1) for table in (short, whole))
        assert one.probability_random == pytest.approx(other.probability_random)
    assert "x" not in short and lookup_of(short).default_block == lookup_of(whole).default_block


def test_too_many_rows_become_classes(monkeypatch):
    monkeypatch.setattr(totals, "MOST_TABLE_ROWS", 100)
    assert rado(3).classes and not rado(2).classes
    with pytest.raises(InputError, match="over 100 rows"):
        rado(3, classes=False)


def test_a_sample_by_class_agrees_with_the_exact_table():
    options = {"length": 6, "max_steps": 50, "classes": True}
    exact, sampled = rado(2, 3, **options), rado(2, 3, sample=2000, **options)
    assert (
        sampled == rado(2, 3, sample=2000, threads=1, **options) != rado(2, 3, sample=2000, seed=1, **options)
    )
    assert sorted(sampled.outputs) == sorted(exact.outputs)
    scores = [(row.probability - exact[row.output].probability) / row.standard_error for row in sampled]
    assert abs(np.mean(scores)) < 0.6 and 0.6 < np.std(scores) < 1.6
    assert sampled.about.total == pytest.approx(exact.about.total, rel=0.02)


@pytest.mark.parametrize("options", [{}, {"sample": 300}])
def test_a_long_table_says_so_before_it_starts(monkeypatch, caplog, options):
    def said():
        return "CPU time" in caplog.text

    monkeypatch.setattr(logging.getLogger("algoprob"), "propagate", True)
    rado(4, max_steps=9, shards=2, **options)
    assert not said()
    monkeypatch.setattr(cost, "LONG_SECONDS", 0)
    shards = []
    rado(4, max_steps=9, shards=2, watcher=lambda done, total: done and shards.append(said()), **options)
    assert shards and all(shards)


# The shipped tables


@pytest.mark.parametrize("name", ["d5", "d5-2d"])
def test_shipped_counts_are_the_reference_ones(shared, name):
    assert counts(load_table(name)) == counts(load_table(shared / "data" / f"{name}.csv.gz"))


@pytest.mark.parametrize("name", SHIPPED_NAMES)
def test_shipped_programs_leave_their_outputs(name):
    table, generator = load_table(name), np.random.default_rng(0)
    for number in generator.choice(len(table), 6):
        names = dict(zip(map(ord, table.alphabet), generator.permutation(table.alphabet), strict=True))
        row = table[table.outputs[number][::-1].translate(names)]
        run = algoprob.run(row.program, table.about.machine)
        assert ("".join(run.output), run.status, row.count) == (row.output, "halted", table.counts[number])


@pytest.mark.parametrize("size", [4, 5, 6, 9])
def test_the_tables_of_many_symbols_are_complete(size):
    table = load_table(f"d4x{size}")
    assert lookup_of(f"d4x{size}").costs((1, 10)).is_complete and (table.standard_errors > 0).all()
    # One cell is left only by halting at once, which one value of the first entry does on each blank.
    runs = size * (8 * size + size) ** (4 * size - 1)
    assert table["0"].count == pytest.approx(runs, rel=1e-4)


def test_blocks_of_nine_symbols_are_looked_up_by_class(monkeypatch):
    monkeypatch.setattr("algoprob.tables.classes.CODES_AT_ONCE", 16)
    table, text = load_table("d4x9"), "".join(map(str, np.random.default_rng(0).integers(9, size=60)))
    expected = [table[text[start : start + 10]].bits for start in range(51)]
    assert ctm(text, window=10).local_bits.tolist() == expected
    # With two symbols of the nine, a machine's share is over the strings of those two.
    total = sum(table[string].probability for string in product("01", repeat=6))
    odds = table["010011"].probability / total * 2**6
    assert ctm("010011", table="d4x9", alphabet="01").probability_random == pytest.approx(1 / (1 + odds))


def test_the_table_of_six_states_is_nearly_full():
    table, lookup = load_table("d6"), lookup_of("d6")
    assert (table["0"].count, table.kind, lookup.default_block) == (2 * 26**11, "exact", 18)
    assert lookup.costs((1, 16)).is_complete
    # A machine of five states is one of six whose last state is never entered, with any two entries there.
    assert all(table[row.output].count > 26**2 * row.count for row in islice(load_table("d5"), 2000))


# The choice of a table

LACKING = "000110100111"  # five states never leave this, nor its mirror image


@pytest.mark.parametrize(("size", "name"), [(3, 4), (4, 4), (5, 5), (6, 6), (7, 9), (8, 9), (9, 9)])
def test_an_alphabet_gets_the_smallest_table_that_holds_it(size, name):
    result = bdm("123456789"[:size] * 9)
    assert (result.table, result.block, result.missing_blocks) == (f"d4x{name}", 10, 0)


def test_six_states_step_in_only_where_five_lack_the_string():
    five, six = load_table("d5"), load_table("d6")
    assert LACKING not in five
    assert (ctm(LACKING).table, ctm(LACKING).bits) == ("d6", six[LACKING].bits)
    assert ctm(LACKING, table="d5").bits is None
    assert ctm("0" * 16).table == ctm("0" * 16, window=13).table == ctm(LACKING, window=5).table == "d5"
    assert bdm(LACKING * 2).table == bdm("0" * 28, block=14).table == "d5"


def test_values_of_two_tables_are_never_mixed():
    six, text = load_table("d6"), "0" * 14 + LACKING + "01"
    assert ctm(text, window=12).local_bits.tolist() == [six[text[n : n + 12]].bits for n in range(17)]
    assert bdm(text, block=14).bits == pytest.approx(six[text[:14]].bits + six[text[14:]].bits)
    for lines, name in ((["0101", LACKING], "d6"), (["0101", "0110"], "d5"), ([LACKING, "0" * 24], "d5")):
        assert {result.table for _, result in algoprob.estimate_each(lines, "ctm")} == {name}


def test_short_windows_need_no_trial_of_each_line(monkeypatch):
    monkeypatch.setattr("algoprob.tables.choice.matched", pytest.fail)
    assert table_for_all([algoprob.read_sequence(LACKING)], {"window": 11}) is None


@pytest.mark.parametrize(
    ("verb", "options"),
    [(ctm, {}), (ctm, {"window": 12}), (ctm, {"window": 14}), (bdm, {"block": 12}), (bdm, {"block": 14})]
    + [(bdm, {"block": 14, "partition": "ignore"}), (bdm, {"block": 13, "step": 1})],
)
@pytest.mark.parametrize("line", ["0" * 16, "0" * 14 + LACKING, LACKING + "01", "AC" * 7])
def test_a_line_gets_the_table_that_it_gets_alone(verb, options, line):
    if line[0] == "A":  # DNA has a table of its own, with no strings so long
        options = {"window": 10} if verb is ctm else {"block": 10}
    [(_, result)] = algoprob.estimate_each([line], verb.__name__, **options)
    assert result == verb(line, **options)


def test_unknown_bases_are_named():
    with pytest.raises(InputError, match="has 2 N, the first at position 8.*--alphabet ACGTN"):
        bdm("GATTACANNGATTACA")
    with pytest.raises(InputError, match="has 3 - or N or R, the first at position 8.*--alphabet ACGT-NR"):
        bdm("GATTACANRGATT-ACA")
    assert math.isfinite(bdm("GATTACANNGATTACA", alphabet="ACGTN").bits)


def test_a_csv_of_classes_is_not_taken_for_all_outputs_without_its_note(tmp_path):
    rado(2, classes=True, out=tmp_path / "t.csv")
    table = algoprob.load_table(tmp_path / "t.csv")
    assert "10" in table and "1/0" not in table
    (tmp_path / "t.csv.json").unlink()
    with pytest.raises(algoprob.InputError, match=r"t\.csv\.json"):
        algoprob.load_table(tmp_path / "t.csv")
