"""Finders of the formulas behind whole numbers.

Looks on the way serve a prediction that goes term by term, and are quick. The last look comes when the input
has ended, and is thorough.
"""

import math
from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from algoprob.core.finder import Budgets, Finder, Look
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Found
from algoprob.formulas.finders import deeper_bank, early_recurrences, fitting
from algoprob.formulas.finders.progressions import progression
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.grammar import FormulaMachine
from algoprob.formulas.operators import LITERAL
from algoprob.formulas.rules import Rule
from algoprob.formulas.values import Integers
from algoprob.models.channel import log_chance
from algoprob.models.numbers.rules import ExactRule, RulesWithTypos, RuleWithTypos, repaired
from algoprob.models.numbers.statistics import NumberStatistics

# These trade programs for time. They are choices, not tuned.
MOST_KEPT_AT_LAST = 96  # rules of each kind
MOST_KEPT_ON_THE_WAY = 12  # where each costs a call at every later term
ON_THE_WAY_BITS = 24  # and there, only those that are within so many bits of the best
FULL_LOOKS = 8, 16, 32, 64  # lengths at which a look on the way enumerates as many formulas as the last does
SMALL_BANK_DIVISOR = 20  # the other looks up to then enumerate this many times fewer, and later ones none

# A search finds few of the programs that print the terms, and no codes suit every sequence. So the shortest
# of them is wrong more often than its length says, and many longer ones that agree are often right. Once the
# input has ended, the rules share their mass by this power of their own. benchmarks/weights.py fits it.
TEMPERING = 0.25

FEWEST_TERMS_WITH_TYPOS = 6  # in fewer, a formula and a correction are longer than the terms
TERMS_A_TYPO = 8  # a rule may have one typo, and one more in each so many terms
MOST_TYPOS = 8  # however long the input, since to mend each takes a run of the rule
MOST_SUSPECTS = 16  # of the rules that fit only by skipping terms, those that are tried with typos
# A rule that skips no more than a(0) and is no longer than this leaves no typo to look for, unless the input
# has ended after so few terms that some rule fits a typo by chance.
CLEAN_SKIP, CLEAN_BITS, FEWEST_CLEAN = 1, 99, 64

# The first terms of a progression settle its formula, which would state them again at far greater cost. So
# these are also coded by their first terms alone: how many are interleaved, and how many terms settle each.
PROGRESSIONS = (1, 2), (1, 3), (1, 4), (2, 2)
# For each. That is beyond what the machine's codes leave, so `universal_numbers` keeps the weight free.
PROGRESSION_BITS = 5  # a choice, not tuned: together they weigh as much as `statistics`

Rules = TypeVar("Rules", bound=Mixture)


class RuleFinder(Finder):
    """Finds the programs that print the terms, at their real lengths. One is all literals."""

    def __init__(self, machine: FormulaMachine, tempering: float = 1) -> None:
        self.tempering = tempering
        self._machine, self._grammar, self._full_bank = machine, machine.grammar, machine.formulas
        self._rules: list[Rule] = []  # of the latest look, best first
        self._statistics = NumberStatistics()
        self._banked = 0  # the limit of the latest look's bank

    def look(self, look: Look) -> Found:
        return self._exact(look.symbols, self._bank_size(len(look.symbols), look.last), look.last, math.inf)

    def deeper(self, symbols: Integers) -> Found | None:
        size = deeper_bank(self._banked, self._full_bank)
        return self._exact(symbols, size, last=True, bits=None) if size else None

    def budgets(self) -> Budgets:
        return {self._grammar.machine_name: {"formulas": self._banked}}

    def _exact(self, terms: Integers, bank_size: int, last: bool, bits: float | None) -> Found:
        known = {rule.formula for rule in self._rules}
        found = fitting(Puzzle.on(self._machine, terms, None, bank_size), known, True, bits)
        self._banked = bank_size
        count = _kept_count([-fit.length for fit in found], last)
        kept = [fit for place, fit in enumerate(found) if place < count or fit.rule.formula == LITERAL]
        self._rules = [fit.rule for fit in kept if fit.rule.formula != LITERAL]
        members = (Found(ExactRule(fit.rule, terms), -fit.length) for fit in kept)
        return Found(*_mixed(Mixture, list(members), self.tempering if last else 1))

    def noisy(self, terms: Integers, last: bool) -> Found | None:
        """The same rules, and any that fit but for a few typos, behind a noisy channel."""
        statistics = self.statistics(terms)
        log_chances = np.array(statistics.log_chances)
        candidates = [*((rule, terms) for rule in self._rules), *self._with_typos(terms, last)]
        rules = [RuleWithTypos(rule, own, terms, statistics) for rule, own in candidates]
        found = [Found(rule, rule.log_mass(log_chances)) for rule in rules]
        if last:
            found += self._progressions(terms, statistics)
        if not found:
            return None
        if not last:
            found.sort(key=lambda own: -own.log_mass)
            del found[_kept_count([own.log_mass for own in found], last) :]
        mixture, log_mass = _mixed(RulesWithTypos, found, self.tempering if last else 1)
        mixture.statistics = statistics
        return Found(mixture, log_mass)

    def statistics(self, terms: Integers) -> NumberStatistics:
        """New statistics that have read the terms."""
        for term in terms[len(self._statistics.log_chances) :]:
            self._statistics.update(term)
        return self._statistics.copy()

    def _progressions(self, terms: Integers, statistics: NumberStatistics) -> Iterator[Found]:
        puzzle = Puzzle.on(self._machine, terms, None, self._full_bank)
        for count, length in PROGRESSIONS:
            if formula := progression(puzzle, count, length):
                rule = RuleWithTypos(Rule(self._grammar, formula), terms, terms, statistics)
                start = statistics.log_chances[: count * length]
                yield Found(
                    rule, math.fsum(start) + log_chance(0, len(terms) - len(start)) - PROGRESSION_BITS
                )

    def _bank_size(self, length: int, last: bool) -> int:
        if last or length in FULL_LOOKS:
            return self._full_bank
        return self._full_bank // SMALL_BANK_DIVISOR if length < max(FULL_LOOKS) else 0

    def _with_typos(self, terms: Integers, last: bool) -> Iterator[tuple[Rule, Integers]]:
        """Rules, each with its own terms."""
        is_clean = any(rule.skip <= CLEAN_SKIP and rule.length <= CLEAN_BITS for rule in self._rules[:1])
        if len(terms) < FEWEST_TERMS_WITH_TYPOS or (is_clean and (len(terms) >= FEWEST_CLEAN or not last)):
            return
        suspects = {rule.formula for rule in self._rules[:MOST_SUSPECTS]}
        suspects |= early_recurrences(terms, self._grammar)
        most = min(len(terms) // TERMS_A_TYPO + 1, MOST_TYPOS)
        for rule in (Rule(self._grammar, formula) for formula in sorted(suspects, key=repr)):
            if (own := repaired(rule, terms, most)) is not None:
                yield rule, own


class TypoFinder(Finder):
    """It must look after `rules` has, since it starts from what that found."""

    def __init__(self, rules: RuleFinder) -> None:
        self._rules = rules

    def look(self, look: Look) -> Found | None:
        return self._rules.noisy(look.symbols, look.last)


def _kept_count(log_masses: list[float], last: bool) -> int:
    """How many to keep of those with these masses, which fall."""
    if last:
        return MOST_KEPT_AT_LAST
    return sum(log_mass > log_masses[0] - ON_THE_WAY_BITS for log_mass in log_masses[:MOST_KEPT_ON_THE_WAY])


def _mixed(kind: type[Rules], members: list[Found], tempering: float) -> tuple[Rules, float]:
    """Their mixture, and log2 of their whole mass, which no `tempering` changes."""
    tempered = {
        f"rule {number}": Found(predictor, tempering * log_mass)
        for number, (predictor, log_mass) in enumerate(members, 1)
    }
    return kind.of_found(tempered)[0], float(
        np.logaddexp2.reduce([own.log_mass for own in members], dtype=float)
    )
