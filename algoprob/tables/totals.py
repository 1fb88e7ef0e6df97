"""From tries to a table's rows.

The machine's `Census` says what a probability is: the programs' mass, or a share of all halting runs.
R replicates give sums x_r for an output and t_r for all (1 where there is no dividing). Then p = Σ x / Σ t,
and by the delta method its variance is R Σ (x_r - p t_r)² / ((R - 1) (Σ t)²).
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from algoprob.core.errors import InputError
from algoprob.families.closed_form import as_data
from algoprob.families.machine import Part
from algoprob.families.tabulating import MOST_CLASS_ROWS, MOST_TABLE_ROWS
from algoprob.search.engine import Choice
from algoprob.search.tally import OutputTrie, outputs, require_countable
from algoprob.tables.formats import About
from algoprob.tables.plan import Piece, TablePlan
from algoprob.tables.table import OutputTable, spelled

OutputClass = bytes | None  # as `Census.class_of` names it

COUNT_DIGITS, ERROR_DIGITS = 5, 2  # of the estimates for a class


@dataclass(slots=True)
class _Sum:
    """The programs for one output, or for one class of outputs."""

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

    def __init__(self, plan: TablePlan, pieces: Sequence[Piece]) -> None:
        self.plan, self.census, self.pieces = plan, plan.census, pieces
        self.sums: dict[OutputClass, _Sum] = {}
        self.wholes: list[Any] = []  # t

    def add(self, tries: Sequence[OutputTrie]) -> None:
        shares: dict[OutputClass, Any] = {}
        for key, count, mass in (*self._leaves(tries), *self._listed):
            self.sums[key].count += count
            shares[key] = shares.get(key, 0) + self.census.share(count, mass)
        self.wholes.append(whole := self.census.whole(shares.values()))
        for key, share in shares.items():
            own = self.sums[key]
            own.share += share
            own.squares += share * share
            own.products += share * whole
        _require_few(len(self.sums), self.census.has_classes)

    def _leaves(self, tries: Sequence[OutputTrie]) -> Iterator[tuple[OutputClass, Any, float]]:
        for (part, tree, *_), trie in zip(self.pieces, tries, strict=True):
            counts, masses = trie.counts.tolist(), (trie.masses / 2**part.length).tolist()
            lengths = (trie.lengths.astype(np.int64) + part.length).tolist()
            for output, node in outputs(trie).items():
                key = self.census.class_of(output, self.plan.length)
                if self._is_shortest(key, lengths[node]):
                    self._note(key, output, lengths[node], part, tree.program(trie.paths[node].tolist()))
                yield key, counts[node], masses[node]

    @cached_property
    def _listed(self) -> list[tuple[OutputClass, int, float]]:
        """The outputs that need no walk. They are exact, and so the same in every replicate."""
        found: list[tuple[OutputClass, int, float]] = []
        for member in self.plan.members:
            part = member.part
            for output, programs in member.listed():
                if self._is_shortest(output, shortest := part.length + len(programs[0])):
                    self._note(output, output, shortest, part, as_data(programs[0]))
                mass = sum(0.5 ** (part.length + len(bits)) for bits in programs)
                found.append((output, len(programs), mass))
        return found

    def _is_shortest(self, key: OutputClass, length: int) -> bool:
        return key not in self.sums or length < self.sums[key].length

    def _note(self, key: OutputClass, output: bytes, length: int, part: Part, choices: list[Choice]) -> None:
        own = self.sums.setdefault(key, _Sum(output, length, part, choices))
        own.output, own.length, own.part, own.choices = output, length, part, choices

    def table(self, about: About, classes: bool | None) -> OutputTable:
        """The likeliest outputs first, then the shortest, then in the alphabet's order.

        Unless `classes` says, a row is a class only if the outputs are too many.
        """
        exact, copies = about.sample is None, self.census.copies
        sums = {key: own for key, own in self.sums.items() if key is not None}
        sizes = [self.census.class_size(key) for key in sums]
        if classes is None:
            classes = self.census.has_classes and sum(sizes) > MOST_TABLE_ROWS
        _require_few(len(sums) if classes else sum(sizes), classes)
        whole, replicates = sum(self.wholes), len(self.wholes)
        whole_squares = sum(own * own for own in self.wholes)

        def mean(count: Any, size: int = 1) -> Any:
            return count * copies // size if exact else count * copies / (size * replicates)

        total = mean(sum(own.count for own in self.sums.values()))
        rows: list[tuple[Any, ...]] = []
        for own, size in zip(sums.values(), sizes, strict=True):
            probability, error = own.share / whole, 0.0
            if not exact:
                spread = own.squares - 2 * probability * own.products + probability**2 * whole_squares
                error = math.sqrt(max(spread, 0) * replicates / (replicates - 1)) / (whole * size)
            count, rank = mean(own.count, size), -own.share / (whole * size)
            if classes and not exact:  # further digits are noise, and would double the file
                count, error = float(f"{count:.{COUNT_DIGITS}g}"), float(f"{error:.{ERROR_DIGITS}g}")
                rank = -count / total
            example = own.output, own.part, own.choices
            images = [self.census.named_row(*example)] if classes else self.census.rows(*example)
            rows += [(rank, len(output), output, count, program, error) for output, program in images]
        rows.sort()
        ranks, _, texts, counts, programs, errors = ([row[place] for row in rows] for place in range(6))
        if exact:
            require_countable(max(counts, default=0))
        return OutputTable(
            about.alphabet,
            spelled(texts, about.alphabet),
            np.array(counts, np.int64 if exact else float),
            -np.array(ranks, float),
            about.kind,
            programs,
            None if exact else np.array(errors, float),
            msgspec.structs.replace(
                about, format=2 if classes else 1, rows=len(rows), total=total, classes=classes
            ),
        )


def _require_few(rows: int, classes: bool) -> None:
    if rows > (most := MOST_CLASS_ROWS if classes else MOST_TABLE_ROWS):
        raise InputError(f"this table has over {most:,} rows: choose a smaller --length")
