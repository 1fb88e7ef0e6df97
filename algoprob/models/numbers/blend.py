"""The mixture inside `series`, once its periods are chosen.

Bayes's rule would weigh each model by its prior times the product of the chances p_i that it gave to the
values. But no small model is true, and that rule soon stakes everything on one of them. So the chances are
tempered, and old ones count for less. After t values a model has the weight

    prior × Π p_i ^ (TEMPER × (i / t)^FORGETTING).

The weights depend only on the past, so the mixture's chances are still those of a measure.
"""

import copy
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts, Floats
from algoprob.models.numbers import scales
from algoprob.models.numbers.banks import Bank
from algoprob.models.numbers.scales import LOG, SCALES, Spread

# These were fitted on the first 2,000 series of the M3 competition.
TEMPER, FORGETTING = 0.5, 0.5
VARIANCE_SHARE = 0.65  # the square of a t distribution's scale, as a part of the mean squared error
FEW_ERRORS = 2.0  # and it is larger by 1 + FEW_ERRORS / t, since σ is estimated

LEAST_CHANCE_RATIO = 1e-13  # to the best model's chance; one value costs no model more
WILDEST = 1e240  # a variance that no numbers within reach could need
ZERO_PRIOR = 0.05  # zeros that are counted before the first value
BLOCK = 64  # values at a time, so that the arrays stay in the cache
THINNINGS = {512: 32, 2048: 12}  # after so many steps, so many models are kept for each bank and scale
DRAWN = 128  # models that stand for the mixture in its quantiles


class _Tally(NamedTuple):
    """Of the values so far, or of those before each of several."""

    length: Floats
    zeros: Floats  # the i-th value counts i times, so that their rate can change
    negatives: Floats

    @property
    def zero_chance(self) -> Floats:
        weight = self.length * (self.length + 1) / 2
        return np.asarray((self.zeros + ZERO_PRIOR * (self.length + 1) / 2) / (weight + self.length / 2 + 1))

    @property
    def stops_at_zero(self) -> NDArray[np.bool_]:
        return np.asarray((self.zeros > 0) & (self.negatives == 0))


class Blend:
    """The models of these banks, weighed by how they did. Values are whole numbers, as floats."""

    def __init__(self, banks: list[Bank]) -> None:
        self._banks, self.time = banks, 0
        self._tally = _Tally(*np.zeros((3, 1, 1)))
        self._gather()
        self._scores = np.zeros(len(self._scale))  # Σ i^FORGETTING log p_i

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._banks = [bank.copy() for bank in self._banks]
        return twin

    def learn(self, values: Floats, grains: Floats) -> Floats:
        """Take in the values; NaN is a missing one. Returns the chance of each known one, given its grain."""
        chances, start = [np.zeros(0)], 0
        while start < len(values):
            block = slice(start, start := start + BLOCK - self.time % BLOCK)
            chances.append(self._learn_block(values[block], grains[block]))
            if self.time in THINNINGS:
                self._thin(THINNINGS[self.time])
        return np.concatenate(chances)

    def next(self) -> tuple[Spread, Floats]:
        """What each model says of the next value, and its weight."""
        spread = self._spread([bank.peek(self.time) for bank in self._banks], self._tally, self._scale)
        return spread, self._weights(self._scores, self._tally, self._first_times > self.time)[0]

    def quantiles(self, chances: Floats) -> Floats:
        """Row h has the quantiles of the value h + 1 steps ahead, at the `chances` in row h."""
        # Evenly spaced draws stand for thousands of small weights better than the largest of them would.
        draws = self.next()[1].cumsum().searchsorted((np.arange(DRAWN) + 0.5) / DRAWN)
        places, counts = np.unique(draws, return_counts=True)
        banks = [bank.only(own) for bank, own in self._by_bank(places) if len(own)]
        spread = self._spread(
            [bank.ahead(len(chances), self.time) for bank in banks], self._tally, self._scale[places]
        )
        found = scales.quantiles(spread, counts / DRAWN, chances)
        return found if self._tally.negatives.any() else np.maximum(found, 0)

    def period(self) -> int:
        """That of the heaviest bank with a season, if such banks have most of the weight; else 1."""
        shares = np.add.reduceat(self.next()[1], self._starts[:-1])
        periods = np.array([bank.shape.period for bank in self._banks])
        seasonal = shares * (periods > 1)
        return int(periods[seasonal.argmax()]) if seasonal.sum() > 1 / 2 else 1

    def _gather(self) -> None:
        self._scale = np.concatenate([bank.scale for bank in self._banks])
        self._log_prior = -np.log(2) * np.concatenate([bank.bits for bank in self._banks])
        self._first_times = np.concatenate([[bank.first_time] * len(bank.scale) for bank in self._banks])
        self._starts = np.cumsum([0, *(len(bank.scale) for bank in self._banks)])

    def _by_bank(self, places: Counts) -> list[tuple[Bank, Counts]]:
        pieces = np.split(places, places.searchsorted(self._starts[1:-1]))
        return [
            (bank, own - start) for bank, own, start in zip(self._banks, pieces, self._starts, strict=False)
        ]

    def _learn_block(self, block: Floats, grains: Floats) -> Floats:
        forecasts = [bank.learn(block, self.time) for bank in self._banks]
        times, self.time = self.time + np.arange(len(block)), self.time + len(block)
        if not (known := ~np.isnan(block)).any():
            return np.zeros(0)
        values = block[known, np.newaxis]
        ranks = self._tally.length + 1 + np.arange(len(values))[:, np.newaxis]
        steps = np.ones_like(values), ranks * (values == 0), values < 0
        tallies = [np.vstack(pair).cumsum(axis=0) for pair in zip(self._tally, steps, strict=True)]
        before, self._tally = _Tally(*(own[:-1] for own in tallies)), _Tally(*(own[-1:] for own in tallies))

        spread = self._spread(
            [(mean[known], variance[known]) for mean, variance in forecasts], before, self._scale
        )
        chances = spread.chances(values, grains[known, np.newaxis])
        logs = np.log(np.maximum(chances, LEAST_CHANCE_RATIO * chances.max(axis=1, keepdims=True) + 1e-300))
        gains = logs * ranks**FORGETTING
        silent = times[known, np.newaxis] < self._first_times
        if silent.any():  # a model that has no forecast yet keeps pace with the leader
            steady = self._first_times == 0
            lead = (
                np.vstack([self._scores[steady], gains[:, steady]]).cumsum(axis=0).max(axis=1, keepdims=True)
            )
            gains = np.where(silent, np.diff(lead, axis=0), gains)
        scores = np.vstack([self._scores, gains]).cumsum(axis=0)
        self._scores = scores[-1].copy()
        return np.asarray((self._weights(scores[:-1], before, silent) * chances).sum(axis=1))

    def _weights(self, scores: Floats, tally: _Tally, silent: NDArray[np.bool_]) -> Floats:
        logs = self._log_prior + scores * (TEMPER / np.maximum(tally.length, 1) ** FORGETTING)
        logs[silent | ((self._scale == LOG) & (tally.negatives > 0))] = -np.inf
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def _spread(self, forecasts: list[tuple[Floats, Floats]], tally: _Tally, scale: Counts) -> Spread:
        means, variances = map(np.hstack, zip(*forecasts, strict=True))
        # Lags that grow by many digits can wreck a filter's arithmetic. It then knows nothing.
        if (is_wrecked := ~((variances > 0) & (variances < WILDEST) & (np.abs(means) < WILDEST**0.5))).any():
            means[is_wrecked], variances[is_wrecked] = 0, WILDEST
        sizes = np.sqrt(variances * (VARIANCE_SHARE * (1 + FEW_ERRORS / np.maximum(tally.length, 1))))
        return Spread(scale, means, sizes, tally.zero_chance, tally.stops_at_zero)

    def _thin(self, count: int) -> None:
        """By now most models are hopeless. The best of each kind stay, in case the series changes."""
        merit = self._log_prior + self._scores * (TEMPER / max(self._tally.length.item(), 1) ** FORGETTING)
        kinds = SCALES * np.repeat(np.arange(len(self._banks)), np.diff(self._starts)) + self._scale
        order = np.argsort(-merit, kind="stable")
        places = np.sort(np.concatenate([order[kinds[order] == kind][:count] for kind in np.unique(kinds)]))
        self._banks = [bank.only(own) for bank, own in self._by_bank(places)]
        self._scores = self._scores[places]
        self._gather()
