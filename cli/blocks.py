"""The table methods of `complexity`: their options, and how their results look."""

import csv
import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from .options import together

if TYPE_CHECKING:
    from algoprob import Decomposition, TableValue
    from algoprob.core.arrays import Floats

Fields = list[tuple[str, str | list[str]]]

TABLE_OPTIONS = {
    "bdm": ("table", "grid", "block", "step", "overlap", "partition", "min_length", "flips"),
    "ctm": ("table", "grid", "window", "prior_random"),
}
COLUMNS = {
    "bdm": "length bits kind block step partition missing_blocks dropped_symbols table flips",
    "ctm": "length bits kind in_table probability_random mean_local_bits missing_windows table local_bits "
    "suggested_window",
}
MOST_LISTED = 40

table_options = together(
    click.option("--table", metavar="FILE|NAME", help="bdm, ctm: an output table.  [default: a shipped one]"),
    click.option("--grid/--no-grid", default=None, help="bdm, ctm: whether equal rows are a picture."),
    click.option("--block", type=int, help="bdm: symbols in a block.  [default: 12 for the binary table]"),
    click.option("--step", type=int, help="bdm: symbols from one block's start to the next one's."),
    click.option("--overlap", type=int, help="bdm: symbols that neighbouring blocks share."),
    click.option(
        "--partition",
        type=click.Choice(["recursive", "ignore", "correlated"]),
        default="recursive",
        help="bdm: keep the tail (the default), drop it, or drop it and slide by one symbol.",
    ),
    click.option("--min-length", type=int, help="bdm: drop a tail shorter than this."),
    click.option("--flips", is_flag=True, help="bdm: the change in bits from changing each symbol."),
    click.option("--window", type=int, help="ctm: the local complexity, in windows of this length."),
    click.option("--prior-random", default=0.5, help="ctm: the prior of a fair coin.", show_default=True),
)


def estimate_fields(result: "Decomposition | TableValue") -> Fields:
    from algoprob import Decomposition
    from algoprob.core.report import shown_alphabet

    return [
        ("Read", f"{result.reading}, over {shown_alphabet(result.alphabet)}"),
        ("Table", result.table),
        *(_bdm_fields(result) if isinstance(result, Decomposition) else _ctm_fields(result)),
    ]


def _bdm_fields(result: "Decomposition") -> Fields:
    from algoprob.sequences.tokens import counted

    layout = f"length {result.block}, step {result.step}, partition {result.partition}"
    fields: Fields = [
        ("BDM", f"{result.bits:,.3f} bits (estimate)"),
        ("Blocks", f"{result.blocks:,}, {result.distinct_blocks:,} distinct; {layout}"),
    ]
    if result.dropped_symbols:
        fields.append(("Dropped", f"a tail of {counted(result.dropped_symbols, 'symbol')}"))
    if result.missing_blocks:
        more = ", …" * (result.missing_blocks > len(result.missing_examples))
        lacking = (
            f"the table lacks {counted(result.missing_blocks, 'distinct block')}; "
            "such a string costs the largest value for its length, plus 1"
        )
        fields.append(("Missing", [lacking, ", ".join(result.missing_examples) + more]))
    if result.flips is not None and result.length:
        fields.append(("Flips", ["change in bits (estimates)", *_profile(result.flips, "+.2f")]))
    return fields


def _ctm_fields(result: "TableValue") -> Fields:
    from algoprob.core.report import shown_probability
    from algoprob.sequences.tokens import counted
    from algoprob.verbs.ctm import remedy

    advice = remedy(result.suggested_window)
    whole = "none: the table lacks this string" + (f"; {advice}" if result.window is None else "")
    fields: Fields = [("CTM", whole if result.bits is None else f"{result.bits:,.3f} bits (estimate)")]
    if result.probability_random is not None:
        source = "coin" if len(result.alphabet) == 2 else f"{len(result.alphabet)}-sided die"
        odds = f"a fair {source} rather than a machine, from a prior of {result.prior_random:g}"
        fields.append(("P(random)", f"{shown_probability(result.probability_random)} (estimate): {odds}"))
    if result.local_bits is not None:
        mean = "no mean" if result.missing_windows else f"mean {result.mean_local_bits:.3f} bits (estimate)"
        known = result.missing_windows < len(result.local_bits)
        profile = _profile(result.local_bits, ".2f") if known else []
        fields.append(("Local", [f"{mean}, in windows of {result.window}", *profile]))
    if result.missing_windows:
        fields.append(("Missing", f"the table lacks {counted(result.missing_windows, 'window')}; {advice}"))
    return fields


def _profile(values: "Floats", style: str) -> list[str]:
    """A value for each position, or only the extremes if there are many. At least one must be known."""
    import numpy as np

    texts = ["none" if np.isnan(value) else format(value, style) for value in values[:MOST_LISTED]]
    rows = [" ".join(texts[start : start + 10]) for start in range(0, len(texts), 10)]
    low, high = np.nanargmin(values), np.nanargmax(values)
    return [
        f"least {values[low]:{style}} at position {low + 1:,}, most {values[high]:{style}} at {high + 1:,}",
        *(rows if len(values) <= MOST_LISTED else [f"--json lists all {len(values):,}"]),
    ]


def estimates_csv(method: str, scores: "Iterable[tuple[str, Decomposition | TableValue]]") -> str:
    """A row for each sequence. The values by position share a cell."""
    import numpy as np

    from algoprob.core.saving import as_text

    def cell(value: object) -> object:
        if isinstance(value, np.ndarray):
            return str(value.tolist()).replace("nan", "null")
        return as_text(value) if isinstance(value, str) else value

    text, columns = io.StringIO(), COLUMNS[method].split()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["sequence", *columns])
    writer.writerows([cell(line), *(cell(getattr(one, name)) for name in columns)] for line, one in scores)
    return text.getvalue()
