"""Formulas as text: a word for each operator, in prefix order. `+ back:1 2` is a(n-1) + 2."""

import functools
from collections.abc import Callable, Iterator

from algoprob.core.errors import InputError, require_range
from algoprob.formulas.operators import CALL, OPERATORS, Formula, head_of, operands_of
from algoprob.sequences.numerals import name_of, number_of

MOST_OPERATORS = 400  # each may nest two calls, and Python allows 1,000


def word_of(head: Formula) -> str:
    """A number and a subprogram's name stand alone."""
    return name_of(head[1]) if head[0] in ("number", CALL) else ":".join(map(name_of, head))


@functools.lru_cache(maxsize=1 << 12)  # a library has few words, each many times
def head_in(word: str) -> Formula | None:
    """This undoes `word_of`. A name that no operator has is taken for a subprogram's."""
    name, colon, number = (f"number:{word}" if word.isdecimal() else word.lower()).partition(":")
    if name not in OPERATORS:
        return (CALL, name) if name.isidentifier() and not colon else None
    if OPERATORS[name].numbered:
        return (name, k) if number.isdecimal() and (k := number_of(number)) else None
    return None if number or name == CALL else (name,)


def text_of(formula: Formula) -> str:
    """
    >>> text_of(("+", ("back", 1), ("number", 2)))
    '+ back:1 2'
    """
    return " ".join([word_of(head_of(formula)), *map(text_of, operands_of(formula))])


def formula_of(text: str, call: Callable[[str], Formula]) -> Formula:
    """This undoes `text_of`. `call` gives the formula that calls the subprogram of a name."""
    require_range("the number of operators in a formula", len(text.split()), 0, MOST_OPERATORS)
    words = iter(text.split())
    formula = _read(words, call)
    if (word := next(words, None)) is not None:
        raise InputError(f"the formula has ended before {word!r}")
    return formula


def _read(words: Iterator[str], call: Callable[[str], Formula]) -> Formula:
    if (word := next(words, None)) is None:
        raise InputError("the formula lacks an operand")
    if (head := head_in(word)) is None:
        raise InputError(f"{word!r} is no operator, number or name")
    if head[0] == CALL:
        return call(head[1])
    return (*head, *[_read(words, call) for _ in range(OPERATORS[head[0]].arity)])
