"""The panels of a prediction's plot."""

import math
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from algoprob.core.report import printable, shortened, shown_probability

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from algoprob.sequences.forms.form import Term
    from algoprob.verbs.predict_result import Prediction

MOST_BARS = 10
MOST_DRAWN = 64  # of the input's last symbols, and as many of the continuation
MOST_IN_FAN = 400  # of the input's last numbers, which a line joins
MOST_TICKS = 16
LONGEST_TICK_LABEL = 24  # characters
LINEAR_RATIO = 1000  # numbers whose sizes differ by more are drawn by their logarithms


def draw_next(result: "Prediction", axes: "Axes") -> None:
    shown = dict(result.ranked()[:MOST_BARS])
    bars = axes.barh(range(len(shown)), list(shown.values()))
    axes.bar_label(bars, list(map(shown_probability, shown.values())), padding=3)
    axes.set_yticks(range(len(shown)), list(map(_label, shown)))
    axes.set(xlabel="Probability", xlim=(0, 1.15), xticks=np.linspace(0, 1, 6))
    axes.invert_yaxis()
    _set_title(result, axes)


def draw_sequence(result: "Prediction", axes: "Axes") -> None:
    ending = result.ending[-MOST_DRAWN:]
    items: list[Any] = [*ending, *result.continuation[:MOST_DRAWN]]
    heights, known = _heights(result, items, axes), len(ending)
    positions = np.arange(len(items)) + result.length - known + 1
    axes.plot(positions, heights, color="0.8", lw=1)
    axes.plot(positions[:known], heights[:known], "o", label="input")
    axes.plot(positions[known:], heights[known:], "o", fillstyle="none", label="continuation")
    if result.intervals and result.level and _is_linear(result, items):
        lows, highs = np.array(result.intervals[:MOST_DRAWN], float).T
        label = f"{result.level * 100:g}% interval"
        axes.vlines(positions[known:], lows, highs, color="C1", alpha=0.3, lw=5, label=label)
    axes.locator_params(axis="x", integer=True)
    axes.set_xlabel("Position")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3)


def draw_fan(result: "Prediction", axes: "Axes") -> None:
    """The input's end, the medians, and the intervals, which open from the last value."""
    assert result.intervals is not None and result.level is not None
    undrawn, end = result.length - len(result.ending), result.length + len(result.gaps)
    gaps = [gap - undrawn for gap in result.gaps if gap > undrawn]
    ending = np.insert(np.array(result.ending, float), gaps, np.nan)
    future = np.arange(len(result.continuation) + 1) + end
    axes.plot(np.arange(-len(ending), 0) + end + 1, ending, ".-" if gaps else "-", label="input")
    label = "forecast" if result.starts_with_likeliest else "median"
    axes.plot(future, np.array([ending[-1], *result.continuation], float), "C1", label=label)
    for level, intervals in [(result.level, result.intervals), *result.inner_intervals.items()]:
        lows, highs = np.array([[ending[-1]] * 2, *intervals], float).T
        shade = 0.15 if level == result.level else 0.3
        axes.fill_between(
            future, lows, highs, color="C1", alpha=shade, lw=0, label=f"{level * 100:g}% interval"
        )
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="Position", ylabel="Value")
    axes.legend()
    _set_title(result, axes)


def _set_title(result: "Prediction", axes: "Axes") -> None:
    axes.set_title(printable(f"What follows {result.reading}, by {result.model}"), wrap=True)


def _heights(result: "Prediction", items: list[Any], axes: "Axes") -> list[float]:
    """Where to draw these symbols or numbers. It labels the axis to match."""
    if result.form:
        return _term_heights([result.terms[item] for item in items], axes)
    if result.alphabet:
        order = {name: place for place, name in enumerate(result.alphabet)}
        names = sorted(set(items), key=lambda name: order.get(name, len(order)))
        axes.set_yticks(range(len(names)), list(map(_label, names)))
        return list(map(names.index, items))
    if _is_linear(result, items):
        axes.set_ylabel("Number")
        return list(map(float, items))
    axes.set_ylabel("± log10(1 + |number|)")
    return [math.log10(1 + abs(number)) * (-1 if number < 0 else 1) for number in items]


def _term_heights(terms: "list[Term]", axes: "Axes") -> list[float]:
    """Ticks are terms, and only those far enough apart to be read."""
    names = {term.height: term.name for term in terms}
    low, span = min(names), (max(names) - min(names)) or 1
    ticks: dict[float, str] = {}
    for height in sorted(names):
        if (own := float((height - low) / span)) >= max(ticks, default=-1) + 1 / MOST_TICKS:
            ticks[own] = _label(names[height])
    axes.set_yticks(list(ticks), list(ticks.values()))
    return [float((term.height - low) / span) for term in terms]


def _is_linear(result: "Prediction", numbers: list[Any]) -> bool:
    sizes = [abs(number) for number in numbers if number] or [1]
    is_narrow = max(sizes) <= LINEAR_RATIO * min(sizes) and max(sizes) < sys.float_info.max / LINEAR_RATIO
    return is_narrow or bool(result.places)


def _label(name: str) -> str:
    return printable(shortened(name, LONGEST_TICK_LABEL))
