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
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Predictor
from algoprob.core.workers import Watcher
from algoprob.models.ctw import CTW
from algoprob.models.ctw_bytes import ByteCTW
from algoprob.models.cycles import Cycles
from algoprob.models.numbers.regimes import Regime, standardised
from algoprob.models.ppm import PPM
from algoprob.models.universal import FEW_SYMBOLS

Values = NDArray[Any]  # symbols, or standardised measurements
Coder = Callable[[Values], Floats]  # takes in the next values of a piece, and gives the bits of each
Blank = Callable[[], Coder]  # makes one that has read nothing

CUT_ODDS = 4  # against there being one change; tuned so that under 5% of steady runs show any
PIECE_DEPTH = 4  # of CTW, which is there for short memories; PPM has the long ones
MEMORY_BITS = 7  # against a long memory, which could pass a burst off as part of a steady source; tuned
TEXT_PSEUDOCOUNT = 1 / 4  # tuned on `paper1` and `bib` of the Calgary corpus
SHORTEST_PIECE = 3  # symbols; fewer are outliers
LEVEL = 0.9  # of the interval around a change
SHORTEST_WINDOW = 24  # symbols; a shorter one seldom holds the evidence for a cut
WINDOW_SHARES = (3, 12, 48)  # windows are these parts of the whole; each size costs five passes
MOST_OPEN_PIECES = 8  # the likeliest starts of the current piece; each costs up to one pass
CUT_BYTES = 56  # for each symbol of a window: the bits on both sides of each place, and its posterior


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
    coder: Coder


def changes_in_symbols(symbols: Symbols, alphabet_size: int, watcher: Watcher | None = None) -> list[Change]:
    """The changes that are likelier than not, in order."""
    return _changes(symbols, lambda: coder_of(_piece_model(alphabet_size)), math.inf, watcher)


def bytes_for_changes(length: int, alphabet_size: int) -> int:
    """About what `changes_in_symbols` takes."""
    return _piece_model(alphabet_size)._bytes_for(length) + CUT_BYTES * length


def changes_in_numbers(
    numbers: Symbols, times: Counts, steady_bits: float, watcher: Watcher | None = None
) -> list[Change]:
    """Pieces know no formulas, so they must also beat another model's `steady_bits` for the whole."""
    if len(numbers) < 2 * SHORTEST_PIECE:
        return []
    whole = standardised(numbers, times - times[0])
    return _changes(whole.values, partial(Regime, whole), steady_bits - whole.unit_bits, watcher)


def coder_of(predictor: Predictor) -> Coder:
    return lambda symbols: np.concatenate(list(predictor._losses_by_block(predictor._checked(symbols))))


def _piece_model(alphabet_size: int) -> Predictor:
    """The sooner it is sure of a steady source, the more a change stands out. `ptw` would hide one."""
    if alphabet_size > FEW_SYMBOLS:  # a long memory of a text takes more to learn again than any cut saves
        return Mixture([ByteCTW(alphabet_size, 1, TEXT_PSEUDOCOUNT, power=1), Cycles(alphabet_size)])
    simple = [CTW(alphabet_size, 1), Cycles(alphabet_size)]
    remembering = [CTW(alphabet_size, PIECE_DEPTH), PPM(alphabet_size)]
    return Mixture(simple + remembering, lengths=[1, 2, MEMORY_BITS, MEMORY_BITS])


def _changes(symbols: Values, blank: Blank, steady_bits: float, watcher: Watcher | None) -> list[Change]:
    length, windows, proposed = len(symbols), list(_windows(len(symbols))), {}
    work = np.cumsum([stop - start for start, stop in windows]).tolist()
    for done, (start, stop) in zip(work, windows, strict=True):
        cut = _best_cut(symbols, start, stop, blank)
        if cut.saving > math.log2(stop - start):
            proposed[cut.position] = cut.breadth
        if watcher:
            watcher(done, work[-1])
    if not proposed:
        return []
    cut_bits, changes = math.log2(CUT_ODDS * length), list[Change]()
    best = _likeliest_cuts(symbols, proposed, cut_bits, blank)
    if best.bits > steady_bits:
        return []
    for stop in [*best.cuts, length][1:]:
        start = changes[-1].position if changes else 0
        if stop - start < 2 * SHORTEST_PIECE:
            continue
        cut = _best_cut(symbols, start, stop, blank)
        if cut.saving > cut_bits and start + SHORTEST_PIECE <= cut.position <= stop - SHORTEST_PIECE:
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


def _best_cut(symbols: Values, start: int, stop: int, blank: Blank) -> _Cut:
    window = symbols[start:stop]
    forward, backward = blank()(window).cumsum(), blank()(window[::-1]).cumsum()
    logs = -forward[:-1] - backward[-2::-1]  # for a first piece of 1, 2, … symbols
    total = np.logaddexp2.reduce(logs)
    shares = np.exp2(logs - total).cumsum()
    middle, low, high = shares.searchsorted([0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
    breadth = float(total - logs[middle])
    # A source may be simpler backward than forward, which is no change. So the saving is read forward.
    saving = forward[-1] - forward[middle] - blank()(window[middle + 1 :]).sum() + breadth
    return _Cut(start + middle + 1, start + low + 1, start + high + 1, breadth, float(saving))


def _likeliest_cuts(symbols: Values, breadths: dict[int, float], cut_bits: float, blank: Blank) -> _OpenPiece:
    """Viterbi's algorithm, over the places that have a breadth."""
    pieces, start = [_OpenPiece(0.0, (), blank())], 0
    for stop in [*sorted(breadths), len(symbols)]:
        stretch, start = symbols[start:stop], stop
        pieces = [own._replace(bits=own.bits + own.coder(stretch).sum()) for own in pieces]
        pieces.sort(key=lambda own: own.bits)
        if stop in breadths:
            best = pieces[0]
            new = _OpenPiece(best.bits + cut_bits - breadths[stop], (*best.cuts, stop), blank())
            pieces = [*pieces[: MOST_OPEN_PIECES - 1], new]
    return pieces[0]
