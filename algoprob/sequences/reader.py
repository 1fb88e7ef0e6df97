"""Read a sequence from text, files, bytes and Python objects."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from algoprob.core.arrays import MOST_SYMBOLS
from algoprob.core.errors import InputError, require_whole
from algoprob.sequences import files, table, tokens
from algoprob.sequences.alphabets import AlphabetLike, placed, read_alphabet
from algoprob.sequences.chronology import AS_GAPS
from algoprob.sequences.files import File
from algoprob.sequences.measurements import Measurements
from algoprob.sequences.numerals import NotWhole, binned, is_missing, name_of
from algoprob.sequences.objects import object_tokens
from algoprob.sequences.records import read_records
from algoprob.sequences.sequence import Sequence
from algoprob.sequences.text import text_tokens
from algoprob.sequences.tokens import Options, Rows, TokenError, Tokens, counted, shown

SequenceLike = str | bytes | Iterable[Hashable] | NDArray[Any] | File | Sequence

LONGEST_NAME = 300  # characters; a longer text is data, whatever it looks like
_FILE_NAME = re.compile(
    r"(?i)[^,;\n]*[^,;\s]\.(csv|tsv|txt|dat|json|npy|xlsx|gz|fa|fasta)"  # my data.csv
    r"|[^\s,;]*\w\.[a-z][a-z\d]{1,6}"  # any other suffix, in a name without spaces
    r"|(\.\.?|~|[a-z]:)?[/\\][\w.-]{2,}([/\\][\w.-]*)*"  # ../runs, C:\runs
    r"|[a-z][\w.-]{2,}([/\\][\w.-]{2,})+"  # runs/first
)


def read_sequence(
    source: SequenceLike = "",
    *,
    alphabet: AlphabetLike | None = None,
    raw_bytes: bool = False,
    column: str | int | None = None,
    header: bool | None = None,
    bins: int | None = None,
    rows: Rows = "infer",
) -> Sequence:
    """The sequence in a text, a file, bytes, a list, an array or a DataFrame.

    Decimals, and numbers with missing values, are `Measurements`. Verbs that score numbers take those.

    Parameters
    ----------
    source
        A string is the data itself. A file is a `Path` or an open file; `Path("-")` is standard input.
    alphabet
        The symbols in order; by default, those that occur.
    raw_bytes
        Read a text or a file as bytes.
    column
        A table's column or a file's record, by name or by number from 1.
    header
        Whether the first line is one, where that is not evident.
    bins
        Turn measurements into this many symbols.
    rows
        Whether to `join` rows of equal length, `refuse` them as a picture, or `infer` a list or a table.

    Examples
    --------
    >>> read_sequence("day,sky\\n1,sun\\n2,rain", column="sky").alphabet
    ('rain', 'sun')
    """
    options = checked_options(alphabet, column, header, bins, rows)
    if isinstance(source, Sequence) and alphabet is None and bins is None:
        return source
    return over_one_alphabet({"": tokens_of(source, raw_bytes, options)}, options)[0]


def checked_options(
    alphabet: AlphabetLike | None = None,
    column: str | int | None = None,
    header: bool | None = None,
    bins: int | None = None,
    rows: Rows = "infer",
) -> Options:
    if bins is not None:
        require_whole("--bins", bins, 2, MOST_SYMBOLS)
    return Options(None if alphabet is None else read_alphabet(alphabet), column, header, bins, rows)


def content_of(source: Any, raw_bytes: bool, options: Options) -> Any:
    """Bytes, checked text, or a Python object."""
    if files.is_file(source):
        return files.read_bytes(source) if raw_bytes else files.load(source, options.column)
    if not isinstance(source, str):
        return bytes(source) if isinstance(source, bytearray) else source
    if (
        len(source) <= LONGEST_NAME
        and _FILE_NAME.fullmatch(source)
        and not set(source) <= set(options.alphabet or ())
    ):
        raise InputError(
            f"{shown(source)} looks like a file's name: read a file with --file or --given-file, "
            "or in Python as a Path; if these characters are the data, list them in --alphabet"
        )
    try:
        # Surrogates are bytes as the command line passed them.
        return source.encode(errors="surrogateescape") if raw_bytes else files.checked_text(source)
    except UnicodeEncodeError as error:
        raise InputError(f"the text has no bytes in UTF-8: {error.reason}") from None


def tokens_of(source: Any, raw_bytes: bool, options: Options) -> Tokens:
    content = content_of(source, raw_bytes, options)
    if isinstance(content, Measurements):
        return content.tokens
    if isinstance(content, Sequence):
        used = tokens.of_array(content.symbols)
        names = [content.alphabet[place] for place in used.values]
        usual = None if content.numbers else content.alphabet
        return Tokens(names, used.codes, content.separator, "symbol", usual_alphabet=usual)
    if isinstance(content, bytes):
        found = tokens.of_bytes(content)
    elif not isinstance(content, str):
        found = object_tokens(content, options)
    elif records := read_records(content):
        found = records[table.place_among([name for name, _ in records], options.column, "record")][1]
    else:
        found = text_tokens(content, options)
    if files.is_file(source) and not len(found.codes):
        raise InputError(f"{files.file_name(source)} holds no data")
    return found


def over_one_alphabet(parts: dict[str, Tokens], options: Options) -> list[Sequence]:
    """The parts over one alphabet. An error starts with the place of its part."""
    found = tokens.joined(list(parts.values())) if len(parts) > 1 else next(iter(parts.values()))
    try:
        if options.bins:
            found = binned(found, options.bins)
        whole = placed(found, options.alphabet)
    except TokenError as error:
        complaint = _complaint(error, found, parts)
        if not isinstance(error, NotWhole) or options.bins:
            raise InputError(complaint) from None
        return [_measured(place, part, complaint) for place, part in parts.items()]
    edges = found.remark if options.bins else ""
    sequences, start = [], 0
    for part in parts.values():
        span = slice(start, start := start + len(part.codes))
        numbers = whole.numbers[span] if whole.numbers and part.separator else None
        unit = "whole number" if numbers else part.unit
        reading = counted(len(part.codes), unit) + part.remark + edges + whole.reading
        sequences.append(replace(whole, symbols=whole.symbols[span], numbers=numbers, reading=reading))
    return sequences


def _measured(place: str, part: Tokens, objection: str) -> Measurements:
    if not part.separator or all(map(is_missing, part.values)):
        raise InputError(objection)
    try:
        return Measurements(part, objection)
    except TokenError as error:
        raise InputError(_complaint(error, part, {place: part})) from None


def _complaint(error: TokenError, found: Tokens, parts: dict[str, Tokens]) -> str:
    """The error with its position. `found` are the parts end to end."""
    position = int((found.codes == error.code).argmax())
    for place, part in parts.items():
        if position < len(part.codes):
            if found.values[error.code] is None and AS_GAPS in part.remark:
                return (
                    f"{place}the date at position {position + 1:,} is absent, and symbols take no gaps: "
                    "add its row, or leave out the dates"
                )
            value = shown(name_of(found.values[error.code]))
            return f"{place}{value} at position {position + 1:,} {error.complaint}"
        position -= len(part.codes)
    raise error
