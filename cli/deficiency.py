import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import algoprob

from .options import TakesText, json_option, plot_option, search_options, sequence_options, take_sequence

if TYPE_CHECKING:
    from algoprob import Deficiency


@click.command(cls=TakesText)
@sequence_options
@click.option("--source", default="uniform", show_default=True, help="The model μ that is put to the test.")
@click.option("--model", default="universal", show_default=True, help="The model ξ that tests it, or M.")
@search_options
@plot_option
@json_option
def deficiency(as_json: bool, plot: Path | None, **options: Any) -> None:
    """Measure how far from random a sequence is."""
    sequence = take_sequence(options)
    from .output import print_fields, print_json, working

    if plot:
        from algoprob.core.plotting import require_plottable

        require_plottable(plot)
    with working("Scoring") as bar:
        result = algoprob.deficiency(sequence, watcher=bar, **options)
    print_json(result) if as_json else print_fields(_fields(result))
    if plot:
        from .plots.comparison import plot_deficiency

        plot_deficiency(result, plot)


def _fields(result: "Deficiency") -> list[tuple[str, str]]:
    from .output import shown_alphabet

    def shown(bits: float) -> str:
        if not math.isfinite(bits):
            return "unbounded" if bits > 0 else "none"
        value = math.floor(bits * 100) / 100 if result.kind == "lower bound" else round(bits, 2)
        return f"{value:z,.2f} bits ({result.kind})"

    highest = result.curve[result.max_position]
    chance = (
        f"2^-{math.floor(highest):,}" if 10 <= highest < math.inf else math.ceil(result.p_value * 1e4) / 1e4
    )
    return [
        ("Read", f"{result.reading}, over {shown_alphabet(result.alphabet)}"),
        ("Test", f"of the source {result.source}, by the model {result.model}"),
        ("Deficiency", shown(result.curve[-1])),
        ("Maximum", f"{shown(highest)}, after {result.max_position:,} symbols"),
        ("Chance", f"at most {chance} that the source gives a maximum so high (bound)"),
        ("Note", result.note),
    ]
