"""The model `series`, for measurements: a mixture of small linear models with heavy-tailed errors.

`banks` lists the models, `kalman` runs them, `blend` weighs them, and `periods` says which seasons to try.
Term by term, the periods are chosen from the past, at fixed lengths. A review chooses them from the whole
input, and so pays the bits that name them. Either way the code length is a true one.

Any number at all can come: the t-th has the chance 1 / t² of being coded by its difference from the last.
And numbers that have all been round, such as multiples of 50, are expected to stay so.
"""

import copy
import math
from itertools import accumulate
from typing import Annotated, NamedTuple, Self

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.errors import InputError
from algoprob.core.forecast import Forecast, log_literal_chance
from algoprob.core.number_predictor import NumberPredictor
from algoprob.core.options import option
from algoprob.core.predictor import Found, Scores
from algoprob.models.numbers.autoregression import LAGS, Autoregressions
from algoprob.models.numbers.banks import Bank, Shape
from algoprob.models.numbers.blend import Blend
from algoprob.models.numbers.periods import LONGEST_PERIOD as LONGEST_PERIOD
from algoprob.models.numbers.periods import LONGEST_SHORT, Periods, found_periods, period_bits
from algoprob.models.numbers.scales import LARGEST, unscaled

Period = Annotated[int, option("values in a season; 0 to find that, and 1 for none", 0, LONGEST_PERIOD)]

FIRST_LOOK = 8  # values. Each later look comes after half as many again, so all cost three times the last.
MOST_WAVES, SLOW_WAVES = LONGEST_SHORT // 2, 4  # of a season, and of a long one beside a short one
FOUND_PERIOD_COST = 0.5  # the part of a period's bits that its models start behind; weights are tempered too
NEIGHBOURS = 1  # on each side of the expected number, that a forecast lists


class _Before(NamedTuple):
    """What is known of the terms before one, beside what the models know."""

    length: int = 0
    last: int = 0
    grain: int = 0  # their greatest common divisor
    run: int = 0  # of the latest terms that left it as it was
    rises: bool = True  # whether each was larger than the last; floats could not tell large ones apart

    def after(self, term: int) -> "_Before":
        grain = math.gcd(self.grain, term) if abs(term) < LARGEST else 1
        run = self.run + 1 if grain == self.grain > 1 else 0
        return _Before(
            self.length + 1, term, grain, run, not self.length or (self.rises and term > self.last)
        )

    def grain_of(self, term: int) -> int:
        return self.grain if self.run and term % self.grain == 0 else 1

    def log_chance(self, term: int, chance: float) -> float:
        """From what the models gave the term, as one of the multiples of its grain."""
        escape, fine = 1 / (self.length + 1) ** 2, 1 / (self.run + 1) ** 2
        log_escape = math.log2(escape) + log_literal_chance(term - self.last)
        own = (1 - escape) * (1 - fine if self.grain_of(term) > 1 else fine) * chance
        return math.log2(own + 2.0**log_escape) if own and abs(term) < LARGEST else log_escape


class Series(NumberPredictor):
    """A `period` of 0 is unknown. `gaps` has, for each missing value, the number of values before it."""

    def __init__(self, period: Period = 0, gaps: tuple[int, ...] = ()) -> None:
        if min(gaps, default=1) < 1:
            raise InputError("a gap needs at least one value before it")
        self._given, self._gaps = period, np.sort(np.array(gaps, np.int64))
        self._values: list[float] = []  # with NaN in the gaps
        self._grains: list[float] = []  # of the values, as they were coded
        self._before, self._largest = _Before(), 0
        self._periods, self._look = Periods(period if 1 < period <= LONGEST_SHORT else 1), FIRST_LOOK
        self._blend: Blend | None = None  # made when it is first needed
        self._next: Forecast | None = None

    def restarted(self) -> Self:
        """One with the same options that has read nothing."""
        return type(self)(self._given, tuple(self._gaps.tolist()))

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._values, twin._grains = self._values.copy(), self._grains.copy()
        twin._blend = self._blend and self._blend.copy()
        return twin

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_next": None}  # a forecast holds a closure

    @property
    def period(self) -> int:
        """That which its forecasts follow; 1 for none."""
        period = self._models().period()
        return self._given if self._given and period > 1 else period

    @property
    def has_quantiles(self) -> bool:
        return self._count > 0 and self._largest < LARGEST

    @property
    def _count(self) -> int:
        return self._before.length

    def has_risen(self, fewest: int) -> bool:
        """Whether it has read at least so many numbers, each larger than the last."""
        return self._count >= fewest and self._before.rises

    def quantiles(self, chances: Floats) -> list[list[int]]:
        """Row h has the quantiles of the number h + 1 places ahead, at the `chances` in row h."""
        rows = self._models().quantiles(chances).tolist() if len(chances) else []
        return [list(map(round, row)) for row in rows]

    def forecast(self) -> Forecast:
        if self._next is None:
            self._next = self._forecast()
        return self._next

    def update(self, symbol: int) -> None:
        self.observe([symbol])

    def _forecast(self) -> Forecast:
        spread, weights = self._models().next()
        before = self._before
        grain = before.grain_of(0)
        guess = round(float(unscaled(spread.mean[0], spread.scale)[weights.argmax()]) / grain)
        listed = [grain * (guess + step) for step in range(-NEIGHBOURS, NEIGHBOURS + 1)]
        listed += [0] if spread.stops_at_zero else []
        listed += [before.last] if self._largest >= LARGEST else []  # the models have lost track

        def logs_of(numbers: list[int]) -> dict[int, float]:
            columns = (_floats(own)[:, np.newaxis] for own in (numbers, list(map(before.grain_of, numbers))))
            chances = (spread.chances(*columns) @ weights).tolist()
            return dict(zip(numbers, map(before.log_chance, numbers, chances), strict=True))

        known: dict[int, float] = {}

        def log_density(number: int) -> float:
            if number not in known:
                known.update(logs_of(listed if number in listed else [number]))
            return known[number]

        return Forecast(dict.fromkeys(listed, 0.0), 1.0, log_density)

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        terms, logs = symbols.tolist(), list[float]()
        while len(logs) < len(terms):
            logs += self._learn(terms[len(logs) : len(logs) + self._look - self._count])
            if self._count == self._look:
                self._choose(np.array(self._values))
        return Scores(np.exp2(logs), np.ones(len(logs)), None, np.array(logs))

    def _reviewed(self, symbols: Symbols) -> Found:
        if self._count or not len(symbols):
            log_mass = -self.code_length(symbols)
            self._choose(np.array(self._values))
            return Found(self, log_mass)
        terms = symbols.tolist()
        self._choose(self._in_time(terms), len(terms))
        return Found(self, math.fsum(self._learn(terms)) - self._periods.bits)

    def _choose(self, values: Floats, coming: int = 0) -> None:
        """Look for the periods of these values, and start the models afresh if those are new."""
        periods = found_periods(values, self._given)
        if periods.short > max(LONGEST_SHORT, len(values) - 1):  # no phase has come twice
            periods = periods._replace(short=1)
        if periods[:2] != self._periods[:2] or self._look <= LAGS < self._count + coming + 1:
            self._blend = None
        self._periods, self._next = periods, None
        while self._look <= self._count + coming:
            self._look += self._look // 2

    def _models(self) -> Blend:
        if self._blend is None:
            self._blend = Blend(_banks(self._periods, self._given, self._look > LAGS))
            self._blend.learn(np.array(self._values), np.array(self._grains))
        return self._blend

    def _learn(self, terms: list[int]) -> list[float]:
        """Take in the terms. Returns log2 of the chance that each had."""
        befores = list(accumulate(terms, _Before.after, initial=self._before))
        values, grains = self._in_time(terms), self._in_time(list(map(_Before.grain_of, befores, terms)))
        logs = list(map(_Before.log_chance, befores, terms, self._models().learn(values, grains).tolist()))
        self._values += values.tolist()
        self._grains += grains.tolist()
        self._before, self._next = befores[-1], None
        self._largest = max(self._largest, *map(abs, terms))
        return logs

    def _in_time(self, terms: list[int]) -> Floats:
        """The next terms, each followed by any gaps."""
        first, end = self._gaps.searchsorted([self._count, self._count + len(terms)], side="right")
        gaps: Counts = self._gaps[first:end] - self._count
        return np.insert(_floats(terms), gaps, np.nan) if len(gaps) else _floats(terms)


def _floats(terms: list[int]) -> Floats:
    return np.array([min(max(term, -LARGEST), LARGEST) for term in terms], float)


def _banks(periods: Periods, given: int, has_lags: bool) -> list[Bank]:
    short, long, _ = periods
    banks: list[Bank] = [Bank(Shape(), 0), *([Autoregressions()] if has_lags else [])]
    waves, bits = ((short, min(short // 2, MOST_WAVES)),) * (short > 1), 0.0
    if short > 1:
        bits = 0 if given else FOUND_PERIOD_COST * period_bits(short)
        banks.append(Bank(Shape(waves), bits))
    if short > LONGEST_SHORT:
        banks += [Bank(Shape(((short, SLOW_WAVES),)), 1), Bank(Shape(phases=short), 1)]
    if long > 1:
        bits += FOUND_PERIOD_COST * period_bits(long)
        slow = (long, SLOW_WAVES if short > 1 else MOST_WAVES)
        # Phases that hold whole short seasons need no waves, whose first errors would only blur them.
        banks += [Bank(Shape(waves if long % short else (), long), bits), Bank(Shape((*waves, slow)), bits)]
    return banks
