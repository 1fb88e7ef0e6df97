"""Numbers that are labels: a few values that recur, in a pattern that a model of symbols can find."""

import math
from collections.abc import Callable
from itertools import pairwise

from algoprob.core.codes import delta, gamma, natural
from algoprob.core.forecast import Forecast
from algoprob.core.outlook import Outlook
from algoprob.core.predictor import Explanation, Found, NumberPredictor, Predictor
from algoprob.formulas.values import Integers
from algoprob.models.discovering import FIRST_LOOK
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

    def explanation(self) -> Explanation | None:
        if not (found := self._predictor.explanation()):
            return None
        names = tuple(map(name_of, self.values))
        return Explanation(found.bits, lambda _: found.program(names), self._length * math.log2(len(names)))


class SmallSetFinder:
    """If the terms so far are from a small set, it pays for the set, and `model` reads them as symbols."""

    def __init__(self, model: Callable[[int], Predictor]) -> None:
        self._model = model
        self._values: list[int] = []

    def __call__(self, terms: Integers, last: bool) -> Found | None:
        # Most sequences start with a few small numbers, and each new set costs a search.
        if not len(terms) or (len(terms) < FIRST_LOOK and not last) or len(set(terms)) > FEW_VALUES:
            return None
        data = read_sequence(terms.tolist())
        values = [0, 1] if data.alphabet == ("0", "1") else sorted(set(terms))
        if not data.from_small_set or (values == self._values and not last):
            return None
        self._values = values
        # To narrow it from the start saves walking the tree twice, and any part of M is as true a code.
        predictor = self._model(len(values)).narrowed(copy=False)
        if last:
            predictor, log_mass = predictor.reviewed(data.symbols, copy=False)
        else:
            log_mass = -predictor.code_length(data.symbols)
        return Found(SmallSet(values, predictor, len(terms)), log_mass - _set_bits(values))


def _set_bits(values: list[int]) -> int:
    """A code for how many there are, the least, and the gaps between them."""
    gaps = (later - earlier for earlier, later in pairwise(values))
    return len(gamma(len(values) - 1) + delta(natural(values[0])) + "".join(map(gamma, gaps)))
