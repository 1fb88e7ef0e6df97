"""Change points, by a Bayes mixture over the ways to cut a sequence into pieces.

A fresh copy of one predictor ν codes each piece, and each cut has the prior odds h = 1 / (CUT_ODDS n):

    ξ(x) ∝ Σ_cuts h^|cuts| Π_pieces ν(piece).

The whole sum takes quadratic time. But all the terms with one cut take two passes, if the second piece is
read from its end. So `_best_cut` sums over the place of one cut, in windows of several sizes, and
`_likeliest_cuts` chooses among the cuts that the windows propose. Each that is left is then placed and
weighed again, between its neighbours.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import ENDLESS, Predictor
from algoprob.core.workers import Watcher
from algoprob.models.ctw import CTW
from algoprob.models.cycles import Cycles
from algoprob.models.numbers.series import Series
from algoprob.models.ppm import PPM

Blank = Callable[[], Predictor]  # makes a predictor that has read nothing

CUT_ODDS = 4  # against there being one change; tuned so that under 5% of steady runs show any
PIECE_DEPTH = 4  # of CTW, which is there for short memories; PPM has the long ones
MEMORY_BITS = 7  # against a long memory, which could pass a burst off as part of a steady source; tuned
LEVEL = 0.9  # of the interval around a change
SHORTEST_WINDOW = 24  # symbols; a shorter one seldom holds the evidence for a cut
WINDOW_SHARES = (3, 12, 48)  # windows are these parts of the whole; each size costs five passes
MOST_OPEN_PIECES = 8  # the likeliest starts of the current piece; each costs up to one pass


@dataclass(frozen=True)
class Change:
    """Where a new piece starts, from 0. Its figures take the changes on either side as given."""

    position: int  # the median of the posterior
    low: int  # with `high`, the interval that holds 90% of it
    high: int
    probability: float  # that there is a change at all


class _Cut(NamedTuple):
    position: int
    low: int
    high: int
    breadth: float  # log2 of the mass of all its places, over that of `position`
    saving: float  # bits, against no cut; summed over its places, and before the prior


class _OpenPiece(NamedTuple):
    bits: float  # of all the symbols so far, and of the cuts
    cuts: tuple[int, ...]
    predictor: Predictor


def piece_model(alphabet_size: int) -> Predictor:
    """The sooner it is sure of a steady source, the more a change stands out. `ptw` would hide one."""
    if alphabet_size == ENDLESS:
        return Series()
    simple = [CTW(alphabet_size, 1), Cycles(alphabet_size)]
    remembering = [CTW(alphabet_size, PIECE_DEPTH), PPM(alphabet_size)]
    return Mixture(simple + remembering, lengths=[1, 2, MEMORY_BITS, MEMORY_BITS])


def changes_in(symbols: Symbols, alphabet_size: int, watcher: Watcher | None = None) -> list[Change]:
    """The changes that are likelier than not, in order."""
    blank = partial(piece_model, alphabet_size)
    length, windows, proposed = len(symbols), list(_windows(len(symbols))), {}
    for done, (start, stop) in enumerate(windows, 1):
        cut = _best_cut(symbols, start, stop, blank)
        if cut.saving > math.log2(stop - start):
            proposed[cut.position] = cut.breadth
        if watcher:
            watcher(done, len(windows))
    if not proposed:
        return []
    cut_bits, changes = math.log2(CUT_ODDS * length), list[Change]()
    for stop in [*_likeliest_cuts(symbols, proposed, cut_bits, blank), length][1:]:
        start = changes[-1].position if changes else 0
        if stop - start > 1 and (cut := _best_cut(symbols, start, stop, blank)).saving > cut_bits:
            changes.append(Change(cut.position, cut.low, cut.high, 1 / (1 + 2 ** (cut_bits - cut.saving))))
    return changes


def _windows(length: int) -> Iterator[tuple[int, int]]:
    """The whole, and windows that overlap by half. One cut of the whole would miss a short piece inside."""
    if length > 1:
        yield 0, length
    for share in WINDOW_SHARES:
        if length >= share * SHORTEST_WINDOW:
            edges = np.linspace(0, length, 2 * share + 1).astype(int).tolist()
            yield from zip(edges, edges[2:], strict=False)


def _prefix_bits(symbols: Symbols, blank: Blank) -> Floats:
    predictor = blank()
    return predictor.observe(symbols).losses(predictor.alphabet_size).cumsum()


def _best_cut(symbols: Symbols, start: int, stop: int, blank: Blank) -> _Cut:
    window = symbols[start:stop]
    forward, backward = _prefix_bits(window, blank), _prefix_bits(window[::-1], blank)
    logs = -forward[:-1] - backward[-2::-1]  # for a first piece of 1, 2, … symbols
    total = np.logaddexp2.reduce(logs)
    shares = np.exp2(logs - total).cumsum()
    middle, low, high = shares.searchsorted([0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
    breadth = float(total - logs[middle])
    # A source may be simpler backward than forward, which is no change. So the saving is read forward.
    saving = forward[-1] - forward[middle] - _prefix_bits(window[middle + 1 :], blank)[-1] + breadth
    return _Cut(start + middle + 1, start + low + 1, start + high + 1, breadth, float(saving))


def _likeliest_cuts(
    symbols: Symbols, breadths: dict[int, float], cut_bits: float, blank: Blank
) -> tuple[int, ...]:
    """Viterbi's algorithm, over the places that have a breadth."""
    pieces, start = [_OpenPiece(0.0, (), blank())], 0
    for stop in [*sorted(breadths), len(symbols)]:
        stretch, start = symbols[start:stop], stop
        pieces = [own._replace(bits=own.bits + own.predictor.code_length(stretch)) for own in pieces]
        pieces.sort(key=lambda own: own.bits)
        if stop in breadths:
            best = pieces[0]
            new = _OpenPiece(best.bits + cut_bits - breadths[stop], (*best.cuts, stop), blank())
            pieces = [*pieces[: MOST_OPEN_PIECES - 1], new]
    return pieces[0].cuts
