"""Numbers that are labels: values that recur, in a pattern that a model of symbols can find.

The terms so far pay for their set, and a model of symbols predicts places in it. Each later term may lie
outside the set, with the chance of `novelty.py`, and is then coded as a number near the others.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from algoprob.core.arrays import Symbols
from algoprob.core.codes import delta, gamma, natural
from algoprob.core.finder import Budgets, Finder, Look
from algoprob.core.forecast import Forecast, log_literal_chance
from algoprob.core.mixture import NEGLIGIBLE_BITS
from algoprob.core.number_predictor import NumberPredictor
from algoprob.core.outlook import Outlook
from algoprob.core.predictor import Found, Predictor, Scores
from algoprob.core.program import Explanation
from algoprob.formulas.values import Integers
from algoprob.models.discovering import FIRST_LOOK
from algoprob.models.novelty import UNSEEN_NUMBER
from algoprob.models.ppm import PPM
from algoprob.models.reviewed import Reviewed
from algoprob.sequences.numerals import name_of
from algoprob.sequences.sequence import FEW_VALUES

BITS = [0, 1]
UNSEEN_AMONG_BITS = 1 / 64  # in place of UNSEEN_NUMBER, since most lists of 0 and 1 are bits; a choice
# A few numbers often come twice and then move on. benchmarks/weights.py fits these bits for a set but BITS.
SET_HANDICAP = 8
LEAST_REPEATS = 1 / 4  # of the terms, and FIRST_LOOK of them; fewer cannot pay for a set; a choice, not tuned
DRIFTING = 1 / 2  # the correlation of each place with the next, above which the numbers are quantities


class SmallSet(NumberPredictor):
    """`predictor` predicts places among the rising `values`, and has read those of `terms`."""

    def __init__(self, values: list[int], predictor: Predictor, terms: Integers) -> None:
        self.values, self._predictor, self._length = values, predictor, len(terms)
        self._places = {value: place for place, value in enumerate(values)}
        self._recent = len(terms) // 2  # terms, of which `_new` were new
        arrivals = len(values) - len(set(terms[: len(terms) - self._recent]))
        self._new = UNSEEN_AMONG_BITS if values == BITS else UNSEEN_NUMBER + arrivals
        self._is_broken = False  # by a number outside the set, which no program for its symbols prints
        self._next: Forecast | None = None
        # Then the set is only the scale of an instrument, and says little of where the numbers are going.
        self.drifts = len(values) > FEW_VALUES and _correlation(_places_of(terms, values)) > DRIFTING

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_next": None}  # a forecast holds a closure

    @property
    def searches(self) -> bool:
        return self._predictor.searches

    def forecast(self) -> Forecast:
        if self._next is None:
            chances, new = self._predictor.distribution(), self._new / (self._recent + 1)

            def log_density(number: int) -> float:
                place = self._places.get(number)
                return self._log_chance(number, 0.0 if place is None else chances[place], new)

            # To list thousands of values at each term would take most of the time.
            likeliest = np.argpartition(-chances, min(FEW_VALUES, len(chances) - 1))[:FEW_VALUES]
            self._next = Forecast({self.values[place]: 0.0 for place in likeliest}, 1.0, log_density)
        return self._next

    def update(self, symbol: int) -> None:
        if symbol in self._places:
            self._predictor.update(self._places[symbol])
        self._count(1, symbol not in self._places)

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        terms = symbols.tolist()
        places = np.array([self._places.get(term, -1) for term in terms], np.int32)
        is_new, chances = places < 0, np.zeros(len(terms))
        scores = self._predictor.observe(places[~is_new])
        chances[~is_new] = np.exp2(-scores.losses(len(self.values)))
        new = (self._new + is_new.cumsum() - is_new) / (self._recent + 1 + np.arange(len(terms)))
        logs = np.array(list(map(self._log_chance, terms, chances.tolist(), new.tolist())))
        self._count(len(terms), int(is_new.sum()))
        return Scores(np.exp2(logs), np.ones(len(terms)), None, logs)

    def _count(self, terms: int, new: int) -> None:
        self._length, self._recent, self._new = self._length + terms, self._recent + terms, self._new + new
        self._is_broken, self._next = self._is_broken or new > 0, None

    def _log_chance(self, number: int, chance: float, new: float) -> float:
        """Half of `new` is spread evenly over three times the set's range, and half as for literals."""
        low, high = self.values[0], self.values[-1]
        width = high - low + 1
        log_density = log_literal_chance(number - low) - 1
        if low - width <= number <= high + width:
            log_density = float(np.logaddexp2(log_density, -math.log2(3 * width) - 1))
        log_new = math.log2(new) + log_density
        return math.log2((1 - new) * chance + 2.0**log_new) if chance else log_new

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

        return map(in_numbers, () if self._is_broken else self._predictor.explanations())

    def _narrowed(self) -> Predictor:
        self._predictor = self._predictor._narrowed()
        return self


class SmallSetFinder(Finder):
    """If the terms so far recur, it pays for their set and reads them as symbols.

    A few values go to `model`. More go to PPM, which takes no time and would lead `universal` anyway.
    """

    def __init__(self, model: Callable[[int], Predictor]) -> None:
        self._model = model
        self._values: list[int] = []
        self._reviewed: Reviewed | None = None

    def look(self, look: Look) -> Found | None:
        terms, last = look.symbols, look.last
        # Most sequences start with a few small numbers, and each new set costs a search.
        if not len(terms) or (len(terms) < FIRST_LOOK and not last):
            return None
        values = BITS if set(terms) <= set(BITS) else sorted(set(terms))
        is_small = values == BITS or 2 <= len(values) <= min(len(terms) // 2, FEW_VALUES)
        recur = len(values) > 1 and len(terms) - len(values) >= max(LEAST_REPEATS * len(terms), FIRST_LOOK)
        if not (is_small or recur) or (values == self._values and not last):
            return None
        predictor = (self._model if is_small else PPM)(len(values))
        if last:
            predictor, log_mass = predictor.reviewed(_places_of(terms, values), copy=False)
            self._reviewed = predictor if isinstance(predictor, Reviewed) else None
        else:
            log_mass = -predictor.code_length(_places_of(terms, values))
        if not is_small and _set_bits(values) - log_mass > look.bits + NEGLIGIBLE_BITS:
            return None  # as with most measurements, where it would only slow every later forecast
        self._values = values
        return self._found(predictor, log_mass, terms)

    def deeper(self, symbols: Integers) -> Found | None:
        if self._reviewed and self._reviewed.deepen():
            return self._found(self._reviewed, self._reviewed.log_mass, symbols)
        return None

    def budgets(self) -> Budgets:
        return self._reviewed.budgets() if self._reviewed else {}

    def _found(self, predictor: Predictor, log_mass: float, terms: Integers) -> Found:
        return Found(
            SmallSet(self._values, predictor, terms),
            log_mass - _set_bits(self._values) - SET_HANDICAP * (self._values != BITS),
        )


def _places_of(terms: Integers, values: list[int]) -> Symbols:
    places = {value: place for place, value in enumerate(values)}
    return np.fromiter(map(places.__getitem__, terms), np.int32, len(terms))


def _correlation(places: Symbols) -> float:
    centred = places - places.mean()
    return float(centred[1:] @ centred[:-1] / (centred @ centred))


def _set_bits(values: list[int]) -> int:
    """A code for how many there are, the least, and the gaps between them."""
    gaps = (later - earlier for earlier, later in pairwise(values))
    return len(gamma(len(values) - 1) + delta(natural(values[0])) + "".join(map(gamma, gaps)))
