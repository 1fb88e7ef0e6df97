"""Whether the programs behind a prediction go on printing.

A mixture always has a likeliest next symbol, even after the program that it trusted has stopped. That symbol
is then a mere guess, and a continuation must not pass it off as the program's output.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

OUT_OF_OUTPUT = "the likeliest programs halt, fall silent or run out of their budgets"


class Outlook(NamedTuple):
    """Shares of a model's posterior. A formula with no value has stopped, and also guesses."""

    printing: float = 0.0  # programs that compute the next symbol
    guessing: float = 0.0  # statistics and literals
    stopped: float = 0.0
    reason: str = ""  # why the likeliest of those stopped

    @classmethod
    def of_programs(cls, printing: float) -> Self:
        return cls(printing=printing, stopped=1 - printing, reason=OUT_OF_OUTPUT)

    @classmethod
    def of_formula(cls, obstacle: str) -> Self:
        return cls(guessing=1, stopped=1, reason=obstacle) if obstacle else cls(printing=1)

    @classmethod
    def mixed(cls, members: Iterable[tuple[float, "Outlook"]]) -> Self:
        """Each member comes with its share."""
        members = list(members)
        return cls(
            math.fsum(share * own.printing for share, own in members),
            math.fsum(share * own.guessing for share, own in members),
            math.fsum(share * own.stopped for share, own in members),
            max(((share * own.stopped, own.reason) for share, own in members), default=(0, ""))[1],
        )

    @property
    def obstacle(self) -> str:
        """The reason, if most of the posterior has stopped and no other programs take over."""
        return self.reason if self.stopped > 1 / 2 and self.guessing >= self.printing else ""


GUESSING = Outlook(guessing=1)
