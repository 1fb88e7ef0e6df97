"""The recurrence machine, whose programs are formulas. algoprob/formulas has their language and their search.

A variant is a choice of operators and of their codes; docs/formulas.md lists them.
"""

import functools
import tomllib
from importlib.resources import files
from typing import Self

import msgspec

from algoprob.core.errors import require_range
from algoprob.core.workers import Workers
from algoprob.families.machine import Machine, Part
from algoprob.families.programs import Execution, Reader, RunRequest
from algoprob.formulas.decoding import run_program
from algoprob.formulas.evidence import formula_evidence
from algoprob.formulas.grammar import START, Grammar, NumberCode
from algoprob.formulas.predictor import RecurrenceFinder
from algoprob.search.evidence import Evidence, Task

LARGEST_BANK = 4_000_000  # formulas, which take up to 2 GB
LARGEST_ATLAS = 64_000_000  # formulas, which take about 8 GB to index


def _shipped_codes() -> dict[str, str | int]:
    shipped = files("algoprob.machines") / "recurrence.toml"
    return dict(tomllib.loads(shipped.read_text(encoding="utf-8"))["codes"])


class Recurrence(Machine, frozen=True, kw_only=True, tag="recurrence", dict=True):
    """`codes` picks the operators. A file that has none gets those of the shipped `recurrence`."""

    formulas: int = 200_000  # how many with different values to enumerate
    indexed: int = 0  # how many in n alone to enumerate once, and to look sequences up in
    number_code: NumberCode = "gamma"  # for the numbers in a formula
    codes: dict[str, str | int] = msgspec.field(default_factory=_shipped_codes)
    contexts: dict[str, dict[str, str | int]] = {}  # codes that hold for one operand of an operator
    library: str = ""  # subprograms, a line for each

    exhaustive = False  # finders propose formulas, and prove nothing about the rest

    def __post_init__(self) -> None:
        require_range("formulas", self.formulas, 0, LARGEST_BANK)
        require_range("indexed", self.indexed, 0, LARGEST_ATLAS)
        self.grammar.table(START)  # checks the codes

    @functools.cached_property
    def grammar(self) -> Grammar:
        return Grammar(self.codes, self.name, self.contexts, self.library, self.number_code)

    def __deepcopy__(self, memo: object) -> Self:
        """It never changes, and its grammar is dear to make again."""
        return self

    def check(self, alphabet_size: int) -> None:
        self.grammar.check()
        self.code_tables(self.name)

    def code_tables(self, name: str) -> dict[str, dict[str, str]]:
        in_contexts = {f"{name}, at {context}": self.grammar.table(context) for context in self.contexts}
        return {name: self.grammar.codewords} | in_contexts

    def for_numbers(self) -> Self:
        return self

    def execute(self, part: Part, reader: Reader, request: RunRequest) -> Execution:
        """A term takes one step. With no alphabet, the terms are whole numbers."""
        ran = run_program(self.grammar, reader.bits or reader.names, request.length, request.alphabet)
        return Execution(ran.output, len(ran.output), ran.status, ran.program, ran.unread)

    def evidence(self, part: Part, task: Task, halting: bool = False) -> Evidence:
        return formula_evidence(self, task.data)

    def predictor(self, part: Part, alphabet_size: int, workers: Workers) -> RecurrenceFinder:
        return RecurrenceFinder(alphabet_size, self)
