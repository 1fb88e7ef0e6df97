"""A few terms, as people ask them: the answer, the formula that is shown, and its rivals."""

import random

import numpy as np
import pytest

import algoprob
from algoprob.formulas.finders.progressions import progression
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.rules import Rule


@pytest.mark.parametrize(
    ("question", "answer", "shown"),
    [
        ("53,53,40,40,27,27", 14, "a(n) = a(n-2) - 13"),
        ("36,34,30,28,24", 22, "a(n) = a(n-2) - 6"),
        ("11,47,123,214,257", 216, "a(n) = binomial(10, n) + n"),
        ("429,1014,1935,3264,5073", 7434, "a(n) = 12n^3 + 96n^2 + 213n + 108"),
        ("21,9,21,11,21,13,21", 15, ""),
        ("80,10,70,15,60", 20, ""),
        ("1,1,2,5,14,42", 132, "a(n) = catalan(n)"),
        ("2,4,6,8,11,12,14,16", 18, "is 11, where this gives 10"),
        ("Z,Z,Y,Y,X,X", "W", ""),
        ("A,B,A,C,A,D", "A", ""),
    ],
)
def test_a_puzzle_goes_on_by_a_formula_that_reads_well(question, answer, shown):
    result = algoprob.predict(question, 3)
    assert result.continuation[0] == answer and not result.by_medians
    assert shown in "\n".join(result.explanation.listing)
    assert answer not in [rival.continuation[0] for rival in result.rivals]


def test_a_cubic_that_one_term_confirms_is_not_sure():
    assert algoprob.predict("429,1014,1935,3264,5073", 1).chances[0] < 0.9


@pytest.mark.parametrize("question", ["120,118,125,122,119,121", "83,12,57,91,34"])
def test_measurements_get_no_formula(question):
    result = algoprob.predict(question, 1)
    assert result.by_medians and result.explanation is None


def test_a_progression_goes_on_as_its_polynomials_do():
    rng, machine = random.Random(0), algoprob.load_machine("learned")
    for count, length in [(1, 2), (1, 3), (1, 4), (2, 2)] * 5:
        strands = [[rng.randint(-30, 30) for _ in range(length)] for _ in range(count)]
        terms = [sum(c * (n // count) ** k for k, c in enumerate(strands[n % count])) for n in range(12)]
        given = np.array(terms[: count * length + 1], object)
        formula = progression(Puzzle.on(machine, given, None, machine.formulas), count, length)
        assert Rule(machine.grammar, formula).following(given[:0], None, 12) == terms
        given[-1] += 1
        assert progression(Puzzle.on(machine, given, None, 0), count, length) is None


def test_a_few_terms_leave_doubt_that_costs_no_bits(monkeypatch):
    terms = [7**n for n in range(1, 7)]
    doubting = algoprob.predict(terms, 1)
    monkeypatch.setattr("algoprob.models.numbers.universal.DOUBT", 0)
    sure = algoprob.predict(terms, 1)
    assert doubting.bits == sure.bits and sure.posterior["statistics"] < 1e-6
    assert doubting.posterior["statistics"] == pytest.approx(2 / 36, abs=1e-4)
    assert doubting.chances[0] < sure.chances[0]
