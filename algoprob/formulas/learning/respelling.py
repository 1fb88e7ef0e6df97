"""Plain spellings for polynomials and powers.

A search will spell 2^n as a binomial transform if that saves a bit, and the codes would then learn to do the
same. Calls cost nothing for what their bodies do, so the library may as well say it the way that people do.
"""

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.formulas.compiled import LONG_ROW, row_of
from algoprob.formulas.finders.building import combination, number, on_line, over, polynomial, through
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import Formula, N

PLAIN = "n", "n+1", "number", "zero", "+", "-", "*", "div", "^"
HIGHEST_DEGREE = 3
FEWEST_VALUES = 12


def respelled(formula: Formula, grammar: Grammar) -> Formula | None:
    """For a formula in n alone: a plain one that has the same long row, if there is any."""
    if formula[0] in PLAIN or len(row := row_of(formula)) < FEWEST_VALUES:
        return None
    plain = _as_polynomial(row, grammar) or _as_power(row)
    if plain is None or not grammar.allows(plain):
        return None
    own, other = row_of(formula, LONG_ROW), row_of(plain, LONG_ROW)
    return plain if (own[: len(other)] == other[: len(own)]).all() and len(other) >= FEWEST_VALUES else None


def _as_polynomial(row: Counts, grammar: Grammar) -> Formula | None:
    if np.diff(row, HIGHEST_DEGREE + 1).any():
        return None
    total = through(row[: HIGHEST_DEGREE + 1])
    top = polynomial([int(own) for own in total.numer().coeffs()], grammar)
    return over(combination([top]), number(int(total.denom())))


def _as_power(row: Counts) -> Formula | None:
    """(p b^n + q) / r has differences that rise by the factor b."""
    steps = np.diff(row)
    if (
        not steps[:2].all()
        or (base := int(steps[1] // steps[0])) == 1
        or (steps[1:] != base * steps[:-1]).any()
    ):
        return None
    return on_line(("^", number(base), N), (1, int(row[0])), (base, int(row[1])))
