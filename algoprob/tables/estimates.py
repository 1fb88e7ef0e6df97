"""What the results of `bdm` and `ctm` share. Their bits estimate K, and bound nothing."""

from dataclasses import field
from typing import TYPE_CHECKING, Any

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.report import Field, printable, read_field
from algoprob.core.result import Plotted, Tabular
from algoprob.tables.partition import Shape

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# How much fits in a report and in a plot. These are choices, not tuned.
MOST_LISTED_VALUES, VALUES_A_LINE = 40, 10
MOST_LISTED_SIDE = 12  # of a picture
MOST_DRAWN_VALUES = 500
LONGEST_TRUE_SHAPE = 8  # a picture that is more times as long as wide is stretched to fill the plot


class TableEstimate(Tabular, Plotted, kw_only=True):
    method: str = field(repr=False)
    kind: str = field(default="estimate", repr=False)
    length: int = field(repr=False)
    shape: Shape | None = field(repr=False)  # of a picture
    table: str
    # Of a sampled table: the mean standard error, in bits, of the values that were looked up.
    table_error: float | None = field(default=None, repr=False)
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)

    def _opening(self) -> list[Field]:
        table = self.table
        if self.table_error is not None:
            table += f", a sample: its values here have a mean standard error of {self.table_error:.2g} bits"
        return [read_field(self.reading, self.alphabet), ("Table", table)]

    def _size(self, side: int) -> str:
        """Of a block or a window."""
        return str(side) if self.shape is None else f"{side} × {side}"

    def _set_title(self, axes: "Axes", title: str) -> None:
        axes.set_title(printable(f"{title} (estimate), on {self.reading}"), wrap=True)


def profile_lines(values: Floats, style: str) -> list[str]:
    """A value for each position or cell, or only the extremes of many. At least one must be known."""
    low, high = (np.unravel_index(find(values), values.shape) for find in (np.nanargmin, np.nanargmax))
    extremes = (
        f"least {values[low]:{style}} at {_place(low)}; most {values[high]:{style}} at {_place(high)}"
        if values.ndim == 2
        else f"least {values[low]:{style}} at position {low[0] + 1:,}, "
        f"most {values[high]:{style}} at {high[0] + 1:,}"
    )
    most = MOST_LISTED_VALUES if values.ndim == 1 else MOST_LISTED_SIDE
    if max(values.shape) > most:
        return [extremes, f"--json lists all {values.size:,}"]
    texts = ["none" if np.isnan(value) else format(value, style) for value in values.ravel()]
    width = VALUES_A_LINE if values.ndim == 1 else values.shape[1]
    return [extremes, *(" ".join(texts[start : start + width]) for start in range(0, len(texts), width))]


def _place(cell: tuple[np.intp, ...]) -> str:
    return f"row {cell[0] + 1:,}, column {cell[1] + 1:,}"


def change_colours(changes: Floats) -> dict[str, Any]:
    """Matplotlib's keywords for a scale on which a fall is blue, no change is grey, and a rise is red."""
    reach = float(np.abs(changes).max(initial=0)) or 1
    return {"cmap": "coolwarm", "vmin": -reach, "vmax": reach}


def draw_heat_map(axes: "Axes", values: Floats, label: str, **colours: Any) -> None:
    """A colour for each cell, counting from 1. A NaN is left blank."""
    height, width = values.shape
    is_strip = max(height, width) > LONGEST_TRUE_SHAPE * min(height, width)
    extent = 0.5, width + 0.5, height + 0.5, 0.5
    image = axes.imshow(values, extent=extent, aspect="auto" if is_strip else "equal", **colours)
    axes.figure.colorbar(image, ax=axes, label=label)
    axes.set(xlabel="Column", ylabel="Row")
    axes.locator_params(integer=True, min_n_ticks=1)
    axes.grid(False)


def draw_profile(axes: "Axes", values: Floats) -> None:
    """A value for each position, or the mean and range of each stretch. A NaN leaves a gap."""
    axes.locator_params("x", integer=True)
    if len(values) <= MOST_DRAWN_VALUES:
        axes.plot(np.arange(len(values)) + 1, values, ".-", drawstyle="steps-mid", lw=1)
        return
    width = -(-len(values) // MOST_DRAWN_VALUES)  # rounded up
    starts = np.arange(0, len(values), width)
    low, high, total = (fold.reduceat(values, starts) for fold in (np.fmin, np.fmax, np.add))
    axes.fill_between(starts + 1, low, high, alpha=0.25, lw=0, label="least to most")
    axes.plot(starts + 1, total / np.diff(starts, append=len(values)), lw=1, label=f"mean of {width:,}")
    axes.margins(y=0.15)  # room for the legend
    axes.legend(loc="upper right", ncols=2)
