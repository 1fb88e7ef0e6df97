"""Formulas as a predictor of symbols.

The programs that start with one rule, and have printed x, have the mass 2^-(bits of rule and literals).
Where the rule prints, all of that mass goes to one symbol. Where it reads a literal, the mass splits by the
literals' lengths. A mixture of these, over the rules that were found, is a lower bound on the machine's M.
"""

import copy
import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.finder import Budgets, Finder, Look
from algoprob.core.mixture import Mixture
from algoprob.core.outlook import GUESSING, Outlook
from algoprob.core.past import Past
from algoprob.core.predictor import BlockPredictor, Found, Scores
from algoprob.core.program import Explanation
from algoprob.core.running_ahead import Guesser, RunningAhead
from algoprob.formulas.encoding import program_of
from algoprob.formulas.finders import deeper_bank, fitting
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.fits import Fit
from algoprob.formulas.grammar import FormulaMachine
from algoprob.formulas.operators import LITERAL, Formula
from algoprob.formulas.rules import literal_lengths

# These trade programs for time. They are choices, not tuned.
ENUMERATING_LOOK = 64  # before the input ends, formulas are enumerated only at the look after so many symbols
SMALL_BANK_DIVISOR = 20  # and only this many times fewer of them
UNBEATABLE = 26  # bits; where the input has cost no more, the slow finders are not worth their time
THOROUGH_BITS = 12  # they look so much further, as such a program may still be the likeliest way to go on
MOST_RULES = 16  # that are run on after a look
HOPELESS_BITS = 24  # a program this much longer than the best has no say in the mixture
# Input of this length is settled if the symbols since the last look have cost under so many bits in all.
SETTLED_LENGTH, SETTLED_BITS = 1 << 13, 1
ALARM_BITS = 8  # once settled input has cost so many more, the rule that is followed may have failed


class RulePrior(BlockPredictor):
    """The programs that start with one rule and have printed `terms`. To list those takes `listing_bits`."""

    searches = True

    def __init__(self, alphabet_size: int, fit: Fit, terms: Symbols, listing_bits: int) -> None:
        super().__init__(alphabet_size)
        self.rule = fit.rule
        self._past = Past(
            terms.astype(np.min_scalar_type(alphabet_size - 1))
        )  # a formula reads them as integers
        self._bits, self._listing_bits = float(fit.length), listing_bits
        self._next: tuple[int, bool] | None = None
        self._literal_chances: Floats = np.exp2(-literal_lengths(alphabet_size))

    def __deepcopy__(self, memo: object) -> "RulePrior":
        twin = copy.copy(self)
        twin._past = Past(self._past.symbols)
        return twin

    def following(self, count: int) -> list[int]:
        return self.rule.following(self._past.symbols, self.alphabet_size, count)

    def conditional(self) -> Floats:
        value, prints = self._peek()
        return (np.arange(self.alphabet_size) == value).astype(float) if prints else self._literal_chances

    def outlook(self) -> Outlook:
        if self.rule.formula == LITERAL:
            return GUESSING
        _, prints = self._peek()
        return Outlook.of_formula("" if prints else self.rule.obstacle(self._past.symbols, len(self._past)))

    def explanations(self) -> Iterator[Explanation]:
        on_past = self._past.symbols, self.alphabet_size
        own = Explanation(
            self._bits, partial(program_of, self.rule, *on_past), partial(self.rule.following, *on_past)
        )
        return iter([own] if self._bits < self._listing_bits else [])

    def _peek(self) -> tuple[int, bool]:
        """The rule's next value, and whether it prints that."""
        if self.rule.formula == LITERAL:
            return 0, False
        if self._next is None:
            n = len(self._past)
            values, prints = self.rule.apply(self._past.symbols, n, n + 1, self.alphabet_size)
            self._next = values[0], prints[0]
        return self._next

    def update(self, symbol: int) -> None:
        """The rule is not run again, if `conditional` has asked it."""
        cost = int(literal_lengths(self.alphabet_size)[symbol])
        self._bits += 0 if self._peek()[1] else cost
        self._listing_bits, self._next = self._listing_bits + cost, None
        self._past.extend([int(symbol)])

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        self._next = None
        start = len(self._past)
        self._past.extend(symbols)
        printed, prints, rows = np.zeros(len(symbols), np.int64), np.zeros(len(symbols), bool), None
        if self.rule.formula != LITERAL:
            printed[:], prints[:] = self.rule.apply(
                self._past.symbols, start, len(self._past), self.alphabet_size
            )
        costs = literal_lengths(self.alphabet_size)[symbols]
        self._bits += float(costs[~prints].sum())
        self._listing_bits += int(costs.sum())
        seen = np.where(prints, printed == symbols, self._literal_chances[symbols])
        if table:
            certain = printed[:, np.newaxis] == np.arange(self.alphabet_size)
            rows = np.where(prints[:, np.newaxis], certain, self._literal_chances)
        return Scores(seen, np.ones(len(symbols)), rows)


class RuleMixture(Mixture, Guesser):
    def guess(self, count: int) -> list[int]:
        _, best = max(self.living(), key=lambda pair: pair[0])
        return best.following(count) if isinstance(best, RulePrior) and best.rule.formula != LITERAL else []


class RecurrenceFinder(Finder):
    """Each look gives a mixture of the best rules that print the symbols so far.

    The looks on the way are quick, and the last is thorough. Each tries the formulas of the one before too.
    While a long input costs nothing, a look could gain nothing. So the best rule runs on alone.
    """

    def __init__(self, alphabet_size: int, machine: FormulaMachine) -> None:
        self.alphabet_size, self._machine, self._bank_size = alphabet_size, machine, machine.formulas
        self._formulas: set[Formula] = set()
        self._banked = 0  # the limit of the latest look's bank
        self._bits = 0.0  # that the input had cost at the latest look

    def look(self, look: Look) -> Found | None:
        is_settled = len(look.symbols) >= SETTLED_LENGTH and look.bits - self._bits < SETTLED_BITS
        self._bits = look.bits
        if is_settled and look.bits <= self.due_bits < math.inf and not look.last:
            return None
        self.due_bits = look.bits + ALARM_BITS if is_settled else math.inf
        is_enumerating = len(look.symbols) == ENUMERATING_LOOK
        on_the_way = self._bank_size // SMALL_BANK_DIVISOR if is_enumerating else 0
        thorough = look.last and look.bits > UNBEATABLE
        bits = look.bits + THOROUGH_BITS * thorough
        return self._found(
            look.symbols, self._bank_size if look.last else on_the_way, thorough, bits, is_settled
        )

    def deeper(self, symbols: Symbols) -> Found | None:
        size = deeper_bank(self._banked, self._bank_size)
        return self._found(symbols, size, thorough=True, bits=None) if size else None

    def budgets(self) -> Budgets:
        return {self._machine.grammar.machine_name: {"formulas": self._banked}}

    def _found(
        self, symbols: Symbols, bank_size: int, thorough: bool, bits: float | None, is_settled: bool = False
    ) -> Found:
        terms, size = symbols.astype(object), self.alphabet_size
        found = fitting(Puzzle.on(self._machine, terms, size, bank_size), self._formulas, thorough, bits)
        kept = [fit for place, fit in enumerate(found) if _worth_running(fit, place, found[0])]
        self._formulas, self._banked = {fit.rule.formula for fit in kept}, bank_size
        listing = next(fit for fit in kept if fit.rule.formula == LITERAL)
        if is_settled:
            kept = [fit for fit in kept if fit is kept[0] or fit is listing]
        log_mass = float(np.logaddexp2.reduce([-fit.length for fit in kept], dtype=float))
        priors = [RulePrior(size, fit, symbols, listing.length) for fit in kept]
        return Found(
            RunningAhead(RuleMixture(priors, lengths=[fit.length + log_mass for fit in kept])), log_mass
        )


def _worth_running(fit: Fit, place: int, best: Fit) -> bool:
    """The program that is all literals always is, so that something fits whatever comes."""
    return fit.rule.formula == LITERAL or (place < MOST_RULES and fit.length < best.length + HOPELESS_BITS)
