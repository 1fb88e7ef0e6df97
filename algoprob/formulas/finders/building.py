"""Short formulas for sums and polynomials."""

from collections.abc import Iterable, Sequence

from flint import fmpz_poly

from algoprob.formulas.grammar import ZERO, Formula, N, length_of, number

ONE = number(1)


def times(left: Formula, right: Formula) -> Formula:
    return right if left == ONE else left if right == ONE else ("*", left, right)


def over(top: Formula, bottom: Formula) -> Formula:
    return top if bottom == ONE else ("div", top, bottom)


def combination(terms: Iterable[tuple[int, Formula]]) -> Formula:
    """Σ coefficient × formula."""
    total = ZERO
    for coefficient, formula in sorted(terms, key=lambda term: term[0] < 0):
        if coefficient:
            term = times(number(abs(coefficient)), formula)
            total = ("-", total, term) if coefficient < 0 else term if total == ZERO else ("+", total, term)
    return total


def plus(formula: Formula, constant: int) -> Formula:
    return ("n+1",) if (formula, constant) == (N, 1) else combination([(1, formula), (constant, ONE)])


def polynomial(coefficients: Sequence[int]) -> tuple[int, Formula]:
    """A sign and a formula whose product is Σ coefficients[j] n^j, by Horner's rule or in factors."""
    whole = fmpz_poly(list(coefficients))
    if whole.degree() < 1:
        return int(whole[0]), ONE
    content, factors = whole.factor()
    product = ONE
    for factor, power in factors:
        base = _horner(factor.coeffs())
        product = times(product, base if power == 1 else ("^", base, number(int(power))))
    sign = 1 if whole.coeffs()[-1] > 0 else -1
    options = [(int(content), product), (sign, _horner((sign * whole).coeffs()))]
    return min(options, key=lambda option: length_of(times(number(abs(option[0])), option[1])))


def _horner(coefficients: Sequence[int]) -> Formula:
    formula = number(int(coefficients[-1]))
    for coefficient in reversed(coefficients[:-1]):
        formula = plus(times(formula, N), int(coefficient))
    return formula
