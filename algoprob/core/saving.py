"""Writing files: whole or not at all, and with users' text kept as text."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from algoprob.core.errors import InputError

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def require_writable(path: Path, overwrite: bool) -> None:
    """Call this before long work, so that it is not done in vain."""
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists: choose another name, or give --overwrite")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a plain file")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder {path.parent} is missing or read-only")


@contextmanager
def whole_file(path: Path, overwrite: bool) -> Iterator[BinaryIO]:
    """A file that takes its name only once all of it is on disk."""
    require_writable(path, overwrite)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        require_writable(path, overwrite)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def inert_cell(cell: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula. `original_cell` undoes it."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def original_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
