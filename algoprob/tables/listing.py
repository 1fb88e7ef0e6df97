"""A table of programs, in order of length. Each length has a walk of its own, so memory stays flat."""

from collections.abc import Iterator
from dataclasses import field, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from algoprob.core.report import Grid, Report
from algoprob.core.result import Tabular
from algoprob.core.workers import Workers
from algoprob.families.programs import STATUSES, with_row_break
from algoprob.families.tabulating import Tabulator
from algoprob.tables.excerpt import SHOWN_ROWS, Excerpt, summary_of
from algoprob.tables.formats import About, Columns, write_table
from algoprob.tables.plan import TablePlan
from algoprob.tables.table import separator_of

BATCH_ROWS = 1 << 15  # written at once; a choice, not tuned
ROWS_A_REPORT = 1024  # between calls of the watcher


class ProgramRow(NamedTuple):
    program: str
    length: int  # in the machine's unit
    steps: int  # until its fate was known
    fate: str  # output_limit, halted, silent or timeout
    output: str  # ends in … if the machine halted with more than the table lists
    weight: int  # how many programs it stands for, by symmetry


class ProgramTable(Tabular):
    """A table of programs. Iterating runs them. One that needs more than the length budget has no row.

    Examples
    --------
    >>> import algoprob
    >>> [row.program for row in algoprob.enumerate("literal", by="program", length=1)]
    ['data:0', 'data:1']
    """

    _plan: TablePlan = field(repr=False)
    _workers: Workers = field(repr=False, compare=False)

    @property
    def about(self) -> About:
        return self._plan.about("exact")

    def __repr__(self) -> str:
        return f"ProgramTable({self._plan.census.machine.name}, {self.about.budgets})"

    def __iter__(self) -> Iterator[ProgramRow]:
        members = self._plan.members
        longest = max((member.budget["max_length"] for member in members), default=0)
        for length in range(longest + 1):
            for member in members:
                if member.part.length <= length <= member.budget["max_length"]:
                    for number, row in enumerate(self._rows(member, length)):
                        if number % ROWS_A_REPORT == 0:  # each length takes about twice as long as the last
                            self._workers.report(2**length, 2 ** (longest + 1))
                        yield row

    def __getstate__(self) -> dict[str, Any]:
        """A watcher belongs to the process that gave it."""
        return vars(self) | {"_workers": replace(self._workers, watcher=None)}

    def excerpt(self, top: int = SHOWN_ROWS, path: str | None = None) -> Excerpt:
        """What the command prints: the `top` rows, and the `path` that it wrote the table to."""
        rows, about = list(islice(self, top)), self.about
        return Excerpt(
            about, path, [row._asdict() for row in rows], summary_of(about), Grid(ProgramRow._fields, rows)
        )

    def report(self) -> Report:
        return self.excerpt().report()

    def _json(self) -> Any:
        return self.excerpt()._json()

    def columns(self) -> Columns:
        return _as_columns(list(self))

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write every row, as `OutputTable.save` does."""
        write_table(Path(path), self.about, self._batches(), overwrite)

    def _batches(self) -> Iterator[Columns]:
        rows, more = iter(self), True
        while more:
            batch = list(islice(rows, BATCH_ROWS))
            yield _as_columns(batch)
            more = len(batch) == BATCH_ROWS

    def _rows(self, member: Tabulator, length: int) -> Iterator[ProgramRow]:
        alphabet, part = self._plan.alphabet, member.part
        mark = separator_of(alphabet)
        names = [symbol + mark for symbol in with_row_break(alphabet)]
        for choices, steps, fate, output, weight, truncated in member.endings(length - part.length):
            text = output.decode("latin-1").translate(names)
            text = text + "…" if truncated else text.removesuffix(mark)
            yield ProgramRow(part.program(choices).text, length, steps, STATUSES[fate], text, weight)


def _as_columns(rows: list[ProgramRow]) -> Columns:
    return {name: [row[place] for row in rows] for place, name in enumerate(ProgramRow._fields)}
