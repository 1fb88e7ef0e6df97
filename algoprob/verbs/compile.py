"""`compile`: fill the cache ahead of time, so that no later command waits for it."""

from pathlib import Path

from algoprob.core.errors import InputError
from algoprob.core.figure import Figure
from algoprob.core.processes import all_cores, in_processes
from algoprob.core.report import Report
from algoprob.core.result import Result
from algoprob.core.workers import Watcher, Workers
from algoprob.verbs.compile_rehearsals import rehearsals, rehearse

MOST_PROCESSES = 8  # more would only wait for the atlas, and each takes a few hundred MB


class Cache(Result):
    """What `compile` returns.

    Examples
    --------
    >>> print(Cache("/cache/kernels-0", {"0.arrays": "arrays", "1.kernel": "example"}, 8224))
    Cache  /cache/kernels-0
    Ready  2 files, 8,224 bytes (exact)
    """

    folder: str
    files: dict[str, str]  # by its name, what each holds: a kernel's name, or "arrays"
    size: int  # of those files, in bytes

    @property
    def figures(self) -> dict[str, Figure]:
        return {"size": Figure.exact(self.size)}

    def report(self) -> Report:
        return [[("Cache", self.folder), ("Ready", f"{len(self.files)} files, {self.size:,} bytes (exact)")]]


def compile(threads: int | None = None, watcher: Watcher | None = None) -> Cache:
    """Compile every kernel and build the default atlas of formulas, where the cache lacks them.

    Parameters
    ----------
    threads
        How many cores to use. By default all.
    watcher
        Told how many parts of the work are done, of how many.

    Examples
    --------
    >>> compile(threads=0)
    Traceback (most recent call last):
    algoprob.core.errors.InputError: threads must be ...
    """
    workers, jobs, used = Workers(threads, watcher), rehearsals(), dict[str, str]()
    workers.report(0, len(jobs))
    processes = min(threads or all_cores(), MOST_PROCESSES)
    for done, files in enumerate(in_processes(rehearse, jobs, processes, batch=1), 1):
        used |= files
        workers.report(done, len(jobs))
    paths = sorted(map(Path, used))
    if not all(path.is_file() for path in paths):
        raise InputError(
            f"cannot write to the cache {paths[0].parent}: free some space, or set ALGOPROB_CACHE"
        )
    contents = {path.name: used[str(path)] for path in paths}
    return Cache(str(paths[0].parent), contents, sum(path.stat().st_size for path in paths))
