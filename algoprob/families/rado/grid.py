"""Radó's machines on a grid, where the head also moves up and down.

The output is the smallest rectangle that holds the visited cells, row by row, with the others blank. A run
times out once these no longer fit a square box. So the cells can lie on a torus that holds the box.
"""

from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Cells
from algoprob.core.compiling import inline, unsigned
from algoprob.families.rado.entries import (
    BACKWARD,
    CURRENT,
    HALTS,
    NEXT_SHIFT,
    TABLE,
    VERTICAL,
    WRITE_MASK,
    WRITE_SHIFT,
    Rows,
    awaited_menu,
    set_entry,
    swapped,
)
from algoprob.search.events import (
    CHOOSE,
    HALTED,
    IO,
    MATCHED,
    RUNNING,
    SILENT,
    STEPS,
    TIMEOUT,
    Outcome,
    copy_cells,
    save,
)

LONGEST_SIDE = 256  # as many cells as a tape may have

# After the table come two axes, across and down. Each has the head's place, and the extremes visited.
AT, LEAST, GREATEST, AXIS_CELLS = range(4)


class GridLayout(NamedTuple):
    rows: Rows
    side: int
    width: int  # of the torus: a power of 2, which spares dividing
    across: int  # where in a state the two axes and the cells start
    down: int
    cells: int


def blank_grid(rows: Rows, side: int) -> tuple[GridLayout, Cells]:
    across = TABLE + rows.entries
    layout = GridLayout(
        rows, side, 1 << (side - 1).bit_length(), across, across + AXIS_CELLS, across + 2 * AXIS_CELLS
    )
    return layout, np.zeros(layout.cells + layout.width**2, np.int32)


def show_head(layout: GridLayout, state: Cells) -> str:
    x, y = (int(state[axis + AT]) for axis in (layout.across, layout.down))
    return f"[{swapped(state[_cell(layout, x, y)], layout.rows.blank)}] at {x} across, {y} down"


@inline
def run(
    layout: GridLayout, io: IO, states: Cells, row: int, child: int, action: int, max_steps: int, room: int
) -> Outcome:
    state, past = states[unsigned(child)], io.scratch
    if row != child:
        copy_cells(states[unsigned(row)], state, 0, len(state))
    steps, event, menu, printed, moves = int(state[STEPS]), RUNNING, 0, 0, 0
    while event == RUNNING:
        head = unsigned(_cell(layout, state[layout.across + AT], state[layout.down + AT]))
        place = state[CURRENT] + state[head]
        if action > 0:
            set_entry(layout.rows, state, place, action)
        entry, action = int(state[unsigned(TABLE + place)]), 0
        if steps >= max_steps:
            event = TIMEOUT
        elif entry == 0:
            event, menu = CHOOSE, awaited_menu(layout.rows, state, place)
        elif entry & HALTS:
            state[head], steps = entry >> WRITE_SHIFT & WRITE_MASK, steps + 1
            event, printed = _halt(layout, io, state)
        else:
            state[head], state[CURRENT] = entry >> WRITE_SHIFT & WRITE_MASK, entry >> NEXT_SHIFT
            steps, moves = steps + 1, moves + 1
            axis = layout.down if entry & VERTICAL else layout.across
            if not _move(state[axis:], -1 if entry & BACKWARD else 1, layout.side):
                event = TIMEOUT
            elif io.deciding and moves & (moves - 1) == 0:  # Brent's cycle finder
                copy_cells(state, past, 0, len(state))
            elif io.deciding and _same(state, past, layout.across):
                event = SILENT
    save(state, event, menu, printed, steps)
    return event, menu, printed, steps


@inline
def _cell(layout: GridLayout, x: int, y: int) -> int:
    return layout.cells + (y & layout.width - 1) * layout.width + (x & layout.width - 1)


@inline
def _move(axis: Cells, step: int, side: int) -> bool:
    """Returns whether the visited cells still fit the box."""
    axis[AT] += step
    axis[LEAST], axis[GREATEST] = min(axis[LEAST], axis[AT]), max(axis[GREATEST], axis[AT])
    return bool(axis[GREATEST] - axis[LEAST] < side)


@inline
def _same(state: Cells, past: Cells, first: int) -> bool:
    cell = first if state[CURRENT] == past[CURRENT] else -1
    while 0 <= cell < len(state) and state[unsigned(cell)] == past[unsigned(cell)]:
        cell += 1
    return cell == len(state)


@inline
def _halt(layout: GridLayout, io: IO, state: Cells) -> tuple[int, int]:
    """Give the picture as the output, with the place after the alphabet's last between its rows."""
    across, down = state[layout.across :], state[layout.down :]
    length = 0
    for y in range(down[LEAST], down[GREATEST] + 1):
        for x in range(across[LEAST], across[GREATEST] + 1 + (y < down[GREATEST])):
            if length == io.goal:
                return MATCHED, length
            value = swapped(state[unsigned(_cell(layout, x, y))], layout.rows.blank)
            io.output[unsigned(length)] = layout.rows.symbols if x > across[GREATEST] else value
            length += 1
    return HALTED, length
