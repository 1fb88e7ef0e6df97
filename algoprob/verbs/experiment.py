"""`experiment`: run one of the papers' theorems, and set what is measured beside its bound."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from algoprob.core.figure import Figure
from algoprob.core.options import bind, meaning_of, named, options_of, spelled
from algoprob.core.report import Field, Grid, Report
from algoprob.core.result import Panel, Plotted, Tabular
from algoprob.models.registry import model_name
from algoprob.verbs.experiments import adversaries, dominance, individual, learning
from algoprob.verbs.experiments.charts import AnswerTable, Chart
from algoprob.verbs.experiments.design import Check, Design, Quantity

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DESIGNS: dict[str, type[Design]] = {
    "convergence": learning.Convergence,
    "errors": learning.Errors,
    "worst-case": adversaries.WorstCase,
    "loss": learning.Loss,
    "time-to-win": learning.TimeToWin,
    "km": individual.Km,
    "off-sequence": individual.OffSequence,
    "gap": individual.Gap,
    "adversary": adversaries.Adversary,
    "discrete-adversary": adversaries.DiscreteAdversary,
    "dominance": dominance.Dominance,
}


class Experiment(Tabular, Plotted):
    """What `experiment` returns. Each of its `rows` has a measured quantity, and most have a bound.

    Examples
    --------
    >>> print(experiment("worst-case", bits=3).figures["errors in a class of 8"])
    3 (exact)
    """

    name: str
    claim: str
    parameters: dict[str, Any]
    holds: bool  # no row passes its bound
    method: str
    rows: list[Check]
    panels: list[Chart] = field(repr=False)
    grid: AnswerTable | None = field(repr=False)

    @property
    def figures(self) -> dict[str, Figure]:
        """The measured quantities, by name."""
        return {row.measured.name: row.measured.figure for row in self.rows}

    def report(self) -> Report:
        settings = " ".join(_setting(key, value) for key, value in self.parameters.items() if value != [])
        verdicts = {True: "yes", False: "NO", None: ""}
        rows = [
            [*_cells(row.measured), row.relation or "", *_cells(row.bound), verdicts[row.holds]]
            for row in self.rows
        ]
        return [
            [("Claim", self.claim), ("Parameters", settings), ("Method", self.method)],
            Grid(["Measured", "Value", "", "Bound or limit", "Value", "Holds"], rows),
            *(self.grid.report() if self.grid else []),
        ]

    def columns(self) -> dict[str, Any]:
        return {
            **_columns("measured", [row.measured for row in self.rows]),
            "relation": [row.relation for row in self.rows],
            **_columns("bound", [row.bound for row in self.rows]),
            "holds": [row.holds for row in self.rows],
        }

    def plot_panels(self) -> list[Panel]:
        first, *rest = [self.grid.draw] if self.grid else [chart.draw for chart in self.panels]

        def under_the_claim(axes: "Axes") -> None:
            first(axes)
            axes.set_title(self.claim, size=11, wrap=True)

        return [under_the_claim, *rest]


def _cells(quantity: Quantity | None) -> list[str]:
    return ["", ""] if quantity is None else [quantity.name, f"{quantity.figure:,.6g}"]


def _columns(side: str, quantities: list[Quantity | None]) -> dict[str, Any]:
    headings = {side: "name", f"{side}_value": "number", f"{side}_error": "error", f"{side}_kind": "kind"}
    return {heading: [getattr(one, name, None) for one in quantities] for heading, name in headings.items()}


def _setting(key: str, value: object) -> str:
    """As a shell and `--set` take it."""
    text = spelled(value)
    return f"{key}='{text}'" if " " in text or ";" in text else f"{key}={text}"


@dataclass(frozen=True)
class ExperimentInfo:
    claim: str
    defaults: dict[str, Any]
    meanings: dict[str, str]


class Catalogue(Tabular, Mapping[str, ExperimentInfo]):
    """What `list_experiments` returns: a dict by name. It has a row for each experiment.

    Examples
    --------
    >>> list(list_experiments())[:2]
    ['convergence', 'errors']
    """

    experiments: dict[str, ExperimentInfo]

    def __getitem__(self, name: str) -> ExperimentInfo:
        return self.experiments[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.experiments)

    def __len__(self) -> int:
        return len(self.experiments)

    def report(self) -> Report:
        fields: list[Field] = []
        for name, info in self.items():
            lines = [
                f"  {_setting(key, info.defaults[key]):<24}  {info.meanings[key]}" for key in info.defaults
            ]
            fields.append((name, [info.claim, *lines]))
        return [fields]

    def columns(self) -> dict[str, Any]:
        return {
            "name": list(self),
            "claim": [info.claim for info in self.values()],
            "defaults": [info.defaults for info in self.values()],
        }

    def _json(self) -> object:
        return self.experiments


def list_experiments() -> Catalogue:
    """Each experiment's claim, and its parameters with their defaults and meanings.

    Examples
    --------
    >>> list_experiments()["worst-case"].defaults
    {'bits': 10}
    """
    return Catalogue({name: _info(design) for name, design in DESIGNS.items()})


def _info(design: type[Design]) -> ExperimentInfo:
    options = options_of(design)
    return ExperimentInfo(
        design.__doc__ or "",
        {key: _plain(own.default) for key, own in options.items()},
        {key: meaning_of(own) for key, own in options.items()},
    )


def experiment(name: str, /, **parameters: Any) -> Experiment:
    """Run one of the papers' theorems.

    Parameters
    ----------
    name
        One of those in `list_experiments()`.
    **parameters
        Those that it lists for this experiment, as Python values or as the text of `--set`.

    Examples
    --------
    >>> experiment("loss", losses=[[0, 1], [0.3, 0.3]], weights="1/2,1/4,1/8,1/8", n=10).holds
    True
    """
    kind = named("experiment", name, DESIGNS)
    design = kind(**bind(f"experiment {name}", options_of(kind), parameters))
    measurements = design.run()
    return Experiment(
        name,
        design.__doc__ or "",
        {key: _plain(value) for key, value in vars(design).items()},
        all(row.holds is not False for row in measurements.rows),
        *measurements,
    )


def _plain(value: Any) -> Any:
    """A value that JSON can hold: an object is known by its name."""
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value if isinstance(value, int | float) else model_name(value)
