"""`bet`: a game of chance in which a stake of 1 on symbol a returns odds(a) if a comes, and else nothing.

The flat bettor stakes 1 on the symbol of greatest expected profit, or passes if none has any.
The proportional bettor spreads all of its wealth by the model's probabilities, and so multiplies it by
Π_t odds(x_t) ξ(x_t | x_<t): a bit saved in code length doubles it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.core.errors import InputError, require_range
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.models.forecasts import fresh_model
from algoprob.models.loss_files import by_symbol
from algoprob.models.losses import LossMatrix
from algoprob.models.registry import ModelLike, model_name
from algoprob.sequences import SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.tokens import listed
from algoprob.verbs.decide import MOST_ACTIONS_MADE, counted_places, play, tally

Odds = float | Iterable[float] | Mapping[Any, float]
LONGEST_ODDS = 1e12


@dataclass(frozen=True)
class Bets:
    """The figures are what the model gives within its budgets."""

    profit: float  # of the flat bettor, in stakes
    ahead_from: int | None  # the position from which that profit stays above 0
    taken: dict[str, int]
    doublings: float | None  # of the proportional bettor's wealth; None if it lost all
    next: str
    expected_profits: dict[str, float]  # of each next action
    odds: dict[str, float]
    model: str
    positions: Counts = field(repr=False)  # from 1
    profits: Floats = field(repr=False)  # at those positions
    growth: Floats = field(repr=False)  # doublings at those positions
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)


def bet(
    sequence: SequenceLike,
    odds: Odds | None = None,
    model: ModelLike = "universal",
    *,
    delay: int = 0,
    every: int = 1,
    positions: Iterable[int] | None = None,
    alphabet: AlphabetLike | None = None,
    machine: MachineLike = "default",
    **searching: Unpack[SearchOptions],
) -> Bets:
    """`odds` include the stake: one number, or one for each symbol. The default is fair for uniform noise."""
    data = read_sequence(sequence, alphabet=alphabet)
    size = len(data.alphabet)
    require_range("for betting, the alphabet size", size, 2, MOST_ACTIONS_MADE)
    returns = _returns(size if odds is None else odds, data.alphabet)
    actions = ["pass", *(f"bet on {symbol}" for symbol in data.alphabet)]
    game = LossMatrix(actions, np.vstack([np.zeros(size), 1 - np.diag(returns)]))
    places = counted_places(len(data), every, positions)
    search = Search.of(machine, **searching)
    watcher, search = search.workers.watcher, search.watched_by(None)
    played = play(fresh_model(model, size, search), data, game, places, delay, watcher)

    profits = 0.0 - played.losses
    behind = np.flatnonzero(np.append(0, profits.cumsum()) <= 1e-9)[-1]
    with np.errstate(divide="ignore"):
        growth = np.log2(returns[data.symbols[places]] * played.chances)
    return Bets(
        float(profits.sum()),
        int(places[behind]) + 1 if behind < len(places) else None,
        tally(game, played.actions),
        float(growth.sum()) if played.chances.all() else None,
        played.next.action,
        {action: 0.0 - loss for action, loss in played.next.expected_losses.items()},
        dict(zip(data.alphabet, returns.tolist(), strict=True)),
        model_name(model),
        places + 1,
        profits,
        growth,
        data.alphabet,
        data.reading,
    )


def _returns(odds: Odds, alphabet: tuple[str, ...]) -> Floats:
    given = by_symbol(odds, alphabet) if isinstance(odds, Mapping) else odds
    try:
        returns = np.broadcast_to(np.asarray(given, dtype=np.float64), len(alphabet))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"odds are one number, or one for each of {listed(alphabet)}") from None
    if not ((returns >= 1) & (returns <= LONGEST_ODDS)).all():
        raise InputError(f"odds include the stake, so each lies between 1 and {LONGEST_ODDS:g}; evens is 2")
    return returns
