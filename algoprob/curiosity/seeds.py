"""Means over seeds, with 95% percentile bootstrap intervals."""

from collections.abc import Sequence

import numpy as np

from algoprob.core.figure import Figure

MOST_SEEDS = 1000  # the bootstrap holds this many values for each resample
RESAMPLES = 4000  # so that 100 of them lie beyond each end of the interval


def mean_over_seeds(values: Sequence[float]) -> Figure:
    """One seed gives no interval."""
    if len(values) == 1:
        return Figure.estimate(float(values[0]))
    means = np.random.default_rng(0).choice(values, (RESAMPLES, len(values))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975])
    return Figure(float(np.mean(values)), low, high, "estimate")
