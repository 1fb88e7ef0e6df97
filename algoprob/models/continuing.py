"""Greedy continuations: each symbol is the likeliest after those before it. They use their predictor up."""

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.predictor import Predictor, likeliest, normalised
from algoprob.models.novelty import Novelty
from algoprob.sequences import Sequence
from algoprob.sequences.numerals import Terms

NEW_SYMBOL = "a new symbol is likeliest, and the model cannot follow it"


def continued_symbols(
    predictor: Predictor, weights: Floats, data: Sequence, novelty: Novelty, ahead: int
) -> tuple[list[str], str]:
    """Up to `ahead` symbols, and what stopped them. `weights` are those of the first."""
    symbols: list[str] = []
    predictor = predictor.narrowed(copy=False)
    for length in range(len(data), len(data) + ahead):
        if symbols:
            weights = np.asarray(predictor.conditional(), dtype=float)
        if obstacle := predictor.outlook().obstacle:
            return symbols, obstacle
        if not weights.any():
            return symbols, "the model offers no further symbol"
        chances, new = normalised(weights), novelty.chance(length)
        place = int(likeliest(chances))
        if new > chances[place] * (1 - new):
            return [*symbols, novelty.name], NEW_SYMBOL
        symbols.append(data.alphabet[place])
        if len(symbols) < ahead:
            predictor.update(place)
    return symbols, ""


def continued_numbers(predictor: Predictor, ahead: int) -> tuple[list[int], str]:
    """Up to `ahead` numbers, and what stopped them."""
    terms = Terms()
    predictor = predictor.narrowed(copy=False)
    while len(terms) < ahead:
        if terms:
            predictor.update(terms[-1])
        if obstacle := predictor.outlook().obstacle:
            return terms, obstacle
        forecast = predictor.forecast()
        if not forecast.total:
            return terms, "the model offers no further number"
        terms.append(forecast.likeliest())
    return terms, ""
