"""One program, run a choice at a time from plain Python."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from algoprob.core.arrays import Cells
from algoprob.core.compiling import UNBOUND, specialised
from algoprob.search.engine import Choice, Engine, Searchable
from algoprob.search.events import IO, REFUTED, RESUME, SILENT, UNUSED, Outcome, RunFunction

run: RunFunction = UNBOUND  # `specialised` binds this to a family's function


@dataclass(frozen=True)
class Process:
    """A machine that has stopped: at a fate, or with the event CHOOSE because it needs more program."""

    machine: Searchable
    engine: Engine
    io: IO
    state: Cells
    event: int = SILENT
    detail: int = 0  # for CHOOSE, the number of the menu; for REFUTED, the wrong symbol
    printed: int = 0  # symbols, without a wrong one
    steps: int = 0

    @classmethod
    def start(cls, machine: Searchable, alphabet_size: int, x: Sequence[int], free_symbols: int = 0) -> Self:
        """The machine before it has read anything. It is to print x, and then any `free_symbols` more."""
        engine = machine.engine(alphabet_size, machine.max_length)
        io = IO.asking(np.array(x, np.int32), free_symbols, len(engine.start))
        io = io._replace(steps_per_symbol=machine.steps_per_symbol, deciding=True)
        return cls(machine, engine, io, engine.start).after(Choice("", "", RESUME))

    @property
    def menu(self) -> list[Choice]:
        return self.engine.menu(self.detail)

    @property
    def output(self) -> list[int]:
        """What it has printed, with the wrong symbol if there was one."""
        right: list[int] = self.io.output[: self.printed].tolist()
        return [*right, self.detail] if self.event == REFUTED else right

    def after(self, choice: Choice) -> Self:
        """A copy that has read this choice, and has run on until it stopped again."""
        if choice.action == UNUSED:
            return replace(self, event=SILENT)
        io, states = self.io._replace(output=self.io.output.copy()), self.state[np.newaxis].copy()
        outcome = in_place(self.engine)(self.engine.layout, io, states, choice.action, self.machine.max_steps)
        return type(self)(self.machine, self.engine, io, states[0], *map(int, outcome))


def in_place(engine: Engine) -> Callable[[Any, IO, Cells, int, int], Outcome]:
    """The family's `run` as a kernel that Python can call. It changes the state in row 0."""
    kernel: Callable[..., Outcome] = specialised(_run_in_place, run=engine.run)
    return kernel


def _run_in_place(layout: Any, io: IO, states: Cells, action: int, max_steps: int) -> Outcome:
    return run(layout, io, states, 0, 0, action, max_steps, 0)
