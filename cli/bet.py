from typing import Any

import click

import algoprob

from .decide import acting_options
from .options import TakesText, sequence_options
from .runner import show


def _odds(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    pieces = [piece.rpartition("=") for piece in text.split(",")]
    names = [name.strip() for name, _, _ in pieces]
    odds = [click.FLOAT(number, option, context) for _, _, number in pieces]
    if any(names) and (not all(names) or len(set(names)) < len(names)):
        raise click.BadParameter("name every symbol once, as in rain=3,sun=1.4, or name none")
    return dict(zip(names, odds, strict=True)) if any(names) else odds


@click.command(cls=TakesText)
@sequence_options
@click.option(
    "--odds",
    callback=_odds,
    metavar="ODDS",
    help="What a stake of 1 returns: 1.9, or rain=3,sun=1.4.  [default: a finite alphabet's size]",
)
@acting_options
def bet(**options: Any) -> None:
    """Bet on each symbol at fixed odds."""
    show(algoprob.bet, options, "Betting")
