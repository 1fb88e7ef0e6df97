"""An interrupted `--each-line --out` resumes, and never mixes in the rows of another question."""

import errno
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from algoprob.cli.main import main
from algoprob.families.definitions import SHIPPED
from algoprob.verbs import bdm, complexity, ctm

SEARCH, BDM = "--machine mine.toml --max-length 12", "--method bdm --table table.csv --block 1"
METHODS = [SEARCH, BDM, "--method ctm --window 2"]
OUT, JOURNAL = Path("scores.csv"), Path("scores.csv.journal")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lines.txt").write_text("0000\n0101\n0110\n1110\n1001\n")
    Path("mine.toml").write_text((SHIPPED / "tape.toml").read_text())
    Path("table.csv").write_text("output,count\n0,4\n1,5\n")


def arguments(options, out=OUT):
    return shlex.split(f"complexity --each-line --file lines.txt --out {out} {options}")


def uninterrupted(options):
    result = CliRunner().invoke(main, arguments(options, "-"), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout_bytes


def run(options, stop_after=None):
    """The result, and how many lines were scored. Ctrl-C comes after `stop_after` of them."""
    calls = []

    def counted(verb):
        def call(*positional, **named):
            if len(calls) == stop_after:
                raise KeyboardInterrupt
            calls.append(1)
            return verb(*positional, **named)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for module, name in [(complexity, "complexity"), (bdm, "bdm"), (ctm, "ctm")]:
            patch.setattr(module, name, counted(getattr(module, name)))
        return CliRunner().invoke(main, arguments(options), catch_exceptions=False), len(calls)


def assert_finishes(options, scored):
    assert run(options)[1] == scored
    assert OUT.read_bytes() == uninterrupted(options) and not JOURNAL.exists()


@pytest.mark.parametrize("options", METHODS)
def test_only_the_missing_rows_are_scored(options):
    assert "kept in scores.csv.journal" in run(options, stop_after=2)[0].stderr
    assert "after row 2 of 5" in run(options, stop_after=1)[0].stderr
    assert not OUT.exists()
    assert_finishes(options, 2)


def test_a_killed_run_resumes_on_other_threads():
    script = """
import os
from algoprob.verbs import complexity as each
from algoprob.cli.main import main
calls = iter([each.complexity] * 3 + [lambda *_, **__: os._exit(9)])
each.complexity = lambda *positional, **named: next(calls)(*positional, **named)
main()
"""
    assert subprocess.run([sys.executable, "-c", script, *arguments(SEARCH)]).returncode == 9
    assert_finishes(f"{SEARCH} --threads 1", 2)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (SEARCH, BDM),
        (SEARCH, f"{SEARCH} --max-length 13"),
        (SEARCH, f"{SEARCH} --set max_steps=3"),
        (SEARCH, f"{SEARCH} --alphabet 10"),
        (f"{SEARCH} --given 01", f"{SEARCH} --given 10"),
        (BDM, f"{BDM} --flips"),
    ],
)
def test_other_options_start_afresh(first, second):
    run(first, stop_after=2)
    assert_finishes(second, 5)


@pytest.mark.parametrize(
    ("options", "name", "old", "new"),
    [
        (SEARCH, "lines.txt", "0000", "1111"),
        (SEARCH, "lines.txt", "1001", "1002"),  # a later line changes the alphabet of all
        (SEARCH, "mine.toml", "max_steps = 256", "max_steps = 3"),
        (BDM, "table.csv", "0,4", "0,40"),
    ],
)
def test_an_edited_file_starts_afresh(options, name, old, new):
    run(options, stop_after=2)
    Path(name).write_text(Path(name).read_text().replace(old, new))
    assert_finishes(options, 5)


def test_another_algoprob_starts_afresh(monkeypatch):
    run(BDM, stop_after=2)
    monkeypatch.setattr("algoprob.cli.study_out.FINGERPRINT", "other")
    assert_finishes(BDM, 5)


def test_a_mistyped_option_loses_no_row():
    run(BDM, stop_after=3)
    run(f"{BDM} --flips", stop_after=1)
    assert_finishes(BDM, 2)


def test_a_study_resumes_unless_an_id_or_the_loss_file_changed(monkeypatch):
    command = "decide --file study.csv --keep id --model kt --loss loss.csv --out scores.csv --overwrite"
    monkeypatch.setattr("algoprob.cli.journal.Journal.remove", lambda _: None)
    for id, loss, resumes in [("a", 1, False), ("a", 1, True), ("b", 1, False), ("b", 2, False)]:
        Path("study.csv").write_text(f"id,seq\n{id},0110\n")
        Path("loss.csv").write_text(f"action,0,1\nstay,0,3\ngo,{loss},1\n")
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        assert result.exit_code == 0 and ("Resuming" in result.stderr) == resumes


@pytest.mark.parametrize(
    ("damage", "left"),
    [
        (lambda data: data[:-9], 3),
        (lambda data: data.replace(b"0101", b"0111"), 4),
        (lambda data: data + b"\n\0\xff\n7\n[1, 2]", 2),
    ],
)
def test_damaged_rows_are_scored_again(damage, left):
    run(BDM, stop_after=3)
    JOURNAL.write_bytes(damage(JOURNAL.read_bytes()))
    run(BDM, stop_after=1)
    assert_finishes(BDM, left - 1)


def test_a_full_disk_loses_no_row(monkeypatch):
    def sync(file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run(BDM, stop_after=1)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync)
        assert "No space left" in run(BDM)[0].stderr
    assert_finishes(BDM, 0)


def test_a_bad_option_leaves_no_journal():
    assert run(f"{BDM} --step 9")[0].exit_code == 1 and not JOURNAL.exists()


def test_someone_elses_journal_is_left_alone():
    JOURNAL.write_text("Dear diary")
    result, scored = run(BDM)
    assert "in the way" in result.stderr and (scored, JOURNAL.read_text()) == (0, "Dear diary")
