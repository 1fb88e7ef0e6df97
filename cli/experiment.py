from functools import partial
from typing import Any

import click

import algoprob

from .options import json_option, plot_option
from .runner import show


@click.command()
@click.argument("name", required=False)
@click.option("--set", "pairs", multiple=True, metavar="KEY=VALUE", help="Set one of its parameters.")
@json_option
@plot_option
def experiment(name: str | None, pairs: tuple[str, ...], **options: Any) -> None:
    """Run a theorem of the papers; with no NAME, list them."""
    if name is None and (pairs or options["plot"]):
        raise click.UsageError("name an experiment; `algoprob experiment` lists them")
    if not all("=" in pair for pair in pairs):
        raise click.UsageError("--set takes KEY=VALUE")
    # Values stay text, or the sequence 1010 would become a number.
    parameters = {key.strip(): text.strip() for key, _, text in (pair.partition("=") for pair in pairs)}
    if name is None:
        show(algoprob.list_experiments, options)
    else:
        show(partial(algoprob.experiment, name, **parameters), options)
