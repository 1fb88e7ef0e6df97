"""Functions that everybody knows by name. A subprogram is shown as one only if it has its values."""

import functools
from collections.abc import Callable
from itertools import count, islice
from typing import Any, NamedTuple

from flint import fmpz

from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.operators import Formula
from algoprob.formulas.values import KNOWN, NO_TERMS

CHECKED = 128  # values. The first number that trial division by 2, 3, 5 and 7 takes for a prime is 121.
SHIFTS = 0, -1, 1, -2, 2  # a subprogram may start so far from the function's value at 1


class Known(NamedTuple):
    value: Callable[[int], Any]
    in_sympy: str
    gloss: str = ""
    least: int = 1  # of its arguments


@functools.cache
def _primes() -> list[int]:
    return list(islice(filter(lambda x: fmpz(x).is_prime(), count(2)), CHECKED + max(SHIFTS)))


WELL_KNOWN = {
    "prime": Known(lambda x: _primes()[x - 1], "prime"),
    "isprime": Known(lambda x: fmpz(x).is_prime(), "isprime"),
    "primepi": Known(lambda x: sum(own <= x for own in _primes()), "primepi", "counts the primes up to x"),
    "phi": Known(
        lambda x: fmpz(x).euler_phi(), "totient", "counts the numbers up to x that are coprime to x"
    ),
    "sigma": Known(lambda x: fmpz(x).divisor_sigma(1), "divisor_sigma", "is the sum of the divisors of x"),
    "tau": Known(lambda x: fmpz(x).divisor_sigma(0), "divisor_count", "counts the divisors of x"),
    "mu": Known(lambda x: fmpz(x).moebius_mu(), "mobius", "is the Möbius function"),
    "omega": Known(lambda x: len(fmpz(x).factor()), "primenu", "counts the different prime factors of x"),
    "bigomega": Known(
        lambda x: sum(power for _, power in fmpz(x).factor()),
        "primeomega",
        "counts the prime factors of x, with repeats",
    ),
    "fibonacci": Known(fmpz.fib_ui, "fibonacci", least=0),
    "lucas": Known(lambda x: 2 * fmpz.fib_ui(x + 1) - fmpz.fib_ui(x), "lucas", least=0),
    "factorial": Known(fmpz.fac_ui, "factorial", least=0),
    "catalan": Known(lambda x: fmpz.bin_uiui(2 * x, x) // (x + 1), "catalan", least=0),
    "bell": Known(fmpz.bell_number, "bell", "counts the ways to split a set of x", 0),
    "partitions": Known(
        lambda x: fmpz(x).partitions_p(), "partition", "counts the ways to write x as a sum, in any order", 0
    ),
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
