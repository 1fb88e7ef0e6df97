"""What a comparison returns."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Counts, Floats


@dataclass(frozen=True)
class Estimate:
    """An expectation under the source, from its mean over the runs."""

    mean: float | None  # None if it is unbounded
    error: float | None  # the standard error; None after one run

    @classmethod
    def of(cls, runs: ArrayLike) -> "Estimate":
        values = np.asarray(runs, dtype=np.float64)
        if not np.isfinite(values).all():
            return cls(None, None)
        error = float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else None
        return cls(float(values.mean()), error)


@dataclass(frozen=True)
class Regret:
    """What a model loses to the source μ. The bounds are on expectations, and need the weight w_μ."""

    bits: Estimate
    errors: Estimate
    squared_distance: Estimate  # Σ_t Σ_a (μ(a | x_<t) - ξ(a | x_<t))²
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
    seconds: float | None  # without compiling; None for probabilities that were given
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


@dataclass(frozen=True)
class Comparison:
    models: dict[str, Score]
    length: int
    runs: int = field(repr=False)
    source: str | None = field(repr=False)
    informed: Score | None = field(repr=False)  # the source's own score
    note: str = field(repr=False)
    history: History | None = field(repr=False)
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)
