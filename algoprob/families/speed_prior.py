"""Schmidhuber's speed prior, to a chosen relative error.

    S(x) = Σ_i 2^-i · (the mass that prints x in phase i),

where phase i runs each program p for 2^(i - ℓ(p)) steps. A program that finishes in one phase finishes in
all later ones, which is a closed form. So k phases miss at most 2^-k times the mass still undecided.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.budget import LARGEST_STEP_BUDGET, LONGEST_SEARCH
from algoprob.search.evidence import Sum, Task, searched_evidence
from algoprob.search.tree import program_tree

if TYPE_CHECKING:
    from algoprob.families.machine import Part
    from algoprob.families.tree_machine import TreeMachine

LAST_PHASE = 300  # by then the longest programs that can be searched have the largest step budget
LARGEST_LOG2 = 1000  # 2 to this power is still a float


def in_phase(machine: TreeMachine, phase: int, max_length: int) -> tuple[TreeMachine, Counts]:
    """The machine with the programs that get a step in this phase, and the steps for each length."""
    longest = max(min(int(phase / machine.bits(1)), max_length), 0)
    steps = np.exp2(phase - np.arange(longest + 1) * machine.bits(1)).clip(max=LARGEST_STEP_BUDGET)
    return machine.within(longest, LARGEST_STEP_BUDGET), steps.astype(np.int64)


def relative_error(bound: Sum) -> float:
    return 0.0 if bound.open == -math.inf else 2.0 ** min(bound.open - bound.found, LARGEST_LOG2)


def phase_bounds(machine: TreeMachine, part: Part, task: Task, extra_bits: int | None) -> Iterator[Sum]:
    """The bounds on S(x) from each phase in turn, while no program is over `extra_bits` past the budget."""
    least_time, unit = math.ceil(math.log2(len(task.symbols))), machine.bits(1)
    allowed = LONGEST_SEARCH if extra_bits is None else machine.max_length + extra_bits / unit
    for phase in range(least_time + 1, LAST_PHASE + 1):
        # A longer program has too few steps to print x, so it can wait for a later phase.
        longest = int((phase - least_time) / unit)
        if longest > min(allowed, LONGEST_SEARCH):
            return
        limited, step_limits = in_phase(machine, phase, longest)
        tree = program_tree(limited, task.alphabet_size)
        yield searched_evidence(part, tree, task, False, step_limits).bounds.speed


def tightened(
    parts: list[Part], known: list[Sum], task: Task, error: float, extra_bits: int | None
) -> Iterator[list[Sum]]:
    """Run further phases until the error is met, always on the member that leaves most undecided.

    Yields each member's bounds after each phase. It ends early if that member has no phase left.
    """
    known, phases = list(known), [part.machine.speed_phases(part, task, extra_bits) for part in parts]
    while relative_error(sum_of(known)) > error:
        number = max(range(len(parts)), key=lambda number: known[number].open)
        if (bounds := next(phases[number], None)) is None:
            return
        known[number] = _tighter(known[number], bounds)
        yield known


def sum_of(bounds: list[Sum]) -> Sum:
    return reduce(Sum.plus, bounds, Sum())


def _tighter(old: Sum, new: Sum) -> Sum:
    """Both intervals are proved, and so is their intersection."""
    lower, higher = sorted((old, new), key=lambda bound: bound.found)
    gap = min(lower.open, higher.open)
    if lower.found < higher.found and lower.open > -math.inf:
        # What the higher one has found in addition is no longer open in the lower one.
        gained = 2.0 ** min(higher.found - lower.open, LARGEST_LOG2) * (
            1 - 2.0 ** (lower.found - higher.found)
        )
        if gained < 1:  # or else it is rounding error, which must not close the gap
            gap = min(gap, lower.open + math.log2(1 - gained))
    return Sum(higher.found, gap)
