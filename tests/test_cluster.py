"""A real Dask cluster of separate processes on this computer."""

import functools
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

import algoprob
from algoprob.core.sources import FINGERPRINT, PACKAGE, fingerprint

distributed = pytest.importorskip("distributed")

TABLE = {"machine": "rado", "settings": {"states": 4}, "max_steps": 30, "length": 2}


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as local:
        yield local


class Killer:
    """A progress watcher that kills a worker once some shards are done."""

    def __init__(self, cluster):
        with distributed.Client(cluster) as client:
            pids = {}
            while len(pids) < 2:  # a worker that was killed before may still be listed
                client.wait_for_workers(2)
                pids = client.run(os.getpid, on_error="ignore")
            self.victim = min(pids.values())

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


@contextmanager
def started(*command, **options):
    with subprocess.Popen([sys.executable, *command], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def scheduler():
    """A scheduler without workers, and its address. It closes when it is sent a line."""
    script = """
from distributed import LocalCluster
options = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
with LocalCluster(n_workers=0, host="127.0.0.1", **options) as cluster:
    print(cluster.scheduler_address, flush=True)
    input()
"""
    with started("-c", script, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process, process.stdout.readline().strip()


def worker(address, folder):
    """One that imports algoprob from `folder`, if it is there."""
    options = "--host 127.0.0.1 --nthreads 1 --no-nanny --no-dashboard --dashboard-address 127.0.0.1:0"
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return started(
        "-m", "distributed.cli.dask_worker", address, *options.split(), cwd=folder, env=environment
    )


def copy_of_the_package(folder):
    return shutil.copytree(PACKAGE, folder / "algoprob", ignore=shutil.ignore_patterns("__pycache__"))


@pytest.mark.parametrize("other", ["edited", "older"])
def test_a_late_worker_with_other_source_is_refused(scheduler, tmp_path, other):
    package, (_, address) = copy_of_the_package(tmp_path), scheduler
    if other == "edited":
        with (package / "codes.py").open("a") as file:
            file.write("EDITED = True\n")
    else:
        (package / "sources.py").write_text("")
    with ExitStack() as stack, pytest.raises(algoprob.InputError, match="worker at .* another algoprob"):
        start_once = functools.cache(lambda: stack.enter_context(worker(address, tmp_path)))
        algoprob.enumerate(
            **TABLE,
            shards=3,
            out=tmp_path / "t.csv",
            scheduler=address,
            watcher=lambda done, total: total == 3 and start_once(),
        )
    assert not list(tmp_path.glob("t.csv.checkpoint/shard*"))


def test_an_install_has_the_fingerprint_of_its_clone(tmp_path):
    package = copy_of_the_package(tmp_path)
    for name in ("cli/main.py", "machines/__init__.py", "programs/__init__.py", ".#codes.py"):
        (package / name).parent.mkdir(exist_ok=True)
        (package / name).touch()
    codes = package / "core" / "codes.py"
    codes.write_text(codes.read_text("utf-8"), "utf-8", newline="\r\n")
    assert fingerprint(package) == FINGERPRINT
    codes.rename(package / "other.py")
    assert fingerprint(package) != FINGERPRINT


@pytest.mark.parametrize("end", [subprocess.Popen.kill, lambda process: process.communicate("\n")])
def test_no_worker_and_a_lost_scheduler_get_a_line_each(scheduler, end):
    process, address = scheduler
    script = "from algoprob.cli.main import main; main()"
    line = f"enumerate --machine rado --set states=4 --max-steps 30 --scheduler {address}"
    with started("-c", script, *line.split(), stderr=subprocess.PIPE) as command:
        lines = (line for line in command.stderr if not line.startswith("Compiling"))
        assert next(lines).startswith("The cluster has no worker.")
        end(process)
        assert list(lines) == [f"Error: lost the Dask scheduler at {address}\n"]
        assert command.wait() == 1
