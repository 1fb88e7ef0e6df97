"""Output tables from files: ours, the shipped ones, and plain lists of outputs with their counts."""

import functools
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algoprob.core.errors import InputError
from algoprob.sequences.numerals import THOUSANDS, grouped_among
from algoprob.tables.formats import Columns, TableKind, read_table
from algoprob.tables.table import OutputTable, separator_of

SHIPPED_TABLES = {2: "d5", 4: "d4x4", 5: "d4x5", 6: "d4x6", 9: "d4x9"}  # by the size of the alphabet
SIX_STATES, PICTURE_TABLE = "d6", "d5-2d"
SHIPPED_NAMES = (*SHIPPED_TABLES.values(), SIX_STATES, PICTURE_TABLE)
MOST_TURING_SYMBOLS = 10
ROUNDING_ERROR = 1e-9  # by which a sum of floats may pass 1


def load_table(source: str | Path | OutputTable) -> OutputTable:
    """A table of outputs.

    Parameters
    ----------
    source
        A shipped table's name, or a CSV, JSON or Parquet file with the columns `output` and `count`.

    Examples
    --------
    >>> round(load_table("d5")["0101"].bits, 2)
    8.26
    """
    if isinstance(source, OutputTable):
        return source
    if not isinstance(source, str | Path):
        raise InputError(f"a table is a name or a file, not {source!r}")
    if str(source) in SHIPPED_NAMES:
        return _shipped(str(source))
    if not os.path.exists(source):
        raise InputError(f"no table or file is called {str(source)!r}; try {', '.join(SHIPPED_NAMES)}")
    return _from_file(Path(source))


def shipped_name(alphabet_size: int) -> str:
    """Of the table with the fewest symbols that has enough."""
    if sizes := [size for size in SHIPPED_TABLES if size >= alphabet_size]:
        return SHIPPED_TABLES[min(sizes)]
    if alphabet_size <= MOST_TURING_SYMBOLS:
        machine = f"rado --set states=4 --set symbols={alphabet_size} --length 8 --classes --sample 100000"
    else:
        machine = f"echo --alphabet-size {alphabet_size} --length 3"
    raise InputError(
        f"no table is shipped for {alphabet_size:,} symbols: make one with "
        f"`algoprob enumerate --machine {machine} --out table.csv`, and give --table table.csv"
    )


@functools.cache
def _shipped(name: str) -> OutputTable:
    return _from_file(Path(str(files("algoprob.programs"))) / f"{name}.json.gz")


def _from_file(path: Path) -> OutputTable:
    about, columns, skipped = read_table(path)
    if about and about.content == "programs":
        raise InputError(f"{path} lists programs, not outputs: make it without --by program")
    if about and about.rows == 0 and not columns:
        columns = {"output": [], "count": []}
    if not {"output", "count"} <= set(columns):
        raise InputError(f"{path} must have the columns output and count, but has {list(columns)[:8]}")
    outputs = _outputs(columns["output"], path)
    if about and about.rows != len(outputs):
        raise InputError(f"{path} has {len(outputs):,} rows, but the note made with it says {about.rows}")
    if not about:
        _require_plain(outputs, columns["count"], path)
    counts = _numbers(columns, "count", path)
    given = "probability" in columns
    total = about.total if about and about.total else counts.sum(dtype=float)
    probabilities = _numbers(columns, "probability", path) * 1.0 if given else counts / total
    if (probabilities > 1 + ROUNDING_ERROR).any():
        raise InputError(f"{path} has the probability {probabilities.max()}, which is above 1")
    kind: TableKind = (
        about.kind if about else "exact" if counts.dtype == np.int64 and not given else "estimate"
    )
    alphabet = about.alphabet if about else _inferred(outputs)
    if strange := _symbols(outputs, separator_of(alphabet)) - {*alphabet, "/"}:
        raise InputError(f"{path} has the symbol {min(strange)!r}, which is not in its alphabet")
    programs = list(columns["program"]) if "program" in columns else None
    errors = _numbers(columns, "standard_error", path) * 1.0 if "standard_error" in columns else None
    return OutputTable(alphabet, outputs, counts, probabilities, kind, programs, errors, about, skipped)


def _require_plain(outputs: list[str], counts: Sequence[Any], path: Path) -> None:
    """What spreadsheets add to a table would otherwise pass for data."""
    if not outputs:
        raise InputError(f"{path} has no rows")
    if outputs[-1].lower().strip(":") in ("total", "totals", "grand total", "sum"):
        raise InputError(f"{path} ends with the row {outputs[-1]!r}, which is not an output: remove it")
    if doubtful := grouped_among([cell for cell in counts if isinstance(cell, str)], measured=False):
        raise InputError(f"{path}: the count {doubtful} {THOUSANDS}")


def _outputs(cells: Sequence[Any], path: Path) -> list[str]:
    if set(map(type, cells)) - {str}:
        raise InputError(f"{path}: outputs must be text, since numbers lose their leading zeros")
    if len(set(cells)) < len(cells):
        twice = Counter(cells).most_common(1)[0][0]
        raise InputError(f"{path} has the output {twice!r} twice; did a spreadsheet drop leading zeros?")
    return list(cells)


def _numbers(columns: Columns, name: str, path: Path) -> NDArray[Any]:
    """Whole numbers where all are. Only a standard error may be 0."""
    cells = columns[name]
    kinds = set(map(type, cells))  # cells that are numbers already need no parsing
    if kinds <= {int, str}:
        with suppress(ValueError, OverflowError):
            whole = np.fromiter(map(int, cells) if str in kinds else cells, np.int64)
            if (whole > 0).all():
                return whole
    numbers = np.fromiter(cells if kinds == {float} else map(_number, cells), float)
    valid = np.isfinite(numbers) & (numbers >= 0 if name == "standard_error" else numbers > 0)
    if not valid.all():
        row = int(valid.argmin())
        raise InputError(
            f"{path}: the {name} of {columns['output'][row]!r} must be a positive number, "
            f"written as 1200 or 0.5, not {cells[row]!r}"
        )
    return numbers


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except (ValueError, TypeError, OverflowError):
        return np.nan


def _symbols(outputs: list[str], separator: str) -> set[str]:
    text = separator.join(outputs)
    return set(text.split(separator) if separator else text) - {""}


def _is_picture(output: str) -> bool:
    widths = set(map(len, output.split("/")))
    return len(widths) == 1 and 0 not in widths


def _inferred(outputs: list[str]) -> tuple[str, ...]:
    """The symbols in order. Outputs with spaces in them lose these if every symbol is one character."""
    symbols = _symbols(outputs, "")
    if " " in symbols:
        symbols = _symbols(outputs, " ")
        if max(map(len, symbols), default=0) == 1:
            outputs[:] = [output.replace(" ", "") for output in outputs]
    if all(map(_is_picture, outputs)) and any("/" in output for output in outputs):
        symbols.remove("/")
    symbols |= {"0", "1"} if symbols <= {"0", "1"} else set()
    return tuple(sorted(symbols, key=lambda symbol: (len(symbol) * symbol.isdecimal(), symbol)))
