"""Shards on a Dask cluster. Dask reruns the shards of a worker that dies, so results are the same."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from algoprob.errors import InputError, optional

CONNECT_SECONDS = 10


@contextmanager
def cluster_submitter(address: str) -> Iterator[tuple[Callable[..., Any], Callable[[], int]]]:
    """A function that submits a job as an executor does, and one that counts the cluster's threads."""
    distributed = optional("distributed")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            yield client.get_executor(pure=False).submit, lambda: sum(client.nthreads().values())
        except (distributed.KilledWorker, distributed.client.FutureCancelledError) as error:
            raise InputError(f"the cluster at {address} could not finish a shard: {error}") from None
