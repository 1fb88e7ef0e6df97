"""The code length of a steady stretch of measurements, for finding changes.

`series` follows a change within a few values, and so gains nothing from a cut. These models cannot follow
one. Each is a regression, with fixed but unknown coefficients, on some of: a constant, the time, and the last
two values. Recursive least squares learns them. Errors have Student's distribution, and an outlier counts for
less, so it is no change. The models are mixed by Bayes's rule.

The scale, the season and the units are taken from the whole sequence. They are the same for all its pieces.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.compiling import inline, kernel
from algoprob.models.numbers.periods import found_periods

FEWEST_SEASONS = 3  # with fewer, the phases' means would absorb a change
SEASON_PASSES = 3  # each takes the trend from what the last one left
SHORTEST_TREND = 9  # values in a running median; with fewer, it follows the season too
FREEDOM = 5  # of Student's distribution
PEAK = math.gamma((FREEDOM + 1) / 2) / math.gamma(FREEDOM / 2) / math.sqrt(FREEDOM * math.pi)
FIRST_COUNT = 2  # of errors, that the variance of the whole sequence counts for
WIDEST = 1e9  # deviations from the median; further values are cut there, so that squares keep some digits
MOST_DIGITS = 100  # binary; larger numbers are scaled down, so that they are floats
ROUNDING = 0.4  # the least deviation, over the usual gap between values, so that no chance passes 1
LEAST_SHARE = 1e-200  # keeps a model from underflow
CONSTANT, TIME, LAST, SECOND_LAST = range(TERMS := 4)

MODEL = np.dtype(
    [
        ("share", "f8"),
        ("squares", "f8"),  # the sum of the weighted errors' squares
        ("mean", "f8", TERMS),  # of the coefficients
        ("covariance", "f8", (TERMS, TERMS)),  # over the errors' variance
    ]
)


class Standardised(NamedTuple):
    """Measurements without their season, in units of their usual error."""

    values: Floats
    least_variance: float  # that their precision allows
    unit_bits: float  # that turn densities of the values into chances of the numbers


def standardised(numbers: Symbols, times: Counts) -> Standardised:
    """The values or their logarithms, with or without seasons: whichever has the shortest code.

    `times` rise from 0, and skip those of missing values.
    """
    least = min(numbers)
    halvings = max((max(numbers) - least).bit_length() - MOST_DIGITS, 0)
    scales = [(((numbers - least) >> halvings).astype(float), float(halvings * len(numbers)))]
    if least > 0:
        logs = np.array(list(map(math.log, numbers)))
        scales.append((logs, logs.sum() / math.log(2)))
    forms = []
    for values, bits in scales:
        forms.append(_in_units(values, bits))
        in_time = np.full(times[-1] + 1, np.nan)
        in_time[times] = values
        short, long, _ = found_periods(in_time, 0)
        for period in short, long:
            if 1 < period <= len(values) / FEWEST_SEASONS:
                values, bits = _unseasoned(values, times, period), bits + _season_bits(len(values), period)
                forms.append(_in_units(values, bits))
    return min(forms, key=lambda form: form.unit_bits + Regime(form)(form.values).sum())


def _season_bits(length: int, period: int) -> float:
    """Each phase's mean is a parameter, which costs half the logarithm of its count, and a bit more."""
    return period * (math.log2(length / period) / 2 + 1)


def _in_units(values: Floats, bits: float) -> Standardised:
    gaps, steps = np.diff(np.unique(values)), np.diff(values)
    rounding = ROUNDING * float(np.median(gaps)) if len(gaps) else 1.0
    unit = math.hypot(np.median(np.abs(steps - np.median(steps))), rounding)
    values = np.clip((values - np.median(values)) / unit, -WIDEST, WIDEST)
    return Standardised(values, (rounding / unit) ** 2, bits + len(values) * math.log2(unit))


def _unseasoned(values: Floats, times: Counts, period: int) -> Floats:
    """Less the mean, at each phase, of what a running median leaves. A moving average would smear a step."""
    from scipy.ndimage import median_filter  # slow to load

    phases, rest = times % period, values
    counts = np.maximum(np.bincount(phases), 1)
    for _ in range(SEASON_PASSES):
        trend = median_filter(rest, max(period, SHORTEST_TREND) | 1, mode="mirror")
        rest = values - (np.bincount(phases, values - trend) / counts)[phases]
    return rest


class Regime:
    """Takes in values of `whole`, and gives minus log2 of the density that it gave to each."""

    def __init__(self, whole: Standardised) -> None:
        slope = float(np.median(np.diff(whole.values) ** 2))
        # The weight, the variance of each coefficient, and the mean of that of the last value.
        priors: list[tuple[float, list[float], float]] = [
            (1 / 2, [1, 0, 0, 0], 0),  # a level
            (1 / 16, [1, 1e-3, 0, 0], 0),  # a slow trend
            (1 / 16, [1, slope, 0, 0], 0),  # a steep one
            (1 / 16, [0, 0, 0, 0], 1),  # a random walk
            (1 / 16, [1, 0, 0.25, 0], 0.5),  # a short memory
            (1 / 16, [1 + slope, 1e-2, 1, 1], 1),  # all of these
        ]
        self._models = np.zeros(len(priors), MODEL)
        for model, (share, variances, of_last) in zip(self._models, priors, strict=True):
            model["share"], model["covariance"], model["mean"][LAST] = share, np.diag(variances), of_last
        self._models["squares"] = FIRST_COUNT
        self._whole, self._terms, self._first = whole, np.zeros(TERMS), math.nan
        self._terms[[CONSTANT, TIME]] = 1

    def __call__(self, values: Floats) -> Floats:
        """The first value lies anywhere in the range of the whole, and the others are measured from it."""
        bits, start = np.empty(len(values)), int(math.isnan(self._first))
        if start:
            self._first, bits[0] = values[0], math.log2(1 + np.ptp(self._whole.values))
        later = values[start:] - self._first
        _regress(self._models, self._terms, self._whole.least_variance, later, bits[start:], np.empty(TERMS))
        return bits


@kernel
def _regress(
    models: NDArray[np.void], terms: Floats, least: float, values: Floats, bits: Floats, gain: Floats
) -> None:
    for t in range(len(values)):
        total = 0.0
        for model in models:
            model["share"] *= _learn(model, terms, least, values[t], gain)
            total += model["share"]
        for model in models:
            model["share"] = max(model["share"] / total, LEAST_SHARE)
        bits[t] = -math.log2(total)
        terms[TIME], terms[LAST], terms[SECOND_LAST] = terms[TIME] + 1, values[t], terms[LAST]


@inline
def _learn(model: np.void, terms: Floats, least: float, value: float, gain: Floats) -> float:
    """One step of weighted least squares. Returns the density that the value had."""
    error, doubt, mean, covariance = value, 0.0, model["mean"], model["covariance"]
    for i in range(TERMS):
        gain[i] = 0.0
        for j in range(TERMS):
            gain[i] += covariance[i, j] * terms[j]
        error, doubt = error - mean[i] * terms[i], doubt + gain[i] * terms[i]
    doubt = max(doubt, 0.0)  # as it is but for rounding error
    variance = (model["squares"] / (terms[TIME] - 1 + FIRST_COUNT) + least) * (1 + doubt)
    tail = 1 + error**2 / variance / FREEDOM
    weight = (1 + 1 / FREEDOM) / tail
    model["squares"] += weight * error**2 / (1 + doubt)
    for i in range(TERMS):
        mean[i] += gain[i] * error / (1 / weight + doubt)
        for j in range(TERMS):
            covariance[i, j] -= gain[i] * gain[j] / (1 / weight + doubt)
    density: float = PEAK / math.sqrt(variance) * tail ** (-(FREEDOM + 1) / 2)
    return density
