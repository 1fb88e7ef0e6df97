"""From proposed formulas to programs. No finder is trusted: each formula is run on the whole sequence."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import LITERAL, Formula
from algoprob.formulas.rules import Rule, fitted, literal_code
from algoprob.formulas.values import Integers

# These keep a long sequence quick. They are choices, not tuned.
MOST_TERMS = 20_000  # of whole numbers
MOST_EVALUATED = 1 << 20  # terms times formulas
FEWEST_FORMULAS = 2  # that are run, however long the sequence is
LONG_SEQUENCE = 1024  # past this many terms, a formula must get the end right before it is run in full
END_TERMS = 64


class Fit(NamedTuple):
    """A program that prints the sequence."""

    rule: Rule
    length: int  # of the rule and its literals


def fits(
    formulas: Iterable[Formula],
    terms: Integers,
    modulus: int | None,
    grammar: Grammar,
    margin: float = math.inf,
) -> list[Fit]:
    """The distinct programs with these formulas, and the one that is all literals, shortest first.

    A formula that is longer than the best program by more than `margin` bits is not run. On a long sequence
    no longer one is, since it would be slow, and only say the same again.
    """
    lengths = {term: len(literal_code(term, modulus)) for term in set(terms)}
    costs = np.array([lengths[term] for term in terms], np.int64)
    promising = _promising(grammar.shortest_first(set(formulas) - {LITERAL}), terms, modulus, grammar)
    affordable = max(MOST_EVALUATED // max(len(terms), 1), FEWEST_FORMULAS)
    found: list[Fit] = []
    shortest, margin = math.inf, margin if len(terms) <= LONG_SEQUENCE else 0
    for formula in [LITERAL, *islice(promising, affordable)]:
        if grammar.length_of(formula) > shortest + margin:
            break
        for rule, is_literal in fitted(grammar, formula, terms, modulus):
            if formula == LITERAL or not is_literal.all():
                found.append(Fit(rule, rule.length + int(costs[is_literal].sum())))
                shortest = min(shortest, found[-1].length)
    return sorted(found, key=lambda fit: fit.length)


def _promising(
    formulas: list[Formula], terms: Integers, modulus: int | None, grammar: Grammar
) -> Iterator[Formula]:
    start = len(terms) - END_TERMS
    for formula in formulas:
        if len(terms) > LONG_SEQUENCE:
            values, prints = Rule(grammar, formula).apply(terms, start, len(terms), modulus)
            if not prints.any() or (values != terms[start:])[prints].any():
                continue
        yield formula
