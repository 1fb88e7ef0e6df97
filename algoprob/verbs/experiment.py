"""Experiments by name."""

from dataclasses import dataclass
from typing import Any

from algoprob.core.options import bind, meaning_of, named, options_of
from algoprob.models.registry import model_name
from algoprob.verbs.experiments import adversaries, dominance, individual, learning
from algoprob.verbs.experiments.results import Design, Experiment

DESIGNS: dict[str, type[Design]] = {
    "convergence": learning.Convergence,
    "errors": learning.Errors,
    "worst-case": adversaries.WorstCase,
    "loss": learning.Loss,
    "time-to-win": learning.TimeToWin,
    "km": individual.Km,
    "off-sequence": individual.OffSequence,
    "gap": individual.Gap,
    "adversary": adversaries.Adversary,
    "discrete-adversary": adversaries.DiscreteAdversary,
    "dominance": dominance.Dominance,
}


@dataclass(frozen=True)
class ExperimentInfo:
    claim: str
    defaults: dict[str, Any]
    meanings: dict[str, str]


def list_experiments() -> dict[str, ExperimentInfo]:
    """Each experiment's claim and parameters."""
    return {
        name: ExperimentInfo(
            design.__doc__ or "",
            {key: _plain(own.default) for key, own in options_of(design).items()},
            {key: meaning_of(own) for key, own in options_of(design).items()},
        )
        for name, design in DESIGNS.items()
    }


def experiment(name: str, /, **parameters: Any) -> Experiment:
    """Run one of the papers' theorems. `list_experiments` gives the names and their parameters."""
    kind = named("experiment", name, DESIGNS)
    design = kind(**bind(f"experiment {name}", options_of(kind), parameters))
    findings = design.run()
    return Experiment(
        name,
        design.__doc__ or "",
        {key: _plain(value) for key, value in vars(design).items()},
        all(row.holds is not False for row in findings.rows),
        *findings,
    )


def _plain(value: Any) -> Any:
    """A value that JSON can hold: an object is known by its name."""
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value if isinstance(value, int | float) else model_name(value)
