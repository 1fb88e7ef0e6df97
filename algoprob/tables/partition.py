"""Cutting a picture into blocks, and naming each block by a number: its symbols, read as digits, row by row.

A string is a picture of one row. Each side is cut on its own, and a block is where two stretches cross.
"""

import functools
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts, Symbols
from algoprob.core.errors import InputError, require_whole

Partition = Literal["recursive", "ignore", "correlated"]
PARTITIONS = get_args(Partition)
Codes = NDArray[Any]  # int64, or Python's integers for blocks that need more
Shape = tuple[int, int]  # rows, columns


@functools.lru_cache
def digit_weights(size: int, length: int) -> Codes:
    """What each symbol of a block is worth in its code, for an alphabet of `size`."""
    fits = size**length < 2**63
    weights = np.array([size**power for power in reversed(range(length))], np.int64 if fits else object)
    weights.setflags(write=False)  # every caller gets the same array
    return weights


class Stretches(NamedTuple):
    """Evenly spaced stretches of one length, along one side."""

    start: int
    number: int
    length: int
    step: int

    @property
    def stop(self) -> int:
        return self.start + (self.number - 1) * self.step + self.length

    @property
    def depth(self) -> int:
        """The most that cover one position."""
        return min(-(-self.length // self.step), self.number)

    def covering(self, positions: Counts) -> tuple[Counts, Counts, NDArray[np.bool_]]:
        """A row for each position: the stretches that may cover it, its offset in each, and which do."""
        within = positions[:, None] - self.start
        stretch = np.minimum(within // self.step, self.number - 1) - np.arange(self.depth)
        offset = within - stretch * self.step
        return stretch, offset, (stretch >= 0) & (offset < self.length)


ONE_ROW = Stretches(0, 1, 1, 1)


class Blocks(NamedTuple):
    """Evenly spaced blocks of one shape, numbered row by row."""

    down: Stretches
    across: Stretches

    @property
    def shape(self) -> Shape:
        return self.down.length, self.across.length

    @property
    def cells(self) -> int:
        return self.down.length * self.across.length

    @property
    def number(self) -> int:
        return self.down.number * self.across.number

    @property
    def depth(self) -> int:
        """The most that cover one cell."""
        return self.down.depth * self.across.depth

    def codes(self, symbols: Symbols, size: int) -> Codes:
        """The code of each block, for an alphabet of `size`."""
        down, across, symbols = self.down, self.across, np.ascontiguousarray(symbols)
        row, cell = symbols.shape[1] * symbols.itemsize, symbols.itemsize
        # A view with the blocks apart, so that overlapping ones take no more memory.
        apart = np.ndarray(
            (down.number, across.number, down.length, across.length),
            symbols.dtype,
            symbols,
            offset=down.start * row + across.start * cell,
            strides=(down.step * row, across.step * cell, row, cell),
        )
        codes: Codes = np.einsum("ijkl,kl->ij", apart, digit_weights(size, self.cells).reshape(self.shape))
        return codes.ravel()

    def tally(self, symbols: Symbols, size: int) -> tuple[Codes, Counts]:
        """The distinct codes in order, and how often each occurs: `np.unique`, with less cost for a call."""
        codes = self.codes(symbols, size)
        codes.sort()
        is_edge = np.empty(len(codes) + 1, bool)  # of a run of equal codes
        is_edge[0], is_edge[1:-1], is_edge[-1] = True, codes[1:] != codes[:-1], True
        (edges,) = is_edge.nonzero()
        return codes[edges[:-1]], edges[1:] - edges[:-1]

    def covering(self, rows: Counts, columns: Counts, size: int) -> tuple[Counts, Codes]:
        """A row for each cell: the blocks that may cover it, and what its digit is worth in each one's code.

        A block that does not cover the cell is given as block 0, in which the digit is worth nothing.
        """
        top, down, in_rows = (part[:, :, None] for part in self.down.covering(rows))
        left, across, in_columns = (part[:, None, :] for part in self.across.covering(columns))
        covers, shape = in_rows & in_columns, (len(rows), self.depth)
        blocks = np.where(covers, top * self.across.number + left, 0)
        digits = (down * self.across.length + across) * covers
        weights: Codes = digit_weights(size, self.cells)[digits] * covers
        return blocks.reshape(shape), weights.reshape(shape)


Tally = tuple[Blocks, Codes, Counts]  # blocks of one shape, their distinct codes, and how often each occurs


class Layout(NamedTuple):
    """How each side is cut."""

    block: int
    step: int
    partition: Partition
    min_length: int

    @classmethod
    def of(
        cls, block: int, step: int | None, overlap: int | None, partition: Partition, min_length: int | None
    ) -> "Layout":
        """From the options of `bdm`."""
        if partition not in PARTITIONS:
            raise InputError(f"a partition is recursive, ignore or correlated, not {partition!r}")
        block = require_whole("block", block, 1)
        if overlap is not None:
            if step is not None:
                raise InputError("give step or overlap, not both: they add up to the block's length")
            step = block - require_whole("overlap", overlap, 0, block - 1)
        if step is None:
            step = 1 if partition == "correlated" else block
        else:
            step = require_whole("step", step, 1, block)
        if min_length is not None and partition != "recursive":
            raise InputError("min_length goes with the recursive partition; the others drop every tail")
        shortest = 1 if min_length is None else require_whole("min_length", min_length, 1)
        return cls(block, step, partition, shortest)

    def cut(self, shape: Shape) -> tuple[Blocks, ...]:
        """The full blocks, then those along the edges, if they are kept. No two groups have one shape."""
        return _cut(self, *shape)

    def nothing_fits(self, what: str) -> InputError:
        recursive = self.partition == "recursive"
        cure = "lower --min-length" if recursive else "lower --block, or use --partition recursive"
        return InputError(f"{what} is shorter than a block, so all of it would be dropped: {cure}")


@functools.lru_cache  # short strings come by the thousand, in one length
def _cut(layout: Layout, height: int, width: int) -> tuple[Blocks, ...]:
    downs = [ONE_ROW] if height == 1 else _cut_side(layout, height)
    return tuple(Blocks(down, across) for down in downs for across in _cut_side(layout, width))


def _cut_side(layout: Layout, total: int) -> list[Stretches]:
    full = (total - layout.block) // layout.step + 1
    side = [Stretches(0, full, layout.block, layout.step)] if full > 0 else []
    covered = side[0].stop if side else 0
    if layout.partition == "recursive" and (tail := total - covered) >= layout.min_length:
        side.append(Stretches(covered, 1, tail, tail))
    return side


def windows(shape: Shape, side: int) -> Blocks:
    """Every square of this side, or as much of one as the picture has room for."""
    return Blocks(*(Stretches(0, max(total - side, 0) + 1, min(side, total), 1) for total in shape))
