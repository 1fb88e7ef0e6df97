"""Binary prefix codes. Codewords are strings of 0 and 1."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import pairwise

from algoprob.core.errors import InputError, require_range

LONGEST_CODEWORD = 32


def truncated_binary(index: int, count: int) -> str:
    """The codeword of `index` in the complete code for `count` choices whose lengths differ least."""
    width = count.bit_length() - 1
    short = (2 << width) - count
    return _binary(index, width) if index < short else _binary(index + short, width + 1)


def prefix_code(given: Mapping[str, str | int]) -> dict[str, str]:
    """A checked code from codewords, or the canonical code with the given lengths."""
    lengths = {name: code if isinstance(code, int) else len(code) for name, code in given.items()}
    for name, length in lengths.items():
        require_range(f"the length of the code for {name!r}", length, 1, LONGEST_CODEWORD)
    kraft = sum(Fraction(1, 1 << length) for length in lengths.values())
    if kraft > 1:
        raise InputError(f"the codes break Kraft's inequality: 2^-length adds up to {kraft}, more than 1")
    words = {name: code for name, code in given.items() if isinstance(code, str)}
    if not words:
        return _canonical(lengths)
    if len(words) < len(given):
        raise InputError('give every code as a length, such as 2, or every code as bits, such as "01"')
    for name, word in words.items():
        if word.strip("01"):
            raise InputError(f"the code for {name!r} must be made of 0 and 1, not {word!r}")
    for first, second in pairwise(sorted(words, key=words.__getitem__)):
        if words[second].startswith(words[first]):
            raise InputError(f"the code for {first!r} is a prefix of the code for {second!r}")
    return words


def unused_codewords(words: Iterable[str]) -> list[str]:
    """The fewest codewords that make a prefix code complete."""
    used = set(words)
    inner = {word[:end] for word in used for end in range(len(word))}
    return sorted({prefix + bit for prefix in inner for bit in "01"} - inner - used)


def _canonical(lengths: Mapping[str, int]) -> dict[str, str]:
    words, value, width = {}, 0, 0
    for name in sorted(lengths, key=lengths.__getitem__):
        value <<= lengths[name] - width
        width = lengths[name]
        words[name] = _binary(value, width)
        value += 1
    return {name: words[name] for name in lengths}


def _binary(value: int, width: int) -> str:
    return format(value, f"0{width}b") if width else ""


def gamma(value: int) -> str:
    """Elias's gamma code, for 1, 2, 3, …"""
    return format(value, f"0{2 * value.bit_length() - 1}b")


def delta(value: int) -> str:
    """Elias's delta code, which is shorter for large values."""
    return gamma(value.bit_length()) + format(value, "b")[1:]


def natural(value: int) -> int:
    """0, 1, -1, 2, -2, … as 1, 2, 3, 4, 5, …"""
    return 2 * value if value > 0 else 1 - 2 * value
