"""The literal machine, whose program is the output itself.

Program bits p narrow the interval [0.p, 0.p + 2^-ℓ(p)), and the machine prints a base-A digit as soon as
the whole interval agrees on it, at one step each. So M(x) = A^-n exactly, and Km(x) < n log2 A + 2.
"""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np
from flint import fmpz

from algoprob.core.arrays import Symbols
from algoprob.families.machine import Machine, Part
from algoprob.search.engine import Choice
from algoprob.search.evidence import LONGEST_COUNTED, Bounds, Evidence, Least, Sum, Task, log_sum

LISTED_EXTRA_BITS = 64  # programs further than this past the shortest add less to a sum than a float shows
FEW_DIGITS = 64  # for so few, a loop over Python's integers does; a choice, not tuned


class Literal(Machine, frozen=True, kw_only=True, tag="literal"):
    def programs(self, symbols: Symbols, alphabet_size: int, extra_bits: int) -> Iterator[str]:
        """The minimal programs for `symbols`, shortest first, up to `extra_bits` past n log2 A."""
        value, scale = _value(symbols, alphabet_size), fmpz(alphabet_size) ** len(symbols)
        shortest = (scale - 1).bit_length()
        longest = shortest + extra_bits
        # x's interval holds the programs of the longest length from `first` up to but not `stop`.
        first, stop = int(-((-value << longest) // scale)), int(((value + 1) << longest) // scale)
        # A program that is `cut` bits shorter covers 2^cut of them. It is minimal if it lies inside and its
        # parent does not, which can happen only at the two ends.
        for cut in range(extra_bits, -1, -1):
            low, high = -(-first >> cut), stop >> cut
            for program in sorted({low, high - 1}) if low < high else ():
                parent = program >> 1
                if not first <= parent << cut + 1 <= stop - (2 << cut):
                    yield format(program, f"0{longest - cut}b") if longest > cut else ""

    def evidence(self, part: Part, task: Task) -> Evidence:
        """In closed form. Every program that prints the n symbols takes n steps."""
        n, symbol_bits = len(task.symbols), math.log2(task.alphabet_size)
        extra_bits = max(LISTED_EXTRA_BITS, LONGEST_COUNTED - int(n * symbol_bits))
        programs = list(self.programs(task.symbols, task.alphabet_size, extra_bits))
        lengths = np.array([part.length + len(program) for program in programs])
        prior, time = -part.length - n * symbol_bits, math.log2(n)

        # S gives a program of length ℓ the weight 2^-ℓ 2^(1 - ℓ - ceil(time)). Those not listed are longer
        # than `listed`, and fill less than 2^-listed at each end of the interval. If A is a power of 2, the
        # interval is one program's, and there are none.
        speed = log_sum(np.ones(len(lengths)), 1 - 2 * lengths - math.ceil(time))
        listed = lengths[0] + extra_bits - 2  # the shortest is less than 2 bits past n log2 A
        unlisted = -math.inf if symbol_bits.is_integer() else 2 - 2 * listed - math.ceil(time)

        witness = part, [Choice(f"data:{programs[0]}", programs[0], 0)]
        bounds = Bounds(
            prior=Sum(prior),
            speed=Sum(speed, float(unlisted)),
            speed_kt=Sum(prior - time),
            shortest=Least(float(lengths[0]), witness=witness),
            kt=Least(int(lengths[0]) + time, witness=witness),
        )
        reached = -part.length - np.arange(1, n + 1) * symbol_bits
        return Evidence(bounds, dict(Counter(lengths.tolist())), None, reached, reached + symbol_bits)

    def output(self, program: str, alphabet_size: int, most: int) -> list[int]:
        """What `program` prints, up to `most` symbols."""
        low, width, whole, symbols = int(program or "0", 2), 1, 1 << len(program), list[int]()
        while len(symbols) < most:
            symbol, low = divmod(low * alphabet_size, whole)
            width *= alphabet_size
            if low + width > whole:
                break
            symbols.append(symbol)
        return symbols


def _value(digits: Symbols, base: int) -> fmpz:
    """By halves, since digit by digit would take quadratic time."""
    if len(digits) <= FEW_DIGITS:
        value = 0
        for digit in digits.tolist():
            value = value * base + digit
        return fmpz(value)
    half = len(digits) // 2
    return _value(digits[:-half], base) * fmpz(base) ** half + _value(digits[-half:], base)
