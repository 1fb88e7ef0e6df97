"""The classical monotone Turing machine, whose table is read on first use.

It has a work tape, a one-way output and, as its one-way input, the rest of the program. When it first meets
a state and a cell value, it reads that entry of its table: what to write, where to move, the next state
(one in use, or a new one) and perhaps a symbol to print. Running an entry costs one step.
"""

from collections.abc import Sequence
from itertools import product
from string import ascii_uppercase
from typing import NamedTuple

import msgspec

from algoprob.core.arrays import Cells
from algoprob.core.codes import prefix_code, truncated_binary
from algoprob.core.compiling import inline, unsigned
from algoprob.core.errors import InputError, require_range
from algoprob.families.diagram import Arrow, Box
from algoprob.families.machine import data_bits
from algoprob.families.tape import (
    HEAD,
    OFF_TAPE,
    TAPE_HEADER,
    Tape,
    TapeMachine,
    copy_tape,
    move,
    repeats,
    show_tape,
)
from algoprob.search.engine import Choice, Engine
from algoprob.search.events import (
    CHOOSE,
    HALTED,
    IO,
    PRINTED,
    REFUTED,
    RUNNING,
    SILENT,
    STEPS,
    TIMEOUT,
    Outcome,
    copy_cells,
    emit,
    save,
    step_limit,
)

# The cells of a state: the machine's own state, how many are in use, and from TABLE on the entries.
CURRENT, USED, TABLE = range(TAPE_HEADER, TAPE_HEADER + 3)

# An entry, which is also the action that sets it, packs these bits, from the lowest:
# 3 for its kind, 1 for its move, 5 for the next state, 8 for the value to write, and the symbol to print.
ENTRY_KINDS = ("step", "print", "input", "halt")
STEP, PRINT, INPUT, HALT = range(4, 8)  # from 4, so that 0 is an unset entry and 2 and 3 are data bits
KIND_MASK, RIGHTWARD = 7, 8
STATE_SHIFT, STATE_MASK = 4, 31
VALUE_SHIFT, VALUE_MASK = 9, 255
SYMBOL_SHIFT = 17
ZERO_BIT = 2  # the action of the data bit 0; that of 1 is the next
BIT_MENU, FIRST_MENU = 1, 1  # with k states in use, an unset entry reads from menu FIRST_MENU + k
LARGEST_MENU = 100_000  # choices; each is a Python object, so more would be slow to build
STEPS_BEFORE_CYCLES = 4  # a power of 2, for `repeats`; most runs print or end sooner


class TuringLayout(NamedTuple):
    table_end: int
    tape: Tape


class Turing(TapeMachine, frozen=True, kw_only=True, tag="turing"):
    """`codes` gives each kind of entry a codeword, or a codeword's length."""

    states: int = 26  # at most
    codes: dict[str, str | int] = msgspec.field(
        default_factory=lambda: dict(zip(ENTRY_KINDS, (1, 2, 3, 3), strict=True))
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("states", self.states, 1, len(ascii_uppercase))
        if "print" not in self.codes or not set(self.codes) <= set(ENTRY_KINDS):
            raise InputError(
                f"codes: give `print` and any of step, input and halt, not {', '.join(self.codes)}"
            )
        prefix_code(self.codes)

    @property
    def can_halt(self) -> bool:
        return "halt" in self.codes

    def build(self, alphabet_size: int, max_length: int) -> Engine:
        code, values = prefix_code(self.codes), self.cell_size or 2
        most = min(self.states, max_length // 3 + 1)  # an entry that names a new state has at least 3 bits
        require_range(
            "cell_size × alphabet size × states", values * alphabet_size * most, 1, LARGEST_MENU // 2
        )
        tape, start = self.lay_out(TABLE + most * values, 2)
        start[USED] = 1

        # How an entry starts: its code, its packed fields, and its text before and after the move and state.
        writes = [
            (truncated_binary(value, values), value << VALUE_SHIFT, str(value)) for value in range(values)
        ]
        starts = [(code["input"], INPUT, "?", "")] if "input" in code else []
        for word, fields, text in writes:
            if "step" in code:
                starts.append((code["step"] + word, STEP | fields, text, ""))
            starts += [
                (
                    code["print"] + truncated_binary(symbol, alphabet_size) + word,
                    PRINT | fields | symbol << SYMBOL_SHIFT,
                    text,
                    f":{symbol}",
                )
                for symbol in range(alphabet_size)
            ]

        def menu(number: int) -> list[Choice]:
            if number == BIT_MENU:
                return data_bits(ZERO_BIT)
            targets = min(number - FIRST_MENU + 1, self.states)
            return ([Choice("halt", code["halt"], HALT)] if self.can_halt else []) + [
                Choice(
                    f"{before}{'LR'[right]}{ascii_uppercase[target]}{after}",
                    f"{word}{right}{truncated_binary(target, targets)}",
                    fields | right * RIGHTWARD | target << STATE_SHIFT,
                )
                for (word, fields, before, after), right, target in product(starts, (0, 1), range(targets))
            ]

        return Engine(run, TuringLayout(TABLE + most * values, tape), start, FIRST_MENU + most + 1, menu)

    def diagram(self, engine: Engine, state: Cells, alphabet: Sequence[str]) -> list[Box]:
        table = state[TABLE : engine.layout.table_end].reshape(-1, engine.layout.tape.values)[: state[USED]]
        return [
            Box(
                f"state {ascii_uppercase[number]}",
                tuple(_arrow(str(value), entry, alphabet) for value, entry in enumerate(entries) if entry),
            )
            for number, entries in enumerate(table.tolist())
        ]

    def describe(self, engine: Engine, state: Cells) -> str:
        return f"state {ascii_uppercase[state[CURRENT]]}  {show_tape(state)}"


def _arrow(read: str, entry: int, alphabet: Sequence[str]) -> Arrow:
    if entry == HALT:
        return Arrow(read, None, "halt", halts=True)
    prints = f"print {alphabet[entry >> SYMBOL_SHIFT]}, " if entry & KIND_MASK == PRINT else ""
    value = "a program bit" if entry & KIND_MASK == INPUT else entry >> VALUE_SHIFT & VALUE_MASK
    action = f"{prints}write {value}, {'right' if entry & RIGHTWARD else 'left'}"
    return Arrow(read, entry >> STATE_SHIFT & STATE_MASK, action)


@inline
def run(
    layout: TuringLayout, io: IO, states: Cells, row: int, child: int, action: int, max_steps: int, room: int
) -> Outcome:
    state, tape = states[unsigned(child)], layout.tape
    if row != child:
        copy_cells(states[unsigned(row)], state, 0, layout.table_end)
        copy_tape(states[unsigned(row)], state)
    printed, steps = int(state[PRINTED]), int(state[STEPS])
    head, current = int(state[HEAD]), int(state[CURRENT])
    bit = action - ZERO_BIT if action < STEP else -1  # negative unless a data bit has just been read
    if action >= STEP:
        state[unsigned(TABLE + current * tape.values + state[unsigned(head)])] = action
        state[USED] = max(state[USED], (action >> STATE_SHIFT & STATE_MASK) + 1)

    event, detail, looks = RUNNING, 0, 0
    while event == RUNNING:
        entry = int(state[unsigned(TABLE + current * tape.values + state[unsigned(head)])])
        kind, value = entry & KIND_MASK, entry >> VALUE_SHIFT & VALUE_MASK
        if entry == 0:
            event, detail = CHOOSE, FIRST_MENU + state[USED]
        elif steps >= step_limit(io, printed, max_steps):
            event = TIMEOUT
        elif kind == INPUT and bit < 0:
            event, detail = CHOOSE, BIT_MENU
        elif kind == HALT:
            event, steps = HALTED, steps + 1
        else:
            state[unsigned(head)] = bit if kind == INPUT else value
            moved = move(tape, state, head, 1 if entry & RIGHTWARD else -1)
            steps, current, bit = steps + 1, entry >> STATE_SHIFT & STATE_MASK, -1
            looks = looks + 1 if kind == STEP else 0
            if moved == OFF_TAPE:
                event = TIMEOUT
                break
            head = moved
            if kind == PRINT:
                detail = entry >> SYMBOL_SHIFT
                event = emit(io, printed, detail)
                printed += event != REFUTED
            elif (
                looks >= STEPS_BEFORE_CYCLES
                and io.deciding
                and repeats(tape, state, head, current, steps, looks, io.scratch)
            ):
                event = SILENT

    state[CURRENT], state[HEAD] = current, head
    save(state, event, detail, printed, steps)
    return event, detail, printed, steps
