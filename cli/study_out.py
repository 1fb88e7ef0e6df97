"""The CSV file of many sequences' scores, which outlives an interruption, and what is said about them."""

import hashlib
import json
from pathlib import Path
from typing import Any

import click
import numpy as np

from algoprob.core.errors import InputError
from algoprob.core.report import printable, shown_alphabet
from algoprob.core.saving import whole_file
from algoprob.core.sources import FINGERPRINT
from algoprob.sequences import Sequence
from algoprob.sequences.chronology import TURNED
from algoprob.sequences.files import read_bytes
from algoprob.sequences.measurements import Measurements
from algoprob.sequences.tokens import counted, skipped
from algoprob.verbs.csv_rows import as_csv
from algoprob.verbs.study_work import Work, as_columns

from .journal import Journal


def say_what_was_read(work: Work) -> None:
    """A stray symbol changes everybody's figures, so the user should see the alphabet."""
    if not (read := [entry.sequence for entry in work.entries if isinstance(entry.sequence, Sequence)]):
        return
    lengths = " to ".join(dict.fromkeys(f"{pick(map(len, read)):,}" for pick in (min, max)))
    are_numbers = isinstance(read[0], Measurements) or read[0].numbers
    kind = "numbers" if are_numbers else f"symbols, over {shown_alphabet(read[0].alphabet)}"
    gaps = skipped({"missing trial": sum(entry.missing for entry in work.entries)})
    turned = sum(TURNED in sequence.reading for sequence in read)
    order = f"{TURNED} in {turned:,} of them" if turned else ""
    _say(f"Read {counted(len(read), 'sequence')} of {lengths} {kind}{gaps}{order}")


def require_no_error(work: Work, errors: list[str]) -> None:
    if faults := [entry.fault(error) for entry, error in zip(work.entries, errors, strict=True) if error]:
        raise InputError(
            f"{len(faults):,} of {len(errors):,} sequences have an error in place of scores. "
            f"The first is {faults[0]}"
        )


def save_scores(work: Work, out: Path, overwrite: bool) -> list[str]:
    """Returns each sequence's error."""
    journal = Journal(out, _question(work))
    if done := len(journal.rows):
        _say(f"Resuming after row {done:,} of {len(work.entries):,}, from {journal.path}")
    try:
        outcomes = work.outcomes(done)
        journal.extend(
            json.dumps([own[0].error, work.rows(*own)], default=np.ndarray.tolist) for own in outcomes
        )
        errors, rows_of_each = zip(*map(json.loads, journal.rows), strict=True)
        rows = [row for own in rows_of_each for row in own]
        with whole_file(out, overwrite) as file:
            file.write(as_csv(as_columns(rows)).encode(errors="backslashreplace"))
    except BaseException:
        if journal.rows:
            _say(f"Finished rows are kept in {journal.path}, for the same command.")
        raise
    journal.remove()
    _say(f"Wrote {counted(len(rows), 'row')} to {out}")
    return list(errors)


def _say(text: str) -> None:
    click.echo(printable(text), err=True)


def _question(work: Work) -> bytes:
    """A hash of all that settles the rows. A file counts by what it holds, since it may be edited."""
    asked = dict(work.options)
    if work.search:
        from algoprob.families.definitions import definition

        search = work.search
        asked["search"] = definition(search.machine), search.is_default, search.settings, vars(search.budget)
    elif asked["table"] is not None:
        from algoprob.tables.lookup import lookup_of

        table = lookup_of(asked["table"]).table
        asked["table"] = table.alphabet, table.kind, table.outputs, table.probabilities
    digest = hashlib.sha256()
    for part in (FINGERPRINT, work.name, work.long, sorted(asked.items()), *map(vars, work.entries)):
        digest.update(json.dumps(part, default=_plain).encode())
    return digest.digest()


def _plain(value: Any) -> object:
    if isinstance(value, Path):
        return read_bytes(value).hex()
    return value.tobytes().hex() if isinstance(value, np.ndarray) else vars(value)
