"""Terms with few values, as a table of one of the atlas's formulas.

A line cannot turn 1, 2, 4, 8 into the symbols 0, 1, 2, 3, nor pick out the odd values. A table does all such
things.
"""

from collections.abc import Iterator

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.compiling import kernel
from algoprob.formulas.compiled import as_row, row_of
from algoprob.formulas.finders.atlas import STEP_BITS
from algoprob.formulas.finders.building import plus, shifted, tabled
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.finders.seeds import COLUMNS, Table
from algoprob.formulas.operators import Formula

# These trade programs for time. They are choices, not tuned.
MOST_VALUES, FEWEST_TERMS = 6, 20
LONGEST_TABLE = 20
TERMS_AN_ENTRY = 4  # that is used; with fewer, the table only lists the terms
FURTHEST_SHIFT = 2
START_VALUES = 2
MOST_SCANNED, MOST_TABLES = 1024, 12  # rows that fit, and the shortest of them that are proposed


def relabelled(puzzle: Puzzle) -> Iterator[Formula]:
    terms = as_row(puzzle.terms[: COLUMNS - FURTHEST_SHIFT])
    if len(terms) < FEWEST_TERMS or not 0 < np.ptp(terms) < MOST_VALUES or not (atlas := puzzle.atlas):
        return
    rows, found = atlas.bank.rows, np.empty((MOST_SCANNED, 4), np.int64)
    table = np.empty(2 * LONGEST_TABLE, np.int64)
    count = _scan(Table(rows.values, rows.known), terms - terms.min(), table, found)
    row, shift, _, length = found[:count].T
    bits = atlas.bank.lengths[row] + length * np.log2(np.ptp(terms) + 1) + STEP_BITS * np.abs(shift)
    for row, shift, least, length in found[np.argsort(bits, kind="stable")[:MOST_TABLES]].tolist():
        formula = shifted(atlas.bank.formula(row), shift)
        places = row_of(formula)[START_VALUES : len(terms)] - least
        entries = np.full(length, terms.min())
        entries[places] = terms[START_VALUES:][: len(places)]
        yield tabled(entries.tolist(), plus(formula, -least))


@kernel
def _scan(rows: Table, terms: Counts, table: Counts, found: Counts) -> int:
    """The rows whose value settles the term, each with its shift, and the start and length of its table."""
    count = 0
    for row in range(len(rows.known)):
        values = rows.values[row]
        for shift in range(-FURTHEST_SHIFT, FURTHEST_SHIFT + 1):
            if rows.known[row] < len(terms) + shift or count == len(found):
                continue
            least = most = middle = values[len(terms) - 1 + shift]
            n, seen, used = len(terms) - 1, 0, 0  # the bits of `seen` say which entries are filled
            while n >= START_VALUES:
                least, most = min(least, values[n + shift]), max(most, values[n + shift])
                place = values[n + shift] - middle + LONGEST_TABLE
                if most - least >= LONGEST_TABLE or (seen >> place & 1 and table[place] != terms[n]):
                    break
                used += 1 - (seen >> place & 1)
                table[place], seen, n = terms[n], seen | 1 << place, n - 1
            if n < START_VALUES and used * TERMS_AN_ENTRY <= len(terms):
                least = 0 if 0 < least <= 2 else least  # a few more entries are shorter than a subtraction
                found[count, 0], found[count, 1] = row, shift
                found[count, 2], found[count, 3] = least, most - least + 1
                count += 1
    return count
