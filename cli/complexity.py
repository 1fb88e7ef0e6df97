from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import algoprob

from .blocks import TABLE_OPTIONS, show_estimate, table_options
from .options import (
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
from .study import MANY, scores_many


def _for_many(options: Options) -> Options:
    method, threads = options.pop("method"), options.pop("threads")  # many sequences use cores by any method
    options = _options_of(method, options)
    if method == "search" and (given := take_given(options)):
        if options["bins"]:
            raise click.UsageError("with many sequences, --given cannot share the bins: put it in bins first")
        reading = {name: options[name] for name in READING}
        own = reading if isinstance(given, Path) else reading | {"column": None, "header": None}
        options["given"] = algoprob.read_sequence(given, **own)
    return options | {"method": method, "threads": threads}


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
@search_options
@scheduler_option
@table_options
@plot_option
@json_option
@scores_many(_for_many, saves_one=True)
def complexity(
    method: str,
    out: Path | None,
    overwrite: bool,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Bound M, Km, K, Kt and the speed priors of a sequence, or estimate K from a table."""
    options = _options_of(method, options)
    if out and (as_json or method != "bdm"):
        raise click.UsageError(f"--out takes the CSV of --graph, or of {MANY}, without --json")
    if method == "search":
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
