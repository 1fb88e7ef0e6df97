"""What every model must do, over symbols and over numbers. Each model in the registry is tested."""

import math
import pickle

import numpy as np
import pytest

from algoprob import Mixture, Search, load_machine, make_model
from algoprob.models.registry import MODELS, NUMBER_MODELS

ECHO = Search(load_machine("echo", max_length=20))
RECURRENCE = Search(load_machine("recurrence", {"formulas": 500}))

# Each input has a pattern that finders can find, breaks it, and passes several looks.
BITS = [int(n % 3 == 0) ^ (n == 20) for n in range(40)]
TRITS = [n * n % 3 if n < 25 else n % 3 for n in range(40)]
SQUARES = [n * n + 5 * (n == 9) for n in range(22)] + [-(10**400), 7, 0, 3]
LABELS = [5 + 4 * bit for bit in BITS[:26]] + [6, 5]
NEAR_ZERO = range(-40, 41)

CASES = {
    **{f"{name} on {size}": (name, size, ECHO, x) for name in MODELS for size, x in [(2, BITS), (3, TRITS)]},
    "solomonoff on formulas": ("solomonoff", 3, RECURRENCE, TRITS),
    **{f"{name} on squares": (name, "numbers", RECURRENCE, SQUARES) for name in NUMBER_MODELS},
    "universal on labels": ("universal", "numbers", RECURRENCE, LABELS),
}


@pytest.fixture(params=CASES, scope="module")
def case(request):
    """A function that makes the model, an input, and the model's scores on it in one block."""
    name, size, search, symbols = CASES[request.param]

    def make():
        return make_model(name, size, search=search)

    return make, symbols, make().observe(symbols)


def state(model):
    """All that it says about the next symbol."""
    forecast = model.forecast()
    listed = {*forecast.chances, *NEAR_ZERO} if model.over_numbers else range(model.alphabet_size)
    return {symbol: forecast.probability(symbol) for symbol in listed}


def assert_goes_on(model, symbols, whole, start):
    np.testing.assert_allclose(model.observe(symbols[start:]).logs(), whole.logs()[start:], atol=1e-7)


def test_a_stream_says_what_a_block_says_without_seeing_ahead_and_sums_to_at_most_1(case):
    make, symbols, whole = case
    model = make()
    for symbol, log_seen, total in zip(symbols, whole.logs(), whole.total, strict=True):
        forecast, chances = model.forecast(), state(model).values()
        assert min(chances) >= 0 and math.fsum(chances) <= total + 1e-9 and total <= 1 + 1e-9
        assert forecast.total == pytest.approx(total)
        assert forecast.log_probability(symbol) == pytest.approx(log_seen, abs=1e-7)
        model.update(symbol)


def test_other_endings_change_no_earlier_score(case):
    make, symbols, whole = case
    other = make().observe(symbols[:17] + symbols[:-17])
    np.testing.assert_allclose(other.logs()[:17], whole.logs()[:17], atol=1e-7)
    assert other.total[:18] == pytest.approx(whole.total[:18])


def test_copies_and_pickles_are_independent(case):
    make, symbols, whole = case
    model = make()
    model.observe(symbols[:18])
    twins = [model.copy(), pickle.loads(pickle.dumps(model))]
    model.copy().observe(symbols[::-1])
    for each in (model, *twins):
        assert_goes_on(each, symbols, whole, 18)


def test_explaining_and_continuing_leave_it_unchanged(case):
    make, symbols, whole = case
    model = make()
    model.observe(symbols[:18])
    before = state(model)
    model.explanation(), model.outlook()
    reviewed = model.reviewed().predictor
    reviewed.explanation(), reviewed.narrowed().extend(3), model.narrowed().extend(3)
    assert state(model) == pytest.approx(before)
    assert_goes_on(model, symbols, whole, 18)


def test_a_mixture_of_it_alone_is_the_same(case):
    make, symbols, whole = case
    assert_goes_on(Mixture([make()]), symbols, whole, 0)
