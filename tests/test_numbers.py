"""Predicting whole numbers, and the members of `universal` that are found by looking at the data."""

import json
import math
import random

import numpy as np
import pytest
from click.testing import CliRunner

import algoprob
from algoprob.cli.main import main
from algoprob.models.channel import log_chance
from algoprob.models.numbers.statistics import NumberStatistics

THUE_MORSE = [n.bit_count() % 2 for n in range(300)]
QUICK = algoprob.Search(algoprob.load_machine("echo", max_length=26))


def register(count):
    bits = [1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 1]
    while len(bits) < count:
        bits.append(bits[-9] ^ bits[-11])
    return bits


def flipped(bits, places):
    return [bit ^ (place in places) for place, bit in enumerate(bits)]


@pytest.mark.parametrize(
    ("machine", "formula"), [("default", "fibonacci(n)"), ("recurrence", "a(n-1) + a(n-2)")]
)
def test_fibonacci_says_13_and_why(machine, formula):
    result = algoprob.predict("1,1,2,3,5,8", machine=machine)
    assert result.continuation[:2] == [13, 21]
    assert result.explanation.listing[0] == f"a(n) = {formula}"
    assert 0 < result.probabilities["other"] < result.probabilities["13"]
    assert math.isclose(sum(result.probabilities.values()), 1)


def test_command_takes_a_leading_minus_and_huge_terms():
    result = CliRunner().invoke(main, ["predict", "-1,-4,-9,-16,-25,-36", "--ahead", "1", "--json"])
    assert json.loads(result.stdout)["continuation"] == [-49]
    terms = [10**5000 + 7 * n for n in range(8)]
    assert algoprob.predict(terms[:7], 1).continuation == terms[7:]


def test_numbers_from_a_small_set_are_predicted_as_symbols_are(recurrence_formulas):
    numbers = algoprob.predict([5 + 2 * bit for bit in THUE_MORSE[:64]], 16, machine="echo", max_length=28)
    assert numbers.continuation == [5 + 2 * bit for bit in THUE_MORSE[64:80]]
    assert numbers.posterior["symbols"] > 0.99
    assert "other" not in algoprob.predict("0,1,1,0", alphabet="01", max_length=12).probabilities


def test_random_numbers_get_no_formula_and_no_confidence():
    rng = random.Random(3)
    result = algoprob.predict([rng.randrange(1000) for _ in range(25)], 1)
    assert result.explanation is None
    assert result.probabilities["other"] > 0.8
    assert result.bits > 25 * math.log2(1000)


@pytest.mark.parametrize("place", [1, 7, 12, 15])
def test_one_typo_does_not_lose_a_recurrence(place):
    terms = [2, 1]
    while len(terms) < 19:
        terms.append(terms[-1] + 2 * terms[-2] + 1)
    typed = [term + 10 * (n == place) for n, term in enumerate(terms[:16])]
    assert algoprob.predict(typed, 3).continuation == terms[16:]


@pytest.mark.parametrize("past", [[], [3, -1, 4], [0, 0, 0, 0], [1, 10, 100, 1000]])
def test_the_statistics_are_a_measure(past):
    statistics = NumberStatistics()
    for term in past:
        statistics.update(term)
    total = math.fsum(2 ** statistics.log_probability(term) for term in range(-(1 << 14), 1 << 14))
    # What is missing lies in the tail of bit lengths, which is about 1 / 15 here.
    assert 0.85 < total <= 1


def test_a_shift_register_is_found_from_where_it_could_be():
    bits = register(200)
    result = algoprob.predict("".join(map(str, bits[:100])), 100, machine="echo", max_length=20)
    assert list(map(int, result.continuation)) == bits[100:]
    losses = algoprob.make_model("universal", 2, search=QUICK).observe(bits).losses(2)
    assert losses[:22].sum() > 18
    assert losses[64:].sum() < 2


def test_noise_does_not_lose_a_program():
    heard = "".join(map(str, flipped(THUE_MORSE[:256], {3, 20, 77, 130, 131, 200, 255})))
    result = algoprob.predict(heard, 32, machine="echo", max_length=26)
    assert list(map(int, result.continuation)) == THUE_MORSE[256:288]
    *_, places, cost = result.explanation.listing
    assert places.endswith("4, 21, 78, 131, 132, 201, 256")
    assert cost == f"to say where takes {-log_chance(7, 256):.1f} bits more"
    # The program, the member's weight, and the places of the flips.
    assert result.bits < 24 + 5 + math.log2(math.comb(256, 7)) + 16


CASES = {
    "register that breaks": register(70) + random.Random(1).choices([0, 1], k=70),
    "noisy, then constant": flipped(THUE_MORSE[:66], {5, 40}) + [0] * 70,
    "found at each look, and wrong after it": flipped(register(140), {33, 65, 129}),
}


@pytest.mark.parametrize("name", CASES)
def test_found_members_neither_peek_nor_cost_more_than_three_bits(name):
    bits = CASES[name]
    whole = algoprob.make_model("universal", 2, search=QUICK).observe(bits, table=True)
    stream, rows = algoprob.make_model("universal", 2, search=QUICK), []
    for bit in bits:
        rows.append(stream.conditional())
        stream.update(bit)
    assert np.allclose(rows, whole.table, rtol=1e-9, atol=1e-15)
    assert np.allclose(whole.table.sum(axis=1), whole.total)
    behind = whole.losses(2).cumsum() - algoprob.make_model("ctw", 2).observe(bits).losses(2).cumsum()
    assert behind.max() <= 3


def test_a_smooth_sequence_follows_its_formula_and_not_the_median():
    terms = [n for n in range(45) if n % 12 not in (4, 11)]
    assert algoprob.predict(terms[:25], 10).continuation == terms[25:35]
