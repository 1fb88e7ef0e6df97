"""Which program explains a prediction, and which ones say otherwise."""

import math
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from algoprob.core.predictor import Predictor
from algoprob.core.program import RIVAL_BITS, Explanation
from algoprob.models.continuing import COMPARED, Continued, likely_length

# These are choices, not tuned.
MOST_CANDIDATES = 48
MOST_RIVALS = 3
LARGEST_TERM = 10**1000  # of a rival; a formula may explode, and readers of JSON refuse 4,300 digits


class Dissent(NamedTuple):
    explanation: Explanation
    following: list[int]  # what it prints next
    chance: float  # that the model gives those symbols, up to the first that is not the answer's


def candidates(predictor: Predictor) -> list[Explanation]:
    """To be taken before the predictor is continued."""
    return list(islice(predictor.explanations(), MOST_CANDIDATES))


def explaining(found: list[Explanation], answer: Continued) -> Explanation | None:
    """The best program that prints the answer's next symbol, if it has one, and nothing against the rest."""
    agreeing = (own for own in found if own.is_followed and _first_difference(own, answer) is None)
    return next((own for own in agreeing if not answer.symbols or own.following(1)), None)


def dissenting(
    found: list[Explanation], answer: Continued, bits: float, data_bits: float
) -> Iterator[Dissent]:
    """The best program for each way to leave the answer, if it is the best of all or not far above `bits`.

    One that the prediction does not follow must be shorter than the data too. Others mostly list the terms.
    """
    ways: set[tuple[int, int]] = set()
    for own in found:
        longest = (
            max(found[0].bits, bits + RIVAL_BITS) if own.is_followed else min(data_bits, bits + RIVAL_BITS)
        )
        place = _first_difference(own, answer) if own.is_alternative and own.bits <= longest else None
        if place is None:
            continue
        printed = own.following(min(len(answer.symbols), COMPARED))
        following = list(takewhile(lambda term: abs(term) < LARGEST_TERM, printed))
        if place < len(following) and (way := (place, following[place])) not in ways:
            ways.add(way)
            chance = math.prod(answer.chances[:place]) * answer.forecasts[place](following[place])
            yield Dissent(own, following, chance)
            if len(ways) == MOST_RIVALS:
                return


def _first_difference(own: Explanation, answer: Continued) -> int | None:
    """The answer is the next symbol, and as many more as are likelier than not."""
    shown = answer.symbols[: min(max(likely_length(answer.chances[:COMPARED]), 1), COMPARED)]
    pairs = enumerate(zip(own.following(len(shown)), shown, strict=False))
    return next((place for place, (printed, answered) in pairs if printed != answered), None)
