"""Compression progress, and an agent's attention."""

from pathlib import Path

import numpy as np

from algoprob.core.plotting import figure
from algoprob.core.report import printable
from algoprob.verbs.explore import Study
from algoprob.verbs.progress import Progress

SLICES = 50


def plot_progress(result: Progress, path: Path) -> None:
    rounds = result.rounds
    effort = [one.effort for one in rounds]
    with figure(path, height=5.5) as drawing:
        sizes, gains = drawing.subplots(2, sharex=True)
        sizes.plot(effort, [one.old_bits for one in rounds], "o--", markersize=3, label="old compressor")
        sizes.plot(effort, [one.new_bits for one in rounds], "o-", markersize=3, label="new compressor")
        sizes.set(ylabel=f"size {result.measure}, bits", ylim=(0, None))
        sizes.legend()
        marked = rounds[:: max(len(rounds) // 8, 1)]
        top = sizes.secondary_xaxis("top")
        top.set_xticks([one.effort for one in marked], [f"{one.seen:,}" for one in marked])
        top.set_xlabel("symbols seen")
        gains.bar(effort, [one.gain for one in rounds], color="C2")
        gains.set(xlabel="effort: steps of improvement", ylabel="progress, bits", ylim=(0, None))
        for one in result.discoveries:
            by = one.explanation
            label = by if isinstance(by, str) else f"a program of {by.bits:g} bits"
            gains.annotate(label, (one.effort, one.gain), (8, -10), textcoords="offset points")


def plot_attention(studies: list[Study], path: Path) -> None:
    """A panel for each reward. A triangle marks the mean step at which a pattern was learned."""
    rooms = list(dict.fromkeys(name for study in studies for name in study.time_share))
    with figure(path, width=8.5, height=1 + 2.4 * len(studies)) as drawing:
        for panel, study in zip(drawing.subplots(len(studies), squeeze=False)[:, 0], studies, strict=True):
            steps = max(run.steps for run in study.runs)
            counts = np.zeros((len(rooms), slices := min(SLICES, steps)))
            for run in study.runs:
                places = np.array([rooms.index(name) for name in run.time_share])[run.attention]
                np.add.at(counts, (places, np.arange(run.steps) * slices // steps), 1)
            shares = np.repeat(counts / counts.sum(axis=0), 2, axis=1)
            edges = np.repeat(np.linspace(0, steps, slices + 1), 2)[1:-1]
            bands = panel.stackplot(edges, shares, colors=[f"C{place}" for place in range(len(rooms))])
            for name, at in study.learned_at.items():
                if all(run.learned_at[name] for run in study.runs):
                    panel.plot(at.mean, 1.04, "v", color=f"C{rooms.index(name)}", clip_on=False)
            panel.set(xlim=(0, steps), ylim=(0, 1), ylabel="share of time")
            panel.set_title(f"reward: {study.reward}", pad=14)
        panel.set_xlabel("step" + " (▼ learned)" * bool(study.learned_at))
        drawing.legend(bands[::-1], [printable(name) for name in rooms[::-1]], loc="outside right center")
