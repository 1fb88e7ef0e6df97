"""Rewards as a few levels, which a model of bits can predict.

Up to 8 distinct rewards are kept exactly. More are put in 8 bins of equal width in sign(r) √|r|, since
curiosity is mostly small and sometimes large. A level is worth the mean of the rewards in its bin.
"""

import numpy as np

from algoprob.core.arrays import Counts, Floats

MOST_LEVELS = 8  # three bits of each percept; a choice, not tuned


def bits_for(count: int) -> int:
    """The bits that tell `count` things apart."""
    return (count - 1).bit_length()


class Levels:
    """`values` has 2 ** `bits` entries, and a level that never came is worth the lowest reward."""

    def __init__(self, rewards: Floats) -> None:
        marks = np.unique(_compressed(rewards))
        if len(marks) > MOST_LEVELS:
            marks = np.linspace(marks[0], marks[-1], MOST_LEVELS)
        self._edges = (marks[1:] + marks[:-1]) / 2
        self.bits = bits_for(len(marks))
        levels = self.of(rewards)
        counts, sums = (np.bincount(levels, weights, 1 << self.bits) for weights in (None, rewards))
        self.values: Floats = np.where(counts > 0, sums / np.maximum(counts, 1), rewards.min())

    def of(self, rewards: Floats) -> Counts:
        return self._edges.searchsorted(_compressed(rewards)).astype(np.int64)


def _compressed(rewards: Floats) -> Floats:
    return np.asarray(np.sign(rewards) * np.sqrt(np.abs(rewards)))
