"""The estimate of M beside the bounds: which members are sampled, and how much.

search/estimate.py has the method.
"""

import math
from contextlib import suppress

from algoprob.families.bounds import Findings
from algoprob.families.machine import Unable
from algoprob.search.estimate import PriorEstimate, combined, sampled
from algoprob.search.random_words import program_keys

SWARMS = 32  # with 16, their spread is so unsure that two errors cover only 92 to 96% of estimates

# These are choices, not tuned.
TRIAL_SWARMS = 8
SMALLEST_SIZE, LARGEST_SIZE = 128, 2048  # the samples in one swarm
WANTED_ERROR = 0.03  # bits
SWARM_WORK = 1 << 16  # samples × symbols, which keeps a machine's swarms to about a tenth of a second


def estimated_prior(found: Findings, samples: int | None, seed: int) -> PriorEstimate:
    """`samples` are for each member. By default, a small trial says how many are needed."""
    prior = found.bounds.prior
    if prior.open == -math.inf:
        return PriorEstimate(0.0 - prior.found, 0.0) if prior.found > -math.inf else PriorEstimate()
    all_keys = program_keys(seed, 0, len(found.parts) * (SWARMS + TRIAL_SWARMS)).reshape(len(found.parts), -1)
    keys, trial_keys = all_keys[:, :SWARMS].tolist(), all_keys[:, SWARMS:].tolist()
    with suppress(Unable):  # a finder has no tree, and says nothing of the programs that it did not propose
        if samples is None:  # the trial is then thrown away, since keeping it would bias the result
            size = _needed_size(_estimate(found, SMALLEST_SIZE, trial_keys), len(found.task.symbols))
            return _estimate(found, size, keys)
        if samples:
            return _estimate(found, math.ceil(samples / SWARMS), keys)
    return PriorEstimate()


def _needed_size(trial: PriorEstimate, length: int) -> int:
    shortfall = math.inf if trial.error is None else (trial.error / WANTED_ERROR) ** 2
    wanted = shortfall * SMALLEST_SIZE * TRIAL_SWARMS / SWARMS
    return int(max(min(wanted, LARGEST_SIZE, SWARM_WORK / length), SMALLEST_SIZE))


def _estimate(found: Findings, size: int, keys: list[list[int]]) -> PriorEstimate:
    members, exact, prior = [], [], found.bounds.prior
    for part, evidence, own_keys in zip(found.parts, found.printing, keys, strict=True):
        if evidence.bounds.prior.open == -math.inf:
            exact.append(evidence.bounds.prior.found)
        else:
            machine = part.machine.one_tree()
            members.append(sampled(machine, part.length, evidence, found.task, prior.found, size, own_keys))
    return combined(members, exact, prior)
