"""The coding theorem method.

A string x that a table gives the probability D(x) has about -log2 D(x) bits. Among the strings of its
length n over its A symbols, a machine gives it the share L = D(x) / the sum of their D, and a fair coin
or die gives it A^-n. With the prior p for the coin, Bayes's rule says

    P(coin | x) = p A^-n / (p A^-n + (1 - p) L).
"""

import math
from numbers import Real

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError, require_type, require_whole
from algoprob.sequences import SequenceLike
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.tables.estimates import TableValue
from algoprob.tables.lookup import TableLike
from algoprob.tables.matching import Matched, matched
from algoprob.tables.partition import Blocks


def ctm(
    sequence: SequenceLike,
    *,
    table: TableLike | None = None,
    alphabet: AlphabetLike | None = None,
    grid: bool | None = None,
    window: int | None = None,
    prior_random: float = 0.5,
) -> TableValue:
    """A short string's table value, and the probability that it came from a fair coin and not a machine.

    `window` also gives the value of every stretch of that length, for a string of any length.
    What the table lacks has no value: None, or NaN among the windows.
    Rows of equal length may be a picture, and are joined only if `grid` is False.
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
            f"{remedy(_covered_window(data, length))}, or use --method bdm"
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


def remedy(window: int | None) -> str:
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
    length = len(data.symbols)
    coin = math.log2(prior) - length * math.log2(len(data.names))
    machine = math.log2(1 - prior) - bits + data.lookup.costs(length).total_bits(tuple(data.names))
    return float(np.exp2(coin - np.logaddexp2(coin, machine)))
