"""Operators in compiled form, which work on rows: a formula's first values, as 64-bit numbers.

Rows only serve to propose formulas, so they may cut corners. Terms before the start count as 0, and a row
ends at its first value that is large or missing.

A function that is built on `times` and `is_small` serves twice: compiled for rows, and as it stands for exact
values.
"""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numba
from numba.extending import overload

from algoprob.core.arrays import Counts
from algoprob.core.compiling import Function, inline, unsigned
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
    """As `inline`, but a lambda is not compiled by itself first. For so many, that would take seconds."""
    if function.__name__ != "<lambda>":  # numba cannot paste a loop into what is pasted in turn
        return inline(function)
    return cast(Function, numba.njit(inline="always")(function))


def row_of_numbered(function: Callable[..., int | None], arity: int = 2) -> RowForm:
    """The row form of a function of its operands and then k, which gives None where it has no value."""
    own = pasted(function)
    compiled: Callable[..., int | None] = own if arity == 2 else pasted(lambda left, _, k: own(left, k))

    @inline
    def fill(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
        for n in range(len(values)):
            if not _put(values, n, compiled(lefts[unsigned(n)], rights[unsigned(n)], k), first):
                return n
        return len(values)

    return fill


def row_of_pairs(function: Callable[[int, int], int | None]) -> RowForm:
    """Likewise, for a function of two numbers."""
    compiled = pasted(function)
    return row_of_numbered(lambda left, right, _: compiled(left, right))


def row_of_singles(function: Callable[[int], int | None]) -> RowForm:
    """Likewise, for a function of one number."""
    compiled = pasted(function)
    return row_of_numbered(lambda left, _, __: compiled(left))


def running_row(function: Callable[[int, int], int]) -> RowForm:
    """The row form of a running sum or product, in steps of k."""
    compiled = pasted(function)

    @inline
    def fill(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
        for n in range(len(values)):
            values[n] = lefts[n] if n < k else compiled(values[n - k], lefts[n])
            if not is_small(values[n]):
                return n
        return len(values)

    return fill


@inline
def _put(values: Counts, n: int, value: int | None, first: int) -> bool:
    """Store a value, and say whether the row goes on. Before `first`, a start value can fill a gap."""
    if value is None:
        values[unsigned(n)] = 0
        return n < first
    values[unsigned(n)] = value
    return abs(value) < ROW_LIMIT


def switch(forms: Sequence[RowForm], start: int = 0) -> Callable[..., int]:
    """One function to compile, whose first argument says which of `forms` to apply to the others.

    Compiled code cannot index a list of functions, so this builds a tree of `if`s that halve the list.
    The forms are numbered from `start`.
    """
    if len(forms) == 1:
        (only,) = forms
        return pasted(
            lambda _, k, lefts, rights, terms, first, values: only(k, lefts, rights, terms, first, values)
        )
    half = len(forms) // 2
    lower, upper = switch(forms[:half], start), switch(forms[half:], start + half)

    return pasted(
        lambda which, k, lefts, rights, terms, first, values: (
            lower(which, k, lefts, rights, terms, first, values)
            if which < start + half
            else upper(which, k, lefts, rights, terms, first, values)
        )
    )
