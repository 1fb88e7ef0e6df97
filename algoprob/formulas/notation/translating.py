"""From a formula to the shortest expression for a(n)."""

import functools
import re
from collections import Counter
from typing import Any, NamedTuple

from algoprob.formulas.evaluation import stands_alone
from algoprob.formulas.expressions import (
    SMALL,
    Definition,
    Expression,
    Function,
    M,
    Place,
    Term,
    binding,
    replaced,
    size_of,
    total,
    truth,
    variable,
    within,
)
from algoprob.formulas.notation.conditions import is_negative
from algoprob.formulas.notation.known import WELL_KNOWN, recognised, shift_of
from algoprob.formulas.notation.polynomials import is_in_variables
from algoprob.formulas.notation.series import as_coefficient
from algoprob.formulas.notation.simplifying import simplified
from algoprob.formulas.operators import CALL, OPERATORS, Formula, Operator, Reach, head_of, operands_of

NAMELESS = re.compile(r"f\d+|.")  # a serial number says nothing, and one letter could be taken for a variable
SERIES = "sum", "change", "convolve", "euler", "invert"  # these may be shown as one on a power series
INVERSES = {"sum": "change", "change": "sum"}
DEEPEST = 32  # brackets inside one another; a deeper part is defined apart, which spares Python's stack too


class Translation(NamedTuple):
    """a(n) is `expression`, and the first term is a(first)."""

    expression: Term
    n: Expression
    first: int

    def from_index(self, least: int) -> "Translation":
        """The same for n from `least` on, where it may need fewer cases."""
        n = variable("n", least)
        return Translation(simplified(replaced(self.expression, self.n, {self.n: n})), n, self.first)

    def solved(self, place: int, term: int) -> "Translation | None":
        """If each term after this one adds a polynomial to the one before, their closed form."""
        step = simplified(self.expression - Expression("a", self.n - 1))
        if not is_in_variables(step):
            return None
        added = total(lambda i: replaced(step, self.n, {self.n: i + self.first}), place + 1, M - 1)
        closed = simplified(added + term)
        return _shorter(closed, closed) if is_in_variables(closed) else None


@functools.lru_cache(maxsize=256)
def translation_of(formula: Formula) -> Translation:
    """It counts from a(0), unless it is shorter from a(1).

    >>> translation_of(("*", ("n+1",), ("n+1",))).first
    1
    """
    from_one = _Translator(formula, 1).expression(formula)
    from_zero = from_one if stands_alone(formula) else _Translator(formula, 0).expression(formula)
    return _shorter(from_zero, from_one)


def _shorter(from_zero: Term, from_one: Term) -> Translation:
    """Of two expressions in M, whose terms count from a(0) and from a(1)."""
    ways = []
    for first, expression in enumerate([from_zero, from_one]):
        n = variable("n", first)
        ways.append(Translation(simplified(replaced(expression, M, {M: n + (1 - first)})), n, first))
    return min(ways, key=lambda way: _awkwardness(way.expression))


def _awkwardness(expression: Term) -> tuple[int, int, int]:
    """Its size, its minus signs, and the numbers that it adds: phi(n + 2) is better than phi(n + 3)."""
    summands = [own for part in within(expression) if part[0] == "+" for own in part[1:]]
    added = sum(abs(own) for own in summands if isinstance(own, int))
    return size_of(expression), sum(map(is_negative, summands)), added


def definitions_in(expression: Term) -> list[Definition]:
    """Those without a name that it uses, and those that they use."""
    found: list[Definition] = []
    bodies = [expression]
    for body in bodies:
        for part in within(body):
            if part[0] == "defined" and not part[1].name and part[1] not in found:
                found.append(part[1])
                bodies.append(part[1].body)
    return found


def has_index(operator: Operator) -> bool:
    """Whether its value depends on n, and not only on those of its operands. Its expression ends in n."""
    is_pointwise = operator.reach is Reach.HERE and operator.stands_alone and operator.arity
    return not is_pointwise or "{n}" in str(operator.notation) or counts_from_one(operator)


def counts_from_one(operator: Operator) -> bool:
    """Then its expression ends in n + 1."""
    return "{m}" in str(operator.notation)


def _has_series(expression: Term) -> bool:
    """Whether a sum is left in it that has no closed form."""
    return any(part[0] in ("Σ", "coefficient", "defined", *SERIES) for part in within(expression))


def _shown_name(call: Formula) -> str | None:
    """None if its definition is shown. A well-known name on other values would mislead."""
    _, name, body = call
    if NAMELESS.fullmatch(name):
        return recognised(body)
    return None if name in WELL_KNOWN and shift_of(name, body) is None else name


def _opened(formula: Formula) -> Formula:
    """Past any calls that are not shown."""
    return _opened(formula[2]) if formula[0] == CALL and not _shown_name(formula) else formula


class _Translator:
    """Gives the parts of one formula as expressions in M."""

    def __init__(self, formula: Formula, first: int) -> None:
        self._place, self._uses = Place(first), Counter[str]()
        self._expressions: dict[int | str, Term] = {}  # by name or `id`, since a hash would take long
        waiting = [formula]
        while waiting:
            own = waiting.pop()
            waiting += operands_of(own)
            if own[0] == CALL:
                self._uses[own[1]] += 1
                if self._uses[own[1]] == 1 and not _shown_name(own):
                    waiting.append(own[2])

    def expression(self, formula: Formula) -> Term:
        key, translate = (
            (formula[1], self._subprogram) if formula[0] == CALL else (id(formula), self._operation)
        )
        if key not in self._expressions:
            self._expressions[key] = translate(formula)
        return self._expressions[key]

    def _operation(self, formula: Formula) -> Term:
        if formula[0] in INVERSES and (inner := _opened(formula[2]))[:2] == (
            INVERSES[formula[0]],
            formula[1],
        ):
            return self.expression(inner[2])
        operator, operands = OPERATORS[formula[0]], []
        for operand in operands_of(formula):
            own = self.expression(operand)
            if isinstance(own, Expression) and own.depth > DEEPEST:
                own = Function(simplified(own)).called(M)
            operands.append(own if operator.reach is Reach.HERE else Function(simplified(own)))
        number = head_of(formula)[1:]
        own = self._applied(operator, number, operands)
        if operator.name in SERIES and _has_series(own := simplified(own)):
            return as_coefficient(formula, lambda part: simplified(self.expression(part))) or own
        return own

    def _applied(self, operator: Operator, number: Formula, operands: list[Any]) -> Term:
        if callable(operator.notation):
            return operator.notation(self._place, *number, *operands)
        if operator.reach is not Reach.HERE:
            operands = [binding(operand, M[2]) for operand in operands]
        index = [M if counts_from_one(operator) else self._place.n] if has_index(operator) else []
        return Expression(operator.name, *operands, *number, *index)

    def _subprogram(self, call: Formula) -> Term:
        _, label, body = call
        if not (name := _shown_name(call)):
            own = simplified(self.expression(body))
            return Function(own).called(M) if self._uses[label] > 1 and size_of(own) > SMALL else own
        if name not in WELL_KNOWN:
            return Expression("defined", Definition(None, name, body), M)
        argument = M + shift_of(name, body)
        if name.startswith("is"):
            return truth("is", name.removeprefix("is"), argument)
        return Expression("named", name, argument)


def body_of(definition: Definition) -> Term:
    """That of a subprogram with a name is not shown, so it is worked out only here."""
    if not definition.name:
        return definition.body
    return simplified(_Translator(definition.formula, 1).expression(definition.formula))
