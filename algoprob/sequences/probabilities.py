"""Probabilities from a user's own model: a row for each symbol of the sequence, made before it was seen.

A row has a column for each symbol of the alphabet, or only the probability of the symbol that came.
"""

import re
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError
from algoprob.sequences import Sequence
from algoprob.sequences.chronology import TURNED, oldest_first
from algoprob.sequences.columns import numbers_in, symbol_columns, table_in
from algoprob.sequences.files import as_text
from algoprob.sequences.numerals import MISSING, quantity_of
from algoprob.sequences.table import Row, Table
from algoprob.sequences.tokens import counted, listed, skipped

ProbabilitiesLike = Path | str | ArrayLike

ROW_SUM_SLACK = 0.02  # how far from 1 a row may sum; it is then scaled
_PROBABILITY = re.compile(r"p|prob|probs|probability|probabilities", re.IGNORECASE)


def read_probabilities(given: ProbabilitiesLike, data: Sequence) -> tuple[Floats, str]:
    """A table or a vector, and a remark that says how it was read."""
    if isinstance(given, str | Path):
        with table_in(Path(given), "probability") as table:
            values, remark = _from_table(table, data)
            return _checked(values, data), remark + skipped(table.skipped)
    if (names := list(getattr(given, "columns", []))) != list(range(len(names))):  # a DataFrame with names
        values, remark = _from_table(Table(as_text(given)), data)
        return _checked(values, data), remark
    try:
        values = np.array(given, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("probabilities are a file, or an array with a row for each position") from None
    values = values[:, 0] if values.shape[1:] == (1,) else values
    return _checked(values, data), _remark(values.ndim == 1, named=False)


def _remark(is_single: bool, named: bool) -> str:
    if is_single:
        return "the probability of each symbol that came"
    return "a column for each symbol, " + ("by name" if named else "in the alphabet's order")


def _from_table(table: Table, data: Sequence) -> tuple[Floats, str]:
    """Dated rows are put in the order of time, as the sequence's are."""
    has_header = _has_header(table, data)
    rows = table.body(has_header)
    values, remark = _from_rows(table.rows[0], rows, has_header, data)
    order = oldest_first(table.columns(has_header))
    return (values, remark) if order is None else (values[order], remark + TURNED)


def _from_rows(names: Row, rows: list[Row], has_header: bool, data: Sequence) -> tuple[Floats, str]:
    found = symbol_columns(names, data.alphabet) if has_header else {}
    single = [place for place, name in enumerate(names) if _PROBABILITY.fullmatch(name)]
    if len(found) == len(data.alphabet):
        return numbers_in(rows, [found[symbol] for symbol in data.alphabet]), _remark(False, named=True)
    if len(found) == 1 and len(data.alphabet) == 2 and len(list(filter(None, names))) == 1:
        ((symbol, column),) = found.items()
        own = numbers_in(rows, [column])
        both = np.hstack([own, 1 - own] if symbol == data.alphabet[0] else [1 - own, own])
        return both, f"the probability of {symbol} at each position"
    if not found and (len(names) == 1 or len(single) == 1):
        return numbers_in(rows, single or [0])[:, 0], _remark(True, named=False)
    if has_header:
        raise InputError(
            f"the header must name each of the symbols {listed(data.alphabet)}, or one column 'probability' "
            f"for the symbol that came; it has {listed(names)}"
        )
    return numbers_in(rows, range(len(names))), _remark(False, named=False)


def _has_header(table: Table, data: Sequence) -> bool:
    first = table.rows[0]
    words = [cell for cell in first if quantity_of(cell) is None and cell.lower() not in MISSING]
    # Over {0, 1}, the header 0,1 is also a distribution, and pandas calls a column with no name 0.
    is_alphabet = sorted(filter(None, first)) == sorted(data.alphabet)
    if not words and (first == ("0",) or (is_alphabet and len(table.rows) == len(data))):
        raise InputError(
            f"the first row, {listed(first)}, may be a header or probabilities: put names above it"
        )
    return is_alphabet or (bool(words) and not any("." in cell for cell in set(first) - set(words)))


def _checked(values: Floats, data: Sequence) -> Floats:
    size = len(data.alphabet)
    if values.ndim not in (1, 2) or values.shape[1:] not in ((), (size,)):
        raise InputError(
            f"probabilities need one column, or one for each of the symbols {listed(data.alphabet)}; "
            f"these have the shape {values.shape}. Name the columns in a header, or give --alphabet"
        )
    if len(values) != len(data):
        raise InputError(
            f"there are {counted(len(values), 'row')} of probabilities for {counted(len(data), 'symbol')}: "
            "row t predicts symbol t, from the first symbol to the last"
        )
    table = values.reshape(len(data), -1)
    if values.ndim == 2 and (abs(table.sum(axis=1) / 100 - 1) <= ROW_SUM_SLACK).all():
        table = table / 100
    if len(outside := np.argwhere(~((table >= 0) & (table <= 1)))):
        row, column = outside[0]
        raise InputError(
            f"position {row + 1:,} has {table[row, column]:g}, which is not a probability: "
            "give no logits or logarithms, and write 25% or 0.25 for 25 or 0,25"
        )
    if values.ndim == 1:
        return values
    sums = table.sum(axis=1, keepdims=True)
    if len(wrong := np.flatnonzero(abs(sums - 1) > ROW_SUM_SLACK)):
        raise InputError(
            f"the probabilities for position {wrong[0] + 1:,} sum to {sums[wrong[0], 0]:g}, not 1"
        )
    return np.asarray(table / sums)
