"""A whole search: split the tree into shards, walk them side by side, and add up their ledgers.

The shards depend only on the tree and the question, so any number of workers gives the same result.
"""

import functools
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from algoprob.core.workers import Workers, onlooker
from algoprob.search.events import CHOOSE
from algoprob.search.ledger import Ledger
from algoprob.search.pooling import POOLED_POSITIONS
from algoprob.search.tree import Nodes, Tree
from algoprob.search.walk import Question, Walk

SHARDS = 64  # several for each core of a large computer, so that none waits long for the last
FEW_SHARDS = 8  # where each of those would take a few milliseconds, and so a good part of that to hand out
ROOTS = 2048  # enough for the shards to be of like size
ROOT_CELLS = 1 << 25  # 128 MB for the roots, which leaves a wide machine fewer of them
TRIAL_BATCHES = 5  # a trial gives up after so many batches of kept leaves; a choice, not tuned


class Searched(NamedTuple):
    ledger: Ledger
    kept: Nodes
    longest_kept: int  # every leaf of a kept fate is in `kept` if it is no longer than this


@dataclass
class _Limit:
    """Shared by threads, so that none keeps what another has shown to be too long. It changes no result."""

    most: int
    longest: int


@dataclass
class _Headway:
    """The roots that threads have left behind. In a long search, whole shards end too seldom to time it."""

    roots: float = 0


def search(tree: Tree, roots: Nodes, question: Question, workers: Workers, most_kept: int = 0) -> Searched:
    """Walk all of the tree below `roots`, and keep the shortest `most_kept` leaves that the question wants.

    Leaves of one length are kept all or none, so that the choice does not depend on the order of the walk.
    """
    limit = _Limit(most_kept, tree.machine.max_length)
    pile = _Pile(tree, question, limit)
    if trial := _trial(tree, roots, question):  # most searches are over before threads could start
        pile.add(trial.kept)
        return pile.findings(trial.ledger)

    pooled = _pooling(roots, question)
    split = Split(tree, roots, pooled, workers)
    for batch in split:
        pile.add(batch)
    ledger, headway = split.ledger, _Headway()

    def report(done: int, total: int) -> None:
        workers.report(done, total)
        if total:  # a cluster counts on copies of the headway, so there only shards tell
            onlooker.get()(max(done / total, headway.roots / split.roots.size))

    job = functools.partial(_search_shard, tree, pooled, limit, headway)
    shards = split.shards(SHARDS)
    if shards and _trial(tree, shards[0], pooled):
        shards = split.shards(FEW_SHARDS)
    for shard in replace(workers, watcher=report).map(job, shards):
        ledger = ledger.plus(shard.ledger)
        pile.add(shard.kept, shard.longest_kept)
    if ledger.pool.any():
        pooled.pooler(tree).book(ledger.pool, ledger.counts, ledger.wrong, question.start)
    return pile.findings(ledger)


def _trial(tree: Tree, roots: Nodes, question: Question) -> Searched | None:
    """The whole walk, if it ends before its first fuel is spent."""
    walk, batches = Walk(tree, roots, question), []
    for batch in walk:
        batches.append(batch)
        if walk.finished or not walk.was_full or len(batches) == TRIAL_BATCHES:
            break
    return Searched(walk.ledger, Nodes.join(batches), walk.longest_kept) if walk.finished else None


def _pooling(roots: Nodes, question: Question) -> Question:
    """A pooled program has no path, steps, output or weight of its own, so none of these may be asked for."""
    if question.step_limits is not None or question.start >= POOLED_POSITIONS or roots.weights.max() > 1:
        return question
    return replace(question, pooled=min(POOLED_POSITIONS, len(question.target), question.goal))


class Split:
    """The top of a tree. Iterating walks it, as for a `Walk`, and leaves the nodes below it in `roots`."""

    def __init__(
        self,
        tree: Tree,
        roots: Nodes,
        question: Question,
        workers: Workers,
        enough: int = ROOTS,
        merging: bool = True,
    ) -> None:
        self.tree, self.roots, self.question = tree, roots, question
        self.workers, self.enough, self.merging = workers, enough, merging
        self.ledger = question.blank_ledger(tree)

    def __iter__(self) -> Iterator[Nodes]:
        # A subtree's size goes by the length that is left, so the shortest programs are extended first.
        fitting = max(ROOT_CELLS // len(self.tree.engine.start), 2)
        at_once = max(fitting // self.tree.widest_menu, 1)
        while 0 < self.roots.size < min(self.enough, fitting):
            shortest = self.roots.lengths == self.roots.lengths.min()
            shortest &= shortest.cumsum() <= at_once
            split_length = int(self.roots.lengths.min()) + 1
            walk = Walk(self.tree, self.roots.select(shortest), self.question, None, split_length)
            below = [self.roots.select(~shortest)]
            for batch in walk:
                self.workers.report(0, 1)
                below.append(batch.select(batch.events == CHOOSE))
                yield batch.select(batch.events != CHOOSE)
            self.ledger = self.ledger.plus(walk.ledger)
            self.roots = self.tree.merged(Nodes.join(below)) if self.merging else Nodes.join(below)

    def shards(self, count: int) -> list[Nodes]:
        return [self.roots.select(slice(first, None, count)) for first in range(min(count, self.roots.size))]


def _search_shard(
    tree: Tree,
    question: Question,
    limit: _Limit,
    headway: _Headway,
    roots: Nodes,
    stop: threading.Event | None,
) -> Searched:
    walk, pile = Walk(tree, roots, question, stop), _Pile(tree, question, limit)
    walk.longest_kept, counted = limit.longest, 0.0
    for batch in walk:
        pile.add(batch)
        walk.longest_kept = limit.longest
        passed = walk.roots_passed
        headway.roots += passed - counted
        counted = passed
    return pile.findings(walk.ledger)


class _Pile:
    """Collects leaves, and drops whole lengths from the longest down to stay within the limit."""

    def __init__(self, tree: Tree, question: Question, limit: _Limit) -> None:
        self.limit, self.longest = limit, tree.machine.max_length
        self.sizes = np.zeros(self.longest + 1)  # floats cannot wrap, and are exact up to any limit
        self.batches, self.rows = [tree.nodes(0, question.free_length)], 0

    def add(self, batch: Nodes, longest: int | None = None) -> None:
        np.add.at(self.sizes, batch.lengths, batch.weights.astype(float))
        fitting = int(np.searchsorted(self.sizes.cumsum(), self.limit.most, "right")) - 1
        self.longest = min(
            self.longest, fitting, self.limit.longest, self.longest if longest is None else longest
        )
        self.limit.longest = min(self.limit.longest, self.longest)
        if batch.size:
            self.batches.append(batch)
            self.rows += batch.size
            if self.rows > 2 * self.limit.most:  # pruning copies every row, so it waits until half can go
                self._prune()

    def findings(self, ledger: Ledger) -> Searched:
        self._prune()
        kept = self.batches[0]
        return Searched(ledger, kept._replace(weights=kept.weights.astype(np.int64)), self.longest)

    def _prune(self) -> None:
        self.batches = [Nodes.join([batch.select(batch.lengths <= self.longest) for batch in self.batches])]
        self.rows = self.batches[0].size
