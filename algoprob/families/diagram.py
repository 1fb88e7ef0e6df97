"""A program as boxes and arrows. Its listing, its JSON and its picture are all made from these."""

from collections.abc import Sequence
from typing import NamedTuple

from algoprob.search.engine import Node


class Arrow(NamedTuple):
    """A way out of a box."""

    condition: str  # when it is taken; empty for always
    target: int | None  # the box that it leads to; None if it halts, or if the program has not said yet
    action: str = ""  # what the machine does on the way, as a Turing machine does
    halts: bool = False

    @property
    def label(self) -> str:
        return f"{self.condition}: {self.action}" if self.action else self.condition

    @property
    def clause(self) -> str:
        """The label as it stands in a listing, where "go to" may follow."""
        return f"{self.label}," if self.action and not self.halts else self.label


class Box(NamedTuple):
    label: str
    arrows: tuple[Arrow, ...]

    @classmethod
    def of(cls, node: Node) -> "Box":
        return cls(node.label, tuple(Arrow(*edge) for edge in node.edges.items()))

    def as_node(self) -> Node:
        return Node(self.label, {arrow.clause: arrow.target for arrow in self.arrows})


def listing(boxes: Sequence[Box]) -> list[str]:
    """A line for each box. An arrow that always leads to the next box goes without saying."""
    lines = []
    for number, box in enumerate(boxes):
        ways = []
        for arrow in box.arrows:
            if arrow.halts:
                ways.append(f"if {arrow.clause}")
            elif arrow.target is not None and arrow.condition:
                ways.append(f"if {arrow.clause} go to {arrow.target}")
            elif arrow.target not in (None, number + 1):
                ways.append(f"go to {arrow.target}")
        lines.append(f"{number}: {box.label}" + ("; " + ", ".join(ways) if ways else ""))
    return lines
