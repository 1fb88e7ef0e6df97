"""How the block decomposition's bits change when one symbol does.

A string that occurs n > 0 times as a block costs its table value plus log2 n. Changing a symbol
replaces the few blocks that cover it, so only their counts move, and the work is linear in the length.
"""

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.tables.lookup import CodeMap, Costs
from algoprob.tables.matching import Matched
from algoprob.tables.partition import Blocks, Codes, digit_weights

BLOCKS_AT_ONCE = 1 << 15  # bounds the memory; a choice, not tuned


def flip_effects(data: Matched, groups: list[Blocks]) -> Floats:
    """For each position, the mean change in bits over the other symbols of the alphabet."""
    effects = np.zeros(len(data.symbols))
    for group in groups:  # their lengths differ, so they share no string
        _add_effects(data, group, effects)
    return effects / (len(data.names) - 1)


def _add_effects(data: Matched, group: Blocks, effects: Floats) -> None:
    size, costs = data.lookup.size, data.lookup.costs(group.length)
    codes, weights = group.codes(data.symbols, size), digit_weights(size, group.length)
    distinct, repeats = np.unique(codes, return_counts=True)
    counts = CodeMap(distinct, repeats.astype(float), 0.0, size**group.length)
    places = np.array(sorted(data.names))
    depth = -(-group.length // group.step)  # the most blocks that cover a position
    stride = max(BLOCKS_AT_ONCE // depth, 1)
    for start in range(group.start, group.stop, stride):
        span = slice(start, min(start + stride, group.stop))
        # A row for each position, and a column for each block that may cover it, the latest first.
        position = np.arange(span.start, span.stop)[:, None] - group.start
        block = position // group.step - np.arange(depth)
        offset = position - block * group.step
        covers = (block >= 0) & (block < group.number) & (offset < group.length)
        # A block that does not cover the position is replaced by itself.
        old, weight = codes.take(block, mode="clip"), weights.take(offset, mode="clip") * covers
        symbol = data.symbols[span, None]
        # Each turn moves every symbol on round the alphabet. A code moves by the digit's change × its weight.
        for turn in range(1, len(places)):
            other = places[(places.searchsorted(symbol) + turn) % len(places)]
            effects[span] += _change(old, old + weight * (other - symbol), counts, costs)


def _change(old: Codes, new: Codes, counts: CodeMap, costs: Costs) -> Floats:
    """The change in bits when the blocks in a row of `old` give way to those in that row of `new`."""
    both = np.hstack([old, new])
    order = both.argsort(axis=1)
    both = np.take_along_axis(both, order, axis=1)
    # Overlapping blocks can be equal, so the gains and losses of each string are netted first.
    first = np.ones(both.shape, bool)
    first[:, 1:] = both[:, 1:] != both[:, :-1]
    starts = np.flatnonzero(first)
    # What came from `old` is a loss, and the rest a gain.
    net = np.add.reduceat(np.where(order < old.shape[1], -1, 1).ravel(), starts)
    strings = both.ravel()[starts]
    before, bits = counts[strings], costs[strings]
    change = _bits(before + net, bits) - _bits(before, bits)
    rows = starts // both.shape[1]
    return np.bincount(rows, change).astype(float)


def _bits(count: Floats, table_bits: Floats) -> Floats:
    return np.where(count > 0, table_bits + np.log2(np.maximum(count, 1)), 0.0)
