"""Input cut into symbols that have no alphabet yet.

Each distinct value is stored once, so later steps cost time by the value, not by the symbol.
"""

from collections.abc import Collection, Mapping
from itertools import count
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Symbols
from algoprob.core.errors import InputError
from algoprob.core.report import shortened

MAX_SYMBOLS = 50_000_000
LONGEST_SHOWN, MOST_LISTED = 40, 12  # characters of a text, and texts, so that a message stays short

Rows = Literal["infer", "join", "refuse"]


class Options(NamedTuple):
    """How to read; see `read_sequence`."""

    alphabet: tuple[str, ...] | None
    column: str | int | None
    header: bool | None
    bins: int | None
    rows: Rows

    def refuse_grid(self, height: int, width: int) -> None:
        if self.rows == "refuse" and min(height, width) > 1:
            raise InputError(
                f"{height:,} rows of {width:,} symbols may be a picture or one sequence: "
                "give --grid for a picture, or --no-grid to join the rows; for a network, give --graph"
            )


class Tokens(NamedTuple):
    values: list[Any]  # strings, or anything hashable that came from Python
    codes: Symbols  # the input, as places in `values`
    separator: str  # empty for single characters, which are never numbers
    unit: str = "value"
    remark: str = ""  # follows the count and the unit in `Sequence.reading`
    any_case: bool = False  # whether letter case may be a slip
    usual_alphabet: tuple[str, ...] | None = None

    def remarking(self, remark: str) -> "Tokens":
        return self._replace(remark=self.remark + remark)


class TokenError(Exception):
    """A distinct value that cannot be used. The reader turns it into an InputError with a position."""

    def __init__(self, code: int, complaint: str) -> None:
        self.code, self.complaint = code, complaint


def require_length(length: int) -> None:
    if length > MAX_SYMBOLS:
        raise InputError(f"the input is longer than the limit of {MAX_SYMBOLS:,} symbols")


def of_items(items: Collection[Any], separator: str) -> Tokens:
    require_length(len(items))
    code_of = dict(zip(dict.fromkeys(items), count()))
    return Tokens(
        list(code_of), np.fromiter(map(code_of.__getitem__, items), np.int32, len(items)), separator
    )


def of_array(array: NDArray[Any]) -> Tokens:
    require_length(len(array))
    if array.dtype.kind not in "biuf":
        return of_items((array.astype(str) if array.dtype.kind in "mM" else array).tolist(), ", ")
    values, codes = np.unique(array, return_inverse=True)
    # A narrow float keeps its type, which says how many of its digits are true.
    is_narrow = array.dtype.kind == "f" and array.itemsize < 8
    return Tokens(list(values) if is_narrow else values.tolist(), codes.astype(np.int32), ", ")


def of_characters(text: str) -> Tokens:
    require_length(len(text))
    points = np.frombuffer(text.encode("utf-32-le"), np.int32)
    code_of = np.zeros(points.max(initial=0) + 1, np.int32)
    code_of[points] = 1
    (present,) = code_of.nonzero()
    code_of[present] = np.arange(len(present))
    return Tokens(list(map(chr, present.tolist())), code_of[points], "", "character")


BYTE_NAMES = tuple(map(str, range(256)))


def of_bytes(data: bytes) -> Tokens:
    require_length(len(data))
    codes = np.frombuffer(data, np.uint8).astype(np.int32)
    return Tokens(list(BYTE_NAMES), codes, " ", "byte", usual_alphabet=BYTE_NAMES)


def joined(parts: list[Tokens]) -> Tokens:
    """The parts end to end, so that they get one alphabet."""
    values = of_items([value for part in parts for value in part.values], "")
    starts = np.cumsum([0] + [len(part.values) for part in parts])
    codes = np.concatenate([part.codes + start for part, start in zip(parts, starts, strict=False)])
    require_length(len(codes))
    usual = {part.usual_alphabet or () for part in parts}
    return Tokens(
        values.values,
        values.codes[codes],
        max(part.separator for part in parts),
        any_case=any(part.any_case for part in parts),
        usual_alphabet=min((names for names in usual if set(values.values) <= set(names)), default=None),
    )


def counted(number: int, unit: str) -> str:
    return f"{number:,} {unit}{'' if number == 1 else 's'}"


def skipped(counts: Mapping[str, int]) -> str:
    """For the `Read` line. A count of True is for what comes only once, such as the header."""
    parts = (what if number is True else counted(number, what) for what, number in counts.items() if number)
    return "".join(f", {part} skipped" for part in parts)


def shown(text: str) -> str:
    """A user's text, quoted and short enough for a message."""
    return repr(shortened(text, LONGEST_SHOWN))


def listed(names: Collection[str]) -> str:
    return ", ".join(map(shown, list(names)[:MOST_LISTED])) + (", …" if len(names) > MOST_LISTED else "")
