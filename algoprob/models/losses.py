"""Acting on a prediction.

With a loss l(y, a) for action y when symbol a comes, the Bayes action is argmin_y Σ_a ρ(a) l(y, a).
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.errors import InputError

LARGEST_LOSS = 1e100


@dataclass(frozen=True)
class Decision:
    action: str  # of least expected loss; ties go to the first
    expected_losses: dict[str, float]  # as the model gives them


class LossMatrix:
    """`losses[action, symbol]`, with the symbols in the alphabet's order. A profit is a negative loss."""

    def __init__(self, actions: Iterable[str], losses: ArrayLike, reading: str = "") -> None:
        self.reading = reading  # what was skipped in its file, for the `Read` line
        self.actions = tuple(map(str, actions))
        try:
            self.losses: Floats = np.array(losses, dtype=np.float64)
        except (TypeError, ValueError, OverflowError):
            raise InputError("losses are numbers, in rows of equal length") from None
        if self.losses.ndim != 2 or len(self.losses) != len(self.actions) or not self.losses.size:
            raise InputError("a loss matrix has a row for each action and a column for each symbol")
        if not (abs(self.losses) <= LARGEST_LOSS).all():
            raise InputError(f"each loss must be a number between {-LARGEST_LOSS:g} and {LARGEST_LOSS:g}")
        if len(set(self.actions)) < len(self.actions):
            twice = next(action for action in self.actions if self.actions.count(action) > 1)
            raise InputError(f"more than one action is named {twice!r}")
        self.losses.flags.writeable = False

    @property
    def least(self) -> float:
        return float(self.losses.min())

    @property
    def spread(self) -> float:
        return float(np.ptp(self.losses))

    def expected(self, probabilities: ArrayLike) -> Floats:
        """The expected loss of each action, for each distribution along the last axis."""
        chances = np.asarray(probabilities, dtype=np.float64)
        if chances.shape[-1:] != self.losses.shape[1:]:
            raise InputError(f"the loss matrix needs the probabilities of {self.losses.shape[1]} symbols")
        return chances @ self.losses.T

    def best(self, probabilities: ArrayLike) -> Symbols:
        """The action of least expected loss. Ties, up to rounding error, go to the first."""
        expected = self.expected(probabilities)
        rounding = 1e-12 * (np.asarray(probabilities, dtype=np.float64) @ abs(self.losses).T)
        close = expected - rounding <= (expected + rounding).min(axis=-1, keepdims=True)
        return np.asarray(close.argmax(axis=-1), dtype=np.int32)

    def decide(self, probabilities: ArrayLike) -> Decision:
        expected = dict(zip(self.actions, self.expected(probabilities).tolist(), strict=True))
        return Decision(self.actions[self.best(probabilities)], expected)

    def __repr__(self) -> str:
        return f"LossMatrix({list(self.actions)}, {self.losses.tolist()})"
