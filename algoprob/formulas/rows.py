"""Operators in compiled form, which work on rows: a formula's first values, as 64-bit numbers.

Rows only serve to propose formulas, so they may cut corners. Terms before the start count as 0, and a row is
given up once a value is large.
"""

from collections.abc import Callable, Sequence
from typing import cast

import numba

from algoprob.core.arrays import Counts
from algoprob.core.compiling import Function, inline, unsigned

ROW_LIMIT = 1 << 55  # values stay below this, so that a sum of up to 256 of them cannot overflow

# Takes (lefts, rights, terms, first, values): the operands' rows, the sequence, the first n at which a value
# may not be missing, and the row to fill. Returns False to give the row up. A lone operand is `lefts`.
RowForm = Callable[[Counts, Counts, Counts, int, Counts], bool]


def _pasted(function: Function) -> Function:
    """As `inline`, but not compiled by itself first. For so many small functions, that would take seconds."""
    return cast(Function, numba.njit(inline="always")(function))


def row_of_pairs(function: Callable[[int, int], int | None]) -> RowForm:
    """The row form of a function of two numbers, which gives None where it has no value."""
    compiled = _pasted(function)

    @inline
    def fill(lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> bool:
        for n in range(len(values)):  # noqa: SIM110
            if not _put(values, n, compiled(lefts[unsigned(n)], rights[unsigned(n)]), first):
                return False
        return True

    return fill


def row_of_singles(function: Callable[[int], int | None]) -> RowForm:
    """Likewise, for a function of one number."""
    compiled = _pasted(function)
    return row_of_pairs(lambda left, _: compiled(left))


def running_row(function: Callable[[int, int], int], empty: int) -> RowForm:
    """The row form of a running sum or product, which is `empty` before n = 0."""
    compiled = _pasted(function)

    @inline
    def fill(lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> bool:
        running = empty
        for n in range(len(values)):
            running = compiled(running, lefts[unsigned(n)])
            if not _put(values, n, running, first):
                return False
        return True

    return fill


@inline
def _put(values: Counts, n: int, value: int | None, first: int) -> bool:
    """Store a value, and say whether to keep the row. Before `first`, a start value can fill a gap."""
    if value is None:
        values[unsigned(n)] = 0
        return n < first
    values[unsigned(n)] = value
    return abs(value) < ROW_LIMIT


def switch(forms: Sequence[RowForm], start: int = 0) -> Callable[..., bool]:
    """One compiled function, whose first argument says which of `forms` to apply to the others.

    Compiled code cannot index a list of functions, so this builds a tree of `if`s that halve the list.
    The forms are numbered from `start`.
    """
    if len(forms) == 1:
        (only,) = forms
        return _pasted(
            lambda _, lefts, rights, terms, first, values: only(lefts, rights, terms, first, values)
        )
    half = len(forms) // 2
    lower, upper = switch(forms[:half], start), switch(forms[half:], start + half)

    def either(which: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> bool:
        if which < start + half:
            return lower(which, lefts, rights, terms, first, values)
        return upper(which, lefts, rights, terms, first, values)

    return _pasted(either)
