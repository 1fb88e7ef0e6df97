"""`bet`: a game of chance in which a stake of 1 on symbol a returns odds(a) if a comes, and else nothing.

The flat bettor stakes 1 on the symbol of greatest expected profit, or passes if none has any.
The proportional bettor spreads all of its wealth by the model's probabilities, and so multiplies it by
Π_t odds(x_t) ξ(x_t | x_<t): a bit saved in code length doubles it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import field
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.core.errors import InputError, require_range
from algoprob.core.figure import Figure
from algoprob.core.report import Report, model_caveat, printable, read_field
from algoprob.core.result import Panel, Plotted, Tabular
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.models.actions import MOST_ACTIONS_MADE, PASS, counted_places, play, play_numbers, shown_tally
from algoprob.models.loss_files import by_symbol
from algoprob.models.losses import MOST_SHOWN_ACTIONS, LossMatrix
from algoprob.models.registry import ModelLike, model_name
from algoprob.models.scoring import scored_input
from algoprob.sequences import SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.tokens import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Odds = float | Iterable[float] | Mapping[Any, float]

LONGEST_ODDS = 1e12  # at longer odds, a stake would be lost in the rounding of a prize
EVEN = 1e-9  # a running profit up to this is 0 but for rounding error
ANY_NUMBER = "any number"


class Bets(Tabular, Plotted):
    """What `bet` returns. It has a row for each position that counts.

    Examples
    --------
    >>> bet("111", 2, "bernoulli:p=1").profits.tolist()
    [1.0, 1.0, 1.0]
    """

    profit: float  # of the flat bettor, in stakes
    ahead_from: int | None  # the position from which that profit stays above 0
    taken: dict[str, int]
    doublings: float | None  # of the proportional bettor's wealth; None if it lost all
    next: str
    expected_profits: dict[str, float]  # of each next action
    odds: dict[str, float]  # by symbol, or for `any number`
    model: str
    positions: Counts = field(repr=False)  # from 1
    profits: Floats = field(repr=False)  # at those positions
    growth: Floats = field(repr=False)  # doublings at those positions
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)

    @property
    def figures(self) -> dict[str, Figure]:
        return {"profit": Figure.exact(self.profit), "doublings": Figure.of(self.doublings, "exact")}

    def report(self) -> Report:
        odds = [f"{symbol}={own:g}" for symbol, own in self.odds.items()]
        ahead = "" if self.ahead_from is None else f", ahead from position {self.ahead_from:,} on"
        wealth = "all lost" if self.doublings is None else f"multiplied by 2^{self.doublings:z,.2f}"
        return [
            [
                read_field(self.reading, self.alphabet),
                ("Odds", ", ".join(odds[:MOST_SHOWN_ACTIONS])),
                ("Flat stakes", [f"profit {self.profit:z,.10g}{ahead}", shown_tally(self.taken)]),
                ("Proportional", f"wealth {wealth}"),
                ("Next", f"{self.next}, with expected profit {self.expected_profits[self.next]:z,.4g}"),
                model_caveat(self.model),
            ]
        ]

    def columns(self) -> dict[str, Any]:
        return {"position": self.positions, "profit": self.profits, "doublings": self.growth}

    def plot_panels(self) -> list[Panel]:
        return [
            partial(self._draw_sum, "Flat", self.profits, "Cumulative profit, stakes"),
            partial(self._draw_sum, "Proportional", self.growth, "log2 of wealth, doublings"),
        ]

    def _draw_sum(self, bettor: str, steps: Floats, quantity: str, axes: "Axes") -> None:
        axes.plot(self.positions, steps.cumsum())
        axes.axhline(0, color="k", lw=0.8)
        axes.set_title(printable(f"{bettor} stakes, with {self.model} on {self.reading}"), wrap=True)
        axes.set(xlabel="Position", ylabel=quantity)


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
    """Bet on each symbol at fixed odds, with flat stakes and with proportional ones.

    Parameters
    ----------
    sequence
        Anything that `read_sequence` takes. With whole numbers any number may come, if the model can predict
        those, unless they are a few values that recur.
    odds
        What a stake of 1 returns: one number, or one for each symbol. The default is fair for uniform noise.
        No odds are fair for all whole numbers, so those have no default.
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
    >>> bet("1111", model="kt").profit
    3.0
    """
    read = read_sequence(sequence, alphabet=alphabet)
    places = counted_places(len(read), every, positions)
    search = Search.of(machine, **searching)
    watcher, search = search.workers.watcher, search.watched_by(None)
    by_symbols = isinstance(odds, Mapping) or np.array(odds, object).size > 1
    data = scored_input(read, [model], search, "a list of odds" if by_symbols else "a delay" if delay else "")
    names = data.alphabet or (ANY_NUMBER,)
    if data.over_numbers:
        if odds is None:
            raise InputError(
                "no odds are fair for all whole numbers: give --odds, such as 10 for any one number, "
                "or list the numbers that can come in --alphabet"
            )
        returns = _returns(odds, names)
        played = play_numbers(data.fresh(model, search), data.symbols, float(returns[0]), places, watcher)
        growth = np.log2(returns[0]) - played.bits
    else:
        require_range("for betting, the alphabet size", len(names), 2, MOST_ACTIONS_MADE)
        returns = _returns(len(names) if odds is None else odds, names)
        actions = [PASS, *(f"bet on {symbol}" for symbol in names)]
        game = LossMatrix(actions, np.vstack([np.zeros(len(names)), 1 - np.diag(returns)]))
        played = play(data.fresh(model, search), data.symbols, game, places, delay, watcher)
        growth = np.log2(returns[data.symbols[places]]) - played.bits

    profits = 0.0 - played.losses
    last_behind = np.flatnonzero(np.append(0, profits.cumsum()) <= EVEN)[-1]  # as a count of bets
    return Bets(
        profit=float(profits.sum()),
        ahead_from=int(places[last_behind]) + 1 if last_behind < len(places) else None,
        taken=played.taken(),
        doublings=float(growth.sum()) if np.isfinite(growth).all() else None,
        next=played.next.action,
        expected_profits={action: 0.0 - loss for action, loss in played.next.expected_losses.items()},
        odds=dict(zip(names, returns.tolist(), strict=True)),
        model=model_name(model),
        positions=places + 1,
        profits=profits,
        growth=growth,
        alphabet=data.alphabet,
        reading=data.reading,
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
