"""Programs as text and as code: reading them, running them and listing them."""

import copy
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Counts, Symbols
from algoprob.core.errors import InputError
from algoprob.core.predictor import Explanation
from algoprob.core.program import Program
from algoprob.core.workers import Workers
from algoprob.families.machine import Machine, Part, TreeMachine
from algoprob.search.engine import Choice, Engine, Node
from algoprob.search.events import (
    CHOOSE,
    IO,
    MATCHED,
    MOST_STEPS,
    RESUME,
    SILENT,
    TIMEOUT,
    UNUSED,
)
from algoprob.search.predictor import ProgramPrior
from algoprob.search.process import in_place
from algoprob.search.tree import program_tree

LONGEST_CHOICE = 48  # bits that a name in a program's text may stand for
STRIDE = 10_000_000  # steps between returns to Python, which is where Ctrl-C is noticed


class Reader:
    """Hands a program to a machine one choice at a time. The program is bits, or the names of its choices."""

    def __init__(self, text: str, machine: Machine) -> None:
        words = machine.words(re.sub(r"#.*", "", text))
        self.bits = "".join(words) if machine.unit == "bits" and not "".join(words).strip("01") else None
        self.names = [] if self.bits is not None else [name for word in words for name in _single_bits(word)]
        self.place, self.in_any_order = 0, machine.in_any_order
        self.choices: list[Choice] = []

    @property
    def unread(self) -> int:
        return len(self.bits or self.names) - self.place

    def copy(self) -> "Reader":
        """One that reads on from the same place by itself."""
        twin = copy.copy(self)
        twin.choices = list(self.choices)
        return twin

    def length_bound(self, machine: Machine) -> int:
        return self.unread * (LONGEST_CHOICE if self.bits is None and machine.unit == "bits" else 1)

    def choose(self, menu: Sequence[Choice]) -> Choice | None:
        """The next choice, or None if the program has run out."""
        if self.bits is not None:
            choice = next((one for one in menu if self.bits.startswith(one.codeword, self.place)), None)
            self.place += len(choice.codeword) if choice else 0
        elif self.in_any_order:
            choice = next((one for one in menu if one.name in self.names), None)
            self.place += 1
            if choice is None:
                raise InputError("the table writes a symbol that it has no column for")
        elif self.unread:
            name = self.names[self.place]
            choice = next((one for one in menu if one.name.lower() == name.lower()), None)
            self.place += 1
            if choice is None:
                options = [one.name for one in menu if one.action != UNUSED]
                listed = " ".join(options if len(options) <= 24 else [*options[:12], "…", *options[-12:]])
                raise InputError(
                    f"item {self.place} of the program is {name!r}, where the machine takes: {listed}"
                )
        else:
            choice = None
        if choice:
            self.choices.append(choice)
        return choice

    def member(self, machine: Machine) -> Part | None:
        """Read the start of a union's program, which picks the member that runs the rest."""
        parts, level = machine.parts(), 0
        while len(parts[0].prefix) > level:
            menu = list(dict.fromkeys(part.prefix[level] for part in parts))
            if self.choose(menu) is None:
                return None
            parts, level = [part for part in parts if part.prefix[level] == self.choices[-1]], level + 1
        self.choices.clear()
        if level:  # the member may cut its text into names in its own way
            rest = parts[0].machine.words(" ".join(self.names[self.place :]))
            self.names[self.place :] = rest
        return parts[0]


def _single_bits(word: str) -> list[str]:
    return [f"data:{bit}" for bit in word[5:]] if word.startswith("data:") else [word]


class Moment(NamedTuple):
    event: int  # CHOOSE if the program has run out
    steps: int
    output: Symbols
    state: Cells


def execute(
    machine: TreeMachine,
    engine: Engine,
    choose: Callable[[list[Choice]], Choice | None],
    max_output: int,
    given: Symbols,
    stride: int = STRIDE,
    after: Moment | None = None,
) -> Iterator[Moment]:
    """Run one program, with no deciders. Yields after each `stride` steps, and at the end.

    It starts afresh, or carries on `after` the end of an earlier run.
    """
    _, steps, earlier, state = after or Moment(CHOOSE, 0, np.zeros(0, np.int32), engine.start)
    io = IO.asking(np.zeros(0, np.int32), max_output, len(engine.start))._replace(given=given)
    states, output, printed = state[np.newaxis].copy(), io.output, len(earlier)
    output[:printed] = earlier
    kernel, action = in_place(engine), RESUME
    pause = steps + stride

    def budget() -> int:
        return min(machine.max_steps + machine.steps_per_symbol * printed, MOST_STEPS)

    while True:
        limit, event = min(pause, budget()), SILENT
        if action != UNUSED:
            event, menu, printed, steps = kernel(engine.layout, io, states, action, limit)
        going = steps < budget() and (event == CHOOSE or (event == TIMEOUT and steps == limit))
        if going and steps == pause:
            yield Moment(event, steps, output[:printed], states[0])
            pause += stride
        choice = choose(engine.menu(menu)) if going and event == CHOOSE else None
        if not going or (event == CHOOSE and choice is None):
            break
        action = choice.action if choice else RESUME
    if steps >= budget() and (event == CHOOSE or (event == MATCHED and machine.timeout_first)):
        event = TIMEOUT
    yield Moment(event, steps, output[:printed], states[0])


def witness(
    part: Part, choices: list[Choice], alphabet: Sequence[str], printed: int, given: Symbols
) -> Program:
    """The program made of `choices`, listed as it stands once it has printed so many symbols."""
    machine = part.machine
    assert isinstance(machine, TreeMachine)
    engine, rest = machine.engine(len(alphabet), machine.max_length), iter(choices)
    *_, end = execute(machine, engine, lambda _: next(rest, None), printed, given)
    return part.program(choices, listing(machine.flowchart(engine, end.state, alphabet)))


def program_prior(
    part: Part, alphabet_size: int, workers: Workers, step_limits: Counts | None = None
) -> ProgramPrior:
    """The predictor that searches this member's tree."""
    assert isinstance(part.machine, TreeMachine)
    return ProgramPrior(
        program_tree(part.machine, alphabet_size), workers, partial(_explanation, part), step_limits
    )


def _explanation(part: Part, choices: list[Choice], length: int, printed: int) -> Explanation:
    program = partial(witness, part, choices, printed=printed, given=np.zeros(0, np.int32))
    return Explanation(part.length + part.machine.bits(length), program)


def listing(nodes: Sequence[Node]) -> list[str]:
    """A line for each node, with the edges that the program has set."""
    lines = []
    for number, node in enumerate(nodes):
        edges = [
            f"{'if ' + label + ' ' if label else ''}go to {target}" if target is not None else f"if {label}"
            for label, target in node.edges.items()
            if label.endswith(": halt") or (target is not None and (label or target != number + 1))
        ]
        lines.append(f"{number}: {node.label}" + ("; " + ", ".join(edges) if edges else ""))
    return lines
