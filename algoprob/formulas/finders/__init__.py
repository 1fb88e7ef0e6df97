"""Finders propose formulas for a sequence. None is trusted: `fits` reruns what they propose.

A finder is a function from a `Puzzle` to formulas. To add one, write it and list it in `FINDERS`.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from algoprob.formulas.finders import (
    algebra,
    deduction,
    enumeration,
    linear,
    modular,
    progressions,
    reals,
    relabelling,
    series,
    sets,
    tables,
    triangles,
)
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.fits import Fit, fits
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import LITERAL, Formula
from algoprob.formulas.values import Integers

LONGEST_FORMULA = 1500  # bits; a longer one only restates the terms, and is slow to run. A choice, not tuned.
# The bits by which a formula may be longer than the best program: in the bank, and built on one that is. Its
# own program is longer still. Both are choices, not tuned.
BANK_MARGIN, MATCH_MARGIN = 4, 12
LARGEST_TIMED_BANK = 800_000  # formulas; with the wide atlas, they take about 1.3 GB


class FormulaFinder(NamedTuple):
    find: Callable[[Puzzle], Iterable[Formula | None]]  # None stands for an attempt that found nothing
    quick: bool = False  # whether it is cheap enough for each look at a growing input
    numbers_only: bool = False  # whether it is of no use on symbols
    banked: bool = False  # whether it enumerates, so that its time rises with the length of its formulas


FINDERS = [
    FormulaFinder(series.periods, quick=True),
    FormulaFinder(series.products),
    FormulaFinder(series.reciprocals),
    FormulaFinder(series.floors),
    FormulaFinder(modular.recurrences, quick=True),
    FormulaFinder(modular.powers),
    FormulaFinder(linear.recurrences, numbers_only=True),
    FormulaFinder(progressions.progressions, numbers_only=True),
    FormulaFinder(linear.nonlinear, numbers_only=True),
    FormulaFinder(triangles.triangles),
    FormulaFinder(linear.digits),
    FormulaFinder(linear.interleaved),
    FormulaFinder(linear.iterated, numbers_only=True),
    FormulaFinder(reals.digits),
    FormulaFinder(reals.quotients, numbers_only=True),
    FormulaFinder(reals.floors),
    FormulaFinder(tables.tables),
    FormulaFinder(tables.automata),
    FormulaFinder(algebra.products),
    FormulaFinder(algebra.sums, numbers_only=True),
    FormulaFinder(deduction.lookups, banked=True),
    FormulaFinder(sets.memberships, banked=True),
    FormulaFinder(relabelling.relabelled, banked=True),
    FormulaFinder(enumeration.enumerated, quick=True, banked=True),  # a quick look has a small bank, or none
    FormulaFinder(enumeration.searches, numbers_only=True, banked=True),
]


def proposals(puzzle: Puzzle, finders: Iterable[FormulaFinder] = FINDERS) -> set[Formula]:
    """What the finders propose, in the puzzle's grammar."""
    if not len(puzzle.terms):
        return set()
    asked = [one for one in finders if not (one.numbers_only and puzzle.modulus)]
    return _usable({formula for finder in asked for formula in finder.find(puzzle)}, puzzle.grammar)


def fitting(puzzle: Puzzle, known: set[Formula], thorough: bool, bits: float | None) -> list[Fit]:
    """The programs for the `known` formulas and those proposed, shortest first.

    Unless `thorough`, only the quick finders are asked. Enumeration follows the evidence: it stops a little
    past the best program of the other finders, or past the `bits` of another code for the terms. With None
    for `bits`, it goes as far as the puzzle allows.
    """
    asked = [one for one in FINDERS if thorough or one.quick]
    data = puzzle.terms, puzzle.modulus, puzzle.grammar
    known = known | proposals(puzzle, [one for one in asked if not one.banked])
    found = fits(known, *data)
    best = math.inf if bits is None else min(bits - BANK_MARGIN, found[0].length)
    longest = int(min(best + BANK_MARGIN, puzzle.longest))
    puzzle = replace(puzzle, longest=longest, source=puzzle.source if thorough else None)
    more = proposals(puzzle, [one for one in asked if one.banked]) - known
    if more := {formula for formula in more if puzzle.grammar.length_of(formula) <= best + MATCH_MARGIN}:
        found += [fit for fit in fits(more, *data, MATCH_MARGIN) if fit.rule.formula != LITERAL]
    return sorted(found, key=lambda fit: fit.length)


def deeper_bank(size: int, usual: int) -> int:
    """The size of bank to try after `size` when there is time to spare, or 0 if there is none."""
    return 0 if size >= LARGEST_TIMED_BANK else min(max(2 * size, usual), LARGEST_TIMED_BANK)


def early_recurrences(terms: Integers, grammar: Grammar) -> set[Formula]:
    """A typo hides a recurrence from a fit to the last terms, but not from a fit that stops before it."""
    found: set[Formula | None] = set()
    for end in {len(terms) - 1, 3 * len(terms) // 4, len(terms) // 2}:
        found.update(linear.recurrences(Puzzle(terms[:end], None, grammar, bank_size=0), strides=2))
    return _usable(found, grammar)


def _usable(formulas: set[Formula | None], grammar: Grammar) -> set[Formula]:
    found = {own for formula in formulas if formula and (own := grammar.translated(formula))}
    return {formula for formula in found if grammar.length_of(formula) <= LONGEST_FORMULA}
