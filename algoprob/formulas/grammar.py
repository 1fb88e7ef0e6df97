"""Which operators a machine has, and what each costs.

A formula's code is that of its first word, and then the codes of its operands. A word's code is its
operator's codeword, and then any number in one of Elias's codes, or a subprogram's codeword in the library. A
common word such as `sum:1` may also have a codeword of its own.

An operand stands in a context: its parent and its place. A context may have codewords of its own, and then
one of them is `else`, after which the general ones hold. Of the ways to write a word, only the shortest
counts.

All these codes are prefix codes, so the formulas' codes are one too, and Σ 2^-length is at most 1.
"""

import functools
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Literal, NamedTuple, Protocol

from algoprob.core.codes import delta, gamma, prefix_code
from algoprob.core.errors import InputError
from algoprob.formulas.library import Library
from algoprob.formulas.operators import CALL, LITERAL, OPERATORS, Formula, head_of, operands_of
from algoprob.formulas.words import head_in, word_of

UNAFFORDABLE = 1 << 30  # the bits of an operator that the machine lacks, so that it loses every comparison
START, ELSE = "start", "else"  # the context of a whole formula, and the way out of a context
ANYWHERE = ""  # a context that no machine has, so that the general codewords hold
MOST_REMEMBERED = 1 << 18  # lengths of words; large numbers seldom come twice

Codes = Mapping[str, str | int]
NumberCode = Literal["gamma", "delta"]


class Definition(NamedTuple):
    codes: dict[str, str | int]
    contexts: dict[str, Codes]
    library: str
    number_code: NumberCode


@functools.cache
def contexts_of(name: str) -> tuple[str, ...]:
    """That of each operand of an operator. The places count from 1, where they differ."""
    operator = OPERATORS[name]
    if operator.arity == 1 or operator.commutes:
        return (name,) * operator.arity
    return tuple(f"{name} {place + 1}" for place in range(operator.arity))


class Grammar:
    """The operators' `codes`, as lengths or as bits, on the machine of this name.

    >>> grammar = Grammar({"n": 1, "+": 2, "?": 2}, "sums")
    >>> grammar.codewords
    {'n': '0', '+': '10', '?': '11'}
    >>> grammar.length_of(("+", ("n",), ("n",)))
    4
    """

    def __init__(
        self,
        codes: Codes,
        machine_name: str,
        contexts: Mapping[str, Codes] | None = None,
        library: str = "",
        number_code: NumberCode = "gamma",
    ) -> None:
        self.definition = Definition(dict(codes), dict(contexts or {}), library, number_code)
        self.machine_name, self.library = machine_name, Library(library)
        self._tables = {ANYWHERE: self._checked("codes", self.definition.codes, set(OPERATORS))}
        self.codewords = self._tables[ANYWHERE]
        if LITERAL[0] not in codes:
            raise InputError("codes: a recurrence machine needs `?`, which gives every sequence a program")
        known = {START, *(context for name in OPERATORS for context in contexts_of(name))}
        for context, own in (contexts or {}).items():
            if context not in known or ELSE not in own:
                raise InputError(
                    f"contexts: {context!r} must be `start` or an operand, such as 'sum' or 'mod 2', "
                    "and must have a code for `else`"
                )
        self._bits: dict[tuple[str, Formula], int] = {}
        self._synonyms = {
            name: operator.synonym
            for name, operator in OPERATORS.items()
            if name not in codes and operator.synonym and self.allows(operator.synonym)
        }

    def __deepcopy__(self, memo: object) -> "Grammar":
        """It never changes."""
        return self

    def __reduce__(self) -> tuple[object, ...]:
        codes, *others = self.definition
        return Grammar, (codes, self.machine_name, *others)

    def _checked(self, title: str, codes: Codes, operators: set[str]) -> dict[str, str]:
        """A key is an operator, or a word of one that the machine has."""
        is_general = codes is self.definition.codes
        for key in codes.keys() - operators:
            head = head_in(key)
            is_word = head and word_of(head) == key and head[0] in self.definition.codes
            # A large library is slow to read, so the many names in contexts wait for `check`.
            if not is_word or (is_general and head == (CALL, key) and key not in self.library.places):
                raise InputError(f"{title}: no operator is called {key!r}; there are {', '.join(OPERATORS)}")
        try:
            return prefix_code(codes)
        except InputError as fault:
            raise fault if is_general else InputError(f"{title}: {fault}") from None

    def check(self) -> None:
        """Refuse any fault that would otherwise show only in use, or never."""
        self.library.check()
        for name, own in self.own_words:
            if name == CALL and own not in self.library.places:
                raise InputError(f"contexts: no operator or subprogram is called {own!r}")

    def table(self, context: str) -> dict[str, str]:
        """The codewords of a context. One that has none of its own goes to the general ones for nothing."""
        if context not in self._tables:
            own = self.definition.contexts.get(context)
            operators = {ELSE, *self.codewords}
            self._tables[context] = self._checked(f"context {context}", own, operators) if own else {ELSE: ""}
        return self._tables[context]

    def code_of(self, head: Formula, context: str) -> str | None:
        """None if the machine lacks the operator or the subprogram."""
        if head[0] not in self.codewords or (head[0] == CALL and head[1] not in self.library.places):
            return None
        table, word, rest = self.table(context), word_of(head), self.rest_of(head)
        ways = [table[key] + tail for key, tail in ((word, ""), (head[0], rest)) if key in table]
        if context != ANYWHERE:
            ways.append(f"{table[ELSE]}{self.code_of(head, ANYWHERE)}")
        return min(ways, key=len)

    def rest_of(self, head: Formula) -> str:
        """The code of its number or its name, which follows that of its operator."""
        number_code = gamma if self.definition.number_code == "gamma" else delta
        return self.library.codeword(head[1]) if head[0] == CALL else "".join(map(number_code, head[1:]))

    def bits_of(self, head: Formula, context: str) -> int:
        if (bits := self._bits.get((context, head))) is None:
            if head[0] in self._synonyms:
                return self.length_of(self._synonyms[head[0]], context)
            code = self.code_of(head, context)
            bits = UNAFFORDABLE if code is None else len(code)
            if len(self._bits) < MOST_REMEMBERED:
                self._bits[context, head] = bits
        return bits

    def length_of(self, formula: Formula, context: str = START) -> int:
        """The bits of its code, once it is translated."""
        operands = map(self.length_of, operands_of(formula), contexts_of(formula[0]))
        return self.bits_of(head_of(formula), context) + sum(operands)

    def allows(self, formula: Formula) -> bool:
        """Whether the machine has each of its operators."""
        return formula[0] in self.codewords and all(map(self.allows, operands_of(formula)))

    def translated(self, formula: Formula) -> Formula | None:
        """The formula with synonyms for the operators that the machine lacks; None if that is not enough."""
        if self._synonyms:
            formula = self._with_synonyms(formula)
        return formula if self.allows(formula) else None

    def _with_synonyms(self, formula: Formula) -> Formula:
        if formula[0] == CALL or formula[0] in self._synonyms:
            return self._synonyms.get(formula[0], formula)
        return (*head_of(formula), *map(self._with_synonyms, operands_of(formula)))

    def shortest_first(self, formulas: set[Formula]) -> list[Formula]:
        """Ties go by spelling, so that no result depends on the order of a set."""
        return sorted(formulas, key=lambda formula: (self.length_of(formula), repr(formula)))

    @functools.cached_property
    def own_words(self) -> list[Formula]:
        """The heads with a number or a name that have a codeword of their own somewhere."""
        tables = [self.definition.codes, *self.definition.contexts.values()]
        keys = {key for table in tables for key in table} - {ELSE, *OPERATORS}
        return [head for key in sorted(keys) if (head := head_in(key))]

    @property
    def shortest_length(self) -> int:
        """No formula has fewer bits, since each ends in a word with no operands."""
        leaves = [
            OPERATORS[name] for name in self.codewords if name in OPERATORS and not OPERATORS[name].operands
        ]
        heads: list[Formula] = [
            (leaf.name, 1) if leaf.numbered else (leaf.name,) for leaf in leaves if leaf.name != CALL
        ]
        heads += [head for head in self.own_words if not OPERATORS[head[0]].operands]
        heads += [(CALL, name) for name in islice(self.library.places, 1)]
        contexts = [ANYWHERE, *self.definition.contexts]
        return min(self.bits_of(head, context) for head in heads for context in contexts)

    def words_of(self, formula: Formula, context: str = START) -> Iterator[tuple[str, str]]:
        """The text and the code of each word, in prefix order."""
        code = self.code_of(head_of(formula), context)
        assert code is not None
        yield word_of(head_of(formula)), code
        for operand, own in zip(operands_of(formula), contexts_of(formula[0]), strict=True):
            yield from self.words_of(operand, own)


class FormulaMachine(Protocol):
    """What a search for formulas needs to know of a machine."""

    @property
    def grammar(self) -> Grammar: ...

    @property
    def formulas(self) -> int:
        """How many with different values to enumerate for each sequence."""

    @property
    def indexed(self) -> int:
        """How many in n alone to enumerate once for all sequences."""
