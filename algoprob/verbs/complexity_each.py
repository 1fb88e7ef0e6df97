"""The complexity of many sequences in one run, all over one alphabet so that their figures compare."""

from collections import abc
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search
from algoprob.sequences import Sequence
from algoprob.sequences.many import Many, read_many
from algoprob.verbs.complexity import complexity
from algoprob.verbs.complexity_result import Complexity
from algoprob.verbs.csv_rows import CsvRows

# A figure's short name, and the field of `Complexity` that holds its bounds.
FIGURE_FIELDS = {
    "km": "km_bounds",
    "prior": "prior_bits",
    "kt": "kt_bounds",
    "k": "k_bounds",
    "halting_prior": "halting_prior_bits",
    "speed_prior": "speed_prior_bits",
    "speed_kt": "speed_kt_bits",
}
# The same for every machine, since the rows of one run may come from two.
SCORE_COLUMNS = (
    "sequence",
    "length",
    *(f"{short}_{part}" for short in FIGURE_FIELDS for part in ("bits_low", "bits_high", "kind")),
    "normalised_prior_bits_estimate",
    "km_witness",
    "alphabet_size",
    "machine",
    "budgets",
    "prior_estimate_bits",
    "prior_estimate_error",
)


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


class Complexities(CsvRows, abc.Sequence[Scored]):
    """What `complexity_each` returns: a list of `Scored`. It has a row for each, and prints as CSV.

    Examples
    --------
    >>> complexity_each(["01", "011"], "literal").columns()["km_bits_high"]
    [2.0, 3.0]
    """

    scores: tuple[Scored, ...]

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, place: Any) -> Any:
        return self.scores[place]

    def columns(self) -> dict[str, list[Any]]:
        """An unbounded figure is None, and so is one that the machine lacks."""
        rows = [_row(*scored) for scored in self.scores]
        return {name: [row.get(name) for row in rows] for name in SCORE_COLUMNS}

    def _json(self) -> object:
        return [{"sequence": text, "length": length, **own._json()} for text, length, own in self.scores]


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
    lines = read_many(sequences, options)
    return Complexities(tuple(score(lines, Search.taken(machine, options), options)))


def score(lines: list[tuple[str, Sequence]], search: Search, options: dict[str, Any]) -> Iterator[Scored]:
    """Each line's result, in order, as soon as it is known."""
    # 123 and 1,2,3 have the same symbols, but only the second is numbers.
    keys = [(sequence.symbols.tobytes(), sequence.numbers) for _, sequence in lines]
    results, distinct = dict[object, Complexity](), len(set(keys))

    def report(*_: int) -> None:
        search.workers.report(len(results), distinct)

    for key, (text, sequence) in zip(keys, lines, strict=True):
        if key not in results:
            results[key] = complexity(sequence, search=search, watcher=report, **options)
            report()
        yield Scored(text, len(sequence), replace(results[key], reading=sequence.reading))


def _row(text: str, length: int, result: Complexity) -> dict[str, object]:
    row: dict[str, object] = {"sequence": text, "length": length}
    for short, name in FIGURE_FIELDS.items():
        if name in result.kinds:
            row[f"{short}_bits_low"], row[f"{short}_bits_high"] = getattr(result, name)
            row[f"{short}_kind"] = result.kinds[name]
    witness = result.witnesses.get("km")
    budgets = (
        " ".join([f"{member}:", *(f"{key}={value}" for key, value in own.items())])
        for member, own in result.budgets.items()
    )
    return row | {
        "normalised_prior_bits_estimate": result.normalised_prior_bits,
        "km_witness": witness.text if witness else "",
        "alphabet_size": len(result.alphabet),
        "machine": result.machine,
        "budgets": "; ".join(budgets),
        "prior_estimate_bits": result.prior_estimate_bits,
        "prior_estimate_error": result.prior_estimate_error,
    }
