"""Cutting a sequence into blocks, and naming each block by a number: its symbols, read as digits."""

import functools
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts, Symbols
from algoprob.core.errors import InputError

Partition = Literal["recursive", "ignore", "correlated"]
PARTITIONS = get_args(Partition)
Codes = NDArray[Any]  # int64, or Python's integers for blocks that need more


@functools.lru_cache
def digit_weights(size: int, length: int) -> Codes:
    """What each symbol of a block is worth in its code, for an alphabet of `size`."""
    fits = size**length < 2**63
    weights = np.array([size**power for power in reversed(range(length))], np.int64 if fits else object)
    weights.setflags(write=False)  # every caller gets the same array
    return weights


class Blocks(NamedTuple):
    """Evenly spaced blocks of one length."""

    start: int
    number: int
    length: int
    step: int

    @property
    def stop(self) -> int:
        return self.start + (self.number - 1) * self.step + self.length

    def codes(self, symbols: Symbols, size: int) -> Codes:
        """The code of each block, for an alphabet of `size`."""
        span = np.ascontiguousarray(symbols[self.start : self.stop])
        # A view with a block in each row, so that overlapping blocks take no more memory.
        strides = self.step * span.itemsize, span.itemsize
        rows = np.ndarray((self.number, self.length), span.dtype, span, strides=strides)
        codes: Codes = np.einsum("ij,j->i", rows, digit_weights(size, self.length))
        return codes

    def tally(self, symbols: Symbols, size: int) -> tuple[Codes, Counts]:
        """The distinct codes in order, and how often each occurs: `np.unique`, with less cost for a call."""
        codes = self.codes(symbols, size)
        codes.sort()
        is_edge = np.ones(self.number + 1, bool)  # of a run of equal codes
        is_edge[1:-1] = codes[1:] != codes[:-1]
        (edges,) = is_edge.nonzero()
        return codes[edges[:-1]], edges[1:] - edges[:-1]


def cut(total: int, block: int, step: int, partition: Partition, min_length: int) -> list[Blocks]:
    """The full blocks of a sequence of `total` symbols, then the tail that they leave, if it is kept."""
    if partition not in PARTITIONS:
        raise InputError(f"a partition is recursive, ignore or correlated, not {partition!r}")
    groups = [Blocks(0, (total - block) // step + 1, block, step)] if total >= block else []
    covered = groups[0].stop if groups else 0
    if partition == "recursive" and (tail := total - covered) >= min_length:
        groups.append(Blocks(covered, 1, tail, tail))
    if total and not groups:
        cure = (
            "lower --min-length"
            if partition == "recursive"
            else "lower --block, or use --partition recursive"
        )
        raise InputError(f"the sequence is shorter than a block, so all of it would be dropped: {cure}")
    return groups
