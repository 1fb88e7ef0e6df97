"""Machines side by side: each string's figure, and how far the machines agree on the order."""

import numpy as np
from matplotlib.axes import Axes

from algoprob.core.report import printable, shortened
from algoprob.verbs.machines_compare import MachineComparison

MOST_NAMED = 40  # with more strings, their names would overlap
LONGEST_TICK_LABEL = 20  # characters; longer ones would squeeze the plot
MARKERS = "osDvP*X"


def draw_figures(result: MachineComparison, axes: Axes) -> None:
    bounds = np.array(list(result.bits.values()), float)  # [machine, string, end], with NaN for no bound
    order = np.nan_to_num(np.fmax(bounds[..., 0], bounds[..., 1])).sum(axis=0).argsort(kind="stable")
    few = len(order) <= MOST_NAMED
    for number, name in enumerate(result.bits):
        low, high = bounds[number, order].T
        places = np.arange(len(order)) + 0.6 * ((number + 0.5) / len(bounds) - 0.5)
        colour, marker, size = f"C{number}", MARKERS[number % len(MARKERS)], 5 if few else 2
        axes.vlines(places, low, high, color=colour, alpha=0.3)
        axes.plot(places, high, marker, color=colour, markersize=size, label=printable(name))
        axes.plot(places, np.where(np.isnan(high), low, np.nan), "^", color=colour, ms=size, mfc="none")
    if few:
        names = [shortened(printable(result.strings[place]), LONGEST_TICK_LABEL) for place in order]
        axes.set_xticks(range(len(order)), names, rotation=30, ha="right", family="monospace", size=8)
    axes.set(xlabel="Strings, simplest first", ylabel=f"{result.label}, bits")
    axes.set_title("Marks are upper bounds, lines reach the lower ones; △ no program found", size=10)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=9)


def draw_correlations(result: MachineComparison, axes: Axes) -> None:
    names = list(result.bits)
    matrix = np.full((len(names) - 1, len(names) - 1), np.nan)
    for pair in result.correlations:
        column, row, value = names.index(pair.first), names.index(pair.second) - 1, pair.spearman
        matrix[row, column] = np.nan if value is None else value
        text = "undefined" if value is None else f"{value:.2f}\n{pair.kind}"
        colour = "white" if abs(value or 0) > 0.6 else "black"
        axes.text(column, row, text, ha="center", va="center", color=colour, size=9)
    axes.imshow(matrix, cmap="RdBu", vmin=-1, vmax=1, aspect="auto")
    axes.set_xticks(range(len(matrix)), map(printable, names[:-1]))
    axes.set_yticks(range(len(matrix)), map(printable, names[1:]))
    axes.set_title("Rank correlation (Spearman)", size=10)
    axes.grid(False)
