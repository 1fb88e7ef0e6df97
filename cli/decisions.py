"""The commands that act on predictions."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import algoprob

from .options import (
    FILE,
    TakesText,
    alphabet_option,
    json_option,
    plot_option,
    search_options,
    sequence_options,
    take_sequence,
    together,
)

if TYPE_CHECKING:
    from algoprob.models.losses import Decision

MOST_SHOWN = 10


def _positions(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    return None if text is None else [click.INT(piece, option, context) for piece in text.split(",")]


def _odds(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    pieces = [piece.rpartition("=") for piece in text.split(",")]
    names = [name.strip() for name, _, _ in pieces]
    odds = [click.FLOAT(number, option, context) for _, _, number in pieces]
    if any(names) and (not all(names) or len(set(names)) < len(names)):
        raise click.BadParameter("name every symbol once, as in rain=3,sun=1.4, or name none")
    return dict(zip(names, odds, strict=True)) if any(names) else odds


loss_option = click.option("--loss", type=FILE, help="A CSV file: a row of losses for each action.")
acting_options = together(
    click.option("--model", default="universal", show_default=True, help="A name with options."),
    click.option("--delay", default=0, show_default=True, help="How many of the latest symbols are unseen."),
    click.option("--every", default=1, metavar="M", help="Count only every M-th position."),
    click.option("--positions", metavar="3,7", callback=_positions, help="Count only these, from 1."),
    search_options,
    plot_option,
    json_option,
)


def decision_lines(decision: "Decision | None") -> list[str]:
    if decision is None:
        return []
    ranked = sorted(decision.expected_losses.items(), key=lambda pair: (pair[0] != decision.action, pair[1]))
    width = max(len(action) for action, _ in ranked[:MOST_SHOWN])
    return [
        f"{action:<{width}}  expected loss {loss:z,.6g}" + "  (chosen)" * (action == decision.action)
        for action, loss in ranked[:MOST_SHOWN]
    ]


@click.command(cls=TakesText)
@sequence_options
@loss_option
@acting_options
def decide(as_json: bool, plot: Path | None, **options: Any) -> None:
    """Act before each symbol, and add up the loss. With no --loss, a wrong guess costs 1."""
    sequence = take_sequence(options)
    from algoprob.core.report import model_caveat

    from .output import print_fields, print_json, working

    _require_plottable(plot)
    with working("Deciding") as bar:
        result = algoprob.decide(sequence, watcher=bar, **options)
    fields = [
        _read(result.reading, result.alphabet),
        ("Loss", f"{result.loss:z,.10g} at {result.counted:,} positions"),
        ("Actions", _tally(result.taken)),
        ("Best fixed", f"{result.best_fixed_action}, with loss {result.best_fixed_loss:z,.10g}"),
        ("Next", decision_lines(result.next)),
        model_caveat(result.model),
    ]
    print_json(result) if as_json else print_fields(fields)
    if plot:
        from .plots.decisions import plot_decisions

        plot_decisions(result, plot)


@click.command(cls=TakesText)
@sequence_options
@click.option(
    "--odds",
    callback=_odds,
    metavar="ODDS",
    help="What a stake of 1 returns: 1.9, or rain=3,sun=1.4.  [default: the alphabet's size]",
)
@acting_options
def bet(as_json: bool, plot: Path | None, **options: Any) -> None:
    """Bet on each symbol at fixed odds."""
    sequence = take_sequence(options)
    from algoprob.core.report import model_caveat

    from .output import print_fields, print_json, working

    _require_plottable(plot)
    with working("Betting") as bar:
        result = algoprob.bet(sequence, watcher=bar, **options)
    ahead = "" if result.ahead_from is None else f", ahead from position {result.ahead_from:,} on"
    wealth = "all lost" if result.doublings is None else f"multiplied by 2^{result.doublings:z,.2f}"
    fields = [
        _read(result.reading, result.alphabet),
        ("Odds", ", ".join(f"{symbol}={odds:g}" for symbol, odds in list(result.odds.items())[:MOST_SHOWN])),
        ("Flat stakes", [f"profit {result.profit:z,.10g}{ahead}", _tally(result.taken)]),
        ("Proportional", f"wealth {wealth}"),
        ("Next", f"{result.next}, with expected profit {result.expected_profits[result.next]:z,.4g}"),
        model_caveat(result.model),
    ]
    print_json(result) if as_json else print_fields(fields)
    if plot:
        from .plots.decisions import plot_bets

        plot_bets(result, plot)


@click.command()
@click.argument("table", type=FILE)
@click.option("--label", required=True, help="The column to predict, by name or by number from 1.")
@click.option("--features", metavar="A,B", help="The columns to predict it from.  [default: all others]")
@click.option("--model", default="kt", show_default=True, help="For the labels of rows that look alike.")
@click.option("--together", default=2, show_default=True, help="The most features that act together.")
@alphabet_option
@json_option
def classify(as_json: bool, features: str | None, **options: Any) -> None:
    """Predict a table's labels from its other columns."""
    from algoprob.core.report import model_caveat, shown_probability

    from .output import print_fields, print_json, print_table

    result = algoprob.classify(features=None if features is None else features.split(","), **options)
    if as_json:
        print_json(result)
        return
    shares = [f"{share:6.1%}  {name}" for name, share in result.posterior.items() if share >= 0.0005]
    print_fields(
        [
            _read(result.reading, result.alphabet),
            ("Code length", "unbounded" if result.bits is None else f"{result.bits:,.2f} bits"),
            ("Errors", f"{result.errors:,} of {result.labelled:,}, each row guessed from those above it"),
            ("Features", shares[:MOST_SHOWN]),
            model_caveat(result.model),
        ]
    )
    if result.predictions:
        click.echo()
        print_table(
            ["Row", "Label", "Probability"],
            (
                [own.row, own.label, shown_probability(own.probabilities[own.label])]
                for own in result.predictions
            ),
        )


def _require_plottable(plot: Path | None) -> None:
    if plot:
        from algoprob.core.plotting import require_plottable

        require_plottable(plot)


def _read(reading: str, alphabet: tuple[str, ...]) -> tuple[str, str | list[str]]:
    from algoprob.core.report import shown_alphabet

    return "Read", f"{reading}, over {shown_alphabet(alphabet)}"


def _tally(taken: dict[str, int]) -> str:
    commonest = sorted(taken.items(), key=lambda pair: -pair[1])[:MOST_SHOWN]
    return ", ".join(f"{action} × {count:,}" for action, count in commonest if count)
