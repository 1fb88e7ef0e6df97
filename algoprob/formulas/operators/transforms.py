"""Sums and products over a second index: each value is made of the operands' values so far.

Each is one loop, as `rows` describes. Below, f and g are the operands as functions, and m is n + 1.
"""

from typing import Any

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.formulas.expressions import Expression, holds, over_divisors, total
from algoprob.formulas.operators.defining import ANY, Notation, Reach, define
from algoprob.formulas.rows import RowForm, is_small, times
from algoprob.formulas.values import (
    CONVOLUTION_STEPS,
    LONGEST_CONVOLUTION,
    OUT_OF_STEPS,
    SUMS_OVER_TERMS,
    UNDEFINED,
    Values,
    Window,
)


def define_transform(name: str, notation: Notation, fill: RowForm, arity: int = 1, **rest: Any) -> None:
    """It has no value from where an operand first has none."""

    def meaning(window: Window, *operands: Values) -> Values:
        flags = np.maximum.accumulate(np.maximum(operands[0][1], operands[-1][1]))
        usable = int((flags < UNDEFINED).sum())
        values: Any = [0] * (min(usable, SUMS_OVER_TERMS) if window.reads_terms else usable)
        count = fill(1, operands[0][0].tolist(), operands[-1][0].tolist(), window.terms, 0, values)  # type: ignore[arg-type]
        flags[count:usable] = OUT_OF_STEPS
        return np.array(values[:count] + [0] * (len(flags) - count), object), flags

    define(name, notation, meaning, *[ANY] * arity, reach=Reach.SO_FAR, row_form=fill, **rest)


def _peak(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    for n in range(len(values)):
        values[n] = max(values[n - 1], lefts[n]) if n else lefts[n]
    return len(values)


def _chain(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """f(m) + f(g(m)) + f(g(g(m))) + …, for as long as g falls and stays above 0."""
    for n in range(len(values)):
        values[n] = lefts[n] + (values[rights[n] - 1] if 0 < rights[n] <= n else 0)
        if not is_small(values[n]):
            return n
    return len(values)


define_transform("peak", lambda at, f: total(f, 1, at.m, "peak"), _peak)
define_transform(
    "chain",
    "chain({}, {}, {m})",
    _chain,
    2,
    gloss="chain(f, g, x) is f(x) + f(g(x)) + f(g(g(x))) + …, for as long as g falls and stays above 0",
)

# Along n. The lists are the coefficients of power series.


def _convolve(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """The product of two series. Zeros of the first cost nothing, so a sparse one goes far."""
    count, used = 0, 0
    while count < len(values):
        used += int(lefts[count] != 0)
        if used > LONGEST_CONVOLUTION or used * count > CONVOLUTION_STEPS:
            break
        values[count], count = 0, count + 1
    for i in range(count):
        if lefts[i] != 0:
            for n in range(i, count):
                part = times(lefts[i], rights[n - i])
                values[n] += part
                if not (is_small(part) and is_small(values[n])):
                    count = n
                    break
    return count


def _invert(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """1 / (1 - Σ f(m) x^m): the ways to write n as an ordered sum, with f(m) kinds of part m."""
    count = min(len(values), LONGEST_CONVOLUTION)
    for n in range(count):
        total = int(n == 0)
        for i in range(n):
            part = times(lefts[i], values[n - 1 - i])
            total += part
            if not (is_small(part) and is_small(total)):
                return n
        values[n] = total
    return count


def _euler(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """Π (1 - x^m)^-f(m): likewise, where the order does not count.

    Its logarithm's derivative gives n a(n) = Σ m f(m) (a(n - m) + a(n - 2m) + …).
    """
    count = min(len(values), LONGEST_CONVOLUTION)
    for n in range(count):
        total = 0
        for m in range(1, n + 1):
            earlier = 0
            for place in range(n - m, -1, -m):
                earlier += values[place]
            part = times(times(m, lefts[m - 1]), earlier)
            total += part
            if not (is_small(part) and is_small(total)):
                return n
        values[n] = total // n if n else 1
    return count


def _binomials(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """Σ C(n, i) f_i, by adding neighbours as in Pascal's triangle."""
    count = min(len(values), LONGEST_CONVOLUTION)
    for n in range(count):
        values[n] = lefts[n]
    for done in range(1, count):
        for n in range(count - 1, done - 1, -1):
            values[n] += values[n - 1]
            if not is_small(values[n]):
                count = n
    return count


def _exponential(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """n! [x^n] exp(Σ f(m) x^m / m!): the ways to split a set of n, with f(m) kinds of part of size m."""
    count = min(len(values), LONGEST_CONVOLUTION)
    for n in range(count):
        total, ways = int(n == 0), 1  # C(n - 1, i)
        for i in range(n):
            weight, scaled = times(ways, lefts[i]), times(ways, n - 1 - i)
            part = times(weight, values[n - 1 - i])
            if not (is_small(weight) and is_small(scaled) and is_small(part) and is_small(total + part)):
                return n
            total, ways = total + part, scaled // (i + 1)
        values[n] = total
    return count


define_transform("convolve", lambda at, f, g: total(lambda i: f(i) * g(at.m + 1 - i), 1, at.m), _convolve, 2)
define_transform(
    "invert",
    "invert({}, {n})",
    _invert,
    gloss="invert(f, n) is the coefficient of x^n in 1/(1 - f(1)*x - f(2)*x^2 - …)",
    lag=1,
)
define_transform(
    "euler",
    "euler({}, {n})",
    _euler,
    gloss="euler(f, n) is the coefficient of x^n in the product of 1/(1 - x^m)^f(m) for m ≥ 1",
    lag=1,
)
define_transform(
    "binomials",
    lambda at, f: total(lambda i: Expression("binomial", at.n, i) * f(i + 1), 0, at.n),
    _binomials,
    lag=0,
)
define_transform(
    "exponential",
    "exponential({}, {n})",
    _exponential,
    gloss="exponential(f, n) is the coefficient of x^n/n! in exp(f(1)*x + f(2)*x^2/2! + …)",
    lag=1,
)

# Over the divisors of m.


def _dirichlet(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """Σ f(d) g(m / d)."""
    count = len(values)
    for n in range(count):
        values[n] = 0
    for d in range(1, len(values) + 1):
        for factor in range(1, count // d + 1 if lefts[d - 1] != 0 else 1):
            n, part = d * factor - 1, times(lefts[d - 1], rights[factor - 1])
            values[n] += part
            if not (is_small(part) and is_small(values[n])):
                count = n
                break
    return count


def _multiplicative(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
    """Π f(q), over the largest powers q of each prime that divide m."""
    for n in range(len(values)):
        values[n] = 0  # until its turn comes, a place holds the q of its largest prime so far
    for m in range(1, len(values) + 1):
        if m > 1 and values[m - 1] == 0:  # m is prime
            power = m
            while power <= len(values):
                for n in range(power - 1, len(values), power):
                    values[n] = power
                power *= m
        power = values[m - 1]
        values[m - 1] = times(lefts[power - 1], values[m // power - 1]) if m > 1 else 1
        if not is_small(values[m - 1]):
            return m - 1
    return len(values)


def _picking(largest: bool) -> RowForm:
    """The largest or the least divisor d with f(d) ≠ 0, or 0 if there is none."""

    def fill(k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts) -> int:
        for n in range(len(values)):
            values[n] = 0
        for d in range(1, len(values) + 1):
            if lefts[d - 1] != 0:
                for n in range(d - 1, len(values), d):
                    values[n] = d if largest or values[n] == 0 else values[n]
        return len(values)

    return fill


define_transform(
    "dirichlet",
    lambda at, f, g: over_divisors(lambda d: f(d) * g(at.m / d), at.m),
    _dirichlet,
    2,
    commutes=True,
)
define_transform("multiplicative", lambda at, f: over_divisors(f, at.m, "Π|"), _multiplicative)
define_transform(
    "greatest", lambda at, f: over_divisors(lambda d: holds(f(d)), at.m, "greatest"), _picking(largest=True)
)
define_transform(
    "least", lambda at, f: over_divisors(lambda d: holds(f(d)), at.m, "least"), _picking(largest=False)
)
