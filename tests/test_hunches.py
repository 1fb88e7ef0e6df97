import math
import random

import pytest

import algoprob
from algoprob.models.numbers.cues import cues_of
from algoprob.models.numbers.hunches import LENGTHS, Hunches
from algoprob.models.numbers.statistics import NumberStatistics

PRIMES = [number for number in range(2, 900) if all(number % below for below in range(2, number))]


def hunches_after(terms):
    statistics = NumberStatistics()
    statistics.observe(terms)
    return Hunches(statistics, terms), statistics.copy()


def test_a_diagonal_gives_the_next_term_of_a_triangle_with_no_formula():
    rng = random.Random(0)
    rows = [[1], [1, 1], *([1, *rng.choices(range(1, 9), k=row - 1), 3 * row + 2, 1] for row in range(1, 8))]
    *terms, following, _ = [term for row in rows for term in row]
    assert hunches_after(terms)[0].forecast().likeliest() == following


def test_a_hunch_takes_the_place_of_the_first_median():
    terms = sorted(random.Random(1).sample(PRIMES[:40], 14))
    result = algoprob.predict(terms, 3)
    assert result.explanation is None and result.by_medians and result.starts_with_likeliest
    assert result.continuation[0] == int(next(iter(result.probabilities))) in PRIMES
    assert result.intervals[0][0] <= result.continuation[0] <= result.intervals[0][1]
    assert "The first is the likeliest next term" in str(result)
    assert not algoprob.predict([term / 10 for term in terms], 3).starts_with_likeliest


def test_a_hunch_takes_no_count_below_zero():
    result = algoprob.predict([97, 80, 71, 50, 41, 30, 13, 2], 3)
    assert int(next(iter(result.probabilities))) < 0
    assert result.by_medians and min(result.continuation) >= 0 and result.intervals[0][0] >= 0


def test_a_weak_hunch_far_from_the_median_leaves_real_counts_alone():
    passengers = [112, 118, 132, 129, 121, 135, 148, 148, 136, 119, 104, 118]  # from Box and Jenkins
    assert 105 < algoprob.predict(passengers, 1).continuation[0] < 135


@pytest.mark.parametrize("seed", range(5))
def test_some_of_the_primes_go_on_with_a_prime(seed):
    terms = sorted(random.Random(seed).sample(PRIMES[:100], 25))
    assert hunches_after(terms)[0].forecast().likeliest() in PRIMES[PRIMES.index(terms[-1]) + 1 :]


def test_a_cue_names_the_rule_and_how_it_has_done():
    cues = cues_of([5, 1, 9, 2, 4, 4, 7, 8, 3, 16, 6])
    assert "stride 2, ratio, run 3" in cues[32]
    assert "stride 2, degree 0, run 0" in cues[16]


@pytest.mark.parametrize("seed", range(20))
def test_hunches_are_a_distribution_and_then_give_way_to_statistics(seed):
    rng = random.Random(seed)
    largest = rng.choice([1, 9, 10**3, 10**30])
    terms = [rng.randint(-largest * (seed % 2), largest) for _ in range(rng.choice([6, 7, 21, 80]))]
    hunches, statistics = hunches_after(terms)
    forecast = hunches.forecast()
    assert math.isclose(forecast.total, 1) and forecast.spread < 1
    assert math.isfinite(forecast.log_probability(10**40))
    assert statistics.forecast().chances.keys() <= forecast.chances.keys()
    twin = hunches.copy()
    for own in (twin, statistics):
        own.update(3)
    assert twin.forecast().ranked() == statistics.forecast().ranked()
    assert hunches.forecast().ranked() == forecast.ranked()


@pytest.mark.parametrize("count", [0, LENGTHS.start - 1, LENGTHS.stop])
def test_there_are_none_at_lengths_that_they_were_not_fitted_on(count):
    hunches, statistics = hunches_after(list(range(count)))
    assert hunches.forecast().ranked() == statistics.forecast().ranked()
