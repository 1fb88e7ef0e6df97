from pathlib import Path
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
    take_source,
)
from .rows_out import show_and_save
from .study import scores_many


@click.command(cls=TakesText)
@sequence_options
@click.option("--model", default="universal", show_default=True, help="A name with options.")
@click.option("--after", type=FILE, help="A corpus that the model reads first.")
@click.option("--top", default=5, show_default=True, help="How many surprising places to list.")
@click.option("--changes/--no-changes", default=True, help="Whether to look for change points.")
@search_options
@plot_option
@json_option
@scores_many(saves_one=True)
def surprise(after: Path | None, **options: Any) -> None:
    """Find the surprising places, and where the source changed."""
    if after:
        from algoprob.sequences.corpus import read_with_corpus

        source, reading = take_source(options)
        options["sequence"], options["after"] = read_with_corpus(source, after, **reading)
    show_and_save(algoprob.surprise, options, "Scoring")
