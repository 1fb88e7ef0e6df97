"""The rows that a bank starts from: simple formulas, and a library's subprograms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.formulas.compiled import LONG_ROW, as_row, row_of
from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.finders.plan import Plan, Seeds
from algoprob.formulas.operators import Formula
from algoprob.formulas.values import KNOWN, Integers

COLUMNS = 49  # the most values that a bank's row has


class Table(NamedTuple):
    """Rows of different lengths."""

    values: Counts
    known: Counts

    @classmethod
    def of(cls, rows: Sequence[Counts], columns: int) -> "Table":
        values = np.zeros((len(rows), columns), np.int64)
        for own, row in zip(values, rows, strict=True):
            own[: len(row)] = row[:columns]
        return cls(values, np.array([min(len(row), columns) for row in rows], np.int64))


class LibraryRows(NamedTuple):
    short: Table  # of all subprograms
    long: Table  # of the cheapest, for operators that look far along their operand


def library_rows(calls: Sequence[Formula], long_count: int) -> LibraryRows:
    long = Table.of([row_of(call, LONG_ROW) for call in calls[:long_count]], LONG_ROW)
    return LibraryRows(Table.of([row_of(call) for call in calls], COLUMNS), long)


def seeds_of(plan: Plan, terms: Integers, library: LibraryRows | None, whole: bool = False) -> Seeds:
    """With a value at each term and at the next. Of the library, the `whole` or just the long rows.

    A seed that reaches past all the terms says nothing, and gets no values.
    """
    columns, (short, long) = len(terms) + 1, library or library_rows([], 0)
    simple = [evaluate(seed, terms, 0, columns) for seed in plan.simple]
    own = Table.of([as_row(values[: columns * (flags[-2] == KNOWN)]) for values, flags in simple], columns)
    count = len((short if whole else long).known)
    places = np.arange(-len(simple), count)
    return Seeds(
        np.vstack([own.values, short.values[:count, :columns]]),
        np.append(own.known, short.known[:count].clip(max=columns)),
        np.where((places >= 0) & (places < len(long.known)), places, -1),
        *long,
    )
