"""The time left, by a clock that the tests set."""

from itertools import pairwise
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import algoprob
from algoprob.cli import time_left
from algoprob.cli.main import main
from algoprob.core.workers import looked_on_by, onlooker


@pytest.fixture
def clock(monkeypatch):
    own = SimpleNamespace(now=0.0)
    monkeypatch.setattr(time_left, "time", SimpleNamespace(monotonic=lambda: own.now))
    monkeypatch.setattr(time_left, "LONG_SECONDS", 10)
    return own


def spend(clock, seconds, tell):
    """Work at an even pace, and tell of each second."""
    for done in range(seconds + 1):
        tell(done, seconds)
        clock.now += 1


def search(done, total):
    onlooker.get()(done / total)


@pytest.mark.parametrize(
    ("seconds", "lines"), [(9, []), (40, ["Work: about 36 s left"]), (7300, ["Work: about 2 h left"])]
)
def test_long_work_gets_one_line(clock, capsys, seconds, lines):
    with time_left.working("Work") as bar:
        spend(clock, seconds, bar)
    assert capsys.readouterr().err.splitlines() == lines


def test_compiling_does_not_count_towards_the_pace(clock, capsys):
    with time_left.working("Work") as bar:
        bar(0, 40)
        clock.now += 100
        spend(clock, 40, bar)
    assert capsys.readouterr().err == "Work: about 36 s left\n"


def test_a_longer_search_corrects_the_line(clock, capsys):
    with time_left.working("Work"):
        spend(clock, 20, search)
        spend(clock, 600, search)
    assert capsys.readouterr().err.splitlines() == [
        "Work: about 16 s left in this search",
        "Work: about 10 min left in this search",
    ]


def test_quick_steps_say_nothing_of_a_slow_one(clock, capsys):
    with time_left.working("Work") as bar:
        bar(1, 100)
        bar(2, 100)
        spend(clock, 50, search)
    assert capsys.readouterr().err == "Work: about 46 s left in this search\n"


def test_a_terminal_gets_a_bar(clock, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    bar = time_left.Bar("[Work]", on_terminal=True)
    spend(clock, 10, lambda done, _: bar(done, 60))
    bar.close()
    drawn = capsys.readouterr().err
    assert "[Work]" in drawn and "about 50 s left" in drawn


def test_a_members_two_searches_count_as_one():
    shares = []
    with looked_on_by(shares.append):
        algoprob.complexity("0110", "tape", max_length=26, threads=1)
    assert shares[-1] == 1 and 0.5 in shares and all(a <= b for a, b in pairwise(shares))


@pytest.mark.parametrize("command", ["compare --models", "deficiency --model"])
def test_a_verb_that_keeps_its_watcher_from_the_search_is_timed_too(command, monkeypatch):
    shares = []
    monkeypatch.setattr(time_left.Bar, "searching", lambda _, share: shares.append(share))
    words = f"{command} solomonoff:samples=0 0110100110010110 --machine tape --max-length 26 --threads 1"
    assert CliRunner().invoke(main, words.split()).exit_code == 0 and 1 in shares
