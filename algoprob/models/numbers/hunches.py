"""`statistics`, corrected by what the next term tends to be in sequences that no formula was found for.

    ν(a | x) ∝ statistics(a | x) · (1 + 2^w),   w = the sum of the weights of a's cues, or -∞ with none

Beside 2^w, a number that `statistics` finds very unlikely counts as 2^-DEAREST.
The weights in hunches.toml are fitted by benchmarks/hunches.py.
"""

import copy
import functools
import math
import tomllib
from importlib.resources import files
from typing import Self

from algoprob.core.forecast import Forecast
from algoprob.core.number_predictor import NumberPredictor
from algoprob.models.numbers.cues import cues_of
from algoprob.models.numbers.statistics import NumberStatistics

LENGTHS = range(6, 81)  # of the input; those that the weights were fitted on
DEAREST = 16  # bits; a number with cues starts from at least 2^-16, however large it is


@functools.cache
def _weights() -> dict[str, float]:
    return dict(tomllib.loads(files(__package__).joinpath("hunches.toml").read_text("utf-8"))["weights"])


def candidates(statistics: NumberStatistics, terms: list[int]) -> dict[int, tuple[float, list[str]]]:
    """Numbers that may come next, each with log2 of its chance before any weight, and its cues."""
    found = {}
    for number, cues in cues_of(terms).items():
        log = max(statistics.log_probability(number), -DEAREST)
        found[number] = log, [*cues, f"bits {int(-log)}"]
    return found


class Hunches(NumberPredictor):
    """It goes on from `statistics` that have read these terms, and corrects them for the next term alone.

    Later terms would take that one's cues for facts, though it is a guess.
    """

    def __init__(self, statistics: NumberStatistics, terms: list[int]) -> None:
        self._statistics, self._terms = statistics, terms

    def forecast(self) -> Forecast:
        """The candidates share the chance with `statistics` as a whole, whose odds are 1."""
        plain = self._statistics.forecast()
        if len(self._terms) not in LENGTHS:
            return plain
        total = 1 + math.fsum(self._odds.values())
        chances = dict.fromkeys(plain.chances, 0.0)  # its own guesses stay in the running
        chances |= {number: own / total for number, own in self._odds.items()}
        return Forecast(chances, 1 / total, self._statistics.log_probability)

    def update(self, symbol: int) -> None:
        self._statistics.update(symbol)
        self._terms = []

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._statistics = self._statistics.copy()
        return twin

    @functools.cached_property
    def _odds(self) -> dict[int, float]:
        weights = _weights()
        return {
            number: 2.0 ** (log + sum(weights.get(cue, 0) for cue in cues))
            for number, (log, cues) in candidates(self._statistics, self._terms).items()
        }
