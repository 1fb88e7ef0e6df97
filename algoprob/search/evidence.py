"""What the search of one machine proves about a sequence x of n symbols.

Each quantity is a sum or a minimum over programs p. The programs found give one side of its bound.
The other side supposes that every undecided program succeeds as early as it still could: one that timed
out needs at least one more step, one that is too long needs at least one more choice, and all need n steps.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple, Protocol

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.budget import LONGEST_SEARCH
from algoprob.core.program import Program
from algoprob.core.workers import Workers
from algoprob.search.engine import Choice
from algoprob.search.events import HALTED, MATCHED, NO_SYMBOL, TIMEOUT, TOO_LONG
from algoprob.search.frontier import STRIDE, Frontier, Stretch
from algoprob.search.kernel import mass
from algoprob.search.ledger import NEVER, Ledger
from algoprob.search.policies import KeepShortest
from algoprob.search.tree import Tree
from algoprob.search.walk import Question
from algoprob.sequences import Sequence

# The last length in a list of counts, with room for a union's first bits.
LONGEST_COUNTED = LONGEST_SEARCH + 64


class Member(Protocol):
    """A machine, by itself or in a union."""

    @property
    def length(self) -> int:
        """The bits at the start of a program that pick it."""


class Sum(NamedTuple):
    """log2 of the part of a sum that was found, and of the most that the undecided programs could add."""

    found: float = -math.inf
    open: float = -math.inf

    def plus(self, other: "Sum") -> "Sum":
        return Sum(*np.logaddexp2(self, other).tolist())


class Least(NamedTuple):
    """The least cost in bits among the programs found, and the least that an undecided one could have."""

    found: float = math.inf
    open: float = math.inf
    # The program found, or the `Member` and the choices that make it. Listing it takes a run, which can wait.
    witness: tuple[Any, list[Choice]] | Program | None = None

    def plus(self, other: "Least") -> "Least":
        return min(self, other, key=lambda least: least.found)._replace(open=min(self.open, other.open))


class Bounds(NamedTuple):
    prior: Sum = Sum()  # Σ 2^-ℓ(p)
    speed: Sum = Sum()  # Σ 2^-ℓ(p) 2^(1 - ceil(ℓ(p) + log2 t))
    speed_kt: Sum = Sum()  # Σ 2^-ℓ(p) / t
    shortest: Least = Least()  # ℓ(p)
    kt: Least = Least()  # ℓ(p) + log2 t

    def plus(self, other: "Bounds") -> "Bounds":
        return Bounds(*(mine.plus(theirs) for mine, theirs in zip(self, other, strict=True)))  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Task:
    """The sequence x, and the means to search for it."""

    data: Sequence
    given: Symbols
    workers: Workers
    max_survivors: int

    @property
    def symbols(self) -> Symbols:
        return self.data.symbols

    @property
    def alphabet_size(self) -> int:
        return len(self.data.alphabet)


@dataclass(frozen=True)
class Evidence:
    """Lengths here include the bits that pick the machine from a union."""

    bounds: Bounds
    counts: dict[int, int]  # of the programs found, by length
    complete_to: int | None  # no program up to this length was dropped; None if lengths have no limit
    reached: Floats = field(repr=False)  # [t - 1]: log2 of the mass that printed x_1:t
    offered: Floats = field(repr=False)  # likewise, x_<t and then any symbol


def total(bounds: list[Bounds]) -> Bounds:
    return reduce(Bounds.plus, bounds, Bounds())


class _Undecided(NamedTuple):
    """Classes of programs that may yet succeed."""

    many: Floats  # how many programs the class has
    bits: Floats  # -log2 of the mass of each
    least_bits: Floats  # the least length that one could have when it succeeds
    least_time: Floats  # log2 of the fewest steps that it could then have taken


def searched_evidence(
    member: Member, tree: Tree, task: Task, halting: bool = False, step_limits: Counts | None = None
) -> Evidence:
    """The evidence on the programs that print x, or with `halting` on those that print x and halt."""
    n, lengths = len(task.symbols), len(tree.masses)
    frontier = Frontier(tree, task.workers)
    out_of_budget, patience = np.zeros((2, lengths)), np.full(lengths, NEVER)
    reached, offered = np.zeros((2, n + halting))
    for stretch in _stretches(frontier, task, halting, step_limits):
        ledger, span = stretch.ledger, slice(stretch.start, stretch.start + len(stretch.reached))
        out_of_budget += ledger.counts[:, [TIMEOUT, TOO_LONG]].sum(axis=0, dtype=float)
        patience = np.minimum(patience, ledger.patience)
        reached[span], offered[span] = stretch.reached, stretch.offered

    # Three classes for each length: those that timed out, those too long, and those that were dropped.
    bits, one_choice = member.length + tree.bits, math.log2(tree.machine.radix)
    many = np.concatenate([*out_of_budget, frontier.dropped])
    least_bits = np.concatenate([bits, bits + one_choice, bits])
    least_steps = np.concatenate([patience.astype(float), np.zeros(2 * lengths)]).clip(min=max(n, 1))
    columns = many, np.tile(bits, 3), least_bits, np.log2(least_steps)
    undecided = _Undecided(*(column[many > 0] for column in columns))

    first_incomplete = int(min(np.flatnonzero(frontier.dropped), default=lengths))
    with np.errstate(divide="ignore"):
        by_position = np.log2([reached[:n], offered[:n]]) - member.length
    return Evidence(  # `ledger` is the last stretch's, which holds the programs that print all of x
        _bounds(member, tree, ledger, undecided, n, in_phases=step_limits is not None),
        dict(enumerate(ledger.sought.tolist(), member.length)),
        member.length + first_incomplete - 1,
        *by_position,
    )


def _stretches(
    frontier: Frontier, task: Task, halting: bool, step_limits: Counts | None
) -> Iterator[Stretch]:
    """The walks along x. The last one seeks the programs, unless none is left before then."""
    n = len(task.symbols)
    target = np.append(task.symbols, np.int32(NO_SYMBOL))  # a program that is to halt may print no more
    sought = (HALTED if halting else MATCHED, n)
    question = Question(target, n + halting, given=task.given, step_limits=step_limits, sought=sought)
    for horizon in range(STRIDE, n, STRIDE):
        yield frontier.advance(replace(question, goal=horizon), KeepShortest(task.max_survivors))
        if not frontier.nodes.size:
            return
    yield frontier.look(question)


def _bounds(
    member: Member, tree: Tree, ledger: Ledger, undecided: _Undecided, n: int, in_phases: bool
) -> Bounds:
    bits, finished = member.length + tree.bits, ledger.fastest != NEVER
    found = float(mass(ledger.sought, tree.masses))  # the lower bound on M(x), or on m(x)

    # With more steps, a program that timed out may turn out too long, and the ledger forgets its time.
    # So a sum that used that time could loosen. Only phases use it, and they keep the best of their bounds.
    printing_time = math.log2(max(n, 1))
    open_phases = np.ceil(undecided.least_bits + (undecided.least_time if in_phases else printing_time))
    phases = np.ceil(bits)[:, np.newaxis] + np.arange(ledger.times.shape[1])

    def least(costs: Floats, open_costs: Floats) -> Least:
        costs = np.where(finished, costs, np.inf)
        best = int(costs.argmin())
        witness = (member, tree.program(ledger.witnesses[best])) if finished[best] else None
        return Least(float(costs[best]), float(open_costs.min(initial=np.inf)), witness)

    return Bounds(
        prior=Sum(
            math.log2(found) - member.length if found else -math.inf, log_sum(undecided.many, -undecided.bits)
        ),
        # A program that finishes in phase i does so in all later ones: 2^-i + 2^-(i + 1) + … = 2^(1 - i).
        speed=Sum(
            log_sum(ledger.times, 1 - bits[:, np.newaxis] - phases),
            log_sum(undecided.many, 1 - undecided.bits - open_phases),
        ),
        speed_kt=Sum(log_sum(ledger.rates, -bits), log_sum(undecided.many, -undecided.bits - printing_time)),
        shortest=least(bits, undecided.least_bits),
        kt=least(bits + np.log2(ledger.fastest), undecided.least_bits + undecided.least_time),
    )


def log_sum(counts: Counts | Floats, exponents: Floats) -> float:
    """log2 of Σ counts · 2^exponents."""
    present = counts > 0
    if not present.any():
        return -math.inf
    top = exponents[present].max()
    return float(
        top + math.log2(math.fsum(counts[present].astype(float) * np.exp2(exponents[present] - top)))
    )
