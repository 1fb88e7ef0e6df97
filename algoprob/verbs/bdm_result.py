"""What `bdm` returns, and its sum over the blocks."""

from dataclasses import field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.core.figure import Figure
from algoprob.core.report import Field, Report
from algoprob.core.result import NOT_IN_JSON, Panel
from algoprob.sequences.tokens import counted
from algoprob.tables.estimates import (
    TableEstimate,
    change_colours,
    draw_heat_map,
    draw_profile,
    profile_lines,
)
from algoprob.tables.lookup import Lookup
from algoprob.tables.matching import Spelling
from algoprob.tables.partition import Codes, Layout, Shape, Tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_EXAMPLES = 10  # of missing blocks, which is about a line of the report


class DistinctBlocks(NamedTuple):
    """The blocks of one shape that occur."""

    shape: Shape
    codes: Codes
    counts: Counts  # n(b)
    table_bits: Floats  # -log2 D(b)


class Decomposition(TableEstimate, kw_only=True):
    """What `bdm` returns. It has a row for each distinct block, and their `bits` add up to its own.

    Its plot shows the flips if they were asked for, and otherwise the blocks.

    Examples
    --------
    >>> import algoprob
    >>> algoprob.bdm("01" * 6, block=4).columns()["block"]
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
        fields = self._sum_fields()
        if self.flips is not None and self.length:
            fields.append(("Flips", ["change in bits (estimates)", *profile_lines(self.flips, "+.2f")]))
        return [fields]

    def _sum_fields(self) -> list[Field]:
        size = self._size(self.block) if self.shape else f"length {self.block}"
        layout = f"{size}, step {self.step}, partition {self.partition}"
        fields = [
            *self._opening(),
            ("BDM", self.figures["bits"].shown(3, "bits")),
            ("Blocks", f"{self.blocks:,}, {self.distinct_blocks:,} distinct; {layout}"),
        ]
        if self.dropped_symbols:
            dropped = counted(self.dropped_symbols, "cell" if self.shape else "symbol")
            fields.append(("Dropped", f"{dropped} at the edges" if self.shape else f"a tail of {dropped}"))
        if self.missing_blocks:
            kind, measure = ("picture", "shape") if self.shape else ("string", "length")
            lacking = (
                f"the table lacks {counted(self.missing_blocks, 'distinct block')}; "
                f"such a {kind} costs the largest value for its {measure}, plus 1"
            )
            more = ", …" if self.missing_blocks > len(self.missing_examples) else ""
            fields.append(("Missing", [lacking, ", ".join(self.missing_examples) + more]))
        return fields

    def columns(self) -> dict[str, Any]:
        counts = [count for own in self.distinct for count in own.counts.tolist()]
        table_bits = [bits for own in self.distinct for bits in own.table_bits.tolist()]
        spell = self.spelling.block
        return {
            "block": [spell(code, own.shape) for own in self.distinct for code in own.codes.tolist()],
            "count": counts,
            "table_bits": table_bits,
            "bits": table_bits + np.log2(counts),
        }

    def plot_panels(self) -> list[Panel]:
        return [self._draw]

    def _draw(self, axes: "Axes") -> None:
        self._set_title(axes, f"BDM {self.bits:,.1f} bits, in blocks of {self._size(self.block)}")
        if self.flips is None:
            for own in self.distinct:
                size = "{} × {}".format(*own.shape) if self.shape else own.shape[1]
                axes.plot(own.table_bits, own.counts, "o", alpha=0.5, label=f"a block of {size}")
            axes.set(xlabel="Table value, bits", ylabel="Times that the block occurs", ylim=(0, None))
            axes.locator_params("y", integer=True)
            if len(self.distinct) > 1:
                axes.legend()
        elif self.shape:
            draw_heat_map(
                axes, self.flips, "Change in bits if this cell changes", **change_colours(self.flips)
            )
        else:
            axes.axhline(0, color="0.3", lw=0.8)
            draw_profile(axes, self.flips)
            axes.set(xlabel="Position", ylabel="Change in bits if this symbol changes")


def summed(
    tallies: list[Tally], shape: Shape, layout: Layout, lookup: Lookup, spelling: Spelling
) -> dict[str, Any]:
    """The fields of a `Decomposition` that its blocks settle."""
    bits, missing, distinct, examples = 0.0, 0, list[DistinctBlocks](), list[str]()
    for group, codes, counts in tallies:
        costs = lookup.costs(group.shape)
        values = costs[codes]
        bits += float((values + np.log2(counts)).sum())
        distinct.append(DistinctBlocks(group.shape, codes, counts, values))
        if len(lacking := codes[values == costs.default]):
            missing += len(lacking)
            examples += [spelling.block(code, group.shape) for code in lacking[:MOST_EXAMPLES].tolist()]
    down, across = tallies[-1][0] if tallies else (None, None)
    return {
        "method": "bdm",
        "bits": bits,
        "block": layout.block,
        "step": layout.step,
        "partition": layout.partition,
        "blocks": sum(group.number for group, _, _ in tallies),
        "distinct_blocks": sum(len(own.codes) for own in distinct),
        "missing_blocks": missing,
        "missing_examples": tuple(examples[:MOST_EXAMPLES]),
        "dropped_symbols": shape[0] * shape[1] - (down.stop * across.stop if down and across else 0),
        "distinct": tuple(distinct),
        "spelling": spelling,
        "length": shape[0] * shape[1],
        "shape": shape if lookup.has_pictures else None,
        "table": lookup.name,
        "table_error": lookup.mean_error((own.shape, own.codes) for own in distinct),
        "alphabet": tuple(spelling.names.values()),
    }
