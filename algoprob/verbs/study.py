"""One verb on many sequences: the participants of a study, or the lines of a file."""

from collections import abc
from dataclasses import field
from typing import Any, NamedTuple, Self

from algoprob.core.errors import optional
from algoprob.core.report import Grid, Report, as_html
from algoprob.core.result import Tabular
from algoprob.sequences import Sequence
from algoprob.sequences.many import Many
from algoprob.sequences.trials import Columns
from algoprob.verbs.csv_rows import as_csv, plain
from algoprob.verbs.study_work import Outcome, Work, as_columns


class Case(NamedTuple):
    """One participant or line of a `Scoresheet`.

    Examples
    --------
    >>> case = score_each("predict", "id,seq\\n007,0110", keep="id", model="uniform")[0]
    >>> case.kept, case.result.bits
    ({'id': '007'}, 4.0)
    """

    kept: dict[str, Any]
    text: str  # the line or the cell, or a record's name; empty if each trial has a cell
    length: int | None
    result: Any  # the verb's; None if there is an error
    error: str


class Scoresheet(Tabular, abc.Sequence[Any]):
    """What `score_each` returns: a list of `Case`. It has a row for each, and prints as CSV.

    Examples
    --------
    >>> score_each("predict", ["01", "011"], model="uniform").columns()["bits"]
    [2.0, 3.0]
    """

    cases: tuple[Case, ...]
    table: dict[str, list[Any]] = field(repr=False)

    @classmethod
    def of(cls, work: Work, outcomes: list[Outcome]) -> Self:
        cases = []
        for entry, result in outcomes:
            length = len(entry.sequence) if isinstance(entry.sequence, Sequence) else None
            cases.append(Case(entry.kept or {}, entry.text, length, result, entry.error))
        return cls(tuple(cases), as_columns([row for outcome in outcomes for row in work.rows(*outcome)]))

    def __len__(self) -> int:
        return len(self.cases)

    def __getitem__(self, place: Any) -> Any:
        cases = self.cases[place]
        return tuple(map(self._item, cases)) if isinstance(place, slice) else self._item(cases)

    def _item(self, case: Case) -> Any:
        return case

    def columns(self) -> dict[str, list[Any]]:
        """A value that is unbounded, or that a row lacks, is None."""
        return {name: list(cells) for name, cells in self.table.items()}

    def to_csv(self) -> str:
        """What the command writes."""
        return as_csv(self.table)

    def report(self) -> Report:
        return [self.to_csv().removesuffix("\n")]

    def _repr_html_(self) -> str:
        return as_html([Grid(list(self.table), zip(*self.table.values(), strict=True))])

    def _json(self) -> object:
        return [
            ({"kept": {name: plain(value) for name, value in kept.items()}} if kept else {})
            | ({"sequence": text} if text else {})
            | ({"error": error} if error else {"length": length} | result._json())
            for kept, text, length, result, error in self.cases
        ]


def score_each(
    verb: str,
    data: Many,
    *,
    keep: Columns = None,
    group_by: Columns = None,
    long: bool = False,
    **options: Any,
) -> Scoresheet:
    """A verb's result for each participant or line, over one alphabet and on all cores.

    One that cannot be read or scored gets an `error`, and the others go on.

    Parameters
    ----------
    verb
        `predict`, `compare`, `decide`, `surprise`, `deficiency`, `complexity`, `bdm` or `ctm`.
    data
        A DataFrame, a dict of columns, or a table as a file or a text. With neither `keep` nor `group_by`, a
        list, or a text or file with a sequence on each line or in each record.
    keep
        Columns to carry into the output, by name or by number from 1.
    group_by
        Columns that say whose trial a row is. They are kept too.
    long
        Whether each result gives its own rows, such as one for each trial, in place of one row.
    **options
        Those of `read_sequence` and of the verb. `column` picks the trials: a name, a list, a range `t1:t9`
        or a pattern `t*`. A `watcher` is told how many sequences are done.

    Examples
    --------
    >>> trials = {"id": ["a", "b", "a", "b"], "choice": ["L", "L", "L", "R"]}
    >>> print(score_each("compare", trials, group_by="id", models="uniform").columns()["uniform_bits"])
    [2.0, 2.0]
    """
    work = Work(verb, data, keep, group_by, long, options)
    return Scoresheet.of(work, list(work.outcomes()))


def study(
    verb: str,
    data: Many,
    *,
    keep: Columns = None,
    group_by: Columns = None,
    long: bool = False,
    **options: Any,
) -> Any:
    """The rows of `score_each` as a DataFrame, with the kept columns first.

    Parameters
    ----------
    verb, data, keep, group_by, long, **options
        As for `score_each`.

    Examples
    --------
    >>> import pandas
    >>> trials = pandas.DataFrame({"id": [7, 8], "t1": ["L", "L"], "t2": ["L", "R"]})
    >>> study("decide", trials, keep="id", model="kt")[["id", "hit_rate"]].values.tolist()
    [[7.0, 1.0], [8.0, 0.5]]
    """
    optional("pandas")  # before the work, which would be in vain
    work = Work(verb, data, keep, group_by, long, options, rows_only=True)
    return Scoresheet.of(work, list(work.outcomes())).to_pandas()
