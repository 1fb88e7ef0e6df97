"""The base of predictors whose alphabet is all the whole numbers."""

from abc import abstractmethod

import numpy as np

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.errors import InputError, require_type
from algoprob.core.forecast import SUM_TOLERANCE, Forecast
from algoprob.core.predictor import ENDLESS, Predictor, Scores


class NumberPredictor(Predictor):
    """Predicts whole numbers of any size and sign. A new model needs only `forecast` and `update`.

    Examples
    --------
    >>> class Counts(NumberPredictor):
    ...     last = 0
    ...     def forecast(self):
    ...         return Forecast({self.last + 1: 0.9}, spread=0.1)
    ...     def update(self, number):
    ...         self.last = number
    >>> Counts().reviewed([7]).predictor.extend(2)
    [8, 9]
    """

    alphabet_size = ENDLESS

    def __init__(self) -> None:
        pass

    @abstractmethod
    def forecast(self) -> Forecast:
        """ν(a | the numbers so far), for every whole number a."""

    def conditional(self) -> Floats:
        raise InputError("an array needs a finite alphabet; a predictor for numbers has a `forecast()`")

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        logs, total = np.empty(len(symbols)), np.empty(len(symbols))
        for position, number in enumerate(symbols.tolist()):
            require_type("what `forecast` returns", forecast := self.forecast(), Forecast, "a Forecast")
            logs[position], total[position] = forecast.log_probability(number), forecast.total
            if logs[position] > SUM_TOLERANCE:
                raise InputError(
                    "a forecast gave a chance above 1: the `log_density` must add up to at most 1"
                )
            self.update(number)
        return Scores(np.exp2(logs), total, None, logs)
