"""The programs of the recurrence machine that the finders can reach."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.families.recurrence import Rule, fitted, literal_code
from algoprob.formulas.evaluation import Integers
from algoprob.formulas.finders import linear, modular, series
from algoprob.formulas.finders.enumeration import enumerated, searches
from algoprob.formulas.grammar import LITERAL, Formula, length_of

MOST_TERMS = 20_000  # of whole numbers
LONGEST_FORMULA = 1500  # bits
CHECKED_FIRST = 64  # terms at the end that a proposal is tried on, before it is run in full
MOST_RUN = 1 << 20  # terms times formulas


class Fit(NamedTuple):
    """A program that prints the sequence."""

    rule: Rule
    literal: NDArray[np.bool_]  # where it reads a term in place of computing it
    length: int


def proposals(terms: Integers, modulus: int | None, formulas: int, thorough: bool = True) -> set[Formula]:
    """`formulas` is how many to enumerate. Unless `thorough`, only the quickest other finders are asked."""
    if not len(terms):
        return set()
    found: list[Iterable[Formula | None]] = [series.periods(terms), modular.recurrences(terms, modulus)]
    found.append(enumerated(terms, modulus, formulas))
    if thorough:
        fitter = linear.Fitter(terms)
        found += [linear.digits(fitter), linear.interleaved(fitter), modular.powers(terms, modulus)]
        found += (
            []
            if modulus
            else [
                linear.recurrences(fitter),
                linear.nonlinear(fitter),
                linear.triangles(fitter),
                searches(terms, formulas),
            ]
        )
        found += [finder(terms) for finder in (series.products, series.reciprocals, series.floors)]
    return {formula for formula in chain(*found) if formula and length_of(formula) <= LONGEST_FORMULA}


def fits(formulas: Iterable[Formula], terms: Integers, modulus: int | None) -> list[Fit]:
    """The distinct programs with these formulas, and the one that is all literals, shortest first."""
    lengths = {term: len(literal_code(term, modulus)) for term in set(terms)}
    costs = np.array([lengths[term] for term in terms], np.int64)
    ordered = sorted(set(formulas) - {LITERAL}, key=lambda formula: (length_of(formula), repr(formula)))
    found = [
        Fit(rule, literal, rule.length + int(costs[literal].sum()))
        for formula in [LITERAL, *_promising(ordered, terms, modulus)]
        for rule, literal in fitted(formula, terms, modulus)
        if formula == LITERAL or not literal.all()
    ]
    return sorted(found, key=lambda fit: fit.length)


def _promising(formulas: list[Formula], terms: Integers, modulus: int | None) -> Iterator[Formula]:
    """On a long sequence, only the first few that get its end right."""
    count, start = len(terms), len(terms) - CHECKED_FIRST
    budget = max(MOST_RUN // max(count, 1), 2)
    for formula in formulas:
        if count > 16 * CHECKED_FIRST:
            values, prints = Rule(formula).apply(terms, start, count, modulus)
            if not prints.any() or (values != terms[start:])[prints].any():
                continue
        yield formula
        if (budget := budget - 1) == 0:
            return
