"""A sample of Radó's machines that is spread evenly over the classes of outputs, however rare.

A tour goes down from the root. At each fork it books every halt exactly. It takes each other choice with some
chance, and divides that branch's mass by the chance, so every sum is unbiased whatever the chances are. They
go by the fork's part of all the mass that its outputs' classes have had so far. So a fork with a rare tape
has many children, and one with a common tape seldom any. This is flatPERM, with a class for a bin.
"""

import math
import threading
from typing import Any, NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Counts, Floats, Symbols
from algoprob.core.compiling import inline, kernel, unsigned
from algoprob.core.errors import InputError
from algoprob.families.rado.entries import HALTS
from algoprob.families.rado.line import LineLayout, run
from algoprob.families.tabulating import MOST_TABLE_ROWS
from algoprob.search.events import CHOOSE, HALTED, HEADER, IO, MATCHED, PRINTED, RESUME, UNUSED, copy_cells
from algoprob.search.kernel import WALK_FUEL
from algoprob.search.random_words import CERTAIN, word
from algoprob.search.tally import NO_LENGTH
from algoprob.search.tree import Menus, Nodes, Tree

# The effort for one length goes as this power of its number of classes. It is small, since most of the error
# in a long output comes from how few shorter tapes led to it; it was tuned on the errors for five symbols.
EFFORT_POWER = 0.15
TOO_LONG_EFFORT = 1 / 8  # of that for the longest: these only count in the total; a choice, not tuned
GOLDEN = (math.sqrt(5) - 1) / 2  # adding it spreads the draws of one fork evenly

# A fork has choices that are left; and a mass, a number of children that it is due, and its last draw.
NEXT_CHOICE, END_OF_CHOICES = range(2)
MASS, DUE, DRAW = range(3)


class _Bins(NamedTuple):
    """Strings with their symbols named in order of first use, numbered by length and then alphabetically."""

    first: Counts  # [length]; all that are too long share the last bin
    endings: Counts  # [symbols to come, symbols in use]: the ways to go on
    efforts: Floats  # [length]: the children that each class is due in a tour
    masses: Floats  # [bin]
    examples: Nodes  # [bin]: a shortest program


class _Tour(NamedTuple):
    states: Cells  # [depth]
    choices: Counts  # [depth, NEXT_CHOICE or END_OF_CHOICES]
    frames: Floats  # [depth, MASS to DRAW]


def spread_sample(tree: Tree, length: int, size: int, key: int, stop: threading.Event | None) -> Nodes:
    """A program for each class, weighted for all. About `size` are run on from tapes of the `length`."""
    bins, most_effort = _blank_bins(tree, length)
    tour = _Tour(
        tree.root(0, tree.depth + 1).states, np.zeros((tree.depth, 2), np.int64), np.zeros((tree.depth, 3))
    )
    io = IO.asking(np.zeros(0, np.int32), length + 1)._replace(deciding=True)
    machine, done, tours = tree.machine, 0, math.ceil(size / most_effort)
    while done < tours and not (stop and stop.is_set()):
        done = _make_tours(
            tree.engine.layout, io, tree.menus, bins, tour, machine.max_steps, machine.radix, key, done, tours
        )
    met = bins.examples.select(bins.masses > 0)
    weights: Any = bins.masses[bins.masses > 0] / tours / tree.masses[met.lengths]  # estimates, so floats
    return met._replace(weights=weights)


def _blank_bins(tree: Tree, length: int) -> tuple[_Bins, float]:
    used, endings = np.arange(tree.alphabet_size + 1), [np.ones(tree.alphabet_size + 1, np.int64)]
    for _ in range(length):  # the next symbol is one of those in use, or the first that is not
        endings.append(used * endings[-1] + np.append(endings[-1][1:], 0))
        if endings[-1][0] > MOST_TABLE_ROWS // 4:
            raise InputError(
                f"these classes are too many to sample: give a --length of at most {len(endings) - 2}"
            )
    strings = np.array(endings)[:, 0]
    classes = (strings + 1) // 2  # most have a mirror image
    efforts = classes**EFFORT_POWER
    first, examples = np.cumsum([0, *strings]), tree.nodes(strings.sum() + 1, length + 1, HEADER)
    examples.lengths[:] = NO_LENGTH
    per_class = np.append(efforts / classes, efforts[-1] * TOO_LONG_EFFORT)
    return _Bins(first, np.array(endings), per_class, np.zeros(examples.size), examples), efforts[-1]


@kernel
def _make_tours(
    layout: LineLayout,
    io: IO,
    menus: Menus,
    bins: _Bins,
    tour: _Tour,
    max_steps: int,
    radix: int,
    key: int,
    done: int,
    tours: int,
) -> int:
    """Returns how many tours are done, once that is all or the fuel is spent."""
    states, choices, frames = tour
    fuel, max_length, moves = WALK_FUEL, len(frames) - 1, radix - layout.rows.symbols
    while done < tours and fuel > 0:
        done, depth, forks = done + 1, 0, 0
        choices[0, NEXT_CHOICE], choices[0, END_OF_CHOICES], frames[0, MASS] = 0, 1, radix  # menu 0
        while depth >= 0:
            frame, choice = frames[unsigned(depth)], choices[unsigned(depth), NEXT_CHOICE]
            if choice == choices[unsigned(depth), END_OF_CHOICES]:
                depth -= 1
                continue
            choices[unsigned(depth), NEXT_CHOICE] += 1
            action, weight, chance = menus.actions[unsigned(choice)], menus.weights[unsigned(choice)], 1.0
            if action == UNUSED or (action != RESUME and not action & HALTS):  # a menu's halts come first
                frame[DRAW] += GOLDEN - (frame[DRAW] + GOLDEN >= 1)
                chance = min(frame[DUE] * weight / moves, 1.0)
                if frame[DRAW] >= chance or action == UNUSED:
                    continue
            event, menu, printed, steps = run(layout, io, states, depth, depth + 1, action, max_steps, 1)
            mass, fuel = frame[MASS] * weight / (radix * chance), fuel - steps
            if event in (HALTED, MATCHED):
                frame[DUE] += done * _book(bins, io.output, printed, mass, choices[: depth + 1])
            elif event == CHOOSE and depth < max_length:
                depth, forks = depth + 1, forks + 1
                choices[depth, NEXT_CHOICE], choices[depth, END_OF_CHOICES] = (
                    menus.first[menu],
                    menus.first[menu + 1],
                )
                frames[depth, MASS], frames[depth, DUE] = mass, 0
                frames[depth, DRAW] = word(word(key, done), forks) / CERTAIN
    return done


@inline
def _book(bins: _Bins, output: Symbols, printed: int, mass: float, choices: Counts) -> float:
    """Add a halt to its class. Returns its part of the class's mass, times the effort for the class."""
    number, examples, length = bins.first[unsigned(printed)], bins.examples, len(choices) - 1
    if printed < len(output):
        forwards = _rank(bins.endings, output, printed, 0, 1)
        number += min(forwards, _rank(bins.endings, output, printed, printed - 1, -1))
    bins.masses[unsigned(number)] += mass
    if length < examples.lengths[unsigned(number)]:
        examples.lengths[number], examples.states[number, PRINTED] = length, printed
        copy_cells(output, examples.outputs[number], 0, printed)
        for level in range(examples.paths.shape[1]):
            examples.paths[number, level] = choices[level + 1, NEXT_CHOICE] - 1 if level < length else 0
    return float(mass / bins.masses[unsigned(number)] * bins.efforts[unsigned(printed)])


@inline
def _rank(endings: Counts, output: Symbols, printed: int, first: int, step: int) -> int:
    """The output's place among the strings of its length, read from `first` and with its symbols renamed."""
    names, used, rank = 0, 0, 0  # four bits for each symbol hold its new name, plus 1
    for position in range(printed):
        shift = 4 * output[unsigned(first + step * position)]
        name = names >> shift & 15
        is_new = name == 0
        rank += (used if is_new else name - 1) * endings[unsigned(printed - position - 1), unsigned(used)]
        used += is_new
        names |= (used * is_new) << shift
    return rank
