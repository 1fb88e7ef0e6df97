"""The dates that a column of labels may stand for."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.sequences.numerals import name_of

Dates = NDArray[np.datetime64]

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
    "clock": (
        r"(?:,?[ T](?P<hour>\d\d?)(?P<minutes>:\d\d(?::\d\d(?:\.\d{1,6})?)?)\d* ?(?P<half>[ap]m)?"
        r"(?P<zone>[+-]\d\d:?\d\d)?)?.*"
    ),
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


class _Count(NamedTuple):
    """Bare numbers that may be dates."""

    form: re.Pattern[str]
    origin: np.datetime64  # what 0 stands for, in the unit of a step
    names: str  # a word in the name of a column that holds such dates


YEAR = r"year|\byr\b|jahr|año|ann[éo]e?"
_COUNTS = [
    _Count(re.compile(r"(1[6-9]|20)\d\d"), np.datetime64("0000"), f"{YEAR}|date|period"),
    _Count(re.compile(r"[345]\d{4}"), np.datetime64("1899-12-30"), "date|day"),  # a spreadsheet's
    _Count(re.compile(r"\d{9,10}"), np.datetime64(0, "s"), "date|(date)?time(stamp)?"),
    _Count(re.compile(r"-?\d{11,13}"), np.datetime64(0, "ms"), "date|(date)?time(stamp)?"),
]


def text_of(label: object) -> str:
    """A table of floats has 2024.0 for the year."""
    return name_of(label).removesuffix(".0")


def may_be_date(label: object) -> bool:
    return any(form.fullmatch(text_of(label)) for form in (*_FORMS, *(count.form for count in _COUNTS)))


def readings(labels: Collection[Any], name: str = "") -> Iterator[Dates]:
    """One for each form that fits all labels.

    Bare numbers may be ids or scores. They need a name that says otherwise, or none and steps of one.
    """
    for form in _FORMS:
        with suppress(ValueError):  # such as a 13th month
            yield _in_form(labels, form)
    for count in _COUNTS:
        is_named = re.search(f"(?<![a-z])({count.names})(?![a-z])", name)  # not `candidate`
        if (is_named or not name) and all(map(count.form.fullmatch, map(text_of, labels))):
            steps = np.array([int(text_of(label)) for label in labels], np.int64)
            if is_named or (abs(np.diff(steps)) == 1).all():
                yield (count.origin + steps).astype("datetime64[us]")


def _in_form(labels: Collection[Any], form: re.Pattern[str]) -> Dates:
    texts, zones = [], []
    for label in labels:
        if not (match := form.fullmatch(text_of(label))):
            raise ValueError(label)
        parts = match.groupdict("")
        zones.append(parts.pop("zone", ""))
        texts.append(_for_numpy(**parts))
    local = np.array(texts, "datetime64[us]")
    # When the clocks change, days keep their step in local time, and hours in UTC.
    if len(set(zones)) > 1 and np.ptp(local - local.astype("datetime64[D]")):
        local -= np.array(list(map(_minutes_ahead, zones)), "timedelta64[m]")
    return local


def _minutes_ahead(zone: str) -> int:
    return int(zone[:3]) * 60 + int(zone[0] + zone[-2:]) if zone else 0


def _for_numpy(
    year: str, month: str, day: str = "", hour: str = "", minutes: str = "", half: str = ""
) -> str:
    if len(year) == 2:
        year = ("19" if year >= EARLIEST_SHORT_YEAR else "20") + year
    if half:
        hour = str(int(hour) % 12 + (12 if half.lower() == "pm" else 0))
    return f"{year}-{_MONTH_OF.get(month.lower(), month):0>2}-{day or 1:0>2}T{hour:0>2}{minutes}"
