"""The scales on which `series` fits its models, and the distribution of their errors.

A whole number n stands for all that round to it, so its chance is the mass between n - 1/2 and n + 1/2. That
holds on any rising scale, and so models on different scales can be weighed against each other.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts, Floats

PLAIN, ROOT, LOG = range(SCALES := 3)
NARROW = 1e-5  # over so short a span the density is as good as constant, and a difference would lose digits
LARGEST = 10**100  # of the numbers that the models follow, so that their squares are floats
FARTHEST = 1e50  # of an error in standard units, likewise
MANY_STEPS = 1e5  # from here on, a step is as good as straight on every scale
BISECTIONS = 16  # for a quantile, which is then within about a ten-thousandth of the models' spread


def scaled(values: Floats) -> Floats:
    """The values on each scale, along a new last axis. Zero and less have no logarithm: it is -inf."""
    points = np.full((*values.shape, SCALES), -np.inf)
    points[..., PLAIN], points[..., ROOT] = values, np.copysign(np.sqrt(np.abs(values)), values)
    np.log(values, out=points[..., LOG], where=values > 0)
    return points


def unscaled(points: Floats, scale: Counts) -> Floats:
    """The values of these points, each on its own scale."""
    exponential = np.exp(np.minimum(points, np.log(float(LARGEST))))
    return np.where(scale == LOG, exponential, np.where(scale == ROOT, points * np.abs(points), points))


def widths(values: Floats) -> Floats:
    """Of a step of 1 on each scale, to first order."""
    sizes = np.maximum(np.abs(values), 1)
    return np.stack([np.ones_like(sizes), 0.5 / np.sqrt(sizes), 1 / sizes], axis=-1)


class Spread(NamedTuple):
    """Student's t distributions, each on its scale: a row for each time, and a column for each model.

    A model of logarithms leaves zero out, and gives it the `zero_chance`. So it suits demand that comes now
    and then. Where the series `stops_at_zero`, the other models give zero all that they would put below it.
    """

    scale: Counts
    mean: Floats
    size: Floats
    zero_chance: Floats
    stops_at_zero: NDArray[np.bool_]

    def chances(self, values: Floats, grains: Floats) -> Floats:
        """Of whole numbers, each as one of the multiples of its grain. Both are columns."""
        low, high = scaled(values.T + grains.T * [[-0.5], [0.5]])
        low[(self.stops_at_zero & (values == 0))[:, 0]] = -np.inf
        low[(values == grains)[:, 0], LOG] = -np.inf
        steps = high - np.maximum(low, -float(LARGEST))
        if (is_straight := np.abs(values) > MANY_STEPS * grains).any():
            steps = np.where(is_straight, grains * widths(values[:, 0]), steps)
        start, end = (self._standard(edge.take(self.scale, axis=1)) for edge in (low, high))
        span = steps.take(self.scale, axis=1) / self.size
        chances = between(start, end)
        if (is_narrow := abs(span) < NARROW).any():
            chances = np.where(is_narrow, density((start + end) / 2) * np.clip(span, 0, NARROW), chances)
        chances *= ~(self.stops_at_zero & (values < 0))
        of_logs = np.where(values == 0, self.zero_chance, chances * ((1 - self.zero_chance) * (values > 0)))
        return np.where(self.scale == LOG, of_logs, chances)

    def _standard(self, points: Floats) -> Floats:
        return np.clip((points - self.mean) / self.size, -FARTHEST, FARTHEST)


def quantiles(spread: Spread, weights: Floats, chances: Floats) -> Floats:
    """Of the models' mixture at each time, for the `chances` in its row. Zero stands for less too."""
    mean, size = spread.mean[:, np.newaxis], spread.size[:, np.newaxis]
    spread, zero = spread._replace(mean=mean, size=size), spread.zero_chance * (spread.scale == LOG)
    own_chances = np.maximum(chances[..., np.newaxis] - zero, 0) / (1 - zero)
    own = unscaled(mean + size * quantile(own_chances), spread.scale) * (own_chances > 0)
    # The mixture's quantile lies among those of its models. A few are wild, so the search is by magnitudes.
    centre = np.median(own, axis=-1)
    unit = np.median(np.abs(own - centre[..., np.newaxis]), axis=-1) + 1
    low, high = np.arcsinh((own.min(axis=-1) - centre) / unit), np.arcsinh((own.max(axis=-1) - centre) / unit)
    zero_weight, other_weights = float(zero[0] @ weights), (1 - zero[0]) * weights
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        values = centre + unit * np.sinh(middle)
        reached = below(spread._standard(scaled(values).take(spread.scale, axis=-1))) @ other_weights
        is_high = reached + zero_weight * (values >= 0) >= chances
        low, high = np.where(is_high, low, middle), np.where(is_high, middle, high)
    return np.asarray(centre + unit * np.sinh((low + high) / 2))


def tail(z: Floats) -> Floats:
    """P(T > |z|) for Student's T with four degrees of freedom, in a form that loses no digits far out."""
    root = np.sqrt(4 + z * z)
    gap = 4 / (root * (root + np.abs(z)))
    return np.asarray(gap * gap * (0.75 - 0.25 * gap))


def below(z: Floats) -> Floats:
    """P(T < z)."""
    return np.asarray(0.5 + np.copysign(0.5 - tail(z), z))


def between(low: Floats, high: Floats) -> Floats:
    """P(low < T < high)."""
    low_tail, high_tail = tail(low), tail(high)
    return np.where((low < 0) == (high < 0), np.abs(low_tail - high_tail), 1 - low_tail - high_tail)


def density(z: Floats) -> Floats:
    square = 4 + z * z
    return np.asarray(12 / (square * square * np.sqrt(square)))


def quantile(chance: Floats) -> Floats:
    """The inverse of `below`, which is a cubic in z / √(4 + z²)."""
    sine = 2 * np.sin(np.arcsin(2 * chance - 1) / 3)
    return np.asarray(2 * sine / np.sqrt(np.maximum(1 - sine * sine, 1e-30)))
