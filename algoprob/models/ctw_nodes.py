"""The nodes of a context tree whose paths are compressed.

A run of k contexts, each one symbol longer than the last, that have all come at the same positions is one
node. They have the same P_e, so the shortest has

    P_w = (1 - 2^-k) P_e + 2^-k Π,  and the odds  β = (2^k - 1) P_e / Π,

where Π is the product of P_w over the children of the longest. A context that has come once needs no node,
since it has P_w = 1/A whatever lies below it. So n symbols make at most n nodes.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts, Symbols
from algoprob.core.compiling import inline, unsigned
from algoprob.models.edges import NONE

GREATEST_DEPTH = 1024  # a choice, not tuned
LOG_RUN_ODDS = np.array([-math.inf] + [math.log2(2**k - 1) for k in range(1, GREATEST_DEPTH + 2)])

LEAF_SCALE = 1 << 30  # β is as good as infinite at length D, which makes P_w = P_e

# `length` is that of the node's longest context, and `position` is one at which that came.
NODE = np.dtype([("odds", "f8"), ("scale", "i4"), ("total", "i4"), ("length", "i4"), ("position", "i4")])
# The edge (s, a) counts a after s, and leads to the context as: a node, or ~position if it came only once.
EDGE = np.dtype([("count", "i4"), ("child", "i4")])


class ContextTree(NamedTuple):
    """The first positions are those of `keys`, if a block was taken in by sorting. The rest are `history`."""

    depth: int
    width: int  # of a symbol in a key, in bits
    keys: Counts  # the digits of each, from the top, are a context read backwards and then its symbol
    history: Symbols  # starts with the `depth` symbols of a context
    nodes: NDArray[np.void]  # the `total` of node NONE is the number of the newest
    edges: NDArray[np.void]


@inline
def symbol_at(tree: ContextTree, position: int, back: int) -> int:
    """The one that came `back` places before the position, for up to `depth` places."""
    if position >= len(tree.keys):
        return tree.history[unsigned(position - len(tree.keys) - back)]  # type: ignore[no-any-return]
    shift = tree.width * (tree.depth + 1 - back) if back else 0
    return tree.keys[unsigned(position)] >> shift & (1 << tree.width) - 1  # type: ignore[no-any-return]


@inline
def new_node(tree: ContextTree) -> int:
    tree.nodes[NONE]["total"] += 1
    return tree.nodes[NONE]["total"]  # type: ignore[no-any-return]
