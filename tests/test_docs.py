"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import pytest
from click.testing import CliRunner
from manual import BLOCK, PAGES, ROOT, command_names, examples, first_example, write_files

from algoprob.cli.main import main
from algoprob.families import definitions as files

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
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


@each_page
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(files, "_families", dict(files._families))  # an example registers one
    write_files(page, tmp_path)
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, f"<an example in {page.name}>", "exec"), {"__name__": "example"})
        else:
            result = CliRunner().invoke(main, example, catch_exceptions=False)
            assert result.exit_code == 0, f"algoprob {shlex.join(example)}\n{result.output}"


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        assert path.exists(), path
        assert not anchor or anchor in anchors(path), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = {path for path, _ in links(ROOT / "README.md")}
    assert {page.resolve() for page in ROOT.glob("docs/*.md")} <= listed


@pytest.mark.parametrize("words", list(command_names(main)), ids=" ".join)
def test_every_command_has_an_example(words):
    assert first_example(words)
