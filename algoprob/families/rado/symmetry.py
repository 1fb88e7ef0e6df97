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
    columns, views = list(map(bytes, zip(*rows, strict=True))), {}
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
def _renamings(states: int, symbols: int, used: bytes) -> list[tuple[bytes, Callable[[str], str]]]:
    """One permutation of the alphabet for each way to rename the symbols in `used`."""
    everything, renamings = set(range(symbols)), []
    old = [*used, *sorted(everything - set(used))]
    for chosen in permutations(range(symbols), len(used)):
        new = [*chosen, *sorted(everything - set(chosen))]
        relabel = _relabelling(states, dict(zip(old, new, strict=True)))
        renamings.append((bytes.maketrans(bytes(old), bytes(new)), relabel))
    return renamings


def _relabelling(states: int, names: dict[int, int]) -> Callable[[str], str]:
    """Renames the symbols in a table such as 1RB1LB_1LA1RZ: those written, the columns and the blank."""
    row = [3 * old + letter for old in sorted(names, key=names.__getitem__) for letter in range(3)]
    row.append(len(row))
    moved = itemgetter(*[state * len(row) + place for state in range(states) for place in row][:-1])
    digits = {ord(str(old)): str(new) for old, new in names.items()}
    blank = f"@{names[0]}" if names[0] else ""
    return lambda table: "".join(moved(table)).translate(digits) + blank
