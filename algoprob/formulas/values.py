"""The values of a formula for many n at once, in exact arithmetic, and why some are missing."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.object_]  # Python's own, which have no largest
Flags = NDArray[np.int8]
Mask = NDArray[np.bool_]

# Each value has a flag. It is PADDED if it took a term before the start as 0. From UNDEFINED on there is no
# value, and a 0 stands in its place. A result inherits the largest flag of the values that it was made from.
KNOWN, PADDED, UNDEFINED, TOO_LARGE, NOT_FOUND = range(5)

# These limits keep every run short. They are choices, not tuned, and part of what a program means.
LARGEST_BITS = 1 << 17  # of a product or power; nothing else grows fast
MOST_FOUND = 512  # values of one `where`
TRIES_EACH = 64  # numbers that `where` may try for each value that it finds

REASONS = {
    PADDED: "it needs a term before a(0)",
    UNDEFINED: "it is undefined there, as on division by zero or for a term that is not earlier",
    TOO_LARGE: f"a product or power has more than {LARGEST_BITS:,} bits",
    NOT_FOUND: f"`where` gives at most {MOST_FOUND} values, and tries at most {TRIES_EACH} numbers for each",
}

Values = tuple[Integers, Flags]  # one of each for every n of a window


class Window(NamedTuple):
    """The n from `start` up to `stop` at which a formula is wanted, and the terms that it may look at."""

    terms: Integers
    start: int
    stop: int

    @property
    def n(self) -> NDArray[np.int64]:
        return np.arange(self.start, self.stop)

    def constant(self, value: int, flag: int = KNOWN) -> Values:
        count = self.stop - self.start
        return np.full(count, value, object), np.full(count, flag, np.int8)

    def known(self, values: NDArray[np.int64]) -> Values:
        return values.astype(object), np.zeros(len(values), np.int8)

    def terms_at(self, wanted: NDArray[np.int64], flags: Flags | int = KNOWN) -> Values:
        """a(wanted) for each n, which may look only at terms before a(n)."""
        before_start, too_late = wanted < 0, wanted >= self.n
        values, inside = np.zeros(len(wanted), object), ~(before_start | too_late)
        values[inside] = self.terms[wanted[inside]]
        return values, np.maximum(flags, PADDED * before_start + UNDEFINED * too_late).astype(np.int8)


def pointwise(function: Callable[..., int | None], arity: int, gap: int = UNDEFINED) -> Callable[..., Values]:
    """Apply a function of one or two numbers at each n. Where it gives None, the flag is `gap`."""
    at_each = np.frompyfunc(function, arity, 1)

    def meaning(window: Window, *operands: Values) -> Values:
        values, flags = zip(*operands, strict=True)
        return flag_gaps(at_each(*values), np.maximum(flags[0], flags[-1]), gap)

    return meaning


def flag_gaps(values: Integers, flags: Flags, gap: int) -> Values:
    """Turn each None into a 0 with the flag `gap`, in place."""
    gaps = np.equal(values, None)  # type: ignore[call-overload]
    values[gaps] = 0
    np.maximum(flags, gap, out=flags, where=gaps)
    return values, flags


def bounded_product(left: int | None, right: int) -> int | None:
    """None if it is too large, or if a running product already was."""
    return None if left is None else _bounded(left * right)


def bounded_power(base: int, exponent: int) -> int | None:
    """For an exponent of 0 or more. None if it is too large."""
    if (abs(base).bit_length() - 1) * exponent > LARGEST_BITS:
        return None
    if abs(base) <= 1:  # the powers of -1, 0 and 1 repeat, so a huge exponent need not be worked through
        exponent = min(exponent, 2 + exponent % 2)
    return _bounded(base**exponent)


def _bounded(value: int) -> int | None:
    return value if value.bit_length() <= LARGEST_BITS else None
