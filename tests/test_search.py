import json
import random
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from functools import partial

import naive_machines as naive
import numpy as np
import pytest

import algoprob
from algoprob.core.workers import Workers
from algoprob.search import shards
from algoprob.search.events import CHOOSE, FATES, MATCHED, SILENT, TIMEOUT
from algoprob.search.frontier import Frontier
from algoprob.search.ledger import exact_mass
from algoprob.search.policies import KEEP_ALL, KeepLikeliest
from algoprob.search.pooling import POOLED_POSITIONS
from algoprob.search.tree import Nodes, program_tree
from algoprob.search.walk import Question, Walk

THUE_MORSE = [number.bit_count() % 2 for number in range(256)]


def tree_of(fields, size, max_length):
    return program_tree(algoprob.load_machine(fields, max_length=max_length), size)


def ask(target, given=(), **options):
    options = {"goal": len(target), "sought": (MATCHED, len(target))} | options
    return Question(np.array(target, np.int32), given=np.array(given, np.int32), **options)


def plain_ledger(tree, question):
    walk = Walk(tree, tree.root(question.free_length), question)
    list(walk)
    return walk.ledger


def case(name):
    """A shipped machine or a seeded variant, with an alphabet size, a target and side information."""
    rng = random.Random(name)
    fields = naive.shipped(name) if isinstance(name, str) else naive.random_variant(rng, name % 4 > 0)
    size = 2 if isinstance(name, str) else rng.randint(2, 5)
    given = rng.choices(range(size), k=rng.randrange(4))
    return fields, size, naive.likely_output(rng, fields, size, rng.randint(2, 7), 12, given), given


@pytest.mark.parametrize("name", ["echo", "relay", "tape", *range(40)])
def test_ledger_is_the_oracles(name):
    fields, size, target, given = case(name)
    tree, leaves = tree_of(fields, size, 12), naive.leaves(fields, size, target, 12, given)
    counts = plain_ledger(tree, ask(target, given, deciding=False)).counts
    found = {(at, FATES[fate], length): counts[at, fate, length] for at, fate, length in np.argwhere(counts)}
    assert found == Counter((len(leaf.output), leaf.fate, leaf.read) for leaf in leaves)

    # Deciders only turn timeouts into proofs of silence.
    decided = plain_ledger(tree, ask(target, given)).counts
    assert exact_mass(decided.sum(axis=(0, 1)), 2) == 1
    change = decided - counts
    assert (change[:, SILENT] >= 0).all()
    assert (change[:, SILENT] == -change[:, TIMEOUT]).all()
    assert not np.delete(change, [SILENT, TIMEOUT], axis=1).any()


@pytest.mark.parametrize("name", ["echo", "relay", "tape", *range(8)])
def test_walk_without_a_target_keeps_every_output(name):
    fields, size, _, given = case(name)
    tree, question = tree_of(fields, size, 11), ask([], given, goal=3, kept=(MATCHED,))
    kept = shards.search(tree, tree.root(3), question, Workers(1), 1 << 20).kept
    codes = ["".join(choice.codeword for choice in tree.program(path)) for path in kept.paths]
    expected = [(leaf.program, leaf.output) for leaf in naive.printing(fields, size, [None] * 3, 11, given)]
    assert sorted(zip(codes, kept.outputs.tolist(), strict=True)) == sorted(expected)


def assert_same_ledger(found, expected):
    for name in ("counts", "times", "fastest", "patience"):
        assert np.array_equal(getattr(found, name), getattr(expected, name)), name
    assert np.allclose(found.wrong, expected.wrong, rtol=1e-12, atol=0)
    assert np.allclose(found.rates, expected.rates, rtol=1e-12, atol=0)


class Unfinished(list):
    """In place of the trial walk, so that even a small tree is split."""

    finished = False


@pytest.mark.parametrize("name", ["echo", "relay", "tape", *range(0, 64, 4), *range(1, 8, 2)])
def test_shards_and_pools_add_up_to_one_walk(name, monkeypatch):
    fields, size, target, given = case(name)
    tree = tree_of(fields, size, 20)
    question = ask((target * 30)[: random.Random(name).choice([5, 12, 30])], given, by_symbol=True)
    expected = plain_ledger(tree, question)
    trials = [Unfinished()]
    monkeypatch.setattr(shards, "Walk", lambda *arguments: trials.pop() if trials else Walk(*arguments))
    monkeypatch.setattr(shards, "Split", partial(shards.Split, enough=20))
    monkeypatch.setattr(shards, "SHARDS", 5)
    assert_same_ledger(shards.search(tree, tree.root(), question, Workers(2)).ledger, expected)


@pytest.mark.parametrize("seed", range(60))
def test_a_pooled_walk_is_the_plain_one(seed):
    """Cycles with a slip or two let many programs outlive the tables, and short targets let many match."""
    rng = random.Random(seed)
    names = ["print", "jump", *rng.sample(["read", "copy", "successor"], rng.randint(0, 3))]
    rng.shuffle(names)
    lengths = [*range(1, len(names)), len(names) - 1] if seed % 2 or len(names) != 4 else [2] * 4
    fields = {"family": "flowchart", "codes": dict(zip(names, lengths, strict=True)), "steps_per_symbol": 2}
    size, count = rng.choice([2, 2, 2, 3, 4, 5, 16]), rng.choice([3, 9, 20, 47, 48, 49, 70])
    cycle = rng.choices(range(size), k=rng.choice([1, 2, 3, 5, 70]))
    target = [symbol if rng.random() > 0.03 else rng.randrange(size) for symbol in (cycle * count)[:count]]
    tree = tree_of(fields, size, rng.choice([9, 14, 21, 24]))
    question = ask(target, by_symbol=True, kept=(MATCHED,))
    pooled = replace(question, pooled=min(count, POOLED_POSITIONS))
    plain, quick = Walk(tree, tree.root(), question), Walk(tree, tree.root(), pooled)
    plain_paths, quick_paths = (sorted(Nodes.join(list(walk)).paths.tolist()) for walk in (plain, quick))
    assert quick_paths == plain_paths
    assert quick.ledger.pool.any()
    pooled.pooler(tree).book(quick.ledger.pool, quick.ledger.counts, quick.ledger.wrong, 0)
    assert_same_ledger(quick.ledger, plain.ledger)


def test_pools_add_up_from_a_later_start(monkeypatch):
    tree, question = tree_of("relay", 2, 26), ask(THUE_MORSE[:60], by_symbol=True)
    frontier = Frontier(tree, Workers(1))
    frontier.advance(ask(THUE_MORSE[:3]), KEEP_ALL)
    expected = frontier.look(question).ledger
    monkeypatch.setattr(shards, "_trial", lambda *_: None)
    monkeypatch.setattr(shards, "Split", partial(shards.Split, enough=20))
    found = frontier.look(question).ledger
    assert found.pool.size and not expected.pool.size
    assert_same_ledger(found, expected)


@pytest.mark.parametrize(("name", "max_length"), [("echo", 40), ("relay", 35), ("tape", 26)])
def test_large_search_is_one_walk_on_any_threads(name, max_length):
    tree, reports = tree_of(name, 2, max_length), []
    question = ask(THUE_MORSE[:40], by_symbol=True, kept=(MATCHED,))
    one, two = (
        shards.search(tree, tree.root(), question, Workers(threads, lambda *done: reports.append(done)), 100)
        for threads in (1, 2)
    )
    assert reports[-1] in [(count, count) for count in (shards.FEW_SHARDS, shards.SHARDS)]
    assert_same_ledger(one.ledger, plain_ledger(tree, question))
    assert exact_mass(one.ledger.counts.sum(axis=(0, 1)), 2) == 1
    assert all(map(np.array_equal, [*one.ledger, *one.kept], [*two.ledger, *two.kept]))
    assert one.kept.size == one.ledger.counts[-1, MATCHED, : one.longest_kept + 1].sum() <= 100


def test_echo_counts_are_those_of_the_c_baseline(shared, tmp_path):
    if not shutil.which("cc"):
        pytest.skip("no C compiler")
    subprocess.run(["cc", "-O2", "-o", tmp_path / "tree", shared / "baselines" / "echo_tree.c"], check=True)
    thue_morse = "".join(map(str, THUE_MORSE))
    for text, size, length in [(thue_morse, 2, 42), ("0" * 20, 2, 30), ("0120210", 3, 36), ("40140", 5, 32)]:
        expected = json.loads(subprocess.check_output([tmp_path / "tree", text, str(size), str(length)]))
        result = algoprob.complexity(text, "echo", alphabet="01234"[:size], max_length=length)
        assert result.programs_by_length == expected
        assert any(expected)


@pytest.mark.parametrize("shape", ["line", "half", "ring"])
@pytest.mark.parametrize(("cells", "cell_size"), [(5, 2), (200, 2), (200, 3)])
def test_deciders_flag_no_short_program_that_goes_on(shape, cells, cell_size):
    codes = {"jump": 2, "flip": 2, "left": 3, "right": 3, "print": 4, "halt": 4, "given": 4, "bit": 4}
    fields = {"family": "flowchart", "codes": codes, "tape": shape, "cells": cells, "cell_size": cell_size}
    tree, question = tree_of(fields | {"max_steps": 400}, 2, 23), ask([1], [0, 0])
    change = (
        plain_ledger(tree, question).counts - plain_ledger(tree, replace(question, deciding=False)).counts
    )
    assert change[:, SILENT].sum() > 1000
    assert not np.delete(change, [SILENT, TIMEOUT], axis=1).any()


def follow(tree, choose):
    """The fate and text of one branch, with deciders. `choose` gets the name of each child's last choice."""
    question = ask([1], kept=tuple(range(len(FATES))))
    node = next(iter(Walk(tree, tree.root(), question, split_length=0)))
    while True:
        children = Nodes.join(list(Walk(tree, node, question, split_length=0)))
        row = choose([tree.program(path)[-1].name for path in children.paths])
        node = children.select(slice(row, row + 1))
        if node.events[0] != CHOOSE:
            return FATES[node.events[0]], [choice.name for choice in tree.program(node.paths[0])]


@pytest.mark.parametrize("shape", ["line", "half", "ring"])
def test_deciders_flag_no_random_program_that_goes_on(shape):
    rng, fates = random.Random(shape), Counter()
    fields = naive.shipped("tape") | {"tape": shape, "cells": 11 if shape == "ring" else 2000}
    tree = tree_of(fields | {"max_steps": 2000}, 2, 120)

    def choose(names):
        odds = {"flip": 4, "left": 3, "right": 3}
        return rng.choices(range(len(names)), [odds.get(name, name[0] == "j" or 1e-9) for name in names])[0]

    for _ in range(40):
        fate, names = follow(tree, choose)
        fates[fate] += 1
        if fate == "silent":
            run = algoprob.run(" ".join(names), fields, max_steps=20_000)
            assert (run.status, run.output) == ("timeout", []), names
    assert fates["silent"] > 20


@pytest.mark.parametrize("last", ["print:1", "halt"])
@pytest.mark.parametrize(
    ("cells", "loop", "least_steps"),
    [
        # Marks a cell, and walks round the ring to it. On a line this would be a shifted cycle.
        (1000, "flip right flip flip jump:1", 2900),
        # Marks a cell, and then pushes the two ends of a block of marks apart until they meet.
        (40, "flip right flip right flip flip left left flip flip jump:7 jump:1 flip jump:1", 2000),
    ],
)
def test_deciders_wait_for_long_runners(cells, loop, least_steps, last):
    fields = naive.shipped("tape") | {"tape": "ring", "cells": cells, "max_steps": 1_000_000}
    words = iter([*loop.split(), last])
    fate, names = follow(tree_of(fields, 2, 120), lambda names: names.index(next(words)))
    assert fate == ("halted" if last == "halt" else "matched")
    assert algoprob.run(" ".join(names), fields, length=1).steps > least_steps


def test_a_frontier_books_what_any_policy_leaves_behind():
    tree = tree_of("echo", 2, 20)
    frontier = Frontier(tree, Workers(1))
    frontier.advance(ask([0] * 4), KEEP_ALL)
    before = tree.masses[frontier.nodes.lengths]
    assert not frontier.dropped.any()
    stretch = frontier.advance(ask([0] * 8), KeepLikeliest(1 << 20, 3, np.log2(before)))
    assert frontier.position == 8
    assert frontier.dropped @ tree.masses == np.sort(before)[:-3].sum() > 0
    assert tree.masses[frontier.nodes.lengths].sum() == stretch.reached[-1]


def test_a_frontier_that_cannot_keep_all_stays_behind():
    frontier = Frontier(tree_of("echo", 2, 20), Workers(1))
    frontier.capacity = 2
    frontier.advance(ask([0] * 8), KEEP_ALL)
    assert (frontier.position, frontier.dropped.any()) == (0, False)
    frontier.settle()
    assert (frontier.position, frontier.dropped.any()) == (8, True)
