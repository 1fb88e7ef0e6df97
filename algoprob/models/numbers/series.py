"""The model `series`, for measurements: a random walk, or a seasonal one, with heavy-tailed steps."""

import math
from typing import Annotated, Self

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.options import option
from algoprob.models.numbers.statistics import NumberStatistics

LONGEST_PERIOD = 100_000
LARGEST = 10**100  # so that squares are floats

Period = Annotated[int, option("values in a season", 0, LONGEST_PERIOD)]


class Series(NumberStatistics):
    """A `period` of 0 is unknown. `gaps` has, for each missing value, the number of values before it."""

    def __init__(self, period: Period = 0, gaps: tuple[int, ...] = ()) -> None:
        super().__init__()
        self.period, self._terms = period or 1, list[int]()

    def restarted(self) -> Self:
        """One with the same options that has read nothing."""
        return type(self)(self.period)

    def update(self, symbol: int) -> None:
        super().update(symbol)
        self._terms.append(int(symbol))

    def copy(self) -> Self:
        twin = super().copy()
        twin._terms = self._terms.copy()
        return twin

    @property
    def has_quantiles(self) -> bool:
        return bool(self._terms) and max(map(abs, self._terms)) < LARGEST

    def quantiles(self, chances: Floats) -> list[list[int]]:
        """Row h has the quantiles of the number h + 1 places ahead, at the `chances` in row h."""
        values, steps = np.array(self._terms, float), np.arange(len(chances))[:, np.newaxis]
        lag = self.period if self.period < len(values) else 1
        scale = np.abs(values[lag:] - values[:-lag]).mean() if len(values) > 1 else abs(values[0])
        student = (2 * chances - 1) / np.sqrt(2 * chances * (1 - chances))
        rows = values[steps % lag - lag] + scale * np.sqrt(1 + steps // lag) * student
        floor = 0 if values.min() >= 0 else -math.inf
        return [[round(max(value, floor)) for value in row] for row in rows.tolist()]
