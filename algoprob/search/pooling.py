"""Pooling: counting the last levels of the tree in a family's own, quicker way.

Most of a tree is its last few levels, and there nearly every program dies within a few steps. The walk
offers each fork to the family's `pool`. If that takes it, it counts the programs below in an array that only
the family understands, which the family books as leaves when the search ends. No count changes.

The few programs that print for long, as those that are sought do, are left to the walk. `pool` writes the way
to each in a guide, and below that fork the walk goes only those ways.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from algoprob.core.arrays import Cells, Counts, Floats, Symbols
from algoprob.core.compiling import inline

# Programs are pooled only this early in the output, by when nearly all are refuted. A pool takes the square
# of it in memory. A choice, not tuned.
POOLED_POSITIONS = 48
POOLED_ROOMS = 15  # a pooled fork has less room; with more, the walk above it would hardly take less time

# A guide has the actions of each way, and then END_OF_WAY; and after the last of them END_OF_GUIDE.
END_OF_WAY, END_OF_GUIDE = -3, -4
GUIDE_CELLS = POOLED_ROOMS << POOLED_ROOMS  # more than all the ways that such a fork can have

# (board, pool, guide, state, room) -> how many forks it counted, or 0 if it does not take this one.
PoolFunction = Callable[[Any, Counts, Cells, Cells, int], int]


class Pooler(Protocol):
    """Pools the programs that stop before they have printed all of some symbols."""

    @property
    def size(self) -> int:
        """Of a pool."""

    def board(self) -> Any:
        """What the `pool` of one walk reads and writes."""

    def book(self, pool: Counts, counts: Counts, wrong: Floats, start: int) -> None:
        """Move the pool's programs to those parts of a ledger, whose first row is for position `start`."""


class Pooling(NamedTuple):
    """What a family supplies."""

    pool: PoolFunction  # an @inline function
    pooler: Callable[[Any, Symbols], Pooler]  # from a tree's `Menus`, and the symbols


class _NoPooler:
    size = 0

    def __init__(self, menus: Any, symbols: Symbols) -> None:
        pass

    def board(self) -> int:
        return 0

    def book(self, pool: Counts, counts: Counts, wrong: Floats, start: int) -> None:
        pass


@inline
def decline(board: Any, pool: Counts, guide: Cells, state: Cells, room: int) -> int:
    return 0


NO_POOLING = Pooling(decline, _NoPooler)
