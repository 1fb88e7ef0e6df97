"""The walk and the sum of prior.py, made fast.

    M(x) = Σ 2^-ℓ(p) = Σ_ℓ (the number of programs of length ℓ that print x) · 2^-ℓ

`descend` walks the tree depth first and counts its leaves by length. evidence.py then takes the sum with
`mass`. Counts are whole numbers, so walks of different parts of a tree add up exactly, in any order.

Three things each have a few lines in the loop and a file of their own: pooling.py, decoding.py, and
timing.py, which sorts the programs that print x by their running time.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Counts, Floats
from algoprob.core.compiling import UNBOUND, inline, outline, unsigned
from algoprob.search.decoding import Decoder, implausible
from algoprob.search.events import (
    CHOOSE,
    IO,
    MENU,
    PRINTED,
    REFUTED,
    SILENT,
    STEPS,
    TOO_LONG,
    UNUSED,
    RunFunction,
    copy_cells,
)
from algoprob.search.ledger import Ledger
from algoprob.search.pooling import END_OF_GUIDE, END_OF_WAY, PoolFunction
from algoprob.search.stack import (
    AT_DEPTH,
    AT_ROOT,
    END_OF_CHOICES,
    FORK_LENGTH,
    FORK_WEIGHT,
    IN_GUIDE,
    NEXT_CHOICE,
    POOLED_DEPTH,
    Stack,
    Tip,
)
from algoprob.search.timing import Timer, note_time
from algoprob.search.tree import Menus, Nodes

# Steps between returns to Python, which is where Ctrl-C is noticed. They take a few milliseconds.
WALK_FUEL = 1_000_000
FUEL_A_POOLED_FORK = 16  # it takes about as long as so many steps


class Rules(NamedTuple):
    """A `Question` in the form that the kernel reads. A set of fates has a bit for each."""

    start: int  # the position in the output of the ledger's first row
    step_limits: Counts  # [length]
    masses: Floats  # [length]: 2^-ℓ. Its last place is the length budget, `max_length`.
    kept: int  # the fates of the leaves to hand to `keep`,
    longest_kept: int  # if they are no longer than this
    noted: int  # the fates of which the ledger wants more than a count
    split_length: int  # a fork of this length or more is handed to `keep`, and not entered
    timer: Timer
    decoder: Decoder
    board: Any  # what `pool` works with


Keep = Callable[[IO, Nodes, Stack, Any, Tip], bool]

# `specialised` binds these: a family's two functions, and one that puts a leaf in the sink.
run: RunFunction = UNBOUND
pool: PoolFunction = UNBOUND
keep: Keep = UNBOUND  # returns whether the sink is full


def mass(counts: Counts, masses: Floats) -> Floats:
    """The lower bound on M is summed here: Σ_ℓ counts[..., ℓ] · 2^-ℓ, for leaves counted by length."""
    return np.asarray(counts.astype(float) @ masses)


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
    states, frames, place, guide = stack
    max_length, counts = len(rules.masses) - 1, ledger.counts
    fuel, depth = WALK_FUEL, int(place[AT_DEPTH])
    while fuel > 0:
        if depth < 0:
            if place[AT_ROOT] + 1 == len(roots.lengths):
                return True
            _enter_next_root(io, menus, rules, roots, stack, counts)
            depth = 0

        # Run the choices of the deepest fork. Most end in a leaf that is only counted.
        frame, parent = frames[unsigned(depth)], states[unsigned(depth)]
        choice, stop = frame[NEXT_CHOICE], frame[END_OF_CHOICES]
        parent_length, parent_weight, parent_steps = frame[FORK_LENGTH], frame[FORK_WEIGHT], parent[STEPS]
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
            if event == CHOOSE:
                if room > 0:
                    break
                event = TOO_LONG
            # Every leaf is counted here. `note_time` counts those that print x again, for `Ledger.sought`.
            counts[unsigned(printed - rules.start), unsigned(event), unsigned(length)] += weight
            if _among(rules.noted | rules.kept, event):
                break
        else:  # no choice is left, so go back up, or down the next way of a guide
            if depth != place[POOLED_DEPTH] or not _follow(menus, stack, depth):
                depth -= 1
            continue

        # The last choice led to another fork, or to a leaf that needs more than counting.
        frame[NEXT_CHOICE] = choice
        if len(rules.decoder.heard) and implausible(rules.decoder, io.output, printed, length):
            continue
        if event == CHOOSE and length < rules.split_length:
            depth += 1
            state, frame = states[unsigned(depth)], frames[unsigned(depth)]
            frame[FORK_LENGTH], frame[FORK_WEIGHT] = length, weight
            # The family may count all below this fork, but for the ways that it leaves in the guide.
            is_guided = place[POOLED_DEPTH] >= 0 and guide[place[IN_GUIDE]] != END_OF_WAY
            forks = 0 if is_guided else pool(rules.board, ledger.pool, guide, state, room)
            fuel -= forks * FUEL_A_POOLED_FORK
            if is_guided:
                _follow(menus, stack, depth)
            elif not forks:
                _open(menus, rules, counts, state, frame, length, weight)
            elif guide[0] == END_OF_GUIDE:
                depth -= 1
            else:
                place[POOLED_DEPTH], place[IN_GUIDE] = depth, 0
                _follow(menus, stack, depth)
            continue
        tip = Tip(depth, length, weight, event, detail, printed, steps)
        if _among(rules.noted, event):
            if event == REFUTED:
                _note_wrong_symbol(rules, ledger.wrong, tip)
            else:
                note_time(rules.timer, ledger, roots, stack, tip)
        wanted = event == CHOOSE or (_among(rules.kept, event) and length <= rules.longest_kept)
        if wanted and keep(io, roots, stack, sink, tip):
            break
    place[AT_DEPTH] = depth
    return False


@inline
def _open(
    menus: Menus, rules: Rules, counts: Counts, state: Cells, frame: Counts, length: int, weight: int
) -> None:
    """Fork at `state`: line up the choices that fit, and book the others as undecided."""
    max_length = len(rules.masses) - 1
    menu, room = unsigned(state[MENU]), unsigned(max_length - length)
    frame[NEXT_CHOICE], frame[END_OF_CHOICES] = menus.first[menu], menus.stop[menu, room]
    frame[FORK_LENGTH], frame[FORK_WEIGHT] = length, weight
    position = unsigned(state[PRINTED] - rules.start)
    counts[position, TOO_LONG, unsigned(max_length)] += weight * menus.overflow[menu, room]


@outline
def _follow(menus: Menus, stack: Stack, depth: int) -> bool:
    """Line up the guide's next choice alone, at the fork of this depth. False if the guide has ended."""
    place, frame = stack.place, stack.frames[depth]
    place[IN_GUIDE] += stack.guide[place[IN_GUIDE]] == END_OF_WAY
    action, choice = stack.guide[place[IN_GUIDE]], menus.first[stack.states[depth, MENU]]
    if action == END_OF_GUIDE:
        place[POOLED_DEPTH] = -1
        return False
    while menus.actions[choice] != action:
        choice += 1
    frame[NEXT_CHOICE], frame[END_OF_CHOICES] = choice, choice + 1
    place[IN_GUIDE] += 1
    return True


@outline
def _enter_next_root(io: IO, menus: Menus, rules: Rules, roots: Nodes, stack: Stack, counts: Counts) -> None:
    stack.place[AT_ROOT] += 1
    root, state = stack.place[AT_ROOT], stack.states[0]
    copy_cells(roots.states[root], state, 0, len(state))
    copy_cells(roots.outputs[root], io.output[io.free :], 0, max(state[PRINTED] - io.free, 0))
    _open(menus, rules, counts, state, stack.frames[0], roots.lengths[root], roots.weights[root])


@outline
def _note_wrong_symbol(rules: Rules, wrong: Floats, tip: Tip) -> None:
    wrong[tip.printed - rules.start, tip.detail] += tip.weight * rules.masses[tip.length]


@inline
def _among(fates: int, event: int) -> bool:
    return fates >> event & 1 == 1
