"""Values that stand beside dates, put in time: the oldest first, and with a gap for each absent date."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import groupby, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts
from algoprob.sequences.numerals import is_missing, number_of
from algoprob.sequences.sequence import FEW_VALUES
from algoprob.sequences.tokens import Options, Tokens, counted

Column = Collection[Any]
Dates = NDArray[np.datetime64]

# As a share of the rows. With more, as when a market closes at weekends, the rows are their own calendar.
MOST_ABSENT = 0.1
TURNED, AS_GAPS = ", turned to put the oldest first", "taken as missing"
# The module `calendar` would give those of the locale.
MONTHS = "January February March April May June July August September October November December"
EARLIEST_SHORT_YEAR = "69"  # 69 is 1969 and 68 is 2068, as in POSIX

_MONTH_OF = {name[:3].lower(): number for number, name in enumerate(MONTHS.split(), 1)}
_MONTH_OF |= {"q1": 1, "q2": 4, "q3": 7, "q4": 10}  # a quarter counts as its first month
_PARTS = {
    "year": r"(?P<year>\d{4})(?!\d)",
    "any_year": r"(?P<year>\d{4}|\d\d)(?!\d)",
    "month": r"(?P<month>\d\d?)(?!\d)",
    "name": rf"(?P<month>{'|'.join(_MONTH_OF)})[a-z]*\.?",
    "day": r"(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th)?",
    "weekday": r"(?:[a-z]+,? )?",
    "clock": r"(?:,?[ T](?P<hour>\d\d?)(?P<minutes>:\d\d(?::\d\d(?:\.\d{1,6})?)?) ?(?P<half>[ap]m)?)?.*",
}
_FORMS = [
    re.compile(form.format(**_PARTS), re.IGNORECASE)
    for form in (
        "{year}[-./]{month}[-./]{day}{clock}",  # 2024-01-31
        "{year}[-/M]{month}",  # 2024-01
        "{year}[-/ ]?{name}(?:[-/ ]{day}{clock})?",  # 2024 Jan 31, 2024Q1
        "{day}[-./]{month}[-./]{any_year}{clock}",  # 31.01.2024
        "{month}[-/]{day}[-/]{any_year}{clock}",  # 1/31/24
        "{month}[-/]{year}",  # 01/2024
        "{weekday}{day}[-/. ]*{name}[-/, ]*{any_year}{clock}",  # Wed, 31 Jan 2024, 31-Jan-24
        "{weekday}{name} {day},? {year}{clock}",  # January 31, 2024
        "{name},? {year}",  # Jan 2024, but not Jan 24, which may be a day
        "{name}[-/]{any_year}",  # Jan-24
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",  # 20240131
    )
]
# Years, and a spreadsheet's serial days from 1982 to 2064: each with the date that 0 stands for.
_COUNTS = {
    re.compile(r"(1[6-9]|20)\d\d"): np.datetime64("0000"),
    re.compile(r"[345]\d{4}"): np.datetime64("1899-12-30"),
}


def in_time(tokens: Tokens, columns: Iterable[Any], options: Options) -> Tokens:
    """The tokens as they are, unless the `columns` hold dates in order."""
    length = len(tokens.codes)
    whole = [own for own in columns if isinstance(own, Collection) and len(own) == length]
    # Only quantities take gaps. A few values that recur may be symbols.
    are_symbols = options.bins or options.alphabet or len(tokens.values) <= FEW_VALUES
    if are_symbols or not _is_number(tokens.values[0]):
        return _turned(tokens, oldest_first(whole))
    if (slots := _best_slots(whole)) is None:
        return tokens
    tokens = _turned(tokens, _order(slots))
    absent = 0 if _repeats(slots) else _absent(slots)
    if not 0 < absent <= MOST_ABSENT * length or not all(map(_is_number, tokens.values)):
        return tokens
    codes = np.full(length + absent, len(tokens.values), tokens.codes.dtype)
    codes[np.sort(slots)] = tokens.codes
    remark = f", {counted(absent, 'absent date')} {AS_GAPS}"
    return tokens._replace(values=[*tokens.values, None], codes=codes).remarking(remark)


def oldest_first(columns: list[Column]) -> Counts | None:
    """The rows in the order of time, if their dates fall. If the first two rise, no more are read."""
    starts = ([label for label, _ in islice(groupby(map(str, own)), 2)] for own in _dated(columns))
    readings = (dates for start in starts for dates in (*_readings(start), *_counts(start)))
    slots = _best_slots(columns) if any(dates[0] >= dates[-1] for dates in readings) else None
    return None if slots is None else _order(slots)


def is_date(label: object) -> bool:
    return any(form.fullmatch(str(label)) for form in (*_FORMS, *_COUNTS))


def _dated(columns: list[Column]) -> list[Column]:
    return [own for own in columns if len(own) > 1 and is_date(next(iter(own)))]


def _order(slots: Counts) -> Counts | None:
    """None if the rows are in order. Those of one date are turned with the rest."""
    return len(slots) - 1 - np.argsort(slots[::-1], kind="stable") if slots[0] > slots[-1] else None


def _turned(tokens: Tokens, order: Counts | None) -> Tokens:
    return tokens if order is None else tokens._replace(codes=tokens.codes[order]).remarking(TURNED)


def _is_number(value: object) -> bool:
    return is_missing(value) or number_of(value) is not None


def _best_slots(columns: list[Column]) -> Counts | None:
    """01/02/2020 has two readings. The right one leaves the fewest dates out.

    Dates that repeat come last, since they may be the months beside a column of days. Bare numbers
    count only where there are no other dates, since they may be ids.
    """
    dated = _dated(columns)
    found = [slots for own in dated for slots in map(_slots, _readings(own)) if slots.any()]
    if all(map(_repeats, found)):
        found += [slots for own in dated for slots in _completed(own, columns)]
    found = found or [slots for own in dated for slots in map(_slots, _counts(own)) if slots.any()]
    return min(found, key=lambda own: (_repeats(own), own.max()), default=None)


def _completed(coarse: Column, columns: list[Column]) -> Iterator[Counts]:
    """The slots of years with the months beside them, or of days with their times.

    The months may rise while the years fall.
    """
    are_years = len(str(next(iter(coarse)))) == len("2024")
    fines = [own for own in columns if own is not coarse and (are_years or ":" in str(next(iter(own))))]
    for dates in (own for fine in fines for own in _readings(coarse, fine, joint="-" if are_years else " ")):
        runs = np.array([run for run, (_, same) in enumerate(groupby(map(str, coarse))) for _ in same])
        rows = np.arange(len(runs))
        for order in rows, rows[::-1], np.argsort(-runs, kind="stable"):
            if (np.diff(dates[order]) > np.timedelta64(0, "s")).all():
                slots = _slots(dates[order])[np.argsort(order)]
                # Years and months may be mere numbers, unless the months run on over a year's end.
                if not are_years or (0 < runs[-1] < rows[-1] and _absent(slots) <= MOST_ABSENT * len(rows)):
                    yield slots


def _repeats(slots: Counts) -> bool:
    return not np.diff(slots).all()


def _absent(slots: Counts) -> int:
    return int(slots.max()) + 1 - len(slots)


def _readings(*parts: Column, joint: str = "") -> Iterator[Dates]:
    """The dates in each form that fits all rows. A row's parts are joined."""
    for form in _FORMS:
        texts = []
        for row in zip(*parts, strict=True):
            if not (match := form.fullmatch(joint.join(map(str, row)))):
                break
            texts.append(_for_numpy(**match.groupdict("")))
        else:
            with suppress(ValueError):  # such as a 13th month
                yield np.array(texts, "datetime64[us]")


def _counts(labels: Column) -> Iterator[Dates]:
    for form, origin in _COUNTS.items():
        if all(form.fullmatch(str(label)) for label in labels):
            counts = np.array([int(str(label)) for label in labels], np.int64)
            if (abs(np.diff(counts)) == 1).all():  # with any left out or repeated, they may be mere numbers
                yield (origin + counts).astype("datetime64[us]")


def _for_numpy(
    year: str, month: str, day: str = "", hour: str = "", minutes: str = "", half: str = ""
) -> str:
    if len(year) == 2:
        year = ("19" if year >= EARLIEST_SHORT_YEAR else "20") + year
    if half:
        hour = str(int(hour) % 12 + (12 if half.lower() == "pm" else 0))
    return f"{year}-{_MONTH_OF.get(month.lower(), month):0>2}-{day or 1:0>2}T{hour:0>2}{minutes}"


def _slots(dates: Dates) -> Counts:
    """How many steps each date is after the oldest. All are zero if the dates are out of order."""
    ticks, months = dates.astype(np.int64), dates.astype("datetime64[M]").astype(np.int64)
    if (np.diff(ticks) < 0).any() and (np.diff(ticks) > 0).any():
        return np.zeros_like(ticks)
    for times in ticks - ticks.min(), months - months.min():
        if (step := abs(np.diff(times)).min()) and not (times % step).any():
            return np.asarray(times // step)
    return np.asarray(ticks - ticks.min())
