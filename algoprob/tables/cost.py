"""How long a table will take, found before it starts by timing ever larger parts of it."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from algoprob.core.report import duration
from algoprob.search.tree import Nodes
from algoprob.tables.plan import Piece
from algoprob.tables.walks import Sampler, thinned_levels, walk_shard

Probe = tuple[Callable[[], object], float]  # some work, and how many times as much the table is

LONG_SECONDS = 60.0  # of CPU time; a quicker table says nothing
TELLING_SECONDS = 0.2  # a shorter probe is mostly setting up
PROBED_FORKS, PROBE_GROWTH = 256, 4  # choices, not tuned


def announce(seconds: float) -> None:
    if seconds >= LONG_SECONDS:
        logging.getLogger("algoprob").warning(
            f"This table takes about {duration(seconds)} of CPU time in all (estimate), over its cores."
        )


def exact_seconds(pieces: Sequence[Piece], shards: list[list[Nodes]]) -> float:
    """Of the walks below the shards' roots. It may be too high if it is below `LONG_SECONDS`."""
    return sum(map(_walk_seconds, pieces, map(Nodes.join, zip(*shards, strict=True))), 0.0)


def sampled_seconds(sampler: Sampler, size: int, shards: int) -> float:
    """Likewise."""

    def probes() -> Iterator[Probe]:
        part = PROBED_FORKS
        while part < size:
            yield partial(sampler, part, 0, 0, None), shards * size / part
            part *= PROBE_GROWTH

    return _extrapolated(probes())


def _walk_seconds(piece: Piece, roots: Nodes) -> float:
    """A few forks of each level stand for all, as in Knuth's estimate of the size of a tree."""
    probes, unpooled, start = list[Probe](), 0.0, time.thread_time()
    for forks, scale in thinned_levels(piece, roots, PROBED_FORKS, np.random.default_rng(0)):
        now = time.thread_time()
        unpooled, start = unpooled + (now - start) * (probes[-1][1] if probes else 0), now
        probes.append((partial(walk_shard, [piece], [forks], None), scale))
    # Walking a level at a time is the slower way, so most tables need no more timing.
    return unpooled if unpooled < LONG_SECONDS else _extrapolated(reversed(probes))


def _extrapolated(probes: Iterable[Probe]) -> float:
    """From the first probe that takes long enough to tell, or else the last."""
    estimate = 0.0
    for number, (work, scale) in enumerate(probes):
        if number == 0:
            work()  # it may have to compile
        start = time.thread_time()
        work()
        seconds = time.thread_time() - start
        estimate = seconds * scale
        if seconds >= TELLING_SECONDS:
            break
    return estimate
