"""What every finder is given."""

from dataclasses import dataclass, field

from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.finders.atlas import Atlas, atlas_of
from algoprob.formulas.grammar import FormulaMachine, Grammar
from algoprob.formulas.operators import Formula
from algoprob.formulas.values import KNOWN, Integers

RECENT_TERMS = 256  # that a relation is fitted to: far more than any has unknowns
LONGEST_BANKED = 32  # bits; this ends the filling of a bank where few terms leave few different formulas


@dataclass(frozen=True, eq=False)
class Puzzle:
    """A sequence to find formulas for."""

    terms: Integers
    modulus: int | None  # the size of its alphabet, or None for whole numbers
    grammar: Grammar
    bank_size: int  # how many formulas to enumerate
    longest_banked: int = LONGEST_BANKED  # and the most bits of one
    atlas_size: int = 0  # how many formulas in n alone to look the sequence up among
    _recent: dict[Formula, dict[int, int]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def on(cls, machine: FormulaMachine, terms: Integers, modulus: int | None, bank_size: int) -> "Puzzle":
        """With no bank, there is no atlas either."""
        return cls(terms, modulus, machine.grammar, bank_size, atlas_size=machine.indexed if bank_size else 0)

    @property
    def atlas(self) -> Atlas | None:
        """It is made or loaded only when a finder asks for it."""
        return atlas_of(self.grammar, self.atlas_size) if self.atlas_size else None

    def recent_values(self, formula: Formula) -> dict[int, int]:
        """Its value for each of the last n at which it has one. Finders ask for many of the same."""
        if formula not in self._recent:
            start = max(len(self.terms) - RECENT_TERMS, 0)
            values, flags = evaluate(formula, self.terms, start, len(self.terms))
            known = (flags == KNOWN).nonzero()[0].tolist()
            self._recent[formula] = {start + place: values[place] for place in known}
        return self._recent[formula]
