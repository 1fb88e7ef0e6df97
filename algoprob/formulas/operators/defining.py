"""What is known about an operator, and the ways to define one."""

import inspect
from collections.abc import Callable, Hashable, Sequence
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple, Protocol

from algoprob.formulas.rows import Pointwise, RowForm, row_of_numbered, row_of_pairs
from algoprob.formulas.values import Integers, Values, Window, pointwise, stepwise

Formula = tuple[Any, ...]

# How it is shown. Its operands come as functions of the numbers from 1 on, unless its reach is HERE.
# - In a string, {} is an operand, {k} the number, {n} the place, or else {m} is n + 1.
#   The first operand may be {real}, the number that it stands for, or {shape}, the lengths of rows.
#   The last may be {here}, its value at n.
# - A function takes a `Place`, any number and the operands, and says the same in simpler `expressions`.
Notation = str | Callable[..., Any]

N, ZERO, ONE = ("n",), ("zero",), ("number", 1)
CALL = "call"  # ("call", name, body) has the values of a subprogram's body
LITERAL = ("?",)  # never has a value, so each term is read from the program


class Precedence(IntEnum):
    """How tightly a notation holds together. It gets brackets where a tighter one is needed."""

    WORDS = auto()
    ANY = auto()
    MOD = auto()
    SUM = auto()
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


WORDS, ANY, MOD, SUM, PRODUCT, POWER, ATOM = Precedence


class Reach(Enum):
    """Where an operator needs its operands, to give its own value at n."""

    HERE = auto()  # at n only
    SO_FAR = auto()  # at 0 to n, so its window always starts at 0
    ELSEWHERE = auto()  # it is given `Operand`s, and asks them for the values that it needs
    AHEAD = auto()  # likewise, but it works along its own values from 0, so its window always starts there


class Operand(Hashable, Protocol):
    """An operand that has not been evaluated. Away from the window it can read no term."""

    @property
    def stands_alone(self) -> bool: ...

    def here(self, window: Window) -> Values: ...

    def at(self, places: Integers) -> Values: ...

    def first(self, count: int) -> Values: ...


class Operator(NamedTuple):
    name: str
    notation: Notation
    meaning: Callable[..., Values]  # takes a Window, the number if there is one, and the operands' values
    operands: tuple[Precedence, ...] = ()  # for each, the precedence that it needs to go without brackets
    precedence: Precedence = ATOM
    numbered: bool = False  # whether a number k, of 1 or more, follows its codeword
    commutes: bool = False
    reach: Reach = Reach.HERE
    stands_alone: bool = True  # whether it can be tried at any n: it reads no term, and makes no search
    gloss: str = ""  # a line that says what its notation means, if a reader may not know
    synonym: Formula | None = None  # says the same, on a machine that lacks this operator
    # How the bank of formulas uses it, if at all:
    row_form: RowForm | Pointwise | None = None  # the meaning, compiled
    is_row_exact: bool = False  # whether that cuts no corner, so that it can serve a long sequence too
    numbers: Sequence[int] = (1,)  # the k that it tries, besides those that have a codeword of their own
    lag: int | None = None  # if its value at n + lag gives away its first operand's at n, so it can be undone
    seeds: tuple[Formula, ...] = ()  # formulas that the bank starts from

    @property
    def arity(self) -> int:
        return len(self.operands)


OPERATORS: dict[str, Operator] = {}


def define(
    name: str, notation: Notation, meaning: Callable[..., Values], *operands: Precedence, **rest: Any
) -> None:
    OPERATORS[name] = Operator(name, notation, meaning, operands, **rest)


def define_pair(
    name: str,
    notation: Notation,
    function: Callable[[int, int], int | None],
    *operands: Precedence,
    **rest: Any,
) -> None:
    """A function of two numbers that is safe in 64 bits too, so that it is its own row form."""
    # A built-in function is quickest on long sequences, but only a Python one can be compiled.
    row_form = row_of_pairs((lambda x, y: function(x, y)) if inspect.isbuiltin(function) else function)
    define(name, notation, pointwise(function, 2), *operands, row_form=row_form, **rest)


def define_numbered(
    name: str, notation: Notation, function: Callable[..., int | None], *operands: Precedence, **rest: Any
) -> None:
    """Likewise, for a function of one or two operands and then k, which works digit by digit."""
    meaning, row_form = stepwise(function, len(operands)), row_of_numbered(function, len(operands))
    define(name, notation, meaning, *operands, numbered=True, row_form=row_form, is_row_exact=True, **rest)


def head_of(formula: Formula) -> Formula:
    """Its operator with any number, or a call's name: all that one word of a program says."""
    return formula[:2] if formula[0] == CALL or OPERATORS[formula[0]].numbered else formula[:1]


def operands_of(formula: Formula) -> Formula:
    """A subprogram's body is none, since a program does not spell it out."""
    if formula[0] == CALL:
        return ()
    return formula[2:] if OPERATORS[formula[0]].numbered else formula[1:]
