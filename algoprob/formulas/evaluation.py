"""Evaluating a formula: each operator's meaning is applied to the values of its operands."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.errors import InputError
from algoprob.formulas.operators import CALL, OPERATORS, Formula, Reach, head_of, operands_of
from algoprob.formulas.values import (
    LONGEST_LIST,
    NO_TERMS,
    OUT_OF_STEPS,
    UNDEFINED,
    Integers,
    Values,
    Window,
)

# None of these changes a result.
# A sum or a sieve starts again from n = 0 at each call. So asked term by term, it computes a page of them.
SHORTEST_PAGE, PAGE = 32, 256
SHORT_LIST = 512  # up to here a list is kept, even if its values could be had one by one
SHORTEST_LIST = 12
LONG_WINDOW = 1024  # from here on, Python is too slow for an operator that works digit by digit


def evaluate(formula: Formula, terms: Integers, start: int, stop: int) -> Values:
    """The values for n from `start` up to `stop`, and their flags. That for n uses only `terms[:n]`.

    >>> terms = np.array([5, 7, 11], object)
    >>> values, flags = evaluate(("+", ("back", 1), ("n",)), terms, 1, 4)
    >>> values.tolist()
    [6, 9, 14]
    """
    try:
        return _values(formula, Window(terms, np.arange(start, stop)))
    except RecursionError:
        raise InputError("the formula's operators and subprograms nest too deeply to run") from None


def _values(formula: Formula, window: Window) -> Values:
    reach = OPERATORS[formula[0]].reach
    if reach in (Reach.HERE, Reach.ELSEWHERE):
        return _applied(formula, window)
    if reach is Reach.AHEAD or window.listed:
        return _Operand(formula).at(window.n)
    start, stop, is_alone = window.start, window.stop, stands_alone(formula)
    if stop == start + 1 > SHORTEST_PAGE and is_alone:
        size = min(1 << start.bit_length() - 1, PAGE)
        place = start % size
        values, flags = _page(formula, start - place, size)
        return values[place : place + 1].copy(), flags[place : place + 1].copy()
    values, flags = _applied(formula, Window(window.terms, np.arange(stop), reads_terms=not is_alone))
    return values[start:], flags[start:]


def _applied(formula: Formula, window: Window) -> Values:
    operator = OPERATORS[formula[0]]
    if formula[0] == CALL:
        return operator.meaning(window, _Operand(formula[2]))
    is_eager = operator.reach in (Reach.HERE, Reach.SO_FAR)
    inputs: list[Any] = []
    for part in operands_of(formula):  # a comprehension would take a third call for each operator
        inputs.append(_values(part, window) if is_eager else _Operand(part))
    if window.listed and operator.reach is Reach.SO_FAR:
        return _while_valued(formula, window, inputs)
    if operator.is_row_exact and len(window.n) >= LONG_WINDOW and not window.listed:
        from algoprob.formulas.compiled import exact_by_row  # which imports this module

        return exact_by_row(head_of(formula), window, inputs)
    return operator.meaning(window, *head_of(formula)[1:], *inputs)


def _while_valued(formula: Formula, window: Window, inputs: list[Values]) -> Values:
    """Past its operand's last value, a sum would only carry huge numbers to the end of a long list."""
    values, flags = window.constant(0)[0], inputs[0][1].copy()
    stop = int(np.flatnonzero(flags < UNDEFINED).max(initial=0)) + 1
    starts = [(own[:stop], own_flags[:stop]) for own, own_flags in inputs]
    meaning = OPERATORS[formula[0]].meaning
    values[:stop], flags[:stop] = meaning(window._replace(n=window.n[:stop]), *head_of(formula)[1:], *starts)
    return values, flags


@functools.lru_cache(maxsize=64)  # more than the rules that a model follows
def _page(formula: Formula, start: int, size: int) -> Values:
    values, flags = evaluate(formula, NO_TERMS, start, start + size)
    return values.copy(), flags.copy()  # a view would keep all earlier values alive


def stands_alone(formula: Formula) -> bool:
    """Whether it can be tried at any n: it reads no term, and has no `where`. A subprogram always does."""
    return OPERATORS[formula[0]].stands_alone and all(map(stands_alone, operands_of(formula)))


class _Operand(NamedTuple):
    """Equal formulas make equal operands, so their results can be cached."""

    formula: Formula

    @property
    def stands_alone(self) -> bool:
        return stands_alone(self.formula)

    def here(self, window: Window) -> Values:
        return _values(self.formula, window)

    def first(self, count: int) -> Values:
        return self.at(np.arange(count))

    def at(self, places: NDArray[Any]) -> Values:
        """It has no values if it needs terms, which are not known so far ahead."""
        values, flags = Window(NO_TERMS, places).constant(0, UNDEFINED)
        usable = places >= 0
        if not (usable.any() and self.stands_alone):
            return values, flags
        if OPERATORS[self.formula[0]].reach in (Reach.SO_FAR, Reach.AHEAD):
            too_far = places >= LONGEST_LIST
            flags[too_far] = OUT_OF_STEPS
            usable &= ~too_far
        elif places.max() >= SHORT_LIST:
            values[usable], flags[usable] = _applied(self.formula, Window(NO_TERMS, places[usable], True))
            return values, flags
        wanted = places[usable].astype(np.int64)
        count = _rounded_up(int(wanted.max(initial=0)) + 1)
        listed, listed_flags = (_short_list if count <= SHORT_LIST else _long_list)(self.formula, count)
        values[usable], flags[usable] = listed[wanted], listed_flags[wanted]
        return values, flags


def _rounded_up(count: int) -> int:
    """To 12, 16, 24, 32, 48, …, so that the next few terms reuse a list."""
    step = 1 << max(count.bit_length() - 2, 0)
    return max(-(-count // step) * step, SHORTEST_LIST)


def _list(formula: Formula, count: int) -> Values:
    return _applied(formula, Window(NO_TERMS, np.arange(count), listed=True))


_short_list, _long_list = functools.lru_cache(maxsize=4096)(_list), functools.lru_cache(maxsize=48)(_list)
