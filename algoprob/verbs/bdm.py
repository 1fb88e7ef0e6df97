"""The block decomposition method.

Cut x into blocks. If the distinct blocks b occur n(b) times, and a table gives them the probability D(b),

    BDM(x) = the sum over b of -log2 D(b) + log2 n(b).
"""

import numpy as np

from algoprob.core.errors import InputError, require_whole
from algoprob.sequences import SequenceLike
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.tables.estimates import Decomposition
from algoprob.tables.flips import flip_effects
from algoprob.tables.lookup import TableLike
from algoprob.tables.matching import matched
from algoprob.tables.partition import Partition, cut

MOST_EXAMPLES = 10


def bdm(
    sequence: SequenceLike,
    *,
    table: TableLike | None = None,
    alphabet: AlphabetLike | None = None,
    grid: bool | None = None,
    block: int | None = None,
    step: int | None = None,
    overlap: int | None = None,
    partition: Partition = "recursive",
    min_length: int | None = None,
    flips: bool = False,
) -> Decomposition:
    """An estimate of a long sequence's complexity, from the table values of its blocks.

    Blocks start `step` symbols apart, or share `overlap` symbols. The `recursive` partition keeps the tail
    as a shorter block, if it has `min_length` symbols; `ignore` drops it; `correlated` drops it and has a
    default step of 1. `flips` asks for the change in bits from changing each symbol.
    Rows of equal length may be a picture, and are joined only if `grid` is False.
    """
    data = matched(sequence, alphabet, table, grid)
    block = data.lookup.default_block if block is None else require_whole("block", block, 1)
    if overlap is not None:
        if step is not None:
            raise InputError("give step or overlap, not both: they add up to the block's length")
        step = block - require_whole("overlap", overlap, 0, block - 1)
    step = (
        (1 if partition == "correlated" else block) if step is None else require_whole("step", step, 1, block)
    )
    if min_length is not None and partition != "recursive":
        raise InputError("min_length goes with the recursive partition; the others drop every tail")
    shortest = 1 if min_length is None else require_whole("min_length", min_length, 1)
    groups = cut(len(data.symbols), block, step, partition, shortest)

    bits, distinct, missing, examples = 0.0, 0, 0, list[str]()
    for group in groups:
        costs = data.lookup.costs(group.length)
        codes, counts = np.unique(group.codes(data.symbols, data.lookup.size), return_counts=True)
        values = costs[codes]
        lacking = codes[values == costs.default]
        bits += float((values + np.log2(counts)).sum())
        distinct, missing = distinct + len(codes), missing + len(lacking)
        examples += [data.spell(code, group.length) for code in lacking[:MOST_EXAMPLES].tolist()]
    return Decomposition(
        method="bdm",
        bits=bits,
        block=block,
        step=step,
        partition=partition,
        blocks=sum(group.number for group in groups),
        distinct_blocks=distinct,
        missing_blocks=missing,
        missing_examples=tuple(examples[:MOST_EXAMPLES]),
        dropped_symbols=len(data.symbols) - (groups[-1].stop if groups else 0),
        flips=flip_effects(data, groups) if flips else None,
        length=len(data.symbols),
        table=data.lookup.name,
        alphabet=data.alphabet,
        reading=data.reading,
    )
