"""Prediction by partial matching, with contexts of any length.

The contexts of the next symbol are a chain of states in the sequence's suffix automaton. Starting from
the uniform distribution, each state refines the prediction p of the next shorter one:

    P(a) = (c_a - d t_a + (α + d Σt) p(a)) / (Σc + α).

This is the sequence memoizer's form of Kneser-Ney smoothing (Wood et al., 2009), with a soft update
exclusion. A symbol adds 1 to its count c in the longest context. The share of its probability that came
from p is added to t, and only that share is passed on to be counted in the next shorter context.

log α and logit d are sums of weights, one for each feature of the state. AdaGrad learns them from the
code length as the sequence is read, so the model trusts repeats in text and ignores them in coin flips.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells, Counts, Floats, Symbols
from algoprob.core.compiling import floor_log2, inline, kernel, unsigned
from algoprob.core.errors import require_range
from algoprob.models.batched import BatchedMeasure
from algoprob.models.edges import NONE, ROOT, EdgeIndex, empty_index, find_edge, next_edge
from algoprob.models.suffixes import (
    NEWEST_STATE,
    Automaton,
    add_counts,
    append,
    automaton_bytes,
    empty_automaton,
    fetch,
    longest_context,
    spelled_out,
    with_room_for,
)

UNIFORM_SHARE = 2.0**-24  # of every prediction, so that no symbol costs more than 24 + log2 A bits
LARGEST_LOGIT = 20.0  # keeps α above 0 and d below 1
FIRST_SQUARES = 0.1  # AdaGrad's starting sums, which damp the first steps
FETCHED_LINKS = 8  # the longest, whose targets are the next contexts; shorter ones are in the cache anyway

# A state's features: the size classes of its longest context, of its number of contexts and of its number
# of different symbols. Each has two tables of weights; a flag of the state picks one.
LENGTH, SPAN, DISTINCT = range(3)
FEATURES, CLASSES = 3, 16
LOG_CONCENTRATION, LOGIT_DISCOUNT = range(2)

LINK = np.dtype(
    [
        ("state", "i4"),
        ("edge", "i4"),  # of the symbol that came
        ("features", "i4", FEATURES),  # rows of the weights
        ("concentration", "f8"),
        ("discount", "f8"),
        ("per_count", "f8"),  # 1 / (Σc + α)
        ("escape", "f8"),  # the weight of p
        ("below", "f8"),  # p of the symbol that came
    ],
    align=True,
)


class Smoothing(NamedTuple):
    learning_rate: float
    weights: Floats
    squares: Floats  # each weight's sum of squared gradients
    chain: NDArray[np.void]  # the current contexts, longest first


class Backoff(NamedTuple):
    """PPM when it has stopped learning. A symbol has its edge's chance, or else escapes to `shorter`."""

    automaton: Automaton
    edge_index: EdgeIndex
    chances: Floats  # for each edge
    escapes: Floats  # for each state
    ends: Cells  # for each state, a position that follows its contexts


def first_weights(alphabet_size: int) -> Floats:
    """A state starts out trusted if it spans many contexts, has seen one symbol only, or A is large.

    The numbers were tuned on the data that docs/models.md names.
    """
    weights, size = np.zeros((FEATURES, 2, CLASSES, 2)), np.arange(CLASSES)
    weights[LENGTH] = np.outer(size, [0.2, 0.4]) + [2.5 / math.log2(alphabet_size), 1.0]
    weights[LENGTH, 1, :, LOG_CONCENTRATION] -= 1.0
    weights[SPAN] = np.outer(size, [-0.6, -0.7])
    return weights.reshape(-1, 2)


class PPM(BatchedMeasure):
    """Blends the longest `contexts` states of the chain; this cap keeps the cost linear on repeats."""

    def __init__(self, alphabet_size: int, contexts: int = 32, learning_rate: float = 0.3) -> None:
        super().__init__(alphabet_size, contexts)
        require_range("contexts", contexts, 1, 1024)
        require_range("learning_rate", learning_rate, 0, 1)
        weights = first_weights(alphabet_size)
        squares = np.full(weights.shape, FIRST_SQUARES)
        self._smoothing = Smoothing(float(learning_rate), weights, squares, np.zeros(contexts, LINK))
        self._automaton, self._index = empty_automaton(), empty_index(alphabet_size)

    def _bytes_for(self, count: int) -> int:
        return automaton_bytes(self._index, count)

    def _prepare(self, count: int) -> None:
        self._automaton, self._index = with_room_for(self._automaton, self._index, count)

    def _run(self, symbols: Symbols, seen: Floats, rows: Floats) -> None:
        _read(self._automaton, self._index, self._smoothing, symbols, seen, rows)

    def backoff(self) -> Backoff:
        """What it has learnt, which uses it up. Each state is weighed as if it were the longest."""
        automaton, index = spelled_out(self._automaton, self._index)
        states = automaton.states[: automaton.marks[NEWEST_STATE] + 1]
        chances, escapes = np.zeros(len(automaton.edges)), np.zeros(len(states))
        tables = Backoff(automaton, index, chances, escapes, states["length"].copy())
        _fill_backoff(tables, self._smoothing, states["length"][ROOT:].argsort() + ROOT)
        return tables


@kernel
def _fill_backoff(tables: Backoff, smoothing: Smoothing, shortest_first: Counts) -> None:
    automaton, index, link = tables.automaton, tables.edge_index, smoothing.chain[0]
    for number in shortest_first:
        _fill_link(automaton, smoothing, link, number, True)
        tables.escapes[number], shorter = link["escape"], automaton.states[number]["shorter"]
        edge, symbol = next_edge(index, number, NONE)
        while edge != NONE:
            below = 1 / index.alphabet_size
            if shorter != NONE:
                below = tables.chances[find_edge(index, shorter, symbol)]
            tables.chances[edge] = _own_mass(link, automaton.edges[edge]) + link["escape"] * below
            edge, symbol = next_edge(index, number, edge)
    # A state with no longer one is a prefix, and ends at its length. It hands that end to the shorter ones.
    for number in shortest_first[::-1]:
        tables.ends[automaton.states[number]["shorter"]] = tables.ends[number]


@kernel
def _read(
    automaton: Automaton, index: EdgeIndex, smoothing: Smoothing, symbols: Symbols, seen: Floats, rows: Floats
) -> None:
    for t in range(len(symbols)):
        chain = smoothing.chain[: _follow_chain(automaton, smoothing)]
        if len(rows):
            _predict(automaton, index, chain, rows[t])
        if len(seen):
            seen[t] = _learn(automaton, index, smoothing, chain, symbols[t])
            append(automaton, index, symbols[t])


@inline
def _size_class(size: int) -> int:
    """0, 1, 2, 3, and then two classes for each doubling."""
    doublings = floor_log2(size | 2) - 1
    return min(2 * doublings + (size >> doublings), CLASSES - 1)


@inline
def _follow_chain(automaton: Automaton, smoothing: Smoothing) -> int:
    """Fill the chain with the longest contexts that have come before, and return their number."""
    states, links = automaton.states, 0
    number = longest_context(automaton)
    while number != NONE and links < len(smoothing.chain):
        _fill_link(automaton, smoothing, smoothing.chain[links], number, links == 0)
        number = states[unsigned(number)]["shorter"]
        links += 1
    return links


@inline
def _fill_link(automaton: Automaton, smoothing: Smoothing, link: np.void, number: int, longest: bool) -> None:
    state, features = automaton.states[unsigned(number)], link["features"]
    span, certain = (
        state["length"] - automaton.states[unsigned(state["shorter"])]["length"],
        state["distinct"] == 1,
    )
    features[LENGTH] = (2 * LENGTH + certain) * CLASSES + _size_class(state["length"])
    features[SPAN] = (2 * SPAN + certain) * CLASSES + _size_class(span)
    features[DISTINCT] = (2 * DISTINCT + longest) * CLASSES + _size_class(state["distinct"])
    link["state"] = number
    link["concentration"] = math.exp(_total(smoothing.weights, features, LOG_CONCENTRATION))
    link["discount"] = 1 / (1 + math.exp(-_total(smoothing.weights, features, LOGIT_DISCOUNT)))
    link["per_count"] = 1 / (state["count"] + link["concentration"])
    link["escape"] = (link["concentration"] + link["discount"] * state["passed"]) * link["per_count"]


@inline
def _total(weights: Floats, features: Cells, column: int) -> float:
    total = 0.0
    for feature in range(FEATURES):
        total += weights[unsigned(features[feature]), column]
    return min(max(total, -LARGEST_LOGIT), LARGEST_LOGIT)


@inline
def _own_mass(link: np.void, edge: np.void) -> float:
    """The part of a symbol's probability that does not come from shorter contexts."""
    mass: float = (edge["count"] - link["discount"] * edge["passed"]) * link["per_count"]
    return mass


@inline
def _predict(automaton: Automaton, index: EdgeIndex, chain: NDArray[np.void], row: Floats) -> None:
    """Add the prediction to a row of zeros, touching only the symbols that each state has seen."""
    rest = 1 - UNIFORM_SHARE
    for level in range(len(chain)):
        link = chain[unsigned(level)]
        edge, symbol = next_edge(index, link["state"], NONE)
        while edge != NONE:
            row[symbol] += rest * _own_mass(link, automaton.edges[edge])
            edge, symbol = next_edge(index, link["state"], edge)
        rest *= link["escape"]
    for symbol in range(len(row)):
        row[symbol] += (rest + UNIFORM_SHARE) / len(row)


@inline
def _learn(
    automaton: Automaton, index: EdgeIndex, smoothing: Smoothing, chain: NDArray[np.void], symbol: int
) -> float:
    """Adjust the weights and the existing counts to the symbol, and return the probability that it had."""
    blend = 1 / index.alphabet_size
    for level in range(len(chain) - 1, -1, -1):
        link = chain[unsigned(level)]
        link["edge"], link["below"] = find_edge(index, link["state"], symbol), blend
        edge = automaton.edges[unsigned(link["edge"])]
        blend = _own_mass(link, edge) + link["escape"] * blend
        if level < FETCHED_LINKS:
            fetch(automaton, index, edge["target"])
    probability = (1 - UNIFORM_SHARE) * blend + UNIFORM_SHARE / index.alphabet_size

    slope, share = (1 - UNIFORM_SHARE) / probability, 1.0  # slope is ∂ ln(probability) / ∂ blend
    for level in range(len(chain)):
        link = chain[unsigned(level)]
        state, edge = automaton.states[unsigned(link["state"])], automaton.edges[unsigned(link["edge"])]
        by_concentration = (link["below"] - blend) * link["concentration"]
        by_discount = (
            (state["passed"] * link["below"] - edge["passed"]) * link["discount"] * (1 - link["discount"])
        )
        scale = slope * link["per_count"]
        for feature in range(FEATURES):
            _step(
                smoothing, unsigned(link["features"][feature]), scale * by_concentration, scale * by_discount
            )
        if edge["target"] != NONE:
            passed = share * link["escape"] * link["below"] / blend
            add_counts(automaton, link["state"], link["edge"], share, passed)
            share = passed
        slope *= link["escape"]
        blend = link["below"]
    return probability


@inline
def _step(smoothing: Smoothing, row: int, by_concentration: float, by_discount: float) -> None:
    """Both columns are read before either is written, so that the processor can take them as a pair."""
    squares, weights, rate = smoothing.squares, smoothing.weights, smoothing.learning_rate
    first = squares[row, LOG_CONCENTRATION] + by_concentration * by_concentration
    second = squares[row, LOGIT_DISCOUNT] + by_discount * by_discount
    squares[row, LOG_CONCENTRATION], squares[row, LOGIT_DISCOUNT] = first, second
    first = weights[row, LOG_CONCENTRATION] + rate * by_concentration / math.sqrt(first)
    second = weights[row, LOGIT_DISCOUNT] + rate * by_discount / math.sqrt(second)
    weights[row, LOG_CONCENTRATION], weights[row, LOGIT_DISCOUNT] = first, second
