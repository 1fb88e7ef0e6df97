"""Picking a symbol by its weight: the likeliest, or one at random."""

import numpy as np

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.errors import InputError

TIE = 1e-12  # probabilities that differ by less than this part differ only by rounding error

Seed = int | np.random.Generator | None


def normalised(weights: Floats) -> Floats:
    """Each row scaled to sum to 1; a row of zeros becomes uniform."""
    total = weights.sum(axis=-1, keepdims=True)
    uniform = np.full(weights.shape, 1 / weights.shape[-1])
    return np.asarray(np.divide(weights, total, out=uniform, where=total > 0))


def generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(f"a seed is a whole number, 0 or more, not {seed!r}") from None


def drawn(weights: Floats, uniforms: Floats) -> Symbols:
    """For each uniform number in [0, 1), the symbol in whose share of the weights it lies."""
    ends = weights.cumsum()
    return np.asarray(ends.searchsorted(uniforms * ends[-1], side="right"), dtype=np.int32)


def likeliest(rows: Floats) -> Symbols:
    """The likeliest symbol of each row. Ties go to the first."""
    close = rows >= rows.max(axis=-1, keepdims=True) * (1 - TIE)
    return np.asarray(close.argmax(axis=-1), dtype=np.int32)
