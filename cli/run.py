from pathlib import Path
from typing import Any

import click

import algoprob

from .options import (
    FILE,
    TakesText,
    alphabet_option,
    given_options,
    json_option,
    machine_option,
    settings_option,
    take_given,
)

STATUSES = {
    "output_limit": "printed as many symbols as --length allows",
    "halted": "halted",
    "silent": "stopped, and will never print again",
    "timeout": "ran out of steps or tape",
    "needs_more_program": "needs more program",
}


@click.command(cls=TakesText)
@click.argument("words", nargs=-1, metavar="[PROGRAM]")
@click.option("--file", type=FILE, help="Read the program from this file; - is standard input.")
@click.option("--length", default=64, show_default=True, help="Stop after this many symbols.")
@alphabet_option
@click.option("--alphabet-size", type=int, help="The number of symbols.  [default: 2]")
@given_options
@machine_option
@settings_option
@click.option("--max-steps", type=int, help="Stop after this many steps.  [default: 1000000]")
@click.option("--trace", is_flag=True, help="Show each step.")
@click.option("--draw", "--plot", type=FILE, help="Draw the flowchart to this SVG, PNG, PDF or DOT file.")
@json_option
def run(words: tuple[str, ...], file: Path | None, draw: Path | None, as_json: bool, **options: Any) -> None:
    """Run one program, written as names or as bits."""
    if bool(words) == bool(file):
        raise click.UsageError("give a program, or --file")
    from .output import print_fields, print_json

    if draw:
        from .plots.flowchart import draw_flowchart, require_drawable

        require_drawable(draw)
    options["given"] = take_given(options) or ""
    result = algoprob.run(file or " ".join(words), **options)
    if draw:
        draw_flowchart(result, draw)
    if as_json:
        print_json(result)
        return
    separator = "" if all(isinstance(symbol, str) and len(symbol) == 1 for symbol in result.output) else " "
    print_fields(
        [
            ("Trace", result.trace),
            ("Output", separator.join(map(str, result.output)) or "(none)"),
            ("Truncated", "the output is longer: raise --length" if result.truncated else ""),
            ("Status", f"{STATUSES[result.status]}, after exactly {result.steps:,} steps"),
            ("Program", result.program.lines()),
            ("Unread", f"the last {result.unread:,} of the program" if result.unread else ""),
        ]
    )
