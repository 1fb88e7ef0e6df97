from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import algoprob

from .options import (
    Options,
    TakesText,
    json_option,
    plot_option,
    sequence_options,
    take_sequence,
    take_source,
)

if TYPE_CHECKING:
    from algoprob import Progress


@click.command(cls=TakesText)
@sequence_options
@click.option(
    "--compressor",
    default="search,models",
    show_default=True,
    help="One or more of search, models, chains and network.",
)
@click.option("--rounds", default=32, show_default=True, help="Steps of improvement, each with more data.")
@click.option("--timed", is_flag=True, help="Add log2 of the running time to each size (C_lτ).")
@click.option(
    "--each-line", is_flag=True, help="Rank the lines, or the arguments, as sequences of their own."
)
@click.option(
    "--draw", metavar="MODEL", help="In place of SEQ, draw sequences from a model, such as uniform."
)
@click.option("--length", default=1000, show_default=True, help="With --draw, the length of each.")
@click.option("--seeds", default=20, show_default=True, help="With --draw, how many to draw.")
@click.option("--seed", default=0, show_default=True, help="For the network, and the first for --draw.")
@plot_option
@json_option
def progress(
    each_line: bool,
    draw: str | None,
    length: int,
    seeds: int,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure the bits that a compressor saves by improving on a sequence."""
    if plot and (each_line or draw):
        raise click.UsageError("--plot draws one sequence, so it does not go with --each-line or --draw")
    if draw:
        return _drawn(draw, length, seeds, options, as_json)
    if any(
        click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT
        for name in ("length", "seeds")
    ):
        raise click.UsageError("--length and --seeds go with --draw")
    if each_line:
        return _ranked(options, as_json)
    sequence = take_sequence(options)
    from .output import print_fields, print_json, working

    if plot:
        from algoprob.core.plotting import require_plottable

        from .plots.curiosity import plot_progress

        require_plottable(plot)
    with working("Improving") as bar:
        result = algoprob.progress(sequence, watcher=bar, **options)
    if plot:
        plot_progress(result, plot)
    return print_json(result) if as_json else print_fields(_fields(result))


def _fields(result: "Progress") -> list[tuple[str, str | list[str]]]:
    from algoprob.core.report import shown_alphabet

    def lines(explanation: "str | algoprob.Program") -> list[str]:
        return [explanation] if isinstance(explanation, str) else explanation.lines()

    discoveries = [
        f"{one.gain:,.2f} bits at symbol {one.seen:,}, step {one.effort}, by {lines(one.explanation)[0]}"
        for one in result.discoveries
    ]
    last_gain = max((one.seen for one in result.rounds if one.gain > 0), default=0)
    until = f", none after symbol {last_gain:,}" if last_gain else ""
    return [
        ("Read", f"{result.reading}, over {shown_alphabet(result.alphabet)}"),
        ("Progress", f"{result.progress_bits:,.2f} bits in {len(result.rounds):,} steps{until}"),
        ("Interestingness", f"{result.interestingness:.4f} bits saved a symbol"),
        ("Size", f"{result.bits:,.2f} bits, {result.bits_per_symbol:.4f} a symbol"),
        ("Compressor", lines(result.rounds[-1].explanation)),
        ("Discoveries", discoveries or "none"),
        ("Figures", f"exact for this compressor, by {result.measure}"),
    ]


def _ranked(options: Options, as_json: bool) -> None:
    words = options["words"]
    source, reading = take_source(options)
    from .output import print_json, print_table

    ranking = algoprob.progress_each(words if len(words) > 1 else source, **reading, **options)
    if as_json:
        return print_json(ranking)
    rows = []
    for rank, place in enumerate(ranking.by_beauty, 1):
        text, result = ranking.texts[place], ranking.results[place]
        beauty = rank, f"{result.bits_per_symbol:.4f}"
        interest = ranking.by_interestingness.index(place) + 1, f"{result.interestingness:.4f}"
        rows.append((text[:40] + "…" * (len(text) > 40), *beauty, *interest))
    print_table(("Sequence", "Beauty", "Bits a symbol", "Interestingness", "Saved a symbol"), rows)
    return click.echo("Figures are exact for this compressor. Rank 1 is the best.")


def _drawn(model: str, length: int, seeds: int, options: Options, as_json: bool) -> None:
    if any(options.pop(name) for name in ("words", "file", "raw_bytes", "column", "header", "bins")):
        raise click.UsageError("--draw makes its own sequences, so it reads none")
    from .output import print_fields, print_json, working

    with working("Improving") as bar:
        result = algoprob.progress_drawn(model, length, seeds, watcher=bar, **options)
    if as_json:
        return print_json(result)
    return print_fields(
        [
            ("Progress", f"{result.estimate:,.2f} bits, at most {result.largest:,.2f}"),
            ("Discoveries", f"{result.discoveries:,} in all"),
            ("Figures", f"estimates: the mean of {seeds:,} seeds, with its 95% bootstrap interval"),
        ]
    )
