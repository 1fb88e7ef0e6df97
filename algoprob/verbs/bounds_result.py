"""The result of `complexity`."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from algoprob.core.program import Program
from algoprob.search.evidence import Least, Sum


class Interval(NamedTuple):
    """Proved bounds in bits, up to floating-point rounding. None is unbounded; two of them mean infinity."""

    low: float | None
    high: float | None

    @classmethod
    def of(cls, bound: Sum | Least) -> "Interval":
        if isinstance(bound, Sum):
            ends = max(0.0, -float(np.logaddexp2(bound.found, bound.open))), 0.0 - bound.found
        else:
            ends = min(bound.found, bound.open), bound.found
        return cls(*(end if math.isfinite(end) else None for end in ends))


def kind(bound: Sum | Least) -> str:
    """Whether a figure is exact or a bound. A gap too small for a float to show is still a gap."""
    closed = bound.open == -math.inf if isinstance(bound, Sum) else bound.open >= bound.found
    return "exact" if closed else "bounds" if math.isfinite(bound.found) else "lower bound"


class Stage(NamedTuple):
    """The bounds at one budget of a search that deepens."""

    max_length: int
    prior_bits: Interval
    km_bounds: Interval


@dataclass(frozen=True)
class Complexity:
    """Priors are given as -log2 of their value. K and m are None for a machine that cannot halt."""

    km_bits: float | None  # the length of the shortest program found, an upper bound on Km
    km_bounds: Interval
    prior_bits: Interval  # M, not normalised
    normalised_prior_bits: float | None = field(repr=False)  # an estimate
    kt_bits: float | None = field(repr=False)
    kt_bounds: Interval = field(repr=False)
    k_bits: float | None = field(repr=False)
    k_bounds: Interval | None = field(repr=False)
    halting_prior_bits: Interval | None = field(repr=False)  # m
    speed_prior_bits: Interval = field(repr=False)  # Schmidhuber's S
    speed_error: float | None = field(repr=False)  # S is at most 1 + this times its lower bound
    speed_kt_bits: Interval = field(repr=False)  # S_Kt
    witnesses: dict[str, Program]  # for km, kt and k
    programs_by_length: list[int] = field(repr=False)  # exact for `budgets`
    kinds: dict[str, str] = field(repr=False)  # for each figure: exact, bounds, lower bound or estimate
    budgets: dict[str, dict[str, int]] = field(repr=False)  # for each machine that was searched
    machine: str
    unit: str = field(repr=False)
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)
    history: tuple[Stage, ...] = field(default=(), repr=False)
