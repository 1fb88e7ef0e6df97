"""One model on one sequence."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from numba.core.event import install_timer

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.choosing import likeliest, normalised
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Predictor
from algoprob.core.workers import Watcher
from algoprob.models.forecasts import blocks, checked_table, guess_and_observe, observed
from algoprob.theorems import squared_distance

MARKS = 100  # enough for a smooth curve in a plot


@dataclass
class Trace:
    """Marks are lengths of the sequence at which its curves are read."""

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
    predictor: Predictor,
    symbols: Symbols,
    marks: Counts,
    watcher: Watcher | None = None,
    source: Predictor | None = None,
    with_members: bool = False,
) -> Trace:
    """`marks` rise from 0 to the length of the sequence. A mixture's posterior is kept if `with_members`."""
    if predictor.over_numbers:
        return _number_trace(predictor, symbols, marks, watcher, with_members)
    size, watch = predictor.alphabet_size, Stopwatch()
    # A search is far quicker on whole blocks, so the marks are read out of blocks and never cut them.
    mixture = predictor if isinstance(predictor, Mixture) and with_members else None
    members = len(mixture.members) if mixture else 0
    curve, posteriors = np.zeros(len(marks)), np.zeros((len(marks), members))
    bits, errors, distance = 0.0, 0, 0.0
    for block in blocks(len(symbols), max(size, members)):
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
    last = mixture.posterior() if mixture else {}
    curve[-1], posteriors[-1] = bits, list(last.values())
    return Trace(curve, errors, watch.seconds, distance, dict(zip(last, posteriors.T, strict=True)))


def _number_trace(
    predictor: Predictor, terms: Symbols, marks: Counts, watcher: Watcher | None, with_members: bool
) -> Trace:
    mixture = predictor if isinstance(predictor, Mixture) and with_members else None
    posteriors = [mixture.posterior() if mixture else {}]
    watch, bits, errors = Stopwatch(), [0.0], 0
    for done, term in enumerate(terms, 1):
        with watch.running():
            guess = guess_and_observe(predictor, term)
        bits.append(bits[-1] + guess.bits)
        errors += guess.number != term
        posteriors.append(mixture.posterior() if mixture else {})
        if watcher:
            watcher(done, len(terms))
    members = {name: np.array([posteriors[mark][name] for mark in marks]) for name in posteriors[0]}
    return Trace(np.array(bits)[marks], errors, watch.seconds, members=members)


def given_trace(probabilities: Floats, symbols: Symbols, marks: Counts) -> Trace:
    """From predictions made elsewhere: a row for each position, or the chance of the symbol that came."""
    is_table = probabilities.ndim == 2
    seen = probabilities[np.arange(len(symbols)), symbols] if is_table else probabilities
    with np.errstate(divide="ignore"):
        bits = np.append(0, 0.0 - np.log2(seen)).cumsum()[marks]
    return Trace(bits, int((likeliest(probabilities) != symbols).sum()) if is_table else None)


def marks_along(length: int) -> Counts:
    """At even steps, and as many again at even ratios, since curves move most at the start."""
    marks = np.append(np.linspace(0, length, MARKS), np.geomspace(1, length, MARKS))
    return np.unique(marks.round().astype(np.int64))
