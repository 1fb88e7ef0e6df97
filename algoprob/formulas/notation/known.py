"""Functions that everybody knows by name. A subprogram is shown as one only if it has its values."""

import functools
import math
from bisect import bisect
from collections.abc import Callable
from itertools import count, islice
from typing import Any, NamedTuple

from flint import fmpz

from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.operators import Formula
from algoprob.formulas.values import KNOWN, NO_TERMS

CHECKED = 128  # values. The first number that trial division by 2, 3, 5 and 7 takes for a prime is 121.
GLANCED = 6  # values, which rule out nearly every name at less cost
SHIFTS = 0, -1, 1, -2, 2  # a subprogram may start so far from the function's value at 1


class Known(NamedTuple):
    value: Callable[[int], Any]
    in_sympy: str = ""  # the name of sympy's function, if it has one that takes symbols
    gloss: str = ""
    least: int = 1  # of its arguments


def _is_prime(x: int) -> bool:
    return bool(fmpz(x).is_prime())


# A formula says "x is prime" for isprime(x), and so on.
PROPERTIES: dict[str, Callable[[int], bool]] = {
    "prime": _is_prime,
    "composite": lambda x: x > 1 and not _is_prime(x),
    "squarefree": lambda x: bool(fmpz(x).moebius_mu()),
    "square": lambda x: bool(fmpz(x).is_square()),
}


@functools.cache
def _first_having(name: str, how_many: int) -> list[int]:
    return list(islice(filter(PROPERTIES[name], count(1)), how_many))


def _having(name: str, least_count: int) -> list[int]:
    return _first_having(name, 1 << least_count.bit_length())


def _nth(name: str, x: int) -> int:
    return _having(name, x)[x - 1]


def _primes_of(x: int) -> list[int]:
    return [int(prime) for prime, _ in fmpz(x).factor()]


WELL_KNOWN = {
    **{f"is{name}": Known(test) for name, test in PROPERTIES.items()},
    **{name: Known(functools.partial(_nth, name)) for name in ("prime", "composite", "squarefree")},
    "primepi": Known(lambda x: bisect(_having("prime", x), x), "primepi", "counts the primes up to x"),
    "phi": Known(
        lambda x: fmpz(x).euler_phi(), "totient", "counts the numbers up to x that are coprime to x"
    ),
    "mu": Known(lambda x: fmpz(x).moebius_mu(), "mobius", "is the Möbius function"),
    "tau": Known(lambda x: fmpz(x).divisor_sigma(0), gloss="counts the divisors of x"),
    "sigma": Known(lambda x: fmpz(x).divisor_sigma(1), "divisor_sigma", "is the sum of the divisors of x"),
    "omega": Known(lambda x: len(_primes_of(x)), "primenu", "counts the different prime factors of x"),
    "bigomega": Known(
        lambda x: sum(power for _, power in fmpz(x).factor()),
        "primeomega",
        "counts the prime factors of x, with repeats",
    ),
    "radical": Known(lambda x: math.prod(_primes_of(x)), gloss="is the product of the primes that divide x"),
    "leastprime": Known(lambda x: min(_primes_of(x), default=1), gloss="is the least prime in x, or else 1"),
    "largestprime": Known(
        lambda x: max(_primes_of(x), default=1), gloss="is the largest prime in x, or else 1"
    ),
    "factorial": Known(fmpz.fac_ui, "factorial", least=0),
    "fibonacci": Known(fmpz.fib_ui, "fibonacci", least=0),
    "lucas": Known(lambda x: 2 * fmpz.fib_ui(x + 1) - fmpz.fib_ui(x), "lucas", least=0),
    "catalan": Known(lambda x: fmpz.bin_uiui(2 * x, x) // (x + 1), "catalan", least=0),
    "partitions": Known(
        lambda x: fmpz(x).partitions_p(), "partition", "counts the ways to write x as an unordered sum", 0
    ),
    "bell": Known(fmpz.bell_number, "bell", "counts the ways to split a set of x", 0),
}


@functools.lru_cache(maxsize=256)
def first_values(formula: Formula, count: int) -> list[int]:
    """Up to the first place where it has none."""
    values, flags = evaluate(formula, NO_TERMS, 0, count)
    return list(values[: int((flags == KNOWN).cumprod().sum())])


@functools.lru_cache(maxsize=256)
def shift_of(name: str, formula: Formula) -> int | None:
    """The s for which the formula's m-th value is the well-known function's at m + s, if there is one."""
    known, values = WELL_KNOWN[name], first_values(formula, CHECKED)
    shifts = (shift for shift in SHIFTS if 1 + shift >= known.least and len(values) == CHECKED)
    return next(
        (s for s in shifts if all(known.value(m + s) == own for m, own in enumerate(values, 1))), None
    )


@functools.cache
def _starts() -> list[tuple[str, list[int]]]:
    return [
        (name, [int(known.value(m + shift)) for m in range(1, GLANCED + 1)])
        for name, known in WELL_KNOWN.items()
        for shift in SHIFTS
        if 1 + shift >= known.least
    ]


def recognised(formula: Formula) -> str | None:
    """The name of the well-known function that it is, up to a shift."""
    start = first_values(formula, GLANCED)
    names = (name for name, own in _starts() if own == start)
    return next((name for name in names if shift_of(name, formula) is not None), None)
