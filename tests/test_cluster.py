"""A real Dask cluster of separate processes on this computer."""

import os
import signal

import pytest

import algoprob

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as local:
        yield local


class Killer:
    """A progress watcher that kills a worker once some shards are done."""

    def __init__(self, cluster):
        with distributed.Client(cluster) as client:
            client.wait_for_workers(2)
            self.victim = min(client.run(os.getpid).values())

    def __call__(self, done, total):
        if self.victim and 4 <= done < total // 2:
            os.kill(self.victim, signal.SIGKILL)
            self.victim = None


def test_complexity_survives_a_killed_worker(cluster):
    question = {"sequence": "0110100110010110", "machine": "echo", "max_length": 42}
    expected, killer = algoprob.complexity(**question), Killer(cluster)
    assert algoprob.complexity(**question, scheduler=cluster.scheduler_address, watcher=killer) == expected
    assert killer.victim is None


def test_a_table_survives_a_killed_worker(cluster, tmp_path):
    killer, files = Killer(cluster), {}
    for name, options in [
        ("threads", {}),
        ("cluster", {"scheduler": cluster.scheduler_address, "watcher": killer}),
    ]:
        algoprob.enumerate(
            "rado", settings={"states": 4}, max_steps=107, out=tmp_path / f"{name}.csv", **options
        )
        files[name] = (tmp_path / f"{name}.csv").read_bytes()
    assert files["cluster"] == files["threads"]
    assert killer.victim is None
