"""A tree with a node for each context that has come twice, for models whose paths cannot be compressed."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells, Floats, Symbols, grown
from algoprob.core.compiling import kernel
from algoprob.models.batched import BatchedMeasure
from algoprob.models.ctw_nodes import EDGE
from algoprob.models.edges import NONE, ROOT, EdgeIndex, edges_added, empty_index, find_or_add_edge, with_room


class Contexts(NamedTuple):
    """The tree, as kernels take it. A node's edges count only the symbol that came when it was new."""

    depth: int
    history: Symbols  # starts with the `depth` symbols of the first context, and positions count them
    edges: NDArray[np.void]


class ContextModel(BatchedMeasure):
    """Its contexts have at most `depth` symbols."""

    def __init__(self, alphabet_size: int, depth: int) -> None:
        super().__init__(alphabet_size, contexts=depth + 1)
        self.depth = depth
        self._tree = Contexts(depth, np.zeros(depth, np.int32), np.zeros(0, EDGE))
        self._index = empty_index(alphabet_size)
        self._node_count = ROOT + 1
        self._position = depth

    @abstractmethod
    def _weigh(self, paths: Cells, lengths: Cells, seen: Floats, rows: Floats) -> None:
        """`_run`, given the nodes of each position's contexts."""

    def _run(self, symbols: Symbols, seen: Floats, rows: Floats) -> None:
        start, stop = self._position, self._position + len(symbols)
        visits = len(symbols) * (self.depth + 1)
        # A visit adds at most one node with its two edges, a child edge and a count.
        nodes = self._node_count + visits
        self._index, edge_rows = with_room(self._index, nodes, edges_added(self._index) + 4 * visits)
        old = self._tree
        self._tree = tree = Contexts(self.depth, grown(old.history, stop), grown(old.edges, edge_rows))
        tree.history[start:stop] = symbols
        paths = np.empty((len(symbols), self.depth + 1), np.int32)
        lengths, active = np.empty((2, len(symbols)), np.int32)
        self._node_count = _find_paths(tree, self._index, self._node_count, start, paths, lengths, active)
        self._weigh(paths, lengths, seen, rows)
        self._position += len(seen)


@kernel
def _find_paths(
    tree: Contexts, index: EdgeIndex, node_count: int, start: int, paths: Cells, lengths: Cells, active: Cells
) -> int:
    """List the nodes of each position's contexts, shortest first, and return the new number of nodes.

    All positions go down one level at a time, so that their cache misses overlap.
    """
    remaining = len(active)
    for t in range(remaining):
        paths[t, 0], lengths[t], active[t] = ROOT, tree.depth + 1, t
    for level in range(1, tree.depth + 1):
        kept = 0
        for slot in range(remaining):
            t = active[slot]
            edge = tree.edges[find_or_add_edge(index, paths[t, level - 1], tree.history[start + t - level])]
            if edge["child"] <= NONE:
                # `conditional` may have left this very position here.
                if edge["child"] == NONE or ~edge["child"] == start + t:
                    edge["child"], lengths[t] = ~(start + t), level
                    continue
                first = ~edge["child"]
                tree.edges[find_or_add_edge(index, node_count, tree.history[first])]["count"] = 1
                if level < tree.depth:
                    longer = find_or_add_edge(index, node_count, tree.history[first - level - 1])
                    tree.edges[longer]["child"] = ~first
                edge["child"] = node_count
                node_count += 1
            paths[t, level], active[kept] = edge["child"], t
            kept += 1
        remaining = kept
    return node_count
