"""Named subprograms, with a prefix code to pick one.

A library is text, with a line for each: the bits of its codeword, its name, and its formula, such as
`3 prime select = 2 divisors 1`. The lines are in order of their bits, and take the codewords in order. A
formula is in n alone, and may call any other that does not call it. It is read when it is first needed.
"""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.codes import LONGEST_CODEWORD
from algoprob.core.errors import InputError
from algoprob.formulas.evaluation import stands_alone
from algoprob.formulas.operators import CALL, OPERATORS, Formula
from algoprob.formulas.words import formula_of, text_of

RESERVED = {*OPERATORS, "else"}
MOST_WORDS = 2000  # of a subprogram with its calls spelled out, which is what running it takes
DEEPEST_CALL = 24  # calls inside one another; Python's stack must hold them


class _Read(NamedTuple):
    call: Formula
    height: int  # how deep its calls go
    words: int


class Library:
    """
    >>> library = Library("1 square * n n\\n2 cube * n square")
    >>> library.codeword("cube"), library.call("square")
    ('10', ('call', 'square', ('*', ('n',), ('n',))))
    """

    def __init__(self, text: str = "") -> None:
        self._text = text
        self._calls: dict[str, _Read] = {}

    def __bool__(self) -> bool:
        return bool(self._text) and not self._text.isspace()

    @functools.cached_property
    def _lines(self) -> list[list[str]]:
        lines = [line.split(None, 2) for line in self._text.lower().splitlines() if line.strip()]
        for line in lines:
            if len(line) < 3 or not (line[0].isdecimal() and line[1].isidentifier()) or line[1] in RESERVED:
                raise InputError(f"library: {' '.join(line)!r} must be bits, a new name and a formula")
        return lines

    @functools.cached_property
    def places(self) -> dict[str, int]:
        """Of each name, from the cheapest."""
        places = {line[1]: place for place, line in enumerate(self._lines)}
        if len(places) < len(self._lines):
            twice = next(line[1] for place, line in enumerate(self._lines) if places[line[1]] != place)
            raise InputError(f"library: two subprograms are called {twice!r}")
        return places

    @functools.cached_property
    def bits(self) -> list[int]:
        bits = [int(line[0]) for line in self._lines]
        if bits != sorted(bits) or max(bits, default=0) > LONGEST_CODEWORD:
            raise InputError(f"library: the lines must be in order of their bits, up to {LONGEST_CODEWORD}")
        return bits

    @functools.cached_property
    def _ends(self) -> Counts:
        """Read as binary fractions, the codewords cut [0, 1) into intervals. These are their ends, scaled."""
        ends = np.cumsum(1 << LONGEST_CODEWORD - np.array(self.bits, np.int64))
        if len(ends) and ends[-1] > 1 << LONGEST_CODEWORD:
            raise InputError("library: the bits break Kraft's inequality: 2^-bits adds up to more than 1")
        return ends

    def check(self) -> None:
        """Read all of it, and refuse any fault."""
        for name in self.places:
            self.codeword(name)
            self.call(name)

    def codeword(self, name: str) -> str:
        place = self.places[name]
        start = int(self._ends[place - 1]) if place else 0
        return format(start, f"0{LONGEST_CODEWORD}b")[: self.bits[place]]

    def name_at(self, bits: str) -> str | None:
        """That of the first codeword that agrees with these bits, for as long as both last."""
        point = int(bits[:LONGEST_CODEWORD].ljust(LONGEST_CODEWORD, "0"), 2)
        place = int(np.searchsorted(self._ends, point, side="right"))
        return self._lines[place][1] if place < len(self._lines) else None

    def call(self, name: str) -> Formula:
        return self._read(name, 0).call

    def _read(self, name: str, depth: int) -> _Read:
        if name not in self._calls:
            if name not in self.places:
                raise InputError(f"library: no subprogram is called {name!r}")
            too_deep = InputError(
                f"library: calls nest more than {DEEPEST_CALL} deep; does {name} call itself?"
            )
            if depth >= DEEPEST_CALL:
                raise too_deep
            called: list[_Read] = []

            def inner_call(inner: str) -> Formula:
                called.append(self._read(inner, depth + 1))
                return called[-1].call

            text = self._lines[self.places[name]][2]
            try:
                body = formula_of(text, inner_call)
            except InputError as fault:
                raise (
                    fault if str(fault).startswith("library") else InputError(f"library: {name}: {fault}")
                ) from None
            height = 1 + max((own.height for own in called), default=0)
            words = len(text.split()) + sum(own.words for own in called)
            if height > DEEPEST_CALL:
                raise too_deep
            if words > MOST_WORDS:
                raise InputError(f"library: with its calls spelled out, {name} has over {MOST_WORDS:,} words")
            if not stands_alone(body):
                raise InputError(f"library: {name} must be a formula in n alone, with no `where`")
            self._calls[name] = _Read((CALL, name, body), height, words)
        return self._calls[name]


def library_text(entries: Iterable[tuple[int, str, Formula]]) -> str:
    """From the bits, name and body of each. Those of equal bits stay in their order."""
    ordered = sorted(entries, key=lambda entry: entry[0])
    return "".join(f"{bits} {name} {text_of(body)}\n" for bits, name, body in ordered)
