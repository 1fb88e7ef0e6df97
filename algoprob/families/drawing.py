"""Drawing from any monotone machine. A program's first word picks the member of a union that runs it."""

from threading import Event

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.errors import InputError
from algoprob.families.closed_forms import CLOSED_FORMS
from algoprob.families.machine import Machine, Part, TreeMachine
from algoprob.search.drawing import tree_drawer
from algoprob.search.draws import Drawer, Draws, ascii_of
from algoprob.search.events import SILENT
from algoprob.search.random_words import thresholds, words

# Where the user names no limit, programs are followed this far. Both are choices, not tuned.
MOST_BITS = 512
MOST_INSTRUCTIONS = 4096


def machine_drawer(machine: Machine, alphabet_size: int, length: int, limited: bool) -> Drawer:
    """If `limited`, programs end at the machine's `max_length`, as in the search."""
    if not machine.monotone:
        raise InputError(
            f"machine {machine.name} is not monotone: it makes tables, and has no prior to sample"
        )
    parts = machine.parts()
    drawers = [_member_drawer(part.machine, alphabet_size, length, limited) for part in parts]
    if not parts[0].prefix:
        return drawers[0]
    limits = thresholds(((1, part.length) for part in parts), 2)

    def draw(keys: Counts, stop: Event | None) -> Draws:
        picked = np.searchsorted(limits, words(keys, 0, 1).ravel(), side="right")
        draws, codes = Draws.blank(len(keys), length, SILENT), {}  # an unused codeword stays like this
        for member, (part, drawer) in enumerate(zip(parts, drawers, strict=True)):
            if len(rows := np.flatnonzero(picked == member)):
                own = _prefixed(part, drawer(keys[rows], stop))
                codes[member] = own.code
                for name in set(Draws._fields) - {"code"}:
                    getattr(draws, name)[rows] = getattr(own, name)
        owners = np.repeat(picked, draws.code_sizes)
        code = np.empty(len(owners), np.uint8)
        for member, piece in codes.items():
            code[owners == member] = piece
        return draws._replace(code=code)

    return draw


def _member_drawer(machine: Machine, alphabet_size: int, length: int, limited: bool) -> Drawer:
    if isinstance(machine, TreeMachine):
        max_length = machine.max_length if limited else _length_cap(machine)
        separator = "" if machine.unit == "bits" else machine.separator
        return tree_drawer(machine, alphabet_size, length, max_length, separator)
    if closed_form := CLOSED_FORMS.get(type(machine)):
        return lambda keys, _: closed_form(machine, alphabet_size, length, keys)
    raise InputError(f"machine {machine.name} cannot be sampled: its family has no way to draw a program")


def _length_cap(machine: TreeMachine) -> int:
    """The longest program to follow when the user names no limit. Each instruction read takes a step."""
    if machine.unit == "bits":
        return MOST_BITS
    return MOST_INSTRUCTIONS if machine.steps_per_symbol else min(machine.max_steps + 1, MOST_INSTRUCTIONS)


def _prefixed(part: Part, draws: Draws) -> Draws:
    """Put the bits that pick the member before each program that printed something."""
    prefix, printed = ascii_of("".join(choice.codeword for choice in part.prefix)), draws.lengths > 0
    starts = (np.cumsum(draws.code_sizes) - draws.code_sizes)[printed]
    return draws._replace(
        program_lengths=draws.program_lengths + part.length * printed,
        code_sizes=draws.code_sizes + part.length * printed,
        code=np.insert(draws.code, np.repeat(starts, len(prefix)), np.tile(prefix, len(starts))),
    )
