"""Whole numbers as numbers in every verb, and the predictors that take them."""

import math
import random

import numpy as np
import pytest

import algoprob
from algoprob import Forecast, InputError, Mixture, NumberPredictor, make_model
from algoprob.formulas.rules import Rule
from algoprob.models.numbers.rules import ExactRule

FIBONACCI = [1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144]
RISING = [1, 2, 3, 7, 8]


class Counts(NumberPredictor):
    last = 0

    def forecast(self):
        return Forecast({self.last + 1: 0.75}, spread=0.25)

    def update(self, number):
        self.last = number


def literal_bits(number):
    """Elias's delta code of the place in 0, 1, -1, 2, …"""
    size = (2 * number if number > 0 else 1 - 2 * number).bit_length()
    return size + 2 * size.bit_length() - 2


def counts_bits(terms):
    return [
        -math.log2(0.75 + 2.0 ** -(2 + literal_bits(term))) if term == last + 1 else 2 + literal_bits(term)
        for last, term in zip([0, *terms], terms, strict=False)
    ]


def test_a_mixture_adds_masses_too_small_for_a_float():
    terms = [1, 2, 10**500, 10**500 + 1, -4]
    own, literal = sum(counts_bits(terms)), sum(map(literal_bits, terms))
    mixture = Mixture([Counts(), make_model("literal", "numbers")], [0.25, 0.75])
    assert mixture.code_length(terms) == pytest.approx(own - math.log2(0.25 + 0.75 * 2.0 ** (own - literal)))


def test_compare_adapts_its_models_and_never_looks_ahead():
    result = algoprob.compare(FIBONACCI, history=True)
    assert list(result.models) == ["universal", "statistics", "literal"]
    assert str(result).splitlines()[0].endswith("12 whole numbers, over all the whole numbers")
    assert result.models["literal"].bits == sum(map(literal_bits, FIBONACCI))
    bits = result.history.bits["universal"]
    assert bits[-1] - bits[-4] < 0.5 and bits[-1] < result.models["statistics"].bits
    other_end = algoprob.compare([*FIBONACCI[:8], 0, 40], "universal", history=True)
    assert other_end.history.bits["universal"][:9] == pytest.approx(bits[:9])


def test_universal_is_never_more_than_seven_bits_behind_statistics():
    # Each stretch tempts the finders with a formula, which the next one breaks.
    terms = [start + step * n for start, step in [(3, 7), (900, -31), (-50, 11)] for n in range(8)]
    search = algoprob.Search(algoprob.load_machine("recurrence", {"formulas": 500}))
    losses = [
        make_model(name, "numbers", search=search).observe(terms).losses()
        for name in ("universal", "statistics")
    ]
    assert (losses[0] - losses[1]).cumsum().max() <= 7


@pytest.mark.parametrize(
    "call",
    [
        lambda: algoprob.compare(RISING, "universal,kt", max_length=10),
        lambda: algoprob.compare(RISING, "universal", probabilities=[0.5] * 5, max_length=10),
        lambda: algoprob.decide(RISING, {"stay": [1] * 5}, max_length=10),
        lambda: algoprob.decide(RISING, model="kt", delay=1),
        lambda: algoprob.bet(RISING, [5] * 5, max_length=10),
        lambda: algoprob.deficiency(RISING, "uniform", max_length=10),
    ],
)
def test_what_only_suits_symbols_keeps_them(call):
    assert "5 whole numbers, taken as symbols, over {1, 2, 3, 7, 8}" in str(call())


def test_a_small_set_or_an_alphabet_is_symbols_unless_the_model_knows_only_numbers():
    assert algoprob.compare([4, 9, 4, 9], "universal", max_length=10).alphabet == ("4", "9")
    assert len(algoprob.compare(RISING, "universal", alphabet=range(9), max_length=10).alphabet) == 9
    assert algoprob.compare([4, 9, 4, 9], Counts).models["Counts"].bits == sum(counts_bits([4, 9, 4, 9]))


def test_decide_and_bet_guess_the_likeliest_number():
    decisions = algoprob.decide(RISING, model=Counts)
    assert (decisions.losses.tolist(), decisions.next.action) == ([0, 0, 0, 1, 0], "9")
    assert (decisions.best_fixed_loss, list(decisions.taken)) == (4, ["1", "2", "3", "4", "8"])
    assert algoprob.decide(RISING, model=Counts, positions=[4]).loss == 1
    bets = algoprob.bet(RISING, 3, Counts)
    assert (bets.profit, bets.next) == (4 * 2 - 1, "bet on 9")
    assert bets.doublings == pytest.approx(5 * math.log2(3) - sum(counts_bits(RISING)))
    assert algoprob.bet(RISING, 1.2, Counts).taken == {"pass": 5}


def test_deficiency_tells_a_formula_from_noise():
    exact = algoprob.deficiency(RISING, "literal", Counts)
    assert exact.kind == "exact"
    assert exact.bits == pytest.approx(sum(map(literal_bits, RISING)) - sum(counts_bits(RISING)))
    formula = algoprob.deficiency(FIBONACCI)
    assert (formula.source, formula.kind) == ("series", "lower bound") and formula.p_value < 1e-3
    assert algoprob.deficiency(random.Random(0).sample(range(1000), 12)).p_value > 0.1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: algoprob.bet(RISING), "give --odds.*--alphabet"),
        (lambda: algoprob.compare(RISING, "statistics,kt"), "kt knows only symbols"),
        (lambda: algoprob.predict("abc", model=Counts), "the input is symbols"),
        (lambda: algoprob.decide(RISING, model=Counts, delay=1), "a delay is for symbols"),
        (lambda: algoprob.compare(source="literal"), "a source draws symbols"),
        (lambda: make_model("kt", "numbers"), "predicts symbols, not whole numbers"),
        (lambda: make_model(Counts, 2), "predicts whole numbers, not symbols"),
        (lambda: make_model("solomonoff", "numbers"), "machine recurrence"),
        (lambda: Mixture([Counts(), algoprob.KT(2)]), "same alphabet"),
        (lambda: Mixture([Counts()]).distribution(), "forecast"),
        (lambda: Counts().observe([1.5]), "whole numbers"),
        (lambda: Forecast({1: 0.75}, spread=0.5), "at most 1"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("labels", [["1.5", "2.25", "1.5"], ["3.5 kg", "4.5 kg", "5.5 kg"]])
def test_classify_advises_only_options_that_it_has(labels):
    with pytest.raises(InputError, match="--alphabet") as refusal:
        algoprob.classify({"x": "aba", "y": labels}, "y")
    assert "--bins" not in str(refusal.value)
    assert algoprob.classify({"x": "aba", "y": labels}, "y", alphabet=sorted(set(labels))).labelled == 3


def test_a_continuation_that_ends_in_other_says_how_to_close_the_alphabet():
    days = "mon tue wed thu fri sat sun"
    assert "--alphabet" in str(algoprob.predict(f"{days} mon tue", model="ppm"))
    closed = algoprob.predict(f"{days} mon tue", 2, "ppm", alphabet=days)
    assert closed.continuation == ["wed", "thu"] and "--alphabet" not in str(closed)


QUICK = algoprob.Search(algoprob.load_machine("recurrence", {"formulas": 500}))


def test_a_narrowed_mixture_reads_on_after_it_has_dropped_statistics():
    powers = [3**n + 2**n for n in range(40)]
    whole, narrowed = (make_model("universal", "numbers", search=QUICK) for _ in range(2))
    narrowed = narrowed.narrowed()
    assert narrowed.code_length(powers) == pytest.approx(whole.code_length(powers), abs=0.1)
    assert narrowed.posterior()["statistics"] == 0


def test_a_set_of_symbols_explains_nothing_after_a_new_number():
    model = make_model("universal", "numbers", max_length=16).reviewed([300, 7, 7] * 12).predictor
    assert model.explanation().data_bits == 36  # a bit for each symbol
    model.update(99)
    assert model.explanation() is None or model.explanation().data_bits is None


@pytest.mark.parametrize(
    ("formula", "term"),
    [
        (("divisors", ("number", 1)), lambda n: sum((n + 1) % d == 0 for d in range(1, n + 2))),
        (("sum", 1, ("n",)), lambda n: n * (n + 1) // 2),
    ],
)
def test_a_formula_that_reads_no_term_is_not_rerun_at_every_term(formula, term, monkeypatch):
    calls, apply = [], Rule.apply
    monkeypatch.setattr(Rule, "apply", lambda *arguments: calls.append(None) or apply(*arguments))
    model = ExactRule(Rule(QUICK.machine.grammar, formula, skip=40), np.zeros(0, object))
    terms = [7] * 40 + [term(n) for n in range(40, 1000)]
    assert model.code_length(terms) == 40 * literal_bits(7)
    assert len(calls) < 100


@pytest.mark.parametrize(
    ("made", "cause"),
    [({5: 0.9}, "must be a Forecast"), (algoprob.Forecast({}, 1, lambda _: 1.0), "above 1")],
)
def test_a_forecast_that_is_no_distribution_is_refused(made, cause):
    class Faulty(algoprob.NumberPredictor):
        def forecast(self):
            return made

        def update(self, symbol):
            pass

    with pytest.raises(algoprob.InputError, match=cause):
        Faulty().code_length([1, 4])
