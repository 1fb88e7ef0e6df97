"""Binary prefix codes. Codewords are strings of 0 and 1."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import pairwise

from algoprob.core.errors import InputError, require_range

LONGEST_CODEWORD = 32  # an instruction this rare is out of any search's reach


def truncated_binary(index: int, count: int) -> str:
    """The codeword of `index` in the complete code for `count` choices whose lengths differ least.

    With 2^w ≤ count < 2^(w + 1), s words of w bits and the others of w + 1 meet Kraft's equality when
    2s + (count - s) = 2^(w + 1). So the first s = 2^(w + 1) - count choices get the short words.

    Parameters
    ----------
    index
        Which choice, from 0.
    count
        How many there are.

    Examples
    --------
    >>> [truncated_binary(index, 3) for index in range(3)]
    ['0', '10', '11']
    """
    width = count.bit_length() - 1
    short = (2 << width) - count
    return _binary(index, width) if index < short else _binary(index + short, width + 1)


def prefix_code(given: Mapping[str, str | int]) -> dict[str, str]:
    """A checked code from codewords, or the canonical code with the given lengths.

    Parameters
    ----------
    given
        For every name its codeword, or for every name its codeword's length.

    Examples
    --------
    >>> prefix_code({"print": 1, "read": 2, "jump": 2})
    {'print': '0', 'read': '10', 'jump': '11'}
    """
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
    # In sorted order, a word that starts any other also starts the next one.
    for first, second in pairwise(sorted(words, key=words.__getitem__)):
        if words[second].startswith(words[first]):
            raise InputError(f"the code for {first!r} is a prefix of the code for {second!r}")
    return words


def unused_codewords(words: Iterable[str]) -> list[str]:
    """The fewest codewords that make a prefix code complete."""
    used = set(words)
    # The words are leaves of a binary tree. The unused ones are the other children of its inner nodes.
    inner = {word[:end] for word in used for end in range(len(word))}
    return sorted({prefix + bit for prefix in inner for bit in "01"} - inner - used)


def _canonical(lengths: Mapping[str, int]) -> dict[str, str]:
    """Shortest first, each name gets the lowest word that no earlier one starts."""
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
