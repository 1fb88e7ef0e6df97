"""One of many sequences. It may be unreadable, which must not stop the others."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from algoprob.core.errors import InputError
from algoprob.sequences.reader import over_one_alphabet
from algoprob.sequences.sequence import Sequence
from algoprob.sequences.tokens import Options, Tokens

MOST_REREADINGS = 50  # each bad value costs a reading of all; with more of them, the file itself is bad


@dataclass
class Entry:
    place: str  # where it stands, for a message; no two have the same
    text: str = ""  # the line or the cell, or a record's name
    kept: dict[str, Any] | None = None  # the ids of a study's participant
    trials: list[int] | None = None  # the number of each symbol's trial, from 1
    missing: int = 0  # trials
    sequence: Any = field(default=None, repr=False)  # a `Sequence`, or whatever else the verb takes
    error: str = ""  # why there is none

    def fault(self, error: str = "") -> InputError:
        return InputError(f"{self.place}: {error or self.error}")


Unread = tuple[Entry, Tokens | Callable[[], Tokens]]  # a function may raise the entry's error


def read_together(unread: list[Unread], options: Options) -> list[Entry]:
    """The entries, each with its sequence over the alphabet of all, or else with its error."""
    entries, parts = {f"{entry.place}: ": entry for entry, _ in unread}, {}
    for (key, entry), (_, tokens) in zip(entries.items(), unread, strict=True):
        try:
            if not entry.error:
                parts[key] = tokens if isinstance(tokens, Tokens) else tokens()
        except InputError as error:
            entry.error = str(error)
    for key, sequence in _shared(parts, entries, options).items():
        entries[key].sequence = sequence
    return list(entries.values())


def _shared(parts: dict[str, Tokens], entries: dict[str, Entry], options: Options) -> dict[str, Sequence]:
    """An error starts with the key of its part. That part is left out, and the rest are read again."""
    rereadings = 0
    while parts:
        try:
            return dict(zip(parts, over_one_alphabet(parts, options), strict=True))
        except InputError as error:
            if (key := next(filter(str(error).startswith, parts), None)) is None:
                raise
            entries[key].error, rereadings = str(error).removeprefix(key), rereadings + 1
            if rereadings > MOST_REREADINGS:
                raise next(entry for entry in entries.values() if entry.error).fault() from None
            del parts[key]
    return {}
