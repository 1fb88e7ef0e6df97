"""Many small jobs on all cores. Most of a short verb is Python, which threads could not run side by side."""

import signal
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

TRIAL_SECONDS = 0.2  # of work, from which the pace is judged
START_SECONDS = 2.0  # about what a new process takes to import the library and load its kernels
BATCH_SECONDS = 0.2  # of work in one message: enough to hide its cost, and little to lose on Ctrl-C


def spread(
    job: Callable[[Item], Answer],
    job_on: Callable[[int], Callable[[Item], Answer]],
    items: Sequence[Item],
    cores: int | None,
) -> Generator[Answer, None, None]:
    """The answer for each item, in order.

    `job` runs here, until the rest is seen to be worth starting processes for. The first item is not timed,
    since it compiles the kernels for all. `job_on` gives the job for another process with so many threads.
    `cores` is None for all.
    """
    spent = 0.0
    for done, item in enumerate(items):
        if spent > TRIAL_SECONDS:
            cores, left, pace = cores or all_cores(), len(items) - done, spent / (done - 1)
            processes = min(cores, left)
            if pace * (left - left / processes) > START_SECONDS:
                batch = int(min(BATCH_SECONDS / pace, left / processes)) or 1
                yield from in_processes(job_on(cores // processes), items[done:], processes, batch)
                return
        start = time.perf_counter()
        answer = job(item)
        spent += time.perf_counter() - start if done else 0.0
        yield answer


def all_cores() -> int:
    import loky

    return int(loky.cpu_count())


def in_processes(
    job: Callable[[Item], Answer], items: Sequence[Item], processes: int, batch: int
) -> Iterator[Answer]:
    """The answer for each item, in order, from new processes that get `batch` items at a time."""
    # Unlike multiprocessing, loky sends the classes of a notebook, and does not run the user's script again.
    import loky

    ignore_interrupts = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    pool = loky.ProcessPoolExecutor(processes, env={"OPENBLAS_NUM_THREADS": "1"}, **ignore_interrupts)
    try:
        # A pool that is killed cannot cope with cancelled futures, which is why this is not `pool.map`.
        starts = range(0, len(items), batch)
        futures = [pool.submit(_answers, job, items[start : start + batch]) for start in starts]
        for future in futures:
            yield from future.result()
    except loky.BrokenProcessPool as error:
        raise ChildProcessError(
            "a worker process died, perhaps for lack of memory: try --threads 1"
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _answers(job: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
    return list(map(job, items))
