"""Formulas as predictors of whole numbers: exact, or behind a channel that replaces a few terms."""

from collections import deque
from collections.abc import Iterator
from functools import partial

import numpy as np

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.forecast import Forecast
from algoprob.core.mixture import Mixture
from algoprob.core.number_predictor import NumberPredictor
from algoprob.core.outlook import GUESSING, Outlook
from algoprob.core.past import Past
from algoprob.core.predictor import Scores
from algoprob.core.program import Explanation
from algoprob.formulas.encoding import program_of
from algoprob.formulas.evaluation import stands_alone
from algoprob.formulas.explaining import bits_with_corrections
from algoprob.formulas.operators import LITERAL
from algoprob.formulas.rules import Rule
from algoprob.formulas.values import Integers
from algoprob.models.channel import flip_chance, log_chance
from algoprob.models.numbers.statistics import NumberStatistics
from algoprob.models.uniform import LiteralNumbers

# Sums and sieves start again from a(0) at each call, which term by term takes quadratic time. So a formula
# that reads no term is computed ahead. These are choices, not tuned.
TERMS_A_VALUE_AHEAD = 16  # so that a short input wastes nothing
MOST_AHEAD = 256  # values, each of up to 16 KB


class ExactRule(NumberPredictor):
    """The programs of the recurrence machine that start with `rule`, and have printed `terms`."""

    searches = True

    def __init__(self, rule: Rule, terms: Integers) -> None:
        self.rule, self._own = rule, Past(terms)
        self.typos: dict[int, int] = {}  # the input's terms, by place, where they are not the rule's own
        self._ahead = deque[int | None]()  # the next values, as far as they have been computed

    def value(self) -> int | None:
        """The next term, or None where the rule reads a literal."""
        if not self._ahead:
            n = len(self._own)
            count = min(1 + n // TERMS_A_VALUE_AHEAD, MOST_AHEAD) if stands_alone(self.rule.formula) else 1
            values, prints = self.rule.apply(self._own.symbols, n, n + count, None)
            self._ahead.extend(np.where(prints, values, np.array(None)))
        return self._ahead[0]

    def forecast(self) -> Forecast:
        value = self.value()
        return LiteralNumbers().forecast() if value is None else Forecast({value: 1.0})

    def update(self, symbol: int) -> None:
        value = self.value()
        self._ahead.popleft()
        if value not in (None, symbol):
            self.typos[len(self._own)] = symbol
        self._own.extend([symbol if value is None else value])

    def outlook(self) -> Outlook:
        if self.rule.formula == LITERAL:
            return GUESSING
        if self.value() is not None:
            return Outlook.of_formula("")
        return Outlook.of_formula(self.rule.obstacle(self._own.symbols, len(self._own)))

    def following(self, count: int) -> list[int]:
        return self.rule.following(self._own.symbols, None, count)

    def explanations(self) -> Iterator[Explanation]:
        if self.rule.formula == LITERAL:
            return iter(())
        rule, own, typos = self.rule, self._own.symbols.copy(), dict(self.typos)
        bits, following = bits_with_corrections(rule, own, typos), partial(rule.following, own, None)
        return iter([Explanation(bits, lambda _: program_of(rule, own, None, typos=typos), following)])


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
