"""Values that stand beside dates, put in time: the oldest first, and with a gap for each absent date."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, product
from typing import Any

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.sequences.dates import YEAR, Dates, may_be_date, readings, text_of
from algoprob.sequences.numerals import is_missing, number_of
from algoprob.sequences.sequence import FEW_VALUES
from algoprob.sequences.tokens import Options, Tokens, counted

Named = tuple[Any, Any]  # a column's name, which is None if it has none, and its cells
Columns = list[tuple[str, Collection[Any]]]  # with the names in lower case

# As a share of the rows. With more, as when a market closes at weekends, the rows are their own calendar.
MOST_ABSENT = 0.1
TURNED, AS_GAPS = ", turned to put the oldest first", "taken as missing"
SAMPLED = 50  # rows, which are enough to show that dates rise

_NO_NAME = re.compile(r"none|\d*|index|unnamed: \d+")
_OF_NO_ORDER = re.compile("birth|born|dob|version")
_PIECES = {"year": YEAR, "quarter": "quarter|qtr"} | {name: name for name in ("month", "day", "time", "hour")}
_OF_TIME = re.compile("|".join(["dat[eu]", "period", *_PIECES.values()]))


def in_time(tokens: Tokens, columns: Iterable[Named], options: Options) -> Tokens:
    """The tokens as they are, unless the `columns` hold dates in order."""
    length = len(tokens.codes)
    whole = [(name, own) for name, own in columns if isinstance(own, Collection) and len(own) == length]
    # Only quantities take gaps. A few values that recur may be symbols.
    are_symbols = options.bins or options.alphabet or len(tokens.values) <= FEW_VALUES
    if are_symbols or not _is_number(tokens.values[0]):
        return _turned(tokens, oldest_first(whole))
    if (slots := _best_slots(of_time(whole))) is None:
        return tokens
    tokens = _turned(tokens, _order(slots))
    absent = 0 if _repeats(slots) else int(slots.max()) + 1 - length
    if not 0 < absent <= MOST_ABSENT * length or not all(map(_is_number, tokens.values)):
        return tokens
    codes = np.full(length + absent, len(tokens.values), tokens.codes.dtype)
    codes[np.sort(slots)] = tokens.codes
    remark = f", {counted(absent, 'absent date')} {AS_GAPS}"
    return tokens._replace(values=[*tokens.values, None], codes=codes).remarking(remark)


def oldest_first(columns: Iterable[Named]) -> Counts | None:
    """The rows in the order of time, if their dates fall."""
    dated = of_time(columns)
    sample: Columns = [(name, list(islice(own, 0, None, len(own) // SAMPLED + 1))) for name, own in dated]
    if (slots := _best_slots(sample)) is None or _order(slots) is not None:
        slots = _best_slots(dated)
    return None if slots is None else _order(slots)


def of_time(columns: Iterable[Named]) -> Columns:
    """Those that may say when their rows happened, by their names or their first cells."""
    named = ((str(name).strip().casefold(), own) for name, own in columns if len(own) > 1)
    return [
        ("" if _NO_NAME.fullmatch(name) else name, own)
        for name, own in named
        if (_piece(name) or may_be_date(next(iter(own)))) and not _OF_NO_ORDER.search(name)
    ]


def _piece(name: str) -> str | None:
    return next((piece for piece, names in _PIECES.items() if re.fullmatch(names, name)), None)


def _order(slots: Counts) -> Counts | None:
    """None if the rows are in order. Those of one date are turned with the rest."""
    return len(slots) - 1 - np.argsort(slots[::-1], kind="stable") if slots[0] > slots[-1] else None


def _turned(tokens: Tokens, order: Counts | None) -> Tokens:
    return tokens if order is None else tokens._replace(codes=tokens.codes[order]).remarking(TURNED)


def _is_number(value: object) -> bool:
    return is_missing(value) or number_of(value) is not None


def _best_slots(columns: Columns) -> Counts | None:
    """The finest dates, by preference of columns with a name such as `date`.

    01/02/2020 has two readings. The right one leaves the fewest dates out.
    """
    for is_preferred in True, False:
        group = [(name, own) for name, own in columns if bool(_OF_TIME.search(name)) == is_preferred]
        if found := [_slots(dates) for dates in _ordered(group) if (dates != dates[0]).any()]:
            return min(found, key=lambda slots: (_repeats(slots), slots.max()))
    return None


def _ordered(columns: Columns) -> Iterator[Dates]:
    single = [dates for name, own in columns for dates in readings(own, name)]
    yield from (ordered := list(filter(_is_in_order, single)))
    # The months may rise while the years fall.
    do_fall = any(dates[0] > dates[-1] for dates in ordered)
    yield from (dates for dates in _joined(columns, single) if do_fall or _is_in_order(dates))


def _joined(columns: Columns, single: list[Dates]) -> Iterator[Dates]:
    """Dates whose pieces have columns of their own."""
    pieces = {_piece(name): own for name, own in columns}
    days = single
    if "year" in pieces and (pieces.keys() & {"month", "quarter"}):
        if "month" in pieces:
            rest = [pieces[piece] for piece in ("month", "day") if piece in pieces]
        else:
            rest = [[f"Q{text_of(cell)[-1:]}" for cell in pieces["quarter"]]]
        days = list(
            readings(["-".join(map(text_of, row)) for row in zip(pieces["year"], *rest, strict=True)])
        )
        yield from days
    for piece, minutes in ("time", ""), ("hour", ":00"):
        if piece in pieces:
            clocks = readings([f"1970-01-01 {text_of(cell)}{minutes}" for cell in pieces[piece]])
            yield from (dates + (clock - np.datetime64(0, "us")) for clock, dates in product(clocks, days))


def _is_in_order(dates: Dates) -> bool:
    return bool((dates[1:] >= dates[:-1]).all() or (dates[1:] <= dates[:-1]).all())


def _repeats(slots: Counts) -> int:
    return int((np.diff(np.sort(slots)) == 0).sum())


def _slots(dates: Dates) -> Counts:
    """How many steps each date is after the oldest."""
    ticks, months = dates.astype(np.int64), dates.astype("datetime64[M]").astype(np.int64)
    for times in ticks - ticks.min(), months - months.min():
        if (step := np.diff(np.sort(times)).min()) and not (times % step).any():
            return np.asarray(times // step)
    return np.asarray(ticks - ticks.min())
