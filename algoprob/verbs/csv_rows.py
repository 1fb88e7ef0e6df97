"""What the results of `complexity_each` and `estimate_each` share: they print as CSV."""

import csv
import io
from collections.abc import Mapping
from typing import Any

import numpy as np

from algoprob.core.report import Grid, Report, as_html
from algoprob.core.result import Tabular
from algoprob.core.saving import inert_cell


class CsvRows(Tabular):
    def to_csv(self) -> str:
        """What the command writes. An array of values by position is one cell."""
        return as_csv(self.columns())

    def report(self) -> Report:
        return [self.to_csv().removesuffix("\n")]

    def _repr_html_(self) -> str:
        columns = self.columns()
        return as_html([Grid(list(columns), zip(*columns.values(), strict=True))])


def as_csv(columns: Mapping[str, Any]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in zip(*columns.values(), strict=True))
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, np.ndarray):
        return str(value.tolist()).replace("nan", "null")
    return inert_cell(value) if isinstance(value, str) else value
