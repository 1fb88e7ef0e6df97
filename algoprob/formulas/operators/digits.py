"""More arithmetic, and functions of a number's digits in base k."""

import math
import operator
from collections.abc import Callable

from flint import fmpz

from algoprob.formulas.expressions import floor, root, truth
from algoprob.formulas.operators.defining import ANY, define, define_numbered, define_pair
from algoprob.formulas.rows import (
    ROW_LIMIT,
    is_small,
    pasted,
    row_of_numbered,
    row_of_pairs,
    row_of_singles,
    times,
)
from algoprob.formulas.values import (
    SMALL_BITS,
    UNDEFINED,
    Values,
    Window,
    bounded,
    flag_gaps,
    pointwise,
    stepwise,
)

BASES = range(2, 17)

define(
    "not",
    lambda at, x: truth("=", x, 0),
    pointwise(lambda x: int(not x), 1),
    ANY,
    row_form=row_of_singles(lambda x: int(x == 0)),
)
define_pair("min", "min({}, {})", min, ANY, ANY, commutes=True)
define_pair("max", "max({}, {})", max, ANY, ANY, commutes=True)
define_pair("xor", "xor({}, {})", operator.xor, ANY, ANY, commutes=True, gloss="xor works bit by bit")
define_pair("and", "bitand({}, {})", operator.and_, ANY, ANY, commutes=True)


def _bounded_binomial(top: int, chosen: int, bits: int) -> int | None:
    if not 0 <= chosen <= top:
        return 0
    is_quick = min(chosen, top - chosen) * top.bit_length() <= min(bits, 2 * SMALL_BITS)
    return math.comb(top, chosen) if is_quick else None


def _binomial(window: Window, tops: Values, chosen: Values) -> Values:
    values, flags = bounded(_bounded_binomial)(window, tops, chosen)
    values[tops[0] < 0] = None
    return flag_gaps(values, flags, UNDEFINED)


def _binomial_in_row(top: int, chosen: int) -> int | None:
    if not 0 <= chosen <= top:
        return None if top < 0 else 0
    value = 1
    for done in range(min(chosen, top - chosen)):
        value = times(value, top - done)
        if not is_small(value):
            return ROW_LIMIT
        value //= done + 1
    return value


define("binomial", "binomial({}, {})", _binomial, ANY, ANY, row_form=row_of_pairs(_binomial_in_row))


def _kronecker(top: int, bottom: int) -> int | None:
    """By quadratic reciprocity, as in Euclid's algorithm."""
    if bottom < 0:
        return None
    if bottom == 0 or (top | bottom) & 1 == 0:
        return int(abs(top) == 1)
    sign = 1
    while bottom & 1 == 0:
        bottom, sign = bottom >> 1, -sign if top & 7 == 3 or top & 7 == 5 else sign
    top %= bottom
    while top != 0:
        while top & 1 == 0:
            top, sign = top >> 1, -sign if bottom & 7 == 3 or bottom & 7 == 5 else sign
        top, bottom, sign = bottom % top, top, -sign if top & bottom & 2 else sign
    return sign if bottom == 1 else 0


define(
    "kronecker",
    "kronecker({}, {})",
    stepwise(_kronecker, 2),
    ANY,
    ANY,
    row_form=row_of_pairs(_kronecker),
    is_row_exact=True,
    gloss="kronecker(x, y) is the Kronecker symbol (x/y)",
)


def _root(window: Window, k: int, operand: Values) -> Values:
    """Past the bits of x, every root is 0 or 1."""
    floor_root = pointwise(lambda x: int(fmpz(x).root(min(k, x.bit_length() + 1))) if x >= 0 else None, 1)
    return floor_root(window, operand)


def _root_in_row(x: int, k: int) -> int | None:
    """The float is nudged up, so that an exact power does not fall short."""
    return int(x ** (1 / k) * (1 + 1e-14)) if x >= 0 else None


define(
    "root",
    lambda at, k, x: floor(root(x, k)),
    _root,
    ANY,
    numbered=True,
    row_form=row_of_numbered(_root_in_row, 1),
    numbers=(3,),
)

# Digits. A negative number has none, and nor has any number in base 1.


def define_on_digits(
    name: str, notation: str, gloss: str, function: Callable[..., int | None], arity: int = 2
) -> None:
    define_numbered(name, notation, function, *[ANY] * arity, numbers=BASES, gloss=gloss)


def define_fold(name: str, gloss: str, step: Callable[[int, int, int, int], int], empty: int = 0) -> None:
    """From the last digit to the first, `step` takes the total, the digit, the one after it or -1, and k."""

    def fold_with(step: Callable[[int, int, int, int], int]) -> Callable[[int, int], int | None]:
        def fold(x: int, k: int) -> int | None:
            if x < 0 or k < 2:
                return None
            total, later = empty, -1
            while x > 0 or later < 0:
                x, digit = divmod(x, k)
                total, later = step(total, digit, later, k), digit
            return total

        return fold

    define(
        name,
        name + "({}, {k})",
        stepwise(fold_with(step), 1),
        ANY,
        numbered=True,
        row_form=row_of_numbered(fold_with(pasted(step)), 1),
        is_row_exact=True,
        numbers=BASES,
        gloss=f"{name}(x, b) {gloss} in base b",
    )


define_fold("digitsum", "is the sum of the digits of x", lambda total, digit, later, k: total + digit)
define_fold(
    "digitproduct", "is the product of the digits of x", lambda total, digit, later, k: total * digit, empty=1
)
define_fold("length", "counts the digits of x", lambda total, digit, later, k: total + 1)
define_fold("reversed", "is x read backwards", lambda total, digit, later, k: times(total, k) + digit)
define_fold(
    "rises",
    "counts the steps up from one digit of x to the next,",
    lambda total, digit, later, k: total + int(digit < later),
)
define_fold(
    "falls",
    "counts the steps down from one digit of x to the next,",
    lambda total, digit, later, k: total + int(digit > later >= 0),
)
# Digits from 32 on count as 32, so that the set of them fits in a row.
define_fold(
    "digitset",
    "is the sum of 2^min(d, 32), each once, for the digits d of x",
    lambda total, digit, later, k: total | 1 << min(digit, 32),
)


def _valuation(x: int, k: int) -> int | None:
    if x == 0 or k < 2:
        return None
    zeros = 0
    while x % k == 0:
        x, zeros = x // k, zeros + 1
    return zeros


def _count(x: int, block: int, k: int) -> int | None:
    """How often the digits of `block` stand together among those of x."""
    if x < 0 or block < 0 or k < 2:
        return None
    width, count = k, int(x == block == 0)
    while width <= block:
        width = times(width, k)
    while x > 0:
        x, count = x // k, count + int(x % width == block)
    return count


def _digit(x: int, place: int, k: int) -> int | None:
    """That of k^place. With a number for x, this is a table."""
    if x < 0 or place < 0 or k < 2:
        return None
    while place > 0 and x > 0:
        x, place = x // k, place - 1
    return x % k


def _rebase(x: int, base: int, k: int) -> int | None:
    """The digits of x, read in another base."""
    if x < 0 or k < 2:
        return None
    total, unit = 0, 1
    while x > 0:
        part = times(x % k, unit)
        if not (is_small(part) and is_small(unit)):
            return None
        x, total, unit = x // k, total + part, times(unit, base)
    return total


define_on_digits("valuation", "valuation({}, {k})", "valuation(x, b) is how often b divides x", _valuation, 1)
define_on_digits(
    "count",
    "count({}, {}, {k})",
    "count(x, y, b) is how often the digits of y stand among those of x, in base b",
    _count,
)
define_on_digits("digit", "digit({}, {}, {k})", "digit(x, i, b) is the digit of b^i in x, in base b", _digit)
define_on_digits(
    "rebase", "rebase({0}, {k}, {1})", "rebase(x, b, c) is x written in base b, and read in base c", _rebase
)
