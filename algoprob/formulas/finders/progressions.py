"""Polynomials through all the terms, or through every other one, spelled as briefly as the grammar allows.

Linear algebra finds these too, but with a few terms the spelling decides whether they count at all.
"""

import math
from collections.abc import Iterator

import numpy as np
from flint import fmpq_poly

from algoprob.formulas.compiled import as_row, row_of
from algoprob.formulas.finders.building import combination, number, over, plus, polynomial, through, times
from algoprob.formulas.finders.deduction import COMPARED_TERMS, Effort, deduced
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import ONE, Formula, N
from algoprob.formulas.values import Integers

MOST_TERMS = 16  # more pay for any spelling; a choice, not tuned
LOOKUP = Effort(partners=1, inner_partners=0, undoings=1, tries=16, features=0)  # likewise


def progressions(puzzle: Puzzle) -> Iterator[Formula | None]:
    """At least one term must confirm the others."""
    return (progression(puzzle, count, (len(puzzle.terms) - 1) // count) for count in (1, 2))


def progression(puzzle: Puzzle, count: int, length: int) -> Formula | None:
    """The terms as `count` interleaved polynomials, if none has more than `length` coefficients."""
    terms, grammar = puzzle.terms, puzzle.grammar
    if not 0 < count * length < len(terms) <= MOST_TERMS or not (common := math.gcd(*terms)):
        return None
    strands = [terms[start::count] for start in range(count)]
    if any(through(own).length() > length for own in strands):
        return None
    options = (times(number(k), _woven([own // k for own in strands], puzzle)) for k in sorted({1, common}))
    return min(filter(None, map(grammar.translated, options)), key=grammar.length_of, default=None)


def _woven(strands: list[Integers], puzzle: Puzzle) -> Formula:
    spellings = ([*_spellings(own, puzzle.grammar), *_looked_up(through(own), puzzle)] for own in strands)
    formulas = [min(own, key=puzzle.grammar.length_of) for own in spellings]
    return ("interleave", *formulas) if len(formulas) > 1 else formulas[0]


def _looked_up(whole: fmpq_poly, puzzle: Puzzle) -> Iterator[Formula]:
    """A few terms match too much in the atlas, but their polynomial has as many values as it takes."""
    row = as_row(np.array([int(whole(n)) for n in range(COMPARED_TERMS)], object))
    if whole.degree() > 0 and len(row) == COMPARED_TERMS and (atlas := puzzle.atlas):
        for formula in deduced(row, atlas, puzzle.longest, LOOKUP, is_renamed=False):
            if np.array_equal(row_of(formula)[: len(row)], row):
                yield formula


def _spellings(values: Integers, grammar: Grammar) -> Iterator[Formula]:
    common = math.gcd(*values) or 1
    for factor in sorted({1, common}):
        own = through(values // factor)
        for formula in _in_powers(own, grammar):
            yield times(number(factor), formula)
        yield times(number(factor), _in_sums(own))


def _in_powers(whole: fmpq_poly, grammar: Grammar) -> Iterator[Formula]:
    """Of n, and of n + 1."""
    bottom = number(int(whole.denom()))
    yield over(combination([polynomial(list(map(int, whole.numer().coeffs())), grammar)]), bottom)
    for base, own in (N, whole), (plus(N, 1), whole(fmpq_poly([-1, 1]))):
        powers = [ONE, base, *(("^", base, number(k)) for k in range(2, own.length()))]
        yield over(combination(zip(map(int, own.numer().coeffs()), powers, strict=False)), bottom)


def _in_sums(whole: fmpq_poly) -> Formula:
    """Its value before the start, plus the sum of its differences, which are spelled in the same way."""
    start = int(whole(-1))
    if whole.degree() < 1:
        return number(start)
    sign = 1 if whole.coeffs()[-1] > 0 else -1
    steps = sign * (whole - whole(fmpq_poly([-1, 1])))
    return combination([(sign, ("sum", 1, _in_sums(steps))), (start, ONE)])
