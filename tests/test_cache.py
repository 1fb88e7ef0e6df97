"""The cache never serves stale or damaged code, and none of its faults stops a command."""

import errno
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

from algoprob.core import caching
from algoprob.core.compiling import inline, kernel
from algoprob.core.linking import shared_kernel
from algoprob.core.sources import PACKAGE

DAY = 24 * 60 * 60


def tripled(number):
    return 3 * number


def halved(number):
    return number // 2


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ALGOPROB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def compiles():
    """Whether a new process would compile `tripled`, which must work either way."""
    compiled = kernel(tripled)
    assert compiled(14) == 42
    return not compiled.stats.cache_hits


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


def test_each_signature_is_compiled_once():
    assert compiles() and kernel(tripled)(0.5) == 1.5 and not compiles()


def test_a_helper_is_translated_once_for_all_whole_numbers():
    helper = inline(lambda number, factor=2: factor * number)
    caller = kernel(lambda cells: helper(cells[0], 1) + helper(7, factor=cells[0]) + helper(len(cells), 3))
    assert caller(np.array([2**30], np.int32)) == 8 * 2**30 + 3
    assert len(helper._parts) == 1 and not helper.overloads
    assert kernel(lambda: helper(0.25))() == helper(0.25) == 0.5


def test_a_helper_may_call_itself():
    @inline
    def factorial(n):
        return 1 if n == 0 else n * factorial(n - 1)

    assert kernel(lambda n: factorial(n))(5) == 120


def test_closures_keep_their_own_values():
    def constant(value):
        return kernel(lambda: value)

    assert (constant(1)(), constant(2)()) == (1, 2)


def test_bounds_checks_get_code_of_their_own(monkeypatch):
    assert compiles()
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", not numba.config.BOUNDSCHECK)
    assert compiles()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: random.Random(0).randbytes(len(data)),
        lambda data: flipped(data, 0),
        lambda data: flipped(data, len(data) // 4),
        lambda data: flipped(data, len(data) - 1),
    ],
)
def test_a_damaged_file_costs_one_compile(cache, damage):
    assert compiles()
    (file,) = cache.glob("*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert compiles() and not compiles()


def test_another_kernels_file_is_not_run(cache):
    assert compiles()
    (file,) = cache.glob("*/*")
    kernel(halved)(14)
    (other,) = set(cache.glob("*/*")) - {file}
    shutil.copy(other, file)
    assert compiles()


def test_a_full_disk(cache, monkeypatch):
    def sync(file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", sync)
    assert compiles() and compiles() and not list(cache.glob("*/*"))


def test_a_file_in_the_way(cache):
    cache.write_text("mine")
    assert compiles() and compiles() and cache.read_text() == "mine"


ARRAYS = [np.arange(15).reshape(3, 5), np.arange(3, dtype=np.int32), np.zeros((0, 4)), np.arange(2000)[::-2]]


def makes_arrays(key="ours"):
    """Whether they had to be made again. They must be right either way."""
    made = []
    arrays = caching.cached_arrays(key, lambda: made.append(key) or ARRAYS)
    for array, expected in zip(arrays, ARRAYS, strict=True):
        np.testing.assert_array_equal(array, expected, strict=True)
    return bool(made)


def test_arrays_are_made_once_for_each_key():
    assert makes_arrays() and makes_arrays("others") and not makes_arrays()


def test_threads_that_want_the_same_arrays_make_them_once():
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(makes_arrays, ["ours"] * 4)) == 1


def test_processes_that_want_the_same_files_make_them_once(tmp_path, cache):
    (tmp_path / "both.py").write_text(
        "import os, pathlib, time, numpy\n"
        "from algoprob.core import caching, compiling\n"
        "here = pathlib.Path(__file__).parent\n"
        "(here / f'{os.getpid()}.ready').touch()\n"
        "while len(list(here.glob('*.ready'))) < 2: time.sleep(0.01)\n"
        "caching.cached_arrays(0, lambda: print('made') or time.sleep(0.2) or [numpy.arange(3)])\n"
        "one = compiling.kernel(lambda: 1)\n"
        "if one() and not one.stats.cache_hits: print('compiled')"
    )
    both = [subprocess.Popen([sys.executable, tmp_path / "both.py"], stdout=subprocess.PIPE) for _ in "ab"]
    assert sorted(b"".join(one.communicate()[0] for one in both).split()) == [b"compiled", b"made"]
    assert sorted(path.suffix for path in cache.glob("*/*")) == [".arrays", ".kernel"]


def test_a_change_to_mapped_arrays_is_not_stored():
    assert makes_arrays()
    caching.cached_arrays("ours", list)[0][:] = 7
    assert not makes_arrays()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data[:-8],
        lambda data: data[:4096] + data[4104:],  # a word that is 0, so the sum stays the same
        lambda data: data[:4096] + data[8192:12288] + data[4096:8192] + data[12288:],
        lambda data: bytes(len(data)),
        lambda data: flipped(data, 3),
        lambda data: flipped(data, 5000),
    ],
)
def test_damaged_arrays_are_made_again(cache, damage):
    assert makes_arrays()
    (file,) = cache.glob("*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert makes_arrays() and not makes_arrays()


def test_another_keys_arrays_are_not_used(cache):
    assert makes_arrays()
    (file,) = cache.glob("*/*")
    caching.cached_arrays("others", lambda: [np.arange(4)])
    shutil.copy(*set(cache.glob("*/*")) - {file}, file)
    assert makes_arrays()


def test_arrays_that_cannot_be_stored(cache, monkeypatch):
    def sync(file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    cache.write_text("mine")
    assert makes_arrays() and makes_arrays() and cache.read_text() == "mine"
    cache.unlink()
    monkeypatch.setattr(os, "fsync", sync)
    assert makes_arrays() and makes_arrays() and not list(cache.glob("*/*"))


def test_a_caller_from_the_cache_finds_its_shared_kernel(tmp_path):
    (tmp_path / "linked.py").write_text(
        "from numba import int64\n"
        "from algoprob.core.compiling import kernel\n"
        "from algoprob.core.linking import shared_kernel, switch\n"
        "pick = switch({0: lambda x: x + 1, 3: lambda x: x * x}, int64(int64))\n"
        "@shared_kernel(int64(int64, int64))\n"
        "def shared(which, x): return pick(which, x)\n"
        "@kernel\n"
        "def caller(x): return shared(3, shared(0, x))\n"
        "print(caller(4), shared(3, 2), len(caller.stats.cache_hits))"
    )
    for expected in ("25 4 0", "25 4 1"):
        assert (
            subprocess.check_output([sys.executable, tmp_path / "linked.py"], text=True).strip() == expected
        )


def test_an_error_in_a_shared_kernel_reaches_the_caller():
    @shared_kernel(numba.int64(numba.int64))
    def refusing(x):
        if x < 0:
            raise IndexError
        return x

    with pytest.raises(IndexError):
        kernel(lambda x: refusing(x))(-1)


def test_four_threads_leave_numbas_settings_alone(cache):
    before, together = dict(vars(numba.config)), threading.Barrier(4)

    def first_calls(number):
        together.wait()
        return [kernel(tripled) for _ in range(200)][-1](number)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(first_calls, range(4))) == [0, 3, 6, 9]
    assert vars(numba.config) == before and len(list(cache.glob("*/*"))) == 1


@pytest.fixture
def clone(tmp_path):
    """Runs a script on a copy of the package, in which a kernel takes a constant from a plain module."""
    package = shutil.copytree(PACKAGE, tmp_path / "algoprob", ignore=shutil.ignore_patterns("__pycache__"))
    (package / "constant.py").write_text("VALUE = 1")
    (package / "user.py").write_text(
        "from algoprob.core.compiling import kernel\n"
        "from algoprob.constant import VALUE\n"
        "value = kernel(lambda: VALUE)\n"
    )

    def printed(first=""):
        last = "from algoprob.user import value; print(value(), len(value.stats.cache_hits))"
        script = f"from pathlib import Path; constant = Path('algoprob/constant.py')\n{first}\n{last}"
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, text=True).split()

    return printed


def test_an_edit_to_a_file_without_kernels_is_noticed(clone):
    assert clone() == ["1", "0"]
    assert clone() == ["1", "1"]
    assert clone("constant.write_text('VALUE = 2')") == ["2", "0"]


def test_an_upgrade_during_a_run_does_not_reach_the_old_folder(clone):
    assert clone("import algoprob.core.compiling; constant.write_text('VALUE = 2')") == ["2", "0"]
    assert clone("constant.write_text('VALUE = 1')") == ["1", "0"]


def folder(path, days, *others):
    path.mkdir(parents=True)
    for name in (f"{0:032}.kernel", f".{0:032}.kernel.{0:08}.partial", *others):
        (path / name).touch()
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


@pytest.mark.parametrize(("recent", "kept"), [(0, caching.KEPT_FOLDERS - 1), (12, 12)])
def test_old_folders_go_unless_they_are_in_use(cache, recent, kept):
    ages = [0.5] * recent + list(range(2, 22))
    folders = [folder(cache / f"kernels-{number:016}", days) for number, days in enumerate(ages)]
    assert compiles()
    assert [path for path in folders if path.exists()] == folders[:kept]


def test_loading_a_kernel_keeps_its_folder(cache):
    assert compiles()
    os.utime(next(cache.iterdir()), (0, 0))
    for number in range(20):
        folder(cache / f"kernels-{number:016}", 2)
    assert not compiles()
    caching.remove_old_folders(cache)
    assert not compiles()


def test_only_our_own_files_are_removed(cache, tmp_path):
    for number in range(20):
        folder(cache / f"kernels-{number:016}", 2)
    theirs = [folder(path, 99) for path in (cache / "photos", cache / ("a" * 16), tmp_path / "elsewhere")]
    (cache / f"kernels-{'b' * 16}").symlink_to(theirs[-1])
    shared = folder(cache / f"kernels-{'c' * 16}", 99, "notes.txt")
    assert compiles()
    assert [len(list(path.iterdir())) for path in theirs] == [2, 2, 2]
    assert list(shared.iterdir()) == [shared / "notes.txt"]
