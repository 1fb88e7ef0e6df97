"""Schmidhuber's speed prior, to a chosen relative error.

    S(x) = Σ_i 2^-i · (the mass that prints x in phase i),

where phase i runs each program p for 2^(i - ℓ(p)) steps. A program that finishes in one phase finishes in
all later ones, which is a closed form. So k phases miss at most 2^-k times the mass still undecided.
"""

import math
from collections.abc import Iterator
from functools import reduce

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.budget import LARGEST_STEP_BUDGET, LONGEST_SEARCH
from algoprob.families.evidence import gather
from algoprob.families.machine import Part, TreeMachine
from algoprob.search.evidence import Sum, Task

LAST_PHASE = 300  # by then the longest programs that can be searched have the largest step budget
LARGEST_EXPONENT = 1000  # 2 to this power is still a float


def in_phase(machine: TreeMachine, phase: int, max_length: int) -> tuple[TreeMachine, Counts]:
    """The machine with the programs that get a step in this phase, and the steps for each length."""
    longest = max(min(int(phase / machine.bits(1)), max_length), 0)
    steps = np.exp2(phase - np.arange(longest + 1) * machine.bits(1)).clip(max=LARGEST_STEP_BUDGET)
    return machine.within(longest, LARGEST_STEP_BUDGET), steps.astype(np.int64)


def relative_error(bound: Sum) -> float:
    return 0.0 if bound.open == -math.inf else 2.0 ** min(bound.open - bound.found, LARGEST_EXPONENT)


def tightened(
    parts: list[Part], known: list[Sum], task: Task, error: float, extra_length: int | None
) -> Iterator[list[Sum]]:
    """Run further phases until the error is met, always on the member that leaves most undecided.

    Yields each member's bounds after each phase. No program is more than `extra_length` bits over its budget.
    """
    known, least_time = list(known), math.ceil(math.log2(len(task.symbols)))
    phases = {
        number: least_time for number, part in enumerate(parts) if isinstance(part.machine, TreeMachine)
    }
    while phases and relative_error(sum_of(known)) > error:
        number = max(phases, key=lambda number: known[number].open)
        part, phases[number] = parts[number], phases[number] + 1
        assert isinstance(part.machine, TreeMachine)
        unit = part.machine.bits(1)
        # A longer program has too few steps to print x, so it can wait for a later phase.
        longest = int((phases[number] - least_time) / unit)
        allowed = LONGEST_SEARCH if extra_length is None else part.machine.max_length + extra_length / unit
        if longest > min(allowed, LONGEST_SEARCH) or phases[number] > LAST_PHASE:
            return
        machine, limits = in_phase(part.machine, phases[number], longest)
        known[number] = _tighter(
            known[number], gather(Part(part.prefix, machine), task, False, limits).bounds.speed
        )
        yield known


def sum_of(bounds: list[Sum]) -> Sum:
    return reduce(Sum.plus, bounds, Sum())


def _tighter(old: Sum, new: Sum) -> Sum:
    """Both intervals are proved, and so is their intersection."""
    lower, higher = sorted((old, new), key=lambda bound: bound.found)
    gap = min(lower.open, higher.open)
    if lower.found < higher.found and lower.open > -math.inf:
        # What the higher one has found in addition is no longer open in the lower one.
        gained = 2.0 ** min(higher.found - lower.open, LARGEST_EXPONENT) * (
            1 - 2.0 ** (lower.found - higher.found)
        )
        if gained < 1:  # or else it is rounding error, which must not close the gap
            gap = min(gap, lower.open + math.log2(1 - gained))
    return Sum(higher.found, gap)
