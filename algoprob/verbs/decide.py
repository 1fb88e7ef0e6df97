"""`decide`: act before each symbol so as to minimise the expected loss, and add up what it costs.

In partial prediction only some positions count. In delayed prediction the latest symbols are still unseen.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Unpack

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.errors import InputError, require_range, require_type, require_whole
from algoprob.core.predictor import Predictor
from algoprob.core.workers import Watcher
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.models.forecasts import forecasts, fresh_model
from algoprob.models.loss_files import LossLike, read_losses
from algoprob.models.losses import Decision, LossMatrix
from algoprob.models.registry import ModelLike, model_name
from algoprob.sequences import Sequence, SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike

MOST_ACTIONS_MADE = 1024  # one for each symbol, where no matrix is given


@dataclass(frozen=True)
class Decisions:
    """The figures are what the model gives within its budgets."""

    loss: float  # over the positions that count
    counted: int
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


class Play(NamedTuple):
    actions: Symbols
    losses: Floats
    chances: Floats  # of the symbols that came
    next: Decision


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
    """With no `loss`, an action is a guess at the symbol, and a wrong guess costs 1.

    Only `every` m-th position counts, or only these `positions`, from 1.
    """
    data = read_sequence(sequence, alphabet=alphabet)
    matrix = _guesses(data.alphabet) if loss is None else read_losses(loss, data.alphabet)
    places = counted_places(len(data), every, positions)
    search = Search.of(machine, **searching)
    watcher, search = search.workers.watcher, search.watched_by(None)
    played = play(fresh_model(model, len(data.alphabet), search), data, matrix, places, delay, watcher)
    came = data.symbols[places]
    fixed = int(matrix.best(np.bincount(came, minlength=len(data.alphabet))))
    fixed_losses = matrix.losses[fixed, came]
    return Decisions(
        float(played.losses.sum()),
        len(places),
        tally(matrix, played.actions),
        matrix.actions[fixed],
        float(fixed_losses.sum()),
        played.next,
        model_name(model),
        delay,
        places + 1,
        played.actions,
        played.losses,
        fixed_losses,
        data.alphabet,
        data.reading + matrix.reading,
    )


def play(
    predictor: Predictor,
    data: Sequence,
    matrix: LossMatrix,
    places: Counts,
    delay: int,
    watcher: Watcher | None,
) -> Play:
    """Act at each of the `places`, and once more after the last symbol."""
    wanted, came = np.append(places, len(data)), np.append(data.symbols[places], 0)
    actions, chances, start = np.empty(len(wanted), np.int32), np.empty(len(wanted)), 0
    for rows in forecasts(predictor, data.symbols, wanted, delay, watcher):
        span = slice(start, start := start + len(rows))
        actions[span], chances[span] = matrix.best(rows), rows[np.arange(len(rows)), came[span]]
    return Play(actions[:-1], matrix.losses[actions, came][:-1], chances[:-1], matrix.decide(rows[-1]))


def counted_places(length: int, every: int, positions: Iterable[int] | None) -> Counts:
    require_whole("every", every, 1, 1 << 31)
    if positions is None:
        return np.arange(every - 1, length, every)
    if every != 1:
        raise InputError("give every or positions, not both")
    require_type("positions", positions, Iterable, "a list of whole numbers")
    given = np.array(list(positions))
    if given.size and (given.dtype.kind not in "iu" or given.min() < 1 or given.max() > length):
        raise InputError(f"positions must be whole numbers between 1 and {length:,}")
    return np.unique(given).astype(np.int64) - 1


def tally(matrix: LossMatrix, actions: Symbols) -> dict[str, int]:
    counts = np.bincount(actions, minlength=len(matrix.actions))
    return dict(zip(matrix.actions, counts.tolist(), strict=True))


def _guesses(alphabet: tuple[str, ...]) -> LossMatrix:
    require_range("without a loss matrix, the alphabet size", len(alphabet), 2, MOST_ACTIONS_MADE)
    return LossMatrix(alphabet, 1 - np.eye(len(alphabet)))
