"""How a table counts Radó's machines.

A probability is an output's count over that of all halting runs, and a run is a whole table on one blank.
The walk runs far fewer: it reads only the entries that are used, on one blank, and one machine of each mirror
pair. So a leaf counts for every way to fill its unread entries, and outputs are added up by orbit.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from algoprob.core.errors import InputError
from algoprob.families.census import Census
from algoprob.families.rado import lanes, sweep
from algoprob.families.rado.spread import spread_sample
from algoprob.families.rado.symmetry import ROW_BREAK, orbit, orbit_name, orbit_size, program_for
from algoprob.families.tape import MOST_TAPE_CELLS
from algoprob.search.events import HALTED, MATCHED

if TYPE_CHECKING:
    import threading

    from algoprob.families.machine import Part
    from algoprob.families.rado.machine import Rado
    from algoprob.search.engine import Choice
    from algoprob.search.tree import Nodes, Tree

WIDEST_TAPE = 2 * MOST_TAPE_CELLS + 1


@dataclass(frozen=True)
class RadoCensus(Census):
    machine: Rado

    kind = "exact"
    halting_fates = (HALTED, MATCHED)  # MATCHED has halted with a longer output, and counts in the total

    @property
    def copies(self) -> int:
        return self.machine.symbols  # one for each blank

    def worth(self, max_length: int, exact: bool) -> list[int]:
        machine = self.machine
        tables = machine.radix**machine.entries
        if exact and machine.symbols * tables > np.iinfo(np.int64).max:
            raise InputError(
                f"{machine.states} states and {machine.symbols} symbols make "
                f"{tables:.1e} machines, too many to count: estimate with --sample N"
            )
        return [machine.radix ** (machine.entries - length) for length in range(max_length + 1)]

    def _swept(self, tree: Tree, roots: Nodes, side: int) -> Iterator[Nodes]:
        """The sweep serves whole tables of two symbols, on a tape or in a small box."""
        machine = self.machine
        whole_tables = machine.normal_form and tree.machine.max_length == machine.entries
        fits = machine.symbols == 2 and whole_tables and side <= lanes.LONGEST_SIDE
        return sweep.stand_ins(tree, roots, side) if fits else iter([roots])

    def share(self, count: Any, mass: float) -> Any:
        return count

    def whole(self, shares: Iterable[Any]) -> Any:
        return sum(shares)

    def class_size(self, name: bytes) -> int:
        return orbit_size(name, self.machine.symbols, self.machine.dimensions)

    def rows(self, output: bytes, part: Part, choices: Sequence[Choice]) -> Iterator[tuple[bytes, str]]:
        table = self.machine.text([choice.name for choice in choices])
        return orbit(self._written(output), table, self.machine.dimensions)

    def _written(self, output: bytes) -> bytes:
        return output.replace(bytes([self.machine.symbols]), ROW_BREAK)


class LineCensus(RadoCensus):
    has_classes = True

    @property
    def lengths(self) -> tuple[int, int]:
        return min(self.machine.max_steps, WIDEST_TAPE), WIDEST_TAPE

    def stand_ins(self, tree: Tree, roots: Nodes) -> Iterator[Nodes]:
        return self._swept(tree, roots, 0)

    def class_of(self, output: bytes, length: int) -> bytes | None:
        return orbit_name(output) if len(output) <= length else None

    def spread_sample(
        self, tree: Tree, length: int, size: int, key: int, stop: threading.Event | None
    ) -> Nodes:
        return spread_sample(tree, length, size, key, stop)

    def named_row(self, output: bytes, part: Part, choices: Sequence[Choice]) -> tuple[bytes, str]:
        name = orbit_name(output)
        return name, program_for(name, output, self.machine.text([choice.name for choice in choices]))


class GridCensus(RadoCensus):
    """A table's length is the side of the box. Runs that leave it are dropped, even from the total."""

    marks = 1  # between rows

    @property
    def lengths(self) -> tuple[int, int]:
        return min(self.machine.side, lanes.LONGEST_SIDE), self.machine.side

    def up_to(self, length: int, alphabet: Sequence[str]) -> Self:
        if any(len(symbol) > 1 or symbol == "/" for symbol in alphabet):
            raise InputError(
                "a table of pictures joins rows by /, so its symbols must be other single characters"
            )
        return type(self)(self.machine.with_fields(side=length))

    def most_symbols(self, length: int) -> int:
        return length * (length + 1) - 1

    def stand_ins(self, tree: Tree, roots: Nodes) -> Iterator[Nodes]:
        return self._swept(tree, roots, self.machine.side)

    def class_of(self, output: bytes, length: int) -> bytes | None:
        return orbit_name(self._written(output), 2)
