"""Means over seeds, with 95% percentile bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from algoprob.core.figure import Figure

MOST_SEEDS = 1000  # the bootstrap holds this many values for each resample
RESAMPLES = 4000  # so that 100 of them lie beyond each end of the interval


@dataclass(frozen=True)
class Mean(Figure):
    """An estimate whose value is the mean over seeds."""

    mean: float = 0.0


def mean_over_seeds(values: Sequence[float]) -> Mean:
    """One seed gives no interval."""
    mean, low, high = float(np.mean(values)), None, None
    if len(values) > 1:
        means = np.random.default_rng(0).choice(values, (RESAMPLES, len(values))).mean(axis=1)
        low, high = np.quantile(means, [0.025, 0.975])
    return Mean(mean, low, high, mean=mean)
