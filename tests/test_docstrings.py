"""Each public function and class documents its parameters, with an example that the doctests run."""

import importlib
import inspect
import re
import runpy

import pytest
from manual import ROOT

PUBLIC = {
    f"{module}.{name}": value
    for module, names in runpy.run_path(ROOT / "docs" / "make_reference.py")["NAMES"].items()
    for name in names
    if inspect.isfunction(value := getattr(importlib.import_module(module), name)) or inspect.isclass(value)
}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_an_example(name):
    assert ">>>" in (PUBLIC[name].__doc__ or "")


@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if inspect.isfunction(value)])
def test_a_public_function_documents_every_parameter(name):
    section = inspect.getdoc(PUBLIC[name]).partition("Parameters\n")[2].partition("Examples\n")[0]
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"^\S.*", section, re.MULTILINE))))
    parameters = inspect.signature(PUBLIC[name]).parameters.values()
    assert {one.name for one in parameters if one.kind != one.VAR_KEYWORD} <= documented
