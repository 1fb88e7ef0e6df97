"""`compile` misses no kernel. This file comes first, so that the other tests find them all in the cache.

That it misses no types that a kernel is called with is the last test of test_docs.py.
"""

import re
import subprocess
import sys

import pytest

import algoprob
from algoprob.core.compiling import kernel
from algoprob.core.sources import PACKAGE
from algoprob.verbs import compile_rehearsals

KERNEL = re.compile(r"^@(?:kernel|shared_kernel.*)\ndef (\w+)", re.MULTILINE)
TEMPLATE = re.compile(r"(?<!def )\bspecialised\((\w+)")


def test_every_kernel_in_the_source_is_compiled(compiled):
    """If this fails, add a small use of the kernel to verbs/compile_rehearsals.py."""
    names, kernels, templates = set(compiled.files.values()), set(), set()
    for path in PACKAGE.rglob("*.py"):
        module, text = (
            ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts),
            path.read_text("utf-8"),
        )
        kernels |= {f"{module}.{name}" for name in KERNEL.findall(text)}
        templates |= set(TEMPLATE.findall(text))
    assert kernels and kernels <= names
    assert templates and all(any(f".{template}_" in name for name in names) for template in templates)


def test_a_cache_that_cannot_be_written_is_an_error(tmp_path, monkeypatch):
    (tmp_path / "taken").touch()
    monkeypatch.setenv("ALGOPROB_CACHE", str(tmp_path / "taken"))
    monkeypatch.setattr(
        "algoprob.verbs.compile.rehearsals", lambda: [lambda: algoprob.sample(1, 1, 0, "literal").whole()]
    )
    with pytest.raises(algoprob.InputError, match="cannot write to the cache .*taken"):
        algoprob.compile(threads=1)


def test_a_second_process_starts_only_for_a_compile_and_ends_with_the_block(tmp_path, monkeypatch):
    def tripled(number):
        return 3 * number

    def start(command, **options):
        started.append(real([sys.executable, "-c", "import time; time.sleep(600)"], **options))
        return started[-1]

    real, started = subprocess.Popen, []
    monkeypatch.setenv("ALGOPROB_CACHE", str(tmp_path))
    monkeypatch.setattr(compile_rehearsals, "all_cores", lambda: 2)
    monkeypatch.setattr(subprocess, "Popen", start)
    for _ in range(2):
        with compile_rehearsals.second_core_for_predict():
            assert kernel(tripled)(1) == kernel(tripled)(1.0) == 3
        assert len(started) == 1 and started[0].returncode
