"""Several sequences over one alphabet: the lines of a text or file, the items of a list, or a given."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from algoprob.core.errors import InputError
from algoprob.sequences.entries import Entry, Unread, read_together
from algoprob.sequences.files import File, as_text, is_file
from algoprob.sequences.reader import SequenceLike, checked_options, content_of, over_one_alphabet, tokens_of
from algoprob.sequences.records import read_records
from algoprob.sequences.sequence import Sequence
from algoprob.sequences.table import Table
from algoprob.sequences.text import heading, heading_length, lines_of, refuse_table, text_tokens
from algoprob.sequences.tokens import BYTE_NAMES, Options, Tokens, of_bytes, skipped

Many = str | bytes | File | Iterable[SequenceLike]

READING = ("alphabet", "raw_bytes", "column", "header", "bins")


def read_lines(source: Many, *, raw_bytes: bool = False, **reading: Any) -> list[tuple[str, Sequence]]:
    """The text and the sequence of each line, record, cell of a `column`, or item of a list.

    Parameters
    ----------
    source
        A text, a file or a list. A record's text is its name.
    raw_bytes, **reading
        As for `read_sequence`.

    Examples
    --------
    >>> [(text, len(sequence)) for text, sequence in read_lines("0110\\n01")]
    [('0110', 4), ('01', 2)]
    """
    entries = read_entries(source, raw_bytes=raw_bytes, **reading)
    for entry in entries:
        if entry.error:
            raise entry.fault()
    return [(entry.text, entry.sequence) for entry in entries]


def read_entries(
    source: Many, beside: Iterable[Unread] = (), *, raw_bytes: bool = False, **reading: Any
) -> list[Entry]:
    """As `read_lines`, but a line that cannot be read holds its error. Those `beside` share the alphabet."""
    options = checked_options(**reading)
    unread = _found(content_of(source, raw_bytes, options), raw_bytes, options)
    entries = read_together([*unread, *beside], options)[: len(unread)]
    for entry in entries:
        if not entry.text and not entry.error:
            entry.text = entry.sequence.text()
    return entries


def _found(content: Any, raw_bytes: bool, options: Options) -> list[Unread]:
    if isinstance(content, bytes):
        return [
            (Entry(f"line {number}", line.decode(errors="backslashreplace")), partial(of_bytes, line))
            for number, line in enumerate(content.splitlines(), 1)
            if line
        ]
    is_table = hasattr(content, "keys") and getattr(content, "ndim", 2) == 2  # a pandas Series is a list
    if isinstance(content, str) or is_table:
        text = as_text(content)
        if is_table and options.column is None and len(content.keys()) > 1:
            raise InputError("a table needs --keep or --group-by for its ids, or --column for its sequences")
        records: list[Unread] = [
            (Entry(f"record {number}", name), tokens)
            for number, (name, tokens) in enumerate(read_records(text), 1)
        ]
        if records:
            return records
        lines, remark = data_lines(text, options)
        return [
            (Entry(place, line.strip()), partial(line_tokens, line, remark, options))
            for place, line in lines.items()
        ]
    if not isinstance(content, Iterable):
        raise InputError(f"many sequences are a text, a file or a list, not {type(content).__name__}")
    return [
        (
            Entry(f"item {number}", item if isinstance(item, str) else ""),
            partial(tokens_of, item, raw_bytes, options),
        )
        for number, item in enumerate(content, 1)
    ]


def data_lines(text: str, options: Options) -> tuple[dict[str, str], str]:
    """The lines or a column's cells, each by its place, and a remark on what was skipped."""
    if options.column is not None:
        cells, remark = Table(text, options.column).column(options.column, options.header)
        return {f"cell {number}": cell for number, cell in enumerate(cells, 1)}, remark
    every, skips = lines_of(text, options)
    texts = list(filter(None, every))
    if top := heading_length(texts, options):
        refuse_table(texts, options._replace(rows="join"))
    lines = [(f"line {number}", line) for number, line in enumerate(every, 1) if line]
    return dict(lines[top:]), skipped(skips | heading(texts[:top]))


def line_tokens(line: str, remark: str, options: Options) -> Tokens:
    return text_tokens(line, options._replace(column=None, header=False)).remarking(remark)


def read_many(source: Many, options: dict[str, Any]) -> list[tuple[str, Sequence]]:
    """As `read_lines`, but there must be one. Takes the options that say how to read out of `options`."""
    if not (lines := read_lines(source, **{name: options.pop(name) for name in READING if name in options})):
        raise InputError("the input holds no sequence")
    return lines


def read_with_given(
    source: SequenceLike, given: SequenceLike, raw_bytes: bool = False, **reading: Any
) -> list[Sequence]:
    """A sequence and its side information, read alike. Only a given file has a column or a header."""
    options = checked_options(**reading)
    data = tokens_of(source, raw_bytes, options)
    own = options if is_file(given) else options._replace(column=None, header=None)
    side = tokens_of(given, raw_bytes or data.usual_alphabet == BYTE_NAMES, own)
    first, second = over_one_alphabet({"": data, "--given: ": side}, options)
    return [replace(first, reading=source.reading) if isinstance(source, Sequence) else first, second]
