"""Drawing the programs of a tree machine.

Where the search forks over every choice, the sampler takes one, with probability radix^-cost.
So it follows a program p with probability 2^-ℓ(p), and its output starts with x with probability M(x).
"""

from collections.abc import Callable
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Counts
from algoprob.core.budget import LARGEST_STEP_BUDGET
from algoprob.core.compiling import UNBOUND, inline, specialised, unsigned
from algoprob.core.errors import require_range
from algoprob.search.draws import Bytes, Drawer, Draws, ascii_of
from algoprob.search.engine import Choice, Engine, Searchable
from algoprob.search.events import CHOOSE, IO, RESUME, SILENT, TOO_LONG, UNUSED, RunFunction
from algoprob.search.random_words import CERTAIN, WORD_BITS, thresholds, word

DRAWING_FUEL = 20_000_000  # steps between returns to Python, which is where Ctrl-C is noticed
CODE_BYTES = 1 << 20  # of programs' text from one call of the kernel; a choice, not tuned
GUIDE_BITS = 8  # few codewords are longer, so a word's first bits mostly settle its choice at once

Drawing = Callable[..., tuple[int, int]]  # such as `_draw`

run: RunFunction = UNBOUND  # `specialised` binds this to a family's function


class Dice(NamedTuple):
    """Every menu's choices end to end."""

    guide: Counts  # [menu, a word's first bits]: the first choice that such a word can pick
    thresholds: Counts  # [choice]
    costs: Counts
    actions: Counts
    starts: Counts  # of each choice's codeword in `spelling`
    spelling: Bytes


class DrawingBudget(NamedTuple):
    length: int
    steps: int
    code_size: int  # no program's code is longer


def tree_drawer(
    machine: Searchable, alphabet_size: int, length: int, max_length: int, separator: str, own: Drawing | None
) -> Drawer:
    """Draws outputs of up to `length` symbols. In a program's code, `separator` follows each codeword.

    A family may have its `own` faster way to do what `_draw` does.
    """
    most_steps = machine.max_steps + machine.steps_per_symbol * length
    require_range("max_steps + steps_per_symbol × length", most_steps, 1, LARGEST_STEP_BUDGET)
    engine = machine.engine(alphabet_size, max_length)
    dice = dice_of(machine, engine, engine.menus, separator)
    kernel = own or specialised(_draw, run=engine.run)
    budget = DrawingBudget(max_length, machine.max_steps, max_length * int(np.diff(dice.starts).max()))

    def draw(keys: Counts, stop: Event | None) -> Draws:
        states = np.stack([engine.start] * 2)
        io = IO.asking(np.zeros(0, np.int32), length, len(engine.start))
        io = io._replace(steps_per_symbol=machine.steps_per_symbol, deciding=True)
        draws, done, pieces = Draws.blank(len(keys), length, SILENT), 0, [ascii_of("")]
        while done < len(keys) and not (stop and stop.is_set()):
            code = np.empty(CODE_BYTES + budget.code_size, np.uint8)
            done, used = kernel(engine.layout, io, states, dice, budget, keys, done, draws, code)
            pieces.append(code[:used].copy())
        return draws._replace(code=np.concatenate(pieces))

    return draw


def dice_of(machine: Searchable, engine: Engine, menus: int, separator: str = "") -> Dice:
    """For the first so many `menus`."""
    choices, limits, guide = list[Choice](), list[int](), []
    lowest_words = np.arange(1 << GUIDE_BITS) << WORD_BITS - GUIDE_BITS
    for number in range(menus):
        menu = engine.menu(number)
        own = thresholds(((choice.weight, machine.cost(choice)) for choice in menu), machine.radix)
        guide.append(len(choices) + np.searchsorted(own, lowest_words, side="right"))
        # The last choice takes the few words that rounding leaves over.
        choices += [*menu, Choice("", "", UNUSED)]
        limits += [*own, CERTAIN]
    spellings = [choice.codeword + separator for choice in choices]
    return Dice(
        np.array(guide),
        np.array(limits),
        np.array([machine.cost(choice) for choice in choices]),
        np.array([choice.action for choice in choices]),
        np.cumsum([0, *(len(text.encode()) for text in spellings)]),
        ascii_of("".join(spellings)),
    )


def _draw(
    layout: Any,
    io: IO,
    states: Cells,
    dice: Dice,
    budget: DrawingBudget,
    keys: Counts,
    row: int,
    draws: Draws,
    code: Bytes,
) -> tuple[int, int]:
    """Fill `draws` from `row` on, while fuel and `code` last. Returns the next row and the bytes used."""
    fuel, used = DRAWING_FUEL, 0
    while row < len(keys) and fuel > 0 and used + budget.code_size <= len(code):
        # Row 0 keeps the start state. The first call copies it to row 1, and the others run there in place.
        source, action, key, number = 0, RESUME, keys[row], 0
        length, end = 0, used  # of the program so far, and of its text in `code`
        shown, cut_length, cut_end = 0, 0, used  # the symbols printed, and those two when it last printed
        while True:
            event, menu, printed, steps = run(layout, io, states, source, 1, action, budget.steps, CERTAIN)
            if printed > shown:
                shown, cut_length, cut_end = printed, length, end
            if event != CHOOSE:
                break
            source, number = 1, number + 1
            choice = pick(dice, menu, word(key, number))
            length, action = length + dice.costs[unsigned(choice)], dice.actions[unsigned(choice)]
            if length > budget.length or action == UNUSED:
                event = TOO_LONG if length > budget.length else SILENT
                break
            for place in range(dice.starts[unsigned(choice)], dice.starts[unsigned(choice + 1)]):
                code[unsigned(end)], end = dice.spelling[unsigned(place)], end + 1

        output = draws.outputs[row]
        for place in range(unsigned(shown)):
            output[place] = io.output[place]
        draws.lengths[row], draws.fates[row] = shown, event
        draws.program_lengths[row], draws.code_sizes[row] = cut_length, cut_end - used
        row, used, fuel = row + 1, cut_end, fuel - steps - number
    return row, used


@inline
def pick(dice: Dice, menu: int, drawn: int) -> int:
    choice = int(dice.guide[unsigned(menu), unsigned(drawn >> WORD_BITS - GUIDE_BITS)])
    while drawn >= dice.thresholds[unsigned(choice)]:
        choice += 1
    return choice
