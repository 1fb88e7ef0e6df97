"""The Bayes mixture for whole numbers.

The finders see the whole input, which is fair: any program that prints it is a real code for it, and only the
terms after it are predicted.
"""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from algoprob.core.outlook import Outlook
from algoprob.core.program import Program
from algoprob.formulas.explaining import most_readable, with_corrections
from algoprob.formulas.finders import early_recurrences, proposals
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.fits import fits
from algoprob.formulas.grammar import FormulaMachine
from algoprob.formulas.operators import LITERAL
from algoprob.formulas.rules import Rule
from algoprob.formulas.values import Integers
from algoprob.models.numbers.hypotheses import Exact, Hypothesis, Noisy, Statistical, Symbolic, repaired
from algoprob.models.numbers.statistics import NumberStatistics

# -log2 of the weight of each kind of hypothesis in `universal`.
PRIOR_BITS = {Symbolic.kind: 1, Exact.kind: 2, Noisy.kind: 3, Statistical.kind: 6}
MOST_HYPOTHESES = 96
FAIR_SHARE = 0.1  # of the posterior; formulas with less are not what the prediction follows

# When to look for typos, and how hard. These are choices, not tuned.
FEWEST_FOR_TYPOS = 6  # terms
TELLING_SKIP = 2  # the best rule may be hiding a typo if it skips so many terms,
TELLING_BITS = 100  # or if it is so long
MOST_SUSPECTS = 16  # of the rules that fit, that are also tried with typos
TERMS_PER_TYPO = 8
MOST_TYPOS = 8


class Step(NamedTuple):
    chances: dict[int, float]  # of the likeliest terms, likeliest first
    obstacle: str  # why no formula gives this term, if one gave those before


class NumberMixture:
    def __init__(self, hypotheses: list[Hypothesis]) -> None:
        self.hypotheses = sorted(hypotheses, key=lambda one: -one.log_mass)

    @property
    def log_mass(self) -> float:
        return float(np.logaddexp2.reduce([one.log_mass for one in self.hypotheses]))

    def posterior(self) -> dict[str, float]:
        shares, total = defaultdict[str, float](float), self.log_mass
        for one in self.hypotheses:
            shares[one.kind] += 2.0 ** (one.log_mass - total)
        return dict(shares)

    def step(self) -> Step:
        """Predict the next term, and take in the likeliest."""
        total = self.log_mass
        shares = np.array([one.log_mass for one in self.hypotheses]) - total
        forecasts = [one.forecast() for one in self.hypotheses]
        outlooks = [one.outlook() for one in self.hypotheses]
        outlook = Outlook.mixed(zip(np.exp2(shares).tolist(), outlooks, strict=True))
        logs = {
            term: np.array([forecast.log_probability(term) for forecast in forecasts])
            for term in {term for forecast in forecasts for term in forecast.terms}
        }
        chances = {term: float(np.logaddexp2.reduce(shares + own)) for term, own in logs.items()}
        ranked = sorted(chances, key=lambda term: (-round(chances[term], 10), term))
        for one, change in zip(self.hypotheses, logs[ranked[0]].tolist(), strict=True):
            one.log_mass += change
        # Other hypotheses read the statistics, so those always stay.
        floor = self.log_mass - 40
        self.hypotheses = [
            one for one in self.hypotheses if one.log_mass > floor or isinstance(one, Statistical)
        ]
        for one in self.hypotheses:
            one.advance(ranked[0])
        return Step({term: 2.0 ** chances[term] for term in ranked}, outlook.obstacle)


def programs(terms: Integers, machine: FormulaMachine) -> list[Exact]:
    grammar = machine.grammar
    found = fits(proposals(Puzzle(terms, None, grammar, machine.formulas)), terms, None, grammar)
    kept = found[:MOST_HYPOTHESES] + [fit for fit in found[MOST_HYPOTHESES:] if fit.rule.formula == LITERAL]
    return [Exact(fit.rule, terms, -fit.length) for fit in kept]


def hypotheses(terms: Integers, machine: FormulaMachine, symbolic: Symbolic | None) -> list[Hypothesis]:
    """All that `universal` mixes."""
    statistics, grammar = NumberStatistics(), machine.grammar
    log_chances = np.array([statistics.update(term) for term in terms])
    exact = programs(terms, machine)
    rules = [one.rule for one in exact if one.rule.formula != LITERAL]
    noisy = [Noisy(rule, terms, [], statistics, log_chances) for rule in rules]

    explained = bool(rules) and rules[0].skip < TELLING_SKIP and rules[0].length < TELLING_BITS
    if len(terms) >= FEWEST_FOR_TYPOS and not explained:
        suspects = {rule.formula for rule in rules[:MOST_SUSPECTS]} | early_recurrences(terms, grammar)
        most_typos = min(len(terms) // TERMS_PER_TYPO + 1, MOST_TYPOS)
        for rule in (Rule(grammar, formula) for formula in sorted(suspects, key=repr)):
            for own, typos in repaired(rule, terms, most_typos):
                noisy.append(Noisy(rule, own, typos, statistics, log_chances))

    everything = [*exact, *noisy, Statistical(statistics, log_chances.sum()), *filter(None, [symbolic])]
    for one in everything:
        one.log_mass -= PRIOR_BITS[one.kind]
    return everything


def best_formula(mixture: NumberMixture, terms: Integers) -> tuple[Program, float] | None:
    """The likeliest formula and its bits with any corrections, if the formulas carry a fair share."""
    formulas = [one for one in mixture.hypotheses if isinstance(one, Exact) and one.rule.formula != LITERAL]
    share = np.logaddexp2.reduce([one.log_mass for one in formulas], initial=-math.inf) - mixture.log_mass
    if share < math.log2(FAIR_SHARE):
        return None
    best = most_readable(formulas, lambda one: one.forecast().terms.keys())
    return with_corrections(best.rule, best.terms, terms, best.typos if isinstance(best, Noisy) else [])
