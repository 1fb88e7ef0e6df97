from pathlib import Path
from typing import Any

import click

import algoprob

from .options import (
    FILE,
    alphabet_option,
    alphabet_size_option,
    json_option,
    scheduler_option,
    search_options,
)
from .rows_out import overwrite_option
from .runner import show


@click.command("enumerate")
@click.option(
    "--by",
    type=click.Choice(["output", "program"]),
    default="output",
    show_default=True,
    help="What a row is.",
)
@click.option(
    "--prefixes/--halting", default=None, help="Which outputs.  [default: halting, if the machine can]"
)
@click.option("--length", type=int, help="The longest output, or the longest side of a picture.")
@click.option(
    "--classes/--no-classes",
    default=None,
    help="One row for a string, its renamings and their mirror images.  [default: if the rows are too many]",
)
@click.option(
    "--sample", type=int, metavar="N", help="Estimate, from N programs of each length in each shard."
)
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same sample.")
@click.option("--shards", type=int, help="Pieces to work and checkpoint in.  [default: 64; 16 with --sample]")
@click.option(
    "--out",
    type=FILE,
    help="A .csv, .jsonl, .json (each may end in .gz) or .parquet file; - is CSV on standard output.",
)
@overwrite_option
@click.option("--top", type=click.IntRange(0, 10**6), help="Rows to print.  [default: 20; none with --out]")
@alphabet_option
@alphabet_size_option
@search_options
@scheduler_option
@json_option
def enumerate_command(out: Path | None, top: int | None, **options: Any) -> None:
    """Make a table of a machine's outputs or programs. If it is stopped, the same command resumes."""

    def first_rows(**options: Any) -> Any:
        table = algoprob.enumerate(out=out, **options)
        if out:
            return table.excerpt(top or 0, str(out))
        return table.excerpt() if top is None else table.excerpt(top)

    show(first_rows, options, "Running programs", quiet=out == Path("-"))
