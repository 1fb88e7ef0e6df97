"""Families of formulas that differ in one number, such as Legendre symbols or the counts of a digit.

A large number or a rare operator is dear, so a bank fills up before it comes to them. Yet such families are
cheap to list, and sequences come in them. So every operator meets the shortest formulas and every small
number.
"""

from collections.abc import Iterator

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.formulas.finders.plan import ALONE, LARGEST_NUMBER, Plan
from algoprob.formulas.operators import OPERATORS

# For an atlas of a million formulas. These trade programs for time, and are choices, not tuned.
FULL_SIZE = 1_000_000
WITH_NO_NUMBER, WITH_A_DIGIT, WITH_ANY_NUMBER = 800, 80, 16  # how many of the shortest formulas
MOST_SWEPT = 200_000  # rows that are kept free for these, and at most a fifth of all
DIGITS = 16


def sweeps(plan: Plan, values: Counts, known: Counts, size: int) -> Iterator[tuple[int, Counts]]:
    """Each head with pairs of operands, from the stored rows of a bank that is to have this `size`."""
    is_constant = (values == values[:, :1]).all(axis=1)
    constants = np.flatnonzero(is_constant & (known == values.shape[1]))
    digits = constants[(values[constants, 0] >= 0) & (values[constants, 0] < DIGITS)]
    numbers = constants[np.abs(values[constants, 0]) <= LARGEST_NUMBER]
    varied, share = np.flatnonzero(~is_constant & (known == values.shape[1])), min(size / FULL_SIZE, 1)

    def pairs(count: int, others: Counts) -> Counts:
        return np.stack(np.meshgrid(varied[: int(share * count)], others), axis=-1).reshape(-1, 2)

    alone, with_digits = pairs(WITH_NO_NUMBER, np.array([ALONE])), pairs(WITH_A_DIGIT, digits)
    with_numbers = np.vstack([with_digits, pairs(WITH_ANY_NUMBER, numbers)])
    for head, (name, *_) in enumerate(plan.heads):
        operator = OPERATORS[name]
        own = with_digits if len(operator.numbers) > 1 else with_numbers
        if operator.arity == 1:
            yield head, alone
        else:
            yield head, own if operator.commutes else np.vstack([own, own[:, ::-1]])
