from typing import Any

import click

import algoprob

from .options import json_option, plot_option, set_option
from .runner import show


@click.command()
@click.option(
    "--world",
    default="rooms",
    show_default=True,
    metavar="NAME|FILE",
    help="A world, or a TOML file of rooms.",
)
@click.option(
    "--reward",
    default="progress",
    show_default=True,
    help="progress, error, improvement, information-gain, betting or none. Compare several: progress,none.",
)
@click.option(
    "--controller", default="tabular", show_default=True, help="random, tabular, planner or evolved."
)
@set_option("A controller's option.")
@click.option("--steps", type=int, help="The length of a run.  [default: 10000; for evolved, 1000000]")
@click.option("--until-reward", is_flag=True, help="End a run at its first external reward.")
@click.option("--weight", default=1.0, show_default=True, help="Curiosity's weight beside external reward.")
@click.option("--compressor", default="search,chains", show_default=True, help="See `algoprob progress`.")
@click.option("--delay", default=0, show_default=True, help="Steps until the compressor's reward arrives.")
@click.option("--asynchronous", is_flag=True, help="Compress in a thread of its own; not reproducible.")
@click.option("--seed", default=0, show_default=True, help="The first seed.")
@click.option("--seeds", default=1, show_default=True, help="Runs, for means with intervals.")
@plot_option
@json_option
def explore(**options: Any) -> None:
    """Let a curious agent loose, and see where it spends its time."""
    show(_each_reward, options, "Exploring")


def _each_reward(reward: str, seeds: int, **options: Any) -> "algoprob.Result":
    from algoprob.verbs.explore_result import RewardComparison

    studies = [
        algoprob.explore_seeds(reward=name.strip(), seeds=seeds, **options) for name in reward.split(",")
    ]
    results = tuple(study.runs[0] if seeds == 1 else study for study in studies)
    return results[0] if len(results) == 1 else RewardComparison(results)
