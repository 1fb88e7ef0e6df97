"""A union of machines: a program's first bits pick the member that runs the rest.

Each member keeps its own budgets, and the union is universal if one member is.
"""

from typing import Any, Self

import msgspec

from algoprob.core.budget import LONGEST_SEARCH
from algoprob.core.codes import prefix_code
from algoprob.core.errors import InputError, require_range
from algoprob.families.machine import Machine, Part
from algoprob.families.recurrence import Recurrence
from algoprob.search.engine import Choice


class Member(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    code: str | int
    machine: Any  # a Machine; in a file, its name, its path or a table of its fields


class Union(Machine, frozen=True, kw_only=True, tag="union"):
    members: dict[str, Member]

    def __post_init__(self) -> None:
        if not self.members:
            raise InputError("members: a union needs at least one")
        for name, member in self.members.items():
            if member.machine.unit != "bits" or not member.machine.monotone:
                raise InputError(f"members: {name!r} must be a monotone machine whose programs are bits")
            if isinstance(member.machine, Recurrence):
                raise InputError(
                    f"members: {name!r} is searched by finders, which prove too little for a union"
                )
            if not name.isidentifier():
                raise InputError(f"members: {name!r} must be one word, since it starts a program's text")
            if sum(other.lower() == name.lower() for other in self.members) > 1:
                raise InputError(f"members: {name!r} and another differ only in case, which programs ignore")
        self.code()

    def code(self) -> dict[str, str]:
        return prefix_code({name: member.code for name, member in self.members.items()})

    @property
    def can_halt(self) -> bool:
        return any(member.machine.can_halt for member in self.members.values())

    @property
    def reads_given(self) -> bool:
        return any(member.machine.reads_given for member in self.members.values())

    def parts(self) -> list[Part]:
        return [
            Part((Choice(name, word, 0), *part.prefix), part.machine)
            for name, word in self.code().items()
            for part in self.members[name].machine.parts()
        ]

    def within(self, max_length: int | None = None, max_steps: int | None = None) -> Self:
        """`max_length` includes the bits that pick the member."""
        if max_length is not None:
            require_range("max_length", max_length, 0, LONGEST_SEARCH)
        members = {}
        for name, word in self.code().items():
            rest = None if max_length is None else max(max_length - len(word), 0)
            members[name] = Member(word, self.members[name].machine.within(rest, max_steps))
        return msgspec.structs.replace(self, members=members)
