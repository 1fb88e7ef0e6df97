from pathlib import Path
from typing import Any

import click

import algoprob

from .options import (
    FILE,
    TakesText,
    alphabet_option,
    alphabet_size_option,
    given_options,
    json_option,
    machine_option,
    settings_option,
    take_given,
)
from .runner import show


@click.command(cls=TakesText)
@click.argument("words", nargs=-1, metavar="[PROGRAM]")
@click.option("--file", type=FILE, help="Read the program from this file; - is standard input.")
@click.option("--length", default=64, show_default=True, help="Stop after this many symbols.")
@alphabet_option
@alphabet_size_option
@given_options
@machine_option
@settings_option
@click.option("--max-steps", type=int, help="Stop after this many steps.  [default: 1000000]")
@click.option("--trace", is_flag=True, help="Show each step.")
@click.option("--draw", "--plot", type=FILE, help="Draw the flowchart to this SVG, PNG, PDF or DOT file.")
@json_option
def run(words: tuple[str, ...], file: Path | None, draw: Path | None, **options: Any) -> None:
    """Run one program, written as names or as bits."""
    if bool(words) == bool(file):
        raise click.UsageError("give a program, or --file")
    if draw:
        from algoprob.verbs.run_plot import draw_flowchart, require_drawable

        require_drawable(draw)

    def run_and_draw(**options: Any) -> "algoprob.Run":
        result = algoprob.run(file or " ".join(words), **options)
        if draw:
            draw_flowchart(result.graph(), draw)
        return result

    options["given"] = take_given(options)
    show(run_and_draw, options)
