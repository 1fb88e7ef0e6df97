"""Numbers that stand beside dates, put in time: the oldest first, and with a gap for each absent date."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts
from algoprob.sequences.numerals import is_missing, number_of
from algoprob.sequences.sequence import FEW_VALUES
from algoprob.sequences.tokens import Options, Tokens, counted

# As a share of the rows. With more, as when a market closes at weekends, the rows are their own calendar.
MOST_ABSENT = 0.1

YEAR = re.compile(r"\d{4}")  # a cell without one is no date
_CLOCK = r"([ T]\d\d:\d\d(?::\d\d)?)?.*"
# A way to write a date, and how to rewrite it for numpy.
_FORMS = [
    (re.compile(rf"(\d{{4}}-\d\d(?:-\d\d)?){_CLOCK}"), "{0}{1}"),
    (re.compile(rf"(\d{{4}})[./](\d\d?)[./](\d\d?){_CLOCK}"), "{0}-{1:0>2}-{2:0>2}{3}"),
    (re.compile(rf"(\d\d?)[./](\d\d?)[./](\d{{4}}){_CLOCK}"), "{2}-{1:0>2}-{0:0>2}{3}"),
    (re.compile(rf"(\d\d?)/(\d\d?)/(\d{{4}}){_CLOCK}"), "{2}-{0:0>2}-{1:0>2}{3}"),
]


def in_time(tokens: Tokens, columns: Iterable[Any], options: Options) -> Tokens:
    """The tokens as they are, unless they are numbers and one of the `columns` holds dates in order."""
    if options.bins or options.alphabet or len(tokens.codes) < 2:
        return tokens
    if not _is_number(tokens.values[0]):  # spares a long column of words the reading of its dates
        return tokens
    whole = (own for own in columns if isinstance(own, Collection) and len(own) == len(tokens.codes))
    dates = (reading for own in whole for reading in _readings(own))
    # 01/02/2020 has two readings. The right one leaves the fewest dates out.
    slots = min(filter(np.any, map(_slots, dates)), key=np.max, default=None)
    if slots is None or not all(map(_is_number, tokens.values)):
        return tokens
    if slots[0]:
        tokens = tokens._replace(codes=tokens.codes[::-1].copy()).remarking(
            ", turned to put the oldest first"
        )
        slots = slots[::-1]
    absent = int(slots[-1]) + 1 - len(slots)
    # A few values that recur may be symbols, which take no gaps.
    if not 0 < absent <= MOST_ABSENT * len(slots) or len(tokens.values) <= FEW_VALUES:
        return tokens
    codes = np.full(len(slots) + absent, len(tokens.values), tokens.codes.dtype)
    codes[slots] = tokens.codes
    remark = f", {counted(absent, 'absent date')} taken as missing"
    return tokens._replace(values=[*tokens.values, None], codes=codes).remarking(remark)


def _is_number(value: object) -> bool:
    return is_missing(value) or number_of(value) is not None


def _readings(labels: Collection[Any]) -> Iterator[NDArray[np.datetime64]]:
    for form, rewriting in _FORMS:
        texts = []
        for label in labels:
            if not (match := form.fullmatch(str(label))):
                break
            texts.append(rewriting.format(*match.groups("")))
        else:
            with suppress(ValueError):  # such as a 13th month
                yield np.array(texts, "datetime64[s]")


def _slots(dates: NDArray[np.datetime64]) -> Counts:
    """How many steps each date is after the oldest. All are zero if the dates are out of order."""
    seconds, months = dates.astype(np.int64), dates.astype("datetime64[M]").astype(np.int64)
    if abs(np.sign(np.diff(seconds)).sum()) < len(dates) - 1:
        return np.zeros_like(seconds)
    for times in seconds - seconds.min(), months - months.min():
        if (step := abs(np.diff(times)).min()) and not (times % step).any():
            return np.asarray(times // step)
    return np.asarray(seconds - seconds.min())
