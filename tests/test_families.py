"""The brainfuck and Turing families."""

import json
import random
import shutil
import subprocess
from collections import Counter
from dataclasses import replace

import naive_families
import naive_machines as naive
import numpy as np
import pytest
from test_search import ask, plain_ledger, tree_of

import algoprob
from algoprob.core.workers import Workers
from algoprob.search import shards
from algoprob.search.events import FATES, MATCHED, SILENT, TIMEOUT
from algoprob.search.ledger import exact_mass

NAMES = ["brainphoque", "brainfuck", "turing"]


def variant(name, seed):
    """A shipped machine with another tape and budget, an alphabet size, and side information."""
    rng, fields = random.Random(f"{name} {seed}"), naive.shipped(name)
    if seed:
        fields |= {
            "tape": rng.choice(["line", "half", "ring"]),
            "cells": rng.choice([1, 2, 3, 50]),
            "cell_size": rng.choice([2, 3]),
            "max_steps": rng.choice([4, 30]),
            "steps_per_symbol": rng.choice([0, 3]),
        } | ({"states": rng.choice([1, 2, 9])} if name == "turing" else {})
    size = rng.choice([2, 3]) if seed else 2
    return fields, size, rng.choices(range(size), k=2)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("name", NAMES)
def test_programs_found_are_the_oracles(name, seed):
    fields, size, given = variant(name, seed)
    max_length = {"brainphoque": 4, "brainfuck": 11, "turing": 12}[name]
    target = [[0, 0, 0], [1, 1, 1, 1], [0, 1]][seed % 3]
    leaves, tree = (
        naive_families.leaves(fields, size, target, max_length, given),
        tree_of(fields, size, max_length),
    )
    ledger = plain_ledger(tree, ask(target, given, deciding=False))
    # The oracle orders a step and its data bit differently, which moves programs among the undecided.
    decided = ledger.counts[:, :TIMEOUT]
    found = {
        (at, FATES[fate], length): decided[at, fate, length] for at, fate, length in np.argwhere(decided)
    }
    assert found == Counter(
        (len(leaf.output), leaf.fate, leaf.read) for leaf in leaves if leaf.fate not in naive.UNDECIDED
    )
    assert exact_mass(ledger.counts.sum(axis=(0, 1)), tree.machine.radix) == 1
    for length in {leaf.read for leaf in leaves if leaf.fate == "matched"}:
        steps = min(leaf.steps for leaf in leaves if leaf.fate == "matched" and leaf.read == length)
        assert ledger.fastest[length] == steps


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("name", "max_length"), [("brainphoque", 7), ("brainfuck", 23), ("turing", 21)])
def test_shortcuts_only_turn_timeouts_into_silence(name, max_length, seed):
    fields, size, given = variant(name, seed)
    tree = tree_of(fields | {"max_steps": 200}, size, max_length)
    question = ask([0, 1, 1][seed % 3 :], given)
    plain = plain_ledger(tree, replace(question, deciding=False))
    merged = shards.Split(tree, tree.root(), question, Workers(1), enough=10**9)
    list(merged)
    change = merged.ledger.counts - plain.counts
    assert seed or change[:, SILENT].sum() > 0
    assert (change[:, SILENT] == -change[:, TIMEOUT]).all()
    assert not np.delete(change, [SILENT, TIMEOUT], axis=1).any()
    assert np.array_equal(merged.ledger.fastest, plain.fastest)


@pytest.mark.parametrize(
    ("machine", "settings", "program"),
    [
        ("brainphoque", {}, "+[>+]."),  # drifts right until the ring brings it back
        ("brainfuck", {"cell_size": 256}, "+[+]."),  # looks alike for 255 rounds
        ("brainfuck", {"cell_size": 256}, "-[>-[-]<-]."),
        ("brainfuck", {"cell_size": 16, "cells": 500}, "-[[->+<]>-]."),  # carries a counter along the tape
        # The four-state busy beaver, with a print for its halt.
        ("turing", {}, None),
    ],
)
def test_deciders_spare_long_runners(machine, settings, program):
    if machine == "turing":
        table = {"A": ["1RB", "1LB"], "B": ["1LA", "0LC"], "C": ["1RA:0", "1LD"], "D": ["1RD", "0RA"]}
        tape, head, state, entries = Counter(), 0, "A", {}
        while ":" not in (entry := entries.setdefault((state, tape[head]), table[state][tape[head]])):
            tape[head], head, state = int(entry[0]), head + (1 if entry[1] == "R" else -1), entry[2]
        program = " ".join(entries.values())
    slow = algoprob.run(program, machine, length=1, settings=settings)
    assert slow.status == "output_limit"
    assert slow.steps > 100

    tree = tree_of(naive.shipped(machine) | settings | {"max_steps": slow.steps}, 2, slow.program.length)
    question, nodes = ask([int(slow.output[0])], kept=(MATCHED,)), tree.root()
    while not (nodes.events == MATCHED).all() or nodes.lengths[0] == 0:
        walk = shards.Walk(tree, nodes, question, split_length=int(nodes.lengths[0]) + 1)
        below = shards.Nodes.join(list(walk))
        codes = ["".join(choice.codeword for choice in tree.program(path)) for path in below.paths]
        nodes = below.select(np.array([slow.program.code.startswith(code) for code in codes]))
        assert nodes.size == 1


@pytest.mark.parametrize("name", NAMES)
def test_witnesses_rerun_and_bounds_nest(name):
    lengths = (7, 9) if name == "brainphoque" else (19, 23)
    small, large = (algoprob.complexity("1111111", name, max_length=length) for length in lengths)
    assert small.prior_bits.low <= large.prior_bits.low <= large.prior_bits.high <= small.prior_bits.high
    for text in (large.witnesses["km"].text, large.witnesses["km"].code):
        for trace in (False, True):
            assert algoprob.run(text, name, length=7, trace=trace).output == ["1"] * 7


@pytest.mark.parametrize(
    ("machine", "program"),
    [
        ("tape", "bit data:1 print:1 jump:0 data:10 print:0"),
        ("brainfuck", "+[>,1.<]10"),
        ("turing", "?RB data:1 0LA:1"),
    ],
)
def test_tracing_changes_nothing(machine, program):
    plain, traced = (algoprob.run(program, machine, trace=trace) for trace in (False, True))
    assert plain.output
    assert replace(traced, trace=()) == plain
    assert len(traced.trace) == plain.steps


def test_brainfuck_runs_in_a_union():
    union = {"family": "union", "members": {"echo": 1, "brainfuck": 1}}
    result = algoprob.run("brainfuck +[.]", union, length=3)
    assert (result.output, result.program.text) == (["1"] * 3, "brainfuck +[.]")
    assert algoprob.run(result.program.code, union, length=3) == result


def test_brainphoque_runs_are_deepminds(shared):
    for line in (shared / "data" / "brainphoque-runs.jsonl").read_text().splitlines():
        row = json.loads(line)
        result = algoprob.run(
            row["draws"],
            "brainphoque",
            length=row["max_output_length"],
            alphabet_size=row["alphabet_size"],
            settings={"cells": row["memory_size"]},
            max_steps=row["max_steps"],
        )
        assert list(map(int, result.output)) == row["output"]
        assert (result.steps, result.status) == (row["steps"], row["status"].lower())


def test_brainphoque_counts_are_those_of_the_c_baseline(shared, tmp_path):
    if not shutil.which("cc"):
        pytest.skip("no C compiler")
    source = shared / "baselines" / "brainphoque_tree.c"
    subprocess.run(["cc", "-O2", "-o", tmp_path / "tree", source], check=True)
    for text, size in [("001001001001", 2), ("0" * 14, 2), ("120120120120", 3)]:
        expected = json.loads(subprocess.check_output([tmp_path / "tree", text, str(size), "8", "1000"]))
        result = algoprob.complexity(text, "brainphoque", alphabet="012"[:size], max_length=8)
        assert result.programs_by_length == expected
