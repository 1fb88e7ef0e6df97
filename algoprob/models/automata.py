"""The Bayes mixture of all small automata (after Feder, Merhav and Gutman, 1992).

Each automaton has a KT estimator in each state. Every number of states has the same weight, which its
automata share equally. Automata that differ only in the names of their states count once.

There are about N^(N A) automata with N states. So they read a symbol modulo m, where m is the largest number
of letters up to A and 4 that gives at most 256 automata, and at least 2. They still predict every symbol.
"""

import functools
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Floats, Symbols
from algoprob.core.compiling import kernel, unsigned
from algoprob.core.errors import InputError, require_range
from algoprob.models.batched import BatchedMeasure

MOST_LETTERS = {1: 1, 2: 4, 3: 2, 4: 2}  # by the number of states
PERIOD = 12  # a multiple of every number of letters
MOST_COUNTS = 1 << 28  # 1 GB
BATCH_COST = 64  # a step takes about as long as this many visits to a tree's nodes; a choice, not tuned
TINY = 2.0**-300  # a weight is `weights` × TINY ** `scales`, so that no automaton is lost by underflow


class AutomatonBank(NamedTuple):
    """The states of all automata are numbered together."""

    successors: Cells  # [symbol % PERIOD, state]
    counts: Cells  # [symbol, state]
    totals: Cells
    states: Cells  # this and the next two have an entry for each automaton
    weights: Floats
    scales: Cells
    norm: Floats  # the sum of the weights, by which the next step divides them; that spares a pass


class Automata(BatchedMeasure):
    """All automata with at most `states` states.

    Parameters
    ----------
    alphabet_size
        How many symbols there are.
    states
        From 1 to 4.

    Examples
    --------
    >>> Automata(2).reviewed([0, 0, 1] * 6).predictor.extend(3)
    [0, 0, 1]
    """

    def __init__(self, alphabet_size: int, states: int = 3) -> None:
        require_range("states", states, 1, max(MOST_LETTERS))
        super().__init__(alphabet_size, contexts=BATCH_COST)
        successors, starts, weights = _all_automata(states, min(alphabet_size, max(MOST_LETTERS.values())))
        state_count = successors.shape[1]
        if state_count * alphabet_size > MOST_COUNTS:
            raise InputError(f"{len(starts):,} automata are too many for {alphabet_size:,} symbols")
        self._bank = AutomatonBank(
            successors,
            np.zeros((alphabet_size, state_count), np.int32),
            np.zeros(state_count, np.int32),
            np.array(starts, np.int32),
            np.array(weights),
            np.zeros(len(starts), np.int32),
            np.ones(1),
        )

    def _run(self, symbols: Symbols, seen: Floats, rows: Floats) -> None:
        _mix(self._bank, symbols, seen, rows)


@functools.cache
def _all_automata(states: int, most_letters: int) -> tuple[Cells, list[int], list[float]]:
    """The `successors` of a bank, and each automaton's first state and weight."""
    successors, starts, weights = list[Cells](), list[int](), list[float]()
    for size in range(1, states + 1):
        letters = min(most_letters, MOST_LETTERS[size])
        tables = _connected(size, letters)
        for table in tables:
            starts.append(len(successors))
            successors.extend(table[:, np.arange(PERIOD) % letters] + starts[-1])
            weights.append(1 / (states * len(tables)))
    return np.array(np.transpose(successors), np.int32, order="C"), starts, weights


def _connected(size: int, letters: int) -> Cells:
    """The transition tables in which state 0 reaches all states, numbered in the order that they appear."""
    tables: list[tuple[int, ...]] = [()]
    for place in range(size * letters):
        tables = [
            (*table, target)
            for table in tables
            if (newest := max(table, default=0)) >= place // letters
            for target in range(min(newest + 2, size))
        ]
    return np.array(tables, np.int32).reshape(-1, size, letters)


@kernel
def _mix(bank: AutomatonBank, symbols: Symbols, seen: Floats, rows: Floats) -> None:
    """An automaton gives a symbol (count + 1/2) / (total + A/2)."""
    counts, totals, states, weights, scales = bank.counts, bank.totals, bank.states, bank.weights, bank.scales
    half_size = len(counts) / 2
    for t in range(len(symbols)):
        inverse = 1 / bank.norm[0]
        for number in range(len(states) if len(rows) else 0):
            if scales[number] == 0:
                state = unsigned(states[number])
                per_count = weights[number] * (inverse / (totals[state] + half_size))
                for symbol in range(len(counts)):
                    rows[t, symbol] += per_count * (counts[symbol, state] + 0.5)
        if not len(seen):
            continue
        own, successors, chance = counts[symbols[t]], bank.successors[symbols[t] % PERIOD], 0.0
        for number in range(len(states)):
            state = unsigned(states[number])
            count, total, scale = own[state], totals[state], scales[number]
            weight = weights[number] * (inverse / (total + half_size)) * (count + 0.5)
            if scale == 0:
                chance += weight
            if weight < TINY * TINY:
                weight, scales[number] = weight / TINY, scale + 1
            elif scale > 0 and weight > TINY:
                weight, scales[number] = weight * TINY, scale - 1
            weights[number], states[number] = weight, successors[state]
            own[state], totals[state] = count + 1, total + 1
        seen[t] = bank.norm[0] = chance
