"""Rules: the part of a program that says how terms are computed.

A program is a rule, and then literals. A rule is a formula, a bit that says whether terms before the start
count as 0, and how many terms to skip before the formula applies. A term that is skipped, or for which the
formula has no value, is read from the program as a literal. So every sequence has a program.

A `modulus` is the size of an alphabet, modulo which values are printed, or None for whole numbers.
"""

import functools
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.codes import delta, gamma, natural, truncated_binary
from algoprob.formulas.evaluation import evaluate, stands_alone
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.notation.translating import translation_of
from algoprob.formulas.operators import LITERAL, Formula
from algoprob.formulas.values import KNOWN, PADDED, REASONS, UNDEFINED, Flags, Integers, Mask

SHORTEST_ENDING = 2  # bits after a formula: `bare skip:0`

# Values are Python's integers, so a long sequence is run in pieces. A sum starts from n = 0 in each of them.
# None of these changes a result.
FIRST_PIECE, LONG_PIECE, MOST_PIECES = 1 << 10, 1 << 15, 8


class Rule(NamedTuple):
    """A program but for its literals."""

    grammar: Grammar
    formula: Formula
    padded: bool = False  # whether terms before a(0) count as 0
    skip: int = 0

    @property
    def length(self) -> int:
        """The bits of the formula, one for `padded`, and those of `skip`."""
        return self.grammar.length_of(self.formula) + 1 + len(gamma(self.skip + 1))

    def apply(self, terms: Integers, start: int, stop: int, modulus: int | None) -> tuple[Integers, Mask]:
        """Its value at each place after the `terms` before, and whether it prints that or reads a literal."""
        values, flags = evaluate(self.formula, terms, start, stop)
        prints = _has_value(flags, self.padded) & (np.arange(start, stop) >= self.skip)
        return values % modulus if modulus else values, prints

    def literals(self, terms: Integers, modulus: int | None) -> dict[int, int]:
        """The terms that it reads from the program, by place."""
        prints = np.concatenate(
            [self.apply(terms, *piece, modulus)[1] for piece in _pieces(len(terms))[::-1]]
        )
        return {n: int(terms[n]) for n in np.flatnonzero(~prints).tolist()}

    def following(self, terms: Integers, modulus: int | None, count: int) -> list[int]:
        """The next `count` terms that it prints, or as many as come before it reads a literal."""
        start = len(terms)
        own, step = np.append(terms, np.zeros(count, object)), count if stands_alone(self.formula) else 1
        for n in range(start, len(own), max(step, 1)):
            own[n : n + step], prints = self.apply(own, n, n + step, modulus)
            if not prints.all():
                return list(own[start : n + prints.argmin()])
        return list(own[start:])

    def obstacle(self, terms: Integers, n: int) -> str:
        """Why the formula has no value for a(n); empty if it has one."""
        _, flags = evaluate(self.formula, terms, n, n + 1)
        if _has_value(flags, self.padded)[0]:
            return ""
        index = n + translation_of(self.formula).first  # as its formula is shown
        return f"the formula has no value for a({index}): {REASONS[int(flags[0])]}"


def _has_value(flags: Flags, padded: bool) -> Mask:
    return flags <= (PADDED if padded else KNOWN)


def fitted(
    grammar: Grammar, formula: Formula, terms: Integers, modulus: int | None
) -> Iterator[tuple[Rule, Mask]]:
    """The rules with this formula that print `terms` and skip least, each with where it reads a literal.

    A rule must skip past the last term that its formula gets wrong. It is padded only to save a literal.
    """
    wrong, flags = _compared(formula, terms, modulus)
    for padded in (False, True):
        prints = _has_value(flags, padded)
        skip = int(np.flatnonzero(prints & wrong).max(initial=-1)) + 1
        prints[:skip] = False
        if not padded or (prints & (flags == PADDED)).any():
            yield Rule(grammar, formula, padded, skip), ~prints


def _compared(formula: Formula, terms: Integers, modulus: int | None) -> tuple[Mask, Flags]:
    """Where its value is not the term, and its flags. It is run back from the end, until it must skip."""
    wrong, flags = np.zeros(len(terms), bool), np.full(len(terms), UNDEFINED, np.int8)
    for start, stop in _pieces(len(terms)) if formula != LITERAL else ():
        values, flags[start:stop] = evaluate(formula, terms, start, stop)
        wrong[start:stop] = (values % modulus if modulus else values) != terms[start:stop]
        if (wrong[start:stop] & (flags[start:stop] == KNOWN)).any():
            break
    return wrong, flags


def _pieces(length: int) -> list[tuple[int, int]]:
    """The starts and stops of pieces of a sequence, from its end. A long one begins with a short piece."""
    starts = (
        range(length - FIRST_PIECE, 0, -max(LONG_PIECE, length // MOST_PIECES)) if length > LONG_PIECE else ()
    )
    return [(start, stop) for stop, start in pairwise([length, *starts, 0])]


def literal_code(term: int, modulus: int | None) -> str:
    """Symbols cost about the same each. Whole numbers cost more the further they are from 0."""
    return truncated_binary(term, modulus) if modulus else delta(natural(term))


@functools.lru_cache(maxsize=8)
def literal_lengths(modulus: int) -> Counts:
    """The bits of each symbol as a literal."""
    return np.array([len(literal_code(symbol, modulus)) for symbol in range(modulus)])
