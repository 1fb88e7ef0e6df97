"""Radó's Turing machines, whose output is the tape that they leave when they halt.

With n states and K symbols, each of the nK entries of the table has 2nK + K values: write, move and change
state, or write and halt in place. Entries are read on first use, so a leaf that has read ℓ of them stands for
(2nK + K)^(nK - ℓ) machines. In tree normal form the first move is to the right and states are named in order
of first use; a choice's weight counts the machines that differ from it only in these ways.
"""

import re
from collections.abc import Sequence
from itertools import product
from string import ascii_uppercase
from typing import NamedTuple, Self

from algoprob.core.arrays import Cells
from algoprob.core.compiling import inline, unsigned, wide
from algoprob.core.errors import InputError, require_range
from algoprob.families.diagram import Arrow, Box
from algoprob.families.machine import Part
from algoprob.families.rado.census import RadoCensus
from algoprob.families.rado.entries import (
    BACKWARD,
    CURRENT,
    ENTRIES_SET,
    HALTS,
    NEXT_SHIFT,
    SET,
    STAGE,
    TABLE,
    WORD,
    WRITE_MASK,
    WRITE_SHIFT,
    menu_number,
    menu_parts,
    set_entry,
)
from algoprob.families.rado.screen import NOT_PACKED, packed, screen
from algoprob.families.tabulating import TableRequest, Tabulator
from algoprob.families.tape import (
    HEAD,
    HIGH,
    LINE,
    LOW,
    MOST_TAPE_CELLS,
    OFF_TAPE,
    Tape,
    blank_tape,
    copy_tape,
    move,
    show_tape,
)
from algoprob.families.tree_machine import TreeMachine
from algoprob.search.engine import Choice, Engine
from algoprob.search.events import (
    CHOOSE,
    HALTED,
    IO,
    MATCHED,
    RUNNING,
    SILENT,
    STEPS,
    TIMEOUT,
    UNUSED,
    Outcome,
    copy_cells,
    save,
)

ENTRY_TEXT = re.compile(r"\d[LR][A-Z]|---")


class RadoLayout(NamedTuple):
    entries: int
    states: int
    symbols: int
    cell_bits: int
    blank: int
    tape: Tape


class Rado(TreeMachine, frozen=True, kw_only=True, tag="rado"):
    """With `normal_form`, machines that differ only by symmetry are run once."""

    states: int = 2
    symbols: int = 2
    max_length: int = 32
    max_steps: int = 500
    blank: int = 0
    normal_form: bool = True

    monotone = False
    in_any_order = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("states", self.states, 1, 16)
        require_range("symbols", self.symbols, 2, 10)
        require_range("states × symbols", self.entries, 2, 32)
        require_range("blank", self.blank, 0, self.symbols - 1)
        require_range("steps_per_symbol", self.steps_per_symbol, 0, 0)

    @property
    def entries(self) -> int:
        return self.states * self.symbols

    @property
    def unit(self) -> str:
        return "entries"

    @property
    def radix(self) -> int:
        return 2 * self.entries + self.symbols

    @property
    def can_halt(self) -> bool:
        return True

    @property
    def alphabet_size(self) -> int:
        return self.symbols

    def code_tables(self, name: str) -> dict[str, dict[str, str]]:
        return {}  # all values of an entry are equally likely

    def census(self, by_program: bool) -> RadoCensus:
        machine = self.within(min(self.max_length, self.entries))
        return RadoCensus(machine if by_program else machine.with_fields(blank=0))

    def tabulator(self, part: Part, request: TableRequest) -> Tabulator:
        """A count is exact only if the walk reads whole tables, so it does not stop at the usual length."""
        self._require_symbols(request.alphabet_size)
        return super().tabulator(part, request._replace(names_length=True))

    def _require_symbols(self, alphabet_size: int) -> None:
        if alphabet_size != self.symbols:
            raise InputError(f"this machine has {self.symbols} symbols, not {alphabet_size}: set `symbols`")

    def build(self, alphabet_size: int, max_length: int) -> Engine:
        self._require_symbols(alphabet_size)
        tape, start = blank_tape(
            TABLE + self.entries, min(self.max_steps + 1, MOST_TAPE_CELLS), LINE, self.symbols
        )
        # A cell's bits are a power of 2, so that no cell lies across the end of the screen's word.
        cell_bits = next(bits for bits in (1, 2, 4) if self.symbols <= 1 << bits)
        layout = RadoLayout(self.entries, self.states, self.symbols, cell_bits, self.blank, tape)
        return Engine(run, layout, start, 1 + 2 * self.states * self.entries, self._menu)

    def _menu(self, number: int) -> list[Choice]:
        """The menu for an entry, given how many states are in use and whether it is the last one unset."""
        stage, entry, last = menu_parts(number, self.entries)
        others = stage % self.states  # the states in use besides A
        label = f"{ascii_uppercase[entry // self.symbols]}{self._swapped(entry % self.symbols)}:"

        def choice(value: int, rest: str, action: int, weight: int = 1) -> Choice:
            name = f"{label}{self._swapped(value)}{rest}"
            return Choice(name, name, SET | value << WRITE_SHIFT | action, weight)

        halts = [choice(value, "RZ", HALTS) for value in range(self.symbols)]
        if last and self.normal_form:  # any other value leaves a table with no halt
            return [*halts, Choice(f"{label}***", f"{label}***", UNUSED, 2 * self.entries)]
        sides, targets = {"L": 1, "R": 1}, [1] * self.states  # the weight of each move and next state
        if self.normal_form:
            if entry == 0:  # the first move to the right stands for its mirror image too
                sides = {"R": 2}
            targets = [1] * (others + 1) + [self.states - others - 1]  # one new state stands for all the rest
        return halts + [
            choice(
                value,
                side + ascii_uppercase[target],
                (BACKWARD if side == "L" else 0) | target * self.symbols << NEXT_SHIFT,
                sides[side] * weight,
            )
            for value, side, (target, weight) in product(range(self.symbols), sides, enumerate(targets))
            if weight
        ]

    def _swapped(self, symbol: int) -> int:
        """Cells hold the blank as 0, and 0 as the blank."""
        return {0: self.blank, self.blank: 0}.get(symbol, symbol)

    def for_program(self, text: str) -> Self:
        rows, blank = _rows(text)
        blank = self.blank if blank is None else blank
        return self.with_fields(normal_form=False, states=len(rows), symbols=len(rows[0]), blank=blank)

    def words(self, text: str) -> list[str]:
        """An entry halts if it is `---`, or names a state that the table lacks."""
        rows, _ = _rows(text)
        states = ascii_uppercase[: len(rows)]
        return [
            f"{state}{symbol}:{entry if entry[2] in states else entry[0].replace('-', '1') + 'RZ'}"
            for state, row in zip(states, rows, strict=True)
            for symbol, entry in enumerate(row)
        ]

    def text(self, names: Sequence[str]) -> str:
        entries = dict(name.split(":") for name in names)
        rows = (
            "".join(entries.get(f"{state}{symbol}", "---") for symbol in range(self.symbols))
            for state in ascii_uppercase[: self.states]
        )
        return "_".join(rows) + (f"@{self.blank}" if self.blank else "")

    def diagram(self, engine: Engine, state: Cells, alphabet: Sequence[str]) -> list[Box]:
        table = state[TABLE : TABLE + self.entries].reshape(self.states, self.symbols).tolist()
        boxes = [
            Box(f"state {letter}", tuple(self._arrow(*cell, alphabet) for cell in enumerate(row) if cell[1]))
            for letter, row in zip(ascii_uppercase, table, strict=False)
        ]
        return [*boxes, Box("halt", ())]

    def _arrow(self, value: int, entry: int, alphabet: Sequence[str]) -> Arrow:
        read, written = (alphabet[self._swapped(one)] for one in (value, entry >> WRITE_SHIFT & WRITE_MASK))
        if entry & HALTS:
            return Arrow(read, self.states, f"write {written}")
        side = "left" if entry & BACKWARD else "right"
        return Arrow(read, (entry >> NEXT_SHIFT) // self.symbols, f"write {written}, {side}")

    def describe(self, engine: Engine, state: Cells) -> str:
        shown = show_tape(state).translate(str.maketrans(f"0{self.blank}", f"{self.blank}0"))
        return f"state {ascii_uppercase[state[CURRENT] // self.symbols]}  {shown}"


def _rows(text: str) -> tuple[list[list[str]], int | None]:
    """The table in the usual notation, such as 1RB1LB_1LA1RZ, and the blank if it ends in one such as @1."""
    table, at, blank = "".join(re.sub(r"#.*", "", text).upper().split()).partition("@")
    if "***" in table:
        raise InputError("*** stands for every entry that does not halt: write one in its place, such as 1RA")
    rows = [ENTRY_TEXT.findall(row) for row in table.split("_")]
    well_formed = "_".join(map("".join, rows)) == table and (not at or re.fullmatch("[0-9]", blank))
    if not well_formed or len(set(map(len, rows))) > 1 or not rows[0]:
        raise InputError("write a table as in 1RB1LB_1LA1RZ: an entry for each symbol, and _ between states")
    return rows, int(blank) if at else None


@inline
def run(
    layout: RadoLayout, io: IO, states: Cells, row: int, child: int, action: int, max_steps: int, room: int
) -> Outcome:
    # Most machines never halt. The screen finds these in the parent's row, before anything is copied.
    parent, state, tape = states[unsigned(row)], states[unsigned(child)], layout.tape
    steps, head, current = int(parent[STEPS]), int(parent[HEAD]), int(parent[CURRENT])
    unset = unsigned(TABLE + current + parent[unsigned(head)])
    if action > 0 and row != child:
        if action & HALTS and steps < max_steps:
            event, printed = _halt(layout, io, parent, head, action)
            return event, 0, printed, steps + 1
        if io.deciding and parent[WORD] != NOT_PACKED:
            word = wide(parent[WORD]) << 32 | wide(parent[WORD + 1]) & 0xFFFFFFFF
            parent[unset] = action
            fate, reached = screen(
                parent[TABLE:], layout.cell_bits, word, head - tape.origin, current, steps, max_steps
            )
            parent[unset] = 0
            if fate in (SILENT, TIMEOUT):
                return fate, 0, 0, reached
    if row != child:
        copy_cells(parent, state, 0, TABLE + layout.entries)
        copy_tape(parent, state)
    if action > 0:
        set_entry(state, current + state[unsigned(head)], action, layout.states, layout.symbols)

    event, menu, printed = RUNNING, 0, 0
    while event == RUNNING:
        place = current + state[unsigned(head)]
        entry = int(state[unsigned(TABLE + place)])
        if steps >= max_steps:
            event = TIMEOUT
        elif entry == 0:
            last = state[ENTRIES_SET] == layout.entries - 1
            event, menu = CHOOSE, menu_number(state[STAGE], place, last, layout.entries)
        elif entry & HALTS:
            event, printed = _halt(layout, io, state, head, entry)
            steps += 1
        else:
            state[unsigned(head)] = entry >> WRITE_SHIFT & WRITE_MASK
            moved = move(tape, state, head, -1 if entry & BACKWARD else 1)
            steps, current = steps + 1, entry >> NEXT_SHIFT
            event, head = (TIMEOUT, head) if moved == OFF_TAPE else (RUNNING, moved)

    state[CURRENT], state[HEAD] = current, head
    word = packed(state, tape.origin, layout.cell_bits)
    state[WORD], state[WORD + 1] = word >> 32, word
    save(state, event, menu, printed, steps)
    return event, menu, printed, steps


@inline
def _halt(layout: RadoLayout, io: IO, state: Cells, head: int, entry: int) -> tuple[int, int]:
    """Give the visited cells as the output. The event is MATCHED if they are more than the goal."""
    low, span = state[LOW], state[HIGH] - state[LOW] + 1
    for position in range(unsigned(min(span, io.goal))):
        cell = low + wide(position)
        value = entry >> WRITE_SHIFT & WRITE_MASK if cell == head else state[unsigned(cell)]
        # As `Rado._swapped` does.
        io.output[position] = layout.blank if value == 0 else 0 if value == layout.blank else value
    return HALTED if span <= io.goal else MATCHED, min(span, io.goal)
