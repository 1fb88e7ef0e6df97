"""Which operators a machine has, and what each costs.

A formula's code is its operator's codeword, the operator's number in Elias's gamma code, and the codes of its
operands. The codewords are a prefix code, so the formulas' codes are one too, and Σ 2^-length is at most 1.
"""

from collections.abc import Iterator, Mapping
from typing import Protocol

from algoprob.core.codes import gamma, prefix_code
from algoprob.core.errors import InputError
from algoprob.formulas.operators import LITERAL, OPERATORS, Formula, operands_of

UNAFFORDABLE = 1 << 30  # the bits of an operator that the machine lacks, so that it loses every comparison


class Grammar:
    """The operators' `codes`, as lengths or as bits, on the machine of this name.

    >>> grammar = Grammar({"n": 1, "+": 2, "?": 2}, "sums")
    >>> grammar.codewords
    {'n': '0', '+': '10', '?': '11'}
    >>> grammar.length_of(("+", ("n",), ("n",)))
    4
    """

    def __init__(self, codes: Mapping[str, str | int], machine_name: str) -> None:
        for name in codes:
            if name not in OPERATORS:
                raise InputError(f"codes: no operator is called {name!r}; there are {', '.join(OPERATORS)}")
        if LITERAL[0] not in codes:
            raise InputError("codes: a recurrence machine needs `?`, which gives every sequence a program")
        self.codewords, self.machine_name = prefix_code(codes), machine_name
        self._bits = {name: len(word) for name, word in self.codewords.items()}
        self._synonyms: dict[str, Formula] = {}
        for name, operator in OPERATORS.items():
            if name not in codes and operator.synonym and self.allows(operator.synonym):
                self._synonyms[name], self._bits[name] = operator.synonym, self.length_of(operator.synonym)

    def __deepcopy__(self, memo: object) -> "Grammar":
        """It never changes."""
        return self

    def allows(self, formula: Formula) -> bool:
        """Whether the machine has each of its operators."""
        return formula[0] in self.codewords and all(map(self.allows, operands_of(formula)))

    def translated(self, formula: Formula) -> Formula | None:
        """The formula with synonyms for the operators that the machine lacks; None if that is not enough."""
        if self._synonyms:
            formula = self._with_synonyms(formula)
        return formula if self.allows(formula) else None

    def _with_synonyms(self, formula: Formula) -> Formula:
        parts = [self._with_synonyms(part) if isinstance(part, tuple) else part for part in formula]
        return self._synonyms.get(formula[0], tuple(parts))

    def length_of(self, formula: Formula) -> int:
        """The bits of its code, once it is translated."""
        bits = self._bits.get(formula[0], UNAFFORDABLE)
        if OPERATORS[formula[0]].numbered:
            gamma_bits: int = 2 * formula[1].bit_length() - 1
            return bits + gamma_bits + sum(map(self.length_of, formula[2:]))
        return bits + sum(map(self.length_of, formula[1:]))

    def shortest_first(self, formulas: set[Formula]) -> list[Formula]:
        """Ties go by spelling, so that no result depends on the order of a set."""
        return sorted(formulas, key=lambda formula: (self.length_of(formula), repr(formula)))

    @property
    def shortest_formula(self) -> Formula:
        """Every formula ends in an operator with no operands, so it is one of those."""
        leaves = [OPERATORS[name] for name in self.codewords if not OPERATORS[name].operands]
        return min(((leaf.name, 1) if leaf.numbered else (leaf.name,) for leaf in leaves), key=self.length_of)

    def words_of(self, formula: Formula) -> Iterator[tuple[str, str]]:
        """The text and the code of each operator with its number, in prefix order."""
        name = formula[0]
        if OPERATORS[name].numbered:
            yield f"{name}:{formula[1]}".removeprefix("number:"), self.codewords[name] + gamma(formula[1])
        else:
            yield name, self.codewords[name]
        for operand in operands_of(formula):
            yield from self.words_of(operand)


class FormulaMachine(Protocol):
    """What a search for formulas needs to know of a machine."""

    @property
    def grammar(self) -> Grammar: ...

    @property
    def formulas(self) -> int:
        """How many with different values to enumerate."""
