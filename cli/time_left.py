"""How long the work will take, on standard error: a bar on a terminal, and else a plain line."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import click

from algoprob.core.report import duration
from algoprob.core.workers import looked_on_by

if TYPE_CHECKING:
    from rich.progress import Progress

BAR_SECONDS = 1.0  # quicker work shows nothing
LONG_SECONDS = 10.0  # work that will take longer gets a line where there is no terminal
PACE_SECONDS = 3.0  # the pace of a shorter time says too little
OVERDUE = 1.5  # a line is corrected once the work has taken this many times what it said


class Clock:
    """Times one piece of work. A share that falls is the start of the next piece."""

    def __init__(self, scope: str = "") -> None:
        self.scope, self.share = scope, 0.0
        self._first: tuple[float, float] | None = None  # the time and the share at the first headway
        self._last = 0.0  # the time of the latest

    def note(self, share: float, now: float) -> None:
        if share < self.share or not share:
            self._first = None
        if share and self._first is None:  # what came before may have been spent on compiling
            self._first = now, share
        if share != self.share:
            self.share, self._last = share, now

    def left(self, now: float) -> float | None:
        """Seconds, at the pace so far; None while that is unknown."""
        if self._first is None:
            return None
        seconds, gained = self._last - self._first[0], self.share - self._first[1]
        if seconds < PACE_SECONDS:
            return None
        end = self._last + seconds * (1 - self.share) / gained
        return end - now if end > now else None


class Estimate(NamedTuple):
    share: float
    left: float | None  # seconds
    words: str


class Bar:
    """The watcher of a command's verb. It also looks on at the search that is under way.

    Few verbs know beforehand how many searches they need, so an estimate says when it covers only one.
    """

    def __init__(self, label: str, on_terminal: bool) -> None:
        self._label, self._on_terminal = label, on_terminal
        self._whole, self._search = Clock(), Clock(" in this search")
        self._is_relayed = False  # whether the verb only passes on what each search says
        self._start, self._quiet_until = time.monotonic(), -math.inf
        self._progress: Progress | None = None

    def __call__(self, done: int, total: int) -> None:
        share = done / total if total else 0.0
        self._is_relayed |= share < self._whole.share
        self._note(self._whole, share)

    def searching(self, share: float) -> None:
        self._note(self._search, share)

    def say(self, label: str) -> None:
        self._label = label

    def close(self) -> None:
        if self._progress:
            self._progress.stop()

    def _note(self, clock: Clock, share: float) -> None:
        now = time.monotonic()
        clock.note(share, now)
        if now < self._start + BAR_SECONDS:
            return
        estimate = self._estimate(now)
        if self._on_terminal:
            self._draw(estimate)
        elif estimate.left and now >= self._quiet_until and now + estimate.left > self._start + LONG_SECONDS:
            click.echo(f"{self._label}: {estimate.words}", err=True)
            self._quiet_until = now + max(OVERDUE * estimate.left, LONG_SECONDS)

    def _estimate(self, now: float) -> Estimate:
        clock = self._search if 0 < self._search.share < 1 else self._whole
        whole = None if self._is_relayed else self._whole.left(now)
        if whole is not None and whole > (self._search.left(now) or 0):
            clock = self._whole
        left = clock.left(now)
        return Estimate(clock.share, left, f"about {duration(left)} left{clock.scope}" if left else "")

    def _draw(self, estimate: Estimate) -> None:
        if self._progress is None:
            self._progress = _started_bar()
        (task,) = self._progress.task_ids
        self._progress.update(task, description=self._label, completed=estimate.share, words=estimate.words)


def _started_bar() -> "Progress":
    from rich.console import Console  # slow to load, and most commands are over by now
    from rich.progress import BarColumn, Progress, TextColumn

    label, words = TextColumn("{task.description}", markup=False), TextColumn("{task.fields[words]}")
    progress = Progress(label, BarColumn(), words, console=Console(stderr=True), transient=True)
    progress.add_task("", total=1, words="")
    progress.start()
    return progress


@contextmanager
def working(label: str) -> Iterator[Bar]:
    bar = Bar(label, sys.stderr.isatty())
    try:
        with looked_on_by(bar.searching):
            yield bar
    finally:
        bar.close()
