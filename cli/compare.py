from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import algoprob

from .options import (
    FILE,
    READING,
    Options,
    TakesText,
    json_option,
    plot_option,
    search_options,
    sequence_options,
)
from .runner import show
from .study import MANY, scores_many


def _for_many(options: Options) -> Options:
    if options.pop("probabilities") or options.pop("source"):
        raise click.UsageError(f"--probabilities and --source are for one sequence, not for {MANY}")
    return options


@click.command(cls=TakesText)
@sequence_options
@click.option(
    "--models",
    metavar="A,B",
    help="Names with options, such as markov:order=2,ctw:depth=8.  "
    "[default: universal,ctw,ppm,kt,uniform; for numbers, universal,statistics,literal; "
    "for samples, ctw,ppm,kt,uniform]",
)
@click.option(
    "--probabilities",
    type=FILE,
    multiple=True,
    help="Your own model's predictions: CSV, or .npy for samples.",
)
@click.option("--source", metavar="MODEL", help="Draw the data from this model, and add regret and bounds.")
@click.option("--length", type=int, help="Symbols to draw.  [default: 1000]")
@click.option("--seed", type=int, help="For the draws.  [default: 0]")
@click.option("--runs", default=1, show_default=True, help="Sequences to draw and average over.")
@search_options
@plot_option
@json_option
@scores_many(_for_many)
def compare(probabilities: tuple[Path, ...], **options: Any) -> None:
    """Score several predictors on the same data.

    A --file that `sample` wrote is scored whole, with loss and accuracy by position.
    """
    if options["source"] is not None:
        unused = [options.pop(name) for name in ("words", "file", *READING) if name != "alphabet"]
        if any(unused):
            raise click.UsageError("--source draws the data, so it takes no sequence and nothing to read")
    elif options["file"] and not options["column"] and not options["words"]:
        from algoprob.tables.sample_input import is_sample_file

        if is_sample_file(options["file"]):
            options["sequence"] = options.pop("file")
            if any(options.pop(name) for name in ("words", *READING) if name != "alphabet"):
                raise click.UsageError("of the options for reading, a file of samples takes only --alphabet")
            if click.get_current_context().get_parameter_source("machine") != ParameterSource.DEFAULT:
                # Once loaded, even `default` counts as named, and does not give way to the samples' machine.
                options["machine"] = algoprob.load_machine(options["machine"])
    names_differ = len({path.name for path in probabilities}) == len(probabilities)
    given = {path.name if names_differ else str(path): path for path in probabilities}
    show(
        algoprob.compare,
        options | {"probabilities": given or None, "history": bool(options["plot"])},
        "Scoring",
    )
