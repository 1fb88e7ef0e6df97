import json
import math
import random
from collections import Counter
from fractions import Fraction
from itertools import islice, product

import numpy as np
import pytest
from click.testing import CliRunner

import algoprob
from algoprob import InputError
from algoprob.cli.main import main
from algoprob.families.brainfuck import Brainfuck
from algoprob.families.machine import Machine
from algoprob.search import drawing as trees

ARRAYS = ("outputs", "lengths", "bits", "status", "code", "offsets")
COUNT = 200_000
GAPPY = {"family": "union", "members": {"echo": "01", "literal": "1"}}  # 00 picks nothing


def assert_same(first, second):
    for name in ARRAYS:
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name), strict=True)


def frequency(batch, prefix):
    starts_so = (batch.outputs[:, : len(prefix)] == prefix).all(axis=1)
    return np.mean(starts_so & (batch.lengths >= len(prefix)))


def sampling_error(probability):
    return 4.5 * math.sqrt(probability * (1 - probability) / COUNT) + 2 / COUNT


def prior(prefix, machine, size, max_length):
    result = algoprob.complexity(prefix, machine, alphabet=range(size), max_length=max_length, max_steps=200)
    return [0.0 if bits is None else 2**-bits for bits in reversed(result.prior_bits)]


SEARCHES = [
    ("brainphoque", 2, 7),
    ("brainphoque", 3, 6),
    ("brainfuck", 2, 16),
    ("echo", 3, 9),
    ("tape", 2, 16),
    ("turing", 2, 16),
    ("default", 3, 14),
    (GAPPY, 2, 8),
]


@pytest.mark.parametrize(("machine", "size", "max_length"), SEARCHES)
def test_frequencies_are_the_enumerated_prior_or_lie_within_its_bounds(machine, size, max_length):
    options = {"alphabet_size": size, "max_steps": 200}
    limited = algoprob.sample(COUNT, 3, 1, machine, max_length=max_length, **options).whole()
    free = algoprob.sample(COUNT, 3, 1, machine, **options).whole()
    for prefix in [*product(range(size), repeat=1), *product(range(2), repeat=3)]:
        low, high = prior(list(prefix), machine, size, max_length)
        assert abs(frequency(limited, prefix) - low) <= sampling_error(low)
        assert low - sampling_error(low) <= frequency(free, prefix) <= high + sampling_error(min(high, 1))
    # The limit only cuts the same programs short.
    assert free.lengths.sum() > limited.lengths.sum()
    np.testing.assert_array_equal(free.outputs * limited.mask, limited.outputs)


@pytest.mark.parametrize("machine", ["brainphoque", "brainfuck", "turing", "default"])
@pytest.mark.parametrize("size", [2, 5])
def test_programs_reproduce_their_outputs_and_have_nothing_to_spare(machine, size):
    options = {"alphabet_size": size, "max_steps": 300}
    batch = algoprob.sample(80, 20, 3, machine, **options).whole()
    assert not batch.outputs[~batch.mask].any()
    assert np.count_nonzero(batch.lengths) > 10
    for output, length, program, bits in zip(
        batch.outputs, batch.lengths, batch.programs, batch.bits, strict=True
    ):
        if not length:
            assert (program, bits) == ("", 0)
            continue
        run = algoprob.run(program, machine, length=20, **options)
        assert run.output == list(map(str, output[:length]))
        assert (run.unread, run.program.bits) == (0, pytest.approx(bits))
        assert len(algoprob.run(program[:-1], machine, length=20, **options).output) < length


@pytest.mark.parametrize("seed", range(60))
def test_brainfucks_own_drawing_gives_the_samples_that_its_run_does(seed, monkeypatch):
    pick = random.Random(seed).choice
    signs = [{"instructions": text} for text in ("+-><[].", "+>[].", "+-><[].!?", "-<[].")]
    gappy = {"+": "000", ">": "001", "<": "010", "[": "011", "]": "10", ".": "110", ",": "11100"}
    machine = pick([*signs, {"codes": gappy}, {"codes": gappy | {"-": "11101", "?": "1111"}}]) | {
        "family": "brainfuck",
        "tape": pick(["ring", "ring", "line", "half"]),
        "cells": pick([1, 2, 7, 30, 200]),
        "cell_size": pick([2, 3, 17, 256]),
        "max_steps": pick([1, 40, 300, 1000]),
        "steps_per_symbol": pick([0, 0, 3]),
    }
    options = {"alphabet_size": pick([2, 3, 17]), "max_length": pick([None, None, 25]), "threads": 1}
    arguments = 3000, pick([1, 20, 256]), seed, machine
    own = algoprob.sample(*arguments, **options).whole()
    monkeypatch.setattr(Brainfuck, "_own_drawing", lambda _: None)
    assert_same(own, algoprob.sample(*arguments, **options).whole())


@pytest.mark.parametrize("size", [2, 3, 5])
def test_each_literal_program_comes_up_with_probability_two_to_minus_its_length(size):
    counts = Counter(algoprob.sample(COUNT // 4, 2, 4, "literal", alphabet_size=size).whole().programs)

    def decides(program):
        width = Fraction(size**2, 2 ** len(program))
        start = int(program or "0", 2) * width
        return start + width <= math.floor(start) + 1

    assert all(decides(program) and not decides(program[:-1]) for program in counts)
    for length in range(1, 9):
        for program in map("".join, product("01", repeat=length)):
            expected = 2.0**-length * (decides(program) and not decides(program[:-1]))
            assert abs(counts[program] / counts.total() - expected) <= 2 * sampling_error(expected)


def test_statuses_name_the_budget_that_ended_the_run():
    def statuses(instructions, **options):
        machine = {"family": "brainfuck", "instructions": instructions}
        return algoprob.sample(500, 4, 0, machine, **options).whole()

    for options, other in [({"max_length": 6}, "too_long"), ({"max_steps": 6}, "timeout")]:
        batch = statuses("+.", **options)
        assert batch.statuses == ["output_limit" if length == 4 else other for length in batch.lengths]
    assert set(statuses("!.").statuses) == {"output_limit", "halted"}


@pytest.mark.parametrize("machine", ["brainphoque", GAPPY])
def test_data_depend_only_on_the_seed(machine, monkeypatch):
    def drawn(count=3000, seed=5, **options):
        return algoprob.sample(count, 32, seed, machine, **options)

    whole = drawn(threads=1).whole()
    assert_same(whole, drawn(threads=3, batch_size=77).whole())
    assert_same(drawn(10, start=30).whole(), next(islice(drawn(None, batch_size=10), 3, None)))
    assert drawn(10, start=30).whole().programs == whole.programs[30:40]
    assert drawn(seed=6).whole().programs != whole.programs
    monkeypatch.setattr(trees, "CODE_BYTES", 50)  # so that the kernel often returns early
    assert_same(whole, drawn().whole())


def test_files_hold_the_batches_and_the_way_to_draw_them_again(tmp_path):
    samples = algoprob.sample(500, 16, 7, GAPPY, alphabet_size=3, max_length=20, batch_size=64)
    whole, saved = samples.whole(), samples.save(tmp_path / "a.npz")
    assert (saved.symbols, saved.statuses) == (whole.lengths.sum(), Counter(whole.statuses))
    with np.load(tmp_path / "a.npz") as file:
        assert_same(whole, algoprob.Batch(*(file[name] for name in ARRAYS), whole.alphabet))
        assert file["status_names"][file["status"]].tolist() == whole.statuses
        algoprob.sample(**json.loads(str(file["about"])), threads=1).save(tmp_path / "b.npz")
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()

    samples.save(tmp_path / "a.jsonl")
    lines = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    outputs = [row[:length].tolist() for row, length in zip(whole.outputs, whole.lengths, strict=True)]
    expected = zip(outputs, whole.programs, whole.bits, whole.statuses, strict=True)
    assert [(line["output"], line["program"], line["bits"], line["status"]) for line in lines] == list(
        expected
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "a.npz", "b.npz"]


def test_the_command_writes_a_file_or_standard_output(tmp_path):
    path = tmp_path / "a.jsonl"
    command = ["sample", "--machine", "brainphoque", "--count", "20", "--alphabet", "ab", "--out"]
    assert json.loads(CliRunner().invoke(main, [*command, str(path), "--json"]).stdout)["count"] == 20
    assert CliRunner().invoke(main, [*command, "-"]).stdout == path.read_text()
    assert {one for line in path.read_text().splitlines() for one in json.loads(line)["output"]} == set("ab")
    assert "--overwrite" in CliRunner().invoke(main, [*command, str(path)]).stderr
    assert "20 samples" in CliRunner().invoke(main, [*command, str(path), "--overwrite"]).stdout


class TableMaker(Machine, frozen=True, kw_only=True):
    monotone = False


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"count": 0}, "count"),
        ({"count": 1.5}, "whole number"),
        ({"count": None}, "no end"),
        ({"count": 10**17}, "free"),
        ({"length": 0}, "length"),
        ({"seed": -1}, "seed"),
        ({"batch_size": 0}, "batch_size"),
        ({"alphabet_size": 300}, "alphabet size"),
        ({"settings": {"max_length": 5}}, "--max-length"),
        ({"settings": {"steps_per_symbol": 10_000}, "length": 10**6}, "steps_per_symbol"),
        ({"machine": TableMaker()}, "not monotone"),
        ({"machine": Machine()}, "cannot be sampled"),
        ({"name": "a.csv"}, "npz or .jsonl"),
    ],
)
def test_bad_requests_are_refused_and_leave_no_file(options, cause, tmp_path):
    options = {"count": 5, "machine": "brainphoque", "name": "a.npz"} | options
    path = tmp_path / options.pop("name")
    with pytest.raises(InputError, match=cause):
        algoprob.sample(**options).save(path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("model", ["ctw:depth=3", "solomonoff", "universal"])
def test_distributions_are_the_predictions_after_each_prefix(model):
    batch = algoprob.sample(14, 5, 8, "echo", alphabet_size=3).whole()
    options = {"model": model, "machine": "echo", "max_length": 16}
    table = algoprob.distributions(batch, **options)
    assert table.shape == (14, 5, 3)
    assert not table[~batch.mask].any()
    for row, position in np.argwhere(batch.mask):
        alone = algoprob.predict(batch.outputs[row, :position].tolist(), 0, alphabet="012", **options)
        assert table[row, position] == pytest.approx(list(alone.probabilities.values()))


def test_distributions_take_any_form_of_rows_and_of_model():
    expected = algoprob.distributions([[0, 1, 1], [], [1, 0]], model="ppm")
    padded = np.array([[0, 1, 1], [-1, -1, -1], [1, 0, 9]])
    for table in (
        algoprob.distributions(padded, [3, 0, 2], algoprob.make_model("ppm", 2), threads=2),
        algoprob.distributions(
            ["abb", "", "ba"], model=lambda size: algoprob.make_model("ppm", size), alphabet="ab"
        ),
    ):
        np.testing.assert_array_equal(table, expected)


@pytest.mark.parametrize(
    ("rows", "lengths", "cause"),
    [
        ([[0, 2]], None, "symbol 2"),
        ([[0, 1]], [3], "length of row 0"),
        ([[0, 1]], [1, 1], "one whole number for each"),
        ([[0.5]], None, "whole numbers"),
        ([0, 1], None, "flat sequence"),
        ("0110", None, "list of sequences"),
    ],
)
def test_bad_rows_are_refused(rows, lengths, cause):
    with pytest.raises(InputError, match=cause):
        algoprob.distributions(rows, lengths, "ctw")
