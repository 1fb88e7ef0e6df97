"""What a result says, apart from where it is shown: in a terminal, as text or as HTML.

A report is a list of blocks. Users' text stays text in each of these forms.
"""

import html
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

LONGEST_LINE = 2000  # characters, where no terminal sets a width; a choice, not tuned
TIME_UNITS = (("days", 86_400), ("h", 3600), ("min", 60), ("s", 1))

Field = tuple[str, str | Sequence[str]]  # a label, and its lines; a field with none is left out


class Grid(NamedTuple):
    """Rows under headings."""

    headings: Sequence[str]
    rows: Iterable[Sequence[object]]


Block = list[Field] | Grid | str  # a string is a paragraph
Report = list[Block]


def printable(text: str) -> str:
    """Control characters in users' symbols are shown, never sent to the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def shortened(text: str, most: int) -> str:
    """At most so many characters, of which the last is … if any were cut."""
    return text if len(text) <= most else text[: most - 1] + "…"


def as_text(report: Report, width: int = LONGEST_LINE, emphasised: Callable[[str], str] = str) -> str:
    """Only grids are folded to `width`. Other lines are never wrapped, so that they can be pasted."""
    return "\n\n".join("\n".join(_text_lines(block, width, emphasised)) for block in report if block)


def _text_lines(block: Block, width: int, emphasised: Callable[[str], str]) -> Iterator[str]:
    if isinstance(block, str):
        yield from map(printable, block.split("\n"))
    elif isinstance(block, Grid):
        yield from _grid_lines(block, width)
    else:
        fields = _filled(block)
        indent = max(len(label) for label, _ in fields) + 2
        for label, lines in fields:
            for number, line in enumerate(lines):
                yield emphasised(printable("" if number else label).ljust(indent)) + printable(line)


def _filled(fields: list[Field]) -> list[tuple[str, Sequence[str]]]:
    return [(label, [lines] if isinstance(lines, str) else lines) for label, lines in fields if lines]


def _grid_lines(grid: Grid, width: int) -> list[str]:
    # rich knows how wide each character is, but is slow to load, and most reports have no grid.
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table, text = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False), io.StringIO()
    for heading in grid.headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in grid.rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console(file=text, width=width, color_system=None, force_jupyter=False).print(table)
    return [line.rstrip() for line in text.getvalue().rstrip("\n").split("\n")]


def as_html(report: Report) -> str:
    # The class keeps a notebook from typesetting a user's $x$ as mathematics.
    blocks = "".join(_html_block(block) for block in report if block)
    return f'<div class="tex2jax_ignore mathjax_ignore">{blocks}</div>'


def _html_block(block: Block) -> str:
    if isinstance(block, str):
        return _element("p", block.split("\n"))
    if isinstance(block, Grid):
        rows = [[_element("th", [heading]) for heading in block.headings]]
        rows += [[_element("td", [str(cell)]) for cell in row] for row in block.rows]
    else:
        rows = [[_element("th", [label]), _element("td", lines)] for label, lines in _filled(block)]
    return "<table>" + "".join(f"<tr>{''.join(cells)}</tr>" for cells in rows) + "</table>"


def _element(tag: str, lines: Iterable[str]) -> str:
    text = "\n".join(html.escape(printable(line)) for line in lines)
    return f'<{tag} style="text-align:left;vertical-align:top;white-space:pre-wrap">{text}</{tag}>'


MOST_LISTED_SYMBOLS = 20  # of an alphabet, so that it fits in a line
LEAST_SHOWN_SHARE = 0.0005  # of a posterior; less would be printed as 0.0%


def read_field(reading: str, alphabet: Sequence[str]) -> Field:
    """The first line of most reports. An empty alphabet stands for the whole numbers."""
    return "Read", f"{reading}, over {shown_alphabet(alphabet)}"


def shown_alphabet(alphabet: Sequence[str]) -> str:
    if not alphabet:
        return "all the whole numbers"
    if len(alphabet) > MOST_LISTED_SYMBOLS:
        return f"{{{', '.join(alphabet[:8])}, …}} of {len(alphabet):,} symbols"
    return f"{{{', '.join(alphabet)}}}"


def shown_probability(probability: float) -> str:
    """Never rounded to a certainty that is not there."""
    if 0.9999 < probability < 1:
        return f"1 - {1 - probability:.1e}"
    return f"{probability:.1e}" if 0 < probability < 1e-4 else f"{probability:.4f}"


def model_caveat(model: str | None = None) -> Field:
    """The field that says where figures come from: one model, or each of several."""
    source = "each model" if model is None else f"the model {model}"
    return "Figures", f"computed from {source}, which may be wrong about the data"


def duration(seconds: float) -> str:
    """In the largest unit that leaves a number of 2 or more."""
    unit, size = next((pair for pair in TIME_UNITS if seconds >= 2 * pair[1]), TIME_UNITS[-1])
    return f"{max(round(seconds / size), 1):,} {unit}"
