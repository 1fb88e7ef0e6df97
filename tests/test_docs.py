"""The manual's examples run, and its links lead somewhere."""

import gc
import json
import re
import runpy
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from manual import BLOCK, PAGES, ROOT, command_names, examples, first_example, write_files
from matplotlib import pyplot

import algoprob
from algoprob.cli.main import main
from algoprob.core.assembling import Compiled
from algoprob.core.caching import FILES_USED
from algoprob.families import definitions as files

NOTEBOOK = ROOT / "docs" / "tutorial.ipynb"
CELLS = json.loads(NOTEBOOK.read_text("utf-8"))["cells"]


@pytest.fixture(scope="module", autouse=True)
def as_a_new_process():
    """Forgets the kernels of earlier tests, so that FILES_USED gets all that the manual needs."""
    for value in gc.get_objects():
        if type(value) is Compiled:
            value._reset_overloads()
    FILES_USED.clear()


def cells(kind):
    return ["".join(cell["source"]) for cell in CELLS if cell["cell_type"] == kind]


def prose(page):
    if page == NOTEBOOK:
        return "\n".join(cells("markdown"))
    return BLOCK.sub("", page.read_text("utf-8"))


def links(page):
    """The relative links and images, each as a path and an anchor."""
    for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in target:
            name, _, anchor = target.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, request):
    monkeypatch.setattr(algoprob, "compile", lambda **_: request.getfixturevalue("compiled"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(files, "_families", dict(files._families))  # an example registers one
    write_files(page, tmp_path)
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, f"<an example in {page.name}>", "exec"), {"__name__": "example"})
        else:
            result = CliRunner().invoke(main, example, catch_exceptions=False)
            assert result.exit_code == 0, f"algoprob {shlex.join(example)}\n{result.output}"


def test_the_notebook_runs(tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    request.addfinalizer(lambda: pyplot.close("all"))
    names = {}
    for number, cell in enumerate(cells("code"), 1):
        exec(compile(cell, f"<code cell {number}>", "exec"), names)


def test_the_notebook_stores_no_output():
    assert not [cell["id"] for cell in CELLS if cell.get("outputs") or cell.get("execution_count")]


def test_the_reference_is_current():
    script = runpy.run_path(ROOT / "docs" / "make_reference.py")
    is_current = script["PAGE"].read_text("utf-8") == script["reference"]()  # pytest would diff it for long
    assert is_current, "docs/reference.md is stale: run `python docs/make_reference.py`"


@pytest.mark.parametrize("page", [*PAGES, NOTEBOOK], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        assert path.exists(), path
        assert not anchor or anchor in anchors(path), f"{path}#{anchor}"


def test_the_source_names_only_pages_that_exist():
    sources = [path for folder in ("algoprob", "cli", "benchmarks") for path in (ROOT / folder).rglob("*.py")]
    named = {name for path in sources for name in re.findall(r"docs/\w+\.md", path.read_text("utf-8"))}
    assert named and not [name for name in named if not (ROOT / name).exists()]


def test_the_readme_lists_every_page():
    listed = {path for path, _ in links(ROOT / "README.md")}
    assert {page.resolve() for page in ROOT.glob("docs/*.md")} <= listed


@pytest.mark.parametrize("words", list(command_names(main)), ids=" ".join)
def test_every_command_has_an_example(words):
    assert first_example(words)


def test_after_compile_the_examples_above_compile_nothing(compiled):
    """If this fails, add a small use of the kernel to verbs/compile_rehearsals.py."""
    missed = {name for path, name in FILES_USED.items() if Path(path).name not in compiled.files}
    assert missed <= {"arrays"}  # other machines have atlases of their own
