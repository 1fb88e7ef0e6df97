"""Which formulas of a bank lead to the sequence in one more step?

A formula f matches if the sequence is f itself, or f combined with numbers that are solved for. To meet in
the middle, it also matches if the sequence is f + g, f - g or f × g for a partner g in the bank. The values
that g would need are looked up by their key, so all pairs are tried for the price of one pass.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.compiling import inline, kernel
from algoprob.formulas.finders.bank import SALTS, Rows, row_key, slot_of
from algoprob.formulas.operators import ONE, Formula
from algoprob.formulas.rows import ROW_LIMIT

# The kinds of match. `completed` has the formula of each, but for AFFINE, which is (p f + q) div r.
SAME, REMAINDER, QUOTIENT, DIVIDEND, EQUALS, DIFFERS, BELOW, ABOVE, SHIFTED, REFLECTED, AFFINE = range(11)
WITH_PARTNER = PLUS_PARTNER, MINUS_PARTNER, PARTNER_MINUS, TIMES_PARTNER = range(11, 15)
MATCH_KINDS = 15

MOST_MATCHES = 24  # of each kind; the first are the shortest. A choice, not tuned.


def completed(kind: int, f: Formula, other: Formula) -> Formula:
    """The formula for the sequence. `other` is the number that was solved for, or the partner."""
    return {
        SAME: f,
        REMAINDER: ("mod", f, other),
        QUOTIENT: ("div", f, other),
        DIVIDEND: ("div", other, f),
        EQUALS: ("=", f, other),
        DIFFERS: ("-", ONE, ("=", f, other)),
        BELOW: ("<", f, other),
        ABOVE: ("<", other, f),
        SHIFTED: ("+", f, other),
        REFLECTED: ("-", other, f),
        PLUS_PARTNER: ("+", f, other),
        MINUS_PARTNER: ("-", f, other),
        PARTNER_MINUS: ("-", other, f),
        TIMES_PARTNER: ("*", f, other),
    }[kind]


class _Matches(NamedTuple):
    entries: Counts  # [kind, place]: the row of f, and two numbers
    counts: Counts  # [kind]


def matches(bank: Rows, modulus: int | None) -> Iterator[tuple[int, int, int, int]]:
    """Each is a kind, the row of f, and then a number, a partner's row, or for AFFINE two places."""
    found = _Matches(np.zeros((MATCH_KINDS, MOST_MATCHES, 3), np.int64), np.zeros(MATCH_KINDS, np.int64))
    index = np.zeros((1 << (2 * len(bank.values)).bit_length(), 2), np.int64)  # never half full
    _match(bank, modulus or 0, index, found)
    for kind, entries in enumerate(found.entries.tolist()):
        for row, first, second in entries[: found.counts[kind]]:
            yield kind, row, first, second


@kernel
def _match(bank: Rows, modulus: int, index: Counts, found: _Matches) -> None:
    """`index` becomes a hash table of a key and 1 + its row. These keys leave out the start values."""
    terms, first, stop = bank.terms, bank.first, len(bank.terms)
    target = row_key(terms, first, stop)
    low = high = first  # the places of the least and the largest term
    for n in range(first, stop):
        if terms[n] < terms[low]:
            low = n
        if terms[n] > terms[high]:
            high = n

    for row in range(len(bank.values)):
        values = bank.values[row]
        key = row_key(values, first, stop)
        # Each pair is met once, when the longer of the two comes by.
        for kind, wanted in (
            (PLUS_PARTNER, target - key),
            (MINUS_PARTNER, key - target),
            (PARTNER_MINUS, target + key),
        ):
            partner = _row_with(index, wanted)
            if partner >= 0:
                _record(found, kind, row, partner, 0)
        slot = _slot_for(index, key)
        if index[slot, 1] == 0:
            index[slot, 0], index[slot, 1] = key, row + 1

        if terms[low] == 0 and terms[high] == 1:
            _match_tests(terms, values, first, row, found)
        if modulus:
            _match_shifts(terms, values, first, modulus, row, found)

        divisor = _common_divisor(terms, values, first, terms[high])
        if divisor == 0 or (modulus and divisor % modulus == 0):
            _record(found, SAME, row, 0, 0)
        elif divisor > terms[high] and terms[low] >= 0:
            _record(found, REMAINDER, row, divisor, 0)
        elif _on_a_line(terms, values, first, low, high):
            _record(found, AFFINE, row, low, high)
        elif low != high and terms[low] >= 0:
            for kind in (QUOTIENT, DIVIDEND):
                constant = _division_constant(terms, values, first, kind)
                if constant:
                    _record(found, kind, row, constant, 0)

    # The key of a quotient does not follow from the keys, so it is summed anew, for as long as f divides.
    for row in range(len(bank.values)):
        values, key, n = bank.values[row], 0, stop - 1
        while n >= first and values[n] != 0 and terms[n] % values[n] == 0:
            key += terms[n] // values[n] * SALTS[n]
            n -= 1
        if n < first and key != target:  # or else f is 1
            partner = _row_with(index, key)
            if partner > row:
                _record(found, TIMES_PARTNER, row, partner, 0)


@inline
def _slot_for(index: Counts, key: int) -> int:
    """The slot that has this key, or else the free one that would get it."""
    slot = slot_of(key, len(index))
    while index[slot, 1] != 0 and index[slot, 0] != key:
        slot = (slot + 1) & (len(index) - 1)
    return slot


@inline
def _row_with(index: Counts, key: int) -> int:
    """-1 if no row has this key."""
    return int(index[_slot_for(index, key), 1]) - 1


@inline
def _record(found: _Matches, kind: int, row: int, first: int, second: int) -> None:
    if found.counts[kind] < MOST_MATCHES:
        entry = found.entries[kind, found.counts[kind]]
        entry[0], entry[1], entry[2] = row, first, second
        found.counts[kind] += 1


@inline
def _match_tests(terms: Counts, values: Counts, first: int, row: int, found: _Matches) -> None:
    """For terms of 0 and 1: are they a test of the values against a number?

    Take the values where the term is `bit`. If they are all one number, which occurs nowhere else, that is a
    test of equality. If they are all below the others, it is a test of order.
    """
    for bit, equal, ordered in ((1, EQUALS, BELOW), (0, DIFFERS, ABOVE)):
        least, most, least_other = ROW_LIMIT, -ROW_LIMIT, ROW_LIMIT
        for n in range(first, len(terms)):
            if terms[n] == bit:
                least, most = min(least, values[n]), max(most, values[n])
            else:
                least_other = min(least_other, values[n])
        n = first
        while least == most and n < len(terms) and (terms[n] == bit or values[n] != most):
            n += 1
        if n == len(terms):
            _record(found, equal, row, most, 0)
        if most < least_other:
            _record(found, ordered, row, most + bit, 0)  # f < most + 1 gives the 1s, or else most < f does


@inline
def _match_shifts(terms: Counts, values: Counts, first: int, modulus: int, row: int, found: _Matches) -> None:
    """For symbols: are they c + f or c - f? The first term settles c."""
    for kind, sign in ((SHIFTED, 1), (REFLECTED, -1)):
        n, shift = first, (terms[first] - sign * values[first]) % modulus
        while n < len(terms) and (sign * values[n] + shift) % modulus == terms[n]:
            n += 1
        if n == len(terms):
            _record(found, kind, row, shift, 0)


@inline
def _common_divisor(terms: Counts, values: Counts, first: int, largest_term: int) -> int:
    """If the terms are f mod m, then m divides each f - a. This is their gcd, which is 0 if all are 0.

    m must exceed every term, so it stops early once the gcd does not.
    """
    divisor, n = 0, len(terms) - 1
    while n >= first and (divisor == 0 or divisor > largest_term):
        divisor = math.gcd(divisor, values[n] - terms[n])
        n -= 1
    return divisor


@inline
def _on_a_line(terms: Counts, values: Counts, first: int, low: int, high: int) -> bool:
    """Whether all points (value, term) lie on the sloping line through those at `low` and `high`."""
    rise, run, n = terms[high] - terms[low], values[high] - values[low], first
    while n < len(terms) and (terms[n] - terms[low]) * run == (values[n] - values[low]) * rise:
        n += 1
    return bool(n == len(terms) and rise != 0 and run != 0)


@inline
def _division_constant(terms: Counts, values: Counts, first: int, kind: int) -> int:
    """The least c from 2 on for which the terms are f div c, or for DIVIDEND c div f; 0 if there is none.

    a = c div f means a f ≤ c < (a + 1) f, and a = f div c means f / (a + 1) < c ≤ f / a. So each term narrows
    a range for c.
    """
    least, most, n = 2, ROW_LIMIT, len(terms) - 1
    least_value = 1 if kind == DIVIDEND else 0
    while n >= first and least <= most:
        term, value = terms[n], values[n]
        if value < least_value or float(term) * value >= ROW_LIMIT:
            return 0
        if kind == DIVIDEND:
            least, most = max(least, term * value), min(most, (term + 1) * value - 1)
        else:
            least, most = max(least, value // (term + 1) + 1), min(most, value // term if term else most)
        n -= 1
    return least if least <= most else 0
