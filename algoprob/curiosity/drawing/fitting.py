"""The search for the drawing that is most like an image, within a budget of bits.

A drawing is a set of sixths, and each run of them on a circle is one arc. A move gives one circle any of its
64 sets, so it can add, drop, stretch, trim or join arcs. Moves that cost no bits come first, and then the one
that gains most for each bit. The search overshoots the budget, drops what earns least, and fills up what is
left. It is greedy, so what it finds is a lower bound on the best likeness.
"""

import math
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.workers import Watcher
from algoprob.curiosity.drawing.circles import LEVELS, Arc
from algoprob.curiosity.drawing.code import END, arc_bits
from algoprob.curiosity.drawing.likeness import Sixths

OVERSHOOT = 1.5  # of the budget; an early arc is often made needless by later ones
# An arc must cover about a line's width of ink. Less is the blur at the end of another.
LEAST_PIXELS_A_BIT = 0.1
LEAST_GAIN = 1e-9  # so that rounding cannot make moves go round in a circle


def _runs(chosen: int) -> list[tuple[int, int]]:
    """The start and length of each arc, for a set of sixths that is the bits of a number."""
    marks = f"{chosen:06b}"[::-1] * 2
    starts = [start for start in range(6) if marks[start] == "1" and marks[start - 1] == "0"]
    return [(0, 6)] if chosen == 63 else [(start, marks.index("0", start) - start) for start in starts]


MEMBERS = np.arange(64)[:, np.newaxis] >> np.arange(6) & 1  # a row for each set, a column for each sixth
ARC_COUNTS = np.array([len(_runs(chosen)) for chosen in range(64)])


class Fit(NamedTuple):
    arcs: list[Arc]
    curve: dict[int, float]  # the best likeness found within so many bits, wherever it rises; `arcs` is last


def fitted(sixths: Sixths, budget: int, watcher: Watcher | None = None) -> Fit:
    sketch, most = _Sketch(sixths), math.ceil(budget * OVERSHOOT)
    passed = [(sketch.bits, 0.0, sketch.sets)]
    for limit in (most, budget):
        while sketch.move(limit):
            passed.append((sketch.bits, sketch.likeness, sketch.sets))
            if watcher and limit == most:
                watcher(sketch.bits, most)
    # The best is judged as moves are, so an arc that was dropped for earning too little stays dropped.
    within = sorted((one for one in passed if one[0] <= budget), key=lambda one: (one[0], -one[1]))
    last, _, sets = max(within, key=lambda one: one[1] - sketch.price * one[0])
    curve, highest = {}, -math.inf
    for bits, likeness, _ in within:
        if bits <= last and likeness > highest:
            curve[bits] = highest = likeness
    circles = zip(sixths.circles.tolist(), sets.tolist(), strict=True)
    return Fit([Arc(level, x, y, *run) for (level, x, y), chosen in circles for run in _runs(chosen)], curve)


class _Sketch:
    def __init__(self, sixths: Sixths) -> None:
        self._sixths = sixths
        self.price = LEAST_PIXELS_A_BIT / sixths.ink_length
        self.sets = np.zeros(len(sixths.circles), np.uint8)
        self.bits, self.likeness = len(END), 0.0
        # These have a row for each circle, and a column for each set.
        each_arc = np.array([arc_bits(level) for level in range(LEVELS)])[sixths.circles[:, 0]]
        self._costs = np.outer(each_arc, ARC_COUNTS)
        self._strays = np.where(MEMBERS, sixths.strays.reshape(-1, 1, 6), 0).sum(axis=2)

    def move(self, limit: int) -> bool:
        """Make the best move, if there is one. Above `limit`, that is the cheapest way to save bits."""
        worth = self._covers().reshape(-1, 6) @ MEMBERS.T - self._strays
        now = np.arange(len(self.sets)), self.sets
        gains, costs = worth - worth[now][:, np.newaxis], self._costs - self._costs[now][:, np.newaxis]
        profits = gains - self.price * costs
        if self.bits > limit:
            allowed = costs < 0
        else:
            allowed = (profits > LEAST_GAIN) & (costs <= limit - self.bits)
            if (free := allowed & (costs <= 0)).any():
                allowed = free
        if not allowed.any():
            return False
        moves = np.flatnonzero(allowed)
        merits = profits.flat[moves] / np.maximum(np.abs(costs.flat[moves]), 1)
        circle, chosen = divmod(moves[merits.argmax()], len(MEMBERS))
        self.sets = self.sets.copy()
        self.sets[circle] = chosen
        self.bits += int(costs[circle, chosen])
        self.likeness += float(gains[circle, chosen])
        return True

    def _covers(self) -> Floats:
        """What each sixth covers, beyond what the drawing's other circles do."""
        _, strays, pixels, sixths, covers, _ = self._sixths
        drawn = np.flatnonzero(MEMBERS.astype(bool)[self.sets].ravel()[sixths])
        drawn = drawn[np.argsort(-covers[drawn])]
        # A pixel's first entry is now its nearest arc. That one has only the second nearest to beat.
        firsts = np.unique(pixels[drawn], return_index=True)[1]
        nearest, others = drawn[firsts], np.delete(drawn, firsts)
        best, second = np.zeros((2, pixels.max(initial=0) + 1))
        best[pixels[nearest]] = covers[nearest]
        np.maximum.at(second, pixels[others], covers[others])
        rivals = best[pixels]
        rivals[nearest] = second[pixels[nearest]]
        return np.bincount(sixths, np.maximum(covers - rivals, 0), len(strays)).astype(float)
