"""Naming a real number that is known to lie between two bounds.

A number c is named by a formula whose value is about c m, as in `operators.reals`. Here m is n + 1.
"""

import functools
import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np
from flint import fmpz, fmpz_mat

from algoprob.core.arrays import Counts, Floats
from algoprob.formulas.finders.building import combination, number, over, plus, times
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import Formula, head_of, operands_of
from algoprob.formulas.operators.reals import GOLDEN_RATIO

M: Formula = ("n+1",)

# How far this looks. They are choices, not tuned.
HIGHEST_ROOT = 20
LARGEST_FACTOR, LARGEST_SHIFT = 12, 24  # the p and r, and the q, of (p c + q) / r for a c in stock
LARGEST_STOCKED = 24  # number whose logarithm or square root is in stock
MOST_STOCKED = 3  # names for one number
SPARE_BITS = 6  # by which the bounds must be tighter than it takes to fit any number

FLOAT_ERROR = 1e-13  # relative, of a stocked number


class Real(NamedTuple):
    """(p c + q) / r."""

    constant: Formula
    p: int = 1
    q: int = 0
    r: int = 1

    def times(self, x: Formula = M, added: int = 0) -> Formula:
        """(±floor(|p| c x) + q x + added) div r, if the constant's formula is exactly floor(c m)."""
        multiple = _multiple(self.constant, abs(self.p), x)
        top = combination([(1 if self.p > 0 else -1, multiple), (self.q, x)])
        return over(plus(top, added), number(self.r))


def _multiple(constant: Formula, factor: int, x: Formula) -> Formula:
    match constant:
        case ("surd", k, ("number", y), ("n+1",)):
            return "surd", k, number(y * factor**k), x
        case ("log", ("number", y), ("n+1",)):
            return "log", number(y**factor), x
    if _is_exact(constant):
        return _at(constant, times(number(factor), x))
    return times(number(factor), _at(constant, x))


def _at(formula: Formula, x: Formula) -> Formula:
    return x if formula == M else (*head_of(formula), *(_at(part, x) for part in operands_of(formula)))


def _is_exact(constant: Formula) -> bool:
    """A floor of a floor is only near c m."""
    return bool(constant[-1] == M)


def _surd(y: int, k: int = 2, x: Formula = M) -> Formula:
    return "surd", k, number(y), x


def _constants() -> Iterator[tuple[Formula, float]]:
    numbers = range(2, LARGEST_STOCKED + 1)
    yield from ((_surd(y, k), y ** (1 / k)) for k, y in product((2, 3), numbers) if _is_free_of(y, k))
    logarithms = {("log", number(y), M): math.log(y) for y in numbers if not fmpz(y).is_perfect_power()}
    yield from logarithms.items()
    for (top, above), base in product(logarithms.items(), (2, 10)):
        if top[1] != number(base):
            yield ("div", ("*", M, top), ("log", number(base), M)), above / math.log(base)
    for name, value in (("pi", math.pi), ("e", math.e)):
        power, own = M, (name, M)
        for exponent in range(1, 5):
            power = name, power
            yield power, value**exponent
            yield ("div", ("*", M, M), power), value**-exponent
        for y in (1, 2, 3):
            yield ("sqrt", ("*", M, _multiple(own, y, M))), math.sqrt(y * value)
        yield from ((_surd(y, 2, own), math.sqrt(y) * value) for y in (2, 3, 5))
    yield ("pi", ("e", M)), math.pi * math.e
    yield ("golden", M), GOLDEN_RATIO


def _is_free_of(y: int, k: int) -> bool:
    """Whether no k-th power divides y."""
    return all(exponent < k for _, exponent in fmpz(y).factor())


class Stock:
    """The numbers (p c + q) / r, with about how long their formulas are. Each q is worked out when asked."""

    def __init__(self, grammar: Grammar) -> None:
        self.constants, values = zip(*_constants(), strict=True)
        factors, length = range(1, LARGEST_FACTOR + 1), grammar.length_of
        bits = np.array([[length(_multiple(own, p, M)) for p in factors] for own in self.constants])
        divided = np.array([length(over(M, number(r))) - length(M) for r in factors])
        self.which, sign, p, r = np.indices((len(values), 2, len(factors), len(factors))).reshape(4, -1)
        self.p, self.r = (p + 1) * (1 - 2 * sign), r + 1
        self.multiples: Floats = self.p * np.array(values)[self.which]
        self.bits = bits[self.which, p] + divided[r]
        self.is_exact = np.array([_is_exact(constant) for constant in self.constants])[self.which]
        shifts = range(-LARGEST_SHIFT, LARGEST_SHIFT + 1)
        self._shift_bits = np.array([length(combination([(1, M), (q, M)])) for q in shifts])

    def between(self, low: float, high: float) -> tuple[Counts, Counts]:
        """The places of those within the bounds, shortest first, and the q of each."""
        q = np.ceil(self.r * (low - FLOAT_ERROR * (1 + abs(low))) - self.multiples)
        inside = q + self.multiples <= self.r * (high + FLOAT_ERROR * (1 + abs(high)))
        places = np.flatnonzero(inside & (np.abs(q) <= LARGEST_SHIFT))
        shifts = q[places].astype(np.int64)
        order = np.argsort(self.bits[places] + self._shift_bits[shifts + LARGEST_SHIFT], kind="stable")
        return places[order], shifts[order]

    def real(self, place: int, q: int) -> Real:
        return Real(self.constants[self.which[place]], int(self.p[place]), int(q), int(self.r[place]))


stock_of = functools.lru_cache(maxsize=4)(Stock)


def reals_between(low: Fraction, high: Fraction, grammar: Grammar) -> Iterator[Real]:
    """Fractions, their roots, quadratic irrationals and stocked numbers, for bounds from 0 on."""
    yield from _roots(low, high)
    yield from _quadratics(low, high)
    stock = stock_of(grammar)
    places, shifts = stock.between(float(low), float(high))
    yield from map(stock.real, places[:MOST_STOCKED], shifts)


def _is_evident(low: Fraction, high: Fraction, *numbers: int) -> bool:
    """Whether a name with these numbers has fewer bits than the bounds tell. Otherwise it restates them."""
    return (abs(math.prod(numbers)) << SPARE_BITS) * (high - low) < max(high, Fraction(1))


def _roots(low: Fraction, high: Fraction) -> Iterator[Real]:
    """Fractions with denominators up to d are about 1 / d² apart, so a simpler one is no accident."""
    for k in range(1, HIGHEST_ROOT + 1):
        least, most = low**k, high**k
        if not (largest := math.isqrt(1 // (most - least) >> SPARE_BITS)):
            return
        power = least.limit_denominator(largest)
        if power and least <= power <= most:
            top, bottom = power.as_integer_ratio()
            r = math.prod(int(prime) ** -(-count // k) for prime, count in fmpz(bottom).factor())
            if _is_evident(low, high, y := top * r**k // bottom, r):
                yield Real(_surd(y, k), r=r) if k > 1 else Real(M, y, 0, r)
                return


def _quadratics(low: Fraction, high: Fraction) -> Iterator[Real]:
    """a x² + b x + c = 0 makes (a, b, c, about 0) a short vector of this lattice."""
    scale = 1 // ((high - low) * (1 + high))
    lattice = fmpz_mat([[1, 0, 0, scale * low**2 // 1], [0, 1, 0, scale * low // 1], [0, 0, 1, scale]])
    a, b, c, _ = map(int, lattice.lll().tolist()[0])
    a, b, c = (a, b, c) if a > 0 else (-a, -b, -c)
    at_low, at_high = (a * x * x + b * x + c for x in (low, high))
    square = b * b - 4 * a * c
    if (
        at_low * at_high < 0
        and math.isqrt(square) ** 2 != square
        and _is_evident(low, high, square, a, b or 1)
    ):
        common = 2 - b % 2
        yield Real(_surd(square // common**2), 1 if at_high > 0 else -1, -b // common, 2 * a // common)
