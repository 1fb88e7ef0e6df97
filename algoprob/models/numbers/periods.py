"""Which periods are worth trying on a series. The models that follow them then have to earn their place.

The series is freed of its trend, and of what each value owes to the one before. A period m then has two
Bayes factors against noise: for a mean of its own at each phase, and for a single wave of length m.
"""

import math
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts, Floats

LONGEST_PERIOD = 10_080  # the minutes of a week
LONGEST_SHORT = 25  # up to here, twelve waves follow a season exactly
MOST_READ = 3 * LONGEST_PERIOD  # of the latest values
FEWEST_SEASONS, FEWEST_LONG_SEASONS = 2, 2.5  # a slow wander looks like two long ones
CLIP = 4  # standard deviations, so that one outlier hides no season
PADDING = 16  # times the length, so that the spectrum has a frequency close to that of any period
SEASON_SIZES = np.array([[0.1], [1], [10]])  # the variances that are tried for a season, where noise has 1

# Clocks and calendars have half of the prior. The other half falls as 1 / m².
USUAL = {12: 0.17, 4: 0.1, 7: 0.08, 24: 0.05, 52: 0.03, 168: 0.03, 365: 0.02, 5: 0.01, 48: 0.005, 336: 0.005}
LEAST_SHORT_ODDS, LEAST_LONG_ODDS = -5, 0  # log odds. A long period is slow to follow, and so needs more.
CLEAR_ODDS = 5  # beside a long period, a short one with less is only an echo of it


class Periods(NamedTuple):
    """1 is none."""

    short: int = 1
    long: int = 1
    bits: float = 0.0  # that name them, of a prefix code


def period_bits(period: int) -> float:
    return -math.log2(USUAL.get(period, 0) + 0.5 / (period * (period - 1)))


def found_periods(values: Floats, given: int) -> Periods:
    """If one is `given`, only longer ones are looked for: its multiples, and the usual. NaN is missing."""
    if given == 1:
        return Periods()
    errors = _whitened(values[-MOST_READ:])
    shorts = np.arange(2, min(LONGEST_SHORT, len(errors) // FEWEST_SEASONS) + 1)
    short, short_odds = (given, math.inf) if given else _best(errors, shorts, LEAST_SHORT_ODDS)
    longs = np.arange(LONGEST_SHORT + 1, min(LONGEST_PERIOD, int(len(errors) / FEWEST_LONG_SEASONS)) + 1)
    if given:
        longs = longs[((longs % given == 0) | np.isin(longs, list(USUAL))) & (longs >= 2 * given)]
    long = _best(_without_season(errors, short), longs, LEAST_LONG_ODDS)[0] if len(longs) else 1
    if long > 1 and short_odds < CLEAR_ODDS:
        short = 1
    short_bits = 0.0 if given else _choice_bits(short)
    return Periods(short, long, short_bits + (_choice_bits(long) if len(longs) else 0.0))


def _choice_bits(period: int) -> float:
    """One bit says whether there is a period."""
    return 1 + period_bits(period) if period > 1 else 1.0


def _whitened(values: Floats) -> Floats:
    """Errors with a variance of 1, and 0 where a value is missing."""
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < 2 * FEWEST_SEASONS + 1:
        return np.zeros(0)
    points = values[known] if values[known].min() < 0 else np.sqrt(values[known])
    points, times = points - points.mean(), known - known.mean()
    rest = np.zeros(len(values))
    rest[known] = points - times * (points @ times) / (times @ times)
    if not rest.any():
        return np.zeros(0)
    rest = np.interp(np.arange(len(values)), known, rest[known])
    errors = rest[1:] - max(float(rest[1:] @ rest[:-1] / (rest @ rest)), 0) * rest[:-1]
    errors[np.isnan(values[1:])] = 0
    limit = CLIP * errors.std()
    return _standard(np.clip(errors, -limit, limit))


def _standard(errors: Floats) -> Floats:
    return np.asarray((errors - errors.mean()) / (errors.std() or 1))


def _without_season(errors: Floats, period: int) -> Floats:
    phases = np.arange(len(errors)) % period
    return _standard(errors - (np.bincount(phases, errors) / np.bincount(phases))[phases])


def _best(errors: Floats, periods: Counts, least_odds: float) -> tuple[int, float]:
    """The likeliest period, or 1 if it is too unlikely, and its log odds."""
    if not len(periods):
        return 1, -math.inf
    count = len(errors)
    size = PADDING << count.bit_length()
    power = np.abs(np.fft.rfft(errors, size)) ** 2
    # The squares of the sums at each phase add up to the autocovariances at the multiples of the period.
    covariances = np.fft.irfft(power)[:count]
    squares = np.array([2 * covariances[::period].sum() - covariances[0] for period in periods.tolist()])
    by_phase = _log_factor(squares * periods / count**2, periods - 1, count, SEASON_SIZES * count / periods)
    wave = 2 * power[np.rint(size / periods).astype(int)] / count**2 / (1 + (periods == 2))
    by_wave = _log_factor(wave, 2, count, SEASON_SIZES * count / 4)
    odds = np.maximum(by_phase, by_wave) - math.log(2) * np.array(list(map(period_bits, periods.tolist())))
    return int(periods[odds.argmax()]) if odds.max() > least_odds else 1, float(odds.max())


def _log_factor(explained: Floats, terms: Counts | int, count: int, g: Floats) -> Floats:
    """Of a regression with so many terms that explains this part of the variance, under Zellner's g-prior."""
    logs = -terms / 2 * np.log1p(g) - count / 2 * np.log1p(-np.minimum(explained, 1) * g / (1 + g))
    return np.asarray(logs.max(axis=0))
