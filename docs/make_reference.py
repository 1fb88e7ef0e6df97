"""Makes docs/reference.md from the docstrings. After a change to a public name, run:

    python docs/make_reference.py

A function gets its signature and docstring. A class also gets its fields, with the comments that stand beside
or above them, and the first paragraph on each of its methods. tests/test_docs.py fails if the page is stale.
"""

import ast
import importlib
import inspect
import re
import textwrap
from dataclasses import is_dataclass
from itertools import takewhile
from pathlib import Path

import algoprob
from algoprob import extending, theorems

PAGE = Path(__file__).with_name("reference.md")
OPENING = """\
# Reference

<!-- fmt: off -->

Every public name, with its parameters and an example. [Python](python.md) says what the verbs and their
results have in common. `python docs/make_reference.py` makes this page from the docstrings, so edit those."""
NAMES = {
    "algoprob": algoprob.__all__,
    "algoprob.sequences": ["read_lines"],
    "algoprob.sequences.pictures": ["read_picture"],
    "algoprob.sequences.graphs": ["read_graph"],
    "algoprob.theorems": [
        name
        for name, value in vars(theorems).items()
        if inspect.getmodule(value) is theorems and not name.startswith("_")
    ],
    "algoprob.extending": [name for name in extending.__all__ if name not in algoprob.__all__],
    "algoprob.curiosity.worlds": ["World"],
    "algoprob.curiosity.gym": ["CuriosityReward", "GymWorld", "WorldEnv"],
}
WIDTH = 110


def reference() -> str:
    index, sections = ["| Module | Names |", "|---|---|"], []
    for module_name, names in NAMES.items():
        module = importlib.import_module(module_name)
        in_order = sorted(names, key=lambda name: (name[0].isupper(), name.lower()))
        values = {name: getattr(module, name) for name in in_order}
        described = {name: value for name, value in values.items() if callable(value)}
        links = ", ".join(f"[`{name}`](#{anchor(name, value)})" for name, value in described.items())
        index.append(f"| `{module_name}` | {links} |")
        sections.append(f"## {module_name}")
        if constants := [f"`{name}`" for name in values if name not in described]:
            sections.append(f"Its constants are {', '.join(constants)}.")
        for name, value in described.items():
            sections += entry(name, value)
    return "\n\n".join([OPENING, "\n".join(index), *filter(None, sections)]) + "\n"


def heading(name: str, value: object) -> str:
    """`Run` and `run` need different anchors, and those have no case."""
    return f"class {name}" if inspect.isclass(value) else name


def anchor(name: str, value: object) -> str:
    return heading(name, value).lower().replace(" ", "-")


def entry(name: str, value: object) -> list[str]:
    """The paragraphs on one name, of which some may be empty."""
    summary, *rest = re.split(r"^(\w+)\n-{3,}\n", inspect.cleandoc(value.__doc__), flags=re.MULTILINE)
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    parameters, examples = sections.pop("Parameters", ""), sections.pop("Examples", "")
    assert not sections, f"{name} has sections that this script does not show: {list(sections)}"

    is_class = inspect.isclass(value)
    is_called = parameters or not is_class  # a result is only returned, so its fields matter instead
    call = textwrap.fill(name + signature(value), WIDTH, subsequent_indent="    ") if is_called else ""
    described = re.findall(r"^(\S.*)\n((?: .*\n)+)", parameters, re.MULTILINE)
    return [
        f"### {heading(name, value)}",
        call and f"```text\n{call}\n```",
        summary.strip(),
        bases(value) if is_class else returned(value),
        table("Parameter", described),
        table("Field", fields(value)) if not is_called else "",
        table("Method", methods(value)) if is_class else "",
        re.sub(r"^>>>.*(?:\n.+)*", r"```pycon\n\g<0>\n```", examples.strip(), flags=re.MULTILINE),
    ]


def signature(value: object, takes_self: bool = False) -> str:
    """Without the types, since Python spells their aliases out over many lines."""
    parameters = list(inspect.signature(value).parameters.values())[1 if takes_self else 0 :]
    text = str(inspect.Signature([one.replace(annotation=one.empty) for one in parameters]))
    return re.sub(r"<function (\w+) at \w+>", r"\1", text)


def link(value: object) -> str:
    """To a class of `algoprob` itself, or nothing for any other value."""
    name = getattr(value, "__name__", "")
    is_public = name in algoprob.__all__ and getattr(algoprob, name) is value
    return f"[`{name}`](#{anchor(name, value)})" if is_public else ""


def returned(function: object) -> str:
    result = link(inspect.signature(function).return_annotation)
    return result and f"Returns {result}."


def bases(cls: type) -> str:
    nearest = next(filter(None, map(link, cls.__mro__[1:])), "")
    shown = " and ".join(f"`{name}()`" for name in ("to_pandas", "plot") if hasattr(cls, name))
    return nearest and f"Extends {nearest}{', with ' if shown else ''}{shown}."


def fields(cls: type) -> list[tuple[str, str]]:
    """Its own, and those of bases that have no entry. Their comments come from the source."""
    unlisted = filter(is_dataclass, takewhile(lambda base: not link(base), cls.__mro__[1:]))
    found = []
    for owner in reversed([cls, *unlisted]):
        source = inspect.getsource(owner)
        lines = source.splitlines()
        for node in ast.parse(source).body[0].body:
            if isinstance(node, ast.AnnAssign) and is_public_field(node):
                above, beside = lines[node.lineno - 2].strip(), lines[node.end_lineno - 1]
                comment = above[2:] if above.startswith("# ") else beside.partition("  # ")[2]
                found.append((f"{node.target.id}: {ast.unparse(node.annotation)}", comment))
    return found


def is_public_field(node: ast.AnnAssign) -> bool:
    """What `--json` leaves out of a result is there only for its report and plot."""
    return not node.target.id.startswith("_") and "NOT_IN_JSON" not in ast.unparse(node)


def methods(cls: type) -> list[tuple[str, str]]:
    """Those with a docstring of their own. One without only overrides what its base describes."""
    found = []
    for name, member in vars(cls).items():
        is_method = inspect.isfunction(member) or isinstance(member, classmethod | staticmethod | property)
        if is_method and member.__doc__ and not name.startswith("_"):
            takes_self = inspect.isfunction(member)
            call = "" if isinstance(member, property) else signature(getattr(cls, name), takes_self)
            found.append((name + call, inspect.cleandoc(member.__doc__).partition("\n\n")[0]))
    return found


def table(title: str, rows: list[tuple[str, str]]) -> str:
    cells = [(f"`{name}`", " ".join(text.split())) for name, text in rows]
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in cells]
    return "\n".join([f"| {title} | |", "|---|---|", *lines]) if rows else ""


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
