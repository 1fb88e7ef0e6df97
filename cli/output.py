"""How results look. Results go to standard output and progress to standard error."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click
import msgspec
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from algoprob.core.report import LONGEST_LINE, printable


def print_json(result: object) -> None:
    """msgspec writes NaN and infinity as null."""
    click.echo(msgspec.json.encode(result, enc_hook=lambda array: array.tolist()))


def print_fields(fields: Iterable[tuple[str, str | Sequence[str]]]) -> None:
    """A label and one or more lines for each field. Lines are never wrapped, so they can be pasted."""
    rows = [(label, [lines] if isinstance(lines, str) else lines) for label, lines in fields if lines]
    width = max(len(label) for label, _ in rows) + 2
    for label, lines in rows:
        for number, line in enumerate(lines):
            click.echo(click.style(("" if number else label).ljust(width), bold=True) + printable(line))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console()
    console.print(table) if console.is_terminal else Console(width=LONGEST_LINE).print(table)


class Bar:
    """A progress bar that appears on a terminal once the work has lasted a second."""

    def __init__(self, progress: Progress, label: str) -> None:
        self._progress, self._task = progress, progress.add_task(label, total=None)
        self._start = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        self._progress.update(self._task, completed=done, total=total)
        if time.monotonic() > self._start + 1 and not self._progress.live.is_started:
            self._progress.start()

    def say(self, label: str) -> None:
        self._progress.update(self._task, description=label)


@contextmanager
def working(label: str) -> Iterator[Bar]:
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
    )
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    try:
        yield Bar(progress, label)
    finally:
        if progress.live.is_started:
            progress.stop()
