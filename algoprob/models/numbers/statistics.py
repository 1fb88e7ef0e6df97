"""A measure on sequences of whole numbers that knows no formulas, only how large the surprises have been."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

Guess = Callable[[Sequence[int]], int]

# Each takes the last three terms, with zeros before the start.
GUESSES: tuple[Guess, ...] = (
    lambda last: 0,
    lambda last: last[-1],
    lambda last: last[-2],
    lambda last: 2 * last[-1] - last[-2],
    lambda last: last[-1] ** 2 // last[-2] if abs(last[-1]) >= abs(last[-2]) > 0 else last[-1],
)
SWITCH = 1 / 32  # the chance at each term of starting over with another guess


class _Errors:
    """An error's bit length is near that of the latest ones. Within a length, errors tend to recur."""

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
        weight = math.log2(self.counts[error] + 2 * 2.0**new) if error in self.counts else 1 + new
        return of_size + weight - math.log2(self.size_counts[size] + 2)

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


class NumberStatistics:
    def __init__(self) -> None:
        self._errors, self._last = [_Errors() for _ in GUESSES], [0, 0, 0]
        self._log_shares = np.full(len(GUESSES), -math.log2(len(GUESSES)))

    def log_probability(self, term: int) -> float:
        return float(np.logaddexp2.reduce(self._joint(term)))

    def likely_terms(self) -> set[int]:
        return {
            guess(self._last) + errors.commonest for guess, errors in zip(GUESSES, self._errors, strict=True)
        }

    def update(self, term: int) -> float:
        """Take in a term, and return log2 of the probability that it had."""
        joint = self._joint(term)
        total = np.logaddexp2.reduce(joint)
        self._log_shares = np.log2((1 - SWITCH) * np.exp2(joint - total) + SWITCH / len(GUESSES))
        for guess, errors in zip(GUESSES, self._errors, strict=True):
            errors.update(term - guess(self._last))
        self._last = [*self._last[1:], term]
        return float(total)

    def _joint(self, term: int) -> np.ndarray:
        pairs = zip(GUESSES, self._errors, strict=True)
        logs = [errors.log_probability(term - guess(self._last)) for guess, errors in pairs]
        return np.asarray(self._log_shares + logs)
