"""`classify`: predict each row's label from its features and the rows above it.

The features are pure conditions, and cost no bits. For a set S of features, ν_S gives each combination of
their values a model of its own. The mixture over sets learns which features matter:

    ξ(labels | features) = Σ_S w_S Π_c ν(the labels of the rows where S has the values c).

Each size of set has the same weight, shared equally among the sets of that size.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from algoprob.core.choosing import likeliest, normalised
from algoprob.core.errors import InputError, require_type
from algoprob.core.figure import Figure
from algoprob.core.mixture import Mixture
from algoprob.core.report import (
    LEAST_SHOWN_SHARE,
    Grid,
    Report,
    model_caveat,
    printable,
    read_field,
    shown_probability,
)
from algoprob.core.result import Panel, Plotted, Tabular
from algoprob.models.conditioned import members_by_features
from algoprob.models.forecasts import blocks, fresh_model, observed
from algoprob.models.registry import ModelLike, model_name
from algoprob.sequences import Sequence, read_sequence
from algoprob.sequences.alphabets import AlphabetLike, commonest_spellings
from algoprob.sequences.columns import table_in
from algoprob.sequences.numerals import MISSING
from algoprob.sequences.table import place_among
from algoprob.sequences.tokens import counted, shown, skipped

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ColumnsLike = Path | str | Mapping[str, Iterable[Any]]

UNKNOWN = MISSING | {"?"}
MOST_SHOWN_SETS = 10


@dataclass(frozen=True)
class Label:
    """The prediction for a row that had none."""

    row: int  # from 1, not counting the header
    label: str
    probabilities: dict[str, float]


class Classification(Tabular, Plotted):
    """What `classify` returns. It has a row for each row of the table that had no label.

    Examples
    --------
    >>> classify({"sky": list("abab"), "walk": ["y", "n", "y", "?"]}, "walk").predictions[0].label
    'n'
    """

    bits: float | None  # of the labels, given the features
    errors: int
    labelled: int
    predictions: list[Label]  # for the rows without a label, given all those with one
    posterior: dict[str, float] = field(repr=False)  # of each set of features
    model: str = field(repr=False)
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)

    @property
    def figures(self) -> dict[str, Figure]:
        return {"bits": Figure.of(self.bits, "exact"), "errors": Figure.exact(self.errors)}

    def report(self) -> Report:
        shares = [
            f"{share:6.1%}  {name}" for name, share in self.posterior.items() if share >= LEAST_SHOWN_SHARE
        ]
        report: Report = [
            [
                read_field(self.reading, self.alphabet),
                ("Code length", "unbounded" if self.bits is None else f"{self.bits:,.2f} bits"),
                ("Errors", f"{self.errors:,} of {self.labelled:,}, each row guessed from those above it"),
                ("Features", shares[:MOST_SHOWN_SETS]),
                model_caveat(self.model),
            ]
        ]
        if self.predictions:
            rows = [
                [own.row, own.label, shown_probability(own.probabilities[own.label])]
                for own in self.predictions
            ]
            report.append(Grid(["Row", "Label", "Probability"], rows))
        return report

    def columns(self) -> dict[str, Any]:
        return {
            "row": [own.row for own in self.predictions],
            "label": [own.label for own in self.predictions],
            "probability": [own.probabilities[own.label] for own in self.predictions],
        }

    def plot_panels(self) -> list[Panel]:
        return [self._draw_posterior]

    def _draw_posterior(self, axes: "Axes") -> None:
        names = list(self.posterior)[:MOST_SHOWN_SETS]
        axes.barh(range(len(names)), [self.posterior[name] for name in names])
        axes.set_yticks(range(len(names)), list(map(printable, names)))
        axes.set(title="Which features the label depends on", xlabel="Posterior", xlim=(0, 1))
        axes.invert_yaxis()


def classify(
    table: ColumnsLike,
    label: str | int,
    features: Iterable[str | int] | str | None = None,
    model: ModelLike = "kt",
    *,
    together: int = 2,
    alphabet: AlphabetLike | None = None,
) -> Classification:
    """Predict one column of a table from the others. Each row is scored before its label is seen.

    Parameters
    ----------
    table
        A file with a header, a dict of columns or a DataFrame.
    label
        The column to predict, by name or by number from 1. A cell that is empty or `?` gets a prediction.
    features
        The columns to predict it from, whose values are categories; by default all the others.
    model
        For the labels of rows that look alike.
    together
        The most features that act together.
    alphabet
        The labels in order; by default, those that occur.

    Examples
    --------
    >>> days = {"sky": ["clear", "grey", "clear", "grey"], "walk": ["yes", "no", "yes", "?"]}
    >>> classify(days, "walk").predictions[0].label
    'no'
    """
    names, columns, remark = _columns(table, label)
    target = place_among(names, label)
    others = [place for place, name in enumerate(names) if name and place != target]
    require_type("features", features, Iterable | None, "a list of columns")
    features = [features] if isinstance(features, str) else features
    used = others if features is None else sorted({place_among(names, feature) for feature in features})
    if target in used:
        raise InputError(f"the label {shown(names[target])} cannot be a feature too")
    is_unknown = np.array([cell.lower() in UNKNOWN for cell in columns[target]], bool)
    known, unknown = np.flatnonzero(~is_unknown), np.flatnonzero(is_unknown)
    if not len(known):
        raise InputError(f"no row has a label in the column {shown(names[target])}")
    labels = _labels(names[target], [columns[target][row] for row in known], alphabet)
    size, order = len(labels.alphabet), np.concatenate([known, unknown])
    codes = {names[place]: np.unique(columns[place], return_inverse=True)[1][order] for place in used}
    members, weights = members_by_features(fresh_model(model, size), codes, len(order), together)
    mixture = Mixture(members, weights)

    bits, errors = 0.0, 0
    for block in blocks(len(known), size):
        scores, rows = observed(mixture, labels.symbols[block])
        bits += float(scores.losses(size).sum())
        errors += int((likeliest(rows) != labels.symbols[block]).sum())
    posterior, predictions = mixture.posterior(), []
    for ahead, row in enumerate(unknown.tolist()):
        terms = [posterior[name] * member.conditional(ahead) for name, member in members.items()]
        chances = normalised(np.sum(terms, axis=0))
        by_label = dict(zip(labels.alphabet, chances.tolist(), strict=True))
        predictions.append(Label(row + 1, labels.alphabet[likeliest(chances)], by_label))
    return Classification(
        bits if math.isfinite(bits) else None,
        errors,
        len(known),
        predictions,
        dict(sorted(posterior.items(), key=lambda pair: -pair[1])),
        model_name(model),
        labels.alphabet,
        f"{counted(len(order), 'row')}, {len(known):,} with a label, and {counted(len(used), 'feature')}"
        + remark,
    )


def _labels(name: str, cells: list[str], alphabet: AlphabetLike | None) -> Sequence:
    try:
        return read_sequence(cells, alphabet=alphabet).as_symbols()
    except InputError as error:
        complaint, _, advice = str(error).rpartition(": ")
        if "--bins" not in advice:
            raise
        raise InputError(
            f"in the label {shown(name)}, {complaint}. Labels are categories: "
            "group measurements into classes first, or list every label in --alphabet"
        ) from None


def _columns(table: ColumnsLike, label: str | int) -> tuple[list[str], list[list[str]], str]:
    """The names, the cells under each, and a remark on what was skipped."""
    if isinstance(table, str | Path):
        with table_in(Path(table), label) as file:
            names, remark = list(file.rows[0]), skipped(file.skipped)
            columns = list(map(list, zip(*file.body(), strict=True)))
    elif hasattr(table, "items"):
        names, remark = list(map(str, table)), ""
        columns = [["" if cell is None else str(cell) for cell in cells] for _, cells in table.items()]
        if len(set(map(len, columns))) > 1:
            raise InputError("the columns differ in length")
    else:
        raise InputError(f"a table is a file, a dict of columns or a DataFrame, not {type(table).__name__}")
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"more than one column is named {shown(twice[0])}")
    spelt = [list(map(commonest_spellings(Counter(cells)).__getitem__, cells)) for cells in columns]
    return names, spelt, remark
