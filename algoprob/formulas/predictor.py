"""The recurrence machine as a predictor of symbols."""

from functools import partial

import numpy as np

from algoprob.core.arrays import Floats, Symbols, grown
from algoprob.core.mixture import Mixture
from algoprob.core.outlook import GUESSING, Outlook
from algoprob.core.predictor import BlockPredictor, Explanation, Scores
from algoprob.families.recurrence import Recurrence, literal_lengths
from algoprob.formulas.evaluation import Integers
from algoprob.formulas.finders.fits import Fit, fits, proposals
from algoprob.formulas.grammar import LITERAL, Formula
from algoprob.models.discovering import Found

ENUMERATING_LOOK = 64  # of the looks on the way, only this one enumerates formulas, and only a few
MOST_PROGRAMS = 16
UNBEATABLE = 16  # bits; with a program this short, a thorough look is not worth its time


class RulePrior(BlockPredictor):
    """The programs that start with one rule and have printed `terms`. To list those takes `listing_bits`."""

    def __init__(
        self, alphabet_size: int, machine: Recurrence, fit: Fit, terms: Integers, listing_bits: int
    ) -> None:
        super().__init__(alphabet_size)
        self.machine, self.rule, self._terms, self._length = machine, fit.rule, terms, len(terms)
        self._bits, self._listing_bits = float(fit.length), listing_bits
        self._next: tuple[int, bool] | None = None
        self._literals: Floats = np.exp2(-literal_lengths(alphabet_size))

    def conditional(self) -> Floats:
        value, prints = self._peek()
        return (np.arange(self.alphabet_size) == value) * 1.0 if prints else self._literals

    def outlook(self) -> Outlook:
        if self.rule.formula == LITERAL:
            return GUESSING
        return Outlook.of_formula("" if self._peek()[1] else self.rule.obstacle(self._terms, self._length))

    def explanation(self) -> Explanation | None:
        if self._bits >= self._listing_bits:
            return None
        terms = self._terms[: self._length]
        return Explanation(self._bits, partial(self.machine.program, self.rule, terms, self.alphabet_size))

    def _peek(self) -> tuple[int, bool]:
        """The rule's next value, and whether it prints that."""
        if self._next is None:
            values, prints = self.rule.apply(self._terms, self._length, self._length + 1, self.alphabet_size)
            self._next = values[0], prints[0]
        return self._next

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        self._next = None
        start, self._length = self._length, self._length + len(symbols)
        self._terms = grown(self._terms, self._length)
        self._terms[start : self._length] = symbols.tolist()
        values, prints = self.rule.apply(self._terms, start, self._length, self.alphabet_size)
        costs = literal_lengths(self.alphabet_size)[symbols]
        self._bits += float(costs[~prints].sum())
        self._listing_bits += int(costs.sum())
        printed, rows = values.astype(np.int64), None
        if table:
            rows = np.where(
                prints[:, None], printed[:, None] == np.arange(self.alphabet_size), self._literals
            )
        return Scores(
            np.where(prints, printed == symbols, self._literals[symbols]), np.ones(len(symbols)), rows
        )


class RecurrenceFinder:
    def __init__(self, alphabet_size: int, machine: Recurrence) -> None:
        self.alphabet_size, self.machine, self._formulas = alphabet_size, machine, set[Formula]()
        self._latest: Mixture | None = None

    def __call__(self, symbols: Symbols, last: bool) -> Found:
        terms, size = symbols.astype(object), self.alphabet_size
        known = self._latest and self._latest.explanation()
        thorough = last and not (known and known.bits <= UNBEATABLE)
        few = self.machine.formulas // 20 * (len(terms) == ENUMERATING_LOOK)
        formulas = self.machine.formulas if thorough else few
        found = fits(self._formulas | proposals(terms, size, formulas, thorough), terms, size)
        kept = [fit for place, fit in enumerate(found) if _worth_running(fit, place, found[0])]
        self._formulas = {fit.rule.formula for fit in kept}
        log_mass = float(np.logaddexp2.reduce([-fit.length for fit in kept], dtype=float))
        listing = next(fit for fit in kept if fit.rule.formula == LITERAL)
        priors = [RulePrior(size, self.machine, fit, terms, listing.length) for fit in kept]
        self._latest = Mixture(priors, lengths=[fit.length + log_mass for fit in kept])
        return Found(self._latest, log_mass)


def _worth_running(fit: Fit, place: int, best: Fit) -> bool:
    """The program that is all literals always is, so that something fits whatever comes."""
    return fit.rule.formula == LITERAL or (place < MOST_PROGRAMS and fit.length < best.length + 24)
