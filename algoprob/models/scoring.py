"""Whether a verb scores its input as symbols or as whole numbers.

The two code lengths cannot be compared. One for symbols is given the alphabet, and so every value that
occurs, for nothing. One for numbers pays for each value. So all the models of one result take the same kind.

Measurements are always numbers: whole numbers of their last digit.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from algoprob.core.arrays import Symbols
from algoprob.core.errors import InputError
from algoprob.core.options import spelled
from algoprob.core.predictor import Predictor
from algoprob.families.machine import MOST_OUTPUT_SYMBOLS
from algoprob.families.search import Search
from algoprob.formulas.fits import MOST_TERMS
from algoprob.models.forecasts import fresh_model
from algoprob.models.numbers.long import LongNumbers
from algoprob.models.registry import (
    ALL_NUMBERS,
    ModelLike,
    knows_numbers,
    knows_symbols,
    model_name,
    number_options,
)
from algoprob.sequences import Sequence
from algoprob.sequences.measurements import Measurements, written

MOST_NUMBERS_SCORED = 1_000_000  # `series` takes a minute or two for so many

_UNIVERSAL = re.compile(r"(?i)^\s*universal")


class ScoredInput(NamedTuple):
    """A sequence in the form that the models take."""

    symbols: Symbols  # places in the alphabet, or the numbers themselves
    alphabet: tuple[str, ...]  # empty for the whole numbers
    reading: str
    places: int = 0  # the numbers count steps of 10^-places
    gaps: tuple[int, ...] = ()  # for each missing value, the number of values before it
    decimal: Callable[[str], Any] = float  # the type of a value that has places

    @property
    def over_numbers(self) -> bool:
        return not self.alphabet

    def fresh(self, model: ModelLike, search: Search, period: int | None = None) -> Predictor:
        """A model that keeps time is told where values are missing, and any `period`."""
        is_long = self.over_numbers and len(self.symbols) > MOST_TERMS  # the finders of formulas stop there
        if is_long and isinstance(model, str) and _UNIVERSAL.match(model):
            return LongNumbers(self.fresh(_UNIVERSAL.sub("series", model), search, period), search)
        known = number_options(model) if self.over_numbers else ()
        if period is not None and "period" not in known:
            raise InputError("a period is for numbers, with the model series or universal")
        for name, value in {"period": period, "gaps": self.gaps}.items():
            if value and name in known:
                model = f"{model}:{name}={spelled(value).replace(',', '+')}"
        predictor = fresh_model(model, ALL_NUMBERS if self.over_numbers else len(self.alphabet), search)
        predictor.reserve(len(self.symbols))
        return predictor

    def name(self, symbol: int) -> str:
        """How a symbol or a number is written, in the data's units."""
        return self.alphabet[symbol] if self.alphabet else written(symbol, self.places)

    def value(self, number: int) -> float:
        """A number in the data's units. Whole numbers stay exact."""
        return self.decimal(self.name(number)) if self.places else number


def scored_input(
    data: Sequence, models: Iterable[ModelLike], search: Search, symbolic: str = "", small_sets: bool = False
) -> ScoredInput:
    """Whole numbers are numbers if every model knows those, unless they are from a small set.

    `symbolic` names an argument that was given, and only has a meaning for symbols. With `small_sets`,
    those are numbers too. A model that knows only numbers gets them, or a refusal.
    """
    models = list(models)
    insisting = [model for model in models if not knows_symbols(model)]
    # A long list of whole numbers is often tokens or bytes, and stays symbols if it can.
    is_measured = isinstance(data, Measurements) or (small_sets and len(data.alphabet) > MOST_OUTPUT_SYMBOLS)
    may_be_long = (insisting or is_measured) and not any(map(_only_formulas, models))
    obstacle = _obstacle(data, models, search, symbolic, MOST_NUMBERS_SCORED if may_be_long else MOST_TERMS)
    if insisting and obstacle:
        raise InputError(f"the model {model_name(insisting[0])} predicts only whole numbers, but {obstacle}")
    if isinstance(data, Measurements):
        if obstacle:
            raise InputError(f"{obstacle}; and as a symbol, {data.objection}")
        return ScoredInput(np.array(data.steps, object), (), data.reading, data.places, data.gaps)
    if not obstacle and (insisting or small_sets or not data.from_small_set):
        return ScoredInput(np.array(data.numbers, object), (), data.reading)
    is_surprising = data.numbers is not None and not data.from_small_set
    return ScoredInput(
        data.symbols, data.alphabet, data.reading + (", taken as symbols" if is_surprising else "")
    )


def _only_formulas(model: ModelLike) -> bool:
    return model_name(model).strip().lower() == "solomonoff"


def _obstacle(data: Sequence, models: list[ModelLike], search: Search, symbolic: str, most: int) -> str:
    """Why the input cannot be scored as numbers; empty if it can."""
    if data.numbers is None and not isinstance(data, Measurements):
        return "the input is symbols: write whole numbers with commas between them, and give no alphabet"
    if symbolic:
        return f"{symbolic} is for symbols"
    if len(data) > most:
        return f"numbers may have {most:,} terms, not {len(data):,}"
    for model in models:
        if not knows_numbers(model, search.machine):
            return f"{model_name(model)} knows only symbols, and the two kinds of code length do not compare"
    return ""
