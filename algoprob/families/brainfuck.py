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

# An instruction takes three cells: its operation, a bracket's link, and the bracket below it on the stack.
COUNTER, END, TOP, UNREAD_GIVEN, CODE = range(TAPE_HEADER, TAPE_HEADER + 5)
LINK, BELOW, WIDTH = 1, 2, 3

SIGNS = "+-><.][,?!{"  # `{` is an opening bracket that was skipped when it was read
PLUS, MINUS, RIGHT, LEFT, PRINT, CLOSE, OPEN, BIT, GIVEN, HALT, SKIPPED = range(len(SIGNS))
DATA = 16  # the actions DATA and DATA + 1 are bits
INSTRUCTION_MENU, BIT_MENU = 1, 2


class Layout(NamedTuple):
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
        tape, start = self.lay_out(
            CODE + WIDTH * (max_length // min(map(len, code.values())) + 1), alphabet_size
        )
        start[[COUNTER, END]] = CODE
        return Engine(run, Layout(alphabet_size, tape), start, len(menus) + 1, menus.__getitem__, canonical)

    def flowchart(self, engine: Engine, state: Cells, alphabet: Sequence[str]) -> list[Node]:
        code, nodes = state[CODE : state[END]].reshape(-1, WIDTH).tolist(), []
        for number, (operation, link, _) in enumerate(code):
            linked, following = (
                node if 0 <= node < len(code) else None for node in ((link - CODE) // WIDTH, number + 1)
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
        return f"next is {(state[COUNTER] - CODE) // WIDTH}  {show_tape(state)}"


@inline
def run(
    layout: Layout, io: IO, states: Cells, row: int, child: int, action: int, max_steps: int, room: int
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
        steps, counter = steps + 1, counter + WIDTH
        if operation == PLUS:
            state[unsigned(head)] = value + 1 if value + 1 < tape.values else 0
        elif operation == MINUS:
            state[unsigned(head)] = (value if value else tape.values) - 1
        elif operation <= LEFT:
            moved = move(tape, state, head, 1 if operation == RIGHT else -1)
            event, head = (TIMEOUT, head) if moved == OFF_TAPE else (RUNNING, moved)
        elif operation == PRINT:
            detail = value if value < layout.alphabet_size else value % layout.alphabet_size
            event, looks = emit(io, printed, detail), 0
            printed += event != REFUTED
        elif operation == CLOSE:
            counter, looks = int(state[unsigned(place + LINK)]), looks + 1
            if looks >= 2 and io.deciding and repeats(tape, state, head, counter, steps, looks, io.scratch):
                event = SILENT
        elif operation == OPEN or operation == SKIPPED:  # noqa: SIM109
            if (value == 0) == (operation == OPEN):
                counter = _other_branch(state, place)
        elif operation == BIT:
            event, detail = CHOOSE, BIT_MENU
        elif operation == HALT:
            event = HALTED
        elif state[UNREAD_GIVEN] < len(io.given):
            state[unsigned(head)], looks = io.given[state[UNREAD_GIVEN]] % tape.values, 0
            state[UNREAD_GIVEN] += 1

    state[COUNTER], state[HEAD] = counter, head
    save(state, event, detail, printed, steps)
    return event, detail, printed, steps


@inline
def _append(io: IO, tape: Tape, state: Cells, operation: int) -> None:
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
        link, state[TOP] = top, state[unsigned(top + BELOW)]
    elif operation == CLOSE:
        link = place + WIDTH
    state[unsigned(place)], state[unsigned(place + LINK)], state[unsigned(place + BELOW)] = (
        operation,
        link,
        below,
    )
    state[END] = place + WIDTH


@inline
def _other_branch(state: Cells, bracket: int) -> int:
    """Where the branch that was not taken first starts. The first time, that is the end of the code."""
    if state[unsigned(bracket + LINK)] == 0:
        state[unsigned(bracket + LINK)] = state[END]
        if state[unsigned(bracket)] == SKIPPED:
            state[unsigned(bracket + BELOW)], state[TOP] = state[TOP], bracket
    return int(state[unsigned(bracket + LINK)])


@kernel
def canonical(layout: Layout, states: Cells) -> None:
    for row in range(len(states)):
        state = states[row]
        if state[TOP] == 0 and state[COUNTER] == state[END]:
            state[COUNTER] = state[END] = CODE
        for cell in range(state[END], layout.tape.origin - layout.tape.size + 1):
            state[cell] = 0
        tidy_tape(layout.tape, state)
