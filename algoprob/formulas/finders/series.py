"""Formulas that reach further back than linear algebra can confirm: long periods and generating functions."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from algoprob.formulas.evaluation import Integers
from algoprob.formulas.finders.building import combination, over, plus, polynomial
from algoprob.formulas.grammar import Formula, N, number

MOST_FACTORS = 12
SERIES_TERMS = 96
LONGEST_PERIOD = 1 << 15


def periods(terms: Integers) -> Iterator[Formula]:
    """a(n) = a(n-k) + c or c a(n-k), for the lags k at which the longest run of the last terms agrees."""
    terms = terms[-2 * LONGEST_PERIOD :]
    steps = terms[1:] - terms[:-1]
    for lag in _best_lags(terms):
        yield "back", lag
    for lag in _best_lags(steps):
        yield plus(("back", lag), terms[-1] - terms[-1 - lag])
    for lag in range(1, min(len(terms) - 1, 64)):
        (a, b), (c, d) = terms[-2 - lag : len(terms) - lag], terms[-2:]
        if b and d % b == 0 and a * d == b * c and d != b:
            yield combination([(d // b, ("back", lag))])
        if a + c == b + d:
            yield combination([(-1, ("back", lag)), (b + d, number(1))])


def _best_lags(terms: Integers) -> list[int]:
    """By the Z algorithm on the reversed terms, in linear time."""
    items, agree, left, right = terms[::-1].tolist(), [0] * len(terms), 0, 0
    for lag in range(1, len(items)):
        run = min(right - lag, agree[lag - left]) if lag < right else 0
        while lag + run < len(items) and items[run] == items[lag + run]:
            run += 1
        agree[lag] = run
        if lag + run > right:
            left, right = lag, lag + run
    return [lag for lag in np.argsort(np.negative(agree), kind="stable")[:3].tolist() if agree[lag]]


def products(terms: Integers) -> Iterator[Formula]:
    """Generating functions c x^z Π (1 - x^k)^±1, where dividing by 1 - x^k is a sum in steps of k."""
    series = terms[:SERIES_TERMS].tolist()
    zeros = next((n for n, term in enumerate(series) if term), None)
    if zeros is None or any(term % series[zeros] for term in series):
        return
    scale = series[zeros]
    series = [term // scale for term in series[zeros:]]
    formula = combination([(scale, ("=", N, number(zeros)) if zeros else ("<", N, number(1)))])
    for _ in range(MOST_FACTORS + 1):
        lag = next((n for n in range(1, len(series)) if series[n]), None)
        if lag is None:
            yield formula
            return
        if series[lag] > 0:
            formula, series = (
                ("sum", lag, formula),
                series[:lag] + [a - b for a, b in zip(series[lag:], series, strict=False)],
            )
        else:
            formula = ("change", lag, formula)
            for n in range(lag, len(series)):
                series[n] += series[n - lag]


def reciprocals(terms: Integers) -> Iterator[Formula]:
    """Generating functions (1 - x^k) / D(x) or 1 / D(x), for a sparse D of any degree."""
    series = np.trim_zeros(terms[:SERIES_TERMS], "f").tolist()
    if not series or abs(series[0]) != 1:
        return
    inverse = [1]
    for n in range(1, len(series)):
        inverse.append(-series[0] * sum(series[lag] * inverse[n - lag] for lag in range(1, n + 1)))
    for lag in range(5):
        below = [value - (inverse[n - lag] if 0 < lag <= n else 0) for n, value in enumerate(inverse)]
        if sum(map(bool, below)) <= MOST_FACTORS:
            yield combination((-value, ("back", n)) for n, value in enumerate(below) if n)


def floors(terms: Integers) -> Iterator[Formula]:
    """floor(p(n) / m) for a polynomial p of low degree, and the differences of such a sequence."""
    head = terms[:SERIES_TERMS]
    if len(head) < 6 or max(map(abs, head)) >= 1 << 40:
        return
    for degree in (1, 2, 3, 4):
        yield from islice(_floors(head.astype(np.int64), degree), 3)
    for total in islice(_floors(head.astype(np.int64).cumsum(), 1), 3):
        yield "change", 1, total


def _floors(terms: np.ndarray, degree: int) -> Iterator[Formula]:
    powers = np.arange(len(terms))[:, np.newaxis] ** np.arange(degree + 1)
    estimate, *_ = np.linalg.lstsq(powers, terms + 0.5, rcond=None)
    if np.abs(powers @ estimate - terms - 0.5).max() > 0.9 or np.ptp(powers @ estimate - terms) < 1e-6:
        return
    # For every divisor at once, round the coefficients up and down from the top, fitting the lower ones anew.
    divisors, coefficients = np.arange(2, 200), np.zeros((198, degree + 1), np.int64)
    for top in range(degree, 0, -1):
        rests = np.outer(divisors, terms + 0.5) - coefficients @ powers.T
        coefficients[:, top] = np.floor(rests @ np.linalg.pinv(powers[:, : top + 1])[top])
        divisors, coefficients = divisors.repeat(2), coefficients.repeat(2, axis=0)
        coefficients[1::2, top] += 1
    gaps = np.outer(divisors, terms) - coefficients @ powers.T
    low, high = gaps.max(axis=1), gaps.min(axis=1) + divisors - 1
    coefficients[:, 0] = np.minimum(low.clip(min=0), high)
    for row in np.flatnonzero(low <= high):
        sign, formula = polynomial(coefficients[row].tolist())
        yield over(combination([(sign, formula)]), number(int(divisors[row])))
