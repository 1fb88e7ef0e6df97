"""A word that repeats for ever, with a wrong symbol now and then.

The period p has the weight 1 / (p (p + 1)), scaled so that the weights add up to 1. Its first p symbols are
uniform. After them, each place in the word expects the symbol that leads a running vote (Boyer and Moore,
1991), or in a tie, that and the latest one evenly. It is wrong at a rate with the prior of channel.py.
"""

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells, Floats, Symbols
from algoprob.core.compiling import kernel
from algoprob.core.errors import require_range
from algoprob.models.batched import BatchedMeasure
from algoprob.models.channel import FLIPPED, KEPT

LONGEST_PERIOD = 1024  # the votes take memory in its square
LEAST_SHARE = 1e-200  # keeps a period from underflow, after which it could never come back
LEADER, RIVAL, LEAD = range(3)  # the rival is the leader too, except in a tie

PERIOD = np.dtype([("share", "f8"), ("wrong", "f8"), ("chance", "f8"), ("place", "i8")])


class Cycles(BatchedMeasure):
    """The Bayes mixture of all periods up to `longest`."""

    def __init__(self, alphabet_size: int, longest: int = 24) -> None:
        require_range("longest", longest, 1, LONGEST_PERIOD)
        super().__init__(alphabet_size, contexts=longest)
        lengths = np.arange(1, longest + 1)
        self._periods, self._votes = np.zeros(longest, PERIOD), np.zeros((longest, longest, 3), np.int32)
        self._periods["share"] = (1 + 1 / longest) / (lengths * (lengths + 1))
        self._position = 0

    def _run(self, symbols: Symbols, seen: Floats, rows: Floats) -> None:
        _repeat(self._periods, self._votes, self.alphabet_size, self._position, symbols, seen, rows)
        self._position += len(seen)


@kernel
def _repeat(
    periods: NDArray[np.void],
    votes: Cells,
    size: int,
    start: int,
    symbols: Symbols,
    seen: Floats,
    rows: Floats,
) -> None:
    """Item i of `periods` and `votes` is for the period i + 1."""
    for t in range(len(symbols)):
        total, for_all = 0.0, 0.0
        for i in range(len(periods)):
            period, repeats = periods[i], start + t - i - 1
            leader, rival = votes[i, period["place"], LEADER], votes[i, period["place"], RIVAL]
            right = other = 1 / size
            if repeats >= 0:
                rate = (period["wrong"] + FLIPPED) / (repeats + FLIPPED + KEPT)
                right, other = 1 - rate, rate / (size - 1)
            half = (right - other) / 2
            period["chance"] = other + half * (symbols[t] == leader) + half * (symbols[t] == rival)
            total += period["share"] * period["chance"]
            if len(rows):
                rows[t, leader] += period["share"] * half
                rows[t, rival] += period["share"] * half
                for_all += period["share"] * other
        for symbol in range(size if len(rows) else 0):
            rows[t, symbol] += for_all
        if not len(seen):
            continue
        seen[t] = total
        for i in range(len(periods)):
            period, place = periods[i], periods[i]["place"]
            is_right = symbols[t] == votes[i, place, LEADER]
            period["share"] = max(period["share"] * period["chance"] / total, LEAST_SHARE)
            period["wrong"] += start + t > i and not is_right and symbols[t] != votes[i, place, RIVAL]
            period["place"] = 0 if place == i else place + 1
            votes[i, place, LEAD] += 1 if is_right else -1
            if votes[i, place, LEAD] < 0:
                votes[i, place, LEADER], votes[i, place, LEAD] = symbols[t], 1
            votes[i, place, RIVAL] = votes[i, place, LEADER] if votes[i, place, LEAD] else symbols[t]
