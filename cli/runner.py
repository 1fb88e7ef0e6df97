"""The steps that every command shares: read the input, show progress, print the result and draw it."""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from algoprob.core.report import LONGEST_LINE, as_text

from .options import Options, take_sequence


def show(verb: Callable[..., Any], options: Options, doing: str | None = None, quiet: bool = False) -> None:
    """Call `verb` with a command's options. With `doing`, a progress bar of that label is its watcher.

    `quiet` prints nothing, for a verb that has written its data to standard output.
    """
    as_json, plot = options.pop("as_json"), options.pop("plot", None)
    if "words" in options:
        options["sequence"] = take_sequence(options)
    if plot:
        from algoprob.core import plotting

        plotting.require_plottable(plot)
    from .time_left import working

    with working(doing or "Searching") as bar:
        result = verb(**options) if doing is None else verb(watcher=bar, **options)
    if quiet:
        return
    panels = result.plot_panels() if plot else []  # if there is nothing to draw, nothing is printed either
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else LONGEST_LINE
    click.echo(
        result.to_json() if as_json else as_text(result.report(), width, partial(click.style, bold=True))
    )
    if plot:
        plotting.save(panels, plot)
