"""Prediction by program search: ν(x) is the mass of the programs found that print x, a lower bound on M(x).

The survivors are thinned out only at fixed horizons, so the cost is linear in the input, and a prediction
depends neither on later symbols nor on how the input was cut into blocks.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.outlook import Outlook
from algoprob.core.past import Past
from algoprob.core.predictor import BlockPredictor, Explanation, Predictor, Scores
from algoprob.core.workers import Workers
from algoprob.search.engine import Choice
from algoprob.search.events import MATCHED, NO_SYMBOL
from algoprob.search.frontier import STRIDE, Frontier, Stretch
from algoprob.search.ledger import NEVER
from algoprob.search.policies import KEEP_ALL, Policy
from algoprob.search.tree import Tree
from algoprob.search.walk import Question

# All of these are choices, not tuned.
FIRST_HORIZON = 64  # up to here no program is dropped, so a short input gets the whole search
SURVIVOR_SYMBOLS = 1 << 20  # survivors × position, so that each doubling of the input costs the same
FEWEST_SURVIVORS = 64
BEAM = 1024  # survivors kept by a narrowed predictor
RETRY_AFTER = 4  # symbols to wait before trying again to put aside survivors that did not fit in memory

# It is given a program, its length and how many symbols that has printed.
Explain = Callable[[list[Choice], int, int], Explanation]


def next_horizon(position: int) -> int:
    """64, 128, 256, … and then every STRIDE symbols."""
    return min(max(1 << position.bit_length(), FIRST_HORIZON), (position // STRIDE + 1) * STRIDE)


def most_survivors(position: int) -> int:
    return max(SURVIVOR_SYMBOLS // position, FEWEST_SURVIVORS)


class ThinAtHorizons(Policy):
    """Keep the shortest programs at each horizon, and all of them in between."""

    def most_kept(self, position: int) -> int | None:
        return most_survivors(position) if position == next_horizon(position - 1) else None


class ThinAlways(Policy):
    """Keep few enough programs after every walk that looking ahead is fast."""

    def most_kept(self, position: int) -> int:
        return min(BEAM, most_survivors(position))


class ProgramPrior(BlockPredictor):
    """The prior of one searched machine."""

    searches = True

    def __init__(
        self, tree: Tree, workers: Workers, explain: Explain, step_limits: Counts | None = None
    ) -> None:
        super().__init__(tree.alphabet_size)
        self.tree, self._explain = tree, explain
        self._frontier = Frontier(tree, workers)
        self._policy: Policy = ThinAtHorizons()
        self._past = Past(np.zeros(0, np.int32))
        self._length = 0  # of the past that has been scored
        self._question = Question(self._past.symbols, 0, step_limits=step_limits)
        self._mass = 1.0  # ν of the symbols so far
        self._last: Stretch | None = None  # the walk that reached the present position, if one did
        self._next: Floats | None = None  # the masses of the next symbol, once they have been asked for
        self._retry_at = 0

    def conditional(self) -> Floats:
        if not self._mass:
            return np.zeros(self.alphabet_size)
        if self._next is None:
            if self._frontier.position < self._length and self._length >= self._retry_at:
                self._advance(self._length, KEEP_ALL, by_symbol=False)
            # No program prints the question's last symbol, so the ledger has the mass of each wrong one.
            self._next = self._frontier.look(self._ask(self._length + 1, True)).ledger.wrong[-2]
        return np.asarray(self._next / self._mass)

    def explanation(self) -> Explanation | None:
        if not self._mass or not self._length:
            return None
        ledger = (self._last or self._advance(self._length, KEEP_ALL, by_symbol=False)).ledger
        length = int(np.flatnonzero(ledger.fastest != NEVER)[0])
        return self._explain(self.tree.program(ledger.witnesses[length]), length, self._length)

    def outlook(self) -> Outlook:
        return Outlook.of_programs(float(self.conditional().sum()))

    def _narrowed(self) -> Predictor:
        self._policy = ThinAlways()
        self._frontier.settle()
        return self

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        first, end = self._length, self._length + len(symbols)
        self._past.extend(symbols)
        seen, total = np.zeros((2, len(symbols)))
        rows = np.zeros((len(symbols), self.alphabet_size)) if table else None
        known = self._next
        if len(symbols):
            self._next = None
        if known is not None and len(symbols) == 1 and self._policy.most_kept(end) is None:
            # The last `conditional` has said it all, so the walk can wait until the next one.
            row = known / self._mass
            self._mass, self._length, self._last = known[symbols[0]], end, None
            return Scores(row[symbols], row.sum(keepdims=True), row[np.newaxis] if table else None)
        while self._length < end and self._mass:
            goal = min(next_horizon(self._length), end)
            stretch = self._advance(goal, self._policy, table)

            # The frontier may have lagged behind, so that the stretch starts with symbols already scored.
            skip, here = self._length - stretch.start, slice(self._length - first, goal - first)
            reached = stretch.reached[skip:]
            before = np.append(self._mass, reached[:-1])
            before[before == 0] = 1  # nothing follows, so the ratios are 0 either way
            seen[here], total[here] = reached / before, stretch.offered[skip:] / before
            if rows is not None:
                rows[here] = stretch.ledger.wrong[skip:-1] / before[:, np.newaxis]
                rows[np.arange(here.start, here.stop), symbols[here]] = seen[here]
            self._length, self._mass = goal, reached[-1]
        return Scores(seen, total, rows)

    def _advance(self, goal: int, policy: Policy, by_symbol: bool) -> Stretch:
        self._last = self._frontier.advance(self._ask(goal, by_symbol), policy)
        # Survivors that did not fit in memory will not fit one symbol later either.
        self._retry_at = goal + (RETRY_AFTER if self._frontier.position < goal else 0)
        return self._last

    def _ask(self, goal: int, by_symbol: bool) -> Question:
        target = self._past.followed_by(NO_SYMBOL)
        return replace(self._question, target=target, goal=goal, sought=(MATCHED, goal), by_symbol=by_symbol)
