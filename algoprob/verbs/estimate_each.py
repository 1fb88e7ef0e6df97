"""Table estimates of many sequences, all over one alphabet so that their figures compare."""

from __future__ import annotations

from collections import abc
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from algoprob.core.errors import InputError
from algoprob.core.options import named
from algoprob.sequences import Sequence
from algoprob.sequences.graphs import is_graph
from algoprob.sequences.many import Many, read_many
from algoprob.sequences.pictures import is_image, is_matrix
from algoprob.sequences.tokens import shown
from algoprob.verbs.bdm import bdm
from algoprob.verbs.bdm_result import Decomposition
from algoprob.verbs.csv_rows import CsvRows
from algoprob.verbs.ctm import TableValue, ctm

if TYPE_CHECKING:
    from algoprob.core.workers import Watcher

Estimated = tuple[str, Decomposition | TableValue]  # a sequence's text, and its result

FIELDS_BY_METHOD = {
    "bdm": "length bits kind block step partition missing_blocks dropped_symbols table flips",
    "ctm": "length bits kind in_table probability_random mean_local_bits missing_windows table local_bits "
    "suggested_window",
}


class TableEstimates(CsvRows, abc.Sequence[Estimated]):
    """What `estimate_each` returns: a list of (text, result). It has a row for each, and prints as CSV.

    Examples
    --------
    >>> estimate_each(["0000", "0110"], "ctm").columns()["in_table"]
    [True, True]
    """

    method: str
    estimates: tuple[Estimated, ...]

    def __len__(self) -> int:
        return len(self.estimates)

    def __getitem__(self, place: Any) -> Any:
        return self.estimates[place]

    def columns(self) -> dict[str, list[Any]]:
        names = FIELDS_BY_METHOD[self.method].split()
        values = {name: [getattr(result, name) for _, result in self.estimates] for name in names}
        return {"sequence": [text for text, _ in self.estimates]} | values

    def _json(self) -> object:
        return [{"sequence": text, **result._json()} for text, result in self.estimates]


def estimate_each(
    sequences: Many, method: str = "bdm", *, watcher: Watcher | None = None, **options: Any
) -> TableEstimates:
    """The text and the `bdm` or `ctm` of each line of a text or file, or of each item of a list.

    Parameters
    ----------
    sequences
        A list, or a text or file with a sequence on each line or in each record. With `grid`, each is a
        picture, with slashes between its rows. A list may also hold matrices, images or graphs.
    method
        `bdm` or `ctm`.
    watcher
        Is told how many are done, of how many.
    **options
        Those of `read_sequence` and of the method.

    Examples
    --------
    >>> [(text, round(result.bits)) for text, result in estimate_each(["HHHHHHHH", "HTTHHHTH"], "ctm")]
    [('HHHHHHHH', 19), ('HTTHHHTH', 22)]
    """
    named("table method", method, FIELDS_BY_METHOD)
    alphabet = options.get("alphabet")
    items = sequences if isinstance(sequences, list | tuple | np.ndarray) else ()
    if any(is_matrix(item) or is_image(item) or is_graph(item) for item in items):
        lines: list[tuple[str, Any]] = [
            (str(item) if isinstance(item, Path) else f"item {number}", item)
            for number, item in enumerate(items, 1)
        ]
    else:
        lines = read_many(sequences, options)
    return TableEstimates(method, tuple(estimate(lines, method, watcher, options | {"alphabet": alphabet})))


def estimate(
    lines: list[tuple[str, Sequence]],
    method: str,
    watcher: Watcher | None,
    options: dict[str, Any],
    skipped: int = 0,
) -> Iterator[Estimated]:
    """Each line's result but for the first `skipped`, in order, as soon as it is known."""
    if options.get("graph") and isinstance(lines[0][1], Sequence):
        raise InputError("a line holds no graph: give --graph without --each-line")
    verb = bdm if method == "bdm" else ctm
    for number, (text, sequence) in enumerate(lines[skipped:], skipped + 1):
        try:
            is_rows = options.get("grid") and isinstance(sequence, Sequence) and "/" in text
            result = verb(text if is_rows else sequence, **options)
        except InputError as error:
            raise InputError(f"sequence {number:,}, {shown(text)}: {error}") from None
        yield text, result
        if watcher:
            watcher(number, len(lines))
