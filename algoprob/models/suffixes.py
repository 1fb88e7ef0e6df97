"""A suffix automaton (Blumer et al., 1985) that grows one symbol at a time, with counts on its edges.

A state stands for the contexts that have ended at the same positions: the suffixes of one string, from
its `length` down to just above that of the state `shorter`. It has an edge for each symbol that has
followed them. A sequence of n symbols has at most 2n states and 3n edges, built in linear time.

Half or more of those states are prefixes of the sequence whose contexts have come only once. Such a one has
one edge, to the next prefix, and is never a context to predict from. So it is kept as two numbers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells, grown
from algoprob.core.compiling import inline, kernel, unsigned
from algoprob.models.edges import (
    NONE,
    ROOT,
    EdgeIndex,
    edge_bytes,
    find_edge,
    find_or_add_edge,
    next_edge,
    with_room,
)
from algoprob.models.prefetching import prefetch

# `passed` is the part of `count` that was also counted in the shorter state. A state holds the sums.
STATE_EDGE = np.dtype([("target", "i4"), ("count", "f4"), ("passed", "f4")], align=True)
STATE = np.dtype(
    [("length", "i4"), ("shorter", "i4"), ("distinct", "i4"), ("count", "f8"), ("passed", "f8")], align=True
)
PREFIX = np.dtype([("shorter", "i4"), ("next", "i4")])  # the symbol of its one edge, with a count of 1
READ, NEWEST_STATE = range(2)


class Automaton(NamedTuple):
    states: NDArray[np.void]
    prefixes: NDArray[np.void]  # by their length
    edges: NDArray[np.void]  # a target is a state, or ~length for a prefix
    marks: Cells  # the number of symbols read, and the newest state


def empty_automaton() -> Automaton:
    marks = np.array([0, ROOT], np.int32)
    return Automaton(np.zeros(ROOT + 1, STATE), np.zeros(1, PREFIX), np.zeros(0, STATE_EDGE), marks)


def automaton_bytes(index: EdgeIndex, count: int) -> int:
    return count * (STATE.itemsize + PREFIX.itemsize) + edge_bytes(index, STATE_EDGE, count, 2 * count)


def with_room_for(automaton: Automaton, index: EdgeIndex, count: int) -> tuple[Automaton, EdgeIndex]:
    """The same automaton and index, able to take `count` more symbols, each of which adds at most a state."""
    states, prefixes, edges, marks = automaton
    length, most_states = int(marks[READ]) + count, int(marks[NEWEST_STATE]) + 1 + count
    index, rows = with_room(index, most_states, 3 * length)
    return Automaton(
        grown(states, most_states), grown(prefixes, length + 1), grown(edges, rows), marks
    ), index


def spelled_out(automaton: Automaton, index: EdgeIndex) -> tuple[Automaton, EdgeIndex]:
    """The same automaton, with each prefix made a state. It can then take no more symbols."""
    most_states = int(automaton.marks.sum()) + 1
    index, rows = with_room(index, most_states, 3 * int(automaton.marks[READ]))
    automaton = automaton._replace(
        states=grown(automaton.states, most_states), edges=grown(automaton.edges, rows)
    )
    _spell_out(automaton, index)
    return automaton, index


@kernel
def _spell_out(automaton: Automaton, index: EdgeIndex) -> None:
    for length in range(1, automaton.marks[READ] + 1):
        if automaton.states[automaton.prefixes[length]["shorter"]]["length"] < length:
            _split(automaton, index, ~length, length)
    for row in range(len(automaton.edges)):
        edge = automaton.edges[row]
        if edge["target"] < NONE:
            edge["target"] = automaton.prefixes[~edge["target"]]["shorter"]


@inline
def add_counts(automaton: Automaton, number: int, row: int, count: float, passed: float) -> None:
    """Add to an edge and its state. The state gets the rounded amounts, so that it holds true sums."""
    state, edge = automaton.states[unsigned(number)], automaton.edges[unsigned(row)]
    state["count"] -= edge["count"]
    state["passed"] -= edge["passed"]
    edge["count"] += count
    edge["passed"] += passed
    state["count"] += edge["count"]
    state["passed"] += edge["passed"]


@inline
def fetch(automaton: Automaton, index: EdgeIndex, target: int) -> None:
    """Start loading an edge's target into the cache. Its edges may lie across two lines."""
    if target < NONE:
        prefetch(automaton.prefixes, ~target)
    else:
        prefetch(automaton.states, target)
        prefetch(automaton.edges, target * index.alphabet_size)
        prefetch(automaton.edges, (target + 1) * index.alphabet_size - 1)


@inline
def longest_context(automaton: Automaton) -> int:
    """The state of the longest suffix that has come before; NONE before the first symbol."""
    number: int = automaton.prefixes[automaton.marks[READ]]["shorter"]
    return number


@inline
def append(automaton: Automaton, index: EdgeIndex, symbol: int) -> None:
    """Extend the sequence. Each context that the symbol follows for the first time counts it once."""
    states, edges = automaton.states, automaton.edges
    number, read = max(longest_context(automaton), ROOT), automaton.marks[READ] + 1
    automaton.prefixes[read - 1]["next"], automaton.marks[READ] = symbol, read
    whole = automaton.prefixes[read]
    while number != NONE and edges[find_edge(index, number, symbol)]["target"] == NONE:
        _new_edge(automaton, index, number, symbol, ~read, 1.0)
        number = states[number]["shorter"]
    if number == NONE:
        whole["shorter"] = ROOT
        return
    target, length = edges[find_edge(index, number, symbol)]["target"], states[number]["length"] + 1
    if target > NONE and states[target]["length"] == length:
        whole["shorter"] = target
        return
    whole["shorter"] = _split(automaton, index, target, length)
    while number != NONE:
        edge = edges[find_edge(index, number, symbol)]
        if edge["target"] != target:
            break
        edge["target"] = whole["shorter"]
        number = states[number]["shorter"]


@inline
def _split(automaton: Automaton, index: EdgeIndex, target: int, length: int) -> int:
    """Move a target's contexts of up to `length` symbols to a new state, which counts what was passed."""
    if target < NONE:
        prefix = automaton.prefixes[~target]
        shorter = prefix["shorter"] = _new_state(automaton, length, prefix["shorter"])
        if ~target < automaton.marks[READ]:
            _new_edge(automaton, index, shorter, prefix["next"], target - 1, 1.0)
        return shorter
    state = automaton.states[target]
    shorter = state["shorter"] = _new_state(automaton, length, state["shorter"])
    row, symbol = next_edge(index, target, NONE)
    while row != NONE:
        edge = automaton.edges[row]
        if edge["target"] != NONE:
            _new_edge(automaton, index, shorter, symbol, edge["target"], edge["passed"])
        row, symbol = next_edge(index, target, row)
    return shorter


@inline
def _new_state(automaton: Automaton, length: int, shorter: int) -> int:
    automaton.marks[NEWEST_STATE] += 1
    number: int = automaton.marks[NEWEST_STATE]
    automaton.states[number]["length"] = length
    automaton.states[number]["shorter"] = shorter
    return number


@inline
def _new_edge(
    automaton: Automaton, index: EdgeIndex, number: int, symbol: int, target: int, count: float
) -> None:
    row = find_or_add_edge(index, number, symbol)
    automaton.edges[row]["target"] = target
    automaton.states[number]["distinct"] += 1
    add_counts(automaton, number, row, count, count)
