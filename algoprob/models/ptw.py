"""Partition tree weighting (Veness, White, Bowling and György, 2013), for sources that change now and then.

A stretch of 2^d positions is one piece with a KT estimator, or two halves:

    PTW_d(x) = KT(x) / 2 + PTW_{d-1}(first half) PTW_{d-1}(second half) / 2,    PTW_0 = KT.

Symbol number t is predicted by PTW_d with d = ⌈log2 t⌉, so no horizon is needed. A step is that of CTW, with
the stretches that hold t as contexts, and with the odds β = KT(x) / (PTW_{d-1} PTW_{d-1}).
"""

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.compiling import floor_log2, inline, kernel
from algoprob.models.batched import BatchedMeasure
from algoprob.models.odds import rescaled

LEVELS = 40  # for up to 2^39 symbols, far more than can be read
LAST = 0  # level 0 needs no count, so its column holds the symbol's last position


class PTW(BatchedMeasure):
    """The Bayes mixture of all ways to cut time, by halving, into pieces without memory.

    Parameters
    ----------
    alphabet_size
        How many symbols there are.

    Examples
    --------
    >>> PTW(2).reviewed([0] * 16 + [1] * 8).predictor.extend(1)
    [1]
    """

    def __init__(self, alphabet_size: int) -> None:
        super().__init__(alphabet_size, contexts=LEVELS)
        self._counts = np.zeros((alphabet_size, LEVELS), np.int64)
        self._odds, self._scales, self._position = np.ones(LEVELS), np.zeros(LEVELS, np.int64), 0

    def _run(self, symbols: Symbols, seen: Floats, rows: Floats) -> None:
        _weigh(self._counts, self._odds, self._scales, self._position, symbols, seen, rows)
        self._position += len(seen)


@kernel
def _weigh(
    counts: Counts, odds: Floats, scales: Counts, start: int, symbols: Symbols, seen: Floats, rows: Floats
) -> None:
    for t in range(len(symbols)):
        position = start + t
        depth = floor_log2(2 * position + 1)  # ⌈log2 t⌉, for t = position + 1
        for level in range(1, depth + 1):
            if position & (1 << level) - 1:
                break
            odds[level], scales[level] = 1.0, 0  # a new stretch begins
        for symbol in range(len(counts) if len(rows) else 0):
            chance = 1 / len(counts)
            for level in range(1, depth + 1):
                chance = _weighed(odds[level], _kt(counts, symbol, position, level), chance)
            rows[t, symbol] = chance
        if not len(seen):
            continue
        chance, own = 1 / len(counts), counts[symbols[t]]
        for level in range(1, depth + 1):
            whole, before = _kt(counts, symbols[t], position, level), odds[level]
            odds[level], scales[level] = rescaled(before * whole / chance, scales[level])
            chance = _weighed(before, whole, chance)
        seen[t], last = chance, own[LAST]
        for level in range(1, LEVELS):
            own[level] = own[level] + 1 if last >> level == position >> level else 1
        own[LAST] = position
        if depth and position + 1 == 1 << depth:
            # The next level starts with all that came as its first half: its odds are 2β / (β + 1).
            top = odds[depth]
            odds[depth + 1], scales[depth + 1] = 2 * top / (top + 1), min(scales[depth], 0)


@inline
def _weighed(odds: float, whole: float, halves: float) -> float:
    return halves + odds / (odds + 1) * (whole - halves)


@inline
def _kt(counts: Counts, symbol: int, position: int, level: int) -> float:
    """A symbol's counts are out of date in the stretches that began after its last position."""
    count: int = counts[symbol, level] if counts[symbol, LAST] >> level == position >> level else 0
    return (count + 0.5) / ((position & (1 << level) - 1) + len(counts) / 2)
