"""A progress bar, on standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn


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
