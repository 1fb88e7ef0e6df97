"""The symmetries of Radó's machines.

Mirroring or turning a machine does the same to its output, and renaming the symbols, the blank among them,
renames those of its output. So all outputs of one orbit have the same count. The walk covers one blank of K,
so that count is K times the orbit's total over the orbit's size. In a sample, this also averages the
estimates of an orbit. An output is bytes here, one for each place in the alphabet.
"""

import functools
import math
import re
from collections.abc import Callable, Iterator
from itertools import permutations
from operator import itemgetter

Renaming = tuple[bytes, Callable[[str], str]]  # for `translate` on outputs, and for programs

ROW_BREAK = b"/"  # in a picture; no symbol has this place, as a machine has at most ten
_IN_ORDER = bytes(range(10))
_MOVE = re.compile(r"(?<=\d)[LRUD](?!Z)")


def _renamed(output: bytes) -> tuple[bytes, bytes]:
    """`output` with its symbols named in order of first use, and what they were."""
    used = bytes(dict.fromkeys(output)).replace(ROW_BREAK, b"")
    return output.translate(bytes.maketrans(used, _IN_ORDER[: len(used)])), used


def _views(output: bytes, dimensions: int) -> dict[str, bytes]:
    """The output from every side, each under the moves that take the place of LRUD in its machine."""
    if dimensions == 1:
        return {"LRUD": output, "RLUD": output[::-1]}
    rows = output.split(ROW_BREAK)
    columns, views = list(map(bytes, zip(*rows, strict=True))), dict[str, bytes]()
    for lines, moves in ((rows, "LRUD LRDU RLDU RLUD"), (columns, "UDLR DULR DURL UDRL")):
        upright, upside_down = ROW_BREAK.join(lines), ROW_BREAK.join(lines[::-1])
        views |= zip(moves.split(), (upright, upside_down, upright[::-1], upside_down[::-1]), strict=True)
    return views


def orbit_name(output: bytes, dimensions: int = 1) -> bytes:
    """The first output of the orbit in alphabetical order."""
    return min([_renamed(view)[0] for view in _views(output, dimensions).values()])


def orbit_size(name: bytes, symbols: int, dimensions: int = 1) -> int:
    """The ways to rename the symbols that it uses, times its views that no renaming makes alike."""
    views = {_renamed(view)[0] for view in _views(name, dimensions).values()}
    return math.perm(symbols, len(_renamed(name)[1])) * len(views)


def orbit(output: bytes, program: str, dimensions: int = 1) -> Iterator[tuple[bytes, str]]:
    """Each output of the orbit of `output`, with the image of `program` that leaves it."""
    sides: dict[bytes, tuple[bytes, str]] = {}
    for moves, view in _views(output, dimensions).items():
        sides.setdefault(_renamed(view)[0], (view, _turned(program, moves)))
    for names, relabel in _renamings(*_shape(program), _renamed(output)[1]):
        for text, table in sides.values():
            yield text.translate(names), relabel(table)


def program_for(wanted: bytes, output: bytes, program: str) -> str:
    """The image of `program` that leaves the string `wanted`, which is in the orbit of its `output`."""
    name, chosen = _renamed(wanted)
    if _renamed(output)[0] != name:
        output, program = output[::-1], _turned(program, "RLUD")
    return _renaming(*_shape(program), _renamed(output)[1], chosen)[1](program)


def _turned(program: str, moves: str) -> str:
    """States may be called L, R, U or D too, so only the letter after a digit is a move. A halt is RZ."""
    if moves == "LRUD":
        return program
    return _MOVE.sub(lambda move: moves["LRUD".index(move[0])], program)


def _shape(program: str) -> tuple[int, int]:
    """Its states and its symbols."""
    rows = program.partition("@")[0].split("_")
    return len(rows), len(rows[0]) // 3


@functools.lru_cache(maxsize=256)
def _renamings(states: int, symbols: int, used: bytes) -> list[Renaming]:
    """One permutation of the alphabet for each way to rename the symbols in `used`."""
    return [_renaming(states, symbols, used, bytes(new)) for new in permutations(range(symbols), len(used))]


@functools.lru_cache(maxsize=256)
def _renaming(states: int, symbols: int, used: bytes, chosen: bytes) -> Renaming:
    """Gives the symbols in `used` the `chosen` names, and the others those that are left, in order."""
    old, new = (bytes(dict.fromkeys(first + _IN_ORDER[:symbols])) for first in (used, chosen))
    row = [3 * symbol + letter for _, symbol in sorted(zip(new, old, strict=True)) for letter in range(3)]
    row.append(len(row))
    moved = itemgetter(*[state * len(row) + place for state in range(states) for place in row][:-1])
    digits = {ord(str(symbol)): str(name) for symbol, name in zip(old, new, strict=True)}

    def relabel(program: str) -> str:
        """In a table such as 1RB1LB_1LA1RZ@1, the symbols are those written, the columns and the blank."""
        table, _, blank = program.partition("@")
        return f"{''.join(moved(table))}@{blank or 0}".translate(digits).removesuffix("@0")

    return bytes.maketrans(old, new), relabel
