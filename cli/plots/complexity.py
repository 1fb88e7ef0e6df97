"""The bounds on M and Km, closing in as the length budget grows."""

from pathlib import Path

import numpy as np
from matplotlib.ticker import MaxNLocator

from algoprob.core.plotting import figure
from algoprob.core.report import printable
from algoprob.verbs.bounds_result import Complexity

from ..output import shown_interval

PANELS = {"prior_bits": "-log2 M", "km_bounds": "Km"}


def plot_bounds(result: Complexity, path: Path) -> None:
    lengths = [stage.max_length for stage in result.history]
    bounds = np.array([[getattr(stage, name) for stage in result.history] for name in PANELS], float)
    top = 1.1 * np.nan_to_num(bounds).max() + 1
    with figure(path, 10) as drawing:
        panels = drawing.subplots(1, 2, sharey=True)
        for axes, (name, label), (low, high) in zip(
            panels, PANELS.items(), bounds.swapaxes(1, 2), strict=True
        ):
            roof = np.nan_to_num(high, nan=top)
            axes.fill_between(lengths, low, roof, step="post", alpha=0.15, lw=0, label="where it can lie")
            axes.step(lengths, high, ".-", where="post", color="C3", label="upper bound: programs found")
            axes.step(lengths, low, ".-", where="post", color="C0", label="lower bound: undecided ones too")
            axes.set_title(f"{label}: {shown_interval(getattr(result, name), result.kinds[name])}", size=11)
            axes.set(xlabel=f"Length budget, {result.unit}", ylim=(0, top))
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        panels[0].set_ylabel("Bits")
        drawing.suptitle(printable(f"Machine {result.machine}, on {result.reading}"), wrap=True)
        drawing.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
