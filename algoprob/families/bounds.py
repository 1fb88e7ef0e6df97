"""The engine behind `complexity`: ask each member of a machine for its evidence, and add that up.

A union's M is the sum of its members', and its Km their minimum, since the evidence of each already counts
the bits that pick it. search/evidence.py derives the bounds of one member.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algoprob.core.budget import LONGEST_SEARCH
from algoprob.core.memory import require_memory
from algoprob.core.program import Program
from algoprob.core.workers import one_of
from algoprob.families.machine import Part
from algoprob.search.evidence import LONGEST_COUNTED, Bounds, Evidence, Least, Sum, Task, total
from algoprob.search.frontier import STRIDE

# Survivors × symbols, which keeps the work on a long input below about a billion steps. Choices, not tuned.
SURVIVOR_WORK, FEWEST_KEPT = 1 << 27, 64
# For each symbol: the two floats in each `Evidence`, and the copies that adding them up makes.
EVIDENCE_BYTES, SUMMING_BYTES = 16, 64


def usual_survivors(length: int) -> int:
    """How many programs to follow past the first stretch of an input of this length."""
    return max(SURVIVOR_WORK // max(length, 1), FEWEST_KEPT)


def require_room(parts: list[Part], length: int, copies: int = 1) -> None:
    """For so many `Findings` at once."""
    per_symbol = EVIDENCE_BYTES * sum(1 + part.machine.can_halt for part in parts) + SUMMING_BYTES
    require_memory(copies * per_symbol * length, f"bounding {length:,} symbols")


@dataclass(frozen=True)
class Findings:
    """What one search of every member proved about the task's sequence x."""

    parts: list[Part]
    task: Task
    printing: list[Evidence]  # for each member, on the programs that print x; none if x is empty
    halting: list[Evidence]  # for each member that can halt, on those that print x and halt

    @classmethod
    def of(cls, parts: list[Part], task: Task) -> "Findings":
        require_room(parts, length := len(task.symbols))
        found: dict[bool, list[Evidence]] = {False: [], True: []}  # by whether the programs must halt
        for part in parts:
            questions = [False] if length else []
            if part.machine.can_halt:
                questions.append(True)
            for number, halting in enumerate(questions):
                with one_of(number, len(questions)):
                    found[halting].append(part.machine.evidence(part, task, halting))
        return cls(parts, task, found[False], found[True])

    @cached_property
    def bounds(self) -> Bounds:
        """On M, Km, Kt and the speed priors."""
        if not self.printing:  # the empty program prints the empty sequence at once
            return Bounds(Sum(0), Sum(0), Sum(0), Least(0), Least(0))
        return total([evidence.bounds for evidence in self.printing])

    @cached_property
    def halting_bounds(self) -> Bounds:
        """On m and K."""
        return total([evidence.bounds for evidence in self.halting])

    def witnesses(self) -> dict[str, Program]:
        """The best programs found for `km`, `kt` and `k`. Listing one takes a run."""
        bounds, n = self.bounds, len(self.task.symbols)
        # A program that halts must be run past its last symbol.
        best = {"km": (bounds.shortest, n), "kt": (bounds.kt, n), "k": (self.halting_bounds.shortest, n + 1)}
        programs = {}
        for name, (least, printed) in best.items():
            if isinstance(least.witness, Program):
                programs[name] = least.witness
            elif least.witness:
                part, choices = least.witness
                alphabet, given = self.task.data.alphabet, self.task.given
                programs[name] = part.machine.witness(part, choices, alphabet, printed, given)
        return programs

    def normalised_bits(self) -> float | None:
        """-log2 of M with Solomonoff's normalisation: the product over t of M(x_1:t) / Σ_a M(x_<t a)."""
        if not self.printing:
            return 0.0
        reached = np.logaddexp2.reduce([evidence.reached for evidence in self.printing])
        offered = np.logaddexp2.reduce([evidence.offered for evidence in self.printing])
        return float((offered - reached).sum()) if reached[-1] > -math.inf else None

    def counts(self, max_length: int | None) -> list[int]:
        """How many minimal programs for x have each length."""
        limits = longest_program(self.parts), max_length, LONGEST_COUNTED
        longest = min(length for length in limits if length is not None)
        counts = [0] * (longest + 1)
        if not self.printing:
            counts[0] = 1  # the empty program
        for evidence in self.printing:
            complete_to = longest if evidence.complete_to is None else min(longest, evidence.complete_to)
            for length, count in evidence.counts.items():
                if length <= complete_to:
                    counts[length] += count
        return counts

    def budgets(self) -> dict[str, dict[str, int]]:
        """`max_length` is as far as every program was followed, which the cap on survivors may have cut."""
        budgets = {}
        for number, part in enumerate(self.parts):
            if part.limits:
                budgets[part.name] = own = part.limits._asdict()
                if self.printing and (complete_to := self.printing[number].complete_to) is not None:
                    own["max_length"] = complete_to
                if len(self.task.symbols) > STRIDE:
                    own["max_survivors"] = self.task.max_survivors
        return budgets


def longest_program(parts: list[Part]) -> int | None:
    """The highest length budget; None if no member has one."""
    return max((part.limits.max_length for part in parts if part.limits), default=None)


def deepening(parts: list[Part], endless: bool, more_steps: bool) -> Iterator[list[Part]]:
    """The members with length budgets that climb from 0 to their own, and past these if `endless`."""
    longest = max((member.limits.max_length for _, member in parts if member.limits), default=0)
    highest = LONGEST_SEARCH - longest if endless and longest else 0
    for extra_length in range(-longest, highest + 1):
        yield [Part(prefix, member.deepened(extra_length, more_steps)) for prefix, member in parts]
