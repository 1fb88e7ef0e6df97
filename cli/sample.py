from pathlib import Path
from typing import Any

import click

import algoprob

from .options import FILE, alphabet_option, alphabet_size_option, json_option, search_options
from .rows_out import overwrite_option
from .runner import show


@click.command()
@click.option("--count", default=1000, show_default=True, help="How many sequences to draw.")
@click.option("--length", default=256, show_default=True, help="Stop each after this many symbols.")
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same data.")
@click.option("--start", default=0, help="Skip this many of the seed's samples, at no cost.")
@click.option("--out", type=FILE, required=True, help="A .npz or .jsonl file; - is standard output.")
@overwrite_option
@click.option("--source", metavar="voms[:depth=N]", help="Draw from random Markov trees, and no machine.")
@alphabet_option
@alphabet_size_option
@search_options
@json_option
def sample(out: Path, overwrite: bool, **options: Any) -> None:
    """Draw sequences from a machine's prior, with their programs."""

    def draw_and_save(**options: Any) -> Any:
        return algoprob.sample(**options).save(out, overwrite)

    show(draw_and_save, options, "Sampling", quiet=out == Path("-"))
