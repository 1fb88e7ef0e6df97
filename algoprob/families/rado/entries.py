"""How a state holds the table of one of Radó's machines, on a tape or on a grid."""

from typing import Any

import numpy as np

from algoprob.core.arrays import Cells, Counts
from algoprob.core.compiling import inline, unsigned
from algoprob.families.tape import TAPE_HEADER

# An entry of the table is 0 while it is unset. Its lowest bits are four flags. Four bits hold the value
# to write, and the rest the place in the table of the next state.
BACKWARD, HALTS, SET, VERTICAL = 1, 2, 4, 8
WRITE_SHIFT, WRITE_MASK, NEXT_SHIFT = 4, 15, 8

# The cells of a state:
#   CURRENT      the place in the table of the present state's first entry
#   STAGE        what the normal form goes by: the last state named so far, plus `states` once a move is vertical
#   ENTRIES_SET  how many entries have been read
#   WORD         two cells: the tape as the screen packs it, high half first
#   TABLE        the entries, from here on
CURRENT, STAGE, ENTRIES_SET, WORD = range(TAPE_HEADER, TAPE_HEADER + 4)
TABLE = WORD + 2


@inline
def menu_number(stage: int, entry: int, last: bool, entries: int) -> int:
    """Of the menu for an `entry`, which may be the `last` one unset."""
    return 1 + 2 * (stage * entries + entry) + last


def menu_parts(number: Any, entries: int) -> tuple[Any, Any, Any]:
    """Undoes `menu_number`, for a number or an array of them."""
    place, last = divmod(number - 1, 2)
    return *divmod(place, entries), last


@inline
def set_entry(state: Cells, entry: int, action: int, states: int, symbols: int) -> None:
    state[unsigned(TABLE + entry)] = action
    state[ENTRIES_SET] += 1
    state[STAGE] = next_stage(state[STAGE], action, states, symbols)


@inline
def next_stage(stage: int, action: int, states: int, symbols: int) -> int:
    turned = stage >= states
    named = max(stage - states * turned, (action >> NEXT_SHIFT) // symbols)
    return named + states if turned or action & VERTICAL else named


def with_tables(states: Cells, tables: Counts, symbols: int) -> None:
    """As `set_entry`, for all the entries of many states."""
    states[:, TABLE : TABLE + tables.shape[1]] = tables
    states[:, ENTRIES_SET] = np.count_nonzero(tables, axis=1)
    named, turned = (tables.max(axis=1) >> NEXT_SHIFT) // symbols, (tables & VERTICAL).any(axis=1)
    states[:, STAGE] = named + turned * (tables.shape[1] // symbols)
