"""One model on one sequence."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from numba.core.event import install_timer

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Predictor, likeliest, normalised
from algoprob.core.workers import Watcher
from algoprob.models.forecasts import blocks, checked_table, observed
from algoprob.theorems import squared_distance


@dataclass
class Trace:
    bits: Floats  # so far, at each mark; the last mark is the end
    errors: int | None
    seconds: float | None = None
    squared_distance: float = 0.0
    members: dict[str, Floats] = field(default_factory=dict)  # their posterior at each mark


class Stopwatch:
    """Leaves out the time that numba takes to compile kernels or to load them."""

    seconds = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        start, compiling = time.perf_counter(), list[float]()
        with install_timer("numba:compiler_lock", compiling.append):
            yield
        self.seconds += time.perf_counter() - start - sum(compiling)


def trace(
    predictor: Predictor, symbols: Symbols, marks: Counts, source: Predictor | None, watcher: Watcher | None
) -> Trace:
    """`marks` rise from 0 to the length of the sequence."""
    size, watch = predictor.alphabet_size, Stopwatch()
    # A search is far quicker on whole blocks, so the marks are read out of blocks and never cut them.
    mixture = predictor if isinstance(predictor, Mixture) and len(marks) > 2 else None
    members = len(predictor.members) if isinstance(predictor, Mixture) else 0
    curve, posteriors = np.zeros(len(marks)), np.zeros((len(marks), members))
    bits, errors, distance = 0.0, 0, 0.0
    posteriors[0] = list(_posterior(predictor).values())
    for block in blocks(len(symbols), max(size, members if mixture else 0)):
        inside = np.flatnonzero((marks >= block.start) & (marks < block.stop))
        places = marks[inside] - block.start
        with watch.running():
            if mixture:
                scores, shares = mixture.posteriors(symbols[block], table=True)
                posteriors[inside] = shares[places]
            else:
                scores = predictor.observe(symbols[block], table=True)
        rows = checked_table(predictor, scores)
        sums = np.append(bits, scores.losses(size)).cumsum()
        curve[inside], bits = sums[places], sums[-1]
        errors += int((likeliest(rows) != symbols[block]).sum())
        if source is not None:
            truth = normalised(observed(source, symbols[block])[1])
            distance += float(squared_distance(truth, normalised(rows)).sum())
        if watcher:
            watcher(block.stop, len(symbols))
    last = _posterior(predictor)
    curve[-1], posteriors[-1] = bits, list(last.values())
    return Trace(curve, errors, watch.seconds, distance, dict(zip(last, posteriors.T, strict=True)))


def given_trace(probabilities: Floats, symbols: Symbols, marks: Counts) -> Trace:
    is_table = probabilities.ndim == 2
    seen = probabilities[np.arange(len(symbols)), symbols] if is_table else probabilities
    with np.errstate(divide="ignore"):
        bits = np.append(0, 0.0 - np.log2(seen)).cumsum()[marks]
    return Trace(bits, int((likeliest(probabilities) != symbols).sum()) if is_table else None)


def _posterior(predictor: Predictor) -> dict[str, float]:
    return predictor.posterior() if isinstance(predictor, Mixture) else {}
