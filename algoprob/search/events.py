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

import numpy as np

from algoprob.core.arrays import Cells, Symbols
from algoprob.core.compiling import inline, unsigned

# The symbols printed, the steps taken and the menu that is waited for. A family's own cells start at HEADER.
PRINTED, STEPS, MENU, HEADER = range(4)

# The fates of a program.
MATCHED = 0  # printed as many symbols as were asked for
REFUTED = 1  # printed a wrong symbol, which is the detail
HALTED = 2
SILENT = 3  # proved never to print or halt
TIMEOUT = 4  # undecided: out of steps or tape
TOO_LONG = 5  # undecided: needs more program than the budget allows
FATES = ("matched", "refuted", "halted", "silent", "timeout", "too_long")

# The other events.
CHOOSE = 6  # needs a choice from the menu whose number is the detail
RUNNING = 7  # nothing has happened yet; `run` never returns this

# Menu 0 has one choice, which costs nothing and carries on from a state that was put aside.
RESUME = -1
UNUSED = -2  # a codeword that means nothing, and so stops the machine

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
    needed: int  # `run` may give up, as TOO_LONG, a program whose output can never get this long
    unprinted: Cells  # [printed]: how many of the needed symbols have yet to occur; it may end early
    scratch: Cells  # twice as long as a state; nothing in it outlives a call

    @classmethod
    def asking(cls, target: Symbols, free_symbols: int = 0, state_length: int = 0) -> "IO":
        """For a machine that is to print `target` and then any `free_symbols` more, with no shortcuts."""
        return cls(
            output=np.append(target, np.zeros(free_symbols, np.int32)) if free_symbols else target,
            free=len(target),
            goal=len(target) + free_symbols,
            given=np.zeros(0, np.int32),
            steps_per_symbol=0,
            deciding=False,
            needed=0,
            unprinted=np.zeros(0, np.int32),
            scratch=np.zeros(2 * state_length, np.int32),
        )


Outcome = tuple[int, int, int, int]  # the event, its detail, the symbols printed and the steps so far
RunFunction = Callable[[Any, IO, Cells, int, int, int, int, int], Outcome]


@inline
def emit(io: IO, printed: int, symbol: int) -> int:
    """Print a symbol, and return REFUTED, MATCHED or RUNNING.

    Parameters
    ----------
    io
        As `run` got it.
    printed
        How many symbols came before. The caller adds 1, unless this one is REFUTED.
    symbol
        Its place in the alphabet.

    Examples
    --------
    >>> io = IO.asking(np.array([0, 1], np.int32))
    >>> emit(io, 0, 0) == RUNNING, emit(io, 1, 0) == REFUTED, emit(io, 1, 1) == MATCHED
    (True, True, True)
    """
    if printed >= io.free:
        io.output[unsigned(printed)] = symbol
    elif io.output[unsigned(printed)] != symbol:
        return REFUTED
    return MATCHED if printed + 1 == io.goal else RUNNING


@inline
def step_limit(io: IO, printed: int, max_steps: int) -> int:
    """The step budget by now. It only grows, so a loop need look again only on reaching it.

    Parameters
    ----------
    io, max_steps
        As `run` got them.
    printed
        How many symbols the machine has printed.

    Examples
    --------
    >>> step_limit(IO.asking(np.zeros(8, np.int32))._replace(steps_per_symbol=2), 3, 100)
    106
    """
    return min(max_steps + io.steps_per_symbol * printed, MOST_STEPS)


@inline
def copy_cells(source: Cells, target: Cells, start: int, stop: int) -> None:
    """Do `target[start:stop] = source[start:stop]`, which as a slice would allocate.

    Parameters
    ----------
    source, target
        Two states.
    start, stop
        The first cell, and the one after the last.

    Examples
    --------
    >>> target = np.zeros(4, np.int32)
    >>> copy_cells(np.arange(4, dtype=np.int32), target, 1, 3)
    >>> target.tolist()
    [0, 1, 2, 0]
    """
    for cell in range(unsigned(start), unsigned(stop)):
        target[cell] = source[cell]


@inline
def save(state: Cells, event: int, menu: int, printed: int, steps: int) -> None:
    """Write the cells before HEADER, which the search reads. `run` does this last.

    Parameters
    ----------
    state
        The new state, `states[child]`.
    event, menu, printed, steps
        What `run` is about to return. `menu` is the detail, and counts only after CHOOSE.

    Examples
    --------
    >>> state = np.zeros(HEADER, np.int32)
    >>> save(state, CHOOSE, 1, 5, 20)
    >>> state[[MENU, PRINTED, STEPS]].tolist()
    [1, 5, 20]
    """
    state[PRINTED], state[STEPS] = printed, steps
    state[MENU] = menu if event == CHOOSE else 0
