"""Shards on a Dask cluster. Dask reruns the shards of a worker that dies, so results are the same."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any

from algoprob.core.errors import InputError, optional
from algoprob.core.sources import FINGERPRINT

CONNECT_SECONDS = 10
WATCH_SECONDS = 1  # between questions to the scheduler, which has other work


class Cluster:
    def __init__(self, address: str, client: Any) -> None:
        self._address, self._client = address, client
        self._executor, self._run_shard = client.get_executor(pure=False), _shard_runner(FINGERPRINT)
        self._count_threads(had_workers=True)

    def submit(self, *call: Any) -> Future[Any]:
        """As an executor does. The call stays packed until a worker has shown that it has our source."""
        packed = optional("distributed.protocol.pickle").dumps(call)
        with self._talking():
            future: Future[Any] = self._executor.submit(self._run_shard, packed)
        return future

    def watch(self) -> None:
        """Call this while waiting: a cluster without workers or a scheduler may never answer."""
        if time.monotonic() > self._counted_at + WATCH_SECONDS:
            self._count_threads(had_workers=self.threads > 0)

    def _count_threads(self, had_workers: bool) -> None:
        with self._talking():
            self.threads: int = sum(self._client.nthreads().values())
        self._counted_at = time.monotonic()
        if had_workers and not self.threads:
            logging.getLogger("algoprob").warning(
                f"The cluster has no worker. Waiting for one: start it with `dask worker {self._address}`."
            )

    @contextmanager
    def _talking(self) -> Iterator[None]:
        """Dask cancels the shards in hand when it loses its scheduler. Treat every later call alike."""
        if self._client.status != "running":
            raise CancelledError
        try:
            yield
        except OSError as error:
            raise CancelledError from error


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    distributed = optional("distributed")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            yield Cluster(address, client)
        except CancelledError:
            raise InputError(f"lost the Dask scheduler at {address}") from None
        except distributed.KilledWorker as error:
            raise InputError(f"the cluster at {address} could not finish a shard: {error}") from None
        except ImportError as error:
            raise InputError(
                f'{error}: run pip install ".[cluster]" in a copy of this clone there, and restart it'
            ) from None


def _shard_runner(expected: str) -> Callable[[bytes], Any]:
    """Dask sends a nested function whole, so this one also runs on a worker with another algoprob, or none.

    Every shard is checked, since a worker may join at any time.
    """

    def run_shard(packed: bytes) -> Any:
        import pickle

        from distributed import get_worker

        try:
            from algoprob.core.sources import FINGERPRINT as found
        except ImportError:
            found = ""
        if found != expected:
            raise ImportError(f"the Dask worker at {get_worker().address} has another algoprob, or none")
        job, *arguments = pickle.loads(packed)
        return job(*arguments)

    return run_shard
