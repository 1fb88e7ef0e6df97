"""Members of a mixture that are found by looking at the data, where a steady one is there from the start."""

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from numpy.typing import NDArray

from algoprob.core.predictor import Found

Budgets = dict[str, dict[str, int]]  # by the name of a machine, how far its search went


class Look(NamedTuple):
    """All that a finder is told. It holds nothing of later symbols, nor of the clock."""

    symbols: NDArray[Any]  # so far
    bits: float = math.inf  # that they have cost; a program much longer than this would have no say
    last: bool = False  # whether the input has ended, so that the look can be thorough


class Finder(ABC):
    """It gets a look at fixed lengths, and whenever the past has cost more than `due_bits`."""

    due_bits = math.inf

    @abstractmethod
    def look(self, look: Look) -> Found | None:
        """A predictor that has taken in the symbols. None keeps the one that was found before."""

    def deeper(self, symbols: NDArray[Any]) -> Found | None:
        """After the last look: search a little further than before. None if it cannot."""
        return None

    def budgets(self) -> Budgets:
        return {}
