"""The contract between a machine family and the search.

A machine's state is one row of int32 cells, which starts with the cells named here. A family supplies

    run(layout, io, states, row, child, action, max_steps, room) -> (event, detail, printed, steps)

which takes the state in `states[row]`, applies the `action` of one choice, and runs to the next event.
A step prints at most one symbol, which the bounds on running time rely on.
It leaves the new state in `states[child]` and keeps `states[row]` as it was, unless they are one row.
When they differ, a state that nobody will read need not be stored: that is after any event but MATCHED
and CHOOSE, and after CHOOSE if there is no `room` left in the length budget.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from algoprob.core.arrays import Cells, Symbols
from algoprob.core.compiling import inline, unsigned

PRINTED, STEPS, MENU, HEADER = range(4)

# The fates of a program.
MATCHED = 0  # printed as many symbols as were asked for
REFUTED = 1  # printed a wrong symbol, which is the detail
HALTED = 2
SILENT = 3  # proved never to print or halt
TIMEOUT = 4  # undecided: out of steps or tape
TOO_LONG = 5  # undecided: needs more program than the budget allows
FATES = ("matched", "refuted", "halted", "silent", "timeout", "too_long")

CHOOSE = 6  # needs a choice from the menu whose number is the detail
POOLED = 7  # as CHOOSE, where the output's length, the room and the detail settle all that can follow
RUNNING = 8

# Menu 0 has one choice, which costs nothing and carries on from a state that was put aside.
RESUME = -1
UNUSED = -2  # a codeword that means nothing, and so stops the machine

POOLED_ROOMS = 8  # a POOLED state has less room than this
NO_SYMBOL = -1  # in a target, refutes whatever is printed there
MOST_STEPS = 2_000_000_000  # steps are counted in an int32


class IO(NamedTuple):
    """What a running machine may touch besides its state."""

    output: Symbols  # the target below `free`, and what the machine printed from there on
    free: int
    goal: int  # the length of output at which to stop
    given: Symbols  # side information
    steps_per_symbol: int  # each symbol printed adds this to the step budget
    deciding: bool  # whether shortcuts are allowed, such as proofs that a loop is silent for ever
    pool_below: int  # POOLED is allowed if the detail, and every output that can follow, stay below this
    scratch: Cells  # twice as long as a state; nothing in it outlives a call


Outcome = tuple[int, int, int, int]
Run = Callable[[Any, IO, Cells, int, int, int, int, int], Outcome]


@inline
def emit(io: IO, printed: int, symbol: int) -> int:
    """Print `symbol` at position `printed`: REFUTED, MATCHED or RUNNING."""
    if printed >= io.free:
        io.output[unsigned(printed)] = symbol
    elif io.output[unsigned(printed)] != symbol:
        return REFUTED
    return MATCHED if printed + 1 == io.goal else RUNNING


@inline
def step_limit(io: IO, printed: int, max_steps: int) -> int:
    """The budget after `printed` symbols. It only grows, so a loop need look again only on reaching it."""
    return min(max_steps + io.steps_per_symbol * printed, MOST_STEPS)


@inline
def copy_cells(source: Cells, target: Cells, start: int, stop: int) -> None:
    for cell in range(unsigned(start), unsigned(stop)):
        target[cell] = source[cell]


@inline
def save(state: Cells, event: int, menu: int, printed: int, steps: int) -> None:
    state[PRINTED], state[STEPS] = printed, steps
    state[MENU] = menu if event == CHOOSE else 0
