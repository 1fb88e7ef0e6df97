"""How a state holds the table of one of Radó's machines, on a tape or on a grid."""

from typing import Any, NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Counts
from algoprob.core.compiling import inline, unsigned
from algoprob.families.tape import TAPE_HEADER

# An entry of the table is 0 while it is unset. Its lowest bits are four flags. Four bits hold the value
# to write, and the rest the place in the table of the next state.
BACKWARD, HALTS, SET, VERTICAL = 1, 2, 4, 8
WRITE_SHIFT, WRITE_MASK, NEXT_SHIFT = 4, 15, 8
MOVES = {"L": BACKWARD, "R": 0, "U": VERTICAL | BACKWARD, "D": VERTICAL}

# The cells of a state:
#   CURRENT      the place in the table of the present state's first entry
#   STAGE        of the normal form: the last state named so far, plus `states` once a move is vertical
#   ENTRIES_SET  how many entries have been read
#   WORD         two cells: the tape as the screen packs it, high half first
#   TABLE        the entries, from here on
CURRENT, STAGE, ENTRIES_SET, WORD = range(TAPE_HEADER, TAPE_HEADER + 4)
TABLE = WORD + 2


class Rows(NamedTuple):
    """The shape of a table, and the symbol that it starts on."""

    states: int
    symbols: int
    entries: int
    blank: int


@inline
def swapped(symbol: int, blank: int) -> int:
    """Cells hold the blank as 0, and 0 as the blank."""
    return blank if symbol == 0 else 0 if symbol == blank else symbol


@inline
def menu_number(stage: int, entry: int, last: bool, entries: int) -> int:
    """Of the menu for an `entry`, which may be the `last` one unset."""
    return 1 + 2 * (stage * entries + entry) + last


def menu_parts(number: Any, entries: int) -> tuple[Any, Any, Any]:
    """Undoes `menu_number`, for a number or an array of them."""
    place, last = divmod(number - 1, 2)
    return *divmod(place, entries), last


@inline
def awaited_menu(rows: Rows, state: Cells, entry: int) -> int:
    return menu_number(state[STAGE], entry, state[ENTRIES_SET] == rows.entries - 1, rows.entries)


@inline
def set_entry(rows: Rows, state: Cells, entry: int, action: int) -> None:
    state[unsigned(TABLE + entry)] = action
    state[ENTRIES_SET] += 1
    turned = state[STAGE] >= rows.states
    named = max(state[STAGE] - rows.states * turned, (action >> NEXT_SHIFT) // rows.symbols)
    state[STAGE] = named + rows.states if turned or action & VERTICAL else named


def set_tables(rows: Rows, states: Cells, tables: Counts) -> None:
    """As `set_entry`, for all the entries of many states."""
    states[:, TABLE : TABLE + rows.entries] = tables
    states[:, ENTRIES_SET] = np.count_nonzero(tables, axis=1)
    named, turned = (tables.max(axis=1) >> NEXT_SHIFT) // rows.symbols, (tables & VERTICAL).any(axis=1)
    states[:, STAGE] = named + turned * rows.states
