"""Evaluating a formula: each operator's meaning is applied to the values of its operands."""

import functools
from typing import NamedTuple

import numpy as np

from algoprob.formulas.operators import LITERAL, OPERATORS, Formula, Reach, operands_of
from algoprob.formulas.values import Integers, Values, Window

# A sum or a sieve starts again from n = 0 at each call. Asked term by term, it computes this many at once.
PAGE = 256


def evaluate(formula: Formula, terms: Integers, start: int, stop: int) -> Values:
    """The values for n from `start` up to `stop`, and their flags. That for n uses only `terms[:n]`.

    >>> terms = np.array([5, 7, 11], object)
    >>> values, flags = evaluate(("+", ("back", 1), ("n",)), terms, 1, 4)
    >>> values.tolist()
    [6, 9, 14]
    """
    operator, operands = OPERATORS[formula[0]], operands_of(formula)
    number = formula[1:2] if operator.numbered else ()
    if operator.reach is Reach.ANYWHERE:
        return operator.meaning(Window(terms, start, stop), *number, *map(_Unevaluated, operands))
    if operator.reach is Reach.SO_FAR and stop == start + 1 > PAGE and stands_alone(formula):
        number_of_page, place = divmod(start, PAGE)
        values, flags = _page(formula, number_of_page)
        return values[place : place + 1].copy(), flags[place : place + 1].copy()
    first = 0 if operator.reach is Reach.SO_FAR else start
    inputs = [evaluate(operand, terms, first, stop) for operand in operands]
    values, flags = operator.meaning(Window(terms, first, stop), *number, *inputs)
    return (values, flags) if first == start else (values[start:], flags[start:])


@functools.lru_cache(maxsize=64)  # more than the rules that a model follows
def _page(formula: Formula, number: int) -> Values:
    values, flags = evaluate(formula, np.zeros(0, object), number * PAGE, (number + 1) * PAGE)
    return values.copy(), flags.copy()  # a view would keep all earlier values alive


def stands_alone(formula: Formula) -> bool:
    """Whether it can be tried at any n: it reads no term, and makes no search."""
    return OPERATORS[formula[0]].stands_alone and all(map(stands_alone, operands_of(formula)))


class _Unevaluated(NamedTuple):
    """An operand as a function. Equal formulas make equal functions, so their results can be cached."""

    formula: Formula

    def __call__(self, count: int) -> Values:
        """Its first values. It has none if it needs terms, which are not known so far ahead."""
        return evaluate(
            self.formula if stands_alone(self.formula) else LITERAL, np.zeros(0, object), 0, count
        )
