"""A measure on sequences of whole numbers that knows no formulas, only how large the surprises have been.

Each of seven simple guesses codes the next term by its error. They are mixed by Bayes's rule, with a small
chance at each term of switching to another.
"""

import copy
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.forecast import Forecast
from algoprob.core.number_predictor import NumberPredictor

GuessRule = Callable[[Sequence[int]], int]

# Each takes the last four terms, with zeros before the start: zero, the last term, the one before it, the
# same difference again, the same ratio again, the same second difference, and the same difference two apart.
GUESSES: tuple[GuessRule, ...] = (
    lambda last: 0,
    lambda last: last[-1],
    lambda last: last[-2],
    lambda last: 2 * last[-1] - last[-2],
    lambda last: last[-1] ** 2 // last[-2] if abs(last[-1]) >= abs(last[-2]) > 0 else last[-1],
    lambda last: 3 * last[-1] - 3 * last[-2] + last[-3],
    lambda last: 2 * last[-2] - last[-4],
)
SWITCH = 1 / 32  # the chance at each term of starting over with another guess; a choice, not tuned
NEW_ERRORS = 2  # a size's errors that have not come yet weigh as much as this many that have; likewise


class _Errors:
    """P(error) = P(its size) P(error | size), where the size is the bit length.

    The size is near a running mean of the latest ones. Within a size, an error that came c times in C has the
    chance (c + NEW_ERRORS q) / (C + NEW_ERRORS). Here q is that of its sign, by KT, shared among the
    2^(size - 1) magnitudes.
    """

    def __init__(self) -> None:
        self.counts, self.size_counts = Counter[int](), Counter[int]()
        self.total, self.negatives, self.size, self.commonest = 0, 0, 2.0, 0

    def log_probability(self, error: int) -> float:
        size, usual = error.bit_length(), round(self.size)
        # Lengths fall off as 1 / distance², so a sudden leap is dear but never ruinous.
        of_size = math.log2(_near(size - usual) / _near_total(usual))
        if not error:
            return of_size
        same_sign = self.negatives if error < 0 else self.total - self.negatives
        new = math.log2((same_sign + 0.5) / (self.total + 1)) - (size - 1)
        weight = math.log2(NEW_ERRORS) + new
        if error in self.counts:
            weight = math.log2(self.counts[error] + 2.0**weight)
        return of_size + weight - math.log2(self.size_counts[size] + NEW_ERRORS)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.counts, twin.size_counts = self.counts.copy(), self.size_counts.copy()
        return twin

    def update(self, error: int) -> None:
        self.counts[error] += 1
        self.size_counts[error.bit_length()] += 1
        self.total, self.negatives = self.total + bool(error), self.negatives + (error < 0)
        self.size = (self.size + error.bit_length()) / 2
        if self.counts[error] >= self.counts[self.commonest]:
            self.commonest = error


def _near(distance: int) -> float:
    return 1 / ((abs(distance) + 1) * (abs(distance) + 2))


def _near_total(usual: int) -> float:
    """Σ _near(size - usual) over all sizes from 0; the sum telescopes."""
    return 1.5 - 1 / (usual + 2)


class NumberStatistics(NumberPredictor):
    """The model `statistics`."""

    def __init__(self) -> None:
        self.log_chances: list[float] = []  # that it gave to each term so far
        self._errors, self._last = [_Errors() for _ in GUESSES], [0, 0, 0, 0]
        self._log_shares = np.full(len(GUESSES), -math.log2(len(GUESSES)))
        self._asked: dict[int, float] = {}  # since the last term; each noisy rule asks about the same few

    def forecast(self) -> Forecast:
        pairs = zip(GUESSES, self._errors, strict=True)
        expected = (guess(self._last) + errors.commonest for guess, errors in pairs)
        return Forecast(dict.fromkeys(expected, 0.0), 1.0, self.log_probability)

    def log_probability(self, term: int) -> float:
        if term not in self._asked:
            self._asked[term] = float(np.logaddexp2.reduce(self._joint(term)))
        return self._asked[term]

    def update(self, symbol: int) -> None:
        term = int(symbol)
        joint = self._joint(term)
        total = float(np.logaddexp2.reduce(joint))
        self._log_shares = np.log2((1 - SWITCH) * np.exp2(joint - total) + SWITCH / len(GUESSES))
        for guess, errors in zip(GUESSES, self._errors, strict=True):
            errors.update(term - guess(self._last))
        self._last, self._asked = [*self._last[1:], term], {}
        self.log_chances.append(total)

    def copy(self) -> Self:
        """A deep copy would visit every count, and is far slower."""
        twin = copy.copy(self)
        twin._errors = [errors.copy() for errors in self._errors]
        twin.log_chances, twin._asked = self.log_chances.copy(), {}
        return twin

    def _joint(self, term: int) -> Floats:
        """For each guess, log2 of its share times its probability of the term."""
        pairs = zip(GUESSES, self._errors, strict=True)
        logs = [errors.log_probability(term - guess(self._last)) for guess, errors in pairs]
        return np.asarray(self._log_shares + logs)
