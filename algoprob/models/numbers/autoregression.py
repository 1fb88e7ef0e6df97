"""Models that learn how to weigh the latest values. They follow cycles of no fixed length."""

import itertools

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.models.numbers.banks import UNKNOWN, Bank, Shape, new_filters
from algoprob.models.numbers.kalman import LEARN, LEVEL, PEEK, REGRESSORS
from algoprob.models.numbers.scales import LARGEST, PLAIN

ORDERS = 1, 2, 4, 8, 16, 24
LAGS = max(ORDERS)  # so many values are only watched, and give the lags their centre and unit
WEIGHT_SIZES = 1, 100, 1e6  # prior variances, for cycles that stand ever higher above the noise
BITS = 6  # of the whole bank; a choice, not tuned


class Autoregressions(Bank):
    """A filter's regressors are the lags, so that its state holds their weights."""

    def __init__(self) -> None:
        orders, sizes = np.array(list(itertools.product(ORDERS, WEIGHT_SIZES))).T
        start = np.zeros((REGRESSORS + LAGS, len(orders)))
        start[LEVEL], start[REGRESSORS:] = UNKNOWN, (np.arange(LAGS)[:, np.newaxis] < orders) * sizes
        self.shape, self.filters = Shape(), new_filters(start, white=np.ones(len(orders)))
        self.scale, self.bits = np.full(len(orders), PLAIN), np.full(len(orders), BITS + np.log2(len(orders)))
        self._latest, self._centre, self._unit = np.zeros(0), 0.0, 1.0

    @property
    def first_time(self) -> int:
        return LAGS + 2  # it takes two values to guess at σ

    def learn(self, values: Floats, time: int) -> tuple[Floats, Floats]:
        watched, past = max(LAGS - time, 0), np.concatenate([self._latest, values])
        past = past[np.maximum.accumulate(np.where(np.isnan(past), 0, np.arange(len(past))))]  # fills gaps
        self._latest = past[-LAGS:]
        if time < LAGS <= len(past):
            self._centre, self._unit = past[:LAGS].mean(), max(past[:LAGS].std(), 1)
        means, variances = np.ones((2, len(values), len(self.scale)))
        if watched < len(values):
            means[watched:], variances[watched:] = self._run(
                values[watched:], self._lags(past[:-1]), 0, LEARN
            )
        return means, variances

    def peek(self, time: int) -> tuple[Floats, Floats]:
        if time < LAGS:
            return np.ones((1, len(self.scale))), np.ones((1, len(self.scale)))
        return self._run(np.zeros(1), self._lags(self._latest), 0, PEEK)

    def ahead(self, count: int, time: int) -> tuple[Floats, Floats]:
        """An error has the variance of the next one, and echoes through the later values."""
        weights = self.filters.state[REGRESSORS:][::-1] / self._unit
        paths, echoes = np.zeros((2, LAGS + count, len(self.scale)))
        paths[:LAGS], echoes[LAGS - 1] = self._latest[:, np.newaxis] - self._centre, 1
        level = self.filters.state[LEVEL] - self._centre
        for step in range(count):
            lags = slice(step, step + LAGS)
            paths[lags.stop] = np.clip(level + (weights * paths[lags]).sum(axis=0), -LARGEST, LARGEST)
            echoes[lags.stop] = np.clip((weights * echoes[lags]).sum(axis=0), -(LARGEST**0.25), LARGEST**0.25)
        return paths[LAGS:] + self._centre, self.peek(time)[1] * np.cumsum(echoes[LAGS - 1 : -1] ** 2, axis=0)

    def _lags(self, past: Floats) -> Floats:
        """The design for each value that follows a full set of lags, the latest first."""
        windows = np.lib.stride_tricks.sliding_window_view(past, LAGS)[:, ::-1]
        design = np.zeros((len(windows), REGRESSORS + LAGS))
        design[:, LEVEL], design[:, REGRESSORS:] = 1, (windows - self._centre) / self._unit
        return design
