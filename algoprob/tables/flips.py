"""How the block decomposition's bits change when one symbol does.

A string that occurs n > 0 times as a block costs its table value plus log2 n. Changing a symbol
replaces the few blocks that cover it, so only their counts move, and the work is linear in the size.
"""

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.tables.lookup import CodeMap, Costs
from algoprob.tables.matching import Matched
from algoprob.tables.partition import Blocks, Codes

BLOCKS_AT_ONCE = 1 << 15  # bounds the memory; a choice, not tuned


def flip_effects(data: Matched, groups: tuple[Blocks, ...]) -> Floats:
    """For each cell, the mean change in bits over the other symbols of the alphabet."""
    effects = np.zeros(data.symbols.shape)
    for group in groups:  # their shapes differ, so they share no string
        _add_effects(data, group, effects)
    return effects / (len(data.names) - 1)


def _add_effects(data: Matched, group: Blocks, effects: Floats) -> None:
    size, costs = data.lookup.size, data.lookup.costs(group.shape)
    codes = group.codes(data.symbols, size)
    distinct, repeats = np.unique(codes, return_counts=True)
    counts = CodeMap(distinct, repeats.astype(float), 0.0, size**group.cells)
    places = np.array(sorted(data.names))
    height, width = (side.stop - side.start for side in group)
    stride = max(BLOCKS_AT_ONCE // group.depth, 1)
    for start in range(0, height * width, stride):
        rows, columns = np.divmod(np.arange(start, min(start + stride, height * width)), width)
        cells = rows + group.down.start, columns + group.across.start
        # A block that does not cover the cell has the weight 0, and is replaced by itself.
        blocks, weight = group.covering(*cells, size)
        old, symbol = codes[blocks], data.symbols[cells][:, None]
        # Each turn moves every symbol on round the alphabet. A code moves by the digit's change × its weight.
        for turn in range(1, len(places)):
            other = places[(places.searchsorted(symbol) + turn) % len(places)]
            effects[cells] += _change(old, old + weight * (other - symbol), counts, costs)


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
    change = block_bits(before + net, bits) - block_bits(before, bits)
    rows = starts // both.shape[1]
    return np.bincount(rows, change).astype(float)


def block_bits(count: Floats | Counts, table_bits: Floats) -> Floats:
    """What a string adds to the sum, if it occurs `count` times as a block."""
    return np.where(count > 0, table_bits + np.log2(np.maximum(count, 1)), 0.0)
