"""Counts past 64 bits, on machines whose M, Ω and numbers of programs have closed forms.

On two cell values, `+` and `-` both flip the cell. With `.` as the third instruction, an even number of flips
comes before a print with chance (1/3) / (1 - 4/9) = 3/5.
"""

import math
from fractions import Fraction
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from test_cli import as_json
from test_search import THUE_MORSE, ask, plain_ledger, tree_of

import algoprob
from algoprob.core.workers import Workers
from algoprob.search import shards, walk
from algoprob.search.events import MATCHED
from algoprob.search.frontier import Frontier
from algoprob.search.ledger import exact_mass
from algoprob.search.policies import KeepShortest
from algoprob.tables import walks

FLIPS = {"family": "brainfuck", "instructions": "+-."}


def changes(symbols):
    return sum(one != other for one, other in pairwise([0, *symbols]))


def true_bits(symbols):
    return -changes(symbols) * math.log2(2 / 5) - (len(symbols) - changes(symbols)) * math.log2(3 / 5)


def programs(symbols, length):
    """The spare flips go in pairs before any of the prints, and each flip has two spellings."""
    pairs, odd = divmod(length - len(symbols) - changes(symbols), 2)
    if pairs < 0 or odd:
        return 0
    return math.comb(pairs + len(symbols) - 1, pairs) * 2 ** (length - len(symbols))


@pytest.mark.parametrize("max_length", [39, 40, 64, 80, 128, 256])
@pytest.mark.parametrize("n", [1, 8, 32])
def test_bounds_hold_the_closed_form(n, max_length):
    symbols = THUE_MORSE[:n]
    result = algoprob.complexity(symbols, FLIPS, max_length=max_length)
    counts = [programs(symbols, length) for length in range(max_length + 1)]
    assert result.programs_by_length == counts
    low, high = result.prior_bits
    assert low <= true_bits(symbols) + 1e-9
    if any(counts):
        found = sum(Fraction(count, 3**length) for length, count in enumerate(counts))
        assert true_bits(symbols) - 1e-9 <= high == pytest.approx(-math.log2(found), abs=1e-9)
        per_step = sum(Fraction(count, 3**length * length) for length, count in enumerate(counts) if count)
        assert result.speed_kt_bits.high == pytest.approx(-math.log2(per_step), abs=1e-9)
    if max_length == 256:
        assert high - low < 1e-9


def test_the_command_prints_counts_of_any_size():
    symbols = THUE_MORSE[:32]
    machine = """--machine brainphoque --set 'instructions="+-."'"""
    result = as_json(f"complexity {''.join(map(str, symbols))} {machine} --max-length 199")
    assert result["prior_bits"] == pytest.approx([35.867, 35.867], abs=1e-3)
    assert result["programs_by_length"][-1] == programs(symbols, 199) > 2**200


@pytest.mark.parametrize("max_length", [80, 256])
def test_omega_is_exact(max_length):
    """A halting program has fewer than four prints among its flips, and then `!`."""
    result = algoprob.omega(FLIPS | {"instructions": "+-.!"}, output_length=4, max_length=max_length)
    halting = [
        sum(math.comb(before, prints) * 2 ** (before - prints) for prints in range(min(before + 1, 4)))
        for before in range(max_length)
    ]
    assert result.halting_programs == sum(halting)
    assert result.low == sum(Fraction(count, 4**length) for length, count in enumerate(halting, 1))
    assert 0 < 1 - Fraction(1, 2**4) - result.low < 1e-15


def test_the_predictor_has_the_closed_form():
    symbols = THUE_MORSE[:16]
    result = algoprob.deficiency(symbols, model="M", machine=FLIPS, max_length=200)
    assert result.curve == pytest.approx([n - true_bits(symbols[:n]) for n in range(17)], abs=1e-9)


def test_dropped_survivors_keep_their_mass():
    tree = tree_of(FLIPS, 2, 160)
    survivors = Frontier(tree, Workers(1))
    survivors.advance(ask([0, 1]), KeepShortest(1000))
    kept = survivors.nodes.weights @ tree.masses[survivors.nodes.lengths]
    assert survivors.nodes.weights.sum() <= 1000
    assert kept + survivors.dropped @ tree.masses == pytest.approx(3 / 5 * 2 / 5, abs=1e-12)


@pytest.mark.parametrize("weight", [2**40, 2**62, 2**63 - 1, 2**64, 3**150])
@pytest.mark.parametrize(("name", "max_length"), [("echo", 36), ("brainphoque", 9)])
def test_a_heavy_root_multiplies_the_ledger(name, max_length, weight, monkeypatch):
    """Through shards, pools, merging and many calls of the kernel."""
    monkeypatch.setattr(shards, "SHARDS", 2)
    tree, question = tree_of(name, 2, max_length), ask(THUE_MORSE[:5], by_symbol=True)
    light = shards.search(tree, tree.root(), question, Workers(1)).ledger
    heavy = shards.search(tree, tree.root()._replace(weights=np.array([weight])), question, Workers(1)).ledger
    assert np.array_equal(heavy.counts, weight * light.counts.astype(object))
    assert np.array_equal(heavy.times, weight * light.times.astype(object))
    assert exact_mass(heavy.counts.sum(axis=(0, 1)), tree.machine.radix) == weight
    assert np.allclose(heavy.wrong / float(weight), light.wrong, rtol=1e-9, atol=0)
    assert np.array_equal(heavy.fastest, light.fastest)


def test_one_long_walk_counts_past_64_bits():
    """The weight is one digit, and the leaves that it multiplies are what is too many."""
    tree, question, weight = tree_of(FLIPS, 2, 18), ask([0, 1, 1]), 2**42
    heavy = walk.Walk(tree, tree.root()._replace(weights=np.array([weight])), question)
    list(heavy)
    assert heavy.ledger.counts.max() > 2**63
    assert np.array_equal(heavy.ledger.counts, weight * plain_ledger(tree, question).counts.astype(object))
    assert heavy.ledger.counts[-1, MATCHED, 18] == weight * programs([0, 1, 1], 18)


class LateShards(shards.Split):
    """Leaves the last levels to the shards, whose roots are then heavy."""

    def __iter__(self):
        for batch in super().__iter__():
            yield batch
            if self.roots.lengths.min() >= self.tree.machine.max_length - 8:
                self.enough = 0


@pytest.mark.parametrize("split", [shards.Split, LateShards])
def test_tables_count_exactly_or_refuse(split, monkeypatch):
    monkeypatch.setattr(walks, "Split", split)
    table = partial(algoprob.enumerate, FLIPS, length=2)
    for row in table(max_length=56):
        symbols = list(map(int, row.output))
        assert row.count == sum(programs(symbols, length) for length in range(57)) > 2**52
        assert row.bits == pytest.approx(true_bits(symbols), abs=1e-6)
    for max_length in (62, 66, 256):
        with pytest.raises(algoprob.InputError, match="--sample"):
            table(max_length=max_length)
    for row in table(max_length=256, sample=200, shards=4):
        assert row.bits == pytest.approx(true_bits(list(map(int, row.output))), abs=0.1)
