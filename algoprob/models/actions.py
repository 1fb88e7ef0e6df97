"""Acting before each symbol of a sequence, for `decide` and `bet`."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.errors import InputError, require_type, require_whole
from algoprob.core.predictor import Predictor
from algoprob.core.workers import Watcher
from algoprob.models.forecasts import forecasts, guesses
from algoprob.models.losses import MOST_SHOWN_ACTIONS, Decision, LossMatrix
from algoprob.sequences.numerals import name_of

MOST_ACTIONS_MADE = 1024  # one for each symbol, where no matrix is given; their matrix then takes 8 MB
PASS = "pass"


class Play(NamedTuple):
    """The arrays have a value for each position that counts."""

    names: tuple[str, ...]  # of the actions
    actions: Symbols  # places among `names`
    losses: Floats
    bits: Floats  # that the symbol which came cost the model
    next: Decision  # for the symbol after the last

    def taken(self) -> dict[str, int]:
        counts = np.bincount(self.actions, minlength=len(self.names))
        return dict(zip(self.names, counts.tolist(), strict=True))


def counted_places(length: int, every: int, positions: Iterable[int] | None) -> Counts:
    """The positions that count, from 0."""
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


def play(
    predictor: Predictor,
    symbols: Symbols,
    matrix: LossMatrix,
    places: Counts,
    delay: int,
    watcher: Watcher | None,
) -> Play:
    """Take the action of least expected loss at each of the `places`, and once more after the last symbol."""
    wanted, came = np.append(places, len(symbols)), np.append(symbols[places], 0)
    actions, chances, start = np.empty(len(wanted), np.int32), np.empty(len(wanted)), 0
    for rows in forecasts(predictor, symbols, wanted, delay, watcher):
        span = slice(start, start := start + len(rows))
        actions[span], chances[span] = matrix.best(rows), rows[np.arange(len(rows)), came[span]]
    with np.errstate(divide="ignore"):
        bits = -np.log2(chances[:-1])
    return Play(
        matrix.actions, actions[:-1], matrix.losses[actions, came][:-1], bits, matrix.decide(rows[-1])
    )


def play_numbers(
    predictor: Predictor, terms: Symbols, odds: float | None, places: Counts, watcher: Watcher | None
) -> Play:
    """Guess each number, at a loss of 1 if wrong. With `odds`, stake 1 on the guess where that pays, or pass.

    No matrix has a row for every whole number. But all have the same odds, so the likeliest is the best.
    """
    made = guesses(predictor, terms, watcher)
    prize, verb = (1.0, "") if odds is None else (odds, "bet on ")
    passing = {} if odds is None else {PASS: 0.0}
    numbering = dict.fromkeys(passing, 0)
    actions, losses = np.zeros(len(places), np.int32), np.zeros(len(places))
    for row, place in enumerate(places.tolist()):
        guess = made[place]
        if odds is None or guess.chance * odds > 1:
            actions[row] = numbering.setdefault(verb + name_of(guess.number), len(numbering))
            losses[row] = 1 - prize * (guess.number == terms[place])
    ranked = list(predictor.forecast().ranked().items())[:MOST_SHOWN_ACTIONS]
    expected = passing | {verb + name_of(number): 1 - prize * chance for number, chance in ranked}
    bits = np.array([made[place].bits for place in places], float)
    return Play(
        tuple(numbering), actions, losses, bits, Decision(min(expected, key=expected.__getitem__), expected)
    )


def shown_tally(taken: dict[str, int]) -> str:
    """The commonest actions, as reports print them."""
    commonest = sorted(taken.items(), key=lambda pair: -pair[1])[:MOST_SHOWN_ACTIONS]
    return ", ".join(f"{action} × {count:,}" for action, count in commonest if count)
