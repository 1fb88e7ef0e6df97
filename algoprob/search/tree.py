"""A machine's program tree, as the arrays that the walk reads."""

import functools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells, Counts, Floats, Symbols
from algoprob.search.counts import fits, total
from algoprob.search.engine import Choice, Searchable
from algoprob.search.pooling import NO_POOLING

CACHED_TREES = 64  # enough for a union's members over many phases or budgets; a choice, not tuned


class Menus(NamedTuple):
    """Every menu's choices end to end, cheapest first in each."""

    first: Counts  # [menu]
    stop: Counts  # [menu, room]: the end of the choices that cost at most `room`
    overflow: Counts  # [menu, room]: the mass of the others, as a number of programs of the longest length
    costs: Counts  # [choice]
    actions: Counts
    weights: Counts


class Nodes(NamedTuple):
    """Programs and the states that they reached, one in each row."""

    states: Cells
    lengths: Counts
    weights: Counts  # how many programs each row stands for; Python's integers, once they are too many
    events: Counts
    paths: Cells  # the choices made, padded with 0
    outputs: Symbols  # what each printed after the target

    @property
    def size(self) -> int:
        return len(self.lengths)

    def select(self, rows: slice | NDArray[Any]) -> Self:
        parts: list[Any] = [array[rows].copy() if isinstance(rows, slice) else array[rows] for array in self]
        return type(self)(*parts)

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        return batches[0] if len(batches) == 1 else cls._make(map(np.concatenate, zip(*batches, strict=True)))


class Tree:
    """The programs of one machine for one alphabet, up to the machine's `max_length`."""

    def __init__(self, machine: Searchable, alphabet_size: int) -> None:
        self.machine, self.alphabet_size = machine, alphabet_size
        self.engine = machine.engine(alphabet_size, machine.max_length)
        self.pooling = self.engine.pooling or NO_POOLING
        menus = [self.engine.menu(number) for number in range(self.engine.menus)]
        self.choices = [choice for menu in menus for choice in menu]
        self.menus = _flatten(machine, menus)
        self.idle_pooler = self.pooling.pooler(self.menus, np.zeros(0, np.int32))  # it takes no fork
        self.widest_menu = int(np.diff(self.menus.first).max())
        self.most_overflow = int(self.menus.overflow.max(initial=1))
        cheapest = int(self.menus.costs[1:].min())  # choice 0 only resumes, and is free
        self.depth = machine.max_length // cheapest + 1  # the most choices in a program, and a 0 to end them
        lengths = np.arange(machine.max_length + 1, dtype=np.float64)
        self.masses: Floats = np.float_power(machine.radix, -lengths)  # [length]
        self.bits: Floats = lengths * math.log2(machine.radix)  # [length]
        self.first_steps: Floats = np.exp2(np.ceil(self.bits) - self.bits)  # [length]: see timing.py

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker builds the tree from the machine, since an engine does not pickle."""
        return program_tree, (self.machine, self.alphabet_size)

    def nodes(self, count: int, output_length: int = 0, state_length: int | None = None) -> Nodes:
        """Blank rows."""
        states = np.zeros((count, state_length or len(self.engine.start)), np.int32)
        lengths, weights, events = np.zeros((3, count), np.int64)
        paths, outputs = np.zeros((count, self.depth), np.int32), np.zeros((count, output_length), np.int32)
        return Nodes(states, lengths, weights, events, paths, outputs)

    def root(self, output_length: int = 0, count: int = 1) -> Nodes:
        """The empty program."""
        root = self.nodes(count, output_length)
        root.states[:], root.weights[:] = self.engine.start, 1
        return root

    def merged(self, nodes: Nodes) -> Nodes:
        """One node for each set that will behave alike, with their total weight and the first one's path."""
        if self.engine.canonical is None or not nodes.size:
            return nodes
        self.engine.canonical(self.engine.layout, nodes.states)
        used = nodes.states[:, nodes.states.any(axis=0)]
        keys = np.column_stack([nodes.lengths.astype(np.int32), used, nodes.outputs])
        # Seen as one string of bytes, a row sorts far faster than it does by `axis=0`.
        rows = np.ascontiguousarray(keys).view(f"V{keys.itemsize * keys.shape[1]}").ravel()
        _, first, group = np.unique(rows, return_index=True, return_inverse=True)
        weights = np.zeros(len(first), np.int64 if fits(total(nodes.weights)) else object)
        np.add.at(weights, group, nodes.weights.astype(weights.dtype))
        return nodes.select(first)._replace(weights=weights)

    def program(self, path: Iterable[int]) -> list[Choice]:
        """The choices that a row of `Nodes.paths` stands for."""
        return [self.choices[choice] for choice in path if choice]


def program_tree(machine: Searchable, alphabet_size: int) -> Tree:
    """The tree, built once however many short searches ask for it."""
    return _cached_tree(ByFields(machine), alphabet_size)


class ByFields:
    """Makes a machine hashable, which its tables of codes are not."""

    def __init__(self, machine: Searchable) -> None:
        self.machine, self.key = machine, (type(machine), msgspec.json.encode(machine))

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByFields) and self.key == other.key


@functools.lru_cache(maxsize=CACHED_TREES)
def _cached_tree(fields: ByFields, alphabet_size: int) -> Tree:
    return Tree(fields.machine, alphabet_size)


def _flatten(machine: Searchable, menus: list[list[Choice]]) -> Menus:
    rows = [(machine.cost(choice), choice.action, choice.weight) for menu in menus for choice in menu]
    costs, actions, weights = np.array(rows, np.int64).T.copy()
    first = np.cumsum([0, *map(len, menus)])
    rooms = np.arange(machine.max_length + 1)
    stop, overflow = np.zeros((2, len(menus), len(rooms)), np.int64)
    for number in range(len(menus)):
        own = slice(first[number], first[number + 1])
        stop[number] = first[number] + np.searchsorted(costs[own], rooms, side="right")
        # Of the radix^room strings of length `room`, count those that no choice of at most that cost starts.
        # Each one that is left over at one length makes `radix` strings at the next.
        unspent = 1
        for room in range(min(int(costs[own].max()), len(rooms))):
            unspent -= int(weights[own][costs[own] == room].sum())
            overflow[number, room] = unspent
            unspent *= machine.radix
    return Menus(first, stop, overflow, costs, actions, weights)
