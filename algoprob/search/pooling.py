"""Pooling: walking the last levels of the tree once for many programs.

Most of a tree is its last few levels. There a family may know that three small numbers settle all that a
program can still do: the symbols it has printed, one detail of its state, and the room left in the length
budget. Its `run` then returns POOLED in place of CHOOSE, and the walk only counts the program under that
triple. Afterwards one stand-in is walked for each triple, with the count as its weight. No count changes.
"""

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.compiling import inline, unsigned
from algoprob.search.events import POOLED_ROOMS
from algoprob.search.tree import Nodes, Tree

# Programs are pooled only this early in the output, by when nearly all are refuted. A ledger's pools take
# the square of it in memory. A choice, not tuned.
POOLED_POSITIONS = 48


def blank_pool(positions: int) -> Counts:
    """[printed, detail, room]: how many programs were pooled."""
    return np.zeros((positions, positions, POOLED_ROOMS), np.int64)


@inline
def add_to_pool(pool: Counts, printed: int, detail: int, room: int, weight: int) -> None:
    pool[unsigned(printed), unsigned(detail), unsigned(room)] += weight


def stand_ins(tree: Tree, pool: Counts) -> Nodes:
    """One node for each triple that occurred, weighted by how many programs had it."""
    assert tree.engine.stand_ins
    printed, details, rooms = np.nonzero(pool)
    nodes = tree.root(count=len(rooms))
    tree.engine.stand_ins(nodes.states, printed, details, rooms)
    nodes.lengths[:] = tree.machine.max_length - rooms
    return nodes._replace(weights=pool[printed, details, rooms])
