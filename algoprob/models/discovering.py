"""A mixture some of whose members are found by looking at the data.

At 16, 32, 64, … symbols, finders look at the symbols so far, and what they find enters at its true posterior.
Such a jump takes weight from the other members. One of them can be protected: it keeps enough weight that the
predictions never fall more than one bit further behind it than its prior says.
"""

import math
from collections.abc import Callable, Mapping
from itertools import compress

import numpy as np

from algoprob.core.arrays import Floats, Symbols, grown
from algoprob.core.mixture import BLOCK, Mixture
from algoprob.core.predictor import BlockPredictor, Found, Predictor, Scores
from algoprob.models.uniform import Uniform

FIRST_LOOK = 16
SPARE_BITS = 0.999


# Given the symbols so far, and whether it is the last look. None keeps what it found before.
Finder = Callable[[Symbols, bool], Found | None]


class _Replay(BlockPredictor):
    """Hands out, piece by piece, what a member said about a block."""

    def __init__(self, member: Predictor, symbols: Symbols, table: bool) -> None:
        self._scores, self._place = member._observe(symbols, table), 0

    def conditional(self) -> Floats:
        raise NotImplementedError

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        (seen, total, rows), piece = self._scores, slice(self._place, self._place + len(symbols))
        self._place = piece.stop
        return Scores(seen[piece], total[piece], None if rows is None else rows[piece])


class DiscoveringMixture(Mixture):
    def __init__(
        self,
        alphabet_size: int,
        members: Mapping[str, tuple[Predictor | Finder, float]],
        protected: str | None = None,
    ) -> None:
        """Each member comes with the bits that pick it."""
        self._finders = {name: own for name, (own, _) in members.items() if not isinstance(own, Predictor)}
        start = {
            name: own if isinstance(own, Predictor) else Uniform(alphabet_size)
            for name, (own, _) in members.items()
        }
        super().__init__(start, lengths=[bits for _, bits in members.values()])
        self._fixed = None  # the placeholders are memoryless, but what is found is not
        self._places = {name: place for place, name in enumerate(members)}
        self._protected = None if protected is None else self._places[protected]
        self._history, self._length, self._looking = np.zeros(0, np.int32), 0, True
        self._log_total = 0.0  # a member's mass is its share of this
        self._log_coded = 0.0  # log2 of the product of the predictions
        self._boost = 0.0  # what protection has added to log2 of its member's mass
        self._log_shares[[self._places[name] for name in self._finders]] = -np.inf
        self._look(last=False)

    def conclude(self) -> None:
        # A few symbols leave a finder nothing to add, unless it is all there is.
        if self._length >= FIRST_LOOK or len(self._finders) == len(self.members):
            self._look(last=True)
        self._looking = False

    def _mix(self, symbols: Symbols, table: bool, history: Floats | None) -> Scores:
        blocks = [
            scores
            for start in range(0, len(symbols), BLOCK)
            for scores in self._mix_block(
                symbols[start : start + BLOCK], table, None if history is None else history[start:]
            )
        ]
        if not blocks:
            return super()._mix(symbols, table, history)
        seen, total, tables = zip(*blocks, strict=True)
        return Scores(np.concatenate(seen), np.concatenate(total), np.concatenate(tables) if table else None)

    def _mix_block(self, symbols: Symbols, table: bool, history: Floats | None) -> list[Scores]:
        first, end, pieces = self._length, self._length + len(symbols), []
        self._history = grown(self._history, end)
        self._history[first:end] = symbols
        # A search is much quicker in one go, so steady members read the block before it is cut at the looks.
        alive = compress(self.members.items(), self._log_shares > -np.inf)
        steady = {name: member for name, member in alive if name not in self._finders}
        self.members |= {name: _Replay(member, symbols, table) for name, member in steady.items()}
        try:
            while self._length < end:
                look = max(1 << self._length.bit_length(), FIRST_LOOK)
                piece = slice(self._length - first, min(look, end) - first)
                pieces.append(
                    super()._mix(symbols[piece], table, None if history is None else history[piece])
                )
                with np.errstate(divide="ignore"):
                    self._log_total += float(np.log2(pieces[-1].seen).sum())
                self._log_coded -= float(pieces[-1].losses(self.alphabet_size).sum())
                self._length = min(look, end)
                if self._length == look and self._looking:
                    self._look(last=False)
        finally:
            self.members |= steady
        return pieces

    def _look(self, last: bool) -> None:
        masses = self._log_shares + self._log_total
        for name, finder in self._finders.items():
            if found := finder(self._history[: self._length], last):
                self.members[name] = found.predictor
                masses[self._places[name]] = self.log_prior[self._places[name]] + found.log_mass
        if self._protected is not None and self._length:
            masses[self._protected] -= self._boost
            own, others = masses[self._protected], np.logaddexp2.reduce(np.delete(masses, self._protected))
            least_share = own - SPARE_BITS - self._log_coded
            needed = others + least_share - math.log2(max(1 - 2.0**least_share, 1e-300))
            self._boost = 0.0 if last else max(needed - own, 0.0)
            masses[self._protected] += self._boost
        self._log_total = float(np.logaddexp2.reduce(masses)) if self._length else 0.0
        self._log_shares = masses - (self._log_total if self._log_total > -math.inf else 0)
