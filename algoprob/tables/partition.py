"""Cutting a sequence into blocks, and naming each block by a number: its symbols, read as digits."""

from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Symbols
from algoprob.core.errors import InputError

Partition = Literal["recursive", "ignore", "correlated"]
Codes = NDArray[Any]  # int64, or Python's integers for blocks that need more


def digit_weights(size: int, length: int) -> Codes:
    """What each symbol of a block is worth in its code, for an alphabet of `size`."""
    return np.array(
        [size**power for power in range(length)][::-1], np.int64 if size**length < 2**63 else object
    )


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
        span = np.ascontiguousarray(symbols[self.start : self.stop])
        strides = self.step * span.itemsize, span.itemsize
        rows = np.ndarray((self.number, self.length), span.dtype, span, strides=strides)
        codes: Codes = np.einsum("ij,j->i", rows, digit_weights(size, self.length))
        return codes


def cut(total: int, block: int, step: int, partition: Partition, min_length: int) -> list[Blocks]:
    """The full blocks of a sequence of `total` symbols, then the tail that they leave, if it is kept."""
    if partition not in get_args(Partition):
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
