"""What an experiment is, and what it gives: rows of a quantity beside its bound, and charts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from algoprob.core.figure import Figure, Kind
from algoprob.verbs.experiments.charts import AnswerTable, Chart

Relation = Literal["≤", "≥", "=", "→"]  # → is a limit, which no finite run can refute

# How far a quantity must pass its bound to count against it. By chance alone, a normal estimate is 4
# standard errors too high once in 30,000 runs.
STANDARD_ERRORS = 4
FLOAT_SLACK = 1e-9  # relative; well above the rounding of a sum of a million floats


@dataclass(frozen=True)
class Quantity:
    """A figure with a name."""

    name: str
    number: float
    kind: Kind = "exact"
    error: float | None = None  # one standard error of a Monte Carlo estimate

    def __post_init__(self) -> None:
        object.__setattr__(self, "number", float(self.number))

    @property
    def figure(self) -> Figure:
        return Figure.of(self.number, self.kind, self.error)

    def __str__(self) -> str:
        return f"{self.name}: {self.figure:,.6g}"


@dataclass(frozen=True)
class Check:
    """A row of an experiment. `holds` is None where there is no bound, or only a limit."""

    measured: Quantity
    relation: Relation | None = None
    bound: Quantity | None = None
    holds: bool | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        if self.bound is not None and self.relation in ("≤", "≥", "="):
            excess = self.measured.number - self.bound.number
            noise = (self.measured.error or 0) + (self.bound.error or 0)
            slack = STANDARD_ERRORS * noise + FLOAT_SLACK * max(abs(self.bound.number), 1)
            wrong_way = {"≤": excess, "≥": -excess, "=": abs(excess)}[self.relation]
            object.__setattr__(self, "holds", wrong_way <= slack)


class Measurements(NamedTuple):
    method: str
    rows: list[Check]
    panels: list[Chart]
    grid: AnswerTable | None = None


@dataclass(frozen=True)
class Design(ABC):
    """An experiment to run. A subclass's docstring is its claim, and its fields are its parameters."""

    @abstractmethod
    def run(self) -> Measurements: ...
