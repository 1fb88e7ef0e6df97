"""Following a long or growing sequence with the programs that have printed it so far.

A program that reaches the end of a walk is put aside with its state, and the next walk starts from there,
so no symbol is printed twice. Bounds, predictions and the noise model all do this, with different policies.
"""

import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.workers import Workers
from algoprob.search.events import FATES, MATCHED, PRINTED, REFUTED
from algoprob.search.kernel import mass
from algoprob.search.ledger import Ledger
from algoprob.search.policies import Policy
from algoprob.search.shards import search
from algoprob.search.tree import Nodes, Tree
from algoprob.search.walk import Question, Walk

STRIDE = 1024  # symbols between thinnings. A ledger has a row for each, so this keeps it to a few megabytes.
FRONTIER_CELLS = 1 << 24  # 64 MB for the programs put aside; a choice, not tuned


@dataclass(frozen=True)
class Stretch:
    """A walk over the output from position `start` to the question's goal."""

    start: int
    ledger: Ledger
    tree: Tree

    @cached_property
    def reached(self) -> Floats:
        """[t - start - 1]: the mass that printed x_1:t, which is that of the leaves at t and later."""
        from_here_on = self._masses.sum(axis=1)[::-1].cumsum()[::-1]
        return np.asarray(from_here_on[1:])

    @property
    def offered(self) -> Floats:
        """Likewise, the mass that printed x_<t and then any symbol: the right one or a wrong one."""
        return self.reached + self._masses[:-1, REFUTED]

    @cached_property
    def _masses(self) -> Floats:
        """[position - start, fate]"""
        counts = self.ledger.counts
        # Along a long sequence few positions have any leaf, and skipping the others saves most of the time.
        busy = counts.reshape(len(counts), -1).any(axis=1)
        masses = np.zeros(counts.shape[:2])
        masses[busy] = mass(counts[busy], self.tree.masses)
        return masses


class Frontier:
    """The programs that have printed the first `position` symbols, put aside at the last of them.

    >>> import algoprob
    >>> from algoprob.search.policies import KeepShortest
    >>> frontier = Frontier(Tree(algoprob.load_machine("echo", max_length=12), 2), Workers(1))
    >>> _ = frontier.advance(Question(np.zeros(8, np.int32), goal=8), KeepShortest(1))
    >>> [[choice.name for choice in frontier.tree.program(path)] for path in frontier.nodes.paths]
    [['print:0', 'jump:0']]
    """

    def __init__(self, tree: Tree, workers: Workers) -> None:
        self.tree, self.workers = tree, workers
        self.nodes, self.position = tree.root(), 0
        self.capacity = max(FRONTIER_CELLS // (len(tree.engine.start) + tree.depth), 1)
        self.dropped = np.zeros(len(tree.masses))  # [length]: the programs thinned out, which are undecided
        self._next: tuple[Nodes, int, Floats] | None = None  # those three, as `settle` would leave them

    def __deepcopy__(self, memo: object) -> "Frontier":
        """Its arrays are replaced and never changed, so copies share them."""
        return copy.copy(self)

    @property
    def arrived(self) -> Nodes:
        """The programs that the last `advance` kept, whether or not the frontier has moved there."""
        return self._next[0] if self._next else self.nodes

    def look(self, question: Question) -> Stretch:
        """Walk on to the question's goal, but stay here."""
        question = replace(question, start=self.position)
        ledger = search(self.tree, _with_room(self.nodes, question), question, self.workers).ledger
        return Stretch(self.position, ledger, self.tree)

    def advance(self, question: Question, policy: Policy) -> Stretch:
        """Walk on to the question's goal, and move there with the programs that the policy keeps.

        If it keeps all, and they do not fit in memory, the frontier stays here: walking again loses nothing.
        """
        question = policy.asked(replace(question, start=self.position, kept=(MATCHED,)))
        roots, dropped = self.nodes, self.dropped
        if (rows := policy.going_on(roots)) is not None:
            roots = roots.select(rows)
            dropped = dropped + self._by_length(self.nodes) - self._by_length(roots)

        most = policy.most_kept(question.goal)
        fitting = self.capacity if most is None else min(most, self.capacity)
        found = search(self.tree, _with_room(roots, question), question, self.workers, fitting)
        too_many = found.ledger.counts[-1, MATCHED].astype(float)
        too_many[: found.longest_kept + 1] = 0

        stretch = Stretch(self.position, found.ledger, self.tree)
        self._next = found.kept, question.goal, dropped + too_many
        if most is not None or not too_many.any():
            self.settle()
        return stretch

    def settle(self) -> None:
        """Move to where the last `advance` got to, with as many programs as fitted in memory."""
        if self._next:
            self.nodes, self.position, self.dropped = self._next
            self._next = None

    def _by_length(self, nodes: Nodes) -> Floats:
        return np.bincount(nodes.lengths, nodes.weights, len(self.dropped)).astype(float)


def printed_next(tree: Tree, nodes: Nodes, question: Question) -> list[list[int]]:
    """What each program prints after the question's target, until its goal or until it needs a choice."""
    start = len(question.target)
    question = replace(question, start=start, kept=tuple(range(len(FATES))))
    roots = _with_room(nodes._replace(weights=np.ones_like(nodes.weights)), question)
    ends = Nodes.join(list(Walk(tree, roots, question, split_length=0)))
    return [
        own[: printed - start].tolist()
        for own, printed in zip(ends.outputs, ends.states[:, PRINTED], strict=True)
    ]


def _with_room(nodes: Nodes, question: Question) -> Nodes:
    """The nodes, able to hold all that they may print past the question's target."""
    missing = question.free_length - nodes.outputs.shape[1]
    return nodes._replace(outputs=np.pad(nodes.outputs, ((0, 0), (0, missing)))) if missing else nodes
