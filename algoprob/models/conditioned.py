"""Models of a label that are told some features of its row. `classify` mixes them."""

import math
from itertools import combinations

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.errors import InputError, require_whole
from algoprob.core.predictor import BlockPredictor, Predictor, Scores
from algoprob.models.forecasts import observed

# These bound time and memory. They are choices, not tuned.
MOST_TOGETHER = 64
MOST_SETS = 1024
MOST_MODELS = 200_000


class Conditioned(BlockPredictor):
    """A copy of `blank` for each context. It is told the contexts of the labels in advance."""

    def __init__(self, blank: Predictor, contexts: Counts) -> None:
        super().__init__(blank.alphabet_size)
        self._blank, self._contexts, self._done = blank, contexts, 0
        self._models: dict[int, Predictor] = {}

    def conditional(self, ahead: int = 0) -> Floats:
        context = int(self._contexts[self._done + ahead])
        return np.asarray(self._models.get(context, self._blank).conditional(), dtype=np.float64)

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        contexts = self._contexts[self._done : self._done + len(symbols)]
        self._done += len(symbols)
        rows, order = np.empty((len(symbols), self.alphabet_size)), contexts.argsort(kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(contexts[order])) + 1):
            if (context := int(contexts[group[0]])) not in self._models:
                self._models[context] = self._blank.copy()
            rows[group] = observed(self._models[context], symbols[group])[1]
        return Scores(rows[np.arange(len(symbols)), symbols], rows.sum(axis=1), rows)


def members_by_features(
    blank: Predictor, codes: dict[str, Counts], length: int, together: int
) -> tuple[dict[str, Conditioned], list[float]]:
    """A member for each set of features, and its weight. `codes` numbers the values of each feature."""
    require_whole("together", together, 0, MOST_TOGETHER)
    counts = [math.comb(len(codes), size) for size in range(min(together, len(codes)) + 1)]
    advice = "name fewer --features, or lower --together"
    if sum(counts) > MOST_SETS:
        raise InputError(f"{sum(counts):,} sets of features are past the limit of {MOST_SETS:,}: {advice}")
    members, weights, models = {}, [], 0
    for size, count in enumerate(counts):
        for names in combinations(codes, size):
            contexts = np.zeros(length, np.int64)
            for name in names:  # number the pairs of a context so far and a value
                contexts = np.unique(contexts * length + codes[name], return_inverse=True)[1]
            if (models := models + int(contexts.max()) + 1) > MOST_MODELS:
                raise InputError(f"the features have more than {MOST_MODELS:,} combinations: {advice}")
            members[f"{{{', '.join(names)}}}"] = Conditioned(blank, contexts)
            weights.append(1 / (len(counts) * count))
    return members, weights
