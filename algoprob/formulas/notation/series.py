"""Sums inside sums, as the coefficients of a rational function."""

from collections import Counter
from collections.abc import Callable

from flint import fmpz_poly

from algoprob.formulas.evaluation import stands_alone
from algoprob.formulas.expressions import Expression, M, Term, joined, variable
from algoprob.formulas.notation.known import first_values
from algoprob.formulas.notation.polynomials import degree_of
from algoprob.formulas.operators import CALL, Formula

MOST_VALUES = 64  # of a list that is 0 from then on; a choice, not tuned

Polynomial = tuple[int, ...]  # from the constant up
Factors = list[tuple[Polynomial, int]]  # each with its power
X = variable("x", 0)


class _Irrational(Exception):
    """Its series is no rational function, or is not seen to be."""


def as_coefficient(formula: Formula, expression_of: Callable[[Formula], Term]) -> Term | None:
    """Its value as the coefficient of x^n. `expression_of` gives the simple expression of a part."""
    powers = Counter[Polynomial]()
    try:
        for factor, power in _factors(formula, expression_of):
            powers[tuple(map(int, fmpz_poly(list(factor)).coeffs()))] += power
    except _Irrational:
        return None
    del powers[(1,)]
    ranked = sorted(powers, key=lambda factor: (sum(map(bool, factor)), len(factor)))
    top, bottom = (
        joined("*", *(_written(own, sign * powers[own]) for own in ranked if sign * powers[own] > 0))
        for sign in (1, -1)
    )
    function = Expression("↦", X, top if bottom == 1 else Expression("/", top, bottom))
    function.is_simple = True  # (1 - x^2)(1 - x^3) says more than its factors do
    return Expression("coefficient", function, M - 1)


def _written(polynomial: Polynomial, power: int) -> Term:
    """With rising powers, as series are written."""
    monomials = [
        joined("*", own, X if degree == 1 else Expression("^", X, degree)) if degree else own
        for degree, own in enumerate(polynomial)
        if own
    ]
    own = Expression("+", *monomials) if len(monomials) > 1 else joined("+", *monomials)
    return own if power == 1 else Expression("^", own, power)


def _step(k: int) -> Polynomial:
    """1 - x^k."""
    if k > MOST_VALUES**2:
        raise _Irrational
    return 1, *[0] * (k - 1), -1


def _factors(formula: Formula, expression_of: Callable[[Formula], Term]) -> Factors:
    match formula:
        case ("sum" | "change" as name, k, operand):
            return [*_factors(operand, expression_of), (_step(k), -1 if name == "sum" else 1)]
        case ("delay", k, operand):
            return [*_factors(operand, expression_of), ((0, 1), k)]
        case ("convolve", left, right):
            return _factors(left, expression_of) + _factors(right, expression_of)
        case ("euler", operand):
            return [(_step(m), -own) for m, own in enumerate(_all_values(operand, expression_of), 1)]
        case ("invert", operand):
            return [((1, *(-own for own in _all_values(operand, expression_of))), -1)]
        case (name, _, body) if name == CALL:
            return _factors(body, expression_of)
    if (degree := degree_of(expression_of(formula))) is None:
        return [(tuple(_all_values(formula, expression_of)), 1)]
    # The series of a polynomial of degree d is one of that degree over (1 - x)^(d + 1).
    power = degree + 1
    top = fmpz_poly(_values(formula, power)).mul_low(fmpz_poly([1, -1]) ** power, power)
    return [(tuple(map(int, top.coeffs())), 1), (_step(1), -power)]


def _all_values(formula: Formula, expression_of: Callable[[Formula], Term]) -> list[int]:
    """Of a list that ends in zeros."""
    match expression_of(formula):
        case ("[]", ("<" | "≤" | "=" | "in", own, *_, int(last))) if own in (M, M - 1) and last < MOST_VALUES:
            return _values(formula, max(last, 0) + 1)
    raise _Irrational


def _values(formula: Formula, count: int) -> list[int]:
    if not stands_alone(formula) or len(values := first_values(formula, count)) < count:
        raise _Irrational
    return values
