"""The models that learn nothing: each is the prior of a machine that only lists its output."""

from algoprob.core.forecast import Forecast
from algoprob.core.number_predictor import NumberPredictor
from algoprob.models.categorical import Categorical


class Uniform(Categorical):
    """Every symbol is equally likely."""

    def __init__(self, alphabet_size: int) -> None:
        super().__init__(alphabet_size)


class LiteralNumbers(NumberPredictor):
    """Not all whole numbers can be equally likely. Here each costs its length in Elias's delta code."""

    def forecast(self) -> Forecast:
        return Forecast({0: 0.0}, spread=1.0)

    def update(self, symbol: int) -> None:
        pass
