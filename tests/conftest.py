import math
import os
from pathlib import Path

import pytest

import algoprob

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def no_line_on_time_left(monkeypatch):
    """On a slow computer it would turn up in a command's output."""
    monkeypatch.setattr("algoprob.cli.time_left.LONG_SECONDS", math.inf)


@pytest.fixture
def recurrence_formulas(monkeypatch):
    """`universal` takes its formulas from `recurrence`, whose lengths never change."""
    monkeypatch.setattr(
        "algoprob.models.universal.load_machine", lambda _: algoprob.load_machine("recurrence")
    )


@pytest.fixture(scope="session")
def shared():
    """The folder of outside reference data; tests that need it skip where it is absent."""
    folder = Path(os.environ.get("ALGOPROB_SHARED", ROOT.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("no reference data: set ALGOPROB_SHARED")
    return folder


@pytest.fixture(scope="session")
def compiled():
    """What `algoprob compile` gives. Even a full cache takes it seconds, so the tests share one run."""
    from algoprob.verbs.compile import compile

    return compile()
