import errno
import os
import random
import subprocess
import sys
import time

import numpy as np
import pytest

import algoprob
from algoprob import InputError
from algoprob.core.workers import Workers
from algoprob.search.tally import OutputTrie
from algoprob.tables.checkpoint import Checkpoint
from algoprob.verbs import enumerate as making

SMALL = {"machine": "rado", "settings": {"states": 4}, "max_steps": 30, "shards": 8}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def shards(folder):
    return sorted(folder.glob("*.checkpoint/shard-*.npz"))


def interrupted(out, after=3, **options):
    def watcher(done, total):
        if done >= after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        algoprob.enumerate(out=out, watcher=watcher, **options)


@pytest.fixture
def whole(tmp_path_factory):
    def files(name, **options):
        folder = tmp_path_factory.mktemp("whole")
        algoprob.enumerate(out=folder / name, **options)
        return contents(folder)

    return files


def test_killed_runs_resume_to_the_same_bytes(tmp_path, whole):
    options, moments = SMALL | {"shards": 300}, random.Random(4)
    expected = whole("t.csv", **options, threads=1)
    script = f"import algoprob; algoprob.enumerate(out='t.csv', **{options})"
    for count in sorted(moments.sample(range(1, 200), 3)):
        with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as process:
            while len(shards(tmp_path)) < count and process.poll() is None:
                time.sleep(0.001)
            time.sleep(moments.random() / 200)
            process.kill()
        assert len(shards(tmp_path)) >= count and not (tmp_path / "t.csv").exists()
    algoprob.enumerate(out=tmp_path / "t.csv", **options, threads=3)
    assert contents(tmp_path) == expected


@pytest.mark.parametrize(
    ("name", "job", "options"),
    [
        ("t.parquet", "walk_shard", SMALL),
        ("t.csv.gz", "sample_shard", SMALL | {"sample": 50}),
        ("t.jsonl", "walk_shard", {"prefixes": True, "length": 6, "max_length": 22, "shards": 8}),
    ],
)
def test_resuming_runs_only_the_missing_shards(tmp_path, monkeypatch, whole, name, job, options):
    expected = whole(name, **options)
    interrupted(tmp_path / name, **options)
    assert len(shards(tmp_path)) == 3
    calls, real = [], getattr(making, job)
    monkeypatch.setattr(making, job, lambda *arguments: calls.append(1) or real(*arguments))
    algoprob.enumerate(out=tmp_path / name, **options)
    assert (contents(tmp_path), len(calls)) == (expected, 5)


@pytest.mark.parametrize("change", [{"max_steps": 31}, {"shards": 9}, {"sample": 5}, {"alphabet": "ab"}])
def test_other_settings_are_refused(tmp_path, change):
    interrupted(tmp_path / "t.csv", **SMALL)
    with pytest.raises(InputError, match="other settings"):
        algoprob.enumerate(out=tmp_path / "t.csv", **SMALL | change)
    assert len(shards(tmp_path)) == 3


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:200],
        lambda data: random.Random(1).randbytes(len(data)),
        lambda data: data[:300] + bytes([data[300] ^ 4]) + data[301:],
    ],
)
def test_only_a_damaged_shard_is_run_again(tmp_path, monkeypatch, whole, damage):
    expected = whole("t.csv", **SMALL)
    interrupted(tmp_path / "t.csv", **SMALL)
    shard = shards(tmp_path)[1]
    shard.write_bytes(damage(shard.read_bytes()))
    calls, real = [], making.walk_shard
    monkeypatch.setattr(making, "walk_shard", lambda *arguments: calls.append(1) or real(*arguments))
    algoprob.enumerate(out=tmp_path / "t.csv", **SMALL)
    assert (contents(tmp_path), len(calls)) == (expected, 6)


def test_no_wrong_bit_changes_a_shard(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda file: None)
    tries = [OutputTrie(*np.arange(10).reshape(5, 2))] * 2
    checkpoint = Checkpoint(tmp_path / "t.csv")
    checkpoint.folder.mkdir()

    def resumed():
        (found,) = checkpoint.map(Workers(1), lambda shard, stop: tries, [0], len(tries))
        return np.array_equal(found, tries)

    assert resumed()
    (shard,) = shards(tmp_path)
    data, bits = shard.read_bytes(), random.Random(2)
    for place in range(len(data)):
        shard.write_bytes(data[:place] + bytes([data[place] ^ 1 << bits.randrange(8)]) + data[place + 1 :])
        assert resumed(), place


@pytest.mark.parametrize("name", ["t.csv.json", "t.csv.checkpoint/notes.txt"])
def test_other_peoples_files_are_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="exists|in the way"):
        algoprob.enumerate(out=tmp_path / "t.csv", **SMALL)
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("room", [4, 9, 10])  # files: the manifest, 8 shards, the note and the table
def test_a_full_disk_loses_no_shard(tmp_path, monkeypatch, whole, room):
    expected, written = whole("t.csv", **SMALL), []

    def sync(file):
        written.append(file)
        if len(written) > room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left.*same command resumes"):
        patch.setattr(os, "fsync", sync)
        algoprob.enumerate(out=tmp_path / "t.csv", **SMALL)
    assert len(shards(tmp_path)) == min(room - 1, 8) and not (tmp_path / "t.csv").exists()
    algoprob.enumerate(out=tmp_path / "t.csv", **SMALL)
    assert contents(tmp_path) == expected
