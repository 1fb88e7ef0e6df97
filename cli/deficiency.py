from typing import Any

import click

import algoprob

from .options import TakesText, json_option, plot_option, search_options, sequence_options
from .runner import show
from .study import scores_many


@click.command(cls=TakesText)
@sequence_options
@click.option(
    "--source", help="The model μ that is put to the test.  [default: uniform; for numbers, series]"
)
@click.option("--model", default="universal", show_default=True, help="The model ξ that tests it, or M.")
@search_options
@plot_option
@json_option
@scores_many()
def deficiency(**options: Any) -> None:
    """Measure how far from random a sequence is."""
    show(algoprob.deficiency, options, "Scoring")
