"""Operators in compiled form, which work on rows: a formula's first values, as 64-bit numbers.

Rows serve to propose formulas, so most may cut corners. Terms before the start count as 0, and a row
ends at its first value that is large or missing.

A function that is built on `times` and `is_small` serves twice: compiled for rows, and as it stands for exact
values.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numba
from numba.extending import overload

from algoprob.core.arrays import Counts
from algoprob.core.compiling import Function
from algoprob.formulas.values import SMALL_BITS

ROW_LIMIT = 1 << 55  # values stay below this, so that a sum of up to 256 of them cannot overflow

# Takes (k, lefts, rights, terms, first, values): the operator's number, the operands' rows, the sequence, the
# first n at which a value may not be missing, and the row to fill. Returns how many values it has filled.
# A lone operand is `lefts`.
RowForm = Callable[[int, Counts, Counts, Counts, int, Counts], int]

_PASTED = {"jit_options": {"forceinline": True, "_nrt": False}, "strict": False}


def times(x: int, y: int) -> int:
    """In a row, a product that would be too large is ROW_LIMIT."""
    return x * y


@overload(times, **_PASTED)  # type: ignore[untyped-decorator]
def _compiled_times(x: Any, y: Any) -> Callable[[int, int], int]:
    return lambda x, y: x * y if abs(float(x) * y) < ROW_LIMIT else ROW_LIMIT


def is_small(x: int) -> bool:
    return int(x).bit_length() <= SMALL_BITS


@overload(is_small, **_PASTED)  # type: ignore[untyped-decorator]
def _compiled_is_small(x: Any) -> Callable[[int], bool]:
    return lambda x: abs(x) < ROW_LIMIT


def pasted(function: Function) -> Function:
    """For a row form to call. It is never compiled by itself: for so many, that would take seconds."""
    return cast(Function, numba.njit(inline="always")(function))


class Pointwise(NamedTuple):
    """The row form of a function of (left, right, k), which gives None where it has no value.

    All these share one loop, since each loop takes long to compile.
    """

    function: Callable[[int, int, int], int | None]


def row_of_numbered(function: Callable[..., int | None], arity: int = 2) -> Pointwise:
    """From a function of its operands and then k."""
    compiled = pasted(function)
    return Pointwise(function if arity == 2 else lambda left, _, k: compiled(left, k))


def row_of_pairs(function: Callable[[int, int], int | None]) -> Pointwise:
    compiled = pasted(function)
    return Pointwise(lambda left, right, _: compiled(left, right))


def row_of_singles(function: Callable[[int], int | None]) -> Pointwise:
    compiled = pasted(function)
    return Pointwise(lambda left, _, __: compiled(left))


def running_row(function: Callable[[int, int], int]) -> RowForm:
    """The row form of a running sum or product, in steps of k."""
    compiled = pasted(function)

    def fill(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
        for n in range(len(values)):
            values[n] = lefts[n] if n < k else compiled(values[n - k], lefts[n])
            if not is_small(values[n]):
                return n
        return len(values)

    return fill
