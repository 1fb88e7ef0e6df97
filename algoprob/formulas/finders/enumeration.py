"""Formulas by enumeration: which of those in a bank lead to the sequence in one more step?

A formula f answers if the sequence is f itself, or f combined with numbers that are solved for. To meet in
the middle, it also answers if the sequence is f + g, f - g or f × g for another formula g in the bank.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.compiling import inline, kernel
from algoprob.formulas.evaluation import Integers, stands_alone
from algoprob.formulas.finders.bank import AT, LARGE, NAMES, SUM, Bank, fill, row_hash, slot_of
from algoprob.formulas.finders.building import ONE, combination, over
from algoprob.formulas.grammar import Formula, length_of, number

# How a formula f can answer: as it is, with a number c, with two numbers, or with a partner g from the bank.
SAME, REMAINDER, QUOTIENT, DIVIDEND, EQUALS, DIFFERS, BELOW, ABOVE, SHIFTED, REFLECTED, AFFINE = range(11)
PLUS_PARTNER, MINUS_PARTNER, PARTNER_MINUS, TIMES_PARTNER, KINDS = range(11, 16)

WIDEST = 48
MOST_SEARCHES = 8
MOST_ANSWERS = 24  # of each kind


def enumerated(terms: Integers, modulus: int | None, most: int, with_terms: bool = True) -> Iterator[Formula]:
    width = next(
        (n for n, term in enumerate(terms[:WIDEST]) if abs(term) >= 1 << 48), min(len(terms), WIDEST)
    )
    if width < 2 or not most:
        return
    slots = 1 << (2 * most).bit_length()
    salts = np.random.default_rng(0).integers(0, 1 << 62, width + 1) * 2 + 1
    arrays = np.empty((most, width + 1), np.int64), np.empty((most, 3), np.int32), np.zeros(slots, np.int64)
    bank = Bank(*arrays, salts, terms[:width].astype(np.int64), np.zeros(1, np.int64), min(width // 3, 4))
    atoms = fill(bank, terms, with_terms)

    def formula(row: int) -> Formula:
        name, left, right = bank.parts[row].tolist()
        if name < 0:
            return tuple(atoms[left])
        return (NAMES[name], *[1] * (name == SUM), formula(left), *([formula(right)] if name < AT else []))

    answers, found = np.zeros((KINDS, MOST_ANSWERS, 3), np.int64), np.zeros(KINDS, np.int64)
    _match(bank, modulus or 0, np.zeros((slots, 2), np.int64), answers, found)
    for kind, own in enumerate(answers.tolist()):
        for row, first, second in own[: found[kind]]:
            if kind == AFFINE:
                values = bank.values[row].tolist()
                slope = Fraction(terms[first] - terms[second], values[first] - values[second])
                shift = terms[first] * slope.denominator - slope.numerator * values[first]
                top = combination([(slope.numerator, formula(row)), (shift, ONE)])
                yield over(top, number(slope.denominator))
            else:
                yield _answering(kind, formula(row), number(first) if kind < AFFINE else formula(first))


def searches(terms: Integers, most: int) -> Iterator[Formula]:
    """For rising terms: a test that just these numbers pass, found by enumeration on the smallest of them."""
    if len(terms) < 4 or terms[0] < 1 or terms[3] > WIDEST or (terms[1:] <= terms[:-1]).any():
        return
    members = set(terms[:WIDEST])
    passes = np.array([int(value in members) for value in range(1, min(terms[-1], WIDEST) + 1)], object)
    tests = filter(stands_alone, enumerated(passes, None, most, with_terms=False))
    for test in sorted(set(tests), key=lambda test: (length_of(test), repr(test)))[:MOST_SEARCHES]:
        yield "where", test


def _answering(kind: int, f: Formula, other: Formula) -> Formula:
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


@inline
def _place(index: Counts, key: int) -> int:
    slot = slot_of(key, len(index))
    while index[slot, 1] != 0 and index[slot, 0] != key:
        slot = (slot + 1) & (len(index) - 1)
    return slot


@inline
def _answer(answers: Counts, found: Counts, kind: int, row: int, first: int, second: int) -> None:
    if found[kind] < answers.shape[1]:
        answer = answers[kind, found[kind]]
        answer[0], answer[1], answer[2] = row, first, second
        found[kind] += 1


@kernel
def _match(bank: Bank, modulus: int, index: Counts, answers: Counts, found: Counts) -> None:
    terms, first, stop = bank.terms, bank.first, len(bank.terms)
    target, low, high = row_hash(bank, terms, first, stop), first, first
    for n in range(first, stop):
        low, high = n if terms[n] < terms[low] else low, n if terms[n] > terms[high] else high

    for row in range(bank.size[0]):
        values = bank.values[row]
        key = row_hash(bank, values, first, stop)
        # Each pair is met once, when the longer of the two comes by.
        for kind, wanted in (
            (PLUS_PARTNER, target - key),
            (MINUS_PARTNER, key - target),
            (PARTNER_MINUS, target + key),
        ):
            other = index[_place(index, wanted), 1] - 1
            if other >= 0:
                _answer(answers, found, kind, row, other, 0)
        slot = _place(index, key)
        if index[slot, 1] == 0:
            index[slot, 0], index[slot, 1] = key, row + 1

        if terms[low] == 0 and terms[high] == 1:
            _match_tests(terms, values, first, row, answers, found)
        for kind, sign in ((SHIFTED, 1), (REFLECTED, -1)):
            n, shift = first, (terms[first] - sign * values[first]) % max(modulus, 1)
            while modulus and n < stop and (sign * values[n] + shift) % modulus == terms[n]:
                n += 1
            if n == stop:
                _answer(answers, found, kind, row, shift, 0)

        divisor, n = 0, stop - 1
        while n >= first and (divisor == 0 or divisor > terms[high]):
            divisor, n = math.gcd(divisor, values[n] - terms[n]), n - 1
        if divisor == 0 or (modulus and divisor % modulus == 0):
            _answer(answers, found, SAME, row, 0, 0)
        elif divisor > terms[high] and terms[low] >= 0:
            _answer(answers, found, REMAINDER, row, divisor, 0)
        elif _affine(terms, values, first, low, high):
            _answer(answers, found, AFFINE, row, low, high)
        elif low != high and terms[low] >= 0:
            for kind in (QUOTIENT, DIVIDEND):
                constant = _constant(terms, values, first, kind)
                if constant:
                    _answer(answers, found, kind, row, constant, 0)

    for row in range(bank.size[0]):
        values, key, n = bank.values[row], 0, stop - 1
        while n >= first and values[n] != 0 and terms[n] % values[n] == 0:
            key, n = key + terms[n] // values[n] * bank.salts[n], n - 1
        other = index[_place(index, key), 1] - 1 if n < first else -1
        if other > row and key != target:
            _answer(answers, found, TIMES_PARTNER, row, other, 0)


@inline
def _match_tests(terms: Counts, values: Counts, first: int, row: int, answers: Counts, found: Counts) -> None:
    """For terms of 0 and 1: are they a test of the values against a number?"""
    for bit, equal, ordered in ((1, EQUALS, BELOW), (0, DIFFERS, ABOVE)):
        least, most, others = LARGE, -LARGE, LARGE
        for n in range(first, len(terms)):
            if terms[n] == bit:
                least, most = min(least, values[n]), max(most, values[n])
            else:
                others = min(others, values[n])
        n = first
        while least == most and n < len(terms) and (terms[n] == bit or values[n] != most):
            n += 1
        if n == len(terms):
            _answer(answers, found, equal, row, most, 0)
        if most < others:
            _answer(answers, found, ordered, row, most + bit, 0)


@inline
def _affine(terms: Counts, values: Counts, first: int, low: int, high: int) -> bool:
    rise, run, n = terms[high] - terms[low], values[high] - values[low], first
    while n < len(terms) and (terms[n] - terms[low]) * run == (values[n] - values[low]) * rise:
        n += 1
    return bool(n == len(terms) and rise != 0 and run != 0)


@inline
def _constant(terms: Counts, values: Counts, first: int, kind: int) -> int:
    """The least c for which the terms are `values` div c, or c div `values`; 0 if there is none."""
    least, most, n = 2, LARGE, len(terms) - 1
    while n >= first and least <= most:
        term, value, n = terms[n], values[n], n - 1
        if value < (kind == DIVIDEND) or float(term) * value >= LARGE:
            return 0
        if kind == DIVIDEND:
            least, most = max(least, term * value), min(most, (term + 1) * value - 1)
        else:
            least, most = max(least, value // (term + 1) + 1), min(most, value // term if term else most)
    return least if least <= most else 0
