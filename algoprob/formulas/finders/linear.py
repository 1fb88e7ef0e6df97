"""Formulas by exact linear algebra: p(n) a(n) = Σ p_i(n) f_i(n) + q(n), for polynomials p, p_i and q.

The f_i are earlier terms. A relation is fitted to the latest terms only, so an odd start does no harm.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from flint import fmpz_mat, nmod_mat

from algoprob.formulas.evaluation import KNOWN, Integers, evaluate
from algoprob.formulas.finders.building import ONE, combination, over, plus, polynomial, times
from algoprob.formulas.grammar import ZERO, Formula, N, length_of, number

PRIME = (1 << 61) - 1
SPARE_ROWS = 3  # equations beyond the unknowns, where the sequence is long enough
LONGEST_ORDER = 24


class Fitter:
    def __init__(self, terms: Integers) -> None:
        self.terms, self.first = terms, max(len(terms) - 256, 0)
        self._columns: dict[Formula, dict[int, int]] = {}

    def relation(
        self,
        features: Sequence[Formula],
        degree: int = 0,
        free: int = 0,
        places: range | None = None,
        spare: int = 0,
    ) -> Formula | None:
        """p and the p_i have this `degree`, and q has `free` coefficients. `spare` rows must confirm it."""
        solution = self.solution(features, degree, free, places, spare)
        return _formula(solution, features, degree) if solution else None

    def solution(
        self, features: Sequence[Formula], degree: int, free: int, places: range | None, spare: int
    ) -> list[int] | None:
        columns = [self._column(feature) for feature in features]
        unknowns = (len(features) + 1) * (degree + 1) + free
        usable = [
            n for n in (places or range(len(self.terms)))[-256:] if all(n in column for column in columns)
        ]
        if len(usable) < max(unknowns - 1 + spare, 1):
            return None
        # A stretch of equal terms says little, so a relation that is not unique is tried on more of them.
        for count in (unknowns - 1 + SPARE_ROWS, 2 * unknowns + 8, len(usable)):
            rows = [
                [
                    value * n**j
                    for value in (-self.terms[n], *(column[n] for column in columns))
                    for j in range(degree + 1)
                ]
                + [n**j for j in range(free)]
                for n in usable[-count:]
            ]
            nullity = unknowns - nmod_mat(rows, PRIME).rank()
            if nullity <= 1 or count >= len(usable):
                break
        if nullity != 1:
            return None
        basis, found = fmpz_mat(rows).nullspace()
        return [int(basis[row, 0]) for row in range(unknowns)] if found else None

    def _column(self, feature: Formula) -> dict[int, int]:
        if feature not in self._columns:
            values, flags = evaluate(feature, self.terms, self.first, len(self.terms))
            self._columns[feature] = {
                self.first + row: values[row] for row in (flags == KNOWN).nonzero()[0].tolist()
            }
        return self._columns[feature]


def _formula(solution: list[int], features: Sequence[Formula], degree: int) -> Formula | None:
    width = degree + 1
    lead = next((value for value in reversed(solution[:width]) if value), 0)
    if not lead:
        return None
    solution = [value // (math.gcd(*solution) * (1 if lead > 0 else -1)) for value in solution]
    starts = range(0, (len(features) + 1) * width + 1, width)
    parts = [polynomial(solution[start : start + width if start < starts[-1] else None]) for start in starts]
    top = combination(
        (sign, times(factor, feature))
        for (sign, factor), feature in zip(parts[1:], [*features, ONE], strict=True)
    )
    return over(top, combination(parts[:1]))


def backs(count: int, stride: int = 1) -> list[Formula]:
    return [("back", stride * step) for step in range(1, count + 1)]


def recurrences(fitter: Fitter, strides: int = 12) -> Iterator[Formula | None]:
    """Polynomials, and recurrences with constant or polynomial coefficients, in steps of 1 to `strides`."""
    for stride in range(1, strides + 1):
        found: list[tuple[int, int, int]] = []
        orders = range(stride > 1, (LONGEST_ORDER if stride == 1 else 4) + 1)
        for degree, order, free in product(range(5 if stride <= 2 else 1), orders, range(14)):
            shape = degree, order, free
            small = (degree + 1) * (order + 1) <= LONGEST_ORDER + 1 and (free <= 3 or order + degree == 0)
            implied = any(all(old <= new for old, new in zip(one, shape, strict=True)) for one in found)
            if small and not implied and (formula := fitter.relation(backs(order, stride), degree, free)):
                found.append(shape)
                yield formula


def nonlinear(fitter: Fitter) -> Iterator[Formula | None]:
    """Relations with products of earlier terms, or with an exponential in n."""
    last, before = backs(2)
    yield fitter.relation([("*", last, last), last], free=1)
    yield fitter.relation([("*", last, before), last, before], free=1)
    for base, order in product((-1, 2, 3), range(3)):
        yield fitter.relation([*backs(order), ("^", number(base), N)], degree=1, free=2, spare=2)


def _divided(base: int, offset: int) -> Formula:
    """a(n div base), for a sequence whose first term is number `offset`."""
    return "at", ("div", plus(N, offset - base * offset), number(base))


def digits(fitter: Fitter) -> Iterator[Formula | None]:
    """Recurrences on the digits of n."""
    for base, offset in product(range(2, 17), (0, 1)):
        last_digit = ("mod", plus(N, offset), number(base))
        yield fitter.relation([_divided(base, offset), last_digit], free=1, spare=2)
        yield fitter.relation([_divided(base, offset), last_digit], free=2, spare=2)


def interleaved(fitter: Fitter) -> Iterator[Formula | None]:
    """A different formula for each value of n mod m."""
    count = len(fitter.terms)
    for modulus in range(2, 7):
        halves = [_divided(modulus, offset) for offset in (0, 1)]
        choices = [[], backs(1), backs(2), backs(1, modulus), backs(2, modulus), *([half] for half in halves)]
        choices += [[half, ("at", plus(half[1], 1))] for half in halves]
        branches = []
        for residue in range(modulus):
            places = range(residue, count, modulus)
            options = (
                fitter.relation(features, 0, free, places, spare=1)
                for features in choices
                for free in (range(5) if not features else (0, 1, 2))
            )
            best = min(
                (one for one in options if one and _holds(one, fitter, places)), key=length_of, default=None
            )
            if best is None:
                break
            branches.append(best)
        else:
            yield _by_residue(branches)


def _holds(formula: Formula, fitter: Fitter, places: range) -> bool:
    column = fitter._column(formula)
    return all(column[n] == fitter.terms[n] for n in places[2:][-256:] if n in column)


def _by_residue(branches: list[Formula]) -> Formula:
    usual, remainder = max(reversed(branches), key=branches.count), ("mod", N, number(len(branches)))
    formula = usual
    for residue, branch in enumerate(branches):
        if branch != usual:
            formula = ("if", plus(remainder, -residue), formula, branch)
    return formula


def triangles(fitter: Fitter) -> Iterator[Formula | None]:
    """Triangles read by rows, where an entry is linear in the two above it, as in Pascal's and Stirling's."""
    row, column = ("row", N), ("column", N)
    above = times(("<", column, row), ("at", ("-", N, row)))
    before = ("if", column, ("at", ("-", ("-", N, row), ONE)), ZERO)
    for factors in ([ONE], [ONE, row], [ONE, column], [ONE, row, column]):
        features = [times(factor, entry) for entry in (above, before) for factor in factors]
        solution = fitter.solution(features, 0, 0, range(1, len(fitter.terms)), 2)
        if solution and abs(solution[0]) == math.gcd(*solution):
            whole = [value // solution[0] for value in solution[1:]]
            weights = (combination(zip(whole[start:], factors, strict=False)) for start in (0, len(factors)))
            yield "+", *(times(weight, entry) for weight, entry in zip(weights, (above, before), strict=True))
