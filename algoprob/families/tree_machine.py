"""Machines that read their program one choice at a time, so that their programs form a tree.

A family says how to run one step of that. This base hands it to the search, which does all the rest.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, ClassVar, Self

import msgspec

from algoprob.core.arrays import Cells, Counts, Symbols
from algoprob.core.budget import LARGEST_STEP_BUDGET, LONGEST_SEARCH
from algoprob.core.codes import prefix_code, unused_codewords
from algoprob.core.errors import InputError, as_whole, require_range
from algoprob.core.predictor import Predictor
from algoprob.core.program import Program
from algoprob.core.running_ahead import RunningAhead
from algoprob.core.workers import Workers
from algoprob.families.diagram import Box, listing
from algoprob.families.machine import MOST_OUTPUT_SYMBOLS, Halting, Limits, Machine, Part
from algoprob.families.programs import NO_SYMBOLS, Execution, Reader, RunRequest
from algoprob.families.speed_prior import in_phase, phase_bounds
from algoprob.families.stepping import moments, run_steps
from algoprob.families.tabulating import USUAL_BITS, TableRequest, Tabulator, TreeTabulator
from algoprob.search.drawing import Drawing, tree_drawer
from algoprob.search.draws import Drawer
from algoprob.search.engine import Choice, Engine, Node
from algoprob.search.events import HALTED, MATCHED, RESUME, SILENT, UNUSED
from algoprob.search.evidence import Evidence, Sum, Task, searched_evidence
from algoprob.search.ledger import exact_mass
from algoprob.search.predictor import ProgramPrior
from algoprob.search.shards import search
from algoprob.search.tree import program_tree
from algoprob.search.walk import Question

# These are choices, not tuned.
MOST_STEPS_PER_SYMBOL = 10_000
BITS_PER_DOUBLING = 3  # a search that deepens doubles its steps after so many more bits
MOST_DRAWN_BITS, MOST_DRAWN_INSTRUCTIONS = 512, 4096  # of a sample's program, where the user names no limit


class TreeMachine(Machine, frozen=True, kw_only=True):
    """A machine whose programs are searched.

    A new family is a subclass with a `tag`, any fields of its own, and a method `build`.

    Parameters
    ----------
    max_length
        The longest program that a search runs, in the machine's unit.
    max_steps, steps_per_symbol
        A program may run `max_steps`, and `steps_per_symbol` more for each symbol that it has printed.

    Examples
    --------
    >>> import algoprob
    >>> algoprob.load_machine("echo", max_length=20).max_length
    20
    """

    max_length: int = 24
    max_steps: int = 1000
    steps_per_symbol: int = 0

    timeout_first: ClassVar[bool] = False  # whether a run that ends its output on its last step has timed out

    def __post_init__(self) -> None:
        if not isinstance(self.max_length, int) or not isinstance(self.max_steps, int):
            raise InputError("max_length and max_steps must be whole numbers")
        require_range("max_length", self.max_length, 0, LONGEST_SEARCH)
        require_range("max_steps", self.max_steps, 1, LARGEST_STEP_BUDGET)
        require_range("steps_per_symbol", self.steps_per_symbol, 0, MOST_STEPS_PER_SYMBOL)

    # What a family supplies

    def build(self, alphabet_size: int, max_length: int) -> Engine:
        """Make the machine ready to run. docs/extending.md has a whole example.

        Parameters
        ----------
        alphabet_size
            It is to print the symbols from 0 to this number less 1.
        max_length
            Its states need room only for programs up to this length.
        """
        raise self.unable("cannot run a program: its family must define `build`")

    def flowchart(self, engine: Engine, state: Cells, alphabet: Sequence[str]) -> list[Node]:
        """The program that `state` has read so far. Control enters at node 0."""
        return []

    def diagram(self, engine: Engine, state: Cells, alphabet: Sequence[str]) -> list[Box]:
        """The same as boxes. A family whose arrows do something overrides this, and not `flowchart`."""
        return [Box.of(node) for node in self.flowchart(engine, state, alphabet)]

    def describe(self, engine: Engine, state: Cells) -> str:
        """Where a machine stands after a step, for traces."""
        return ""

    # What the search needs

    def engine(self, alphabet_size: int, max_length: int) -> Engine:
        """What `build` gives, with menu 0 added, and every menu complete and cheapest first."""
        if alphabet_size > MOST_OUTPUT_SYMBOLS:
            raise InputError(f"a machine prints at most {MOST_OUTPUT_SYMBOLS} symbols, not {alphabet_size:,}")
        engine = self.build(alphabet_size, max_length)

        def menu(number: int) -> list[Choice]:
            if number == 0:
                return [Choice("", "", RESUME)]
            choices = engine.menu(number)
            if self.unit == "bits":
                unused = unused_codewords(choice.codeword for choice in choices)
                choices = choices + [Choice(f"unused:{word}", word, UNUSED) for word in unused]
            return sorted(choices, key=self.cost)

        return engine._replace(menu=menu)

    def cost(self, choice: Choice) -> int:
        """What a `choice` adds to a program's length."""
        return len(choice.codeword) if self.unit == "bits" else int(choice.action != RESUME)

    def was_cut_short(self, fate: int) -> bool:
        """Whether a run with this `fate` has halted, with more output than was asked for.

        A machine that is not monotone has no output until it halts.
        """
        return fate == MATCHED and not self.monotone

    def one_tree(self) -> "TreeMachine":
        return self if self.monotone else super().one_tree()

    def code_tables(self, name: str) -> dict[str, dict[str, str]]:
        """The field `codes` if the family has one, and else the first menu."""
        if codes := getattr(self, "codes", None):
            return {name: prefix_code(codes)}
        return {name: {choice.name: choice.codeword for choice in self.build(2, self.max_length).menu(1)}}

    def check(self, alphabet_size: int) -> None:
        self.engine(self.alphabet_size or alphabet_size, self.max_length)

    # Budgets

    @property
    def limits(self) -> Limits:
        return Limits(self.max_length, self.max_steps, self.steps_per_symbol)

    def within(self, max_length: int | None = None, max_steps: int | None = None) -> Self:
        max_length, max_steps = as_whole("max_length", max_length), as_whole("max_steps", max_steps)
        # A step budget that the user names is the whole budget.
        steps = {} if max_steps is None else {"max_steps": max_steps, "steps_per_symbol": 0}
        length = {} if max_length is None else {"max_length": max_length}
        return self.with_fields(**steps, **length)

    def within_bits(self, bits: float) -> Self:
        return self.within(min(self.max_length, int(bits / self.bits(1))))

    def deepened(self, extra_length: int, more_steps: bool) -> Self:
        doublings = max(int(self.bits(extra_length)) // BITS_PER_DOUBLING, 0) if more_steps else 0
        return self.with_fields(
            max_length=min(max(self.max_length + extra_length, 0), LONGEST_SEARCH),
            max_steps=min(self.max_steps << doublings, LARGEST_STEP_BUDGET),
        )

    def with_fields(self, **fields: Any) -> Self:
        """A copy with other `fields`, checked as a new machine is."""
        return type(self)(**(msgspec.structs.asdict(self) | fields))

    # What it can do

    def execute(self, part: Part, reader: Reader, request: RunRequest) -> Execution:
        return run_steps(self, part, reader, request)

    def evidence(self, part: Part, task: Task, halting: bool = False) -> Evidence:
        if not self.monotone:
            raise self.unable("gives no bounds. Use its table with --method ctm or bdm")
        return searched_evidence(part, program_tree(self, task.alphabet_size), task, halting)

    def witness(
        self, part: Part, choices: Sequence[Choice], alphabet: Sequence[str], printed: int, given: Symbols
    ) -> Program:
        engine, rest = self.engine(len(alphabet), self.max_length), iter(choices)
        *_, end = moments(self, engine, lambda _: next(rest, None), printed, given)
        return part.program(choices, listing(self.diagram(engine, end.state, alphabet)))

    def speed_phases(self, part: Part, task: Task, extra_bits: int | None) -> Iterator[Sum]:
        return phase_bounds(self, part, task, extra_bits)

    def halting(self, alphabet_size: int, output_length: int, workers: Workers) -> Halting:
        """The programs seen to halt are the lower bound. The upper one is all that were not proved silent."""
        if not self.monotone:
            return super().halting(alphabet_size, output_length, workers)
        tree, question = program_tree(self, alphabet_size), Question(NO_SYMBOLS, output_length)
        counts = search(tree, tree.root(output_length), question, workers).ledger.counts.sum(axis=0)
        halted, silent = exact_mass(counts[HALTED], self.radix), exact_mass(counts[SILENT], self.radix)
        return Halting(halted, 1 - silent, int(counts[HALTED].sum()))

    def predictor(self, part: Part, alphabet_size: int, workers: Workers) -> Predictor:
        return self._prior(part, alphabet_size, workers, None)

    def phase_predictor(self, part: Part, alphabet_size: int, workers: Workers, phase: int) -> Predictor:
        machine, step_limits = in_phase(self, phase, self.max_length)
        return machine._prior(part._replace(machine=machine), alphabet_size, workers, step_limits)

    def _prior(
        self, part: Part, alphabet_size: int, workers: Workers, step_limits: Counts | None
    ) -> Predictor:
        if not self.monotone:
            raise self.unable("does not predict")
        tree, witness = program_tree(self, alphabet_size), partial(self.witness, part, given=NO_SYMBOLS)
        return RunningAhead(ProgramPrior(tree, workers, witness, part.length, step_limits))

    def drawer(self, alphabet_size: int, length: int, limited: bool) -> Drawer:
        if not self.monotone:
            raise self.unable("has no prior to sample")
        max_length = self.max_length if limited else self._longest_drawn()
        separator = "" if self.unit == "bits" else self.separator
        return tree_drawer(self, alphabet_size, length, max_length, separator, self._own_drawing())

    def _own_drawing(self) -> Drawing | None:
        return None

    def _longest_drawn(self) -> int:
        if self.unit == "bits":
            return MOST_DRAWN_BITS
        if self.steps_per_symbol:
            return MOST_DRAWN_INSTRUCTIONS
        return min(self.max_steps + 1, MOST_DRAWN_INSTRUCTIONS)  # each instruction that is read takes a step

    def tabulator(self, part: Part, request: TableRequest) -> Tabulator:
        machine = self if request.names_length else self.within_bits(USUAL_BITS)
        return TreeTabulator(part._replace(machine=machine), request, machine)
