"""The values of a formula, in exact arithmetic and for many n at once."""

import functools
import math
import operator
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from algoprob.formulas.grammar import ALONG, OPERATORS, Formula, operands

Integers = NDArray[np.object_]
Flags = NDArray[np.int8]

# A value is PADDED if it took a term before the start as 0. From UNKNOWN on, there is no value.
KNOWN, PADDED, UNKNOWN, TOO_LARGE, NOT_FOUND = range(5)
LARGEST_BITS = 1 << 17  # a larger product or power is TOO_LARGE, so nothing runs away

SEARCHED, MOST_SEARCHES = 64, 512  # `where` tries 64 (n + 1) values, for n below 512

REASONS = {
    PADDED: "it needs a term before a(0)",
    UNKNOWN: "it is undefined there, as on division by zero or for a term that is not earlier",
    TOO_LARGE: f"a product or power has more than {LARGEST_BITS:,} bits",
    NOT_FOUND: f"`where` gives at most {MOST_SEARCHES} values, and tries at most {SEARCHED} numbers for each",
}


def _bounded(value: int) -> int | None:
    return value if value.bit_length() <= LARGEST_BITS else None


def _power(base: int, exponent: int) -> int | None:
    if exponent < 0 or (abs(base).bit_length() - 1) * exponent > LARGEST_BITS:
        return None
    return _bounded(base ** (exponent if abs(base) > 1 else min(exponent, 2 + exponent % 2)))


def _row(value: int) -> int | None:
    """With `column`, the inverse of Cantor's pairing."""
    return (math.isqrt(8 * value + 1) - 1) // 2 if value >= 0 else None


def _column(value: int) -> int | None:
    return None if (row := _row(value)) is None else value - row * (row + 1) // 2


_POINTWISE: dict[str, Callable[..., int | None]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": lambda left, right: _bounded(left * right),
    "div": lambda left, right: left // right if right else None,
    "mod": lambda left, right: left % right if right else None,
    "^": _power,
    "sqrt": lambda value: math.isqrt(value) if value >= 0 else None,
    "=": lambda left, right: int(left == right),
    "<": lambda left, right: int(left < right),
    "gcd": math.gcd,
    "abs": abs,
    "row": _row,
    "column": _column,
}
_UFUNCS = {
    name: np.frompyfunc(function, OPERATORS[name].operands, 1) for name, function in _POINTWISE.items()
}


def evaluate(formula: Formula, terms: Integers, start: int, stop: int) -> tuple[Integers, Flags]:
    """The values for n from `start` up to `stop`, and which are known. That for n uses only `terms[:n]`."""
    name, places = formula[0], np.arange(start, stop)
    flags = np.zeros(len(places), np.int8)
    if name in ("number", "zero", "?"):
        return np.full(len(places), formula[1] if name == "number" else 0, object), flags + UNKNOWN * (
            name == "?"
        )
    if name in ("n", "n+1"):
        return (places + (name == "n+1")).astype(object), flags
    if name == "back":
        return _terms_at(terms, places - min(formula[1], stop), places, flags)
    if name == "where":
        values, flags = _where(formula[1], stop)
        return values[start:], flags[start:]
    if name in ALONG:
        values, flags = _along(formula, *evaluate(formula[-1], terms, 0, stop))
        return values[start:], flags[start:]

    inputs, known = zip(*(evaluate(operand, terms, start, stop) for operand in formula[1:]), strict=True)
    if name == "at":
        return _terms_at(terms, inputs[0].clip(-1, stop).astype(np.int64), places, known[0])
    if name == "if":
        taken = inputs[0] != 0
        return np.where(taken, inputs[1], inputs[2]), np.maximum(
            known[0], np.where(taken, known[1], known[2])
        )
    reasons: Flags | int = TOO_LARGE if name == "*" else UNKNOWN
    if name == "^":
        reasons = np.where(inputs[1] < 0, UNKNOWN, TOO_LARGE).astype(np.int8)
    return _without_gaps(_UFUNCS[name](*inputs), np.maximum(known[0], known[-1]), reasons)


def _terms_at(
    terms: Integers, wanted: NDArray[np.int64], places: NDArray[np.int64], flags: Flags
) -> tuple[Integers, Flags]:
    values, inside = np.zeros(len(wanted), object), (wanted >= 0) & (wanted < places)
    values[inside] = terms[wanted[inside]]
    return values, np.maximum(flags, PADDED * (wanted < 0) + UNKNOWN * (wanted >= places)).astype(np.int8)


def stands_alone(formula: Formula) -> bool:
    """Whether it can be tried at any n: it uses no term, and holds no search of its own."""
    return formula[0] not in ("back", "at", "where") and all(map(stands_alone, operands(formula)))


def _where(test: Formula, stop: int) -> tuple[Integers, Flags]:
    """A bounded search. It gives up at the first n for which the test has no value."""
    found = _passing(test, min(1 << stop.bit_length(), MOST_SEARCHES))[:stop]
    values, flags = np.zeros(stop, object), np.full(stop, NOT_FOUND, np.int8)
    values[: len(found)] = (found + 1).tolist()
    flags[: len(found)] = NOT_FOUND * (found >= SEARCHED * np.arange(1, len(found) + 1))
    return values, flags


@functools.lru_cache(maxsize=256)
def _passing(test: Formula, count: int) -> NDArray[np.intp]:
    if not stands_alone(test):
        return np.zeros(0, np.intp)
    values, flags = evaluate(test, np.zeros(0, object), 0, SEARCHED * count)
    return np.flatnonzero((values != 0) & (np.maximum.accumulate(flags) == KNOWN))[:count]


def _along(formula: Formula, values: Integers, flags: Flags) -> tuple[Integers, Flags]:
    """The operators that run along n. Before n = 0 there is nothing to add, subtract or multiply."""
    if formula[0] == "product":
        times = np.frompyfunc(lambda left, right: None if left is None else _bounded(left * right), 2, 1)
        return _without_gaps(times.accumulate(values), np.maximum.accumulate(flags), TOO_LARGE)
    if formula[0] in ("divisors", "undivisors"):
        own, own_flags = values.copy(), flags.copy()
        for n in range(len(values) // 2):
            multiples = slice(2 * n + 1, None, n + 1)
            values[multiples] += own[n] if formula[0] == "divisors" else -values[n]
            flags[multiples] = np.maximum(flags[multiples], own_flags[n])
        return values, flags
    step = min(formula[1], len(values))
    if formula[0] == "change" and step:
        values[step:], flags[step:] = values[step:] - values[:-step], np.maximum(flags[step:], flags[:-step])
    elif step:
        rows, count = -(-len(values) // step), len(values)
        values = np.resize(values, (rows, step)).cumsum(axis=0).ravel()[:count]
        flags = np.maximum.accumulate(np.resize(flags, (rows, step))).ravel()[:count]
    return values, flags


def _without_gaps(values: Integers, flags: Flags, reasons: Flags | int) -> tuple[Integers, Flags]:
    gaps = np.equal(values, None)  # type: ignore[call-overload]
    values[gaps] = 0
    np.maximum(flags, reasons, out=flags, where=gaps)
    return values, flags
