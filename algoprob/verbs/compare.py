"""`compare`: the code length, errors and time of several models on the same data."""

from collections.abc import Iterable, Mapping
from dataclasses import field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Floats
from algoprob.core.choosing import generator
from algoprob.core.errors import InputError, require_range, require_whole
from algoprob.core.figure import Figure, Kind
from algoprob.core.predictor import MOST_GENERATED, Predictor
from algoprob.core.report import Grid, Report, model_caveat, printable, shown_alphabet
from algoprob.core.result import NOT_IN_JSON, Panel, Plotted, Tabular
from algoprob.core.workers import part_of
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.models.forecasts import fresh_model
from algoprob.models.registry import ModelLike, Models, knows_symbols, model_name, named_models
from algoprob.models.regret import regret, source_weight
from algoprob.models.scores import History, Regret, Score, history_of, score_of
from algoprob.models.scoring import scored_input
from algoprob.models.traces import Trace, given_trace, marks_along, trace
from algoprob.sequences import Sequence, SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike, read_alphabet
from algoprob.sequences.probabilities import ProbabilitiesLike, read_probabilities
from algoprob.sequences.tokens import counted
from algoprob.tables.samples import Batch
from algoprob.verbs.compare_batch import compare_batch, holds_many
from algoprob.verbs.compare_batch_result import BatchComparison
from algoprob.verbs.sample import Samples

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SYMBOL_DEFAULTS, NUMBER_DEFAULTS = "universal,ctw,ppm,kt,uniform", "universal,statistics,literal"
BATCH_DEFAULTS = "ctw,ppm,kt,uniform"  # a search for each of many sequences is too slow to run unasked
USUAL_LENGTH = 1000  # of a drawn sequence
MOST_RUNS = 10_000  # the curves of all of them are held at once
BOUNDS_NOTE = (
    "The bounds are on expectations, so one run may pass them. "
    "They apply only to a mixture that holds the source, with the weight w."
)

# What a plot has room for.
MOST_MIXTURES, MOST_MEMBERS = 2, 7
LINEAR_BITS, LINEAR_POSITIONS = 30, 200  # an axis that goes further is logarithmic


class Comparison(Tabular, Plotted):
    """What `compare` returns. It has a row for each model.

    Examples
    --------
    >>> compare("0110", "uniform").models["uniform"].bits
    4.0
    """

    models: dict[str, Score]
    length: int
    runs: int = field(repr=False)
    source: str | None = field(repr=False)
    informed: Score | None = field(repr=False)  # the source's own score
    note: str = field(repr=False)
    history: History | None = field(repr=False)  # if it was asked for
    alphabet: tuple[str, ...] = field(repr=False)  # empty for the whole numbers
    reading: str = field(repr=False)
    curves: History = field(repr=False, metadata=NOT_IN_JSON)  # for the plot; has `members` if `history` does

    @property
    def figures(self) -> dict[str, Figure]:
        """Each model's code length, by its name."""
        kind: Kind = "exact" if self.runs == 1 else "estimate"
        return {name: Figure.of(score.bits, kind) for name, score in self.models.items()}

    def report(self) -> Report:
        scores = list(self.models.items())
        readings = [f"{name}: {score.reading}" for name, score in scores if score.reading]
        data = f"{self.reading}, over {shown_alphabet(self.alphabet)}"
        means = "Figures", "estimates: means over the runs ± standard errors"
        if self.informed:
            scores.append(("the source", self.informed))
        each = "Bits a symbol" if self.alphabet else "Bits a number"
        report: Report = [
            [
                ("Drew" if self.source else "Read", [data, *readings]),
                model_caveat() if self.runs == 1 else means,
            ],
            Grid(["Model", "Bits", each, "Errors", "Seconds"], [_row(*pair) for pair in scores]),
        ]
        if self.source:
            headings = [
                "Model",
                "w",
                "Extra bits",
                "Bound",
                "Extra errors",
                "Bound",
                "Squared distance",
                "Bound",
            ]
            rows = [_regret_row(name, score.regret) for name, score in scores if score.regret]
            report += [Grid(headings, rows), self.note]
        return report

    def columns(self) -> dict[str, Any]:
        scores = self.models.values()
        columns: dict[str, Any] = {"model": list(self.models)}
        for name in ("bits", "bits_per_symbol", "errors", "seconds"):
            columns[name] = [getattr(score, name) for score in scores]
        if regrets := [score.regret for score in scores if score.regret]:
            columns["extra_bits"] = [own.bits.value for own in regrets]
            columns["extra_bits_error"] = [own.bits.error for own in regrets]
            columns["extra_bits_bound"] = [own.bits_bound for own in regrets]
        return columns

    def plot_panels(self) -> list[Panel]:
        panels: list[Panel] = [self._draw_losses, self._draw_regret] if self.source else [self._draw_losses]
        panels.append(
            partial(self._draw_shares, "among these models, from equal weights", self.curves.posterior)
        )
        for name, members in list(self.curves.members.items())[:MOST_MIXTURES]:
            panels.append(partial(self._draw_shares, f"within {name}", _heaviest(members)))
        return panels

    def _draw_losses(self, axes: "Axes") -> None:
        for name, bits in self.curves.bits.items():
            is_ruled_out = not np.isfinite(bits[-1])  # its curve ends early, and must not pass for the best
            axes.plot(self.curves.positions, bits, label=f"{name}: unbounded" if is_ruled_out else name)
        if self.curves.source_bits is not None:
            axes.plot(self.curves.positions, self.curves.source_bits, "k:", label="the source")
        axes.set_title(printable(f"Cumulative loss on {self.reading}"), wrap=True)
        self._label(axes, "Bits")

    def _draw_regret(self, axes: "Axes") -> None:
        assert self.curves.source_bits is not None
        for number, (name, bits) in enumerate(self.curves.bits.items()):
            axes.plot(self.curves.positions, bits - self.curves.source_bits, color=f"C{number}", label=name)
            if (own := self.models[name].regret) and own.bits_bound:
                axes.axhline(own.bits_bound, color=f"C{number}", ls="--", label=f"bound for {name}")
        axes.set_title("Regret against the source")
        if axes.get_ylim()[1] > LINEAR_BITS:
            axes.set_yscale("symlog", linthresh=10)
            axes.yaxis.set_major_formatter("{x:,.0f}")
            axes.set_ylim(bottom=min(axes.dataLim.y0, 0) - 1, top=1.5 * axes.dataLim.y1)
        self._label(axes, "Extra bits")

    def _draw_shares(self, where: str, shares: dict[str, Floats], axes: "Axes") -> None:
        axes.stackplot(self.curves.positions, *shares.values(), labels=list(shares), alpha=0.8)
        axes.set(title=printable(f"Posterior {where}"), ylim=(0, 1))
        if self.length > LINEAR_POSITIONS:  # the posterior moves most at the start
            axes.set_xscale("symlog", linthresh=1, linscale=0.2)
            axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set_xlim(0, self.length)
        self._label(axes, "Share")

    def _label(self, axes: "Axes", quantity: str) -> None:
        from algoprob.core.plotting import legend_beside

        axes.set(xlabel="Symbols seen" if self.alphabet else "Numbers seen", ylabel=quantity)
        legend_beside(axes)


def compare(
    sequence: SequenceLike | Batch | Samples | None = None,
    models: Models | None = None,
    *,
    probabilities: Mapping[str, ProbabilitiesLike] | ProbabilitiesLike | None = None,
    lengths: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    source: ModelLike | None = None,
    length: int | None = None,
    seed: int | None = None,
    runs: int = 1,
    history: bool = False,
    alphabet: AlphabetLike | None = None,
    machine: MachineLike = "default",
    **searching: Unpack[SearchOptions],
) -> Comparison | BatchComparison:
    """Score several models on a sequence, on a batch of them, or on sequences that a source draws.

    Parameters
    ----------
    sequence
        Anything that `read_sequence` takes. Whole numbers are scored as numbers if every model can do that,
        unless they are a few values that recur. Or a batch, which gives a `BatchComparison`: `Samples`, a
        `Batch`, a file of samples, or places in the alphabet as an N × T array or a list of lists.
    models
        Names with commas between them, a list, or a dict by the names to show. By default
        `universal,ctw,ppm,kt,uniform`, and for numbers `universal,statistics,literal`. For a batch,
        `ctw,ppm,kt,uniform`.
    probabilities
        The predictions of your own models, as files or arrays. For a batch they are N × T × A.
    lengths, mask
        Of a batch: how long each row is, or where it is not padding.
    source, length, seed, runs
        In place of a sequence: a model that draws `runs` sequences of `length` (1000) symbols.
    history
        Whether to add the curves over time, with the posterior within each mixture.
    alphabet
        The symbols in order; by default, those that occur.
    machine, **searching
        What models that search use: a `search`, or the keywords of `Search.of`. Samples bring their machine.

    Examples
    --------
    >>> {name: score.bits for name, score in compare("01", "kt,uniform").models.items()}
    {'kt': 3.0, 'uniform': 2.0}
    """
    named = None if models is None else named_models(models)
    search = Search.of(machine, **searching)
    if (sequence is None) == (source is None):
        raise InputError("give a sequence, or a source to draw it from, but not both")
    if source is not None:
        if lengths is not None or mask is not None:
            raise InputError("lengths and mask belong to a batch: give that in place of a source")
        if probabilities is not None:
            raise InputError("probabilities belong to one sequence: give that in place of a source")
        named = named_models(SYMBOL_DEFAULTS) if named is None else named
        length = USUAL_LENGTH if length is None else length
        return _on_source(named, source, alphabet, length, seed or 0, runs, history, search)
    if (length, seed, runs) != (None, None, 1):
        raise InputError("length, seed and runs need a source to draw from")
    assert sequence is not None
    is_padded = lengths is not None or mask is not None
    if isinstance(sequence, Batch | Samples) or is_padded or holds_many(sequence):
        named = named_models(BATCH_DEFAULTS) if named is None else named
        return compare_batch(sequence, lengths, mask, alphabet, named, _by_name(probabilities, named), search)
    return _on_sequence(read_sequence(sequence, alphabet=alphabet), named, probabilities, history, search)


def _on_sequence(
    sequence: Sequence,
    named: dict[str, ModelLike] | None,
    probabilities: Mapping[str, ProbabilitiesLike] | ProbabilitiesLike | None,
    history: bool,
    search: Search,
) -> Comparison:
    if not (length := len(sequence)):
        raise InputError("the sequence is empty")
    watcher, search = search.workers.watcher, search.watched_by(None)
    symbolic = "" if probabilities is None else "a table of probabilities"
    data = scored_input(sequence, (named or {}).values(), search, symbolic)
    if named is None:
        named = named_models(NUMBER_DEFAULTS if data.over_numbers else SYMBOL_DEFAULTS)
    given = {name: read_probabilities(own, sequence) for name, own in _by_name(probabilities, named).items()}
    if not named and not given:
        raise InputError("name at least one model")
    marks, traces = marks_along(length), dict[str, list[Trace]]()
    # All are made first, so that a mistyped option is refused before any long work.
    fresh = {name: data.fresh(model, search) for name, model in named.items()}
    for number, name in enumerate(named):
        part = part_of(watcher, number, len(named))
        traces[name] = [trace(fresh.pop(name), data.symbols, marks, part, with_members=history)]
    traces |= {name: [given_trace(values, data.symbols, marks)] for name, (values, _) in given.items()}
    scores = {name: score_of(own, length) for name, own in traces.items()}
    scores |= {name: replace(scores[name], reading=remark) for name, (_, remark) in given.items()}
    curves = history_of(marks, traces, None)
    return Comparison(
        scores, length, 1, None, None, "", curves if history else None, data.alphabet, data.reading, curves
    )


def _on_source(
    named: dict[str, ModelLike],
    source: ModelLike,
    alphabet: AlphabetLike | None,
    length: int,
    seed: int,
    runs: int,
    history: bool,
    search: Search,
) -> Comparison:
    watcher, search = search.workers.watcher, search.watched_by(None)
    if not named:
        raise InputError("name at least one model")
    require_whole("length", length, 1, MOST_GENERATED)
    require_whole("runs", runs, 1, MOST_RUNS)
    require_range("length × runs", length * runs, 1, MOST_GENERATED)
    symbols = read_alphabet(range(_usual_size(source)) if alphabet is None else alphabet)
    marks, rng = marks_along(length), generator(seed)

    def fresh(model: ModelLike) -> Predictor:
        return fresh_model(model, len(symbols), search)

    weights = {name: source_weight(fresh(model), fresh(source)) for name, model in named.items()}
    traces: dict[str, list[Trace]] = {name: [] for name in named}
    informed = []
    for run in range(runs):
        drawn = fresh(source).generate(length, rng)
        informed.append(trace(fresh(source), drawn, marks))
        for number, (name, model) in enumerate(named.items(), run * len(named)):
            part = part_of(watcher, number, runs * len(named))
            traces[name].append(trace(fresh(model), drawn, marks, part, fresh(source), history))
    curves = history_of(marks, traces, informed)
    return Comparison(
        {
            name: replace(score_of(own, length), regret=regret(own, informed, weights[name]))
            for name, own in traces.items()
        },
        length,
        runs,
        model_name(source),
        score_of(informed, length),
        BOUNDS_NOTE,
        curves if history else None,
        symbols,
        f"{counted(runs, 'run')} of {counted(length, 'symbol')} from {model_name(source)}, seed {seed}",
        curves,
    )


def _usual_size(source: ModelLike) -> int:
    """Two symbols, unless the source says how many it has."""
    if not knows_symbols(source):
        raise InputError(f"a source draws symbols, and {model_name(source)} predicts only whole numbers")
    if isinstance(source, Predictor):
        return source.alphabet_size
    is_categorical = isinstance(source, str) and source.strip().lower().startswith("categorical")
    return max(str(source).count("+") + 1, 2) if is_categorical else 2


def _by_name(
    probabilities: Mapping[str, ProbabilitiesLike] | ProbabilitiesLike | None, taken: Iterable[str]
) -> Mapping[str, ProbabilitiesLike]:
    if probabilities is None:
        return {}
    if not isinstance(probabilities, Mapping):
        name = Path(probabilities).name if isinstance(probabilities, str | Path) else "given"
        probabilities = {name: probabilities}
    if twice := set(probabilities).intersection(taken):
        raise InputError(f"the probabilities named {min(twice)!r} need a name that no model has")
    return probabilities


def _row(name: str, score: Score) -> list[str]:
    return [
        name,
        "unbounded" if score.bits is None else f"{score.bits:,.2f}",
        _shown(score.bits_per_symbol, ".4f"),
        "unknown" if score.errors is None else f"{round(score.errors, 1):,}",
        _shown(score.seconds, ".3f"),
    ]


def _regret_row(name: str, own: Regret) -> list[str]:
    row = [name, "unknown" if own.weight is None else f"{own.weight:.4g}"]
    for mean, bound in (
        (own.bits, own.bits_bound),
        (own.errors, own.errors_bound),
        (own.squared_distance, own.squared_distance_bound),
    ):
        row += ["unbounded" if mean.value is None else mean.number(",.2f"), _shown(bound, ",.2f")]
    return row


def _shown(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, "z" + style)


def _heaviest(members: dict[str, Floats]) -> dict[str, Floats]:
    """Those that matter most along the way or at the end, and the sum of the rest."""
    ranked = sorted(members, key=lambda name: -members[name].mean() - members[name][-1])
    shown = {name: members[name] for name in ranked[:MOST_MEMBERS]}
    if rest := ranked[MOST_MEMBERS:]:
        shown[f"{len(rest):,} others"] = np.sum([members[name] for name in rest], axis=0)
    return shown
