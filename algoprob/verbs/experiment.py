"""Experiments by name."""

from dataclasses import dataclass, fields
from typing import Any

from algoprob.core.errors import InputError
from algoprob.models.registry import model_name
from algoprob.verbs.experiments import adversaries, dominance, individual, learning
from algoprob.verbs.experiments.parameters import Design
from algoprob.verbs.experiments.results import Experiment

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
            {own.name: own.metadata["default"] for own in fields(design)},
            {own.name: own.metadata["meaning"] for own in fields(design)},
        )
        for name, design in DESIGNS.items()
    }


def experiment(name: str, /, **parameters: Any) -> Experiment:
    """Run one of the papers' theorems. `list_experiments` gives the names and their parameters."""
    if not isinstance(name, str) or name not in DESIGNS:
        raise InputError(f"no experiment is called {name!r}; there are {', '.join(DESIGNS)}")
    readers = {own.name: own.metadata["read"] for own in fields(DESIGNS[name])}
    for key in parameters:
        if key not in readers:
            raise InputError(
                f"experiment {name} has no parameter {key!r}; it has {', '.join(readers) or 'none'}"
            )
    design = DESIGNS[name](**{key: readers[key](key, given) for key, given in parameters.items()})
    findings = design.run()
    return Experiment(
        name,
        design.__doc__ or "",
        {key: _plain(getattr(design, key)) for key in readers},
        all(row.holds is not False for row in findings.rows),
        *findings,
    )


def _plain(value: Any) -> Any:
    """A value that JSON can hold: an object is known by its name."""
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value if isinstance(value, int | float) else model_name(value)
