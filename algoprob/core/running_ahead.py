"""A stream at the speed of a batch, for predictors that follow programs.

To run programs for one symbol costs nearly as much as for a thousand: the time goes on getting in and out.
But such a predictor can guess what comes, which is the output of its best program. So a copy of it takes in
the guess as one block, and the stream is served from that copy's table for as long as the guess comes true.
A wrong guess costs only time, and changes no prediction.
"""

import copy
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.mixture import LEAST_EXACT
from algoprob.core.outlook import Outlook
from algoprob.core.predictor import BlockPredictor, Predictor, Scores
from algoprob.core.program import Explanation

# A guess is as long as the run of right ones before it, within these limits. They are choices, not tuned.
SHORTEST_GUESS, LONGEST_GUESS = 12, 4096


class Guesser(BlockPredictor):
    """A predictor whose copies are cheap."""

    @property
    def searches(self) -> bool:
        return True

    @abstractmethod
    def guess(self, count: int) -> list[int]:
        """Up to `count` symbols that its best program prints next."""


class _Trial(NamedTuple):
    guess: list[int]
    rows: Floats  # the conditional before each of those symbols
    scout: Guesser  # has taken them all in


class RunningAhead(BlockPredictor):
    """Predicts exactly as `model` does, which it uses up."""

    searches = True

    def __init__(self, model: Guesser) -> None:
        super().__init__(model.alphabet_size)
        self._model, self._shared = model, False  # a shared model must be copied before it is changed
        self._unread: list[int] = []  # the symbols that have come, and that `_model` has yet to take in
        self._trial: _Trial | None = None
        self._place = self._streak = 0  # in the trial, and since the last wrong guess

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Most copies are asked only what the trial knows, so the model is shared until one needs it."""
        self._shared = True
        twin = copy.copy(self)
        twin._unread = self._unread.copy()
        return twin

    def conditional(self) -> Floats:
        if self._trial is None:
            model = self._caught_up()
            if not (guess := model.guess(min(max(self._streak, SHORTEST_GUESS), LONGEST_GUESS))):
                return model.conditional()
            scout = model.copy()
            rows = scout.observe(guess, table=True).table
            assert rows is not None
            self._trial, self._place = _Trial(guess, rows, scout), 0
        return np.array(self._trial.rows[self._place])

    def update(self, symbol: int) -> None:
        self._unread.append(self._checked_one(symbol))
        if self._trial is None or symbol != self._trial.guess[self._place]:
            self._trial, self._streak = None, 0
            return
        self._place, self._streak = self._place + 1, self._streak + 1
        if self._place == len(self._trial.guess):
            self._model, self._unread, self._trial = self._trial.scout, [], None

    def explanations(self) -> Iterator[Explanation]:
        return self._caught_up().explanations()

    def outlook(self) -> Outlook:
        printing = float(self.conditional().sum())
        return Outlook.of_programs(printing) if self._trial else self._caught_up().outlook()

    def _narrowed(self) -> Predictor:
        self._trial = None
        self._caught_up(changing=True)._narrowed()
        return self

    def skim(self, symbols: ArrayLike) -> float:
        self._trial = None
        return self._caught_up(changing=True).skim(symbols)

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        # Only the model has the logarithm of a chance that is too small for a float.
        if len(symbols) == 1 and (row := self.conditional())[symbols[0]] >= LEAST_EXACT:
            self.update(symbols[0])
            return Scores(row[symbols], row.sum(keepdims=True), row[np.newaxis] if table else None)
        self._trial = None
        return self._caught_up(changing=True)._observe(symbols, table)

    def _caught_up(self, changing: bool = False) -> Guesser:
        if self._shared and (changing or self._unread):
            # The scout may be shared too, and one day becomes the model.
            self._model, self._shared = self._model.copy(), self._trial is not None
        if len(self._unread) == 1:
            self._model.update(self._unread[0])
        elif self._unread:
            self._model.observe(self._unread)
        self._unread = []
        return self._model
