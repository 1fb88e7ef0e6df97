"""Sequences that are arrays read by rows, or trees read by levels.

An array's shape is a list: the lengths of its rows. So n + 1 is a triangle, and a number is a fixed width.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.formulas.expressions import Expression, Place, Term
from algoprob.formulas.operators.defining import ANY, Operand, Reach, define
from algoprob.formulas.operators.functions import define_search
from algoprob.formulas.values import (
    KNOWN,
    LONGEST_LIST,
    OUT_OF_STEPS,
    PADDED,
    UNDEFINED,
    Flags,
    Values,
    Window,
)

LONGEST_ROW = 1 << 32  # so that places fit in 64 bits; a shape ends before a longer row, or an empty one
FEWEST_ROWS = 16  # that are laid out at first. It changes no result.


def _row_in(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """Each row's number, from 0, as often as the row is long. A row may be empty here."""
    count = 0
    for row in range(len(lefts)):
        for _ in range(max(min(lefts[row], len(values) - count), 0)):
            values[count], count = row, count + 1
    return count


def _column_in(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    count = 0
    for length in lefts:
        for column in range(max(min(length, len(values) - count), 0)):
            values[count], count = column, count + 1
    return count


_PLACING = "row(x, f) and column(x, f) place entry x in rows of f(1), f(2), … entries; all count from 0"
define_search("rowin", "row({n}, {shape})", _row_in, gloss=_PLACING)
define_search("columnin", "column({n}, {shape})", _column_in, gloss=_PLACING)


class _Earlier(NamedTuple):
    """For each n, a row above its own."""

    column: Counts  # of n in its own row
    start: Counts
    length: Counts  # 0 if there is no such row
    shorter_by: Counts  # than its own row
    flags: Flags

    @classmethod
    def of(cls, window: Window, shape: Operand, up: int) -> "_Earlier":
        count = FEWEST_ROWS
        while len(starts := _starts(shape, count)) > count < LONGEST_LIST and starts[-1] < window.stop:
            count *= 4
        rows = np.searchsorted(starts, window.n, "right") - 1
        above, past_end = rows - min(up, len(starts)), rows == len(starts) - 1
        start = starts[above.clip(min=0)]
        length = starts[(above + 1).clip(min=0)] - start
        own_length = starts[rows + ~past_end] - starts[rows]
        flags = np.where(past_end, OUT_OF_STEPS, PADDED * (above < 0)).astype(np.int8)
        return cls(window.n - starts[rows], start, length, own_length - length, flags)

    def entries(self, window: Window, columns: Counts) -> Any:
        """0 outside the row."""
        inside = (columns >= 0) & (columns < self.length)
        return window.terms_at(np.where(inside, self.start + columns, -1))[0]


@functools.lru_cache(maxsize=64)
def _starts(shape: Operand, count: int) -> Counts:
    """Where each of the first rows starts, and where the last of them ends."""
    lengths, flags = shape.first(count)
    usable = np.logical_and.accumulate((flags == KNOWN) & (lengths > 0) & (lengths <= LONGEST_ROW))
    return np.append(0, lengths[usable].astype(np.int64).cumsum())


def _above(window: Window, k: int, shape: Operand, left: Operand) -> Values:
    """The entry k rows up and so many columns to the left."""
    row, (steps, flags) = _Earlier.of(window, shape, k), left.here(window)
    columns = row.column - steps.clip(-LONGEST_ROW, LONGEST_ROW).astype(np.int64)
    return row.entries(window, columns), np.maximum(flags, row.flags)


def _neighbours(window: Window, k: int, shape: Operand, wraps: bool = False) -> Values:
    """The three nearest entries of the row above, as digits in base k. The rows are centred."""
    row, (values, _) = _Earlier.of(window, shape, 1), window.constant(0)
    for step in (-1, 0, 1):
        columns = row.column - row.shorter_by // 2 + step
        values = values * k + row.entries(window, columns % row.length.clip(min=1) if wraps else columns)
    return values, row.flags


def _parent(window: Window, k: int, numbers: Values) -> Values:
    """If this term has the number x: k times the term that has the number x div k, plus x mod k."""
    own, flags = numbers
    wanted = (window.n - own + own // k).clip(-1, window.stop).astype(np.int64)
    terms, flags = window.terms_at(wanted, flags)
    return np.where(flags < UNDEFINED, terms * k + own % k, 0), flags


def _parent_notation(at: Place, k: int, number: Term) -> Term:
    return k * at.term(at.n - number + Expression("div", number, k)) + Expression("mod", number, k)


_READS_ROWS: dict[str, Any] = {"numbered": True, "reach": Reach.ELSEWHERE, "stands_alone": False}
define(
    "above",
    "above({n}, {k}, {here}, {shape})",
    _above,
    ANY,
    ANY,
    gloss="above(x, u, l, f) is u rows up and l left of term x (from 0), or 0, in rows of f(1), f(2), …",
    **_READS_ROWS,
)
_NEIGHBOURS = "reads the 3 terms over term x (from 0) in base b, in {} of f(1), f(2), … terms"
define(
    "neighbours",
    "neighbours({n}, {k}, {shape})",
    _neighbours,
    ANY,
    gloss="neighbours(x, b, f) " + _NEIGHBOURS.format("centred rows"),
    **_READS_ROWS,
)
define(
    "ring",
    "ring({n}, {k}, {shape})",
    functools.partial(_neighbours, wraps=True),
    ANY,
    gloss="ring(x, b, f) " + _NEIGHBOURS.format("rings"),
    **_READS_ROWS,
)
define("parent", _parent_notation, _parent, ANY, numbered=True, stands_alone=False)


def _automaton(window: Window, k: int) -> Values:
    """Wolfram's rule k mod 256, from a single 1. Row r is the 2r + 1 cells that the 1 can have reached.

    The cells outside it are all alike, but they follow the rule too.
    """
    rule, row, outside = np.array([k >> place & 1 for place in range(8)]), np.ones(1, np.int64), 0
    rows = [row]
    while len(rows) ** 2 < window.stop:
        padded = np.concatenate([[outside] * 2, row, [outside] * 2])
        row, outside = rule[4 * padded[:-2] + 2 * padded[1:-1] + padded[2:]], rule[7 * outside]
        rows.append(row)
    return window.known(np.concatenate(rows)[: window.stop])


define(
    "automaton",
    "automaton({k}, {n})",
    _automaton,
    gloss="automaton(r, x) is cell x (from 0) of Wolfram's rule r from one 1, in rows of 1, 3, 5, …",
    numbered=True,
    reach=Reach.AHEAD,
)
