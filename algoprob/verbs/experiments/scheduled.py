"""The sources of the papers' counterexamples: ν(1 | x_<t) depends on t alone."""

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.predictor import BlockPredictor, Scores


class Scheduled(BlockPredictor):
    """A binary source, given the chance of a 1 at each position. It ends where they do."""

    def __init__(self, chances: ArrayLike) -> None:
        super().__init__(2)
        ones = np.asarray(chances, dtype=np.float64)
        self._ahead = np.column_stack([1 - ones, ones])

    def conditional(self) -> Floats:
        return np.array(self._ahead[0])

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        rows, self._ahead = self._ahead[: len(symbols)], self._ahead[len(symbols) :]
        return Scores(rows[np.arange(len(symbols)), symbols], np.ones(len(symbols)), rows if table else None)
