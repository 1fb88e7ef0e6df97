"""`sample`: run a machine on random programs.

A sample's output starts with x with probability M(x), under the budgets. So a predictor that minimises
its log-loss on the samples tends to Solomonoff's normalised M.
"""

import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

import numpy as np

from algoprob.core.errors import InputError, require_range, require_whole
from algoprob.core.saving import require_writable, whole_file
from algoprob.core.workers import Watcher, Workers
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike, Settings, definition, load_machine
from algoprob.families.machine import Machine
from algoprob.families.programs import STATUSES
from algoprob.search.draws import Drawer
from algoprob.search.random_words import program_keys
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.tables.sample_files import BYTES_A_ROW, write_lines, write_npz
from algoprob.tables.samples import Batch

MOST_SAMPLES = 10**18
LONGEST_SAMPLE = 1_000_000
LARGEST_BATCH = 1 << 30  # symbols, padding included
USUAL_BATCH, USUAL_ROWS = 1 << 21, 8192


@dataclass(frozen=True)
class Saved:
    """Everything here is exact for the samples that were written."""

    path: str
    count: int
    symbols: int
    empty: int  # how many printed nothing
    bits: float  # the programs' total length, an upper bound on the total of -log2 M(output)
    statuses: dict[str, int]


@dataclass(frozen=True)
class Samples:
    """Iterating draws the samples in batches, and gives the same ones every time."""

    count: int | None  # None for no end
    length: int
    seed: int
    start: int
    batch_size: int
    max_length: int | None
    alphabet: tuple[str, ...] = field(repr=False)
    machine: Machine = field(repr=False)
    _drawer: Drawer = field(repr=False, compare=False)
    _workers: Workers = field(repr=False, compare=False)

    def __iter__(self) -> Iterator[Batch]:
        end = self.start + (MOST_SAMPLES if self.count is None else self.count)
        return self._workers.map(
            lambda first, stop: self._batch(first, min(self.batch_size, end - first), stop),
            range(self.start, end, self.batch_size),
        )

    def whole(self) -> Batch:
        """Every sample in one batch."""
        require_range("count × length in one batch", self._finite_count() * self.length, 1, LARGEST_BATCH)
        batches = list(self)
        outputs, lengths, bits, status, code = (
            np.concatenate([getattr(batch, name) for batch in batches])
            for name in ("outputs", "lengths", "bits", "status", "code")
        )
        offsets = np.concatenate([[0], *(np.diff(batch.offsets) for batch in batches)]).cumsum()
        return Batch(outputs, lengths, bits, status, code, offsets, self.alphabet)

    def save(self, path: str | Path, overwrite: bool = False) -> Saved:
        """Write a .npz or .jsonl file. The path `-` is JSON Lines on standard output."""
        path, count, tally = Path(path), self._finite_count(), _Tally()
        batches, suffix = map(tally.add, self), path.suffix.lower()
        if path == Path("-"):
            write_lines(sys.stdout.buffer, batches)
            sys.stdout.buffer.flush()
        elif suffix in (".npz", ".jsonl"):
            require_writable(path, overwrite)
            _require_space(path, count * (BYTES_A_ROW + self.length * (suffix == ".npz")))
            with whole_file(path, overwrite) as file:
                if suffix == ".npz":
                    write_npz(file, batches, (count, self.length), self._about(), path.parent)
                else:
                    write_lines(file, batches)
        else:
            raise InputError(f"{path}: the name must end in .npz or .jsonl, which sets the format")
        statuses = {name: many for name, many in zip(STATUSES, tally.statuses.tolist(), strict=True) if many}
        return Saved(str(path), count, tally.symbols, tally.empty, tally.bits, statuses)

    def _batch(self, first: int, count: int, stop: Event | None) -> Batch:
        draws = self._drawer(program_keys(self.seed, first, count), stop)
        bits = draws.program_lengths.astype(np.float64) * self.machine.bits(1)
        offsets = np.append(0, draws.code_sizes.cumsum())
        return Batch(draws.outputs, draws.lengths, bits, draws.fates, draws.code, offsets, self.alphabet)

    def _finite_count(self) -> int:
        if self.count is None:
            raise InputError("these samples have no end: give a count")
        return self.count

    def _about(self) -> dict[str, object]:
        """The arguments of `sample` that give these samples again."""
        names = ("count", "length", "seed", "start", "max_length", "alphabet")
        return {name: getattr(self, name) for name in names} | {"machine": definition(self.machine)}


def sample(
    count: int | None,
    length: int = 256,
    seed: int = 0,
    machine: MachineLike = "default",
    *,
    alphabet: AlphabetLike | None = None,
    alphabet_size: int | None = None,
    settings: Settings | None = None,
    max_length: int | None = None,
    max_steps: int | None = None,
    start: int = 0,
    batch_size: int | None = None,
    threads: int | None = None,
    watcher: Watcher | None = None,
) -> Samples:
    """`count` outputs of random programs, of up to `length` symbols; without a count they have no end.

    Sample number i of a seed is always the same, and `start` is the number of the first.
    Without `max_length`, programs may be far longer than the search can reach.
    """
    count = None if count is None else require_whole("count", count, 1, MOST_SAMPLES)
    length = require_whole("length", length, 1, LONGEST_SAMPLE)
    seed, start = require_whole("seed", seed, 0, 2**63 - 1), require_whole("start", start, 0, MOST_SAMPLES)
    if batch_size is None:
        batch_size = min(USUAL_BATCH // length, USUAL_ROWS)
    batch_size = require_whole("batch_size", batch_size, 1, LARGEST_BATCH // length)
    symbols, workers = output_alphabet(alphabet, alphabet_size), Workers(threads, watcher)
    loaded = load_machine(machine, settings, max_length, max_steps)
    if any(key.rpartition(".")[2] == "max_length" for key in settings or {}):
        raise InputError(
            "a machine's max_length field limits only the search: to limit samples, give --max-length"
        )
    drawer = loaded.drawer(len(symbols), length, max_length is not None)
    return Samples(count, length, seed, start, batch_size, max_length, symbols, loaded, drawer, workers)


class _Tally:
    def __init__(self) -> None:
        self.symbols, self.empty, self.bits, self.statuses = 0, 0, 0.0, np.zeros(len(STATUSES), np.int64)

    def add(self, batch: Batch) -> Batch:
        self.symbols += int(batch.lengths.sum())
        self.empty += len(batch) - int(np.count_nonzero(batch.lengths))
        self.bits += float(batch.bits.sum())
        self.statuses += np.bincount(batch.status, minlength=len(STATUSES))
        return batch


def _require_space(path: Path, size: int) -> None:
    if size > (free := shutil.disk_usage(path.parent).free):
        raise InputError(
            f"{path} needs at least {size / 1e9:,.1f} GB, and its disk has {free / 1e9:,.1f} GB free"
        )
