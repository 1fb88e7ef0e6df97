"""The table methods of `complexity`."""

import click

import algoprob

from .options import Options, take_sequence, together
from .runner import show

TABLE_OPTIONS = {
    "bdm": ("table", "grid", "block", "step", "overlap", "partition", "min_length", "flips"),
    "ctm": ("table", "grid", "window", "prior_random"),
}

table_options = together(
    click.option("--table", metavar="FILE|NAME", help="bdm, ctm: an output table.  [default: a shipped one]"),
    click.option("--grid/--no-grid", default=None, help="bdm, ctm: whether equal rows are a picture."),
    click.option("--block", type=int, help="bdm: symbols in a block.  [default: 12 for the binary table]"),
    click.option("--step", type=int, help="bdm: symbols from one block's start to the next one's."),
    click.option("--overlap", type=int, help="bdm: symbols that neighbouring blocks share."),
    click.option(
        "--partition",
        type=click.Choice(["recursive", "ignore", "correlated"]),
        default="recursive",
        help="bdm: keep the tail (the default), drop it, or drop it and slide by one symbol.",
    ),
    click.option("--min-length", type=int, help="bdm: drop a tail shorter than this."),
    click.option("--flips", is_flag=True, help="bdm: the change in bits from changing each symbol."),
    click.option("--window", type=int, help="ctm: the local complexity, in windows of this length."),
    click.option("--prior-random", default=0.5, help="ctm: the prior of a fair coin.", show_default=True),
)


def show_estimate(method: str, options: Options) -> None:
    from algoprob.tables.matching import rows_for

    alphabet = options["alphabet"]  # the method needs to know whether it was given or inferred
    sequence = take_sequence(options, rows=rows_for(options["grid"]))
    if options["plot"] and method == "bdm":
        options["flips"] = True
    show(getattr(algoprob, method), options | {"sequence": sequence, "alphabet": alphabet})
