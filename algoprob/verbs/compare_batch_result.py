"""What `compare` returns for many sequences, with its report and its plot."""

from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.core.figure import Figure
from algoprob.core.report import Grid, Report, shown_alphabet
from algoprob.core.result import Panel, Plotted, Tabular
from algoprob.models.scores import Expectation
from algoprob.sequences.tokens import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SOURCE = "the source"
FLAT = "as the probability of each symbol that came, since it has no axis of symbols"


@dataclass(frozen=True)
class BatchScore:
    """One predictor on all the sequences. Each figure by position is a mean over those that reach it."""

    bits: float | None  # the mean for a sequence; None if it rules one out
    bits_error: float | None  # the standard error of that mean
    bits_per_symbol: float | None
    accuracy: float | None  # of its likeliest symbol; None if only one probability a step is known
    regret: Expectation | None  # its bits less those of the source, where that is known
    ruled_out: int  # the sequences to which it gave the probability 0
    seconds: float | None = field(compare=False)  # without compiling; None for probabilities that were given
    sequence_bits: Floats = field(repr=False)
    loss_by_position: Floats = field(repr=False)  # bits
    accuracy_by_position: Floats | None = field(repr=False)

    @property
    def figure(self) -> Figure:
        return Figure.estimate(self.bits, self.bits_error)


class BatchComparison(Tabular, Plotted):
    """What `compare` returns for many sequences. It has a row for each model and position.

    Examples
    --------
    >>> import algoprob
    >>> result = algoprob.compare([[1, 1], [0, 0]], "kt", lengths=[2, 1])
    >>> result.counts.tolist(), result.models["kt"].accuracy_by_position.tolist()
    ([2, 1], [0.5, 1.0])
    """

    models: dict[str, BatchScore]
    count: int  # of sequences, empty ones too
    symbols: int = field(repr=False)
    counts: Counts = field(repr=False)  # the sequences that reach each position
    program_bits: Expectation | None = field(repr=False)  # of a drawn program: a bound on -log2 M(output)
    programs: Floats | None = field(repr=False)  # the bits of each
    informed: BatchScore | None = field(repr=False)  # the source's own score, for samples of a source
    alphabet: tuple[str, ...] = field(repr=False)
    machine: str | None = field(repr=False)  # if a model searched one

    @property
    def figures(self) -> dict[str, Figure]:
        """Each model's mean bits a sequence, by its name."""
        return {name: score.figure for name, score in self.models.items()}

    @property
    def _scores(self) -> list[tuple[str, BatchScore]]:
        return [*self.models.items(), *([(SOURCE, self.informed)] if self.informed else [])]

    def report(self) -> Report:
        data = f"{counted(self.count, 'sequence')} with {counted(self.symbols, 'symbol')} in all"
        programs = self.program_bits and f"{self.program_bits.number(',.2f')} bits, each a bound on -log2 M"
        regret = ["Regret"] if self.informed else []
        headings = ["Model", "Bits", *regret, "Bits a symbol", "Accuracy", "Seconds"]
        # A network's chance of a 1 has the same shape, and nothing in the array tells the two apart.
        flat = [f"{name} {FLAT}" for name, score in self.models.items() if score.accuracy is None]
        return [
            [
                ("Read", [f"{data}, over {shown_alphabet(self.alphabet)}", *flat]),
                ("Machine", self.machine or ""),
                ("Programs", programs or ""),
                ("Figures", "estimates: means over the sequences ± standard errors"),
            ],
            Grid(headings, [self._row(*pair) for pair in self._scores]),
            "Bits a symbol, and accuracy, among the sequences that reach these positions:",
            Grid(["Positions", "Sequences", *(name for name, _ in self._scores)], self._bands()),
        ]

    def _row(self, name: str, score: BatchScore) -> list[str]:
        bits = f"unbounded on {score.ruled_out:,}" if score.ruled_out else score.figure.number(",.2f")
        regret = score.regret.number(",.2f") if score.regret and not score.ruled_out else "-"
        others = (score.bits_per_symbol, ".4f"), (score.accuracy, ".1%"), (score.seconds, ".3f")
        shown = ["-" if value is None else format(value, style) for value, style in others]
        return [name, bits, regret, *shown] if self.informed else [name, bits, *shown]

    def _bands(self) -> list[list[str]]:
        """Each is twice as wide as the last, since most is learnt at the start."""
        width, rows = len(self.counts), []
        for start, stop in pairwise([0, *(1 << power for power in range((width - 1).bit_length())), width]):
            weights = self.counts[start:stop]
            rows.append(
                [f"{start + 1:,} to {stop:,}" if len(weights) > 1 else f"{stop:,}", f"{weights[0]:,}"]
            )
            for _, score in self._scores:
                loss = np.average(score.loss_by_position[start:stop], weights=weights)
                cell = f"{loss:.3f}" if np.isfinite(loss) else "unbounded"
                if score.accuracy_by_position is not None:
                    cell += f" {np.average(score.accuracy_by_position[start:stop], weights=weights):.1%}"
                rows[-1].append(cell)
        return rows

    def _cumulative(self, score: BatchScore) -> Floats:
        """The mean over all sequences. One that has ended adds nothing more."""
        return np.asarray((score.loss_by_position * self.counts).cumsum() / self.count)

    def columns(self) -> dict[str, Any]:
        (names, scores), width = zip(*self._scores, strict=True), len(self.counts)
        unknown = np.full(width, np.nan)
        columns = {
            "model": np.repeat(names, width).tolist(),
            "position": np.tile(np.arange(1, width + 1), len(names)),
            "sequences": np.tile(self.counts, len(names)),
            "loss": np.concatenate([score.loss_by_position for score in scores]),
            "accuracy": np.concatenate(
                [unknown if own.accuracy_by_position is None else own.accuracy_by_position for own in scores]
            ),
            "cumulative_loss": np.concatenate([self._cumulative(score) for score in scores]),
        }
        if self.informed:
            source = np.tile(self._cumulative(self.informed), len(names))
            columns["cumulative_regret"] = columns["cumulative_loss"] - source
        return columns

    def plot_panels(self) -> list[Panel]:
        losses = [score.loss_by_position for _, score in self._scores]
        accuracies = [score.accuracy_by_position for _, score in self._scores]
        return [
            self._draw_cumulative,
            partial(self._draw_curves, "Loss at each position", "Bits", losses),
            partial(self._draw_curves, "Accuracy at each position", "Share guessed right", accuracies),
        ]

    def _draw_cumulative(self, axes: "Axes") -> None:
        base = self._cumulative(self.informed) if self.informed else 0
        if self.program_bits and self.program_bits.value is not None:
            axes.axhline(self.program_bits.value, color="k", ls="--", label="the drawn programs' length")
        title = (
            f"Cumulative {'regret' if self.informed else 'loss'}, mean of {counted(self.count, 'sequence')}"
        )
        self._draw_curves(title, "Bits", [self._cumulative(score) - base for _, score in self._scores], axes)

    def _draw_curves(self, title: str, quantity: str, curves: list[Any], axes: "Axes") -> None:
        from algoprob.core.plotting import legend_beside

        for number, ((name, score), curve) in enumerate(zip(self._scores, curves, strict=True)):
            if curve is not None:
                label = f"{name}: unbounded" if score.ruled_out else name  # its curve may end early
                style = "k:" if score is self.informed else f"C{number % 10}"
                axes.plot(np.arange(1, len(curve) + 1), curve, style, label=label)
        axes.set(title=title, xlabel="Position", ylabel=quantity)
        legend_beside(axes)
