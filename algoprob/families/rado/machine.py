"""Radó's Turing machines, whose output is the tape or the grid that they leave when they halt.

With n states, K symbols and m moves, each of the nK entries of the table has mnK + K values: write, move and
change state, or write and halt in place. Entries are read on first use, so a leaf that has read ℓ of them
stands for (mnK + K)^(nK - ℓ) machines. In tree normal form the first move is to the right, the first vertical
one is down, and states are named in order of first use; a choice's weight counts the machines that differ
from it only in these ways.
"""

import re
from collections.abc import Sequence
from itertools import product
from string import ascii_uppercase
from typing import Self

from algoprob.core.arrays import Cells
from algoprob.core.errors import InputError, require_range
from algoprob.families.diagram import Arrow, Box
from algoprob.families.machine import Part
from algoprob.families.rado import grid, line
from algoprob.families.rado.census import GridCensus, LineCensus, RadoCensus
from algoprob.families.rado.entries import (
    BACKWARD,
    CURRENT,
    HALTS,
    MOVES,
    NEXT_SHIFT,
    SET,
    TABLE,
    VERTICAL,
    WRITE_MASK,
    WRITE_SHIFT,
    Rows,
    menu_parts,
)
from algoprob.families.tabulating import TableRequest, Tabulator
from algoprob.families.tape import show_tape
from algoprob.families.tree_machine import TreeMachine
from algoprob.search.engine import Choice, Engine
from algoprob.search.events import UNUSED

MOST_ENTRIES = 40  # four states with ten symbols
ENTRY_TEXT = re.compile(r"\d[LRUD][A-Z]|---")
MOVE_WORDS = {BACKWARD: "left", 0: "right", VERTICAL | BACKWARD: "up", VERTICAL: "down"}


class Rado(TreeMachine, frozen=True, kw_only=True, tag="rado"):
    """With `normal_form`, machines that differ only by symmetry are run once.

    With two `dimensions`, a run times out once its visited cells have more rows or columns than `side`.
    """

    states: int = 2
    symbols: int = 2
    max_length: int = MOST_ENTRIES
    max_steps: int = 500
    blank: int = 0
    normal_form: bool = True
    dimensions: int = 1
    side: int = grid.LONGEST_SIDE

    monotone = False
    in_any_order = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("states", self.states, 1, 16)
        require_range("symbols", self.symbols, 2, 10)
        require_range("states × symbols", self.entries, 2, MOST_ENTRIES)
        require_range("blank", self.blank, 0, self.symbols - 1)
        require_range("dimensions", self.dimensions, 1, 2)
        require_range("side", self.side, 1, grid.LONGEST_SIDE)
        require_range("steps_per_symbol", self.steps_per_symbol, 0, 0)

    @property
    def entries(self) -> int:
        return self.states * self.symbols

    @property
    def unit(self) -> str:
        return "entries"

    @property
    def radix(self) -> int:
        return 2 * self.dimensions * self.entries + self.symbols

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
        counting = GridCensus if self.dimensions == 2 else LineCensus
        return counting(machine if by_program else machine.with_fields(blank=0))

    def tabulator(self, part: Part, request: TableRequest) -> Tabulator:
        """A count is exact only if the walk reads whole tables, so it does not stop at the usual length."""
        self._require_symbols(request.alphabet_size)
        return super().tabulator(part, request._replace(names_length=True))

    def _require_symbols(self, alphabet_size: int) -> None:
        if alphabet_size != self.symbols:
            raise InputError(f"this machine has {self.symbols} symbols, not {alphabet_size}: set `symbols`")

    def build(self, alphabet_size: int, max_length: int) -> Engine:
        self._require_symbols(alphabet_size)
        rows = Rows(self.states, self.symbols, self.entries, self.blank)
        menus = 1 + 2 * self.dimensions * self.states * self.entries
        if self.dimensions == 2:
            return Engine(grid.run, *grid.blank_grid(rows, self.side), menus, self._menu)
        return Engine(line.run, *line.blank_line(rows, self.max_steps), menus, self._menu)

    def _menu(self, number: int) -> list[Choice]:
        """The menu for an entry, given the stage of the normal form and whether it is the last one unset."""
        stage, entry, last = menu_parts(number, self.entries)
        turned, others = divmod(stage, self.states)  # `others` states are in use besides A
        label = f"{ascii_uppercase[entry // self.symbols]}{self._swapped(entry % self.symbols)}:"

        def choice(value: int, rest: str, action: int, weight: int = 1) -> Choice:
            name = f"{label}{self._swapped(value)}{rest}"
            return Choice(name, name, SET | value << WRITE_SHIFT | action, weight)

        halts = [choice(value, "RZ", HALTS) for value in range(self.symbols)]
        if last and self.normal_form:  # any other value leaves a table with no halt
            return [*halts, Choice(f"{label}***", f"{label}***", UNUSED, self.radix - self.symbols)]
        # The weight of each move and next state.
        sides, targets = dict.fromkeys("LRUD"[: 2 * self.dimensions], 1), [1] * self.states
        if self.normal_form:
            if entry == 0:  # the first move to the right stands for those in every direction
                sides = {"R": 2 * self.dimensions}
            elif self.dimensions == 2 and not turned:
                sides = {"L": 1, "R": 1, "D": 2}
            targets = [1] * (others + 1) + [self.states - others - 1]  # one new state stands for all the rest
        return halts + [
            choice(
                value,
                side + ascii_uppercase[target],
                MOVES[side] | target * self.symbols << NEXT_SHIFT,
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
        dimensions = 2 if any(entry[1] in "UD" for row in rows for entry in row) else self.dimensions
        return self.with_fields(
            normal_form=False, states=len(rows), symbols=len(rows[0]), blank=blank, dimensions=dimensions
        )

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
        side = MOVE_WORDS[entry & (VERTICAL | BACKWARD)]
        return Arrow(read, (entry >> NEXT_SHIFT) // self.symbols, f"write {written}, {side}")

    def describe(self, engine: Engine, state: Cells) -> str:
        if self.dimensions == 2:
            shown = grid.show_head(engine.layout, state)
        else:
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
