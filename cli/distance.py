import os
from pathlib import Path
from typing import Any

import click

import algoprob

from .options import FILE, TakesText, json_option, plot_option, reading_options, threads_option
from .rows_out import overwrite_option, show_and_save

NEWICK_SUFFIXES = (".nwk", ".newick", ".tre", ".tree")


@click.command(cls=TakesText)
@click.argument("sources", nargs=-1, metavar="FILE...")
@click.option("--each-line", is_flag=True, help="Compare the lines of one file, or the arguments themselves.")
@reading_options
@click.option("--model", default="ppm", show_default=True, help="Predicts each sequence from its own past.")
@threads_option
@click.option("--out", type=FILE, help="Write the matrix to a .csv file, or the tree to a .nwk file.")
@overwrite_option
@plot_option
@json_option
def distance(sources: tuple[str, ...], each_line: bool, file: Path | None, **options: Any) -> None:
    """Measure how much files, lines or FASTA records share, and draw their tree."""
    files = [Path(source) for source in sources if source == "-" or os.path.exists(source)]
    if not each_line and (texts := [source for source in sources if Path(source) not in files]):
        raise click.UsageError(f"there is no file {texts[0]!r}: to compare the arguments, give --each-line")
    files += [file] if file else []
    if not sources and not file:
        raise click.UsageError("give files, or --each-line with sequences")
    if not each_line:
        options["sequences"] = files
    elif len(sources) + bool(file) == 1:
        options["sequences"] = files[0] if files else sources[0]
    elif files:
        raise click.UsageError(f"{files[0]} is a file, and --each-line takes one file and nothing more")
    else:
        options["sequences"] = sources
    saves_tree = options["out"] and options["out"].suffix.lower() in NEWICK_SUFFIXES
    show_and_save(algoprob.distance, options, "Comparing", _tree_text if saves_tree else None)


def _tree_text(result: Any) -> str:
    return f"{result.newick}\n"
