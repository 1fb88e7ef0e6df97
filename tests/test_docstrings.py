"""Each public function and class documents its parameters, with an example that the doctests run."""

import inspect
import re

import pytest

import algoprob
from algoprob import extending, theorems

PUBLIC = {
    f"{module.__name__}.{name}": value
    for module, names in (
        (algoprob, algoprob.__all__),
        (extending, extending.__all__),
        (theorems, vars(theorems)),
    )
    for name in names
    if (inspect.isfunction(value := getattr(module, name)) or inspect.isclass(value))
    and value.__module__.startswith("algoprob")
    and not name.startswith("_")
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
