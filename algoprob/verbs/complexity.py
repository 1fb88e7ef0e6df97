"""The verb `complexity`: a search for bounds, or an estimate from a table, as `method` says."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from algoprob.core.options import named, options_of, require_known

if TYPE_CHECKING:
    from algoprob.families.definitions import MachineLike
    from algoprob.families.search import SearchOptions
    from algoprob.sequences import SequenceLike
    from algoprob.sequences.alphabets import AlphabetLike
    from algoprob.tables.lookup import OutputTableLike
    from algoprob.tables.partition import Partition
    from algoprob.verbs.bdm_result import Decomposition
    from algoprob.verbs.complexity_result import Complexity, Stage
    from algoprob.verbs.ctm import TableValue

# Imported on first use, so that the table methods never load numba.
METHODS = {
    "search": "algoprob.verbs.complexity_search:search_complexity",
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
    max_survivors: int | None = ...,
    samples: int | None = ...,
    seed: int = ...,
    speed_error: float | None = ...,
    time: float | None = ...,
    history: bool = ...,
    on_stage: Callable[[Stage], None] | None = ...,
    **searching: Unpack[SearchOptions],
) -> Complexity: ...


@overload
def complexity(
    sequence: Any,
    *,
    method: Literal["bdm"],
    table: OutputTableLike | None = ...,
    grid: bool | None = ...,
    alphabet: AlphabetLike | None = ...,
    block: int | None = ...,
    step: int | None = ...,
    overlap: int | None = ...,
    partition: Partition = ...,
    min_length: int | None = ...,
    flips: bool = ...,
    graph: bool = ...,
    directed: bool | None = ...,
    orders: int = ...,
) -> Decomposition: ...


@overload
def complexity(
    sequence: SequenceLike,
    *,
    method: Literal["ctm"],
    table: OutputTableLike | None = ...,
    grid: bool | None = ...,
    alphabet: AlphabetLike | None = ...,
    window: int | None = ...,
    prior_random: float = ...,
) -> TableValue: ...


def complexity(
    sequence: Any, machine: MachineLike | None = None, *, method: str = "search", **options: Any
) -> Any:
    """The complexity of a sequence: bounds on M, m, Km, K, Kt and the speed priors, or an estimate of K.

    Parameters
    ----------
    sequence
        Anything that `read_sequence` takes. `bdm` and `ctm` also take a picture, and `bdm` a graph.
    machine
        What to search. The default hands whole numbers that are not from a small set to `recurrence`.
    method
        `search` for proved bounds and witnesses. `bdm` and `ctm` give estimates, and take the options of the
        verbs of those names. The options below are those of `search`.
    alphabet
        The symbols in order; by default, those that occur.
    given
        Side information for programs to read.
    max_survivors
        How many programs to follow past each 1,024 symbols.
    samples, seed
        How many programs of each machine to sample for the estimate of M, and from which seed. By default
        a trial settles how many; 0 gives no estimate.
    speed_error
        Run more phases until the speed prior has this relative error.
    time
        Raise the budgets for so many seconds, up to the length budget if one is named.
    history, on_stage
        Whether to search with smaller budgets too, and a function that is told each `Stage` of the bounds.
    **searching
        A `search`, or the keywords of `Search.of`.

    Examples
    --------
    >>> complexity("0101010101", "echo", max_length=14).witnesses["km"].text
    'print:0 print:1 jump:0'
    >>> round(complexity("0101010101", method="ctm").bits)
    24
    """
    verb, known = _imported(named("method", method, METHODS))
    if machine is not None:
        options["machine"] = machine
    require_known(f"method {method}", options, known)
    return verb(sequence, **options)


@cache  # finding a name anew would take as long as `ctm` does
def _imported(name: str) -> tuple[Callable[..., Any], list[str]]:
    """A method's function, and its keywords."""
    verb = resolve_name(name)
    known = dict(options_of(verb, fixed=1))
    if known.pop("searching", None):
        known |= resolve_name("algoprob.families.search:SearchOptions").__annotations__
    return verb, list(known)
