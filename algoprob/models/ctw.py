"""Context tree weighting (Willems, Shtarkov and Tjalkens, 1995).

Each context s of length 0 to D has a KT estimator, P_e(a) = (n_a + 1/2) / (n + A/2), and weighs it
against its A longer contexts: P_w(s) = P_e(s) / 2 + Π_b P_w(bs) / 2, with P_w = P_e at length D.
Zeros and then any given past stand before the sequence, as context only. With the odds
β = P_e(s) / Π_b P_w(bs), and p the prediction of the next longer context, one step is

    P_w(a) = (β P_e(a) + p(a)) / (β + 1),    then    β ← β P_e(x) / p(x)  for the symbol x that came.

A context that is new predicts 1/A, and after one symbol it has β = 1, whatever lies below it. So it
stores only its position, and becomes a node when it comes again.
"""

from abc import abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from algoprob.core.arrays import Cells, Floats, Symbols, grown
from algoprob.core.compiling import inline, kernel, unsigned
from algoprob.core.errors import require_range
from algoprob.models.batched import BatchedMeasure
from algoprob.models.ctw_sorted import can_sort, sorted_code_length
from algoprob.models.edges import (
    NONE,
    ROOT,
    SMALL_ALPHABET,
    EdgeIndex,
    edges_added,
    empty_index,
    find_or_add_edge,
    next_edge,
    with_room,
)
from algoprob.models.prefetching import prefetch

GREATEST_DEPTH = 1024  # a repeat takes this many nodes a symbol; a choice, not tuned
AHEAD = 4  # positions whose nodes are already on their way into the cache

# β = odds × HUGE ** scale. While scale is not 0, odds is beyond HUGE or 1 / HUGE, and can stand for β.
HUGE = 2.0**200
LEAF_SCALE = 1 << 30  # β is as good as infinite at length D, which makes P_w = P_e

CONTEXT_NODE = np.dtype([("odds", "f8"), ("scale", "i4"), ("total", "i4")], align=True)
# The edge (s, a) counts a after s, and leads to the context as: a node, or ~position if it came only once.
CONTEXT_EDGE = np.dtype([("count", "i4"), ("child", "i4")], align=True)


class Contexts(NamedTuple):
    """The tree, as kernels take it."""

    depth: int
    history: Symbols  # starts with the `depth` symbols of the first context, and positions count them
    nodes: NDArray[np.void]
    edges: NDArray[np.void]


class ContextTree(BatchedMeasure):
    """Keeps a node for each context of at most `depth` symbols that has come twice."""

    def __init__(self, alphabet_size: int, depth: int) -> None:
        super().__init__(alphabet_size, contexts=depth + 1)
        require_range("depth", depth, 0, GREATEST_DEPTH)
        self.depth = depth
        self._tree = Contexts(
            depth, np.zeros(depth, np.int32), np.zeros(ROOT + 1, CONTEXT_NODE), np.zeros(0, CONTEXT_EDGE)
        )
        self._tree.nodes[ROOT] = (1.0, 0, 0) if depth else (HUGE, LEAF_SCALE, 0)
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
        self._tree = tree = Contexts(
            self.depth, grown(old.history, stop), grown(old.nodes, nodes), grown(old.edges, edge_rows)
        )
        tree.history[start:stop] = symbols
        paths = np.empty((len(symbols), self.depth + 1), np.int32)
        lengths, active = np.empty((2, len(symbols)), np.int32)
        self._node_count = _find_paths(tree, self._index, self._node_count, start, paths, lengths, active)
        self._weigh(paths, lengths, seen, rows)
        self._position += len(seen)


class CTW(ContextTree):
    """The Bayes mixture of all tree sources whose contexts have at most `depth` symbols.

    Parameters
    ----------
    alphabet_size
        How many symbols there are.
    depth
        The longest context.
    past
        The symbols just before the sequence, as places in the alphabet. They are context only.

    Examples
    --------
    >>> CTW(2, depth=2).reviewed([0, 0, 1] * 4).predictor.extend(3)
    [0, 0, 1]
    >>> CTW(2, depth=1, past=[1]).observe([1, 1]).seen.tolist()
    [0.5, 0.75]
    """

    def __init__(self, alphabet_size: int, depth: int = 24, past: Iterable[int] = ()) -> None:
        super().__init__(alphabet_size, depth)
        context = self._checked(list(past))[::-1][:depth]
        self._tree.history[::-1][: len(context)] = context
        self._backlog: Symbols | None = None  # taken in, but not yet in the tree

    def code_length(self, symbols: ArrayLike) -> float:
        """The first block is scored by sorting, and enters the tree only if the model is used again."""
        fresh = self._position == self.depth and self._backlog is None
        if not (fresh and can_sort(self.alphabet_size, self.depth)):
            return super().code_length(symbols)
        self._backlog = self._checked(symbols)
        return sorted_code_length(self._backlog, self.alphabet_size, self._tree.history[: self.depth])

    def conditional(self) -> Floats:
        self._catch_up()
        return super().conditional()

    def _prepare(self, count: int) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        backlog, self._backlog = self._backlog, None
        if backlog is not None:
            self._observe(backlog, table=False)

    def _weigh(self, paths: Cells, lengths: Cells, seen: Floats, rows: Floats) -> None:
        _weigh_paths(self._tree, self._index, self._position, paths, lengths, seen, rows)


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
                _make_node(tree, index, node_count, level, ~edge["child"])
                edge["child"] = node_count
                node_count += 1
            paths[t, level], active[kept] = edge["child"], t
            _prefetch_edges(tree, index, edge["child"])
            kept += 1
        remaining = kept
    return node_count


@inline
def _prefetch_edges(tree: Contexts, index: EdgeIndex, number: int) -> None:
    if index.alphabet_size <= SMALL_ALPHABET:
        prefetch(tree.edges, number * index.alphabet_size)


@inline
def _make_node(tree: Contexts, index: EdgeIndex, number: int, level: int, position: int) -> None:
    """Make the node of a context of `level` symbols that has come once, at `position`."""
    node = tree.nodes[number]
    node["total"] = 1
    tree.edges[find_or_add_edge(index, number, tree.history[position])]["count"] = 1
    if level == tree.depth:
        node["odds"], node["scale"] = HUGE, LEAF_SCALE
    else:
        node["odds"] = 1.0
        tree.edges[find_or_add_edge(index, number, tree.history[position - level - 1])]["child"] = ~position


@kernel
def _weigh_paths(
    tree: Contexts, index: EdgeIndex, start: int, paths: Cells, lengths: Cells, seen: Floats, rows: Floats
) -> None:
    # With two symbols, learning finds the whole row on its way.
    row_is_learnt = len(rows) > 0 and len(seen) > 0 and index.alphabet_size == 2
    for t in range(len(paths)):
        path, symbol = paths[t, : lengths[t]], tree.history[start + t]
        if t + AHEAD < len(paths):
            for number in paths[t + AHEAD, : lengths[t + AHEAD]]:
                prefetch(tree.nodes, number)
                _prefetch_edges(tree, index, number)
        if len(rows) and not row_is_learnt:
            _predict(tree, index, path, rows[t])
        if len(seen):
            seen[t], others = _learn(tree, index, path, symbol)
            if row_is_learnt:
                rows[t, symbol], rows[t, 1 - symbol] = seen[t], others


@inline
def _predict(tree: Contexts, index: EdgeIndex, path: Cells, row: Floats) -> None:
    """Add the prediction to a row of zeros, touching only the symbols that each node has seen."""
    rest, for_all = 1.0, 0.0
    for number in path:
        node = tree.nodes[number]
        rest /= node["odds"] + 1
        per_count = rest * node["odds"] / (node["total"] + len(row) / 2)
        for_all += per_count / 2
        edge, symbol = next_edge(index, number, NONE)
        while edge != NONE:
            row[symbol] += per_count * tree.edges[edge]["count"]
            edge, symbol = next_edge(index, number, edge)
    for_all += rest / len(row)
    for symbol in range(len(row)):
        row[symbol] += for_all


@inline
def _learn(tree: Contexts, index: EdgeIndex, path: Cells, symbol: int) -> tuple[float, float]:
    """Count the symbol along the path. Return the probability that it had, and that of all the others."""
    half_size, probability = index.alphabet_size / 2, 1 / index.alphabet_size
    others = 1 - probability
    for level in range(len(path) - 1, -1, -1):
        number = path[unsigned(level)]
        node = tree.nodes[unsigned(number)]
        edge = tree.edges[unsigned(find_or_add_edge(index, number, symbol))]
        per_count = node["odds"] / (node["total"] + half_size)
        own = per_count * (edge["count"] + 0.5)
        odds = own / probability
        # With the reciprocal, the next level does not wait for a division.
        rest = 1 / (node["odds"] + 1)
        probability = (own + probability) * rest
        others = (per_count * (node["total"] - edge["count"] + half_size - 0.5) + others) * rest
        if odds > HUGE * HUGE or (node["scale"] < 0 and odds > 1 / HUGE):
            odds /= HUGE
            node["scale"] += 1
        elif odds < 1 / (HUGE * HUGE) or (node["scale"] > 0 and odds < HUGE):
            odds *= HUGE
            node["scale"] -= 1
        node["odds"] = odds
        node["total"] += 1
        edge["count"] += 1
    return probability, others
