"""Cyclotomic polynomials and other products that come as symbols, and sums of a set's members."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from flint import fmpz

from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.finders import series
from algoprob.formulas.finders.building import combination, number, plus
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.operators import ONE, Formula, N
from algoprob.formulas.values import KNOWN, LONGEST_LIST, NO_TERMS, Integers

# How far these finders look. They are choices, not tuned.
CYCLOTOMIC_TERMS = 256
LARGEST_COEFFICIENT = 16
FEWEST_SUMS, SUM_TERMS = 4, 32
MOST_SUMMANDS_FROM_0 = 4  # where the first term does not tell how many there are
HIGHEST_POWER = 16


def products(puzzle: Puzzle) -> Iterator[Formula]:
    """Symbols stand for values in order, and a series starts with 1. So the first symbol shows the shift."""
    head = puzzle.terms[:CYCLOTOMIC_TERMS]
    if "cyclotomic" not in puzzle.grammar.codewords:
        return
    if not puzzle.modulus:
        yield from _cyclotomics(head)
        return
    shift = head[0] - 1
    yield from (plus(formula, shift) for formula in _cyclotomics(head - shift))
    if shift > 0:
        unshifted = replace(puzzle, terms=head - shift, modulus=None)
        yield from (plus(formula, shift) for formula in series.products(unshifted))
    elif shift < 0:  # the series starts with -1, and 0 is the next symbol
        unshifted = replace(puzzle, terms=1 - head, modulus=None)
        yield from (combination([(1, ONE), (-1, formula)]) for formula in series.products(unshifted))


def _cyclotomics(terms: Integers) -> Iterator[Formula]:
    """Φ_k is Π (1 - x^d)^±1 over some divisors d of k. The factors show as in `series.products`."""
    if terms[0] != 1 or max(map(abs, terms)) > LARGEST_COEFFICIENT:
        return
    rest, divisors = terms.astype(np.int64), []
    while len(lags := np.flatnonzero(rest)) > 1:
        divisors.append(lag := int(lags[1]))
        if abs(rest[lag]) > 1 or math.lcm(*divisors) > LONGEST_LIST:
            return
        if rest[lag] > 0:
            rest[lag:] -= rest[:-lag].copy()
        else:
            for n in range(lag, len(rest)):
                rest[n] += rest[n - lag]
    # The least divisor is k over the product of its primes. A prime past the last term cannot show.
    k = min(divisors, default=1) * math.prod(int(prime) for prime, _ in fmpz(math.lcm(*divisors)).factor())
    yield from (one for one in [("cyclotomic", k), ("uncyclotomic", k)] if _starts_with(one, terms))


def _starts_with(formula: Formula, terms: Integers) -> bool:
    values, flags = evaluate(formula, NO_TERMS, 0, len(terms))
    return bool(((values == terms) & (flags == KNOWN)).all())


def sums(puzzle: Puzzle) -> Iterator[Formula]:
    """The sums of k powers or triangular numbers, in order. From 1 on, the least is k times 1."""
    head = puzzle.terms[:SUM_TERMS]
    if "sums" not in puzzle.grammar.codewords or len(head) < FEWEST_SUMS or (np.diff(head) <= 0).any():
        return
    x = plus(N, min(head[0], 1))
    for members in [("sum", 1, x), *(("^", x, number(power)) for power in range(2, HIGHEST_POWER + 1))]:
        for k in [head[0]] if head[0] else range(2, MOST_SUMMANDS_FROM_0 + 1):
            if k > 1 and all(_starts_with(("sums", k, members), head[:stop]) for stop in (2, SUM_TERMS)):
                yield "sums", k, members
