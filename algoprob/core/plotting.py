"""What all plots share."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from algoprob.core.errors import InputError
from algoprob.core.saving import require_writable, whole_file

# How Matplotlib begins a file in each format. A paper that holds a plot, or a drawing made from one, has
# Matplotlib's name somewhere in it, but begins in another way.
FORMATS = {
    "png": rb"\x89PNG.{8}IHDR.{21}tEXtSoftware\0Matplotlib",
    "svg": rb"<\?xml[^>]*>\s*<!DOCTYPE svg[^>]*>\s*<svg[^>]*>\s*<metadata>.*<dc:title>Matplotlib",
    "pdf": rb"%PDF-1\.\d\n%\xac\xdc \xab\xba\n",
}
BEGINNING_BYTES = 1024  # enough for each of them
WIDTH, HEIGHT, PANEL_HEIGHT = 8.5, 4.5, 2.7  # inches; a plot of several panels has the last for each
STYLE = {
    "text.parse_math": False,  # users' symbols, such as $x$, stay text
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
    """A figure that is saved to `path` when the block ends."""
    require_plottable(path)
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        drawing = Figure(figsize=(width, height), layout="constrained")
        yield drawing
        with whole_file(path, overwrite=True) as file:
            drawing.savefig(file, format=path.suffix[1:].lower())


def draw(panels: Sequence[Callable[[Axes], None]], axes: Axes | Sequence[Axes] | None) -> Axes:
    """As many panels as there are axes, or all on a new figure of pyplot's, which a notebook shows."""
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        if axes is None:
            from matplotlib import pyplot

            axes = _stacked(pyplot.figure(), len(panels))
        each = [axes] if isinstance(axes, Axes) else list(axes)
        for panel, own in zip(panels, each, strict=False):
            panel(own)
    return each[0]


def save(panels: Sequence[Callable[[Axes], None]], path: Path) -> None:
    with figure(path) as drawing:
        draw(panels, _stacked(drawing, len(panels)))


def _stacked(drawing: Figure, count: int) -> list[Axes]:
    drawing.set_size_inches(WIDTH, max(HEIGHT, PANEL_HEIGHT * count))
    drawing.set_layout_engine("constrained")
    return list(drawing.subplots(count, squeeze=False)[:, 0])
