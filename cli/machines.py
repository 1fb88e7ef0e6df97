from pathlib import Path
from typing import Any

import click

import algoprob

from .options import (
    TakesText,
    json_option,
    length_option,
    plot_option,
    reading_options,
    search_options,
    settings_option,
    steps_option,
    take_source,
    threads_option,
)
from .runner import show

size_option = click.option("--alphabet-size", default=2, show_default=True, help="The number of symbols.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def machines(context: click.Context, as_json: bool) -> None:
    """List, show, check and compare machines, and bound their Ω."""
    if context.invoked_subcommand is None:
        context.invoke(list_, as_json=as_json)
    elif as_json:
        raise click.UsageError(f"put --json after {context.invoked_subcommand}")


@machines.command("list")
@json_option
def list_(**options: Any) -> None:
    """List the shipped machines. This is the default."""
    show(algoprob.list_machines, options)


@machines.command("show")
@click.argument("machine", default="default", metavar="[NAME|FILE]")
@settings_option
@json_option
def show_command(**options: Any) -> None:
    """Print a machine's whole definition as TOML, with its codes in comments."""
    show(algoprob.show_machine, options)


@machines.command()
@click.argument("machine", metavar="FILE")
@settings_option
@size_option
@json_option
def check(**options: Any) -> None:
    """Check a machine's file, and name its first fault."""
    show(algoprob.check_machine, options)


@machines.command(cls=TakesText)
@click.argument("words", nargs=-1, metavar="[SEQ]...")
@reading_options
@click.option(
    "--machines", metavar="A,B", help="Names or files.  [default: echo,relay,tape,brainfuck,turing]"
)
@click.option(
    "--figure",
    default="km",
    show_default=True,
    help="km, prior, kt, k, halting_prior, speed_prior or speed_kt.",
)
@settings_option
@length_option
@steps_option
@threads_option
@plot_option
@json_option
def compare(machines: str | None, **options: Any) -> None:
    """Put machines side by side on the same strings: the arguments, or the lines of --file."""
    words = options["words"]
    source, reading = take_source(options)
    if machines is not None:
        options["machines"] = machines
    options["sequences"] = source if isinstance(source, Path) else words
    show(algoprob.compare_machines, reading | options, "Searching")


@machines.command()
@click.argument("name", required=False, metavar="[NAME|FILE]")
@size_option
@click.option(
    "--output-length", default=32, show_default=True, help="Follow a program for this many symbols."
)
@search_options
@json_option
def omega(name: str | None, **options: Any) -> None:
    """Bound the probability that a random program halts."""
    if name is not None:
        if options["machine"] not in ("default", name):
            raise click.UsageError("name one machine")
        options["machine"] = name
    show(algoprob.omega, options, "Searching")
