"""Expressions: ordinary mathematics, in which each operator says what it means. `notation` shows them.

An expression is a whole number, or a tuple of a kind and its parts. The kind is the name of an operator whose
notation is a string, or one of these:

    variable                             its serial number, the letters that suit it, and its least value
    +  *  /                              outside a floor, the division leaves no remainder
    floor  √  log  π  e                  real numbers, which stand only in a floor; √ has its degree too
    a  named  defined                    a term; a well-known function, by name; any other, by `Definition`
    ↦                                    a function: its variable and its body
    Σ  Π  peak                           a function, and the ends of a range
    Σ|  Π|  greatest  least              a function, and a number whose divisors it runs through
    coefficient                          a rational function, and a power in its series
    nth                                  a condition on a number, and which of those that meet it
    cases  []  table                     a choice by a condition; 1 if it holds, or 0; an index and values
    =  ≠  <  ≤  in  not in  all  any     conditions
    is  is not                           those too: a property, such as "prime", and a number
"""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

Term = Any  # an Expression or an int

ARITHMETIC = "+", "*", "/", "^"
LONGEST_INLINED = 16  # in `size`; a longer function gets a name, and a line of its own. About half a line.
SMALL = 3  # in `size`; so much is as quick to read as a name

_serials = itertools.count()


class Expression(tuple[Any, ...]):
    size: int  # about how much there is to read: its numbers, variables and names
    depth: int
    free: frozenset["Expression"]  # the variables that it depends on
    is_simple = False  # whether it has been simplified

    def __new__(cls, kind: str, *parts: Any) -> "Expression":
        self = super().__new__(cls, (kind, *parts))
        if kind == "variable":
            self.size, self.depth, self.free = 1, 0, frozenset([self])
            return self
        inner = [part for part in parts if isinstance(part, Expression)]
        self.size = (kind not in ARITHMETIC) + sum(map(size_of, parts)) - (kind == "*" and parts[0] == -1)
        self.depth = 1 + max((part.depth for part in inner), default=0)
        self.free = frozenset().union(*(part.free for part in inner)) - {*parts[: kind == "↦"]}
        return self

    def __add__(self, other: Term) -> Term:
        return joined("+", self, other)

    def __radd__(self, other: Term) -> Term:
        return joined("+", other, self)

    def __sub__(self, other: Term) -> Term:
        return self + -other

    def __rsub__(self, other: Term) -> Term:
        return other + -self

    def __mul__(self, other: Term) -> Term:
        return joined("*", self, other)

    def __rmul__(self, other: Term) -> Term:
        return joined("*", other, self)

    def __neg__(self) -> Term:
        return -1 * self

    def __truediv__(self, other: Term) -> Term:
        return self if other == 1 else Expression("/", self, other)


def size_of(part: Any) -> int:
    return part.size if isinstance(part, Expression) else isinstance(part, int)


def parts_of(kind: str, term: Term) -> tuple[Term, ...]:
    """Its summands or its factors, for example. If it is of another kind, it is its only part."""
    return term[1:] if isinstance(term, Expression) and term[0] == kind else (term,)


def joined(kind: str, *terms: Term) -> Term:
    """A flat sum or product, with its numbers made one: last in a sum, and first in a product."""
    neutral = number = int(kind == "*")
    parts = []
    for part in (part for term in terms for part in parts_of(kind, term)):
        if isinstance(part, int):
            number = number * part if kind == "*" else number + part
        else:
            parts.append(part)
    if number != neutral or not parts:
        parts.insert(0 if kind == "*" else len(parts), number)
    return Expression(kind, *parts) if len(parts) > 1 else parts[0]


def variable(letters: str, least: int) -> Expression:
    return Expression("variable", next(_serials), letters, least)


def binding(body: Callable[[Term], Term], letters: str = "ijkl", least: int = 1) -> Expression:
    """A function of a new variable, which is shown as the first of the `letters` that is not in use."""
    own = variable(letters, least)
    return Expression("↦", own, body(own))


def depends(term: Term, on: Expression) -> bool:
    return isinstance(term, Expression) and on in term.free


def replaced(term: Term, of: Expression, changes: Mapping[Term, Term]) -> Term:
    """With other expressions for some that depend on the variable `of`."""
    if not depends(term, of):
        return term
    if term in changes:
        return changes[term]
    kind, *parts = term
    if kind == "variable":
        return term
    parts = [replaced(part, of, changes) for part in parts]
    return joined(kind, *parts) if kind in ("+", "*") else Expression(kind, *parts)


def applied(function: Expression, argument: Term) -> Term:
    _, own, body = function
    return replaced(body, own, {own: argument})


def within(term: Term) -> Iterator[Expression]:
    """It and all the expressions inside it, in reading order."""
    if isinstance(term, Expression):
        yield term
        for part in term[1:]:
            yield from within(part)


M = variable("mkji", 1)  # a formula's value at place n is an expression in this: the number n + 1


@dataclass(eq=False)
class Definition:
    """An expression in M that is written once, and then called."""

    body: Term
    name: str = ""  # otherwise it gets a letter
    formula: tuple[Any, ...] = ()  # of a subprogram that has a name


class Function:
    """An operand, as a function of the numbers from 1 on. It is written out where it is used, if short."""

    def __init__(self, body: Term) -> None:
        self.body, self._definition = body, Definition(body)

    def __call__(self, argument: Term) -> Term:
        own = replaced(self.body, M, {M: argument})
        added = size_of(own) - size_of(argument)
        return own if added < LONGEST_INLINED else self.called(argument)

    def called(self, argument: Term) -> Term:
        return Expression("defined", self._definition, argument)


class Place(NamedTuple):
    """Where a formula is evaluated. An operator's notation gets this first."""

    first: int  # the index under which the first term is shown
    n: Term = M - 1
    m: Term = M

    def term(self, place: Term) -> Term:
        return Expression("a", place + self.first)


def floor(real: Term) -> Expression:
    return Expression("floor", real)


def root(term: Term, degree: int = 2) -> Expression:
    return Expression("√", term, degree)


def holds(term: Term) -> Expression:
    return Expression("≠", term, 0)


def truth(kind: str, *parts: Term) -> Expression:
    """1 if this condition holds, and otherwise 0."""
    return Expression("[]", Expression(kind, *parts))


def from_on(start: int, place: Term, term: Term) -> Expression:
    """0 at the places before `start`."""
    return Expression("cases", Expression("<", place, start), 0, term)


def total(summand: Callable[[Term], Term], low: int, high: Term, kind: str = "Σ") -> Expression:
    return Expression(kind, binding(summand, least=low), low, high)


def over_divisors(summand: Callable[[Term], Term], number: Term, kind: str = "Σ|") -> Expression:
    return Expression(kind, binding(summand, "qr" if kind == "Π|" else "dckj"), number)


def nth(test: Function, number: Term) -> Expression:
    return Expression("nth", binding(lambda k: holds(test(k)), "kjil"), number)
