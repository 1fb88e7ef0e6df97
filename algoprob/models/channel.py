"""A channel that corrupts a few symbols, at a rate with a Beta(FLIPPED, KEPT) prior."""

import math
from typing import TypeVar

from algoprob.core.arrays import Floats

FLIPPED, KEPT = 0.25, 8.0  # about 1 in 32 is corrupted, and most often none; a choice, not tuned

Number = TypeVar("Number", float, Floats)


def flip_chance(flips: Number, count: Number | float) -> Number:
    """The chance that the next symbol is corrupted, after `flips` of `count` were."""
    return (flips + FLIPPED) / (count + FLIPPED + KEPT)


def log_chance(flips: int, count: int) -> float:
    """log2 of the chance that just these `flips` of `count` symbols are corrupted."""
    return (_log_beta(flips + FLIPPED, count - flips + KEPT) - _log_beta(FLIPPED, KEPT)) / math.log(2)


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
