"""A table of programs, in order of length. Each length has a walk of its own, so memory stays flat."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from algoprob.core.workers import Workers
from algoprob.families.literal import Literal
from algoprob.families.machine import Part, TreeMachine
from algoprob.search.engine import Choice
from algoprob.search.events import HALTED, MATCHED, PRINTED, SILENT, STEPS, TIMEOUT
from algoprob.search.tree import program_tree
from algoprob.search.walk import Walk
from algoprob.tables.formats import About, Columns, write_table
from algoprob.tables.plan import Plan
from algoprob.tables.table import spelled
from algoprob.verbs.run import STATUSES

BATCH_ROWS = 1 << 15


class ProgramRow(NamedTuple):
    program: str
    length: int  # in the machine's unit
    steps: int  # until its fate was known
    fate: str  # output_limit, halted, silent or timeout
    output: str
    weight: int  # how many programs it stands for, by symmetry


@dataclass(frozen=True)
class ProgramTable:
    """Iterating runs the programs. One that needs more than the length budget has no row."""

    _plan: Plan = field(repr=False)
    _workers: Workers = field(repr=False)

    @property
    def about(self) -> About:
        return self._plan.about("exact")

    def __repr__(self) -> str:
        return f"ProgramTable({self._plan.machine.name}, {self.about.budgets})"

    def __iter__(self) -> Iterator[ProgramRow]:
        plan = self._plan
        longest = max(map(plan.longest, plan.parts), default=0)
        for length in range(longest + 1):
            for part in plan.parts:
                if part.length <= length <= plan.longest(part):
                    rows = self._literals if isinstance(part.machine, Literal) else self._leaves
                    for number, row in enumerate(rows(part, length - part.length)):
                        if number % 1024 == 0:  # each length takes about twice as long as the last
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

    def _leaves(self, part: Part, length: int) -> Iterator[ProgramRow]:
        plan, member = self._plan, part.machine
        assert isinstance(member, TreeMachine)
        tree = program_tree(member.within(length), len(plan.alphabet))
        for batch in Walk(
            tree, tree.root(plan.length), plan.question(plan.length, MATCHED, HALTED, SILENT, TIMEOUT)
        ):
            own = batch.select(batch.lengths == length)
            printed = zip(own.outputs.astype("u1"), own.states[:, PRINTED].tolist(), strict=True)
            texts = spelled((output[:size].tobytes() for output, size in printed), plan.alphabet)
            numbers = (own.paths, own.states[:, STEPS], own.events, own.weights)
            for text, path, steps, event, weight in zip(
                texts, *(one.tolist() for one in numbers), strict=True
            ):
                program = part.program(tree.program(path)).text
                yield ProgramRow(program, part.length + length, steps, STATUSES[event], text, weight)

    def _literals(self, part: Part, length: int) -> Iterator[ProgramRow]:
        """The programs that print the last symbol on their last bit."""
        plan, member, size = self._plan, part.machine, len(self._plan.alphabet)
        assert isinstance(member, Literal)
        shortest = (size**plan.length - 1).bit_length()
        for symbols in product(range(size), repeat=plan.length) if length >= shortest else ():
            for bits in member.programs(np.array(symbols, np.int32), size, length - shortest):
                if len(bits) == length:
                    program = part.program([Choice(f"data:{bits}", bits, 0)])
                    (text,) = spelled([bytes(symbols)], plan.alphabet)
                    yield ProgramRow(program.text, program.length, plan.length, STATUSES[MATCHED], text, 1)
