"""The models that `series` mixes, in banks that share their regressors.

A model is one choice from each table below. Variances are in units of the model's own σ². The last number of
each row is its cost in bits; the costs were fitted on the first 2,000 series of the M3 competition.
"""

import copy
import functools
import itertools
from typing import NamedTuple, Self

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.models.numbers import kalman
from algoprob.models.numbers.kalman import (
    DEVIATION,
    IMAGINE,
    LEARN,
    LEVEL,
    PEEK,
    REGRESSORS,
    Filters,
)
from algoprob.models.numbers.periods import LONGEST_SHORT
from algoprob.models.numbers.scales import LOG, PLAIN, ROOT, scaled, widths


class Noise(NamedTuple):
    walk: float  # of the level
    white: float
    deviation: float
    memory: float  # the part of a deviation that is left after a step
    bits: float


class Trend(NamedTuple):
    drift: float  # prior variance
    slope: float  # noise
    damping: float
    bits: float


class Season(NamedTuple):
    size: float  # prior variance
    change: float  # noise in a whole season
    bits: float


NOISES = [
    Noise(0, 1, 0, 0, 1.4),
    Noise(0.003, 1, 0, 0, 1.3),
    Noise(0.03, 1, 0, 0, 0),
    Noise(0.15, 0.7, 0, 0, 1.9),
    Noise(0.5, 0.3, 0, 0, 2.1),
    Noise(1, 0, 0, 0, 1.2),
    Noise(0.02, 0, 1, 0.5, 1.1),
    Noise(0.01, 0.1, 0.8, 0.8, 0.8),
    Noise(0, 0, 1, 0.93, 0.1),
]
TRENDS = [
    Trend(0, 0, 0, 0),
    Trend(0.3, 1, 0.6, 1.2),
    Trend(3, 0, 0, 0),
    Trend(0.003, 0, 0, 1.7),
    Trend(0.1, 0, 0, 1.6),
    Trend(0.1, 0.1, 0.85, 1.9),
    Trend(1, 2, 0.93, 3.5),
]
SEASONS = [
    Season(2, 0.03, 0.4),
    Season(20, 0.4, 0),
    Season(1000, 0.1, 0.3),
    Season(0.3, 0.002, 0.5),
    Season(20, 0.02, 0.5),
]
NO_SEASON = [Season(0, 0, 0)]
SCALE_BITS = {PLAIN: 2.6, ROOT: 0.0, LOG: 4.5}
FIRST_ROWS = 3  # of the trends and seasons, which are all that a long period gets, since it is slow
SEASONAL_STRIDE = 3  # with a short period, one combination in so many is as good as all, and quicker
WAVE_DECAY = 0.5  # the variance of a season's k-th wave falls as k to this power

UNKNOWN = 1e7  # the variance of the level before any value
LEAST_ERROR = 0.1  # of a step of the last digit; and for values of many digits,
LEAST_RELATIVE_ERROR = 1e-13  # what floats can follow


class Shape(NamedTuple):
    """How a bank follows the seasons."""

    waves: tuple[tuple[int, int], ...] = ()  # periods, each with the number of its waves
    phases: int = 1  # a period that is followed phase by phase

    @property
    def period(self) -> int:
        return max([self.phases, *(period for period, _ in self.waves)])


class Bank:
    """Models with a level, a trend and seasons of one `Shape`, on each scale."""

    def __init__(self, shape: Shape, bits: float) -> None:
        self.shape = shape
        filters, self.scale, costs = _prior(shape)
        self.filters, self.bits = _copied(filters), costs + bits

    @property
    def first_time(self) -> int:
        """Before this it has nothing to add, since no phase has come again."""
        return self.shape.phases + 1 if self.shape.phases > 1 else 0

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.filters = _copied(self.filters)
        return twin

    def only(self, places: Counts) -> Self:
        """A copy with the models at these places."""
        twin = copy.copy(self)
        twin.filters = Filters(*(part.take(places, axis=-1) for part in self.filters))
        twin.scale, twin.bits = self.scale[places], self.bits[places]
        return twin

    def learn(self, values: Floats, time: int) -> tuple[Floats, Floats]:
        """Take in the values from `time` on. Returns the mean and variance that each model gave to each."""
        return self._run(values, self._design(time, len(values)), time, self._gap_mode)

    def peek(self, time: int) -> tuple[Floats, Floats]:
        return self._run(np.zeros(1), self._design(time, 1), time, PEEK)

    def ahead(self, count: int, time: int) -> tuple[Floats, Floats]:
        """The means and variances of later values, given none of them. It uses the bank up."""
        values, design = np.full(count, np.nan), self._design(time, count)
        if self._gap_mode == LEARN:
            return self._run(values, design, time, LEARN)
        # The errors that are expected at each phase must move the state as real ones would.
        return self.copy().learn(values, time)[0], self._run(values, design, time, LEARN)[1]

    @property
    def _gap_mode(self) -> int:
        return IMAGINE if self.shape.phases > 1 else LEARN

    def _design(self, time: int, count: int) -> Floats:
        frequencies, shifts, _ = _waves(self.shape)
        design = np.zeros((count, REGRESSORS + len(shifts)))
        design[:, LEVEL] = design[:, DEVIATION] = 1
        design[:, REGRESSORS:] = np.cos(np.arange(time, time + count)[:, np.newaxis] * frequencies - shifts)
        return design

    def _run(self, values: Floats, design: Floats, time: int, mode: int) -> tuple[Floats, Floats]:
        points = scaled(values)
        points[points == -np.inf] = np.nan
        least = np.maximum(LEAST_ERROR, LEAST_RELATIVE_ERROR * np.abs(values))[:, np.newaxis] * widths(values)
        means, variances = np.empty((2, len(values), len(self.scale)))
        kalman.run(
            self.filters,
            points.take(self.scale, axis=1),
            (least**2).take(self.scale, axis=1),
            design,
            np.arange(time, time + len(values)) % self.shape.phases,
            mode,
            np.empty((design.shape[1] + 3, len(self.scale))),
            means,
            variances,
        )
        return means, variances


def new_filters(start: Floats, **parts: Floats) -> Filters:
    """With these variances for the state before any value. Parts that are not given do nothing."""
    zeros, ones = np.zeros(start.shape[1]), np.ones(start.shape[1])
    plain = Filters(
        **dict.fromkeys(["damping", "memory", "white", "phase_noise", "seen"], zeros),
        **dict.fromkeys(["noise", "state"], np.zeros_like(start)),
        **dict.fromkeys(["phase_error", "phase_variance"], zeros[np.newaxis]),
        **dict.fromkeys(["unit", "excess"], ones),
        covariance=np.eye(len(start))[..., np.newaxis] * start,
    )
    return _copied(plain._replace(**parts))


def _copied(filters: Filters) -> Filters:
    return Filters(*(part.astype(float, order="C") for part in filters))


@functools.lru_cache(maxsize=16)
def _waves(shape: Shape) -> tuple[Floats, Floats, Floats]:
    """The frequency and the shift of each cosine, and its share of the variance of its season."""
    rows = []
    for period, count in shape.waves:
        total = sum(k**-WAVE_DECAY for k in range(1, count + 1))
        for k in range(1, count + 1):
            shifts = [0.0] if 2 * k == period else [0.0, np.pi / 2]
            rows += [(2 * np.pi * k / period, shift, k**-WAVE_DECAY / total, period) for shift in shifts]
    frequencies, shifts, shares, periods = np.array(rows).reshape(-1, 4).T
    return frequencies, shifts, np.array([shares, shares / periods])


@functools.lru_cache(maxsize=4)
def _prior(shape: Shape) -> tuple[Filters, Counts, Floats]:
    """The filters before any value, their scales, and their costs, which make a complete code."""
    seasons = SEASONS if shape.period > 1 else NO_SEASON
    rows = FIRST_ROWS if shape.period > LONGEST_SHORT else None
    tables = [np.array(table) for table in (list(SCALE_BITS.items()), NOISES, TRENDS[:rows], seasons[:rows])]
    choices = np.array(list(itertools.product(*(range(len(table)) for table in tables)))).T
    if 1 < shape.period <= LONGEST_SHORT:
        choices = choices[:, choices.sum(axis=0) % SEASONAL_STRIDE == 0]
    chosen = [np.ascontiguousarray(table[own].T) for table, own in zip(tables, choices, strict=True)]
    bits = sum(own[-1] for own in chosen)
    scale, (walk, white, deviation, memory, _), (drift, slope, damping, _), (size, change, _) = (
        chosen[0][0],
        *chosen[1:],
    )
    shares, step_shares = _waves(shape)[2]
    zero = np.zeros_like(walk)
    noise = np.vstack([walk, slope, zero, deviation, np.outer(step_shares, change)])
    start = np.vstack(
        [zero + UNKNOWN, slope / (1 - damping**2), drift, deviation / (1 - memory**2), np.outer(shares, size)]
    )
    by_phase = np.ones((shape.phases, 1)) * (shape.phases > 1)
    filters = new_filters(
        start,
        damping=damping,
        memory=memory,
        white=white,
        noise=noise,
        phase_noise=change * (shape.phases > 1),
        phase_error=by_phase * zero,
        phase_variance=by_phase * size,
    )
    return filters, scale.astype(np.int64), bits + np.logaddexp2.reduce(-bits)
