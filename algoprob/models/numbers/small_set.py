"""Numbers that are labels: a few values that recur, in a pattern that a model of symbols can find."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

from algoprob.core.codes import delta, gamma, natural
from algoprob.core.finder import Budgets, Finder, Look
from algoprob.core.forecast import Forecast
from algoprob.core.number_predictor import NumberPredictor
from algoprob.core.outlook import Outlook
from algoprob.core.predictor import Found, Predictor
from algoprob.core.program import Explanation
from algoprob.formulas.values import Integers
from algoprob.models.discovering import FIRST_LOOK
from algoprob.models.reviewed import Reviewed
from algoprob.sequences import read_sequence
from algoprob.sequences.numerals import name_of
from algoprob.sequences.sequence import FEW_VALUES


class SmallSet(NumberPredictor):
    """`predictor` predicts places among the rising `values`, and has read `length` of them."""

    def __init__(self, values: list[int], predictor: Predictor, length: int) -> None:
        self.values, self._predictor, self._length = values, predictor, length
        self._next: Forecast | None = None

    @property
    def searches(self) -> bool:
        return self._predictor.searches

    def forecast(self) -> Forecast:
        if self._next is None:
            self._next = Forecast(
                dict(zip(self.values, self._predictor.distribution().tolist(), strict=True))
            )
        return self._next

    def update(self, symbol: int) -> None:
        self._next, self._length = None, self._length + 1
        if symbol in self.values:  # any other has refuted it, and its mixture drops it
            self._predictor.update(self.values.index(symbol))

    def outlook(self) -> Outlook:
        # The forecast is normalised, so those that guess inherit the share of programs that have stopped.
        own = self._predictor.outlook()
        return own._replace(guessing=1 - own.printing) if own.obstacle else own

    def explanations(self) -> Iterator[Explanation]:
        names, data_bits = tuple(map(name_of, self.values)), self._length * math.log2(len(self.values))

        def in_numbers(own: Explanation) -> Explanation:
            return Explanation(
                own.bits,
                lambda _: own.program(names),
                lambda count: [self.values[place] for place in own.following(count)],
                data_bits,
            )

        return map(in_numbers, self._predictor.explanations())

    def _narrowed(self) -> Predictor:
        self._predictor = self._predictor._narrowed()
        return self


class SmallSetFinder(Finder):
    """If the terms so far are from a small set, it pays for the set, and `model` reads them as symbols."""

    def __init__(self, model: Callable[[int], Predictor]) -> None:
        self._model = model
        self._values: list[int] = []
        self._reviewed: Reviewed | None = None

    def look(self, look: Look) -> Found | None:
        terms, last = look.symbols, look.last
        # Most sequences start with a few small numbers, and each new set costs a search.
        if not len(terms) or (len(terms) < FIRST_LOOK and not last) or len(set(terms)) > FEW_VALUES:
            return None
        data = read_sequence(terms.tolist())
        values = [0, 1] if data.alphabet == ("0", "1") else sorted(set(terms))
        if not data.from_small_set or (values == self._values and not last):
            return None
        self._values, predictor = values, self._model(len(values))
        if last:
            predictor, log_mass = predictor.reviewed(data.symbols, copy=False)
            self._reviewed = predictor if isinstance(predictor, Reviewed) else None
        else:
            log_mass = -predictor.code_length(data.symbols)
        return self._found(predictor, log_mass, terms)

    def deeper(self, symbols: Integers) -> Found | None:
        if self._reviewed and self._reviewed.deepen():
            return self._found(self._reviewed, self._reviewed.log_mass, symbols)
        return None

    def budgets(self) -> Budgets:
        return self._reviewed.budgets() if self._reviewed else {}

    def _found(self, predictor: Predictor, log_mass: float, terms: Integers) -> Found:
        return Found(SmallSet(self._values, predictor, len(terms)), log_mass - _set_bits(self._values))


def _set_bits(values: list[int]) -> int:
    """A code for how many there are, the least, and the gaps between them."""
    gaps = (later - earlier for earlier, later in pairwise(values))
    return len(gamma(len(values) - 1) + delta(natural(values[0])) + "".join(map(gamma, gaps)))
