"""Lookups, undoing operators, and sets as tests, each against its plain meaning."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest

import algoprob
from algoprob.formulas.compiled import row_of
from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.finders.atlas import built_atlas, looked_up
from algoprob.formulas.finders.building import tabled
from algoprob.formulas.finders.deduction import Effort, deduced
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.finders.relabelling import relabelled
from algoprob.formulas.finders.seeds import COLUMNS, Table
from algoprob.formulas.finders.sets import as_set
from algoprob.formulas.finders.undoing import UNDOABLE, undone
from algoprob.formulas.values import KNOWN, NO_TERMS

LIBRARY = "1 isprime = 2 divisors 1\n2 prime select isprime\n2 phi undivisors n+1"
GENERAL = algoprob.load_machine("general")
MACHINE = algoprob.load_machine("general", {"codes": GENERAL.codes | {"call": 4}, "library": LIBRARY})
PRIMES = [m for m in range(2, 5000) if all(m % d for d in range(2, math.isqrt(m) + 1))]


@pytest.fixture(scope="module")
def atlas():
    return built_atlas(MACHINE.grammar, 60_000)


def values(formula, count):
    found, flags = evaluate(formula, NO_TERMS, 0, count)
    return list(itertools.takewhile(lambda pair: pair[1] == KNOWN, zip(found, flags, strict=True)))


def printed(formula, count):
    return [value for value, _ in values(formula, count)]


def is_on_a_line(xs, ys):
    points = sorted(set(zip(xs, ys, strict=False)))
    if len({x for x, _ in points}) < len(points):
        return False
    slopes = {Fraction(y - v, x - u) for (u, v), (x, y) in itertools.pairwise(points)}
    return len(slopes) == 1 and slopes != {0}


@pytest.mark.parametrize("seed", range(4))
def test_a_row_is_found_after_any_shift_and_line_and_every_match_is_one(atlas, seed):
    rng, tried = random.Random(seed), 0
    while tried < 12:
        formula = atlas.bank.formula(rng.randrange(len(atlas.bank.lengths)))
        own = printed(formula, min(len(row_of(formula)), 44))  # a row ends where 64 bits do not suffice
        # Too many rows start nearly straight for a lookup to compare them all.
        if len(own) < 44 or max(map(abs, own)) > 10**9 or len(set(np.diff(own[4:20]))) < 4:
            continue
        shift, slope, offset = rng.randrange(4), rng.choice([1, -1, 6]), rng.randrange(-9, 9)
        tried += 1
        terms = [slope * value + offset for value in own[shift : shift + 25]]
        matches = looked_up(atlas, Table.of([np.array(terms)], COLUMNS), np.zeros(1, np.int64), 4, 200)
        assert matches
        for match in matches:
            row = printed(atlas.bank.formula(match.row), 29)
            assert any(is_on_a_line(row[4 + s :], terms[4:]) for s in range(-4, 5))


@pytest.mark.parametrize("name", [operator.name for operator in UNDOABLE])
def test_undoing_gives_back_the_operand(name):
    rng = random.Random(name)
    inputs = [rng.randint(1, 3) for _ in range(12)]
    head = (name, 1) if name in ("sum", "change") else (name,)
    terms = np.array(printed((*head, tabled(inputs, ("n",))), 12))
    found = [part.terms.tolist() for part in undone(terms, is_renamed=False) if part.heads == (head,)]
    assert any(own == inputs[: len(own)] and len(own) >= 11 for own in found)


def partitions(allowed, count):
    ways = [1] + [0] * (count - 1)
    for part in filter(allowed, range(1, count)):
        for total in range(part, count):
            ways[total] += ways[total - part]
    return ways


DEDUCED = {
    "a line through a subprogram": [3 * p - 7 for p in PRIMES[2:]],
    "a composition": PRIMES[4::7],
    "a partner": [p + n**3 for n, p in enumerate(PRIMES)],
    "a product": [p * 2**n for n, p in enumerate(PRIMES[:40])],
    "a transform of a table": partitions(lambda part: part % 7 in (1, 2, 4), 40),
    "two transforms": list(itertools.accumulate(partitions(PRIMES.__contains__, 40))),
    "another base": [int(f"{p:o}") for p in PRIMES],
    "two lists in turn": [term for n, p in enumerate(PRIMES) for term in (p, n * n)],
    "a complement": [m for m in range(1, 60) if m not in {k * (k + 1) // 2 for k in range(12)}],
}


@pytest.mark.parametrize("name", DEDUCED)
def test_deduction_goes_on_rightly(atlas, name):
    terms = DEDUCED[name][:38]
    found = set(deduced(np.array(terms[:30]), atlas, 90, Effort.at(1, len(terms)), is_renamed=False))
    assert printed(MACHINE.grammar.shortest_first(found)[0], 38)[3:] == terms[3:]


def test_the_first_partners_are_the_shortest_formulas(atlas):
    terms = [p + n for n, p in enumerate(PRIMES[:20])]
    found = set(deduced(np.array(terms), atlas, 90, Effort(12, 0, 1, 8, 0), is_renamed=False))
    assert any(formula[0] in "+-" and printed(formula, 20) == terms for formula in found)


def test_a_deep_search_undoes_three_operators(atlas):
    terms = [int(f"{term:o}") for term in itertools.accumulate(PRIMES[4::7][:38])]
    usual, deep = (
        [printed(own, 38) for own in deduced(np.array(terms[:30]), atlas, 120, Effort.at(depth, 30), False)]
        for depth in (1, 2)
    )
    assert terms in deep and terms not in usual


def test_the_last_step_of_a_timed_search_has_a_wider_atlas():
    machine = algoprob.load_machine(MACHINE, {"indexed": 3000})
    usual, wide = (Puzzle.on(machine, NO_TERMS, None, machine.formulas * depth).atlas for depth in (4, 8))
    assert len(wide.bank.lengths) > 3000 >= len(usual.bank.lengths)


SETS = {
    "residues of primes": [p for p in PRIMES if p % 11 in (1, 4, 6, 7)],
    "primes on a line": [p for p in PRIMES if 6 * p + 5 in PRIMES],
    "power residues": [p for p in PRIMES[2:200] if any(pow(x, 3, p) == 3 for x in range(p))],
    "counts of digits": [m for m in range(1, 900) if f"{m:o}".count("2") == f"{m:o}".count("5") > 0],
    "a digit sum": [m for m in range(1, 2000) if sum(map(int, str(m))) == 7],
    "a lack": [m for m in range(1, 200) if "101" not in f"{m:b}"],
}


@pytest.mark.parametrize("name", SETS)
def test_a_set_goes_on_rightly(atlas, name):
    terms = SETS[name][:33]
    found = set(as_set(np.array(terms[:25]), atlas, 120, Effort.at(1, len(terms))))
    assert printed(MACHINE.grammar.shortest_first(found)[0], 33)[2:] == terms[2:]


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_proposed_for_noise_prints_it(atlas, seed):
    rng = random.Random(seed)
    for count in (4, 5, 7, 25):
        terms = sorted(rng.sample(range(1, 3 * count), count))
        arguments = np.array(terms), atlas, 60, Effort.at(1, len(terms))
        for formula in [*deduced(*arguments, is_renamed=False), *as_set(*arguments)]:
            own = printed(formula, count)
            assert own[4:] == terms[4 : len(own)] and len(own) >= min(count, 12)


def relabellings(atlas, terms):
    return set(relabelled(Puzzle(np.array(terms, object), None, MACHINE.grammar, 0, source=lambda: atlas)))


TABLES = {
    "residues of primes": [{0: 2, 1: 0, 2: 2, 3: 1, 4: 3}[p % 5] for p in PRIMES],
    "counts of divisors": [
        [5, 7, 4, 9, 4, 6, 5, 8, 9, 7, 4, 4][sum(m % d == 0 for d in range(1, m))] for m in range(1, 99)
    ],
    "a shifted digit sum": [[-1, 1, -2, 0, 2, -2][m.bit_count() - 1] for m in range(2, 99)],
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_of_a_row_goes_on_rightly(atlas, name):
    terms = TABLES[name][:46]
    found = relabellings(atlas, terms[:40])
    assert all(evaluate(formula, NO_TERMS, 2, 40)[0].tolist() == terms[2:40] for formula in found)
    assert evaluate(MACHINE.grammar.shortest_first(found)[0], NO_TERMS, 2, 46)[0].tolist() == terms[2:]


def test_noise_is_no_table_of_a_row(atlas):
    assert not any(relabellings(atlas, random.Random(seed).choices(range(4), k=44)) for seed in range(5))


def test_a_row_looks_as_far_along_a_search_as_it_needs():
    formula = "of", MACHINE.grammar.library.call("prime"), ("*", ("number", 5), ("n+1",))
    assert row_of(formula)[:100].tolist() == PRIMES[4::5][:100]
