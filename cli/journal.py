"""The finished rows of a CSV file that is not yet whole, so that the same command can carry on.

A journal is JSON Lines: a heading, then [seal, row] for each row. The seal is a hash of the question, the
row's number and the row. So rows of another question are passed over, just as damaged ones are.
"""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from algoprob.core.errors import InputError
from algoprob.core.saving import require_writable, whole_file

HEADING = b'{"algoprob_journal": 1}'


class Journal:
    def __init__(self, out: Path, question: bytes) -> None:
        """`question` is a hash of all that settles the rows."""
        self.path, self._question = out.with_name(out.name + ".journal"), question
        self.rows: list[str] = []
        require_writable(self.path, overwrite=True)
        if self.path.exists():
            self._read()

    def extend(self, rows: Iterable[str]) -> None:
        """Store each row as it comes. A run that fails before its first leaves no file."""
        rest = iter(rows)
        if (first := next(rest, None)) is None:
            return
        if not self.path.exists():
            with whole_file(self.path, overwrite=False) as file:
                file.write(HEADING)
        with self.path.open("ab") as file:
            for row in chain([first], rest):
                # The line break comes first, since a killed run may have left half a line.
                file.write(b"\n" + json.dumps([self._next_seal(row), row]).encode())
                file.flush()
                self.rows.append(row)

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)

    def _read(self) -> None:
        with self.path.open("rb") as file:
            if file.read(len(HEADING)) != HEADING:
                raise InputError(f"{self.path} is in the way, and is not a journal of rows: move it")
            for line in file:
                with suppress(ValueError, TypeError):
                    seal, row = json.loads(line)
                    if seal == self._next_seal(row):
                        self.rows.append(row)

    def _next_seal(self, row: str) -> str:
        return hashlib.blake2b(
            ascii((len(self.rows), row)).encode(), digest_size=16, key=self._question
        ).hexdigest()
