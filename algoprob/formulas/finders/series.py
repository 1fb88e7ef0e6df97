"""Formulas that linear algebra cannot confirm: long periods, generating functions and floors.

The generating function of a sequence is the series Σ a(n) x^n.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.formulas.finders.building import combination, number, over, plus, polynomial, shifted, tabled
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import ONE, ZERO, Formula, N
from algoprob.formulas.values import Integers

# How far these finders look. They are choices, not tuned.
LONGEST_PERIOD = 1 << 15
LONGEST_SCALED_PERIOD = 63  # after which the terms repeat times a factor, or mirrored
MOST_ALIKE = 3  # proposals of one form
SERIES_TERMS = 96
MOST_FACTORS = 12  # of a generating function, or terms of its denominator
LONGEST_NUMERATOR = 4  # the k of 1 - x^k
HIGHEST_FLOOR_DEGREE = 4
LARGEST_DIVISOR = 199
FEWEST_FLOOR_TERMS = 6  # one more than such a polynomial has coefficients

LARGEST_FLOOR_TERM = 1 << 40  # times a divisor, and summed, it must stay exact in a float
WORST_FLOOR_ERROR = 0.9  # a floor is within 1/2 of its polynomial less 1/2; the rest is room for the fit
EXACT_FIT_ERROR = 1e-6  # a fit this close is a polynomial with no floor, which linear algebra finds


def periods(puzzle: Puzzle) -> Iterator[Formula]:
    """a(n-k), a(n-k) + c, c a(n-k) or c - a(n-k), for lags k at which the last terms agree with that."""
    terms = puzzle.terms[-2 * LONGEST_PERIOD :]
    for lag in _best_lags(terms):
        yield "back", lag
    for lag in _best_lags(terms[1:] - terms[:-1]):
        yield plus(("back", lag), terms[-1] - terms[-1 - lag])
    for lag in range(1, min(len(terms) - 1, LONGEST_SCALED_PERIOD + 1)):
        # The last two terms are c and d, and a and b stand `lag` places before them.
        (a, b), (c, d) = terms[-2 - lag : len(terms) - lag], terms[-2:]
        if b and d % b == 0 and a * d == b * c and d != b:
            yield combination([(d // b, ("back", lag))])
        if a + c == b + d:
            yield combination([(-1, ("back", lag)), (b + d, ONE)])


def _best_lags(terms: Integers) -> list[int]:
    """The lags at which the longest runs of the last terms repeat earlier ones.

    This is the Z algorithm on the reversed terms. items[left:right] is the furthest stretch that is known to
    equal their start, so a lag inside it can begin from what was found there. That takes linear time.
    """
    items, agree, left, right = terms[::-1].tolist(), [0] * len(terms), 0, 0
    for lag in range(1, len(items)):
        run = min(right - lag, agree[lag - left]) if lag < right else 0
        while lag + run < len(items) and items[run] == items[lag + run]:
            run += 1
        agree[lag] = run
        if lag + run > right:
            left, right = lag, lag + run
    return [lag for lag in np.argsort(np.negative(agree), kind="stable")[:MOST_ALIKE].tolist() if agree[lag]]


def products(puzzle: Puzzle) -> Iterator[Formula]:
    """Generating functions c x^z Π (1 - x^k)^±1.

    Dividing by 1 - x^k is `sum:k`, and multiplying by it is `change:k`. The series' lowest term after the
    constant shows the next factor, which is taken out of it, until only the constant is left.
    On a machine where those two are dear, `euler` of a table of the exponents is far shorter.
    """
    series = puzzle.terms[:SERIES_TERMS].tolist()
    zeros = next((n for n, term in enumerate(series) if term), None)
    if zeros is None or any(term % series[zeros] for term in series):
        return
    scale = series[zeros]
    series = [term // scale for term in series[zeros:]]
    formula = combination([(scale, ("=", N, number(zeros)) if zeros else ("<", N, ONE))])  # c x^z
    exponents = np.zeros(len(series), np.int64)  # of 1 / (1 - x^k), from k = 1
    for _ in range(MOST_FACTORS + 1):
        lag = next((n for n in range(1, len(series)) if series[n]), None)
        if lag is None:
            yield formula
            tables = [(sign, tabled((sign * exponents).clip(0).tolist(), N)) for sign in (1, -1)]
            powers = combination(pair for pair in tables if pair[1] != ZERO)
            yield combination([(scale, shifted(("euler", powers), -zeros))])
            return
        exponents[lag - 1] += 1 if series[lag] > 0 else -1
        if series[lag] > 0:
            formula = ("sum", lag, formula)
            for n in reversed(range(lag, len(series))):
                series[n] -= series[n - lag]
        else:
            formula = ("change", lag, formula)
            for n in range(lag, len(series)):
                series[n] += series[n - lag]


def reciprocals(puzzle: Puzzle) -> Iterator[Formula]:
    """Generating functions 1 / D(x) or (1 - x^k) / D(x), for a D of any degree with few terms.

    Then D is the series' reciprocal, times any 1 - x^k, and a(n) = -Σ D_j a(n-j) over j from 1 on.
    """
    series = np.trim_zeros(puzzle.terms[:SERIES_TERMS], "f").tolist()
    if not series or abs(series[0]) != 1:
        return
    inverse = [1]
    for n in range(1, len(series)):
        inverse.append(-series[0] * sum(series[lag] * inverse[n - lag] for lag in range(1, n + 1)))
    for k in range(LONGEST_NUMERATOR + 1):  # 0 stands for a numerator of 1
        denominator = [value - (inverse[n - k] if 0 < k <= n else 0) for n, value in enumerate(inverse)]
        if sum(map(bool, denominator)) <= MOST_FACTORS:
            yield combination((-value, ("back", n)) for n, value in enumerate(denominator) if n)


def floors(puzzle: Puzzle) -> Iterator[Formula]:
    """floor(p(n) / m) for a polynomial p of low degree, and the differences of such a sequence."""
    head = puzzle.terms[:SERIES_TERMS]
    if len(head) < FEWEST_FLOOR_TERMS or max(map(abs, head)) >= LARGEST_FLOOR_TERM:
        return
    terms = head.astype(np.int64)
    for degree in range(1, HIGHEST_FLOOR_DEGREE + 1):
        yield from islice(_floors(terms, degree, puzzle.grammar), MOST_ALIKE)
    for total in islice(_floors(terms.cumsum(), 1, puzzle.grammar), MOST_ALIKE):
        yield "change", 1, total


def _floors(terms: Counts, degree: int, grammar: Grammar) -> Iterator[Formula]:
    """a = floor(p / m) means m a ≤ p ≤ m a + m - 1. So least squares on m (a + 1/2) estimates p."""
    powers = np.arange(len(terms))[:, np.newaxis] ** np.arange(degree + 1)
    estimate, *_ = np.linalg.lstsq(powers, terms + 0.5, rcond=None)
    errors = powers @ estimate - terms
    if np.abs(errors - 0.5).max() > WORST_FLOOR_ERROR or np.ptp(errors) < EXACT_FIT_ERROR:
        return
    # For every divisor at once, round the coefficients up and down from the top, fitting the lower ones anew.
    divisors: Counts = np.arange(2, LARGEST_DIVISOR + 1)
    coefficients: Counts = np.zeros((len(divisors), degree + 1), np.int64)
    for top in range(degree, 0, -1):
        rests = np.outer(divisors, terms + 0.5) - coefficients @ powers.T
        coefficients[:, top] = np.floor(rests @ np.linalg.pinv(powers[:, : top + 1])[top])
        divisors, coefficients = divisors.repeat(2), coefficients.repeat(2, axis=0)
        coefficients[1::2, top] += 1
    # Each term now leaves a range for the constant. Take the value nearest 0 that is in all of them.
    gaps = np.outer(divisors, terms) - coefficients @ powers.T
    low, high = gaps.max(axis=1), gaps.min(axis=1) + divisors - 1
    coefficients[:, 0] = np.minimum(low.clip(min=0), high)
    for row in np.flatnonzero(low <= high):
        top_part = combination([polynomial(coefficients[row].tolist(), grammar)])
        yield over(top_part, number(int(divisors[row])))
