"""The literal machine, whose program is the output itself.

It is the arithmetic decoder of the uniform measure: program bits are the binary digits of a number, and it
prints that number's digits in base A. So M(x) = A^-n exactly, and Km(x) < n log2 A + 2.

`weights` is the whole definition. The other methods are quicker ways to what `ClosedForm` would make of it,
since the default machine asks this one about inputs of millions of symbols.
"""

import math

import numpy as np
from flint import fmpz, fmpz_poly

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.predictor import BlockPredictor, Predictor, Scores
from algoprob.core.workers import Workers
from algoprob.families.closed_form import ClosedForm, Span, full_draws
from algoprob.families.machine import Part
from algoprob.search.draws import Bytes, Drawer, Draws
from algoprob.search.random_words import WORD_BITS, words

FEW_DIGITS = 64  # for so few, Python's integers are quicker than flint's; a choice, not tuned
POINT_EXTRA_BITS = 48  # programs longer than the shortest by more than this have a mass below 2^-47


class Literal(ClosedForm, frozen=True, kw_only=True, tag="literal"):
    def weights(self, past: list[int], alphabet_size: int) -> list[int]:
        return [1] * alphabet_size

    def span(self, symbols: list[int], alphabet_size: int) -> Span:
        base = alphabet_size if len(symbols) <= FEW_DIGITS else fmpz(alphabet_size)
        return Span(_value(symbols, alphabet_size), 1, base ** len(symbols))

    def log_masses(self, symbols: list[int], alphabet_size: int) -> Floats:
        return np.arange(len(symbols) + 1, dtype=np.float64) * -math.log2(alphabet_size)

    def least_bits(self, length: int, alphabet_size: int) -> int:
        return int(alphabet_size**length - 1).bit_length()

    def output(self, program: str, alphabet_size: int, most: int) -> list[int]:
        low, width, whole, symbols = int(program or "0", 2), 1, 1 << len(program), list[int]()
        while len(symbols) < most:
            symbol, low = divmod(low * alphabet_size, whole)
            width *= alphabet_size
            if low + width > whole:
                break
            symbols.append(symbol)
        return symbols

    def predictor(self, part: Part, alphabet_size: int, workers: Workers) -> Predictor:
        return _EqualChances(alphabet_size)

    def drawer(self, alphabet_size: int, length: int, limited: bool) -> Drawer:
        return lambda keys, _: _draws(alphabet_size, length, keys)


class _EqualChances(BlockPredictor):
    def conditional(self) -> Floats:
        return np.full(self.alphabet_size, 1 / self.alphabet_size)

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        chance, count = 1 / self.alphabet_size, len(symbols)
        rows = np.full((count, self.alphabet_size), chance) if table else None
        return Scores(np.full(count, chance), np.ones(count), rows)


def _draws(alphabet_size: int, length: int, keys: Counts) -> Draws:
    """Draw the digits x, then a point of x's interval, which is the same as drawing the point first.

    The program is the shortest start of the point's binary digits whose own interval lies within x's.
    """
    drawn = words(keys, 1, length + 1)
    outputs = (drawn[:, 1:] % alphabet_size).astype(np.uint8)
    scale = fmpz(alphabet_size) ** length
    width, programs = (scale - 1).bit_length() + POINT_EXTRA_BITS, []
    for value, offset in zip(_values(outputs, alphabet_size), drawn[:, 0].tolist(), strict=True):
        # Points are whole numbers of `width` bits after a leading 1, which keeps their leading zeros.
        start = (value + scale) << width
        first, stop = int(-(-start // scale)), int((start + (fmpz(1) << width)) // scale)
        point = first + (offset * (stop - first) >> WORD_BITS)
        # The program must go on until it differs from the nearest point outside, on each side.
        unread = min(point ^ (first - 1), point ^ stop).bit_length() - 1
        programs.append(bin(point >> unread).removeprefix("0b1"))
    return full_draws(outputs, programs)


def _value(digits: list[int], base: int) -> int | fmpz:
    """By halves, since digit by digit would take quadratic time."""
    if len(digits) <= FEW_DIGITS:
        value = 0
        for digit in digits:
            value = value * base + digit
        return value
    half = len(digits) // 2
    return _value(digits[:-half], base) * fmpz(base) ** half + _value(digits[-half:], base)


def _values(digits: Bytes, base: int) -> list[fmpz]:
    """Each row as a number. numpy first joins as many digits as fit in a word."""
    group = WORD_BITS // (base - 1).bit_length()
    lowest_first = np.pad(digits[:, ::-1], ((0, 0), (0, -digits.shape[1] % group)))
    limbs = lowest_first.reshape(len(digits), -1, group) @ base ** np.arange(group)
    return [fmpz_poly(row)(base**group) for row in limbs.tolist()]
