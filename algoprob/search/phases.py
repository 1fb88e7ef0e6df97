"""Dovetailing: phase i runs each program p for 2^(i - ℓ(p)) steps."""

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.budget import LARGEST_STEP_BUDGET
from algoprob.families.machine import TreeMachine


def in_phase(machine: TreeMachine, phase: int, max_length: int) -> tuple[TreeMachine, Counts]:
    """The machine with the programs that get a step in this phase, and the steps for each length."""
    longest = max(min(int(phase / machine.bits(1)), max_length), 0)
    steps = np.exp2(phase - np.arange(longest + 1) * machine.bits(1)).clip(max=LARGEST_STEP_BUDGET)
    return machine.within(longest, LARGEST_STEP_BUDGET), steps.astype(np.int64)
