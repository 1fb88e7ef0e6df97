"""A table of programs, in order of length. Each length has a walk of its own, so memory stays flat."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from algoprob.core.workers import Workers
from algoprob.families.programs import STATUSES
from algoprob.families.tabulating import Tabulator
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


@dataclass(frozen=True)
class ProgramTable:
    """Iterating runs the programs. One that needs more than the length budget has no row."""

    _plan: TablePlan = field(repr=False)
    _workers: Workers = field(repr=False)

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

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        write_table(Path(path), self.about, self._batches(), overwrite)

    def _batches(self) -> Iterator[Columns]:
        rows, more = iter(self), True
        while more:
            batch = list(islice(rows, BATCH_ROWS))
            yield {name: [row[place] for row in batch] for place, name in enumerate(ProgramRow._fields)}
            more = len(batch) == BATCH_ROWS

    def _rows(self, member: Tabulator, length: int) -> Iterator[ProgramRow]:
        alphabet, part = self._plan.alphabet, member.part
        mark = separator_of(alphabet)
        names = [symbol + mark for symbol in alphabet]
        for choices, steps, fate, output, weight, truncated in member.endings(length - part.length):
            text = output.decode("latin-1").translate(names)
            text = text + "…" if truncated else text.removesuffix(mark)
            yield ProgramRow(part.program(choices).text, length, steps, STATUSES[fate], text, weight)
