"""The verb `complexity`: a search for bounds, or an estimate from a table, as `method` says."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, overload

from algoprob.core.options import named, options_of, require_known

if TYPE_CHECKING:
    from algoprob.core.workers import Watcher
    from algoprob.families.definitions import MachineLike, Settings
    from algoprob.sequences import SequenceLike
    from algoprob.sequences.alphabets import AlphabetLike
    from algoprob.tables.lookup import TableLike
    from algoprob.tables.partition import Partition
    from algoprob.verbs.bdm import Decomposition
    from algoprob.verbs.bounds_result import Complexity, Stage
    from algoprob.verbs.ctm import TableValue

# Imported on first use, so that the table methods never load numba.
METHODS = {
    "search": "algoprob.verbs.bounds:complexity",
    "bdm": "algoprob.verbs.bdm:bdm",
    "ctm": "algoprob.verbs.ctm:ctm",
}


@overload
def complexity(
    sequence: SequenceLike,
    machine: MachineLike = ...,
    *,
    method: Literal["search"] = ...,
    alphabet: AlphabetLike | None = ...,
    given: SequenceLike | None = ...,
    settings: Settings | None = ...,
    max_length: int | None = ...,
    max_steps: int | None = ...,
    max_survivors: int | None = ...,
    speed_error: float | None = ...,
    time: float | None = ...,
    history: bool = ...,
    threads: int | None = ...,
    scheduler: str | None = ...,
    watcher: Watcher | None = ...,
    on_stage: Callable[[Stage], None] | None = ...,
) -> Complexity: ...


@overload
def complexity(
    sequence: SequenceLike,
    *,
    method: Literal["bdm"],
    table: TableLike | None = ...,
    grid: bool | None = ...,
    alphabet: AlphabetLike | None = ...,
    block: int | None = ...,
    step: int | None = ...,
    overlap: int | None = ...,
    partition: Partition = ...,
    min_length: int | None = ...,
    flips: bool = ...,
) -> Decomposition: ...


@overload
def complexity(
    sequence: SequenceLike,
    *,
    method: Literal["ctm"],
    table: TableLike | None = ...,
    grid: bool | None = ...,
    alphabet: AlphabetLike | None = ...,
    window: int | None = ...,
    prior_random: float = ...,
) -> TableValue: ...


def complexity(
    sequence: SequenceLike, machine: MachineLike | None = None, *, method: str = "search", **options: Any
) -> Any:
    """The complexity of a sequence.

    `search` gives bounds on M, m, Km, K, Kt and the speed priors, with witnesses; its options are those of
    `algoprob.verbs.bounds.complexity`. `bdm` and `ctm` give estimates, as the verbs of those names do.
    """
    verb = _imported(named("method", method, METHODS))
    if machine is not None:
        options["machine"] = machine
    require_known(f"method {method}", options, options_of(verb, fixed=1))
    return verb(sequence, **options)


_imported = cache(resolve_name)  # finding a name anew would take as long as `ctm` does
