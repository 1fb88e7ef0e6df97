"""Numbers that recur are offered to the models of symbols, and a new number can always come."""

import math
import random

import numpy as np
import pytest

import algoprob
from algoprob.core.finder import Look
from algoprob.models import scoring
from algoprob.models.numbers.small_set import SmallSetFinder
from algoprob.models.ppm import PPM

QUICK = algoprob.Search(algoprob.load_machine("recurrence", {"formulas": 500}))


def chain(size, length):
    """Nine times in ten, a label is followed by its own successor. Returns the terms and the last one's."""
    rng = random.Random(size)
    labels = rng.sample(range(3 * size), size)
    successor, terms = dict(zip(labels, labels[1:] + labels[:1], strict=True)), labels[:1]
    while len(terms) < length:
        terms.append(successor[terms[-1]] if rng.random() < 0.9 else rng.choice(labels))
    return terms, successor[terms[-1]]


@pytest.mark.parametrize(
    ("size", "length", "most_bits"), [(17, 2000, 1.1), (300, 3000, 3), (5000, 30_000, 4.5)]
)
def test_labels_are_predicted_however_many_there_are(size, length, most_bits):
    terms, following = chain(size, length)
    result = algoprob.predict(terms, 1, search=QUICK)
    assert result.continuation == [following]
    assert result.bits < most_bits * length
    assert len(result.probabilities) <= 6


@pytest.mark.parametrize("most_terms", [20_000, 10])
def test_labels_are_scored_term_by_term(most_terms, monkeypatch):
    monkeypatch.setattr(scoring, "MOST_TERMS", most_terms)
    halves = [term + 0.5 for term in chain(24, 200)[0]]
    models = algoprob.compare(halves, "universal,statistics", search=QUICK).models
    assert models["universal"].bits < 0.6 * models["statistics"].bits


@pytest.mark.parametrize("terms", [[1, 2, 1, 4] * 50, [0, 1, 1] * 60, [3, 5] * 10_001])
def test_an_unseen_number_keeps_a_real_chance(terms):
    assert 1e-5 < algoprob.predict(terms, 1, max_length=12).probabilities["other"] < 0.01


def test_a_long_continuation_pays_for_new_numbers_at_every_term():
    chances = algoprob.predict([3, 5] * 10_001, 600, max_length=12).chances
    assert all(4e-5 < 1 - chance < 6e-5 for chance in chances)


def test_a_set_is_a_measure_that_outlives_new_numbers():
    terms = chain(20, 100)[0]
    stepped = SmallSetFinder(PPM).look(Look(np.array(terms, object))).predictor
    in_one_go, later, logs = stepped.copy(), [terms[0], 1000, -3, *terms[:5], 10**400, terms[1]], []
    for term in later:
        # What is missing lies in the tail of the literals.
        assert 0.99 < math.fsum(map(stepped.forecast().probability, range(-500, 500))) <= 1
        logs.append(stepped.forecast().log_probability(term))
        stepped.update(term)
    assert np.isfinite(logs).all()
    assert in_one_go.observe(later).logs() == pytest.approx(logs)


def test_measurements_on_an_uneven_scale_keep_their_medians():
    fahrenheit = 60 + 20 * np.sin(np.arange(1500) / 20) + np.random.default_rng(0).normal(0, 2, 1500)
    result = algoprob.predict(((fahrenheit.round() - 32) / 1.8).round(2), 2, search=QUICK)
    assert result.posterior["symbols"] > 0.99 and result.by_medians
