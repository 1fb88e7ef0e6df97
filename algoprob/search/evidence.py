"""What the search of one machine proves about a sequence x of n symbols.

Each quantity is a sum or a minimum over programs p. The programs found give one side of its bound.
The other side supposes that every undecided program succeeds as early as it still could: one that timed
out needs at least one more step, one that is too long needs at least one more choice, and all need n steps.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.budget import LONGEST_SEARCH
from algoprob.core.program import Program
from algoprob.core.workers import Workers
from algoprob.families.literal import Literal
from algoprob.families.machine import Choice, Part, TreeMachine
from algoprob.search.events import HALTED, MATCHED, NO_SYMBOL, TIMEOUT, TOO_LONG
from algoprob.search.frontier import STRIDE, Stretch, Survivors
from algoprob.search.ledger import NEVER
from algoprob.search.tree import program_tree
from algoprob.search.walk import Question

LITERAL_EXTRA_BITS = 64
LONGEST_COUNTED = LONGEST_SEARCH + 64  # the last length in a list of counts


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
    witness: tuple[Part, list[Choice]] | Program | None = None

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
    symbols: Symbols
    alphabet_size: int
    given: Symbols
    workers: Workers
    max_survivors: int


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


def gather(part: Part, task: Task, halting: bool = False, step_limits: Counts | None = None) -> Evidence:
    """The evidence on the programs that print x, or with `halting` on those that print x and halt."""
    if isinstance(part.machine, Literal):
        return _literal(part, part.machine, task)
    assert isinstance(part.machine, TreeMachine)
    tree, n = program_tree(part.machine, task.alphabet_size), len(task.symbols)
    survivors = Survivors(tree, task.workers)
    lengths = len(tree.masses)
    undecided, patience = np.zeros((2, lengths)), np.full(lengths, NEVER)
    reached, offered = np.zeros((2, n + halting))
    for stretch in _stretches(survivors, task, halting, step_limits):
        ledger, span = stretch.ledger, slice(stretch.start, stretch.start + len(stretch.reached))
        undecided += ledger.counts[:, [TIMEOUT, TOO_LONG]].sum(axis=0, dtype=float)
        patience = np.minimum(patience, ledger.patience)
        reached[span], offered[span] = stretch.reached, stretch.offered

    bits = part.length + np.arange(lengths, dtype=float) * part.machine.bits(1)
    counts, finished = ledger.times.sum(axis=1), ledger.fastest != NEVER
    phases = np.ceil(bits)[:, np.newaxis] + np.arange(ledger.times.shape[1])
    kt = np.where(finished, bits + np.log2(ledger.fastest), np.inf)

    # The undecided programs: how many, their mass each, and their least length and time if they succeed.
    many = np.concatenate([*undecided, survivors.dropped])
    mass = np.tile(bits, 3)[many > 0]
    length = np.concatenate([bits, bits + part.machine.bits(1), bits])[many > 0]
    time = np.log2(np.concatenate([patience.astype(float), np.zeros(2 * lengths)]).clip(min=max(n, 1)))[
        many > 0
    ]
    many = many[many > 0]
    # With more steps, a program that timed out may turn out too long, and the ledger forgets its time.
    # So a sum that used that time could loosen. Only phases use it, and they keep the best of their bounds.
    least_time = np.full(len(many), math.log2(max(n, 1)))
    phase_time = least_time if step_limits is None else time

    def least(costs: Floats, open_costs: Floats) -> Least:
        best = int(costs.argmin())
        program = (part, tree.program(ledger.witnesses[best])) if finished[best] else None
        return Least(float(costs[best]), float(open_costs.min(initial=np.inf)), program)

    bounds = Bounds(
        Sum(log_sum(counts, -bits), log_sum(many, -mass)),
        Sum(
            log_sum(ledger.times, 1 - bits[:, np.newaxis] - phases),
            log_sum(many, 1 - mass - np.ceil(length + phase_time)),
        ),
        Sum(log_sum(ledger.rates, -bits), log_sum(many, -mass - least_time)),
        least(np.where(finished, bits, np.inf), length),
        least(kt, length + time),
    )
    complete_to = int(np.flatnonzero(np.append(survivors.dropped, 1))[0]) - 1
    with np.errstate(divide="ignore"):
        by_position = np.log2([reached[:n], offered[:n]]) - part.length
    return Evidence(
        bounds, dict(enumerate(counts.tolist(), part.length)), part.length + complete_to, *by_position
    )


def _stretches(
    survivors: Survivors, task: Task, halting: bool, step_limits: Counts | None
) -> Iterator[Stretch]:
    n = len(task.symbols)
    target = np.append(task.symbols, np.int32(NO_SYMBOL))
    sought = (HALTED if halting else MATCHED, n)
    question = Question(target, n + halting, given=task.given, step_limits=step_limits, sought=sought)
    for horizon in range(STRIDE, n, STRIDE):
        yield survivors.advance(replace(question, goal=horizon), task.max_survivors)
        if not survivors.nodes.size:
            return
    yield survivors.look(question)


def _literal(part: Part, machine: Literal, task: Task) -> Evidence:
    n, symbol_bits = len(task.symbols), math.log2(task.alphabet_size)
    extra_bits = max(LITERAL_EXTRA_BITS, LONGEST_COUNTED - int(n * symbol_bits))
    programs = list(machine.programs(task.symbols, task.alphabet_size, extra_bits))
    lengths = np.array([part.length + len(program) for program in programs])
    prior, time = -part.length - n * symbol_bits, math.log2(n)
    # Past the longest length listed, less than two programs' worth of the interval is left.
    rest = lengths[0] + extra_bits - 2
    missed = -math.inf if symbol_bits.is_integer() else 2 - rest - (rest + math.ceil(time))
    witness = part, [Choice(f"data:{programs[0]}", programs[0], 0)]
    bounds = Bounds(
        Sum(prior),
        Sum(log_sum(np.ones(len(lengths)), 1 - 2 * lengths - math.ceil(time)), float(missed)),
        Sum(prior - time),
        Least(float(lengths[0]), witness=witness),
        Least(int(lengths[0]) + time, witness=witness),
    )
    reached = -part.length - np.arange(1, n + 1) * symbol_bits
    counts = dict(zip(*(array.tolist() for array in np.unique(lengths, return_counts=True)), strict=True))
    return Evidence(bounds, counts, None, reached, reached + symbol_bits)


def log_sum(counts: Counts | Floats, exponents: Floats) -> float:
    """log2 of Σ counts · 2^exponents."""
    present = counts > 0
    if not present.any():
        return -math.inf
    top = exponents[present].max()
    return float(
        top + math.log2(math.fsum(counts[present].astype(float) * np.exp2(exponents[present] - top)))
    )
