"""Formulas by enumeration: those in a bank, and those one more step away, which `matching` finds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from algoprob.formulas.evaluation import stands_alone
from algoprob.formulas.finders import matching
from algoprob.formulas.finders.bank import FormulaBank, filled_bank
from algoprob.formulas.finders.building import number, on_line
from algoprob.formulas.finders.plan import plan_of
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.finders.seeds import seeds_of
from algoprob.formulas.operators import Formula

# These bound the time and memory. They are choices, not tuned.
BANK_TERMS = 48  # how many of the first terms the bank's formulas are compared on
LARGEST_TERM = 1 << 48  # the bank stops before a larger one, which leaves room in 64 bits to build on them
LONGEST_BANKED = 32  # bits; this ends the filling of a bank where few terms leave few different formulas
MOST_TESTS = 8  # that `searches` proposes; each takes thousands of evaluations to run

MOST_START_VALUES = 4  # terms that a formula may get wrong, and at most a third of them

FEWEST_MEMBERS = 4  # of a set, for a test to be sought


def enumerated(puzzle: Puzzle, reads_terms: bool = True) -> Iterator[Formula]:
    """Unless it `reads_terms`, only formulas in n alone."""
    head = puzzle.terms[:BANK_TERMS]
    head = head[: next((n for n, term in enumerate(head) if abs(term) >= LARGEST_TERM), len(head))]
    if len(head) < 2 or not puzzle.bank_size:
        return
    bank = bank_for(replace(puzzle, terms=head), reads_terms)
    for kind, row, first, second in matching.matches(bank.rows, puzzle.modulus):
        if kind == matching.AFFINE:
            yield _line_through(bank, row, first, second)
        else:
            other = bank.formula(first) if kind in matching.WITH_PARTNER else number(first)
            yield matching.completed(kind, bank.formula(row), other)


def bank_for(puzzle: Puzzle, reads_terms: bool = True) -> FormulaBank:
    """Its rows have a value at each term and at the next."""
    terms, size, atlas = puzzle.terms, puzzle.bank_size, puzzle.atlas
    plan = plan_of(puzzle.grammar, reads_terms, calls=atlas is not None)
    seeds = seeds_of(plan, terms, atlas.library_rows if atlas else None)
    first = min(len(terms) // 3, MOST_START_VALUES)
    return filled_bank(
        plan,
        seeds,
        size,
        min(puzzle.longest, LONGEST_BANKED),
        terms=terms.astype(np.int64),
        first=first,
        fewest=len(terms) + 1,
        stored=size,
    )


def _line_through(bank: FormulaBank, row: int, low: int, high: int) -> Formula:
    """(p f + q) div r, for this row's formula f, which gives the terms at the places `low` and `high`."""
    values, terms = bank.rows.values[row].tolist(), bank.rows.terms.tolist()
    return on_line(bank.formula(row), (values[low], terms[low]), (values[high], terms[high]))


def searches(puzzle: Puzzle) -> Iterator[Formula]:
    """For rising terms: a test that just these numbers pass, found by enumeration on the smallest of them."""
    terms = puzzle.terms
    if "where" not in puzzle.grammar.codewords:
        return
    if len(terms) < FEWEST_MEMBERS or terms[0] < 1 or terms[FEWEST_MEMBERS - 1] > BANK_TERMS:
        return
    if (terms[1:] <= terms[:-1]).any():
        return
    members = set(terms[:BANK_TERMS])
    passes = np.array([int(value in members) for value in range(1, min(terms[-1], BANK_TERMS) + 1)], object)
    tests = enumerated(replace(puzzle, terms=passes), reads_terms=False)
    for test in puzzle.grammar.shortest_first(set(filter(stands_alone, tests)))[:MOST_TESTS]:
        yield "where", test
