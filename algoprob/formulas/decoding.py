"""Running a program from its bits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algoprob.core.errors import require_range, require_whole
from algoprob.core.program import Program
from algoprob.formulas.encoding import assembled, program_of
from algoprob.formulas.grammar import ANYWHERE, ELSE, START, Grammar, contexts_of
from algoprob.formulas.operators import CALL, OPERATORS, Formula
from algoprob.formulas.rules import Rule
from algoprob.formulas.values import Integers
from algoprob.formulas.words import MOST_OPERATORS, head_in

MOST_RUN_TERMS = 2000  # a sum starts afresh for each term, so time can grow as the square of this


class FormulaRun(NamedTuple):
    output: list[int]  # the terms, or their places in the alphabet
    status: str  # output_limit, needs_more_program, or silent after bits that are no operator's codeword
    program: Program  # as much of it as was read
    unread: int  # bits


def run_program(
    grammar: Grammar, source: str | Sequence[str], length: int, alphabet: Sequence[str] = ()
) -> FormulaRun:
    """Run a program, given as bits or as a list of names. With no alphabet, it prints whole numbers.

    >>> grammar = Grammar({"n": 1, "*": 2, "?": 2}, "products")
    >>> run_program(grammar, ["*", "n", "n", "bare", "skip:0"], 5).output
    [0, 1, 4, 9, 16]
    """
    require_whole("length", length, 1, MOST_RUN_TERMS)
    modulus = len(alphabet) or None
    bits = source if isinstance(source, str) else assembled(grammar, source, modulus)
    rule, terms, status = output_of(grammar, bits, length, modulus)
    program = (
        program_of(rule, terms, modulus, alphabet) if rule else Program(bits, bits, len(bits), len(bits))
    )
    return FormulaRun(terms.tolist(), status, program, len(bits) - program.length)


def output_of(
    grammar: Grammar, bits: str, most: int, modulus: int | None
) -> tuple[Rule | None, Integers, str]:
    """A program's rule, or None if that is unfinished; up to `most` of its terms; and its status."""
    reader, terms, rule, count = _BitReader(grammar, bits), np.zeros(most, object), None, 0
    try:
        rule = reader.rule()
        while count < most:
            values, prints = rule.apply(terms, count, count + 1, modulus)
            terms[count] = values[0] if prints[0] else reader.literal(modulus)
            count += 1
    except _Stopped as stop:
        return rule, terms[:count], stop.status
    return rule, terms, "output_limit"


class _Stopped(Exception):
    def __init__(self, status: str) -> None:
        self.status = status


class _BitReader:
    """Each method undoes one code, and moves past it."""

    def __init__(self, grammar: Grammar, bits: str) -> None:
        self.grammar, self.bits, self.place, self.operators = grammar, bits, 0, 0

    def rule(self) -> Rule:
        return Rule(self.grammar, self.formula(), padded=bool(self.take(1)), skip=self.gamma() - 1)

    def formula(self, context: str = START) -> Formula:
        self.operators += 1
        require_range("the number of operators in a formula", self.operators, 1, MOST_OPERATORS)
        start, head = self.place, self.head(context)
        if self.grammar.code_of(head, context) != self.bits[start : self.place]:  # it has a shorter code
            raise _Stopped("silent")
        if head[0] == CALL:
            return self.grammar.library.call(head[1])
        return (*head, *[self.formula(own) for own in contexts_of(head[0])])

    def head(self, context: str) -> Formula:
        key = self.key(self.grammar.table(context))
        if key == ELSE:
            return self.head(ANYWHERE)
        if key == CALL:
            name = self.grammar.library.name_at(self.bits[self.place :])
            return CALL, self.key({name: self.grammar.library.codeword(name)} if name else {})
        if key in OPERATORS and OPERATORS[key].numbered:
            return key, self.gamma() if self.grammar.definition.number_code == "gamma" else self.delta()
        head = head_in(key)
        assert head is not None  # the grammar has checked its keys
        return head

    def key(self, codewords: dict[str, str]) -> str:
        for key, word in codewords.items():
            if self.bits.startswith(word, self.place):
                self.place += len(word)
                return key
        rest = self.bits[self.place :]
        unfinished = any(word.startswith(rest) for word in codewords.values())
        raise _Stopped("needs_more_program" if unfinished else "silent")

    def take(self, count: int) -> int:
        if self.place + count > len(self.bits):
            raise _Stopped("needs_more_program")
        self.place += count
        return int("0" + self.bits[self.place - count : self.place], 2)

    def gamma(self) -> int:
        """As many zeros as the number has bits after its leading 1, and then the number."""
        zeros = 0
        while not self.take(1):
            zeros += 1
        return 1 << zeros | self.take(zeros)

    def delta(self) -> int:
        """The count of bits, and then all but the leading 1."""
        width = self.gamma() - 1
        rest = self.take(width)  # first, since a width that the program cannot hold may be huge
        return 1 << width | rest

    def literal(self, modulus: int | None) -> int:
        if modulus:  # truncated binary: the first `short` symbols take `width` bits, and the others one more
            width = modulus.bit_length() - 1
            value, short = self.take(width), (2 << width) - modulus
            return value if value < short else 2 * value + self.take(1) - short
        rank = self.delta()
        return -(rank // 2) if rank % 2 else rank // 2  # 1, 2, 3, 4, 5, … stand for 0, 1, -1, 2, -2, …
