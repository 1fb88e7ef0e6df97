"""Along a sequence: the effect of changing each symbol, or the local complexity."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from algoprob.core.arrays import Floats
from algoprob.core.plotting import figure
from algoprob.core.report import printable
from algoprob.sequences.tokens import counted
from algoprob.tables.estimates import Decomposition, TableValue

MOST_POINTS = 500


def plot_estimate(result: Decomposition | TableValue, path: Path) -> None:
    with figure(path, 9) as drawing:
        axes = drawing.subplots()
        if isinstance(result, Decomposition):
            values, title = result.flips, f"BDM {result.bits:,.1f} bits, in blocks of {result.block}"
            axes.axhline(0, color="0.3", lw=0.8)
            axes.set(xlabel="Position", ylabel="Change in bits if this symbol changes")
        else:
            values, title = result.local_bits, f"Local complexity, in windows of {result.window}"
            axes.set(xlabel="Position of the window's first symbol", ylabel="Bits")
            if result.missing_windows:
                axes.set_title(f"The table lacks {counted(result.missing_windows, 'window')}", size="medium")
        assert values is not None
        _profile(axes, values)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        drawing.suptitle(printable(f"{title} (estimate), on {result.reading}"), wrap=True)


def _profile(axes: Axes, values: Floats) -> None:
    """A NaN leaves a gap, also in the mean of its stretch."""
    if len(values) <= MOST_POINTS:
        axes.plot(np.arange(len(values)) + 1, values, ".-", drawstyle="steps-mid", lw=1)
        return
    width = -(-len(values) // MOST_POINTS)
    starts = np.arange(0, len(values), width)
    low, high, total = (fold.reduceat(values, starts) for fold in (np.fmin, np.fmax, np.add))
    axes.fill_between(starts + 1, low, high, alpha=0.25, lw=0, label="least to most")
    axes.plot(starts + 1, total / np.diff(starts, append=len(values)), lw=1, label=f"mean of {width:,}")
    axes.figure.legend(loc="outside lower center", ncols=2)
