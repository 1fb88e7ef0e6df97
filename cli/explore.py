from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import algoprob

from .options import json_option, plot_option, set_option

if TYPE_CHECKING:
    from algoprob import Study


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
@click.option("--controller", default="tabular", show_default=True, help="random, tabular or planner.")
@set_option("A controller's option.")
@click.option("--steps", default=10_000, show_default=True, help="The length of a run.")
@click.option("--until-reward", is_flag=True, help="End a run at its first external reward.")
@click.option("--weight", default=1.0, show_default=True, help="Curiosity's weight beside external reward.")
@click.option("--compressor", default="search,chains", show_default=True, help="See `algoprob progress`.")
@click.option("--delay", default=0, show_default=True, help="Steps until the compressor's reward arrives.")
@click.option("--asynchronous", is_flag=True, help="Compress in a thread of its own; not reproducible.")
@click.option("--seed", default=0, show_default=True, help="The first seed.")
@click.option("--seeds", default=1, show_default=True, help="Runs, for means with intervals.")
@plot_option
@json_option
def explore(reward: str, plot: Path | None, as_json: bool, **options: Any) -> None:
    """Let a curious agent loose, and see where it spends its time."""
    from .output import print_json, print_table, working

    if plot:
        from algoprob.core.plotting import require_plottable

        from .plots.curiosity import plot_attention

        require_plottable(plot)
    with working("Exploring") as bar:
        studies = [
            algoprob.explore_seeds(reward=name.strip(), watcher=bar, **options) for name in reward.split(",")
        ]
    if plot:
        plot_attention(studies, plot)
    if as_json:
        results = [study.runs[0] if options["seeds"] == 1 else study for study in studies]
        summaries = [_summary(result) for result in results]
        return print_json(summaries if len(summaries) > 1 else summaries[0])
    columns = [_column(study) for study in studies]
    labels = dict.fromkeys(label for column in sorted(columns, key=len, reverse=True) for label in column)
    rows = [(label, *(column.get(label, "-") for column in columns)) for label in labels]
    print_table(("Reward", *(study.reward for study in studies)), rows)
    return click.echo(
        "Figures are exact for this run."
        if options["seeds"] == 1
        else f"Figures are estimates: means of {options['seeds']} seeds, with 95% bootstrap intervals."
    )


def _summary(result: object) -> dict[str, object]:
    """Every field but the record of each step."""
    fields = {name: value for name, value in vars(result).items() if name != "attention"}
    return fields | ({"runs": [_summary(run) for run in fields["runs"]]} if "runs" in fields else {})


def _column(study: "Study") -> dict[str, str]:
    def step(estimate: object, reached: int) -> str:
        if reached == len(study.runs):
            return f"{estimate:,.0f}"
        return f"over {estimate:,.0f}; {len(study.runs) - reached} never" if reached else "never"

    column = {f"Time in {name}": f"{share:.1%}" for name, share in study.share_intervals.items()}
    for name, at in study.learned_at.items():
        column[f"Learned {name} at step"] = step(at, sum(bool(run.learned_at[name]) for run in study.runs))
    if study.all_learned_at:
        column["Learned all at step"] = step(study.all_learned_at, study.learned_all)
    for name, share in study.share_after_learning.items():
        column[f"Time in {name} once learned"] = f"{share:.1%}"
    if study.first_reward_at:
        column["First external reward at step"] = step(study.first_reward_at, study.rewarded)
    if study.first_reward_at or study.reward_per_step.mean:
        column["External reward a step"] = f"{study.reward_per_step:.4f}"
    return column
