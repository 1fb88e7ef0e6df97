"""The recurrence machine, whose programs are formulas.

A program is a formula, a bit that says whether terms before the start count as 0, and how many terms to skip
before the formula applies. A term that is skipped, or for which the formula has no value, is read from the
program as a literal. So every sequence has a program. Over an alphabet of A symbols, values are taken mod A.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts
from algoprob.core.codes import delta, gamma, natural, truncated_binary
from algoprob.core.errors import InputError, require_range
from algoprob.core.program import Program
from algoprob.families.machine import Machine, Part
from algoprob.formulas.evaluation import KNOWN, PADDED, REASONS, Integers, evaluate
from algoprob.formulas.grammar import CODEWORDS, LITERAL, OPERATORS, Formula, length_of, notation, symbols_of
from algoprob.search.engine import Choice
from algoprob.sequences.numerals import name_of

MOST_OPERATORS = 400


class Rule(NamedTuple):
    """A program but for its literals. A `modulus` is the size of the alphabet, or None for whole numbers."""

    formula: Formula
    padded: bool = False
    skip: int = 0

    @property
    def length(self) -> int:
        return length_of(self.formula) + 1 + len(gamma(self.skip + 1))

    def apply(
        self, terms: Integers, start: int, stop: int, modulus: int | None
    ) -> tuple[Integers, NDArray[np.bool_]]:
        """Its value at each place after the `terms` before, and whether it prints that or reads a literal."""
        values, flags = evaluate(self.formula, terms, start, stop)
        prints = (flags <= (PADDED if self.padded else KNOWN)) & (np.arange(start, stop) >= self.skip)
        return values % modulus if modulus else values, prints

    def obstacle(self, terms: Integers, n: int) -> str:
        """Why the formula has no value for a(n); empty if it has one."""
        flag = int(evaluate(self.formula, terms, n, n + 1)[1][0])
        if flag <= (PADDED if self.padded else KNOWN):
            return ""
        return f"the formula has no value for a({n}): {REASONS[flag]}"


class Recurrence(Machine, frozen=True, kw_only=True, tag="recurrence"):
    formulas: int = 200_000  # how many with different values to enumerate

    def __post_init__(self) -> None:
        require_range("formulas", self.formulas, 0, 4_000_000)

    def program(
        self, rule: Rule, terms: Integers, modulus: int | None, alphabet: Sequence[str] = ()
    ) -> Program:
        """The whole program for `terms`, which `rule` must fit."""
        prints = rule.apply(terms, 0, len(terms), modulus)[1]
        literals = {n: terms[n] for n in np.flatnonzero(~prints).tolist()}
        pieces = [*symbols_of(rule.formula), ("padded", "1") if rule.padded else ("bare", "0")]
        pieces.append((f"skip:{rule.skip}", gamma(rule.skip + 1)))
        pieces += [(f"term:{name_of(term)}", literal_code(term, modulus)) for term in literals.values()]

        given = [f"a({n}) = {name_of(term)}" for n, term in literals.items()]
        lines = [
            f"a(n) = {notation(('mod', rule.formula, ('number', modulus)) if modulus else rule.formula)}"
        ]
        lines.append(
            "given " + ", ".join(given if len(given) <= 12 else [*given[:6], "…", *given[-2:]])
            if given
            else "the first term is a(0)"
        )
        lines += ["terms before a(0) count as 0"] * rule.padded
        if any(symbol != str(place) for place, symbol in enumerate(alphabet)):
            lines.append(
                "where " + ", ".join(f"{place} is {symbol}" for place, symbol in enumerate(alphabet[:8]))
            )
        if rule.formula != LITERAL and len(terms) >= rule.skip and (why := rule.obstacle(terms, len(terms))):
            lines.append(why)
        program = Part((), self).program([Choice(name, word, 0) for name, word in pieces], lines)
        return replace(program, machine=self.name)


def fitted(
    formula: Formula, terms: Integers, modulus: int | None
) -> Iterator[tuple[Rule, NDArray[np.bool_]]]:
    """The rules with this formula that print `terms` and skip least, each with where it reads a literal."""
    values, flags = evaluate(formula, terms, 0, len(terms))
    wrong = (values % modulus if modulus else values) != terms
    for padded in (False, True):
        prints = flags <= (PADDED if padded else KNOWN)
        skip = int(np.flatnonzero(prints & wrong).max(initial=-1)) + 1
        prints[:skip] = False
        if not padded or (prints & (flags == PADDED)).any():
            yield Rule(formula, padded, skip), ~prints


def literal_code(term: int, modulus: int | None) -> str:
    return truncated_binary(term, modulus) if modulus else delta(natural(term))


@functools.lru_cache(maxsize=8)
def literal_lengths(modulus: int) -> Counts:
    return np.array([len(literal_code(symbol, modulus)) for symbol in range(modulus)])


class _EndOfProgram(Exception):
    pass


class _Bits:
    def __init__(self, bits: str) -> None:
        self.bits, self.place, self.operators = bits, 0, 0

    def take(self, count: int) -> int:
        if self.place + count > len(self.bits):
            raise _EndOfProgram
        self.place += count
        return int("0" + self.bits[self.place - count : self.place], 2)

    def gamma(self) -> int:
        zeros = 0
        while not self.take(1):
            zeros += 1
        return self.take(zeros) | 1 << zeros

    def literal(self, modulus: int | None) -> int:
        if modulus:
            width = modulus.bit_length() - 1
            value, short = self.take(width), (2 << width) - modulus
            return value if value < short else 2 * value + self.take(1) - short
        width = self.gamma() - 1
        value = self.take(width) | 1 << width
        return -(value // 2) if value % 2 else value // 2

    def formula(self) -> Formula:
        self.operators += 1
        require_range("the number of operators in a formula", self.operators, 1, MOST_OPERATORS)
        name = next(
            (name for name, word in CODEWORDS.items() if self.bits.startswith(word, self.place)), None
        )
        if name is None:  # the code is complete
            raise _EndOfProgram
        self.take(len(CODEWORDS[name]))
        one = OPERATORS[name]
        return (
            name,
            *([self.gamma()] if one.numbered else []),
            *(self.formula() for _ in range(one.operands)),
        )


def output_of(bits: str, most: int, modulus: int | None) -> tuple[Rule | None, Integers]:
    """Run a program until it has printed `most` terms or has run out. An unfinished rule is None."""
    reader, terms, rule, count = _Bits(bits), np.zeros(most, object), None, 0
    try:
        rule = Rule(reader.formula(), bool(reader.take(1)), reader.gamma() - 1)
        while count < most:
            values, prints = rule.apply(terms, count, count + 1, modulus)
            terms[count] = values[0] if prints[0] else reader.literal(modulus)
            count += 1
    except _EndOfProgram:
        pass
    return rule, terms[:count]


def assembled(names: list[str], modulus: int | None) -> str:
    """The bits of a program that is written as `Recurrence.program` names it."""
    words, wanted = [], 1  # how many operands the formula still lacks
    for place, name in enumerate(names, 1):
        key, _, text = name.lower().partition(":") if not name.isdecimal() else ("number", "", name)
        value = int(text) if text.removeprefix("-").isdecimal() else None
        one = OPERATORS.get(key)
        if wanted > 0 and one and (value is not None and value > 0 if one.numbered else not text):
            words.append(CODEWORDS[key] + (gamma(value) if value else ""))
            wanted += one.operands - 1
        elif wanted == 0 and name.lower() in ("bare", "padded"):
            words, wanted = [*words, str(int(key == "padded"))], -1
        elif wanted == -1 and key == "skip" and value is not None and value >= 0:
            words, wanted = [*words, gamma(value + 1)], -2
        elif wanted == -2 and key == "term" and value is not None and (not modulus or 0 <= value < modulus):
            words.append(literal_code(value, modulus))
        else:
            expected = ["term:VALUE", "skip:COUNT", "bare or padded", "an operator or a number"][
                min(wanted, 1) + 2
            ]
            raise InputError(f"item {place} of the program is {name!r}, where the machine takes {expected}")
    return "".join(words)
