"""Running shards of a search side by side."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from algoprob.core.cluster import connected
from algoprob.core.errors import require_type, require_whole

Shard = TypeVar("Shard")
Result = TypeVar("Result")

Job = Callable[[Shard, threading.Event | None], Result]  # gives up early once the event is set
Watcher = Callable[[int, int], None]  # told how many shards are done, of how many; may raise to stop the work


@dataclass(frozen=True)
class Workers:
    threads: int | None = None  # None for every core
    watcher: Watcher | None = None
    scheduler: str | None = None  # the address of a Dask scheduler, in place of threads

    def __post_init__(self) -> None:
        require_type("watcher", self.watcher, Callable | None, "a function")
        if self.threads is not None:
            require_whole("threads", self.threads, 1, 1024)

    def map(self, job: Job[Shard, Result], shards: Sequence[Shard]) -> Iterator[Result]:
        """The result of each shard, in order."""
        if self.scheduler is not None:
            with connected(self.scheduler) as cluster:
                futures = (cluster.submit(job, shard, None) for shard in shards)
                yield from self._collect(futures, len(shards), 4 * max(cluster.threads, 16), cluster.watch)
            return
        threads, stop = self.threads or _cores(), threading.Event()
        with ThreadPoolExecutor(threads) as pool:
            try:
                futures = (pool.submit(job, shard, stop) for shard in shards)
                yield from self._collect(futures, len(shards), 4 * threads)
            finally:
                stop.set()

    def _collect(
        self,
        futures: Iterator[Future[Result]],
        total: int,
        ahead: int,
        waiting: Callable[[], None] = lambda: None,
    ) -> Iterator[Result]:
        # Only a few shards are submitted ahead, so that results never pile up in memory.
        running = deque(islice(futures, ahead))
        for done in range(total):
            while True:
                self.report(done, total)
                if wait([running[0]], timeout=0.1).done:
                    break
                waiting()
            running.extend(islice(futures, 1))
            yield running.popleft().result()
        self.report(total, total)

    def report(self, done: int, total: int) -> None:
        if self.watcher:
            self.watcher(done, total)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
