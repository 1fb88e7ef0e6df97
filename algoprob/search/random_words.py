"""Random numbers without a state: word number i of a key is a hash of the two (SplitMix64).

The words of a seed are the keys of its programs, and the words of a key are that program's coin flips.
So a program depends only on its seed and its index, whoever draws it and in whatever order.
"""

from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.compiling import inline, kernel

WORD_BITS = 62  # so that CERTAIN too fits in an int64
CERTAIN = 1 << WORD_BITS  # every word is below this

_GAMMA, _FIRST, _SECOND = map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))


@inline
def word(key: int, number: int) -> int:
    mixed = np.uint64(key) + np.uint64(number + 1) * _GAMMA
    mixed = (mixed ^ mixed >> np.uint64(30)) * _FIRST
    mixed = (mixed ^ mixed >> np.uint64(27)) * _SECOND
    return int(np.int64((mixed ^ mixed >> np.uint64(31)) >> np.uint64(64 - WORD_BITS)))


def words(keys: Counts, first: int, count: int) -> Counts:
    """A row for each key, with `count` of its words from number `first` on."""
    table = np.empty((len(keys), count), np.int64)
    _fill(keys, first, table)
    return table


@kernel
def _fill(keys: Counts, first: int, table: Counts) -> None:
    for row in range(len(keys)):
        for column in range(table.shape[1]):
            table[row, column] = word(keys[row], first + column)


def program_keys(seed: int, first: int, count: int) -> Counts:
    """The seed is hashed first, so that neighbouring seeds have nothing in common."""
    return words(words(np.array([seed], np.int64), 0, 1).ravel(), first, count).ravel()


def thresholds(options: Iterable[tuple[int, int]], radix: int) -> list[int]:
    """For options of (weight, length): a word picks the first whose threshold is above it."""
    return list(accumulate(weight * CERTAIN // radix**length for weight, length in options))
