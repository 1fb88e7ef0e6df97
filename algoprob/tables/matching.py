"""A user's sequence, written in the symbols of a table."""

from contextlib import suppress
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Symbols
from algoprob.core.errors import InputError
from algoprob.sequences import Sequence, SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike, read_alphabet
from algoprob.sequences.tokens import MAX_SYMBOLS, Rows, counted, listed
from algoprob.tables.lookup import Lookup, OutputTableLike, lookup_of, shipped_lookup

NUCLEOTIDES = [tuple(letters) for letters in ("ACGT", "ACGU", "acgt", "acgu")]


class Matched(NamedTuple):
    symbols: Symbols  # places in the table's alphabet
    lookup: Lookup
    names: dict[int, str]  # the user's alphabet, by place in the table's
    reading: str

    @property
    def alphabet(self) -> tuple[str, ...]:
        return tuple(self.names.values())


class Spelling(NamedTuple):
    """The way back from a block's code to the user's symbols."""

    size: int  # of the table's alphabet
    names: dict[int, str]

    def block(self, code: int, length: int) -> str:
        separator = " " if any(len(name) > 1 for name in self.names.values()) else ""
        digits = (code // self.size**power % self.size for power in reversed(range(length)))
        return separator.join(self.names[digit] for digit in digits)


def matched(
    sequence: SequenceLike, alphabet: AlphabetLike | None, table: OutputTableLike | None, grid: bool | None
) -> Matched:
    """Read a sequence, pick its table, and give each of its symbols one of the table's.

    The first symbol of the alphabet stands for the table's first, and so on. An inferred alphabet may be
    only a part of the real one. So some letters of DNA stand for all four, and symbols that the table has
    too keep their names.
    """
    data = _read(sequence, alphabet, grid)
    lookup = None if table is None else lookup_of(table)
    names, used = data.alphabet, set(data.alphabet)
    if alphabet is None and (lookup is None or lookup.size >= 4):
        names = next((bases for bases in NUCLEOTIDES if used <= set(bases)), names)
    lookup = lookup or shipped_lookup(len(names))
    if len(names) > lookup.size:
        raise InputError(
            f"the table {lookup.name} has {lookup.size} symbols, "
            f"but the sequence's alphabet has {len(names):,}: {listed(names)}"
        )
    by_name = alphabet is None and set(names) <= set(lookup.table.alphabet)
    place_of = {name: (lookup.table.alphabet if by_name else names).index(name) for name in names}
    places = [place_of[name] for name in data.alphabet]
    symbols = data.symbols if places == list(range(len(places))) else np.array(places, np.int32)[data.symbols]
    reading = f"{data.reading}; table{lookup.table.skipped}" if lookup.table.skipped else data.reading
    return Matched(symbols, lookup, {place: name for name, place in place_of.items()}, reading)


def rows_for(grid: bool | None) -> Rows:
    """How rows of equal length are read, which may be a picture."""
    if grid:
        raise InputError("no table of pictures is shipped, so --grid has no value: --no-grid joins the rows")
    return "refuse" if grid is None else "join"


def _read(sequence: SequenceLike, alphabet: AlphabetLike | None, grid: bool | None) -> Sequence:
    rows = rows_for(grid)
    if (
        isinstance(sequence, Sequence)
        and alphabet is not None
        and read_alphabet(alphabet) == sequence.alphabet
    ):
        return sequence
    if alphabet is None and (bits := _plain_bits(sequence)):
        return bits
    return read_sequence(sequence, alphabet=alphabet, rows=rows)


def _plain_bits(sequence: SequenceLike) -> Sequence | None:
    """Bare zeros and ones skip the general reader, which takes many times as long as the method."""
    array: NDArray[Any] = np.zeros(0)
    unit = "whole number"
    with suppress(TypeError, ValueError):
        if type(sequence) is np.ndarray:
            array = sequence
        elif isinstance(sequence, str):
            array, unit = np.frombuffer(sequence.encode("ascii"), np.int8) - ord("0"), "character"
        elif isinstance(sequence, list | tuple):
            array = np.frombuffer(bytearray(cast(list[int], sequence)), np.uint8)
    if array.ndim != 1 or array.dtype.kind not in "biu" or not 0 < len(array) <= MAX_SYMBOLS:
        return None
    if array.min() < 0 or array.max() > 1:
        return None
    return Sequence(array.astype(np.int32), ("0", "1"), reading=counted(len(array), unit))
