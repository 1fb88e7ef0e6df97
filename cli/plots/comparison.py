"""Code lengths, posteriors and randomness deficiency along a sequence."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from algoprob.core.arrays import Counts, Floats
from algoprob.core.plotting import figure
from algoprob.core.report import printable
from algoprob.models.scores import Comparison

MOST_MEMBERS = 7
MOST_MIXTURES = 2


def plot_comparison(result: Comparison, path: Path) -> None:
    history = result.history
    assert history is not None
    mixtures = list(history.members.items())[:MOST_MIXTURES]
    count = 2 + len(mixtures) + (history.source_bits is not None)
    with figure(path, 9, 2.7 * count) as drawing:
        panels = iter(drawing.subplots(count))
        losses = next(panels)
        for name, bits in history.bits.items():
            losses.plot(history.positions, bits, label=name)
        losses.set(title="Cumulative loss", ylabel="Bits")
        if history.source_bits is not None:
            losses.plot(history.positions, history.source_bits, "k:", label="the source")
            _regret(next(panels), result, history.positions, history.bits, history.source_bits)
        _shares(next(panels), "among these models, from equal weights", history.positions, history.posterior)
        for name, members in mixtures:
            _shares(next(panels), f"within {name}", history.positions, _heaviest(members))
        for axes in drawing.axes:
            axes.set_xlabel("Symbols seen")
            lines = [*axes.lines, *axes.collections]
            # Given outright, a name that starts with _ is not dropped.
            labels = [printable(str(line.get_label())) for line in lines]
            axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), fontsize=9)
        drawing.suptitle(printable(result.reading), wrap=True)


def _regret(axes: Axes, result: Comparison, positions: Counts, bits: dict[str, Floats], own: Floats) -> None:
    for number, (name, curve) in enumerate(bits.items()):
        axes.plot(positions, curve - own, color=f"C{number}", label=name)
        if (regret := result.models[name].regret) and regret.bits_bound:
            axes.axhline(regret.bits_bound, color=f"C{number}", ls="--", label=f"bound for {name}")
    axes.set(title="Regret against the source", ylabel="Extra bits")
    if axes.get_ylim()[1] > 30:
        axes.set_yscale("symlog", linthresh=10)
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.set_ylim(bottom=min(axes.dataLim.y0, 0) - 1, top=1.5 * axes.dataLim.y1)


def _shares(axes: Axes, where: str, positions: Counts, shares: dict[str, Floats]) -> None:
    axes.stackplot(positions, *shares.values(), labels=list(shares), alpha=0.8)
    axes.set(title=printable(f"Posterior {where}"), ylabel="Share", ylim=(0, 1))
    if positions[-1] > 200:  # the posterior moves most at the start
        axes.set_xscale("symlog", linthresh=1, linscale=0.2)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlim(0, positions[-1])


def _heaviest(members: dict[str, Floats]) -> dict[str, Floats]:
    ranked = sorted(members, key=lambda name: -members[name].mean() - members[name][-1])
    shown, rest = {name: members[name] for name in ranked[:MOST_MEMBERS]}, ranked[MOST_MEMBERS:]
    return shown | (
        {f"{len(rest):,} others": np.sum([members[name] for name in rest], axis=0)} if rest else {}
    )
