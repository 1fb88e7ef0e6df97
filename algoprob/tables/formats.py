"""Tables on disk, as CSV, JSON Lines, JSON or Parquet, each with a note of how it was made.

The note is a JSON file beside a CSV file, the first line of JSON Lines, and metadata in Parquet. A JSON file
is one object with the note and a list for each column. It leaves out the columns that follow from the others,
which makes it the smallest, and the quickest to load.
"""

import csv
import gzip
import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np

from algoprob.core.errors import InputError, optional
from algoprob.core.saving import inert_cell, original_cell, require_writable, whole_file
from algoprob.sequences.columns import table_in
from algoprob.sequences.files import read_bytes, read_text
from algoprob.sequences.tokens import skipped

Columns = dict[str, Sequence[Any]]
Content = Literal["halting outputs", "prefixes", "programs"]
TableKind = Literal["exact", "bound", "estimate"]  # a bound is below the probability, and so above the bits

STANDARD_OUTPUT = Path("-")
TEXT_COLUMNS = ("output", "program")
OUR_HEADER = "output,count,probability,bits,program"
CLASS_HEADER = OUR_HEADER.replace("output", "class")  # so that none takes its rows for all outputs
MOST_TEXT = 1 << 30  # bytes after unzipping, so that a small file cannot fill the memory


class About(msgspec.Struct, frozen=True, kw_only=True):
    """Everything that settles a table's content."""

    format: Literal[1, 2]  # 2 if it has `classes`, whose rows an older reader would take for all the outputs
    content: Content
    kind: TableKind
    alphabet: tuple[str, ...]
    machine: dict[str, Any]  # `load_machine` takes this back
    budgets: dict[str, dict[str, int]]  # for each member
    output_length: int
    shards: int | None = None
    sample: int | None = None
    seed: int | None = None
    rows: int | None = None
    total: int | float | None = None  # the halting runs or the programs counted
    classes: bool = False  # whether a row stands for all its output's renamings, forwards and backwards


class _ByColumn(msgspec.Struct):
    about: About
    columns: dict[str, list[Any]]


def format_of(path: Path) -> str:
    name = "-.csv" if path == STANDARD_OUTPUT else path.name.lower()
    if not name.endswith((".csv", ".csv.gz", ".jsonl", ".jsonl.gz", ".json", ".json.gz", ".parquet")):
        raise InputError(
            f"{path}: a table's name ends in .csv, .jsonl or .json, perhaps with .gz, or in .parquet"
        )
    return name.removesuffix(".gz").rpartition(".")[2]


def note_beside(path: Path) -> Path:
    return path.with_name(path.name + ".json")


def require_savable(path: Path, overwrite: bool) -> None:
    """Call this before long work, so that it is not done in vain."""
    if format_of(path) == "parquet":
        optional("pyarrow.parquet")
    if path == STANDARD_OUTPUT:
        return
    require_writable(path, overwrite)
    if format_of(path) == "csv":
        with suppress(InputError):  # a note whose table is gone may be replaced
            overwrite = overwrite or bool(_about(read_text(note_beside(path)), path))
        require_writable(note_beside(path), overwrite)


def write_table(path: Path, about: About, batches: Iterable[Columns], overwrite: bool) -> None:
    """There must be at least one batch, though it may have no rows."""
    require_savable(path, overwrite)
    writers = {"csv": _write_csv, "jsonl": _write_lines, "json": _write_columns, "parquet": _write_parquet}
    with _opened(path, overwrite) as file:
        writers[format_of(path)](file, about, batches)
        if format_of(path) == "csv" and path != STANDARD_OUTPUT:
            file.flush()
            with whole_file(note_beside(path), overwrite=True) as note:
                note.write(msgspec.json.format(msgspec.json.encode(about)) + b"\n")


@contextmanager
def _opened(path: Path, overwrite: bool) -> Iterator[Any]:
    with (
        nullcontext(sys.stdout.buffer) if path == STANDARD_OUTPUT else whole_file(path, overwrite) as file,
        gzip.GzipFile("", "wb", 6, file, mtime=0) if _is_zipped(path) else nullcontext(file) as plain,
    ):
        yield plain


def _is_zipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _write_csv(file: Any, about: About, batches: Iterable[Columns]) -> None:
    for number, batch in enumerate(batches):
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        names = ["class" if about.classes and name == "output" else name for name in batch]
        writer.writerows([] if number else [names])
        cells = (
            map(inert_cell, column) if name in TEXT_COLUMNS else column for name, column in batch.items()
        )
        writer.writerows(zip(*cells, strict=True))
        file.write(text.getvalue().encode())


def _write_lines(file: Any, about: About, batches: Iterable[Columns]) -> None:
    encoder = msgspec.json.Encoder()
    file.write(encoder.encode_lines([{"about": about}]))
    for batch in batches:
        rows = zip(*batch.values(), strict=True)
        file.write(encoder.encode_lines(dict(zip(batch, row, strict=True)) for row in rows))


def _write_columns(file: Any, about: About, batches: Iterable[Columns]) -> None:
    columns: dict[str, list[Any]] = {}
    for batch in batches:
        for name, column in batch.items():
            columns.setdefault(name, []).extend(column)
    columns.pop("bits", None)
    if about.total and np.array_equal(np.array(columns["count"]) / about.total, columns["probability"]):
        del columns["probability"]
    file.write(msgspec.json.encode(_ByColumn(about, columns)) + b"\n")


def _write_parquet(file: Any, about: About, batches: Iterable[Columns]) -> None:
    arrow, rest = optional("pyarrow"), iter(batches)
    first = arrow.table(next(rest), metadata={"algoprob": msgspec.json.encode(about)})
    with optional("pyarrow.parquet").ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for batch in rest:
            writer.write_table(arrow.table(batch, first.schema))


class Stored(NamedTuple):
    about: About | None
    columns: Columns  # a CSV file's numbers are still text
    skipped: str = ""  # what of a user's own file was no data


def read_table(path: Path) -> Stored:
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    readers = {".jsonl": _read_lines, ".json": _read_columns, ".parquet": _read_parquet}
    try:
        return readers.get(Path(path.name.lower().removesuffix(".gz")).suffix, _read_csv)(path)
    except InputError:
        raise
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise InputError(f"cannot read the table {path}: {error}") from None


def _text(path: Path) -> str:
    return read_bytes(path, _is_zipped(path), MOST_TEXT).decode("utf-8-sig")


def _about(note: str | bytes, path: Path) -> About:
    try:
        return msgspec.json.decode(note, type=About)
    except msgspec.DecodeError as error:
        raise InputError(f"the note on {path} is not that of a table in format 1 or 2: {error}") from None


def _read_csv(path: Path) -> Stored:
    note, cells, remark = note_beside(path), None, ""
    about = _about(read_text(note), path) if note.exists() else None
    text = ""
    with suppress(ValueError):
        text = _text(path)
    if text.startswith(CLASS_HEADER):
        if about is None:
            raise InputError(f"{path} has a row for each class of outputs, and needs {note.name} beside it")
        text = text.replace("class", "output", 1)
    with suppress(ValueError):  # as we write it, padding is data, since a space may be a symbol
        if text.startswith(OUR_HEADER):
            cells = np.loadtxt(io.StringIO(text), object, None, ",", quotechar='"', ndmin=2)
    if cells is None:
        with table_in(path, "output") as table:
            cells, remark = np.array(table.rows, object), skipped(table.skipped)
    columns: Columns = {column[0].lower(): column[1:].tolist() for column in cells.T}
    for name in TEXT_COLUMNS:
        if name in columns:
            columns[name] = [original_cell(cell) if "'" in cell else cell for cell in columns[name]]
    return Stored(about, columns, remark)


def _read_lines(path: Path) -> Stored:
    rows, about = msgspec.json.Decoder(dict[str, Any]).decode_lines(_text(path)), None
    if rows and "about" in rows[0]:
        about = _about(msgspec.json.encode(rows.pop(0)["about"]), path)
    return Stored(about, {name: [row.get(name) for row in rows] for name in (rows[0] if rows else ())})


def _read_columns(path: Path) -> Stored:
    stored = msgspec.json.decode(_text(path), type=_ByColumn)
    if len(set(map(len, stored.columns.values()))) > 1:
        raise InputError(f"the columns of {path} differ in length")
    return Stored(stored.about, dict(stored.columns))


def _read_parquet(path: Path) -> Stored:
    with path.open("rb") as file:
        # pyarrow 16 aborts the process if a thread of its own still holds our file at exit.
        table = optional("pyarrow.parquet").ParquetFile(file, pre_buffer=False).read(use_threads=False)
    note = (table.schema.metadata or {}).get(b"algoprob")
    return Stored(_about(note, path) if note else None, table.to_pydict())
