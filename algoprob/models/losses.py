"""Acting on a prediction.

With a loss l(y, a) for action y when symbol a comes, the Bayes action is argmin_y Σ_a ρ(a) l(y, a).
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.choosing import TIE
from algoprob.core.errors import InputError

LARGEST_LOSS = 1e100  # so that no sum of losses overflows
MOST_SHOWN_ACTIONS = 10


@dataclass(frozen=True)
class Decision:
    """What to do about one symbol."""

    action: str  # of least expected loss; ties go to the first
    expected_losses: dict[str, float]  # as the model gives them

    def lines(self) -> list[str]:
        """The best actions, as reports print them."""
        ranked = sorted(self.expected_losses.items(), key=lambda pair: (pair[0] != self.action, pair[1]))
        shown = dict(ranked[:MOST_SHOWN_ACTIONS])
        width = max(map(len, shown))
        lines = [f"{action:<{width}}  expected loss {loss:z,.6g}" for action, loss in shown.items()]
        return [f"{lines[0]}  (chosen)", *lines[1:]]


class LossMatrix:
    """What each action costs when each symbol comes. A profit is a negative loss.

    Parameters
    ----------
    actions
        Their names.
    losses
        A row for each action, with the symbols in the alphabet's order.
    reading
        What was skipped in its file, for the `Read` line.

    Examples
    --------
    >>> LossMatrix(["umbrella", "nothing"], [[1, 1], [10, 0]]).decide([0.25, 0.75])
    Decision(action='umbrella', expected_losses={'umbrella': 1.0, 'nothing': 2.5})
    """

    def __init__(self, actions: Iterable[str], losses: ArrayLike, reading: str = "") -> None:
        self.reading = reading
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
        rounding = TIE * (np.asarray(probabilities, dtype=np.float64) @ abs(self.losses).T)
        close = expected - rounding <= (expected + rounding).min(axis=-1, keepdims=True)
        return np.asarray(close.argmax(axis=-1), dtype=np.int32)

    def decide(self, probabilities: ArrayLike) -> Decision:
        """The best action for one distribution, and the expected loss of each."""
        expected = dict(zip(self.actions, self.expected(probabilities).tolist(), strict=True))
        return Decision(self.actions[self.best(probabilities)], expected)

    def __repr__(self) -> str:
        return f"LossMatrix({list(self.actions)}, {self.losses.tolist()})"
