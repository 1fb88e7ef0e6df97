"""The default mixture for whole numbers.

Read term by term, it is a discovering mixture: finders look at the past, at fixed lengths. A review is a
single look at the whole input. Its code length is true as well, since any program that prints the input is a
real code for it, but it is not a sum of predictions.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from algoprob.core.arrays import Symbols
from algoprob.core.finder import Finder, Look
from algoprob.core.forecast import listing_bits
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import ENDLESS, Found
from algoprob.core.program import Explanation
from algoprob.families.search import Search
from algoprob.formulas.explaining import effort, most_readable
from algoprob.formulas.operators import LITERAL
from algoprob.formulas.rules import Rule
from algoprob.formulas.values import Integers
from algoprob.models.discovering import FIRST_LOOK, DiscoveringMixture, Members
from algoprob.models.numbers.finding import TEMPERING, RuleFinder, TypoFinder
from algoprob.models.numbers.hunches import Hunches
from algoprob.models.numbers.rules import ExactRule
from algoprob.models.numbers.series import Period, Series
from algoprob.models.numbers.small_set import SmallSet, SmallSetFinder
from algoprob.models.numbers.statistics import NumberStatistics
from algoprob.models.reviewed import Reviewed
from algoprob.models.universal import recurrence_machine, universal

SYMBOLS, RECURRENCE, NOISY, STATISTICS = "symbols", "recurrence", "recurrence with noise", "statistics"
SERIES = "series"

# `series` codes a smooth sequence of whole numbers at about a bit a term, and so can beat its exact formula.
# A formula seldom comes as close to real measurements, which soon earn these bits back.
SERIES_HANDICAP = 10

# A few terms may only be the start of something that no finder sees. So after n of them, the formulas leave
# DOUBT / n² of their share to `statistics`, and at most half. benchmarks/weights.py fits it.
DOUBT = 2

# These choose the explanation, and change no probability. They are choices, not tuned.
FAIR_SHARE = 0.1  # of the posterior; formulas with less are not what the prediction follows
FORMULA_BONUS = 8  # bits by which a program for symbols must beat a formula, which is easier to read
MOST_COMPARED, TERMS_COMPARED = 48, 4  # formulas that go on alike for so many terms are one explanation
MOST_WAYS = 3  # to go on after the likeliest next term
MOST_NEXT_TERMS = 6
RIVAL_RATIO = 1 / 16  # of the leading formulas' share; less goes to such as those same formulas mod 81
MOST_EFFORT = 12  # to read a rival that has no fair share; a cubic takes 9

# A next term stands out if it has a fair share, and so many times the chance of any other. Among
# measurements, its neighbours have nearly as much. A choice, not tuned.
STANDING_OUT = 2


def universal_numbers(search: Search, period: Period = 0, gaps: tuple[int, ...] = ()) -> Mixture:
    """Each member comes with -log2 of its weight. The options are those of `series`."""
    formulas = RuleFinder(recurrence_machine(search.machine), TEMPERING)
    members: Members = {
        SYMBOLS: (SmallSetFinder(partial(universal, search=search)), 1),
        RECURRENCE: (formulas, 2),
        NOISY: (TypoFinder(formulas), 3),  # its progressions take a further 2^-6
        SERIES: (Series(period, gaps), 6 + SERIES_HANDICAP),
        STATISTICS: (NumberStatistics(), 6),
    }
    return NumberDiscovery(members, formulas)


def solomonoff_numbers(search: Search) -> Mixture:
    """The programs of the recurrence machine alone."""
    formulas = RuleFinder(recurrence_machine(search.machine))
    return NumberDiscovery({RECURRENCE: (formulas, 0)}, formulas)


class NumberDiscovery(DiscoveringMixture):
    def __init__(self, members: Members, formulas: RuleFinder) -> None:
        self._formulas = formulas
        super().__init__(ENDLESS, members)

    def _next_look(self, length: int) -> int:
        """After each of the first 16 terms, as one number can give a formula away; then 24, 32, 48, …."""
        if length < FIRST_LOOK:
            return length + 1
        doubled = super()._next_look(length)
        return halfway if length < (halfway := doubled * 3 // 4) else doubled

    def _reviewed(self, symbols: Symbols) -> Found:
        # What follows earlier terms can only be coded by its predictions. Otherwise none is needed.
        predicted = -self.code_length(symbols) if len(self._past) else None
        terms = symbols.astype(object) if predicted is None else self._past.symbols
        found = {name: finder.look(Look(terms, last=True)) for name, finder in self._finders.items()}
        if isinstance(series := self.members.get(SERIES), Series):
            found[SERIES] = series.restarted().reviewed(terms, copy=False)
        if STATISTICS in self.members:
            statistics = self._formulas.statistics(terms)
            found[STATISTICS] = Found(Hunches(statistics, terms.tolist()), math.fsum(statistics.log_chances))
        members = {name: own for name, own in found.items() if own}
        mixture = ReviewedNumbers(members, self._lengths, self._finders, terms, self._formulas.tempering)
        return Found(mixture, mixture.log_mass if predicted is None else predicted)


class ReviewedNumbers(Reviewed):
    """It explains by formulas that read well, where a plain mixture would show the shortest programs."""

    def __init__(
        self,
        found: Mapping[str, Found],
        lengths: Mapping[str, float],
        finders: Mapping[str, Finder],
        terms: Integers,
        tempering: float,  # of the rules' shares
    ) -> None:
        super().__init__(found, lengths, finders, terms)
        self._tempering = tempering

    def explanations(self) -> Iterator[Explanation]:
        sets = [member.explanations() for _, member in self.living() if isinstance(member, SmallSet)]
        return heapq.merge(
            self._formulas(), *sets, key=lambda own: own.bits + (FORMULA_BONUS if own.data_bits else 0)
        )

    def _deal(self) -> None:
        super()._deal()
        if STATISTICS in self.members and DOUBT:
            names, doubt = np.array(list(self.members)), min(DOUBT / max(len(self._symbols), 1) ** 2, 1 / 2)
            are_formulas, is_statistics = np.isin(names, [RECURRENCE, NOISY]), names == STATISTICS
            left = np.logaddexp2.reduce(self._log_shares[are_formulas]) + math.log2(doubt)
            self._log_shares[are_formulas] += math.log2(1 - doubt)
            self._log_shares[is_statistics] = np.logaddexp2(self._log_shares[is_statistics], left)

    def singles_out_a_formula(self) -> bool:
        """Whether one next term stands out, and a formula that is shorter than the data gives it."""
        (term, chance), *others = self.forecast().ranked().items()
        if chance < FAIR_SHARE or any(chance < STANDING_OUT * other for _, other in others):
            return False
        giving = (own for own in _formulas_in(self) if own.predictor.value() == term)
        data_bits = listing_bits(self._symbols)
        return any(own.explanation().bits < data_bits for own in giving)

    def _formulas(self) -> Iterator[Explanation]:
        """Those that give the likeliest next term, and then one for each other term."""
        ranked = sorted(_formulas_in(self), key=lambda own: -own.log_mass)
        is_followed = _share(ranked) >= FAIR_SHARE or self.singles_out_a_formula()
        answer = self.forecast().likeliest() if is_followed else None
        agreeing = [own for own in ranked if is_followed and own.predictor.value() == answer]
        for alike in islice(_ways(agreeing[:MOST_COMPARED]), MOST_WAYS):
            # The likeliest stands by, since the most readable may leave the answer further on.
            for own in most_readable(alike, self._tempering), alike[0]:
                yield own.explanation(is_alternative=False)
        by_term = _grouped(ranked, ExactRule.value)
        for alike in by_term[:MOST_NEXT_TERMS]:
            if alike[0].predictor.value() != answer and _share(alike) >= RIVAL_RATIO * _share(by_term[0]):
                own = most_readable(alike, self._tempering)
                if _share(alike) >= FAIR_SHARE or effort(own.rule) <= MOST_EFFORT:
                    yield own.explanation(is_followed=is_followed)


@dataclass
class _SharingRule:
    predictor: ExactRule
    rule: Rule
    log_mass: float  # as a share of the whole mixture

    def explanation(self, **roles: Any) -> Explanation:
        return next(self.predictor.explanations())._replace(**roles)


def _share(rules: list[_SharingRule]) -> float:
    return math.fsum(2.0**own.log_mass for own in rules)


def _grouped(rules: list[_SharingRule], key: Callable[[ExactRule], Hashable]) -> list[list[_SharingRule]]:
    """The group with the largest share is first."""
    groups = defaultdict(list)
    for own in rules:
        groups[key(own.predictor)].append(own)
    return sorted(groups.values(), key=_share, reverse=True)


def _ways(rules: list[_SharingRule]) -> Iterator[list[_SharingRule]]:
    """Groups that go on alike. As in a continuation, the likeliest at each term in turn is first."""
    following = {own.predictor: own.predictor.following(TERMS_COMPARED) for own in rules}

    def split(alike: list[_SharingRule], count: int) -> Iterator[list[_SharingRule]]:
        for group in _grouped(alike, lambda rule: tuple(following[rule][:count])):
            yield from split(group, count + 1) if count < TERMS_COMPARED else [group]

    return split(rules, 1)


def _formulas_in(mixture: Mixture, log_outer_share: float = 0.0) -> Iterator[_SharingRule]:
    """At any depth."""
    for log_share, member in mixture.living():
        if isinstance(member, Mixture):
            yield from _formulas_in(member, log_outer_share + log_share)
        elif isinstance(member, ExactRule) and member.rule.formula != LITERAL:
            yield _SharingRule(member, member.rule, log_outer_share + log_share)
