"""A mixture some of whose members are found by looking at the data.

Finders look at the symbols x so far. What one finds replaces what it found before, and enters at its true
posterior: its mass is w ν(x), as if it had been there from the start. A look sees only the past, so the
predictions still make a semimeasure. Call their product so far P.

A discovery takes its share from the steady members, whose masses add up to S. If it then fails, they must
still keep the promise of a plain mixture, but for one bit: P ≥ S / 2. With the share s after a look, they
give at least s S(xy) / S(x) to whatever y follows, until the next look. So

    P(xy) ≥ P(x) s S(xy) / S(x) ≥ S(xy) / 2,  provided that  s ≥ s* = S(x) / 2 P(x).

Between looks s / s* cannot fall. So the promise holds by construction if a look takes from the steady members
less than they have above s*. Where their true posterior is lower than that allows, it is boosted.
"""

import math
from collections.abc import Generator
from contextlib import closing

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.finder import Finder, Look
from algoprob.core.mixture import NEGLIGIBLE_BITS, Mixture
from algoprob.core.past import Past
from algoprob.core.predictor import ENDLESS, Found, Predictor, Scores
from algoprob.models.batched import BatchedMeasure, scored_beside
from algoprob.models.reviewed import Reviewed
from algoprob.models.uniform import LiteralNumbers, Uniform

FIRST_LOOK = 16  # symbols; fewer leave a finder nothing to add to the search for programs
SPARE_BITS = 0.999  # just under 1, so that rounding error never makes it more than a bit
# Of what the steady members can spare, the most that one look takes. So a discovery that fails leaves
# something for the next, which then costs 3 bits more.
STAKE = 7 / 8
LEAST_REST = 1e-300  # stands for 1 - s where that is 0
PIECE = 1 << 13  # symbols that are mixed at a time, so that the members' rows stay in the cache
FINDERS_BYTES = 32  # for each symbol: the past, a look at it, and the copies that what was found keeps

Members = dict[str, tuple[Predictor | Finder, float]]  # each with the bits that pick it


class DiscoveringMixture(Mixture):
    """Members that are predictors are steady. If `threaded`, compiled ones read long input side by side."""

    def __init__(self, alphabet_size: int, members: Members, threaded: bool = False) -> None:
        self._threaded = threaded
        self._finders = {name: own for name, (own, _) in members.items() if isinstance(own, Finder)}
        self._lengths = {name: bits for name, (_, bits) in members.items()}
        start = {
            name: own if isinstance(own, Predictor) else _placeholder(alphabet_size)
            for name, (own, _) in members.items()
        }
        super().__init__(start, lengths=self._lengths.values())
        self._places = {name: place for place, name in enumerate(members)}
        self._is_steady = np.array([name not in self._finders for name in members])
        self._past = Past(self._checked([]))
        self._log_coded = 0.0  # log2 P
        self._boost = 0.0  # what has been added to log2 of each steady member's mass
        self._log_shares[~self._is_steady] = -np.inf
        self._look(self._finders)

    @property
    def searches(self) -> bool:
        return bool(self._finders) or super().searches

    def _next_look(self, length: int) -> int:
        """16, 32, 64, …: a look costs time in proportion to the past, so all of them cost twice the last."""
        return max(1 << length.bit_length(), FIRST_LOOK)

    def _reviewed(self, symbols: Symbols) -> Found:
        """After the last look, what is left is a plain mixture."""
        log_mass = super()._reviewed(symbols).log_mass
        is_worth_a_look = len(self._past) >= FIRST_LOOK or not self._is_steady.any()
        self._look(self._finders if is_worth_a_look else {}, last=True)  # either way, it takes off the boost
        log_masses = self._log_shares + self._log_total - self.log_prior
        found = {name: Found(self.members[name], log_masses[place]) for name, place in self._places.items()}
        return Found(Reviewed(found, self._lengths, self._finders, self._past.symbols), log_mass)

    def branched(self) -> Predictor:
        twin = Mixture({name: own.branched() for name, own in self.members.items()}, lengths=-self.log_prior)
        twin._log_shares, twin._rows = self._log_shares.copy(), self._rows
        twin._least_log_share = -NEGLIGIBLE_BITS  # a few symbols cannot bring such a member back
        return twin

    def _bytes_for(self, count: int) -> int:
        return super()._bytes_for(count) + FINDERS_BYTES * count

    def _scores_of(self, blocks: list[Symbols]) -> Generator[Scores, None, None]:
        compiled = {
            place: member
            for place, member in enumerate(self.members.values())
            if self._threaded and self._is_steady[place] and isinstance(member, BatchedMeasure)
        }
        with closing(scored_beside(list(compiled.values()), blocks)) as scored:
            for block, scores in zip(blocks, scored, strict=True):
                out = self._blank_scores(len(block), table=False)
                self._mix_scored(block, out, None, dict(zip(compiled, scores, strict=True)))
                yield out

    def _mix_block(self, symbols: Symbols, out: Scores, shares: Floats | None) -> None:
        self._mix_scored(symbols, out, shares, {})

    def _mix_scored(
        self, symbols: Symbols, out: Scores, shares: Floats | None, ahead: dict[int, Scores]
    ) -> None:
        """`ahead` has the scores that the members in some places have given already.

        A search is much quicker in one go, so each member scores as far as it is sure to stay, and the block
        is cut afterwards.
        """
        names, start = list(self.members), 0
        while start < len(symbols):
            alive, stop = self._alive(), min(start + self._look_at - len(self._past), len(symbols))
            for place in alive:
                if place not in ahead or not len(ahead[place].seen):
                    span = slice(start, None if self._is_steady[place] else stop)
                    ahead[place] = self.members[names[place]]._observe(symbols[span], out.table is not None)
            count = min(stop - start, PIECE)
            if self._due_bits < math.inf and len(alive):
                count = self._until_due(alive, [ahead[place].part(slice(count)) for place in alive])
            piece = slice(start, start := start + count)
            mixed, scores = out.part(piece), [ahead[place].part(slice(count)) for place in alive]
            self._combine(alive, scores, mixed, None if shares is None else shares[piece])
            ahead = {place: ahead[place].part(slice(count, None)) for place in alive}
            for name in self._took(symbols[piece], float(mixed.losses(self.alphabet_size).sum())):
                ahead.pop(self._places[name], None)

    def _until_due(self, alive: Counts, scores: list[Scores]) -> int:
        """How many of the symbols that were scored can be taken in before a finder is due."""
        logs = self._log_shares[alive, np.newaxis] + np.array([own.logs() for own in scores]).cumsum(axis=1)
        if -self._log_total - _log_sum(logs[:, -1]) <= self._due_bits:  # as in most blocks
            return int(logs.shape[1])
        bits = -self._log_total - np.logaddexp2.reduce(logs)
        return min(int(np.searchsorted(bits, self._due_bits, "right")) + 1, len(bits))

    def _step(self, symbol: int) -> tuple[float, float]:
        log_seen, total = super()._step(symbol)
        self._took([symbol], math.log2(total) - log_seen if total else math.log2(self.alphabet_size))
        return log_seen, total

    def _took(self, symbols: Symbols | list[int], bits: float) -> list[str]:
        """Note symbols and what they cost, and have any look that is due. Returns the members replaced."""
        self._past.extend(symbols)
        self._log_coded -= bits
        if len(self._past) == self._look_at:
            return self._look(self._finders)
        if -self._log_total > self._due_bits:
            return self._look(
                {name: own for name, own in self._finders.items() if -self._log_total > own.due_bits}
            )
        return []

    def _look(self, finders: dict[str, Finder], last: bool = False) -> list[str]:
        look, steady = Look(self._past.symbols, -self._log_total, last), self._is_steady
        log_share = _log_sum(self._log_shares[steady])
        log_masses = self._log_shares + self._log_total - self._boost * steady
        found = {name: own for name, finder in finders.items() if (own := finder.look(look))}
        for name, own in found.items():
            self.members[name] = own.predictor
            log_masses[self._places[name]] = own.log_mass - self._lengths[name]
        # After the last look nothing more is scored, so the posterior can be the true one.
        self._boost = 0.0 if last or not len(self._past) else self._needed_boost(log_masses, log_share)
        self._set_masses(log_masses + self._boost * steady, bool(len(self._past)))
        self._look_at = self._next_look(len(self._past))
        self._due_bits = min((own.due_bits for own in self._finders.values()), default=math.inf)
        return list(found)

    def _needed_boost(self, log_masses: Floats, log_share: float) -> float:
        """What leaves the steady members enough of the share s that they had before the look.

        It takes STAKE (s - s*) s. The last factor saves their spare share while discoveries lead anyway.
        """
        log_steady, log_found = _log_sum(log_masses[self._is_steady]), _log_sum(log_masses[~self._is_steady])
        if log_share == -math.inf:
            return 0.0
        spare = 1 - 2.0 ** min(log_steady - SPARE_BITS - self._log_coded - log_share, 0)  # (s - s*) / s
        taken = STAKE * spare * 2.0**log_share  # as a part of s
        rest = max(-math.expm1(log_share * math.log(2)), 0) + taken * 2.0**log_share
        log_odds = log_share + math.log2(1 - taken) - math.log2(max(rest, LEAST_REST))
        return max(log_found + log_odds - log_steady, 0.0)


def _log_sum(logs: Floats) -> float:
    return float(np.logaddexp2.reduce(logs, initial=-np.inf))


def _placeholder(alphabet_size: int) -> Predictor:
    """It stands, with no share, for what a finder has yet to find."""
    return LiteralNumbers() if alphabet_size == ENDLESS else Uniform(alphabet_size)
