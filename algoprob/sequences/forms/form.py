"""What every form provides."""

import datetime
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

from algoprob.sequences.forms.smoothness import Track, gaps_of

# Least chances for terms that may fit a form by accident, and for such terms if some repeat, as labels do.
PLAUSIBLE, CONVINCING = 1 / 8, 1 / 2  # choices, not tuned

Item = str | int | float | Decimal | Fraction | datetime.date
Items = list[Any]  # a question's terms as they came, with None in the gaps
Known = TypeVar("Known")


class Term(NamedTuple):
    name: str  # as it is printed
    item: Item  # of the type that the question had
    height: int | Fraction  # in a plot


class Reading(NamedTuple):
    """One way to turn the terms into whole numbers."""

    how: str  # for the `Read` line
    tracks: dict[str, Track]  # by what they count
    term: Callable[..., Term]  # from a number of each track; or an ArithmeticError or ValueError
    bits: float = 0.0  # of what `term` must be told

    @property
    def gaps(self) -> list[int]:
        return max(map(gaps_of, self.tracks.values()))


class Form(NamedTuple):
    unit: str  # what a term is called
    readings: list[Reading]  # the plainest first
    least_chance: float = 0.0  # the form holds only where its answer gets this much


def track_of(number: Callable[[Known], int], values: Iterable[Known | None]) -> list[int | None]:
    return [None if value is None else number(value) for value in values]
