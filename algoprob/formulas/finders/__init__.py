"""Finders propose formulas for a sequence. None is trusted: `fits` reruns what they propose.

A finder is a function from a `Puzzle` to formulas. To add one, write it and list it in `FINDERS`.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from algoprob.formulas.finders import enumeration, linear, modular, series
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import Formula
from algoprob.formulas.values import Integers

LONGEST_FORMULA = 1500  # bits; a longer one only restates the terms, and is slow to run. A choice, not tuned.


class FormulaFinder(NamedTuple):
    find: Callable[[Puzzle], Iterable[Formula | None]]  # None stands for an attempt that found nothing
    quick: bool = False  # whether it is cheap enough for each look at a growing input
    numbers_only: bool = False  # whether it is of no use on symbols


FINDERS = [
    FormulaFinder(series.periods, quick=True),
    FormulaFinder(series.products),
    FormulaFinder(series.reciprocals),
    FormulaFinder(series.floors),
    FormulaFinder(modular.recurrences, quick=True),
    FormulaFinder(modular.powers),
    FormulaFinder(linear.recurrences, numbers_only=True),
    FormulaFinder(linear.nonlinear, numbers_only=True),
    FormulaFinder(linear.triangles, numbers_only=True),
    FormulaFinder(linear.digits),
    FormulaFinder(linear.interleaved),
    FormulaFinder(enumeration.enumerated, quick=True),  # a quick look gives it a small bank, or none
    FormulaFinder(enumeration.searches, numbers_only=True),
]


def proposals(puzzle: Puzzle, thorough: bool = True) -> set[Formula]:
    """What the finders propose, in the puzzle's grammar. Unless `thorough`, only the quick ones are asked."""
    if not len(puzzle.terms):
        return set()
    asked = [one for one in FINDERS if (thorough or one.quick) and not (one.numbers_only and puzzle.modulus)]
    found = _translated({formula for finder in asked for formula in finder.find(puzzle)}, puzzle.grammar)
    return {formula for formula in found if puzzle.grammar.length_of(formula) <= LONGEST_FORMULA}


def early_recurrences(terms: Integers, grammar: Grammar) -> set[Formula]:
    """A typo hides a recurrence from a fit to the last terms, but not from a fit that stops before it."""
    found: set[Formula | None] = set()
    for end in {len(terms) - 1, 3 * len(terms) // 4, len(terms) // 2}:
        found.update(linear.recurrences(Puzzle(terms[:end], None, grammar, bank_size=0), strides=2))
    return _translated(found, grammar)


def _translated(formulas: set[Formula | None], grammar: Grammar) -> set[Formula]:
    return {own for formula in formulas if formula and (own := grammar.translated(formula))}
