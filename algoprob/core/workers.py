"""Running shards of a search side by side."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from algoprob.core.cluster import connected
from algoprob.core.errors import require_type, require_whole

Shard = TypeVar("Shard")
Answer = TypeVar("Answer")

Job = Callable[[Shard, threading.Event | None], Answer]  # gives up early once the event is set
Watcher = Callable[[int, int], None]  # told how many shards are done, of how many; may raise to stop the work
Onlooker = Callable[[float], None]  # told the share that is done of the search under way

# These are choices, not tuned.
MOST_THREADS = 1024
AHEAD_PER_THREAD = 4  # shards submitted ahead: enough to keep each busy, too few to pile up in memory
FEWEST_CLUSTER_THREADS = 16  # to plan for, since workers may still be joining
REPORT_SECONDS = 0.1  # between calls of the watcher

# A watcher is handed down, and a verb that counts in a unit of its own keeps it from its searches. Yet one
# search may take hours. So each also tells the onlooker of its thread, whoever started it.
onlooker: ContextVar[Onlooker] = ContextVar("onlooker", default=lambda share: None)


@contextmanager
def looked_on_by(new: Onlooker) -> Iterator[None]:
    token = onlooker.set(new)
    try:
        yield
    finally:
        onlooker.reset(token)


def one_of(number: int, searches: int) -> AbstractContextManager[None]:
    """Lets the onlooker see several searches of like size as one."""
    whole = onlooker.get()
    return looked_on_by(lambda share: whole((number + share) / searches))


def part_of(watcher: Watcher | None, number: int, parts: int) -> Watcher | None:
    """A watcher for one of several equal parts of the work, numbered from 0."""
    return None if watcher is None else lambda done, total: watcher(number * total + done, parts * total)


@dataclass(frozen=True)
class Workers:
    """Where shards run, and who is told of their progress."""

    threads: int | None = None  # None for every core
    watcher: Watcher | None = None
    scheduler: str | None = None  # the address of a Dask scheduler, in place of threads

    def __post_init__(self) -> None:
        require_type("watcher", self.watcher, Callable | None, "a function")
        if self.threads is not None:
            require_whole("threads", self.threads, 1, MOST_THREADS)

    def __deepcopy__(self, memo: object) -> "Workers":
        """A copy of a model reports to the same watcher."""
        return self

    def map(self, job: Job[Shard, Answer], shards: Sequence[Shard]) -> Iterator[Answer]:
        """The result of each shard, in order."""
        if self.scheduler is not None:
            with connected(self.scheduler) as cluster:
                futures = (cluster.submit(job, shard, None) for shard in shards)
                ahead = AHEAD_PER_THREAD * max(cluster.threads, FEWEST_CLUSTER_THREADS)
                yield from self._collect(futures, len(shards), ahead, cluster.watch)
            return
        threads, stop = self.threads or _usual_threads(), threading.Event()
        with ThreadPoolExecutor(threads) as pool:
            try:
                futures = (pool.submit(job, shard, stop) for shard in shards)
                yield from self._collect(futures, len(shards), AHEAD_PER_THREAD * threads)
            finally:
                stop.set()

    def _collect(
        self,
        futures: Iterator[Future[Answer]],
        total: int,
        ahead: int,
        waiting: Callable[[], None] = lambda: None,
    ) -> Iterator[Answer]:
        # Taking a future from the iterator is what submits its shard.
        running = deque(islice(futures, ahead))
        for done in range(total):
            while True:
                self.report(done, total)
                if wait([running[0]], timeout=REPORT_SECONDS).done:
                    break
                waiting()
            running.extend(islice(futures, 1))
            yield running.popleft().result()
        self.report(total, total)

    def report(self, done: int, total: int) -> None:
        if self.watcher:
            self.watcher(done, total)


def _usual_threads() -> int:
    """`processes.all_cores` also heeds a container's quota, but its import would delay every search."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
