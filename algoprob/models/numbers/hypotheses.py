"""What may be behind a sequence of whole numbers. Each hypothesis is a semimeasure, weighted by its prior."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Floats, grown
from algoprob.core.codes import delta, gamma, natural
from algoprob.core.outlook import GUESSING, Outlook
from algoprob.core.predictor import Predictor
from algoprob.formulas.operators import LITERAL
from algoprob.formulas.rules import Rule, literal_code
from algoprob.formulas.values import Integers
from algoprob.models.channel import flip_chance, log_chance
from algoprob.models.numbers.statistics import NumberStatistics


class Forecast(NamedTuple):
    """Chances for single terms, and a further chance that is spread over all numbers."""

    terms: dict[int, float]
    spread: float = 0.0
    log_density: Callable[[int], float] = lambda _: 0.0  # how it is spread

    def log_probability(self, term: int) -> float:
        spread = math.log2(self.spread) + self.log_density(term) if self.spread else -math.inf
        return math.log2(self.terms[term] + 2.0**spread) if self.terms.get(term) else spread


class Hypothesis(ABC):
    kind: str
    log_mass: float  # log2 of its prior times its probability of the terms so far

    @abstractmethod
    def forecast(self) -> Forecast: ...

    def outlook(self) -> Outlook:
        """Whether the term of the latest `forecast` comes from a program."""
        return GUESSING

    def advance(self, term: int) -> None:  # noqa: B027
        """Take in the next term."""


class Statistical(Hypothesis):
    kind = "statistics"

    def __init__(self, statistics: NumberStatistics, log_mass: float) -> None:
        self.statistics, self.log_mass = statistics, log_mass

    def forecast(self) -> Forecast:
        return Forecast(
            dict.fromkeys(self.statistics.likely_terms(), 0.0), 1.0, self.statistics.log_probability
        )

    def advance(self, term: int) -> None:
        self.statistics.update(term)


class Exact(Hypothesis):
    """A program of the recurrence machine, at its real length."""

    kind = "recurrence"

    def __init__(self, rule: Rule, terms: Integers, log_mass: float) -> None:
        self.rule, self.terms, self.count, self.log_mass = rule, terms, len(terms), log_mass
        self._next: int | None = None

    def forecast(self) -> Forecast:
        values, prints = self.rule.apply(self.terms, self.count, self.count + 1, None)
        self._next = values[0] if prints[0] else None
        return Forecast({values[0]: 1.0}) if prints[0] else Forecast({0: 0.0}, 1.0, _literal_density)

    def outlook(self) -> Outlook:
        if self.rule.formula == LITERAL:
            return GUESSING
        return Outlook.of_formula(self.rule.obstacle(self.terms, self.count) if self._next is None else "")

    def advance(self, term: int) -> None:
        self.terms = grown(self.terms, self.count + 1)
        self.terms[self.count] = term if self._next is None else self._next
        self.count += 1


def _literal_density(term: int) -> float:
    return -len(literal_code(term, None))


class Noisy(Exact):
    """A formula behind a channel that replaces a few terms. `statistics` codes these, and the literals.

    `terms` are the formula's own, and `typos` the places where the user's differ.
    """

    kind = "recurrence with noise"

    def __init__(
        self, rule: Rule, terms: Integers, typos: list[int], statistics: NumberStatistics, log_chances: Floats
    ) -> None:
        prints = rule.apply(terms, 0, len(terms), None)[1]
        self.typos, self.printed, self.statistics = typos, int(prints.sum()), statistics
        data = log_chances[~prints].sum() + log_chances[typos].sum() + log_chance(len(typos), self.printed)
        super().__init__(rule, terms, float(data) - rule.length)

    def forecast(self) -> Forecast:
        super().forecast()
        if self._next is None:
            return Forecast({}, 1.0, self.statistics.log_probability)
        flip = flip_chance(float(len(self.typos)), self.printed)
        return Forecast({self._next: 1 - flip}, flip, self.statistics.log_probability)

    def advance(self, term: int) -> None:
        self.typos = self.typos + [self.count] * (self._next not in (None, term))
        self.printed += self._next is not None
        super().advance(term)


def repaired(rule: Rule, terms: Integers, most: int) -> Iterator[tuple[Integers, list[int]]]:
    """The rule's own terms and where they differ from these, if that is in 1 to `most` places."""
    own, typos = terms.copy(), list[int]()
    while len(typos) <= most:
        values, prints = rule.apply(own, 0, len(own), None)
        wrong = np.flatnonzero(prints & (values != own))
        if not len(wrong):
            yield from [(own, typos)] if typos else []
            return
        own[wrong[0]] = values[wrong[0]]
        typos.append(int(wrong[0]))


class Symbolic(Hypothesis):
    """The terms are symbols from a small set, which is paid for first."""

    kind = "symbols"

    def __init__(self, values: list[int], predictor: Predictor, bits: float) -> None:
        self.values, self.predictor = values, predictor
        gaps = (later - earlier for earlier, later in zip(values, values[1:], strict=False))
        code = gamma(len(values) - 1) + delta(natural(values[0])) + "".join(map(gamma, gaps))
        self.log_mass = -len(code) - bits

    def forecast(self) -> Forecast:
        return Forecast(dict(zip(self.values, self.predictor.distribution().tolist(), strict=True)))

    def outlook(self) -> Outlook:
        # The forecast is normalised, so those that guess inherit the share of programs that have stopped.
        own = self.predictor.outlook()
        return own._replace(guessing=1 - own.printing) if own.obstacle else own

    def advance(self, term: int) -> None:
        self.predictor.update(self.values.index(term))
