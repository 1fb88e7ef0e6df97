"""`draw`: a low-complexity drawing, from its text or its bits, or as the closest one to a line image."""

import os
import re
from collections.abc import Iterable
from dataclasses import field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError, require_type, require_whole
from algoprob.core.figure import Figure
from algoprob.core.report import Report
from algoprob.core.result import NOT_IN_JSON, Panel, Plotted, Tabular
from algoprob.core.saving import require_writable, whole_file
from algoprob.core.workers import Watcher
from algoprob.curiosity.drawing.circles import Arc
from algoprob.curiosity.drawing.code import END, arc_bits, as_text, encode, parse
from algoprob.curiosity.drawing.fitting import fitted
from algoprob.curiosity.drawing.ink import Ink, ink_of
from algoprob.curiosity.drawing.likeness import MOST_INK, measured
from algoprob.curiosity.drawing.placing import placements
from algoprob.curiosity.drawing.rendering import CHORDS, PIXELS, RADIUS, as_image, as_svg
from algoprob.sequences import files
from algoprob.sequences.pictures import is_image, lightness, open_image
from algoprob.sequences.tokens import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DrawingLike = str | os.PathLike[str] | Iterable[Arc] | Image | NDArray[Any]

SUFFIXES = (".svg", ".png", ".txt")
LARGEST_BUDGET = 20_000  # bits: over a thousand arcs, which nobody would call simple
LONGEST_TEXT = 1 << 18  # characters; enough to name each sixth in the frame
WORTH_MOVING = 0.02  # of likeness; for less, a drawing stays where its image has it
# A drawing has a dot or a slash only in a comment, and before that comment an arc, bits or nothing.
FILE_NAME = re.compile(r"(?!.*@.*:.*#|[01\s]*#).*[./].*")


class Drawing(Tabular, Plotted):
    """What `draw` returns. It has a row for each arc.

    Examples
    --------
    >>> print(draw("0@0,0:0+6  1@0,0:3+3").arcs[1])
    1@0,0:3+3
    """

    bits: int  # the length of `code`
    arcs: tuple[Arc, ...]
    code: str = field(repr=False)
    # The others are for a drawing that was found for an image.
    likeness: float | None = None
    curve: tuple[tuple[int, float], ...] = field(default=(), repr=False)  # (bits, best likeness within them)
    ink: Ink | None = field(default=None, repr=False, metadata=NOT_IN_JSON)  # as it lay under the frame

    @property
    def figures(self) -> dict[str, Figure]:
        figures = {"bits": Figure.exact(self.bits)}
        if self.ink is not None:
            is_sampled = np.count_nonzero(self.ink) > MOST_INK
            figures["likeness"] = Figure.of(self.likeness, "estimate" if is_sampled else "exact")
        return figures

    def report(self) -> Report:
        likeness = self.figures.get("likeness")
        return [
            [
                ("Size", f"{self.figures['bits'].shown(0, 'bits')}, for {counted(len(self.arcs), 'arc')}"),
                ("Likeness", likeness.shown() if likeness else ""),
                ("Arcs", " ".join(map(str, self.arcs))),
                ("Code", self.code),
            ]
        ]

    def columns(self) -> dict[str, Any]:
        names = ("level", "x", "y", "start", "sixths")
        columns = {name: [getattr(arc, name) for arc in self.arcs] for name in names}
        return columns | {"bits": [arc_bits(arc.level) for arc in self.arcs]}

    def image(self) -> Image:
        """The drawing as a Pillow image, black on white."""
        return as_image(self.arcs)

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> "Drawing":
        """Write it as `.svg`, as `.png`, or as a `.txt` that `draw` reads."""
        suffix = require_saveable(Path(path), overwrite)
        with whole_file(Path(path), overwrite) as file:
            if suffix == ".png":
                self.image().save(file, "png")
            else:
                file.write((as_svg if suffix == ".svg" else as_text)(self.arcs).encode())
        return self

    def plot_panels(self) -> list[Panel]:
        return [self._draw_curve, self._draw_arcs] if self.curve else [self._draw_arcs]

    def _draw_curve(self, axes: "Axes") -> None:
        axes.step(*zip(*self.curve, strict=True), ".-", where="post")
        axes.set(
            xlabel="Bits", ylabel="Likeness", ylim=(0, 1.03), title="The best drawing found within a budget"
        )

    def _draw_arcs(self, axes: "Axes") -> None:
        edge = PIXELS / 2 / RADIUS
        if self.ink is not None:
            axes.imshow(self.ink, cmap="Greys", vmax=2.5, extent=(-edge, edge, -edge, edge))
        axes.plot(*Arc(0, 0, 0, 0, 6).points(CHORDS).T, ":", color="0.6", lw=1)
        for arc in self.arcs:
            axes.plot(*arc.points(CHORDS).T, color="C0", lw=1)
        axes.set(xlim=(-edge, edge), ylim=(-edge, edge), aspect=1, title=f"{self.bits:,} bits")
        axes.set_axis_off()


def require_saveable(path: Path, overwrite: bool) -> str:
    """The suffix. Call this before long work."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"a drawing's name must end in .svg, .png or .txt, unlike {path}")
    require_writable(path, overwrite)
    return path.suffix.lower()


def draw(source: DrawingLike, *, budget: int = 1000, watcher: Watcher | None = None) -> Drawing:
    """A drawing made of arcs of fractal circles, and its size in bits.

    Parameters
    ----------
    source
        A drawing: its text, its bits, a file of either, or its `arcs`. Or a line image, for which the closest
        drawing is searched: a file, a Pillow image, or an array of shades.
    budget
        The most bits that a drawing of an image may have.
    watcher
        Is told how far the search is.

    Examples
    --------
    >>> lens = draw("1@0,0:5+2  1@1,0:2+2")
    >>> lens.bits, draw(lens.code) == lens
    (26, True)
    >>> draw(lens.image()).arcs == lens.arcs
    True
    """
    require_whole("budget", budget, len(END), LARGEST_BUDGET)
    content = _content(source)
    if not isinstance(content, np.ndarray):
        code = encode(content)
        return Drawing(len(code), tuple(content), code)
    best, to_beat = None, -1.0
    for ink in filter(np.any, placements(ink_of(content))):
        arcs, curve = fitted(measured(ink), budget, watcher)
        code = encode(arcs)
        if (likeness := curve[len(code)]) > to_beat:
            best = Drawing(len(code), tuple(arcs), code, likeness, tuple(curve.items()), ink)
            to_beat = likeness + WORTH_MOVING
        if to_beat >= 1:
            break
    if best is None:
        raise InputError("the image has no lines, only specks")
    return best


def _content(source: Any) -> list[Arc] | Floats:
    """A drawing's arcs, or the shades of an image."""
    if isinstance(source, os.PathLike) or (isinstance(source, str) and FILE_NAME.fullmatch(source)):
        source = Path(source)
    if files.suffix_of(source) in (".svg", ".pdf"):
        raise InputError(f"{files.file_name(source)} has no pixels to search: export it as PNG")
    if files.is_file(source):
        source = open_image(source) if is_image(source) else files.read_text(source)
    if isinstance(source, Image):
        shades = lightness(source)
        if not np.ptp(shades):  # white lines on a transparent ground show only in their opacity
            shades = np.asarray(source.convert("RGBA").getchannel("A"))
        return shades.astype(np.float32)
    if isinstance(source, np.ndarray) and source.dtype.kind in "biuf":
        return source.astype(np.float32)
    require_type("source", source, Iterable, "a drawing or an image")
    text = files.checked_text(source) if isinstance(source, str) else as_text(source)
    if len(text) > LONGEST_TEXT:
        raise InputError(f"the drawing is longer than the limit of {LONGEST_TEXT:,} characters")
    return parse(text)
