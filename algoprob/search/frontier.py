"""Following a long or growing sequence with the programs that have printed it so far."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.workers import Workers
from algoprob.search.events import MATCHED, REFUTED
from algoprob.search.ledger import Ledger
from algoprob.search.shards import search
from algoprob.search.tree import Nodes, Tree
from algoprob.search.walk import Question

STRIDE = 1024  # the longest stretch of output that one ledger covers
MOST_CELLS = 1 << 24  # of memory for survivors


class Stretch(NamedTuple):
    """A walk over the output from position `start` to the question's goal."""

    start: int
    ledger: Ledger
    reached: Floats  # [t - start - 1]: the mass that printed x_1:t
    offered: Floats  # likewise, that printed x_<t and then any symbol


class Survivors:
    """The programs that have printed the first `position` symbols, put aside at the last of them."""

    def __init__(self, tree: Tree, workers: Workers) -> None:
        self.tree, self.workers = tree, workers
        self.nodes, self.position = tree.root(), 0
        self.capacity = max(MOST_CELLS // (len(tree.engine.start) + tree.depth), 1)
        self.dropped = np.zeros(len(tree.masses))  # by length; they count as undecided
        self._shortest: tuple[Nodes, int, Floats] | None = None

    def look(self, question: Question) -> Stretch:
        """Walk on to the question's goal, but stay here."""
        question = replace(question, start=self.position)
        return self._stretch(search(self.tree, self.nodes, question, self.workers).ledger)

    def advance(self, question: Question, most: int | None = None) -> Stretch:
        """Walk on to the question's goal, and keep the `most` shortest programs that reach it.

        With no `most`, none is dropped: if they do not fit in memory, the next walk starts here again.
        """
        question = replace(question, start=self.position, kept=(MATCHED,))
        most_kept = self.capacity if most is None else min(most, self.capacity)
        ledger, kept, longest_kept = search(self.tree, self.nodes, question, self.workers, most_kept)
        stretch = self._stretch(ledger)
        dropped = ledger.counts[-1, MATCHED].astype(float) * (np.arange(len(self.dropped)) > longest_kept)
        self._shortest = kept, question.goal, dropped
        if most is not None or not dropped.any():
            self.settle()
        return stretch

    def settle(self) -> None:
        """Move to where the last `advance` got to, with as many programs as fitted in memory."""
        if self._shortest:
            self.nodes, self.position, dropped = self._shortest
            self.dropped, self._shortest = self.dropped + dropped, None

    def _stretch(self, ledger: Ledger) -> Stretch:
        # Along a long sequence few positions have any leaf, and skipping the others saves most of the time.
        busy = ledger.counts.reshape(len(ledger.counts), -1).any(axis=1)
        masses = np.zeros(ledger.counts.shape[:2])
        masses[busy] = ledger.counts[busy].astype(float) @ self.tree.masses
        reached = masses.sum(axis=1)[::-1].cumsum()[-2::-1]
        return Stretch(self.position, ledger, reached, reached + masses[:-1, REFUTED])
