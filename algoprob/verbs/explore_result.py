"""Where a curious agent spent its time: in one run, over seeds, and for several rewards side by side."""

from collections.abc import Sequence
from dataclasses import field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.core.figure import Figure
from algoprob.core.report import Grid, Report, printable
from algoprob.core.result import NOT_IN_JSON, Panel, Plotted, Tabular
from algoprob.curiosity.seeds import Mean, mean_over_seeds

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TIME_SLICES = 50  # into which a plot cuts a run; a choice, not tuned


class Exploration(Tabular, Plotted):
    """What `explore` returns: exact counts of one run. It has a row for each step.

    Steps count from 1, and None is for what did not happen.

    Examples
    --------
    >>> import algoprob
    >>> algoprob.explore("rock-paper-scissors", "none", steps=2).columns()["room"]
    ['table', 'table']
    """

    time_share: dict[str, float]
    learned_at: dict[str, int | None]  # for each pattern of `rooms`
    share_after_learning: dict[str, float] = field(repr=False)  # of the steps that were left
    all_learned_at: int | None
    first_reward_at: int | None
    reward_per_step: float  # external
    # That of the last quarter of the run; once `evolved` has bred, that of its best network, scored afresh.
    final_reward_per_step: float
    curiosity: float  # the total that was paid, before weighting
    steps: int
    reward: str
    # Each step's room, as a place in `time_share`.
    attention: Counts = field(repr=False, metadata=NOT_IN_JSON)
    rewards: Floats = field(repr=False, metadata=NOT_IN_JSON)  # each step's external one
    world_pays: bool = field(repr=False, metadata=NOT_IN_JSON)  # whether it lists a reward above 0

    @property
    def figures(self) -> dict[str, Figure]:
        steps = {"all_learned_at": self.all_learned_at, "first_reward_at": self.first_reward_at}
        numbers = {
            **{f"time_share.{name}": share for name, share in self.time_share.items()},
            **{name: step for name, step in steps.items() if step},
            "reward_per_step": self.reward_per_step,
            "final_reward_per_step": self.final_reward_per_step,
            "curiosity": self.curiosity,
        }
        return {name: Figure.exact(number) for name, number in numbers.items()}

    def report(self) -> Report:
        return RewardComparison((self,)).report()

    def columns(self) -> dict[str, Any]:
        rooms = list(self.time_share)
        return {
            "step": np.arange(self.steps) + 1,
            "room": [rooms[place] for place in self.attention.tolist()],
            "external_reward": self.rewards,
        }

    def plot_panels(self) -> list[Panel]:
        return RewardComparison((self,)).plot_panels()


class Study(Tabular, Plotted):
    """What `explore_seeds` returns: means over seeds, with 95% intervals. It has a row for each run.

    A run that never reached a goal counts with its length, so that goal's mean step is too low.

    Examples
    --------
    >>> import algoprob
    >>> print(algoprob.explore_seeds("maze", "none", seeds=2, steps=9).first_reward_at)
    9 (9 to 9) (estimate)
    """

    time_share: dict[str, float]
    share_intervals: dict[str, Mean] = field(repr=False)
    learned_at: dict[str, Mean] = field(repr=False)
    share_after_learning: dict[str, Mean] = field(repr=False)
    all_learned_at: Mean | None
    learned_all: int  # runs
    first_reward_at: Mean | None
    rewarded: int  # runs
    reward_per_step: Mean
    final_reward_per_step: Mean
    reward: str
    runs: tuple[Exploration, ...] = field(repr=False)

    @property
    def figures(self) -> dict[str, Figure]:
        steps = {"all_learned_at": self.all_learned_at, "first_reward_at": self.first_reward_at}
        return {
            **{f"time_share.{name}": share for name, share in self.share_intervals.items()},
            **{name: step for name, step in steps.items() if step},
            "reward_per_step": self.reward_per_step,
            "final_reward_per_step": self.final_reward_per_step,
        }

    def report(self) -> Report:
        return RewardComparison((self,)).report()

    def columns(self) -> dict[str, Any]:
        runs = self.runs
        names = (
            "steps",
            "all_learned_at",
            "first_reward_at",
            "reward_per_step",
            "final_reward_per_step",
            "curiosity",
        )
        return {
            **{name: [getattr(run, name) for run in runs] for name in names},
            **{
                f"time_share.{name}": [run.time_share.get(name, 0.0) for run in runs]
                for name in self.time_share
            },
            **{f"learned_at.{name}": [run.learned_at[name] for run in runs] for name in self.learned_at},
        }

    def plot_panels(self) -> list[Panel]:
        return RewardComparison((self,)).plot_panels()


def summarised(runs: Sequence[Exploration]) -> Study:
    rooms, patterns = dict.fromkeys(name for run in runs for name in run.time_share), runs[0].learned_at
    shares = {name: [run.time_share.get(name, 0) for run in runs] for name in rooms}
    after = {
        name: [run.share_after_learning[name] for run in runs if name in run.share_after_learning]
        for name in patterns
    }
    rewarded = sum(run.first_reward_at is not None for run in runs)

    def mean_step(steps: list[int | None]) -> Mean:
        return mean_over_seeds([step or run.steps for step, run in zip(steps, runs, strict=True)])

    return Study(
        {name: float(np.mean(values)) for name, values in shares.items()},
        {name: mean_over_seeds(values) for name, values in shares.items()},
        {name: mean_step([run.learned_at[name] for run in runs]) for name in patterns},
        {name: mean_over_seeds(values) for name, values in after.items() if values},
        mean_step([run.all_learned_at for run in runs]) if patterns else None,
        sum(run.all_learned_at is not None for run in runs),
        mean_step([run.first_reward_at for run in runs]) if rewarded or runs[0].world_pays else None,
        rewarded,
        mean_over_seeds([run.reward_per_step for run in runs]),
        mean_over_seeds([run.final_reward_per_step for run in runs]),
        runs[0].reward,
        tuple(runs),
    )


class RewardComparison(Plotted):
    """What the command shows: a column and a panel for each reward."""

    results: tuple[Exploration | Study, ...]

    def _studies(self) -> list[Study]:
        return [one if isinstance(one, Study) else summarised([one]) for one in self.results]

    def report(self) -> Report:
        studies = self._studies()
        columns = [_column(study) for study in studies]
        # A column lacks what never happened in it, so the fullest one gives the order.
        labels = dict.fromkeys(label for column in sorted(columns, key=len, reverse=True) for label in column)
        rows = [(label, *(column.get(label, "-") for column in columns)) for label in labels]
        seeds = len(studies[0].runs)
        return [
            Grid(("Reward", *(study.reward for study in studies)), rows),
            "Figures are exact for this run."
            if seeds == 1
            else f"Figures are estimates: means of {seeds} seeds, with 95% bootstrap intervals.",
        ]

    def plot_panels(self) -> list[Panel]:
        studies = self._studies()
        rooms = list(dict.fromkeys(name for study in studies for name in study.time_share))
        panels: list[Panel] = [partial(_draw_attention, study, rooms) for study in studies]
        # A run that ends at its first reward has no curve to show.
        if any(np.count_nonzero(run.rewards) > 1 for study in studies for run in study.runs):
            # A world of one room has no shares of time to show beside it.
            return [*(panels if len(rooms) > 1 else ()), partial(_draw_rewards, studies)]
        return panels

    def _json(self) -> object:
        return [one._json() for one in self.results]


def _column(study: Study) -> dict[str, str]:
    def step(mean: Figure, reached: int) -> str:
        missed = len(study.runs) - reached
        if not reached:
            return "never"
        return f"over {mean.number(',.0f')}; {missed} never" if missed else mean.number(",.0f")

    column = {f"Time in {name}": share.number(".1%") for name, share in study.share_intervals.items()}
    for name, at in study.learned_at.items():
        column[f"Learned {name} at step"] = step(at, sum(bool(run.learned_at[name]) for run in study.runs))
    if study.all_learned_at:
        column["Learned all at step"] = step(study.all_learned_at, study.learned_all)
    for name, share in study.share_after_learning.items():
        column[f"Time in {name} once learned"] = share.number(".1%")
    if study.first_reward_at:
        column["First external reward at step"] = step(study.first_reward_at, study.rewarded)
    if study.first_reward_at or study.reward_per_step.value:
        column["External reward a step"] = study.reward_per_step.number(".4f")
        column["Final reward a step"] = study.final_reward_per_step.number(".4f")
    return column


def _draw_attention(study: Study, rooms: list[str], axes: "Axes") -> None:
    """Each room's share of each slice of time. A triangle marks the mean step at which it was learned."""
    steps = max(run.steps for run in study.runs)
    slices = min(TIME_SLICES, steps)
    visits = np.zeros((len(rooms), slices))
    for run in study.runs:
        places = np.array([rooms.index(name) for name in run.time_share])[run.attention]
        np.add.at(visits, (places, np.arange(run.steps) * slices // steps), 1)
    # Each share is given at both edges of its slice, so that the bands are flat between them.
    shares = np.repeat(visits / visits.sum(axis=0), 2, axis=1)
    edges = np.repeat(np.linspace(0, steps, slices + 1), 2)[1:-1]
    bands = axes.stackplot(edges, shares, colors=[f"C{place}" for place in range(len(rooms))])
    learned = [name for name in study.learned_at if all(run.learned_at[name] for run in study.runs)]
    for name in learned:
        axes.plot(study.learned_at[name].value or 0, 1.04, "v", color=f"C{rooms.index(name)}", clip_on=False)
    axes.set(xlim=(0, steps), ylim=(0, 1), ylabel="share of time")
    axes.set_xlabel("step (▼ learned)" if learned else "step")
    axes.set_title(f"reward: {study.reward}", pad=14)
    names = [printable(name) for name in rooms]
    axes.legend(bands[::-1], names[::-1], loc="center left", bbox_to_anchor=(1, 0.5))


def _draw_rewards(studies: list[Study], axes: "Axes") -> None:
    """The mean external reward in each slice of time, and a star for the final one."""
    for study in studies:
        steps = max(run.steps for run in study.runs)
        slices = min(TIME_SLICES, steps)
        places = np.concatenate([np.arange(run.steps) * slices // steps for run in study.runs])
        sums = np.bincount(places, np.concatenate([run.rewards for run in study.runs]))
        [line] = axes.plot((np.arange(slices) + 0.5) * steps / slices, sums / np.bincount(places))
        line.set_label(study.reward)
        axes.plot(steps, study.final_reward_per_step.mean, "*", color=line.get_color(), ms=11)
    axes.set(xlabel="step (★ final)", ylabel="external reward a step")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
