"""`compare` on many sequences at once, a block of them at a time."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from algoprob.core.arrays import Floats
from algoprob.core.choosing import likeliest
from algoprob.core.errors import InputError
from algoprob.families.search import Search
from algoprob.models.forecasts import fresh_model
from algoprob.models.registry import ModelLike
from algoprob.models.scores import Expectation
from algoprob.models.traces import Stopwatch
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.probabilities import ROW_SUM_SLACK
from algoprob.tables.sample_input import (
    Padded,
    as_array,
    is_list_of_rows,
    is_sample_file,
    load_array,
    read_padded,
)
from algoprob.verbs.compare_batch_result import BatchComparison, BatchScore
from algoprob.verbs.distributions import Deaths, predicted, warn_of
from algoprob.verbs.sample import Samples

BLOCK_CELLS = 1 << 23  # 64 MB of probabilities at a time; a choice, not tuned


def holds_many(source: Any) -> bool:
    """An array of one row or one column is one sequence, and so is a DataFrame."""
    is_grid = getattr(source, "ndim", 0) == 2 and min(source.shape) > 1 and not hasattr(source, "columns")
    return is_grid or is_list_of_rows(source) or is_sample_file(source)


def compare_batch(
    source: Any,
    lengths: ArrayLike | None,
    mask: ArrayLike | None,
    alphabet: AlphabetLike | None,
    models: Mapping[str, ModelLike],
    predictions: Mapping[str, Any],
    search: Search,
) -> BatchComparison:
    if not models and not predictions:
        raise InputError("name at least one model")
    arrays = {
        name: as_array(name, load_array(Path(own)) if isinstance(own, str | Path) else own)
        for name, own in predictions.items()
    }
    size = next((array.shape[2] for array in arrays.values() if array.ndim == 3), 0)
    data = read_padded(
        source.whole() if isinstance(source, Samples) else source, lengths, mask, alphabet, size
    )
    if search.is_default and data.machine is not None:
        search = search.with_machine(data.machine)
    # A mistyped option or a wrong array is refused before any long work.
    searching = [fresh_model(model, len(data.alphabet), search).searches for model in models.values()]
    given = {name: _given_tally(name, array, data) for name, array in arrays.items()}
    tallies = {
        name: _model_tally(name, model, data, search, number, len(models))
        for number, (name, model) in enumerate(models.items())
    }
    informed = None if data.chances is None else _source_tally(data, data.chances)
    return BatchComparison(
        models={name: tally.score(informed) for name, tally in (tallies | given).items()},
        count=len(data.lengths),
        symbols=int(data.lengths.sum()),
        counts=_counts(data),
        program_bits=None if data.bits is None or informed else Expectation.over(data.bits),
        programs=None if data.bits is None or informed else data.bits.astype(float),
        informed=informed.score(None) if informed else None,
        alphabet=data.alphabet,
        machine=search.machine.name if any(searching) else None,
    )


class _Tally:
    """One predictor's sums, by sequence and by position."""

    def __init__(self, data: Padded) -> None:
        count, width = data.outputs.shape
        self.data, self.by_sequence, self.by_position = data, np.zeros(count), np.zeros(width)
        self.hits, self.has_guesses = np.zeros(width), False
        self.seconds: float | None = None

    def add(self, rows: slice, chances: Floats) -> None:
        """`chances` has a distribution for each symbol of these rows, or the chance of the one that came."""
        real = self.data.mask(rows)
        symbols, (sequences, positions) = self.data.outputs[rows][real].astype(np.int64), np.nonzero(real)
        if chances.ndim == 2:
            self.hits += np.bincount(positions, likeliest(chances) == symbols, real.shape[1])
            chances, self.has_guesses = chances[np.arange(len(symbols)), symbols], True
        with np.errstate(divide="ignore"):
            losses = 0.0 - np.log2(chances)
        self.by_sequence[rows] = np.bincount(sequences, losses, len(real))
        self.by_position += np.bincount(positions, losses, real.shape[1])

    def score(self, informed: "_Tally | None") -> BatchScore:
        counts, ruled_out = _counts(self.data), int(np.isinf(self.by_sequence).sum())
        mean = Expectation.over(self.by_sequence)
        return BatchScore(
            bits=mean.value,
            bits_error=mean.error,
            bits_per_symbol=None if ruled_out else self.by_sequence.sum() / counts.sum(),
            accuracy=self.hits.sum() / counts.sum() if self.has_guesses else None,
            regret=Expectation.over(self.by_sequence - informed.by_sequence) if informed else None,
            ruled_out=ruled_out,
            seconds=self.seconds,
            sequence_bits=self.by_sequence,
            loss_by_position=self.by_position / counts,
            accuracy_by_position=self.hits / counts if self.has_guesses else None,
        )


def _model_tally(
    name: str, model: ModelLike, data: Padded, search: Search, number: int, models: int
) -> _Tally:
    """It is this `number` of so many `models`, which progress takes for equal parts of the work."""
    tally, watch, count = _Tally(data), Stopwatch(), len(data.lengths)
    width, size = data.outputs.shape[1], len(data.alphabet)
    deaths: Deaths = []
    for rows in _blocks(data):

        def watcher(done: int, total: int, rows: slice = rows) -> None:
            scored = rows.start + (rows.stop - rows.start) * done // max(total, 1)
            search.workers.report(number * count + scored, models * count)

        padded = zip(data.outputs[rows], data.lengths[rows], strict=True)
        sequences = [row[:length].astype(np.int32) for row, length in padded]
        with watch.running():
            table, died = predicted(sequences, width, size, model, search.watched_by(watcher))
        deaths += [(rows.start + row, death) for row, death in died]
        tally.add(rows, table[data.mask(rows)])
    tally.seconds = watch.seconds
    warn_of(deaths, name)
    return tally


def _given_tally(name: str, array: NDArray[Any], data: Padded) -> _Tally:
    (count, width), size = data.outputs.shape, len(data.alphabet)
    if (
        array.ndim < 2
        or len(array) != count
        or array.shape[1] < width
        or array.shape[2:] not in ((), (size,))
    ):
        raise InputError(
            f"{name} has the shape {array.shape}, where sequences × positions × symbols is "
            f"({count}, {width} or more, {size}). Entry [i, t] predicts symbol t of sequence i, from t = 0"
        )
    tally = _Tally(data)
    for rows in _blocks(data):
        real = data.mask(rows)
        values = array[rows, :width][real].astype(np.float64)
        table = values.reshape(len(values), size if array.ndim == 3 else 1)
        sums = table.sum(axis=1, keepdims=True)
        faults = {"is not a probability: give no logits or logarithms": ~((table >= 0) & (table <= 1))}
        if array.ndim == 3:
            faults["does not sum to 1"] = abs(sums - 1) > ROW_SUM_SLACK
        for fault, where in faults.items():
            if where.any():
                row, position = np.argwhere(real)[where.any(axis=1).argmax()]
                raise InputError(f"{name}[{rows.start + row}, {position}] {fault}")
        tally.add(rows, table / sums if array.ndim == 3 else values)
    return tally


def _source_tally(data: Padded, chances: NDArray[np.floating]) -> _Tally:
    """A source has two symbols, so the chance of the one that came gives both."""
    tally = _Tally(data)
    for rows in _blocks(data):
        real = data.mask(rows)
        came = chances[rows][real].astype(np.float64)[:, np.newaxis]
        tally.add(rows, np.where(data.outputs[rows][real][:, np.newaxis] == [0, 1], came, 1 - came))
    return tally


def _blocks(data: Padded) -> Iterator[slice]:
    count, width = data.outputs.shape
    size = max(BLOCK_CELLS // (width * len(data.alphabet)), 1)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def _counts(data: Padded) -> NDArray[np.int64]:
    """How many sequences reach each position."""
    return np.asarray(len(data.lengths) - np.bincount(data.lengths).cumsum()[:-1])
