"""What every finder is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.finders.atlas import Atlas, atlas_of, wide_atlas_of
from algoprob.formulas.grammar import FormulaMachine, Grammar
from algoprob.formulas.operators import Formula
from algoprob.formulas.values import KNOWN, Integers

RECENT_TERMS = 256  # that a relation is fitted to: far more than any has unknowns
LONGEST_DEDUCED = 120  # bits; more than any lookup comes to
WIDE_DEPTH = 8  # from which the wide atlas is worth its many seconds; a choice, not tuned


@dataclass(frozen=True, eq=False)
class Puzzle:
    """A sequence to find formulas for."""

    terms: Integers
    modulus: int | None  # the size of its alphabet, or None for whole numbers
    grammar: Grammar
    bank_size: int  # how many formulas to enumerate
    longest: int = LONGEST_DEDUCED  # and about the most bits of one that is worth finding
    source: Callable[[], Atlas] | None = None  # of the atlas, which is loaded only if a finder asks for it
    depth: int = 1  # how many times the usual effort it is worth
    _recent: dict[Formula, dict[int, int]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def on(cls, machine: FormulaMachine, terms: Integers, modulus: int | None, bank_size: int) -> "Puzzle":
        """A bank below the machine's own is for a quick look, which does without the atlas."""
        depth = bank_size // max(machine.formulas, 1)
        made = wide_atlas_of if depth >= WIDE_DEPTH else atlas_of
        source = partial(made, machine.grammar, machine.indexed) if depth and machine.indexed else None
        return cls(terms, modulus, machine.grammar, bank_size, source=source, depth=depth or 1)

    @property
    def atlas(self) -> Atlas | None:
        return self.source() if self.source else None

    def recent_values(self, formula: Formula) -> dict[int, int]:
        """Its value for each of the last n at which it has one. Finders ask for many of the same."""
        if formula not in self._recent:
            start = max(len(self.terms) - RECENT_TERMS, 0)
            values, flags = evaluate(formula, self.terms, start, len(self.terms))
            known = (flags == KNOWN).nonzero()[0].tolist()
            self._recent[formula] = {start + place: values[place] for place in known}
        return self._recent[formula]
