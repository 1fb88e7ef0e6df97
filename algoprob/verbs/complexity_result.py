"""What a search for bounds returns, with its report and its plot."""

import math
from dataclasses import field
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from algoprob.core.figure import Figure, Kind
from algoprob.core.program import Program
from algoprob.core.report import Field, Report, printable, read_field
from algoprob.core.result import NOT_IN_JSON, Panel, Plotted, Tabular
from algoprob.search.evidence import Least, Sum

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The fields that hold bounds, in the order of the report, and what it calls them.
BOUND_LABELS = {
    "prior_bits": "-log2 M",
    "km_bounds": "Km",
    "halting_prior_bits": "-log2 m",
    "k_bounds": "K",
    "kt_bounds": "Kt",
    "speed_prior_bits": "-log2 S",
    "speed_kt_bits": "-log2 S_Kt",
}

# An error is itself uncertain if most swarms have no survivor, or if a few have most of the weight.
FEW_SURVIVORS, ROUGH_ERROR = 16, 0.4
NO_SAMPLE = "no estimate: no sampled program printed the sequence; try more --samples"
NO_ERROR = "Its error is unknown: sampled programs died out early, so this is little but the mass found."
ROUGH = "Few samples count towards it, so it may be further off than that: try more --samples."


class Interval(NamedTuple):
    """Proved bounds in bits, up to floating-point rounding. None is unbounded; two of them mean infinity."""

    low: float | None
    high: float | None

    @classmethod
    def of(cls, bound: Sum | Least) -> "Interval":
        if isinstance(bound, Sum):  # more mass is fewer bits, so the undecided programs give the low end
            ends = max(0.0, -float(np.logaddexp2(bound.found, bound.open))), 0.0 - bound.found
        else:
            ends = min(bound.found, bound.open), bound.found
        return cls(*(end if math.isfinite(end) else None for end in ends))

    def figure(self, kind: Kind) -> Figure:
        return Figure(self.low if self.high is None else self.high, self.low, self.high, kind)

    def shown(self, kind: Kind = "bounds") -> str:
        if self.low is None:
            return "no program (exact)"
        if self.high is None:
            return f"{self.figure('lower bound').number(',.3f')} (bound; no program found)"
        return self.figure(kind).shown()


def kind_of(bound: Sum | Least) -> Kind:
    """Whether a figure is exact or a bound. A gap too small for a float to show is still a gap."""
    closed = bound.open == -math.inf if isinstance(bound, Sum) else bound.open >= bound.found
    return "exact" if closed else "bounds" if math.isfinite(bound.found) else "lower bound"


class Stage(NamedTuple):
    """The bounds at one budget of a search that deepens."""

    max_length: int
    prior_bits: Interval
    km_bounds: Interval


class Complexity(Tabular, Plotted):
    """What `complexity` returns for a search. It has a row for each figure.

    Priors are given as -log2 of their value. K and m are None for a machine that cannot halt.

    Examples
    --------
    >>> import algoprob
    >>> result = algoprob.complexity("0000", "echo", max_length=12)
    >>> print(result.figures["km_bounds"], result.witnesses["km"].text)
    4 (exact) print:0 jump:0
    """

    km_bits: float | None  # the length of the shortest program found, an upper bound on Km
    km_bounds: Interval
    prior_bits: Interval  # M, not normalised
    prior_estimate_bits: float | None = field(repr=False)  # -log2 of an unbiased estimate of M
    prior_estimate_error: float | None = field(repr=False)  # its standard error in bits; None if unknown
    prior_estimate_survivors: int | None = field(repr=False)  # samples past the length budget that printed x
    normalised_prior_bits: float | None = field(repr=False)  # an estimate
    kt_bits: float | None = field(repr=False)
    kt_bounds: Interval = field(repr=False)
    k_bits: float | None = field(repr=False)
    k_bounds: Interval | None = field(repr=False)
    halting_prior_bits: Interval | None = field(repr=False)  # m
    speed_prior_bits: Interval = field(repr=False)  # Schmidhuber's S
    speed_error: float | None = field(repr=False)  # S is at most 1 + this times its lower bound
    speed_kt_bits: Interval = field(repr=False)  # S_Kt
    witnesses: dict[str, Program]  # for km, kt and k
    programs_by_length: list[int] = field(repr=False)  # exact for `budgets`
    kinds: dict[str, Kind] = field(repr=False)  # for each figure
    budgets: dict[str, dict[str, int]] = field(repr=False)  # for each machine that was searched
    machine: str
    unit: str = field(repr=False)
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)
    history: tuple[Stage, ...] = field(repr=False)
    rerun: str = field(repr=False, compare=False, metadata=NOT_IN_JSON)  # the command for Km's witness
    wanted_speed_error: float | None = field(repr=False, metadata=NOT_IN_JSON)

    @property
    def _intervals(self) -> dict[str, Interval]:
        return {name: getattr(self, name) for name in BOUND_LABELS if name in self.kinds}

    @property
    def figures(self) -> dict[str, Figure]:
        figures = {name: interval.figure(self.kinds[name]) for name, interval in self._intervals.items()}
        kind, error = self.kinds["prior_estimate_bits"], self.prior_estimate_error
        return figures | {
            "prior_estimate_bits": Figure.of(self.prior_estimate_bits, kind, error or None),
            "normalised_prior_bits": Figure.estimate(self.normalised_prior_bits),
        }

    def report(self) -> Report:
        prior, *others = (
            (BOUND_LABELS[name], own.shown(self.kinds[name])) for name, own in self._intervals.items()
        )
        fields: list[Field] = [
            read_field(self.reading, self.alphabet),
            ("Machine", f"{self.machine}; all figures are in bits"),
            prior,
            ("  sampled", self._estimate_lines()),
            *others,
        ]
        if self.normalised_prior_bits is not None:
            fields.append(("-log2 M_norm", self.figures["normalised_prior_bits"].shown()))
        if self.wanted_speed_error:
            reached = Figure.between(None, self.speed_error).number(".3g") if self.speed_error else "0"
            met = self.speed_error is not None and self.speed_error <= self.wanted_speed_error
            advice = "" if met else "; for less, raise --max-length or give --time"
            fields.append(("Error of S", ("unbounded" if self.speed_error is None else reached) + advice))
        for name, program in self.witnesses.items():
            repeated = name != "km" and program == self.witnesses.get("km")
            fields.append((f"{name.title()} witness", "the same" if repeated else program.lines()))
        return [[*fields, ("Rerun Km", self.rerun), ("Budgets", budget_lines(self.budgets, self.unit))]]

    def _estimate_lines(self) -> list[str]:
        if self.prior_estimate_survivors is None:
            return []
        if self.prior_estimate_bits is None:
            return [NO_SAMPLE]
        lines = [self.figures["prior_estimate_bits"].shown()]
        if self.prior_estimate_error is None:
            return [*lines, NO_ERROR]
        is_rough = self.prior_estimate_survivors < FEW_SURVIVORS or self.prior_estimate_error > ROUGH_ERROR
        return [*lines, ROUGH] if is_rough else lines

    def columns(self) -> dict[str, Any]:
        figures = self.figures
        ends = {
            end: [getattr(own, end) for own in figures.values()]
            for end in ("value", "low", "high", "kind", "error")
        }
        return {"figure": list(figures)} | ends

    def plot_panels(self) -> list[Panel]:
        """The bounds; then how they closed in, if that was recorded, or else the programs found."""
        if len(self.history) > 1:
            closing = [partial(self._draw_history, name) for name in ("prior_bits", "km_bounds")]
            return [self._draw_bounds, *closing]
        return [self._draw_bounds, self._draw_counts] if any(self.programs_by_length) else [self._draw_bounds]

    def _draw_bounds(self, axes: "Axes") -> None:
        intervals = self._intervals
        low, high = np.array(list(intervals.values()), float).T  # NaN is no bound
        edge, rows = (
            _ceiling(low, high, np.full(len(low), self.prior_estimate_bits or 0)),
            np.arange(len(intervals)),
        )
        axes.hlines(rows, low, np.nan_to_num(high, nan=edge), lw=7, alpha=0.2, label="where it can lie")
        axes.plot(high, rows, "o", color="C3", label="upper bound: programs found")
        axes.plot(low, rows, "|", color="C0", ms=12, mew=2, label="lower bound: undecided ones too")
        if self.prior_estimate_survivors is not None and self.prior_estimate_bits is not None:
            axes.plot(self.prior_estimate_bits, 0, "x", color="k", label="estimate from samples")
        labels = [f"{BOUND_LABELS[name]}: {own.shown(self.kinds[name])}" for name, own in intervals.items()]
        axes.set_yticks(rows, labels, size=9)
        axes.set(xlabel="Bits", xlim=(0, edge), ylim=(len(rows) - 0.5, -2))  # with room for the legend
        axes.set_title(printable(f"Machine {self.machine}, on {self.reading}"), wrap=True)
        axes.legend(loc="upper left", ncols=2, fontsize=8)

    def _draw_history(self, name: str, axes: "Axes") -> None:
        lengths = [stage.max_length for stage in self.history]
        low, high = np.array([getattr(stage, name) for stage in self.history], float).T
        top = _ceiling(low, high)
        axes.fill_between(lengths, low, np.nan_to_num(high, nan=top), step="post", alpha=0.2, lw=0)
        axes.step(lengths, high, ".-", where="post", color="C3")
        axes.step(lengths, low, ".-", where="post", color="C0")
        axes.set(xlabel=f"Length budget, {self.unit}", ylabel=f"{BOUND_LABELS[name]}, bits", ylim=(0, top))
        axes.locator_params(axis="x", integer=True)

    def _draw_counts(self, axes: "Axes") -> None:
        counts = {length: float(count) for length, count in enumerate(self.programs_by_length) if count}
        axes.bar(list(counts), list(counts.values()), log=True)
        kind = self.kinds["programs_by_length"]
        axes.set(xlabel=f"Length, {self.unit}", ylabel=f"Programs found ({kind})", ylim=(0.5, None))
        axes.locator_params(axis="x", integer=True)


def _ceiling(*ends: Any) -> float:
    """A little beyond every bound, for an axis."""
    return 1.1 * float(np.nan_to_num(ends).max()) + 1


def budget_lines(budgets: dict[str, dict[str, int]], unit: str) -> list[str]:
    return [_budget_line(name, unit, **own) for name, own in budgets.items()]


def _budget_line(
    name: str, unit: str, max_length: int, max_steps: int, steps_per_symbol: int, max_survivors: int = 0
) -> str:
    more = f" and {steps_per_symbol} more a symbol" if steps_per_symbol else ""
    survivors = f", {max_survivors:,} survivors" if max_survivors else ""
    return f"{name}: {max_length} {unit}, {max_steps:,} steps{more}{survivors}"
