"""What a prediction says of its own continuation: chances, rivals, and a search against the clock."""

import itertools
import json
import math
import random
import re
from types import SimpleNamespace

import pytest

import algoprob
from algoprob import InputError
from algoprob.core.program import Explanation
from algoprob.models import reviewed
from algoprob.verbs.predict_rivals import dissenting, explaining


@pytest.mark.parametrize("model", ["kt", "ctw", "universal"])
def test_each_chance_is_the_probability_after_the_symbols_before_it(model):
    result = algoprob.predict("011011", 4, model, max_length=14)
    for count, (symbol, chance) in enumerate(zip(result.continuation, result.chances, strict=True)):
        later = algoprob.predict("011011" + "".join(result.continuation[:count]), 0, model, max_length=14)
        assert chance == pytest.approx(later.probabilities[symbol], abs=1e-6)


@pytest.mark.parametrize("terms", [[1, 4, 9, 16, 25], [5.1, 4.8, 5.3, 5.0, 5.4, 4.7, 5.2]])
def test_numbers_have_chances_too(terms):
    result = algoprob.predict(terms, 3)
    assert len(result.chances) == 3
    assert result.chances[0] == pytest.approx(result.probabilities[str(result.continuation[0])])


def test_the_text_stops_where_the_continuation_becomes_a_guess():
    result = algoprob.predict("111", 8, "laplace")  # 4/5 × 5/6 × 6/7 is above 1/2, and with 7/8 it is not
    assert result.continuation == ["1"] * 8
    assert "Continuation  111\n" in str(result) and "The rest is a guess" in str(result)
    assert "It is a guess" in str(algoprob.predict("01", 8, "laplace"))
    assert "guess" not in str(algoprob.predict("1" * 20, 8, "laplace"))


def printed_after(program, sequence, count):
    ran = algoprob.run(
        program.text, program.machine or "default", length=len(sequence) + count, alphabet="01"
    )
    assert "".join(ran.output).startswith(sequence)
    return ran.output[len(sequence) :]


def test_the_explanation_goes_on_as_the_answer_does_and_a_rival_as_it_says():
    rng, rivals = random.Random(0), 0
    for _ in range(25):
        sequence = "".join(rng.choices("01", k=rng.randrange(3, 11)))
        result = algoprob.predict(sequence, 4)
        if result.explanation:
            assert printed_after(result.explanation, sequence, 1) == result.continuation[:1]
        for rival in result.rivals:
            rivals += 1
            assert printed_after(rival.program, sequence, len(rival.continuation)) == rival.continuation
            assert rival.continuation != result.continuation[: len(rival.continuation)]
            if rival.continuation[0] != result.continuation[0]:
                assert rival.probability == pytest.approx(result.probabilities[rival.continuation[0]])
    assert rivals > 10


def test_a_rival_that_does_not_quite_fit_says_where():
    rivals = str(algoprob.predict("ACGTACGTACGTACGA")).partition("Rivals")[2]
    assert "differs from its output at 1 of its positions: 16" in rivals and "0: print" not in rivals
    assert re.search(r"to say where takes [5-9]\.\d bits more", rivals)


def test_a_formula_that_says_otherwise_is_a_rival():
    result = algoprob.predict([1, 2, 4])
    assert {7, 8} <= {own.continuation[0] for own in (result, *result.rivals)}
    assert "Rivals" in str(result) and len(str(result)) < 2000  # 2^a(n-1) soon has 19,729 digits
    assert len(json.loads(result.to_json())["rivals"]) == len(result.rivals)


@pytest.fixture
def ticking(monkeypatch):
    """A clock that moves a second each time it is read."""
    seconds = itertools.count()
    monkeypatch.setattr(reviewed, "monotonic", lambda: next(seconds))


THUE_MORSE = "".join(str(n.bit_count() % 2) for n in range(80))


@pytest.mark.parametrize("separator", ["", ","])
def test_time_finds_a_program_past_the_budget_and_is_shared_among_the_members(
    ticking, separator, monkeypatch, recurrence_formulas
):
    monkeypatch.setattr("algoprob.formulas.finders.LARGEST_TIMED_BANK", 0)
    sequence = separator.join(THUE_MORSE[:48])
    machine = {
        "family": "union",
        "members": {"echo": {"code": "0", "max_length": 19}, "relay": {"code": "1", "max_length": 9}},
    }
    usual = algoprob.predict(sequence, 32, machine=machine)
    timed = algoprob.predict(sequence, 32, machine=machine, time=70 if separator else 45)
    assert "".join(map(str, timed.continuation)) == THUE_MORSE[48:]
    assert timed.explanation.text.startswith("echo") and timed.bits < usual.bits - 3
    for name in ("echo", "relay"):
        assert timed.budgets[name]["max_length"] > usual.budgets[name]["max_length"]
    assert "Searched" in str(timed) and "Searched" not in str(usual)


def test_time_keeps_to_a_named_length_and_costs_at_most_a_bit(ticking, monkeypatch):
    monkeypatch.setattr("algoprob.formulas.finders.LARGEST_TIMED_BANK", 0)
    usual, timed = (algoprob.predict("0101", max_length=18, time=time) for time in (None, 1000))
    assert {timed.budgets[name]["max_length"] for name in ("echo", "relay", "tape")} == {18}
    assert timed.bits <= usual.bits + 1


@pytest.mark.parametrize("options", [{"time": 0}, {"time": math.nan}, {"time": 1, "model": "ctw"}])
def test_time_is_refused_where_it_means_nothing(options):
    with pytest.raises(InputError, match="time"):
        algoprob.predict("0101", **options)


def test_a_formula_that_does_not_lead_is_still_a_rival():
    followed = Explanation(10, None, lambda count: [7] * count)
    unlikely, listing = (followed._replace(bits=bits, is_followed=False) for bits in (55, 61))
    answer = SimpleNamespace(symbols=[300], chances=[0.1], forecasts=[{7: 0.01}.get])
    assert [own.chance for own in dissenting([unlikely], answer, 52, data_bits=60)] == [0.01]
    assert not list(dissenting([listing], answer, 52, data_bits=60))
    assert explaining([unlikely], SimpleNamespace(symbols=[7], chances=[0.1])) is None


def test_rival_formulas_fit_and_have_the_chance_of_their_next_term():
    result = algoprob.predict([3, 5, 7])
    others = [rival for rival in result.rivals if rival.continuation[0] != 9]
    assert len(others) > 1
    for rival in others:
        assert rival.program.sympy()[:4] == [3, 5, 7, rival.continuation[0]]
        assert rival.probability == pytest.approx(result.probabilities[str(rival.continuation[0])])
        assert rival.program.listing[0] in str(result)
