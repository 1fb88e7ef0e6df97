"""The values of a formula for many n at once, in exact arithmetic, and why some are missing."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.object_]  # Python's own, which have no largest
Flags = NDArray[np.int8]
Mask = NDArray[np.bool_]

# Each value has a flag. It is PADDED if it took a term before the start as 0. From UNDEFINED on there is no
# value, and a 0 stands in its place. A result inherits the largest flag of the values that it was made from.
KNOWN, PADDED, UNDEFINED, TOO_LARGE, NOT_FOUND, OUT_OF_STEPS = range(6)

# These limits keep every run short. They are choices, not tuned, and part of what a program means.
LARGEST_BITS = 1 << 17  # of a product or power; nothing else grows fast
MOST_FOUND = 512  # values of one `where`
TRIES_EACH = 64  # numbers that `where` may try for each value that it finds
LONGEST_LIST = 1 << 16  # values of an operand that a search, a composition or a call may run through
LONGEST_CONVOLUTION = 512  # terms of one sum, where each value is a sum over the earlier ones
CONVOLUTION_STEPS = 1 << 20  # n times the terms of that sum, where zeros let it go further
SUMS_OVER_TERMS = 128  # values of such a sum that reads earlier terms, and so starts afresh for each
SMALL_BITS = 1 << 13  # of a value that such a sum is made of
# In such a list, a product or power at n may have 1 / (n + 1) of these bits, and at least that many.
LIST_BITS, LEAST_BITS = 1 << 26, 1 << 10
# Of a value that is worked through digit by digit; and in a list, likewise.
DIGIT_BITS, LIST_DIGIT_BITS, LEAST_DIGIT_BITS = 1 << 10, 1 << 18, 64

REASONS = {
    PADDED: "it needs a term before the first",
    UNDEFINED: "it is undefined there, as on division by zero or for a term that is not earlier",
    TOO_LARGE: f"a product or power has more than {LARGEST_BITS:,} bits",
    NOT_FOUND: f"`where` gives at most {MOST_FOUND} values, and tries at most {TRIES_EACH} numbers for each",
    OUT_OF_STEPS: "it would take more steps than the machine allows",
}

Values = tuple[Integers, Flags]  # one of each for every n of a window

NO_TERMS: Integers = np.zeros(0, object)


class Window(NamedTuple):
    """The n at which a formula is wanted, and the terms that it may look at."""

    terms: Integers
    n: NDArray[Any]  # consecutive, unless the formula is `listed`
    listed: bool = False  # whether another formula looks its values up
    reads_terms: bool = False  # whether a formula that works from n = 0 does

    @property
    def start(self) -> int:
        return int(self.n[0]) if len(self.n) else 0

    @property
    def stop(self) -> int:
        return self.start + len(self.n)

    @property
    def largest_bits(self) -> NDArray[Any]:
        """Of a product or power, at each n."""
        if not self.listed:
            return np.full(len(self.n), LARGEST_BITS)
        return np.asarray(LIST_BITS // (self.n + 1)).clip(LEAST_BITS, LARGEST_BITS)

    @property
    def digit_bits(self) -> NDArray[Any]:
        """Of a value that is worked through digit by digit, at each n. Past a list's end, few are wanted."""
        shares = np.asarray(LIST_DIGIT_BITS // (self.n + 1)).clip(LEAST_DIGIT_BITS, DIGIT_BITS)
        return np.where(self.listed & (self.n < LONGEST_LIST), shares, DIGIT_BITS)

    def constant(self, value: int, flag: int = KNOWN) -> Values:
        return np.full(len(self.n), value, object), np.full(len(self.n), flag, np.int8)

    def known(self, values: NDArray[np.int64]) -> Values:
        return values.astype(object), np.zeros(len(values), np.int8)

    def terms_at(self, wanted: NDArray[np.int64], flags: Flags | int = KNOWN) -> Values:
        """a(wanted) for each n, which may look only at terms before a(n)."""
        before_start, too_late = wanted < 0, wanted >= self.n
        values, inside = np.zeros(len(wanted), object), ~(before_start | too_late)
        values[inside] = self.terms[wanted[inside]]
        return values, np.maximum(flags, PADDED * before_start + UNDEFINED * too_late).astype(np.int8)


def pointwise(function: Callable[..., int | None], arity: int) -> Callable[..., Values]:
    """Apply a function of one or two numbers at each n. Where it gives None, there is no value."""
    at_each = np.frompyfunc(function, arity, 1)

    def meaning(window: Window, *operands: Values) -> Values:
        values, flags = zip(*operands, strict=True)
        return flag_gaps(at_each(*values), np.maximum(flags[0], flags[-1]), UNDEFINED)

    return meaning


_bits_of = np.frompyfunc(int.bit_length, 1, 1)


def stepwise(function: Callable[..., int | None], arity: int) -> Callable[..., Values]:
    """Likewise, for a function that takes a step for each digit. Any k is its last argument."""

    def meaning(window: Window, *arguments: Any) -> Values:
        number, operands, most = arguments[:-arity], [], window.digit_bits
        for values, flags in arguments[-arity:]:
            too_long = _bits_of(values) > most
            operands.append((np.where(too_long, 0, values), np.where(too_long, OUT_OF_STEPS, flags)))
        return pointwise(lambda *values: function(*values, *number), arity)(window, *operands)

    return meaning


def bounded(function: Callable[[int, int, int], int | None]) -> Callable[..., Values]:
    """Likewise, for a function of two numbers and of the most bits that its value may have."""
    at_each = np.frompyfunc(function, 3, 1)

    def meaning(window: Window, left: Values, right: Values) -> Values:
        values: Any = at_each(left[0], right[0], window.largest_bits if window.listed else LARGEST_BITS)
        return flag_gaps(values, np.maximum(left[1], right[1]), TOO_LARGE)

    return meaning


def flag_gaps(values: Integers, flags: Flags, gap: int) -> Values:
    """Turn each None into a 0 with the flag `gap`, in place."""
    gaps = np.equal(values, None)  # type: ignore[call-overload]
    values[gaps] = 0
    np.maximum(flags, gap, out=flags, where=gaps)
    return values, flags


def bounded_product(left: int | None, right: int, bits: int) -> int | None:
    """None if it is too large, or if a running product already was."""
    return None if left is None else _within(left * right, bits)


def bounded_power(base: int, exponent: int, bits: int) -> int | None:
    """For an exponent of 0 or more. None if it is too large."""
    if (abs(base).bit_length() - 1) * exponent > bits:
        return None
    if abs(base) <= 1:  # the powers of -1, 0 and 1 repeat, so a huge exponent need not be worked through
        exponent = min(exponent, 2 + exponent % 2)
    return _within(base**exponent, bits)


def _within(value: int, bits: int) -> int | None:
    return value if value.bit_length() <= bits else None
