"""The operators that formulas are made of. Each has one entry here, with all that is known about it.

A formula says what the term a(n) is, from n and from earlier terms. It is a tuple: an operator's name, its
number if it takes one, and its operands. So a(n-1) + 2 is ("+", ("back", 1), ("number", 2)).

To add an operator, `define` it here, and give it a code in a machine's file. Of formulas with equal values
and equal length, the bank keeps the one whose operator is defined first.
"""

import functools
import inspect
import math
import operator
from collections.abc import Callable
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.compiling import inline, unsigned
from algoprob.formulas.rows import ROW_LIMIT, RowForm, row_of_pairs, row_of_singles, running_row
from algoprob.formulas.values import (
    KNOWN,
    MOST_FOUND,
    NOT_FOUND,
    TOO_LARGE,
    TRIES_EACH,
    UNDEFINED,
    Values,
    Window,
    bounded_power,
    bounded_product,
    flag_gaps,
    pointwise,
)

Formula = tuple[Any, ...]

N, ZERO, ONE = ("n",), ("zero",), ("number", 1)
LITERAL = ("?",)  # never has a value, so each term is read from the program


class Precedence(IntEnum):
    """How tightly a notation holds together. It gets brackets where a tighter one is needed."""

    ANY = auto()
    MOD = auto()
    SUM = auto()
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


ANY, MOD, SUM, PRODUCT, POWER, ATOM = Precedence


class Reach(Enum):
    """Where an operator needs its operands, to give its own value at n."""

    HERE = auto()  # at n only
    SO_FAR = auto()  # at 0 to n, so its window always starts at 0
    ANYWHERE = auto()  # it is given a function, which computes as many values from 0 on as it asks for


class Operator(NamedTuple):
    name: str
    notation: str  # {} is an operand, {k} the number, {n} the index, and {i} an index of the operator's own
    meaning: Callable[..., Values]  # takes a Window, the number if there is one, and the operands' values
    operands: tuple[Precedence, ...] = ()  # for each, the precedence that it needs to go without brackets
    precedence: Precedence = ATOM
    numbered: bool = False  # whether a number k, of 1 or more, follows its codeword
    commutes: bool = False
    reach: Reach = Reach.HERE
    stands_alone: bool = True  # whether it can be tried at any n: it reads no term, and makes no search
    synonym: Formula | None = None  # says the same, on a machine that lacks this operator
    # How the bank of formulas uses it, if at all:
    row_form: RowForm | None = None  # the meaning, compiled; for k = 1 if it is numbered
    seeds: tuple[Formula, ...] = ()  # formulas that the bank starts from

    @property
    def arity(self) -> int:
        return len(self.operands)


OPERATORS: dict[str, Operator] = {}


def define(
    name: str, notation: str, meaning: Callable[..., Values], *operands: Precedence, **rest: Any
) -> None:
    OPERATORS[name] = Operator(name, notation, meaning, operands, **rest)


def define_pair(
    name: str, notation: str, function: Callable[[int, int], int | None], *operands: Precedence, **rest: Any
) -> None:
    """A function of two numbers that is safe in 64 bits too, so that it is its own row form."""
    # A built-in function is quickest on long sequences, but only a Python one can be compiled.
    row_form = row_of_pairs((lambda x, y: function(x, y)) if inspect.isbuiltin(function) else function)
    define(name, notation, pointwise(function, 2), *operands, row_form=row_form, **rest)


def operands_of(formula: Formula) -> Formula:
    return formula[2:] if OPERATORS[formula[0]].numbered else formula[1:]


# The index, numbers and earlier terms.

define("n", "{n}", lambda window: window.known(window.n), seeds=(N,))
define(
    "n+1",
    "{n} + 1",
    lambda window: window.known(window.n + 1),
    precedence=SUM,
    synonym=("+", N, ONE),
    seeds=(("n+1",),),
)


def _row(entry: int) -> int | None:
    """In a triangle read by rows, row r starts at entry r (r + 1) / 2. This solves that for r."""
    return (math.isqrt(8 * entry + 1) - 1) // 2 if entry >= 0 else None


def _column(entry: int) -> int | None:
    return None if (row := _row(entry)) is None else entry - row * (row + 1) // 2


define("row", "row({})", pointwise(_row, 1), ANY, seeds=(("row", N),))
define("column", "column({})", pointwise(_column, 1), ANY, seeds=(("column", N),))

# The seeds stop at 5-bit numbers and 4-bit lags, to leave the bank room for operators: a choice, not tuned.
define("number", "{k}", Window.constant, numbered=True, seeds=tuple(("number", k) for k in range(1, 32)))
define("zero", "0", lambda window: window.constant(0), synonym=("-", ONE, ONE))
define("?", "?", lambda window: window.constant(0, UNDEFINED))
define(
    "back",
    "a({n}-{k})",
    lambda window, k: window.terms_at(window.n - min(k, window.stop)),  # k itself may not fit in 64 bits
    numbered=True,
    stands_alone=False,
    seeds=tuple(("back", k) for k in range(1, 16)),
)

# Arithmetic.


def _product_in_row(x: int, y: int) -> int:
    return x * y if abs(float(x) * y) < ROW_LIMIT else ROW_LIMIT


define_pair("+", "{} + {}", operator.add, SUM, SUM, precedence=SUM, commutes=True)
define(
    "*",
    "{}*{}",
    pointwise(bounded_product, 2, gap=TOO_LARGE),
    PRODUCT,
    PRODUCT,
    precedence=PRODUCT,
    commutes=True,
    row_form=row_of_pairs(_product_in_row),
)
define_pair("=", "[{} = {}]", lambda x, y: int(x == y), ANY, ANY, commutes=True)
define_pair("gcd", "gcd({}, {})", math.gcd, ANY, ANY, commutes=True)
define_pair("-", "{} - {}", operator.sub, SUM, PRODUCT, precedence=SUM)
define_pair("div", "floor({}/{})", lambda x, y: x // y if y else None, PRODUCT, POWER)
define_pair("mod", "{} mod {}", lambda x, y: x % y if y else None, PRODUCT, POWER, precedence=MOD)

_large_powers = pointwise(lambda base, exponent: bounded_power(base, max(exponent, 0)), 2, gap=TOO_LARGE)


def _power(window: Window, bases: Values, exponents: Values) -> Values:
    values, flags = _large_powers(window, bases, exponents)
    values[exponents[0] < 0] = None
    return flag_gaps(values, flags, UNDEFINED)


def _power_in_row(base: int, exponent: int) -> int | None:
    if exponent < 0:
        return None
    small = abs(base) < 2 or abs(float(base)) ** min(exponent, 64) < ROW_LIMIT  # 2^64 is too large already
    return base**exponent if small else ROW_LIMIT


define("^", "{}^{}", _power, ATOM, ATOM, precedence=POWER, row_form=row_of_pairs(_power_in_row))
define_pair("<", "[{} < {}]", lambda x, y: int(x < y), ANY, ANY)


def _at(window: Window, places: Values) -> Values:
    wanted, flags = places
    return window.terms_at(wanted.clip(-1, window.stop).astype(np.int64), flags)


@inline
def _at_row(lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> bool:
    for n in range(len(values)):
        wanted = lefts[unsigned(n)]
        if wanted >= n >= first:
            return False
        values[unsigned(n)] = terms[wanted] if 0 <= wanted < n else 0
    return True


define("at", "a({})", _at, ANY, stands_alone=False, row_form=_at_row)
define(
    "sqrt",
    "floor(sqrt({}))",
    pointwise(lambda x: math.isqrt(x) if x >= 0 else None, 1),
    ANY,
    row_form=row_of_singles(lambda x: int(math.sqrt(x)) if x >= 0 else None),  # may be 1 too high past 2^52
)
define("abs", "|{}|", pointwise(abs, 1), ANY, row_form=row_of_singles(lambda x: abs(x)))


def _if(window: Window, test: Values, yes: Values, no: Values) -> Values:
    """The branch that is not taken need not have a value."""
    taken = test[0] != 0
    return np.where(taken, yes[0], no[0]), np.maximum(test[1], np.where(taken, yes[1], no[1]))


define("if", "({1} if {0} else {2})", _if, ANY, ANY, ANY)

# Sums and products along n. Before n = 0 there is nothing to add, subtract or multiply.


def define_along(name: str, notation: str, meaning: Callable[..., Values], **rest: Any) -> None:
    define(name, notation, meaning, ANY, reach=Reach.SO_FAR, **rest)


def _product(window: Window, operand: Values) -> Values:
    values, flags = operand
    products = np.frompyfunc(bounded_product, 2, 1).accumulate(values)
    return flag_gaps(products, np.maximum.accumulate(flags), TOO_LARGE)


define_along("product", "product({} for {i} = 0 to {n})", _product, row_form=running_row(_product_in_row, 1))


def _sum(window: Window, step: int, operand: Values) -> Values:
    """Set out in lines of `step` values, each sum runs down a column."""
    (values, flags), count = operand, window.stop
    width = max(min(step, count), 1)
    shape = math.ceil(count / width), width
    sums = np.resize(values, shape).cumsum(axis=0)
    return sums.ravel()[:count], np.maximum.accumulate(np.resize(flags, shape)).ravel()[:count]


define_along(
    "sum",
    "sum({} for {i} = {n}, {n}-{k}, … ≥ 0)",
    _sum,
    numbered=True,
    row_form=running_row(lambda total, x: total + x, 0),
)


def _change(window: Window, step: int, operand: Values) -> Values:
    values, flags = operand
    if step < window.stop:
        values[step:] = values[step:] - values[:-step]
        flags[step:] = np.maximum(flags[step:], flags[:-step])
    return values, flags


define_along("change", "change({} from {i} = {n}-{k} to {n})", _change, numbered=True)


def define_over_divisors(name: str, notation: str, inverse: bool) -> None:
    """A sieve. Place n stands for the number n + 1, so its multiples are at 2n + 1, 3n + 2, and so on.

    The sum g of f over divisors adds f(n) to each multiple. Its inverse recovers f from g: once the proper
    divisors have been taken off g(n), what is left is f(n), which is then taken off each multiple.
    """

    def meaning(window: Window, operand: Values) -> Values:
        own, own_flags = operand
        values, flags = own.copy(), own_flags.copy()
        for n in range(len(values) // 2):
            multiples = slice(2 * n + 1, None, n + 1)
            values[multiples] += -values[n] if inverse else own[n]
            flags[multiples] = np.maximum(flags[multiples], own_flags[n])
        return values, flags

    @inline
    def row_form(lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> bool:
        for n in range(len(values)):
            values[n] = lefts[n]
        for n in range(len(values)):
            if abs(values[n]) >= ROW_LIMIT:
                return False
            for multiple in range(2 * n + 1, len(values), n + 1):
                values[multiple] += -values[n] if inverse else lefts[n]
        return True

    define_along(name, notation, meaning, row_form=row_form)


define_over_divisors("divisors", "sum({} for {i} + 1 dividing {n} + 1)", inverse=False)
define_over_divisors(
    "undivisors", "sum(μ(({n} + 1)/({i} + 1))*({}) for {i} + 1 dividing {n} + 1)", inverse=True
)

# A bounded search.


def _where(window: Window, test: Callable[[int], Values]) -> Values:
    """1 more than each i that passes the test, in order. It gives up at the first i with no value."""
    # Rounding up to a power of 2 lets the next few terms reuse this search.
    found = _passing(test, min(1 << window.stop.bit_length(), MOST_FOUND))[window.start : window.stop]
    values, flags = window.constant(0, NOT_FOUND)
    values[: len(found)] = (found + 1).tolist()
    flags[: len(found)] = np.where(found < TRIES_EACH * (window.n[: len(found)] + 1), KNOWN, NOT_FOUND)
    return values, flags


@functools.lru_cache(maxsize=256)
def _passing(test: Callable[[int], Values], count: int) -> Counts:
    values, flags = test(TRIES_EACH * count)
    return np.flatnonzero((values != 0) & (np.maximum.accumulate(flags) == KNOWN))[:count]


define(
    "where",
    "({i} + 1 for the {i} numbered {n}, from 0, of those with {} ≠ 0)",
    _where,
    ANY,
    reach=Reach.ANYWHERE,
    stands_alone=False,
)
