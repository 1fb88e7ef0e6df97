"""Short formulas for numbers, sums and polynomials."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq_poly, fmpz_poly
from numpy.typing import NDArray

from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import ONE, ZERO, Formula, N


def number(value: int) -> Formula:
    """Any whole number, though the operator `number` has only those from 1 on."""
    if value < 0:
        return "-", ZERO, ("number", -value)
    return ("number", value) if value else ZERO


def backs(count: int, stride: int = 1) -> list[Formula]:
    """a(n - stride), a(n - 2 stride), and so on."""
    return [("back", stride * step) for step in range(1, count + 1)]


def times(left: Formula, right: Formula) -> Formula:
    if left == ONE:
        return right
    return left if right == ONE else ("*", left, right)


def over(top: Formula, bottom: Formula) -> Formula:
    return top if bottom == ONE else ("div", top, bottom)


def combination(terms: Iterable[tuple[int, Formula]]) -> Formula:
    """Σ coefficient × formula. The negative terms come last, so that they can be subtracted."""
    total: Formula = ZERO
    for coefficient, formula in sorted(terms, key=lambda term: term[0] < 0):
        if coefficient < 0:
            total = "-", total, times(number(-coefficient), formula)
        elif coefficient > 0:
            term = times(number(coefficient), formula)
            total = term if total == ZERO else ("+", total, term)
    return total


def plus(formula: Formula, constant: int) -> Formula:
    return ("n+1",) if (formula, constant) == (N, 1) else combination([(1, formula), (constant, ONE)])


def on_line(formula: Formula, one: tuple[int, int], other: tuple[int, int]) -> Formula:
    """(p f + q) div r, for the line through two points. Each is a value of f, and what is wanted for it."""
    slope = Fraction(one[1] - other[1], one[0] - other[0])
    shift = one[1] * slope.denominator - slope.numerator * one[0]
    top = (
        plus(formula, shift)
        if slope.numerator == 1
        else combination([(slope.numerator, formula), (shift, ONE)])
    )
    return over(top, number(slope.denominator))


def shifted(formula: Formula, places: int) -> Formula:
    """Its value at n + `places`, for a formula in n alone."""
    if not places:
        return formula
    return ("ahead", places, formula) if places > 0 else ("delay", -places, formula)


def tabled(table: Sequence[int], place: Formula) -> Formula:
    """The entry at a place from 0, as a digit of one large number. Past the end, the least entry."""
    least = min(table)
    base = max(table) - least + 1
    if base == 1:
        return number(least)
    digits = sum((entry - least) * base**power for power, entry in enumerate(table))
    return plus(("digit", base, number(digits), place), least)


def through(values: NDArray[Any]) -> fmpq_poly:
    """The polynomial of least degree with these values from n = 0, by Newton's formula Σ Δ^k a(0) C(n, k)."""
    total, binomial = fmpq_poly(0), fmpq_poly(1)
    for k in range(len(values)):
        total += int(np.diff(values, k)[0]) * binomial
        binomial *= fmpq_poly([-k, 1]) / (k + 1)
    return total


def polynomial(coefficients: Sequence[int], grammar: Grammar) -> tuple[int, Formula]:
    """A number and a formula whose product is Σ coefficients[j] n^j: in factors, if that is shorter."""
    whole = fmpz_poly(list(coefficients))
    if whole.degree() < 1:
        return int(whole[0]), ONE
    content, factors = whole.factor()
    product: Formula = ONE
    for factor, power in factors:
        base = _horner(factor.coeffs())
        product = times(product, base if power == 1 else ("^", base, number(int(power))))
    sign = 1 if whole.coeffs()[-1] > 0 else -1
    options = [(int(content), product), (sign, _horner((sign * whole).coeffs()))]
    return min(options, key=lambda option: grammar.length_of(times(number(abs(option[0])), option[1])))


def _horner(coefficients: Sequence[int]) -> Formula:
    """(c2 n + c1) n + c0, and so on."""
    formula = number(int(coefficients[-1]))
    for coefficient in reversed(coefficients[:-1]):
        formula = plus(times(formula, N), int(coefficient))
    return formula
