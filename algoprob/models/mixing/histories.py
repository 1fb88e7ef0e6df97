"""What has followed each context, one binary digit at a time.

A history is one byte. It stands for a count of zeros, a count of ones and the last digit. A digit shrinks the
count of the other one, so that recent digits weigh more. A slot holds the 15 histories of the binary tree
over four digits, and a hash table holds the slots.

The table grows with the input, and its size changes no prediction. At its largest it forgets rare contexts.
"""

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells
from algoprob.core.compiling import inline, kernel, unsigned, wide

Slots = NDArray[np.void]

SLOT_DIGITS = 4
SLOT = np.dtype(
    [
        ("key", "u4"),  # 0 in a free slot
        ("last", "i4"),  # the position at which the context came last
        ("visits", "u1"),
        ("histories", "u1", 2**SLOT_DIGITS - 1),
    ]
)
MOST_VISITS = 255
FEWEST_SLOTS, MOST_SLOTS = 1 << 10, 1 << 24  # 24 kB and 400 MB
FULL = 5 / 8  # of the slots; past this share, a search for a free one takes long

MOST_EVIDENCE = 40  # a count times (the other count + 1), so that all histories fit in a byte
KEPT_COUNT, SHRINKING = 2, 0.7  # what the other count has over the first is raised to the second


def after(history: tuple[int, int, int], digit: int) -> tuple[int, int, int]:
    """The zeros, the ones and the last digit, once `digit` has come."""
    own, other = history[digit] + 1, history[1 - digit]
    if other > KEPT_COUNT:
        other = KEPT_COUNT + int((other - KEPT_COUNT) ** SHRINKING)
    while own * (other + 1) > MOST_EVIDENCE:
        own, other = (own, other - 1) if other >= own else (own - 1, other)
    return (other, own, 1) if digit else (own, other, 0)


def _numbered() -> tuple[Cells, NDArray[np.uint8]]:
    """Every history that can arise, and the number of each one's two successors."""
    histories = [(0, 0, 0)]
    for history in histories:
        histories += [new for digit in (0, 1) if (new := after(history, digit)) not in histories]
    successors = [[histories.index(after(history, digit)) for digit in (0, 1)] for history in histories]
    return np.array(histories, np.int32), np.array(successors, np.uint8)


HISTORIES, SUCCESSORS = _numbered()


@inline
def home(slots: Slots, key: int) -> int:
    """Homes are in the order of the keys, so that moving to a new table reads and writes memory in order."""
    return key * len(slots) >> 32


@inline
def find(slots: Slots, key: int) -> int:
    """The key's slot, or else the free one that it would get, whose histories are empty."""
    place = home(slots, key)
    while slots[unsigned(place)]["key"] != key and slots[unsigned(place)]["key"] != 0:
        place = (place + 1) & (len(slots) - 1)
    return place


def with_more_room(slots: Slots) -> tuple[Slots, int]:
    """A table twice as large, or else one with half the visits and none that is left with 0; and its load."""
    forgets = len(slots) >= MOST_SLOTS
    new = np.zeros(len(slots) if forgets else 2 * len(slots), SLOT)
    return new, _move(slots, new, int(forgets))


@kernel
def _move(old: Slots, new: Slots, halvings: int) -> int:
    moved = 0
    for source in range(len(old)):
        if old[source]["visits"] >> halvings:
            place = find(new, wide(old[source]["key"]))
            new[place] = old[source]
            new[place]["visits"] >>= halvings
            moved += 1
    return moved
