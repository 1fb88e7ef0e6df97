import sys
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import algoprob

from .blocks import TABLE_OPTIONS, show_estimate, table_options
from .options import (
    FILE,
    READING,
    Options,
    TakesText,
    given_options,
    json_option,
    plot_option,
    scheduler_option,
    search_options,
    sequence_options,
    take_given,
    take_sequence,
    take_source,
)
from .runner import show


@click.command(cls=TakesText)
@sequence_options
@click.option(
    "--method",
    type=click.Choice(["search", "bdm", "ctm"]),
    default="search",
    show_default=True,
    help="Search for bounds, or estimate from a table: bdm for large inputs, ctm for small ones.",
)
@given_options
@click.option("--time", type=float, metavar="SECONDS", help="Raise the budgets for this long.")
@click.option("--speed-error", type=float, help="Run phases until the speed prior has this relative error.")
@click.option("--max-survivors", type=int, help="Programs to follow past the first 1,024 symbols.")
@click.option("--samples", type=int, help="Programs to sample for the estimate of M; 0 for no estimate.")
@click.option("--seed", default=0, show_default=True, help="For those samples.")
@click.option("--each-line", is_flag=True, help="Score each line as a sequence of its own, and write CSV.")
@click.option("--out", type=FILE, help="A file for the CSV of --each-line, which resumes, or of --graph.")
@click.option("--overwrite", is_flag=True, help="Replace the file of --out if it exists.")
@search_options
@scheduler_option
@table_options
@plot_option
@json_option
def complexity(
    method: str,
    each_line: bool,
    out: Path | None,
    overwrite: bool,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Bound M, Km, K, Kt and the speed priors of a sequence, or estimate K from a table."""
    options = _options_of(method, options)
    if each_line and plot:
        raise click.UsageError("--plot draws one sequence, so it does not go with --each-line")
    if out and (as_json or not (each_line or method == "bdm")):
        raise click.UsageError("--out takes the CSV of --each-line or --graph, without --json")
    if each_line:
        _each_line(method, options, None if out == Path("-") else out, overwrite, as_json)
    elif method == "search":
        _search(options, plot, as_json)
    else:
        show_estimate(method, options | {"plot": plot, "as_json": as_json}, out, overwrite)


def _options_of(method: str, options: Options) -> Options:
    """Leave out the options of the other methods, and refuse any of them that the user gave."""
    context, kept = click.get_current_context(), dict(options)
    for option in context.command.params:
        name = option.name or ""
        owners = [one for one, names in TABLE_OPTIONS.items() if name in names] or ["search"]
        if name in options and name not in ("words", "file", *READING) and method not in owners:
            if context.get_parameter_source(name) is not ParameterSource.DEFAULT:
                raise click.UsageError(
                    f"{option.opts[0]} goes with --method {' or '.join(owners)}, not {method}"
                )
            del kept[name]
    return kept


def _search(options: Options, plot: Path | None, as_json: bool) -> None:
    if given := take_given(options):
        from algoprob.sequences.many import read_with_given

        source, reading = take_source(options)
        sequence, options["given"] = read_with_given(source, given, **reading)
    else:
        sequence = take_sequence(options)

    def search(watcher: Any, **options: Any) -> Any:
        def say(stage: Any) -> None:
            watcher.say(f"Length {stage.max_length}: -log2 M {stage.prior_bits.shown()}")

        return algoprob.complexity(
            sequence, history=plot is not None, watcher=watcher, on_stage=say, **options
        )

    show(search, options | {"plot": plot, "as_json": as_json}, "Searching")


def _each_line(method: str, options: Options, out: Path | None, overwrite: bool, as_json: bool) -> None:
    words = options["words"]
    source, reading = take_source(options)
    many = words if len(words) > 1 else source
    if method == "search" and (given := take_given(options)):
        if reading["bins"]:
            raise click.UsageError("with --each-line, --given cannot share the bins: put it in bins first")
        own = reading if isinstance(given, Path) else reading | {"column": None, "header": None}
        options["given"] = algoprob.read_sequence(given, **own)
    if out:
        from .scores import save_scores

        save_scores(many, method, reading | options, out, overwrite)
        return
    from .output import working

    verb = algoprob.complexity_each if method == "search" else partial(algoprob.estimate_each, method=method)
    with working("Scoring") as bar:
        scores = verb(many, watcher=bar, **reading, **options)
    if as_json:
        click.echo(scores.to_json())
    elif sys.stdout.isatty():
        click.echo(str(scores))
    else:  # a pipe gets the cells as they are, with nothing escaped for a terminal
        click.echo(scores.to_csv().encode(errors="backslashreplace"), nl=False)
