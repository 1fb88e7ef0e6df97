"""Formulas by enumeration: those in a bank, and those one more step away, which `matching` finds."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from algoprob.formulas.evaluation import stands_alone
from algoprob.formulas.finders import matching
from algoprob.formulas.finders.bank import FormulaBank, filled_bank, formula_in
from algoprob.formulas.finders.building import combination, number, over
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.operators import ONE, Formula

# These bound the time and memory. They are choices, not tuned.
BANK_TERMS = 48  # how many of the first terms the bank's formulas are compared on
LARGEST_TERM = 1 << 48  # the bank stops before a larger one, which leaves room in 64 bits to build on them
MOST_TESTS = 8  # that `searches` proposes; each takes thousands of evaluations to run

FEWEST_MEMBERS = 4  # of a set, for a test to be sought


def enumerated(puzzle: Puzzle, reads_terms: bool = True) -> Iterator[Formula]:
    """Unless it `reads_terms`, only formulas in n alone."""
    head = puzzle.terms[:BANK_TERMS]
    head = head[: next((n for n, term in enumerate(head) if abs(term) >= LARGEST_TERM), len(head))]
    if len(head) < 2 or not puzzle.bank_size:
        return
    bank = filled_bank(head, puzzle.grammar, puzzle.bank_size, puzzle.longest_banked, reads_terms)
    for kind, row, first, second in matching.matches(bank, puzzle.modulus):
        if kind == matching.AFFINE:
            yield _line_through(bank, row, first, second)
        else:
            other = formula_in(bank, first) if kind in matching.WITH_PARTNER else number(first)
            yield matching.completed(kind, formula_in(bank, row), other)


def _line_through(bank: FormulaBank, row: int, low: int, high: int) -> Formula:
    """(p f + q) div r, for this row's formula f, which gives the terms at the places `low` and `high`."""
    values, terms = bank.values[row].tolist(), bank.terms.tolist()
    slope = Fraction(terms[low] - terms[high], values[low] - values[high])
    shift = terms[low] * slope.denominator - slope.numerator * values[low]
    top = combination([(slope.numerator, formula_in(bank, row)), (shift, ONE)])
    return over(top, number(slope.denominator))


def searches(puzzle: Puzzle) -> Iterator[Formula]:
    """For rising terms: a test that just these numbers pass, found by enumeration on the smallest of them."""
    terms = puzzle.terms
    if len(terms) < FEWEST_MEMBERS or terms[0] < 1 or terms[FEWEST_MEMBERS - 1] > BANK_TERMS:
        return
    if (terms[1:] <= terms[:-1]).any():
        return
    members = set(terms[:BANK_TERMS])
    passes = np.array([int(value in members) for value in range(1, min(terms[-1], BANK_TERMS) + 1)], object)
    tests = enumerated(replace(puzzle, terms=passes), reads_terms=False)
    for test in puzzle.grammar.shortest_first(set(filter(stands_alone, tests)))[:MOST_TESTS]:
        yield "where", test
