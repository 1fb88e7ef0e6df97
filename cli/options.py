"""Options that several commands share."""

import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from algoprob.sequences import Sequence

Command = TypeVar("Command", bound=Callable[..., Any])
Options = dict[str, Any]

FILE = click.Path(path_type=Path, allow_dash=True)
READING = ("alphabet", "raw_bytes", "column", "header", "bins")


class TakesText(click.Command):
    """A command whose argument may start with a minus, as `-1,1,-1` or the program `-[.]` do."""

    ignore_unknown_options = True

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        known = [name for param in self.get_params(context) for name in (*param.opts, *param.secondary_opts)]
        for arg in args[: args.index("--")] if "--" in args else args:
            name = arg.partition("=")[0]
            if name.startswith("-") and name.lstrip("-")[:1].isalpha() and name not in known:
                raise click.NoSuchOption(name, possibilities=_similar(name, known), ctx=context)
        return super().parse_args(context, args)


def _similar(name: str, known: list[str]) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(name, known)


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _parsed_settings(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> Options:
    settings: Options = {}
    for pair in pairs:
        key, equals, text = (piece.strip() for piece in pair.partition("="))
        if not equals:
            raise click.BadParameter(f"{pair!r} must be KEY=VALUE")
        try:
            settings[key] = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            settings[key] = text
    return settings


def set_option(help: str) -> Callable[[Command], Command]:
    return click.option(
        "--set", "settings", multiple=True, metavar="KEY=VALUE", callback=_parsed_settings, help=help
    )


alphabet_option = click.option("--alphabet", metavar="012", help="The symbols, in order: 012, or rain,sun.")
alphabet_size_option = click.option("--alphabet-size", type=int, help="The number of symbols.  [default: 2]")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
plot_option = click.option("--plot", type=FILE, help="Draw the result to this PNG, SVG or PDF file.")
threads_option = click.option("--threads", type=int, help="Cores to use.  [default: all]")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run the shards on this Dask cluster.")
steps_option = click.option("--max-steps", type=int, help="Steps that each program may run.")
length_option = click.option("--max-length", type=int, help="Longest program, in the machine's own unit.")
settings_option = set_option("Override a machine's field.")
machine_option = click.option(
    "--machine", default="default", metavar="NAME|FILE", help="See `algoprob machines`.", show_default=True
)
search_options = together(machine_option, settings_option, length_option, steps_option, threads_option)

reading_options = together(
    click.option("--file", type=FILE, help="Read the sequence from this file; - is standard input."),
    click.option("--bytes", "raw_bytes", is_flag=True, help="Read raw bytes."),
    alphabet_option,
    click.option("--column", help="A table's column or a FASTA record, by name or by number from 1."),
    click.option("--header/--no-header", default=None, help="Whether the first line is a header."),
    click.option("--bins", type=int, help="Turn measurements into this many symbols."),
)
given_options = together(
    click.option("--given", metavar="SEQ", help="Side information that programs can read."),
    click.option("--given-file", type=FILE, help="Read the side information from this file."),
)
sequence_options = together(click.argument("words", nargs=-1, metavar="[SEQ]"), reading_options)


def take_source(options: Options) -> tuple[str | Path, Options]:
    """Remove the options that say what to read and how."""
    words, file = options.pop("words"), options.pop("file")
    reading = {name: options.pop(name) for name in READING}
    if bool(words) == bool(file):
        raise click.UsageError(
            "give a sequence or --file, not both" if file else "give a sequence, or --file"
        )
    text = " ".join(words)
    for word in {text, *(word for word in words if "." in word)}:
        _refuse_file(word, "--file")
    return file or (Path("-") if text == "-" else text), reading


def _refuse_file(text: str, option: str) -> None:
    """A file's name is a valid sequence of characters, but is never meant as one."""
    if os.path.exists(text) and text.strip("./"):
        raise click.UsageError(f"{text} is a file: read it with {option} {text}, or pipe these characters in")


def take_given(options: Options) -> str | Path | None:
    text, file = options.pop("given"), options.pop("given_file")
    if text and file:
        raise click.UsageError("give --given or --given-file, not both")
    _refuse_file(text or "", "--given-file")
    return file or text or None


def take_sequence(options: Options, **more: Any) -> "Sequence":
    source, reading = take_source(options)
    from algoprob.sequences import read_sequence

    return read_sequence(source, **reading, **more)
