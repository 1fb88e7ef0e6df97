"""Lists as functions: calls, composition, iteration and searches. Their operands are in n alone.

Below, f and g are the operands as functions, and m is n + 1.
"""

from typing import Any

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.compiling import unsigned
from algoprob.formulas.expressions import Expression, Function, Place, Term, from_on, nth, replaced, total
from algoprob.formulas.operators.defining import ANY, CALL, Notation, Operand, Reach, define
from algoprob.formulas.rows import RowForm, is_small
from algoprob.formulas.values import KNOWN, LONGEST_CONVOLUTION, LONGEST_LIST, OUT_OF_STEPS, Values, Window

# A search runs along 64 values of its operand, then along 128, and so on. From PATIENCE values on, it gives
# up when two such doublings have found nothing. These are part of what a program means.
FIRST_SCAN, PATIENCE = 64, 2048

define(CALL, "", lambda window, body: body.at(window.n), reach=Reach.ELSEWHERE)


def define_elsewhere(
    name: str, notation: Notation, meaning: Any, fill: RowForm, arity: int = 1, **rest: Any
) -> None:
    """Its row form is given whole rows of its operands, which may be longer or shorter than its own."""
    rest = {"reach": Reach.ELSEWHERE, "row_form": fill} | rest
    define(name, notation, meaning, *[ANY] * arity, **rest)


def _of(window: Window, outer: Operand, inner: Operand) -> Values:
    """f(g(m)). Here g may read terms."""
    numbers, inner_flags = inner.here(window)
    values, flags = outer.at(numbers - 1)
    return values, np.maximum(flags, inner_flags)


def _of_row(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    count = min(len(values), len(rights))
    for n in range(count):
        if rights[n] > len(lefts) or (rights[n] < 1 and n >= first):
            return n
        values[n] = lefts[unsigned(rights[n] - 1)] if rights[n] > 0 else 0
    return count


def _ahead_row(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    count = max(min(len(values), len(lefts) - k), 0)
    for n in range(count):
        values[n] = lefts[n + k]
    return count


def _delay(window: Window, k: int, operand: Operand) -> Values:
    """k zeros, and then the list."""
    (values, flags), places = window.constant(0), window.n.astype(object) - k
    begun = places >= 0
    values[begun], flags[begun] = operand.at(places[begun])
    return values, flags


def _delay_row(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    count = min(len(values), len(lefts) + k)
    for n in range(count):
        values[n] = lefts[n - k] if n >= k else 0
    return count


def _interleave(window: Window, *operands: Operand) -> Values:
    values, flags = window.constant(0)
    for turn, operand in enumerate(operands):
        own = window.n % 2 == turn
        values[own], flags[own] = operand.at(window.n[own] // 2)
    return values, flags


def _interleave_notation(at: Place, f: Function, g: Function) -> Term:
    is_even = Expression("=", Expression("mod", at.n, 2), 0)
    return Expression("cases", is_even, f(at.n / 2 + 1), g(at.m / 2))


def _interleave_row(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    count = min(len(values), 2 * len(lefts), 2 * len(rights) + 1)
    for n in range(count):
        values[n] = rights[n >> 1] if n & 1 else lefts[n >> 1]
    return count


define_elsewhere("of", lambda at, f, g: f(g(at.m)), _of, _of_row, 2)
define_elsewhere(
    "ahead",
    lambda at, k, f: f(at.m + k),
    lambda window, k, operand: operand.at(window.n.astype(object) + k),
    _ahead_row,
    numbered=True,
)
define_elsewhere("delay", lambda at, k, f: from_on(k, at.n, f(at.m - k)), _delay, _delay_row, numbered=True)
define_elsewhere("interleave", _interleave_notation, _interleave, _interleave_row, 2)


def _orbit(window: Window, k: int, step: Operand) -> Values:
    """k, f(k), f(f(k)), and so on."""
    (values, flags), value = window.constant(0, OUT_OF_STEPS), k
    for n in range(min(window.stop, LONGEST_CONVOLUTION)):
        if n:
            (value,), (flag,) = step.at(np.array([value - 1], object))
            if flag != KNOWN:
                flags[n:] = flag
                break
        values[n], flags[n] = value, KNOWN
    return values, flags


def _orbit_row(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    count, value = min(len(values), LONGEST_CONVOLUTION), k
    for n in range(count):
        values[n] = value
        if not 0 < value <= len(lefts):
            return n + 1
        value = lefts[value - 1]
    return count


define_elsewhere(
    "orbit",
    "orbit({}, {k}, {n})",
    _orbit,
    _orbit_row,
    gloss="orbit(f, x, n) is what x becomes if f is applied n times",
    numbered=True,
    reach=Reach.AHEAD,
)

# Searches. Each is one loop, as `rows` describes, which runs along as much of its operand as it is given.


def define_search(name: str, notation: Notation, fill: RowForm, **rest: Any) -> None:
    def meaning(window: Window, *arguments: Any) -> Values:
        *number, operand = arguments
        values: Any = [0] * window.stop
        scanned, counts = FIRST_SCAN, []
        while True:
            inputs, flags = operand.first(scanned)
            usable = inputs[np.maximum.accumulate(flags) == KNOWN].tolist()
            count = fill(number[0] if number else 1, usable, usable, window.terms, 0, values)  # type: ignore[arg-type]
            counts.append(count)
            is_stuck = scanned >= PATIENCE and count == counts[-3]
            if count == window.stop or len(usable) < scanned or scanned == LONGEST_LIST or is_stuck:
                break
            scanned *= 2
        found, found_flags = window.constant(
            0, flags[len(usable)] if len(usable) < len(flags) else OUT_OF_STEPS
        )
        found[:count], found_flags[:count] = values[:count], KNOWN
        return found, found_flags

    define_elsewhere(name, notation, meaning, fill, reach=Reach.AHEAD, **rest)


def _select(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """The m-th number at which f is not 0."""
    count = 0
    for place in range(len(lefts)):
        if lefts[place] != 0 and count < len(values):
            values[count], count = place + 1, count + 1
    return count


def _occurs(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """How often f is m, before it first exceeds m. For a rising f, this undoes `select`."""
    place = 0
    for n in range(len(values)):
        seen = 0
        while place < len(lefts) and lefts[place] <= n + 1:
            seen, place = seen + int(lefts[place] == n + 1), place + 1
        if place == len(lefts):
            return n
        values[n] = seen
    return len(values)


def _rowsums(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """The sums of a triangle's rows. With `row` and `column`, this is Σ f(n, i) for i = 0 to n."""
    for n in range(len(values)):
        start, total = n * (n + 1) // 2, 0
        if start + n >= len(lefts):
            return n
        for place in range(start, start + n + 1):
            total += lefts[place]
        if not is_small(total):
            return n
        values[n] = total
    return len(values)


def _rowsums_notation(at: Place, f: Function) -> Term:
    def entry(column: Term) -> Term:
        known = {Expression("row", at.n): at.n, Expression("column", at.n): column}
        return replaced(f.body, at.m, known | {at.m: at.n * at.m / 2 + column + 1})

    return total(entry, 0, at.n)


def _spelled(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """The digits of f(1), f(2), … in base k, one after another."""
    count = 0
    for x in lefts:
        if x < 0 or k < 2 or not is_small(x):
            break
        unit = 1
        while unit <= x // k:
            unit *= k
        while unit > 0:
            if count == len(values):
                return count
            values[count], count, unit = x // unit % k, count + 1, unit // k
    return count


define_search("select", lambda at, f: nth(f, at.m), _select)
define_search(
    "occurs",
    "occurs({}, {m})",
    _occurs,
    gloss="occurs(f, x) counts the x among f(1), f(2), …, before the first that is larger",
)
define_search("rowsums", _rowsums_notation, _rowsums)
define_search(
    "spelled",
    "spelled({}, {k}, {m})",
    _spelled,
    gloss="spelled(f, b, x) is the x-th digit, if f(1), f(2), … are written in a row in base b",
    numbered=True,
    numbers=(2, 3, 10),
)
