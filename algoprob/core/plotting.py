"""What all plots share."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from reprlib import repr as brief

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from algoprob.core.errors import InputError
from algoprob.core.report import printable
from algoprob.core.saving import require_writable, whole_file

# How Matplotlib begins a file in each format. A paper that holds a plot, or a drawing made from one, has
# Matplotlib's name somewhere in it, but begins in another way.
FORMATS = {
    "png": rb"\x89PNG.{8}IHDR.{21}tEXtSoftware\0Matplotlib",
    "svg": rb"<\?xml[^>]*>\s*<!DOCTYPE svg[^>]*>\s*<svg[^>]*>\s*<metadata>.*<dc:title>Matplotlib",
    "pdf": rb"%PDF-1\.\d\n%\xac\xdc \xab\xba\n",
}
BEGINNING_BYTES = 1024  # enough for each of them
PLOT_WIDTH, PLOT_HEIGHT = 8.5, 4.5  # inches
PANEL_HEIGHT = 2.7  # for each panel, where there are several
TITLE_CHARACTERS = 80  # about as many as fit in PLOT_WIDTH
STYLE = {
    "axes.formatter.use_mathtext": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "savefig.dpi": 110,
}


def require_plottable(path: Path | None) -> None:
    """Call this before long work."""
    if path is not None:
        if path.suffix[1:].lower() not in FORMATS:
            raise InputError(f"a plot's name must end in .png, .svg or .pdf, unlike {path}")
        require_replaceable(path, FORMATS[path.suffix[1:].lower()])


def require_replaceable(path: Path, beginning: bytes) -> None:
    """A plot may replace an empty file, or an earlier plot, which is known by how it begins."""
    require_writable(path, overwrite=True)
    if path.exists():
        with path.open("rb") as file:
            found = file.read(BEGINNING_BYTES)
        if found and not re.match(beginning, found, re.DOTALL):
            raise InputError(f"{path} exists and is not an earlier plot: choose another name, or delete it")


@contextmanager
def figure(path: Path, width: float = 7.5, height: float = 4.5) -> Iterator[Figure]:
    """A figure that is saved to `path` when the block ends. None of its text is read as mathematics."""
    with matplotlib.rc_context({"text.parse_math": False}), _saved(path) as drawing:
        drawing.set_size_inches(width, height)
        yield drawing


def draw(panels: Sequence[Callable[[Axes], None]], axes: Axes | Sequence[Axes] | None) -> Axes:
    """As many panels as there are axes, or all on a new figure of pyplot's, which a notebook shows."""
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        if axes is None:
            from matplotlib import pyplot

            axes = _stacked(pyplot.figure(), len(panels))
        each = list(np.ravel(np.array(axes, object)))
        if not each or not all(isinstance(own, Axes) for own in each):
            raise InputError(f"ax must be Matplotlib's Axes, or a list of them, not {brief(axes)}")
        for panel, own in zip(panels, each, strict=False):
            with _new_text_kept_plain(own):
                panel(own)
    first: Axes = each[0]
    return first


def save(panels: Sequence[Callable[[Axes], None]], path: Path) -> None:
    with _saved(path) as drawing:
        draw(panels, _stacked(drawing, len(panels)))


def legend_beside(axes: Axes) -> None:
    """Of every line and band. Labels are given outright, or a name that starts with _ would be dropped."""
    drawn = [*axes.lines, *axes.collections]
    labels = [printable(str(own.get_label())) for own in drawn]
    axes.legend(drawn, labels, loc="upper left", bbox_to_anchor=(1, 1), fontsize=9)


@contextmanager
def _saved(path: Path) -> Iterator[Figure]:
    require_plottable(path)
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        drawing = Figure(layout="constrained")
        yield drawing
        with whole_file(path, overwrite=True) as file:
            drawing.savefig(file, format=path.suffix[1:].lower())


@contextmanager
def _new_text_kept_plain(axes: Axes) -> Iterator[None]:
    """Matplotlib reads $x$ as mathematics. In what a panel writes, it can only be a user's symbol.

    The labels that the user has put on these axes, or puts there later, are left alone.
    """
    before = {text: text.get_text() for text in axes.findobj(Text)}
    yield
    for axis in (axes.xaxis, axes.yaxis):
        if axis.have_units():
            axis.get_ticklabels()  # the names of categories are only written when they are asked for
    for text in axes.findobj(Text):
        if "$" in text.get_text() and text.get_text() != before.get(text):
            text.set_parse_math(False)
            if text.get_wrap():  # Matplotlib's own wrapping parses the text even so
                text.set(wrap=False, text=_folded(text.get_text()))


def _folded(text: str) -> str:
    return "\n".join(textwrap.fill(line, TITLE_CHARACTERS) for line in text.split("\n"))


def _stacked(drawing: Figure, count: int) -> list[Axes]:
    drawing.set_size_inches(PLOT_WIDTH, max(PLOT_HEIGHT, PANEL_HEIGHT * count))
    drawing.set_layout_engine("constrained")
    return list(drawing.subplots(count, squeeze=False)[:, 0])
