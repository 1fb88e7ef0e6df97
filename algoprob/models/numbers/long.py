"""What is left of the default mixture where the numbers are too many for the finders of formulas."""

from functools import partial

from algoprob.core.arrays import Symbols
from algoprob.core.finder import Look
from algoprob.core.mixture import BLOCK
from algoprob.core.predictor import ENDLESS, Found, Predictor
from algoprob.families.search import Search
from algoprob.models.discovering import DiscoveringMixture
from algoprob.models.numbers.small_set import SmallSetFinder
from algoprob.models.numbers.universal import SERIES, SYMBOLS
from algoprob.models.reviewed import Reviewed
from algoprob.models.universal import universal


class LongNumbers(DiscoveringMixture):
    """Measurements or labels, with equal weights."""

    def __init__(self, series: Predictor, search: Search) -> None:
        labels = SmallSetFinder(partial(universal, search=search))
        super().__init__(ENDLESS, {SYMBOLS: (labels, 1), SERIES: (series, 1)})

    def _block_size(self) -> int:
        return BLOCK

    def _reviewed(self, symbols: Symbols) -> Found:
        """One look at the whole input, which is the first that it reads."""
        found = {SERIES: self.members[SERIES].reviewed(symbols, copy=False)}
        if labels := self._finders[SYMBOLS].look(Look(symbols, last=True)):
            found[SYMBOLS] = labels
        mixture = Reviewed(found, self._lengths, self._finders, symbols)
        return Found(mixture, mixture.log_mass)
