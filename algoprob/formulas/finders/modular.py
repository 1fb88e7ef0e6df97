"""Patterns modulo m: shift registers, congruential generators and powers of n."""

import math
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np
from flint import fmpz, fmpz_mat, fmpz_mod_poly_ctx

from algoprob.formulas.finders.building import backs, combination, number, plus
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.operators import ONE, Formula, N

# How far these finders look. They are choices, not tuned.
LONGEST_REGISTER = 128  # the order of a recurrence modulo a prime
REGISTER_TERMS = 2 * LONGEST_REGISTER + 16  # twice its order settles it, and the rest confirm it
LARGEST_PRIME_BITS = 256  # a larger modulus is slow to test
LONGEST_SOLVED_ORDER = 5  # of a recurrence modulo any number
MOST_WINDOWS = 16  # of terms, that such a recurrence is solved on
LARGEST_MODULUS = 256  # for powers
POWER_TERMS = 16  # that a power must fit; with fewer, some would fit by chance


def recurrences(puzzle: Puzzle) -> Iterator[Formula]:
    """Linear recurrences modulo the alphabet's size, or for numbers modulo a likely m."""
    tail = puzzle.terms[-REGISTER_TERMS:].tolist()
    if min(tail, default=-1) < 0:
        return
    for size in [puzzle.modulus] if puzzle.modulus else {max(tail) + 1, 10, _congruential_modulus(tail)}:
        if size >= 2 and size > max(tail):
            for formula in (*_shift_registers(tail, size), *_solved_recurrences(tail, size)):
                yield formula if puzzle.modulus else ("mod", formula, number(size))


def _congruential_modulus(terms: list[int]) -> int:
    """If a(n) = b a(n-1) + c mod m, each step is b times the last. So steps x, y, z have x z = y² mod m."""
    steps = [later - earlier for earlier, later in pairwise(terms)]
    return math.gcd(*(x * z - y * y for x, y, z in zip(steps, steps[1:], steps[2:], strict=False)))


def _shift_registers(terms: list[int], size: int) -> Iterator[Formula]:
    """Modulo a prime, the shortest recurrence is the sequence's minimal polynomial."""
    if size.bit_length() > LARGEST_PRIME_BITS or not fmpz(size).is_probable_prime():
        return
    for start in {0, len(terms) // 4}:  # the second gets past an odd start
        *coefficients, _ = map(int, fmpz_mod_poly_ctx(size).minpoly(terms[start:]).coeffs())
        order = len(coefficients)
        if 2 * order < len(terms) - start and order <= LONGEST_REGISTER:  # any 2k terms fit one of order k
            factors = [_nearest_zero(-value, size) for value in reversed(coefficients)]
            yield combination(zip(factors, backs(order), strict=True))


def _solved_recurrences(terms: list[int], size: int) -> Iterator[Formula]:
    """For any modulus: solve in fractions, on terms whose determinant has an inverse modulo it."""
    for order, constant in product(range(1, LONGEST_SOLVED_ORDER + 1), ([], [1])):
        rows = [terms[n - order : n][::-1] + constant for n in range(order, len(terms))]
        width = order + len(constant)
        for start in range(min(len(rows) - width, MOST_WINDOWS)):
            window = fmpz_mat(rows[start : start + width])
            if math.gcd(int(window.det()), size) == 1:
                solution = window.solve(fmpz_mat(width, 1, terms[order + start : order + start + width]))
                factors = [
                    _nearest_zero(int(x.p) * pow(int(x.q), -1, size), size) for x in solution.entries()
                ]
                yield combination(zip(factors, [*backs(order), ONE], strict=False))
                break


def _nearest_zero(value: int, size: int) -> int:
    """The number that equals `value` modulo `size` and is shortest to write."""
    value %= size
    return value if 2 * value <= size else value - size


def powers(puzzle: Puzzle) -> Iterator[Formula]:
    """(n^k + c) mod m, with n from 0 or 1, for the least k that fits each m. The first term settles c."""
    head = puzzle.terms[:POWER_TERMS]
    if len(head) < POWER_TERMS or min(head) < 0 or max(head) >= LARGEST_MODULUS or len(set(head)) < 2:
        return
    sizes, wanted = np.arange(2, LARGEST_MODULUS + 1)[:, np.newaxis], head.astype(np.int64)
    for offset in (0, 1):
        values = np.ones((len(sizes), len(head)), np.int64)  # [m, n]: n^k mod m
        unsolved = np.ones(len(sizes), bool)
        for exponent in range(1, LARGEST_MODULUS // 2 + 1):
            values = values * np.arange(offset, len(head) + offset) % sizes
            shifts = (wanted[0] - values[:, :1]) % sizes
            printed = (values + shifts) % sizes % (puzzle.modulus or LARGEST_MODULUS)
            fitting = (printed == wanted).all(axis=1) & unsolved
            unsolved &= ~fitting
            for row in np.flatnonzero(fitting)[:2]:  # the smallest m are the shortest to write
                power = ("^", plus(N, offset), number(exponent))
                yield "mod", plus(power, int(shifts[row, 0])), number(int(sizes[row, 0]))
