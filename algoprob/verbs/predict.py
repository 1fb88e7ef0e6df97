"""`predict`: what comes next, and which program explains it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial
from numbers import Real
from time import monotonic
from typing import Any, NamedTuple, Unpack

import numpy as np

from algoprob.core.choosing import normalised
from algoprob.core.errors import InputError, require_range, require_type, require_whole
from algoprob.core.forecast import listing_bits
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Predictor
from algoprob.core.program import Explanation
from algoprob.families.definitions import MachineLike
from algoprob.families.machine import MOST_OUTPUT_SYMBOLS
from algoprob.families.search import Search, SearchOptions
from algoprob.models.continuing import Continued, continued_numbers, continued_symbols, likelier
from algoprob.models.loss_files import LossLike, read_losses
from algoprob.models.losses import Decision, LossMatrix
from algoprob.models.novelty import Novelty
from algoprob.models.numbers.intervals import (
    follows_statistics,
    hunch_of,
    intervals_around,
    medians,
    series_in,
)
from algoprob.models.numbers.series import LONGEST_PERIOD
from algoprob.models.numbers.universal import FAIR_SHARE, SYMBOLS
from algoprob.models.registry import ModelLike, knows_numbers, model_name
from algoprob.models.reviewed import Reviewed
from algoprob.models.scoring import MOST_NUMBERS_SCORED, ScoredInput, scored_input
from algoprob.sequences import Sequence, SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.forms.question import Question, read_question
from algoprob.sequences.measurements import Measurements
from algoprob.sequences.numerals import Terms
from algoprob.sequences.sequence import FEW_VALUES
from algoprob.verbs.predict_forms import answered, most_searches, searched_readings
from algoprob.verbs.predict_plot import MOST_IN_FAN
from algoprob.verbs.predict_result import LEAST_NUMBER_CHANCE, MOST_NUMBERS, Continuation, Prediction, Rival
from algoprob.verbs.predict_rivals import candidates, dissenting, explaining

# These keep a continuation to seconds. A number may have thousands of digits.
FURTHEST_AHEAD, FURTHEST_TERM = 100_000, 1000
# Continuations are weighed as wholes up to this length, after input up to that. It takes copies of the model.
FURTHEST_WEIGHED, LONGEST_WEIGHED = 256, 1024

INNER_LEVEL = 0.5  # of the darker band of a fan chart

SECONDS_RANGE = 0.001, 1e9  # wide enough for any use, and finite

NO_SURVIVOR = "No program found fits and prints more. Where none offers a symbol, all are equally likely."
NO_PROGRAM = "No program was found that does more than list the data, and has a say in the prediction."
OUTVOTED = "No program was found that goes on in this way."
NO_FORMULA = f"No formula is shown: those found carry less than {FAIR_SHARE:.0%} of the posterior."


def predict(
    sequence: SequenceLike | Question,
    ahead: int = 8,
    model: ModelLike = "universal",
    *,
    level: float = 0.9,
    period: int | None = None,
    time: float | None = None,
    loss: LossLike | None = None,
    alphabet: AlphabetLike | None = None,
    machine: MachineLike = "default",
    **searching: Unpack[SearchOptions],
) -> Prediction:
    """The probability of each next symbol, the likeliest continuation, and the best explanation.

    Parameters
    ----------
    sequence
        Anything that `read_sequence` takes. Numbers are predicted as numbers, if the model can do that.
        Where no formula or pattern fits them, they are continued by medians. Fractions, letters, weekdays,
        months and dates are answered in their own form, and a `"?"` among the terms is a gap to fill.
    ahead
        How many symbols to continue.
    model
        A name with options, or a `Predictor`, which is left as it was.
    level
        For numbers, the chance that a later value lies in its interval.
    period
        For numbers, how many values make a season, such as 12 for months; 1 for none. By default it is found.
    time
        Seconds for which to search deeper than usual. The result's `budgets` say how far that went.
    loss
        A file, a `LossMatrix`, or {action: {symbol: loss}}, to add the best next action.
    alphabet
        The symbols in order. By default they are those that occur, and a new one may come next.
    machine, **searching
        What models that search use: a `search`, or the keywords of `Search.of`.

    Examples
    --------
    >>> predict("0111", model="laplace", ahead=3).continuation
    ['1', '1', '1']
    >>> predict([1, 1, 2, 3, 5, 8], ahead=2).continuation
    [13, 21]
    >>> predict([0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0], ahead=2).intervals
    [[4.5, 4.5], [5.0, 5.0]]
    >>> predict("1/2, 2/3, 3/4", ahead=2).continuation
    ['4/5', '5/6']
    >>> predict([2, 4, "?", 16, 32]).filled[0].value
    8
    """
    require_whole("ahead", ahead, 0, FURTHEST_AHEAD)
    require_type("level", level, Real, "a number")
    if not 0 < level < 1:
        raise InputError(f"level must be above 0 and below 1, such as 0.9, not {level}")
    if period is not None:
        require_whole("period", period, 1, LONGEST_PERIOD)
    if time is not None:
        require_range("time", time, *SECONDS_RANGE)
    question, search = read_question(sequence, alphabet=alphabet), Search.of(machine, **searching)
    predicted = partial(_predicted, model=model, level=level, period=period, search=search)
    if question.form and loss is None and knows_numbers(model, search.machine):
        require_range("ahead, for numbers,", ahead, 0, FURTHEST_TERM)
        readings = searched_readings(question.form)
        each = time and time / most_searches(readings)
        solve = cache(lambda numbers, count: predicted(read_sequence(numbers), count, time=each))
        if answer := answered(question, readings, solve, ahead):
            return answer
    return predicted(question.plain(), ahead, time=time, loss=loss)


def _predicted(
    read: Sequence,
    ahead: int,
    *,
    model: ModelLike,
    level: float,
    period: int | None,
    search: Search,
    time: float | None,
    loss: LossLike | None = None,
) -> Prediction:
    start = monotonic()
    losses = None if loss is None else read_losses(loss, read.alphabet)
    data = scored_input(read, [model], search, "" if losses is None else "a loss matrix", small_sets=True)
    if data.over_numbers:
        require_range("ahead, for numbers,", ahead, 0, FURTHEST_TERM)
    elif losses is not None:  # their table lists every outcome
        read, data = replace(read, open_alphabet=False), data._replace(reading=data.reading + losses.reading)
    elif read.numbers and len(read.alphabet) > MOST_OUTPUT_SYMBOLS and knows_numbers(model, search.machine):
        raise InputError(
            f"numbers may have {MOST_NUMBERS_SCORED:,} terms, not {len(read):,}; "
            "`--model ppm` reads them as symbols"
        )

    # This predictor is our own, so it can be used up, which spares the memory of a copy.
    fresh = data.fresh(model, search.watched_by(None) if time else search, period)
    predictor, log_mass = fresh.reviewed(data.symbols, copy=False)
    if time:
        if not (isinstance(predictor, Reviewed) and predictor.budgets()):
            raise InputError(
                f"time is for the model universal on numbers or up to {MOST_OUTPUT_SYMBOLS} symbols, "
                f"not for {model_name(model)} on this input"
            )
        predictor.search_for(start + time - monotonic(), search.workers.watcher)
        # One bit says which of the two codes is used: the predictions, or the programs that were found.
        log_mass = float(np.logaddexp2(log_mass, predictor.log_mass)) - 1
    posterior = predictor.posterior() if isinstance(predictor, Mixture) else {}
    budgets = predictor.budgets() if isinstance(predictor, Reviewed) else {}

    # Programs are held against the next symbol even if no continuation is wanted.
    found, searches, wanted = candidates(predictor), predictor.searches, max(ahead, 1)
    if data.over_numbers:
        if isinstance(read, Measurements) and Decimal in map(type, read.tokens.values):
            data = data._replace(decimal=Decimal)
        answer = _for_numbers(predictor, data, wanted, float(level), is_set=SYMBOLS in posterior)
    else:
        are_numbers = read.numbers is not None and knows_numbers(model, search.machine)  # but too many
        answer = _for_symbols(predictor, read, wanted, losses, Novelty(read, are_numbers), found)
    made, spread = answer.continued, dict(answer.spread)
    best = explaining(found, made)
    data_bits = best.data_bits if best and best.data_bits else _listing_bits(data)
    count = min(len(made.symbols), ahead)
    if "intervals" in spread:
        spread["intervals"] = spread["intervals"][:ahead]
    return Prediction(
        probabilities=answer.probabilities,
        continuation=answer.written(made.symbols[:ahead]),
        chances=made.chances[:ahead],
        bits=0.0 - log_mass if math.isfinite(log_mass) else None,
        model=model_name(model),
        posterior=posterior,
        explanation=best.program(data.alphabet) if best else None,
        rivals=[
            Rival(answer.written(following), chance, own.program(data.alphabet))
            for own, following, chance in sorted(
                dissenting(found, made, -log_mass, data_bits), key=lambda one: -one.chance
            )
        ],
        note=answer.note or _note(data, found, best, searches),
        budgets=budgets,
        timed=bool(time),
        alphabet=data.alphabet,
        reading=data.reading,
        decision=answer.decision,
        shorter_than_data=best is not None and best.bits < data_bits,
        data_bits=data_bits,
        stopped=f"Stopped after {count:,} of {ahead:,}, as {made.obstacle}." if count < ahead else "",
        other=answer.other,
        separator=read.separator,
        length=len(read),
        ending=list(map(data.value if data.over_numbers else data.name, data.symbols[-MOST_IN_FAN:])),
        places=data.places,
        gaps=data.gaps,
        **spread,
    )


class _Answer(NamedTuple):
    """The parts of a prediction that symbols and numbers find in different ways."""

    probabilities: dict[str, float]
    other: str | None
    continued: Continued
    written: Callable[[list[int]], Continuation]  # symbols or numbers, in the form of the input
    note: str = ""
    decision: Decision | None = None
    spread: Mapping[str, Any] = {}  # the fields that say where later numbers will lie


def _for_symbols(
    predictor: Predictor,
    data: Sequence,
    ahead: int,
    losses: LossMatrix | None,
    novelty: Novelty,
    found: list[Explanation],
) -> _Answer:
    weights = np.asarray(predictor.conditional(), dtype=float)
    new = novelty.chance(len(data))
    chances = normalised(weights) * (1 - new)
    probabilities = dict(zip(data.alphabet, chances.tolist(), strict=True))
    if new:
        probabilities[novelty.name] = new
    other = novelty.name if data.open_alphabet and novelty.name in probabilities else None

    def written(places: list[int]) -> Continuation:
        names = [data.alphabet[place] if place < len(chances) else novelty.name for place in places]
        are_numbers = data.numbers is not None and len(chances) not in places
        # Decimal reads any number of digits, where int alone has a limit.
        return Terms(int(Decimal(name)) for name in names) if are_numbers else names

    is_weighed = found and not new and 1 < ahead <= FURTHEST_WEIGHED and len(data) <= LONGEST_WEIGHED
    before = predictor.narrowed() if is_weighed else None
    made = continued_symbols(predictor, weights, len(data), novelty, ahead)
    if before and not made.obstacle:
        made = likelier(made, before, found)
    decision = None if losses is None else losses.decide(chances)
    return _Answer(probabilities, other, made, written, "" if weights.any() else NO_SURVIVOR, decision)


def _for_numbers(predictor: Predictor, data: ScoredInput, ahead: int, level: float, is_set: bool) -> _Answer:
    """The values of a small set are all listed, however unlikely."""
    seen = set(data.symbols) if is_set else set()
    labels = {0, 1} if seen and seen <= {0, 1} else seen if len(seen) <= FEW_VALUES else set()
    shown = {
        data.name(term): chance
        for place, (term, chance) in enumerate(predictor.forecast().ranked().items())
        if place == 0 or (place < MOST_NUMBERS and chance >= LEAST_NUMBER_CHANCE) or term in labels
    }
    shown["other"] = max(1 - math.fsum(shown.values()), 0.0)
    made, spread = _continued(predictor, data, ahead, level)
    return _Answer(shown, "other", made, lambda numbers: _in_units(Terms(numbers), data), spread=spread)


def _continued(
    predictor: Predictor, data: ScoredInput, ahead: int, level: float
) -> tuple[Continued, dict[str, Any]]:
    """Later numbers, and the fields that say where they will lie."""
    if (series := series_in(predictor)) is None:
        return continued_numbers(predictor, ahead), {}
    spread: dict[str, Any] = {"level": level}
    if follows_statistics(predictor):
        terms, (intervals, inner) = medians(series, ahead, [level, INNER_LEVEL])
        spread |= {"by_medians": True, "period": series.period}
        hunch = None if data.places else hunch_of(predictor, data.symbols, inner[0])
        if hunch is not None and hunch != terms[0]:
            terms[0], spread["starts_with_likeliest"] = hunch, True
            intervals[0][:] = min(intervals[0][0], hunch), max(intervals[0][1], hunch)
        if level > INNER_LEVEL:
            spread["inner_intervals"] = {INNER_LEVEL: [_in_units(own, data) for own in inner]}
        made = continued_numbers(predictor, ahead, terms)
    else:
        series = series.copy()  # to continue uses up the predictor, and its members
        made = continued_numbers(predictor, ahead)
        intervals = intervals_around(series, made.symbols, made.chances, level)
    return made, spread | {"intervals": [_in_units(own, data) for own in intervals]}


def _in_units(numbers: list[int], data: ScoredInput) -> list[int] | list[float]:
    return list(map(data.value, numbers)) if data.places else numbers


def _listing_bits(data: ScoredInput) -> float:
    if data.over_numbers:
        return listing_bits(data.symbols)
    return len(data.symbols) * math.log2(len(data.alphabet))


def _note(data: ScoredInput, found: list[Explanation], best: Explanation | None, searches: bool) -> str:
    if best:
        return f"The program counts in steps of {data.name(1)}." if data.places else ""
    if any(own.is_followed for own in found):
        return OUTVOTED
    if not searches:
        return ""
    return NO_FORMULA if data.over_numbers else NO_PROGRAM if len(data.symbols) else ""
