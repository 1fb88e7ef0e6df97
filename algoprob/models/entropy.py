"""The entropy of a forecast, in bits."""

import math

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.forecast import Forecast

# Distances from the likeliest number, each about 1.65 times the last, and how many numbers each stands for.
DISTANCES = [round(2 * math.sinh(step / 2)) for step in range(160)]
WIDTHS = [1.0, *((after - before) / 2 for before, after in zip(DISTANCES, DISTANCES[2:], strict=False))]
# The sum ends once it has the first of these, at a distance that adds under the second.
MOST_MASS, LAST_MASS = 0.9, 0.002


def entropies(rows: Floats) -> Floats:
    """Of each row of probabilities."""
    logs = np.log2(rows, out=np.zeros_like(rows), where=rows > 0)
    return np.asarray(0.0 - np.einsum("ta,ta->t", rows, logs))


def number_entropy(forecast: Forecast) -> float:
    """An estimate, from the expected numbers and a grid around the likeliest. NaN if those miss its mass.

    The far tails are left out. They must allow any number, which can make the true entropy infinite.
    """
    if not forecast.total:
        return math.nan
    centre, log_total = forecast.likeliest(), math.log2(forecast.total)
    expected = [number for number, chance in forecast.chances.items() if chance]
    logs = [forecast.log_probability(number) - log_total for number in expected]
    masses = [2.0**own for own in logs]
    covered = math.fsum(masses)
    for distance, width in zip(DISTANCES, WIDTHS, strict=False):
        before = covered
        for number in {centre - distance, centre + distance}.difference(expected):
            logs.append(forecast.log_probability(number) - log_total)
            masses.append(width * 2.0 ** logs[-1])
            covered += masses[-1]
        if distance and covered > MOST_MASS and covered - before < LAST_MASS:
            return (
                0.0 - math.fsum(mass * own for mass, own in zip(masses, logs, strict=True) if mass) / covered
            )
    return math.nan
