"""Patterns modulo m: shift registers, congruential generators and powers of n."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
from flint import fmpz, fmpz_mat, fmpz_mod_poly_ctx

from algoprob.formulas.evaluation import Integers
from algoprob.formulas.finders.building import ONE, combination, plus
from algoprob.formulas.finders.linear import backs
from algoprob.formulas.grammar import Formula, N, number

LONGEST_REGISTER = 128
LARGEST_MODULUS = 256  # for powers


def recurrences(terms: Integers, modulus: int | None) -> Iterator[Formula]:
    """Linear recurrences modulo the alphabet's size, or for numbers modulo a likely m."""
    tail = terms[-2 * LONGEST_REGISTER - 16 :].tolist()
    if min(tail, default=-1) < 0:
        return
    for size in [modulus] if modulus else {max(tail) + 1, 10, _congruential_modulus(tail)}:
        if size < 2 or size <= max(tail):
            continue
        for formula in _modulo(tail, size):
            yield formula if modulus else ("mod", formula, number(size))


def _congruential_modulus(terms: list[int]) -> int:
    """If a(n) = b a(n-1) + c mod m, then m divides these determinants."""
    steps = [later - earlier for earlier, later in zip(terms, terms[1:], strict=False)]
    return math.gcd(*(a * c - b * b for a, b, c in zip(steps, steps[1:], steps[2:], strict=False)))


def _modulo(terms: list[int], size: int) -> Iterator[Formula]:
    if size.bit_length() <= 256 and fmpz(size).is_probable_prime():
        for start in {0, len(terms) // 4}:
            *coefficients, _ = map(int, fmpz_mod_poly_ctx(size).minpoly(terms[start:]).coeffs())
            if 2 * len(coefficients) < len(terms) - start and len(coefficients) <= LONGEST_REGISTER:
                yield combination(
                    zip(
                        (_small(-value, size) for value in reversed(coefficients)),
                        backs(len(coefficients)),
                        strict=True,
                    )
                )
    for order, constant in product(range(1, 6), (0, 1)):
        # Cramer's rule works for any modulus, on a window whose determinant is a unit.
        rows = [[*terms[n - order : n][::-1], *[1] * constant] for n in range(order, len(terms))]
        width = order + constant
        for start in range(min(len(rows) - width, 16)):
            window = fmpz_mat(rows[start : start + width])
            if math.gcd(determinant := int(window.det()), size) == 1 and determinant:
                solution = window.solve(fmpz_mat(width, 1, terms[order + start : order + start + width]))
                factors = [_small(int(x.p) * pow(int(x.q), -1, size), size) for x in solution.entries()]
                yield combination(zip(factors, [*backs(order), ONE], strict=False))
                break


def _small(value: int, size: int) -> int:
    value %= size
    return value if 2 * value <= size else value - size


def powers(terms: Integers, modulus: int | None) -> Iterator[Formula]:
    """(n^k + c) mod m, for the least k that fits each m."""
    head = terms[:16]
    if len(head) < 16 or min(head) < 0 or max(head) >= LARGEST_MODULUS or len(set(head)) < 2:
        return
    sizes, wanted = np.arange(2, LARGEST_MODULUS + 1)[:, np.newaxis], head.astype(np.int64)
    for offset in (0, 1):
        values, open_sizes = np.ones((len(sizes), len(head)), np.int64), np.ones(len(sizes), bool)
        for exponent in range(1, LARGEST_MODULUS // 2 + 1):
            values = values * np.arange(offset, len(head) + offset) % sizes
            shifts = (wanted[0] - values[:, :1]) % sizes
            fitting = ((values + shifts) % sizes % (modulus or LARGEST_MODULUS) == wanted).all(
                axis=1
            ) & open_sizes
            open_sizes &= ~fitting
            for row in np.flatnonzero(fitting)[:2]:
                power = ("^", plus(N, offset), number(exponent))
                yield "mod", plus(power, int(shifts[row, 0])), number(int(sizes[row, 0]))
