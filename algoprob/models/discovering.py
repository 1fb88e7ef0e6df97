"""A mixture some of whose members are found by looking at the data.

At fixed lengths, finders look at the symbols x so far. What one finds replaces what it found before, and
enters at its true posterior: its mass is m = w ν(x), as if it had been there from the start. The shares are
the masses over their sum. A look sees only the past, so the predictions still make a semimeasure. Call their
product so far P. Between looks P keeps step with the sum of the masses, but at a look that sum jumps and P
does not. So the promise of a plain mixture, that P ≥ m for every member, is lost.

Protection wins it back for one member, but for a factor 2^-SPARE_BITS. A member that has the share s after a
look gives at least s ν(y | x) to whatever y follows, until the next look. So

    P(xy) ≥ P(x) s ν(y | x) ≥ 2^-SPARE_BITS m(xy),  provided that  s ≥ s* = 2^-SPARE_BITS m(x) / P(x).

The same inequality from the look before says that s* ≤ 1. If the other members have the mass R, the share s*
takes the mass R s* / (1 - s*). Where m is less than that, it is boosted to it until the next look.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.mixture import Mixture
from algoprob.core.past import Past
from algoprob.core.predictor import ENDLESS, Found, Predictor, Scores
from algoprob.models.uniform import LiteralNumbers, Uniform

FIRST_LOOK = 16  # symbols; fewer leave a finder nothing to add to the search for programs
SPARE_BITS = 0.999  # just under 1, so that rounding error never makes it more than a bit
LEAST_REST = 1e-300  # stands for 1 - s* where that is 0

# Given the symbols so far, and whether it is the last look. None keeps what it found before.
Finder = Callable[[NDArray[Any], bool], Found | None]
Members = dict[str, tuple[Predictor | Finder, float]]  # each with the bits that pick it


class DiscoveringMixture(Mixture):
    """Members that are predictors are steady. `protected` names one of those."""

    def __init__(self, alphabet_size: int, members: Members, protected: str | None = None) -> None:
        self._finders = {name: own for name, (own, _) in members.items() if not isinstance(own, Predictor)}
        start = {
            name: own if isinstance(own, Predictor) else _placeholder(alphabet_size)
            for name, (own, _) in members.items()
        }
        super().__init__(start, lengths=[bits for _, bits in members.values()])
        self._places = {name: place for place, name in enumerate(members)}
        self._protected = None if protected is None else self._places[protected]
        self._past = Past(self._checked([]))
        self._log_total = 0.0  # log2 of the sum of the masses
        self._log_coded = 0.0  # log2 P
        self._boost = 0.0  # what protection has added to log2 of its member's mass
        self._log_shares[[self._places[name] for name in self._finders]] = -np.inf
        self._look(last=False)

    @property
    def searches(self) -> bool:
        return bool(self._finders) or super().searches

    def _next_look(self, length: int) -> int:
        """16, 32, 64, …: a look costs time in proportion to the past, so all of them cost twice the last."""
        return max(1 << length.bit_length(), FIRST_LOOK)

    def _reviewed(self, symbols: Symbols) -> Found:
        """After the last look, what is left is a plain mixture."""
        log_mass = super()._reviewed(symbols).log_mass
        if len(self._past) >= FIRST_LOOK or len(self._finders) == len(self.members):
            self._look(last=True)
        plain = Mixture(self.members, lengths=-self.log_prior)
        plain._log_shares = self._log_shares
        return Found(plain, log_mass)

    def _mix_block(self, symbols: Symbols, out: Scores, shares: Floats | None) -> None:
        names, table = list(self.members), out.table is not None
        # A search is much quicker in one go, so steady members score the block before it is cut at the looks.
        steady = {
            place: self.members[names[place]]._observe(symbols, table)
            for place in self._alive()
            if names[place] not in self._finders
        }
        start = 0
        while start < len(symbols):
            look = self._next_look(len(self._past))
            piece, alive = slice(start, start + look - len(self._past)), self._alive()
            start = piece.stop
            scores = [
                steady[place].part(piece)
                if place in steady
                else self.members[names[place]]._observe(symbols[piece], table)
                for place in alive
            ]
            mixed = out.part(piece)
            self._combine(alive, scores, mixed, None if shares is None else shares[piece])
            self._log_total += float(mixed.logs().sum())
            self._log_coded -= float(mixed.losses(self.alphabet_size).sum())
            self._past.extend(symbols[piece])
            if len(self._past) == look:
                self._look(last=False)

    def _look(self, last: bool) -> None:
        log_masses = self._log_shares + self._log_total
        for name, finder in self._finders.items():
            if found := finder(self._past.symbols, last):
                self.members[name] = found.predictor
                log_masses[self._places[name]] = self.log_prior[self._places[name]] + found.log_mass
        # A narrowed mixture may have dropped the protected member, and then has nothing to protect.
        if self._protected is not None and len(self._past) and log_masses[self._protected] > -math.inf:
            log_masses[self._protected] -= self._boost
            # After the last look nothing more is scored, so the posterior can be the true one.
            self._boost = 0.0 if last else self._needed_boost(log_masses, self._protected)
            log_masses[self._protected] += self._boost
        # Before the first symbol the masses are the weights, which as in any mixture are not normalised.
        self._log_total = float(np.logaddexp2.reduce(log_masses)) if len(self._past) else 0.0
        self._log_shares = log_masses - (self._log_total if self._log_total > -math.inf else 0)

    def _needed_boost(self, log_masses: Floats, protected: int) -> float:
        """log2 of R s* / (1 - s*) over m, or 0 if m is enough."""
        log_own, log_others = log_masses[protected], np.logaddexp2.reduce(np.delete(log_masses, protected))
        log_share = log_own - SPARE_BITS - self._log_coded
        log_needed = log_others + log_share - math.log2(max(1 - 2.0**log_share, LEAST_REST))
        return float(max(log_needed - log_own, 0.0))


def _placeholder(alphabet_size: int) -> Predictor:
    """It stands, with no share, for what a finder has yet to find."""
    return LiteralNumbers() if alphabet_size == ENDLESS else Uniform(alphabet_size)
