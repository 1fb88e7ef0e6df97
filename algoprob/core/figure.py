"""A number, and how sure it is."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, localcontext
from typing import Literal, Self

import numpy as np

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

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.generic):
                object.__setattr__(self, name, value.item())

    @classmethod
    def exact(cls, value: float) -> Self:
        """A value that is its own two bounds."""
        return cls(value, value, value, "exact")

    @classmethod
    def between(cls, low: float | None, high: float | None) -> Self:
        """Its value is the upper bound, or else the lower one."""
        kind: Kind = "lower bound" if high is None else "upper bound" if low is None else "bounds"
        return cls(low if high is None else high, low, high, kind)

    @classmethod
    def estimate(cls, value: float | None, error: float | None = None) -> Self:
        """A value that nothing bounds, with its standard `error` if it has one."""
        return cls(value, error=error)

    @classmethod
    def of(cls, value: float | None, kind: Kind, error: float | None = None) -> Self:
        """One number, which `kind` says is exact, a lower or an upper bound, or an estimate."""
        low = value if kind in ("exact", "lower bound") else None
        high = value if kind in ("exact", "upper bound") else None
        return cls(value, low, high, kind, error)

    def shown(self, places: int = 3, unit: str = "") -> str:
        """The number as reports print it, with its kind.

        Parameters
        ----------
        places
            Decimal places. A whole number gets none.
        unit
            What it counts.

        Examples
        --------
        >>> Figure.between(None, 7.001).shown(2, "bits")
        'at most 7.01 bits (upper bound)'
        """
        return self._with_kind(f",.{places}f", unit)

    def number(self, style: str) -> str:
        """The number alone, for a report that gives the kind of all its figures once.

        Parameters
        ----------
        style
            As for a float, such as `,.2f`, `.6g` or `.1%`.

        Examples
        --------
        >>> Figure(0.25, 0.2, 0.3).number(".0%")
        '25% (20% to 30%)'
        >>> Figure(0.25, error=0.0003).number(".1%")
        '25.0% ± 0.03%'
        """
        if self.value is None:
            return "none"
        if self.kind in ("exact", "estimate"):
            error_style = ".2g" if style.endswith("g") else style  # more digits of an error mean nothing
            if self.error and not _text(self.error, error_style).strip("0.%"):  # zero would say it is exact
                error_style = (
                    f".{-math.floor(math.log10(100 * self.error))}%" if style.endswith("%") else ".1g"
                )
            error = "" if self.error is None else f" ± {_text(self.error, error_style)}"
            if self.kind == "exact" or self.low is None or self.high is None:
                return _text(self.value, style) + error
            return (
                f"{_text(self.value, style)}{error} ({_text(self.low, style)} to {_text(self.high, style)})"
            )
        low, high = _bound(self.low, style, ROUND_FLOOR), _bound(self.high, style, ROUND_CEILING)
        if low and high:
            return f"{low} to {high}"
        return f"at least {low}" if low else f"at most {high}" if high else "unbounded"

    def _with_kind(self, style: str, unit: str = "") -> str:
        number = self.number(style)
        return number if number in ("none", "unbounded") else f"{number}{unit and ' '}{unit} ({self.kind})"

    def __format__(self, style: str) -> str:
        return self._with_kind(style) if style else self.shown()

    def __str__(self) -> str:
        return self.shown()


def _text(number: float | Decimal, style: str) -> str:
    if not math.isfinite(number):
        return "none" if math.isnan(number) else "unbounded"
    if style.endswith("f") and number == int(number):
        style = style.partition(".")[0].removesuffix("f") + ".0f"
    return format(number, "z" + style)  # z drops the sign of what rounds to zero


def _bound(number: float | None, style: str, rounding: str) -> str | None:
    """A float is always formatted to the nearest digit, but a Decimal can be rounded outward."""
    if number is None or not math.isfinite(number):
        return None
    with localcontext(rounding=rounding):
        text = _text(Decimal(repr(number)), style)
    whole, _, decimals = text.partition(".")
    return text if decimals.strip("0") else whole
