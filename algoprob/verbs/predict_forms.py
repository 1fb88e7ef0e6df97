"""Answer a question in its form: predict each track as whole numbers, and turn those back into terms.

A reading, with its gaps filled in some way, is a code for the question. So these accounts are mixed by their
code lengths, and within one the tracks are independent.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import pairwise, product, takewhile
from typing import Any, NamedTuple

import numpy as np

from algoprob.core.errors import InputError
from algoprob.models.numbers.universal import SYMBOLS
from algoprob.sequences.forms.form import Form, Reading, Term
from algoprob.sequences.forms.question import Question
from algoprob.sequences.forms.smoothness import Track, completions, roughness
from algoprob.verbs.predict_gaps import MOST_WAYS, Solver, Way, filled
from algoprob.verbs.predict_plot import MOST_DRAWN
from algoprob.verbs.predict_result import LEAST_NUMBER_CHANCE, MOST_NUMBERS, Filled, Prediction, Rival
from algoprob.verbs.predict_rivals import MOST_RIVALS

# These are choices, not tuned.
JUDGED_TERMS = 24  # the first, by which a reading is chosen
DOUBT_BITS = 3  # readings whose roughness differs by less may be equally good

LEADING_SHARE = 1 / 2  # of the posterior; a member with so much outweighs all the others

NO_TERM = "the next numbers make no term"


class Account(NamedTuple):
    reading: Reading
    ways: Sequence[Way]  # one for each track
    share: float = 0.0  # of the posterior

    @property
    def log_mass(self) -> float:
        return sum(way.log_mass for way in self.ways) - self.reading.bits

    @property
    def predictions(self) -> list[Prediction]:
        return [way.prediction for way in self.ways]

    @property
    def is_code(self) -> bool:
        """Whether it was searched, and gives every term."""
        return not any(way.stands_in for way in self.ways) and len(self.given()) == len(self.ways[0].numbers)

    def term(self, numbers: Iterable[int]) -> Term | None:
        try:
            return self.reading.term(*numbers)
        except (ArithmeticError, ValueError):  # such as a denominator of 0, or the year 10000
            return None

    def terms(self, tracks: Iterable[Sequence[Any]]) -> list[Term]:
        """As far as there are any."""
        return list(filter(None, takewhile(bool, map(self.term, zip(*tracks, strict=False)))))

    def given(self) -> list[Term]:
        return self.terms(way.numbers for way in self.ways)

    def following(self) -> list[Term]:
        return self.terms(own.continuation for own in self.predictions)

    def mass(self, count: int) -> float:
        """Its share, times the chance of the first so many terms that follow."""
        return self.share * math.prod(chance for own in self.predictions for chance in own.chances[:count])


def searched_readings(form: Form) -> list[Reading]:
    """The plainest, and the smoothest of the others. The searches for gaps leave time for only one."""

    @cache
    def track_bits(track: Track) -> float:
        return roughness(completions(track)[0])

    def bits(reading: Reading) -> float:
        return sum(track_bits(tuple(track[:JUDGED_TERMS])) for track in reading.tracks.values())

    plainest = form.readings[0]
    if not (others := [own for own in form.readings if own.tracks != plainest.tracks]):
        return [plainest]
    gain = bits(plainest) - bits(other := min(others, key=bits))
    if plainest.gaps:
        return [other if gain > DOUBT_BITS else plainest]
    return [plainest, other] if gain > -DOUBT_BITS else [plainest]


def most_searches(readings: list[Reading]) -> int:
    return sum(len(own.tracks) * (MOST_WAYS + 1 if own.gaps else 1) for own in readings)


def answered(question: Question, readings: list[Reading], solve: Solver, ahead: int) -> Prediction | None:
    """None if the form is not to be believed."""
    assert question.form
    accounts, gaps = _accounts(readings, solve, max(ahead, 1)), readings[0].gaps
    if not (codes := [own for own in accounts if own.is_code]):
        raise InputError("the model rules out every way to read the question")
    best = max(codes, key=lambda own: own.mass(0 if gaps else 1))
    following, probabilities = best.following(), _listed(pair for own in accounts for pair in _next(own))
    masses = [1.0, *_masses(accounts, following)]
    chances = [later / earlier if earlier else 0.0 for earlier, later in pairwise(masses)]
    if following:  # other numbers may make the same term
        chances[0] = max(chances[0], probabilities.get(following[0].name, 0.0))
    first, results, given = best.predictions[0], best.predictions, best.given()
    fillings = [_filled(codes, given[gap], gap) for gap in gaps]
    if _belief(best, fillings, chances) < question.form.least_chance:
        return None
    tracks = {name: own.explanation for name, own in zip(best.reading.tracks, results, strict=True)}
    rivals = sorted(_rivals(best), key=lambda rival: -rival.probability)[:MOST_RIVALS]
    shown = [*given[-MOST_DRAWN:], *following, *(term for own in rivals for term in own.continuation)]
    stopped = next((own.stopped for own in results if own.stopped), "")
    if len(following) < min(len(own.continuation) for own in results):
        stopped = f"Stopped after {len(following):,} of {ahead:,}, as {NO_TERM}."
    return replace(
        first,
        probabilities=probabilities,
        continuation=[term.item for term in following[:ahead]],
        chances=chances[:ahead],
        filled=fillings,
        form=question.form.unit,
        tracks=tracks if len(tracks) > 1 else {},
        bits=-_log_mass(codes),
        posterior=first.posterior if len(results) == 1 else {},
        rivals=[replace(own, continuation=[term.item for term in own.continuation]) for own in rivals],
        reading=", ".join(filter(None, [question.reading, best.reading.how])),
        shorter_than_data=all(own.shorter_than_data for own in results),
        data_bits=sum(own.data_bits for own in results),
        stopped=stopped if ahead else "",
        separator=question.separator,
        ending=[term.item for term in given[-MOST_DRAWN:]],
        terms={term.item: term for term in shown},
        intervals=None,
        level=None,
        by_medians=False,
        period=None,
        inner_intervals={},
    )


def _accounts(readings: list[Reading], solve: Solver, ahead: int) -> list[Account]:
    accounts = [
        Account(reading, ways)
        for reading in readings
        for ways in product(*(filled(track, solve, ahead) for track in reading.tracks.values()))
    ]
    possible = [own for own in accounts if own.log_mass > -math.inf]
    log_total = _log_mass(possible)
    return [own._replace(share=2.0 ** (own.log_mass - log_total)) for own in possible]


def _log_mass(accounts: list[Account]) -> float:
    return float(np.logaddexp2.reduce([own.log_mass for own in accounts], initial=-math.inf))


def _next(account: Account) -> Iterator[tuple[Term | None, float]]:
    listed = [
        [pair for pair in own.probabilities.items() if pair[0] != own.other] for own in account.predictions
    ]
    for pairs in product(*listed):
        # Decimal reads any number of digits, where int alone has a limit.
        term = account.term(int(Decimal(name)) for name, _ in pairs)
        yield term, account.share * math.prod(chance for _, chance in pairs)


def _listed(pairs: Iterable[tuple[Term | None, float]]) -> dict[str, float]:
    """The likeliest terms, and `other`."""
    sums = defaultdict[str, float](float)
    for term, chance in pairs:
        if term:
            sums[term.name] += chance
    ranked = sorted(sums.items(), key=lambda pair: -pair[1])[:MOST_NUMBERS]
    shown = dict(ranked[:1] + [pair for pair in ranked[1:] if pair[1] >= LEAST_NUMBER_CHANCE])
    return shown | {"other": max(1 - math.fsum(shown.values()), 0.0)}


def _masses(accounts: list[Account], following: list[Term]) -> list[float]:
    """The chance of the first term, of the first two, and so on, from the accounts that go on so."""
    masses = [0.0] * len(following)
    for account in accounts:
        mass = account.share
        for place, (term, own) in enumerate(zip(following, account.following(), strict=False)):
            if own != term:
                break
            mass *= math.prod(result.chances[place] for result in account.predictions)
            masses[place] += mass
    return masses


def _belief(account: Account, gaps: list[Filled], chances: list[float]) -> float:
    """The chance of the answer: of the least sure gap, or else of the next term if formulas give that."""
    if gaps:
        return min(gap.probability for gap in gaps)
    are_formulas = (
        own.explanation and not own.by_medians and own.posterior.get(SYMBOLS, 0) < LEADING_SHARE
        for own in account.predictions
        if len(set(own.ending)) > 1
    )
    return chances[0] if chances and all(are_formulas) else 0.0


def _filled(accounts: list[Account], term: Term, gap: int) -> Filled:
    chances = _listed((own.given()[gap], own.share) for own in accounts)
    return Filled(gap, term.item, chances.get(term.name, 0.0), chances)


def _rivals(account: Account) -> Iterator[Rival]:
    """Those of each track, while the other tracks go on as they do. Their continuations are `Term`s."""
    following, results = account.following(), account.predictions
    names = list(account.reading.tracks) if len(results) > 1 else [""]
    for track, result in enumerate(results):  # by place, since equal tracks have one prediction
        others = account._replace(ways=[*account.ways[:track], *account.ways[track + 1 :]])
        for rival in result.rivals:
            terms = account.terms(
                (rival if at == track else own).continuation for at, own in enumerate(results)
            )
            differ = (own != other for own, other in zip(terms, following, strict=False))
            if count := next((count for count, differs in enumerate(differ, 1) if differs), 0):
                chance = rival.probability * others.mass(count)
                yield replace(rival, continuation=terms, probability=chance, track=names[track])
