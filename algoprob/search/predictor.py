"""Prediction by program search: ν(x) is the mass of the programs found that print x, a lower bound on M(x).

The survivors are thinned out only at fixed horizons, so the cost is linear in the input, and a prediction
depends neither on later symbols nor on how the input was cut into blocks.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.outlook import Outlook
from algoprob.core.past import Past
from algoprob.core.predictor import Predictor, Scores
from algoprob.core.program import Explanation, Program
from algoprob.core.running_ahead import Guesser
from algoprob.core.workers import Workers
from algoprob.search.engine import Choice
from algoprob.search.events import NO_SYMBOL, STEPS
from algoprob.search.frontier import STRIDE, Frontier, printed_next
from algoprob.search.policies import Policy
from algoprob.search.tree import Nodes, Tree
from algoprob.search.walk import Question

# All of these are choices, not tuned.
FIRST_HORIZON = 64  # up to here no program is dropped, so a short input gets the whole search
SURVIVOR_SYMBOLS = 1 << 20  # survivors × position, so that each doubling of the input costs the same
FEWEST_SURVIVORS = 64
BEAM = 1024  # survivors kept by a narrowed predictor
LEADERS = 32  # the shortest survivors, which are asked for explanations and guesses

# Lists a program for an alphabet, given how many symbols it has printed.
Witness = Callable[[list[Choice], Sequence[str], int], Program]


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


class ProgramPrior(Guesser):
    """The prior of one searched machine. `picking_bits` come before each program, and are not part of it."""

    def __init__(
        self, tree: Tree, workers: Workers, witness: Witness, picking_bits: float, step_limits: Counts | None
    ) -> None:
        super().__init__(tree.alphabet_size)
        self._witness, self._picking_bits, self._step_limits = witness, picking_bits, step_limits
        self._frontier = Frontier(tree, workers)
        self._policy: Policy = ThinAtHorizons()
        self._past = Past(np.zeros(0, np.int32))
        self._mass = 1.0  # ν of the symbols so far
        self._next: Floats | None = None  # the masses of the next symbol, once they have been asked for

    def __deepcopy__(self, memo: object) -> "ProgramPrior":
        twin = copy.copy(self)
        twin._frontier, twin._past = copy.deepcopy(self._frontier), Past(self._past.symbols)
        return twin

    def conditional(self) -> Floats:
        if not self._mass:
            return np.zeros(self.alphabet_size)
        if self._next is None:
            # No program prints the question's last symbol, so the ledger has the mass of each wrong one.
            self._next = self._frontier.look(self._ask(len(self._past) + 1, True)).ledger.wrong[-2]
        return np.asarray(self._next / self._mass)

    def guess(self, count: int) -> list[int]:
        return max(self._printed_next(self._leaders(), self._past.symbols, count), key=len, default=[])

    def explanations(self) -> Iterator[Explanation]:
        tree, leaders, past = self._frontier.tree, self._leaders(), self._past.symbols
        outputs = cache(partial(self._printed_next, leaders, past))

        def explanation(row: int) -> Explanation:
            return Explanation(
                self._picking_bits + float(tree.bits[leaders.lengths[row]]),
                lambda alphabet: self._witness(tree.program(leaders.paths[row]), alphabet, len(past)),
                lambda count: outputs(count)[row],
            )

        return map(explanation, range(leaders.size if len(past) else 0))

    def outlook(self) -> Outlook:
        return Outlook.of_programs(float(self.conditional().sum()))

    def _narrowed(self) -> Predictor:
        self._policy, self._next = ThinAlways(), None
        self._frontier.settle()
        return self

    def skim(self, symbols: ArrayLike) -> float:
        return float(self._observe(self._checked(symbols), False, only_matches=True).logs().sum())

    def _observe(self, symbols: Symbols, table: bool, only_matches: bool = False) -> Scores:
        """With `only_matches`, the product of the scores is right, but not each of them."""
        length = first = len(self._past)
        self._past.extend(symbols)
        self._next = None
        seen, total = np.zeros((2, len(symbols)))
        rows = np.zeros((len(symbols), self.alphabet_size)) if table else None
        while length < len(self._past) and self._mass:
            goal = min(next_horizon(length), len(self._past))
            stretch = self._frontier.advance(
                replace(self._ask(goal, table), only_matches=only_matches), self._policy
            )

            # The frontier may have lagged behind, so that the stretch starts with symbols already scored.
            skip, here = length - stretch.start, slice(length - first, goal - first)
            reached = stretch.reached[skip:]
            before = np.append(self._mass, reached[:-1])
            before[before == 0] = 1  # nothing follows, so the ratios are 0 either way
            seen[here], total[here] = reached / before, stretch.offered[skip:] / before
            if rows is not None:
                rows[here] = stretch.ledger.wrong[skip:-1] / before[:, np.newaxis]
                rows[np.arange(here.start, here.stop), symbols[here]] = seen[here]
            length, self._mass = goal, reached[-1]
        return Scores(seen, total, rows)

    def _leaders(self) -> Nodes:
        """The shortest programs that have printed the past, and of one length the fastest first."""
        nodes = self._frontier.arrived
        return nodes.select(
            np.lexsort((nodes.states[:, STEPS], nodes.lengths))[: LEADERS if self._mass else 0]
        )

    def _printed_next(self, nodes: Nodes, past: Symbols, count: int) -> list[list[int]]:
        question = Question(past, len(past) + count, step_limits=self._step_limits)
        return (
            printed_next(self._frontier.tree, nodes, question) if nodes.size and count else [[]] * nodes.size
        )

    def _ask(self, goal: int, by_symbol: bool) -> Question:
        target = self._past.followed_by(NO_SYMBOL)
        return Question(target, goal, step_limits=self._step_limits, by_symbol=by_symbol)
