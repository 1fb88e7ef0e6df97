"""A quick proof that a Turing machine will never reach an unset entry of its table.

The tape near the start is one 64-bit word, so a snapshot costs nothing and a comparison one instruction.
Suppose that the machine is in the same state as at a snapshot, with its head moved by d. If every cell
that it has visited since, and every cell beyond them in the direction of d, holds what lay d cells back,
it will repeat those steps for ever. Snapshots are taken at doubling intervals, as in Brent's cycle finder.
"""

import numpy as np

from algoprob.core.arrays import Cells
from algoprob.core.compiling import inline, unsigned, wide
from algoprob.families.rado.entries import BACKWARD, NEXT_SHIFT, WRITE_MASK, WRITE_SHIFT
from algoprob.families.tape import HIGH, LOW
from algoprob.search.events import CHOOSE, RUNNING, SILENT, TIMEOUT

MIDDLE = 32  # the bit at which the head starts
LAST_BIT = 63
NOT_PACKED = -1  # in place of a word, where the tape does not fit in one
FIRST_INTERVAL = 6  # steps before the second snapshot; any number gives true proofs


@inline
def packed(state: Cells, origin: int, cell_bits: int) -> int:
    """The tape as a word, or NOT_PACKED if it does not fit."""
    low, high = (state[LOW] - origin) * cell_bits + MIDDLE, (state[HIGH] - origin) * cell_bits + MIDDLE
    if low < 0 or high > LAST_BIT:
        return NOT_PACKED
    word = 0
    for cell in range(state[LOW], state[HIGH] + 1):
        word |= wide(state[unsigned(cell)]) << ((cell - origin) * cell_bits + MIDDLE)
    return word


@inline
def screen(
    table: Cells, cell_bits: int, word: int, head: int, current: int, steps: int, max_steps: int
) -> tuple[int, int]:
    """SILENT, TIMEOUT, CHOOSE, or RUNNING if the head leaves the word; and the steps taken by then."""
    mask, bit, interval = (1 << cell_bits) - 1, head * cell_bits + MIDDLE, FIRST_INTERVAL
    value = word >> bit & mask
    while steps < max_steps:
        past_word, past_bit, past_current, visited = word, bit, current, 0
        stop, interval = min(steps + interval, max_steps), 2 * interval
        while steps < stop:
            entry = wide(table[unsigned(current + value)])
            if entry == 0:
                return CHOOSE, steps
            visited |= mask << bit
            written = word ^ ((value ^ (entry >> WRITE_SHIFT & WRITE_MASK)) << bit)
            bit = bit - cell_bits if entry & BACKWARD else bit + cell_bits
            if unsigned(bit) > unsigned(LAST_BIT):  # a negative bit is huge when unsigned
                return RUNNING, steps
            value, word, current, steps = word >> bit & mask, written, entry >> NEXT_SHIFT, steps + 1

            # Written without branches: the processor could not guess them. -1 has every bit set, so
            # `& -condition` keeps a mask only if the condition holds.
            right, left = max(bit - past_bit, 0), max(past_bit - bit, 0)
            aligned = np.int64(np.uint64(word) >> np.uint64(right)) << left  # the tape, moved back by d
            # With `visited`, -visited covers all bits above it, and visited - 1 all bits below it.
            compared = visited | (-visited & -np.int64(right > 0)) | ((visited - 1) & -np.int64(left > 0))
            if (((aligned ^ past_word) & compared) | (current ^ past_current)) == 0:
                return SILENT, steps
    return TIMEOUT, steps
