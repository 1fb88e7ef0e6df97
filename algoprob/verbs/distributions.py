"""`distributions`: what a predictor says at every position of many sequences."""

import logging
from collections.abc import Iterable
from threading import Event
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.errors import InputError, require_range
from algoprob.core.predictor import normalised
from algoprob.core.workers import Workers
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.models.forecasts import fresh_model
from algoprob.models.registry import ModelLike
from algoprob.sequences import read_sequence
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.tables.samples import Batch

if TYPE_CHECKING:
    from algoprob.models.sampled import Death, SampledMixture

MOST_PROBABILITIES_RETURNED = 1 << 29  # 4 GB
MOST_PLACES_NAMED = 8  # in a warning


def distributions(
    sequences: Batch | Iterable[ArrayLike],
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
        Each is text, or places in the alphabet. A `Batch` of samples brings its own lengths and alphabet.
    lengths
        Of each sequence. What lies past it is padding, and gets zeros.
    model
        A name with options, or a `Predictor`. Each sequence meets a fresh one, or its own copy.
    alphabet, alphabet_size
        The symbols in order, or how many there are; by default 0 and 1.
    machine, **searching
        What models that search use: a `search`, or the keywords of `Search.of`.

    Examples
    --------
    >>> distributions(["11"], model="kt").tolist()
    [[[0.5, 0.5], [0.25, 0.75]]]
    """
    if isinstance(sequences, Batch):
        alphabet = sequences.alphabet if alphabet is None and alphabet_size is None else alphabet
        lengths = sequences.lengths if lengths is None else lengths
        sequences = sequences.outputs
    symbols = output_alphabet(alphabet, alphabet_size)
    padded = _padded_rows(sequences, symbols)
    shape = len(padded), max(map(len, padded), default=0), len(symbols)
    require_range(
        "sequences × positions × symbols", shape[0] * shape[1] * shape[2], 0, MOST_PROBABILITIES_RETURNED
    )
    rows = [_checked(number, row, len(symbols)) for number, row in enumerate(_cut(padded, lengths))]
    search = Search.of(machine, **searching)
    threads, watcher, search = search.workers.threads, search.workers.watcher, search.on_one_thread()

    # Simple outputs come up again and again, and are scored once.
    twins: dict[bytes, list[int]] = {}
    for number, row in enumerate(rows):
        twins.setdefault(row.tobytes(), []).append(number)
    table = np.zeros(shape)
    deaths: dict[int, list[Death]] = {}  # by row

    def score(numbers: list[int], stop: Event | None) -> None:
        row, predictor = rows[numbers[0]], fresh_model(model, len(symbols), search)
        if getattr(predictor, "on_death", None):  # one warning for all rows, in place of one for each
            cast("SampledMixture", predictor).on_death = deaths.setdefault(numbers[0], []).append
        if len(row) and not (stop and stop.is_set()):
            weights = predictor.observe(row, table=True).table
            assert weights is not None
            table[numbers, : len(row)] = normalised(weights)

    # Users' own models need not be safe in threads.
    workers = Workers(threads if isinstance(model, str) or threads is not None else 1, watcher)
    list(workers.map(score, list(twins.values())))
    if died := sorted((row, own) for row, own in deaths.items() if own):
        logging.getLogger("algoprob").warning(_summary(died))
    return table


def _summary(died: "list[tuple[int, list[Death]]]") -> str:
    def places(deaths: "list[tuple[int, Death]]") -> str:
        named = [f"[{row}, {death.position - 1}]" for row, death in deaths[:MOST_PLACES_NAMED]]
        return ", ".join(named) + (f" and {more:,} more" if (more := len(deaths) - len(named)) else "")

    deaths = [(row, death) for row, own in died for death in own]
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
