"""Looking at machines: `show_machine`, `check_machine` and `list_machines`."""

from collections import abc
from dataclasses import field
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar, Unpack

import msgspec
import tomli_w

from algoprob.core.report import Grid, Report
from algoprob.core.result import Tabular
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike, definition, machine_names
from algoprob.families.machine import Machine
from algoprob.families.search import Search, SearchOptions


class Code(NamedTuple):
    name: str
    codeword: str
    probability: Fraction  # that a random program makes this choice


class MachineInfo(Tabular):
    """What `show_machine` returns. It prints as a TOML file, and has a row for each codeword.

    Examples
    --------
    >>> show_machine("default").codes["default"][0]
    Code(name='echo', codeword='0', probability=Fraction(1, 2))
    """

    name: str
    family: str
    description: str
    unit: str = field(repr=False)
    monotone: bool = field(repr=False)
    can_halt: bool = field(repr=False)
    reads_given: bool = field(repr=False)
    codes: dict[str, list[Code]] = field(repr=False)  # of the machine, and of each member of a union
    definition: dict[str, Any] = field(repr=False)  # every field; `load_machine` takes it back

    @property
    def toml(self) -> str:
        """The definition as a file. A character that a terminal cannot show is escaped in TOML's way."""
        text = tomli_w.dumps(self.definition)
        return "".join(sign if sign.isprintable() or sign == "\n" else f"\\U{ord(sign):08x}" for sign in text)

    def report(self) -> Report:
        comments = (f"# {line}".replace("\n", "\\n").rstrip() for line in self.code_lines())
        return [self.toml.rstrip("\n"), "\n".join(comments)]

    def code_lines(self) -> list[str]:
        """The code tables as text."""
        lines = []
        for name, codes in self.codes.items():
            if unused := 1 - sum(code.probability for code in codes):
                codes = [*codes, Code("(unused)", "", Fraction(unused))]
            width = max(len(cell) for code in codes for cell in (code.name, code.codeword)) + 2
            lines.append(f"Codes of {name}, with their exact probabilities:")
            lines += [f"  {choice:<{width}}{word:<{width}}{chance}" for choice, word, chance in codes]
        return lines

    def columns(self) -> dict[str, Any]:
        rows = [(name, *code) for name, codes in self.codes.items() for code in codes]
        return {name: [row[place] for row in rows] for place, name in enumerate(("machine", *Code._fields))}

    def _json(self) -> Any:
        """Fractions are written as text, such as "3/8", so that they stay exact."""
        return msgspec.to_builtins(super()._json(), enc_hook=str)


class CheckedMachine(MachineInfo):
    """What `check_machine` returns. It prints a summary, where its base prints the whole file."""

    def report(self) -> Report:
        return [
            [
                ("Valid", f"{self.name}, of the {self.family} family; lengths are in {self.unit}"),
                ("Halts", "yes" if self.can_halt else "no, so it has no K, m or Ω"),
                ("Reads --given", "yes" if self.reads_given else "no"),
                ("Codes", self.code_lines()),
            ]
        ]


class MachineList(Tabular, abc.Sequence[MachineInfo]):
    """What `list_machines` returns: a list of `MachineInfo`, with a row for each.

    Examples
    --------
    >>> list_machines()[0].name
    'brainfuck'
    """

    machines: tuple[MachineInfo, ...]

    def __len__(self) -> int:
        return len(self.machines)

    def __getitem__(self, place: Any) -> Any:
        return self.machines[place]

    def report(self) -> Report:
        rows = [(info.name, info.family, "yes" if info.can_halt else "no", info.description) for info in self]
        return [Grid(["Name", "Family", "Halts", "Description"], rows)]

    def columns(self) -> dict[str, Any]:
        names = ("name", "family", "unit", "monotone", "can_halt", "reads_given", "description")
        return {name: [getattr(info, name) for info in self] for name in names}


def list_machines() -> MachineList:
    """The shipped machines.

    Examples
    --------
    >>> [info.name for info in list_machines() if not info.monotone]
    ['rado']
    """
    return MachineList(tuple(show_machine(name) for name in machine_names()))


def show_machine(machine: MachineLike = "default", **searching: Unpack[SearchOptions]) -> MachineInfo:
    """A machine's whole definition, with its code tables.

    Parameters
    ----------
    machine, **searching
        A `search`, or the keywords of `Search.of`. Settings and budgets show in the definition.

    Examples
    --------
    >>> show_machine("tape", settings={"cells": 16}).definition["cells"]
    16
    """
    return _described(MachineInfo, Search.of(machine, **searching).machine)


def check_machine(
    machine: MachineLike = "default", *, alphabet_size: int = 2, **searching: Unpack[SearchOptions]
) -> CheckedMachine:
    """Load a machine and make it ready to run. Raises InputError with the first fault.

    Parameters
    ----------
    machine, **searching
        A `search`, or the keywords of `Search.of`.
    alphabet_size
        How many symbols it is to print.

    Examples
    --------
    >>> check_machine({"family": "flowchart", "codes": {"print": 1, "halt": 1}}).can_halt
    True
    """
    loaded = Search.of(machine, **searching).machine
    loaded.check(len(output_alphabet(None, alphabet_size)))
    return _described(CheckedMachine, loaded)


Described = TypeVar("Described", bound=MachineInfo)


def _described(result: type[Described], machine: Machine) -> Described:
    def chance(codeword: str) -> Fraction:
        return Fraction(1, machine.radix ** (len(codeword) if machine.unit == "bits" else 1))

    codes = {
        owner: [Code(name, word, chance(word)) for name, word in table.items()]
        for owner, table in machine.code_tables(machine.name).items()
    }
    fields = _without_none(definition(machine))
    abilities = machine.monotone, machine.can_halt, machine.reads_given
    return result(
        machine.name, fields["family"], machine.description, machine.unit, *abilities, codes, fields
    )


def _without_none(fields: dict[str, Any]) -> dict[str, Any]:
    """TOML has no null, and a field that is left out gets it back."""
    return {
        key: _without_none(value) if isinstance(value, dict) else value
        for key, value in fields.items()
        if value is not None
    }
