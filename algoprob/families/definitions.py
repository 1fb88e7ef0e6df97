"""From a name, a TOML file or a dict to a `Machine`. The field `family` picks its class."""

import functools
import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec

from algoprob.core.errors import InputError, as_whole, require_type
from algoprob.core.options import built
from algoprob.families.brainfuck import Brainfuck
from algoprob.families.edit import Edit
from algoprob.families.flowchart import Flowchart
from algoprob.families.literal import Literal
from algoprob.families.machine import Machine
from algoprob.families.rado.machine import Rado
from algoprob.families.recurrence import Recurrence
from algoprob.families.turing import Turing
from algoprob.families.union import Union
from algoprob.sequences import read_toml

MachineLike = str | Path | Mapping[str, Any] | Machine
Settings = Mapping[str, Any]

SHIPPED = Path(str(files("algoprob.machines")))
DEEPEST_UNION = 8  # deeper nesting is taken for a file that contains itself

_families: dict[str, type[Machine]] = {}


def register_family(family: type[Machine]) -> None:
    """Let definitions name a family by its tag. docs/extending.md has two whole examples.

    Parameters
    ----------
    family
        A subclass of `Machine` with a `tag`. It takes the place of any earlier one with that tag.

    Examples
    --------
    >>> register_family(Literal)
    >>> load_machine({"family": "literal", "name": "plain"}).name
    'plain'
    """
    _families[str(family.__struct_config__.tag)] = family


for _family in (Brainfuck, Edit, Flowchart, Literal, Rado, Recurrence, Turing, Union):
    register_family(_family)


def machine_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_machine(
    source: MachineLike = "default",
    settings: Settings | None = None,
    max_length: int | None = None,
    max_steps: int | None = None,
) -> Machine:
    """A shipped machine by name, or one from a TOML file or a mapping of fields.

    Parameters
    ----------
    source
        A shipped machine's name, the path of a file, a dict of fields, or a `Machine`.
    settings
        Fields to override. A key such as "codes.read" reaches into a table.
    max_length, max_steps
        Budgets in place of the machine's own, as in `Budget`.

    Examples
    --------
    >>> load_machine("tape", {"tape": "ring", "cells": 4}, max_length=20).limits.max_length
    20
    """
    require_type("settings", settings, Mapping | None, "a dict of fields")
    max_length, max_steps = as_whole("max_length", max_length), as_whole("max_steps", max_steps)
    machine = _load(source, Path(), 0)
    if settings:
        fields = definition(machine)
        for key, value in settings.items():
            *tables, last = str(key).split(".")
            table: Any = fields
            for name in tables:
                table = table.get(name, None)
                if not isinstance(table, dict):
                    raise InputError(f"cannot set {key}: machine {machine.name} has no table {name!r}")
            table[last] = value
        machine = _load(fields, Path(), 0)
    return machine if max_length is None and max_steps is None else machine.within(max_length, max_steps)


def definition(machine: Machine) -> dict[str, Any]:
    """Every field of `machine` as plain data, which `load_machine` takes back."""
    return dict(msgspec.to_builtins(machine))


def _load(source: MachineLike, folder: Path, depth: int) -> Machine:
    if isinstance(source, Machine):
        return source
    if depth > DEEPEST_UNION:
        raise InputError(f"unions nest more than {DEEPEST_UNION} deep; does one contain itself?")
    if isinstance(source, Mapping):
        return _from_fields(source, folder, depth)
    if not isinstance(source, str | Path):
        raise InputError(f"a machine is a name, a file or a table of fields, not {source!r}")
    if isinstance(source, str) and (machine := _shipped(source.lower())):
        return machine
    if not os.path.isfile(folder / source):
        raise InputError(f"no machine or file is called {str(source)!r}; try {', '.join(machine_names())}")
    return _from_file(folder / source, depth)


@functools.lru_cache(maxsize=64)
def _shipped(name: str) -> Machine | None:
    return _from_file(SHIPPED / f"{name}.toml", 0) if name in machine_names() else None


def _from_file(path: Path, depth: int) -> Machine:
    return _from_fields({"name": path.stem} | read_toml(path), path.parent, depth)


def _from_fields(fields: Mapping[str, Any], folder: Path, depth: int) -> Machine:
    name, family = fields.get("name", "custom"), str(fields.get("family")).lower()
    if fields.get("format", 1) != 1:
        raise InputError(f"machine {name}: format {fields['format']!r} is not known; write format = 1")
    if family not in _families:
        fault = f"not {fields['family']!r}" if "family" in fields else "but is missing"
        raise InputError(f"machine {name}: `family` must be one of {', '.join(_families)}, {fault}")
    fields = {**fields, "name": name, "family": family}
    if isinstance(members := fields.get("members"), dict):
        fields["members"] = {key: _member(key, member, folder, depth) for key, member in members.items()}
    machine: Machine = built(f"machine {name}", _families[family], fields)
    return machine


def _member(name: str, member: Any, folder: Path, depth: int) -> dict[str, Any]:
    """A member is a code, or a table of `code`, optionally `machine`, and fields to override."""
    fields = dict(member) if isinstance(member, dict) else {"code": member}
    code, machine = fields.pop("code", None), _load(fields.pop("machine", name), folder, depth + 1)
    return {"code": code, "machine": load_machine(machine, fields)}
