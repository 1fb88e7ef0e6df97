"""What one machine gives a table: trees to walk, or programs that it can list without running them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from algoprob.search.events import HALTED, MATCHED, PRINTED, SILENT, STEPS, TIMEOUT
from algoprob.search.tree import Tree, program_tree
from algoprob.search.walk import Question, Walk

if TYPE_CHECKING:
    from algoprob.families.machine import Part
    from algoprob.families.tree_machine import TreeMachine
    from algoprob.search.engine import Choice

# With no target to prune it, a walk stops here unless the user names a length. A choice, not tuned.
USUAL_BITS = 26
MOST_TABLE_ROWS = 1 << 21  # of a table of outputs, which is held in memory
MOST_CLASS_ROWS = 1 << 22  # of one by class: enough for the whole table of six states


class TableRequest(NamedTuple):
    alphabet_size: int
    length: int  # of the longest output
    prefixes: bool  # whether a row is anything that an output starts with
    max_length: int | None  # of whole programs, if the user gave one
    names_length: bool  # whether the user chose the length budget, in that way or through a setting


class Ending(NamedTuple):
    """A program whose fate is known."""

    choices: list[Choice]
    steps: int
    fate: int
    output: bytes  # places in the alphabet
    weight: int  # how many programs it stands for, by symmetry
    truncated: bool = False  # it halted with more output than is listed


@dataclass(frozen=True)
class Tabulator(ABC):
    part: Part
    request: TableRequest

    @property
    @abstractmethod
    def budget(self) -> dict[str, int]:
        """The limits that the table's note records. `max_length` is one, and counts whole programs."""

    @abstractmethod
    def endings(self, length: int) -> Iterator[Ending]:
        """The programs of one length, which leaves out the bits that pick the member."""

    def trees(self) -> list[Tree]:
        """The trees whose leaves the table must add up."""
        return []

    def listed(self) -> Iterator[tuple[bytes, list[str]]]:
        """The outputs that need no walk, each with the bits of its programs, shortest first."""
        return iter(())


@dataclass(frozen=True)
class TreeTabulator(Tabulator):
    machine: TreeMachine

    @property
    def budget(self) -> dict[str, int]:
        return self.machine.limits._asdict() | {"max_length": self.part.length + self.machine.max_length}

    def trees(self) -> list[Tree]:
        return [program_tree(self.machine, self.request.alphabet_size)]

    def endings(self, length: int) -> Iterator[Ending]:
        tree = program_tree(self.machine.within(length), self.request.alphabet_size)
        goal = self.request.length
        for batch in Walk(tree, tree.root(goal), any_output(goal, MATCHED, HALTED, SILENT, TIMEOUT)):
            own = batch.select(batch.lengths == length)
            columns = own.paths, own.states[:, STEPS], own.events, own.states[:, PRINTED], own.weights
            rows = zip(own.outputs.astype(np.uint8), *(column.tolist() for column in columns), strict=True)
            for output, path, steps, fate, printed, weight in rows:
                cut, symbols = self.machine.was_cut_short(fate), output[:printed].tobytes()
                yield Ending(tree.program(path), steps, HALTED if cut else fate, symbols, weight, cut)


def any_output(goal: int, *kept: int) -> Question:
    """Asks for the programs with the `kept` fates, whatever they print, up to `goal` symbols."""
    return Question(np.zeros(0, np.int32), goal, kept=kept, keep_states=False)
