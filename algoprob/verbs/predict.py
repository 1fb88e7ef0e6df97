"""`predict`: what comes next, and which program explains it."""

import math
import sys
from dataclasses import field, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from algoprob.core.errors import InputError, require_range, require_whole
from algoprob.core.figure import Figure
from algoprob.core.forecast import log_literal_chance
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Predictor, normalised
from algoprob.core.program import Program
from algoprob.core.report import (
    LEAST_SHOWN_SHARE,
    Report,
    model_caveat,
    printable,
    read_field,
    shown_probability,
)
from algoprob.core.result import NOT_IN_JSON, Panel, Plotted, Tabular
from algoprob.families.definitions import MachineLike
from algoprob.families.machine import MOST_OUTPUT_SYMBOLS
from algoprob.families.search import Search, SearchOptions
from algoprob.formulas.fits import MOST_TERMS
from algoprob.models.continuing import continued_numbers, continued_symbols
from algoprob.models.loss_files import LossLike, read_losses
from algoprob.models.losses import Decision, LossMatrix
from algoprob.models.novelty import Novelty
from algoprob.models.numbers.universal import FAIR_SHARE, SYMBOLS
from algoprob.models.registry import ModelLike, knows_numbers, model_name
from algoprob.models.scoring import scored_input
from algoprob.sequences import Sequence, SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.numerals import Terms, name_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# These keep a continuation to seconds. A number may have thousands of digits.
FURTHEST_AHEAD, FURTHEST_TERM = 100_000, 1000

# What a result, a report and a plot have room for.
MOST_NUMBERS, LEAST_NUMBER_CHANCE = 5, 1e-3
MOST_LINES = 10
MOST_DRAWN = 64  # of the input's last symbols, and as many of the continuation
LONGEST_TICK_LABEL = 24  # characters
LINEAR_RATIO = 1000  # numbers whose sizes differ by more are drawn by their logarithms

NO_SURVIVOR = "No program found fits and prints more. Where none offers a symbol, all are equally likely."
NO_PROGRAM = "No program was found that does more than list the data."
NO_FORMULA = f"No formula is shown: those found carry less than {FAIR_SHARE:.0%} of the posterior."
CLOSING_ADVICE = "If no new symbol can come, list them all in --alphabet."


class Prediction(Tabular, Plotted, kw_only=True):
    """What `predict` returns. It has a row for each next symbol.

    The numbers are what the model gives within its budgets. As values of Solomonoff's M, they are estimates.

    Examples
    --------
    >>> predict("111", model="laplace").probabilities
    {'0': 0.2, '1': 0.8}
    """

    probabilities: dict[str, float]  # of each symbol, or of the likeliest numbers, and of any `other`
    continuation: list[str] | list[int]  # greedy: each is the likeliest after those before it
    bits: float | None  # a true code length, given the alphabet; None if the model rules the sequence out
    model: str
    posterior: dict[str, float]  # of a mixture's members
    explanation: Program | None  # the best program found, however long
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
    ending: list[str] | list[int] = field(repr=False, metadata=NOT_IN_JSON)  # of the input, for the plot

    @property
    def figures(self) -> dict[str, Figure]:
        return {"bits": Figure.of(self.bits, "exact"), "data_bits": Figure.exact(self.data_bits)}

    def report(self) -> Report:
        shares = sorted(self.posterior.items(), key=lambda pair: -pair[1])[:MOST_LINES]
        bits = "none: the model rules this sequence out" if self.bits is None else f"{self.bits:,.2f} bits"
        return [
            [
                read_field(self.reading, self.alphabet),
                ("Next", self._next_lines()),
                ("Action", self.decision.lines() if self.decision else []),
                ("Continuation", self._continuation_lines()),
                ("Code length", bits),
                (
                    "Posterior",
                    ", ".join(f"{name} {own:.1%}" for name, own in shares if own >= LEAST_SHOWN_SHARE),
                ),
                ("Explanation", self._explanation_lines()),
                model_caveat(self.model),
            ]
        ]

    def _ranked(self) -> list[tuple[str, float]]:
        return sorted(self.probabilities.items(), key=lambda pair: -pair[1])

    def _next_lines(self) -> list[str]:
        known = [pair for pair in self._ranked() if pair[0] != self.other]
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
        return [other, *lines] if self._ranked()[0][0] == self.other else [*lines, other]

    def _continuation_lines(self) -> list[str]:
        has_other = self.other in self.continuation
        separator = self.separator or (" " if has_other else "")  # `other` is a word among single characters
        lines = [
            separator.join(map(name_of, self.continuation)),
            self.stopped,
            CLOSING_ADVICE if has_other else "",
        ]
        return list(filter(None, lines))

    def _explanation_lines(self) -> list[str]:
        notes = [self.note] if self.note else []
        if self.explanation is None:
            return notes
        verdict = "Shorter" if self.shorter_than_data else "Not shorter"
        data = f"{round(self.data_bits, 2):,}".removesuffix(".0")
        return [
            *self.explanation.lines(),
            f"{verdict} than the data, which take {data} bits written out.",
            *notes,
        ]

    def columns(self) -> dict[str, Any]:
        return {"next": list(self.probabilities), "probability": list(self.probabilities.values())}

    def plot_panels(self) -> list[Panel]:
        return [self._draw_next, self._draw_sequence]

    def _draw_next(self, axes: "Axes") -> None:
        shown = dict(self._ranked()[:MOST_LINES])
        bars = axes.barh(range(len(shown)), list(shown.values()))
        axes.bar_label(bars, list(map(shown_probability, shown.values())), padding=3)
        axes.set_yticks(range(len(shown)), list(map(_label, shown)))
        axes.set_title(printable(f"What follows {self.reading}, by {self.model}"), wrap=True)
        axes.set(xlabel="Probability", xlim=(0, 1.15), xticks=np.linspace(0, 1, 6))
        axes.invert_yaxis()

    def _draw_sequence(self, axes: "Axes") -> None:
        items: list[Any] = [*self.ending, *self.continuation[:MOST_DRAWN]]
        heights, known = self._heights(items, axes), len(self.ending)
        positions = np.arange(len(items)) + self.length - known + 1
        axes.plot(positions, heights, color="0.8", lw=1)
        axes.plot(positions[:known], heights[:known], "o", label="input")
        axes.plot(positions[known:], heights[known:], "o", fillstyle="none", label="continuation")
        axes.locator_params(axis="x", integer=True)
        axes.set_xlabel("Position")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2)

    def _heights(self, items: list[Any], axes: "Axes") -> list[float]:
        """Where to draw these symbols or numbers. It labels the axis to match."""
        if self.alphabet:
            order = {name: place for place, name in enumerate(self.alphabet)}
            names = sorted(set(items), key=lambda name: order.get(name, len(order)))
            axes.set_yticks(range(len(names)), list(map(_label, names)))
            return list(map(names.index, items))
        sizes = [abs(number) for number in items if number] or [1]
        if max(sizes) <= LINEAR_RATIO * min(sizes) and max(sizes) < sys.float_info.max / LINEAR_RATIO:
            axes.set_ylabel("Number")
            return list(map(float, items))
        axes.set_ylabel("± log10(1 + |number|)")
        return [math.log10(1 + abs(number)) * (-1 if number < 0 else 1) for number in items]


def predict(
    sequence: SequenceLike,
    ahead: int = 8,
    model: ModelLike = "universal",
    *,
    loss: LossLike | None = None,
    alphabet: AlphabetLike | None = None,
    machine: MachineLike = "default",
    **searching: Unpack[SearchOptions],
) -> Prediction:
    """The probability of each next symbol, the likeliest continuation, and the best explanation.

    Parameters
    ----------
    sequence
        Anything that `read_sequence` takes. Whole numbers are predicted as numbers, if the model can do that.
    ahead
        How many symbols to continue.
    model
        A name with options, or a `Predictor`, which is left as it was.
    loss
        A file, a `LossMatrix`, or {action: {symbol: loss}}, to add the best next action.
    alphabet
        The symbols in order. By default they are those that occur, and a new one may come next.
    machine, **searching
        What models that search use: a `search`, or the keywords of `Search.of`.

    Examples
    --------
    >>> predict("0111", model="laplace", ahead=3).continuation
    ['1', '1', '1']
    >>> predict([1, 1, 2, 3, 5, 8], ahead=2).continuation
    [13, 21]
    """
    require_whole("ahead", ahead, 0, FURTHEST_AHEAD)
    read = read_sequence(sequence, alphabet=alphabet)
    losses = None if loss is None else read_losses(loss, read.alphabet)
    search = Search.of(machine, **searching)
    data = scored_input(read, [model], search, "" if losses is None else "a loss matrix", small_sets=True)
    if data.over_numbers:
        require_range("ahead, for numbers,", ahead, 0, FURTHEST_TERM)
    elif losses is not None:  # their table lists every outcome
        read, data = replace(read, open_alphabet=False), data._replace(reading=data.reading + losses.reading)
    elif read.numbers and len(read.alphabet) > MOST_OUTPUT_SYMBOLS and knows_numbers(model, search.machine):
        raise InputError(
            f"numbers may have {MOST_TERMS:,} terms, not {len(read):,}; `--model ppm` reads them as symbols"
        )

    # This predictor is our own, so it can be used up, which spares the memory of a copy.
    predictor, log_mass = data.fresh(model, search).reviewed(data.symbols, copy=False)
    posterior = predictor.posterior() if isinstance(predictor, Mixture) else {}
    if data.over_numbers:
        answer = _for_numbers(predictor, read, ahead, labels=read.alphabet if SYMBOLS in posterior else ())
    else:
        answer = _for_symbols(predictor, read, ahead, losses)
    count = len(answer.continuation)
    return Prediction(
        probabilities=answer.probabilities,
        continuation=answer.continuation,
        bits=0.0 - log_mass if math.isfinite(log_mass) else None,
        model=model_name(model),
        posterior=posterior,
        explanation=answer.explained.program,
        note=answer.note,
        alphabet=data.alphabet,
        reading=data.reading,
        decision=answer.decision,
        shorter_than_data=answer.explained.bits < answer.explained.data_bits,
        data_bits=answer.explained.data_bits,
        stopped=f"Stopped after {count:,} of {ahead:,}, as {answer.obstacle}." if count < ahead else "",
        other=answer.other,
        separator=read.separator,
        length=len(read),
        ending=[data.alphabet[own] if data.alphabet else own for own in data.symbols[-MOST_DRAWN:]],
    )


class _Explained(NamedTuple):
    program: Program | None
    bits: float  # with the corrections where the data differ from its output
    data_bits: float


class _Answer(NamedTuple):
    """The parts of a prediction that symbols and numbers find in different ways."""

    probabilities: dict[str, float]
    other: str | None
    explained: _Explained
    note: str
    continuation: list[str] | list[int]
    obstacle: str  # to a longer continuation
    decision: Decision | None = None


def _for_symbols(predictor: Predictor, data: Sequence, ahead: int, losses: LossMatrix | None) -> _Answer:
    weights, novelty = np.asarray(predictor.conditional(), dtype=float), Novelty(data)
    new = novelty.chance(len(data))
    chances = normalised(weights) * (1 - new)
    probabilities = dict(zip(data.alphabet, chances.tolist(), strict=True))
    if new:
        probabilities[novelty.name] = new
    other = novelty.name if data.open_alphabet and novelty.name in probabilities else None

    explained, note = _explained(predictor, data.alphabet, len(data) * math.log2(len(data.alphabet))), ""
    if not weights.any():
        note = NO_SURVIVOR
    elif len(data) and explained.program is None and predictor.searches:
        note = NO_PROGRAM

    symbols, obstacle = continued_symbols(predictor, weights, data, novelty, ahead)
    are_numbers = data.numbers is not None and novelty.name not in symbols
    # Decimal reads any number of digits, where int alone has a limit.
    continuation = Terms(int(Decimal(name)) for name in symbols) if are_numbers else symbols
    decision = None if losses is None else losses.decide(chances)
    return _Answer(probabilities, other, explained, note, continuation, obstacle, decision)


def _for_numbers(predictor: Predictor, data: Sequence, ahead: int, labels: tuple[str, ...]) -> _Answer:
    """The `labels` of a small set are all listed, however unlikely."""
    ranked = enumerate((name_of(term), chance) for term, chance in predictor.forecast().ranked().items())
    shown = {
        name: chance
        for place, (name, chance) in ranked
        if place == 0 or (place < MOST_NUMBERS and chance >= LEAST_NUMBER_CHANCE) or name in labels
    }
    shown["other"] = max(1 - math.fsum(shown.values()), 0.0)
    explained = _explained(predictor, (), -math.fsum(map(log_literal_chance, data.numbers or ())))
    note = NO_FORMULA if explained.program is None and predictor.searches else ""
    return _Answer(shown, "other", explained, note, *continued_numbers(predictor, ahead))


def _explained(predictor: Predictor, alphabet: tuple[str, ...], data_bits: float) -> _Explained:
    if best := predictor.explanation():
        return _Explained(best.program(alphabet), best.bits, best.data_bits or data_bits)
    return _Explained(None, math.inf, data_bits)


def _label(name: str) -> str:
    return printable(name if len(name) <= LONGEST_TICK_LABEL else name[: LONGEST_TICK_LABEL - 1] + "…")
