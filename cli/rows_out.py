"""`--out FILE.csv`, for a command whose result has rows."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from algoprob.core.errors import InputError

from .options import FILE, Options, together
from .runner import show

CSV_SUFFIXES = (".csv", ".txt", "")  # any other would tell a reader to expect another format

overwrite_option = click.option("--overwrite", is_flag=True, help="Replace the file of --out if it exists.")
out_options = together(
    click.option("--out", type=FILE, help="Write the rows to this CSV file; - is standard output."),
    overwrite_option,
)


def require_csv(out: Path, overwrite: bool) -> None:
    from algoprob.core.saving import require_writable

    if out.suffix.lower() not in CSV_SUFFIXES:
        raise InputError(f"--out writes CSV, so the name must end in .csv, unlike {out}")
    require_writable(out, overwrite)


def show_and_save(
    verb: Callable[..., Any], options: Options, doing: str, text_of: Callable[[Any], str] | None = None
) -> None:
    """As `show`, with the options of `out_options`. The file holds the result's rows, or its `text_of`."""
    from algoprob.core.saving import require_writable, whole_file
    from algoprob.verbs.csv_rows import as_csv

    out, overwrite = options.pop("out"), options.pop("overwrite")
    if piped := out == Path("-"):
        if options["as_json"] or options["plot"]:
            raise click.UsageError("--out - prints only the CSV, so it does not go with --json or --plot")
    elif out:
        (require_writable if text_of else require_csv)(out, overwrite)

    def saving(**options: Any) -> Any:
        result = verb(**options)
        text = text_of(result) if text_of else as_csv(result.columns())
        content = text.encode(errors="backslashreplace")
        if piped:
            click.echo(content, nl=False)
        else:
            with whole_file(out, overwrite) as file:
                file.write(content)
        return result

    show(saving if out else verb, options, doing, quiet=piped)
