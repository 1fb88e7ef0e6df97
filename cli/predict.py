from contextlib import nullcontext
from typing import Any

import click

import algoprob

from .decide import loss_option
from .options import (
    TakesText,
    json_option,
    plot_option,
    search_options,
    sequence_options,
    take_source,
)
from .runner import show
from .study import scores_many


@click.command(cls=TakesText)
@sequence_options
@click.option("--ahead", default=8, show_default=True, help="How many symbols to continue.")
@click.option(
    "--model", default="universal", show_default=True, help="A name with options, such as ctw:depth=8."
)
@click.option("--level", default=0.9, show_default=True, help="For numbers: the chance of each interval.")
@click.option(
    "--period", type=int, help="For numbers: the values in a season, or 1 for none.  [default: found]"
)
@click.option("--time", type=float, metavar="SECONDS", help="Search deeper for this long.")
@loss_option
@search_options
@plot_option
@json_option
@scores_many()
def predict(**options: Any) -> None:
    """Predict what follows a sequence, and explain it.

    It may be fractions, letters, weekdays, months or dates, with ? or _ for a gap to fill.
    """
    # First, so that a usage error does not wait for the library to load.
    source, reading = take_source(options)
    from algoprob.sequences.forms.question import read_question

    options["sequence"] = read_question(source, **reading)
    from algoprob.verbs.compile_rehearsals import second_core_for_predict

    is_usual = options["model"] == "universal" and options["threads"] != 1
    with second_core_for_predict() if is_usual else nullcontext():
        show(algoprob.predict, options, "Searching")
