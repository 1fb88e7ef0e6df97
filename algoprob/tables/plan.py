"""What a table asks for, checked, and the walks that answer it.

A table of halting outputs takes one walk of each member. A table of prefixes takes one for each length too,
since M(x) counts a program as soon as it has printed x.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from algoprob.core.errors import InputError, require_range
from algoprob.families.census import Census
from algoprob.families.definitions import definition
from algoprob.families.machine import Machine, Part
from algoprob.families.tabulating import TableRequest, Tabulator, any_output
from algoprob.search.events import MATCHED
from algoprob.search.tally import Tally
from algoprob.search.tree import Tree
from algoprob.search.walk import Question
from algoprob.tables.formats import About, Content, TableKind

USUAL_PREFIXES = 256  # strings of the longest length, unless the user names one; a choice, not tuned


class Piece(NamedTuple):
    """One walk."""

    part: Part
    tree: Tree
    question: Question
    worth: NDArray[Any]  # [length]: what a program adds to a count
    census: Census

    def tally(self) -> Tally:
        return Tally(self.tree, self.worth, self.census.marks)

    @property
    def row_cells(self) -> int:
        """The memory that one program takes: its state, its choices and its output."""
        return len(self.tree.engine.start) + self.tree.depth + self.question.goal


@dataclass(frozen=True)
class TablePlan:
    census: Census
    alphabet: tuple[str, ...]
    content: Content
    length: int  # of the longest output
    members: list[Tabulator]  # those that can add a row

    def pieces(self, exact: bool) -> list[Piece]:
        if self.content == "prefixes":
            questions = [any_output(goal, MATCHED) for goal in range(1, self.length + 1)]
        else:  # room for one more symbol shows whether a program halts before it
            questions = [any_output(self.census.most_symbols(self.length) + 1, *self.census.halting_fates)]
        pieces = []
        for member in self.members:
            for tree in member.trees():
                worth = np.array(
                    self.census.worth(tree.machine.max_length, exact), np.int64 if exact else float
                )
                pieces += [Piece(member.part, tree, question, worth, self.census) for question in questions]
        return pieces

    def about(self, kind: TableKind, **fields: Any) -> About:
        return About(
            format=1,
            content=self.content,
            kind=kind,
            alphabet=self.alphabet,
            # Through JSON, so that it equals what a checkpoint reads back.
            machine=msgspec.json.decode(msgspec.json.encode(definition(self.census.machine))),
            budgets={member.part.name: member.budget for member in self.members},
            output_length=self.length,
            **fields,
        )


def make_plan(
    machine: Machine,
    alphabet: tuple[str, ...],
    content: Content,
    length: int | None,
    max_length: int | None,
    names_length: bool,
) -> TablePlan:
    if content == "prefixes" and not machine.monotone:
        raise InputError(f"machine {machine.name} is not monotone, so it has only halting outputs")
    if content == "halting outputs" and not machine.can_halt:
        raise InputError(f"machine {machine.name} has no halt, so it has only prefixes")
    census = machine.census(by_program=content == "programs")
    usual, longest = census.lengths
    if content == "prefixes":
        usual = max(
            size for size in range(USUAL_PREFIXES.bit_length()) if len(alphabet) ** size <= USUAL_PREFIXES
        )
    length = usual if length is None else length
    require_range("length", length, 1, longest)
    census = census.up_to(length, alphabet)

    request = TableRequest(
        len(alphabet), census.most_symbols(length), content == "prefixes", max_length, names_length
    )
    members = []
    for part in census.machine.parts():
        within_budget = max_length is None or part.length <= max_length
        if within_budget and (content != "halting outputs" or part.machine.can_halt):
            members.append(part.machine.tabulator(part, request))
    return TablePlan(census, alphabet, content, length, members)
