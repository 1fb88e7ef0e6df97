"""Bayes mixtures, over symbols or over whole numbers.

    ξ(x) = Σ w_ν ν(x),  with w_ν > 0 and Σ w_ν ≤ 1,

so ξ ≥ w_ν ν: the mixture is never more than -log2 w_ν bits behind a member. Members may be semimeasures.
They are added as they are, and only the sum is normalised. With a member's share s_ν = w_ν ν(x) / ξ(x),

    ξ(a | x) = Σ s_ν ν(a | x),  and after a the share is s_ν ν(a | x) / ξ(a | x).

That is Bayes's rule, and `Mixture._reweigh` is where it is applied. `observe`, which is
inherited, reaches it through `_observe` and `_mix_block`. A stream takes the short cut `_step`.
"""

import heapq
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.choosing import drawn
from algoprob.core.errors import InputError
from algoprob.core.forecast import SUM_TOLERANCE, Forecast, MixedForecast
from algoprob.core.outlook import GUESSING, Outlook
from algoprob.core.predictor import BlockPredictor, Found, Predictor, Scores
from algoprob.core.program import Explanation

BLOCK = 1 << 17  # symbols at a time, which bounds memory and rounding error
MOST_CELLS = 1 << 22  # members × symbols at a time
FIXED_CELLS = 1 << 15  # the same where a block costs no call to a member, so that it stays in the cache
NARROW_BITS = 24  # a narrowed mixture drops what is this far behind; a choice, not tuned
EXPLAINING_BITS = 20  # a member that is this far behind offers no explanation; a choice, not tuned
STEPPED_SYMBOLS = 16  # with so few, a member's whole conditional costs about as much as one entry
LEAST_EXACT = 1e-280  # a sum of floats below this may have lost terms to underflow
NEGLIGIBLE_BITS = 100  # a term this far below the largest cannot change a sum of floats
LOWEST_LOG = -sys.float_info.max  # stands for log2 of a total of 0, since -inf less -inf is not a number


class Mixture(BlockPredictor):
    """The Bayes mixture of predictors that share an alphabet, which may be the whole numbers.

    Parameters
    ----------
    members
        Predictors, in a list or by name. The mixture updates them.
    weights
        Their prior, which adds up to at most 1. By default the weights are equal.
    lengths
        In place of `weights`: the bits that pick each member, for a weight of 2^-length.

    Examples
    --------
    >>> from algoprob import Categorical
    >>> mixture = Mixture({"fair": Categorical(2), "ones": Categorical(2, [0, 1])}, weights=[0.5, 0.25])
    >>> mixture.update(1)
    >>> mixture.posterior(), mixture.distribution().tolist()
    ({'fair': 0.5, 'ones': 0.5}, [0.25, 0.75])
    """

    def __init__(
        self,
        members: Mapping[str, Predictor] | Iterable[Predictor],
        weights: Iterable[float] | None = None,
        lengths: Iterable[float] | None = None,
    ) -> None:
        if not isinstance(members, Mapping):
            members = {f"{number}: {type(member).__name__}": member for number, member in enumerate(members)}
        self.members: dict[str, Predictor] = dict(members)
        sizes = {member.alphabet_size for member in self.members.values()}
        if len(sizes) != 1:
            raise InputError("a mixture needs one or more members, all for the same alphabet")
        if len(set(map(id, self.members.values()))) < len(self.members):
            raise InputError("each member of a mixture must be a predictor of its own")
        self.alphabet_size = sizes.pop()
        self.log_prior = _log_prior(len(self.members), weights, lengths)
        self._log_shares = self.log_prior.copy()  # log2 of w_ν ν(x) / ξ(x)
        self._log_total = 0.0  # log2 ξ(x)
        self._least_log_share = -np.inf  # a member that falls below it is dropped
        self._rows: Floats | None = None  # the members' conditionals, once they have been asked for
        # Members without memory are the rows of one matrix, which makes hundreds of them quick.
        fixed = [row for member in self.members.values() if (row := member.fixed_chances) is not None]
        self._fixed = np.array(fixed) if len(fixed) == len(self.members) else None

    @classmethod
    def of_found(cls, found: Mapping[str, Found]) -> tuple[Self, float]:
        """The mixture of members that have read x, and log2 ξ(x). Each `log_mass` includes its weight."""
        masses = np.array([own.log_mass for own in found.values()], float)
        members = {name: own.predictor for name, own in found.items()}
        return cls(members, lengths=-_log_normalised(masses)), float(np.logaddexp2.reduce(masses))

    @property
    def searches(self) -> bool:
        return any(member.searches for member in self.members.values())

    @property
    def is_estimate(self) -> bool:
        return any(member.is_estimate for member in self.members.values())

    def posterior(self) -> dict[str, float]:
        """Each member's share of ξ(x); all 0 if no member allows x."""
        return dict(zip(self.members, np.exp2(_log_normalised(self._log_shares)).tolist(), strict=True))

    def posteriors(self, symbols: ArrayLike, table: bool = False) -> tuple[Scores, Floats]:
        """`observe`, and the posterior before each symbol: a row for each, a column for each member.

        Parameters
        ----------
        symbols, table
            As for `observe`.

        Examples
        --------
        >>> from algoprob import Categorical
        >>> Mixture([Categorical(2), Categorical(2, [0, 1])]).posteriors([0, 0])[1].tolist()
        [[0.5, 0.5], [1.0, 0.0]]
        """
        checked = self._checked(symbols, table)
        shares = np.zeros((len(checked), len(self.members)))
        scores = self._mix(checked, table, shares)
        totals = shares.sum(axis=1, keepdims=True)
        return scores, np.divide(shares, totals, out=shares, where=totals > 0)

    def living(self) -> Iterator[tuple[float, Predictor]]:
        """The members that allow the symbols so far, each after log2 of its share."""
        for log_share, member in zip(self._log_shares.tolist(), self.members.values(), strict=True):
            if log_share > -np.inf:
                yield log_share, member

    def conditional(self) -> Floats:
        self._require_finite("an array")
        return np.asarray(np.exp2(self._log_shares) @ self._conditionals())

    def update(self, symbol: int) -> None:
        if self._can_step(symbol := self._checked_one(symbol)):
            self._step(symbol)
        else:
            super().update(symbol)

    def forecast(self) -> Forecast:
        if not self.over_numbers:
            return super().forecast()
        return MixedForecast([(log_share, member.forecast()) for log_share, member in self.living()])

    def explanations(self) -> Iterator[Explanation]:
        found = [member.explanations() for log_share, member in self.living() if log_share > -EXPLAINING_BITS]
        return heapq.merge(*found, key=lambda explanation: explanation.bits)

    def outlook(self) -> Outlook:
        if self._fixed is not None:
            return GUESSING
        members = zip(np.exp2(self._log_shares).tolist(), self.members.values(), strict=True)
        return Outlook.mixed((share, member.outlook()) for share, member in members if share)

    def _reviewed(self, symbols: Symbols) -> Found:
        found = super()._reviewed(symbols)
        self.members = {name: own._reviewed(symbols[:0]).predictor for name, own in self.members.items()}
        self._rows = None
        return found

    def _bytes_for(self, count: int) -> int:
        return sum(member._bytes_for(count) for _, member in self.living())

    def _reserve(self, count: int) -> None:
        for _, member in self.living():
            member._reserve(count)

    def _narrowed(self) -> Predictor:
        self.members = {name: member._narrowed() for name, member in self.members.items()}
        # Each member costs a call at every symbol, however small its share.
        self._least_log_share, self._rows = -NARROW_BITS, None
        return self

    def _generate(self, uniforms: Floats) -> Symbols:
        if self._fixed is None or not len(uniforms) or not self.conditional().any():
            return super()._generate(uniforms)
        # To draw from ξ is to draw a member from the posterior, and then every symbol from that member.
        # The first uniform number seeds the choice, which so needs no number of its own.
        choice = np.random.default_rng(uniforms[:1].view(np.uint64)).random(1)
        symbols = drawn(self._fixed[drawn(np.exp2(self._log_shares), choice)[0]], uniforms)
        self._observe(symbols, table=False)
        return symbols

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        if len(symbols) != 1 or not self._can_step(symbols[0]):
            return self._mix(symbols, table, None)
        rows = self.conditional()[np.newaxis] if table else None
        log_seen, total = self._step(int(symbols[0]))
        return Scores(np.array([2.0**log_seen]), np.array([total]), rows, np.array([log_seen]))

    def _conditionals(self) -> Floats:
        """A row for each member; zeros for one that has been refuted."""
        if self._fixed is not None:
            return self._fixed
        if self._rows is None:
            rows, members = np.zeros((len(self.members), self.alphabet_size)), self.members.values()
            for place, (log_share, member) in enumerate(zip(self._log_shares.tolist(), members, strict=True)):
                if log_share > -math.inf:
                    rows[place] = member.conditional()
            self._rows = rows
        return self._rows

    def _can_step(self, symbol: int) -> bool:
        if self._fixed is not None or (self._rows is None and not 0 < self.alphabet_size <= STEPPED_SYMBOLS):
            return False
        if self._least_log_share > -math.inf:
            return True
        # A chance too small for a float would refute a member, where a block asks for its logarithm.
        pairs = zip(self._conditionals()[:, symbol].tolist(), self._log_shares.tolist(), strict=True)
        return all(chance >= LEAST_EXACT or log_share == -math.inf for chance, log_share in pairs)

    def _step(self, symbol: int) -> tuple[float, float]:
        """Take in one symbol, in plain floats. Returns log2 ξ(symbol | x), and Σ_a ξ(a | x)."""
        total, chances = sum(self.conditional().tolist()), self._conditionals()[:, symbol].tolist()
        logs = [math.log2(chance) if chance > 0 else -math.inf for chance in chances] + self._log_shares
        log_seen = float(np.logaddexp2.reduce(logs))
        self._keep_shares(slice(None), logs - max(log_seen, LOWEST_LOG), log_seen)
        for _, member in self.living():
            member.update(symbol)
        return log_seen, total

    def _set_masses(self, log_masses: Floats, has_read: bool) -> None:
        """Each is log2 w_ν ν(x). Before the first symbol they are the weights, which are not normalised."""
        self._log_total = float(np.logaddexp2.reduce(log_masses)) if has_read else 0.0
        self._log_shares, self._rows = log_masses - max(self._log_total, LOWEST_LOG), None

    def _keep_shares(self, places: Counts | slice, log_shares: Floats, log_seen: float) -> None:
        log_shares[log_shares < self._least_log_share] = -np.inf
        self._log_shares[places], self._rows = log_shares, None
        self._log_total += log_seen

    def _mix(self, symbols: Symbols, table: bool, shares: Floats | None) -> Scores:
        """The mixture's scores. `shares` receives those of the members before each symbol."""
        count, size = len(symbols), self._block_size()
        scores = self._blank_scores(count, table)
        for start in range(0, count, size):
            block = slice(start, start + size)
            self._mix_block(symbols[block], scores.part(block), None if shares is None else shares[block])
        return scores

    def _blank_scores(self, count: int, table: bool) -> Scores:
        rows = np.zeros((count, self.alphabet_size)) if table else None
        return Scores(np.zeros(count), np.zeros(count), rows, np.full(count, -np.inf))

    def _block_size(self) -> int:
        if self.over_numbers:  # nothing is gained by blocks, and a refuted member is dropped at once
            return 1
        size = BLOCK if self._fixed is None else FIXED_CELLS // len(self.members) + 1
        return min(size, MOST_CELLS // len(self.members) + 1)

    def _alive(self) -> Counts:
        return np.flatnonzero(self._log_shares > -np.inf)

    def _mix_block(self, symbols: Symbols, out: Scores, shares: Floats | None) -> None:
        """Take in a block, and fill in `out` and `shares`, which come empty."""
        alive, members = self._alive(), list(self.members.values())
        if self._fixed is None:
            scores = [members[place]._observe(symbols, out.table is not None) for place in alive]
            self._combine(alive, scores, out, shares)
        elif len(alive):
            fixed = self._fixed[alive]
            chances = fixed[:, symbols]
            with np.errstate(divide="ignore"):
                log_chances = np.log2(chances)
            before = np.exp2(log_before := self._reweigh(alive, log_chances))
            out.seen[:], out.total[:] = (before * chances).sum(axis=0), before.sum(axis=0)
            _take_logs(out, log_before, log_chances)
            if out.table is not None:
                out.table[:] = before.T @ fixed
            if shares is not None:
                shares[:, alive] = before.T

    def _combine(self, alive: Counts, scores: list[Scores], out: Scores, shares: Floats | None) -> None:
        """Add up the `scores` that the members in the places `alive` gave to one block."""
        if not scores:
            return
        log_chances = np.array([own.logs() for own in scores])
        log_before = self._reweigh(alive, log_chances)
        before = np.exp2(log_before)
        for share, own in zip(before, scores, strict=True):
            out.seen[:] += share * own.seen
            out.total[:] += share * own.total
            if out.table is not None and own.table is not None:
                out.table[:] += share[:, np.newaxis] * own.table
        _take_logs(out, log_before, log_chances)
        if shares is not None:
            shares[:, alive] = before.T

    def _reweigh(self, alive: Counts, log_chances: Floats) -> Floats:
        """Bayes's rule along a block, a row for each member. Returns the log shares before each symbol."""
        logs = np.concatenate([self._log_shares[alive, np.newaxis], log_chances], axis=1)
        logs.cumsum(axis=1, out=logs)
        log_seen = float(np.logaddexp2.reduce(logs[:, -1]))
        logs[:, 1:] = _log_normalised(logs[:, 1:])
        self._keep_shares(alive, logs[:, -1], log_seen)
        return logs[:, :-1]


def _take_logs(out: Scores, log_shares: Floats, log_chances: Floats) -> None:
    """Fill in `log_seen`. When the leader fails, the rest may be further behind than a float can say."""
    assert out.log_seen is not None
    tiny = out.seen < LEAST_EXACT
    np.log2(out.seen, out=out.log_seen, where=~tiny)
    if tiny.any():
        out.log_seen[tiny] = np.logaddexp2.reduce(log_shares[:, tiny] + log_chances[:, tiny], axis=0)


def _log_normalised(logs: Floats) -> Floats:
    """Each column shifted so that its powers of 2 add up to 1, unless all are 0."""
    logs = logs - np.maximum(logs.max(axis=0), LOWEST_LOG)
    # Negligible terms are raised, because exp2 is slow where it underflows.
    return np.asarray(logs - np.log2(np.exp2(np.maximum(logs, -NEGLIGIBLE_BITS)).sum(axis=0)))


def _log_prior(count: int, weights: Iterable[float] | None, lengths: Iterable[float] | None) -> Floats:
    if weights is not None and lengths is not None:
        raise InputError("give a mixture weights or lengths, not both")
    if lengths is not None:
        logs = -np.array(list(lengths), dtype=float)
    else:
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log2(
                np.full(count, 1 / count) if weights is None else np.array(list(weights), dtype=float)
            )
    if logs.shape != (count,) or not np.isfinite(logs).all():
        raise InputError(f"a mixture of {count} members needs {count} weights, each above 0")
    if np.exp2(logs).sum() > 1 + SUM_TOLERANCE:
        raise InputError(f"a mixture's weights must add up to at most 1, not {np.exp2(logs).sum():g}")
    return logs
