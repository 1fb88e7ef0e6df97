"""`surprise`: what each symbol cost, what it was expected to cost, and where the source changed.

    surprise_t = -log2 ξ(x_t | x_<t),    entropy_t = -Σ_a ξ(a | x_<t) log2 ξ(a | x_<t).

The surprises add up to the code length. `models/changes.py` finds the changes.
"""

import math
from dataclasses import field
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.choosing import normalised
from algoprob.core.errors import InputError, require_whole
from algoprob.core.figure import Figure
from algoprob.core.memory import require_memory
from algoprob.core.predictor import Predictor
from algoprob.core.report import Grid, Report, model_caveat, printable, read_field, shortened
from algoprob.core.result import NOT_IN_JSON, Panel, Plotted, Tabular
from algoprob.core.workers import Workers
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.models.changes import Change, bytes_for_changes, changes_in_numbers, changes_in_symbols
from algoprob.models.entropy import entropies, number_entropy
from algoprob.models.forecasts import blocks, observed
from algoprob.models.registry import ModelLike, model_name
from algoprob.models.scoring import scored_input
from algoprob.sequences import SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.corpus import end_to_end, read_with_corpus
from algoprob.sequences.measurements import Measurements
from algoprob.sequences.tokens import BYTE_NAMES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OPENING_NUMBERS = 3  # pay for the level and the scale, and would always be the most surprising
ROW_BYTES = 64  # for each symbol: its bits, name and rank

# What fits on a screen.
SHOWN_BEFORE = 12  # symbols before a surprising one
LONGEST_CELL = 40  # characters
MOST_SHOWN_CHANGES = 20
MOST_POINTS = 500  # of a curve; a longer one is drawn by stretches
MOST_NAMED_LETTERS = 64  # up to here, the symbols are written above the plot


class Surprise(Tabular, Plotted):
    """What `surprise` returns. It has a row for each symbol. Positions count from 0.

    Examples
    --------
    >>> surprise("110", "laplace").surprise.round(3).tolist()
    [1.0, 0.585, 2.0]
    """

    bits: float | None  # the sum of `surprise`; None if the model rules a symbol out
    bits_per_symbol: float | None
    top: list[int]  # the most surprising positions, highest first
    changes: list[int] | None  # where a new piece starts; None if they were not looked for
    change_details: list[Change] = field(repr=False)
    surprise: Floats = field(repr=False)  # bits; NaN where a value is missing
    entropy: Floats = field(repr=False)  # bits, before each symbol, or NaN; an estimate for numbers
    symbols: list[Any] = field(repr=False, metadata=NOT_IN_JSON)  # their names, or the numbers
    separator: str = field(repr=False, metadata=NOT_IN_JSON)
    model: str = field(repr=False)
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)
    after: str = field(repr=False)  # how the corpus was read, if there was one

    @property
    def figures(self) -> dict[str, Figure]:
        return {name: Figure.of(getattr(self, name), "exact") for name in ("bits", "bits_per_symbol")}

    def report(self) -> Report:
        length = "unbounded"
        if self.bits is not None:
            length = f"{self.bits:,.2f} bits, {self.bits_per_symbol:.3f} a symbol"
        changes = [
            f"at {own.position:,}, with probability {min(own.probability, 0.999):.3f}; "
            f"90% from {own.low:,} to {own.high:,} (estimates)"
            for own in self.change_details[:MOST_SHOWN_CHANGES]
        ]
        if more := len(self.change_details) - len(changes):
            changes.append(f"and {more:,} more")
        summary = [
            read_field(self.reading, self.alphabet),
            ("After", self.after),
            ("Code length", length),
            ("Changes", changes or ("" if self.changes is None else "none found")),
            model_caveat(self.model),
        ]
        entropy = "Entropy, bits" if self.alphabet else "Entropy, bits (estimate)"
        headings = ["Position from 0", "Symbol", "Surprise, bits", entropy, "Follows"]
        return [summary, Grid(headings, list(map(self._row, self.top)))] if self.top else [summary]

    def _row(self, place: int) -> list[str]:
        latest = self.symbols[max(place - SHOWN_BEFORE, 0) : place]
        before = self.separator.join("NA" if name is None else str(name) for name in latest)
        symbol = str(self.symbols[place])
        if self.alphabet == BYTE_NAMES:
            before, symbol = _as_text(latest), f"{symbol} '{_as_text([symbol])}'"
        return [
            f"{place:,}",
            shortened(symbol, LONGEST_CELL),
            *(Figure.exact(bits[place]).number(",.2f") for bits in (self.surprise, self.entropy)),
            shortened(before[::-1], LONGEST_CELL)[::-1],
        ]

    def columns(self) -> dict[str, Any]:
        positions = np.arange(len(self.symbols))
        return {
            "position": positions,
            "symbol": self.symbols,
            "surprise": self.surprise,
            "entropy": self.entropy,
            "piece": np.searchsorted(self.changes or [], positions, side="right"),
        }

    def plot_panels(self) -> list[Panel]:
        return [self._draw_curves]

    def _draw_curves(self, axes: "Axes") -> None:
        length = len(self.symbols)
        width = math.ceil(length / MOST_POINTS)
        starts = np.arange(0, length, width)
        edges = np.append(starts, length) - 0.5
        curves = [("surprise", self.surprise, "C0", True), ("entropy", self.entropy, "C1", False)]
        for name, bits, color, filled in curves:
            if (known := np.isfinite(bits)).any():
                counts = np.add.reduceat(known, starts, dtype=np.int64)
                means = np.add.reduceat(np.where(known, bits, 0), starts) / np.where(counts, counts, np.nan)
                label = name if width == 1 else f"{name}, mean of {width:,}"
                axes.stairs(
                    means, edges, fill=filled, color=color, label=label, baseline=0 if filled else None
                )
        if self.top:
            axes.plot(self.top, self.surprise[self.top], "ko", markersize=4, label="most surprising")
        for number, own in enumerate(self.change_details):
            axes.axvspan(own.low - 0.5, own.high - 0.5, color="C3", alpha=0.2, linewidth=0)
            axes.axvline(own.position - 0.5, color="C3", ls="--", label=None if number else "change")
        labels = [printable(str(name)) for name in self.symbols[:MOST_NAMED_LETTERS]]
        if self.alphabet and length * max(map(len, labels)) <= MOST_NAMED_LETTERS:
            names = axes.secondary_xaxis("top")
            names.set_xticks(range(length), labels, parse_math=False)
            names.tick_params(length=0, labelsize=8)
        axes.set(title=printable(f"Surprise under {self.model}"), xlabel="Position from 0", ylabel="Bits")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=9)


def _as_text(byte_names: list[str]) -> str:
    return bytes(map(int, byte_names)).decode(errors="backslashreplace")


def surprise(
    sequence: SequenceLike,
    model: ModelLike = "universal",
    *,
    after: SequenceLike | None = None,
    top: int = 5,
    changes: bool = True,
    entropy: bool = True,
    alphabet: AlphabetLike | None = None,
    machine: MachineLike = "default",
    **searching: Unpack[SearchOptions],
) -> Surprise:
    """The surprise and the entropy at each position, and the places where the source changed.

    Parameters
    ----------
    sequence
        Anything that `read_sequence` takes.
    model
        A name with options, or a `Predictor`.
    after
        A corpus that the model reads first, at no cost. The two share an alphabet.
    top
        How many of the most surprising positions to list.
    changes
        Whether to look for them, which on a long sequence takes most of the time.
    entropy
        Whether to find it. It takes a whole forecast at each position, which is slow for numbers.
    alphabet
        The symbols in order; by default, those that occur.
    machine, **searching
        What models that search use: a `search`, or the keywords of `Search.of`.

    Examples
    --------
    >>> surprise("abcabcabcabcabcabcbbcabc", "ppm").top[0]
    18
    >>> surprise("001" * 20 + "01" * 30, "ppm").changes
    [60]
    """
    require_whole("top", top, 0, 10**9)
    search = Search.of(machine, **searching)
    workers, search = search.workers, search.watched_by(None)
    if after is None:
        whole = own = read_sequence(sequence, alphabet=alphabet)
        corpus_reading = ""
    else:
        own, corpus = read_with_corpus(sequence, after, alphabet=alphabet)
        whole, corpus_reading = end_to_end(corpus, own), corpus.reading
    if not len(own):
        raise InputError("the sequence is empty")
    data, start = scored_input(whole, [model], search), len(whole) - len(own)
    # A missing value keeps its position, so that rows match the input's.
    known = own.is_known if isinstance(own, Measurements) else np.ones(len(own), bool)
    symbols, places = data.symbols[start:], np.flatnonzero(known)
    (bits, expected), names = np.full((2, len(known)), np.nan), np.full(len(known), None)
    predictor = data.fresh(model, search)
    if not data.over_numbers:
        cuts = bytes_for_changes(len(own), len(data.alphabet)) if changes else 0
        needed = predictor._bytes_for(len(whole)) + cuts + ROW_BYTES * len(own)
        require_memory(needed, f"the surprise of {len(own):,} symbols")
    _surprises(predictor, data.symbols, 0, start, workers)
    if entropy:
        bits[places], expected[places] = _with_entropies(predictor, data.symbols, start, workers)
    else:
        bits[places] = _surprises(predictor, data.symbols, start, len(whole), workers)
    names[places] = (
        list(map(data.value, symbols)) if data.over_numbers else np.array(data.alphabet, object)[symbols]
    )
    total = float(bits[places].sum())
    if not changes:
        found = []
    elif data.over_numbers:
        found = changes_in_numbers(symbols, places, total, workers.watcher)
    else:
        found = changes_in_symbols(symbols, len(data.alphabet), workers.watcher)
    details = [_placed(change, places) for change in found]
    ranked = bits[places]
    if data.over_numbers:
        ranked[: max(OPENING_NUMBERS - start, 0)] = -1
    return Surprise(
        total if math.isfinite(total) else None,
        total / len(places) if math.isfinite(total) else None,
        places[np.argsort(-ranked, kind="stable")[:top]].tolist(),
        [change.position for change in details] if changes else None,
        details,
        bits,
        expected,
        names.tolist(),
        own.separator,
        model_name(model),
        data.alphabet,
        data.reading,
        corpus_reading,
    )


def _placed(change: Change, places: Counts) -> Change:
    position, low, high = places[[change.position, change.low, change.high]].tolist()
    return Change(position, low, high, change.probability)


def _surprises(predictor: Predictor, symbols: Symbols, start: int, stop: int, workers: Workers) -> Floats:
    """Of the symbols between two positions."""
    size, scored, bits = predictor.alphabet_size, symbols[start:stop], np.empty(stop - start)
    for block in blocks(len(scored), min(size, 2)):  # with no table, a large alphabet needs no small blocks
        bits[block] = predictor.observe(scored[block]).losses(size)
        workers.report(start + block.stop, len(symbols))
    return bits


def _with_entropies(
    predictor: Predictor, symbols: Symbols, start: int, workers: Workers
) -> tuple[Floats, Floats]:
    """The surprise and the entropy of the symbols from `start` on."""
    size, scored = predictor.alphabet_size, symbols[start:]
    bits, entropy = np.empty((2, len(scored)))
    for block in blocks(len(scored), size):
        if predictor.over_numbers:
            for place in range(block.start, block.stop):
                entropy[place] = number_entropy(predictor.forecast())
                bits[place] = predictor.code_length(scored[place : place + 1])
        else:
            scores, table = observed(predictor, scored[block])
            entropy[block] = entropies(normalised(table))
            bits[block] = scores.losses(size)
        workers.report(start + block.stop, len(symbols))
    return bits, entropy
