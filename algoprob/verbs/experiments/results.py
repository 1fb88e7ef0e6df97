"""The one kind of result that every experiment gives: rows of value beside bound, and panels of curves."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Floats

Kind = Literal["exact", "estimate", "lower bound", "upper bound"]
Relation = Literal["≤", "≥", "=", "→"]  # → is a limit, which no finite run can refute

STANDARD_ERRORS = 4  # by which an estimate must pass its bound to count against it
ROUNDING = 1e-9


@dataclass(frozen=True)
class Value:
    name: str
    number: float
    kind: Kind = "exact"
    error: float | None = None  # one standard error of a Monte Carlo estimate

    def __post_init__(self) -> None:
        object.__setattr__(self, "number", float(self.number))


@dataclass(frozen=True)
class Row:
    measured: Value
    relation: Relation | None = None
    bound: Value | None = None
    holds: bool | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        if self.bound is not None and self.relation in ("≤", "≥", "="):
            excess = self.measured.number - self.bound.number
            noise = (self.measured.error or 0) + (self.bound.error or 0)
            slack = STANDARD_ERRORS * noise + ROUNDING * max(abs(self.bound.number), 1)
            wrong_way = {"≤": excess, "≥": -excess, "=": abs(excess)}[self.relation]
            object.__setattr__(self, "holds", wrong_way <= slack)


@dataclass(frozen=True, eq=False)
class Curve:
    label: str
    x: Floats = field(repr=False)
    y: Floats = field(repr=False)
    error: Floats | None = field(default=None, repr=False)  # one standard error
    is_bound: bool = False


def curve(label: str, x: ArrayLike, y: ArrayLike, error: Floats | None = None, bound: bool = False) -> Curve:
    """A number in place of `x` or `y` makes a straight line."""
    across, up = np.array(np.broadcast_arrays(x, y), dtype=np.float64)
    return Curve(label, across, up, error, bound)


@dataclass(frozen=True)
class Panel:
    x_label: str
    y_label: str
    curves: list[Curve]
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Grid:
    """A table of answers, each with its reason."""

    row_label: str
    column_label: str
    names: list[str]  # of the rows, and of the columns
    answers: list[list[bool]]
    reasons: list[list[str]]

    def cells(self) -> list[list[str]]:
        return [
            [f"{'yes' if answer else 'no'} ({reason})" for answer, reason in zip(*row, strict=True)]
            for row in zip(self.answers, self.reasons, strict=True)
        ]


class Findings(NamedTuple):
    method: str
    rows: list[Row]
    panels: list[Panel]
    grid: Grid | None = None


@dataclass(frozen=True)
class Design(ABC):
    """An experiment to run. A subclass's docstring is its claim, and its fields are its parameters."""

    @abstractmethod
    def run(self) -> Findings: ...


@dataclass(frozen=True)
class Experiment:
    name: str
    claim: str
    parameters: dict[str, Any]
    holds: bool  # no row passes its bound
    method: str
    rows: list[Row]
    panels: list[Panel] = field(repr=False)
    grid: Grid | None = field(repr=False)
