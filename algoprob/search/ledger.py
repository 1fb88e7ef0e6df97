"""What a walk finds: whole-number counts of the leaves of the program tree.

Every endless string of program bits starts with exactly one leaf, so the leaves' masses add up to 1.
The programs that print the first t symbols of the target are those above the leaves at positions
t and later, so their mass bounds M(x_1:t) from below. The undecided leaves before t give the upper bound.
"""

from fractions import Fraction
from typing import NamedTuple, Self

import numpy as np

from algoprob.core.arrays import Cells, Counts, Floats
from algoprob.search.counts import fits, total
from algoprob.search.events import FATES, MOST_STEPS
from algoprob.search.tree import Tree

NEVER = np.iinfo(np.int64).max  # as a number of steps: there was no such program


class Ledger(NamedTuple):
    """`counts`, `pool` and `times` are int64 only while any sum of their cells fits in it."""

    counts: Counts  # [symbols printed since the walk's start, fate, length]
    wrong: Floats  # [position, symbol]: the mass that printed this in place of the target's; may have no rows
    pool: Counts  # programs whose leaves are not booked yet; see pooling.py

    # These describe the programs that the walk seeks: those that print the target, or print it and halt.
    times: Counts  # [length, doublings]: how many finished in each phase; see timing.py
    rates: Floats  # [length]: Σ 1 / steps
    fastest: Counts  # [length]: the fewest steps, or NEVER
    witnesses: Cells  # [length]: the path of a program that took so few

    patience: Counts  # [length]: the fewest steps at which a program timed out, or NEVER

    @classmethod
    def blank(cls, tree: Tree, positions: int, by_symbol: bool, pool_size: int) -> Self:
        lengths = tree.machine.max_length + 1
        return cls(
            np.zeros((positions, len(FATES), lengths), np.int64),
            np.zeros((positions if by_symbol else 0, tree.alphabet_size)),
            np.zeros(pool_size, np.int64),
            np.zeros((lengths, MOST_STEPS.bit_length() + 1), np.int64),
            np.zeros(lengths),
            np.full(lengths, NEVER),
            np.zeros((lengths, tree.depth), np.int32),
            np.full(lengths, NEVER),
        )

    @property
    def sought(self) -> Counts:
        """[length]: how many of the programs that the walk seeks it has found."""
        return np.asarray(self.times.sum(axis=1))

    def plus(self, other: Self, scale: int = 1) -> Self:
        """With `scale` times the leaves of another part of the same tree. It may reuse this one's arrays."""
        if self.counts.dtype != object and not fits(self._leaves() + scale * other._leaves()):
            return self._widened().plus(other, scale)
        for mine, theirs in ((self.counts, other.counts), (self.pool, other.pool), (self.times, other.times)):
            if mine.dtype == object:  # these are slow to add, and most are 0
                used = theirs != 0
                mine[used] += scale * theirs[used].astype(object)
            elif theirs.any():
                mine += scale * theirs.astype(np.int64, copy=False)
        for masses, more in ((self.wrong, other.wrong), (self.rates, other.rates)):
            masses += float(scale) * more
        np.minimum(self.patience, other.patience, out=self.patience)
        faster = other.fastest < self.fastest
        self.fastest[faster], self.witnesses[faster] = other.fastest[faster], other.witnesses[faster]
        return self

    def _leaves(self) -> float:
        return total(self.counts) + total(self.pool)

    def _widened(self) -> Self:
        return self._replace(
            counts=self.counts.astype(object), pool=self.pool.astype(object), times=self.times.astype(object)
        )


def exact_mass(counts_by_length: Counts, radix: int) -> Fraction:
    """Σ_ℓ counts[ℓ] · radix^-ℓ with no rounding, by Horner's rule."""
    longest = 0  # the mass, as a number of programs of the longest length
    for count in counts_by_length.tolist():
        longest = longest * radix + count
    return Fraction(longest, radix ** (len(counts_by_length) - 1))
