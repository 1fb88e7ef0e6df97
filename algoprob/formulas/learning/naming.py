"""Readable names for subprograms that have the values of a well-known function. The names are model-labelled.

A name changes no code, and gives the search nothing: it only labels what the search has found.
"""

import functools

from algoprob.formulas.compiled import LONG_ROW, row_of
from algoprob.formulas.notation.known import WELL_KNOWN
from algoprob.formulas.operators import Formula

FIRST_COMPARED = 12


@functools.cache
def _names_by_start() -> dict[tuple[int, ...], str]:
    places = range(1, FIRST_COMPARED + 1)
    return {tuple(int(known.value(m)) for m in places): name for name, known in WELL_KNOWN.items()}


def name_for(formula: Formula) -> str | None:
    """That of the function of n + 1 that it equals all along its long row."""
    name = _names_by_start().get(tuple(row_of(formula)[:FIRST_COMPARED].tolist()))
    if name is None:
        return None
    row = row_of(formula, LONG_ROW).tolist()
    return name if all(WELL_KNOWN[name].value(m) == value for m, value in enumerate(row, 1)) else None
