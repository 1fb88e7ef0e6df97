"""Expressions for sympy. Importing this loads it."""

from collections.abc import Callable
from itertools import chain, count
from typing import Any

import numpy as np
import sympy

from algoprob.formulas.expressions import Definition, Expression, M, Term
from algoprob.formulas.notation.programs import MOST_LISTED_LITERALS, Statement, numbers_in
from algoprob.formulas.notation.sympy_functions import (
    FUNCTIONS,
    Closure,
    NoValue,
    cases,
    exact,
    function_of,
    known_function,
    whole,
)
from algoprob.formulas.notation.text import letters_of
from algoprob.formulas.notation.translating import body_of, definitions_in
from algoprob.formulas.operators import OPERATORS
from algoprob.formulas.values import Integers

N = sympy.Symbol("n")  # with no assumptions, so that a user's own n is the same

Names = dict[Expression, Any]  # the symbol of each variable


def _held(function: Any) -> Callable[..., Any]:
    """sympy would work out a function of numbers at once, though it may stand in a case that never comes."""
    return lambda *parts: function(*parts, evaluate=False)


def _power(base: Any, exponent: Any) -> Any:
    return sympy.Pow(base, exponent, evaluate=bool(base.free_symbols and exponent.is_Integer))


# What sympy has, by the kind of an expression.
NATIVE: dict[str, Callable[..., Any]] = {
    "+": sympy.Add,
    "*": sympy.Mul,
    "/": lambda top, bottom: top / bottom,
    "^": _power,
    "?": lambda _: sympy.nan,
    "div": lambda top, bottom: sympy.floor(top / bottom, evaluate=False),
    "mod": _held(sympy.Mod),
    "floor": _held(sympy.floor),
    "√": lambda own, degree: sympy.Pow(own, 1 / degree, evaluate=False),
    "log": _held(sympy.log),
    "π": lambda: sympy.pi,
    "e": lambda: sympy.E,
    "abs": _held(sympy.Abs),
    "min": _held(sympy.Min),
    "max": _held(sympy.Max),
    "binomial": _held(sympy.binomial),
    "=": _held(sympy.Eq),
    "≠": _held(sympy.Ne),
    "<": _held(sympy.Lt),
    "≤": _held(sympy.Le),
    "all": sympy.And,
    "any": sympy.Or,
    "in": lambda own, *values: sympy.Or(*(sympy.Eq(own, value, evaluate=False) for value in values)),
    "not in": lambda own, *values: sympy.And(*(sympy.Ne(own, value, evaluate=False) for value in values)),
}


class Terms(sympy.SeqFormula):  # type: ignore[misc]
    """sympy's sequence of a formula, but its terms have their sums worked out."""

    def _eval_coeff(self, index: Any) -> Any:
        try:
            return sympy.Integer(whole(self.formula, {self.variables[0]: sympy.Integer(index)}))
        except NoValue:
            raise NoValue(f"the formula has no value for a({index})") from None


def sequence_of(statement: Statement) -> Terms:
    export = _Export(statement)
    pieces = [(term, sympy.Eq(N, n, evaluate=False)) for n, term in export.given.items()]
    if (start := export.start) - export.first > MOST_LISTED_LITERALS:  # a long period, for example
        table = sympy.Tuple(*(export.given[n] for n in range(export.first, start)))
        pieces[: len(table)] = [(FUNCTIONS["table"](table, N - export.first), start > N)]
    formula = export.formula
    if pieces:
        formula = sympy.Piecewise(*pieces, (formula, True), evaluate=False)
    if numbers := numbers_in(export.legend):
        formula = FUNCTIONS["table"](sympy.Tuple(*numbers), formula, evaluate=False)
    return Terms(formula, (N, export.first, sympy.oo))


def latex_of(statement: Statement) -> str:
    export, m = _Export(statement), sympy.Symbol("m")
    parts = [f"a(n) = {sympy.latex(export.formula)}"]
    for own, letter in export.letters.items():
        parts.append(f"{sympy.latex(sympy.Symbol(letter))}(m) = {sympy.latex(export.of(own.body, {M: m}))}")
    parts += [f"a({n}) = {sympy.latex(sympy.Integer(term))}" for n, term in export.given.items()]
    if statement.padded:
        parts.append(rf"a(n) = 0 \text{{ for }} n < {export.first}")
    if numbers := numbers_in(export.legend):
        values = ", ".join(sympy.latex(sympy.Integer(number)) for number in numbers)
        parts.append(rf"\text{{where }} 0, 1, \ldots \text{{ stand for }} {values}")
    return r",\quad ".join([rf"{parts[0]} \quad (n \geq {export.start})", *parts[1:]])


class _Export:
    """One program's formula, with the functions that it defines: `a` for its own terms, and any others."""

    def __init__(self, statement: Statement) -> None:
        translation, self.given, self.legend = statement.shown()
        self.first, self.letters = translation.first, letters_of(definitions_in(translation.expression))
        self.start = next(n for n in count(self.first) if n not in self.given)  # of the formula
        self._terms: list[int] = []
        self._is_adding = False
        self._functions: dict[Definition | str, Any] = {"a": exact("a", self._term)}
        self.formula = self.of(translation.expression, {translation.n: N}, is_outermost=True)

    def _terms_before(self, place: int) -> Integers:
        self._term(place - 1 + self.first)
        return np.array(self._terms[:place], object)

    def _term(self, index: int) -> int:
        """The terms are worked out in order, so that a late one needs no deep recursion."""
        while len(self._terms) <= index - self.first:
            if self._is_adding:
                raise NoValue  # a term needs itself, or a later one
            self._is_adding, n = True, len(self._terms) + self.first
            try:
                self._terms.append(self.given[n] if n in self.given else whole(self.formula, {N: sympy.S(n)}))
            finally:
                self._is_adding = False
        return self._terms[index - self.first] if index >= self.first else 0

    def of(self, term: Term, names: Names, is_outermost: bool = False) -> Any:
        match term:
            case int():
                return sympy.Integer(term)
            case ("variable", *_):
                return names[term]
            case ("cases", condition, yes, no) if is_outermost:
                pieces = (self.of(yes, names), self.of(condition, names)), (self.of(no, names), True)
                return sympy.Piecewise(*pieces, evaluate=False)
            case ("↦", _, _):
                return sympy.Lambda(*self._bound(term, names))
            case ("Σ" | "Π" as kind, function, low, high):
                index, body = self._bound(function, names)
                return (sympy.Sum if kind == "Σ" else sympy.Product)(body, (index, low, self.of(high, names)))
            case ("nth" | "greatest" | "least" as kind, (_, own, condition), number):
                test = self.of(Expression("↦", own, Expression("[]", condition)), names)
                return FUNCTIONS[kind](test, self.of(number, names), evaluate=False)
            case ("table", index, *values):
                return FUNCTIONS["table"](sympy.Tuple(*values), self.of(index, names), evaluate=False)
            case ("named", name, argument):
                return known_function(name)(self.of(argument, names), evaluate=False)
            case ("is" | "is not" as kind, name, number):
                test = self.of(Expression("named", "is" + name, number), names)
                return sympy.Eq(test, int(kind == "is"), evaluate=False)
            case ("defined", own, argument):
                return self._defined(own)(self.of(argument, names), evaluate=False)
        kind, parts = term[0], [self.of(part, names) for part in term[1:]]
        return NATIVE[kind](*parts) if kind in NATIVE else self._function(kind)(*parts, evaluate=False)

    def _bound(self, function: Expression, names: Names) -> tuple[Any, Any]:
        _, own, body = function
        symbols = map(sympy.Symbol, chain(own[2], (f"{own[2][0]}{number}" for number in count(2))))
        symbol = next(symbol for symbol in symbols if symbol not in names.values())
        return symbol, self.of(body, names | {own: symbol})

    def _function(self, kind: str) -> Any:
        if kind == "cases" or kind in FUNCTIONS:
            return FUNCTIONS.get(kind, cases)
        if kind not in self._functions:
            self._functions[kind] = function_of(OPERATORS[kind], self._terms_before)
        return self._functions[kind]

    def _defined(self, definition: Definition) -> Any:
        if definition not in self._functions:
            closure = Closure(self.of(Expression("↦", M, body_of(definition)), {}))
            self._functions[definition] = exact(
                definition.name or self.letters.get(definition, "f"), closure.__call__
            )
        return self._functions[definition]
