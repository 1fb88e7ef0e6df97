"""A user's sequence or picture, written in the symbols of a table."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Symbols
from algoprob.core.errors import InputError
from algoprob.sequences import Sequence, SequenceLike, files, read_sequence
from algoprob.sequences.alphabets import AlphabetLike, read_alphabet
from algoprob.sequences.pictures import Picture, is_image, is_matrix, read_picture
from algoprob.sequences.tokens import MAX_SYMBOLS, counted, listed
from algoprob.tables.loading import PICTURE_TABLE, shipped_name
from algoprob.tables.lookup import Lookup, OutputTableLike, lookup_of, shipped_lookup
from algoprob.tables.partition import Shape

NUCLEOTIDES = [tuple(letters) for letters in ("ACGT", "ACGU", "acgt", "acgu")]
UNKNOWN_BASES = set("NRYKMSWnrykmsw-")  # any base, one of two, and a gap


class Matched(NamedTuple):
    symbols: Symbols  # places in the table's alphabet; a string is a picture of one row
    lookup: Lookup
    names: dict[int, str]  # the user's alphabet, by place in the table's
    reading: str

    @property
    def alphabet(self) -> tuple[str, ...]:
        return tuple(self.names.values())

    @property
    def shape(self) -> Shape:
        height, width = self.symbols.shape
        return height, width

    def as_given(self, values: NDArray[Any]) -> NDArray[Any]:
        """Values by cell, as a matrix for a picture and as one row for a string."""
        return values if self.lookup.has_pictures else values.ravel()


class Spelling(NamedTuple):
    """The way back from a block's code to the user's symbols."""

    size: int  # of the table's alphabet
    names: dict[int, str]

    def block(self, code: int, shape: Shape) -> str:
        """The rows of a picture are joined by slashes."""
        separator = " " if any(len(name) > 1 for name in self.names.values()) else ""
        height, width = shape
        cells = [self.names[code // self.size**power % self.size] for power in range(height * width)][::-1]
        return "/".join(separator.join(cells[top : top + width]) for top in range(0, len(cells), width))


def matched(
    sequence: SequenceLike, alphabet: AlphabetLike | None, table: OutputTableLike | None, grid: bool | None
) -> Matched:
    """Read a sequence or a picture, pick its table, and give each of its symbols one of the table's."""
    lookup = None if table is None else lookup_of(table)
    read = _read(sequence, alphabet, grid, lookup)
    if isinstance(read, Picture):
        data, shape, lookup = read.cells, read.shape, for_pictures(lookup, read.cells.alphabet)
    else:
        data, shape = read, (1, len(read))
        if alphabet is None:
            _refuse_slashed_rows(data)
    if alphabet is None and lookup is None and not UNKNOWN_BASES.isdisjoint(data.alphabet):
        data = _without_unknown_bases(data)
    lookup, names, places = _paired(data.alphabet, alphabet is None, lookup)
    symbols = data.symbols if places is None else places[data.symbols]
    reading = f"{data.reading}; table{lookup.table.skipped}" if lookup.table.skipped else data.reading
    return Matched(symbols.reshape(shape), lookup, names, reading)


@lru_cache(8)  # short strings come by the thousand, over one alphabet
def _paired(
    alphabet: tuple[str, ...], inferred: bool, lookup: Lookup | None
) -> tuple[Lookup, dict[int, str], Symbols | None]:
    """The table, `Matched.names`, and each symbol's place in the table's alphabet, or None if none moves.

    The first symbol of the alphabet stands for the table's first, and so on. An inferred alphabet may be
    only a part of the real one. So some letters of DNA stand for all four, and symbols that the table has
    too keep their names.
    """
    names = alphabet
    if inferred and (lookup is None or lookup.size >= 4):
        names = next((bases for bases in NUCLEOTIDES if set(alphabet) <= set(bases)), alphabet)
    lookup = lookup or shipped_lookup(shipped_name(len(names)))
    if len(names) > lookup.size:
        raise InputError(
            f"the table {lookup.name} has {lookup.size} symbols, "
            f"but the sequence's alphabet has {len(names):,}: {listed(names)}"
        )
    order = lookup.table.alphabet if inferred and set(names) <= set(lookup.table.alphabet) else names
    places = [order.index(name) for name in alphabet]
    moved = None if places == list(range(len(places))) else np.array(places, np.int32)
    return lookup, {order.index(name): name for name in names}, moved


def _refuse_slashed_rows(data: Sequence) -> None:
    """The slashes of `01/11` would pass for a third symbol."""
    if "/" in data.alphabet and len(data.alphabet) <= 3:
        (slashes,) = (data.symbols == data.alphabet.index("/")).nonzero()
        widths = np.diff(slashes, prepend=-1, append=len(data)) - 1
        if len(slashes) and widths.min() == widths.max() > 1:
            raise InputError("rows between slashes are a picture: give --grid, or list / in --alphabet")


def _without_unknown_bases(data: Sequence) -> Sequence:
    """An N would pass for a fifth base, and change the table and so every value.

    Many sequences share an alphabet, so one that has no N may still list it.
    """
    for bases in NUCLEOTIDES:
        others = [name for name in data.alphabet if name not in bases]
        if others and len(others) + len(bases) == len(data.alphabet) and UNKNOWN_BASES.issuperset(others):
            is_known = np.isin(data.alphabet, bases)
            if len(places := np.flatnonzero(~is_known[data.symbols])):
                found = " or ".join(data.alphabet[symbol] for symbol in np.unique(data.symbols[places]))
                raise InputError(
                    f"the sequence has {len(places):,} {found}, the first at position {places[0] + 1:,}, "
                    f"and an unknown base has no value: remove each {found}, "
                    f"or give --alphabet {''.join((*bases, *others))} to score it as one more symbol"
                )
            known = tuple(name for name in data.alphabet if name in bases)
            return replace(data, symbols=(is_known.cumsum(dtype=np.int32) - 1)[data.symbols], alphabet=known)
    return data


def for_pictures(lookup: Lookup | None, names: tuple[str, ...]) -> Lookup:
    if lookup is None and len(names) > 2:
        raise InputError(
            f"the shipped table of pictures has 2 symbols, but this picture has {len(names):,}: "
            f"{listed(names)}; --bins 2 cuts numbers at their median, --no-grid joins the rows, "
            "and --graph reads them as edges"
        )
    if lookup and not lookup.has_pictures:
        raise InputError(
            f"the table {lookup.name} holds strings, not pictures: use {PICTURE_TABLE}, or give --no-grid"
        )
    return lookup or lookup_of(PICTURE_TABLE)


def read_either(source: Any, grid: bool | None, lookup: Lookup | None, **reading: Any) -> Sequence | Picture:
    """A picture if `grid` says so, or else the table or the kind of input. Rows of text could be either."""
    as_sequence = {name: reading.pop(name, None) for name in ("column", "raw_bytes")}
    if as_sequence["column"] is not None or as_sequence["raw_bytes"]:
        if grid:
            raise InputError("--column and --bytes read a sequence, so they do not go with --grid")
        return read_sequence(source, rows="refuse" if grid is None else "join", **as_sequence, **reading)
    if grid is None and isinstance(source, Path) and files.suffix_of(source) in (".json", ".npy"):
        source = content if is_matrix(content := files.load(source, None)) else source
    is_picture = isinstance(source, Picture) or is_image(source) or hasattr(source, "getcolors")
    has_layers = getattr(source, "ndim", 0) > 2  # as a colour image has, which gets a picture's refusal
    if grid is None and (is_matrix(source) or has_layers or (lookup and lookup.has_pictures)):
        grid = True
    if grid or is_picture:
        picture = read_picture(source, **reading)
        return picture.cells if grid is not None and not grid else picture
    return read_sequence(source, rows="refuse" if grid is None else "join", **reading)


def _read(
    source: SequenceLike, alphabet: AlphabetLike | None, grid: bool | None, lookup: Lookup | None
) -> Sequence | Picture:
    if not grid and not (lookup and lookup.has_pictures):
        if (
            isinstance(source, Sequence)
            and alphabet is not None
            and read_alphabet(alphabet) == source.alphabet
        ):
            return source
        if alphabet is None and (bits := _plain_bits(source)):
            return bits
    return read_either(source, grid, lookup, alphabet=alphabet)


def _plain_bits(sequence: SequenceLike) -> Sequence | None:
    """Bare zeros and ones skip the general reader, which takes many times as long as the method."""
    unit = "whole number"
    try:
        if type(sequence) is np.ndarray:
            array = sequence
        elif isinstance(sequence, str):
            array, unit = np.frombuffer(sequence.encode("ascii"), np.int8) - ord("0"), "character"
        elif isinstance(sequence, list | tuple):
            array = np.frombuffer(bytearray(cast(list[int], sequence)), np.uint8)
        else:
            return None
    except (TypeError, ValueError):
        return None
    if array.ndim != 1 or array.dtype.kind not in "biu" or not 0 < len(array) <= MAX_SYMBOLS:
        return None
    if not 0 <= np.bitwise_or.reduce(array) <= 1:
        return None
    return Sequence(array.astype(np.int32), ("0", "1"), reading=counted(len(array), unit))
