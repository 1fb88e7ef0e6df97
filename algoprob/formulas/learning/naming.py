"""Readable names for subprograms that have the values of a well-known function. The names are model-labelled.

A name changes no code, and gives the search nothing: it only labels what the search has found.
"""

import functools
import math
from collections.abc import Callable

from flint import fmpz

from algoprob.formulas.compiled import LONG_ROW, row_of
from algoprob.formulas.operators import Formula

FIRST_COMPARED = 12


def _primes_of(m: int) -> list[int]:
    return [int(prime) for prime, _ in fmpz(m).factor()]


def _exponents_of(m: int) -> list[int]:
    return [int(exponent) for _, exponent in fmpz(m).factor()]


@functools.cache
def _passing(test: Callable[[int], int]) -> list[int]:
    return [m for m in range(1, LONG_ROW + 1) if test(m)]


def _is_prime(m: int) -> int:
    return int(fmpz(m).is_prime())


def _is_squarefree(m: int) -> int:
    return abs(int(fmpz(m).moebius_mu()))


def _is_composite(m: int) -> int:
    return int(m > 1 and not _is_prime(m))


FUNCTIONS: dict[str, Callable[[int], int]] = {
    "isprime": _is_prime,
    "prime": lambda m: _passing(_is_prime)[m - 1],
    "primepi": lambda m: sum(prime <= m for prime in _passing(_is_prime)),
    "iscomposite": _is_composite,
    "composite": lambda m: _passing(_is_composite)[m - 1],
    "issquarefree": _is_squarefree,
    "squarefree": lambda m: _passing(_is_squarefree)[m - 1],
    "issquare": lambda m: int(fmpz(m).is_square()),
    "phi": lambda m: int(fmpz(m).euler_phi()),
    "mu": lambda m: int(fmpz(m).moebius_mu()),
    "tau": lambda m: int(fmpz(m).divisor_sigma(0)),
    "sigma": lambda m: int(fmpz(m).divisor_sigma(1)),
    "omega": lambda m: len(_primes_of(m)),
    "bigomega": lambda m: sum(_exponents_of(m)),
    "radical": lambda m: math.prod(_primes_of(m)),
    "leastprime": lambda m: min(_primes_of(m), default=1),
    "largestprime": lambda m: max(_primes_of(m), default=1),
    "factorial": math.factorial,
    "fibonacci": lambda m: int(fmpz.fib_ui(m)),
    "lucas": lambda m: int(fmpz.fib_ui(m - 1) + fmpz.fib_ui(m + 1)),
    "catalan": lambda m: math.comb(2 * m, m) // (m + 1),
    "partitions": lambda m: int(fmpz(m).partitions_p()),
    "bell": lambda m: int(fmpz.bell_number(m)),
}


@functools.cache
def _names_by_start() -> dict[tuple[int, ...], str]:
    return {tuple(map(function, range(1, FIRST_COMPARED + 1))): name for name, function in FUNCTIONS.items()}


def name_for(formula: Formula) -> str | None:
    """That of the function of n + 1 that it equals all along its long row."""
    name = _names_by_start().get(tuple(row_of(formula)[:FIRST_COMPARED].tolist()))
    if name is None:
        return None
    row = row_of(formula, LONG_ROW).tolist()
    try:
        return name if all(FUNCTIONS[name](m) == value for m, value in enumerate(row, 1)) else None
    except IndexError:  # the row goes further than a search for the function's members could
        return None
