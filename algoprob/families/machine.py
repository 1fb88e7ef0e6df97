"""Machines as data: the fields of a definition file, and what a family builds from them."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any, ClassVar, Literal, NamedTuple, Self

import msgspec

from algoprob.core.arrays import Cells
from algoprob.core.budget import LARGEST_STEP_BUDGET, LONGEST_SEARCH
from algoprob.core.codes import unused_codewords
from algoprob.core.errors import InputError, require_range
from algoprob.core.program import Program
from algoprob.search.engine import Choice, Engine, Node
from algoprob.search.events import RESUME, UNUSED

LARGEST_ALPHABET = 256


class Machine(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="family"):
    format: Literal[1] = 1
    name: str = ""
    description: str = ""

    monotone: ClassVar[bool] = True
    in_any_order: ClassVar[bool] = False  # whether a program's text lists its choices in an order of its own
    separator: ClassVar[str] = " "  # between the names in a program's text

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
        return length if self.radix == 2 else length * math.log2(self.radix)

    def words(self, text: str) -> list[str]:
        """The names in a program's text."""
        return text.split()

    def text(self, names: Sequence[str]) -> str:
        """The text of the program that makes these choices."""
        return self.separator.join(names)

    def for_program(self, text: str) -> Self:
        """The machine that runs this program, if its text settles some of the fields."""
        return self

    def parts(self) -> list["Part"]:
        """The machines that do the running: this one, or a union's members."""
        return [Part((), self)]

    def within(self, max_length: int | None = None, max_steps: int | None = None) -> Self:
        """The same machine with other budgets. A machine that is not searched has none."""
        return self


class Part(NamedTuple):
    prefix: tuple[Choice, ...]  # the start of a program, which picks this machine
    machine: Machine

    @property
    def name(self) -> str:
        return " ".join(choice.name for choice in self.prefix) or self.machine.name

    @property
    def length(self) -> int:
        return sum(len(choice.codeword) for choice in self.prefix)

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


class TreeMachine(Machine, frozen=True, kw_only=True):
    """A machine that reads its program one choice at a time, so that its programs form a tree.

    A new family is a subclass with a `tag`, any fields of its own, and a method `build`.

    Parameters
    ----------
    max_length
        The longest program that a search runs, in the machine's unit.
    max_steps, steps_per_symbol
        A program may run `max_steps`, and `steps_per_symbol` more for each symbol that it has printed.

    Examples
    --------
    >>> import algoprob
    >>> echo = algoprob.load_machine("echo", max_length=20)
    >>> isinstance(echo, TreeMachine), echo.max_length
    (True, 20)
    """

    max_length: int = 24
    max_steps: int = 1000
    steps_per_symbol: int = 0

    timeout_first: ClassVar[bool] = False  # whether a run that ends its output on its last step has timed out

    def __post_init__(self) -> None:
        if not isinstance(self.max_length, int) or not isinstance(self.max_steps, int):
            raise InputError("max_length and max_steps must be whole numbers")
        require_range("max_length", self.max_length, 0, LONGEST_SEARCH)
        require_range("max_steps", self.max_steps, 1, LARGEST_STEP_BUDGET)
        require_range("steps_per_symbol", self.steps_per_symbol, 0, 10_000)

    def build(self, alphabet_size: int, max_length: int) -> Engine:
        """Make the machine ready to run. docs/machines.md has a whole example.

        Parameters
        ----------
        alphabet_size
            It is to print the symbols from 0 to this number less 1.
        max_length
            Its states need room only for programs up to this length.
        """
        raise NotImplementedError

    def flowchart(self, engine: Engine, state: Cells, alphabet: Sequence[str]) -> list[Node]:
        """The program that `state` has read so far. Control enters at node 0."""
        return []

    def describe(self, engine: Engine, state: Cells) -> str:
        """Where a machine stands after a step, for traces."""
        return ""

    def engine(self, alphabet_size: int, max_length: int) -> Engine:
        """What `build` gives, with menu 0 added, and every menu complete and cheapest first."""
        if alphabet_size > LARGEST_ALPHABET:
            raise InputError(f"a machine prints at most {LARGEST_ALPHABET} symbols, not {alphabet_size:,}")
        engine = self.build(alphabet_size, max_length)

        def menu(number: int) -> list[Choice]:
            if number == 0:
                return [Choice("", "", RESUME)]
            choices = engine.menu(number)
            if self.unit == "bits":
                unused = unused_codewords(choice.codeword for choice in choices)
                choices = choices + [Choice(f"unused:{word}", word, UNUSED) for word in unused]
            return sorted(choices, key=self.cost)

        return engine._replace(menu=menu)

    def cost(self, choice: Choice) -> int:
        return len(choice.codeword) if self.unit == "bits" else int(choice.action != RESUME)

    def within(self, max_length: int | None = None, max_steps: int | None = None) -> Self:
        # A step budget that the user names is the whole budget.
        steps = {} if max_steps is None else {"max_steps": _plain(max_steps), "steps_per_symbol": 0}
        length = {} if max_length is None else {"max_length": _plain(max_length)}
        fields: dict[str, Any] = msgspec.structs.asdict(self) | steps | length
        return type(self)(**fields)


def _plain(number: float) -> float:
    """A numpy integer, or a float such as 1e6, as an int."""
    return int(number) if number % 1 == 0 else number


def data_bits(zero: int) -> list[Choice]:
    """The menu of an instruction that reads one program bit as data; its actions are `zero` and the next."""
    return [Choice(f"data:{bit}", str(bit), zero + bit) for bit in (0, 1)]
