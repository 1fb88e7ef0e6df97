"""Radó's machines on a tape. The output is the span of visited cells."""

from typing import NamedTuple

from algoprob.core.arrays import Cells
from algoprob.core.compiling import inline, unsigned, wide
from algoprob.families.rado.entries import (
    BACKWARD,
    CURRENT,
    HALTS,
    NEXT_SHIFT,
    TABLE,
    WORD,
    WRITE_MASK,
    WRITE_SHIFT,
    Rows,
    awaited_menu,
    set_entry,
    swapped,
)
from algoprob.families.rado.screen import NOT_PACKED, packed, screen
from algoprob.families.tape import (
    HEAD,
    HIGH,
    LINE,
    LOW,
    MOST_TAPE_CELLS,
    OFF_TAPE,
    Tape,
    blank_tape,
    copy_tape,
    move,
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


class LineLayout(NamedTuple):
    rows: Rows
    cell_bits: int
    tape: Tape


def blank_line(rows: Rows, max_steps: int) -> tuple[LineLayout, Cells]:
    tape, start = blank_tape(TABLE + rows.entries, min(max_steps + 1, MOST_TAPE_CELLS), LINE, rows.symbols)
    # A cell's bits are a power of 2, so that no cell lies across the end of the screen's word.
    cell_bits = next(bits for bits in (1, 2, 4) if rows.symbols <= 1 << bits)
    return LineLayout(rows, cell_bits, tape), start


@inline
def run(
    layout: LineLayout, io: IO, states: Cells, row: int, child: int, action: int, max_steps: int, room: int
) -> Outcome:
    # Most machines never halt. The screen finds these in the parent's row, before anything is copied.
    parent, state, tape = states[unsigned(row)], states[unsigned(child)], layout.tape
    steps, head, current = int(parent[STEPS]), int(parent[HEAD]), int(parent[CURRENT])
    unset = unsigned(TABLE + current + parent[unsigned(head)])
    if action > 0 and row != child:
        if action & HALTS and steps < max_steps:
            event, printed = _halt(layout, io, parent, head, action)
            return event, 0, printed, steps + 1
        if io.deciding and parent[WORD] != NOT_PACKED:
            word = wide(parent[WORD]) << 32 | wide(parent[WORD + 1]) & 0xFFFFFFFF
            parent[unset] = action
            fate, reached = screen(
                parent[TABLE:], layout.cell_bits, word, head - tape.origin, current, steps, max_steps
            )
            parent[unset] = 0
            if fate in (SILENT, TIMEOUT):
                return fate, 0, 0, reached
    if row != child:
        copy_cells(parent, state, 0, TABLE + layout.rows.entries)
        copy_tape(parent, state)
    if action > 0:
        set_entry(layout.rows, state, current + state[unsigned(head)], action)

    event, menu, printed = RUNNING, 0, 0
    while event == RUNNING:
        place = current + state[unsigned(head)]
        entry = int(state[unsigned(TABLE + place)])
        if steps >= max_steps:
            event = TIMEOUT
        elif entry == 0:
            event, menu = CHOOSE, awaited_menu(layout.rows, state, place)
        elif entry & HALTS:
            event, printed = _halt(layout, io, state, head, entry)
            steps += 1
        else:
            state[unsigned(head)] = entry >> WRITE_SHIFT & WRITE_MASK
            moved = move(tape, state, head, -1 if entry & BACKWARD else 1)
            steps, current = steps + 1, entry >> NEXT_SHIFT
            event, head = (TIMEOUT, head) if moved == OFF_TAPE else (RUNNING, moved)

    state[CURRENT], state[HEAD] = current, head
    word = packed(state, tape.origin, layout.cell_bits)
    state[WORD], state[WORD + 1] = word >> 32, word
    save(state, event, menu, printed, steps)
    return event, menu, printed, steps


@inline
def _halt(layout: LineLayout, io: IO, state: Cells, head: int, entry: int) -> tuple[int, int]:
    """Give the visited cells as the output. The event is MATCHED if they are more than the goal."""
    low, span = state[LOW], state[HIGH] - state[LOW] + 1
    for position in range(unsigned(min(span, io.goal))):
        cell = low + wide(position)
        value = entry >> WRITE_SHIFT & WRITE_MASK if cell == head else state[unsigned(cell)]
        io.output[position] = swapped(value, layout.rows.blank)
    return HALTED if span <= io.goal else MATCHED, min(span, io.goal)
