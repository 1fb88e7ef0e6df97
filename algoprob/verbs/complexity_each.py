"""The complexity of many sequences in one run, all over one alphabet so that their figures compare."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from algoprob.core.saving import as_text
from algoprob.core.workers import Watcher
from algoprob.families.definitions import MachineLike, Settings, load_machine
from algoprob.sequences import Sequence
from algoprob.sequences.many import Many, read_many
from algoprob.verbs.bounds import complexity
from algoprob.verbs.bounds_result import Complexity

# A figure's short name, and the field of `Complexity` that holds its bounds.
FIGURES = {
    "km": "km_bounds",
    "prior": "prior_bits",
    "kt": "kt_bounds",
    "k": "k_bounds",
    "halting_prior": "halting_prior_bits",
    "speed_prior": "speed_prior_bits",
    "speed_kt": "speed_kt_bits",
}
# The same for every machine, since the rows of one run may come from two.
COLUMNS = (
    "sequence",
    "length",
    *(f"{short}_{part}" for short in FIGURES for part in ("bits_low", "bits_high", "kind")),
    "normalised_prior_bits_estimate",
    "km_witness",
    "alphabet_size",
    "machine",
    "budgets",
)


class Scored(NamedTuple):
    text: str  # the line, or a FASTA record's name
    length: int
    complexity: Complexity


def complexity_each(
    sequences: Many,
    machine: MachineLike = "default",
    *,
    settings: Settings | None = None,
    watcher: Watcher | None = None,
    **options: Any,
) -> list[Scored]:
    """`complexity` for each line of a text or file, or each item of a list. Equal ones are searched once.

    `options` are those of `read_sequence` and `complexity`. `watcher` is told how many searches are done.
    """
    lines = read_many(sequences, options)
    return list(score(lines, machine, settings, watcher, options))


def score(
    lines: list[tuple[str, Sequence]],
    machine: MachineLike,
    settings: Settings | None,
    watcher: Watcher | None,
    options: dict[str, Any],
) -> Iterator[Scored]:
    """Each line's result, in order, as soon as it is known."""
    if machine != "default":  # there, `complexity` picks the machine by the sequence
        machine, settings = load_machine(machine, settings), None
    # 123 and 1,2,3 have the same symbols, but only the second is numbers.
    keys = [(sequence.symbols.tobytes(), sequence.numbers) for _, sequence in lines]
    results, distinct = dict[object, Complexity](), len(set(keys))

    def report(*_: int) -> None:
        if watcher:
            watcher(len(results), distinct)

    for key, (text, sequence) in zip(keys, lines, strict=True):
        if key not in results:
            results[key] = complexity(sequence, machine, settings=settings, watcher=report, **options)
            report()
        yield Scored(text, len(sequence), replace(results[key], reading=sequence.reading))


def as_csv(scores: list[Scored]) -> str:
    """A row for each sequence. An unbounded figure is an empty cell, and so is one that the machine lacks."""
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(_row(*scored) for scored in scores)
    return text.getvalue()


def _row(text: str, length: int, result: Complexity) -> dict[str, object]:
    row: dict[str, object] = {"sequence": as_text(text), "length": length}
    for short, name in FIGURES.items():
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
        "km_witness": as_text(witness.text) if witness else "",
        "alphabet_size": len(result.alphabet),
        "machine": as_text(result.machine),
        "budgets": as_text("; ".join(budgets)),
    }
