"""ISO dates, such as 2024-01-31, and months, such as 2024-01. Each is counted from the first."""

import math
import re
from calendar import monthrange
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial

from algoprob.sequences.forms.form import Form, Items, Reading, Term, track_of
from algoprob.sequences.numerals import name_of

LAST_DAY = 31  # stands for the end of any month
WEEK, WORKING_WEEK = 7, 5
# The first date, the day of the month, and which of four ways to count.
START_BITS = math.log2(date.max.toordinal() * LAST_DAY * 4)


def dates(items: Items) -> Form | None:
    texts = [name_of(item) for item in items if item is not None]
    are_months = all(re.fullmatch(r"\d{4}-\d\d", text) for text in texts)
    if not (are_months or all(re.fullmatch(r"\d{4}-\d\d-\d\d", text) for text in texts)):
        return None
    try:
        days = [item and date.fromisoformat(f"{item}-01" if are_months else str(item)) for item in items]
    except ValueError:  # such as a 13th month
        return None
    are_objects = any(isinstance(item, date) for item in items)

    def term(day: date) -> Term:
        name = day.isoformat()[: len(texts[0])]
        return Term(name, day if are_objects else name, day.toordinal())

    def counted(how: str, number: Callable[[date], int], day: Callable[[int], date]) -> Reading:
        first = number(next(filter(None, days)))
        track = track_of(lambda own: number(own) - first, days)
        return Reading(f"counted in {how}", {how: track}, lambda own: term(day(first + own)), START_BITS)

    if are_months:
        return Form("month", [counted("months from the first", _month, lambda own: _in_month(own, 1))])
    known = list(filter(None, days))
    readings = [counted(f"{unit} from the first", there, back) for unit, there, back in _counts(known)]
    first = _month(known[0])
    tracks = {
        "months": track_of(lambda own: _month(own) - first, days),
        "day": track_of(lambda own: own.day, days),
    }
    how = "as months from the first, and days of the month"
    by_parts = Reading(how, dict(tracks), lambda own, day: term(_in_month(first + own, day)), START_BITS)
    return Form("date", [*readings, by_parts])


def _counts(known: list[date]) -> Iterator[tuple[str, Callable[[date], int], Callable[[int], date]]]:
    """The units that can count these dates, each with the way there and back."""
    yield "days", date.toordinal, date.fromordinal
    for day in LAST_DAY, max(own.day for own in known):
        if all(_in_month(_month(own), day) == own for own in known):
            yield "months", _month, partial(_in_month, day=day)
            break
    # One week, or one day of each week, says nothing of weekends.
    weekdays, weeks = set(map(date.weekday, known)), set(map(_monday, known))
    if max(weekdays) < WORKING_WEEK and min(len(weekdays), len(weeks)) > 1:
        yield "working days", _working_day, _from_working_day


def _month(day: date) -> int:
    return 12 * day.year + day.month - 1


def _in_month(number: int, day: int) -> date:
    """A day past the end of the month is its last."""
    year, month = number // 12, number % 12 + 1
    return date(year, month, min(day, monthrange(year, month)[1]))


def _monday(day: date) -> int:
    return day.toordinal() - day.weekday()


def _working_day(day: date) -> int:
    return _monday(day) // WEEK * WORKING_WEEK + day.weekday()


def _from_working_day(number: int) -> date:
    return date.fromordinal(number // WORKING_WEEK * WEEK + number % WORKING_WEEK + 1)  # day 1 is a Monday
