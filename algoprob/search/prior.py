"""Solomonoff's prior, in plain Python. Start here.

    M(x) = Σ 2^-ℓ(p) over the programs p that the machine has read in full when it prints the end of x.

Feed the machine random bits, and M(x) is the chance that its output starts with x. The machine reads a
choice only when it cannot go on without one, so its programs form a tree, which forks at each such place.
A branch ends in a leaf when it has printed x, prints something else, stops, or runs out of budget.

Every endless string of bits starts with exactly one leaf, so the leaves' masses add up to 1. Those that
printed x are part of M(x). Those that ran out of budget are undecided: they might yet print x, or not.

This page is slow and exact. kernel.py does the same, compiled, and is tested against it.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from algoprob.search.engine import Choice, Searchable
from algoprob.search.events import CHOOSE, MATCHED, TIMEOUT, TOO_LONG
from algoprob.search.process import Process

ROOT_MASS = Fraction(1)  # the mass of the empty program, with which every other starts


class Leaf(NamedTuple):
    program: tuple[Choice, ...]
    mass: Fraction  # the chance that random bits lead here
    fate: int  # one of those in events.py
    process: Process  # the machine as it stopped


def prior(machine: Searchable, x: Sequence[int], alphabet_size: int = 2) -> tuple[Fraction, Fraction]:
    """A lower and an upper bound on M(x).

    >>> import algoprob
    >>> prior(algoprob.load_machine("echo", max_length=6), [0, 0])
    (Fraction(9, 64), Fraction(5, 32))
    """
    return bounds(list(leaves(Process.start(machine, alphabet_size, x))))


def bounds(tree: Sequence[Leaf]) -> tuple[Fraction, Fraction]:
    found = total_mass(leaf for leaf in tree if leaf.fate == MATCHED)  # M is summed here
    undecided = total_mass(leaf for leaf in tree if leaf.fate in (TIMEOUT, TOO_LONG))
    return found, found + undecided


def total_mass(some: Iterable[Leaf]) -> Fraction:
    return sum((leaf.mass for leaf in some), Fraction(0))


def leaves(process: Process, program: tuple[Choice, ...] = (), mass: Fraction = ROOT_MASS) -> Iterator[Leaf]:
    """The leaves below a program of this mass, which has brought the machine to `process`."""
    if process.event != CHOOSE:
        yield Leaf(program, mass, process.event, process)
        return
    machine = process.machine
    room = machine.max_length - sum(machine.cost(choice) for choice in program)
    too_long = Fraction(0)
    for choice in process.menu:
        share = mass * choice.weight / machine.radix ** machine.cost(choice)  # 2^-ℓ(p), if programs are bits
        if machine.cost(choice) <= room:
            yield from leaves(process.after(choice), (*program, choice), share)
        else:
            too_long += share
    if too_long:  # one leaf stands for all the choices that do not fit
        yield Leaf(program, too_long, TOO_LONG, process)
