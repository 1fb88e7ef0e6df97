"""A plot replaces an earlier plot, and nothing else."""

import io
from pathlib import Path

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from PIL import Image

from algoprob.cli.main import main

DRAW = "run 1000 --machine echo --draw"
PLOTS = [
    "bet 0101 --model kt --plot",
    "compare 0101 --models kt --plot",
    "complexity 0101 --machine echo --max-length 8 --plot",
    "complexity 0101 --method bdm --plot",
    "decide 0101 --model kt --plot",
    "deficiency 0101 --model kt --plot",
    "experiment convergence --plot",
    "explore --steps 5 --compressor chains --plot",
    "machines compare 01 10 --plot",
    "progress 01010101 --rounds 2 --compressor chains --plot",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def invoke(line, name):
    return CliRunner().invoke(main, [*line.split(), name], catch_exceptions=False)


def saved(save, format):
    save(file := io.BytesIO(), format=format)
    return file.getvalue()


THEIRS = {
    "photo.png": saved(Image.new("RGB", (4, 4)).save, "png"),
    "scan.pdf": saved(Image.new("RGB", (4, 4)).save, "pdf"),
    "paper.pdf": b"%PDF-1.5\n%\xd0\xd4\xc5\xd8\n" + saved(Figure().savefig, "pdf"),
    "logo.svg": b'<svg xmlns="http://www.w3.org/2000/svg"><title>Matplotlib</title></svg>',
    "poster.svg": b"<svg>" + saved(Figure().savefig, "svg") + b"</svg>",
    "mine.dot": b"digraph program {\n  a -> b;\n}\n",
    "notes.GV": b"Notes",
}


def assert_refused(line, name):
    Path(name).write_bytes(THEIRS[name])
    result = invoke(line, name)
    assert (result.exit_code, result.stdout) == (1, "") and "is not an earlier plot" in result.stderr
    assert Path(name).read_bytes() == THEIRS[name]


@pytest.mark.parametrize("name", THEIRS)
def test_other_files_are_kept(name):
    assert_refused(DRAW, name)


@pytest.mark.parametrize("line", PLOTS)
def test_every_command_keeps_a_photo(line):
    assert_refused(line, "photo.png")


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.PDF", "a.dot"])
def test_an_empty_file_and_an_earlier_plot_are_replaced(name):
    Path(name).touch()
    assert invoke("run 101000 --machine echo --draw", name).exit_code == 0
    earlier = Path(name).read_bytes()
    assert invoke(DRAW, name).exit_code == 0
    assert 0 < Path(name).stat().st_size != len(earlier) > 0
