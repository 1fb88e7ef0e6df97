"""The verb `enumerate`."""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from algoprob.core.errors import InputError, as_whole, require_range, require_type
from algoprob.core.workers import Workers
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.search.draws import MOST_SEED
from algoprob.search.shards import SHARDS
from algoprob.search.tally import OutputTrie
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.tables.checkpoint import Checkpoint
from algoprob.tables.cost import announce, exact_seconds, sampled_seconds
from algoprob.tables.formats import STANDARD_OUTPUT, About, Content, require_savable
from algoprob.tables.listing import ProgramTable
from algoprob.tables.plan import TablePlan, make_plan
from algoprob.tables.table import OutputTable, separator_of
from algoprob.tables.totals import Totals
from algoprob.tables.walks import cut, require_sample, sample_shard, spread_shard, walk_shard

REPLICATES = 16  # of a sample: enough for their spread to estimate its error
MOST_SHARDS = 100_000  # each is a file of the checkpoint; a choice, not tuned
MOST_SPREAD_SAMPLE = 10**12  # it takes no memory, but weeks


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
    classes: bool | None = None,
    sample: int | None = None,
    seed: int = 0,
    shards: int | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    alphabet: AlphabetLike | None = None,
    alphabet_size: int | None = None,
    **searching: Unpack[SearchOptions],
) -> OutputTable | ProgramTable:
    """Run every program within the budgets, and add them up by output or list them.

    Parameters
    ----------
    machine, **searching
        A `search`, or the keywords of `Search.of`. Unless a length is named, each member stops at 26 bits.
    by
        What a row is: an `output` or a `program`.
    prefixes
        Whether to count all that programs start with, or only what they leave when they halt. By default
        the latter, if the machine can halt.
    length
        The longest output, or the longest side of a picture.
    classes
        Whether one row stands for a string's renamings and their mirror images, which `rado` makes equally
        often. By default only if the rows would be too many. With it, a sample favours the rare classes.
    sample, seed
        Estimate the table, from so many programs of each length in each shard.
    shards
        How many pieces to work and checkpoint in.
    out, overwrite
        A file to save the table to. Until then a table of outputs keeps a checkpoint beside it.
    alphabet, alphabet_size
        The symbols, or how many. By default 0 and 1.

    Examples
    --------
    >>> enumerate("rado", settings={"states": 2})["0"].count
    2000
    """
    search = Search.of(machine, **searching)
    loaded, workers = search.machine, search.workers
    if by not in ("output", "program"):
        raise InputError(f"a table is by output or by program, not by {by!r}")
    if by == "program" and any(
        option is not None for option in (prefixes, classes, sample, shards, workers.scheduler)
    ):
        raise InputError(
            "--by program takes no --prefixes, --halting, --classes, --sample, --shards or --scheduler"
        )
    length, sample, shards = (
        as_whole("length", length),
        as_whole("sample", sample),
        as_whole("shards", shards),
    )
    symbols = output_alphabet(alphabet, loaded.alphabet_size if alphabet_size is None else alphabet_size)
    separator_of(symbols)  # refuses symbols that a table cannot tell apart, before the long work
    halting = loaded.can_halt if prefixes is None else not prefixes
    content: Content = "programs" if by == "program" else "halting outputs" if halting else "prefixes"
    plan = make_plan(loaded, symbols, content, length, search.budget.max_length, search.names_length)
    require_type("classes", classes, bool | None, "True, False or None")
    if classes and not plan.census.has_classes:
        raise InputError("--classes is for the machine rado, on a tape")
    require_type("out", out, str | Path | None, "the name of a file")
    path = None if out is None else Path(out)
    if path:
        require_savable(path, overwrite)

    if by == "program":
        programs = ProgramTable(plan, workers)
        if path:
            programs.save(path, overwrite)
        return programs
    builder = _Builder(plan, classes, workers, Checkpoint(path) if path and path != STANDARD_OUTPUT else None)
    try:
        table = (
            builder.exact(shards)
            if sample is None
            else builder.sampled(sample, as_whole("seed", seed), shards)
        )
        if path:
            table.save(path, overwrite)
    except OSError as error:
        if not (builder.checkpoint and builder.checkpoint.manifest.exists()):
            raise
        kept = f"{error.strerror}. Finished shards are kept, and the same command resumes."
        raise OSError(error.errno, kept, error.filename) from None
    if builder.checkpoint:
        builder.checkpoint.remove()
    return table


class _Builder:
    def __init__(
        self, plan: TablePlan, classes: bool | None, workers: Workers, checkpoint: Checkpoint | None
    ) -> None:
        self.plan, self.classes, self.workers, self.checkpoint = plan, classes, workers, checkpoint

    def exact(self, count: int | None) -> OutputTable:
        count = SHARDS if count is None else count
        require_range("shards", count, 1, MOST_SHARDS)
        pieces = self.plan.pieces(exact=True)
        about = self.plan.about(self.plan.census.kind, shards=count)
        tallies, roots, digest = cut(pieces, count, self.workers)
        announce(exact_seconds(pieces, roots))
        for tries in self._map(functools.partial(walk_shard, pieces), roots, len(pieces), about, digest):
            for tally, trie in zip(tallies, tries, strict=True):
                tally.add_trie(trie)
        totals = Totals(self.plan, pieces)
        totals.add([tally.trie for tally in tallies])
        return totals.table(about, self.classes)

    def sampled(self, size: int, seed: int, count: int | None) -> OutputTable:
        count = REPLICATES if count is None else count
        require_range("shards", count, 2, MOST_SHARDS)
        require_range("seed", seed, 0, MOST_SEED)
        pieces = self.plan.pieces(exact=False)
        if self.classes:
            require_range("sample", size, 1, MOST_SPREAD_SAMPLE)
        else:
            require_sample(pieces, size)
        about = self.plan.about("estimate", shards=count, sample=size, seed=seed, classes=bool(self.classes))
        totals = Totals(self.plan, pieces)
        sampler = functools.partial(spread_shard if self.classes else sample_shard, pieces)
        announce(sampled_seconds(sampler, size, count))
        job = functools.partial(sampler, size, seed)
        for tries in self._map(job, range(count), len(pieces), about, ""):
            totals.add(tries)
        return totals.table(about, self.classes)

    def _map(
        self,
        job: Callable[..., list[OutputTrie]],
        shards: Sequence[Any],
        pieces: int,
        about: About,
        digest: str,
    ) -> Iterator[list[OutputTrie]]:
        if self.checkpoint is None:
            return self.workers.map(job, shards)
        self.checkpoint.begin(about, digest)
        return self.checkpoint.map(self.workers, job, shards, pieces)
