"""Gaps in a list of whole numbers.

The chance of a way to fill them is ξ of the whole list, over the sum for all ways. Each ξ takes a search, so
only a few promising ways get one, and the sum over the others is estimated. An ordinary way u, which no
formula favours, has about ξ(u) = ξ(the others) q(u), where q is the chance that `statistics` gives its
numbers. So of the ways that were searched, the one with the least ξ(u) / q(u) stands for all the others.
"""

import math
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from algoprob.models.numbers.statistics import NumberStatistics
from algoprob.sequences.forms.smoothness import Track, completions, gaps_of
from algoprob.verbs.predict_result import Prediction

# These are choices, not tuned.
MOST_WAYS = 3  # that are searched
CLEAR_BITS = 4  # a first way that is this far ahead of the second ends the search
FEWEST_TO_CONTINUE = 3  # terms before the first gap

Numbers = tuple[int, ...]
Solver = Callable[[Numbers, int], Prediction]  # continues the numbers by so many


class Way(NamedTuple):
    numbers: Numbers  # with no gap left
    prediction: Prediction
    log_mass: float
    stands_in: bool = False  # for all the ways that were not searched


def filled(track: Track, solve: Solver, ahead: int) -> list[Way]:
    """Without gaps there is one way."""
    gaps, ways = gaps_of(track), list[Way]()

    def search(numbers: Numbers) -> None:
        result = solve(numbers, ahead)
        ways.append(Way(numbers, result, -math.inf if result.bits is None else -result.bits))

    def others() -> Way:
        each = (Way(*way[:2], way.log_mass - _log_chance(way.numbers, gaps), stands_in=True) for way in ways)
        return min(each, key=lambda way: way.log_mass)

    for numbers in list(dict.fromkeys(chain(_continued(track, solve), completions(track))))[:MOST_WAYS]:
        search(numbers)
        if len(ways) == 2 and ways[0].log_mass > ways[1].log_mass + CLEAR_BITS:
            if others().log_mass > ways[0].log_mass:  # the second may have a formula too, so try a near miss
                missed = tuple(own + (at in gaps) for at, own in enumerate(ways[0].numbers))
                if missed != numbers:
                    search(missed)
            break
    return [*ways, others()] if gaps else ways


def _continued(track: Track, solve: Solver) -> Iterator[Numbers]:
    """What follows the numbers before the first gap, if that agrees with those after it."""
    if not (gaps := gaps_of(track)) or gaps[0] < FEWEST_TO_CONTINUE:
        return
    before, end = tuple(number for number in track[: gaps[0]] if number is not None), gaps[-1] + 2
    result = solve(before, end - len(before))
    for following in result.continuation, *(rival.continuation for rival in result.rivals):
        made = [*before, *following]
        if len(made) >= end and all(own in (None, other) for own, other in zip(track, made, strict=False)):
            yield tuple(made[at] if own is None else own for at, own in enumerate(track))
            return  # more would leave no search for an ordinary way


def _log_chance(numbers: Numbers, gaps: list[int]) -> float:
    """If the first number is missing, only those after it say how large it is."""
    order = slice(None, None, -1 if gaps[0] == 0 else 1)
    return float(NumberStatistics().observe(numbers[order]).logs()[order][gaps].sum())
