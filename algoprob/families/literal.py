"""The literal machine, whose program is the output itself.

Program bits p narrow the interval [0.p, 0.p + 2^-ℓ(p)), and the machine prints a base-A digit as soon as
the whole interval agrees on it, at one step each. So M(x) = A^-n exactly, and Km(x) < n log2 A + 2.
"""

from collections.abc import Iterator

from flint import fmpz

from algoprob.core.arrays import Symbols
from algoprob.families.machine import Machine


class Literal(Machine, frozen=True, kw_only=True, tag="literal"):
    def programs(self, symbols: Symbols, alphabet_size: int, extra_bits: int) -> Iterator[str]:
        """The minimal programs for `symbols`, shortest first, up to `extra_bits` past n log2 A."""
        value, scale = _value(symbols, alphabet_size), fmpz(alphabet_size) ** len(symbols)
        shortest = (scale - 1).bit_length()
        longest = shortest + extra_bits
        # x's interval holds the programs of the longest length from `first` up to but not `stop`.
        first, stop = int(-((-value << longest) // scale)), int(((value + 1) << longest) // scale)
        for cut in range(extra_bits, -1, -1):
            low, high = -(-first >> cut), stop >> cut
            for program in sorted({low, high - 1}) if low < high else ():
                parent = program >> 1
                if not first <= parent << cut + 1 <= stop - (2 << cut):
                    yield format(program, f"0{longest - cut}b") if longest > cut else ""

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
    if len(digits) <= 64:
        value = 0
        for digit in digits.tolist():
            value = value * base + digit
        return fmpz(value)
    half = len(digits) // 2
    return _value(digits[:-half], base) * fmpz(base) ** half + _value(digits[-half:], base)
