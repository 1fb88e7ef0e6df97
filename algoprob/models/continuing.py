"""Continuations: each symbol is the likeliest after those before it. They use their predictor up.

That is not always the likeliest continuation as a whole. Under statistics, a long one is next to impossible,
while a program with a small share prints its own with certainty. `likelier` mends that, where the first is a
guess anyway.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import cycle, islice

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.choosing import TIE, likeliest
from algoprob.core.predictor import Predictor
from algoprob.core.program import Explanation
from algoprob.models.novelty import Novelty
from algoprob.sequences.numerals import Terms

NEW_SYMBOL = "a new symbol is likeliest, and the model cannot follow it"
COMPARED = 16  # symbols of a continuation that programs are held against; a choice, not tuned
MOST_WEIGHED = 3  # programs' continuations; likewise

# A leap needs a copy of the model, so only a long continuation takes any. These are choices, not tuned.
FIRST_LEAP, LEAP_GROWTH = 256, 3
LEAP_CELLS = 1 << 21  # of its table
LARGEST_COPY = 1 << 29  # bytes; a larger model takes no leaps


@dataclass
class Continued:
    symbols: list[int] = field(default_factory=Terms)  # a new one has the place after the alphabet's last
    chances: list[float] = field(default_factory=list)  # of each, given those before it
    forecasts: list[Callable[[int], float]] = field(default_factory=list)  # before each of the first
    obstacle: str = ""  # to going on

    def add(self, symbol: int, chance: float, forecast: Callable[[int], float]) -> None:
        self.symbols.append(symbol)
        self.chances.append(chance)
        if len(self.forecasts) < COMPARED:
            self.forecasts.append(forecast)


def likely_length(chances: list[float]) -> int:
    """How many symbols of a continuation are together likelier than not. The rest are a guess."""
    return int((np.cumprod(chances) > 1 / 2 + TIE).sum())


def continued_symbols(
    predictor: Predictor, weights: Floats, length: int, novelty: Novelty, ahead: int
) -> Continued:
    """Up to `ahead` symbols after `length` of them. `weights` are those of the first."""
    made, predictor, leap_at = Continued(), predictor.narrowed(copy=False), FIRST_LEAP
    if predictor._bytes_for(length) > LARGEST_COPY:
        leap_at = ahead
    while True:
        total, new = float(weights.sum()), novelty.chance(length + len(made.symbols))
        if obstacle := predictor.outlook().obstacle or (
            "" if total else "the model offers no further symbol"
        ):
            return replace(made, obstacle=obstacle)
        chances = weights * ((1 - new) / total)
        place = int(likeliest(chances))
        if new > chances[place]:
            made.add(len(chances), new, chances.item)
            return replace(made, obstacle=NEW_SYMBOL)
        made.add(place, chances.item(place), chances.item)
        if len(made.symbols) == ahead:
            return made
        predictor.update(place)
        if (count := len(made.symbols)) >= leap_at and not novelty.arrivals(length + count):
            most = min(LEAP_GROWTH * count, LEAP_CELLS // len(chances), ahead - count - 1)
            predictor = _leap(predictor, made, most)
            for leapt in range(count, len(made.chances)):
                made.chances[leapt] *= 1 - novelty.chance(length + leapt)
            leap_at = 0 if len(made.symbols) == count + most else count + max(count // 4, FIRST_LEAP)
        weights = np.asarray(predictor.conditional(), dtype=float)


def likelier(made: Continued, before: Predictor, programs: Iterable[Explanation]) -> Continued:
    """The same as far as it is likelier than not, and at least at first; then as a program goes on, if that
    is likelier as a whole. `before` is the predictor as it was before `made`, with no new symbol to come.
    """
    kept, count = max(likely_length(made.chances), 1), len(made.symbols)
    others = dict.fromkeys(tuple(own.following(count)) for own in programs) if kept < count else {}
    agreeing = [own for own in map(list, others) if len(own) == count and own[:kept] == made.symbols[:kept]]
    for symbols in [own for own in agreeing if own != made.symbols][:MOST_WEIGHED]:
        seen, total, table, _ = before.copy().observe(symbols, table=True)
        assert table is not None
        if total.all() and math.prod(chances := (seen / total).tolist()) > math.prod(made.chances):
            forecasts = [row.item for row in (table / total[:, np.newaxis])[:COMPARED]]
            made = Continued(Terms(symbols), chances, forecasts)
    return made


def _leap(predictor: Predictor, made: Continued, most: int) -> Predictor:
    """Guess up to `most` symbols, check them in one block, and add those that stepping would have given."""
    if most < FIRST_LEAP or not (guess := _repeated(made.symbols, most) or _printed(predictor, most)):
        return predictor
    scout = predictor.copy()
    seen, total, table, _ = scout.observe(guess, table=True)
    assert table is not None
    is_right = (likeliest(table) == guess) & (total > 1 / 2)  # with less, most programs have stopped
    count = len(guess) if is_right.all() else int(is_right.argmin())
    made.symbols += guess[:count]
    made.chances += (seen[:count] / total[:count]).tolist()
    if count == len(guess):
        return scout
    predictor.observe(guess[:count])
    return predictor


def _repeated(symbols: list[int], count: int) -> list[int]:
    """What follows if they have fallen into a cycle, as a greedy continuation soon does under statistics."""
    text, half = "".join(map(chr, symbols)), len(symbols) // 2
    before = text.rfind(text[half:], 0, -1)
    return [] if before < 0 else list(islice(cycle(symbols[before - half :]), count))


def _printed(predictor: Predictor, count: int) -> list[int]:
    best = predictor.explanation()
    return best.following(count) if best else []


def continued_numbers(predictor: Predictor, ahead: int, chosen: list[int] | None = None) -> Continued:
    """Up to `ahead` numbers: the likeliest, or else those that were `chosen` in another way."""
    made, predictor = Continued(), predictor.narrowed(copy=False)
    for place in range(ahead):
        if made.symbols:
            predictor.update(made.symbols[-1])
        forecast = predictor.forecast()
        if chosen is None:
            lacking = "" if forecast.total else "the model offers no further number"
            if obstacle := predictor.outlook().obstacle or lacking:
                made.obstacle = obstacle
                break
        # These are floats, since a forecast may read a model that is about to change.
        chances = defaultdict(float, forecast.ranked())
        term = next(iter(chances)) if chosen is None else chosen[place]
        if term not in chances and forecast.total:
            chances[term] = forecast.probability(term) / forecast.total
        made.add(term, chances[term], chances.__getitem__)
        if chosen is not None and likely_length(made.chances) <= place:
            # No program is held against a guess, so the rest need no forecasts, and one block is far quicker.
            made.symbols += chosen[place + 1 :]
            made.chances += np.exp2(-predictor.observe(chosen[place:]).losses()[1:]).tolist()
            break
    return made
