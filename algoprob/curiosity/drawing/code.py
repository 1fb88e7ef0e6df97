"""A drawing as text, and as bits.

The bits are a prefix code. Each arc is the codeword of its level, then its number among the arcs of that
level, in as many bits as the last of them needs. Halving the radius makes about four times as many arcs, and
so costs about two bits. One more codeword ends the drawing.
"""

import functools
import re
from collections.abc import Iterable
from reprlib import repr as brief

from algoprob.core.codes import truncated_binary
from algoprob.core.errors import InputError
from algoprob.curiosity.drawing.circles import LEVELS, Arc, arcs_of

END, *LEVEL_WORDS = (truncated_binary(index, LEVELS + 1) for index in range(LEVELS + 1))
FORMAT = "format = 1"


_WHOLE = r"\s*([-+]?[0-9]{1,9})"
_ARC = re.compile(rf"{_WHOLE}\s*@{_WHOLE}\s*,{_WHOLE}\s*:{_WHOLE}\s*\+{_WHOLE}(?![0-9@])[\s,;]*")


def number_bits(level: int) -> int:
    return (len(arcs_of(level)) - 1).bit_length()


def arc_bits(level: int) -> int:
    return len(LEVEL_WORDS[level]) + number_bits(level)


@functools.cache
def _numbers(level: int) -> dict[tuple[int, ...], int]:
    return {tuple(row): number for number, row in enumerate(arcs_of(level).tolist())}


def encode(arcs: Iterable[Arc]) -> str:
    return "".join(map(_codeword, arcs)) + END


def _codeword(arc: Arc) -> str:
    if not 0 <= arc.level < LEVELS:
        raise InputError(f"the arc {arc} has the level {arc.level}, but levels go from 0 to {LEVELS - 1}")
    if not (0 <= arc.start < 6 and 1 <= arc.sixths <= 6):
        raise InputError(f"the arc {arc} must start at a point from 0 to 5, and have 1 to 6 sixths")
    if arc.sixths == 6 and arc.start:
        raise InputError(f"the arc {arc} is a whole circle, which is written with 0+6")
    number = _numbers(arc.level).get((arc.x, arc.y, arc.start, arc.sixths))
    if number is None:
        raise InputError(f"the arc {arc} leaves the frame")
    return f"{LEVEL_WORDS[arc.level]}{number:0{number_bits(arc.level)}b}"


def decode(bits: str) -> list[Arc]:
    arcs, at = list[Arc](), 0
    while not bits.startswith(END, at):
        level = next((level for level, word in enumerate(LEVEL_WORDS) if bits.startswith(word, at)), None)
        if level is None or at + arc_bits(level) > len(bits):
            raise InputError(
                f"the bits stop in arc {len(arcs) + 1:,}; a drawing ends with the codeword {END}"
            )
        at += arc_bits(level)
        number = int(bits[at - number_bits(level) : at], 2)
        if number >= len(arcs_of(level)):
            raise InputError(f"the bits are no drawing: level {level} has no arc number {number:,}")
        arcs.append(Arc(level, *arcs_of(level)[number].tolist()))
    if at + len(END) < len(bits):
        raise InputError(f"the drawing ends after {at + len(END):,} bits, but there are {len(bits):,}")
    return arcs


def as_text(arcs: Iterable[Arc]) -> str:
    """What a file of a drawing holds."""
    return "".join(f"{line}\n" for line in (FORMAT, *arcs))


def parse(text: str) -> list[Arc]:
    """The arcs of a text that lists them, or that is their bits. `#` starts a comment."""
    text = re.sub(r"#[^\r\n]*", "", text).replace("\N{MINUS SIGN}", "-").strip()
    if header := re.match(r"format\s*=\s*(\S+)\s*", text, re.IGNORECASE):
        if header[1] != "1":
            raise InputError(f"the drawing has the format {brief(header[1])}, but only format 1 is known")
        text = text[header.end() :]
    elif not text:
        raise InputError("the drawing is empty")
    if re.fullmatch(r"[01\s]+", text):
        return decode("".join(text.split()))
    arcs, at = [], 0
    while at < len(text):
        if not (found := _ARC.match(text, at)):
            word = brief(text[at:].split(maxsplit=1)[0])
            raise InputError(f"{word} is not an arc, which is LEVEL@X,Y:START+SIXTHS, such as 1@0,-1:2+3")
        arcs.append(Arc(*map(int, found.groups())))
        at = found.end()
    return arcs
