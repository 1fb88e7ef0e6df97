"""Files that version 0.1.0 stored still open, with the same values."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import algoprob
from algoprob.curiosity.worlds import make_world
from algoprob.tables.formats import read_table
from algoprob.verbs import enumerate as making

RELEASED = Path(__file__).with_name("released")

# D(2) of Delahaye and Zenil: the outputs that so many of the 6,088 halting runs leave.
RADO2 = {
    2000: "0 1",
    508: "00 01 10 11",
    6: "001 011 100 110",
    4: "000 010 101 111",
    2: "0000 0010 0100 0110 1001 1011 1101 1111",
}


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "jsonl", "parquet"])
def test_a_table_of_outputs(suffix):
    table = algoprob.load_table(RELEASED / f"rado2.{suffix}")
    expected = [(output, count) for count, outputs in RADO2.items() for output in outputs.split()]
    assert [(row.output, row.count) for row in table] == expected
    assert table.probabilities.tolist() == [count / 6088 for _, count in expected]
    assert (table.kind, table.alphabet, table.about.total) == ("exact", ("0", "1"), 6088)
    assert table["1"].program == "---1RZ_------@1"
    machine = algoprob.load_machine(table.about.machine)
    for row in table:
        assert "".join(algoprob.run(row.program, machine).output) == row.output


def test_a_table_whose_symbols_look_like_comments_quotes_and_formulas():
    table = algoprob.load_table(RELEASED / "signs.csv")
    assert (table.kind, table.alphabet) == ("bound", ("#", '"', "="))
    assert table.outputs == ["#", "##", '"', "=", '""', "==", '#"', "#=", '"#', "=#", '"=', '="']
    assert table.counts.tolist() == [1, 4, 1, 1, 4, 4, 2, 2, 2, 2, 2, 2]
    assert (table['="'].probability, table['="'].program) == (5 / 256, "print:2 print:1")


def test_a_table_of_programs():
    about, columns, _ = read_table(RELEASED / "programs.jsonl")
    assert (about.content, about.output_length) == ("programs", 4)
    assert columns["output"] == ["", "", "0000", "1111", "0", "1"]
    again = algoprob.enumerate(about.machine, by="program", length=4, max_length=6)
    assert list(zip(*columns.values(), strict=True)) == list(again)


@pytest.mark.parametrize(
    ("name", "job", "options", "counts"),
    [
        (
            "rado4.csv",
            "walk_shard",
            {"machine": "rado", "settings": {"states": 4}, "max_steps": 30},
            [1_224_440_064] * 2 + [611_436_144] * 4,
        ),
        (
            "sampled.csv",
            "sample_shard",
            {"machine": "echo", "max_length": 12, "sample": 5},
            [1, 1, 4, 4, 2, 2],
        ),
    ],
)
def test_a_checkpoint_resumes_with_its_last_shard(tmp_path, monkeypatch, name, job, options, counts):
    shutil.copytree(RELEASED / f"{name}.checkpoint", tmp_path / f"{name}.checkpoint")
    calls, real = [], getattr(making, job)
    monkeypatch.setattr(making, job, lambda *arguments: calls.append(1) or real(*arguments))
    table = algoprob.enumerate(out=tmp_path / name, length=2, shards=3, **options)
    assert (table.counts.tolist(), len(calls)) == (counts, 1)
    assert table.columns() == algoprob.enumerate(length=2, shards=3, **options).columns()


def test_samples_are_drawn_again_from_their_note(tmp_path):
    with np.load(RELEASED / "samples.npz") as stored:
        assert stored["lengths"].tolist() == [6, 8, 0, 0, 8, 8]
        again = algoprob.sample(**json.loads(str(stored["about"])))
        again.save(tmp_path / "samples.npz")
        with np.load(tmp_path / "samples.npz") as drawn:
            for name in set(stored) - {"about"}:
                assert np.array_equal(drawn[name], stored[name]), name
    again.save(tmp_path / "samples.jsonl")
    assert (tmp_path / "samples.jsonl").read_bytes() == (RELEASED / "samples.jsonl").read_bytes()


def test_a_machine_file():
    machine = algoprob.load_machine(RELEASED / "machine.toml")
    # The member echo, then print:0 and jump:0.
    assert "".join(algoprob.run("0" + "10" + "00", machine, length=5).output) == "00000"
    assert "".join(algoprob.run("1111" + "0110", machine, length=4).output) == "0110"
    budgets = algoprob.complexity("0", machine).budgets
    assert [budgets[name]["max_steps"] for name in ("echo", "relay", "tape")] == [16, 16, 256]


def test_a_world_file():
    world = make_world(RELEASED / "world.toml")
    world.reset(seed=1)
    shown = ["".join(str(world.step(room)[0]) for _ in range(8)) for room in range(world.actions)]
    assert shown == ["00000000", "21321003", "00312003", "12033221", "01101001"]
    assert world.step(0)[1] == 0.01
