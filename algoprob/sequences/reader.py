"""Read one sequence, or one a line, from text, files, bytes, lists and arrays."""

from collections.abc import Iterable, Mapping, Set, Sized
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algoprob.errors import InputError, require_whole
from algoprob.sequences import fasta, tables, tokens
from algoprob.sequences.alphabets import MAX_ALPHABET, AlphabetLike, placed, read_alphabet
from algoprob.sequences.files import read_bytes, read_text
from algoprob.sequences.numerals import binned, name_of
from algoprob.sequences.sequence import Sequence
from algoprob.sequences.text import Options, heading_length, refuse_table, skipped, text_tokens, uncommented
from algoprob.sequences.tokens import TokenError, Tokens, counted, shown

SequenceLike = str | bytes | Iterable[int | float | str] | NDArray[Any] | Path | Sequence


def read_sequence(
    source: SequenceLike = "",
    *,
    alphabet: AlphabetLike | None = None,
    raw_bytes: bool = False,
    column: str | int | None = None,
    header: bool | None = None,
    bins: int | None = None,
) -> Sequence:
    """The sequence in a text, a file (`Path("-")` is standard input), bytes, a list or an array.

    `column` picks a table's column or a FASTA record, by name or by number from 1. `header` says whether
    the first line is one, where that is not evident. `bins` turns measurements into that many symbols.
    """
    options = _options(alphabet, column, header, bins)
    if isinstance(source, Sequence) and alphabet is None and bins is None:
        return source
    data = _raw(source, raw_bytes)
    return _sequences([_tokens(source, options) if data is None else tokens.of_bytes(data)], [""], options)[0]


def read_lines(
    source: SequenceLike,
    *,
    alphabet: AlphabetLike | None = None,
    raw_bytes: bool = False,
    column: str | int | None = None,
    header: bool | None = None,
    bins: int | None = None,
) -> list[tuple[str, Sequence]]:
    """The text and the sequence of each line, all over one alphabet.

    A FASTA file gives the name and the sequence of each record. With `column`, each cell is a sequence.
    """
    options = _options(alphabet, column, header, bins)
    if (data := _raw(source, raw_bytes)) is not None:
        found = [
            (f"line {number}: ", line.decode(errors="backslashreplace"), tokens.of_bytes(line))
            for number, line in enumerate(data.splitlines(), 1)
            if line
        ]
    elif not isinstance(source, str | Path):
        raise InputError("sequences one a line come from a text or a file")
    elif fasta.is_fasta(text := _text(source)):
        found = [(f"record {name}: ", name, part) for name, part in fasta.read_records(text)]
    else:
        found = _line_tokens(text, options)
    if not found:
        return []
    places, texts, parts = map(list, zip(*found, strict=True))
    return list(zip(texts, _sequences(parts, places, options), strict=True))


def _options(
    alphabet: AlphabetLike | None, column: str | int | None, header: bool | None, bins: int | None
) -> Options:
    if bins is not None:
        require_whole("--bins", bins, 2, MAX_ALPHABET)
    return Options(None if alphabet is None else read_alphabet(alphabet), column, header, bins)


def _raw(source: SequenceLike, raw_bytes: bool) -> bytes | None:
    if isinstance(source, bytes | bytearray):
        return bytes(source)
    if raw_bytes and isinstance(source, Path):
        return bytes(read_bytes(source))
    if raw_bytes and isinstance(source, str):
        try:
            return source.encode(errors="surrogateescape")  # as the command line passed them
        except UnicodeEncodeError as error:
            raise InputError(f"the text has no bytes in UTF-8: {error.reason}") from None
    return None


def _text(source: str | Path) -> str:
    return tables.plain(source if isinstance(source, str) else read_text(source))


def _tokens(source: SequenceLike, options: Options) -> Tokens:
    if isinstance(source, str | Path):
        text = _text(source)
        return fasta.read_record(text, options.column) if fasta.is_fasta(text) else text_tokens(text, options)
    if isinstance(source, Sequence):
        used = tokens.of_array(source.symbols)
        return Tokens(
            [source.alphabet[place] for place in used.values], used.codes, source.separator, "symbol"
        )
    if isinstance(source, Set | Mapping) or not isinstance(source, Iterable):
        raise InputError(
            f"a sequence is text, bytes, a list, an array or a Path, not {type(source).__name__}"
        )
    try:
        if hasattr(source, "__array__"):
            found = tokens.of_array(_vector(source, options.column))
        else:
            tokens.require_length(len(source) if isinstance(source, Sized) else 0)
            found = tokens.of_items(list(islice(source, tokens.MAX_SYMBOLS + 1)), ", ")
    except (TypeError, OverflowError) as error:
        raise InputError(f"a sequence is a flat list of numbers or strings: {error}") from None
    for kind in set(map(type, found.values)):
        if not issubclass(kind, str | int | float | np.integer | np.floating | np.bool_ | None):
            raise InputError(f"a sequence is a flat list of numbers or strings, not of {kind.__name__}")
    return found


def _vector(source: Any, column: str | int | None) -> NDArray[Any]:
    array = np.asarray(source)
    if np.ma.is_masked(source):
        raise InputError("the array has masked values: remove them or fill them in")
    if array.ndim == 2 and column is not None:
        place = tables.place_among([""] * array.shape[1], column)
        if place is not None:
            return array[:, place]
    elif array.size in (*array.shape, 1):
        return array.ravel()
    raise InputError(f"an array of shape {array.shape} is not one sequence: pick a column, counting from 1")


def _line_tokens(text: str, options: Options) -> list[tuple[str, str, Tokens]]:
    """Where each sequence stands, its text and its tokens."""
    bare = uncommented(text, options)
    lines = tables.lines_of(bare)
    numbers = [number for number, line in enumerate(bare.split("\n"), 1) if tables.lines_of(line)]
    if options.column is not None:
        lines, top, remark = tables.read_column(lines, options.column, options.header)
    else:
        top = heading_length(lines, options)
        if top:
            refuse_table(lines, options.header, needs_header=True)
        lines, remark = lines[top:], skipped(lines[:top])
    found = []
    within_line = options._replace(column=None, header=False)
    for number, line in zip(numbers[top:], lines, strict=False):
        try:
            found.append((f"line {number}: ", line.strip(), text_tokens(line, within_line).remarking(remark)))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    return found


def _sequences(parts: list[Tokens], places: list[str], options: Options) -> list[Sequence]:
    """The parts over one alphabet. An error starts with the place of its part."""
    found = parts[0] if len(parts) == 1 else tokens.joined(parts)
    try:
        if options.bins:
            found = binned(found, options.bins)
        whole = placed(found, options.alphabet)
    except TokenError as error:
        position = int((found.codes == error.code).argmax())
        for place, part in zip(places, parts, strict=True):
            if position < len(part.codes):
                value = shown(name_of(found.values[error.code]))
                raise InputError(f"{place}{value} at position {position + 1:,} {error.complaint}") from None
            position -= len(part.codes)
        raise
    edges = found.remark if options.bins else ""
    sequences, start = [], 0
    for part in parts:
        span = slice(start, start := start + len(part.codes))
        numbers = whole.numbers[span] if whole.numbers and part.separator else None
        unit = "whole number" if numbers else part.unit
        reading = counted(len(part.codes), unit) + part.remark + edges + whole.reading
        sequences.append(replace(whole, symbols=whole.symbols[span], numbers=numbers, reading=reading))
    return sequences
