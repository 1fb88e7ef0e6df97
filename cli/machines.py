import math
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import algoprob

from .complexity import LABELS, budget_lines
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

if TYPE_CHECKING:
    from algoprob import MachineComparison, MachineInfo

size_option = click.option("--alphabet-size", default=2, show_default=True, help="The number of symbols.")


def _print_json(result: object) -> None:
    """Fractions are written as text, such as "3/8", so that they stay exact."""
    import msgspec

    from .output import print_json

    print_json(msgspec.to_builtins(result, enc_hook=str))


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
def list_(as_json: bool) -> None:
    """List the shipped machines. This is the default."""
    from .output import print_table

    shipped = algoprob.list_machines()
    if as_json:
        _print_json({"machines": shipped})
    else:
        print_table(
            ["Name", "Family", "Halts", "Description"],
            [
                (info.name, info.family, "yes" if info.can_halt else "no", info.description)
                for info in shipped
            ],
        )


@machines.command()
@click.argument("machine", default="default", metavar="[NAME|FILE]")
@settings_option
@json_option
def show(as_json: bool, **options: Any) -> None:
    """Print a machine's whole definition as TOML, with its codes in comments."""
    from algoprob.core.report import printable

    info = algoprob.show_machine(**options)
    if as_json:
        _print_json(info)
    else:
        click.echo(info.toml + "".join(f"\n# {printable(line)}".rstrip() for line in _code_lines(info)))


def _code_lines(info: "MachineInfo") -> list[str]:
    lines = []
    for name, codes in info.codes.items():
        rows = [(code.name, code.codeword, code.probability) for code in codes]
        if unused := 1 - sum(code.probability for code in codes):
            rows.append(("(unused)", "", Fraction(unused)))
        width = max(len(cell) for row in rows for cell in row[:2]) + 2
        lines.append(f"Codes of {name}, with their exact probabilities:")
        lines += [f"  {choice:<{width}}{word:<{width}}{chance}" for choice, word, chance in rows]
    return lines


@machines.command()
@click.argument("machine", metavar="FILE")
@settings_option
@size_option
@json_option
def check(as_json: bool, **options: Any) -> None:
    """Check a machine's file, and name its first fault."""
    from .output import print_fields

    info = algoprob.check_machine(**options)
    if as_json:
        _print_json(info)
        return
    print_fields(
        [
            ("Valid", f"{info.name}, of the {info.family} family; lengths are in {info.unit}"),
            ("Halts", "yes" if info.can_halt else "no, so it has no K, m or Ω"),
            ("Reads --given", "yes" if info.reads_given else "no"),
            ("Codes", _code_lines(info)),
        ]
    )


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
def compare(machines: str | None, plot: Path | None, as_json: bool, **options: Any) -> None:
    """Put machines side by side on the same strings: the arguments, or the lines of --file."""
    words = options["words"]
    source, reading = take_source(options)
    from algoprob.verbs.complexity_each import FIGURES

    from .output import working

    if plot:
        from algoprob.core.plotting import require_plottable

        require_plottable(plot)
    if machines is not None:
        options["machines"] = machines
    with working("Searching") as bar:
        strings = source if isinstance(source, Path) else words
        result = algoprob.compare_machines(strings, watcher=bar, **reading, **options)
    label = LABELS[FIGURES[result.figure]]
    _print_json(result) if as_json else _print_comparison(result, label)
    if plot:
        from .plots.machines import plot_comparison

        plot_comparison(result, label, plot)


def _print_comparison(result: "MachineComparison", label: str) -> None:
    from algoprob.core.report import shown_alphabet

    from .output import print_fields, print_table, shown_interval

    columns = [map(shown_interval, result.bits[name], result.kinds[name]) for name in result.bits]
    texts = [text if len(text) <= 48 else text[:47] + "…" for text in result.strings]
    print_fields([("Figure", f"{label} in bits, over {shown_alphabet(result.alphabet)}")])
    click.echo()
    print_table(["String", *result.bits], zip(texts, *columns, strict=True))
    click.echo()
    print_table(
        ["Machines", "Rank correlation", "Strings with a program on both"],
        [
            (f"{first}, {second}", "undefined" if rho is None else f"{rho:.3f} ({kind})", count)
            for first, second, rho, count, kind in result.correlations
        ],
    )
    click.echo()
    budgets = [
        line if list(own) == [name] else f"{name} {line}"
        for name, own in result.budgets.items()
        for line in budget_lines(own, result.units[name])
    ]
    print_fields([("Budgets", budgets or "none: all is counted in closed form")])


@machines.command()
@click.argument("name", required=False, metavar="[NAME|FILE]")
@size_option
@click.option(
    "--output-length", default=32, show_default=True, help="Follow a program for this many symbols."
)
@search_options
@json_option
def omega(name: str | None, as_json: bool, **options: Any) -> None:
    """Bound the probability that a random program halts."""
    if name is not None:
        if options["machine"] not in ("default", name):
            raise click.UsageError("name one machine")
        options["machine"] = name
    from .output import print_fields, working

    with working("Searching") as bar:
        result = algoprob.omega(watcher=bar, **options)
    low, high = math.floor(result.low * 10**9) / 10**9, math.ceil(result.high * 10**9) / 10**9
    kind = "exact" if result.low == result.high else "bounds"
    if as_json:
        _print_json(vars(result) | {"omega": [low, high], "kind": kind})
        return
    budgets = budget_lines(result.budgets, result.unit)
    print_fields(
        [
            ("Machine", f"{result.machine}, over {result.alphabet_size} symbols"),
            ("Ω", f"{result.low} (exact)" if kind == "exact" else f"{low:.9f} to {high:.9f} (bounds)"),
            ("As fractions", "" if kind == "exact" else f"{result.low} to {result.high}"),
            ("Halting", f"{result.halting_programs:,} programs (exact for the budgets)"),
            ("Budgets", [*budgets, f"{result.output_length:,} symbols of output"]),
        ]
    )
