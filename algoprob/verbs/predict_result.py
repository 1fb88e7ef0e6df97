"""What `predict` returns."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import Any

from algoprob.core.figure import Figure
from algoprob.core.finder import Budgets
from algoprob.core.program import Program
from algoprob.core.report import (
    LEAST_SHOWN_SHARE,
    Grid,
    Report,
    model_caveat,
    read_field,
    shortened,
    shown_probability,
)
from algoprob.core.result import NOT_IN_JSON, Panel, Plotted, Tabular
from algoprob.models.continuing import likely_length
from algoprob.models.losses import Decision
from algoprob.sequences.forms.form import Item, Term
from algoprob.sequences.numerals import name_of
from algoprob.verbs.predict_plot import draw_fan, draw_next, draw_sequence

MOST_NUMBERS, LEAST_NUMBER_CHANCE = 5, 1e-3  # of those that a result lists
MOST_LINES = 10  # of a report's lists
LONGEST_RIVAL = 60  # characters of what it prints next
LIKELIEST_FIRST = "The first is the likeliest next term, and any others are medians."
CLOSING_ADVICE = "If no new symbol can come, list them all in --alphabet."

Continuation = list[Any]  # symbols, numbers, or terms of the type that the question had
Intervals = list[list[int]] | list[list[float]]


@dataclass(frozen=True)
class Rival:
    """A program that fits the input too, but goes on otherwise than the continuation."""

    continuation: Continuation  # what it prints next
    probability: float  # that the model gives those symbols, up to and including the first that differs
    program: Program
    track: str = field(default="", repr=False)  # that the program is for, if a term is several numbers


@dataclass(frozen=True)
class Filled:
    """The likeliest term for a gap. Its probabilities are estimates."""

    position: int  # from 0
    value: Item
    probability: float
    probabilities: dict[str, float] = field(repr=False)  # of the terms that were tried, and of any `other`


class Prediction(Tabular, Plotted, kw_only=True):
    """What `predict` returns. It has a row for each next symbol, or else for each median.

    The numbers are what the model gives within its budgets. As values of Solomonoff's M, they are estimates.

    Examples
    --------
    >>> import algoprob
    >>> algoprob.predict("111", model="laplace").probabilities
    {'0': 0.2, '1': 0.8}
    """

    probabilities: dict[str, float]  # of each symbol, or of the likeliest numbers, and of any `other`
    continuation: Continuation  # medians, or else greedy: each is the likeliest after those before it
    chances: list[float] = field(repr=False)  # of each of those, given the ones before it
    filled: list[Filled] = field(default_factory=list)  # the gaps of a question
    form: str = field(default="", repr=False)  # what a term of a question is, such as "fraction"
    intervals: Intervals | None = None  # for numbers: [low, high] of each, in the data's units
    level: float | None = field(default=None, repr=False)  # the chance of each interval
    by_medians: bool = field(default=False, repr=False)  # whether no formula or pattern leads
    starts_with_likeliest: bool = field(default=False, repr=False)  # in place of the first median
    period: int | None = field(default=None, repr=False)  # that the medians follow; 1 if there is none
    bits: float | None  # a true code length, given the alphabet; None if the model rules the sequence out
    model: str
    posterior: dict[str, float]  # of a mixture's members
    explanation: Program | None  # the best program found that agrees with the continuation, however long
    # If a term is several numbers, the explanation of each. `explanation` is the first.
    tracks: dict[str, Program | None] = field(default_factory=dict, repr=False)
    rivals: list[Rival]
    budgets: Budgets = field(repr=False)  # that each search reached
    timed: bool = field(repr=False, metadata=NOT_IN_JSON)  # whether the clock set them
    note: str  # what a missing explanation or code length means
    alphabet: tuple[str, ...] = field(repr=False)  # empty for the whole numbers
    reading: str = field(repr=False)
    decision: Decision | None = None  # if losses were given
    shorter_than_data: bool  # whether the explanation, with any corrections, takes under `data_bits`
    data_bits: float = field(repr=False)  # of the data, each symbol or number written out
    stopped: str  # why the continuation ends early
    other: str | None = field(repr=False)  # the key that stands for all that have none
    separator: str = field(repr=False, metadata=NOT_IN_JSON)  # between symbols, as in the input
    length: int = field(repr=False, metadata=NOT_IN_JSON)  # of the input
    ending: list[Any] = field(repr=False, metadata=NOT_IN_JSON)  # of the input, for the plot
    gaps: tuple[int, ...] = field(default=(), repr=False, metadata=NOT_IN_JSON)  # as in `Measurements`
    places: int = field(default=0, repr=False, metadata=NOT_IN_JSON)  # decimal ones, of measurements
    terms: dict[Item, Term] = field(default_factory=dict, repr=False, metadata=NOT_IN_JSON)  # of a form
    inner_intervals: dict[float, Intervals] = field(default_factory=dict, repr=False, metadata=NOT_IN_JSON)

    @property
    def figures(self) -> dict[str, Figure]:
        return {"bits": Figure.of(self.bits, "exact"), "data_bits": Figure.exact(self.data_bits)}

    def report(self) -> Report:
        shares = sorted(self.posterior.items(), key=lambda pair: -pair[1])[:MOST_LINES]
        bits = "none: the model rules this sequence out" if self.bits is None else f"{self.bits:,.2f} bits"
        has_table = self.by_medians and self.continuation
        return [
            [
                ("Read", self.reading) if self.form else read_field(self.reading, self.alphabet),
                ("Filled", list(map(_filled_line, self.filled))),
                ("Next", [] if has_table and not self.starts_with_likeliest else self._next_lines()),
                ("Action", self.decision.lines() if self.decision else []),
                ("Continuation", self._continuation_lines()),
                ("Intervals", self._interval_line()),
                ("Period", "none" if self.period == 1 else f"{self.period:,}" if self.period else ""),
                ("Code length", bits),
                (
                    "Posterior",
                    ", ".join(f"{name} {own:.1%}" for name, own in shares if own >= LEAST_SHOWN_SHARE),
                ),
                ("Explanation", self._explanation_lines()),
                ("Rivals", [line for rival in self.rivals for line in self._rival_lines(rival)]),
                ("Searched", [_budget_line(*own) for own in self.budgets.items()] if self.timed else []),
                model_caveat(self.model),
            ],
            self._interval_grid() if has_table else [],
        ]

    def ranked(self) -> list[tuple[str, float]]:
        """The items of `probabilities`, likeliest first."""
        return sorted(self.probabilities.items(), key=lambda pair: -pair[1])

    def _next_lines(self) -> list[str]:
        known = [pair for pair in self.ranked() if pair[0] != self.other]
        shown, rest = dict(known[:MOST_LINES]), dict(known[MOST_LINES:])
        width = max(len(symbol) for symbol in [*shown, self.other or ""])
        lines = [f"{symbol:<{width}}  {shown_probability(chance)}" for symbol, chance in shown.items()]
        if rest:
            lines.append(f"{len(rest):,} more, together {shown_probability(sum(rest.values()))}")
        if self.other is None:
            return lines
        other = f"{self.other:<{width}}  {shown_probability(self.probabilities[self.other])}"
        if not self.alphabet:
            return [*lines, other]
        other += "  (a symbol not seen yet)"
        return [other, *lines] if self.ranked()[0][0] == self.other else [*lines, other]

    @property
    def _shown(self) -> int:
        """How much of the continuation a report shows. Medians come with intervals, so all of those."""
        return len(self.continuation) if self.by_medians else likely_length(self.chances)

    def _continuation_lines(self) -> list[str]:
        shown, rest = self.continuation[: self._shown], len(self.continuation) - self._shown
        guess = f"{'The rest' if shown else 'It'} is a guess, less likely than not; --json has it."
        lines = [
            self._joined(shown),
            guess if rest else self.stopped,
            LIKELIEST_FIRST if shown and self.starts_with_likeliest else "",
            CLOSING_ADVICE if self.other in self.continuation[: self._shown + 1] else "",
        ]
        return list(filter(None, lines))

    def _rival_lines(self, rival: Rival) -> list[str]:
        terms = shortened(self._joined(rival.continuation), LONGEST_RIVAL)
        said = f"{terms}  ({shown_probability(rival.probability)})"
        lines = rival.program.brief()
        return [said, *("  " + line for line in (_track_lines(rival.track, lines) if rival.track else lines))]

    def _joined(self, items: Continuation) -> str:
        separator = self.separator or (" " if self.other in items else "")  # a word among single characters
        return separator.join(map(self._written, items))

    def _written(self, item: Item) -> str:
        if self.form:
            return self.terms[item].name
        return f"{Decimal(str(item)):.{self.places}f}" if self.places else name_of(item)

    def _interval_line(self) -> str:
        """Those around a formula's terms, unless each holds nothing else."""
        intervals = (self.intervals or [])[: max(self._shown, 1)]
        if self.by_medians or not self.level or all(low == high for low, high in intervals):
            return ""
        spans = (" to ".join(dict.fromkeys(map(self._written, own))) for own in intervals)
        return f"{', '.join(spans)} ({self.level * 100:g}%, estimates)"

    def _interval_grid(self) -> Grid:
        rows = zip(*self.columns().values(), strict=True)
        return Grid(
            [
                "Ahead",
                "Forecast" if self.starts_with_likeliest else "Median",
                f"{(self.level or 0) * 100:g}% interval (estimate)",
            ],
            [(step, self._written(own), " to ".join(map(self._written, ends))) for step, own, *ends in rows],
        )

    def _explanation_lines(self) -> list[str]:
        notes = [self.note] if self.note else []
        if self.tracks:
            listings = {name: own.lines() if own else ["no formula"] for name, own in self.tracks.items()}
            return [line for name, own in listings.items() for line in _track_lines(name, own)]
        if self.explanation is None:
            return notes
        verdict = "Shorter" if self.shorter_than_data else "Not shorter"
        data = f"{round(self.data_bits, 2):,}".removesuffix(".0")
        unit = "bit" if data == "1" else "bits"
        return [
            *self.explanation.lines(),
            f"{verdict} than the data, which take {data} {unit} written out.",
            *notes,
        ]

    def columns(self) -> dict[str, Any]:
        if not self.by_medians:
            return {"next": list(self.probabilities), "probability": list(self.probabilities.values())}
        return {
            "ahead": list(range(1, len(self.continuation) + 1)),
            "median": list(self.continuation),
            "low": [low for low, _ in self.intervals or ()],
            "high": [high for _, high in self.intervals or ()],
        }

    def plot_panels(self) -> list[Panel]:
        return [
            partial(draw, self) for draw in ([draw_fan] if self.by_medians else [draw_next, draw_sequence])
        ]


def _filled_line(gap: Filled) -> str:
    chances = ", ".join(f"{name} ({shown_probability(own)})" for name, own in gap.probabilities.items())
    return f"term {gap.position + 1:,}: {chances}; estimates"


def _track_lines(name: str, lines: list[str]) -> list[str]:
    return [f"{name}:", *("  " + line for line in lines)]


def _budget_line(name: str, budget: dict[str, int]) -> str:
    return f"{name}: " + ", ".join(f"{key} {value:,}" for key, value in budget.items())
