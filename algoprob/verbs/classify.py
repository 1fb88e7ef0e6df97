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
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.errors import InputError, require_type, require_whole
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import BlockPredictor, Predictor, Scores, likeliest, normalised
from algoprob.models.forecasts import blocks, fresh_model, observed
from algoprob.models.registry import ModelLike, model_name
from algoprob.sequences import read_sequence
from algoprob.sequences.alphabets import AlphabetLike, commonest_spellings
from algoprob.sequences.columns import table_in
from algoprob.sequences.numerals import MISSING
from algoprob.sequences.table import place_among
from algoprob.sequences.tokens import counted, shown, skipped

Table = Path | str | Mapping[str, Iterable[Any]]

UNKNOWN = MISSING | {"?"}
MOST_SETS = 1024
MOST_MODELS = 200_000


@dataclass(frozen=True)
class Label:
    row: int  # from 1, not counting the header
    label: str
    probabilities: dict[str, float]


@dataclass(frozen=True)
class Classification:
    """Each labelled row is scored before its label is seen. The figures are what the model gives."""

    bits: float | None  # of the labels, given the features
    errors: int
    labelled: int
    predictions: list[Label]  # for the rows without a label, given all those with one
    posterior: dict[str, float] = field(repr=False)  # of each set of features
    model: str = field(repr=False)
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)


class _Conditioned(BlockPredictor):
    """A copy of `blank` for each context. It is told the contexts of the labels in advance."""

    def __init__(self, blank: Predictor, contexts: Counts) -> None:
        super().__init__(blank.alphabet_size)
        self._blank, self._contexts, self._done = blank, contexts, 0
        self._models: dict[int, Predictor] = {}

    def conditional(self, ahead: int = 0) -> Floats:
        context = int(self._contexts[self._done + ahead])
        return np.asarray(self._models.get(context, self._blank).conditional(), dtype=np.float64)

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        contexts = self._contexts[self._done : self._done + len(symbols)]
        self._done += len(symbols)
        rows, order = np.empty((len(symbols), self.alphabet_size)), contexts.argsort(kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(contexts[order])) + 1):
            if (context := int(contexts[group[0]])) not in self._models:
                self._models[context] = self._blank.copy()
            rows[group] = observed(self._models[context], symbols[group])[1]
        return Scores(rows[np.arange(len(symbols)), symbols], rows.sum(axis=1), rows)


def classify(
    table: Table,
    label: str | int,
    features: Iterable[str | int] | None = None,
    model: ModelLike = "kt",
    *,
    together: int = 2,
    alphabet: AlphabetLike | None = None,
) -> Classification:
    """`table` is a file with a header, a dict of columns or a DataFrame. A label may be empty, or `?`.

    Features are categories: by default every other column. A set has at most `together` of them.
    """
    names, columns, remark = _columns(table, label)
    target = place_among(names, label)
    others = [place for place, name in enumerate(names) if name and place != target]
    require_type("features", features, Iterable | None, "a list of columns")
    used = others if features is None else sorted({place_among(names, feature) for feature in features})
    if target in used:
        raise InputError(f"the label {shown(names[target])} cannot be a feature too")
    is_unknown = np.array([cell.lower() in UNKNOWN for cell in columns[target]], bool)
    known, unknown = np.flatnonzero(~is_unknown), np.flatnonzero(is_unknown)
    if not len(known):
        raise InputError(f"no row has a label in the column {shown(names[target])}")
    labels = read_sequence([columns[target][row] for row in known], alphabet=alphabet)
    size, order = len(labels.alphabet), np.concatenate([known, unknown])
    codes = {names[place]: np.unique(columns[place], return_inverse=True)[1][order] for place in used}
    members, weights = _members(fresh_model(model, size), codes, len(order), together)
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


def _members(
    blank: Predictor, codes: dict[str, Counts], length: int, together: int
) -> tuple[dict[str, _Conditioned], list[float]]:
    require_whole("together", together, 0, 64)
    counts = [math.comb(len(codes), size) for size in range(min(together, len(codes)) + 1)]
    advice = "name fewer --features, or lower --together"
    if sum(counts) > MOST_SETS:
        raise InputError(f"{sum(counts):,} sets of features are past the limit of {MOST_SETS:,}: {advice}")
    members, weights, models = {}, [], 0
    for size, count in enumerate(counts):
        for names in combinations(codes, size):
            contexts = np.zeros(length, np.int64)
            for name in names:
                contexts = np.unique(contexts * length + codes[name], return_inverse=True)[1]
            if (models := models + int(contexts.max()) + 1) > MOST_MODELS:
                raise InputError(f"the features have more than {MOST_MODELS:,} combinations: {advice}")
            members[f"{{{', '.join(names)}}}"] = _Conditioned(blank, contexts)
            weights.append(1 / (len(counts) * count))
    return members, weights


def _columns(table: Table, label: str | int) -> tuple[list[str], list[list[str]], str]:
    """The names, the cells under each, and a remark on what was skipped."""
    if isinstance(table, str | Path):
        with table_in(Path(table), label) as file:
            names, remark = list(file.rows[0]), skipped(file.skipped)
            columns = list(map(list, zip(*file.body(), strict=True)))
    elif hasattr(table, "keys"):
        names, remark = list(map(str, table)), ""
        columns = [["" if cell is None else str(cell) for cell in table[name]] for name in table]
        if len(set(map(len, columns))) > 1:
            raise InputError("the columns differ in length")
    else:
        raise InputError(f"a table is a file, a dict of columns or a DataFrame, not {type(table).__name__}")
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"more than one column is named {shown(twice[0])}")
    spelt = [list(map(commonest_spellings(Counter(cells)).__getitem__, cells)) for cells in columns]
    return names, spelt, remark
