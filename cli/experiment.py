from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import algoprob

from .options import json_option, plot_option

if TYPE_CHECKING:
    from algoprob import Experiment
    from algoprob.verbs.experiments.results import Value


@click.command()
@click.argument("name", required=False)
@click.option("--set", "pairs", multiple=True, metavar="KEY=VALUE", help="Set one of its parameters.")
@json_option
@plot_option
def experiment(name: str | None, pairs: tuple[str, ...], as_json: bool, plot: Path | None) -> None:
    """Run a theorem of the papers; with no NAME, list them."""
    if name is None and (pairs or plot):
        raise click.UsageError("name an experiment; `algoprob experiment` lists them")
    if not all("=" in pair for pair in pairs):
        raise click.UsageError("--set takes KEY=VALUE")
    from .output import print_json

    if name is None:
        return print_json(algoprob.list_experiments()) if as_json else _print_list()
    if plot:
        from algoprob.core.plotting import require_plottable

        from .plots.experiments import plot_experiment

        require_plottable(plot)
    # Values stay text, or the sequence 1010 would become a number.
    parameters = {key.strip(): text.strip() for key, _, text in (pair.partition("=") for pair in pairs)}
    result = algoprob.experiment(name, **parameters)
    if plot:
        plot_experiment(result, plot)
    return print_json(result) if as_json else _print_result(result)


def _print_list() -> None:
    from .output import print_fields

    fields = []
    for name, info in algoprob.list_experiments().items():
        lines = [f"  {_setting(key, info.defaults[key]):<24}  {info.meanings[key]}" for key in info.defaults]
        fields.append((name, [info.claim, *lines]))
    print_fields(fields)


def _print_result(result: "Experiment") -> None:
    from .output import print_fields, print_table

    settings = " ".join(_setting(key, value) for key, value in result.parameters.items() if value != [])
    print_fields([("Claim", result.claim), ("Parameters", settings), ("Method", result.method)])
    click.echo()
    verdicts = {True: "yes", False: "NO", None: ""}
    print_table(
        ["Measured", "Value", "", "Bound or limit", "Value", "Holds"],
        (
            [*_cells(row.measured), row.relation or "", *_cells(row.bound), verdicts[row.holds]]
            for row in result.rows
        ),
    )
    if grid := result.grid:
        click.echo(f"\n{grid.row_label} (row) {grid.column_label} (column)\n")
        print_table(
            ["", *(str(number) for number, _ in enumerate(grid.names, 1))],
            ([f"{row + 1} {name}", *grid.cells()[row]] for row, name in enumerate(grid.names)),
        )


def _cells(value: "Value | None") -> list[str]:
    if value is None:
        return ["", ""]
    error = "" if value.error is None else f" ± {value.error:.2g}"
    return [value.name, f"{value.number:,.6g}{error} ({value.kind})"]


def _setting(key: str, value: Any) -> str:
    """As `--set` takes it."""
    from algoprob.core.options import spelled

    text = spelled(value)
    return f"{key}='{text}'" if " " in text or ";" in text else f"{key}={text}"
