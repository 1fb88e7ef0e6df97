"""From tries to a table's rows.

For Radó's machines, a probability is a count over all halting runs. For any other it is the programs' mass.
R replicates give sums x_r for an output and t_r for all (1 where there is no dividing). Then p = Σ x / Σ t,
and by the delta method its variance is R Σ (x_r - p t_r)² / ((R - 1) (Σ t)²).
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import msgspec
import numpy as np

from algoprob.core.errors import InputError
from algoprob.families.literal import Literal
from algoprob.families.machine import Part
from algoprob.families.rado import Rado
from algoprob.search.engine import Choice
from algoprob.search.tally import Trie, outputs, require_countable
from algoprob.tables.formats import About
from algoprob.tables.plan import MOST_ROWS, Piece, Plan
from algoprob.tables.symmetry import orbit, orbit_name, orbit_size
from algoprob.tables.table import OutputTable, spelled

LONGER = b""  # stands for all outputs past the table's length; a Turing machine's output is never empty


@dataclass(slots=True)
class _Sum:
    """The programs for one output, or for one orbit."""

    output: bytes  # of the shortest
    length: int
    part: Part
    choices: list[Choice]
    count: Any = 0
    share: Any = 0  # x
    squares: float = 0  # Σ x²
    products: float = 0  # Σ x t


class Totals:
    """Adds up replicates. An exact table is one."""

    def __init__(self, plan: Plan, pieces: Sequence[Piece]) -> None:
        self.plan, self.pieces = plan, pieces
        self.rado = plan.machine if isinstance(plan.machine, Rado) else None
        self.sums: dict[bytes, _Sum] = {}
        self.wholes: list[Any] = []  # t

    def add(self, tries: Sequence[Trie]) -> None:
        shares: dict[bytes, Any] = {}
        for key, count, mass in (*self._leaves(tries), *self._literals()):
            self.sums[key].count += count
            shares[key] = shares.get(key, 0) + (count if self.rado else mass)
        self.wholes.append(whole := sum(shares.values()) if self.rado else 1)
        for key, share in shares.items():
            own = self.sums[key]
            own.share += share
            own.squares += share * share
            own.products += share * whole
        _require_few(len(self.sums))

    def _leaves(self, tries: Sequence[Trie]) -> Iterator[tuple[bytes, Any, float]]:
        for (part, tree, *_), trie in zip(self.pieces, tries, strict=True):
            counts, masses = trie.counts.tolist(), (trie.masses / 2**part.length).tolist()
            lengths = (trie.lengths.astype(np.int64) + part.length).tolist()
            for output, node in outputs(trie).items():
                key = output
                if self.rado:
                    key = orbit_name(output) if len(output) <= self.plan.length else LONGER
                if self._is_shortest(key, lengths[node]):
                    self._note(key, output, lengths[node], part, tree.program(trie.paths[node].tolist()))
                yield key, counts[node], masses[node]

    def _literals(self) -> Iterator[tuple[bytes, int, float]]:
        plan, size = self.plan, len(self.plan.alphabet)
        for part, length in product(plan.parts, range(1, plan.length + 1)):
            if not isinstance(part.machine, Literal):
                continue
            spare = plan.literal_bits - part.length - (size**length - 1).bit_length()
            for output in map(bytes, product(range(size), repeat=length)):
                programs = list(part.machine.programs(np.array(list(output), np.int32), size, spare))
                if programs:
                    if self._is_shortest(output, shortest := part.length + len(programs[0])):
                        self._note(
                            output, output, shortest, part, [Choice(f"data:{programs[0]}", programs[0], 0)]
                        )
                    yield output, len(programs), sum(0.5 ** (part.length + len(bits)) for bits in programs)

    def _is_shortest(self, key: bytes, length: int) -> bool:
        return key not in self.sums or length < self.sums[key].length

    def _note(self, key: bytes, output: bytes, length: int, part: Part, choices: list[Choice]) -> None:
        own = self.sums.setdefault(key, _Sum(output, length, part, choices))
        own.output, own.length, own.part, own.choices = output, length, part, choices

    def table(self, about: About) -> OutputTable:
        """The likeliest outputs first, then the shortest, then in the alphabet's order."""
        exact, blanks = about.sample is None, self.rado.symbols if self.rado else 1
        sums = {key: own for key, own in self.sums.items() if not (self.rado and key == LONGER)}
        sizes = [orbit_size(key, blanks) if self.rado else 1 for key in sums]
        _require_few(sum(sizes))
        whole, replicates = sum(self.wholes), len(self.wholes)
        whole_squares = sum(own * own for own in self.wholes)

        def mean(count: Any, size: int = 1) -> Any:
            return count * blanks // size if exact else count * blanks / (size * replicates)

        rows: list[tuple[Any, ...]] = []
        for own, size in zip(sums.values(), sizes, strict=True):
            probability, error = own.share / whole, 0.0
            if not exact:
                spread = own.squares - 2 * probability * own.products + probability**2 * whole_squares
                error = math.sqrt(max(spread, 0) * replicates / (replicates - 1)) / (whole * size)
            count, rank = mean(own.count, size), -own.share / (whole * size)
            if self.rado:
                images = orbit(self.rado, own.output, self.rado.text([one.name for one in own.choices]))
            else:
                images = iter([(own.output, own.part.program(own.choices).text)])
            rows += [(rank, len(output), output, count, program, error) for output, program in images]
        if exact:
            require_countable(max(_column(rows, 3), default=0))
        rows.sort()
        total = mean(sum(own.count for own in self.sums.values()))
        return OutputTable(
            about.alphabet,
            spelled(_column(rows, 2), about.alphabet),
            np.array(list(_column(rows, 3)), np.int64 if exact else float),
            -np.fromiter(_column(rows, 0), float),
            about.kind,
            list(_column(rows, 4)),
            None if exact else np.fromiter(_column(rows, 5), float),
            msgspec.structs.replace(about, rows=len(rows), total=total),
        )


def _column(rows: list[tuple[Any, ...]], place: int) -> Iterable[Any]:
    return (row[place] for row in rows)


def _require_few(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"this table has over {MOST_ROWS:,} rows: choose a smaller --length")
