"""One walk of a program tree: the question that it asks, and the arrays that it needs."""

import functools
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from algoprob.core.arrays import Cells, Counts, Symbols
from algoprob.core.compiling import outline, specialised
from algoprob.search.counts import LARGEST_COUNT, digits
from algoprob.search.decoding import Decoder
from algoprob.search.events import HEADER, IO, MATCHED, MENU, PRINTED, REFUTED, STEPS, TIMEOUT, copy_cells
from algoprob.search.kernel import WALK_FUEL, Keep, Rules, descend
from algoprob.search.ledger import Ledger
from algoprob.search.pooling import GUIDE_CELLS, Pooler
from algoprob.search.stack import (
    AT_DEPTH,
    AT_ROOT,
    END_OF_CHOICES,
    NEXT_CHOICE,
    ROWS_KEPT,
    Stack,
    Tip,
    write_path,
)
from algoprob.search.timing import Timer
from algoprob.search.tree import Nodes, Tree

# Most walks keep few leaves, so a batch starts small, and grows by this factor each time that it fills.
BATCH_GROWTH = 16
EARLY_SYMBOLS = 16  # nearly all programs are refuted within so many, so only there is it worth giving any up
BATCH_CELLS = 1 << 19  # 2 MB at most; a choice, not tuned
TIMED_FORKS = 8  # below a root: enough to see headway within seconds in a search of days
CACHED_POOLERS = 4  # the walks of one search share one, and each may take 6 MB


@dataclass(frozen=True)
class Question:
    """What a walk asks of each program."""

    target: Symbols  # must be printed first
    goal: int  # stop at this many symbols; any past the target are free
    start: int = 0  # every root has printed at least this many
    given: Symbols = field(default_factory=lambda: np.zeros(0, np.int32))  # side information
    step_limits: Counts | None = None  # [length], in place of the machine's step budget
    sought: tuple[int, int] = (MATCHED, -1)  # the fate and position of the programs to time and witness
    by_symbol: bool = False  # whether to book which wrong symbols were printed
    kept: tuple[int, ...] = ()  # the fates of the leaves to hand back
    keep_states: bool = True  # False if only their outputs and programs are wanted
    deciding: bool = True  # see `IO`
    decoder: Decoder = Decoder()
    pooled: int = 0  # programs that stop within so many symbols of the target may be pooled
    only_matches: bool = False  # whether programs that cannot reach the goal may be left undecided early

    @property
    def free_length(self) -> int:
        """How many symbols past the target a program may print."""
        return max(self.goal - len(self.target), 0)

    def blank_ledger(self, tree: Tree) -> Ledger:
        return Ledger.blank(tree, self.goal - self.start + 1, self.by_symbol, self.pooler(tree).size)

    def pooler(self, tree: Tree) -> Pooler:
        return _pooler(tree, tuple(self.target[: self.pooled].tolist())) if self.pooled else tree.idle_pooler


@functools.lru_cache(maxsize=CACHED_POOLERS)
def _pooler(tree: Tree, symbols: tuple[int, ...]) -> Pooler:
    return tree.pooling.pooler(tree.menus, np.array(symbols, np.int32))


class Walk:
    """One walk below `roots`. Iterating runs it, fills `ledger`, and yields the kept leaves in batches.

    Programs of `split_length` or more that need a choice are not entered, but handed back with event CHOOSE.

    The kernel counts in an int64 ledger, the page, which is turned before it could overflow. Leaves add up
    linearly in the weights of their roots, so roots that are too heavy for a page are walked once for each
    digit of their weights.
    """

    def __init__(
        self,
        tree: Tree,
        roots: Nodes,
        question: Question,
        stop: threading.Event | None = None,
        split_length: int | None = None,
    ) -> None:
        self.tree, self.roots, self.question, self.stop = tree, roots, question, stop
        self.longest_kept = tree.machine.max_length  # may be lowered between batches
        self.split_length = split_length
        self.finished = False
        self.was_full = False  # whether the last batch ended for lack of rows rather than of fuel
        self._stack = Stack.blank(tree, GUIDE_CELLS if question.pooled else 0)
        # A guide must be followed to its end, so a walk that pools may neither split nor give programs up.
        pooler = question.pooler(tree) if split_length is None else tree.idle_pooler
        self._board, self._io = pooler.board(), self._make_io(question.only_matches and not pooler.size)

        # Each node but a root costs fuel, and books its weight at most `most_overflow` times.
        booked_in_a_call = (WALK_FUEL + tree.widest_menu + roots.size) * tree.most_overflow
        self._page_weight = LARGEST_COUNT // booked_in_a_call  # the most that a page takes, over all calls
        self._digits = _by_digit(roots, self._page_weight)
        self.scale, self._digit, self._heaviest = self._digits.pop()  # a leaf stands for `scale` × its weight
        self._page = question.blank_ledger(tree)
        self._load = 0  # the heaviest root's weight, once for each call that has written on the page
        self._turned: Ledger | None = None  # the sum of the earlier pages

    @property
    def ledger(self) -> Ledger:
        """Of a walk that has finished."""
        return self._page if self._turned is None else self._turned

    @property
    def running(self) -> bool:
        return not self.finished and not (self.stop and self.stop.is_set())

    @property
    def roots_passed(self) -> float:
        """How many roots it has left behind. At a fork of the present one, choices count by their mass."""
        if self.finished or self._digits:  # heavy roots are walked again, and count only the last time
            return self.roots.size if self.finished else 0
        (states, frames, place, _), menus = self._stack, self.tree.menus
        passed, scale = float(max(place[AT_ROOT], 0)), 1.0
        for depth in range(min(place[AT_DEPTH], TIMED_FORKS)):
            first = menus.first[states[depth, MENU]]
            masses = self.tree.masses[menus.costs[first : frames[depth, END_OF_CHOICES]]].tolist()
            taken, scale = frames[depth, NEXT_CHOICE] - 1 - first, scale / sum(masses)
            passed, scale = passed + scale * sum(masses[:taken]), scale * masses[taken]
        return passed

    def proceed(self, keep: Keep, sink: Any) -> None:
        """Walk on for a few milliseconds, or until `keep` says that `sink` is full."""
        tree, arrays = self.tree, (self._digit, self._stack, self._page, sink)
        kernel = specialised(descend, run=tree.engine.run, pool=tree.pooling.pool, keep=keep)
        done = kernel(tree.engine.layout, self._io, tree.menus, self._rules(), *arrays)
        self.finished = done and not self._digits
        self._load += self._heaviest
        if self.finished and self._turned is None:  # as in most walks, one page was enough
            return
        if done or self._load + self._heaviest > self._page_weight:
            self._turned = self._page if self._turned is None else self._turned.plus(self._page, self.scale)
            self._page, self._load = self.question.blank_ledger(tree), 0
        if done and self._digits:
            self.scale, self._digit, self._heaviest = self._digits.pop()
            self._stack.place[[AT_ROOT, AT_DEPTH]] = -1

    def __iter__(self) -> Iterator[Nodes]:
        tree, free, place = self.tree, self.question.free_length, self._stack.place
        whole_states = self.question.keep_states or self.split_length is not None
        state_length = len(tree.engine.start) if whole_states else HEADER
        most_rows = max(BATCH_CELLS // (state_length + tree.depth + free), 1)
        batch = tree.nodes(min(self.roots.size + BATCH_GROWTH, most_rows), free, state_length)
        while self.running:
            place[ROWS_KEPT], scale = 0, self.scale
            self.proceed(keep_row, batch)
            self.was_full = place[ROWS_KEPT] == batch.size
            kept = batch.select(slice(place[ROWS_KEPT]))
            yield kept if scale == 1 else kept._replace(weights=scale * kept.weights.astype(object))
            if self.was_full and batch.size < most_rows:
                batch = tree.nodes(min(BATCH_GROWTH * batch.size, most_rows), free, state_length)

    def _make_io(self, gives_up: bool) -> IO:
        question = self.question
        needed = question.goal if gives_up else 0
        return IO.asking(question.target, question.free_length, len(self.tree.engine.start))._replace(
            goal=question.goal,
            given=question.given,
            steps_per_symbol=self.tree.machine.steps_per_symbol if question.step_limits is None else 0,
            deciding=question.deciding,
            needed=needed,
            unprinted=_unprinted(question.target[: min(needed, EARLY_SYMBOLS)]),
        )

    def _rules(self) -> Rules:
        tree, question = self.tree, self.question
        lengths, step_limits = len(tree.masses), question.step_limits
        timer = Timer(*question.sought, tree.first_steps)
        noted = {timer.fate, TIMEOUT, REFUTED} if question.by_symbol else {timer.fate, TIMEOUT}
        return Rules(
            start=question.start,
            step_limits=np.full(lengths, tree.machine.max_steps) if step_limits is None else step_limits,
            masses=tree.masses,
            kept=sum(1 << fate for fate in question.kept),
            longest_kept=self.longest_kept,
            noted=sum(1 << fate for fate in noted),
            split_length=lengths if self.split_length is None else self.split_length,
            timer=timer,
            decoder=question.decoder,
            board=self._board,
        )


@outline
def keep_row(io: IO, roots: Nodes, stack: Stack, batch: Nodes, tip: Tip) -> bool:
    """Copy the tip into the next row of `batch`. Returns whether that was the last."""
    row = stack.place[ROWS_KEPT]
    copy_cells(stack.states[tip.depth + 1], batch.states[row], 0, batch.states.shape[1])
    copy_cells(io.output[io.free :], batch.outputs[row], 0, max(tip.printed - io.free, 0))
    write_path(roots, stack, tip.depth, batch.paths[row])
    batch.states[row, PRINTED], batch.states[row, STEPS] = tip.printed, tip.steps
    batch.lengths[row], batch.weights[row], batch.events[row] = tip.length, tip.weight, tip.event
    stack.place[ROWS_KEPT] += 1
    return bool(stack.place[ROWS_KEPT] == len(batch.lengths))


def _unprinted(target: Symbols) -> Cells:
    symbols = target.tolist()
    return np.array([len({*symbols} - {*symbols[:printed]}) for printed in range(len(symbols))], np.int32)


def _by_digit(roots: Nodes, base: int) -> list[tuple[int, Nodes, int]]:
    """Each digit's scale, its roots, and their greatest weight. The lowest digit comes last."""
    heaviest = int(roots.weights.max(initial=0))
    if heaviest <= base:
        return [(1, roots._replace(weights=roots.weights.astype(np.int64)), heaviest)]
    return [
        (scale, roots.select(rows)._replace(weights=weights), int(weights.max()))
        for scale, rows, weights in digits(roots.weights, base)
    ][::-1]
