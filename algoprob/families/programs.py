"""Programs as text and as code: how one is read, and what running it gives."""

from __future__ import annotations

import copy
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from algoprob.core.arrays import Symbols
from algoprob.core.errors import InputError
from algoprob.core.program import Program
from algoprob.families.diagram import Box
from algoprob.search.engine import Choice
from algoprob.search.events import FATES, MATCHED, UNUSED

if TYPE_CHECKING:
    from algoprob.families.machine import Machine, Part

LONGEST_CHOICE = 48  # bits that a name in a program's text may stand for
MOST_LISTED_NAMES = 24  # in a message; a choice, not tuned
USUAL_STEPS = 1_000_000  # for a single run, which can afford far more than a search; a choice, not tuned
NO_SYMBOLS: Symbols = np.zeros(0, np.int32)

# What users call each fate. With no target to match, MATCHED means that enough was printed.
STATUSES = tuple("output_limit" if fate == MATCHED else name for fate, name in enumerate(FATES))


def with_row_break(alphabet: Sequence[str]) -> tuple[str, ...]:
    """What each place in an output stands for. The one after the alphabet's last ends a row of a picture."""
    return *alphabet, "/"


class RunRequest(NamedTuple):
    alphabet: tuple[str, ...]  # empty for whole numbers, on a machine that prints them
    length: int  # stop after so many symbols
    given: Symbols
    trace: bool


class Execution(NamedTuple):
    """One run of one program."""

    output: list[int]  # places in the alphabet
    steps: int
    status: str
    program: Program  # as much of it as the machine read
    unread: int  # how many bits or names were left over
    boxes: tuple[Box, ...] = ()
    trace: tuple[str, ...] = ()  # a line for each step
    truncated: bool = False  # it halted with more output than is listed


class Reader:
    """Hands a program to a machine one choice at a time. The program is bits, or the names of its choices."""

    def __init__(self, text: str, machine: Machine) -> None:
        words = machine.words(re.sub(r"#.*", "", text))
        is_bits = machine.unit == "bits" and set("".join(words)) <= {"0", "1"}
        self.bits = "".join(words) if is_bits else None
        self.names = [] if is_bits else [name for word in words for name in _single_bits(word)]
        self.place, self.in_any_order = 0, machine.in_any_order
        self.choices: list[Choice] = []

    @property
    def unread(self) -> int:
        return len(self.bits or self.names) - self.place

    def copy(self) -> Reader:
        """One that reads on from the same place by itself."""
        twin = copy.copy(self)
        twin.choices = list(self.choices)
        return twin

    def length_bound(self, machine: Machine) -> int:
        """The rest of the program is no longer than this, in the machine's unit."""
        return self.unread * (LONGEST_CHOICE if self.bits is None and machine.unit == "bits" else 1)

    def choose(self, menu: Sequence[Choice]) -> Choice | None:
        """The next choice, or None if the program has run out."""
        if self.bits is not None:
            choice = next((one for one in menu if self.bits.startswith(one.codeword, self.place)), None)
            self.place += len(choice.codeword) if choice else 0
        elif self.in_any_order:
            choice = next((one for one in menu if one.name in self.names), None)
            self.place += 1
            if choice is None:
                raise InputError("the table writes a symbol that it has no column for")
        elif self.unread:
            name = self.names[self.place]
            choice = next((one for one in menu if one.name.lower() == name.lower()), None)
            self.place += 1
            if choice is None:
                listed = _listed([one.name for one in menu if one.action != UNUSED])
                raise InputError(
                    f"item {self.place} of the program is {name!r}, where the machine takes: {listed}"
                )
        else:
            choice = None
        if choice:
            self.choices.append(choice)
        return choice

    def member(self, machine: Machine) -> Part:
        """Read the start of a union's program, which picks the member that runs the rest."""
        parts, level = machine.parts(given=True), 0
        while len(parts[0].prefix) > level:
            menu = list(dict.fromkeys(part.prefix[level] for part in parts))
            if self.choose(menu) is None:
                members = ", ".join(f"{part.name} ({part.code})" for part in machine.parts(given=True))
                raise InputError(f"a program of {machine.name} starts by picking one of {members}")
            parts, level = [part for part in parts if part.prefix[level] == self.choices[-1]], level + 1
        self.choices.clear()
        if level:  # the member may cut its text into names in its own way
            rest = parts[0].machine.words(" ".join(self.names[self.place :]))
            self.names[self.place :] = rest
        return parts[0]


def _listed(names: list[str]) -> str:
    half = MOST_LISTED_NAMES // 2
    return " ".join(names if len(names) <= MOST_LISTED_NAMES else [*names[:half], "…", *names[-half:]])


def _single_bits(word: str) -> list[str]:
    """data:01 is short for data:0 data:1."""
    return [f"data:{bit}" for bit in word.removeprefix("data:")] if word.startswith("data:") else [word]
