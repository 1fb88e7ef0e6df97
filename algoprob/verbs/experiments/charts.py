"""The pictures of experiments: curves, with bounds dashed and standard errors shaded, or a table."""

from dataclasses import dataclass, field
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Floats
from algoprob.core.report import Grid, Report, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FEW_POINTS = 20  # a curve with fewer has room for a dot on each
NO_AND_YES_COLOURS = ["#f4d9c6", "#a9cce8"]


@dataclass(frozen=True, eq=False)
class Curve:
    label: str
    x: Floats = field(repr=False)
    y: Floats = field(repr=False)
    error: Floats | None = field(default=None, repr=False)  # one standard error
    is_bound: bool = False


def curve(label: str, x: ArrayLike, y: ArrayLike, error: Floats | None = None, bound: bool = False) -> Curve:
    """A number in place of `x` or `y` makes a straight line."""
    across, up = np.array(np.broadcast_arrays(x, y), dtype=np.float64)
    return Curve(label, across, up, error, bound)


@dataclass(frozen=True)
class Chart:
    x_label: str
    y_label: str
    curves: list[Curve]
    log_x: bool = False
    log_y: bool = False

    def draw(self, axes: "Axes") -> None:
        dashes = cycle(["--", ":"])
        for own in self.curves:
            label = printable(own.label)
            if own.is_bound:
                (line,) = axes.plot(own.x, own.y, next(dashes), color="black", label=label)
            else:
                (line,) = axes.plot(own.x, own.y, "o-" if len(own.x) < FEW_POINTS else "-", label=label)
            if own.error is not None:
                low, high = own.y - own.error, own.y + own.error
                axes.fill_between(own.x, low, high, color=line.get_color(), alpha=0.2, lw=0)
        axes.set_xlabel(self.x_label)
        axes.set_ylabel(self.y_label.replace(", ", ",\n"))  # a panel among several is low
        for name, axis, is_log in (("xscale", axes.xaxis, self.log_x), ("yscale", axes.yaxis, self.log_y)):
            if is_log:
                axes.set(**{name: "log"})
                axis.set_major_formatter("{x:,g}")
                axis.set_minor_formatter("")
        axes.legend(loc="best", fontsize=9)


@dataclass(frozen=True)
class AnswerTable:
    """A yes or no for each pair of names, with its reason."""

    row_label: str
    column_label: str
    names: list[str]  # of the rows, and of the columns
    answers: list[list[bool]]
    reasons: list[list[str]]

    def cells(self) -> list[list[str]]:
        return [
            [f"{'yes' if answer else 'no'} ({reason})" for answer, reason in zip(*row, strict=True)]
            for row in zip(self.answers, self.reasons, strict=True)
        ]

    def report(self) -> Report:
        numbers = [str(number) for number, _ in enumerate(self.names, 1)]
        rows = zip(numbers, self.names, self.cells(), strict=True)
        return [
            f"{self.row_label} (row) {self.column_label} (column)",
            Grid(["", *numbers], [[f"{number} {name}", *cells] for number, name, cells in rows]),
        ]

    def draw(self, axes: "Axes") -> None:
        from matplotlib.colors import ListedColormap

        axes.imshow(self.answers, cmap=ListedColormap(NO_AND_YES_COLOURS), aspect="auto")
        for (row, column), cell in np.ndenumerate(np.array(self.cells())):
            axes.text(column, row, str(cell), ha="center", va="center")
        places, names = range(len(self.names)), [name.replace(" ", "\n") for name in self.names]
        axes.set_xticks(places, names, size=9)
        axes.set_yticks(places, names, size=9)
        axes.set(xlabel=f"… {self.column_label}", ylabel=f"{self.row_label} …")
        axes.grid(False)
