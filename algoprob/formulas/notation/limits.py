"""The real number that a function stands for: the limit of f(m) / m."""

from fractions import Fraction

from algoprob.formulas.expressions import Expression, Term, depends, joined
from algoprob.formulas.notation.simplifying import simplified


class _Unknown(Exception):
    pass


def limit_of(function: Expression) -> Term | None:
    """None if it cannot be read off."""
    _, m, body = function
    try:
        factor, degree = _growth(body, m)
    except _Unknown:
        return None
    return simplified(factor) if degree == 1 else None


def _growth(term: Term, m: Expression) -> tuple[Term, Fraction]:
    """The c and d for which it grows as c m^d. A floor makes no difference to what grows."""
    if not depends(term, m):
        return term, Fraction(0)
    match term:
        case ("variable", *_):
            return 1, Fraction(1)
        case ("+" | "*" as kind, *parts):
            factors, degrees = zip(*(_growth(part, m) for part in parts), strict=True)
            if kind == "*":
                return joined("*", *factors), sum(degrees, Fraction(0))
            leading = (own for own, degree in zip(factors, degrees, strict=True) if degree == max(degrees))
            if (factor := simplified(joined("+", *leading))) != 0:
                return factor, max(degrees)
        case ("^", base, int(power)):
            factor, degree = _growth(base, m)
            return Expression("^", factor, power), degree * power
        case ("√", inner, k):
            factor, degree = _growth(inner, m)
            return Expression("√", factor, k), degree / k
        case ("floor", inner):
            return _growth(inner, m)
        case ("/" | "div", top, bottom):
            (factor, degree), (under, under_degree) = _growth(top, m), _growth(bottom, m)
            if degree > under_degree:
                return Expression("/", factor, under), degree - under_degree
    raise _Unknown
