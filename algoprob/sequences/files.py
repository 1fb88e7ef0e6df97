"""The content of a file, by its suffix and within a size limit."""

import csv
import gzip
import io
import json
import re
import sys
import tomllib
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from itertools import chain, zip_longest
from pathlib import Path
from typing import IO, Any

import numpy as np

from algoprob.core.errors import InputError
from algoprob.sequences.chronology import Named
from algoprob.sequences.dates import may_be_date

File = Path | IO[Any]  # Path("-") is standard input

MAX_FILE_BYTES = 2**28
NO_GRAPHS = "a graph is not a sequence: its measure is `complexity --method bdm --graph`, or `bdm` in Python"
GRAPH_SUFFIXES = (".adjlist", ".edgelist", ".edges", ".gexf", ".gml", ".graphml")
IMAGE_SUFFIXES = (".bmp", ".gif", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")

_FENCED = re.compile(r"\s*```[a-z]* *\r?\n(.*\n) *```\s*", re.DOTALL)


class Column(str):
    """The CSV text of a sheet's only column. Each line is a whole cell, never a piece of a wrapped run."""


class Labelled(list[Any]):
    """A column that JSON holds by row. Its `row_keys` may be dates."""

    def __init__(self, row_keys: Collection[Any], cells: Iterable[Any]) -> None:
        super().__init__(cells)
        self.row_keys = row_keys


def row_labels(table: Any) -> list[Named]:
    """The levels of pandas' index or the keys of JSON, if a table or a column has them. They may be dates."""
    first = next(iter(table.values()), None) if isinstance(table, dict) else table
    if isinstance(first, Labelled):
        return [(None, _labels(first.row_keys))]
    index: Any = getattr(first, "index", None)
    return [(name, index.get_level_values(level)) for level, name in enumerate(getattr(index, "names", ()))]


def is_file(source: object) -> bool:
    return isinstance(source, Path) or hasattr(source, "read")


def file_name(file: File) -> str:
    name = str(file if isinstance(file, Path) else getattr(file, "name", "the file"))
    return "standard input" if name == "-" else name


def suffix_of(source: Any) -> str:
    """A file's suffix in lower case, without any `.gz`. What is no file has none."""
    return Path(file_name(source).lower().removesuffix(".gz")).suffix if is_file(source) else ""


def read_bytes(file: File, unzip: bool = False, limit: int | None = None) -> bytes:
    limit = limit or MAX_FILE_BYTES
    try:
        with ExitStack() as stack:
            opened: Any = file
            if isinstance(file, Path):
                opened = sys.stdin.buffer if str(file) == "-" else stack.enter_context(file.open("rb"))
            if unzip and not isinstance(opened, gzip.GzipFile | io.TextIOBase):
                opened = gzip.GzipFile(fileobj=opened)
            content = opened.read(limit + 1)
            data: bytes = content.encode() if isinstance(content, str) else content
    except IsADirectoryError:
        raise InputError(f"{file} is a folder, not a file") from None
    except Exception as error:  # of the system, of gzip and zlib, or of the user's own file object
        raise InputError(f"cannot read {file_name(file)}: {getattr(error, 'strerror', 0) or error}") from None
    if len(data) > limit:
        raise InputError(f"{file_name(file)} is larger than the limit of {limit >> 20:,} MiB")
    return data


def unpacked(file: File) -> bytes:
    return read_bytes(file, unzip=file_name(file).lower().endswith(".gz"))


def read_text(file: File) -> str:
    return decoded(read_bytes(file), file)


def decoded(data: bytes, file: File) -> str:
    return checked_text(data.decode(errors="surrogateescape"), file_name(file))


def checked_text(text: str, name: str = "the input") -> str:
    """The text without a byte-order mark, or the Markdown fences that came along when it was pasted."""
    if "\0" in text or (not text.isascii() and re.search("[\ud800-\udfff]", text)):
        raise InputError(f"{name} is not UTF-8 text: save it as UTF-8, or use --bytes to read raw bytes")
    text = text.removeprefix("\ufeff")
    return fenced[1] if (fenced := _FENCED.fullmatch(text)) else text


def load(file: File, column: str | int | None) -> Any:
    """An array from `.npy`, a value from JSON, CSV text from `.xlsx`, and otherwise the file's text."""
    suffix = suffix_of(file)
    if suffix in GRAPH_SUFFIXES:
        raise InputError(f"{file_name(file)}: {NO_GRAPHS}")
    if suffix in IMAGE_SUFFIXES:
        raise InputError(
            f"{file_name(file)}: a picture is not a sequence: its measure is `complexity --method bdm`, "
            "or `bdm` in Python; --bytes reads the file as it is stored"
        )
    data = unpacked(file)
    try:
        if suffix == ".npy":
            return np.load(io.BytesIO(data), allow_pickle=False)
        if suffix == ".json":
            return _flattened(json.loads(data, parse_int=str))  # int() refuses thousands of digits
        if suffix == ".jsonl":
            return _flattened([json.loads(line, parse_int=str) for line in data.splitlines() if line.strip()])
        if suffix == ".xlsx":
            rows = _sheet(data, "" if column is None else str(column).casefold())
            is_column = max(map(len, rows)) == 1 and sum(map(len, rows)) > 1
            return Column(as_text(rows)) if is_column else as_text(rows)
    except Exception as error:  # a damaged workbook alone raises a dozen kinds
        raise InputError(f"cannot read {file_name(file)} as {suffix}: {error}") from None
    return decoded(data, file)


def _flattened(value: Any) -> Any:
    """A table as a dict of lists, however JSON holds it: by record, by row, or by column."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        for number, record in enumerate(value, 1):
            if not isinstance(record, dict):
                raise InputError(f"record {number:,} is not an object, as the first is")
        return {name: [record.get(name) for record in value] for name in dict.fromkeys(chain(*value))}
    if not isinstance(value, dict):
        return value
    if value.keys() == {"schema", "data"}:  # pandas' layout "table"
        return _flattened(value["data"])
    if value.keys() - {"index"} == {"columns", "data"}:  # and "split"
        columns = zip(value["columns"], zip(*value["data"], strict=True), strict=True)
        return {str(name): Labelled(value.get("index", ()), cells) for name, cells in columns}
    if _are_rows(value):
        rows = _by_row(value)
        if not any(isinstance(row, dict | list) for row in rows):
            return rows
        if all(isinstance(row, dict) and not _are_rows(row) for row in rows):
            return {name: Labelled(rows.row_keys, cells) for name, cells in _flattened(rows).items()}
    return {name: _by_row(one) if isinstance(one, dict) else one for name, one in value.items()}


def _are_rows(keyed: dict[str, Any]) -> bool:
    """Whether the keys are the rows' numbers or dates."""
    return set(keyed) == set(map(str, range(len(keyed)))) or all(map(may_be_date, _labels(keyed)))


def _labels(keys: Collection[Any]) -> list[str]:
    """pandas writes a date as milliseconds since 1970."""
    if all(re.fullmatch(r"-?\d{5,10}000|0", str(key)) for key in keys):
        return [str(np.datetime64(int(key), "ms")) for key in keys]
    return list(map(str, keys))


def _by_row(cells: dict[str, Any]) -> Labelled:
    numbers = list(map(str, range(len(cells))))
    keys = numbers if list(cells) == sorted(numbers) else cells  # a writer that sorts keys puts 10 before 2
    return Labelled(keys, map(cells.get, keys))


def _sheet(data: bytes, name: str) -> list[tuple[Any, ...]]:
    """The rows of the only sheet with data, or of the only one with a column of this name."""
    import openpyxl  # slow to load

    # A cell is a formula if what it computes differs from its source.
    values, sources = (
        [
            list(sheet.values)
            for sheet in openpyxl.load_workbook(io.BytesIO(data), True, data_only=computed).worksheets
        ]
        for computed in (True, False)
    )
    cells = zip(chain(*chain(*values)), chain(*chain(*sources)), strict=True)
    if {value for value, source in cells if value != source} == {None}:
        raise ValueError("its formulas have no stored values: open it in a spreadsheet, and save it")
    sheets = [
        [row if set(row) - {None} else () for row in rows] for rows in values
    ]  # an empty row has no cells
    filled = [rows for rows in sheets if any(rows)]
    named = [
        rows for rows in filled if name in (cell.casefold() for cell in chain(*rows) if type(cell) is str)
    ]
    if len(filled := named or filled) != 1:
        raise ValueError(f"{len(filled)} of its sheets hold data: save the one that you want as CSV")
    return filled[0]


def as_text(content: Any) -> str:
    """Rows, or a dict of columns, as the text that they would have in a CSV file."""
    if isinstance(content, str):
        return content
    text = io.StringIO()
    try:
        if hasattr(content, "keys"):
            if any(isinstance(content[name], str) for name in content):
                raise InputError("each column must be a list of cells")
            content = [list(content), *zip_longest(*map(content.get, content))]
        rows = (row if isinstance(row, list | tuple | np.ndarray) else [row] for row in content)
        csv.writer(text).writerows(rows)
    except TypeError:
        raise InputError("the input is neither a text, nor a list of rows") from None
    return text.getvalue()


def read_toml(path: Path) -> dict[str, Any]:
    # Text pasted from a web page has no-break spaces, which TOML forbids and nobody can see.
    text = re.sub(r"\r\n?", "\n", read_text(path)).replace("\xa0", " ")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
