"""Continuations as wholes, the tempered shares of formulas, and what the default model reaches."""

import itertools
import math
import random

import numpy as np
import pytest

import algoprob
from algoprob.core.program import Explanation
from algoprob.models.continuing import Continued, likelier
from algoprob.models.numbers import universal
from algoprob.models.numbers.finding import TEMPERING

AHEAD = 6


class Printer(algoprob.Predictor):
    alphabet_size = 2

    def __init__(self, word):
        self.word, self.place = word, 0

    def conditional(self):
        return np.eye(2)[self.word[self.place % len(self.word)]]

    def update(self, symbol):
        self.place += 1


def greedy(chance_of):
    made = Continued()
    for _ in range(AHEAD):
        chances = [chance_of([*made.symbols, symbol]) / chance_of(made.symbols) for symbol in (0, 1)]
        made.add(chances.index(max(chances)), max(chances), chances.__getitem__)
    return made


def test_the_guess_is_the_likeliest_of_all_that_start_alike_if_a_program_prints_that():
    changed = 0
    for seed in range(60):
        rng = random.Random(seed)
        words = [rng.choices([0, 1], k=AHEAD) for _ in range(3)]
        one, weights = rng.uniform(0.3, 0.7), [rng.uniform(0.02, 0.12) for _ in words]

        def chance_of(symbols, words=words, one=one, weights=weights):
            coin = (1 - sum(weights)) * math.prod(one if symbol else 1 - one for symbol in symbols)
            return coin + sum(
                w for w, own in zip(weights, words, strict=True) if own[: len(symbols)] == symbols
            )

        coin = algoprob.Categorical(2, [1 - one, one])
        mixture = algoprob.Mixture([*map(Printer, words), coin], [*weights, 1 - sum(weights)])
        programs = [Explanation(9, None, lambda count, word=word: word[:count]) for word in words]
        steps = greedy(chance_of)
        made = likelier(steps, mixture, programs)

        kept = max([1, *(n for n in range(AHEAD + 1) if chance_of(steps.symbols[:n]) > 1 / 2)])
        start = list(steps.symbols[:kept])
        wholes = [[*start, *rest] for rest in itertools.product([0, 1], repeat=AHEAD - kept)]
        assert made.symbols == max((own for own in wholes if own in [*words, steps.symbols]), key=chance_of)
        assert made.chances[:kept] == pytest.approx(steps.chances[:kept])
        for n, symbol in itertools.product(range(AHEAD), (0, 1)):
            expected = chance_of([*made.symbols[:n], symbol]) / chance_of(made.symbols[:n])
            assert made.forecasts[n](symbol) == pytest.approx(expected)
            assert symbol != made.symbols[n] or made.chances[n] == pytest.approx(expected)
        changed += made.symbols != steps.symbols
    assert changed > 10


def test_predict_keeps_the_first_symbol_and_the_likely_part(monkeypatch):
    texts = ["".join(random.Random(seed).choices("01", k=6 + seed % 5)) for seed in range(20)]
    wholes = [algoprob.predict(text, 24, max_length=22) for text in texts]
    monkeypatch.setattr("algoprob.verbs.predict.likelier", lambda made, *_: made)
    steps = [algoprob.predict(text, 24, max_length=22) for text in texts]
    for whole, step in zip(wholes, steps, strict=True):
        kept = max(int((np.cumprod(step.chances) > 1 / 2).sum()), 1)
        assert whole.continuation[:kept] == step.continuation[:kept]
        assert whole.chances[:kept] == pytest.approx(step.chances[:kept])
        assert whole.chances[0] == pytest.approx(max(whole.probabilities.values()))
        assert math.prod(whole.chances) >= math.prod(step.chances)
    assert any(whole.continuation != step.continuation for whole, step in zip(wholes, steps, strict=True))


TERMS = [1, 2, 4, 8, 16]
SMALL = {"machine": "recurrence", "settings": {"formulas": 5000}}


def test_tempering_moves_the_shares_but_no_code_length(monkeypatch):
    tempered, scored = algoprob.predict(TERMS, **SMALL), algoprob.compare(TERMS, ["universal"], **SMALL)
    monkeypatch.setattr(universal, "TEMPERING", 1)
    plain = algoprob.predict(TERMS, **SMALL)
    assert tempered.bits == pytest.approx(plain.bits) and tempered.posterior == pytest.approx(plain.posterior)
    assert 1 / 2 < tempered.probabilities["32"] < plain.probabilities["32"]
    again = algoprob.compare(TERMS, ["universal"], **SMALL)
    assert scored.models["universal"].bits == again.models["universal"].bits


@pytest.mark.parametrize(("model", "power"), [("universal", TEMPERING), ("solomonoff", 1)])
def test_a_formulas_share_is_a_power_of_its_prior_and_for_solomonoff_just_that(model, power):
    rules = algoprob.make_model(model, "numbers", **SMALL).reviewed(TERMS).predictor.members["recurrence"]
    sums = [log_share + power * own.bits for log_share, rule in rules.living() for own in rule.explanations()]
    assert len({own.bits for own in rules.explanations()}) > 3
    assert sums == pytest.approx([sums[0]] * len(sums))


def rule_30():
    row = [1]
    while True:
        yield from row
        row = [0, 0, *row, 0, 0]
        row = [left ^ (middle | right) for left, middle, right in zip(row, row[1:], row[2:], strict=False)]


WORDS = {
    "the primes": lambda: (int(m > 1 and all(m % d for d in range(2, m))) for m in itertools.count(1)),
    "Champernowne's word": lambda: (digit for m in itertools.count(1) for digit in f"{m:b}"),
    "rule 30": rule_30,
}


@pytest.mark.parametrize("name", WORDS)
def test_a_word_with_no_short_flowchart_is_continued(name):
    word = "".join(map(str, itertools.islice(WORDS[name](), 320)))
    result = algoprob.predict(word[:256], 64)
    assert "".join(result.continuation) == word[256:] and math.prod(result.chances) > 1 / 2
    rerun = algoprob.run(result.explanation.text, result.explanation.machine, length=320, alphabet="01")
    assert "".join(rerun.output) == word
