"""Losses and profits along a sequence."""

from pathlib import Path

from algoprob.core.plotting import figure
from algoprob.core.report import printable
from algoprob.verbs.bet import Bets
from algoprob.verbs.decide import Decisions


def plot_decisions(result: Decisions, path: Path) -> None:
    with figure(path) as drawing:
        axes = drawing.subplots()
        axes.plot(result.positions, result.losses.cumsum(), label=printable(f"acting on {result.model}"))
        fixed = printable(f"always {result.best_fixed_action}, the best fixed action")
        axes.plot(result.positions, result.fixed_losses.cumsum(), "--", label=fixed)
        axes.set(title=printable(result.reading), xlabel="Position", ylabel="Cumulative loss")
        axes.legend()


def plot_bets(result: Bets, path: Path) -> None:
    with figure(path, 10) as drawing:
        flat, proportional = drawing.subplots(1, 2)
        flat.plot(result.positions, result.profits.cumsum())
        flat.set(title="Flat stakes", ylabel="Cumulative profit, stakes")
        proportional.plot(result.positions, result.growth.cumsum())
        proportional.set(title="Proportional stakes", ylabel="log2 of wealth, doublings")
        for axes in (flat, proportional):
            axes.axhline(0, color="k", lw=0.8)
            axes.set_xlabel("Position")
        drawing.suptitle(printable(f"Betting with {result.model} on {result.reading}"), wrap=True)
