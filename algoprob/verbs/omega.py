"""Bounds on a machine's halting probability.

    Ω = Σ 2^-ℓ(p) over the programs p that halt, whatever they print.

One walk with no target gives both sides. The programs seen to halt are the lower bound, and the upper bound
adds all that were not proved silent: those out of steps or length, and those still printing.
"""

from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from algoprob.core.errors import InputError, require_whole
from algoprob.core.workers import Watcher, Workers
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike, Settings, load_machine
from algoprob.families.tree_machine import TreeMachine
from algoprob.search.events import HALTED, SILENT
from algoprob.search.frontier import STRIDE
from algoprob.search.ledger import exact_mass
from algoprob.search.shards import search
from algoprob.search.tree import program_tree
from algoprob.search.walk import Question

USUAL_BITS = 26  # no target prunes this walk, so it stops short of a machine's own budget


@dataclass(frozen=True)
class Omega:
    """Ω is proved to lie between `low` and `high`."""

    low: Fraction
    high: Fraction
    halting_programs: int  # exact for `budgets`
    machine: str
    alphabet_size: int = field(repr=False)
    unit: str = field(repr=False)
    output_length: int = field(repr=False)  # a program that prints so many symbols is undecided
    budgets: dict[str, dict[str, int]] = field(repr=False)  # for each member that can halt


def omega(
    machine: MachineLike = "default",
    *,
    alphabet_size: int = 2,
    output_length: int = 32,
    settings: Settings | None = None,
    max_length: int | None = None,
    max_steps: int | None = None,
    threads: int | None = None,
    watcher: Watcher | None = None,
) -> Omega:
    """Certified bounds on the probability that a random program halts, as exact fractions."""
    require_whole("output_length", output_length, 1, STRIDE)
    size, workers = len(output_alphabet(None, alphabet_size)), Workers(threads, watcher)
    loaded = load_machine(machine, settings, max_length, max_steps)
    if not loaded.monotone:
        raise InputError(f"machine {loaded.name} is not monotone: it makes tables, and has no Ω here")
    if not loaded.can_halt:
        raise InputError(f"machine {loaded.name} has no halt, so it has no Ω; `tape` has one")
    named_length = max_length is not None or any(key.endswith("max_length") for key in settings or ())

    low, high, halting, budgets = Fraction(0), Fraction(0), 0, {}
    for part in loaded.parts():
        member, share = part.machine, Fraction(1, 2**part.length)
        if not isinstance(member, TreeMachine) or not member.can_halt:
            continue
        if not named_length:
            member = member.within(min(member.max_length, int(USUAL_BITS / member.bits(1))))
        tree, question = program_tree(member, size), Question(np.zeros(0, np.int32), output_length)
        counts = search(tree, tree.root(output_length), question, workers).ledger.counts.sum(axis=0)
        low += share * exact_mass(counts[HALTED], member.radix)
        high += share * (1 - exact_mass(counts[SILENT], member.radix))
        halting += int(counts[HALTED].sum())
        budgets[part.name] = {
            "max_length": part.length + member.max_length,
            "max_steps": member.max_steps,
            "steps_per_symbol": member.steps_per_symbol,
        }
    return Omega(low, high, halting, loaded.name, size, loaded.unit, output_length, budgets)
