from typing import Any

import click

import algoprob

from .options import FILE, alphabet_option, json_option, plot_option
from .runner import show


@click.command()
@click.argument("table", type=FILE)
@click.option("--label", required=True, help="The column to predict, by name or by number from 1.")
@click.option("--features", metavar="A,B", help="The columns to predict it from.  [default: all others]")
@click.option("--model", default="kt", show_default=True, help="For the labels of rows that look alike.")
@click.option("--together", default=2, show_default=True, help="The most features that act together.")
@alphabet_option
@plot_option
@json_option
def classify(features: str | None, **options: Any) -> None:
    """Predict a table's labels from its other columns."""
    show(algoprob.classify, options | {"features": None if features is None else features.split(",")})
