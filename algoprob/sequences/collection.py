"""Many sequences of whole numbers, to learn from: a line or a record for each."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from numbers import Integral
from typing import Any

from algoprob.core.errors import InputError
from algoprob.sequences.files import File, is_file, load
from algoprob.sequences.tokens import shown

Collection = str | File | Iterable[Iterable[int]]

MOST_DIGITS = 16  # a sequence is cut before a longer term, since learning works in 64 bits

_SEPARATORS = re.compile(r"""[\s,;|\[\]()"']+""")
_WHOLE = re.compile(r"[+-]?[0-9]+")


def read_collection(source: Collection) -> list[list[int]]:
    """A line may start with a name, as in the OEIS's file `stripped`. A record has its list under `terms`.

    >>> read_collection("# squares and cubes\\nA000290 ,0,1,4,9,\\n1 8 27")
    [[0, 1, 4, 9], [1, 8, 27]]
    """
    content: Any = load(source, None) if is_file(source) else source  # type: ignore[arg-type]
    if isinstance(content, str):
        return [_terms(words, place) for place, words in _lines(content)]
    if hasattr(content, "keys"):
        names = {str(name).casefold(): name for name in content}
        if "terms" not in names:
            raise InputError(f"each record needs its list under `terms`, but they have {', '.join(names)}")
        content = content[names["terms"]]
    if not isinstance(content, Iterable):
        raise InputError(f"a corpus is a file, a text or a list of sequences, not {type(content).__name__}")
    return [_terms(item, f"sequence {number}") for number, item in enumerate(content, 1)]


def _lines(text: str) -> Iterator[tuple[str, list[str]]]:
    """Lines at the top that do not end in two numbers are a title or a header."""
    has_begun = False
    for number, line in enumerate(text.replace("−", "-").splitlines(), 1):
        words = _words(line.partition("#")[0])
        has_begun = has_begun or (len(words) > 1 and all(map(_WHOLE.fullmatch, words[-2:])))
        if words and has_begun:
            yield f"line {number}", words[1:] if words[0][0].isalpha() else words


def _words(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word not in ("", "...", "…")]


def _terms(item: Any, place: str) -> list[int]:
    if not isinstance(item, Iterable) or hasattr(item, "keys"):
        raise InputError(f"{place} is not a list of whole numbers")
    terms = _words(item) if isinstance(item, str) else list(item)
    for term in terms:
        if not (_WHOLE.fullmatch(term) if isinstance(term, str) else isinstance(term, Integral)):
            raise InputError(f"{place} has {shown(str(term))}, which is not a whole number")
    return list(map(int, takewhile(_is_short, terms)))


def _is_short(term: Any) -> bool:
    return (
        len(term.lstrip("+-")) <= MOST_DIGITS if isinstance(term, str) else abs(int(term)) < 10**MOST_DIGITS
    )
