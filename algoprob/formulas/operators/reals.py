"""Real numbers, in whole numbers alone.

A list f stands for the real number lim f(m) / m. So floor(π m) is π, and arithmetic on such lists is
arithmetic with m as the unit: floor(π floor(π m)) is π², and floor(√(m floor(π m))) is √π. To read the
number, `expansion` and `quotients` ask f for its value at one huge m.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb, ctx, fmpz
from numpy.typing import NDArray

from algoprob.formulas.expressions import Expression, Term, floor, root
from algoprob.formulas.operators.defining import ANY, WORDS, Operand, Reach, define
from algoprob.formulas.rows import ROW_LIMIT, row_of_numbered, row_of_pairs, row_of_singles
from algoprob.formulas.values import (
    KNOWN,
    LARGEST_BITS,
    NO_TERMS,
    OUT_OF_STEPS,
    UNDEFINED,
    Values,
    Window,
    bounded,
)

# These are part of what a program means. They are choices, not tuned.
PRECISIONS = [1 << power for power in range(8, 16)]  # in bits; a value comes from the first that gives it
GUARD_BITS = 64  # m has so many more, for the errors of the floors. The number must be below 2^this, too.

EXACT_IN_FLOAT = 2.0**32  # a row ends here, before a floor of a float is often wrong
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2

# Floors of multiples.


def _floor_of_multiple(x: int, constant: Callable[..., arb], *arguments: int) -> int:
    """The constant is irrational, so with enough of its bits both bounds give one floor."""
    bits = 1 << (x.bit_length() + GUARD_BITS).bit_length()
    while True:
        below = _leading_bits(bits, constant, *arguments)
        if (whole := x * below >> bits) == x * (below + 1) >> bits:
            return whole
        bits *= 2


@functools.lru_cache(maxsize=256)
def _leading_bits(bits: int, constant: Callable[..., arb], *arguments: int) -> int:
    """floor(2^bits × constant). Arb's intervals prove it."""
    precision, whole = bits, None
    while whole is None:
        precision += GUARD_BITS
        with ctx.workprec(precision):
            whole = (constant(*arguments) * fmpz(1 << bits)).floor().unique_fmpz()
    return int(whole)


def _natural_log(y: int) -> arb:
    return arb(y).log()


def _log(y: int, x: int, bits: int) -> int | None:
    if max(x.bit_length(), y.bit_length()) > bits:
        return None
    return _floor_of_multiple(x, _natural_log, y) if y > 1 else 0


def _surd(y: int, x: int, bits: int, k: int) -> int | None:
    """The k-th root of y x^k. On long sequences of small numbers, Python's own square root is the quicker."""
    if y.bit_length() + k * (x.bit_length() or 1) > bits:
        return None
    return math.isqrt(y * x * x) if k == 2 else int((y * fmpz(x) ** k).root(k))


def _within(
    function: Callable[[int, int, int], int | None], least: int, window: Window, *both: Values
) -> Values:
    """It is defined for y from `least` on, and x from 0 on."""
    (ys, y_flags), (xs, x_flags) = both
    inside = (ys >= least) & (xs >= 0)
    flags = np.where(inside, y_flags, np.maximum(y_flags, UNDEFINED))
    return bounded(function)(window, (np.where(inside, ys, least), flags), (np.where(inside, xs, 0), x_flags))


def _surd_in_row(y: int, x: int, k: int) -> int | None:
    """The float is nudged up, so that an exact power does not fall short."""
    if y < 0 or x < 0:
        return None
    value = x * y ** (1 / k) * (1 + 1e-15)
    return int(value) if value < EXACT_IN_FLOAT else ROW_LIMIT


def _log_in_row(y: int, x: int) -> int | None:
    if y < 1 or x < 0:
        return None
    value = x * math.log(y)
    return int(value) if value < EXACT_IN_FLOAT else ROW_LIMIT


def _golden_in_row(x: int) -> int:
    return math.floor(x * GOLDEN_RATIO) if abs(x) < EXACT_IN_FLOAT else ROW_LIMIT


def define_multiple(name: str, shown: Term, constant: Callable[[], arb], **rest: Any) -> None:
    def multiple(x: int, _: int, bits: int) -> int | None:
        return _floor_of_multiple(x, constant) if x.bit_length() <= bits else None

    define(
        name,
        lambda at, x: floor(shown * x),
        lambda window, operand: bounded(multiple)(window, operand, operand),
        ANY,
        **rest,
    )


define_multiple("pi", Expression("π"), arb.pi)
define_multiple("e", Expression("e"), arb.const_e)
define_multiple(
    "golden", (root(5) + 1) / 2, lambda: (1 + arb(5).sqrt()) / 2, row_form=row_of_singles(_golden_in_row)
)
define(
    "log",
    lambda at, y, x: floor(x * Expression("log", y)),
    functools.partial(_within, _log, 1),
    ANY,
    ANY,
    row_form=row_of_pairs(_log_in_row),
)
define(
    "surd",
    lambda at, k, y, x: floor(x * root(y, k)),
    lambda window, k, *both: _within(functools.partial(_surd, k=k), 0, window, *both),
    ANY,
    ANY,
    numbered=True,
    row_form=row_of_numbered(_surd_in_row),
    numbers=(2,),
)

# Reading a real number.


class _FarPlace(Window):
    """It is a single place, so its products need not be as small as those of a long list."""

    @property
    def largest_bits(self) -> NDArray[Any]:
        return np.full(1, LARGEST_BITS)


def _scaled(real: Operand, unit: int) -> int | None:
    """f(unit), if it has a value that can stand for a number from 0 on."""
    if not real.stands_alone:
        return None
    (value,), (flag,) = real.here(_FarPlace(NO_TERMS, np.array([unit - 1], object), listed=True))
    return int(value) if flag == KNOWN and 0 <= value < unit << GUARD_BITS else None


@functools.lru_cache(maxsize=64)
def _digits(bits: int, k: int, real: Operand) -> list[int] | None:
    """As the number is written in base k, but with no 0 before the point."""
    places = bits // max((k - 1).bit_length(), 1)
    if k < 2 or (scaled := _scaled(real, k**places << GUARD_BITS)) is None:
        return None
    rest = scaled >> GUARD_BITS
    digits: list[int] = []
    while rest or len(digits) < places:
        rest, digit = divmod(rest, k)
        digits.append(digit)
    return digits[::-1]


@functools.lru_cache(maxsize=64)
def _quotients(bits: int, real: Operand) -> list[int] | None:
    """Euclid's algorithm, for as long as it agrees on a bound below the number and one above."""
    if (scaled := _scaled(real, 1 << bits + GUARD_BITS)) is None:
        return None
    near, quotients = scaled >> GUARD_BITS, []
    (one, under_one), (other, under_other) = (near - 1, 1 << bits), (near + 2, 1 << bits)
    while under_one and under_other and (quotient := one // under_one) == other // under_other:
        quotients.append(quotient)
        one, under_one = under_one, one - quotient * under_one
        other, under_other = under_other, other - quotient * under_other
    return quotients


def define_reading(name: str, notation: str, read: Callable[..., list[int] | None], **rest: Any) -> None:
    def meaning(window: Window, *arguments: Any) -> Values:
        found: list[int] = []
        for bits in PRECISIONS:
            if len(found) >= window.stop or (more := read(bits, *arguments)) is None:
                break
            found += more[len(found) : window.stop]
        values, flags = window.constant(0, OUT_OF_STEPS)
        values[: len(found)], flags[: len(found)] = found, KNOWN
        return values, flags

    define(name, notation, meaning, ANY, precedence=WORDS, reach=Reach.AHEAD, **rest)


define_reading(
    "expansion",
    "the {m}-th digit in base {k} of {real}",
    _digits,
    numbered=True,
    gloss="below 1, the digits start after the point",
)
define_reading("quotients", "the {m}-th term of the continued fraction of {real}", _quotients)
