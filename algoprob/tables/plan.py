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
from algoprob.families.definitions import definition
from algoprob.families.literal import Literal
from algoprob.families.machine import Machine, Part, TreeMachine
from algoprob.families.rado import Rado
from algoprob.families.tape import MOST_TAPE_CELLS
from algoprob.search.events import HALTED, MATCHED
from algoprob.search.tally import Tally
from algoprob.search.tree import Tree, program_tree
from algoprob.search.walk import Question
from algoprob.tables.formats import About, Content, Kind
from algoprob.verbs.omega import USUAL_BITS

USUAL_OUTPUT = 32
USUAL_PREFIXES = 256  # of the longest length
LONGEST_OUTPUT = 256
MOST_ROWS = 1 << 21


class Piece(NamedTuple):
    """One walk."""

    part: Part
    tree: Tree
    question: Question
    worth: NDArray[Any]  # [length]: what a program adds to a count

    def tally(self) -> Tally:
        return Tally(self.tree, self.worth)

    @property
    def row_cells(self) -> int:
        return len(self.tree.engine.start) + self.tree.depth + self.question.goal


@dataclass(frozen=True)
class Plan:
    machine: Machine
    alphabet: tuple[str, ...]
    content: Content
    length: int  # of the longest output
    parts: list[Part]  # the members that can add a row, with their budgets
    literal_bits: int  # the longest program of a literal member, with its prefix

    def longest(self, part: Part) -> int:
        member = part.machine
        return part.length + member.max_length if isinstance(member, TreeMachine) else self.literal_bits

    def question(self, goal: int, *kept: int) -> Question:
        return Question(np.zeros(0, np.int32), goal, kept=kept, keep_states=False)

    def pieces(self, exact: bool) -> list[Piece]:
        if self.content == "prefixes":
            questions = [self.question(goal, MATCHED) for goal in range(1, self.length + 1)]
        else:  # a Turing machine that is MATCHED has halted with a longer output, and counts in the total
            fates = (HALTED, MATCHED) if isinstance(self.machine, Rado) else (HALTED,)
            questions = [self.question(self.length + 1, *fates)]
        return [
            Piece(part, program_tree(part.machine, len(self.alphabet)), question, _worth(part.machine, exact))
            for part in self.parts
            if isinstance(part.machine, TreeMachine)
            for question in questions
        ]

    def about(self, kind: Kind, **fields: Any) -> About:
        budgets = {
            part.name: {"max_length": self.longest(part)}
            | {
                name: getattr(part.machine, name)
                for name in ("max_steps", "steps_per_symbol")
                if isinstance(part.machine, TreeMachine)
            }
            for part in self.parts
        }
        return About(
            format=1,
            content=self.content,
            kind=kind,
            alphabet=self.alphabet,
            machine=msgspec.json.decode(msgspec.json.encode(definition(self.machine))),
            budgets=budgets,
            output_length=self.length,
            **fields,
        )


def make_plan(
    machine: Machine,
    alphabet: tuple[str, ...],
    content: Content,
    length: int | None,
    max_length: int | None,
    named_length: bool,
) -> Plan:
    if content == "prefixes" and not machine.monotone:
        raise InputError(f"machine {machine.name} is not monotone, so it has only halting outputs")
    if content == "halting outputs" and not machine.can_halt:
        raise InputError(f"machine {machine.name} has no halt, so it has only prefixes")
    usual, longest = USUAL_OUTPUT, LONGEST_OUTPUT
    if isinstance(machine, Rado):
        if machine.alphabet_size != len(alphabet):
            raise InputError(
                f"this machine has {machine.symbols} symbols, not {len(alphabet)}: set `symbols`"
            )
        machine = machine.within(min(machine.max_length, machine.entries))
        if content != "programs":  # each blank has its turn
            machine = msgspec.structs.replace(machine, blank=0)
        usual, longest = min(machine.max_steps, 2 * MOST_TAPE_CELLS + 1), 2 * MOST_TAPE_CELLS + 1
        named_length = True
    elif content == "prefixes":
        usual = max(size for size in range(9) if len(alphabet) ** size <= USUAL_PREFIXES)
    length = usual if length is None else length
    require_range("length", length, 1, longest)

    parts, literal_bits = [], USUAL_BITS if max_length is None else max_length
    for part in machine.parts():
        member = part.machine
        if not isinstance(member, TreeMachine | Literal):
            raise InputError(
                f"the programs of machine {member.name} are reached by finders, so it has no table"
            )
        if max_length is not None and part.length > max_length:
            continue
        if content == "halting outputs" and not member.can_halt:
            continue
        if (
            isinstance(member, Literal)
            and len(alphabet) ** length > MOST_ROWS // 2
            and (content == "prefixes" or len(alphabet) ** length <= 2 ** (literal_bits - part.length))
        ):
            raise InputError(
                "a literal machine prints over a million such strings: choose a smaller --length"
            )
        if isinstance(member, TreeMachine) and not named_length:
            member = member.within(min(member.max_length, int(USUAL_BITS / member.bits(1))))
        parts.append(Part(part.prefix, member))
    return Plan(machine, alphabet, content, length, parts, literal_bits)


def _worth(machine: TreeMachine, exact: bool) -> NDArray[Any]:
    """A Turing machine counts once for each way to fill its unread entries. Any other program counts once."""
    worth = [1] * (machine.max_length + 1)
    if isinstance(machine, Rado):
        if exact and machine.symbols * machine.radix**machine.entries > np.iinfo(np.int64).max:
            raise InputError(
                f"{machine.states} states and {machine.symbols} symbols make "
                f"{machine.radix**machine.entries:.1e} machines, too many to count: estimate with --sample N"
            )
        worth = [machine.radix ** (machine.entries - length) for length in range(len(worth))]
    return np.array(worth, np.int64 if exact else float)
