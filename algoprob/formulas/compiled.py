"""All the operators' row forms in one kernel, and the row of any formula."""

import functools

import numpy as np
from numba import int64, optional

from algoprob.core.arrays import Counts
from algoprob.core.compiling import unsigned
from algoprob.core.linking import shared_kernel, switch
from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.operators import CALL, OPERATORS, Formula, Reach, head_of, operands_of
from algoprob.formulas.rows import ROW_LIMIT, Pointwise, is_small
from algoprob.formulas.values import KNOWN, NO_TERMS, Integers, Values, Window

COMPILED = [operator for operator in OPERATORS.values() if operator.row_form]
PLACES = {operator.name: place for place, operator in enumerate(COMPILED)}

# A search is tried on a short row of its operand first. The longest is a choice, not tuned.
ROW_LENGTHS = SHORT_ROW, _, LONG_ROW = 128, 512, 4096

ENOUGH = 0.75  # of a row, so that a shift by a few places does not call for a longer one

_NO_ROW = np.zeros(0, np.int64)
_FORMS = {place: operator.row_form for place, operator in enumerate(COMPILED) if operator.row_form}
_IS_POINTWISE = np.array([isinstance(form, Pointwise) for form in _FORMS.values()])
_ARGUMENTS = int64, int64[::1], int64[::1], int64[::1], int64, int64[::1]  # of a RowForm

_value = switch(
    {place: form.function for place, form in _FORMS.items() if isinstance(form, Pointwise)},
    optional(int64)(int64, int64, int64),
)
_fill = switch(
    {place: form for place, form in _FORMS.items() if not isinstance(form, Pointwise)}, int64(*_ARGUMENTS)
)


@shared_kernel(int64(int64, *_ARGUMENTS))
def fill_row(
    place: int, k: int, lefts: Counts, rights: Counts, terms: Counts, first: int, values: Counts
) -> int:
    """The row form of the operator at this place in COMPILED."""
    if not _IS_POINTWISE[place]:
        return _fill(place, k, lefts, rights, terms, first, values)
    for n in range(len(values)):
        value = _value(place, lefts[unsigned(n)], rights[unsigned(n)], k)
        if value is None:
            if n >= first:  # before that, a start value can fill the gap
                return n
            value = 0
        values[unsigned(n)] = value
        if not is_small(values[unsigned(n)]):
            return n
    return len(values)


def takes_whole_rows(name: str) -> bool:
    """Otherwise an operator must be given operands that are as long as the row that it fills."""
    return OPERATORS[name].reach in (Reach.ELSEWHERE, Reach.AHEAD)


def as_row(values: Integers) -> Counts:
    """Up to the first that is too large."""
    fits = np.abs(values) < ROW_LIMIT
    return values[: len(values) if fits.all() else int(fits.argmin())].astype(np.int64)


def exact_by_row(head: Formula, window: Window, operands: list[Values]) -> Values:
    """The meaning of an operator whose row is exact. Python fills in each place at which the row stops."""
    (name, *number), count = head, len(window.n)
    lefts, rights, k = as_row(operands[0][0]), as_row(operands[-1][0]), number[0] if number else 1
    row, is_gap, n = np.zeros(count, np.int64), np.ones(count, bool), 0
    stop = min(len(lefts), len(rights)) if k < ROW_LIMIT else 0
    while n < stop:
        filled = fill_row(PLACES[name], k, lefts[n:], rights[n:], _NO_ROW, 0, row[n:stop])
        is_gap[n : n + filled], n = False, n + filled + 1
    values, flags = row.astype(object), np.maximum(operands[0][1], operands[-1][1])
    at_gaps = [(own[is_gap], own_flags[is_gap]) for own, own_flags in operands]
    meaning = OPERATORS[name].meaning
    values[is_gap], flags[is_gap] = meaning(window._replace(n=window.n[is_gap]), *number, *at_gaps)
    return values, flags


def row_of(formula: Formula, count: int = SHORT_ROW) -> Counts:
    """Up to `count` values of a formula in n alone, for a `count` in ROW_LENGTHS. They must not be changed.

    >>> row_of(("sum", 1, ("n",)))[:5].tolist()
    [0, 1, 3, 6, 10]
    """
    return (_short_row if count == SHORT_ROW else _long_row)(formula, count)


def _row(formula: Formula, count: int) -> Counts:
    name, number = formula[0], head_of(formula)[1:]
    if name == CALL:
        return row_of(formula[2], count)
    if name not in PLACES or (number and number[0] >= ROW_LIMIT):
        exact, flags = evaluate(formula, NO_TERMS, 0, count)
        return as_row(exact[np.maximum.accumulate(flags) == KNOWN])
    (left, *others), values = operands_of(formula), np.empty(count, np.int64)
    place, k = PLACES[name], number[0] if number else 1
    rights = row_of(others[0], count) if others else None
    if not takes_whole_rows(name):
        lefts = row_of(left, count)
        rights = lefts if rights is None else rights
        return values[: fill_row(place, k, lefts, rights, _NO_ROW, 0, values[: min(len(lefts), len(rights))])]
    for length in ROW_LENGTHS[ROW_LENGTHS.index(count) :]:
        lefts = row_of(left, length)
        filled = fill_row(place, k, lefts, lefts if rights is None else rights, _NO_ROW, 0, values)
        if filled >= ENOUGH * count or len(lefts) < ENOUGH * length:
            break
    return values[:filled]


_short_row, _long_row = functools.lru_cache(maxsize=1 << 15)(_row), functools.lru_cache(maxsize=1 << 11)(_row)
