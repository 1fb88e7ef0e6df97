"""The results of `bdm` and `ctm`. Their bits estimate K, and bound nothing."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from algoprob.core.arrays import Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class TableEstimate:
    method: str = field(repr=False)
    kind: str = field(default="estimate", repr=False)
    length: int = field(repr=False)
    table: str
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, TableEstimate)
            and self.method == other.method
            and all(_same(value, getattr(other, name)) for name, value in vars(self).items())
        )


def _same(first: Any, second: Any) -> bool:
    both_arrays = isinstance(first, np.ndarray) and isinstance(second, np.ndarray)
    return np.array_equal(first, second, equal_nan=both_arrays)


@dataclass(frozen=True, eq=False, kw_only=True)
class Decomposition(TableEstimate):
    bits: float
    block: int
    step: int
    partition: str = field(repr=False)
    blocks: int = field(repr=False)
    distinct_blocks: int = field(repr=False)
    missing_blocks: int  # distinct ones that the table lacks
    missing_examples: tuple[str, ...] = field(repr=False)
    dropped_symbols: int
    flips: Floats | None = field(repr=False)  # the change in bits from changing each symbol


@dataclass(frozen=True, eq=False, kw_only=True)
class TableValue(TableEstimate):
    bits: float | None  # None for a string that the table lacks
    in_table: bool
    probability_random: float | None
    prior_random: float = field(repr=False)
    window: int | None = field(repr=False)
    local_bits: Floats | None = field(repr=False)  # of the window that starts at each position, or NaN
    mean_local_bits: float | None  # None if the table lacks a window
    missing_windows: int = field(repr=False)
    suggested_window: int | None  # in place of a missing value: a length whose windows the table all has
