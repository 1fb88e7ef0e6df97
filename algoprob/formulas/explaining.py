"""Which of the formulas that fit a sequence to show, and how."""

import math
from collections.abc import Mapping, Sequence
from typing import Protocol, TypeVar

from algoprob.formulas.expressions import size_of
from algoprob.formulas.notation.translating import translation_of
from algoprob.formulas.rules import Rule, literal_code
from algoprob.formulas.values import Integers

READABLE_BITS = 5  # what an easier formula may cost beyond the best: about one operator. A choice, not tuned.
MOST_SHOWN = 6  # formulas that are compared, since to simplify one takes milliseconds


class WeightedRule(Protocol):
    rule: Rule
    log_mass: float  # log2 of its share of the prediction


Weighted = TypeVar("Weighted", bound=WeightedRule)


def most_readable(ranked: Sequence[Weighted], tempering: float) -> Weighted:
    """Of those nearly as likely as the first, the shortest as it is shown. A bit costs `tempering`."""
    near = [
        one for one in ranked[:MOST_SHOWN] if one.log_mass > ranked[0].log_mass - tempering * READABLE_BITS
    ]
    return min(near, key=lambda one: (size_of(translation_of(one.rule.formula).expression), one.rule.padded))


def bits_with_corrections(rule: Rule, own: Integers, typos: Mapping[int, int]) -> float:
    """Of the program that prints its `own` terms, and of the `typos`: each is a place and a literal."""
    literals = [*rule.literals(own, None).values(), *typos.values()]
    places = sum(math.log2(len(own)) for _ in typos)
    return rule.length + sum(len(literal_code(term, None)) for term in literals) + places
