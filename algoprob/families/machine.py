"""`Machine`: what every machine is asked, and what it answers when its family has no way to do that.

A machine is data, the fields of a TOML file. Its family is a class, which gives it its behaviour. The verbs
never ask which family that is. They call the methods here, and a family overrides those that it can do.
Most families get them all from one of two bases: `TreeMachine`, whose programs are searched, and
`ClosedForm`, whose prior is a formula.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Self

import msgspec

from algoprob.core.errors import InputError
from algoprob.core.program import Program
from algoprob.families.census import Census
from algoprob.families.programs import NO_SYMBOLS, Execution, Reader, RunRequest
from algoprob.search.engine import Choice

if TYPE_CHECKING:
    from fractions import Fraction

    from algoprob.core.arrays import Symbols
    from algoprob.core.finder import Finder
    from algoprob.core.predictor import Predictor
    from algoprob.core.workers import Workers
    from algoprob.families.recurrence import Recurrence
    from algoprob.families.tabulating import TableRequest, Tabulator
    from algoprob.families.tree_machine import TreeMachine
    from algoprob.search.draws import Drawer
    from algoprob.search.evidence import Evidence, Sum, Task

MOST_OUTPUT_SYMBOLS = 256  # tables and samples keep a symbol in a byte


class Unable(InputError):
    """A machine was asked for something that its family cannot do."""


class Limits(NamedTuple):
    """How far a search of one machine goes."""

    max_length: int
    max_steps: int
    steps_per_symbol: int


class Halting(NamedTuple):
    """Bounds on the probability that a random program halts."""

    low: Fraction
    high: Fraction
    programs: int  # how many were seen to halt


class Machine(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="family"):
    """What `load_machine` returns, and the base of every family.

    Parameters
    ----------
    format
        The version of the file format, which is 1.
    name, description
        What reports call the machine, and what `machines list` says of it.

    Examples
    --------
    >>> import algoprob
    >>> tape = algoprob.load_machine("tape")
    >>> tape.unit, tape.can_halt, tape.limits.max_length
    ('bits', True, 28)
    """

    format: Literal[1] = 1
    name: str = ""
    description: str = ""

    monotone: ClassVar[bool] = True  # whether it never takes back a symbol, so that it has a prior M
    exhaustive: ClassVar[bool] = True  # whether its evidence accounts for every program within the budgets
    most_symbols: ClassVar[float] = MOST_OUTPUT_SYMBOLS  # the largest alphabet that it predicts over
    needs_given: ClassVar[bool] = False  # whether it runs only with side information
    in_any_order: ClassVar[bool] = False  # whether a program's text lists its choices in an order of its own
    separator: ClassVar[str] = " "  # between the names in a program's text

    # What it is like

    @property
    def unit(self) -> str:
        """What a program's length counts."""
        return "bits"

    @property
    def radix(self) -> int:
        """A program of length n has probability radix^-n."""
        return 2

    @property
    def can_halt(self) -> bool:
        """Whether it has K, m and Ω."""
        return False

    @property
    def reads_given(self) -> bool:
        """Whether programs can read side information."""
        return False

    @property
    def alphabet_size(self) -> int | None:
        """How many symbols it prints, or None if the question chooses that."""
        return None

    @property
    def at_end_of_program(self) -> str:
        """The status of a run whose program has run out."""
        return "needs_more_program"

    def bits(self, length: int) -> float:
        """A `length` in the machine's unit, as bits."""
        return length if self.radix == 2 else length * math.log2(self.radix)

    def parts(self, given: bool = False) -> list[Part]:
        """The machines that do the running: this one, or a union's members.

        A member that needs side information is among them only if some is `given`.
        """
        return [Part((), self)]

    def for_numbers(self) -> Recurrence | None:
        """The machine that prints whole numbers of any size in its name, if it can print such."""
        return None

    def code_tables(self, name: str) -> dict[str, dict[str, str]]:
        """The codeword of each instruction, under `name`. A union adds a table for each member."""
        return {}

    def check(self, alphabet_size: int) -> None:
        """Raise InputError for a fault that shows only once `alphabet_size` is known."""

    # Budgets. A machine that is not searched has none, so that changing them changes nothing.

    @property
    def limits(self) -> Limits | None:
        """Its budgets."""
        return None

    def within(self, max_length: int | None = None, max_steps: int | None = None) -> Self:
        """The same machine with other budgets. One that is not searched, such as `literal`, ignores them.

        Parameters
        ----------
        max_length, max_steps
            As in `Budget`.

        Examples
        --------
        >>> import algoprob
        >>> algoprob.load_machine("echo").within(12, 50).limits
        Limits(max_length=12, max_steps=50, steps_per_symbol=0)
        """
        return self

    def within_bits(self, bits: float) -> Self:
        """The same machine, with no program longer than `bits`."""
        return self

    def deepened(self, extra_length: int, more_steps: bool) -> Self:
        """With a length budget that is `extra_length` higher, and with `more_steps` to match."""
        return self

    # Programs as text

    def words(self, text: str) -> list[str]:
        """The names in a program's `text`."""
        return text.split()

    def text(self, names: Sequence[str]) -> str:
        """The text of the program that makes the choices with these `names`."""
        return self.separator.join(names)

    def for_program(self, text: str) -> Self:
        """The machine that runs this program, if its `text` settles some of the fields."""
        return self

    # What it can do. A `part` is this machine with the bits that pick it from a union, which count
    # towards the length of each of its programs.

    def run(
        self,
        text: str,
        alphabet: Sequence[str],
        length: int,
        given: Symbols = NO_SYMBOLS,
        trace: bool = False,
    ) -> Execution:
        """Run one program under the machine's step budget. `algoprob.run` is the handier form.

        Parameters
        ----------
        text
            The program, as names or as bits.
        alphabet
            The symbols' names. The output is places in this list.
        length
            Stop after so many symbols.
        given
            Side information, as places in the alphabet.
        trace
            Whether to describe each step.

        Examples
        --------
        >>> import algoprob
        >>> algoprob.load_machine("echo").run("print:1 jump:0", "ab", 3).output
        [1, 1, 1]
        """
        machine = self.for_program(text)
        reader = Reader(text, machine)
        part = reader.member(machine)
        return part.machine.execute(part, reader, RunRequest(tuple(alphabet), length, given, trace))

    def execute(self, part: Part, reader: Reader, request: RunRequest) -> Execution:
        """Run the program that `reader` hands out."""
        raise self.unable("cannot run a program")

    def evidence(self, part: Part, task: Task, halting: bool = False) -> Evidence:
        """What it can prove of the programs that print x, or with `halting` of those that then halt."""
        raise self.unable("gives no bounds")

    def witness(
        self, part: Part, choices: Sequence[Choice], alphabet: Sequence[str], printed: int, given: Symbols
    ) -> Program:
        """The program made of `choices`, listed as it stands once it has `printed` so many symbols."""
        return part.program(choices)

    def speed_phases(self, part: Part, task: Task, extra_bits: int | None) -> Iterator[Sum]:
        """Bounds on S(x) from each further phase, with programs up to `extra_bits` over the budget.

        Only a machine that runs step by step has phases. Any other says all that it can in `evidence`.
        """
        return iter(())

    def halting(self, alphabet_size: int, output_length: int, workers: Workers) -> Halting:
        """Bounds on Ω. A program that prints `output_length` symbols is left undecided."""
        raise self.unable("has no Ω here")

    def predictor(self, part: Part, alphabet_size: int, workers: Workers) -> Predictor | Finder:
        """Its M without the bits that pick the member; or a finder, which looks for part of M."""
        raise self.unable("does not predict")

    def phase_predictor(self, part: Part, alphabet_size: int, workers: Workers, phase: int) -> Predictor:
        """The part of M from programs p that need at most 2^(phase - ℓ(p)) steps."""
        raise self.unable("has no phases")

    def drawer(self, alphabet_size: int, length: int, limited: bool) -> Drawer:
        """Draws outputs of up to `length` symbols. If `limited`, programs end at the length budget."""
        raise self.unable("cannot be sampled")

    def tabulator(self, part: Part, request: TableRequest) -> Tabulator:
        """Gives a table this machine's programs."""
        raise self.unable("has no table")

    def census(self, by_program: bool) -> Census:
        """How a table counts its programs, or with `by_program` lists them."""
        return Census(self)

    def one_tree(self) -> TreeMachine:
        """The machine, for those who walk its tree themselves: to draw it, or to allow for noise."""
        raise self.unable("is not one tree of monotone programs: choose one such as echo or tape")

    def unable(self, lack: str) -> Unable:
        """The error that says what the machine cannot do. `lack` goes on from its name."""
        reason = "" if self.monotone else "is not monotone: it makes tables, and "
        return Unable(f"machine {self.name or 'without a name'} {reason}{lack}")


class Part(NamedTuple):
    """A machine that runs programs, by itself or as a member of a union."""

    prefix: tuple[Choice, ...]  # the start of a program, which picks this machine
    machine: Machine

    @property
    def name(self) -> str:
        return " ".join(choice.name for choice in self.prefix) or self.machine.name

    @property
    def code(self) -> str:
        return "".join(choice.codeword for choice in self.prefix)

    @property
    def length(self) -> int:
        return len(self.code)

    @property
    def limits(self) -> Limits | None:
        """The machine's budgets, for whole programs."""
        own = self.machine.limits
        return own and own._replace(max_length=self.length + own.max_length)

    def program(self, choices: Sequence[Choice], listing: Sequence[str] = ()) -> Program:
        """The whole program that picks this machine and then makes these choices."""
        machine = self.machine
        codewords = [choice.codeword for choice in (*self.prefix, *choices)]
        if machine.unit == "bits":
            code = "".join(codewords)
            length = len(code)
        else:
            code, length = machine.text(codewords), len(codewords)
        own_text = machine.text(_with_data_joined([choice.name for choice in choices]))
        text = " ".join([*(choice.name for choice in self.prefix), own_text]).strip()
        return Program(text, code, length, machine.bits(length), tuple(listing))


def _with_data_joined(names: Sequence[str]) -> list[str]:
    """Write data:0 data:1 as data:01."""
    joined: list[str] = []
    for is_data, group in groupby(names, lambda name: name.startswith("data:")):
        if is_data:
            joined.append("data:" + "".join(name.removeprefix("data:") for name in group))
        else:
            joined.extend(group)
    return joined


def data_bits(zero: int) -> list[Choice]:
    """The menu of an instruction that reads one program bit as data; its actions are `zero` and the next."""
    return [Choice(f"data:{bit}", str(bit), zero + bit) for bit in (0, 1)]
