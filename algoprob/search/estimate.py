"""An estimate of M(x): the mass that the search found, and a sample of the programs too long for it.

The first part is exact. For the second, independent swarms follow x, and only their programs past the length
budget count. Each swarm's weight is unbiased, so their mean is too, and their spread gives its error.
"""

import math
from collections.abc import Iterable
from threading import Event
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.workers import Workers
from algoprob.search.engine import Searchable
from algoprob.search.evidence import Evidence, Sum, Task, log_sum
from algoprob.search.swarm import Swarm, course_of


class Sampled(NamedTuple):
    """What the swarms of one machine found. All masses are given as log2."""

    masses: Floats  # [swarm]: its estimate of this machine's part of M(x)
    unseen: float  # what one more sample, had it printed x, would have added to their mean
    survivors: int  # programs past the length budget that printed x


class PriorEstimate(NamedTuple):
    bits: float | None = None  # -log2 of the estimate of M(x); None if there is none, or if it is 0
    error: float | None = None  # its standard error; None if the samples died out too early to tell
    survivors: int | None = None  # None if nothing was sampled


def sampled(
    machine: Searchable,
    prefix: int,
    evidence: Evidence,
    task: Task,
    known: float,
    size: int,
    keys: list[int],
) -> Sampled:
    """`prefix` bits pick the machine, and `known` is log2 of the mass that all machines have found.

    There is a swarm of `size` samples for each of the `keys`.
    """
    assert evidence.complete_to is not None
    course, longest_counted = course_of(machine, task.alphabet_size), evidence.complete_to
    counted = {length: count for length, count in evidence.counts.items() if length <= longest_counted}
    exact = log_sum(np.array([*counted.values()], float), -math.log2(machine.radix) * np.array([*counted]))
    lightest = 2.0 ** (known + prefix) / size  # finer samples would only refine what no longer matters

    def follow(key: int, stop: Event | None) -> tuple[float, float, int]:
        swarm = Swarm(course, size, key, task.given, lightest)
        swarm.recall(task.symbols, stop)
        weights = swarm.particles.weights[prefix + swarm.particles.lengths > longest_counted]
        return weights.sum(), swarm.sample_weight, int(np.count_nonzero(weights))

    # A cluster would spend longer on sending them than they take here.
    workers = Workers(task.workers.threads, task.workers.watcher)
    weights, units, survivors = np.array(list(workers.map(follow, keys))).T
    with np.errstate(divide="ignore"):
        masses = np.logaddexp2(exact, np.log2(weights) - prefix)
    unseen = min(math.log2(units.min() / len(keys)) - prefix, evidence.bounds.prior.open)
    return Sampled(masses, unseen, int(survivors.sum()))


def combined(members: list[Sampled], exact: Iterable[float], bounds: Sum) -> PriorEstimate:
    """The sum over a union. `exact` has log2 of the masses of the members that left nothing undecided."""
    swarms = len(members[0].masses)
    masses = np.logaddexp2.reduce(
        [*(own.masses for own in members), *(np.full(swarms, one) for one in exact)]
    )
    mean = float(np.logaddexp2.reduce(masses)) - math.log2(swarms)
    survivors = sum(own.survivors for own in members)
    if mean == -math.inf:
        return PriorEstimate(None, None, survivors)
    # Only chance can take the mean outside the proved bounds, and moving it back brings it nearer the truth.
    bits = max(0.0, -min(max(mean, bounds.found), float(np.logaddexp2(*bounds))))
    unseen = float(np.logaddexp2.reduce([own.unseen for own in members])) - mean
    if unseen > 1:
        return PriorEstimate(bits, None, survivors)
    # The spread alone would claim no error at all where no sample survived.
    spread = float(np.exp2(masses - mean).std(ddof=1)) / math.sqrt(swarms)
    return PriorEstimate(bits, math.hypot(spread, 2.0**unseen) / math.log(2), survivors)
