from typing import Any

import click

import algoprob

from .options import (
    FILE,
    TakesText,
    json_option,
    plot_option,
    search_options,
    sequence_options,
    together,
)
from .runner import show
from .study import scores_many


def _positions(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    return None if text is None else [click.INT(piece, option, context) for piece in text.split(",")]


loss_option = click.option("--loss", type=FILE, help="A CSV file: a row of losses for each action.")
acting_options = together(
    click.option("--model", default="universal", show_default=True, help="A name with options."),
    click.option("--delay", default=0, show_default=True, help="How many of the latest symbols are unseen."),
    click.option("--every", default=1, metavar="M", help="Count only every M-th position."),
    click.option("--positions", metavar="3,7", callback=_positions, help="Count only these, from 1."),
    search_options,
    plot_option,
    json_option,
)


@click.command(cls=TakesText)
@sequence_options
@loss_option
@acting_options
@scores_many()
def decide(**options: Any) -> None:
    """Act before each symbol, and add up the loss. With no --loss, a wrong guess costs 1."""
    show(algoprob.decide, options, "Deciding")
