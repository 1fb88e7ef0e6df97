"""Rows as CSV, with plain values in the cells and users' text kept as text."""

import csv
import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from algoprob.core.saving import inert_cell
from algoprob.sequences.numerals import is_missing

_SIGNED = re.compile(r"[-+][0-9]+(\.[0-9]+)?")  # a code such as -1 is no formula
_NAN = re.compile(r"(?<=[\[ ])nan(?=[,\]])")  # as an item of a list


def as_csv(columns: Mapping[str, Any]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows(map(_cell, row) for row in zip(*columns.values(), strict=True))
    return text.getvalue()


def plain(value: object) -> object:
    """A number, a text or None, in place of such values as a DataFrame's dates and its NA."""
    if isinstance(value, str | int | float | np.number):
        return value if value == value else None  # NaN
    return None if is_missing(value) else str(value)


def _cell(value: object) -> object:
    if isinstance(value, np.ndarray | list):
        return _NAN.sub("null", str(value if isinstance(value, list) else value.tolist()))
    if isinstance(value := plain(value), str):
        return value if _SIGNED.fullmatch(value) else inert_cell(value)
    return value
