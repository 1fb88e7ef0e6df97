"""A program as results show it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from algoprob.core.report import LONGEST_LINE

SHOWN_START = 60  # characters kept of a text that is too long for a line; a choice, not tuned


@dataclass(frozen=True)
class Program:
    """A program of a machine. `algoprob run` takes its `text` or its `code`.

    Parameters
    ----------
    text : str
        The names of its instructions.
    code : str
        The same program as the machine reads it: bits, for most machines.
    length : int
        How long `code` is, in the machine's unit.
    bits : float
        That length in bits, so that the program's prior probability is 2^-bits.
    listing : tuple of str
        A line for each step of its flowchart or formula.
    machine : str, optional
        The machine that runs it, where that is not the machine that was named.

    Examples
    --------
    >>> Program("out:1", "011", 3, 3.0, listing=("0: print 1",)).lines()
    ['3 bits: out:1', '  0: print 1']
    """

    text: str
    code: str = field(repr=False)
    length: int = field(repr=False)
    bits: float
    listing: tuple[str, ...] = field(default=(), repr=False)
    machine: str | None = field(default=None, repr=False)

    def lines(self) -> list[str]:
        """Its size and text, and then its listing, as reports print them."""
        text = self.text if len(self.text) <= LONGEST_LINE else self.text[:SHOWN_START] + "… (see --json)"
        bits = f"{round(self.bits, 2):,}".removesuffix(".0")
        where = f" on {self.machine}" if self.machine else ""
        return [f"{bits} bits{where}: {text}", *("  " + line for line in self.listing)]


class Explanation(NamedTuple):
    """A program behind the symbols so far."""

    bits: float  # of the program, and of saying where the input differs from its output
    program: Callable[[Sequence[str]], Program]  # lists it for an alphabet, which takes a run
    following: Callable[[int], list[int]]  # up to so many symbols that it prints next, without reading on
    data_bits: float | None = None  # of the data written out, if it takes numbers as symbols
