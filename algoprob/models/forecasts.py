"""A model's distributions along a sequence, in blocks that keep memory bounded.

With a delay d, the last d symbols are unseen, and are summed over:

    ξ(x_t | x_1:t-d-1) = Σ_u ξ(u x_t | x_1:t-d-1),  over all u of length d.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.choosing import normalised
from algoprob.core.errors import InputError, require_whole
from algoprob.core.predictor import ENDLESS, Predictor, Scores
from algoprob.core.workers import Watcher
from algoprob.families.search import Search
from algoprob.models.registry import AlphabetSize, ModelLike, make_model

CELLS = 1 << 16  # of a block's table; a mixture holds one for each member
FEWEST_ROWS = 16  # of a block, however large the alphabet, so that the calls do not take all the time
LONGEST_DELAY = 16  # even two symbols then leave room for only two positions
MOST_BRANCHES = 1 << 17  # each needs a copy of the model


def fresh_model(model: ModelLike, alphabet_size: AlphabetSize, search: Search | None = None) -> Predictor:
    """Like `make_model`, but a user's own instance is copied, and so left as it was."""
    return make_model(model.copy() if isinstance(model, Predictor) else model, alphabet_size, search=search)


def blocks(length: int, width: int) -> list[slice]:
    """For a table with `width` columns. Whole numbers are slow, so small blocks keep progress in sight."""
    rows = FEWEST_ROWS if width == ENDLESS else max(CELLS // width, FEWEST_ROWS)
    return [slice(*pair) for pair in pairwise([*range(0, length, rows), length])]


def observed(predictor: Predictor, symbols: Symbols) -> tuple[Scores, Floats]:
    """Take in `symbols`; return their scores, and the weights that it gave before each."""
    scores = predictor.observe(symbols, table=True)
    return scores, checked_table(predictor, scores)


def checked_table(predictor: Predictor, scores: Scores) -> Floats:
    assert scores.table is not None
    if not (np.isfinite(scores.total).all() and scores.table.min(initial=0) >= 0):
        raise InputError(f"{type(predictor).__name__} gave a probability that is negative or not a number")
    return scores.table


def forecasts(
    predictor: Predictor, symbols: Symbols, wanted: Counts, delay: int = 0, watcher: Watcher | None = None
) -> Iterator[Floats]:
    """Rows for the `wanted` places, which rise from 0. The place after the last symbol may be one."""
    require_whole("delay", delay, 0, LONGEST_DELAY)
    report = watcher or (lambda done, total: None)
    if not delay:
        for block in blocks(len(symbols), predictor.alphabet_size):
            first, end = np.searchsorted(wanted, [block.start, block.stop])
            yield normalised(observed(predictor, symbols[block])[1][wanted[first:end] - block.start])
            report(block.stop, len(symbols))
        if len(symbols) in wanted[-1:]:
            yield predictor.distribution()[np.newaxis]
        return
    if (branches := len(wanted) * predictor.alphabet_size**delay) > MOST_BRANCHES:
        raise InputError(
            f"a delay of {delay} sums over {branches:,} unseen strings here, and the limit is "
            f"{MOST_BRANCHES:,}: shorten the delay, or count fewer positions"
        )
    seen = 0
    for done, place in enumerate(wanted.tolist()):
        if place - delay > seen:
            predictor.observe(symbols[seen : (seen := place - delay)])
        yield _after_unseen(predictor, place - seen)[np.newaxis]
        report(done + 1, len(wanted))


class Guess(NamedTuple):
    """What a predictor for numbers said before one term."""

    number: int  # the likeliest
    chance: float  # of that number
    bits: float  # that the term then cost


def guess_and_observe(predictor: Predictor, term: int) -> Guess:
    number, chance = next(iter(predictor.forecast().ranked().items()))
    return Guess(number, chance, predictor.code_length([term]))


def guesses(predictor: Predictor, terms: Symbols, watcher: Watcher | None) -> list[Guess]:
    """Take in whole numbers, with a guess before each."""
    made = []
    for term in terms:
        made.append(guess_and_observe(predictor, term))
        if watcher:
            watcher(len(made), len(terms))
    return made


def _after_unseen(predictor: Predictor, unseen: int) -> Floats:
    chances = predictor.distribution()
    if not unseen:
        return chances
    row = np.zeros(predictor.alphabet_size)
    for symbol in np.flatnonzero(chances).tolist():
        branch = predictor.branched()
        branch.update(symbol)
        row += chances[symbol] * _after_unseen(branch, unseen - 1)
    return row
