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

# As a share of the rows. With more, as when a market closes at weekends, the rows are their own calendar.
MOST_ABSENT = 0.1
TURNED = ", turned to put the oldest first"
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
    "clock": r"(?:,?[ T](?P<hour>\d\d?)(?P<minutes>:\d\d(?::\d\d)?) ?(?P<half>[ap]m)?)?.*",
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
    """The tokens as they are, unless one of the `columns` holds dates in order."""
    length = len(tokens.codes)
    whole = (own for own in columns if isinstance(own, Collection) and len(own) == length)
    # Only quantities take gaps. A few values that recur may be symbols.
    are_symbols = options.bins or options.alphabet or len(tokens.values) <= FEW_VALUES
    if are_symbols or not _is_number(tokens.values[0]):
        return _turned(tokens) if is_newest_first(whole) else tokens
    if (slots := _best_slots(whole)) is None:
        return tokens
    if slots[0]:
        tokens, slots = _turned(tokens), slots[::-1]
    absent = 0 if _repeats(slots) else int(slots[-1]) + 1 - length
    if not 0 < absent <= MOST_ABSENT * length or not all(map(_is_number, tokens.values)):
        return tokens
    codes = np.full(length + absent, len(tokens.values), tokens.codes.dtype)
    codes[slots] = tokens.codes
    remark = f", {counted(absent, 'absent date')} taken as missing"
    return tokens._replace(values=[*tokens.values, None], codes=codes).remarking(remark)


def is_newest_first(columns: Iterable[Collection[Any]]) -> bool:
    """Whether the dates among these columns fall. If they begin by rising, the others are never read."""
    dated = [own for own in columns if len(own) > 1 and is_date(next(iter(own)))]
    starts = ([label for label, _ in islice(groupby(map(str, own)), 2)] for own in dated)
    may_fall = any(dates[0] > dates[-1] for start in starts for dates in _readings(start))
    slots = _best_slots(dated) if may_fall else None
    return slots is not None and bool(slots[0])


def is_date(label: object) -> bool:
    return any(form.fullmatch(str(label)) for form in (*_FORMS, *_COUNTS))


def _turned(tokens: Tokens) -> Tokens:
    return tokens._replace(codes=tokens.codes[::-1].copy()).remarking(TURNED)


def _is_number(value: object) -> bool:
    return is_missing(value) or number_of(value) is not None


def _best_slots(columns: Iterable[Collection[Any]]) -> Counts | None:
    """01/02/2020 has two readings. The right one leaves the fewest dates out.

    Dates that repeat come last, since they may be the months beside a column of days.
    """
    readings = (dates for own in columns for dates in _readings(own))
    return min(
        filter(np.any, map(_slots, readings)), key=lambda own: (_repeats(own), own.max()), default=None
    )


def _repeats(slots: Counts) -> bool:
    return not np.diff(slots).all()


def _readings(labels: Collection[Any]) -> Iterator[NDArray[np.datetime64]]:
    for form in _FORMS:
        texts = []
        for label in labels:
            if not (match := form.fullmatch(str(label))):
                break
            texts.append(_for_numpy(**match.groupdict("")))
        else:
            with suppress(ValueError):  # such as a 13th month
                yield np.array(texts, "datetime64[s]")
    for form, origin in _COUNTS.items():
        if all(form.fullmatch(str(label)) for label in labels):
            counts = np.array([int(str(label)) for label in labels], np.int64)
            if (abs(np.diff(counts)) <= 1).all():  # with any left out, they may be mere numbers
                yield (origin + counts).astype("datetime64[s]")


def _for_numpy(
    year: str, month: str, day: str = "", hour: str = "", minutes: str = "", half: str = ""
) -> str:
    if len(year) == 2:
        year = ("19" if year >= EARLIEST_SHORT_YEAR else "20") + year
    if half:
        hour = str(int(hour) % 12 + (12 if half.lower() == "pm" else 0))
    return f"{year}-{_MONTH_OF.get(month.lower(), month):0>2}-{day or 1:0>2}T{hour:0>2}{minutes}"


def _slots(dates: NDArray[np.datetime64]) -> Counts:
    """How many steps each date is after the oldest. All are zero if the dates are out of order."""
    seconds, months = dates.astype(np.int64), dates.astype("datetime64[M]").astype(np.int64)
    if (np.diff(seconds) < 0).any() and (np.diff(seconds) > 0).any():
        return np.zeros_like(seconds)
    for times in seconds - seconds.min(), months - months.min():
        if (step := abs(np.diff(times)).min()) and not (times % step).any():
            return np.asarray(times // step)
    return np.asarray(seconds - seconds.min())
