"""Prediction by program search: ν(x) is the mass of the programs found that print x, a lower bound on M(x).

The survivors are thinned out only at fixed horizons, so the cost is linear in the input, and a prediction
depends neither on later symbols nor on how the input was cut into blocks.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols, grown
from algoprob.core.outlook import Outlook
from algoprob.core.predictor import BlockPredictor, Explanation, Scores
from algoprob.core.workers import Workers
from algoprob.families.machine import Part, TreeMachine
from algoprob.families.programs import witness
from algoprob.search.events import MATCHED, NO_SYMBOL
from algoprob.search.frontier import STRIDE, Stretch, Survivors
from algoprob.search.ledger import NEVER
from algoprob.search.tree import program_tree
from algoprob.search.walk import Question

FIRST_HORIZON = 64
RETRY_AFTER = 4  # symbols
BEAM = 1024  # survivors kept after `narrow`


def next_horizon(position: int) -> int:
    """64, 128, 256, … and then every STRIDE symbols."""
    return min(max(1 << position.bit_length(), FIRST_HORIZON), (position // STRIDE + 1) * STRIDE)


def most_survivors(position: int) -> int:
    return max((1 << 20) // position, 64)


class ProgramPrior(BlockPredictor):
    """The prior of one searched machine."""

    def __init__(
        self, alphabet_size: int, part: Part, workers: Workers, step_limits: Counts | None = None
    ) -> None:
        super().__init__(alphabet_size)
        assert isinstance(part.machine, TreeMachine)
        self.part, self.tree = part, program_tree(part.machine, alphabet_size)
        self._survivors = Survivors(self.tree, workers)
        self._history, self._length = np.zeros(FIRST_HORIZON, np.int32), 0
        self._question = Question(self._history, 0, step_limits=step_limits)
        self._mass, self._narrow = 1.0, False
        self._last: Stretch | None = None  # the walk that reached the present position, if one did
        self._next: Floats | None = None  # the masses of the next symbol, once they have been asked for
        self._retry_at = 0

    def conditional(self) -> Floats:
        if not self._mass:
            return np.zeros(self.alphabet_size)
        if self._next is None:
            if self._survivors.position < self._length and self._length >= self._retry_at:
                self._advance(self._length, None, False)
            self._history[self._length] = NO_SYMBOL
            self._next = self._survivors.look(self._ask(self._length + 1, True)).ledger.wrong[-2]
        return np.asarray(self._next / self._mass)

    def explanation(self) -> Explanation | None:
        if not self._mass or not self._length:
            return None
        ledger = (self._last or self._advance(self._length, None, False)).ledger
        length = int(np.flatnonzero(ledger.fastest != NEVER)[0])
        choices, given = self.tree.program(ledger.witnesses[length]), self._question.given
        program = partial(witness, self.part, choices, printed=self._length, given=given)
        return Explanation(self.part.length + self.part.machine.bits(length), program)

    def outlook(self) -> Outlook:
        return Outlook.of_programs(float(self.conditional().sum()))

    def narrow(self) -> None:
        self._narrow = True
        self._survivors.settle()

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        first, end = self._length, self._length + len(symbols)
        self._history = grown(self._history, end + 1)
        self._history[first:end] = symbols
        seen, total = np.zeros((2, len(symbols)))
        rows = np.zeros((len(symbols), self.alphabet_size)) if table else None
        known = self._next
        if len(symbols):
            self._next = None
        if known is not None and len(symbols) == 1 and not self._narrow and end < next_horizon(first):
            # The last `conditional` has said it all, so the walk can wait until the next one.
            row, self._mass, self._length, self._last = known / self._mass, known[symbols[0]], end, None
            return Scores(row[symbols], row.sum(keepdims=True), row[np.newaxis] if table else None)
        while self._length < end and self._mass:
            horizon = next_horizon(self._length)
            goal, most = min(horizon, end), None
            if self._narrow:
                most = min(BEAM, most_survivors(goal))
            elif goal == horizon:
                most = most_survivors(goal)
            stretch = self._advance(goal, most, table)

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

    def _advance(self, goal: int, most: int | None, by_symbol: bool) -> Stretch:
        self._last = self._survivors.advance(self._ask(goal, by_symbol), most)
        # Survivors that did not fit in memory will not fit one symbol later either.
        self._retry_at = goal + (RETRY_AFTER if self._survivors.position < goal else 0)
        return self._last

    def _ask(self, goal: int, by_symbol: bool) -> Question:
        return replace(
            self._question, target=self._history, goal=goal, sought=(MATCHED, goal), by_symbol=by_symbol
        )
