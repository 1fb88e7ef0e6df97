"""The code length of x given y, by a model that copies from y and recovers after errors.

The next symbol is new, or is copied from a place in y. A new symbol has the chance p, which mixes what any
predictor says from x alone with what PPM has learnt from y. A copied one has

    (1 - ε) [it is the symbol at that place] + ε p.

The place is hidden, and is summed over by the forward algorithm of a pair hidden Markov model (Durbin et al.,
1998), with insertions and deletions of geometric length. ε is learnt on the way, and sets the rate of those.

Only a band of places is followed, so time is linear. The band starts at the start of y, and keeps to the
likeliest place. When the copy is lost, it moves to a match that is too long to be chance. All this depends
only on y and the past of x, so the result is a true code length.
"""

import math
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.compiling import inline, kernel, unsigned, wide
from algoprob.models.edges import NONE, ROOT, find_edge
from algoprob.models.ppm import Backoff

# The prior that x is y, or a start of it. So x given x takes under 0.42 bits, and any other pays 2.
SAME = 0.75

BATCH = 1 << 20  # symbols in a call; few enough that Ctrl-C never waits

# These were tuned on simulated DNA, and on pieces of `paper1` and `bib` of the Calgary corpus.
BAND = 32  # places
MIDDLE = BAND // 2
CENTRE_EVERY = 8  # symbols
FIRST_ERRORS, FIRST_COPIED = 1.0, 6.0  # ε starts as their ratio
MOST_ERRORS = 0.7  # ε stays below this, or a copy could not be told from none
MEMORY = 1000  # copied symbols, after which ε has mostly forgotten
GAP = 0.04  # the chance of an insertion, and of a deletion, over ε
LONGER = 0.6  # the chance that either goes on
LEAVE = 0.003  # the chance that copying stops, over ε
ENTER = 0.003  # the chance that it starts, anywhere in the band
LOST = 0.05  # with less than this share, the band may be moved
SEED_BITS = 4.0  # by which a match must beat the bits that give its place
SEED_SHARE = 0.05  # that its place then gets
MATCH_CLASSES = 16  # the longest match sets the weight of y's statistics, up to this length
WEIGHT_RATE = 1 / 16
LEAST_WEIGHT = 2.0**-10  # of either part of p, so that it can come back

COPYING, INSERTING, HITTING = range(3)  # rows of the band; the last is what copies the symbol that came


class Targets(NamedTuple):
    """Sequences end to end, with what a predictor gave each symbol from its own sequence's past."""

    symbols: Symbols
    chances: Floats
    starts: Counts  # of each sequence, and the end of the last


def in_batches(sequences: list[Symbols], losses: list[Floats]) -> list[Targets]:
    """The sequences in order, given the bits that each of their symbols costs alone."""
    lengths = np.array(list(map(len, sequences)))
    edges = np.flatnonzero(np.diff(lengths.cumsum() // BATCH, prepend=-1, append=-1))
    return [
        Targets(
            np.concatenate(sequences[part]),
            np.exp2(-np.concatenate(losses[part])),
            np.append(0, lengths[part].cumsum()),
        )
        for part in starmap(slice, pairwise(edges))
    ]


def bits_given(condition: Symbols, statistics: Backoff, targets: Targets) -> Floats:
    """For each of the targets. `statistics` are those of PPM after `condition`."""
    padded = np.pad(condition, BAND, constant_values=-1)
    bits, longest = np.empty(len(targets.starts) - 1), np.diff(targets.starts).max()
    band, weights, spent = np.empty((3, BAND + 1)), np.empty(MATCH_CLASSES), np.zeros(longest + 1)
    _code_each(padded, statistics, targets, band, weights, spent, bits)
    return bits


@kernel
def _code_each(
    padded: Symbols,
    statistics: Backoff,
    targets: Targets,
    band: Floats,
    weights: Floats,
    spent: Floats,
    bits: Floats,
) -> None:
    """The band's column j is for the place `first + j` of `padded`. `spent[t]` are the bits of t alone."""
    seed_bits = math.log2(len(padded)) + SEED_BITS
    for target in range(len(bits)):
        start, stop = targets.starts[target], targets.starts[target + 1]
        band[:], weights[:] = 0.0, 0.5
        band[COPYING, MIDDLE] = copying = within = 0.5
        first, errors, copied = BAND - MIDDLE, FIRST_ERRORS, FIRST_COPIED
        state, matched, cost, same = wide(ROOT), wide(0), 0.0, True
        for t in range(stop - start):
            symbol, alone = targets.symbols[start + t], targets.chances[start + t]
            same = same and padded[BAND + t] == symbol
            kind = min(matched, MATCH_CLASSES - 1)
            learnt, state, matched = _follow(statistics, state, matched, symbol)
            new = _blend(weights, kind, learnt, alone)

            rate, hit = (
                min(errors / copied, MOST_ERRORS),
                _hit_share(band, padded[first : first + BAND], symbol),
            )
            right, wrong = hit * (1 - rate), copying * rate * new
            chance = right + wrong + (1 - copying) * new
            cost -= math.log2(chance)
            kept = 1 - (right + wrong) / chance / MEMORY
            errors, copied = errors * kept + wrong / chance, copied * kept + (right + wrong) / chance
            copying, within = _advance(band, rate, new, chance, 1 - within)
            first += 1

            spent[t + 1] = spent[t] - math.log2(alone)
            place = BAND + statistics.ends[state]
            if within < LOST and spent[t + 1] - spent[t + 1 - matched] > seed_bits:
                if not first <= place < first + BAND:
                    band[:], first = 0.0, place - MIDDLE
                    band[COPYING, MIDDLE] = copying = within = SEED_SHARE
            elif t % CENTRE_EVERY == 0:
                shift, copying, within = _centre(band)
                first += shift
            first = min(max(first, 0), len(padded) - BAND)
        bits[target] = -math.log2(SAME + (1 - SAME) * 2**-cost) if same else cost - math.log2(1 - SAME)


@inline
def _follow(statistics: Backoff, state: int, matched: int, symbol: int) -> tuple[float, int, int]:
    """PPM's chance of the symbol, and then the state and the length of the longest match in the condition."""
    chance, states = 1.0, statistics.automaton.states
    while state != NONE:
        edge = find_edge(statistics.edge_index, state, symbol)
        target = statistics.automaton.edges[edge]["target"]
        if target != NONE:
            return chance * statistics.chances[edge], target, matched + 1
        chance *= statistics.escapes[state]
        state = wide(states[state]["shorter"])
        matched = states[state]["length"]
    return chance / statistics.edge_index.alphabet_size, ROOT, 0


@inline
def _blend(weights: Floats, kind: int, learnt: float, alone: float) -> float:
    """Their weighted mean. The weight then takes a step toward its posterior."""
    weight: float = weights[kind]
    mean = weight * learnt + (1 - weight) * alone
    moved = weight + WEIGHT_RATE * (weight * learnt / mean - weight)
    weights[kind] = min(max(moved, LEAST_WEIGHT), 1 - LEAST_WEIGHT)
    return mean


@inline
def _hit_share(band: Floats, places: Symbols, symbol: int) -> float:
    """Fill the row HITTING, and return its sum. In one loop, the test would become a slow branch."""
    for j in range(len(places)):
        band[HITTING, j] = band[COPYING, j] * (places[j] == symbol)
    even, odd = 0.0, 0.0
    for j in range(0, BAND, 2):
        even, odd = even + band[HITTING, j], odd + band[HITTING, j + 1]
    return even + odd


@inline
def _advance(band: Floats, rate: float, new: float, chance: float, outside: float) -> tuple[float, float]:
    """Bayes's rule, and a step of the chain. Returns the share that copies, and that of the whole band.

    The band moves on by one place, so an insertion, which stays at its place, goes a column back.
    What passes either edge has stopped copying.
    """
    gap, of_new, of_hit = GAP * rate, new / chance, (1 - rate) / chance
    stay, entering = 1 - 2 * gap - LEAVE * rate, outside * of_new * ENTER / BAND
    deleting, all_copying, all_inserting = 0.0, 0.0, 0.0
    for j in range(BAND):
        column = unsigned(j)
        copying = band[COPYING, column] * (rate * of_new) + band[HITTING, column] * of_hit
        inserting = band[INSERTING, unsigned(j + 1)] * of_new
        band[COPYING, column] = stay * copying + (1 - LONGER) * (inserting + deleting) + entering
        band[INSERTING, column] = gap * copying + LONGER * inserting
        deleting = gap * copying + LONGER * deleting
        all_copying += band[COPYING, column]
        all_inserting += band[INSERTING, column]
    return all_copying, all_copying + all_inserting


@inline
def _centre(band: Floats) -> tuple[int, float, float]:
    """Move the band toward a place that has most of the posterior. Returns the shift, and the two shares."""
    shift, copying, inserting = 0, 0.0, 0.0
    for j in range(BAND):
        if band[COPYING, j] > 0.5:
            shift = j - MIDDLE
    for step in range(BAND):
        j = step if shift > 0 else BAND - 1 - step
        for row in (COPYING, INSERTING):
            band[row, j] = band[row, j + shift] if 0 <= j + shift < BAND else 0.0
        copying += band[COPYING, j]
        inserting += band[INSERTING, j]
    return shift, copying, copying + inserting
