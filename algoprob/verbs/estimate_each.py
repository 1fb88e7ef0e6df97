"""Table estimates of many sequences, all over one alphabet so that their figures compare."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from algoprob.core.errors import InputError
from algoprob.sequences import Sequence
from algoprob.sequences.many import Many, read_many
from algoprob.sequences.tokens import shown
from algoprob.tables.estimates import Decomposition, TableValue
from algoprob.verbs.bdm import bdm
from algoprob.verbs.ctm import ctm

if TYPE_CHECKING:
    from algoprob.core.workers import Watcher


def estimate_each(
    sequences: Many, method: str = "bdm", *, watcher: Watcher | None = None, **options: Any
) -> list[tuple[str, Decomposition | TableValue]]:
    """The text and the `bdm` or `ctm` of each line of a text or file, or of each item of a list.

    `options` are those of `read_sequence` and of the method.
    """
    if method not in ("bdm", "ctm"):
        raise InputError(f"a table method is bdm or ctm, not {method!r}")
    alphabet = options.get("alphabet")
    lines = read_many(sequences, options)
    return list(estimate(lines, method, watcher, options | {"alphabet": alphabet}))


def estimate(
    lines: list[tuple[str, Sequence]],
    method: str,
    watcher: Watcher | None,
    options: dict[str, Any],
    skipped: int = 0,
) -> Iterator[tuple[str, Decomposition | TableValue]]:
    """Each line's result but for the first `skipped`, in order, as soon as it is known."""
    verb = bdm if method == "bdm" else ctm
    for number, (text, sequence) in enumerate(lines[skipped:], skipped + 1):
        try:
            result = verb(sequence, **options)
        except InputError as error:
            raise InputError(f"sequence {number:,}, {shown(text)}: {error}") from None
        yield text, result
        if watcher:
            watcher(number, len(lines))
