"""What is shown of a table, which may have millions of rows: how it was made, and its first few."""

from dataclasses import field
from typing import Any

from algoprob.core.report import Field, Grid, Report
from algoprob.core.result import NOT_IN_JSON, Result
from algoprob.tables.formats import About

SHOWN_ROWS = 20  # about a screenful
TABLE_KIND_WORDS = {
    "exact": "exact for the budgets",
    "bound": "counts are exact for the budgets; probabilities are lower bounds, and bits upper bounds",
    "estimate": "estimates from a sample, with standard errors",
}


class Excerpt(Result):
    about: About | None  # None for a user's own file
    path: str | None  # where the whole table was written
    top: list[dict[str, Any]]
    summary: list[Field] = field(metadata=NOT_IN_JSON)
    grid: Grid = field(metadata=NOT_IN_JSON)

    def report(self) -> Report:
        return [[*self.summary, ("Wrote", self.path or "")], self.grid if self.top else ""]


def summary_of(about: About) -> list[Field]:
    budgets = [
        f"{name}: "
        + ", ".join(f"{key} {value:,}" for key, value in own.items() if value or key == "max_length")
        for name, own in about.budgets.items()
    ]
    rows = "" if about.rows is None else f"{about.rows:,} "
    counted = "halting runs" if about.content == "halting outputs" else "programs"
    what = f"classes of {about.content}" if about.classes else about.content
    size = f"{about.output_length:,} symbols"
    if about.machine.get("dimensions") == 2:
        counted, size = f"{counted} in the box", f"{about.output_length} × {about.output_length} cells"
    return [
        (
            "Table",
            f"{rows}{what} of {about.machine.get('name')}, to {size}",
        ),
        ("Budgets", budgets),
        ("Counted", "" if about.total is None else f"{shown_count(about.total)} {counted}"),
        ("Numbers", TABLE_KIND_WORDS[about.kind]),
    ]


def shown_count(count: float) -> str:
    return f"{count:,}" if isinstance(count, int) else f"{count:.4g}"
