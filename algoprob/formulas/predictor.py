"""Formulas as a predictor of symbols.

The programs that start with one rule, and have printed x, have the mass 2^-(bits of rule and literals).
Where the rule prints, all of that mass goes to one symbol. Where it reads a literal, the mass splits by the
literals' lengths. A mixture of these, over the rules that were found, is a lower bound on the machine's M.
"""

from functools import partial

import numpy as np

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.mixture import Mixture
from algoprob.core.outlook import GUESSING, Outlook
from algoprob.core.past import Past
from algoprob.core.predictor import BlockPredictor, Explanation, Found, Scores
from algoprob.formulas.encoding import program_of
from algoprob.formulas.finders import proposals
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.fits import Fit, fits
from algoprob.formulas.grammar import FormulaMachine
from algoprob.formulas.operators import LITERAL, Formula
from algoprob.formulas.rules import literal_lengths
from algoprob.formulas.values import Integers

# These trade programs for time. They are choices, not tuned.
ENUMERATING_LOOK = 64  # before the input ends, formulas are enumerated only at the look after so many symbols
SMALL_BANK_DIVISOR = 20  # and only this many times fewer of them
UNBEATABLE = 16  # bits; with a program this short, a thorough look is not worth its time
MOST_RULES = 16  # that are run on after a look
HOPELESS_BITS = 24  # a program this much longer than the best has no say in the mixture


class RulePrior(BlockPredictor):
    """The programs that start with one rule and have printed `terms`. To list those takes `listing_bits`."""

    searches = True

    def __init__(self, alphabet_size: int, fit: Fit, terms: Integers, listing_bits: int) -> None:
        super().__init__(alphabet_size)
        self.rule, self._past = fit.rule, Past(terms)
        self._bits, self._listing_bits = float(fit.length), listing_bits
        self._next: tuple[int, bool] | None = None
        self._literal_chances: Floats = np.exp2(-literal_lengths(alphabet_size))

    def conditional(self) -> Floats:
        value, prints = self._peek()
        return (np.arange(self.alphabet_size) == value).astype(float) if prints else self._literal_chances

    def outlook(self) -> Outlook:
        if self.rule.formula == LITERAL:
            return GUESSING
        _, prints = self._peek()
        return Outlook.of_formula("" if prints else self.rule.obstacle(self._past.symbols, len(self._past)))

    def explanation(self) -> Explanation | None:
        if self._bits >= self._listing_bits:
            return None
        return Explanation(self._bits, partial(program_of, self.rule, self._past.symbols, self.alphabet_size))

    def _peek(self) -> tuple[int, bool]:
        """The rule's next value, and whether it prints that."""
        if self._next is None:
            n = len(self._past)
            values, prints = self.rule.apply(self._past.symbols, n, n + 1, self.alphabet_size)
            self._next = values[0], prints[0]
        return self._next

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        self._next = None
        start = len(self._past)
        self._past.extend(symbols.tolist())
        values, prints = self.rule.apply(self._past.symbols, start, len(self._past), self.alphabet_size)
        costs = literal_lengths(self.alphabet_size)[symbols]
        self._bits += float(costs[~prints].sum())
        self._listing_bits += int(costs.sum())
        printed, rows = values.astype(np.int64), None
        seen = np.where(prints, printed == symbols, self._literal_chances[symbols])
        if table:
            certain = printed[:, np.newaxis] == np.arange(self.alphabet_size)
            rows = np.where(prints[:, np.newaxis], certain, self._literal_chances)
        return Scores(seen, np.ones(len(symbols)), rows)


class RecurrenceFinder:
    """Each call is a look at the symbols so far, and gives a mixture of the best rules that print them.

    The looks on the way are quick, and the `last` is thorough. Each tries the formulas of the one before too.
    """

    def __init__(self, alphabet_size: int, machine: FormulaMachine) -> None:
        self.alphabet_size, self._grammar, self._bank_size = alphabet_size, machine.grammar, machine.formulas
        self._formulas: set[Formula] = set()
        self._latest: Mixture | None = None

    def __call__(self, symbols: Symbols, last: bool) -> Found:
        terms, size = symbols.astype(object), self.alphabet_size
        found = fits(self._formulas | self._proposals(terms, last), terms, size, self._grammar)
        kept = [fit for place, fit in enumerate(found) if _worth_running(fit, place, found[0])]
        self._formulas = {fit.rule.formula for fit in kept}
        log_mass = float(np.logaddexp2.reduce([-fit.length for fit in kept], dtype=float))
        listing = next(fit for fit in kept if fit.rule.formula == LITERAL)
        priors = [RulePrior(size, fit, terms, listing.length) for fit in kept]
        self._latest = Mixture(priors, lengths=[fit.length + log_mass for fit in kept])
        return Found(self._latest, log_mass)

    def _proposals(self, terms: Integers, last: bool) -> set[Formula]:
        known = self._latest and self._latest.explanation()
        thorough = last and not (known and known.bits <= UNBEATABLE)
        if thorough:
            bank_size = self._bank_size
        else:
            bank_size = self._bank_size // SMALL_BANK_DIVISOR if len(terms) == ENUMERATING_LOOK else 0
        return proposals(Puzzle(terms, self.alphabet_size, self._grammar, bank_size), thorough)


def _worth_running(fit: Fit, place: int, best: Fit) -> bool:
    """The program that is all literals always is, so that something fits whatever comes."""
    return fit.rule.formula == LITERAL or (place < MOST_RULES and fit.length < best.length + HOPELESS_BITS)
