"""Drawing brainfuck programs quickly. They are the very ones that search/drawing.py would draw with `run`.

That spends its time in two ways. Each instruction is random, so the processor guesses wrong at every branch
on it: here a step looks its effects up, and only a jump branches. And half of all programs end in a loop that
lasts until a budget does: here a loop that provably repeats is skipped, and its output is copied.
"""

from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Counts
from algoprob.core.compiling import floor_log2, inline, kernel, outline, unsigned, wide
from algoprob.families.brainfuck import (
    BIT,
    BIT_MENU,
    CLOSE,
    CODE,
    DATA,
    ENCLOSING,
    GIVEN,
    HALT,
    INSTRUCTION_CELLS,
    INSTRUCTION_MENU,
    LEFT,
    LOOPS_BEFORE_CYCLES,
    MINUS,
    OPEN,
    PLUS,
    PRINT,
    RIGHT,
    SIGNS,
    SKIPPED,
    TARGET,
    BrainfuckLayout,
)
from algoprob.families.tape import HALF, HEAD, HIGH, LINE, LOW, OFF_TAPE, RING, Tape, move, repeats
from algoprob.search.drawing import DRAWING_FUEL, Dice, DrawingBudget, pick
from algoprob.search.draws import Bytes, Draws
from algoprob.search.events import HALTED, IO, MATCHED, RUNNING, SILENT, TIMEOUT, TOO_LONG, UNUSED, step_limit
from algoprob.search.random_words import word

NOTHING = GIVEN  # a sample has no side information. A `]` with no loop open is stored as this too.
ROUNDS_BEFORE_CYCLES = 4  # a power of 2, for `repeats`; most loops that end do so sooner

# For each operation: what it adds to the cell, how it moves the head, if it prints, and when it does more.
ADDS, MOVES, PRINTS, BRANCHES = range(4)
ON_ZERO, ON_OTHERS, ALWAYS = 1, 2, 3
EFFECTS = np.zeros((len(SIGNS), 4), np.int64)
EFFECTS[[PLUS, MINUS], ADDS] = EFFECTS[[RIGHT, LEFT], MOVES] = 1, -1
EFFECTS[PRINT, PRINTS] = 1
EFFECTS[[OPEN, SKIPPED, CLOSE, BIT, HALT], BRANCHES] = ON_ZERO, ON_OTHERS, ALWAYS, ALWAYS, ALWAYS

# [operation that is read, whether the cell is not 0, whether a loop is open]
STORED_AS = np.arange(len(SIGNS)).repeat(4).reshape(-1, 2, 2)
STORED_AS[OPEN, 0, :], STORED_AS[CLOSE, :, 0] = SKIPPED, NOTHING


class _Notes(NamedTuple):
    choices: Cells  # that the program has made
    printed: Cells  # [choice]: the symbols before it
    wrapped: Cells  # [value + 1]: what a cell holds in its place
    times: Cells  # [position]: the steps up to its symbol
    silent_past: Cells  # the snapshot of a loop that prints nothing, as `run` keeps it
    past: Cells  # and of any loop


class _Cycle(NamedTuple):
    """What a loop does from one time to the next that it is in the same state."""

    steps: int
    symbols: int
    jumps: int  # back, by a `]`
    shift: int  # of the head


def draw_programs(
    layout: BrainfuckLayout,
    io: IO,
    states: Cells,
    dice: Dice,
    budget: DrawingBudget,
    keys: Counts,
    row: int,
    draws: Draws,
    code: Bytes,
) -> tuple[int, int]:
    """As `_draw` in search/drawing.py."""
    wrapped = np.arange(-1, layout.tape.values + 1, dtype=np.int32) % layout.tape.values
    choices, printed = np.empty((2, budget.length + 1), np.int32)
    notes = _Notes(choices, printed, wrapped, io.output, *io.scratch.reshape(2, -1))
    return _draw(layout, io, states[0], notes, dice, budget, keys, row, draws, code)


@kernel
def _draw(
    layout: BrainfuckLayout,
    io: IO,
    state: Cells,
    notes: _Notes,
    dice: Dice,
    budget: DrawingBudget,
    keys: Counts,
    row: int,
    draws: Draws,
    code: Bytes,
) -> tuple[int, int]:
    fuel, used = DRAWING_FUEL, 0
    while row < len(keys) and fuel > 0 and used + budget.code_size <= len(code):
        output, length, start = draws.outputs[unsigned(row)], 0, used
        fate, printed, kept, steps = _follow(layout.tape, io, state, notes, dice, budget, keys[row], output)
        for cell in range(unsigned(state[LOW]), unsigned(state[HIGH] + 1)):
            state[cell] = 0
        for place in range(printed if layout.tape.values > layout.alphabet_size else 0):
            output[place] %= layout.alphabet_size
        for choice in notes.choices[:kept]:
            length += dice.costs[unsigned(choice)]
            for place in range(dice.starts[unsigned(choice)], dice.starts[unsigned(choice + 1)]):
                code[unsigned(used)], used = dice.spelling[unsigned(place)], used + 1
        draws.lengths[row], draws.fates[row] = printed, fate
        draws.program_lengths[row], draws.code_sizes[row] = length, used - start
        row, fuel = row + 1, fuel - steps - printed
    return row, used


@outline
def _follow(
    tape: Tape,
    io: IO,
    state: Cells,
    notes: _Notes,
    dice: Dice,
    budget: DrawingBudget,
    key: int,
    output: Bytes,
) -> tuple[int, int, int, int]:
    """Run one program. Returns its fate, its symbols, its choices up to the last of those, and its steps.

    `looks` counts the jumps back since it last read or printed, and `rounds` those since it last read.
    """
    head = low = high = tape.origin
    wall = tape.origin if tape.shape == HALF else 0
    # A ring is a line until the head has gone all round it.
    line = Tape(tape.origin, tape.size, LINE if tape.shape == RING else tape.shape, tape.values)
    counter = end = CODE
    top = steps = printed = number = length = 0
    looks = printed_at_look = rounds = then_steps = then_printed = then_rounds = 0
    fate, limit = RUNNING, step_limit(io, 0, budget.steps)
    coming = pick(dice, INSTRUCTION_MENU, word(key, 1))  # drawn one ahead, so that no step waits for it
    while fate == RUNNING:
        while True:  # over the steps that need no more than their effects
            value = wide(state[unsigned(head)])
            if counter == end:
                notes.choices[unsigned(number)], notes.printed[unsigned(number)] = coming, printed
                number, looks, rounds = number + 1, 0, 0
                length, operation = length + dice.costs[unsigned(coming)], dice.actions[unsigned(coming)]
                coming = pick(dice, INSTRUCTION_MENU, word(key, number + 1))
                if length > budget.length or operation == UNUSED:
                    fate = TOO_LONG if length > budget.length else SILENT
                    break
                # As `_append`.
                operation = STORED_AS[unsigned(operation), unsigned(value != 0), unsigned(top != 0)]
                state[unsigned(end)], state[unsigned(end + ENCLOSING)] = operation, top
                state[unsigned(end + TARGET)] = top * (operation == CLOSE)
                top = end if operation == OPEN else top
                end += INSTRUCTION_CELLS
            else:
                operation = wide(state[unsigned(counter)])
            if steps >= limit:
                limit = step_limit(io, printed, budget.steps)
                if steps >= limit:
                    fate = TIMEOUT
                    break
            steps, counter = steps + 1, counter + INSTRUCTION_CELLS
            if EFFECTS[unsigned(operation), BRANCHES] >> (value != 0) & 1:
                break
            prints, moved = EFFECTS[unsigned(operation), PRINTS], head + EFFECTS[unsigned(operation), MOVES]
            output[unsigned(printed)], notes.times[unsigned(printed)] = value, steps
            printed += prints
            state[unsigned(head)] = notes.wrapped[unsigned(value + EFFECTS[unsigned(operation), ADDS] + 1)]
            if (max(high, moved) - min(low, moved) >= tape.size) | (moved < wall):
                state[LOW], state[HIGH] = low, high
                moved = move(tape, state, head, moved - head)
                if moved == OFF_TAPE:
                    fate = TIMEOUT
                    break
            head, low, high = moved, min(low, moved), max(high, moved)
            if printed == io.goal:
                fate = MATCHED
                break

        place = counter - INSTRUCTION_CELLS
        if fate != RUNNING:
            break
        if operation == CLOSE:
            if state[unsigned(place + ENCLOSING)]:  # it has just been read
                top, state[unsigned(place + ENCLOSING)] = wide(state[unsigned(top + ENCLOSING)]), 0
            counter, state[LOW], state[HIGH] = wide(state[unsigned(place + TARGET)]), low, high
            looks, printed_at_look, rounds = looks * (printed == printed_at_look) + 1, printed, rounds + 1
            if looks >= LOOPS_BEFORE_CYCLES and repeats(
                tape, state, head, counter, steps, looks, notes.silent_past
            ):
                fate = SILENT
                break
            if rounds < ROUNDS_BEFORE_CYCLES:
                continue
            if repeats(line, state, head, counter, steps, rounds, notes.past):
                each = _Cycle(
                    steps - then_steps, printed - then_printed, rounds - then_rounds, head - notes.past[HEAD]
                )
                fate, printed, count = _skip(
                    tape, io, state, notes, budget, each, steps, printed, looks, output
                )
                steps, looks, rounds = steps + count * each.steps, looks + count * each.jumps, 0
                head, low, high = head + count * each.shift, wide(state[LOW]), wide(state[HIGH])
            elif rounds & (rounds - 1) == 0:
                then_steps, then_printed, then_rounds = steps, printed, rounds
        elif operation == HALT:
            fate = HALTED
            break
        elif operation == BIT:
            notes.printed[unsigned(number)], number, looks, rounds = printed, number + 1, 0, 0
            choice = pick(dice, BIT_MENU, word(key, number))
            length, action = length + dice.costs[unsigned(choice)], dice.actions[unsigned(choice)]
            if length > budget.length or action == UNUSED:
                fate = TOO_LONG if length > budget.length else SILENT
                break
            notes.choices[unsigned(number - 1)], state[unsigned(head)] = choice, action - DATA
            coming = pick(dice, INSTRUCTION_MENU, word(key, number + 1))
        else:  # as `_other_branch`
            if state[unsigned(place + TARGET)] == 0:
                state[unsigned(place + TARGET)] = end
                if operation == SKIPPED:
                    state[unsigned(place + ENCLOSING)], top = top, place
            counter = wide(state[unsigned(place + TARGET)])
    state[LOW], state[HIGH] = low, high
    if printed < io.goal:
        output[printed] = 0
    while number and notes.printed[unsigned(number - 1)] == printed:
        number -= 1
    return fate, printed, number, steps


@outline
def _skip(
    tape: Tape,
    io: IO,
    state: Cells,
    notes: _Notes,
    budget: DrawingBudget,
    each: _Cycle,
    steps: int,
    printed: int,
    looks: int,
    output: Bytes,
) -> tuple[int, int, int]:
    """Go through a cycle as often as the tape allows. Returns the fate, the symbols, and how often."""
    if each.symbols == 0 and (each.shift == 0 or tape.shape != RING):
        return RUNNING, printed, 0  # it is about to be proved silent
    free_cells = tape.size - (state[HIGH] - state[LOW] + 1)
    count = max(free_cells // abs(each.shift) - 1, 0) if each.shift else io.goal
    for position in range(printed, min(printed + count * each.symbols, io.goal)):
        earlier = unsigned(position - each.symbols)
        time = notes.times[earlier] + each.steps
        if time > step_limit(io, position, budget.steps):
            return TIMEOUT, position, 0
        output[unsigned(position)], notes.times[unsigned(position)] = output[earlier], time
    printed += count * each.symbols
    if printed >= io.goal:
        return MATCHED, io.goal, 0
    if steps + count * each.steps > step_limit(io, printed, budget.steps):
        return TIMEOUT, printed, 0
    last_snapshot = 1 << floor_log2(looks + count * each.jumps)
    if each.symbols == 0 and last_snapshot > looks:  # a later proof of silence may rest on it
        count = (last_snapshot - 1 - looks) // each.jumps
    _stretch_tape(state, notes.past[HEAD], each, count)
    return RUNNING, printed, count


@inline
def _stretch_tape(state: Cells, start: int, each: _Cycle, count: int) -> None:
    """The cells that a cycle from `start` works on move ahead, and leave the same trail each time."""
    way, front = (1, HIGH) if each.shift > 0 else (-1, LOW)
    behind = (each.steps - abs(each.shift)) // 2  # as in `repeats`
    back, distance = min(max(start - way * behind, state[LOW]), state[HIGH]) + each.shift, count * each.shift
    for cell in range(state[front], back - way, -way):
        state[unsigned(cell + distance)] = state[unsigned(cell)]
    for cell in range(back, back + distance, way):
        state[unsigned(cell)] = state[unsigned(cell - each.shift)]
    state[front] += distance
