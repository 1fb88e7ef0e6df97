"""A model ξ against the source μ that drew the data. Hutter's bounds apply where ξ ≥ w_μ μ."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Predictor
from algoprob.models.categorical import Categorical
from algoprob.models.scores import Expectation, Regret
from algoprob.models.traces import Trace
from algoprob.models.uniform import Uniform
from algoprob.theorems import error_bound

DEEPEST_STATE = 12  # levels of state compared; a user's model may refer to itself


def regret(own: list[Trace], informed: list[Trace], weight: float) -> Regret:
    """From the traces of ξ and of μ on the same runs. A `weight` of 0 means that none is known."""
    errors, informed_errors = (np.array([run.errors for run in runs], float) for runs in (own, informed))
    measured = Regret(
        Expectation.over([xi.bits[-1] - mu.bits[-1] for xi, mu in zip(own, informed, strict=True)]),
        Expectation.over(errors - informed_errors),
        Expectation.over([run.squared_distance for run in own]),
    )
    if not weight:
        return measured
    entropy = max(0.0, -math.log(weight))
    return replace(
        measured,
        weight=weight,
        bits_bound=entropy / math.log(2),
        errors_bound=float(error_bound(informed_errors.mean(), entropy)),
        squared_distance_bound=entropy,
    )


def source_weight(model: Predictor, source: Predictor) -> float:
    """w_μ: the prior weight of the members, at any depth, that are the source. Neither has seen a symbol."""
    if _same(model, source):
        return 1.0
    # A semimeasure draws from its normalised form, which a mixture that holds it need not dominate.
    if not isinstance(model, Mixture) or not math.isclose(np.sum(source.copy().conditional()), 1):
        return 0.0
    members = zip(model.posterior().values(), model.members.values(), strict=True)
    total = float(np.exp2(model.log_prior).sum())
    return total * sum(share * source_weight(member, source) for share, member in members)


def _same(one: Any, other: Any, depth: int = DEEPEST_STATE) -> bool:
    """Whether two models have the same class and state, and so are the same measure."""
    if one is other:
        return True
    if {type(one), type(other)} <= {Categorical, Uniform}:
        return bool(np.allclose(one.conditional(), other.conditional(), rtol=1e-12, atol=0))
    if type(one) is not type(other) or not depth:
        return False
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other)
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key], depth - 1) for key in one)
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(_same(a, b, depth - 1) for a, b in zip(one, other, strict=True))
    if isinstance(one, Predictor):
        return _same(vars(one), vars(other), depth - 1)
    return (one == other) is True
