"""A program as results show it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from algoprob.core.errors import InputError
from algoprob.core.report import LONGEST_LINE

RIVAL_BITS = 10  # by which a rival may be longer than the model's code: about one chance in a thousand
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

    def heading(self) -> str:
        """Its size and text."""
        text = self.text if len(self.text) <= LONGEST_LINE else self.text[:SHOWN_START] + "… (see --json)"
        bits = f"{round(self.bits, 2):,}".removesuffix(".0")
        where = f" on {self.machine}" if self.machine else ""
        return f"{bits} bits{where}: {text}"

    def lines(self) -> list[str]:
        """Its heading and its listing, as reports print them. A formula comes before its heading."""
        return [self.heading(), *("  " + line for line in self.listing)]

    def brief(self) -> list[str]:
        """Its lines but for the numbered steps, which only spell out its text."""
        return [line for line in self.lines() if not re.match(r" +\d+:", line)]

    def sympy(self) -> Any:
        """Its formula as a sympy sequence. `[:10]` has the first ten terms, and `.formula` is in `n`.

        It needs the extra `sympy`, and a program that is a formula.

        Examples
        --------
        >>> import algoprob
        >>> terms = algoprob.run("sum:1 n bare skip:0", "recurrence").program.sympy()
        >>> terms.formula, terms[:5]
        (n*(n + 1)/2, [0, 1, 3, 6, 10])
        """
        raise self._no_formula()

    def latex(self) -> str:
        """Its formula and any given terms, for LaTeX's math mode. It needs what `sympy` does.

        Examples
        --------
        >>> import algoprob
        >>> print(algoprob.run("^ 2 n bare skip:0", "recurrence").program.latex())
        a(n) = 2^{n} \\quad (n \\geq 0)
        """
        raise self._no_formula()

    def _no_formula(self) -> InputError:
        return InputError(f"only a formula can be exported, and this program is none: {self.heading()}")


class Explanation(NamedTuple):
    """A program behind the symbols so far."""

    bits: float  # of the program, and of saying where the input differs from its output
    program: Callable[[Sequence[str]], Program]  # lists it for an alphabet, which takes a run
    following: Callable[[int], list[int]]  # up to so many symbols that it prints next, without reading on
    data_bits: float | None = None  # of the data written out, if it takes numbers as symbols
    is_followed: bool = True  # by the prediction; otherwise it can only be a rival
    is_alternative: bool = True  # worth showing as a rival, if it goes on otherwise
