"""Running one program of a tree machine, with no search and no deciders."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Symbols
from algoprob.core.errors import InputError, require_range
from algoprob.families.diagram import listing
from algoprob.families.programs import STATUSES, Execution, Reader, RunRequest, with_row_break
from algoprob.search.engine import Choice, Engine
from algoprob.search.events import CHOOSE, HALTED, IO, MATCHED, MOST_STEPS, RESUME, SILENT, TIMEOUT, UNUSED
from algoprob.search.process import in_place

if TYPE_CHECKING:
    from algoprob.families.machine import Part
    from algoprob.families.tree_machine import TreeMachine

STEPS_AT_ONCE = 10_000_000  # between returns to Python, which is where Ctrl-C is noticed
# A state has room for the whole program, and a trace is held in memory. Choices, not tuned.
LONGEST_PROGRAM, LONGEST_TRACE = 20_000, 100_000


class Moment(NamedTuple):
    event: int  # CHOOSE if the program has run out
    steps: int
    output: Symbols
    state: Cells


def moments(
    machine: TreeMachine,
    engine: Engine,
    choose: Callable[[list[Choice]], Choice | None],
    max_output: int,
    given: Symbols,
    stride: int = STEPS_AT_ONCE,
    after: Moment | None = None,
) -> Iterator[Moment]:
    """Where the machine stands. Yields after each `stride` steps, and at the end.

    It starts afresh, or carries on `after` the end of an earlier run.
    """
    _, steps, earlier, state = after or Moment(CHOOSE, 0, np.zeros(0, np.int32), engine.start)
    io = IO.asking(np.zeros(0, np.int32), int(max_output), len(engine.start))._replace(given=given)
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


def run_steps(machine: TreeMachine, part: Part, reader: Reader, request: RunRequest) -> Execution:
    """A program that halts without printing more than was asked for is run to its halt."""
    alphabet, length, given, trace = request
    lines, shown, unstarted = list[str](), 0, reader.copy()
    names = with_row_break(alphabet)
    require_range("the program's length", reader.unread, 0, LONGEST_PROGRAM)
    engine = machine.engine(len(alphabet), reader.length_bound(machine))
    for now in moments(machine, engine, reader.choose, length, given, 1 if trace else STEPS_AT_ONCE):
        if trace and now.steps > len(lines):
            require_range("the number of steps to trace", now.steps, 0, LONGEST_TRACE)
            printed = "".join(f"  prints {names[place]}" for place in now.output[shown:])
            lines.append(f"step {now.steps}: {machine.describe(engine, now.state)}{printed}")
            shown = len(now.output)
    truncated = machine.was_cut_short(now.event)
    if now.event == MATCHED and not truncated and _halts_next(machine, engine, reader.copy(), now, given):
        return run_steps(machine, part, unstarted, request._replace(length=length + 1))
    fate, boxes = HALTED if truncated else now.event, machine.diagram(engine, now.state, alphabet)
    return Execution(
        now.output.tolist(),
        now.steps,
        machine.at_end_of_program if fate == CHOOSE else STATUSES[fate],
        part.program(reader.choices, listing(boxes)),
        0 if machine.in_any_order else reader.unread,
        tuple(boxes),
        tuple(lines),
        truncated,
    )


def _halts_next(machine: TreeMachine, engine: Engine, reader: Reader, now: Moment, given: Symbols) -> bool:
    """Whether the machine halts before it prints again."""
    if machine.can_halt:
        with suppress(InputError):  # what follows the symbols that were asked for need not be a program
            *_, end = moments(machine, engine, reader.choose, len(now.output) + 1, given, after=now)
            return end.event == HALTED
    return False
