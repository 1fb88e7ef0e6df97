"""From proposed formulas to programs. No finder is trusted: each formula is run on the whole sequence."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import LITERAL, Formula
from algoprob.formulas.rules import Rule, fitted, literal_code, literal_lengths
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
    costs = _literal_costs(terms, modulus)
    affordable = max(MOST_EVALUATED // max(len(terms), 1), FEWEST_FORMULAS)
    found: list[Fit] = []
    shortest, margin = math.inf, margin if len(terms) <= LONG_SEQUENCE else 0
    for formula in [LITERAL, *grammar.shortest_first(set(formulas) - {LITERAL})]:
        if not affordable or grammar.length_of(formula) > shortest + margin:
            break
        if formula != LITERAL:
            if not _is_promising(Rule(grammar, formula), terms, modulus):
                continue
            affordable -= 1
        for rule, is_literal in fitted(grammar, formula, terms, modulus):
            if formula == LITERAL or not is_literal.all():
                found.append(Fit(rule, rule.length + int(costs.sum(where=is_literal))))
                shortest = min(shortest, found[-1].length)
    return sorted(found, key=lambda fit: fit.length)


def _literal_costs(terms: Integers, modulus: int | None) -> NDArray[np.integer]:
    if modulus and len(terms) > modulus:
        return np.asarray(literal_lengths(modulus).astype(np.int8)[terms.astype(np.min_scalar_type(modulus))])
    lengths = {term: len(literal_code(term, modulus)) for term in set(terms)}
    return np.array([lengths[term] for term in terms], np.int64)


def _is_promising(rule: Rule, terms: Integers, modulus: int | None) -> bool:
    if len(terms) <= LONG_SEQUENCE:
        return True
    start = len(terms) - END_TERMS
    values, prints = rule.apply(terms, start, len(terms), modulus)
    return bool(prints.any() and not (values != terms[start:])[prints].any())
