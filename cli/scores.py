"""`complexity --each-line --out`: a CSV file of scores, which outlives an interruption."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
from numpy.typing import NDArray

from algoprob.core.errors import InputError
from algoprob.core.report import printable
from algoprob.core.saving import require_writable, whole_file
from algoprob.core.sources import FINGERPRINT
from algoprob.sequences import Sequence
from algoprob.sequences.many import Many, read_many

from .blocks import TABLE_OPTIONS
from .journal import Journal
from .options import Options
from .output import Bar, working

Lines = list[tuple[str, Sequence]]

CHANGE_NO_ROW = ("threads", "scheduler")
CSV_SUFFIXES = (".csv", ".txt", "")  # any other would tell a reader to expect another format


def save_scores(many: Many, method: str, options: Options, out: Path, overwrite: bool) -> None:
    if out.suffix.lower() not in CSV_SUFFIXES:
        raise InputError(f"--each-line writes CSV, so the name must end in .csv, unlike {out}")
    require_writable(out, overwrite)
    alphabet = options["alphabet"]
    lines = read_many(many, options)
    options = options | {"alphabet": alphabet} if method in TABLE_OPTIONS else options
    journal = Journal(out, _question(lines, method, options))
    if done := len(journal.rows):
        click.echo(printable(f"Resuming after row {done:,} of {len(lines):,}, from {journal.path}"), err=True)
    try:
        with working("Scoring") as bar:
            scores, as_csv = _scores(lines, done, method, options, bar)
            header = as_csv([])
            journal.extend(as_csv([one]).removeprefix(header) for one in scores)
        with whole_file(out, overwrite) as file:
            file.write("".join([header, *journal.rows]).encode(errors="backslashreplace"))
    except BaseException:
        if journal.rows:
            click.echo(
                printable(f"Finished rows are kept in {journal.path}, for the same command."), err=True
            )
        raise
    journal.remove()
    click.echo(f"Wrote {len(lines):,} rows to {out}", err=True)


def _scores(
    lines: Lines, done: int, method: str, options: Options, bar: Bar
) -> tuple[Iterable[Any], Callable[[list[Any]], str]]:
    """The results that are still to come, and the function that writes such results as CSV."""
    if method in TABLE_OPTIONS:
        from algoprob.verbs.estimate_each import TableEstimates, estimate

        estimates = estimate(lines, method, bar, options, done)
        return estimates, lambda rows: TableEstimates(method, tuple(rows)).to_csv()
    from algoprob.families.search import Search
    from algoprob.verbs.complexity_each import Complexities, score

    rest: Options = options | {"watcher": bar}
    search = Search.taken(rest.pop("machine"), rest)
    return score(lines[done:], search, rest), lambda rows: Complexities(tuple(rows)).to_csv()


def _question(lines: Lines, method: str, options: Options) -> bytes:
    """A hash of all that settles the rows. A file counts by what it holds, since it may be edited."""
    asked = {name: value for name, value in options.items() if name not in CHANGE_NO_ROW}
    if method == "search":
        from algoprob.families.definitions import definition, load_machine

        asked["definition"] = definition(load_machine(options["machine"], options["settings"]))
    elif options["table"] is not None:
        from algoprob.tables.lookup import lookup_of

        table = lookup_of(options["table"]).table
        asked["values"] = table.alphabet, table.kind, table.outputs, table.probabilities
    digest = hashlib.sha256()
    for part in (FINGERPRINT, method, sorted(asked.items()), *lines):
        digest.update(json.dumps(part, default=_plain).encode())
    return digest.digest()


def _plain(value: Sequence | NDArray[Any]) -> object:
    return vars(value) if isinstance(value, Sequence) else value.tobytes().hex()
