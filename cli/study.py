"""What makes a command score many sequences: the participants of a study, or the lines of a file."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import Options, take_source, together
from .rows_out import out_options, require_csv

if TYPE_CHECKING:
    from algoprob.verbs.study import Scoresheet

study_options = together(
    click.option(
        "--each-line", is_flag=True, help="Score each line as a sequence of its own, and write CSV."
    ),
    click.option(
        "--group-by", multiple=True, metavar="COLUMN", help="Score the rows of each id as a sequence."
    ),
    click.option(
        "--keep", multiple=True, metavar="COLUMN", help="Score each row or group; keep this column."
    ),
    click.option(
        "--long", is_flag=True, help="With these: write each result's own rows, such as its trials."
    ),
    out_options,
)
MANY = "--each-line, --keep or --group-by"


def scores_many(
    prepare: Callable[[Options], Options] = dict, saves_one: bool = False
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the `study_options`. Its function is then called only for a single sequence.

    `prepare` turns the command's options into its verb's. With `saves_one`, the function takes `--out` too.
    """

    def decorate(single: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(single)
        def command(
            each_line: bool, keep: tuple[str], group_by: tuple[str], long: bool, **options: Any
        ) -> None:
            if each_line or keep or group_by:
                _score(single.__name__, keep, group_by, long, options, prepare)
            elif long or (options["out"] and not saves_one):
                raise click.UsageError(f"{'--long' if long else '--out'} goes with {MANY}")
            else:
                if not saves_one:
                    del options["out"], options["overwrite"]
                single(**options)

        return study_options(command)

    return decorate


def _score(
    verb: str,
    keep: tuple[str],
    group_by: tuple[str],
    long: bool,
    options: Options,
    prepare: Callable[[Options], Options],
) -> None:
    out, overwrite, as_json = (options.pop(name) for name in ("out", "overwrite", "as_json"))
    if options.pop("plot"):
        raise click.UsageError(f"--plot draws one sequence, so it does not go with {MANY}")
    if as_json and (out or long):
        raise click.UsageError("--out and --long are for the CSV, so they do not go with --json")
    if (keep or group_by) and options["words"] not in ((), ("-",)):
        raise click.UsageError("--keep and --group-by need a table: give --file")
    options = prepare(options)
    words = options["words"]
    source, reading = take_source(options)

    from algoprob.verbs.study import Scoresheet
    from algoprob.verbs.study_work import Work

    from . import study_out
    from .time_left import working

    if out := None if out == Path("-") else out:
        require_csv(out, overwrite)
    with working("Scoring") as bar:
        data = words if len(words) > 1 else source
        asked = reading | options | {"watcher": bar}
        work = Work(verb, data, keep, group_by, long, asked, rows_only=not as_json)
        if keep or group_by:
            study_out.say_what_was_read(work)
        if out:
            errors = study_out.save_scores(work, out, overwrite)
        else:
            sheet = Scoresheet.of(work, list(work.outcomes()))
            errors = [case.error for case in sheet.cases]
    if not out:
        _print(sheet, as_json)
    study_out.require_no_error(work, errors)


def _print(sheet: "Scoresheet", as_json: bool) -> None:
    if as_json:
        click.echo(sheet.to_json())
    elif sys.stdout.isatty():
        click.echo(str(sheet))
    else:  # a pipe gets the cells as they are, with nothing escaped for a terminal
        click.echo(sheet.to_csv().encode(errors="backslashreplace"), nl=False)
