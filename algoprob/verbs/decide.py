"""`decide`: act before each symbol so as to minimise the expected loss, and add up what it costs.

In partial prediction only some positions count. In delayed prediction the latest symbols are still unseen.
"""

from collections.abc import Iterable
from dataclasses import field
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.errors import require_range
from algoprob.core.figure import Figure
from algoprob.core.report import Report, model_caveat, printable, read_field
from algoprob.core.result import Panel, Plotted, Tabular
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.models.actions import MOST_ACTIONS_MADE, counted_places, play, play_numbers, shown_tally
from algoprob.models.loss_files import LossLike, read_losses
from algoprob.models.losses import Decision, LossMatrix
from algoprob.models.registry import ModelLike, model_name
from algoprob.models.scoring import scored_input
from algoprob.sequences import SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Decisions(Tabular, Plotted):
    """What `decide` returns. It has a row for each position that counts.

    Examples
    --------
    >>> decide("0001", model="kt").losses.tolist()
    [0.0, 0.0, 0.0, 1.0]
    """

    loss: float  # over the positions that count
    counted: int
    hit_rate: float | None  # the share of right guesses; None with a loss matrix
    chance_rate: float | None  # that of a blind guess; None also if any number may come
    taken: dict[str, int]  # how often each action was
    best_fixed_action: str  # in hindsight
    best_fixed_loss: float
    next: Decision  # for the symbol after the last
    model: str
    delay: int
    positions: Counts = field(repr=False)  # that count, from 1
    actions: Symbols = field(repr=False)  # at those positions, as places among the keys of `taken`
    losses: Floats = field(repr=False)
    fixed_losses: Floats = field(repr=False)  # of the best fixed action
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)

    @property
    def figures(self) -> dict[str, Figure]:
        names = "loss", "best_fixed_loss", "hit_rate", "chance_rate"
        return {name: Figure.exact(value) for name in names if (value := getattr(self, name)) is not None}

    def report(self) -> Report:
        return [
            [
                read_field(self.reading, self.alphabet),
                ("Loss", f"{self.loss:z,.10g} at {self.counted:,} positions"),
                ("Hit rate", self._hit_line()),
                ("Actions", shown_tally(self.taken)),
                ("Best fixed", f"{self.best_fixed_action}, with loss {self.best_fixed_loss:z,.10g}"),
                ("Next", self.next.lines()),
                model_caveat(self.model),
            ]
        ]

    def _hit_line(self) -> str:
        if self.hit_rate is None:
            return ""
        chance = "" if self.chance_rate is None else f"{self.chance_rate:.1%} by chance and "
        fixed = 1 - self.best_fixed_loss / self.counted
        return f"{self.hit_rate:.1%}, against {chance}{fixed:.1%} for the best fixed guess"

    def columns(self) -> dict[str, Any]:
        return {
            "position": self.positions,
            "action": np.array(list(self.taken), object)[self.actions],
            "loss": self.losses,
            "best_fixed_loss": self.fixed_losses,
        }

    def plot_panels(self) -> list[Panel]:
        return [self._draw_losses]

    def _draw_losses(self, axes: "Axes") -> None:
        axes.plot(self.positions, self.losses.cumsum(), label=printable(f"acting on {self.model}"))
        fixed = printable(f"always {self.best_fixed_action}, the best fixed action")
        axes.plot(self.positions, self.fixed_losses.cumsum(), "--", label=fixed)
        axes.set_title(printable(self.reading), wrap=True)
        axes.set(xlabel="Position", ylabel="Cumulative loss")
        axes.legend()


def decide(
    sequence: SequenceLike,
    loss: LossLike | None = None,
    model: ModelLike = "universal",
    *,
    delay: int = 0,
    every: int = 1,
    positions: Iterable[int] | None = None,
    alphabet: AlphabetLike | None = None,
    machine: MachineLike = "default",
    **searching: Unpack[SearchOptions],
) -> Decisions:
    """Act before each symbol so as to minimise the expected loss, and add up what it costs.

    Parameters
    ----------
    sequence
        Anything that `read_sequence` takes. With whole numbers any number may come, if the model can predict
        those, unless they are a few values that recur.
    loss
        A file, a `LossMatrix`, or {action: {symbol: loss}}. By default an action is a guess, and a wrong
        one costs 1.
    model
        A name with options, or a `Predictor`.
    delay
        How many of the latest symbols are still unseen. With a delay, numbers are taken as symbols.
    every, positions
        Only every m-th position counts, or only these, from 1. The model still learns from all.
    alphabet
        The symbols in order; by default, those that occur.
    machine, **searching
        What models that search use: a `search`, or the keywords of `Search.of`.

    Examples
    --------
    >>> result = decide("1111", model="kt")
    >>> result.loss, result.next.action
    (1.0, '1')
    """
    read = read_sequence(sequence, alphabet=alphabet)
    places = counted_places(len(read), every, positions)
    search = Search.of(machine, **searching)
    watcher, search = search.workers.watcher, search.watched_by(None)
    data = scored_input(
        read, [model], search, "a loss matrix" if loss is not None else "a delay" if delay else ""
    )
    came, reading = read.symbols[places], data.reading
    counts = np.bincount(came, minlength=len(read.alphabet))
    if data.over_numbers:
        played = play_numbers(data.fresh(model, search), data.symbols, None, places, watcher)
        fixed_action, fixed_losses = read.alphabet[counts.argmax()], (came != counts.argmax()).astype(float)
    else:
        matrix = _guesses(data.alphabet) if loss is None else read_losses(loss, data.alphabet)
        played = play(data.fresh(model, search), data.symbols, matrix, places, delay, watcher)
        fixed = int(matrix.best(counts))
        fixed_action, fixed_losses = matrix.actions[fixed], matrix.losses[fixed, came]
        reading += matrix.reading
    guessed = loss is None and len(places) > 0
    return Decisions(
        loss=float(played.losses.sum()),
        counted=len(places),
        hit_rate=float((played.losses == 0).mean()) if guessed else None,
        chance_rate=1 / len(data.alphabet) if guessed and not data.over_numbers else None,
        taken=played.taken(),
        best_fixed_action=fixed_action,
        best_fixed_loss=float(fixed_losses.sum()),
        next=played.next,
        model=model_name(model),
        delay=delay,
        positions=places + 1,
        actions=played.actions,
        losses=played.losses,
        fixed_losses=fixed_losses,
        alphabet=data.alphabet,
        reading=reading,
    )


def _guesses(alphabet: tuple[str, ...]) -> LossMatrix:
    require_range("without a loss matrix, the alphabet size", len(alphabet), 2, MOST_ACTIONS_MADE)
    return LossMatrix(alphabet, 1 - np.eye(len(alphabet)))
