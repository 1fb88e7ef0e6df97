"""A suffix automaton (Blumer et al., 1985) that grows one symbol at a time, with counts on its edges.

A state stands for the contexts that have ended at the same positions: the suffixes of one string, from
its `length` down to just above that of the state `shorter`. It has an edge for each symbol that has
followed them. A sequence of n symbols has at most 2n states and 3n edges, built in linear time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells, grown
from algoprob.core.compiling import inline
from algoprob.models.edges import NONE, ROOT, EdgeIndex, find_edge, find_or_add_edge, next_edge, with_room

# `passed` is the part of `count` that was also counted in the shorter state. A state holds the sums.
STATE_EDGE = np.dtype([("target", "i4"), ("count", "f4"), ("passed", "f4")], align=True)
STATE = np.dtype(
    [("length", "i4"), ("shorter", "i4"), ("distinct", "i4"), ("count", "f8"), ("passed", "f8")], align=True
)
WHOLE_STATE, NEWEST_STATE = range(2)


class Automaton(NamedTuple):
    states: NDArray[np.void]
    edges: NDArray[np.void]
    marks: Cells  # the state of the whole sequence, and the newest state


def empty_automaton() -> Automaton:
    return Automaton(np.zeros(ROOT + 1, STATE), np.zeros(0, STATE_EDGE), np.full(2, ROOT, np.int32))


def with_room_for(automaton: Automaton, index: EdgeIndex, count: int) -> tuple[Automaton, EdgeIndex]:
    """The same automaton and index, able to take `count` more symbols."""
    length = int(automaton.states["length"][automaton.marks[WHOLE_STATE]]) + count
    states = ROOT + 1 + 2 * length
    index, rows = with_room(index, states, 3 * length)
    return Automaton(grown(automaton.states, states), grown(automaton.edges, rows), automaton.marks), index


@inline
def add_counts(automaton: Automaton, number: int, row: int, count: float, passed: float) -> None:
    """Add to an edge and its state. The state gets the rounded amounts, so that it holds true sums."""
    state, edge = automaton.states[number], automaton.edges[row]
    state["count"] -= edge["count"]
    state["passed"] -= edge["passed"]
    edge["count"] += count
    edge["passed"] += passed
    state["count"] += edge["count"]
    state["passed"] += edge["passed"]


@inline
def append(automaton: Automaton, index: EdgeIndex, symbol: int) -> None:
    """Extend the sequence. Each context that the symbol follows for the first time counts it once."""
    states, edges = automaton.states, automaton.edges
    number = automaton.marks[WHOLE_STATE]
    whole = automaton.marks[WHOLE_STATE] = _new_state(automaton, states[number]["length"] + 1, ROOT)
    while number != NONE and edges[find_edge(index, number, symbol)]["target"] == NONE:
        _new_edge(automaton, index, number, symbol, whole, 1.0)
        number = states[number]["shorter"]
    if number == NONE:
        return
    target, length = edges[find_edge(index, number, symbol)]["target"], states[number]["length"] + 1
    if states[target]["length"] == length:
        states[whole]["shorter"] = target
        return
    states[whole]["shorter"] = _split(automaton, index, target, length)
    while number != NONE:
        edge = edges[find_edge(index, number, symbol)]
        if edge["target"] != target:
            break
        edge["target"] = states[whole]["shorter"]
        number = states[number]["shorter"]


@inline
def _split(automaton: Automaton, index: EdgeIndex, number: int, length: int) -> int:
    """Move a state's contexts of up to `length` symbols to a new state, which counts what was passed."""
    state = automaton.states[number]
    shorter = state["shorter"] = _new_state(automaton, length, state["shorter"])
    row, symbol = next_edge(index, number, NONE)
    while row != NONE:
        edge = automaton.edges[row]
        if edge["target"] != NONE:
            _new_edge(automaton, index, shorter, symbol, edge["target"], edge["passed"])
        row, symbol = next_edge(index, number, row)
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
