from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import algoprob

from .options import (
    FILE,
    READING,
    TakesText,
    json_option,
    plot_option,
    search_options,
    sequence_options,
    take_sequence,
)

if TYPE_CHECKING:
    from algoprob.models.scores import Comparison, Estimate, Regret, Score


@click.command(cls=TakesText)
@sequence_options
@click.option(
    "--models",
    default="universal,ctw,ppm,kt,uniform",
    show_default=True,
    metavar="A,B",
    help="Names with options, such as markov:order=2,ctw:depth=8.",
)
@click.option("--probabilities", type=FILE, multiple=True, help="A CSV file of your own model's predictions.")
@click.option("--source", metavar="MODEL", help="Draw the data from this model, and add regret and bounds.")
@click.option("--length", type=int, help="Symbols to draw.  [default: 1000]")
@click.option("--seed", type=int, help="For the draws.  [default: 0]")
@click.option("--runs", default=1, show_default=True, help="Sequences to draw and average over.")
@search_options
@plot_option
@json_option
def compare(as_json: bool, plot: Path | None, probabilities: tuple[Path, ...], **options: Any) -> None:
    """Score several predictors on the same data."""
    if options["source"] is None:
        options["sequence"] = take_sequence(options)
    else:
        unused = [options.pop(name) for name in ("words", "file", *READING) if name != "alphabet"]
        if any(unused):
            raise click.UsageError("--source draws the data, so it takes no sequence and nothing to read")
    from .output import print_json, working

    if plot:
        from algoprob.core.plotting import require_plottable

        require_plottable(plot)
    short = len({path.name for path in probabilities}) == len(probabilities)
    given = {path.name if short else str(path): path for path in probabilities} or None
    with working("Scoring") as bar:
        result = algoprob.compare(probabilities=given, history=bool(plot), watcher=bar, **options)
    print_json(result) if as_json else _print(result)
    if plot:
        from .plots.comparison import plot_comparison

        plot_comparison(result, plot)


def _print(result: "Comparison") -> None:
    from algoprob.core.report import model_caveat, shown_alphabet

    from .output import print_fields, print_table

    scores = list(result.models.items())
    readings = [f"{name}: {score.reading}" for name, score in scores if score.reading]
    data = f"{result.reading}, over {shown_alphabet(result.alphabet)}"
    means = "Figures", "estimates: means over the runs ± standard errors"
    print_fields(
        [
            ("Drew" if result.source else "Read", [data, *readings]),
            model_caveat() if result.runs == 1 else means,
        ]
    )
    click.echo()
    scores += [("the source", result.informed)] if result.informed else []
    print_table(["Model", "Bits", "Bits a symbol", "Errors", "Seconds"], (_row(*pair) for pair in scores))
    if result.source:
        click.echo()
        print_table(
            ["Model", "w", "Extra bits", "Bound", "Extra errors", "Bound", "Squared distance", "Bound"],
            (_regret_row(name, score.regret) for name, score in scores if score.regret),
        )
        click.echo(f"\n{result.note}")


def _row(name: str, score: "Score") -> list[str]:
    return [
        name,
        "unbounded" if score.bits is None else f"{score.bits:,.2f}",
        _shown(score.bits_per_symbol, ".4f"),
        "unknown" if score.errors is None else f"{round(score.errors, 1):,}",
        _shown(score.seconds, ".3f"),
    ]


def _regret_row(name: str, regret: "Regret") -> list[str]:
    return [
        name,
        "unknown" if regret.weight is None else f"{regret.weight:.4g}",
        _estimate(regret.bits),
        _shown(regret.bits_bound),
        _estimate(regret.errors),
        _shown(regret.errors_bound),
        _estimate(regret.squared_distance),
        _shown(regret.squared_distance_bound),
    ]


def _estimate(estimate: "Estimate") -> str:
    if estimate.mean is None:
        return "unbounded"
    return _shown(estimate.mean) + ("" if estimate.error is None else f" ± {_shown(estimate.error)}")


def _shown(value: float | None, form: str = ",.2f") -> str:
    return "-" if value is None else format(value, "z" + form)
