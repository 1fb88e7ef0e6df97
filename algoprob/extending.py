"""What a new machine family needs, in one place. docs/extending.md has two examples.

A family is a class that is named to `register_family`. If its prior is a formula, it is a `ClosedForm` with
a method `weights`. If its programs must be searched, it is a `TreeMachine` whose `build` returns an `Engine`.
That holds menus of `Choice`s, and an `@inline` function `run`, which uses `emit`, `step_limit`, `copy_cells`
and `save`. search/events.py states what `run` must do, and what each of these constants means.
"""

from algoprob.core.codes import prefix_code, truncated_binary
from algoprob.core.compiling import inline
from algoprob.families.closed_form import ClosedForm
from algoprob.families.definitions import register_family
from algoprob.families.tree_machine import TreeMachine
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
    "ClosedForm",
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
