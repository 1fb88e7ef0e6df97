"""Optional packages: a missing one is named, with an install that works in a clone."""

import importlib
import io
import re
import sys
import threading
import tomllib
from pathlib import Path

import pytest

import algoprob
from algoprob.core.errors import EXTRAS

PARQUET = Path(__file__).with_name("released") / "rado2.parquet"


def test_each_extra_brings_its_package():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    for package, extra in EXTRAS.items():
        assert package in [need.partition(">")[0] for need in project["optional-dependencies"][extra]]


@pytest.mark.parametrize(
    ("module", "extra", "use"),
    [
        ("pyarrow.parquet", "tables", lambda: algoprob.load_table(PARQUET)),
        ("pandas", "tables", lambda: algoprob.load_table(PARQUET.with_suffix(".csv")).to_pandas()),
        ("distributed", "cluster", lambda: algoprob.complexity("0110100110010110", "echo", scheduler="none")),
        ("sympy", "sympy", lambda: algoprob.run("n bare skip:0", "recurrence").program.latex()),
        ("gymnasium", "gym", lambda: importlib.import_module("algoprob.curiosity.gym")),
    ],
)
def test_a_missing_package_names_its_install(monkeypatch, module, extra, use):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "algoprob.curiosity.gym", raising=False)
    with pytest.raises(algoprob.InputError, match=re.escape(f'pip install ".[{extra}]"')) as caught:
        use()
    assert isinstance(caught.value, ImportError)


def test_parquet_is_read_by_the_calling_thread(monkeypatch):
    readers = set()

    class Watched(io.FileIO):
        def read(self, *size):
            readers.add(threading.get_ident())
            return super().read(*size)

    pytest.importorskip("pyarrow.parquet")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", lambda path, mode: Watched(path, mode))
        table = algoprob.load_table(PARQUET)
    assert (len(table), readers) == (22, {threading.get_ident()})
