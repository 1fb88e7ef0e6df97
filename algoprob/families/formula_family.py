"""What the recurrence machine can do."""

from collections.abc import Callable
from typing import Any, Self

from algoprob.core.workers import Workers
from algoprob.families.machine import Part
from algoprob.families.recurrence import Recurrence
from algoprob.formulas.predictor import RecurrenceFinder


class FormulaFamily(Recurrence, frozen=True, kw_only=True, tag="recurrence"):
    exhaustive = False

    def for_numbers(self) -> Self:
        return self

    def predictor(self, part: Part, alphabet_size: int, workers: Workers) -> Callable[..., Any]:
        return RecurrenceFinder(alphabet_size, self)
