"""The symmetries of Radó's machines.

Mirroring a machine reverses its output, and renaming the symbols, the blank among them, renames those of its
output. So all strings of one orbit have the same count. The walk covers one blank of K, so that count is
K times the orbit's total over the orbit's size. In a sample, this also averages the estimates of an orbit.
"""

import functools
import math
from collections.abc import Callable, Iterator
from itertools import permutations
from operator import itemgetter

_IN_ORDER = bytes(range(10))  # a machine has at most ten symbols


def _renamed(output: bytes) -> tuple[bytes, bytes]:
    """`output` with its symbols named in order of first use, and what they were."""
    used = bytes(dict.fromkeys(output))
    return output.translate(bytes.maketrans(used, _IN_ORDER[: len(used)])), used


def orbit_name(output: bytes) -> bytes:
    """The first string of the orbit in alphabetical order."""
    return min(_renamed(output)[0], _renamed(output[::-1])[0])


def orbit_size(name: bytes, symbols: int) -> int:
    """The ways to rename the symbols that it uses, doubled unless its mirror image is one of those."""
    return math.perm(symbols, max(name) + 1) * (1 if _renamed(name[::-1])[0] == name else 2)


def orbit(states: int, symbols: int, output: bytes, program: str) -> Iterator[tuple[bytes, str]]:
    """Each string of the orbit of `output`, with the image of `program` that leaves it."""
    name, used = _renamed(output)
    sides = [(output, program)]
    if _renamed(output[::-1])[0] != name:
        sides.append((output[::-1], program.translate(_MIRROR).replace("LZ", "RZ")))
    for names, relabel in _renamings(states, symbols, used):
        for text, table in sides:
            yield text.translate(names), relabel(table)


_MIRROR = str.maketrans("LR", "RL")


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
