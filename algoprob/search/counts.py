"""Counts of programs, which never wrap.

Merged programs multiply, so a count can reach radix^max_length. Kernels count in int64, and Python takes over
with its own integers, in arrays of objects, where a total could pass that.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts

LARGEST_COUNT = int(np.iinfo(np.int64).max)


def total(counts: NDArray[Any]) -> float:
    return float(counts.sum(dtype=float))


def fits(amount: float) -> bool:
    """Whether int64 holds it, with a bit to spare for the rounding in `total`."""
    return amount < LARGEST_COUNT / 2


def digits(counts: NDArray[Any], base: int) -> Iterator[tuple[int, Counts, Counts]]:
    """For each place of the counts in `base`: its value, the rows that have a digit there, and these digits.

    Digits run from 1 to `base`, so every row has a lowest one, and none stands for no program.
    """
    scale, rows = 1, np.arange(len(counts))
    while len(rows):
        higher, lowest = (counts - 1) // base, (counts - 1) % base + 1
        yield scale, rows, lowest.astype(np.int64)
        scale, rows, counts = scale * base, rows[higher > 0], higher[higher > 0]
