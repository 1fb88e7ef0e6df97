"""Which of the formulas that fit a sequence to show, and how."""

import math
from collections.abc import Mapping, Sequence
from typing import Protocol, TypeVar

from algoprob.formulas.operators import Formula, operands_of
from algoprob.formulas.rules import Rule, literal_code
from algoprob.formulas.values import Integers

READABLE_BITS = 5  # what an easier formula may cost beyond the best: about one operator. A choice, not tuned.


class WeightedRule(Protocol):
    rule: Rule
    log_mass: float  # log2 of its prior times its probability of the terms


Weighted = TypeVar("Weighted", bound=WeightedRule)


def most_readable(ranked: Sequence[Weighted]) -> Weighted:
    """Of those nearly as likely as the first, the one with fewest operators."""
    near = [one for one in ranked if one.log_mass > ranked[0].log_mass - READABLE_BITS]
    return min(near, key=lambda one: (_operator_count(one.rule.formula), one.rule.padded))


def _operator_count(formula: Formula) -> int:
    return 1 + sum(map(_operator_count, operands_of(formula)))


def bits_with_corrections(rule: Rule, own: Integers, typos: Mapping[int, int]) -> float:
    """Of the program that prints its `own` terms, and of the `typos`: each is a place and a literal."""
    literals = [*rule.literals(own, None).values(), *typos.values()]
    places = sum(math.log2(len(own)) for _ in typos)
    return rule.length + sum(len(literal_code(term, None)) for term in literals) + places
