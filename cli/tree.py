from typing import Any

import click

import algoprob

from .options import (
    READING,
    TakesText,
    json_option,
    length_option,
    plot_option,
    sequence_options,
    settings_option,
    steps_option,
)
from .runner import show


@click.command(cls=TakesText)
@sequence_options
@click.option("--length", type=int, help="Without SEQ, the symbols that a program may print.  [default: 4]")
@click.option("--machine", default="echo", metavar="NAME|FILE", show_default=True, help="Not a union.")
@settings_option
@length_option
@steps_option
@plot_option
@json_option
def tree(**options: Any) -> None:
    """Show the program tree, with each leaf's fate and mass."""
    if not options["words"] and not options["file"]:  # there is nothing to read, but the alphabet counts
        for name in {"words", "file", *READING} - {"alphabet"}:
            del options[name]
    show(algoprob.tree, options)
