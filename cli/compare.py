from pathlib import Path
from typing import Any

import click

import algoprob

from .options import (
    FILE,
    READING,
    TakesText,
    json_option,
    plot_option,
    search_options,
    sequence_options,
)
from .runner import show


@click.command(cls=TakesText)
@sequence_options
@click.option(
    "--models",
    metavar="A,B",
    help="Names with options, such as markov:order=2,ctw:depth=8.  "
    "[default: universal,ctw,ppm,kt,uniform; for numbers, universal,statistics,literal]",
)
@click.option("--probabilities", type=FILE, multiple=True, help="A CSV file of your own model's predictions.")
@click.option("--source", metavar="MODEL", help="Draw the data from this model, and add regret and bounds.")
@click.option("--length", type=int, help="Symbols to draw.  [default: 1000]")
@click.option("--seed", type=int, help="For the draws.  [default: 0]")
@click.option("--runs", default=1, show_default=True, help="Sequences to draw and average over.")
@search_options
@plot_option
@json_option
def compare(probabilities: tuple[Path, ...], **options: Any) -> None:
    """Score several predictors on the same data."""
    if options["source"] is not None:
        unused = [options.pop(name) for name in ("words", "file", *READING) if name != "alphabet"]
        if any(unused):
            raise click.UsageError("--source draws the data, so it takes no sequence and nothing to read")
    names_differ = len({path.name for path in probabilities}) == len(probabilities)
    given = {path.name if names_differ else str(path): path for path in probabilities}
    show(
        algoprob.compare,
        options | {"probabilities": given or None, "history": bool(options["plot"])},
        "Scoring",
    )
