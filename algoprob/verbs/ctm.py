"""The coding theorem method.

A string x that a table gives the probability D(x) has about -log2 D(x) bits. Among the strings of its
length n over its A symbols, a machine gives it the share L = D(x) / the sum of their D, and a fair coin
or die gives it A^-n. With the prior p for the coin, Bayes's rule says

    P(coin | x) = p A^-n / (p A^-n + (1 - p) L).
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
from algoprob.tables.estimates import TableEstimate, draw_profile, profile_lines
from algoprob.tables.lookup import OutputTableLike
from algoprob.tables.matching import Matched, matched
from algoprob.tables.partition import Blocks

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class TableValue(TableEstimate, kw_only=True):
    """What `ctm` returns. It has a row for each window, or else one for the whole string.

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
    local_bits: Floats | None = field(repr=False)  # of the window that starts at each position, or NaN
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
            whole = f"none: the table lacks this string{advice}"
        fields = [*self._opening(), ("CTM", whole)]
        if self.probability_random is not None:
            source = "coin" if len(self.alphabet) == 2 else f"{len(self.alphabet)}-sided die"
            odds = f"a fair {source} rather than a machine, from a prior of {self.prior_random:g}"
            fields.append(("P(random)", f"{shown_probability(self.probability_random)} (estimate): {odds}"))
        return [fields if self.local_bits is None else fields + self._window_fields(self.local_bits)]

    def _window_fields(self, local_bits: Floats) -> list[Field]:
        profile = profile_lines(local_bits, ".2f") if self.missing_windows < len(local_bits) else []
        if not self.missing_windows:
            mean = self.figures["mean_local_bits"].shown(3, "bits")
            return [("Local", [f"mean {mean}, in windows of {self.window}", *profile])]
        return [
            ("Local", [f"no mean, in windows of {self.window}", *profile]),
            ("Missing", f"{self._lacking()}; {_remedy(self.suggested_window)}"),
        ]

    def _lacking(self) -> str:
        return f"the table lacks {counted(self.missing_windows, 'window')}"

    def columns(self) -> dict[str, Any]:
        bits = np.array([self.bits], float) if self.local_bits is None else self.local_bits
        lengths = np.full(len(bits), self.window or self.length)
        return {"position": np.arange(len(bits)) + 1, "length": lengths, "bits": bits}

    def plot_panels(self) -> list[Panel]:
        if self.window is None:
            raise InputError("the plot shows the local complexity, so it needs --window (window= in Python)")
        return [self._draw]

    def _draw(self, axes: "Axes") -> None:
        self._set_title(axes, f"Local complexity, in windows of {self.window}")
        draw_profile(axes, self.columns()["bits"])
        gaps = f"; {self._lacking()}" if self.missing_windows else ""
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
    """A short string's table value, and the probability that it came from a fair coin and not a machine.

    What the table lacks has no value: None, or NaN among the windows.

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
    window
        Also give the value of every stretch of this length. The string may then have any length.
    prior_random
        The prior p of the coin.

    Examples
    --------
    >>> ctm("HTHTHTHT").probability_random < 0.5 < ctm("HTHHTTTH").probability_random
    True
    >>> ctm("00000110", window=5).local_bits.round(1)
    array([10.7, 11.2, 11.6, 11.7])
    """
    data = matched(sequence, alphabet, table, grid)
    length, lookup = len(data.symbols), data.lookup
    if not length:
        raise InputError("the sequence is empty")
    require_type("prior_random", prior_random, Real, "a number")
    if not 0 < prior_random < 1:
        raise InputError(f"prior_random must be above 0 and below 1, not {prior_random}")
    if window is None and length not in lookup.counts:
        raise InputError(
            f"the table {lookup.name} has no string of length {length:,}: "
            f"{_remedy(_covered_window(data, length))}, or use --method bdm"
        )
    if window is not None and (window := require_whole("window", window, 1)) > length:
        raise InputError(f"a window of {window:,} is longer than the sequence, which has length {length:,}")

    whole = float(_windows(data, length)[0]) if length in lookup.counts else math.nan
    bits = None if math.isnan(whole) else whole
    local = None if window is None else _windows(data, window)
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
        suggested_window=_covered_window(data, window or length) if lacking else None,
        length=length,
        table=lookup.name,
        alphabet=data.alphabet,
        reading=data.reading,
    )


def _remedy(window: int | None) -> str:
    """What to do when the table lacks a string, given a window length that works."""
    if window is None:
        return "make a larger table with `algoprob enumerate` and give it as --table"
    return f"give --window {window}"


def _windows(data: Matched, width: int) -> Floats:
    """The bits of each window; NaN where the table lacks it."""
    costs, windows = data.lookup.costs(width), Blocks(0, len(data.symbols) - width + 1, width, 1)
    bits = costs[windows.codes(data.symbols, data.lookup.size)]
    return np.where(bits == costs.default, np.nan, bits)


def _covered_window(data: Matched, failed: int) -> int | None:
    """The greatest length, below one that failed and up to the usual block, whose windows all have values."""
    widths = (width for width in data.lookup.counts if width < failed and width <= data.lookup.default_block)
    covered = (width for width in sorted(widths, reverse=True) if not np.isnan(_windows(data, width)).any())
    return next(covered, None)


def _posterior(data: Matched, bits: float, prior: float) -> float:
    """The formula at the top, in logarithms. `coin` and `machine` are the two terms of its denominator."""
    length = len(data.symbols)
    coin = math.log2(prior) - length * math.log2(len(data.names))
    machine = math.log2(1 - prior) - bits + data.lookup.costs(length).total_bits(tuple(data.names))
    return float(np.exp2(coin - np.logaddexp2(coin, machine)))
