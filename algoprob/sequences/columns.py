"""Users' files that hold a table of numbers, with columns that are named by symbol."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError
from algoprob.sequences.files import as_text, load
from algoprob.sequences.numerals import THOUSANDS, grouped_among, quantity_of
from algoprob.sequences.table import Row, Table
from algoprob.sequences.tokens import shown

_LABELLED = re.compile(r"(?:probability|prob|pr|p|loss|cost)[ _(\[=]*(.+?)[)\]]?", re.IGNORECASE)


@contextmanager
def table_in(path: Path, name: str | int | None = None) -> Iterator[Table]:
    """The table in a file. Any complaint in the block starts with the file's name."""
    content = load(path, name)
    try:
        yield Table(as_text(content), name)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def numbers_in(rows: list[Row], places: Sequence[int], may_be_large: bool = False) -> Floats:
    """These columns as numbers. Where they `may_be_large`, 1,000 has two readings."""
    cells = [row[place] for row in rows for place in places]
    doubtful = grouped_among(cells) if may_be_large else None
    with suppress(ValueError):  # the usual case, at the speed of the built-in parser
        if not doubtful and np.isfinite(values := np.array(list(map(float, cells)))).all():
            return values.reshape(len(rows), -1)
    numbers = list(map(quantity_of, cells))
    for index, (cell, number) in enumerate(zip(cells, numbers, strict=True)):
        if number is None or cell == doubtful:
            where = f"data row {index // len(places) + 1:,}, column {places[index % len(places)] + 1}"
            fault = f": {shown(cell)} {'is not a number' if number is None else THOUSANDS}"
            raise InputError(where + (fault if cell else " is empty"))
    return np.array(numbers).reshape(len(rows), -1)


def symbol_columns(names: Sequence[str], alphabet: Sequence[str]) -> dict[str, int]:
    """The column of each symbol that has one: `rain`, `Rain`, `p(rain)` or `loss_rain`."""
    exact = {symbol: symbol for symbol in alphabet}
    caseless = {symbol.casefold(): symbol for symbol in alphabet}
    known = (caseless if len(caseless) == len(exact) else {}) | exact
    columns: dict[str, int] = {}
    for column, name in enumerate(names):
        spellings = [name, labelled[1]] if (labelled := _LABELLED.fullmatch(name)) else [name]
        found = [known[key] for text in spellings for key in (text, text.casefold()) if key in known]
        if found and columns.setdefault(found[0], column) != column:
            raise InputError(f"more than one column is for the symbol {shown(found[0])}")
    return columns
