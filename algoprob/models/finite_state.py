"""Finite-state sources: state s emits a with chance `emissions[s, a]`, and becomes `transitions[s, a]`."""

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Cells, Floats, Symbols
from algoprob.core.choosing import generator
from algoprob.core.compiling import kernel
from algoprob.core.errors import InputError, require_range
from algoprob.core.predictor import require_alphabet
from algoprob.models.batched import BatchedMeasure, draw
from algoprob.models.categorical import probabilities

MOST_TRANSITIONS = 1 << 24  # states × symbols; their tables then take 200 MB


class FiniteState(BatchedMeasure):
    """A source with a few states, which starts in state 0.

    Parameters
    ----------
    transitions
        The next state, with a row for each state and a column for each symbol.
    emissions
        The chance of each symbol, in the same shape.

    Examples
    --------
    >>> FiniteState([[1, 1], [0, 0]], [[1, 0], [0, 1]]).generate(4).tolist()
    [0, 1, 0, 1]
    """

    def __init__(self, transitions: ArrayLike, emissions: ArrayLike) -> None:
        try:
            targets = np.asarray(transitions)
        except ValueError:
            raise InputError("the rows of transitions must all have the same length") from None
        if targets.ndim != 2 or not targets.size or targets.dtype.kind not in "iu":
            raise InputError("transitions must be whole numbers, a row for each state")
        if targets.min() < 0 or targets.max() >= len(targets):
            raise InputError(f"transitions must lead to the states 0 to {len(targets) - 1}")
        super().__init__(targets.shape[1], contexts=1)
        self.transitions = np.array(targets, np.int32, order="C")
        self.emissions = np.ascontiguousarray(probabilities("emissions", emissions, targets.shape))
        self.state = 0

    def _run(self, symbols: Symbols, seen: Floats, rows: Floats) -> None:
        states = self._advance(symbols, np.empty(0)) if len(seen) else np.array([self.state], np.int32)
        if len(seen):
            seen[:] = self.emissions[states, symbols]
        if len(rows):
            rows[:] = self.emissions[states]

    def _generate(self, uniforms: Floats) -> Symbols:
        symbols = np.zeros(len(uniforms), np.int32)
        for batch in self._batches(len(symbols), table=True):
            self._advance(symbols[batch], uniforms[batch])
        return symbols

    def _advance(self, symbols: Symbols, uniforms: Floats) -> Cells:
        states = np.empty(len(symbols), np.int32)
        self.state = _walk(self.transitions, self.emissions, self.state, symbols, uniforms, states)
        return states


def random_finite_state(alphabet_size: int, states: int = 3, seed: int = 0) -> FiniteState:
    """A source with Dirichlet(1/2) emissions and random transitions that hold a cycle through all states."""
    require_alphabet(alphabet_size)
    require_range("states", states, 1, MOST_TRANSITIONS // alphabet_size)
    rng, numbers = generator(seed), np.arange(states)
    transitions = rng.integers(states, size=(states, alphabet_size))
    transitions[numbers, rng.integers(alphabet_size, size=states)] = (numbers + 1) % states
    return FiniteState(transitions, rng.dirichlet(np.full(alphabet_size, 0.5), states))


@kernel
def _walk(
    transitions: Cells, emissions: Floats, state: int, symbols: Symbols, uniforms: Floats, states: Cells
) -> int:
    """List the state before each symbol, and return the last. With `uniforms`, the symbols are drawn."""
    for t in range(len(symbols)):
        if len(uniforms):
            symbols[t] = draw(emissions[state], uniforms[t])
        states[t] = state
        state = transitions[state, symbols[t]]
    return state
