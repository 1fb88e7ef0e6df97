from typing import TYPE_CHECKING, Any

import click

import algoprob

from .decisions import decision_lines, loss_option
from .options import TakesText, json_option, search_options, sequence_options, take_sequence

if TYPE_CHECKING:
    from algoprob import Prediction
    from algoprob.core.report import Field

MOST_SHOWN = 10


@click.command(cls=TakesText)
@sequence_options
@click.option("--ahead", default=8, show_default=True, help="How many symbols to continue.")
@click.option(
    "--model", default="universal", show_default=True, help="A name with options, such as ctw:depth=8."
)
@loss_option
@search_options
@json_option
def predict(as_json: bool, **options: Any) -> None:
    """Predict what follows a sequence, and explain it."""
    sequence = take_sequence(options)
    from .output import print_fields, print_json, working

    with working("Searching") as bar:
        result = algoprob.predict(sequence, watcher=bar, **options)
    if as_json:
        print_json(result)
    else:
        print_fields(_fields(result, sequence.separator))


def _fields(result: "Prediction", separator: str) -> "list[Field]":
    from algoprob.core.report import model_caveat, shown_alphabet

    shares = sorted(result.posterior.items(), key=lambda pair: -pair[1])[:MOST_SHOWN]
    if result.other in result.continuation:  # a word among single characters
        separator = separator or " "
    continuation = [separator.join(map(str, result.continuation))] if result.continuation else []
    return [
        ("Read", f"{result.reading}, over {shown_alphabet(result.alphabet)}"),
        ("Next", _next_lines(result)),
        ("Action", decision_lines(result.decision)),
        ("Continuation", continuation + [result.stopped] * bool(result.stopped)),
        (
            "Code length",
            "none: the model rules this sequence out" if result.bits is None else f"{result.bits:,.2f} bits",
        ),
        ("Posterior", ", ".join(f"{name} {share:.1%}" for name, share in shares if share >= 0.0005)),
        ("Explanation", _explanation_lines(result) + [result.note] * bool(result.note)),
        model_caveat(result.model),
    ]


def _next_lines(result: "Prediction") -> list[str]:
    from algoprob.core.report import shown_probability

    ranked = sorted(result.probabilities.items(), key=lambda pair: -pair[1])
    known = [pair for pair in ranked if pair[0] != result.other]
    shown, rest = known[:MOST_SHOWN], known[MOST_SHOWN:]
    width = max(len(symbol) for symbol in [*dict(shown), result.other or ""])
    lines = [f"{symbol:<{width}}  {shown_probability(chance)}" for symbol, chance in shown]
    if rest:
        lines.append(f"{len(rest):,} more, together {shown_probability(sum(chance for _, chance in rest))}")
    if result.other is None:
        return lines
    other = f"{result.other:<{width}}  {shown_probability(result.probabilities[result.other])}"
    if not result.alphabet:
        return [*lines, other]
    other += "  (a symbol not seen yet)"
    return [other, *lines] if ranked[0][0] == result.other else [*lines, other]


def _explanation_lines(result: "Prediction") -> list[str]:
    if result.explanation is None:
        return []
    verdict = "Shorter" if result.shorter_than_data else "Not shorter"
    data = f"{round(result.data_bits, 2):,}".removesuffix(".0")
    return [
        *result.explanation.lines(),
        f"{verdict} than the data, which take {data} bits written out.",
    ]
