"""`compare_machines`: the same strings on several machines.

The invariance theorem ties two universal machines' complexities together only up to a constant, which can
be longer than a short string. Rank correlation shows how far they agree on which strings are simple.
"""

from collections.abc import Iterable, Sequence
from dataclasses import field
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError
from algoprob.core.figure import Figure, Kind
from algoprob.core.report import Grid, Report, shortened, shown_alphabet
from algoprob.core.result import Panel, Plotted, Tabular
from algoprob.core.workers import part_of
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search
from algoprob.sequences.entries import Entry
from algoprob.sequences.many import Many, read_many
from algoprob.verbs.complexity_result import BOUND_LABELS, Complexity, Interval, budget_lines
from algoprob.verbs.study_rows import FIGURE_FIELDS, VERBS
from algoprob.verbs.study_work import outcomes, without_errors

COMPARED = ("echo", "relay", "tape", "brainfuck", "turing")
LONGEST_SHOWN_STRING = 48  # in a table's cell; a choice, not tuned
RANK_TIE_PLACES = 9  # values that agree to so many decimals differ only by rounding error


class Correlation(NamedTuple):
    first: str
    second: str
    spearman: float | None  # None if either machine gives all the strings one value
    strings: int  # how many have a program on both machines; the others are left out
    kind: Kind  # exact if all their figures are, and else an estimate from the upper bounds


class MachineComparison(Tabular, Plotted):
    """What `compare_machines` returns. It has a row for each machine and string.

    Examples
    --------
    >>> compare_machines(["0000", "0101"], "echo,literal", max_length=12).columns()["high"]
    [4.0, 7.0, 4.0, 4.0]
    """

    figure: str
    strings: list[str]
    bits: dict[str, list[Interval]] = field(repr=False)  # for each machine and string
    kinds: dict[str, list[Kind]] = field(repr=False)
    correlations: list[Correlation]
    budgets: dict[str, dict[str, dict[str, int]]] = field(repr=False)  # for each machine and member
    units: dict[str, str] = field(repr=False)
    alphabet: tuple[str, ...] = field(repr=False)

    @property
    def label(self) -> str:
        """What the figure is called in print."""
        return BOUND_LABELS[FIGURE_FIELDS[self.figure]]

    @property
    def figures(self) -> dict[str, Figure]:
        """The rank correlation of each pair."""
        return {
            f"{pair.first}, {pair.second}": Figure.of(pair.spearman, pair.kind) for pair in self.correlations
        }

    def report(self) -> Report:
        cells = [map(Interval.shown, self.bits[name], self.kinds[name]) for name in self.bits]
        texts = [shortened(text, LONGEST_SHOWN_STRING) for text in self.strings]
        pairs = [
            (f"{first}, {second}", "undefined" if rho is None else f"{rho:.3f} ({kind})", count)
            for first, second, rho, count, kind in self.correlations
        ]
        budgets = [
            line if list(own) == [name] else f"{name} {line}"
            for name, own in self.budgets.items()
            for line in budget_lines(own, self.units[name])
        ]
        return [
            [("Figure", f"{self.label} in bits, over {shown_alphabet(self.alphabet)}")],
            Grid(["String", *self.bits], list(zip(texts, *cells, strict=True))),
            Grid(["Machines", "Rank correlation", "Strings with a program on both"], pairs),
            [("Budgets", budgets or "none: all is counted in closed form")],
        ]

    def columns(self) -> dict[str, Any]:
        rows = [
            (name, text, *bounds, kind)
            for name in self.bits
            for text, bounds, kind in zip(self.strings, self.bits[name], self.kinds[name], strict=True)
        ]
        return dict(
            zip(("machine", "string", "low", "high", "kind"), map(list, zip(*rows, strict=True)), strict=True)
        )

    def plot_panels(self) -> list[Panel]:
        from algoprob.verbs.machines_plot import draw_correlations, draw_figures

        return [partial(draw_figures, self), partial(draw_correlations, self)]


def compare_machines(
    sequences: Many, machines: str | Iterable[MachineLike] = COMPARED, *, figure: str = "km", **options: Any
) -> MachineComparison:
    """One figure of each sequence on each machine, and the rank correlation of each pair of machines.

    Parameters
    ----------
    sequences, **options
        As for `complexity_each`. The settings, the budget and the workers apply to every machine.
    machines
        A list of at least two, or their names with commas between them.
    figure
        km, prior, kt, k, halting_prior, speed_prior or speed_kt.

    Examples
    --------
    >>> compare_machines(["00", "0110"], "echo,literal", max_length=14).correlations[0].spearman
    1.0
    """
    if figure not in FIGURE_FIELDS:
        raise InputError(f"the figure must be one of {', '.join(FIGURE_FIELDS)}, not {figure!r}")
    name, sources = FIGURE_FIELDS[figure], _sources(machines)
    first = Search.taken(sources[0] if options.get("search") is None else "default", options)
    searches = [first.with_machine(source) for source in sources]
    for search in searches:
        if figure in ("k", "halting_prior") and not search.machine.can_halt:
            raise _no_halt(search.machine.name, figure)
    lines, bits = read_many(sequences, options), dict[str, list[Interval]]()
    kinds, budgets, units = {}, {}, {}
    entries = [Entry(f"sequence {n:,}", text, sequence=own) for n, (text, own) in enumerate(lines, 1)]
    for number, search in enumerate(searches):
        results = []
        workers = search.watched_by(part_of(first.workers.watcher, number, len(searches))).workers
        coming = outcomes(VERBS["complexity"], entries, options | {"samples": 0}, search, workers)
        for _, result in without_errors(coming):
            if name not in result.kinds:
                raise _no_halt(result.machine, figure)
            results.append(result)
        # The label names what was searched: for whole numbers, the default is `recurrence`.
        label = "/".join(sorted({result.machine for result in results}))
        label += f" ({number + 1})" if label in bits else ""
        bits[label] = [getattr(result, name) for result in results]
        kinds[label] = [result.kinds[name] for result in results]
        budgets[label], units[label] = _least_budgets(results), results[0].unit
    correlations = [_correlation(*pair, bits, kinds) for pair in combinations(bits, 2)]
    texts, alphabet = [text for text, _ in lines], lines[0][1].alphabet
    return MachineComparison(figure, texts, bits, kinds, correlations, budgets, units, alphabet)


def _sources(machines: str | Iterable[MachineLike]) -> list[MachineLike]:
    if isinstance(machines, str | Path):
        machines = [name.strip() for name in str(machines).split(",") if name.strip()]
    sources = list(machines)
    if len(sources) < 2:
        raise InputError("name at least two machines to compare, as in echo,tape")
    return sources


def _no_halt(machine: str, figure: str) -> InputError:
    return InputError(f"machine {machine} has no halt, so it has no {figure}")


def _least_budgets(results: list[Complexity]) -> dict[str, dict[str, int]]:
    """For each member, the budget of the search that went least far."""
    least: dict[str, dict[str, int]] = {}
    for result in results:
        for member, own in result.budgets.items():
            least[member] = min(least.get(member, own), own, key=lambda budget: budget["max_length"])
    return least


def _correlation(
    first: str, second: str, bits: dict[str, list[Interval]], kinds: dict[str, list[Kind]]
) -> Correlation:
    highs = np.array([[bounds.high for bounds in bits[name]] for name in (first, second)], float)
    found = ~np.isnan(highs).any(axis=0)
    exact = (np.array([kinds[first], kinds[second]])[:, found] == "exact").all()
    spearman = rank_correlation(highs[0, found], highs[1, found])
    return Correlation(first, second, spearman, int(found.sum()), "exact" if exact else "estimate")


def rank_correlation(first: Sequence[float] | Floats, second: Sequence[float] | Floats) -> float | None:
    """Spearman's coefficient. Values that tie, up to rounding error, share the mean of their ranks."""
    ranks = []
    for values in (first, second):
        _, group, sizes = np.unique(
            np.round(values, RANK_TIE_PLACES), return_inverse=True, return_counts=True
        )
        if len(sizes) < 2:
            return None
        ranks.append((sizes.cumsum() - (sizes - 1) / 2)[group])
    return float(np.corrcoef(ranks)[0, 1])
