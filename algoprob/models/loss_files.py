"""Loss matrices as users give them: a row for each action, and a column named for each symbol."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

from algoprob.core.errors import InputError
from algoprob.models.losses import LossMatrix
from algoprob.sequences.columns import numbers_in, symbol_columns, table_in
from algoprob.sequences.numerals import quantity_of
from algoprob.sequences.table import Table
from algoprob.sequences.tokens import listed, shown, skipped

LossLike = LossMatrix | Path | str | Mapping[str, Mapping[Any, float] | Iterable[float]]


def read_losses(loss: LossLike, alphabet: Sequence[str]) -> LossMatrix:
    """From a file, {action: {symbol: loss}}, or {action: [losses in the alphabet's order]}."""
    if isinstance(loss, str | Path):
        with table_in(Path(loss)) as table:
            return _from_table(table, alphabet)
    if isinstance(loss, Mapping):
        loss = LossMatrix(loss, [_in_order(row, alphabet) for row in loss.values()])
    if not isinstance(loss, LossMatrix):
        raise InputError(f"losses are a file, a LossMatrix or a dict by action, not {type(loss).__name__}")
    if (width := loss.losses.shape[1]) != len(alphabet):
        raise InputError(f"the losses are for {width} symbols, but the alphabet is {listed(alphabet)}")
    return loss


def by_symbol(values: Mapping[Any, float], alphabet: Sequence[str]) -> list[float]:
    """The values in the alphabet's order."""
    names, numbers = list(map(str, values)), list(values.values())
    return [numbers[column] for column in _columns(names, names, alphabet)]


def _in_order(row: Any, alphabet: Sequence[str]) -> Any:
    return by_symbol(row, alphabet) if isinstance(row, Mapping) else row


def _columns(names: list[str], numeric: list[str], alphabet: Sequence[str]) -> list[int]:
    columns = symbol_columns(names, alphabet)
    used = {names[column] for column in columns.values()}
    if columns and (unknown := [name for name in numeric if name not in used]):
        raise InputError(
            f"{shown(unknown[0])} is not in the alphabet {listed(alphabet)}: "
            "remove it, or list every symbol in --alphabet"
        )
    if missing := [symbol for symbol in alphabet if symbol not in columns]:
        raise InputError(f"the symbol {shown(missing[0])} is not among the names {listed(names)}")
    return [columns[symbol] for symbol in alphabet]


def _from_table(table: Table, alphabet: Sequence[str]) -> LossMatrix:
    names, remark, rows = list(table.rows[0]), skipped(table.skipped), table.body()
    numeric = [any(quantity_of(cell) is not None for cell in cells) for cells in zip(*rows, strict=True)]
    if all(numeric) and len(symbol_columns(names, alphabet)) == len(names):
        raise InputError("the actions have no names: put them in a first column")
    # The actions are in the first column, unless that is a symbol's or an index, and another holds text.
    is_taken = symbol_columns(names[:1], alphabet) or not names[0]
    texts = (place for place, cell in enumerate(rows[0]) if cell and not numeric[place])
    place = next(texts, 0) if is_taken else 0
    names[place], actions = "", [row[place] for row in rows]
    if not symbol_columns(names, alphabet):
        raise InputError(
            f"the first row must name the symbols {listed(alphabet)}, not {listed(table.rows[0])}"
        )
    if "" in actions:
        raise InputError("each row must be an action with a name")
    columns = _columns(names, list(filter(None, compress(names, numeric))), alphabet)
    return LossMatrix(actions, numbers_in(rows, columns, may_be_large=True), remark and f"; losses{remark}")
