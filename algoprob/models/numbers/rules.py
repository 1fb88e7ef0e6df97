"""Formulas as predictors of whole numbers: exact, or behind a channel that replaces a few terms."""

import numpy as np

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.forecast import Forecast
from algoprob.core.mixture import Mixture
from algoprob.core.outlook import GUESSING, Outlook
from algoprob.core.past import Past
from algoprob.core.predictor import Explanation, NumberPredictor, Scores
from algoprob.formulas.explaining import with_corrections
from algoprob.formulas.operators import LITERAL
from algoprob.formulas.rules import Rule
from algoprob.formulas.values import Integers
from algoprob.models.channel import flip_chance, log_chance
from algoprob.models.numbers.statistics import NumberStatistics
from algoprob.models.uniform import LiteralNumbers


class ExactRule(NumberPredictor):
    """The programs of the recurrence machine that start with `rule`, and have printed `terms`."""

    searches = True

    def __init__(self, rule: Rule, terms: Integers) -> None:
        self.rule, self._own = rule, Past(terms)
        self.typos: dict[int, int] = {}  # the input's terms, by place, where they are not the rule's own
        self._next: tuple[int | None] | None = None  # `value`, once known; in a tuple, as it may be None

    def value(self) -> int | None:
        """The next term, or None where the rule reads a literal."""
        if self._next is None:
            n = len(self._own)
            values, prints = self.rule.apply(self._own.symbols, n, n + 1, None)
            self._next = (values[0] if prints[0] else None,)
        return self._next[0]

    def forecast(self) -> Forecast:
        value = self.value()
        return LiteralNumbers().forecast() if value is None else Forecast({value: 1.0})

    def update(self, symbol: int) -> None:
        value, self._next = self.value(), None
        if value not in (None, symbol):
            self.typos[len(self._own)] = symbol
        self._own.extend([symbol if value is None else value])

    def outlook(self) -> Outlook:
        if self.rule.formula == LITERAL:
            return GUESSING
        if self.value() is not None:
            return Outlook.of_formula("")
        return Outlook.of_formula(self.rule.obstacle(self._own.symbols, len(self._own)))

    def explanation(self) -> Explanation | None:
        if self.rule.formula == LITERAL:
            return None
        terms, places = self._own.symbols.copy(), list(self.typos)
        terms[places] = np.array(list(self.typos.values()), object)
        program, bits = with_corrections(self.rule, self._own.symbols, terms, places)
        return Explanation(bits, lambda _: program)


class RuleWithTypos(ExactRule):
    """Each term that the rule prints may be replaced. `statistics` codes these typos, and the literals.

    `own` are the rule's terms, which differ from the input's `terms` at the typos.
    """

    def __init__(self, rule: Rule, own: Integers, terms: Integers, statistics: NumberStatistics) -> None:
        super().__init__(rule, own)
        self.typos = {n: terms[n] for n in np.flatnonzero(own != terms).tolist()}
        self._prints = rule.apply(own, 0, len(own), None)[1]
        self._printed, self._statistics = int(self._prints.sum()), statistics

    def log_mass(self, log_chances: Floats) -> float:
        """Of the terms that it was made with, given what `statistics` gave each of them."""
        coded = log_chances[~self._prints].sum() + log_chances[list(self.typos)].sum()
        return float(coded + log_chance(len(self.typos), self._printed)) - self.rule.length

    def forecast(self) -> Forecast:
        if (value := self.value()) is None:
            return Forecast({}, 1.0, self._statistics.log_probability)
        flip = flip_chance(float(len(self.typos)), self._printed)
        return Forecast({value: 1 - flip}, flip, self._statistics.log_probability)

    def update(self, symbol: int) -> None:
        self._printed += self.value() is not None
        super().update(symbol)


class RulesWithTypos(Mixture):
    """Its members read one `statistics`, which it updates once for all of them."""

    statistics: NumberStatistics

    def _mix_block(self, symbols: Symbols, out: Scores, shares: Floats | None) -> None:
        super()._mix_block(symbols, out, shares)
        (term,) = symbols  # numbers are mixed one at a time
        self.statistics.update(term)


def repaired(rule: Rule, terms: Integers, most: int) -> Integers | None:
    """The rule's own terms, if they differ from these in 1 to `most` places.

    Later terms depend on earlier ones, so it mends the first difference and looks again.
    """
    own = terms.copy()
    for mended in range(most + 1):
        values, prints = rule.apply(own, 0, len(own), None)
        wrong = np.flatnonzero(prints & (values != own))
        if not len(wrong):
            return own if mended else None
        own[wrong[0]] = values[wrong[0]]
    return None
