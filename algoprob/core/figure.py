"""A number, and how sure it is."""

import math
from dataclasses import dataclass
from typing import Literal, Self

Kind = Literal["exact", "bounds", "lower bound", "upper bound", "estimate"]


@dataclass(frozen=True)
class Figure:
    """A quantity that is known exactly, between proved bounds, or as an estimate.

    Parameters
    ----------
    value
        The number to use where only one is wanted. None if there is none.
    low, high
        Proved bounds; for an estimate, the ends of its interval. None where that side is open.
    kind
        `exact`, `bounds`, `lower bound`, `upper bound` or `estimate`.
    error
        The standard error of an estimate, if it has one.

    Examples
    --------
    Bounds are rounded outward, so that they stay true.

    >>> print(Figure.between(35.8672, 35.8674))
    35.867 to 35.868 (bounds)
    >>> f"{Figure.estimate(0.25, error=0.01):.2f}"
    '0.25 ± 0.01 (estimate)'
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    kind: Kind = "estimate"
    error: float | None = None

    @classmethod
    def exact(cls, value: float) -> Self:
        return cls(value, value, value, "exact")

    @classmethod
    def between(cls, low: float | None, high: float | None) -> Self:
        """Its value is the upper bound, or else the lower one."""
        kind: Kind = "lower bound" if high is None else "upper bound" if low is None else "bounds"
        return cls(low if high is None else high, low, high, kind)

    @classmethod
    def estimate(cls, value: float | None, error: float | None = None) -> Self:
        return cls(value, error=error)

    def shown(self, places: int = 3, unit: str = "") -> str:
        """The number with so many decimal `places`, its `unit`, and its kind."""
        if self.value is None or not math.isfinite(self.value):
            return "none" if self.value is None else "unbounded"
        return f"{self._number(self.value, places)}{unit and ' '}{unit} ({self.kind})"

    def _number(self, value: float, places: int) -> str:
        def text(number: float) -> str:
            return f"{number:z,.{0 if number % 1 == 0 else places}f}"

        scale = 10**places
        low = None if self.low is None else text(math.floor(self.low * scale) / scale)
        high = None if self.high is None else text(math.ceil(self.high * scale) / scale)
        if self.kind in ("exact", "estimate"):
            interval = f", {low} to {high}" if self.kind == "estimate" and low and high else ""
            return text(value) + ("" if self.error is None else f" ± {text(self.error)}") + interval
        return f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"

    def __format__(self, style: str) -> str:
        return self.shown(int(style.strip(".f"))) if style else self.shown()

    def __str__(self) -> str:
        return self.shown()
