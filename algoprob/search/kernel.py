"""The depth-first walk of a program tree.

    M(x) = Σ 2^-ℓ(p) over the programs p that the machine has read in full when it prints the end of x.

The machine runs until it needs more program, and the walk forks there over every choice that fits the
length budget. A branch ends when it has printed x, prints something else, stops, or runs out of budget.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Counts, Floats, Symbols
from algoprob.core.compiling import UNBOUND, inline, outline, unsigned
from algoprob.search.events import (
    CHOOSE,
    IO,
    MENU,
    POOLED,
    PRINTED,
    REFUTED,
    SILENT,
    STEPS,
    TIMEOUT,
    TOO_LONG,
    UNUSED,
    Run,
    copy_cells,
)
from algoprob.search.ledger import Ledger
from algoprob.search.tree import Menus, Nodes

FUEL = 1_000_000  # steps between returns to Python, which is where Ctrl-C is noticed


class Decoder(NamedTuple):
    """Drops, unbooked, a program whose length plus `price` for each symbol not as heard is too great."""

    heard: Symbols = np.zeros(0, np.int32)  # empty for no decoding
    price: float = 0.0
    threshold: float = 0.0
    rise: float = 0.0  # of the threshold, for each symbol printed


class Rules(NamedTuple):
    start: int
    step_limits: Counts
    masses: Floats
    first_steps: Floats
    sought_fate: int
    sought_position: int
    kept: int  # a bit for each fate
    noted: int  # likewise: the fates that need more than counting
    longest_kept: int
    split_length: int
    decoder: Decoder


class Stack(NamedTuple):
    states: Cells
    frames: Counts  # for each depth: NEXT, STOP, LENGTH, WEIGHT
    place: Counts  # ROOT, DEPTH, KEPT


NEXT, STOP, LENGTH, WEIGHT = range(4)
ROOT, DEPTH, KEPT = range(3)


class Leaf(NamedTuple):
    depth: int
    length: int
    weight: int
    event: int
    detail: int
    printed: int
    steps: int


Keep = Callable[[IO, Nodes, Stack, Any, Leaf], bool]

# `specialised` binds these: a family's function, and one that puts a leaf in the sink.
run: Run = UNBOUND
keep: Keep = UNBOUND  # returns whether the sink is full


def descend(
    layout: Any,
    io: IO,
    menus: Menus,
    rules: Rules,
    roots: Nodes,
    stack: Stack,
    ledger: Ledger,
    sink: Any,
) -> bool:
    """Walk on from where `stack` stands. Returns False if it stops early, with no fuel or a full `sink`."""
    states, frames, place = stack
    max_length, counts = len(rules.masses) - 1, ledger.counts
    fuel, depth = FUEL, int(place[DEPTH])
    while fuel > 0:
        if depth < 0:
            if place[ROOT] + 1 == len(roots.lengths):
                return True
            _enter_next_root(io, menus, rules, roots, stack, counts)
            depth = 0

        frame, parent = frames[unsigned(depth)], states[unsigned(depth)]
        choice, stop, parent_length, parent_weight = frame[NEXT], frame[STOP], frame[LENGTH], frame[WEIGHT]
        parent_steps = parent[STEPS]
        while choice < stop:
            length = parent_length + menus.costs[unsigned(choice)]
            weight = parent_weight * menus.weights[unsigned(choice)]
            action, room = menus.actions[unsigned(choice)], max_length - length
            choice += 1
            if action == UNUSED:
                event, detail, printed, steps = SILENT, 0, int(parent[PRINTED]), int(parent[STEPS])
            else:
                limit = rules.step_limits[unsigned(length)]
                event, detail, printed, steps = run(layout, io, states, depth, depth + 1, action, limit, room)
            fuel -= steps - parent_steps + 1
            if event == POOLED:
                ledger.pool[unsigned(printed), unsigned(detail), unsigned(room)] += weight
                continue
            if event == CHOOSE:
                if room > 0:
                    break
                event = TOO_LONG
            counts[unsigned(printed - rules.start), unsigned(event), unsigned(length)] += weight
            if (rules.noted | rules.kept) >> event & 1:
                break
        else:
            depth -= 1
            continue

        frame[NEXT] = choice
        if len(rules.decoder.heard) and _implausible(rules.decoder, io.output, printed, length):
            continue
        if event == CHOOSE and length < rules.split_length:
            depth += 1
            _open(menus, rules, counts, states[unsigned(depth)], frames[unsigned(depth)], length, weight)
            continue
        leaf = Leaf(depth, length, weight, event, detail, printed, steps)
        if rules.noted >> event & 1:
            _note(rules, ledger, roots, stack, leaf)
        wanted = event == CHOOSE or (rules.kept >> event & 1 and length <= rules.longest_kept)
        if wanted and keep(io, roots, stack, sink, leaf):
            break
    place[DEPTH] = depth
    return False


@outline
def _implausible(decoder: Decoder, output: Symbols, printed: int, length: int) -> bool:
    flips = 0
    for position in range(unsigned(printed)):
        flips += output[position] != decoder.heard[position]
    return length + decoder.price * flips > decoder.threshold + decoder.rise * printed


@outline
def _enter_next_root(io: IO, menus: Menus, rules: Rules, roots: Nodes, stack: Stack, counts: Counts) -> None:
    stack.place[ROOT] += 1
    root, state = stack.place[ROOT], stack.states[0]
    copy_cells(roots.states[root], state, 0, len(state))
    copy_cells(roots.outputs[root], io.output[io.free :], 0, max(state[PRINTED] - io.free, 0))
    _open(menus, rules, counts, state, stack.frames[0], roots.lengths[root], roots.weights[root])


@outline
def _note(rules: Rules, ledger: Ledger, roots: Nodes, stack: Stack, leaf: Leaf) -> None:
    """Book what the ledger wants to know besides the count."""
    length, position = leaf.length, leaf.printed - rules.start
    if len(ledger.wrong) and leaf.event == REFUTED:
        ledger.wrong[position, leaf.detail] += leaf.weight * rules.masses[length]
    if leaf.event == TIMEOUT:
        ledger.patience[length] = min(ledger.patience[length], leaf.steps)
    if leaf.printed == rules.sought_position and leaf.event == rules.sought_fate:
        steps, doublings = max(leaf.steps, 1), 0
        while rules.first_steps[length] * (1 << doublings) < steps:
            doublings += 1
        ledger.times[length, doublings] += leaf.weight
        ledger.rates[length] += leaf.weight / steps
        if steps < ledger.fastest[length]:
            ledger.fastest[length] = steps
            write_path(roots, stack, leaf.depth, ledger.witnesses[length])


@outline
def keep_row(io: IO, roots: Nodes, stack: Stack, batch: Nodes, leaf: Leaf) -> bool:
    row = stack.place[KEPT]
    copy_cells(stack.states[leaf.depth + 1], batch.states[row], 0, batch.states.shape[1])
    copy_cells(io.output[io.free :], batch.outputs[row], 0, max(leaf.printed - io.free, 0))
    write_path(roots, stack, leaf.depth, batch.paths[row])
    batch.states[row, PRINTED], batch.states[row, STEPS] = leaf.printed, leaf.steps
    batch.lengths[row], batch.weights[row], batch.events[row] = leaf.length, leaf.weight, leaf.event
    stack.place[KEPT] += 1
    return bool(stack.place[KEPT] == len(batch.lengths))


@inline
def _open(
    menus: Menus, rules: Rules, counts: Counts, state: Cells, frame: Counts, length: int, weight: int
) -> None:
    """Fork at `state`: line up the choices that fit, and book the others as undecided."""
    max_length = len(rules.masses) - 1
    menu, room = unsigned(state[MENU]), unsigned(max_length - length)
    frame[NEXT], frame[STOP] = menus.first[menu], menus.stop[menu, room]
    frame[LENGTH], frame[WEIGHT] = length, weight
    position = unsigned(state[PRINTED] - rules.start)
    counts[position, TOO_LONG, unsigned(max_length)] += weight * menus.overflow[menu, room]


@inline
def write_path(roots: Nodes, stack: Stack, depth: int, path: Cells) -> None:
    copy_cells(roots.paths[stack.place[ROOT]], path, 0, len(path))
    end = 0
    while path[end]:
        end += 1
    for level in range(depth + 1):
        path[end] = stack.frames[level, NEXT] - 1
        end += path[end] != 0
