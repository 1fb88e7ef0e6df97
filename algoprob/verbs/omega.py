"""Bounds on a machine's halting probability.

    Ω = Σ 2^-ℓ(p) over the programs p that halt, whatever they print.

One walk with no target gives both sides. The programs seen to halt are the lower bound, and the upper bound
adds all that were not proved silent: those out of steps or length, and those still printing.
"""

import math
from dataclasses import field
from fractions import Fraction
from typing import Any, Unpack

from algoprob.core.errors import require_whole
from algoprob.core.figure import Figure
from algoprob.core.report import Report
from algoprob.core.result import Result
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.families.tabulating import USUAL_BITS
from algoprob.search.frontier import STRIDE
from algoprob.verbs.complexity_result import budget_lines

OMEGA_PLACES = 9  # of the decimals that stand beside the exact fractions


class Omega(Result):
    """What `omega` returns. Ω is proved to lie between `low` and `high`.

    Examples
    --------
    >>> omega("tape", max_length=10).figures["omega"].kind
    'bounds'
    """

    low: Fraction
    high: Fraction
    halting_programs: int  # exact for `budgets`
    machine: str
    alphabet_size: int = field(repr=False)
    unit: str = field(repr=False)
    output_length: int = field(repr=False)  # a program that prints so many symbols is undecided
    budgets: dict[str, dict[str, int]] = field(repr=False)  # for each member that can halt

    @property
    def figures(self) -> dict[str, Figure]:
        scale = 10**OMEGA_PLACES  # the decimals are rounded outward, so that they stay true
        low, high = math.floor(self.low * scale) / scale, math.ceil(self.high * scale) / scale
        omega = (
            Figure(float(self.low), low, high, "exact")
            if self.low == self.high
            else Figure.between(low, high)
        )
        return {"omega": omega, "halting_programs": Figure.exact(self.halting_programs)}

    def report(self) -> Report:
        exact = self.low == self.high
        return [
            [
                ("Machine", f"{self.machine}, over {self.alphabet_size} symbols"),
                ("Ω", f"{self.low} (exact)" if exact else self.figures["omega"].shown(OMEGA_PLACES)),
                ("As fractions", "" if exact else f"{self.low} to {self.high}"),
                ("Halting", f"{self.halting_programs:,} programs (exact for the budgets)"),
                (
                    "Budgets",
                    [*budget_lines(self.budgets, self.unit), f"{self.output_length:,} symbols of output"],
                ),
            ]
        ]

    def _json(self) -> Any:
        """Fractions are written as text, such as "3/8", so that they stay exact."""
        omega = self.figures["omega"]
        fractions = {"low": str(self.low), "high": str(self.high)}
        return super()._json() | fractions | {"omega": [omega.low, omega.high], "kind": omega.kind}


def omega(
    machine: MachineLike = "default",
    *,
    alphabet_size: int = 2,
    output_length: int = 32,
    **searching: Unpack[SearchOptions],
) -> Omega:
    """Proved bounds on the probability that a random program halts, as exact fractions.

    Parameters
    ----------
    machine, **searching
        A `search`, or the keywords of `Search.of`. Unless a length is named, each member stops at 26 bits.
    alphabet_size
        How many symbols the machine prints.
    output_length
        A program that prints so many symbols is left undecided.

    Examples
    --------
    >>> result = omega("tape", max_length=10)
    >>> 0 < result.low < result.high < 1
    True
    """
    require_whole("output_length", output_length, 1, STRIDE)
    size, search = len(output_alphabet(None, alphabet_size)), Search.of(machine, **searching)
    loaded = search.machine
    if not loaded.can_halt:
        raise loaded.unable("has no halt, so it has no Ω; `tape` has one")

    low, high, halting, budgets = Fraction(0), Fraction(0), 0, {}
    for part in loaded.parts():
        if part.machine.can_halt:
            if not search.names_length:
                part = part._replace(machine=part.machine.within_bits(USUAL_BITS))
            own = part.machine.halting(size, output_length, search.workers)
            share = Fraction(1, 2**part.length)  # the chance that a program picks this member
            low, high, halting = low + share * own.low, high + share * own.high, halting + own.programs
            if part.limits:
                budgets[part.name] = part.limits._asdict()
    return Omega(low, high, halting, loaded.name, size, loaded.unit, output_length, budgets)
