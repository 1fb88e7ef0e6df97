"""Tokens get their places in an alphabet, given or inferred."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, count, islice
from typing import Any

import numpy as np

from algoprob.core.arrays import MOST_SYMBOLS
from algoprob.core.errors import InputError
from algoprob.sequences.numerals import grouped_among, name_of, number_of, numbers_of
from algoprob.sequences.sequence import Sequence
from algoprob.sequences.table import delimiter_of, parse
from algoprob.sequences.tokens import TokenError, Tokens, listed, shown

LONG_BITS = 8  # digits; numbers of one length, this or more, hardly ever have only 0 and 1

AlphabetLike = str | Iterable[Hashable]


def read_alphabet(given: AlphabetLike) -> tuple[str, ...]:
    """The names in `012`, `rain,sun` or a list, in the order given."""
    if isinstance(given, str):
        wrapped = re.fullmatch(r"\[([^][]*)\]|\{([^{}]*)\}", given)  # but not [red],[blue]
        line = (given[1:-1] if wrapped else given).replace("\n", " ").strip().rstrip(",;")
        cells = list(chain(*parse(line, delimiter_of(line)))) if re.search(r"[,;\s]", given) else []
        given = cells if len(cells) > 1 else given
    if not isinstance(given, Iterable):
        raise InputError("an alphabet lists its symbols, as in 012 or rain,sun")
    names = tuple(map(name_of, islice(given, MOST_SYMBOLS + 1)))
    if not 2 <= len(names) <= MOST_SYMBOLS or "" in names:
        raise InputError(
            f"an alphabet lists 2 to {MOST_SYMBOLS:,} symbols, none empty, as in 012 or rain,sun"
        )
    if len(set(names)) < len(names):
        raise InputError(f"the alphabet has {shown(Counter(names).most_common(1)[0][0])} more than once")
    return names


def placed(tokens: Tokens, alphabet: tuple[str, ...] | None) -> Sequence:
    """The tokens over an alphabet. The result's `reading` has only what this step adds to it."""
    alphabet = alphabet or tokens.usual_alphabet
    numbers, remark, is_open = None, "", False
    if alphabet:
        places = _places_in(alphabet, tokens)
    else:
        if len(tokens.values) > MOST_SYMBOLS:
            raise InputError(f"the input has over {MOST_SYMBOLS:,} distinct symbols: use --bins or --bytes")
        numbers = numbers_of(tokens, measured=False) if tokens.separator and tokens.values else None
        if numbers and _are_labels(tokens.values, numbers):
            numbers = None
        keys: list[Any] = numbers or list(map(name_of, tokens.values))
        if not numbers and tokens.any_case:
            counts = dict(zip(keys, np.bincount(tokens.codes, minlength=len(keys)).tolist(), strict=True))
            keys = list(map(commonest_spellings(counts).get, keys))
            remark = "" if keys == tokens.values else ", letter case ignored"
        elif not numbers and len(set(keys)) < len(keys):
            raise InputError(f"two different symbols are written {shown(Counter(keys).most_common(1)[0][0])}")
        alphabet, places = _inferred(keys)
        is_open = alphabet != ("0", "1") and tokens.unit != "base"  # bits and bases have no further symbols
    # A continuation must be readable as input.
    separator = tokens.separator or (" " if max(map(len, set(alphabet) - {"other"})) > 1 else "")
    terms = tuple(np.array(numbers, object)[tokens.codes].tolist()) if numbers else None
    return Sequence(np.array(places, np.int32)[tokens.codes], alphabet, terms, remark, separator, is_open)


def _are_labels(values: list[Any], numbers: list[int]) -> bool:
    """Whether leading zeros tell values apart, as in `01` and `1`, or the values are strings of bits."""
    is_long = isinstance(values[0], str) and len(values[0]) >= LONG_BITS
    if is_long and all(re.fullmatch(f"[01]{{{len(values[0])}}}", str(value)) for value in values):
        return True
    padded = [value for value in values if isinstance(value, str) and re.fullmatch(r"0\d+", value)]
    return bool(padded) and (
        len(set(numbers)) < len(numbers) or set("".join(map(name_of, values))) <= set("01")
    )


def _inferred(keys: list[Any]) -> tuple[tuple[str, ...], list[int]]:
    """The sorted alphabet of these numbers or names, and the place of each."""
    distinct = sorted(set(keys))
    try:
        names = tuple(map(str, distinct))
    except ValueError:  # thousands of digits
        names = tuple(map(name_of, distinct))
    if names in ((), ("0",), ("1",)):
        return ("0", "1"), list(map(int, keys))
    if len(names) == 1:
        names += ("another" if names == ("other",) else "other",)
    return names, list(map(dict(zip(distinct, count())).__getitem__, keys))


def _folded(word: str) -> str:
    """What is left of a word without its letter case, and the differences that nobody can see."""
    return unicodedata.normalize("NFC", word.casefold()).replace("\xa0", " ").replace("\u200b", "")


def commonest_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """For each word, the commonest of those that differ from it only in letter case."""
    # In `A a` and `Aa AA`, case is the point.
    folded = _folded if max(map(len, counts), default=0) > 2 else str
    spelling = {folded(word): word for word in sorted(counts, key=counts.__getitem__)}
    return {word: spelling[folded(word)] for word in counts}


def _places_in(alphabet: tuple[str, ...], tokens: Tokens) -> list[int]:
    place_of = dict(zip(alphabet, count()))
    caseless = dict(zip(map(_folded, alphabet), count())) if tokens.any_case else {}
    if len(caseless) < len(alphabet):
        caseless = {}

    doubtful = grouped_among([value for value in tokens.values if isinstance(value, str)], measured=False)

    def place(value: object) -> int:
        name = name_of(value)
        if name not in place_of and name != doubtful and (number := number_of(value)) is not None:
            name = name_of(number)
        return place_of.get(name, caseless.get(_folded(name), -1))

    places = list(map(place, tokens.values))
    if -1 in places and (outside := np.array(places)[tokens.codes] < 0).any():
        raise TokenError(int(tokens.codes[outside.argmax()]), f"is not in the alphabet {listed(alphabet)}")
    return places
