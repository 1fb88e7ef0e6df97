from typing import Any

import click

import algoprob

from .options import FILE, json_option, plot_option, threads_option
from .rows_out import overwrite_option
from .runner import show


@click.command()
@click.option(
    "--file", "corpus", type=FILE, required=True, help="Sequences: a line or a JSON record for each."
)
@click.option(
    "--out", type=FILE, required=True, help="The machine's TOML file. A stopped run goes on beside it."
)
@click.option("--rounds", default=6, show_default=True, help="Of wake and sleep.")
@click.option("--machine", default="general", show_default=True, metavar="NAME|FILE", help="To start from.")
@click.option("--indexed", default=4_000_000, show_default=True, help="Formulas that each wake enumerates.")
@click.option("--sample", default=200, show_default=True, help="Sequences that get every finder in a round.")
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same machine.")
@click.option("--description", default="", help="For the machine's file, such as the corpus's credit.")
@overwrite_option
@threads_option
@plot_option
@json_option
def learn(**options: Any) -> None:
    """Learn a machine of formulas from a corpus of sequences."""
    show(algoprob.learn, options, "Learning")
