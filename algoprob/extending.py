"""What a new machine family needs, in one place. docs/machines.md has an example.

A family is a `TreeMachine` whose `build` returns an `Engine`, and is named to `register_family`. The engine
holds menus of `Choice`s, and an `@inline` function `run`, which uses `emit`, `step_limit`, `copy_cells` and
`save`. search/events.py states what `run` must do, and what each of these constants means.
"""

from algoprob.core.codes import prefix_code, truncated_binary
from algoprob.core.compiling import inline
from algoprob.families.definitions import register_family
from algoprob.families.machine import TreeMachine
from algoprob.search.engine import Choice, Engine, Node
from algoprob.search.events import (
    CHOOSE,
    HALTED,
    HEADER,
    MATCHED,
    PRINTED,
    REFUTED,
    RESUME,
    RUNNING,
    SILENT,
    STEPS,
    TIMEOUT,
    copy_cells,
    emit,
    save,
    step_limit,
)

__all__ = [
    "CHOOSE",
    "HALTED",
    "HEADER",
    "MATCHED",
    "PRINTED",
    "REFUTED",
    "RESUME",
    "RUNNING",
    "SILENT",
    "STEPS",
    "TIMEOUT",
    "Choice",
    "Engine",
    "Node",
    "TreeMachine",
    "copy_cells",
    "emit",
    "inline",
    "prefix_code",
    "register_family",
    "save",
    "step_limit",
    "truncated_binary",
]
