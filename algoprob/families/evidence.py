"""The evidence of one member of a machine: a search of its tree, or a closed form."""

from algoprob.core.arrays import Counts
from algoprob.families.literal import Literal
from algoprob.families.machine import Part, TreeMachine
from algoprob.search.evidence import Evidence, Task, searched_evidence
from algoprob.search.tree import program_tree


def gather(part: Part, task: Task, halting: bool = False, step_limits: Counts | None = None) -> Evidence:
    """The evidence on the programs that print x, or with `halting` on those that print x and halt."""
    if isinstance(part.machine, Literal):
        return part.machine.evidence(part, task)
    assert isinstance(part.machine, TreeMachine)
    return searched_evidence(part, program_tree(part.machine, task.alphabet_size), task, halting, step_limits)
