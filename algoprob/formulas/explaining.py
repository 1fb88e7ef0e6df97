"""Which of the formulas that fit a sequence to show, and how."""

import math
from collections.abc import Mapping, Sequence
from typing import Protocol, TypeVar

from algoprob.formulas.expressions import ARITHMETIC, size_of, within
from algoprob.formulas.notation.translating import definitions_in, translation_of
from algoprob.formulas.rules import Rule, literal_code
from algoprob.formulas.values import Integers

# These change no probability. They are choices, not tuned.
FAMILIAR = *ARITHMETIC, "variable", "a", "named", "if", "mod", "=", "≠"  # kinds of expression
UNFAMILIAR_EFFORT = 2  # for any other, beyond its size
BITS_AN_EFFORT = 2  # so a formula may be some 6 bits longer for each operator that it spares the reader
MOST_SHOWN = 16  # formulas that are compared, since to simplify one takes milliseconds


class WeightedRule(Protocol):
    rule: Rule
    log_mass: float  # log2 of its share of the prediction


Weighted = TypeVar("Weighted", bound=WeightedRule)


def effort(rule: Rule) -> int:
    """About how much there is to read and to look up: in its formula, its definitions and its given terms."""
    expression = translation_of(rule.formula).expression
    bodies = [expression, *(own.body for own in definitions_in(expression))]
    unfamiliar = sum(part[0] not in FAMILIAR for body in bodies for part in within(body))
    return sum(map(size_of, bodies)) + UNFAMILIAR_EFFORT * unfamiliar + rule.skip + rule.padded


def most_readable(ranked: Sequence[Weighted], tempering: float) -> Weighted:
    """The one that is least in bits and in effort together. A bit takes `tempering` from its `log_mass`."""
    best, least = ranked[0], math.inf
    for own in ranked[:MOST_SHOWN]:
        bits = -own.log_mass / tempering
        if bits < least and (cost := bits + BITS_AN_EFFORT * effort(own.rule)) < least:
            best, least = own, cost
    return best


def bits_with_corrections(rule: Rule, own: Integers, typos: Mapping[int, int]) -> float:
    """Of the program that prints its `own` terms, and of the `typos`: each is a place and a literal."""
    literals = [*rule.literals(own, None).values(), *typos.values()]
    places = sum(math.log2(len(own)) for _ in typos)
    return rule.length + sum(len(literal_code(term, None)) for term in literals) + places
