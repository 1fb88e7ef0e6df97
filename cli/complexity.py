import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from algoprob import Complexity

LABELS = {
    "prior_bits": "-log2 M",
    "km_bounds": "Km",
    "halting_prior_bits": "-log2 m",
    "k_bounds": "K",
    "kt_bounds": "Kt",
    "speed_prior_bits": "-log2 S",
    "speed_kt_bits": "-log2 S_Kt",
}


@click.command(cls=TakesText)
@sequence_options
@click.option(
    "--method",
    type=click.Choice(["search", "bdm", "ctm"]),
    default="search",
    show_default=True,
    help="Search for bounds, or estimate from a table: bdm for long strings, ctm for short ones.",
)
@given_options
@click.option("--time", type=float, metavar="SECONDS", help="Raise the budgets for this long.")
@click.option("--speed-error", type=float, help="Run phases until the speed prior has this relative error.")
@click.option("--max-survivors", type=int, help="Programs to follow past the first 1,024 symbols.")
@click.option("--each-line", is_flag=True, help="Score each line as a sequence of its own, and write CSV.")
@click.option("--out", type=FILE, help="With --each-line, write the CSV to this file. A stopped run resumes.")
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
    if out and (as_json or not each_line):
        raise click.UsageError("--out takes the CSV of --each-line, without --json")
    if each_line:
        _each_line(method, options, None if out == Path("-") else out, overwrite, as_json)
    elif method == "search":
        _search(options, plot, as_json)
    else:
        show_estimate(method, options | {"plot": plot, "as_json": as_json})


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
    from .output import print_fields, print_json, shown_interval, working
    from .rerun import rerun_command

    if plot:
        from algoprob.core.plotting import require_plottable

        from .plots.complexity import plot_bounds

        require_plottable(plot)
    with working("Searching") as bar:
        result = algoprob.complexity(
            sequence,
            history=plot is not None,
            watcher=bar,
            on_stage=lambda stage: bar.say(
                f"Length {stage.max_length}: -log2 M {shown_interval(stage.prior_bits)}"
            ),
            **options,
        )
    if as_json:
        print_json(result)
    else:
        print_fields(_fields(result, options["speed_error"], rerun_command(result, len(sequence), options)))
    if plot:
        plot_bounds(result, plot)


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
    from algoprob.core.report import printable

    from .output import print_json, working

    with working("Scoring") as bar:
        if method == "search":
            from algoprob.verbs.complexity_each import as_csv

            bounds = algoprob.complexity_each(many, watcher=bar, **reading, **options)
            scores = [{"sequence": one.text, "length": one.length} | vars(one.complexity) for one in bounds]
            table = "" if as_json else as_csv(bounds)
        else:
            estimates = algoprob.estimate_each(many, method, watcher=bar, **reading, **options)
            table = estimates.to_json() if as_json else estimates.to_csv()
    if as_json:
        print_json(scores) if method == "search" else click.echo(table)
    elif sys.stdout.isatty():
        click.echo("\n".join(map(printable, table.split("\n"))), nl=False)
    else:
        click.echo(table.encode(errors="backslashreplace"), nl=False)


def _fields(result: "Complexity", speed_error: float | None, rerun: str) -> list[tuple[str, str | list[str]]]:
    from algoprob.core.report import shown_alphabet

    from .output import shown_interval

    fields: list[tuple[str, str | list[str]]] = [
        ("Read", f"{result.reading}, over {shown_alphabet(result.alphabet)}"),
        ("Machine", f"{result.machine}; all figures are in bits"),
    ]
    for name, label in LABELS.items():
        if name in result.kinds:
            fields.append((label, shown_interval(getattr(result, name), result.kinds[name])))
    if result.normalised_prior_bits is not None:
        fields.append(("-log2 M_norm", f"{result.normalised_prior_bits:,.3f} (estimate)"))
    if speed_error:
        reached = "unbounded" if result.speed_error is None else f"at most {result.speed_error:.3g}"
        met = result.speed_error is not None and result.speed_error <= speed_error
        fields.append(
            ("Error of S", reached + ("" if met else "; for less, raise --max-length or give --time"))
        )
    for name, program in result.witnesses.items():
        repeated = name != "km" and program == result.witnesses.get("km")
        fields.append((f"{name.title()} witness", "the same" if repeated else program.lines()))
    return [*fields, ("Rerun Km", rerun), ("Budgets", budget_lines(result.budgets, result.unit))]


def budget_lines(budgets: dict[str, dict[str, int]], unit: str) -> list[str]:
    return [_budget(name, unit, **own) for name, own in budgets.items()]


def _budget(
    name: str, unit: str, max_length: int, max_steps: int, steps_per_symbol: int, max_survivors: int = 0
) -> str:
    more = f" and {steps_per_symbol} more a symbol" if steps_per_symbol else ""
    survivors = f", {max_survivors:,} survivors" if max_survivors else ""
    return f"{name}: {max_length} {unit}, {max_steps:,} steps{more}{survivors}"
