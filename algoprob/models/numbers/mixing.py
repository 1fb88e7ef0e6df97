"""The Bayes mixture for whole numbers.

The finders see the whole input, which is fair: any program that prints it is a real code for it, and only the
terms after it are predicted.
"""

import math
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from algoprob.core.outlook import Outlook
from algoprob.core.program import Program
from algoprob.families.recurrence import Recurrence, Rule, literal_code
from algoprob.formulas.evaluation import Integers
from algoprob.formulas.finders.fits import fits, proposals
from algoprob.formulas.finders.linear import Fitter, recurrences
from algoprob.formulas.grammar import LITERAL, Formula, symbols_of
from algoprob.models.numbers.hypotheses import Exact, Hypothesis, Noisy, Statistical, Symbolic, repaired
from algoprob.models.numbers.statistics import NumberStatistics
from algoprob.sequences.numerals import name_of

# -log2 of the weight of each kind of hypothesis in `universal`.
PRIOR_BITS = {Symbolic.kind: 1, Exact.kind: 2, Noisy.kind: 3, Statistical.kind: 6}
MOST_HYPOTHESES = 96
MOST_TYPOS = 8
FAIR_SHARE = 0.1  # of the posterior; formulas with less are not what the prediction follows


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


def programs(terms: Integers, machine: Recurrence) -> list[Exact]:
    found = fits(proposals(terms, None, machine.formulas), terms, None)
    kept = found[:MOST_HYPOTHESES] + [fit for fit in found[MOST_HYPOTHESES:] if fit.rule.formula == LITERAL]
    return [Exact(fit.rule, terms, -fit.length) for fit in kept]


def hypotheses(terms: Integers, machine: Recurrence, symbolic: Symbolic | None) -> list[Hypothesis]:
    """All that `universal` mixes."""
    statistics = NumberStatistics()
    log_chances = np.array([statistics.update(term) for term in terms])
    exact = programs(terms, machine)
    rules = [one.rule for one in exact if one.rule.formula != LITERAL]
    noisy = [Noisy(rule, terms, [], statistics, log_chances) for rule in rules]

    # A typo hides a recurrence from a fit to the last terms, but not from one that stops before it.
    if len(terms) >= 6 and not any(rule.skip < 2 and rule.length < 100 for rule in rules[:1]):
        suspects: set[Formula | None] = {rule.formula for rule in rules[:16]}
        for end in {len(terms) - 1, 3 * len(terms) // 4, len(terms) // 2}:
            suspects |= set(recurrences(Fitter(terms[:end]), strides=2))
        for formula in sorted(filter(None, suspects), key=repr):
            for own, typos in repaired(Rule(formula), terms, min(len(terms) // 8 + 1, MOST_TYPOS)):
                noisy.append(Noisy(Rule(formula), own, typos, statistics, log_chances))

    everything = [*exact, *noisy, Statistical(statistics, log_chances.sum()), *filter(None, [symbolic])]
    for one in everything:
        one.log_mass -= PRIOR_BITS[one.kind]
    return everything


def best_formula(
    mixture: NumberMixture, terms: Integers, machine: Recurrence
) -> tuple[Program, float] | None:
    """The likeliest formula and its bits with any corrections, if the formulas carry a fair share."""
    formulas = [one for one in mixture.hypotheses if isinstance(one, Exact) and one.rule.formula != LITERAL]
    share = np.logaddexp2.reduce([one.log_mass for one in formulas], initial=-math.inf) - mixture.log_mass
    if share < math.log2(FAIR_SHARE):
        return None
    # Of those that say the same at nearly the same length, the one with fewest operators reads best.
    near = [one for one in formulas if one.log_mass > formulas[0].log_mass - 5]
    alike = [one for one in near if one.forecast().terms.keys() == near[0].forecast().terms.keys()]
    best = min(alike, key=lambda one: (len(list(symbols_of(one.rule.formula))), one.rule.padded))
    program = machine.program(best.rule, best.terms, None)
    typos = best.typos if isinstance(best, Noisy) else []
    lines = [f"but a({n}) is {name_of(terms[n])}, where this gives {name_of(best.terms[n])}" for n in typos]
    corrections = sum(math.log2(len(terms)) + len(literal_code(terms[n], None)) for n in typos)
    return replace(program, listing=(*program.listing, *lines)), program.bits + corrections
