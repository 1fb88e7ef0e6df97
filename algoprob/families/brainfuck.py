"""The brainfuck family, with code that is read as control first reaches it.

This is the form that Grau-Moya et al. (2024) call BrainPhoque. A loop has two branches, its body and its
exit. The one taken first follows the bracket in the program, and the other is read when it is first needed.
So every string is a program, and no instruction is read that does not run.
"""

from collections.abc import Sequence
from typing import NamedTuple

from algoprob.core.arrays import Cells
from algoprob.core.codes import prefix_code
from algoprob.core.compiling import inline, kernel, unsigned
from algoprob.core.errors import InputError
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
    tidy_tape,
)
from algoprob.search.drawing import Drawing
from algoprob.search.engine import Choice, Engine, Node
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

# The cells of a state:
#   COUNTER       the place of the next instruction
#   END           the place after the last one read
#   TOP           the innermost `[` whose `]` has not been read, or 0
#   UNREAD_GIVEN  the first symbol of the side information that the machine has not read
#   CODE          the instructions, from here on
COUNTER, END, TOP, UNREAD_GIVEN, CODE = range(TAPE_HEADER, TAPE_HEADER + 5)

# An instruction is its operation and, for a bracket, where it jumps to and the open bracket around it.
TARGET, ENCLOSING, INSTRUCTION_CELLS = 1, 2, 3

SIGNS = "+-><.][,?!{"  # `{` is an opening bracket that was skipped when it was read
PLUS, MINUS, RIGHT, LEFT, PRINT, CLOSE, OPEN, BIT, GIVEN, HALT, SKIPPED = range(len(SIGNS))
DATA = 16  # the actions DATA and DATA + 1 are bits
INSTRUCTION_MENU, BIT_MENU = 1, 2
LOOPS_BEFORE_CYCLES = 2  # a power of 2, for `repeats`; most loops print or end in their first round


class BrainfuckLayout(NamedTuple):
    alphabet_size: int
    tape: Tape


class Brainfuck(TapeMachine, frozen=True, kw_only=True, tag="brainfuck"):
    """Give equally likely `instructions`, or binary `codes`. By default a cell holds one symbol."""

    instructions: str = ""
    codes: dict[str, str | int] = {}

    separator = ""
    timeout_first = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.instructions) == bool(self.codes):
            raise InputError("give either `instructions` or `codes`")
        field, signs = "codes" if self.codes else "instructions", list(self.codes or self.instructions)
        for sign in signs:
            if sign not in list(SIGNS[:SKIPPED]) or signs.count(sign) > 1:
                raise InputError(f"{field}: {sign!r} is repeated, or is not one of {SIGNS[:SKIPPED]}")
        if "." not in signs or len(signs) < 2:
            raise InputError(f"{field}: a brainfuck machine needs `.` and at least one more")
        if "," in self.instructions:
            raise InputError("instructions: `,` reads a program bit, so it needs binary `codes`")
        prefix_code(self.codes)

    @property
    def unit(self) -> str:
        return "bits" if self.codes else "instructions"

    @property
    def radix(self) -> int:
        return len(self.instructions) or 2

    @property
    def can_halt(self) -> bool:
        return "!" in (self.codes or self.instructions)

    @property
    def reads_given(self) -> bool:
        return "?" in (self.codes or self.instructions)

    @property
    def at_end_of_program(self) -> str:
        return super().at_end_of_program if self.can_halt else "halted"

    def words(self, text: str) -> list[str]:
        return list("".join(text.split()).replace("{", "["))

    def build(self, alphabet_size: int, max_length: int) -> Engine:
        code = prefix_code(self.codes) or {sign: sign for sign in self.instructions}
        menus = {INSTRUCTION_MENU: [Choice(sign, word, SIGNS.index(sign)) for sign, word in code.items()]}
        if "," in code:
            menus[BIT_MENU] = [Choice(str(bit), str(bit), DATA + bit) for bit in (0, 1)]
        most_instructions = max_length // min(map(len, code.values())) + 1
        tape, start = self.lay_out(CODE + INSTRUCTION_CELLS * most_instructions, alphabet_size)
        start[[COUNTER, END]] = CODE
        return Engine(
            run, BrainfuckLayout(alphabet_size, tape), start, len(menus) + 1, menus.__getitem__, canonical
        )

    def _own_drawing(self) -> Drawing:
        from algoprob.families.brainfuck_drawing import draw_programs  # which imports this module

        return draw_programs

    def flowchart(self, engine: Engine, state: Cells, alphabet: Sequence[str]) -> list[Node]:
        code, nodes = state[CODE : state[END]].reshape(-1, INSTRUCTION_CELLS).tolist(), []
        for number, (operation, link, _) in enumerate(code):
            linked, following = (
                node if 0 <= node < len(code) else None
                for node in ((link - CODE) // INSTRUCTION_CELLS, number + 1)
            )
            edges = {
                OPEN: {"not 0": following, "0": linked},
                SKIPPED: {"0": following, "not 0": linked},
                CLOSE: {"": linked},
                HALT: {},
            }
            nodes.append(Node(SIGNS[operation].replace("{", "["), edges.get(operation, {"": following})))
        return nodes

    def describe(self, engine: Engine, state: Cells) -> str:
        return f"next is {(state[COUNTER] - CODE) // INSTRUCTION_CELLS}  {show_tape(state)}"


@inline
def run(
    layout: BrainfuckLayout,
    io: IO,
    states: Cells,
    row: int,
    child: int,
    action: int,
    max_steps: int,
    room: int,
) -> Outcome:
    state, tape = states[unsigned(child)], layout.tape
    if row != child:
        copy_cells(states[unsigned(row)], state, 0, states[unsigned(row), END])
        copy_tape(states[unsigned(row)], state)
    printed, steps, head = int(state[PRINTED]), int(state[STEPS]), int(state[HEAD])
    if action >= DATA:
        state[unsigned(head)] = action - DATA
    elif action >= 0:
        _append(io, tape, state, action)

    counter, end = int(state[COUNTER]), int(state[END])
    event, detail, looks, limit = RUNNING, 0, 0, step_limit(io, printed, max_steps)
    while event == RUNNING:
        if counter == end:
            event, detail = CHOOSE, INSTRUCTION_MENU
            break
        if steps >= limit:
            limit = step_limit(io, printed, max_steps)
            if steps >= limit:
                event = TIMEOUT
                break
        place, operation, value = counter, state[unsigned(counter)], int(state[unsigned(head)])
        steps, counter = steps + 1, counter + INSTRUCTION_CELLS
        if operation == PLUS:
            state[unsigned(head)] = value + 1 if value + 1 < tape.values else 0
        elif operation == MINUS:
            state[unsigned(head)] = (value if value else tape.values) - 1
        elif operation <= LEFT:
            moved = move(tape, state, head, 1 if operation == RIGHT else -1)
            if moved == OFF_TAPE:
                event = TIMEOUT
            else:
                head = moved
        elif operation == PRINT:
            detail = value if value < layout.alphabet_size else value % layout.alphabet_size
            event, looks = emit(io, printed, detail), 0
            printed += event != REFUTED
        elif operation == CLOSE:
            counter, looks = int(state[unsigned(place + TARGET)]), looks + 1
            if (
                looks >= LOOPS_BEFORE_CYCLES
                and io.deciding
                and repeats(tape, state, head, counter, steps, looks, io.scratch)
            ):
                event = SILENT
        elif operation == OPEN or operation == SKIPPED:  # noqa: SIM109
            if (value == 0) == (operation == OPEN):  # the cell says otherwise than when it was read
                counter = _other_branch(state, place)
        elif operation == BIT:
            event, detail = CHOOSE, BIT_MENU
        elif operation == HALT:
            event = HALTED
        elif state[UNREAD_GIVEN] < len(io.given):  # GIVEN, which does nothing once all is read
            state[unsigned(head)], looks = io.given[state[UNREAD_GIVEN]] % tape.values, 0
            state[UNREAD_GIVEN] += 1

    state[COUNTER], state[HEAD] = counter, head
    save(state, event, detail, printed, steps)
    return event, detail, printed, steps


@inline
def _append(io: IO, tape: Tape, state: Cells, operation: int) -> None:
    """Add an instruction that has just been read to the code, and match it if it is a bracket."""
    if io.deciding:
        # Shortcuts that let more states merge. With no loop open, the old code can never run again.
        if state[TOP] == 0:
            state[COUNTER] = state[END] = CODE
        if operation == MINUS and tape.values == 2:
            operation = PLUS
    place, top = int(state[END]), int(state[TOP])
    link = below = 0
    if operation == OPEN and state[unsigned(state[HEAD])] == 0:
        operation = SKIPPED
    elif operation == OPEN:
        below, state[TOP] = top, place
    elif operation == CLOSE and top:
        link, state[TOP] = top, state[unsigned(top + ENCLOSING)]
    elif operation == CLOSE:  # with no loop open, it does nothing
        link = place + INSTRUCTION_CELLS
    state[unsigned(place)] = operation
    state[unsigned(place + TARGET)], state[unsigned(place + ENCLOSING)] = link, below
    state[END] = place + INSTRUCTION_CELLS


@inline
def _other_branch(state: Cells, bracket: int) -> int:
    """Where the branch that was not taken first starts. The first time, that is the end of the code."""
    if state[unsigned(bracket + TARGET)] == 0:
        state[unsigned(bracket + TARGET)] = state[END]
        if state[unsigned(bracket)] == SKIPPED:
            state[unsigned(bracket + ENCLOSING)], state[TOP] = state[TOP], bracket
    return int(state[unsigned(bracket + TARGET)])


@kernel
def canonical(layout: BrainfuckLayout, states: Cells) -> None:
    """Forget code that can never run again, and blank the unused cells, so that like states are equal."""
    for row in range(len(states)):
        state = states[row]
        if state[TOP] == 0 and state[COUNTER] == state[END]:
            state[COUNTER] = state[END] = CODE
        for cell in range(state[END], layout.tape.origin - layout.tape.size + 1):
            state[cell] = 0
        tidy_tape(layout.tape, state)
