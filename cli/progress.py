from typing import Any

import click
from click.core import ParameterSource

import algoprob

from .options import TakesText, json_option, plot_option, sequence_options, take_source
from .runner import show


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
def progress(each_line: bool, draw: str | None, length: int, seeds: int, **options: Any) -> None:
    """Measure the bits that a compressor saves by improving on a sequence."""
    if options["plot"] and (each_line or draw):
        raise click.UsageError("--plot draws one sequence, so it does not go with --each-line or --draw")
    given = click.get_current_context().get_parameter_source
    if draw:
        if any(options.pop(name) for name in ("words", "file", "raw_bytes", "column", "header", "bins")):
            raise click.UsageError("--draw makes its own sequences, so it reads none")
        options |= {"source": draw, "length": length, "seeds": seeds}
        show(algoprob.progress_drawn, options, "Improving")
    elif any(given(name) is not ParameterSource.DEFAULT for name in ("length", "seeds")):
        raise click.UsageError("--length and --seeds go with --draw")
    elif each_line:
        words = options["words"]
        source, reading = take_source(options)
        show(algoprob.progress_each, options | reading | {"sequences": words if len(words) > 1 else source})
    else:
        show(algoprob.progress, options, "Improving")
