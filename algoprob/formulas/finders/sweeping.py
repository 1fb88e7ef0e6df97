"""Families of formulas that are dear to write but cheap to list.

A bank fills up before it comes to a large number, a rare operator, or a triangle's row and column. Yet
sequences come in such families: Legendre symbols, the counts of a digit, tables of gcds. So every operator
meets the shortest formulas and every small number, and the simple functions of row and column meet one more
operator.
"""

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np

from algoprob.core.arrays import Cells, Counts
from algoprob.formulas.compiled import row_of
from algoprob.formulas.finders.plan import ALONE, IS_SEED, Plan
from algoprob.formulas.finders.seeds import Table
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import ONE, OPERATORS, Formula, N, Operator, Reach

# For an atlas of a million formulas. These trade programs for time, and are choices, not tuned.
FULL_SIZE = 1_000_000
WITH_NO_NUMBER, WITH_A_DIGIT, WITH_ANY_NUMBER = 800, 80, 16  # how many of the shortest formulas
OF_A_TRIANGLE = 48  # how many subprograms
CHEAP_SUBPROGRAMS = 4096  # among which a coordinate is sought
MOST_SWEPT = 300_000  # rows that are kept free for these, and at most a fifth of all
DIGITS, LARGEST_NUMBER = 16, 256

_ROW, _COLUMN = ("row", N), ("column", N)
_FROM_ZERO = _ROW, _COLUMN, ("-", _ROW, _COLUMN)
_FROM_ONE = tuple(("+", place, ONE) for place in _FROM_ZERO)
COORDINATES = *_FROM_ZERO, *_FROM_ONE  # of an entry in a triangle, or in an array read by antidiagonals


def coordinates_in(library: Table) -> Counts:
    """For each of COORDINATES, the cheapest subprogram that has its values, or -1."""
    cheapest = library.values[:CHEAP_SUBPROGRAMS]
    wanted = [row_of(own)[: cheapest.shape[1]] for own in COORDINATES]
    return np.array([next(iter(np.flatnonzero((cheapest == own).all(axis=1))), -1) for own in wanted])


def swept_seeds(grammar: Grammar, places: Counts) -> tuple[Formula, ...]:
    """The coordinates, spelled with the subprograms at these `places`; triangles made of two; and numbers."""
    names = list(grammar.library.places)
    own = [
        plain if place < 0 else grammar.library.call(names[place])
        for plain, place in zip(COORDINATES, places, strict=True)
    ]
    triangles = [
        (name, *pair)
        for name in ("+", "*", "gcd", "min", "max", "xor", "and", "div", "mod", "binomial", "^")
        for three in ([own[3:]] if name in ("div", "mod") else [own[:3], own[3:]])
        for pair in (combinations if OPERATORS[name].commutes else permutations)(three, 2)
    ]
    return *own, *triangles, *(("number", k) for k in range(1, LARGEST_NUMBER + 1))


def sweeps(plan: Plan, stored: Table, parts: Cells, size: int) -> Iterator[tuple[int, Counts]]:
    """Each head with pairs of operands, from the stored rows of a bank that is to have this `size`."""
    (values, known), share = stored, min(size / FULL_SIZE, 1)
    seeds = np.where(parts[:, 0] == IS_SEED, parts[:, 1], -1)
    is_whole, is_constant = known == values.shape[1], (values == values[:, :1]).all(axis=1)
    is_idle = (seeds >= plan.idle.start) & (seeds < plan.idle.stop)
    constants = np.flatnonzero(is_constant & is_whole)
    digits = constants[(values[constants, 0] >= 0) & (values[constants, 0] < DIGITS)]
    numbers = constants[np.abs(values[constants, 0]) <= LARGEST_NUMBER]
    varied = np.flatnonzero(~is_constant & is_whole & ~is_idle)
    triangles = np.flatnonzero(is_idle & ~is_constant)
    coordinates = triangles[: len(COORDINATES)]
    triangles = triangles[: int(share * len(triangles))]
    subprograms = np.flatnonzero(seeds >= len(plan.simple))[:OF_A_TRIANGLE]

    def shortest(count: int) -> Counts:
        return varied[: int(share * count)]

    alone = _pairs(np.append(shortest(WITH_NO_NUMBER), triangles), np.array([ALONE]))
    with_digits = _pairs(shortest(WITH_A_DIGIT), digits)
    with_numbers = np.vstack([with_digits, _pairs(shortest(WITH_ANY_NUMBER), numbers)])
    heads = [(head, OPERATORS[name]) for head, (name, *_) in enumerate(plan.heads)]
    pointwise = [
        (head, own) for head, own in heads if own.arity == 2 and own.reach is Reach.HERE and not own.numbered
    ]
    for head, operator in heads:
        pairs = with_digits if len(operator.numbers) > 1 else with_numbers
        yield head, alone if operator.arity == 1 else _both_ways(pairs, operator)
        if operator.name == "of":
            yield head, _pairs(subprograms, triangles)
    for others in (digits[:4], coordinates):  # of equal rows the first is kept, so the shorter come first
        yield from ((head, _both_ways(_pairs(triangles, others), operator)) for head, operator in pointwise)


def _both_ways(pairs: Counts, operator: Operator) -> Counts:
    return pairs if operator.commutes else np.vstack([pairs, pairs[:, ::-1]])


def _pairs(lefts: Counts, rights: Counts) -> Counts:
    return np.stack(np.meshgrid(lefts, rights), axis=-1).reshape(-1, 2)
