"""Drawing from machines whose prior is known in closed form. As in the search, no budget applies to them.

To add one, write a function like `_literal` and list it in `CLOSED_FORMS`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from flint import fmpz, fmpz_poly

from algoprob.core.arrays import Counts
from algoprob.families.literal import Literal
from algoprob.families.machine import Machine
from algoprob.search.draws import Bytes, Draws, ascii_of
from algoprob.search.events import MATCHED
from algoprob.search.random_words import WORD_BITS, words

SPARE_BITS = 48  # the programs that are longer than the shortest by more than this have a mass below 2^-47


def _literal(machine: Literal, alphabet_size: int, length: int, keys: Counts) -> Draws:
    """Draw the digits x, then a point of x's interval, which is the same as drawing the point first.

    The program is the shortest start of the point's binary digits whose own interval lies within x's.
    """
    drawn = words(keys, 1, length + 1)
    outputs = (drawn[:, 1:] % alphabet_size).astype(np.uint8)
    scale = fmpz(alphabet_size) ** length
    width, programs = (scale - 1).bit_length() + SPARE_BITS, []
    for value, offset in zip(_values(outputs, alphabet_size), drawn[:, 0].tolist(), strict=True):
        # Points are whole numbers of `width` bits after a leading 1, which keeps their leading zeros.
        start = (value + scale) << width
        first, stop = int(-(-start // scale)), int((start + (fmpz(1) << width)) // scale)
        point = first + (offset * (stop - first) >> WORD_BITS)
        unread = min(point ^ first - 1, point ^ stop).bit_length() - 1
        programs.append(bin(point >> unread)[3:])
    sizes = np.array([len(program) for program in programs], np.int64)
    lengths, fates = np.full(len(keys), length, np.int32), np.full(len(keys), MATCHED, np.uint8)
    return Draws(outputs, lengths, fates, sizes, sizes, ascii_of("".join(programs)))


def _values(digits: Bytes, base: int) -> list[fmpz]:
    """Each row as a number. numpy first joins as many digits as fit in a word."""
    group = WORD_BITS // (base - 1).bit_length()
    lowest_first = np.pad(digits[:, ::-1], ((0, 0), (0, -digits.shape[1] % group)))
    limbs = lowest_first.reshape(len(digits), -1, group) @ base ** np.arange(group)
    return [fmpz_poly(row)(base**group) for row in limbs.tolist()]


# Each takes the machine, the alphabet size, the output length and at least one key.
CLOSED_FORMS: dict[type[Machine], Callable[[Any, int, int, Counts], Draws]] = {Literal: _literal}
