"""`sample`: run a machine on random programs, or draw from a source.

A sample's output starts with x with probability M(x), under the budgets. So a predictor that minimises
its log-loss on the samples tends to Solomonoff's normalised M.
"""

import shutil
import sys
from collections.abc import Iterator
from dataclasses import field, replace
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Any, Unpack

import numpy as np

from algoprob.core.budget import Budget
from algoprob.core.errors import InputError, require_range, require_whole
from algoprob.core.figure import Figure
from algoprob.core.report import Report, shown_alphabet
from algoprob.core.result import Result, Tabular
from algoprob.core.saving import require_writable, whole_file
from algoprob.core.workers import Workers
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike, definition
from algoprob.families.machine import Machine
from algoprob.families.programs import STATUSES
from algoprob.families.search import Search, SearchOptions
from algoprob.search.draws import Drawer
from algoprob.search.random_words import program_keys
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.tables.sample_files import BYTES_A_ROW, write_lines, write_npz
from algoprob.tables.sample_sources import TreeSource, make_source
from algoprob.tables.samples import LARGEST_BATCH, Batch
from algoprob.tables.table import spelled

MOST_SAMPLES = 10**18  # so that a start plus a count fits in 64 bits
# These are choices, not tuned.
LONGEST_SAMPLE = 1_000_000
USUAL_BATCH, USUAL_ROWS = 1 << 21, 8192  # a batch has at most so many symbols, and so many samples


class Saved(Result):
    """What `Samples.save` returns. Everything here is exact for the samples that were written."""

    path: str
    count: int
    symbols: int
    empty: int  # how many printed nothing
    bits: float  # the programs' total length, an upper bound on the total of -log2 M(output)
    statuses: dict[str, int]
    source: str | None = field(repr=False)  # if one drew them, `bits` is its own loss

    @property
    def figures(self) -> dict[str, Figure]:
        return {name: Figure.exact(getattr(self, name)) for name in ("count", "symbols", "empty", "bits")}

    def report(self) -> Report:
        mean_bits = Figure.between(None, self.bits / self.count).number(",.3f")
        loss = f"-log2 M is {mean_bits} bits a sample, on average (bound)"
        if self.source:
            loss = f"the trees of {self.source} lose {self.bits / self.count:,.3f} bits a sample, on average"
        return [
            [
                ("Wrote", f"{self.count:,} samples to {self.path}; the counts below are exact"),
                ("Symbols", f"{self.symbols:,} in all; {self.empty:,} samples have none"),
                ("Log-loss", loss),
                ("Status", [f"{name}: {many:,}" for name, many in self.statuses.items()]),
            ]
        ]


class Samples(Tabular):
    """What `sample` returns. Iterating draws the samples in batches, and gives the same ones every time.

    It holds only how to draw them, so it is small to pickle. It has a row for each sample.

    Examples
    --------
    >>> [len(batch) for batch in sample(5, length=8, machine="echo", batch_size=2)]
    [2, 2, 1]
    """

    count: int | None  # None for no end
    length: int
    seed: int
    start: int
    batch_size: int
    max_length: int | None
    alphabet: tuple[str, ...] = field(repr=False)
    machine: Machine = field(repr=False)
    source: TreeSource | None = field(repr=False)  # which draws in place of the machine
    _workers: Workers = field(repr=False, compare=False)

    @cached_property
    def _drawer(self) -> Drawer:
        return self.machine.drawer(len(self.alphabet), self.length, limited=self.max_length is not None)

    def __getstate__(self) -> dict[str, Any]:
        """The drawer is made anew, and a watcher belongs to the process that gave it."""
        state = {name: value for name, value in vars(self).items() if name != "_drawer"}
        return state | {"_workers": replace(self._workers, watcher=None)}

    def report(self) -> Report:
        count = "endless" if self.count is None else f"{self.count:,}"
        return [
            [
                (
                    "Samples",
                    f"{count}, of up to {self.length:,} symbols over {shown_alphabet(self.alphabet)}",
                ),
                ("Source", self.source.name) if self.source else ("Machine", self.machine.name),
                ("Seed", f"{self.seed}, from its sample number {self.start:,}"),
            ]
        ]

    def columns(self) -> dict[str, Any]:
        batch = self.whole()
        outputs = (row[:length].tobytes() for row, length in zip(batch.outputs, batch.lengths, strict=True))
        texts = {
            "output": spelled(outputs, self.alphabet),
            "length": batch.lengths,
            "program": batch.programs,
        }
        return texts | {"bits": batch.bits, "status": batch.statuses}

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
        chances = np.concatenate([batch.chances for batch in batches]) if self.source else None
        return Batch(
            outputs, lengths, bits, status, code, offsets, self.alphabet, batches[0].machine, chances
        )

    def save(self, path: str | Path, overwrite: bool = False) -> Saved:
        """Write the samples to a file, a batch at a time.

        Parameters
        ----------
        path
            A name that ends in .npz or .jsonl, or `-` for JSON Lines on standard output.
        overwrite
            Whether to replace a file that exists.

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     sample(3, length=4, machine="literal").save(f"{folder}/samples.npz").symbols
        12
        """
        path, count, tally = Path(path), self._finite_count(), _Tally()
        batches, suffix = map(tally.add, self), path.suffix.lower()
        if path == Path("-"):
            write_lines(sys.stdout.buffer, batches)
            sys.stdout.buffer.flush()
        elif suffix in (".npz", ".jsonl"):
            require_writable(path, overwrite)
            symbol_bytes = 1 + np.float32().itemsize * bool(self.source)
            _require_space(path, count * (BYTES_A_ROW + self.length * symbol_bytes * (suffix == ".npz")))
            with whole_file(path, overwrite) as file:
                if suffix == ".npz":
                    write_npz(file, batches, (count, self.length), self._json(), path.parent)
                else:
                    write_lines(file, batches)
        else:
            raise InputError(f"{path}: the name must end in .npz or .jsonl, which sets the format")
        statuses = {name: many for name, many in zip(STATUSES, tally.statuses.tolist(), strict=True) if many}
        return Saved(
            str(path),
            count,
            tally.symbols,
            tally.empty,
            tally.bits,
            statuses,
            self.source.name if self.source else None,
        )

    def _batch(self, first: int, count: int, stop: Event | None) -> Batch:
        keys = program_keys(self.seed, first, count)
        if self.source:
            return self.source.batch(keys, self.length, self.alphabet)
        draws = self._drawer(keys, stop)
        bits = draws.program_lengths.astype(np.float64) * self.machine.bits(1)
        offsets = np.append(0, draws.code_sizes.cumsum())
        return Batch(
            draws.outputs, draws.lengths, bits, draws.fates, draws.code, offsets, self.alphabet, self.machine
        )

    def _finite_count(self) -> int:
        if self.count is None:
            raise InputError("these samples have no end: give a count")
        return self.count

    def _json(self) -> dict[str, object]:
        """The arguments of `sample` that give these samples again."""
        names = ("count", "length", "seed", "start", "max_length", "alphabet")
        origin = {"source": self.source.name} if self.source else {"machine": definition(self.machine)}
        return {name: getattr(self, name) for name in names} | origin


def sample(
    count: int | None,
    length: int = 256,
    seed: int = 0,
    machine: MachineLike = "default",
    *,
    source: str | None = None,
    alphabet: AlphabetLike | None = None,
    alphabet_size: int | None = None,
    start: int = 0,
    batch_size: int | None = None,
    **searching: Unpack[SearchOptions],
) -> Samples:
    """The outputs of random programs, with those programs.

    Parameters
    ----------
    count
        How many; None for no end.
    length
        Each is stopped after so many symbols.
    seed, start
        Sample number i of a seed is always the same, and `start` is the number of the first.
    machine, **searching
        A `search`, or the keywords of `Search.of`. Without `max_length`, programs may be far longer than a
        search can reach.
    source
        In place of a machine: `voms`, the variable-order Markov source, or such as `voms:depth=8`.
    alphabet, alphabet_size
        The symbols, or how many. By default 0 and 1.
    batch_size
        The samples in each batch, which changes none of them.

    Examples
    --------
    >>> sample(3, length=4, machine="literal").whole().bits.tolist()
    [4.0, 4.0, 4.0]
    """
    count = None if count is None else require_whole("count", count, 1, MOST_SAMPLES)
    length = require_whole("length", length, 1, LONGEST_SAMPLE)
    seed, start = require_whole("seed", seed, 0, 2**63 - 1), require_whole("start", start, 0, MOST_SAMPLES)
    if batch_size is None:
        batch_size = min(USUAL_BATCH // length, USUAL_ROWS)
    batch_size = require_whole("batch_size", batch_size, 1, LARGEST_BATCH // length)
    symbols, search = output_alphabet(alphabet, alphabet_size), Search.of(machine, **searching)
    max_length = search.budget.max_length
    if search.names_length and max_length is None:
        raise InputError(
            "a machine's max_length field limits only the search: to limit samples, give --max-length"
        )
    if search.workers.scheduler is not None:
        raise InputError("samples are drawn on threads: to share them out, give each worker its own `start`")
    drawing = None if source is None else make_source(source)
    if drawing and (not search.is_default or search.settings or search.budget != Budget()):
        raise InputError("a source runs no program, so it takes no machine, settings or budgets")
    if drawing and len(symbols) != 2:
        raise InputError(f"the source {drawing.name} draws two symbols, not {len(symbols)}")
    samples = Samples(
        count, length, seed, start, batch_size, max_length, symbols, search.machine, drawing, search.workers
    )
    if not drawing:
        _ = samples._drawer  # a machine that cannot be sampled says so now
    return samples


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
