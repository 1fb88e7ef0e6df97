"""What comes next, and which program explains it."""

import math
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple, Unpack

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError, require_range, require_whole
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Predictor, likeliest, normalised
from algoprob.core.program import Program
from algoprob.families.definitions import MachineLike
from algoprob.families.machine import MOST_OUTPUT_SYMBOLS, Machine
from algoprob.families.search import Search, SearchOptions
from algoprob.formulas.fits import MOST_TERMS
from algoprob.formulas.rules import literal_code
from algoprob.models.discovering import DiscoveringMixture
from algoprob.models.forecasts import fresh_model
from algoprob.models.loss_files import LossLike, read_losses
from algoprob.models.losses import Decision, LossMatrix
from algoprob.models.novelty import Novelty
from algoprob.models.numbers.hypotheses import Symbolic
from algoprob.models.numbers.mixing import FAIR_SHARE, NumberMixture, best_formula, hypotheses, programs
from algoprob.models.registry import ModelLike, make_model, model_name
from algoprob.models.universal import recurrence_machine
from algoprob.sequences import Sequence, SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.numerals import Terms, name_of

FURTHEST_AHEAD = 100_000
FURTHEST_TERM = 1000
MOST_SHOWN, LEAST_SHOWN = 5, 1e-3
FORMULA_BONUS = 8  # bits by which a program for symbols must beat a formula, which is easier to read
NO_PROGRAM = "No program was found that does more than list the data."
NO_FORMULA = f"No formula is shown: those found carry less than {FAIR_SHARE:.0%} of the posterior."


@dataclass(frozen=True)
class Prediction:
    """What the model gives within its budgets. As values of Solomonoff's M, the numbers are estimates."""

    probabilities: dict[str, float]  # of each symbol, or of the likeliest numbers, and of any `other`
    continuation: list[str] | list[int]  # greedy: each is the likeliest after those before it
    bits: float | None  # a true code length, given the alphabet; None if the model rules the sequence out
    model: str
    posterior: dict[str, float]  # of a mixture's members
    explanation: Program | None  # the best program found, however long
    note: str  # what a missing explanation or code length means
    alphabet: tuple[str, ...] = field(repr=False)  # empty for the whole numbers
    reading: str = field(repr=False)
    decision: Decision | None = None  # if losses were given
    shorter_than_data: bool = False  # whether the explanation, with any corrections, takes under `data_bits`
    data_bits: float = field(default=0.0, repr=False)  # of the data, each symbol or number written out
    stopped: str = ""  # why the continuation ends early
    other: str | None = field(default=None, repr=False)  # the key that stands for all that have none


class _Explained(NamedTuple):
    program: Program | None
    bits: float  # with the corrections where the data differ from its output
    data_bits: float


def predict(
    sequence: SequenceLike,
    ahead: int = 8,
    model: ModelLike = "universal",
    *,
    loss: LossLike | None = None,
    alphabet: AlphabetLike | None = None,
    machine: MachineLike = "default",
    **searching: Unpack[SearchOptions],
) -> Prediction:
    """The probability of each next symbol, the likeliest `ahead` symbols, and the best explanation."""
    require_whole("ahead", ahead, 0, FURTHEST_AHEAD)
    data = read_sequence(sequence, alphabet=alphabet)
    losses = None if loss is None else read_losses(loss, data.alphabet)
    search = Search.of(machine, **searching)
    if losses is not None:  # their table lists every outcome
        data = replace(data, open_alphabet=False, reading=data.reading + losses.reading)
    elif _wants_numbers(data, model, search.machine):
        return _predict_numbers(data, ahead, model_name(model), search)
    return _predict_symbols(data, ahead, model, search, losses)


def _predict_symbols(
    data: Sequence, ahead: int, model: ModelLike, search: Search, losses: LossMatrix | None
) -> Prediction:
    predictor, novelty = fresh_model(model, len(data.alphabet), search), Novelty(data)
    bits = predictor.code_length(data.symbols)
    predictor.conclude()
    weights = np.asarray(predictor.conditional(), dtype=float)
    new = novelty.chance(len(data))
    chances = normalised(weights) * (1 - new)
    probabilities = dict(zip(data.alphabet, chances.tolist(), strict=True))
    if new:
        probabilities[novelty.name] = new
    posterior = predictor.posterior() if isinstance(predictor, Mixture) else {}
    explained = _explained(predictor, data)

    note = ""
    if not weights.any():
        note = "No program found fits and prints more. Where none offers a symbol, all are equally likely."
    elif len(data) and explained.program is None and isinstance(predictor, DiscoveringMixture):
        note = NO_PROGRAM

    symbols, obstacle = _continued(predictor, weights, data, novelty, ahead)
    return Prediction(
        probabilities,
        symbols
        if data.numbers is None or novelty.name in symbols
        else Terms(int(Decimal(name)) for name in symbols),
        bits if math.isfinite(bits) else None,
        model_name(model),
        posterior,
        explained.program,
        note,
        data.alphabet,
        data.reading,
        None if losses is None else losses.decide(chances),
        explained.bits < explained.data_bits,
        explained.data_bits,
        _stopped(len(symbols), ahead, obstacle),
        novelty.name if data.open_alphabet and novelty.name in probabilities else None,
    )


def _continued(
    predictor: Predictor, weights: Floats, data: Sequence, novelty: Novelty, ahead: int
) -> tuple[list[str], str]:
    """Up to `ahead` symbols, and what stopped them. `weights` are those of the first."""
    symbols: list[str] = []
    predictor.narrow()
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
            return [*symbols, novelty.name], "a new symbol is likeliest, and the model cannot follow it"
        symbols.append(data.alphabet[place])
        if len(symbols) < ahead:
            predictor.update(place)
    return symbols, ""


def _stopped(count: int, ahead: int, obstacle: str) -> str:
    return f"Stopped after {count:,} of {ahead:,}, as {obstacle}." if count < ahead else ""


def _explained(predictor: Predictor, data: Sequence) -> _Explained:
    data_bits = len(data) * math.log2(len(data.alphabet))
    if best := predictor.explanation():
        return _Explained(best.program(data.alphabet), best.bits, data_bits)
    return _Explained(None, math.inf, data_bits)


def _wants_numbers(data: Sequence, model: ModelLike, machine: Machine) -> bool:
    name = model_name(model).strip().lower() if isinstance(model, str) else None
    on_formulas = name == "universal" or (name == "solomonoff" and machine.for_numbers() is not None)
    if data.numbers is None or not on_formulas:
        return False
    if len(data) > MOST_TERMS and len(data.alphabet) > MOST_OUTPUT_SYMBOLS:
        raise InputError(
            f"numbers may have {MOST_TERMS:,} terms, not {len(data):,}; `--model ppm` reads them as symbols"
        )
    return len(data) <= MOST_TERMS


def _predict_numbers(data: Sequence, ahead: int, model: str, search: Search) -> Prediction:
    require_range("ahead, for numbers,", ahead, 0, FURTHEST_TERM)
    terms, machine = np.array(data.numbers, object), recurrence_machine(search.machine)
    symbolic, pattern = None, None
    if model.strip().lower() == "solomonoff":
        mixture = NumberMixture([*programs(terms, machine)])
    else:
        if data.from_small_set:
            predictor = make_model(model, len(data.alphabet), search=search)
            predictor.narrow()  # saves walking the tree twice, and any part of M is as true a code
            symbolic = Symbolic(
                sorted({*terms, *([0, 1] if {*terms} <= {0, 1} else [])}),
                predictor,
                predictor.code_length(data.symbols),
            )
            predictor.conclude()
            pattern = _explained(predictor, data)
        mixture = NumberMixture(hypotheses(terms, machine, symbolic))
    bits, posterior = -mixture.log_mass, mixture.posterior()
    program, length = best_formula(mixture, terms) or (None, math.inf)
    explained = _Explained(program, length, float(sum(len(literal_code(term, None)) for term in terms)))
    if pattern and pattern.bits < explained.bits - FORMULA_BONUS:
        explained = pattern

    first = step = mixture.step()
    continuation = Terms()
    while len(continuation) < ahead and not step.obstacle:
        continuation.append(next(iter(step.chances)))
        if len(continuation) < ahead:
            step = mixture.step()
    shown = {
        term: chance
        for place, (term, chance) in enumerate(first.chances.items())
        if place == 0
        or (place < MOST_SHOWN and chance >= LEAST_SHOWN)
        or (symbolic and term in symbolic.values)
    }
    return Prediction(
        {name_of(term): chance for term, chance in shown.items()}
        | {"other": max(1 - math.fsum(shown.values()), 0.0)},
        continuation,
        bits,
        model,
        posterior,
        explained.program,
        "" if explained.program else NO_FORMULA,
        (),
        data.reading,
        shorter_than_data=explained.bits < explained.data_bits,
        data_bits=explained.data_bits,
        stopped=_stopped(len(continuation), ahead, step.obstacle),
        other="other",
    )
