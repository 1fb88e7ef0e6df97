"""How a table counts a machine's programs.

Here each program p counts once, and adds its mass 2^-ℓ(p) to the probability of its output. A family may
count in another way: Radó's machines, in rado/census.py, are run one for each class under symmetry.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from algoprob.search.events import HALTED

if TYPE_CHECKING:
    import threading

    from algoprob.families.machine import Machine, Part
    from algoprob.search.engine import Choice
    from algoprob.search.tree import Nodes, Tree

# The usual and the longest output in a table of halting outputs or of programs. Choices, not tuned.
USUAL_ROW_LENGTH, LONGEST_ROW = 32, 256


@dataclass(frozen=True)
class Census:
    machine: Machine  # as the table runs it

    kind: ClassVar[Literal["exact", "bound"]] = "bound"  # more programs could only add to a probability
    has_classes: ClassVar[bool] = False  # whether a table may have one row for each class of strings
    marks: ClassVar[int] = 0  # symbols that outputs have beyond the alphabet
    halting_fates: ClassVar[tuple[int, ...]] = (HALTED,)

    @property
    def lengths(self) -> tuple[int, int]:
        """The usual length of the longest output, and the most that it may be."""
        return USUAL_ROW_LENGTH, LONGEST_ROW

    def up_to(self, length: int, alphabet: Sequence[str]) -> Self:
        """For a table of outputs of up to this `length`."""
        return self

    def most_symbols(self, length: int) -> int:
        """The most that an output has, in a table up to this `length`."""
        return length

    @property
    def copies(self) -> int:
        """How many runs each run of the walk stands for."""
        return 1

    def worth(self, max_length: int, exact: bool) -> list[int]:
        """What a program of each length adds to a count."""
        return [1] * (max_length + 1)

    def stand_ins(self, tree: Tree, roots: Nodes) -> Iterator[Nodes]:
        """Batches of roots whose leaves add up to the same table as those below `roots`, in less time."""
        yield roots

    def spread_sample(
        self, tree: Tree, length: int, size: int, key: int, stop: threading.Event | None
    ) -> Nodes:
        """If it `has_classes`: a halting program for each, whose weight estimates the whole class."""
        raise NotImplementedError

    def share(self, count: Any, mass: float) -> Any:
        """What some programs add to a probability, before it is divided by `whole`."""
        return mass

    def whole(self, shares: Iterable[Any]) -> Any:
        """What has probability 1, given the `shares` of all outputs."""
        return 1

    def class_of(self, output: bytes, length: int) -> bytes | None:
        """A name that outputs with one count share. None if it gets no row in a table up to `length`."""
        return output

    def class_size(self, name: bytes) -> int:
        """How many outputs have this class `name`."""
        return 1

    def rows(self, output: bytes, part: Part, choices: Sequence[Choice]) -> Iterator[tuple[bytes, str]]:
        """Each output of the class of `output`, with a program's text, given a program for `output`."""
        yield output, part.program(choices).text

    def named_row(self, output: bytes, part: Part, choices: Sequence[Choice]) -> tuple[bytes, str]:
        """The one of `rows` that names the class."""
        return min(self.rows(output, part, choices))
