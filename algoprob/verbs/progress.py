"""`progress`: show a sequence to a compressor bit by bit, and add up what its improvements save.

Beauty is shortness under the last compressor, and interestingness the progress for each symbol.
A discovery is an unusually large gain: at least 8 bits, and twice the median of the gains before it.
"""

import math
import statistics
from dataclasses import dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, Any

from algoprob.core.choosing import Seed
from algoprob.core.errors import InputError, require_range, require_type, require_whole
from algoprob.core.figure import Figure
from algoprob.core.program import Program
from algoprob.core.report import Grid, Report, printable, read_field, shortened
from algoprob.core.result import Panel, Plotted, Tabular
from algoprob.core.workers import Watcher, part_of
from algoprob.curiosity.compressors import Compressor
from algoprob.curiosity.improving import improve, make_compressor
from algoprob.curiosity.seeds import MOST_SEEDS, Mean, mean_over_seeds
from algoprob.models.forecasts import fresh_model
from algoprob.models.registry import ModelLike
from algoprob.sequences import Sequence, SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike, read_alphabet
from algoprob.sequences.many import Many, read_many

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DISCOVERY_BITS = 8  # a given code saves this much on noise at most once in 256 times
DISCOVERY_RATIO = 2  # to the usual gain, so that steady learning is no discovery; a choice, not tuned
LONGEST_HISTORY, MOST_ROUNDS = 1_000_000, 10_000  # each round codes the whole history again
RANKED_CHARACTERS = 40  # of a sequence's text, in a ranking
SEEN_TICKS = 8  # about as many labels as fit along the top of the plot


@dataclass(frozen=True)
class Round:
    effort: int  # steps of improvement so far
    seen: int
    old_bits: float
    new_bits: float  # on the same symbols
    gain: float
    explanation: str | Program

    def explanation_lines(self) -> list[str]:
        return [self.explanation] if isinstance(self.explanation, str) else self.explanation.lines()


class Progress(Tabular, Plotted):
    """What `progress` returns. It has a row for each round. All sizes are exact for the compressor.

    Examples
    --------
    >>> progress("0" * 40, "models", rounds=2).columns()["seen"]
    [20, 40]
    """

    progress_bits: float
    bits: float
    bits_per_symbol: float  # the fewer, the more beautiful
    interestingness: float
    discoveries: tuple[Round, ...]
    rounds: tuple[Round, ...] = field(repr=False)
    measure: str = field(repr=False)
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)

    @property
    def figures(self) -> dict[str, Figure]:
        names = ("progress_bits", "bits", "bits_per_symbol", "interestingness")
        return {name: Figure.exact(getattr(self, name)) for name in names}

    def report(self) -> Report:
        total, size, size_a_symbol, interest = self.figures.values()
        discoveries = [
            f"{one.gain:,.2f} bits at symbol {one.seen:,}, step {one.effort}, by {one.explanation_lines()[0]}"
            for one in self.discoveries
        ]
        last_gain = max((one.seen for one in self.rounds if one.gain > 0), default=0)
        until = f", none after symbol {last_gain:,}" if last_gain else ""
        return [
            [
                read_field(self.reading, self.alphabet),
                ("Progress", f"{total.number(',.2f')} bits in {len(self.rounds):,} steps{until}"),
                ("Interestingness", f"{interest.number('.4f')} bits saved a symbol"),
                ("Size", f"{size.number(',.2f')} bits, {size_a_symbol.number('.4f')} a symbol"),
                ("Compressor", self.rounds[-1].explanation_lines()),
                ("Discoveries", discoveries or "none"),
                ("Figures", f"exact for this compressor, by {self.measure}"),
            ]
        ]

    def columns(self) -> dict[str, Any]:
        names = ("effort", "seen", "old_bits", "new_bits", "gain")
        return {
            **{name: [getattr(one, name) for one in self.rounds] for name in names},
            "explanation": [getattr(one.explanation, "text", one.explanation) for one in self.rounds],
            "is_discovery": [one in self.discoveries for one in self.rounds],
        }

    def plot_panels(self) -> list[Panel]:
        return [self._draw_sizes, self._draw_gains]

    def _draw_sizes(self, axes: "Axes") -> None:
        rows = self.columns()
        axes.plot(rows["effort"], rows["old_bits"], "o--", markersize=3, label="old compressor")
        axes.plot(rows["effort"], rows["new_bits"], "o-", markersize=3, label="new compressor")
        self._set_axes(axes, f"size {self.measure}, bits")
        axes.legend()
        marked = self.rounds[:: max(len(self.rounds) // SEEN_TICKS, 1)]
        top = axes.secondary_xaxis("top")
        top.set_xticks([one.effort for one in marked], [f"{one.seen:,}" for one in marked])
        top.set_xlabel("symbols seen")

    def _draw_gains(self, axes: "Axes") -> None:
        axes.bar([one.effort for one in self.rounds], [one.gain for one in self.rounds], color="C2")
        self._set_axes(axes, "progress, bits")
        for one in self.discoveries:
            by = one.explanation
            label = printable(by) if isinstance(by, str) else f"a program of {by.bits:g} bits"
            axes.annotate(label, (one.effort, one.gain), (8, -10), textcoords="offset points")

    def _set_axes(self, axes: "Axes", y_label: str) -> None:
        """Both panels have the same steps along the bottom."""
        axes.set(xlabel="effort: steps of improvement", xlim=(0, len(self.rounds) + 1))
        axes.set(ylabel=y_label, ylim=(0, None))
        axes.locator_params("x", integer=True)


class Ranking(Tabular):
    """What `progress_each` returns. It has a row for each sequence, in the order given.

    Examples
    --------
    >>> progress_each(["0110100100010111", "0" * 16], "models").columns()["beauty_rank"]
    [2, 1]
    """

    by_beauty: tuple[int, ...]  # places in `texts`, the best first
    by_interestingness: tuple[int, ...]
    texts: tuple[str, ...] = field(repr=False)
    results: tuple[Progress, ...] = field(repr=False)

    def report(self) -> Report:
        rows = []
        for text, beauty, size, interest, saved in zip(*self.columns().values(), strict=True):
            rows.append((shortened(text, RANKED_CHARACTERS), beauty, f"{size:.4f}", interest, f"{saved:.4f}"))
        headings = ("Sequence", "Beauty", "Bits a symbol", "Interestingness", "Saved a symbol")
        return [
            Grid(headings, [rows[place] for place in self.by_beauty]),
            "Figures are exact for this compressor. Rank 1 is the best.",
        ]

    def columns(self) -> dict[str, Any]:
        return {
            "sequence": self.texts,
            "beauty_rank": _ranks(self.by_beauty),
            "bits_per_symbol": [one.bits_per_symbol for one in self.results],
            "interestingness_rank": _ranks(self.by_interestingness),
            "interestingness": [one.interestingness for one in self.results],
        }


def _ranks(best_first: tuple[int, ...]) -> list[int]:
    ranks = {place: rank for rank, place in enumerate(best_first, 1)}
    return [ranks[place] for place in range(len(ranks))]


class DrawnProgress(Tabular):
    """What `progress_drawn` returns. It has a row for each seed.

    Examples
    --------
    >>> progress_drawn("uniform", 20, seeds=2, seed=5, compressor="chains", rounds=1).by_seed
    {5: 0.0, 6: 0.0}
    """

    progress_bits: float  # the mean
    estimate: Mean  # that mean, with its interval
    largest: float
    discoveries: int
    seeds: int
    by_seed: dict[int, float] = field(repr=False)

    @property
    def figures(self) -> dict[str, Figure]:
        return {"progress_bits": self.estimate, "largest": Figure.exact(self.largest)}

    def report(self) -> Report:
        mean, largest = (figure.number(",.2f") for figure in self.figures.values())
        return [
            [
                ("Progress", f"{mean} bits, at most {largest}"),
                ("Discoveries", f"{self.discoveries:,} in all"),
                ("Figures", f"estimates: the mean of {self.seeds:,} seeds, with its 95% bootstrap interval"),
            ]
        ]

    def columns(self) -> dict[str, Any]:
        return {"seed": list(self.by_seed), "progress_bits": list(self.by_seed.values())}


def progress(
    sequence: SequenceLike,
    compressor: str | Compressor = "search,models",
    *,
    alphabet: AlphabetLike | None = None,
    rounds: int = 32,
    timed: bool = False,
    seed: Seed = 0,
    watcher: Watcher | None = None,
) -> Progress:
    """The bits that a compressor saves by improving, as it is shown more and more of a sequence.

    Parameters
    ----------
    sequence
        Anything that `read_sequence` takes.
    compressor
        A `Compressor`, or the names that `make_compressor` takes.
    alphabet
        The symbols in order; by default, those that occur.
    rounds
        Each shows an equal share more of the sequence, and takes one step of improvement.
    timed
        Whether sizes include log2 of the steps that decoding takes.
    seed
        For the network.
    watcher
        Is told how many rounds are done, of how many.

    Examples
    --------
    >>> progress("0" * 100, "models", rounds=4).discoveries[0].explanation
    'kt'
    """
    data = read_sequence(sequence, alphabet=alphabet)
    require_range("the length of the sequence", len(data), 1, LONGEST_HISTORY)
    require_type("compressor", compressor, str | Compressor, "a name or a Compressor")
    require_whole("rounds", rounds, 1, MOST_ROUNDS)
    now = make_compressor(compressor, data.alphabet, seed) if isinstance(compressor, str) else compressor
    if len(now.alphabet) != len(data.alphabet):
        raise InputError(f"the compressor is for {len(now.alphabet)} symbols, not {len(data.alphabet)}")
    done: list[Round] = []
    discoveries = []
    for effort in range(1, rounds + 1):
        history = data.symbols[: math.ceil(len(data) * effort / rounds)]
        now, old, new = improve(now, history, timed)
        usual = statistics.median([one.gain for one in done] or [0])
        done.append(Round(effort, len(history), old, new, old - new, now.explanation(history, timed)))
        if old - new >= max(DISCOVERY_BITS, DISCOVERY_RATIO * usual):
            discoveries.append(done[-1])
        if watcher:
            watcher(effort, rounds)
    total, n = sum(one.gain for one in done), len(data)
    measure = "C_lτ" if timed else "C_l"
    return Progress(
        total, new, new / n, total / n, tuple(discoveries), tuple(done), measure, data.alphabet, data.reading
    )


def progress_each(sequences: Many, compressor: str = "search,models", **options: Any) -> Ranking:
    """Rank several sequences by beauty and by interestingness.

    Parameters
    ----------
    sequences
        A list, or a text or file with a sequence on each line or in each record.
    compressor, **options
        Those of `progress` and of `read_sequence`.

    Examples
    --------
    >>> progress_each(["0110100100010111", "0" * 16], "models").by_beauty
    (1, 0)
    """
    texts, read = zip(*read_many(sequences, options), strict=True)
    watcher = options.pop("watcher", None)
    results = tuple(
        progress(own, compressor, watcher=part_of(watcher, number, len(read)), **options)
        for number, own in enumerate(read)
    )
    places = range(len(results))
    return Ranking(
        tuple(sorted(places, key=lambda place: results[place].bits_per_symbol)),
        tuple(sorted(places, key=lambda place: -results[place].interestingness)),
        texts,
        results,
    )


def progress_drawn(
    source: ModelLike,
    length: int = 1000,
    seeds: int = 20,
    *,
    seed: int = 0,
    alphabet: AlphabetLike | None = None,
    **options: Any,
) -> DrawnProgress:
    """The mean progress on sequences drawn from a model.

    Parameters
    ----------
    source
        The model to draw from.
    length
        Of each sequence.
    seeds, seed
        One sequence is drawn for each of `seeds` seeds, from `seed` on.
    alphabet
        The symbols; by default 0 and 1.
    **options
        Those of `progress`.

    Examples
    --------
    >>> progress_drawn("uniform", 100, seeds=2, compressor="models", rounds=2).discoveries
    0
    """
    require_whole("length", length, 1, LONGEST_HISTORY)
    require_whole("seeds", seeds, 1, MOST_SEEDS)
    require_type("seed", seed, Integral, "a whole number")
    symbols = read_alphabet("01" if alphabet is None else alphabet)
    totals, discoveries, watcher = dict[int, float](), 0, options.pop("watcher", None)
    for own in range(seed, seed + seeds):
        drawn = Sequence(fresh_model(source, len(symbols)).generate(length, own), symbols)
        result = progress(drawn, seed=own, watcher=part_of(watcher, own - seed, seeds), **options)
        totals[own] = result.progress_bits
        discoveries += len(result.discoveries)
    each = list(totals.values())
    return DrawnProgress(statistics.fmean(each), mean_over_seeds(each), max(each), discoveries, seeds, totals)
