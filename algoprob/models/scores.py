"""The parts of a comparison, and how the runs are summed up into them."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Counts, Floats
from algoprob.core.figure import Figure
from algoprob.models.traces import Trace


@dataclass(frozen=True)
class Expectation(Figure):
    """An expectation under the source, estimated from runs. After one run it has no standard `error`."""

    mean: float | None = None  # `value`, by the name that says how it was estimated; None if it is unbounded

    @classmethod
    def over(cls, runs: ArrayLike) -> Self:
        values = np.asarray(runs, dtype=np.float64)
        if not np.isfinite(values).all():
            return cls(None)
        error = float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else None
        return cls(float(values.mean()), error=error, mean=float(values.mean()))


@dataclass(frozen=True)
class Regret:
    """What a model loses to the source μ. The bounds are on expectations, and need the weight w_μ."""

    bits: Expectation
    errors: Expectation
    squared_distance: Expectation  # Σ_t Σ_a (μ(a | x_<t) - ξ(a | x_<t))²
    weight: float | None = None  # None unless μ is known to be a member
    bits_bound: float | None = None
    errors_bound: float | None = None  # with μ's own errors as measured
    squared_distance_bound: float | None = None


@dataclass(frozen=True)
class Score:
    """What the model gives within its budgets; after several runs, the means."""

    bits: float | None  # None if the model rules the sequence out
    bits_per_symbol: float | None
    errors: float | None  # of guessing the likeliest symbol; None if only one probability a step is known
    seconds: float | None = field(compare=False)  # without compiling; None for probabilities that were given
    regret: Regret | None = None
    reading: str = field(default="", repr=False)  # of probabilities that were given


@dataclass(frozen=True)
class History:
    """Each curve has a value for each of `positions`, and is the mean over the runs."""

    positions: Counts  # how many symbols have been seen, from 0
    bits: dict[str, Floats]  # so far
    posterior: dict[str, Floats]  # among the models compared, from equal weights
    members: dict[str, dict[str, Floats]]  # the posterior within each mixture
    source_bits: Floats | None


def score_of(runs: list[Trace], length: int) -> Score:
    bits = _mean([run.bits[-1].item() for run in runs])
    errors, seconds = _mean([run.errors for run in runs]), _mean([run.seconds for run in runs])
    return Score(bits, None if bits is None else bits / length, errors, seconds)


def history_of(marks: Counts, traces: dict[str, list[Trace]], informed: list[Trace] | None) -> History:
    """`traces` has the runs of each model, and `informed` those of the source."""
    bits = np.array([[run.bits for run in runs] for runs in traces.values()])
    with np.errstate(invalid="ignore"):  # where every model is ruled out, none has a share
        shares = np.nan_to_num(np.exp2(-bits - np.logaddexp2.reduce(-bits, axis=0)))
    members = {
        name: {member: np.mean([run.members[member] for run in runs], axis=0) for member in runs[0].members}
        for name, runs in traces.items()
        if runs[0].members
    }
    return History(
        marks,
        dict(zip(traces, bits.mean(axis=1), strict=True)),
        dict(zip(traces, shares.mean(axis=1), strict=True)),
        members,
        None if informed is None else np.mean([run.bits for run in informed], axis=0),
    )


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None and math.isfinite(value)]
    if len(known) < len(values):
        return None
    return known[0] if len(known) == 1 else sum(known) / len(known)  # one run's errors stay whole
