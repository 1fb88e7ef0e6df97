"""Where later numbers will lie.

A continuation by the likeliest number suits a formula, and misleads on measurements: it takes each guess for
a fact, so it drifts, and its own forecasts stay as narrow as the first. Measurements are continued by the
median of each later value given the input alone, which `series` works out.

A formula's continuation has held up to a term with the product C of its chances so far. The interval of that
term is taken from a mixture: the term itself with the weight C, and `series` with the rest.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Predictor
from algoprob.models.numbers.series import Series
from algoprob.models.numbers.small_set import SmallSet
from algoprob.models.numbers.universal import (
    FAIR_SHARE,
    SERIES,
    SERIES_HANDICAP,
    STATISTICS,
    SYMBOLS,
    ReviewedNumbers,
)
from algoprob.sequences.numerals import Terms

FEWEST_OF_A_SET = 16  # fewer measurements often rise, and repeat a step, by chance

# The chance that a hunch needs to replace the median. A far one is a large error where the numbers are real
# counts. These were chosen on unsolved sequences of the OEIS, against short parts of M3's first 400 series.
LEAST_NEAR_HUNCH, LEAST_FAR_HUNCH = 0.05, 0.2


def series_in(predictor: Predictor) -> Series | None:
    """The predictor itself, or a member of it, if that is `series` and the numbers are within its reach."""
    members = predictor.members.values() if isinstance(predictor, Mixture) else [predictor]
    return next((own for own in members if isinstance(own, Series) and own.has_quantiles), None)


def follows_statistics(predictor: Predictor) -> bool:
    """Whether neither formulas nor a pattern have a fair say in the next number.

    A list that only rises is often a set of numbers, whose gaps come again. `statistics` knows such patterns.
    """
    shares = predictor.posterior() if isinstance(predictor, Mixture) else {}
    series = series_in(predictor)
    is_set = series is not None and series.has_risen(FEWEST_OF_A_SET)
    pattern = _labels_share(predictor) + is_set * shares.get(STATISTICS, 0)
    # The handicap of `series` is against formulas only.
    is_pattern = pattern > 1 - pattern + (2**SERIES_HANDICAP - 1) * shares.get(SERIES, 0)
    if is_pattern or predictor.outlook().printing >= FAIR_SHARE:
        return False
    return not (isinstance(predictor, ReviewedNumbers) and predictor.singles_out_a_formula())


def _labels_share(predictor: Predictor) -> float:
    """That of `symbols`, unless its values drift as measurements do, and leave the next one in doubt."""
    if not isinstance(predictor, Mixture) or not isinstance(
        labels := predictor.members.get(SYMBOLS), SmallSet
    ):
        return 0.0
    is_measured = labels.drifts and max(labels.forecast().ranked().values()) < 1 / 2
    return 0.0 if is_measured else predictor.posterior()[SYMBOLS]


def hunch_of(predictor: Predictor, terms: Iterable[int], near: Sequence[int]) -> int | None:
    """The likeliest number after these, if `statistics` alone gives it a real chance in the mixture.

    It stands among medians, so like them it is not the first to be negative. `near` is the interval that
    holds half the chance of `series`.
    """
    if not isinstance(predictor, ReviewedNumbers) or STATISTICS not in predictor.members:
        return None
    term = predictor.forecast().likeliest()
    chance = predictor.posterior()[STATISTICS] * predictor.members[STATISTICS].forecast().probability(term)
    least = LEAST_NEAR_HUNCH if near[0] <= term <= near[1] else LEAST_FAR_HUNCH
    return term if chance >= least and (term >= 0 or min(terms) < 0) else None


def medians(series: Series, ahead: int, levels: Sequence[float]) -> tuple[list[int], list[list[list[int]]]]:
    """The median of each of the next numbers, and their intervals at each level."""
    chances = [1 / 2, *((1 + side * level) / 2 for level in levels for side in (-1, 1))]
    rows = series.quantiles(np.tile(chances, (ahead, 1)))
    return Terms(row[0] for row in rows), [
        [Terms(row[low : low + 2]) for row in rows] for low in range(1, len(chances), 2)
    ]


def intervals_around(
    series: Series, terms: Sequence[int], chances: Sequence[float], level: float
) -> list[list[int]]:
    """For a continuation that has these `chances`, each given the terms before it. They include its terms."""
    tail, broken = (1 - level) / 2, 1 - np.cumprod(chances)
    intervals: list[list[int]] = [Terms([term, term]) for term in terms]
    if len(unsure := np.flatnonzero(broken > tail)):
        tails = tail / np.maximum(broken, broken[unsure[0]])
        rows = series.quantiles(np.column_stack([tails, 1 - tails]))
        for step in unsure.tolist():
            intervals[step] = Terms([min(rows[step][0], terms[step]), max(rows[step][1], terms[step])])
    return intervals
