"""A distribution over all whole numbers, which no array can hold."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from algoprob.core.codes import delta, natural
from algoprob.core.errors import InputError

SUM_TOLERANCE = 1e-9  # chances that add up to 1 may pass it by this much
TIE_PLACES = 10  # logarithms that agree to so many places differ only by rounding error


def log_literal_chance(number: int) -> float:
    """Elias's delta code of 0, 1, -1, 2, … is complete, so the chances 2^-length add up to 1."""
    return -len(delta(natural(number)))


def listing_bits(numbers: Iterable[int]) -> float:
    """What it takes to write them out in that code."""
    return -math.fsum(map(log_literal_chance, numbers))


class Forecast:
    """Chances for single numbers, and a further chance that is spread over all numbers.

    It holds until its predictor takes in another number.

    Parameters
    ----------
    chances
        Of the numbers that are expected. A guess is always one of these; list one at 0 to have it considered.
    spread
        The chance that is shared among all numbers, those in `chances` too.
    log_density
        log2 of each number's part of `spread`. By default a number of k binary digits gets about 2^-k / k².

    Examples
    --------
    >>> forecast = Forecast({13: 0.75}, spread=0.25)
    >>> forecast.likeliest(), forecast.probability(0)
    (13, 0.125)
    """

    def __init__(
        self,
        chances: Mapping[int, float],
        spread: float = 0.0,
        log_density: Callable[[int], float] = log_literal_chance,
    ) -> None:
        self.chances, self.spread, self._log_density = chances, spread, log_density
        self.total = math.fsum(chances.values()) + spread
        if not (min(chances.values(), default=0) >= 0 and spread >= 0 and self.total <= 1 + SUM_TOLERANCE):
            raise InputError("a forecast's chances must be 0 or more, and add up to at most 1")

    def log_probability(self, number: int) -> float:
        """log2 of `probability`, which for a number of 400 digits is too small for a float."""
        log_spread = math.log2(self.spread) + self._log_density(number) if self.spread else -math.inf
        own = self.chances.get(number)
        return math.log2(own + 2.0**log_spread) if own else log_spread

    def probability(self, number: int) -> float:
        """ν(number | the terms so far), not normalised."""
        return float(2.0 ** self.log_probability(number))

    def ranked(self) -> dict[int, float]:
        """The normalised probability of each expected number, likeliest first. Ties go to the least."""
        logs = {int(number): self.log_probability(int(number)) for number in self.chances or [0]}
        order = sorted(logs, key=lambda number: (-round(logs[number], TIE_PLACES), number))
        return {number: 2.0 ** logs[number] / (self.total or 1) for number in order}

    def likeliest(self) -> int:
        """The likeliest of the expected numbers, or 0 if there is none."""
        return next(iter(self.ranked()))


class MixedForecast(Forecast):
    """Σ_ν share_ν ν(a | x). The shares are logarithms, since the least may alone allow a number."""

    def __init__(self, members: Sequence[tuple[float, Forecast]]) -> None:
        self._members = members
        chances: dict[int, float] = {}
        for log_share, member in members:
            for number, chance in member.chances.items():
                chances[number] = chances.get(number, 0.0) + 2.0**log_share * chance
        super().__init__(chances, math.fsum(2.0**log_share * own.spread for log_share, own in members))

    def log_probability(self, number: int) -> float:
        logs = [log_share + member.log_probability(number) for log_share, member in self._members]
        return float(np.logaddexp2.reduce(logs, initial=-math.inf))
