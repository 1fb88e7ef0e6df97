"""The flowchart family: a program is a graph that grows as it runs.

When control follows an edge that is not set yet, the machine reads where it leads: to a new node that
holds an instruction, or by `jump` to one of the k nodes that exist. Running a node costs one step.
A variant is a choice of instructions and of their codes; docs/machines.md lists them.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from algoprob.core.arrays import Cells
from algoprob.core.codes import prefix_code, truncated_binary
from algoprob.core.compiling import floor_log2, inline, unsigned
from algoprob.core.errors import InputError
from algoprob.families.chart import (
    BIT,
    BIT_MENU,
    COPY,
    ENTRY,
    FIRST_MENU,
    FLIP,
    GIVEN,
    GRAPH,
    HALT,
    INSTRUCTION_NAMES,
    LEFT,
    NEW,
    NEXT_EDGE,
    NODES,
    READ,
    RIGHT,
    SPARE,
    SUCCESSOR,
    UNREAD,
    UNREAD_GIVEN,
)
from algoprob.families.endgame import pool_fork
from algoprob.families.endgame_tables import EndgameTables
from algoprob.families.machine import data_bits
from algoprob.families.tape import (
    HEAD,
    OFF_TAPE,
    Tape,
    TapeMachine,
    copy_tape,
    move,
    repeats,
    show_tape,
)
from algoprob.search.engine import Choice, Engine, Node
from algoprob.search.events import (
    CHOOSE,
    HALTED,
    IO,
    MATCHED,
    PRINTED,
    REFUTED,
    RUNNING,
    SILENT,
    STEPS,
    TIMEOUT,
    TOO_LONG,
    Outcome,
    copy_cells,
    emit,
    save,
    step_limit,
)
from algoprob.search.pooling import POOLED_POSITIONS, Pooling

# Most runs print or end within a few steps, so the proofs of silence wait. Both are choices, not tuned.
LOOKS_BEFORE_CYCLES = 4  # a power of 2, so that `repeats` starts with a snapshot
LOOKS_BEFORE_TRAP = 32


class FlowchartLayout(NamedTuple):
    alphabet_size: int
    stride: int  # cells in a node
    jump_bits: int  # the length of a jump's code without its index
    new_symbol_bits: int  # the least that it takes to print a symbol for the first time
    tape: Tape


class Flowchart(TapeMachine, frozen=True, kw_only=True, tag="flowchart"):
    """`codes` gives each of its instructions a codeword, or a codeword's length."""

    codes: dict[str, str | int]

    def __post_init__(self) -> None:
        super().__post_init__()
        known = ("print", "jump", *INSTRUCTION_NAMES)
        for name in self.codes:
            if name not in known:
                raise InputError(f"codes: no instruction is called {name!r}; there are {', '.join(known)}")
        if "print" not in self.codes:
            raise InputError("codes: a flowchart machine needs `print`")
        prefix_code(self.codes)

    @property
    def can_halt(self) -> bool:
        return "halt" in self.codes

    @property
    def reads_given(self) -> bool:
        return "given" in self.codes

    def build(self, alphabet_size: int, max_length: int) -> Engine:
        code = prefix_code(self.codes)
        new_nodes = [
            Choice(f"print:{symbol}", code["print"] + truncated_binary(symbol, alphabet_size), NEW + symbol)
            for symbol in range(alphabet_size)
        ] + [
            Choice(name, code[name], NEW + READ + INSTRUCTION_NAMES.index(name))
            for name in INSTRUCTION_NAMES
            if name in code
        ]
        stride = 1 + max(len(self._exits(name, range(alphabet_size))) for name in code)
        cheapest_node = min(len(choice.codeword) for choice in new_nodes)
        most_nodes = max_length // cheapest_node
        has_tape = not code.keys().isdisjoint(("left", "right", "flip"))
        tape, start = self.lay_out(GRAPH + stride * (most_nodes + 1), 2, None if has_tape else 1)
        start[NEXT_EDGE] = ENTRY

        def menu(number: int) -> list[Choice]:
            if number == BIT_MENU and "bit" in code:
                return data_bits(0)
            nodes = number - FIRST_MENU if "jump" in code else 0
            return new_nodes + [
                Choice(f"jump:{node}", code["jump"] + truncated_binary(node, nodes), GRAPH + node * stride)
                for node in range(nodes)
            ]

        cheapest_print = 0 if "successor" in code else len(new_nodes[0].codeword)
        layout = FlowchartLayout(alphabet_size, stride, len(code.get("jump", "")), cheapest_print, tape)
        menus = FIRST_MENU + most_nodes + 1
        if not code.keys() <= {"print", "jump", "read", "copy", "successor"}:
            return Engine(run, layout, start, menus, menu)
        # Each step prints a symbol or reads one, so with these budgets none runs out of steps.
        has_time = self.steps_per_symbol >= 2 or self.max_steps > 2 * POOLED_POSITIONS
        pooler = partial(EndgameTables, alphabet_size, stride)
        pooling = Pooling(pool_fork, pooler) if has_time else None
        return Engine(run_visible, layout, start, menus, menu, pooling=pooling)

    def flowchart(self, engine: Engine, state: Cells, alphabet: Sequence[str]) -> list[Node]:
        stride, nodes = engine.layout.stride, []
        for instruction, *edges in state[GRAPH : GRAPH + state[NODES] * stride].reshape(-1, stride).tolist():
            name = (
                INSTRUCTION_NAMES[instruction - READ]
                if instruction >= READ
                else f"print {alphabet[instruction]}"
            )
            targets = [(edge - GRAPH) // stride if edge else None for edge in edges]
            nodes.append(Node(name, dict(zip(self._exits(name, alphabet), targets, strict=False))))
        return nodes

    def describe(self, engine: Engine, state: Cells) -> str:
        node = (state[NEXT_EDGE] - GRAPH) // engine.layout.stride
        return f"node {node}" + (f"  {show_tape(state)}" if engine.layout.tape.size > 1 else "")

    def _exits(self, instruction: str, alphabet: Sequence[object]) -> list[str]:
        exits: dict[str, Sequence[object]] = {
            "read": alphabet,
            "given": [*alphabet, "at the end"],
            "flip": range(self.cell_size or 2),
            "bit": range(2),
            "halt": [],
        }
        return [str(label) for label in exits.get(instruction, [""])]


@inline
def run(
    layout: FlowchartLayout,
    io: IO,
    states: Cells,
    row: int,
    child: int,
    action: int,
    max_steps: int,
    room: int,
) -> Outcome:
    return _run(layout, io, states, row, child, action, max_steps, room, True)


@inline
def run_visible(
    layout: FlowchartLayout,
    io: IO,
    states: Cells,
    row: int,
    child: int,
    action: int,
    max_steps: int,
    room: int,
) -> Outcome:
    """For variants that touch only their output. Without the other instructions, the walk is much faster."""
    return _run(layout, io, states, row, child, action, max_steps, room, False)


@inline
def _run(
    layout: FlowchartLayout,
    io: IO,
    states: Cells,
    row: int,
    child: int,
    action: int,
    max_steps: int,
    room: int,
    hidden: bool,
) -> Outcome:
    """`hidden` is whether the variant has instructions that touch more than the output."""
    # Most choices die within a few steps, so the graph is changed in place and copied only if it lives.
    chart, state = states[unsigned(row)], states[unsigned(child)]
    printed, steps, nodes = int(chart[PRINTED]), int(chart[STEPS]), int(chart[NODES])
    edge, unread = int(chart[NEXT_EDGE]), int(chart[UNREAD])
    if hidden:
        state[UNREAD_GIVEN] = chart[UNREAD_GIVEN]
        copy_tape(chart, state)

    # Apply the choice: a new node, a jump, or else a data bit or RESUME, which set no edge.
    changed = edge
    if action >= NEW:
        node = GRAPH + nodes * layout.stride
        chart[unsigned(node)], chart[unsigned(edge)] = action - NEW, node
        nodes += 1
    elif action >= GRAPH:
        chart[unsigned(edge)] = node = action
    else:
        changed, edge = SPARE, edge + max(action, 0)
        node = int(chart[unsigned(edge)])

    # Run until an edge is unset. `looks` counts the steps since the machine last touched more than its tape.
    event, detail, looks, limit = CHOOSE, 0, 0, step_limit(io, printed, max_steps)
    while node:
        if steps >= limit:
            limit = step_limit(io, printed, max_steps)
            if steps >= limit:
                event = TIMEOUT
                break
        steps += 1
        instruction, edge = int(chart[unsigned(node)]), node + 1
        if instruction == READ:
            if unread == printed:
                event = SILENT
                break
            edge += io.output[unsigned(unread)]  # there is an edge for each symbol
            unread, looks = unread + 1, 0
        elif hidden and instruction > SUCCESSOR:
            step, edge, looks = _hidden_step(layout, io, chart, state, node, nodes, steps, looks)
            if step != RUNNING:
                event, detail = step, BIT_MENU
                break
        else:
            detail = instruction
            if instruction > READ:  # COPY prints the symbol that it reads, and SUCCESSOR the one after that
                if unread == printed:
                    event = SILENT
                    break
                detail = int(io.output[unsigned(unread)]) + instruction - COPY
                if detail == layout.alphabet_size:
                    detail = 0
                unread += 1
            step = emit(io, printed, detail)
            if step == REFUTED:
                event = step
                break
            printed, looks = printed + 1, 0
            if step == MATCHED:
                event = step
                break
        node = int(chart[unsigned(edge)])
    else:
        detail = FIRST_MENU + nodes

    # With no room left for a jump, each new node runs once, so at most `room` more symbols follow.
    # Nor can it print a new symbol without a node for that, so some have no room for a jump and those nodes.
    needs_edge = event == CHOOSE and (not hidden or detail != BIT_MENU)
    jump_bits = layout.jump_bits + floor_log2(nodes) if needs_edge else 0
    lacking = io.unprinted[unsigned(printed)] if printed < len(io.unprinted) else 0
    if needs_edge and printed + room < io.needed and room < jump_bits + lacking * layout.new_symbol_bits:
        event = TOO_LONG
    elif event == MATCHED or (event == CHOOSE and room > 0) or row == child:
        end = GRAPH + nodes * layout.stride
        if row != child:
            copy_cells(chart, state, ENTRY, end)
        for cell in range(unsigned(end), unsigned(end + layout.stride)):
            state[cell] = 0
        state[NODES], state[NEXT_EDGE], state[UNREAD] = nodes, edge, unread
        save(state, event, detail, printed, steps)
    if row != child:
        chart[unsigned(changed)] = 0  # the parent gets its unset edge back
    return event, detail, printed, steps


@inline
def _hidden_step(
    layout: FlowchartLayout, io: IO, chart: Cells, state: Cells, node: int, nodes: int, steps: int, looks: int
) -> tuple[int, int, int]:
    """Run a node that does not touch the output. Returns the event, the edge to follow and `looks`."""
    instruction, edge, head = chart[unsigned(node)], node + 1, int(state[HEAD])
    if instruction == HALT:
        return HALTED, edge, 0
    if instruction == BIT:
        return CHOOSE, edge, 0
    if instruction == GIVEN:
        if state[UNREAD_GIVEN] < len(io.given):
            state[UNREAD_GIVEN] += 1
            return RUNNING, edge + io.given[state[UNREAD_GIVEN] - 1], 0
        edge += layout.alphabet_size
    elif instruction == FLIP:
        value = state[unsigned(head)] + 1
        state[unsigned(head)] = value if value < layout.tape.values else 0
        edge += state[unsigned(head)]
    else:
        state[HEAD] = head = move(layout.tape, state, head, 1 if instruction == RIGHT else -1)
        if head == OFF_TAPE:
            return TIMEOUT, edge, 0
    looks += 1
    if io.deciding and looks >= LOOKS_BEFORE_CYCLES:
        if looks == LOOKS_BEFORE_TRAP and _trapped(layout, chart, node, nodes, io.scratch[len(state) :]):
            return SILENT, edge, 0
        if repeats(layout.tape, state, head, edge, steps, looks, io.scratch):
            return SILENT, edge, 0
    return RUNNING, edge, looks


@inline
def _trapped(layout: FlowchartLayout, chart: Cells, start: int, nodes: int, reached: Cells) -> bool:
    """Whether every path from node `start` stays among tape instructions whose edges are all set."""
    end = GRAPH + nodes * layout.stride
    for node in range(GRAPH, end, layout.stride):
        reached[node] = node == start
    growing = True
    while growing:
        growing = False
        for node in range(GRAPH, end, layout.stride):
            if not reached[node]:
                continue
            if not LEFT <= chart[node] <= FLIP:
                return False
            for edge in range(node + 1, node + 1 + (layout.tape.values if chart[node] == FLIP else 1)):
                if chart[edge] == 0:
                    return False
                growing |= not reached[chart[edge]]
                reached[chart[edge]] = True
    return True
