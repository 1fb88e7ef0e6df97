"""A proof, from its table alone, that a two-symbol machine on a tape never reaches its last unset entry.

A head that turns round reads what it wrote one step before. Otherwise it may read anything. So let a
situation be a state, the symbol under the head, and the writing and the move that came just before. Working
back from the goal gives every situation from which it might be reached. That spares a third of the steps.

A set of situations is a word. Its bit 8 × state + 4 × written + 2 × rightward + read stands for one.
"""

from typing import Any

import numpy as np

from algoprob.core.compiling import inline, unsigned, wide
from algoprob.families.rado.lanes import FLIP_SHIFT, MOVE_MASK, STATE_SHIFT, STILL, down

READING_ZERO = 0b01010101  # the situations of state 0 with a 0 under the head


def leads_to(byte: Any, read: Any) -> Any:
    """Where entries lead in a set of situations: to two bits, for a 0 and for a 1 under the head."""
    written, rightward = ((byte >> FLIP_SHIFT) & 1) ^ read, (byte & MOVE_MASK) > STILL
    return 8 * (byte >> STATE_SHIFT) + 4 * written + 2 * rightward


def _situations_before() -> Any:
    """[read, byte, the symbols wanted next]: those of its state's situations in which an entry serves."""
    read, byte, wanted, written, rightward = np.indices((2, 256, 4, 2, 2))
    turns = rightward != ((byte & MOVE_MASK) > STILL)
    is_unset = (byte & MOVE_MASK) == STILL
    serves = np.where(turns, (wanted >> written) & 1, wanted > 0) | is_unset
    return (serves << (4 * written + 2 * rightward + read)).sum(axis=(3, 4)).astype(np.uint8)


_LEADS_TO = leads_to(np.arange(256), np.arange(2)[:, np.newaxis]).astype(np.uint8)
_BEFORE = _situations_before()


@inline
def hopeful(on_zero: int, on_one: int, awaited: int, entries: int) -> int:
    """The situations from which an unset entry may be reached, with no further use of the `awaited` one."""
    state, read = awaited >> 1, awaited & 1
    found, before, allowed = 0, -1, ~(READING_ZERO << (8 * state + read))
    while found != before:
        before = found
        for shift in range(4 * entries - 8, -8, -8):  # later states tend to be nearer the goal
            situations = _step_back(down(on_zero, shift), 0, found)
            situations |= _step_back(down(on_one, shift), 1, found)
            found |= (situations << shift) & allowed
    return found


@inline
def _step_back(table: int, read: int, found: int) -> int:
    """The situations in which the entry in the lowest byte of `table` leads to one that is `found`."""
    byte = unsigned(table & 0xFF)
    return wide(_BEFORE[read, byte, unsigned(down(found, _LEADS_TO[read, byte]) & 3)])
