"""The operators of the machine `recurrence`: arithmetic, earlier terms, sums, and one small search."""

import functools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.compiling import unsigned
from algoprob.formulas.expressions import (
    Expression,
    Function,
    Place,
    Term,
    floor,
    from_on,
    holds,
    nth,
    over_divisors,
    root,
    total,
    truth,
)
from algoprob.formulas.operators.defining import (
    ANY,
    ATOM,
    MOD,
    ONE,
    POWER,
    PRODUCT,
    N,
    Notation,
    Operand,
    Reach,
    define,
    define_pair,
)
from algoprob.formulas.rows import ROW_LIMIT, is_small, row_of_pairs, row_of_singles, running_row, times
from algoprob.formulas.values import (
    KNOWN,
    MOST_FOUND,
    NO_TERMS,
    NOT_FOUND,
    TOO_LARGE,
    TRIES_EACH,
    UNDEFINED,
    Values,
    Window,
    bounded,
    bounded_power,
    bounded_product,
    flag_gaps,
    pointwise,
)

# The index, numbers and earlier terms.

define("n", lambda at: at.n, lambda window: window.known(window.n), seeds=(N,))
define(
    "n+1",
    lambda at: at.m,
    lambda window: window.known(window.n + 1),
    synonym=("+", N, ONE),
    seeds=(("n+1",),),
)


def _row(entry: int) -> int | None:
    """In a triangle read by rows, row r starts at entry r (r + 1) / 2. This solves that for r."""
    return (math.isqrt(8 * entry + 1) - 1) // 2 if entry >= 0 else None


def _column(entry: int) -> int | None:
    return None if (row := _row(entry)) is None else entry - row * (row + 1) // 2


_TRIANGLE = "row(x) and column(x) place entry x of a triangle that is read by rows; all count from 0"
define("row", "row({})", pointwise(_row, 1), ANY, gloss=_TRIANGLE, seeds=(("row", N),))
define("column", "column({})", pointwise(_column, 1), ANY, gloss=_TRIANGLE, seeds=(("column", N),))

# The seeds stop at 5-bit numbers and 4-bit lags, to leave the bank room for operators: a choice, not tuned.
define(
    "number",
    lambda at, k: k,
    Window.constant,
    numbered=True,
    seeds=tuple(("number", k) for k in range(1, 32)),
)
define("zero", lambda at: 0, lambda window: window.constant(0), synonym=("-", ONE, ONE))
define("?", "?", lambda window: window.constant(0, UNDEFINED))
define(
    "back",
    lambda at, k: at.term(at.n - k),
    lambda window, k: window.terms_at(window.n - min(k, window.stop)),  # k itself may not fit in 64 bits
    numbered=True,
    stands_alone=False,
    seeds=tuple(("back", k) for k in range(1, 16)),
)

# Arithmetic.


define_pair("+", lambda at, x, y: x + y, operator.add, ANY, ANY, commutes=True)
define(
    "*",
    lambda at, x, y: x * y,
    bounded(bounded_product),
    ANY,
    ANY,
    commutes=True,
    row_form=row_of_pairs(lambda x, y: times(x, y)),
)
define_pair("=", lambda at, x, y: truth("=", x, y), lambda x, y: int(x == y), ANY, ANY, commutes=True)
define_pair("gcd", "gcd({}, {})", math.gcd, ANY, ANY, commutes=True)
define_pair("-", lambda at, x, y: x - y, operator.sub, ANY, ANY)
define_pair("div", "floor({}/{})", lambda x, y: x // y if y else None, PRODUCT, POWER)
define_pair("mod", "{} mod {}", lambda x, y: x % y if y else None, PRODUCT, POWER, precedence=MOD)

_large_powers = bounded(lambda base, exponent, bits: bounded_power(base, max(exponent, 0), bits))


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
define_pair("<", lambda at, x, y: truth("<", x, y), lambda x, y: int(x < y), ANY, ANY)


def _at(window: Window, places: Values) -> Values:
    wanted, flags = places
    return window.terms_at(wanted.clip(-1, window.stop).astype(np.int64), flags)


def _at_row(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    for n in range(len(values)):
        wanted = lefts[unsigned(n)]
        if wanted >= n >= first:
            return n
        values[unsigned(n)] = terms[wanted] if 0 <= wanted < n else 0
    return len(values)


define("at", Place.term, _at, ANY, stands_alone=False, row_form=_at_row)
define(
    "sqrt",
    lambda at, x: floor(root(x)),
    pointwise(lambda x: math.isqrt(x) if x >= 0 else None, 1),
    ANY,
    row_form=row_of_singles(lambda x: int(math.sqrt(x)) if x >= 0 else None),  # may be 1 too high past 2^52
)
define("abs", "|{}|", pointwise(abs, 1), ANY, row_form=row_of_singles(lambda x: abs(x)))


def _if(window: Window, test: Values, yes: Values, no: Values) -> Values:
    """The branch that is not taken need not have a value."""
    taken = test[0] != 0
    return np.where(taken, yes[0], no[0]), np.maximum(test[1], np.where(taken, yes[1], no[1]))


define("if", lambda at, test, yes, no: Expression("cases", holds(test), yes, no), _if, ANY, ANY, ANY)

# Sums and products along n. Before n = 0 there is nothing to add, subtract or multiply.


def define_along(name: str, notation: Notation, meaning: Callable[..., Values], **rest: Any) -> None:
    define(name, notation, meaning, ANY, reach=Reach.SO_FAR, **rest)


def _product(window: Window, operand: Values) -> Values:
    values, flags = operand
    for n, bits in enumerate(window.largest_bits[1:].tolist(), 1):
        values[n] = bounded_product(values[n - 1], values[n], bits)
    return flag_gaps(values, np.maximum.accumulate(flags), TOO_LARGE)


define_along(
    "product",
    lambda at, f: total(f, 1, at.m, "Π"),
    _product,
    row_form=running_row(lambda x, y: times(x, y)),
    lag=0,
)


def _sum(window: Window, step: int, operand: Values) -> Values:
    """Set out in lines of `step` values, each sum runs down a column."""
    (values, flags), count = operand, window.stop
    width = max(min(step, count), 1)
    shape = math.ceil(count / width), width
    sums = np.resize(values, shape).cumsum(axis=0)
    return sums.ravel()[:count], np.maximum.accumulate(np.resize(flags, shape)).ravel()[:count]


def _sum_notation(at: Place, step: int, f: Function) -> Term:
    if step == 1:
        return total(f, 1, at.m)
    return total(lambda i: f(at.m - step * i), 0, Expression("div", at.n, step))


define_along(
    "sum",
    _sum_notation,
    _sum,
    numbered=True,
    row_form=running_row(lambda total, x: total + x),
    lag=0,
)


def _change(window: Window, step: int, operand: Values) -> Values:
    values, flags = operand
    if step < window.stop:
        values[step:] = values[step:] - values[:-step]
        flags[step:] = np.maximum(flags[step:], flags[:-step])
    return values, flags


def _change_row(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    for n in range(len(values)):
        values[n] = lefts[n] - (lefts[n - k] if n >= k else 0)
        if not is_small(values[n]):
            return n
    return len(values)


# The bank tries it only with a k that has a codeword of its own.
define_along(
    "change",
    lambda at, k, f: f(at.m) - from_on(k, at.n, f(at.m - k)),
    _change,
    numbered=True,
    row_form=_change_row,
    numbers=(),
    lag=0,
)


def _sieving(count: int) -> Iterator[tuple[slice, slice]]:
    """The places of divisors, in rising order, and those of their proper multiples up to `count`.

    A small divisor comes with all its multiples. The large ones come in octaves, once for each factor.
    """
    low = math.isqrt(count) + 1
    for divisor in range(1, low):
        yield slice(divisor - 1, divisor), slice(2 * divisor - 1, None, divisor)
    while 2 * low <= count:
        for factor in range(2, count // low + 1):
            high = min(2 * low - 1, count // factor)
            yield slice(low - 1, high), slice(factor * low - 1, factor * high, factor)
        low *= 2


def define_over_divisors(name: str, notation: Notation, inverse: bool) -> None:
    """A sieve. Place n stands for the number n + 1, so its multiples are at 2n + 1, 3n + 2, and so on.

    The sum g of f over divisors adds f(n) to each multiple. Its inverse recovers f from g: once the proper
    divisors have been taken off g(n), what is left is f(n), which is then taken off each multiple.
    """

    def meaning(window: Window, operand: Values) -> Values:
        own, own_flags = operand
        values, flags = own.copy(), own_flags.copy()
        for divisors, multiples in _sieving(len(values)):
            values[multiples] += -values[divisors] if inverse else own[divisors]
            flags[multiples] = np.maximum(flags[multiples], own_flags[divisors])
        return values, flags

    def row_form(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
        for n in range(len(values)):
            values[n] = lefts[n]
        for n in range(len(values)):
            if not is_small(values[n]):
                return n
            for multiple in range(2 * n + 1, len(values), n + 1):
                values[multiple] += -values[n] if inverse else lefts[n]
        return len(values)

    define_along(name, notation, meaning, row_form=row_form, lag=0)


define_over_divisors("divisors", lambda at, f: over_divisors(f, at.m), inverse=False)
define_over_divisors(
    "undivisors",
    lambda at, f: over_divisors(lambda d: f(d) * Expression("named", "mu", at.m / d), at.m),
    inverse=True,
)

# A bounded search.


def _where(window: Window, test: Operand) -> Values:
    """1 more than each i that passes the test, in order. It gives up at the first i with no value."""
    # Rounding up to a power of 2 lets the next few terms reuse this search.
    found = _passing(test, min(1 << window.stop.bit_length(), MOST_FOUND))[window.start : window.stop]
    values, flags = window.constant(0, NOT_FOUND)
    values[: len(found)] = (found + 1).tolist()
    flags[: len(found)] = np.where(found < TRIES_EACH * (window.n[: len(found)] + 1), KNOWN, NOT_FOUND)
    return values, flags


@functools.lru_cache(maxsize=256)
def _passing(test: Operand, count: int) -> Counts:
    if not test.stands_alone:  # terms are not known so far ahead
        return np.zeros(0, np.int64)
    values, flags = test.here(Window(NO_TERMS, np.arange(TRIES_EACH * count)))
    return np.flatnonzero((values != 0) & (np.maximum.accumulate(flags) == KNOWN))[:count]


define(
    "where",
    lambda at, test: nth(test, at.m),
    _where,
    ANY,
    reach=Reach.ELSEWHERE,
    stands_alone=False,
)
