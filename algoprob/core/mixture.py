"""Bayes mixtures.

    ξ(x) = Σ w_ν ν(x),  with w_ν > 0 and Σ w_ν ≤ 1,

so ξ ≥ w_ν ν: the mixture is never more than -log2 w_ν bits behind a member. Members may be semimeasures.
They are added as they are, and only the sum is normalised.
"""

import sys
from collections.abc import Iterable, Mapping
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.errors import InputError
from algoprob.core.outlook import GUESSING, Outlook
from algoprob.core.predictor import BlockPredictor, Explanation, Predictor, Scores, drawn
from algoprob.models.categorical import Categorical

BLOCK = 1 << 17  # symbols at a time, which bounds memory and rounding error
MOST_CELLS = 1 << 22  # members × symbols at a time
FIXED_CELLS = 1 << 15  # the same where a block costs no call to a member, so that it stays in the cache


class Mixture(BlockPredictor):
    """Members may be named. Weights are equal, or `weights`, or 2^-length for `lengths` in bits."""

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
        super().__init__(sizes.pop())
        self.log_prior = _log_prior(len(self.members), weights, lengths)
        self._log_shares = self.log_prior.copy()  # log2 of w_ν ν(x) / ξ(x)
        # Members without memory are the rows of one matrix, which makes hundreds of them quick.
        fixed = [member.p for member in self.members.values() if type(member) is Categorical]
        self._fixed = np.array(fixed) if len(fixed) == len(self.members) else None

    def posterior(self) -> dict[str, float]:
        """Each member's share of ξ(x); all 0 if no member allows x."""
        return dict(zip(self.members, np.exp2(_log_normalised(self._log_shares)).tolist(), strict=True))

    def posteriors(self, symbols: ArrayLike, table: bool = False) -> tuple[Scores, Floats]:
        """`observe`, and the posterior before each symbol: a row for each, a column for each member."""
        checked = self._checked(symbols)
        shares = np.zeros((len(checked), len(self.members)))
        scores = self._mix(checked, table, shares)
        totals = shares.sum(axis=1, keepdims=True)
        return scores, np.divide(shares, totals, out=shares, where=totals > 0)

    def conditional(self) -> Floats:
        if self._fixed is not None:
            return np.asarray(np.exp2(self._log_shares) @ self._fixed)
        row = np.zeros(self.alphabet_size)
        for share, member in zip(np.exp2(self._log_shares), self.members.values(), strict=True):
            if share:
                row += share * np.asarray(member.conditional())
        return row

    def explanation(self) -> Explanation | None:
        alive = compress(self.members.values(), self._log_shares > -np.inf)
        found = filter(None, (member.explanation() for member in alive))
        return min(found, key=lambda explanation: explanation.bits, default=None)

    def outlook(self) -> Outlook:
        if self._fixed is not None:
            return GUESSING
        members = zip(np.exp2(self._log_shares).tolist(), self.members.values(), strict=True)
        return Outlook.mixed((share, member.outlook()) for share, member in members if share)

    def conclude(self) -> None:
        for member in self.members.values():
            member.conclude()

    def narrow(self) -> None:
        for member in self.members.values():
            member.narrow()

    def _generate(self, uniforms: Floats) -> Symbols:
        if self._fixed is None or not len(uniforms) or not self.conditional().any():
            return super()._generate(uniforms)
        # To draw from ξ is to draw a member from the posterior, and then every symbol from that member.
        choice = np.random.default_rng(uniforms[:1].view(np.uint64)).random(1)
        symbols = drawn(self._fixed[drawn(np.exp2(self._log_shares), choice)[0]], uniforms)
        self._observe(symbols, table=False)
        return symbols

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        return self._mix(symbols, table, None)

    def _mix(self, symbols: Symbols, table: bool, history: Floats | None) -> Scores:
        """The mixture's scores. `history` receives the members' shares before each symbol."""
        count, members = len(symbols), list(self.members.values())
        seen, total = np.zeros((2, count))
        rows = np.zeros((count, self.alphabet_size)) if table else None
        size = BLOCK if self._fixed is None else FIXED_CELLS // len(members) + 1
        size = min(size, MOST_CELLS // len(members) + 1)
        for start in range(0, count, size):
            block, alive = slice(start, start + size), np.flatnonzero(self._log_shares > -np.inf)
            if not len(alive):
                break
            if self._fixed is not None:
                fixed = self._fixed[alive]
                chances = fixed[:, symbols[block]]
                shares = self._reweigh(alive, chances)
                total[block] = shares.sum(axis=0)
                if rows is not None:
                    rows[block] = shares.T @ fixed
            else:
                scores = [members[number]._observe(symbols[block], table) for number in alive]
                chances = np.array([own.seen for own in scores])
                shares = self._reweigh(alive, chances)
                for share, own in zip(shares, scores, strict=True):
                    total[block] += share * own.total
                    if rows is not None and own.table is not None:
                        rows[block] += share[:, np.newaxis] * own.table
            seen[block] = (shares * chances).sum(axis=0)
            if history is not None:
                history[block, alive] = shares.T
        return Scores(seen, total, rows)

    def _reweigh(self, alive: Counts, chances: Floats) -> Floats:
        """Bayes' rule for the living members, with a row of `chances` each. Returns their earlier shares."""
        logs = np.empty((len(alive), chances.shape[1] + 1))
        logs[:, 0] = self._log_shares[alive]
        with np.errstate(divide="ignore"):
            np.log2(chances, out=logs[:, 1:])
        logs.cumsum(axis=1, out=logs)
        logs[:, 1:] = _log_normalised(logs[:, 1:])
        self._log_shares[alive] = logs[:, -1]
        return np.exp2(logs[:, :-1])


def _log_normalised(logs: Floats) -> Floats:
    """Each column shifted so that its powers of 2 add up to 1, unless all are 0."""
    logs = logs - np.maximum(logs.max(axis=0), -sys.float_info.max)
    # Terms below 2^-100 cannot change the sum, and exp2 is slow where it underflows.
    return np.asarray(logs - np.log2(np.exp2(np.maximum(logs, -100)).sum(axis=0)))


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
    if np.exp2(logs).sum() > 1 + 1e-9:
        raise InputError(f"a mixture's weights must add up to at most 1, not {np.exp2(logs).sum():g}")
    return logs
