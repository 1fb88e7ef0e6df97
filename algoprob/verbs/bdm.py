"""The block decomposition method.

Cut x into blocks. If the distinct blocks b occur n(b) times, and a table gives them the probability D(b),

    BDM(x) = the sum over b of -log2 D(b) + log2 n(b).
"""

from dataclasses import field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.core.errors import InputError, require_whole
from algoprob.core.figure import Figure
from algoprob.core.report import Report
from algoprob.core.result import NOT_IN_JSON, Panel
from algoprob.sequences import SequenceLike
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.tokens import counted
from algoprob.tables.estimates import TableEstimate, draw_profile, profile_lines
from algoprob.tables.flips import flip_effects
from algoprob.tables.lookup import OutputTableLike
from algoprob.tables.matching import Spelling, matched
from algoprob.tables.partition import Codes, Partition, cut

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_EXAMPLES = 10  # of missing blocks, which is about a line of the report


class DistinctBlocks(NamedTuple):
    """The blocks of one length that occur."""

    length: int
    codes: Codes
    counts: Counts  # n(b)
    table_bits: Floats  # -log2 D(b)


class Decomposition(TableEstimate, kw_only=True):
    """What `bdm` returns. It has a row for each distinct block, and their `bits` add up to its own.

    Its plot shows the flips if they were asked for, and otherwise the blocks.

    Examples
    --------
    >>> bdm("01" * 6, block=4).columns()["block"]
    ['0101']
    """

    bits: float
    block: int
    step: int
    partition: str = field(repr=False)
    blocks: int = field(repr=False)
    distinct_blocks: int = field(repr=False)
    missing_blocks: int  # distinct ones that the table lacks
    missing_examples: tuple[str, ...] = field(repr=False)
    dropped_symbols: int
    flips: Floats | None = field(repr=False)  # the change in bits from changing each symbol
    distinct: tuple[DistinctBlocks, ...] = field(repr=False, metadata=NOT_IN_JSON)
    spelling: Spelling = field(repr=False, metadata=NOT_IN_JSON)

    @property
    def figures(self) -> dict[str, Figure]:
        return {"bits": Figure.estimate(self.bits)}

    def report(self) -> Report:
        layout = f"length {self.block}, step {self.step}, partition {self.partition}"
        fields = [
            *self._opening(),
            ("BDM", self.figures["bits"].shown(3, "bits")),
            ("Blocks", f"{self.blocks:,}, {self.distinct_blocks:,} distinct; {layout}"),
        ]
        if self.dropped_symbols:
            fields.append(("Dropped", f"a tail of {counted(self.dropped_symbols, 'symbol')}"))
        if self.missing_blocks:
            lacking = (
                f"the table lacks {counted(self.missing_blocks, 'distinct block')}; "
                "such a string costs the largest value for its length, plus 1"
            )
            more = ", …" if self.missing_blocks > len(self.missing_examples) else ""
            fields.append(("Missing", [lacking, ", ".join(self.missing_examples) + more]))
        if self.flips is not None and self.length:
            fields.append(("Flips", ["change in bits (estimates)", *profile_lines(self.flips, "+.2f")]))
        return [fields]

    def columns(self) -> dict[str, Any]:
        counts = [count for own in self.distinct for count in own.counts.tolist()]
        table_bits = [bits for own in self.distinct for bits in own.table_bits.tolist()]
        spell = self.spelling.block
        return {
            "block": [spell(code, own.length) for own in self.distinct for code in own.codes.tolist()],
            "count": counts,
            "table_bits": table_bits,
            "bits": table_bits + np.log2(counts),
        }

    def plot_panels(self) -> list[Panel]:
        return [self._draw]

    def _draw(self, axes: "Axes") -> None:
        self._set_title(axes, f"BDM {self.bits:,.1f} bits, in blocks of {self.block}")
        if self.flips is None:
            for own in self.distinct:
                axes.plot(own.table_bits, own.counts, "o", alpha=0.5, label=f"a block of {own.length}")
            axes.set(xlabel="Table value, bits", ylabel="Times that the block occurs", ylim=(0, None))
            axes.locator_params("y", integer=True)
            if len(self.distinct) > 1:
                axes.legend()
        else:
            axes.axhline(0, color="0.3", lw=0.8)
            draw_profile(axes, self.flips)
            axes.set(xlabel="Position", ylabel="Change in bits if this symbol changes")


def bdm(
    sequence: SequenceLike,
    *,
    table: OutputTableLike | None = None,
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

    Parameters
    ----------
    sequence
        Anything that `read_sequence` takes.
    table
        A shipped table's name, a file, or an `OutputTable`. By default the alphabet picks a shipped one.
    alphabet
        The symbols in order; by default, those that occur.
    grid
        Rows of equal length may be a picture, and are joined only if this is False.
    block
        Symbols in a block; by default, the most for which the table is nearly complete.
    step, overlap
        Blocks start `step` symbols apart, or share `overlap` symbols. By default they share none.
    partition
        `recursive` keeps the tail as a shorter block, and `ignore` drops it. `correlated` drops it, and has
        a default step of 1.
    min_length
        `recursive` drops a tail that is shorter than this.
    flips
        Whether to find the change in bits from changing each symbol.

    Examples
    --------
    A second copy of a block costs one bit.

    >>> bdm("01" * 12).bits - bdm("01" * 6).bits
    1.0
    """
    data = matched(sequence, alphabet, table, grid)
    block = data.lookup.default_block if block is None else require_whole("block", block, 1)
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
    groups = cut(len(data.symbols), block, step, partition, shortest)

    bits, missing, distinct, examples = 0.0, 0, list[DistinctBlocks](), list[str]()
    spelling = Spelling(data.lookup.size, data.names)
    for group in groups:
        costs = data.lookup.costs(group.length)
        codes, counts = group.tally(data.symbols, data.lookup.size)
        values = costs[codes]
        lacking = codes[values == costs.default]
        bits += float((values + np.log2(counts)).sum())
        missing += len(lacking)
        distinct.append(DistinctBlocks(group.length, codes, counts, values))
        examples += [spelling.block(code, group.length) for code in lacking[:MOST_EXAMPLES].tolist()]
    return Decomposition(
        method="bdm",
        bits=bits,
        block=block,
        step=step,
        partition=partition,
        blocks=sum(group.number for group in groups),
        distinct_blocks=sum(len(own.codes) for own in distinct),
        missing_blocks=missing,
        missing_examples=tuple(examples[:MOST_EXAMPLES]),
        dropped_symbols=len(data.symbols) - (groups[-1].stop if groups else 0),
        flips=flip_effects(data, groups) if flips else None,
        distinct=tuple(distinct),
        spelling=spelling,
        length=len(data.symbols),
        table=data.lookup.name,
        alphabet=data.alphabet,
        reading=data.reading,
    )
