"""The work tape, and proofs that a machine on it loops for ever.

A tape is a window in the state's row. The head starts in the middle, and only the span of visited cells
holds values, so copying a state costs what the program has used.
"""

from typing import Literal, NamedTuple

import numpy as np

from algoprob.core.arrays import Cells
from algoprob.core.compiling import inline, unsigned
from algoprob.core.errors import require_range
from algoprob.families.tree_machine import TreeMachine
from algoprob.search.events import HEADER, copy_cells

# The places in the row of the head, and of the two ends of the visited span.
HEAD, LOW, HIGH, TAPE_HEADER = range(HEADER, HEADER + 4)
LINE, HALF, RING = range(3)  # endless both ways, endless to the right, or closed
OFF_TAPE = -1
MOST_TAPE_CELLS = 1 << 16  # the walk holds a state for each level of the tree, so they must stay small
SHOWN_CELLS = 12  # on each side of the head, so that a trace fits a line

# A snapshot lies in the scratch row as a state does, with these in place of the header.
_CONTROL, _TIME = range(2)


class Tape(NamedTuple):
    origin: int  # the cell of the row where the head starts
    size: int  # the most cells that may be visited
    shape: int  # LINE, HALF or RING
    values: int  # that a cell can hold


class TapeMachine(TreeMachine, frozen=True, kw_only=True):
    """A machine with a work tape."""

    tape: Literal["line", "half", "ring"] = "line"
    cells: int = 128  # a ring's size; on an endless tape, a budget past which a program is undecided
    cell_size: int | None = None  # how many values a cell can hold; each family has its default

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("cells", self.cells, 1, MOST_TAPE_CELLS)
        if self.cell_size is not None:
            require_range("cell_size", self.cell_size, 2, 256)

    def lay_out(self, used: int, values: int, size: int | None = None) -> tuple[Tape, Cells]:
        """A blank tape after the first `used` cells of a state, and a state that holds it."""
        shape = ("line", "half", "ring").index(self.tape)
        return blank_tape(used, size or self.cells, shape, self.cell_size or values)


def blank_tape(used: int, size: int, shape: int, values: int) -> tuple[Tape, Cells]:
    """The window has room for `size` cells in either direction, since the head may go either way."""
    tape = Tape(used + size - 1, size, shape, values)
    start = np.zeros(tape.origin + size, np.int32)
    start[[HEAD, LOW, HIGH]] = tape.origin
    return tape, start


def show_tape(state: Cells) -> str:
    """The visited cells near the head, whose own is in brackets."""
    head = state[HEAD]
    near = range(max(state[LOW], head - SHOWN_CELLS), min(state[HIGH], head + SHOWN_CELLS) + 1)
    return " ".join(f"[{state[cell]}]" if cell == head else str(state[cell]) for cell in near)


@inline
def move(tape: Tape, state: Cells, head: int, step: int) -> int:
    """The head after a step of +1 or -1, or OFF_TAPE if the budget of cells is spent."""
    moved = head + step
    if state[LOW] <= moved <= state[HIGH]:
        return moved
    if step < 0 and tape.shape == HALF:
        return head
    if state[HIGH] - state[LOW] + 1 == tape.size:
        return moved - step * tape.size if tape.shape == RING else OFF_TAPE
    state[unsigned(HIGH if step > 0 else LOW)] = moved
    state[unsigned(moved)] = 0
    return moved


@inline
def copy_tape(source: Cells, target: Cells) -> None:
    target[HEAD], target[LOW], target[HIGH] = source[HEAD], source[LOW], source[HIGH]
    copy_cells(source, target, source[LOW], source[HIGH] + 1)


@inline
def tidy_tape(tape: Tape, state: Cells) -> None:
    """Make tapes that behave alike equal, cell for cell."""
    head, low, high = state[HEAD], state[LOW], state[HIGH]
    # Only on a ring, since elsewhere the visited span counts against the budget of cells.
    while tape.shape == RING and low < head and state[low] == 0:
        low += 1
    while tape.shape == RING and high > head and state[high] == 0:
        high -= 1
    shift = 0 if tape.shape == HALF else tape.origin - head
    for offset in range(high - low + 1):  # from the leading end, so that no cell is overwritten unread
        cell = high - offset if shift > 0 else low + offset
        state[cell + shift] = state[cell]
    state[HEAD], state[LOW], state[HIGH] = head + shift, low + shift, high + shift
    for cell in range(tape.origin - tape.size + 1, low + shift):
        state[cell] = 0
    for cell in range(high + shift + 1, tape.origin + tape.size):
        state[cell] = 0


@inline
def repeats(tape: Tape, state: Cells, head: int, control: int, steps: int, looks: int, past: Cells) -> bool:
    """Whether the machine provably repeats for ever what it did since a snapshot, in place or shifted.

    `looks` counts the calls since the machine last touched anything but its tape, from 1. As in Brent's
    cycle finder, the snapshot `past` is taken anew whenever that is a power of two.
    """
    if looks & (looks - 1) == 0:
        copy_tape(state, past)
        past[HEAD], past[_CONTROL], past[_TIME] = head, control, steps
        return False
    if control != past[_CONTROL]:
        return False
    shift = head - past[HEAD]
    if shift == 0:
        return _equal(past, state, state[LOW], state[HIGH], 0)
    # A shifted cycle: the head has broken new ground by `shift` cells, and all that it can have read since
    # the snapshot looks as it did then. To fall b cells behind its start and end `shift` ahead takes
    # 2b + |shift| steps, which bounds b.
    behind = (steps - past[_TIME] - abs(shift)) // 2
    if shift > 0 and state[HIGH] - past[HIGH] == shift:
        clear = tape.shape == LINE or (tape.shape == HALF and past[HEAD] - behind > tape.origin)
        return clear and _equal(past, state, past[HEAD] - behind, past[HIGH], shift)
    if shift < 0 and state[LOW] - past[LOW] == shift:
        return tape.shape == LINE and _equal(past, state, past[LOW], past[HEAD] + behind, shift)
    return False


@inline
def _equal(past: Cells, state: Cells, first: int, last: int, shift: int) -> bool:
    """Whether the snapshot's cells from `first` to `last` are now found `shift` cells on."""
    cell = first
    while cell <= last and _value(past, cell) == _value(state, cell + shift):
        cell += 1
    return cell > last


@inline
def _value(state: Cells, cell: int) -> int:
    return int(state[unsigned(cell)]) if state[LOW] <= cell <= state[HIGH] else 0
