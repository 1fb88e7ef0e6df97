"""`score_each` for complexities, as lists of tuples that are ready to unpack. A bad sequence is refused."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from algoprob.core.options import named
from algoprob.sequences.many import Many
from algoprob.verbs.study import Case, Scoresheet
from algoprob.verbs.study_work import Outcome, Work, without_errors

if TYPE_CHECKING:
    from algoprob.families.definitions import MachineLike
    from algoprob.verbs.complexity_result import Complexity


class Scored(NamedTuple):
    """One sequence of `complexity_each`.

    Examples
    --------
    >>> text, length, result = complexity_each(["0110"], "literal")[0]
    >>> text, length, result.km_bits
    ('0110', 4, 4.0)
    """

    text: str  # the line, or a FASTA record's name
    length: int
    complexity: Complexity


class Complexities(Scoresheet):
    """What `complexity_each` returns: a `Scoresheet` whose items are `Scored`.

    Examples
    --------
    >>> complexity_each(["01", "011"], "literal").columns()["km_bits_high"]
    [2.0, 3.0]
    """

    def _item(self, case: Case) -> Scored:
        return Scored(case.text, case.length or 0, case.result)


class TableEstimates(Scoresheet):
    """What `estimate_each` returns: a `Scoresheet` whose items are (text, result).

    Examples
    --------
    >>> estimate_each(["0000", "0110"], "ctm").columns()["in_table"]
    [True, True]
    """

    def _item(self, case: Case) -> tuple[str, Any]:
        return case.text, case.result


def complexity_each(sequences: Many, machine: MachineLike = "default", **options: Any) -> Complexities:
    """`complexity` for many sequences. Equal ones are searched once.

    Parameters
    ----------
    sequences
        A list, or a text or file with a sequence on each line or in each record.
    machine, **options
        Those of `read_sequence` and `complexity`. A `watcher` is told how many searches are done.

    Examples
    --------
    >>> [scored.complexity.km_bits for scored in complexity_each(["0000", "0101"], "echo", max_length=12)]
    [4.0, 7.0]
    """
    return Complexities.of(*_scored("complexity", sequences, options | {"machine": machine}))


def estimate_each(sequences: Many, method: str = "bdm", **options: Any) -> TableEstimates:
    """The text and the `bdm` or `ctm` of each line of a text or file, or of each item of a list.

    Parameters
    ----------
    sequences
        A list, or a text or file with a sequence on each line or in each record. With `grid`, each is a
        picture, with slashes between its rows. A list may also hold matrices, images or graphs.
    method
        `bdm` or `ctm`.
    **options
        Those of `read_sequence` and of the method. A `watcher` is told how many are done, of how many.

    Examples
    --------
    >>> [(text, round(result.bits)) for text, result in estimate_each(["HHHHHHHH", "HTTHHHTH"], "ctm")]
    [('HHHHHHHH', 19), ('HTTHHHTH', 22)]
    """
    named("table method", method, dict.fromkeys(["bdm", "ctm"]))
    return TableEstimates.of(*_scored(method, sequences, options))


def _scored(verb: str, sequences: Many, options: dict[str, Any]) -> tuple[Work, list[Outcome]]:
    work = Work(verb, sequences, None, None, False, options)
    return work, without_errors(work.outcomes())
