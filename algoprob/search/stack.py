"""Where a compiled walk stands. It keeps its own stack, so that it can return to Python and be resumed."""

from typing import NamedTuple, Self

import numpy as np

from algoprob.core.arrays import Cells, Counts
from algoprob.core.compiling import inline
from algoprob.search.events import copy_cells
from algoprob.search.tree import Nodes, Tree

# A frame is one fork: the choices in `Menus` that are still to be tried, and the program that led there.
NEXT_CHOICE, END_OF_CHOICES, FORK_LENGTH, FORK_WEIGHT = range(4)

# Which root the walk is below, its deepest fork (-1 for none), and the leaves that it has handed back.
# Below a fork that was pooled, also the depth of that (else -1), and how far the walk is in the guide.
AT_ROOT, AT_DEPTH, ROWS_KEPT, POOLED_DEPTH, IN_GUIDE = range(5)


class Stack(NamedTuple):
    states: Cells  # [depth]: the machine's state at each fork, and one more for the tip
    frames: Counts  # [depth, NEXT_CHOICE to FORK_WEIGHT]
    place: Counts  # [AT_ROOT to IN_GUIDE]
    guide: Cells  # see pooling.py

    @classmethod
    def blank(cls, tree: Tree, guide_cells: int) -> Self:
        """Before the first root."""
        depths = tree.depth + 2
        states = np.zeros((depths, len(tree.engine.start)), np.int32)
        frames, place = np.zeros((depths, FORK_WEIGHT + 1), np.int64), np.zeros(IN_GUIDE + 1, np.int64)
        place[AT_ROOT] = place[AT_DEPTH] = place[POOLED_DEPTH] = -1
        return cls(states, frames, place, np.empty(guide_cells, np.int32))


class Tip(NamedTuple):
    """The program at the end of the branch that is being walked, and what `run` returned for it."""

    depth: int  # of the fork above it
    length: int
    weight: int  # how many programs it stands for
    event: int
    detail: int
    printed: int
    steps: int


@inline
def write_path(roots: Nodes, stack: Stack, depth: int, path: Cells) -> None:
    """The tip's program: the choices of its root, and then the one last taken at each fork."""
    copy_cells(roots.paths[stack.place[AT_ROOT]], path, 0, len(path))
    end = 0
    while path[end]:
        end += 1
    for level in range(depth + 1):
        path[end] = stack.frames[level, NEXT_CHOICE] - 1
        if path[end] != 0:  # choice 0 only resumes a state, and is no part of a program
            end += 1
