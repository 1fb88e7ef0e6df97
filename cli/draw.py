from pathlib import Path
from typing import Any

import click

import algoprob

from .options import FILE, json_option, plot_option
from .rows_out import overwrite_option
from .runner import show


@click.command()
@click.argument("words", nargs=-1, metavar="[ARCS|BITS|FILE]")
@click.option("--file", type=FILE, help="A drawing or a line image; - reads a drawing from standard input.")
@click.option("--budget", default=1000, show_default=True, help="The most bits for the drawing of an image.")
@click.option("--out", type=FILE, help="Save the drawing to this SVG, PNG or TXT file.")
@overwrite_option
@plot_option
@json_option
def draw(words: tuple[str, ...], file: Path | None, **options: Any) -> None:
    """Render a drawing of few bits, or find one for an image."""
    if bool(words) == bool(file):
        raise click.UsageError("give either a drawing or --file")
    if options["out"] and options["out"] == options["plot"]:
        raise click.UsageError("--out and --plot need different files")
    source = file or (Path("-") if words == ("-",) else " ".join(words))
    show(_saved, options | {"source": source}, "Drawing")


def _saved(out: Path | None, overwrite: bool, **options: Any) -> "algoprob.Drawing":
    from algoprob.verbs.draw import require_saveable

    if out:
        require_saveable(out, overwrite)
    drawing = algoprob.draw(**options)
    return drawing.save(out, overwrite) if out else drawing
