"""Context tree weighting (Willems, Shtarkov and Tjalkens, 1995).

Each context s of length 0 to D has a KT estimator, P_e(a) = (n_a + 1/2) / (n + A/2), and weighs it
against its A longer contexts: P_w(s) = P_e(s) / 2 + Π_b P_w(bs) / 2, with P_w = P_e at length D.
Zeros and then any given past stand before the sequence, as context only. With the odds
β = P_e(s) / Π_b P_w(bs), and p the prediction of the next longer context, one step is

    P_w(a) = (β P_e(a) + p(a)) / (β + 1),    then    β ← β P_e(x) / p(x)  for the symbol x that came.

The same step serves a node that stands for a run of contexts: see `ctw_nodes`.
"""

import math
from collections.abc import Iterable

import numpy as np

from algoprob.core.arrays import Cells, Floats, Symbols, grown
from algoprob.core.compiling import inline, kernel, unsigned
from algoprob.core.errors import require_range
from algoprob.core.predictor import Found
from algoprob.models.batched import BatchedMeasure
from algoprob.models.ctw_nodes import (
    EDGE,
    GREATEST_DEPTH,
    LEAF_SCALE,
    LOG_RUN_ODDS,
    NODE,
    ContextTree,
    new_node,
    symbol_at,
)
from algoprob.models.ctw_sorted import can_sort, folded, sorted_keys
from algoprob.models.edges import (
    NONE,
    ROOT,
    SMALL_ALPHABET,
    EdgeIndex,
    edge_bytes,
    edges_added,
    empty_index,
    find_edge,
    find_or_add_edge,
    next_edge,
    with_room,
)
from algoprob.models.odds import HUGE, HUGE_BITS, log_one_plus, rescaled, scaled
from algoprob.models.prefetching import prefetch

SCOUTS = 64  # positions whose nodes are fetched into the cache together
USUAL_EDGES = 5  # that a symbol of a large alphabet adds; text takes about 3, and random input up to 5


class CTW(BatchedMeasure):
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
        super().__init__(alphabet_size, contexts=depth + 1)
        require_range("depth", depth, 0, GREATEST_DEPTH)
        self.depth = depth
        history, nodes = np.zeros(depth, np.int32), np.zeros(ROOT + 1, NODE)
        context = self._checked(list(past))[::-1][:depth]
        history[::-1][: len(context)] = context
        nodes["total"][NONE] = ROOT
        nodes["odds"][ROOT], nodes["scale"][ROOT] = (1.0, 0) if depth else (HUGE, LEAF_SCALE)
        width, no_keys = (alphabet_size - 1).bit_length(), np.zeros(0, np.int64)
        self._tree = ContextTree(depth, width, no_keys, history, nodes, np.zeros(0, EDGE))
        self._index = empty_index(alphabet_size)
        self._end = depth  # of the history
        self._backlog: Symbols | None = None  # taken in, but not yet in the tree

    def _bytes_for(self, count: int) -> int:
        nodes = min(count, 2 * int(self.alphabet_size) ** self.depth)
        edges = edge_bytes(self._index, EDGE, nodes, self._usual_edges(count))
        return 12 * count + NODE.itemsize * nodes + edges  # a key takes 8 bytes, and a symbol 4

    def _code_length(self, symbols: Symbols) -> float:
        """The first block is scored by sorting, and enters the tree only if the model is used again."""
        if not self._can_sort():
            return super()._code_length(symbols)
        self._backlog = symbols
        keys = sorted_keys(self._tree, self._backlog)
        return folded(self._tree._replace(keys=keys), self.alphabet_size, builds=False)

    def conditional(self) -> Floats:
        self._prepare(1)
        return super().conditional()

    def _reviewed(self, symbols: Symbols) -> Found:
        """It will be asked what comes next, so one sort serves for the tree too."""
        return Found(self, -self._load(symbols)) if self._can_load() else super()._reviewed(symbols)

    def _reserve(self, count: int) -> None:
        self._prepare(count)
        self._make_room(count, self._usual_edges(count))

    def _usual_edges(self, count: int) -> int:
        return min(USUAL_EDGES * count, 4 * int(self.alphabet_size) ** (self.depth + 1))

    def _can_sort(self) -> bool:
        is_fresh = not self._tree.nodes["total"][ROOT] and self._backlog is None
        return is_fresh and can_sort(self._tree)

    def _can_load(self) -> bool:
        return self.alphabet_size <= SMALL_ALPHABET and self._can_sort()

    def _load(self, symbols: Symbols) -> float:
        """Build the tree of the first block by sorting, and return the block's code length."""
        self.reserve(len(symbols))
        self._make_room(len(symbols))
        keys = sorted_keys(self._tree, symbols)
        context = np.concatenate([self._tree.history[: self.depth], symbols])[len(symbols) :].copy()
        self._tree = self._tree._replace(keys=keys, history=context)
        return folded(self._tree, self.alphabet_size, builds=True)

    def _prepare(self, count: int) -> None:
        backlog, self._backlog = self._backlog, None
        if backlog is not None and self._can_load():
            self._load(backlog)
        elif backlog is not None:
            self._observe(backlog, table=False)
        self._make_room(count)
        if self._end + count > len(self._tree.history):
            self._tree = self._tree._replace(history=grown(self._tree.history, self._end + count))

    def _make_room(self, count: int, edges: int = 0) -> None:
        """A symbol adds at most one node."""
        old = self._tree
        nodes = int(old.nodes["total"][NONE]) + 1 + count
        self._index, rows = with_room(self._index, nodes, edges_added(self._index) + edges)
        if nodes > len(old.nodes) or rows > len(old.edges):
            self._tree = old._replace(nodes=grown(old.nodes, nodes), edges=grown(old.edges, rows))

    def _run(self, symbols: Symbols, seen: Floats, rows: Floats) -> None:
        start, done = self._end, 0
        self._tree.history[start : start + len(symbols)] = symbols
        path, scouts = np.empty(self.depth + 1, np.int32), np.empty(SCOUTS, np.int32)
        while done < len(symbols):
            # The most edges that one symbol adds: counts along its path, and those of a new node.
            most = self.depth + 3 + min(self.alphabet_size, start + len(symbols))
            if self.alphabet_size > SMALL_ALPHABET:
                self._make_room(0, most + len(symbols))
            done += _read(self._tree, self._index, start + done, most, path, scouts, seen[done:], rows[done:])
        self._end += len(seen)


@kernel
def _read(
    tree: ContextTree,
    index: EdgeIndex,
    start: int,
    most_edges: int,
    path: Cells,
    scouts: Cells,
    seen: Floats,
    rows: Floats,
) -> int:
    """Go on from `start` in the history while there is room for edges. Returns how many symbols it read."""
    count = max(len(seen), len(rows))
    # With two symbols, learning finds the whole row on its way.
    row_is_learnt = len(rows) > 0 and len(seen) > 0 and index.alphabet_size == 2
    for t in range(count):
        if index.alphabet_size > SMALL_ALPHABET and index.firsts[NONE] + most_edges >= len(tree.edges):
            return t
        if t % SCOUTS == 0:
            _scout(tree, index, start + t, scouts[: count - t])
        own, symbol = path[: _find_path(tree, index, start + t, path)], tree.history[start + t]
        if len(rows) and not row_is_learnt:
            _predict(tree, index, own, rows[t])
        if len(seen):
            seen[t], others = _learn(tree, index, own, symbol)
            if row_is_learnt:
                rows[t, symbol], rows[t, 1 - symbol] = seen[t], others
    return count


@inline
def _scout(tree: ContextTree, index: EdgeIndex, start: int, scouts: Cells) -> None:
    """The next positions go down the tree side by side, so that their cache misses overlap."""
    for slot in range(len(scouts)):
        scouts[slot] = ROOT
    moved = True
    while moved:
        moved = False
        for slot in range(len(scouts)):
            number = scouts[slot]
            length = tree.nodes[unsigned(number)]["length"] if number > NONE else tree.depth
            if length < tree.depth:
                row = find_edge(index, number, tree.history[unsigned(start + slot - length - 1)])
                child = tree.edges[unsigned(row)]["child"]
                scouts[slot], moved = child, True
                if child > NONE:
                    prefetch(tree.nodes, child)
                    prefetch(tree.edges, child * index.alphabet_size)
                else:
                    prefetch(tree.history, ~child - len(tree.keys) - length)


@inline
def _find_path(tree: ContextTree, index: EdgeIndex, now: int, path: Cells) -> int:
    """List the nodes of the contexts at a place in the history, shortest first. Returns their number."""
    position, number, length, count = len(tree.keys) + now, ROOT, 0, 0
    while True:
        path[unsigned(count)] = number
        count += 1
        if length == tree.depth:
            return count
        above, length = length, length + 1
        edge = tree.edges[unsigned(find_or_add_edge(index, number, tree.history[unsigned(now - length)]))]
        number = edge["child"]
        if number == NONE or ~number == position:  # `conditional` may have left this very position here
            edge["child"] = ~position
            return count
        other, longest = ~number, tree.depth
        if number > NONE:
            other, longest = tree.nodes[unsigned(number)]["position"], tree.nodes[unsigned(number)]["length"]
        while length < longest and symbol_at(tree, other, length + 1) == tree.history[now - length - 1]:
            length += 1
        if number < NONE or length < longest:
            number = edge["child"] = _split(tree, index, number, other, above, length)


@inline
def _split(tree: ContextTree, index: EdgeIndex, child: int, position: int, above: int, length: int) -> int:
    """A new node for the child's contexts of up to `length` symbols. Its parent's have `above` symbols."""
    number = new_node(tree)
    node, log_ratio = tree.nodes[number], 0.0  # log2(P_e / Π)
    node["length"], node["position"] = length, position
    if child < NONE:
        node["total"] = tree.edges[find_or_add_edge(index, number, symbol_at(tree, position, 0))]["count"] = 1
    else:
        lower = tree.nodes[child]
        node["total"] = lower["total"]
        row, symbol = next_edge(index, child, NONE)
        while row != NONE:
            if tree.edges[row]["count"]:
                tree.edges[find_or_add_edge(index, number, symbol)]["count"] = tree.edges[row]["count"]
            row, symbol = next_edge(index, child, row)
        if lower["length"] < tree.depth:
            left = lower["length"] - length
            log_ratio = math.log2(lower["odds"]) + HUGE_BITS * lower["scale"]
            log_ratio -= LOG_RUN_ODDS[lower["length"] - above]
            lower["odds"], lower["scale"] = scaled(log_ratio + LOG_RUN_ODDS[left])
            log_ratio += left - log_one_plus(lower["odds"], lower["scale"])  # P_w = 2^-left Π (1 + β)
    if length == tree.depth:
        node["odds"], node["scale"] = HUGE, LEAF_SCALE
    else:
        node["odds"], node["scale"] = scaled(log_ratio + LOG_RUN_ODDS[length - above])
        tree.edges[find_or_add_edge(index, number, symbol_at(tree, position, length + 1))]["child"] = child
    return number


@inline
def _predict(tree: ContextTree, index: EdgeIndex, path: Cells, row: Floats) -> None:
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
def _learn(tree: ContextTree, index: EdgeIndex, path: Cells, symbol: int) -> tuple[float, float]:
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
        node["odds"], node["scale"] = rescaled(odds, node["scale"])
        node["total"] += 1
        edge["count"] += 1
    return probability, others
