"""`learn`: fit a machine of formulas to a corpus of sequences."""

import gzip
import hashlib
from collections.abc import Callable
from dataclasses import field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec
import numpy as np
import tomli_w

from algoprob.core.arrays import Counts
from algoprob.core.errors import InputError, require_whole
from algoprob.core.figure import Figure
from algoprob.core.report import Grid, Report
from algoprob.core.result import NOT_IN_JSON, Panel, Plotted, Tabular
from algoprob.core.saving import require_writable, whole_file
from algoprob.core.workers import Watcher, Workers
from algoprob.families.definitions import MachineLike, definition, load_machine
from algoprob.families.recurrence import LARGEST_ATLAS, Recurrence
from algoprob.formulas.learning.rounds import Progress, Round, Settings, first_progress, next_round
from algoprob.formulas.learning.wake import FEWEST_TERMS, MOST_TERMS
from algoprob.sequences.collection import Collection, read_collection
from algoprob.sequences.files import read_bytes
from algoprob.sequences.tokens import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROUNDS = 100
TICKS = 1000  # that a watcher is told of in each round
HEADINGS = ["Round", "Tried", "Solved", "Subprograms", "Library bits", "All bits", "Progress", "Seconds"]


class Learned(Tabular, Plotted):
    """What `learn` returns. It has a row for the start, and for each round.

    Examples
    --------
    >>> multiples = [[k * n for n in range(12)] for k in range(2, 9)]
    >>> [own.solved for own in learn(multiples, rounds=1, indexed=500, sample=0).rounds]
    [0, 7]
    """

    sequences: int
    too_short: int  # sequences that were left out
    rounds: list[Round]
    out: str | None
    machine: Recurrence = field(repr=False, metadata=NOT_IN_JSON)

    @property
    def figures(self) -> dict[str, Figure]:
        """A solution is checked in 64 bits only, and only as far as a search's rows reach."""
        last = self.rounds[-1]
        return {"solved": Figure.of(last.solved, "estimate"), "bits": Figure.of(last.bits, "estimate")}

    def report(self) -> Report:
        read = counted(self.sequences, "sequence")
        if self.too_short:
            read += f"; {self.too_short:,} with fewer than {FEWEST_TERMS} terms were left out"
        rows = []
        for number, own in enumerate(self.rounds):
            progress = self.rounds[number - 1].bits - own.bits if number else 0
            counts = own.sequences, own.solved, own.subprograms, own.library_bits, own.bits, progress
            rows.append([number or "start", *(f"{count:,}" for count in counts), f"{own.seconds:,.0f}"])
        return [
            [("Read", read), ("Wrote", self.out or "")],
            Grid(HEADINGS, rows),
            "All bits count the library and a program for each sequence, and progress is their fall.\n"
            "Solved, all bits and progress are estimates, since a solution is checked in 64 bits only.",
        ]

    def _json(self) -> Any:
        return super()._json() | {"rounds": [own._asdict() for own in self.rounds]}

    def columns(self) -> dict[str, Any]:
        return {"round": list(range(len(self.rounds)))} | {
            name: [getattr(own, name) for own in self.rounds] for name in Round._fields
        }

    def plot_panels(self) -> list[Panel]:
        return [self._draw_bits]

    def _draw_bits(self, axes: "Axes") -> None:
        axes.plot([own.bits for own in self.rounds], marker="o")
        axes.set(title="Compression progress", xlabel="Round", ylabel="Bits of library and corpus (estimate)")
        axes.locator_params("x", integer=True)


class _Checkpoint(msgspec.Struct):
    key: str  # of all that the rounds so far depend on
    progress: Progress
    format: Literal[1] = 1


def learn(
    corpus: Collection,
    out: str | Path | None = None,
    *,
    rounds: int = 6,
    machine: MachineLike = "general",
    indexed: int = 4_000_000,
    sample: int = 200,
    seed: int = 0,
    description: str = "",
    overwrite: bool = False,
    threads: int | None = None,
    watcher: Watcher | None = None,
) -> Learned:
    """Learn code lengths and a library of subprograms from sequences of whole numbers.

    Parameters
    ----------
    corpus
        A list of sequences, or a `Path` or a text with one on each line. A JSON record has it under `terms`.
    out
        A TOML file for the machine. Each round is saved beside it, and the same call goes on from there.
    rounds
        Of wake and sleep.
    machine
        The machine of formulas to start from. Its operators and budgets are kept.
    indexed
        How many formulas each wake enumerates, to look all sequences up among.
    sample
        How many unsolved sequences get every finder in each round.
    seed
        It settles the order of the sequences, and the samples.
    description
        For the machine's file, such as the corpus's credit.
    overwrite
        Replace `out`, and start anew if what is saved beside it is from other data or options.
    threads, watcher
        How many cores to use, and who is told of the progress.

    Examples
    --------
    >>> squares = [[(n + k) ** 2 for n in range(12)] for k in range(8)]
    >>> learned = learn(squares, rounds=2, indexed=500, sample=0)
    >>> learned.rounds[-1].bits < learned.rounds[0].bits
    True
    """
    require_whole("rounds", rounds, 1, MOST_ROUNDS)
    require_whole("indexed", indexed, 100, LARGEST_ATLAS)
    require_whole("sample", sample, 0, 1 << 32)
    require_whole("seed", seed, 0, 1 << 63)
    workers, start = Workers(threads, watcher), load_machine(machine).for_numbers()
    if start is None:
        raise InputError("learning starts from a machine of formulas, such as general")
    path = None if out is None else Path(out)
    if path:
        require_writable(path, overwrite)
    read = read_collection(corpus)
    sequences = [np.array(terms[:MOST_TERMS], np.int64) for terms in read if len(terms) >= FEWEST_TERMS]
    if not sequences:
        raise InputError(
            f"the corpus has no sequence of {FEWEST_TERMS} or more whole numbers; give each a line"
        )

    settings = Settings(indexed, sample, seed)
    saved = path.with_name(f"{path.name}.progress.gz") if path else None
    key = _key(sequences, start, settings)
    progress = _resumed(saved, key, rounds, overwrite) or first_progress(sequences, start.grammar)
    while (done := len(progress.rounds) - 1) < rounds:
        progress = next_round(sequences, progress, settings, threads, _teller(workers, done, rounds))
        if saved:
            with whole_file(saved, overwrite=True) as file:
                file.write(gzip.compress(msgspec.json.encode(_Checkpoint(key, progress))))

    fields = {
        "name": path.stem if path else "learned here",
        "description": description or "Learned from a corpus.",
    }
    learned = msgspec.structs.replace(start, **fields, **progress.definition._asdict())
    if path:
        with whole_file(path, overwrite) as file:
            file.write(_toml_of(learned).encode())
    return Learned(
        len(sequences), len(read) - len(sequences), progress.rounds, str(path) if path else None, learned
    )


def _toml_of(machine: Recurrence) -> str:
    """Its library is a literal string, which is read in a fifth of the time."""
    text = tomli_w.dumps(definition(machine), multiline_strings=True)
    return text.replace(f'"""\n{machine.library}"""', f"'''\n{machine.library}'''")


def _teller(workers: Workers, done: int, rounds: int) -> Callable[[float], None]:
    return lambda share: workers.report(int(TICKS * (done + share)), TICKS * rounds)


def _key(sequences: list[Counts], start: Recurrence, settings: Settings) -> str:
    data = [[terms.tolist() for terms in sequences], start.grammar.definition, settings]
    return hashlib.sha256(msgspec.json.encode(data)).hexdigest()


def _resumed(saved: Path | None, key: str, rounds: int, overwrite: bool) -> Progress | None:
    if saved is None or not saved.exists():
        return None
    try:
        checkpoint = msgspec.json.decode(read_bytes(saved, unzip=True), type=_Checkpoint)
        if checkpoint.key != key:
            raise InputError("it is from another corpus, machine, seed, `indexed` or `sample`")
        if len(checkpoint.progress.rounds) - 1 > rounds:
            raise InputError(f"it has had {len(checkpoint.progress.rounds) - 1} rounds already")
    except (InputError, msgspec.DecodeError) as fault:
        if overwrite:
            return None
        raise InputError(f"cannot go on from {saved}: {fault}. Give --overwrite to start anew") from None
    return checkpoint.progress
