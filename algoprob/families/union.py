"""A union of machines: a program's first bits pick the member that runs the rest.

So its M is the sum over the members of 2^-(the bits that pick one) times that member's M.
Each member has its own budgets, unless the user names one for all. The union is universal if a member is.
Without side information, the codeword of a member that needs it is as good as unused.
"""

from threading import Event
from typing import Any, Self

import msgspec
import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.budget import LONGEST_SEARCH
from algoprob.core.codes import prefix_code
from algoprob.core.errors import InputError, require_range
from algoprob.families.census import Census
from algoprob.families.machine import Machine, Part
from algoprob.search.draws import Drawer, Draws, ascii_of
from algoprob.search.engine import Choice
from algoprob.search.events import SILENT
from algoprob.search.random_words import thresholds, words


class UnionMember(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    code: str | int
    machine: Any  # a Machine; in a file, its name, its path or a table of its fields


class Union(Machine, frozen=True, kw_only=True, tag="union"):
    members: dict[str, UnionMember]

    def __post_init__(self) -> None:
        if not self.members:
            raise InputError("members: a union needs at least one")
        for name, member in self.members.items():
            if member.machine.unit != "bits" or not member.machine.monotone:
                raise InputError(f"members: {name!r} must be a monotone machine whose programs are bits")
            if not member.machine.exhaustive:
                raise InputError(
                    f"members: {name!r} is searched by finders, which prove too little for a union"
                )
            if not name.isidentifier():
                raise InputError(f"members: {name!r} must be one word, since it starts a program's text")
            if sum(other.lower() == name.lower() for other in self.members) > 1:
                raise InputError(f"members: {name!r} and another differ only in case, which programs ignore")
        if not self.parts():  # which also checks the code
            raise InputError("members: a union needs one that runs without side information")

    def code(self) -> dict[str, str]:
        """The bits that pick each member."""
        return prefix_code({name: member.code for name, member in self.members.items()})

    @property
    def can_halt(self) -> bool:
        return any(member.machine.can_halt for member in self.members.values())

    @property
    def reads_given(self) -> bool:
        return any(member.machine.reads_given for member in self.members.values())

    def parts(self, given: bool = False) -> list[Part]:
        return [
            Part((Choice(name, word, 0), *part.prefix), part.machine)
            for name, word in self.code().items()
            for part in self.members[name].machine.parts(given)
            if given or not part.machine.needs_given
        ]

    def census(self, by_program: bool) -> Census:
        """Tables give no side information, so they neither run nor record a member that needs it."""
        members = {name: member for name, member in self.members.items() if not member.machine.needs_given}
        coded = {name: UnionMember(self.code()[name], member.machine) for name, member in members.items()}
        return Census(self if members == self.members else msgspec.structs.replace(self, members=coded))

    def within(self, max_length: int | None = None, max_steps: int | None = None) -> Self:
        """`max_length` includes the bits that pick the member."""
        if max_length is not None:
            require_range("max_length", max_length, 0, LONGEST_SEARCH)
        members = {}
        for name, word in self.code().items():
            rest = None if max_length is None else max(max_length - len(word), 0)
            members[name] = UnionMember(word, self.members[name].machine.within(rest, max_steps))
        return msgspec.structs.replace(self, members=members)

    def code_tables(self, name: str) -> dict[str, dict[str, str]]:
        tables = {name: self.code()}
        for key, member in self.members.items():
            tables |= member.machine.code_tables(f"{name} {key}")
        return tables

    def check(self, alphabet_size: int) -> None:
        for member in self.members.values():
            member.machine.check(alphabet_size)

    def drawer(self, alphabet_size: int, length: int, limited: bool) -> Drawer:
        """A key's word number 0 picks the member, which draws from the words after it."""
        parts = self.parts()
        drawers = [part.machine.drawer(alphabet_size, length, limited) for part in parts]
        limits = thresholds(((1, part.length) for part in parts), 2)

        def draw(keys: Counts, stop: Event | None) -> Draws:
            picked = np.searchsorted(limits, words(keys, 0, 1).ravel(), side="right")
            draws, codes = Draws.blank(len(keys), length, SILENT), {}  # an unused codeword stays like this
            for member, (part, drawer) in enumerate(zip(parts, drawers, strict=True)):
                if len(rows := np.flatnonzero(picked == member)):
                    own = _prefixed(part, drawer(keys[rows], stop))
                    codes[member] = own.code
                    for name in set(Draws._fields) - {"code"}:
                        getattr(draws, name)[rows] = getattr(own, name)
            owners = np.repeat(picked, draws.code_sizes)  # the member that wrote each character of code
            code = np.empty(len(owners), np.uint8)
            for member, piece in codes.items():
                code[owners == member] = piece
            return draws._replace(code=code)

        return draw


def _prefixed(part: Part, draws: Draws) -> Draws:
    """Put the bits that pick the member before each program that printed something."""
    prefix, printed = ascii_of(part.code), draws.lengths > 0
    starts = (np.cumsum(draws.code_sizes) - draws.code_sizes)[printed]
    return draws._replace(
        program_lengths=draws.program_lengths + part.length * printed,
        code_sizes=draws.code_sizes + part.length * printed,
        code=np.insert(draws.code, np.repeat(starts, len(prefix)), np.tile(prefix, len(starts))),
    )
