"""Collecting, factoring and summing, by python-flint. Whatever is no arithmetic counts as an unknown."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from flint import fmpq_mpoly_ctx, fmpq_poly

from algoprob.formulas.expressions import Expression, Term, depends, joined, parts_of, size_of

# Past these, a polynomial is left as it was written. They keep it to milliseconds; choices, not tuned.
HIGHEST_DEGREE = 24
MOST_MONOMIALS = 512
MOST_FACTORED_UNKNOWNS = 6

INDICES = "variable", "row", "column"  # kinds of unknown that make up the coefficients of the others
MUCH_SHORTER = 2 / 3  # Horner's form, which finders build and nobody can read, saves up to a third


class _TooLarge(Exception):
    pass


def operands_in(term: Term) -> tuple[Term, ...]:
    """Those of a sum, a product, or a division by a number or a power to one. Anything else has none."""
    match term:
        case ("+" | "*", *parts):
            return tuple(parts)
        case ("/", top, int(bottom)) if bottom:
            return (top,)
        case ("^", Expression() as base, int(exponent)) if 0 <= exponent <= HIGHEST_DEGREE:
            return (base,)
    return ()


def unknowns_in(term: Term) -> Iterator[Expression]:
    if operands := operands_in(term):
        for operand in operands:
            yield from unknowns_in(operand)
    elif isinstance(term, Expression):
        yield term


def _rank(unknown: Expression) -> tuple[int, int]:
    """Terms come first, from the latest back, and variables last."""
    if unknown[0] == "a":
        return 0, -sum(part for part in parts_of("+", unknown[1]) if isinstance(part, int))
    return (3, unknown[1]) if unknown[0] == "variable" else (2 if unknown[0] in INDICES else 1, 0)


class _Ring:
    """The polynomials in the unknowns of some terms."""

    def __init__(self, *terms: Term) -> None:
        self.unknowns = sorted(dict.fromkeys(own for term in terms for own in unknowns_in(term)), key=_rank)
        self.context = fmpq_mpoly_ctx.get(("x", len(self.unknowns)), "lex")
        self.generators = dict(zip(self.unknowns, self.context.gens(), strict=True))

    def polynomial(self, term: Term) -> Any:
        if isinstance(term, int):
            return self.context.constant(term)
        parts = [self.polynomial(operand) for operand in operands_in(term)]
        if not parts:
            return self.generators[term]
        if term[0] == "+":
            return sum(parts)
        if term[0] == "/":
            return parts[0] / term[2]
        product = self.context.constant(1)
        for part in parts if term[0] == "*" else parts * term[2]:
            product *= part
            if len(product) > MOST_MONOMIALS or product.total_degree() > HIGHEST_DEGREE:
                raise _TooLarge
        return product

    def shortest(self, polynomial: Any) -> Term:
        """Factored, or else collected. Only what is not whole stands over a denominator."""
        bottom = math.lcm(*(int(own.q) for own in polynomial.coeffs()))
        apart = {
            powers: own
            for powers, own in polynomial.terms()
            if bottom > 1
            and own.q == 1
            and sum(powers) == 1
            and self.unknowns[powers.index(1)][0] != "variable"
        }
        if apart:  # as in a(n-3) + n(n + 1)/2
            linear = self.context.from_dict(apart)
            return self._collected(linear) + self.shortest(polynomial - linear)
        whole = polynomial * bottom
        forms = [self._collected(whole)]
        if whole.total_degree() > 1 and sum(map(bool, whole.degrees())) <= MOST_FACTORED_UNKNOWNS:
            forms.insert(0, self._factored(whole))
        best = min(forms, key=size_of)
        return best if bottom == 1 else Expression("/", best, bottom)

    def _factored(self, whole: Any) -> Term:
        content, factors = whole.factor()
        for place, (factor, times) in enumerate(factors):
            if content < 0 and times == 1 and min(factor.coeffs()) < 0:  # 2 - n reads better than -(n - 2)
                content, factors[place] = -content, (-factor, times)
        powers = [_power(self._collected(factor, factoring=False), int(times)) for factor, times in factors]
        return joined("*", int(content), *sorted(powers, key=_place_in_product))

    def _collected(self, whole: Any, factoring: bool = True) -> Term:
        """By the unknowns that are no indices. Each has a polynomial in the indices before it."""
        others = sum(unknown[0] not in INDICES for unknown in self.unknowns)
        groups: dict[tuple[int, ...], dict[tuple[int, ...], Any]] = defaultdict(dict)
        for powers, coefficient in whole.terms():
            groups[powers[:others]][(0,) * others + powers[others:]] = coefficient
        summands = []
        for powers, group in groups.items():
            factor = _sum([joined("*", int(own), *self._powers(rest)) for rest, own in group.items()])
            if any(powers) and len(group) > 1 and factoring:
                factor = self.shortest(self.context.from_dict(group))
            summands.append(joined("*", factor, *self._powers(powers)))
        return _sum(summands)

    def _powers(self, powers: tuple[int, ...]) -> list[Term]:
        return [_power(own, int(power)) for own, power in zip(self.unknowns, powers, strict=False) if power]


def _power(base: Term, exponent: int) -> Term:
    return base if exponent == 1 else Expression("^", base, exponent)


def _sum(summands: list[Term]) -> Term:
    return joined("+", *summands)


def _place_in_product(factor: Term) -> tuple[bool, int, int]:
    """So that n(n + 1)(n + 2)(2n + 1)*a(n-1) stands in this order."""
    base = factor[1] if operands_in(factor) and factor[0] == "^" else factor
    last = parts_of("+", base)[-1]
    return not is_in_variables(base), size_of(base), abs(last) if isinstance(last, int) else 0


def is_in_variables(term: Term) -> bool:
    """Whether it is a polynomial in variables alone, and so has a value everywhere."""
    return all(unknown[0] == "variable" for unknown in unknowns_in(term))


def degree_of(term: Term) -> int | None:
    """None unless it is a polynomial in variables alone."""
    try:
        return max(int(_Ring(term).polynomial(term).total_degree()), 0) if is_in_variables(term) else None
    except _TooLarge:
        return None


def tidied(term: Term) -> Term:
    """Factored or collected, unless its own form is much shorter once each operand is tidied."""
    if not (operands := operands_in(term)):
        return term
    try:
        ring = _Ring(term)
        polynomial = ring.polynomial(term)
        usual = ring.shortest(polynomial)
        if polynomial.total_degree() <= 1:
            return usual
    except _TooLarge:
        usual = None
    kind, parts = term[0], [tidied(operand) for operand in operands]
    own = joined(kind, *parts) if kind in ("+", "*") else Expression(kind, *parts, term[2])
    return own if usual is None or size_of(own) < MUCH_SHORTER * size_of(usual) else usual


def summed(summand: Term, index: Expression, low: Term, high: Term) -> Term | None:
    """The closed form of a sum, if the summand is a polynomial in its index. It is Faulhaber's."""
    if any(unknown != index and depends(unknown, index) for unknown in unknowns_in(summand)):
        return None
    ring = _Ring(index, summand, low, high)
    place, ends = ring.unknowns.index(index), (high + 1, low)
    try:
        parts = []
        for powers, coefficient in ring.polynomial(summand).terms():
            power = int(powers[place]) + 1
            rest = ring.context.from_dict({(*powers[:place], 0, *powers[place + 1 :]): coefficient / power})
            upper, lower = (_bernoulli(power, end, ring) for end in ends)
            parts.append(rest * (upper - lower))
    except _TooLarge:
        return None
    return ring.shortest(sum(parts, ring.context.constant(0)))


def _bernoulli(degree: int, at: Term, ring: _Ring) -> Any:
    coefficients = enumerate(fmpq_poly.bernoulli_poly(degree).coeffs())
    return sum(own * ring.polynomial(joined("*", *[at] * power)) for power, own in coefficients)


def is_multiple(term: Term, of: int) -> bool:
    """Whether that is sure. A polynomial of degree d is always whole if it is at d + 1 numbers in a row."""
    ring = _Ring(term)
    try:
        quotient = ring.polynomial(term) / of
    except _TooLarge:
        return False
    if len(ring.unknowns) == 1:
        return all(quotient(x).q == 1 for x in range(quotient.total_degree() + 1))
    return all(own.q == 1 for own in quotient.coeffs())
