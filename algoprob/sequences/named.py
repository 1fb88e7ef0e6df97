"""Sequences to be compared, each with a name: files, records, lines, or the items of a list or a dict.

Texts with words are taken as characters, since two spellings of a word, or two languages, share no word.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from algoprob.core.errors import InputError
from algoprob.sequences.files import File, as_text, file_name, is_file
from algoprob.sequences.many import data_lines, line_tokens
from algoprob.sequences.numerals import NUMERAL, is_missing
from algoprob.sequences.reader import SequenceLike, checked_options, content_of, over_one_alphabet, tokens_of
from algoprob.sequences.records import read_records
from algoprob.sequences.sequence import FEW_VALUES, Sequence
from algoprob.sequences.text import are_words, text_tokens
from algoprob.sequences.tokens import Options, Tokens, counted, of_bytes, of_characters

Named = str | File | Iterable[SequenceLike] | Mapping[Any, SequenceLike]

LONGEST_NAME = 60  # characters; if a text is longer, all are named by number and not by what they say


class _Item(NamedTuple):
    name: str
    tokens: Callable[[], Tokens]  # may refuse a text that is fine as characters
    text: str = ""  # empty unless it may be taken as characters


def read_named(source: Named, raw_bytes: bool = False, **reading: Any) -> tuple[dict[str, Sequence], str]:
    """The sequences, and how they were read.

    One text or file gives its records or lines. In a list, a file gives its records or all of itself.
    """
    options, remark = checked_options(**reading), ""
    if isinstance(source, str | bytes) or is_file(source) or (hasattr(source, "keys") and options.column):
        items, remark = _lines(content_of(source, raw_bytes, options), options)
    elif hasattr(source, "items"):
        items = [item for name, own in source.items() for item in _items(str(name), own, raw_bytes, options)]
    elif isinstance(source, Iterable):
        pairs = zip(_names(listed := list(source)), listed, strict=True)
        items = [item for name, own in pairs for item in _items(name, own, raw_bytes, options)]
    else:
        raise InputError(f"the sequences are a list, a dict, a text or a file, not {type(source).__name__}")
    as_characters = not (options.alphabet or options.bins) and any(map(_has_words, items))
    names = _distinct([item.name for item in items])
    parts = {f"{name}: ": _tokens(item, as_characters) for name, item in zip(names, items, strict=True)}
    if not parts:
        return {}, ""
    sequences, first = over_one_alphabet(parts, options), next(iter(parts.values()))
    shortest, longest = min(map(len, sequences)), max(map(len, sequences))
    lengths = (f"{shortest:,} to " if shortest < longest else "") + counted(longest, first.unit)
    return dict(zip(names, sequences, strict=True)), f"{len(names):,} sequences of {lengths}{remark}"


def _records(content: Any) -> list[_Item]:
    records = read_records(content) if isinstance(content, str) else []
    return [_Item(name, partial(copy, tokens)) for name, tokens in records]


def _lines(content: Any, options: Options) -> tuple[list[_Item], str]:
    if isinstance(content, bytes):
        lines = list(filter(None, content.splitlines()))
        names = _names([line.decode(errors="backslashreplace") for line in lines])
        return [_Item(name, partial(of_bytes, line)) for name, line in zip(names, lines, strict=True)], ""
    if records := _records(content):
        return records, ""
    text = as_text(content)
    if options.header is None and options.column is None and are_words(text):
        options = options._replace(header=False)  # among words, a title looks like any other line
    cells, remark = data_lines(text, options)
    texts = [cell.strip() for cell in cells.values()]
    pairs = zip(_names(texts), texts, strict=True)
    return [_Item(name, cache(partial(line_tokens, own, "", options)), own) for name, own in pairs], remark


def _items(name: str, source: Any, raw_bytes: bool, options: Options) -> list[_Item]:
    content = content_of(source, raw_bytes, options)
    if options.column is None and len(records := _records(content)) > 1:
        return records
    if not isinstance(content, str) or read_records(content):
        return [_Item(name, cache(partial(tokens_of, content, raw_bytes, options)))]
    text = content if options.column is None else ""
    return [_Item(name, cache(partial(text_tokens, content, options)), text)]


def _names(sources: list[Any]) -> list[str]:
    if all(map(is_file, sources)):
        paths = list(map(file_name, sources))
        names = [Path(path).name for path in paths]
        return names if len(set(names)) == len(set(paths)) else paths
    if all(isinstance(own, str) and 0 < len(own) <= LONGEST_NAME for own in sources):
        return sources
    return [str(number) for number in range(1, len(sources) + 1)]


def _distinct(names: list[str]) -> list[str]:
    counts, distinct = Counter[str](), dict[str, None]()
    for name in names:
        own = name
        while own in distinct:
            counts[name] += 1
            own = f"{name}-{counts[name] + 1}"
        distinct[own] = None
    return list(distinct)


def _has_words(item: _Item) -> bool:
    """Whether it is prose, or a list of words that do not recur as labels do."""
    with suppress(InputError):
        if item.text and (tokens := item.tokens()).separator:
            has_word = any(
                len(own) > 1 and not (NUMERAL.fullmatch(own) or is_missing(own)) for own in tokens.values
            )
            is_prose = tokens.unit == "word" and len(tokens.values) > FEW_VALUES
            return has_word and (is_prose or 2 * len(tokens.values) > len(tokens.codes))
    return False


def _tokens(item: _Item, as_characters: bool) -> Tokens:
    if as_characters and item.text.strip():
        text = re.sub(r"\r\n?", "\n", item.text.strip()).replace("\xa0", " ")
        return of_characters(unicodedata.normalize("NFC", text))
    try:
        tokens = item.tokens()
    except InputError as error:
        raise InputError(f"{item.name}: {error}") from None
    if not len(tokens.codes):
        raise InputError(f"{item.name} holds no data")
    return tokens
