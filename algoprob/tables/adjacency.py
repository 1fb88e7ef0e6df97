"""The block decomposition of a graph's adjacency matrix, which is never written out.

A block's code is the sum of the weights of its ones, so only blocks with a one need be visited: the others
are all the empty block. The same goes for a history of changes to cells. Running sums give each block's code
after each change, and then each code's count, so all the changes of the bits take the time of two sorts.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts, Floats
from algoprob.tables.flips import block_bits
from algoprob.tables.lookup import Lookup
from algoprob.tables.partition import Blocks, Codes, Layout, Tally


class Adjacency(NamedTuple):
    side: int  # the number of nodes
    rows: Counts  # of each one
    columns: Counts
    owners: Counts  # the edge that each one stands for

    @classmethod
    def of(cls, side: int, edges: Counts, directed: bool) -> "Adjacency":
        (mirrored,) = ((edges[:, 0] != edges[:, 1]) & (not directed)).nonzero()
        rows, columns = np.vstack([edges, edges[mirrored, ::-1]]).T
        return cls(side, rows, columns, np.concatenate([np.arange(len(edges)), mirrored]))

    def tallies(self, layout: Layout, size: int) -> list[Tally]:
        return [self._tally(group, size) for group in layout.cut((self.side, self.side))]

    def _tally(self, group: Blocks, size: int) -> Tally:
        _, blocks, weights = _covered(group, self.rows, self.columns, size)
        order = blocks.argsort()
        codes = np.add.reduceat(weights[order], _starts(blocks[order]))
        distinct, counts = np.unique(codes, return_counts=True)
        if empty := group.number - len(codes):
            return group, np.insert(distinct, 0, 0), np.insert(counts, 0, empty)
        return group, distinct, counts

    def edge_effects(self, layout: Layout, lookup: Lookup) -> Floats:
        """The change in bits from removing each edge. All come at time 0, and each then goes and returns."""
        going = 2 * self.owners + 1
        history = [
            Change(np.zeros_like(going), self.rows, self.columns, 1),
            Change(going, self.rows, self.columns, -1),
            Change(going + 1, self.rows, self.columns, 1),
        ]
        return _steps(history, int(going.max(initial=-1)) + 2, self.side, layout, lookup)[1::2]

    def bits_without_nodes(self, layout: Layout, lookup: Lookup) -> Floats:
        """The bits once each node has gone, with its row and column. Time k is the matrix without node k.

        Later nodes move up by one, which cuts every block anew. But a one moves only when the time passes
        its row or its column, so it has three places in all.
        """
        early, late = np.minimum(self.rows, self.columns), np.maximum(self.rows, self.columns)
        history = []
        for start, stop in ((0 * early, early), (early + 1, late), (late + 1, 0 * late + self.side)):
            lasts = start < stop
            rows, columns = ((own - (own >= stop))[lasts] for own in (self.rows, self.columns))
            history += [Change(start[lasts], rows, columns, 1), Change(stop[lasts], rows, columns, -1)]
        return _steps(history, self.side + 1, self.side - 1, layout, lookup).cumsum()[:-1]


class Change(NamedTuple):
    """Ones that come (1) or go (-1), each at its time."""

    times: Counts
    rows: Counts
    columns: Counts
    sign: int


def _steps(history: list[Change], duration: int, side: int, layout: Layout, lookup: Lookup) -> Floats:
    """The bits at time 0 of a matrix that was empty before, and then their change at each later time."""
    steps = np.zeros(duration)
    for group in layout.cut((side, side)):
        times, old, new = _rewritten_blocks(history, group, lookup.size)
        # Each change takes a block from one code's count, and gives it to another's.
        codes = np.column_stack([old, new]).ravel().astype(np.min_scalar_type(lookup.size**group.cells - 1))
        gains = np.tile(np.array([-1, 1], np.int8), len(times))
        counts = _running_sums(codes, gains) + group.number * (codes == 0)
        costs = lookup.costs(group.shape)
        change = block_bits(counts, values := costs[codes]) - block_bits(counts - gains, values)
        steps += np.bincount(times, change[::2] + change[1::2], duration)
        steps[0] += costs[np.zeros(1, int)].item() + np.log2(group.number)
    return steps


def _rewritten_blocks(history: list[Change], group: Blocks, size: int) -> tuple[Counts, Codes, Codes]:
    """In the order of time: when a block changes, its code before, and its code after."""
    parts = []
    # Within one time, ones go before others come, so that no cell ever holds two.
    for change in sorted(history, key=lambda change: change.sign):
        cells, blocks, weights = _covered(group, change.rows, change.columns, size)
        parts.append((change.times[cells], blocks, change.sign * weights))
    times, blocks, moves = map(np.concatenate, zip(*parts, strict=True))
    order = times.argsort(kind="stable")
    new = _running_sums(blocks[order], moves := moves[order])
    return times[order], new - moves, new


def _covered(group: Blocks, rows: Counts, columns: Counts, size: int) -> tuple[Counts, Counts, Codes]:
    """For each block over each cell: the cell's place in the list, the block, and the cell's weight in it."""
    (later,) = ((rows >= group.down.start) & (columns >= group.across.start)).nonzero()
    blocks, weights = group.covering(rows[later], columns[later], size)
    covers = weights.nonzero()
    return later[covers[0]], blocks[covers], weights[covers]


def _starts(keys: NDArray[Any]) -> Counts:
    """Of each run of equal keys."""
    return np.flatnonzero(np.concatenate([np.ones(min(len(keys), 1), bool), keys[1:] != keys[:-1]]))


def _running_sums(keys: NDArray[Any], values: NDArray[Any]) -> NDArray[Any]:
    """For each value, its sum with the earlier ones that have its key."""
    order = keys.argsort(kind="stable")
    values, starts = values[order], _starts(keys[order])
    totals = values.cumsum()
    sums = np.empty_like(totals)
    sums[order] = totals - np.repeat(totals[starts] - values[starts], np.diff(starts, append=len(keys)))
    return sums


def node_orders(side: int, edges: Counts) -> Iterator[Counts]:
    """The given order, two that gather the ones and so suit large graphs, and then random ones for ever."""
    yield np.arange(side)
    degrees = np.bincount(edges.ravel(), minlength=side)
    yield (-degrees).argsort(kind="stable")
    yield _breadth_first(edges, degrees)
    chance = np.random.default_rng(0)
    while True:
        yield chance.permutation(side)


def _breadth_first(edges: Counts, degrees: Counts) -> Counts:
    """Cuthill and McKee's order: from a node of least degree, and taking neighbours by rising degree."""
    ends, others = edges.ravel(), edges[:, ::-1].ravel()
    neighbours = others[np.lexsort((others, degrees[others], ends))].tolist()
    starts, is_seen, order = [0, *degrees.cumsum().tolist()], [False] * len(degrees), []
    for root in degrees.argsort(kind="stable").tolist():
        if is_seen[root]:
            continue
        is_seen[root], queue = True, [root]
        for node in queue:
            for other in neighbours[starts[node] : starts[node + 1]]:
                if not is_seen[other]:
                    is_seen[other] = True
                    queue.append(other)
        order += queue
    return np.array(order)
