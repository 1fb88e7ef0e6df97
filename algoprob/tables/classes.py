"""Strings by class, many at once. A class is a string's renamings, forwards and backwards.

A string's pattern is the string with its symbols named in order of first use. A class has one or two.
"""

import math
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts
from algoprob.tables.partition import Codes, digit_weights

NAME_BITS = 4  # for each symbol, in a word that holds their new names; a machine has at most ten
CODES_AT_ONCE = 1 << 13  # spelt out, they take thirty times the memory; a choice, not tuned


def patterns_of(strings: NDArray[np.integer]) -> Counts:
    """A row for each row."""
    patterns, (names, used) = np.empty(strings.shape[::-1], np.int64), np.zeros((2, len(strings)), np.int64)
    for pattern, symbols in zip(patterns, strings.T, strict=True):
        shift = NAME_BITS * symbols.astype(np.int64)
        is_new = names >> shift & 2**NAME_BITS - 1 == 0  # a name is held plus 1
        used += is_new
        names |= used * is_new << shift
        pattern[:] = (names >> shift & 2**NAME_BITS - 1) - 1
    return patterns.T


def pattern_codes(codes: Codes, size: int, length: int) -> Codes:
    """The code of each block's pattern."""
    weights = digit_weights(size, length)
    parts = np.array_split(codes, len(codes) // CODES_AT_ONCE + 1)
    return np.concatenate([patterns_of((part // weights[:, None] % size).T) @ weights for part in parts])


class Patterns(NamedTuple):
    """Those of some classes of one length."""

    strings: Counts  # [pattern, position]
    rows: Counts  # [pattern]: its class

    @classmethod
    def of(cls, strings: NDArray[np.integer]) -> "Patterns":
        """From one string of each class."""
        forwards, backwards = patterns_of(strings), patterns_of(strings[:, ::-1])
        (uneven,) = (forwards != backwards).any(axis=1).nonzero()
        return cls(np.vstack([forwards, backwards[uneven]]), np.append(np.arange(len(strings)), uneven))

    def renamings(self, size: int) -> Counts:
        """How many strings have each pattern, over an alphabet of `size`."""
        ways = np.array([math.perm(size, used) for used in range(2**NAME_BITS)])
        return np.asarray(ways[self.strings.max(axis=1) + 1])

    def all_codes(self, size: int) -> Codes:
        """[pattern, permutation of the alphabet]. A string is there twice if two symbols are not in it."""
        weights = digit_weights(size, self.strings.shape[1])
        worths = np.column_stack([(self.strings == symbol) @ weights for symbol in range(size)])
        return np.asarray(worths @ np.array(list(permutations(range(size)))).T)
