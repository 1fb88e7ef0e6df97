"""The coding theorem method.

A string x that a table gives the probability D(x) has about -log2 D(x) bits. Among the strings of its
length n over its A symbols, a machine gives it the share L = D(x) / the sum of their D, and a fair coin
or die gives it A^-n. With the prior p for the coin, Bayes's rule says

    P(coin | x) = p A^-n / (p A^-n + (1 - p) L).

A picture of n cells is weighed likewise, among the pictures of its shape.
"""

import math
from dataclasses import field
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError, require_type, require_whole
from algoprob.core.figure import Figure
from algoprob.core.report import Field, Report, shown_probability
from algoprob.core.result import Panel
from algoprob.sequences import SequenceLike
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.tokens import counted
from algoprob.tables.choice import with_table_for_windows
from algoprob.tables.estimates import TableEstimate, draw_heat_map, draw_profile, profile_lines
from algoprob.tables.lookup import OutputTableLike
from algoprob.tables.matching import Matched, matched
from algoprob.tables.partition import windows

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class TableValue(TableEstimate, kw_only=True):
    """What `ctm` returns. It has a row for each window, or else one for the whole string or picture.

    Examples
    --------
    >>> print(ctm("0101").figures["bits"])
    8.259 (estimate)
    """

    bits: float | None  # None for a string that the table lacks
    in_table: bool
    probability_random: float | None
    prior_random: float = field(repr=False)
    window: int | None = field(repr=False)
    # Of the window that starts at each position or cell, or NaN.
    local_bits: Floats | None = field(repr=False)
    mean_local_bits: float | None  # None if the table lacks a window
    missing_windows: int = field(repr=False)
    suggested_window: int | None  # in place of a missing value: a length whose windows the table all has

    @property
    def figures(self) -> dict[str, Figure]:
        names = ("bits", "probability_random", "mean_local_bits")
        return {name: Figure.estimate(getattr(self, name)) for name in names}

    def report(self) -> Report:
        if self.in_table:
            whole = self.figures["bits"].shown(3, "bits")
        else:
            advice = "" if self.window else f"; {_remedy(self.suggested_window)}"
            whole = f"none: the table lacks this {'picture' if self.shape else 'string'}{advice}"
        fields = [*self._opening(), ("CTM", whole)]
        if self.probability_random is not None:
            source = "coin" if len(self.alphabet) == 2 else f"{len(self.alphabet)}-sided die"
            odds = f"a fair {source} rather than a machine, from a prior of {self.prior_random:g}"
            fields.append(("P(random)", f"{shown_probability(self.probability_random)} (estimate): {odds}"))
        return [fields if self.local_bits is None else fields + self._window_fields(self.local_bits)]

    def _window_fields(self, local_bits: Floats) -> list[Field]:
        profile = profile_lines(local_bits, ".2f") if self.missing_windows < local_bits.size else []
        if not self.missing_windows:
            mean = self.figures["mean_local_bits"].shown(3, "bits")
            return [("Local", [f"mean {mean}, in {self._windows()}", *profile])]
        return [
            ("Local", [f"no mean, in {self._windows()}", *profile]),
            ("Missing", f"{self._lacking()}; {_remedy(self.suggested_window)}"),
        ]

    def _windows(self) -> str:
        sides = [min(side, self.window or side) for side in self.shape or [self.length]]
        return f"windows of {' × '.join(map(str, sides))}"

    def _lacking(self) -> str:
        return f"the table lacks {counted(self.missing_windows, 'window')}"

    def columns(self) -> dict[str, Any]:
        bits = np.array([self.bits], float) if self.local_bits is None else self.local_bits
        if self.shape:
            rows, columns = np.indices(np.atleast_2d(bits).shape).reshape(2, -1) + 1
            return {"row": rows, "column": columns, "bits": bits.ravel()}
        lengths = np.full(len(bits), self.window or self.length)
        return {"position": np.arange(len(bits)) + 1, "length": lengths, "bits": bits}

    def plot_panels(self) -> list[Panel]:
        if self.window is None:
            raise InputError("the plot shows the local complexity, so it needs --window (window= in Python)")
        return [self._draw]

    def _draw(self, axes: "Axes") -> None:
        assert self.local_bits is not None
        self._set_title(axes, f"Local complexity, in {self._windows()}")
        gaps = f"; {self._lacking()}" if self.missing_windows else ""
        if self.shape:
            draw_heat_map(axes, self.local_bits, f"Bits of the window that starts here{gaps}")
        else:
            draw_profile(axes, self.local_bits)
            axes.set(xlabel=f"Position of the window's first symbol{gaps}", ylabel="Bits")


def ctm(
    sequence: SequenceLike,
    *,
    table: OutputTableLike | None = None,
    alphabet: AlphabetLike | None = None,
    grid: bool | None = None,
    window: int | None = None,
    prior_random: float = 0.5,
) -> TableValue:
    """The table value of a short string or small picture, and the probability that a fair coin made it.

    What the table lacks has no value: None, or NaN among the windows.

    Parameters
    ----------
    sequence
        Anything that `read_sequence` or `read_picture` takes.
    table
        A shipped table's name, a file, or an `OutputTable`. By default the alphabet picks a shipped one.
    alphabet
        The symbols in order; by default, those that occur.
    grid
        True reads a picture, and False joins rows. By default a matrix or an image is a picture, and rows
        of text are refused.
    window
        Also give the value of every stretch of this length, or square of this side. Any size will then do.
    prior_random
        The prior p of the coin.

    Examples
    --------
    >>> ctm("HTHTHTHT").probability_random < 0.5 < ctm("HTHHTTTH").probability_random
    True
    >>> ctm("00000110", window=5).local_bits.round(1)
    array([10.7, 11.2, 11.6, 11.7])
    >>> ctm([[0, 0], [1, 1]]).bits < ctm([[0, 1], [1, 0]]).bits
    True
    """
    data = matched(sequence, alphabet, table, grid)
    length, longest, lookup = data.symbols.size, max(data.shape), data.lookup
    if not length:
        raise InputError("the sequence is empty")
    require_type("prior_random", prior_random, Real, "a number")
    if not 0 < prior_random < 1:
        raise InputError(f"prior_random must be above 0 and below 1, not {prior_random}")
    if window is None and data.shape not in lookup.counts:
        raise InputError(
            f"{lookup.lacks(data.shape)}: {_remedy(_covered_window(data, longest))}, or use --method bdm"
        )
    if window is not None and (window := require_whole("window", window, 1)) > longest:
        what = (
            "the picture, whose longer side is" if lookup.has_pictures else "the sequence, which has length"
        )
        raise InputError(f"a window of {window:,} is longer than {what} {longest:,}")
    if table is None:
        data = with_table_for_windows(data, window)
        lookup = data.lookup

    whole = _windows(data, longest).item() if data.shape in lookup.counts else math.nan
    bits = None if math.isnan(whole) else whole
    local = None if window is None else data.as_given(_windows(data, window))
    missing = 0 if local is None else int(np.isnan(local).sum())
    lacking = bits is None if window is None else missing > 0
    return TableValue(
        method="ctm",
        bits=bits,
        in_table=bits is not None,
        probability_random=None if bits is None else _posterior(data, bits, prior_random),
        prior_random=float(prior_random),
        window=window,
        local_bits=local,
        mean_local_bits=None if local is None or missing else float(local.mean()),
        missing_windows=missing,
        suggested_window=_covered_window(data, window or longest) if lacking else None,
        length=length,
        shape=data.shape if lookup.has_pictures else None,
        table=lookup.name,
        table_error=_mean_error(data, window or longest),
        alphabet=data.alphabet,
        reading=data.reading,
    )


def _remedy(window: int | None) -> str:
    """What to do when the table lacks a string, given a window length that works."""
    if window is None:
        return "make a larger table with `algoprob enumerate` and give it as --table"
    return f"give --window {window}"


def _windows(data: Matched, side: int) -> Floats:
    """The bits of each window; NaN where the table lacks it."""
    blocks = windows(data.shape, side)
    costs = data.lookup.costs(blocks.shape)
    bits = costs[blocks.codes(data.symbols, data.lookup.size)]
    return np.where(bits == costs.default, np.nan, bits).reshape(blocks.down.number, blocks.across.number)


def _mean_error(data: Matched, side: int) -> float | None:
    lookup, blocks = data.lookup, windows(data.shape, side)
    if lookup.table.standard_errors is None:  # spares coding the windows again
        return None
    return lookup.mean_error([(blocks.shape, blocks.codes(data.symbols, lookup.size))])


def _covered_window(data: Matched, failed: int) -> int | None:
    """The greatest side, below one that failed and up to the usual block, whose windows all have values."""
    sides = range(min(failed - 1, data.lookup.default_block), 0, -1)
    known = (side for side in sides if windows(data.shape, side).shape in data.lookup.counts)
    return next((side for side in known if not np.isnan(_windows(data, side)).any()), None)


def _posterior(data: Matched, bits: float, prior: float) -> float:
    """The formula at the top, in logarithms. `coin` and `machine` are the two terms of its denominator."""
    coin = math.log2(prior) - data.symbols.size * math.log2(len(data.names))
    machine = math.log2(1 - prior) - bits + data.lookup.costs(data.shape).total_bits(tuple(data.names))
    return float(np.exp2(coin - np.logaddexp2(coin, machine)))
