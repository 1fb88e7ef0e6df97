"""Estimators that count which symbols came in each state:

    P(a | state) = (n_a + γ) / (n + γ A),

the mean of a Dirichlet posterior with the pseudocount γ. They differ in their states: there is only one
(Laplace, KT), it is the last k symbols (Markov), or it is the current phrase of the Lempel-Ziv parse.
"""

from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Floats, Symbols, grown
from algoprob.core.compiling import inline, kernel
from algoprob.core.errors import require_range
from algoprob.models.batched import BatchedMeasure, draw
from algoprob.models.edges import (
    NONE,
    ROOT,
    EdgeIndex,
    edge_bytes,
    edges_added,
    empty_index,
    find_or_add_edge,
    next_edge,
    with_room,
)

HIGHEST_ORDER = 32  # even in bits, longer contexts recur only in repeats, which `ppm` handles
PHRASES = -1  # in place of an order
COUNT, CHILD = range(2)  # columns: how often an edge's symbol came, and the node that it leads to


class StateTrie(NamedTuple):
    """A node for each state that has come."""

    order: int
    pseudocount: float
    history: Symbols
    totals: Cells  # for each node; `totals[NONE]` is the last node handed out
    edges: Cells  # the two columns above, for each edge


class Counting(BatchedMeasure):
    """Its states are the last `order` symbols, or PHRASES."""

    def __init__(self, alphabet_size: int, order: int, pseudocount: float) -> None:
        super().__init__(alphabet_size, contexts=max(order, 1))
        require_range("pseudocount", pseudocount, 1e-9, 10**9)
        totals, edges = np.array([ROOT, 0], np.int32), np.zeros((0, 2), np.int32)
        self._trie = StateTrie(order, float(pseudocount), np.zeros(0, np.int32), totals, edges)
        self._index, self._state, self._position = empty_index(alphabet_size), ROOT, 0

    def _bytes_for(self, count: int) -> int:
        order = self._trie.order
        nodes = (
            count // 2
            if order == PHRASES
            else sum(min(count, int(self.alphabet_size) ** k) for k in range(order + 1))
        )
        edges = nodes + min(count, nodes * self.alphabet_size)
        return 4 * (count + nodes) + edge_bytes(self._index, np.dtype("i4, i4"), nodes, edges)

    def _run(self, symbols: Symbols, seen: Floats, rows: Floats) -> None:
        self._advance(symbols, np.empty(0), seen, rows)

    def _generate(self, uniforms: Floats) -> Symbols:
        symbols = np.zeros(len(uniforms), np.int32)
        for batch in self._batches(len(symbols), table=True):
            count = len(symbols[batch])
            rows = np.zeros((count, self.alphabet_size))
            self._advance(symbols[batch], uniforms[batch], np.empty(count), rows)
        return symbols

    def _advance(self, symbols: Symbols, uniforms: Floats, seen: Floats, rows: Floats) -> None:
        old, start, visits = self._trie, self._position, len(symbols) * self._contexts
        nodes = int(old.totals[NONE]) + 1 + visits
        self._index, edge_rows = with_room(self._index, nodes, edges_added(self._index) + 2 * visits)
        history = grown(old.history, start + len(symbols))
        self._trie = StateTrie(*old[:2], history, grown(old.totals, nodes), grown(old.edges, edge_rows))
        self._state = _count(self._trie, self._index, self._state, start, symbols, uniforms, seen, rows)
        self._position += len(seen)


class Markov(Counting):
    """A Markov chain that learns its probabilities. The first `order` symbols are predicted as uniform.

    Parameters
    ----------
    alphabet_size
        How many symbols there are.
    order
        How many of the latest symbols a prediction depends on.
    pseudocount
        What is added to each count.

    Examples
    --------
    >>> Markov(2, order=1).reviewed([0, 1, 0]).predictor.distribution().tolist()
    [0.25, 0.75]
    """

    def __init__(self, alphabet_size: int, order: int = 1, pseudocount: float = 0.5) -> None:
        require_range("order", order, 0, HIGHEST_ORDER)
        super().__init__(alphabet_size, order, pseudocount)


class Laplace(Counting):
    """The rule of succession, (n_a + 1) / (n + A).

    Parameters
    ----------
    alphabet_size
        How many symbols there are.

    Examples
    --------
    >>> Laplace(2).observe([1, 1, 1]).seen.round(3).tolist()
    [0.5, 0.667, 0.75]
    """

    def __init__(self, alphabet_size: int) -> None:
        super().__init__(alphabet_size, 0, 1.0)


class KT(Counting):
    """The Krichevsky-Trofimov estimator, (n_a + 1/2) / (n + A/2).

    Parameters
    ----------
    alphabet_size
        How many symbols there are.

    Examples
    --------
    >>> KT(2).observe([1, 1, 1]).seen.round(3).tolist()
    [0.5, 0.75, 0.833]
    """

    def __init__(self, alphabet_size: int) -> None:
        super().__init__(alphabet_size, 0, 0.5)


class LZ78(Counting):
    """The parse of Ziv and Lempel (1978) as a predictor: a phrase ends at the first symbol that is new to it.

    Parameters
    ----------
    alphabet_size
        How many symbols there are.
    pseudocount
        By default 1/(A - 1), which makes all the leaves of the parse tree equally likely.

    Examples
    --------
    >>> LZ78(2).observe([0, 0, 0]).seen.round(3).tolist()
    [0.5, 0.667, 0.5]
    """

    def __init__(self, alphabet_size: int, pseudocount: float | None = None) -> None:
        default = 1 / max(alphabet_size - 1, 1)
        super().__init__(alphabet_size, PHRASES, default if pseudocount is None else pseudocount)


@kernel
def _count(
    trie: StateTrie,
    index: EdgeIndex,
    state: int,
    start: int,
    symbols: Symbols,
    uniforms: Floats,
    seen: Floats,
    rows: Floats,
) -> int:
    """Return the state after the symbols. If there are `uniforms`, the symbols are drawn with them."""
    for t in range(len(symbols)):
        total = trie.totals[state] + trie.pseudocount * index.alphabet_size
        if len(rows):
            for symbol in range(index.alphabet_size):
                rows[t, symbol] = trie.pseudocount / total
            edge, symbol = next_edge(index, state, NONE)
            while edge != NONE:
                rows[t, symbol] = (trie.edges[edge, COUNT] + trie.pseudocount) / total
                edge, symbol = next_edge(index, state, edge)
        if len(uniforms):
            symbols[t] = draw(rows[t], uniforms[t])
        if len(seen):
            trie.history[start + t] = symbols[t]
            edge = find_or_add_edge(index, state, symbols[t])
            seen[t] = (trie.edges[edge, COUNT] + trie.pseudocount) / total
            trie.edges[edge, COUNT] += 1
            trie.totals[state] += 1
            # The next state is the longer phrase, unless this one was new; or else the latest symbols.
            state = ROOT
            if trie.order == PHRASES and trie.edges[edge, COUNT] > 1:
                state = _child(trie, edge)
            for back in range(min(trie.order, start + t + 1)):
                state = _child(trie, find_or_add_edge(index, state, trie.history[start + t - back]))
    return state


@inline
def _child(trie: StateTrie, edge: int) -> int:
    if trie.edges[edge, CHILD] == NONE:
        trie.totals[NONE] += 1
        trie.edges[edge, CHILD] = trie.totals[NONE]
    child: int = trie.edges[edge, CHILD]
    return child
