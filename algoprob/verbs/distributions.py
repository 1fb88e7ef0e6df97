"""`distributions`: what a predictor says at every position of many sequences."""

import logging
from collections.abc import Iterable, Sequence
from threading import Event
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.choosing import normalised
from algoprob.core.errors import InputError, require_range
from algoprob.core.workers import Workers
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.models.forecasts import fresh_model, observed
from algoprob.models.registry import ModelLike, model_name
from algoprob.sequences import read_sequence
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.tables.samples import Batch
from algoprob.verbs.sample import Samples

if TYPE_CHECKING:
    from algoprob.models.sampled import Death, SampledMixture

MOST_PROBABILITIES_RETURNED = 1 << 29  # 4 GB
MOST_PLACES_NAMED = 8  # in a warning

Deaths = list[tuple[int, "Death"]]  # where sampled programs died out, each with its row


def distributions(
    sequences: Samples | Batch | Iterable[ArrayLike],
    lengths: ArrayLike | None = None,
    model: ModelLike = "universal",
    *,
    alphabet: AlphabetLike | None = None,
    alphabet_size: int | None = None,
    machine: MachineLike = "default",
    **searching: Unpack[SearchOptions],
) -> Floats:
    """An N × T × A array: [i, t] is the distribution of symbol t of sequence i, given those before it.

    Parameters
    ----------
    sequences
        Each is text, or places in the alphabet. `Samples` or a `Batch` bring their lengths and alphabet.
    lengths
        Of each sequence. What lies past it is padding, and gets zeros.
    model
        A name with options, or a `Predictor`. Each sequence meets a fresh one, or its own copy.
    alphabet, alphabet_size
        The symbols in order, or how many there are; by default 0 and 1.
    machine, **searching
        What models that search use: a `search`, or the keywords of `Search.of`. Samples bring their machine.

    Examples
    --------
    >>> distributions(["11"], model="kt").tolist()
    [[[0.5, 0.5], [0.25, 0.75]]]
    """
    search = Search.of(machine, **searching)
    if isinstance(sequences, Samples):
        sequences = sequences.whole()
    if isinstance(sequences, Batch):
        if search.is_default and sequences.machine is not None:
            search = search.with_machine(sequences.machine)
        alphabet = sequences.alphabet if alphabet is None and alphabet_size is None else alphabet
        lengths = sequences.lengths if lengths is None else lengths
        sequences = sequences.outputs
    symbols = output_alphabet(alphabet, alphabet_size)
    padded = _padded_rows(sequences, symbols)
    width = max(map(len, padded), default=0)
    cells = len(padded) * width * len(symbols)
    require_range("sequences × positions × symbols", cells, 0, MOST_PROBABILITIES_RETURNED)
    rows = [_checked(number, row, len(symbols)) for number, row in enumerate(_cut(padded, lengths))]
    table, deaths = predicted(rows, width, len(symbols), model, search)
    warn_of(deaths, model_name(model))
    return table


def predicted(
    rows: Sequence[Symbols], width: int, alphabet_size: int, model: ModelLike, search: Search
) -> tuple[Floats, Deaths]:
    """The array of `distributions`, for rows that have been checked and have no padding."""
    threads, watcher, search = search.workers.threads, search.workers.watcher, search.on_one_thread()

    # Simple outputs come up again and again, and are scored once.
    twins: dict[bytes, list[int]] = {}
    for number, row in enumerate(rows):
        twins.setdefault(row.tobytes(), []).append(number)
    table = np.zeros((len(rows), width, alphabet_size))
    deaths: dict[int, list[Death]] = {}  # by row

    def score(numbers: list[int], stop: Event | None) -> None:
        row, predictor = rows[numbers[0]], fresh_model(model, alphabet_size, search)
        if getattr(predictor, "on_death", None):  # one warning for all rows, in place of one for each
            cast("SampledMixture", predictor).on_death = deaths.setdefault(numbers[0], []).append
        if len(row) and not (stop and stop.is_set()):
            table[numbers, : len(row)] = normalised(observed(predictor, row)[1])

    # Users' own models need not be safe in threads.
    workers = Workers(threads if isinstance(model, str) or threads is not None else 1, watcher)
    list(workers.map(score, list(twins.values())))
    return table, [(row, death) for row in sorted(deaths) for death in deaths[row]]


def warn_of(deaths: Deaths, model: str) -> None:
    if deaths:
        logging.getLogger("algoprob").warning("%s: %s", model, _summary(deaths))


def _summary(deaths: Deaths) -> str:
    def places(deaths: Deaths) -> str:
        named = [f"[{row}, {death.position - 1}]" for row, death in deaths[:MOST_PLACES_NAMED]]
        return ", ".join(named) + (f" and {more:,} more" if (more := len(deaths) - len(named)) else "")

    final = [(row, death) for row, death in deaths if not death.recovered]
    then = f", except at {places(final)}. Once no program is left, ppm predicts the rest" if final else ""
    return f"No sampled program printed the symbols at {places(deaths)}. New samples got past them{then}."


def _padded_rows(sequences: Iterable[Any], alphabet: tuple[str, ...]) -> list[NDArray[Any]]:
    if isinstance(sequences, str | bytes) or not isinstance(sequences, Iterable):
        raise InputError("give a list of sequences, or an array with a row for each")
    rows = []
    for number, given in enumerate(sequences):
        try:
            row = np.frombuffer(given, np.uint8) if isinstance(given, bytes) else np.asarray(given)
        except ValueError:
            raise InputError(f"row {number} must be a flat sequence") from None
        rows.append(read_sequence(given, alphabet=alphabet).symbols if row.dtype.kind == "U" else row)
        if rows[-1].ndim != 1 or (rows[-1].size and rows[-1].dtype.kind not in "biu"):
            raise InputError(f"row {number} must be text, or a flat sequence of whole numbers")
    return rows


def _cut(rows: list[NDArray[Any]], lengths: ArrayLike | None) -> list[NDArray[Any]]:
    if lengths is None:
        return rows
    sizes = np.asarray(lengths)
    if sizes.shape != (len(rows),) or (sizes.size and sizes.dtype.kind not in "iu"):
        raise InputError(f"lengths must hold one whole number for each of the {len(rows):,} sequences")
    for number, (row, size) in enumerate(zip(rows, sizes.tolist(), strict=True)):
        require_range(f"the length of row {number}", size, 0, len(row))
    return [row[:size] for row, size in zip(rows, sizes.tolist(), strict=True)]


def _checked(number: int, row: NDArray[Any], alphabet_size: int) -> Symbols:
    if len(outside := row[(row < 0) | (row >= alphabet_size)]):
        raise InputError(
            f"row {number} has the symbol {outside[0]}, outside 0 to {alphabet_size - 1}: "
            "give alphabet_size, or lengths if it is padding"
        )
    return row.astype(np.int32)
