"""The table methods of `complexity`."""

from functools import partial
from pathlib import Path

import click

import algoprob

from .options import Options, take_source, together
from .rows_out import show_and_save
from .runner import show

GRAPH_OPTIONS = ("graph", "directed", "orders")
TABLE_OPTIONS = {
    "bdm": ("table", "grid", "block", "step", "overlap", "partition", "min_length", "flips", *GRAPH_OPTIONS),
    "ctm": ("table", "grid", "window", "prior_random"),
}

table_options = together(
    click.option("--table", metavar="FILE|NAME", help="bdm, ctm: an output table.  [default: a shipped one]"),
    click.option("--grid/--no-grid", default=None, help="bdm, ctm: read a picture, or join equal rows."),
    click.option("--block", type=int, help="bdm: a block's length or side.  [default: 12 bits, or 4 × 4]"),
    click.option("--step", type=int, help="bdm: symbols from one block's start to the next one's."),
    click.option("--overlap", type=int, help="bdm: symbols that neighbouring blocks share."),
    click.option(
        "--partition",
        type=click.Choice(["recursive", "ignore", "correlated"]),
        default="recursive",
        help="bdm: keep the tail (the default), drop it, or drop it and slide by one symbol.",
    ),
    click.option("--min-length", type=int, help="bdm: drop a tail shorter than this."),
    click.option("--flips", is_flag=True, help="bdm: the effect of each symbol, or of each edge and node."),
    click.option("--graph", is_flag=True, help="bdm: read a graph's edges, or its adjacency matrix."),
    click.option("--directed/--undirected", default=None, help="bdm: how to read a graph's edges."),
    click.option("--orders", default=1, help="bdm: give the least over so many orders of a graph's nodes."),
    click.option("--window", type=int, help="ctm: the local complexity, in windows of this length."),
    click.option("--prior-random", default=0.5, help="ctm: the prior of a fair coin.", show_default=True),
)


def show_estimate(method: str, options: Options, out: Path | None, overwrite: bool) -> None:
    from algoprob.sequences.graphs import is_graph
    from algoprob.tables.lookup import lookup_of
    from algoprob.tables.matching import read_either

    source, reading = take_source(options)
    options["alphabet"] = reading["alphabet"]  # the method needs to know whether it was given or inferred
    if method == "bdm" and (options["plot"] or out):
        options["flips"] = True
    if method == "bdm" and (options["graph"] or is_graph(source)):
        _show_graph(source, reading, options | {"out": out, "overwrite": overwrite})
        return
    if out:
        raise click.UsageError("--out takes the CSV of --each-line or --graph")
    lookup = None if options["table"] is None else lookup_of(options["table"])
    sequence = read_either(source, options["grid"], lookup, **reading)
    show(getattr(algoprob, method), options | {"sequence": sequence})


def _show_graph(source: str | Path, reading: Options, options: Options) -> None:
    from algoprob.sequences.graphs import read_graph

    if reading["raw_bytes"] or reading["column"] or reading["bins"]:
        raise click.UsageError("--bytes, --column and --bins do not go with a graph")
    graph = read_graph(source, directed=options["directed"], header=reading["header"])
    show_and_save(partial(algoprob.bdm, graph), options, "Trying orders")
