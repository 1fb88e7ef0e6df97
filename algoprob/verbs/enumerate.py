"""The verb `enumerate`."""

import functools
from collections.abc import Callable, Iterator, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, Literal, overload

from algoprob.core.errors import InputError, require_range, require_type
from algoprob.core.workers import Watcher, Workers
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike, Settings, load_machine
from algoprob.search.shards import SHARDS
from algoprob.search.tally import Trie
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.tables.checkpoint import Checkpoint
from algoprob.tables.formats import STANDARD_OUTPUT, About, Content, require_savable
from algoprob.tables.listing import ProgramTable
from algoprob.tables.plan import TablePlan, make_plan
from algoprob.tables.table import OutputTable, separator_of
from algoprob.tables.totals import Totals
from algoprob.tables.walks import cut, require_sample, sample_shard, walk_shard

REPLICATES = 16
MOST_SHARDS = 100_000


@overload
def enumerate(machine: MachineLike = ..., *, by: Literal["output"] = ..., **options: Any) -> OutputTable: ...
@overload
def enumerate(machine: MachineLike = ..., *, by: Literal["program"], **options: Any) -> ProgramTable: ...
def enumerate(  # type: ignore[misc]
    machine: MachineLike = "default",
    *,
    by: str = "output",
    prefixes: bool | None = None,
    length: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    shards: int | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    alphabet: AlphabetLike | None = None,
    alphabet_size: int | None = None,
    settings: Settings | None = None,
    max_length: int | None = None,
    max_steps: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    watcher: Watcher | None = None,
) -> OutputTable | ProgramTable:
    """Run every program within the budgets, and add them up by output or list them.

    Outputs have up to `length` symbols. They are those of halting programs, or with `prefixes`, all that
    programs start with. `sample` estimates the table from so many programs of each length in each shard.
    With `out`, the table is saved, and a table of outputs keeps a checkpoint beside it until then.
    """
    if by not in ("output", "program"):
        raise InputError(f"a table is by output or by program, not by {by!r}")
    if by == "program" and any(option is not None for option in (prefixes, sample, shards, scheduler)):
        raise InputError("--by program takes no --prefixes, --halting, --sample, --shards or --scheduler")
    length, sample, shards = _whole("length", length), _whole("sample", sample), _whole("shards", shards)
    loaded, workers = (
        load_machine(machine, settings, max_length, max_steps),
        Workers(threads, watcher, scheduler),
    )
    symbols = output_alphabet(alphabet, loaded.alphabet_size if alphabet_size is None else alphabet_size)
    separator_of(symbols)
    halting = loaded.can_halt if prefixes is None else not prefixes
    content: Content = "programs" if by == "program" else "halting outputs" if halting else "prefixes"
    named_length = max_length is not None or any(key.endswith("max_length") for key in settings or ())
    plan = make_plan(loaded, symbols, content, length, _whole("max_length", max_length), named_length)
    require_type("out", out, str | Path | None, "the name of a file")
    path = None if out is None else Path(out)
    if path:
        require_savable(path, overwrite)

    if by == "program":
        programs = ProgramTable(plan, workers)
        if path:
            programs.save(path, overwrite)
        return programs
    run = _Run(plan, workers, Checkpoint(path) if path and path != STANDARD_OUTPUT else None)
    try:
        table = run.exact(shards) if sample is None else run.sampled(sample, _whole("seed", seed), shards)
        if path:
            table.save(path, overwrite)
    except OSError as error:
        if not (run.checkpoint and run.checkpoint.manifest.exists()):
            raise
        kept = f"{error.strerror}. Finished shards are kept, and the same command resumes."
        raise OSError(error.errno, kept, error.filename) from None
    if run.checkpoint:
        run.checkpoint.remove()
    return table


class _Run:
    def __init__(self, plan: TablePlan, workers: Workers, checkpoint: Checkpoint | None) -> None:
        self.plan, self.workers, self.checkpoint = plan, workers, checkpoint

    def exact(self, count: int | None) -> OutputTable:
        count = SHARDS if count is None else count
        require_range("shards", count, 1, MOST_SHARDS)
        pieces = self.plan.pieces(exact=True)
        about = self.plan.about(self.plan.census.kind, shards=count)
        tallies, roots, digest = cut(pieces, count, self.workers)
        for tries in self._map(functools.partial(walk_shard, pieces), roots, len(pieces), about, digest):
            for tally, trie in zip(tallies, tries, strict=True):
                tally.add_trie(trie)
        totals = Totals(self.plan, pieces)
        totals.add([tally.trie for tally in tallies])
        return totals.table(about)

    def sampled(self, size: int, seed: int, count: int | None) -> OutputTable:
        count = REPLICATES if count is None else count
        require_range("shards", count, 2, MOST_SHARDS)
        require_range("seed", seed, 0, 2**63 - 1)
        pieces = self.plan.pieces(exact=False)
        require_sample(pieces, size)
        about, totals = (
            self.plan.about("estimate", shards=count, sample=size, seed=seed),
            Totals(self.plan, pieces),
        )
        job = functools.partial(sample_shard, pieces, size, seed)
        for tries in self._map(job, range(count), len(pieces), about, ""):
            totals.add(tries)
        return totals.table(about)

    def _map(
        self, job: Callable[..., list[Trie]], shards: Sequence[Any], pieces: int, about: About, digest: str
    ) -> Iterator[list[Trie]]:
        if self.checkpoint is None:
            return self.workers.map(job, shards)
        self.checkpoint.begin(about, digest)
        return self.checkpoint.map(self.workers, job, shards, pieces)


def _whole(name: str, number: Any) -> Any:
    """None, or a plain int for a numpy one or a float such as 1e6."""
    if number is not None and (not isinstance(number, Real) or number % 1 != 0):
        raise InputError(f"{name} must be a whole number, not {number!r}")
    return None if number is None else int(number)  # type: ignore[call-overload]
