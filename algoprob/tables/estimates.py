"""What the results of `bdm` and `ctm` share. Their bits estimate K, and bound nothing."""

from dataclasses import field
from typing import TYPE_CHECKING

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.report import Field, printable, read_field
from algoprob.core.result import Plotted, Tabular

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# How much fits in a report and in a plot. These are choices, not tuned.
MOST_LISTED_VALUES, VALUES_A_LINE = 40, 10
MOST_DRAWN_VALUES = 500


class TableEstimate(Tabular, Plotted, kw_only=True):
    method: str = field(repr=False)
    kind: str = field(default="estimate", repr=False)
    length: int = field(repr=False)
    table: str
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)

    def _opening(self) -> list[Field]:
        return [read_field(self.reading, self.alphabet), ("Table", self.table)]

    def _set_title(self, axes: "Axes", title: str) -> None:
        axes.set_title(printable(f"{title} (estimate), on {self.reading}"), wrap=True)


def profile_lines(values: Floats, style: str) -> list[str]:
    """A value for each position, or only the extremes if there are many. At least one must be known."""
    low, high = np.nanargmin(values), np.nanargmax(values)
    extremes = (
        f"least {values[low]:{style}} at position {low + 1:,}, most {values[high]:{style}} at {high + 1:,}"
    )
    if len(values) > MOST_LISTED_VALUES:
        return [extremes, f"--json lists all {len(values):,}"]
    texts = ["none" if np.isnan(value) else format(value, style) for value in values]
    starts = range(0, len(texts), VALUES_A_LINE)
    return [extremes, *(" ".join(texts[start : start + VALUES_A_LINE]) for start in starts)]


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
