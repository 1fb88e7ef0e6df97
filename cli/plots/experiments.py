"""An experiment's curves, with bounds dashed and standard errors shaded."""

from itertools import cycle
from math import ceil
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from algoprob.core.plotting import figure
from algoprob.core.report import printable
from algoprob.verbs.experiments.results import Experiment, Grid, Panel

ACROSS = 3
FEW_POINTS = 20


def plot_experiment(result: Experiment, path: Path) -> None:
    count = max(len(result.panels), 1)
    across, down = min(count, ACROSS), ceil(count / ACROSS)
    with figure(path, 10 if count > 1 or result.grid else 7.5, 4.5 * down) as drawing:
        drawing.suptitle(result.claim, size=11, wrap=True)
        if result.grid:
            _draw_grid(drawing.subplots(), result.grid)
        for place, panel in enumerate(result.panels, 1):
            _draw_panel(drawing.add_subplot(down, across, place), panel)


def _draw_panel(axes: Axes, panel: Panel) -> None:
    dashes = cycle(["--", ":"])
    for curve in panel.curves:
        label = printable(curve.label)
        if curve.is_bound:
            (line,) = axes.plot(curve.x, curve.y, next(dashes), color="black", label=label)
        else:
            (line,) = axes.plot(curve.x, curve.y, "o-" if len(curve.x) < FEW_POINTS else "-", label=label)
        if curve.error is not None:
            low, high = curve.y - curve.error, curve.y + curve.error
            axes.fill_between(curve.x, low, high, color=line.get_color(), alpha=0.2, lw=0)
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    for axis, set_scale, log in (
        (axes.xaxis, axes.set_xscale, panel.log_x),
        (axes.yaxis, axes.set_yscale, panel.log_y),
    ):
        if log:
            # The usual labels are mathtext, which is off.
            set_scale("log")
            axis.set_major_formatter("{x:,g}")
            axis.set_minor_formatter("")
    axes.legend(loc="best", fontsize=9)


def _draw_grid(axes: Axes, grid: Grid) -> None:
    axes.imshow(grid.answers, cmap=ListedColormap(["#f4d9c6", "#a9cce8"]), aspect="auto")
    for (row, column), cell in np.ndenumerate(np.array(grid.cells())):
        axes.text(column, row, str(cell), ha="center", va="center")
    places = range(len(grid.names))
    axes.set_xticks(places, [name.replace(" ", "\n") for name in grid.names])
    axes.set_yticks(places, grid.names)
    axes.set(xlabel=f"… {grid.column_label}", ylabel=f"{grid.row_label} …")
    axes.grid(False)
