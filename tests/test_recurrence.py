"""The recurrence machine and its finders."""

import math
import random
from fractions import Fraction

import naive_formulas as naive
import numpy as np
import pytest

import algoprob
from algoprob.formulas.decoding import output_of
from algoprob.formulas.encoding import program_of
from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.finders import proposals
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.finders.series import products
from algoprob.formulas.fits import fits
from algoprob.formulas.operators import OPERATORS
from algoprob.formulas.rules import Rule

GRAMMAR = algoprob.load_machine("recurrence").grammar


def test_the_operators_code_is_complete():
    assert sum(Fraction(1, 2 ** len(word)) for word in GRAMMAR.codewords.values()) == 1


def test_the_naive_evaluator_knows_every_operator():
    assert {name: OPERATORS[name].arity for name in GRAMMAR.codewords} == naive.RECURRENCE


@pytest.mark.parametrize("seed", range(8))
def test_values_are_the_naive_evaluators(seed):
    rng = random.Random(seed)
    for _ in range(150):
        formula, padded, start = naive.random_formula(rng, 3), rng.random() < 0.5, rng.randrange(7)
        terms = [rng.randint(-3, 6) for _ in range(7)]
        values, prints = Rule(GRAMMAR, formula, padded).apply(np.array(terms, object), start, 7, None)
        for n in range(start, 7):
            try:
                expected = naive.value(formula, n, terms, padded)
            except naive.NoValue:
                expected = None
            assert (values[n - start] if prints[n - start] else None) == expected, (formula, n)


@pytest.mark.parametrize("modulus", [None, 2, 5])
def test_random_bits_run_and_encode_back(modulus):
    rng, finished = random.Random(modulus), 0
    for _ in range(200):
        bits = format(rng.getrandbits(120), "0120b")
        rule, terms, _ = output_of(GRAMMAR, bits, 6, modulus)
        if rule is not None:
            program = program_of(rule, terms, modulus)
            assert bits.startswith(program.code)
            options = {"length": max(len(terms), 1), "alphabet_size": modulus}
            rerun = algoprob.run(program.text, "recurrence", **options)
            assert list(map(int, rerun.output)) == terms.tolist()
            finished += len(terms) == 6
    assert finished > 50


@pytest.mark.parametrize(
    ("terms", "modulus"), [([1, 1, 2, 3, 5, 8, 13], None), ([0, 1, 1, 2, 0, 2, 2, 1, 0], 3)]
)
def test_fits_are_distinct_programs_at_their_real_length(terms, modulus):
    terms = np.array(terms, object)
    found = fits(proposals(Puzzle(terms, modulus, GRAMMAR, 5000)), terms, modulus, GRAMMAR)
    codes = sorted(program_of(fit.rule, terms, modulus).code for fit in found)
    assert len(codes) > 10
    assert sorted(map(len, codes)) == [fit.length for fit in found]
    assert not any(longer.startswith(shorter) for shorter, longer in zip(codes, codes[1:], strict=False))
    assert all(output_of(GRAMMAR, code, len(terms), modulus)[1].tolist() == terms.tolist() for code in codes)


def change(count, coins):
    ways = [1] + [0] * (count - 1)
    for coin in coins:
        for total in range(coin, count):
            ways[total] += ways[total - coin]
    return ways


def iterated(step, *start):
    terms = list(start)
    while len(terms) < 34:
        terms.append(step(len(terms), terms))
    return terms


SEQUENCES = {
    "polynomial": [3 * n**5 - 11 * n**2 + 7 for n in range(34)],
    "linear": iterated(lambda n, a: 5 * a[-1] - 7 * a[-3] + 2 * a[-4] + 9, 4, -1, 6, 2),
    "polynomial coefficients": [math.comb(2 * n, n) // (n + 1) for n in range(34)],
    "huge": [math.factorial(3 * n) for n in range(34)],
    "congruential": iterated(lambda n, a: (1103 * a[-1] + 12345) % 65536, 42),
    "long period": ([31, 4, 15, 9, 26, 53, 5, 89, 79, 3, 23, 84, 6, 2, 64, 33, 8] * 2),
    "interleaved": [3**n if n % 2 else 100 - n * n for n in range(34)],
    "generating function": change(34, (1, 3, 7, 10)),
    "repeated coins": change(34, (1, 3, 3, 5, 8, 10)),
    "floor": [(7 * n * n + 3 * n) // 23 for n in range(34)],
    "enumerated": [n + math.isqrt(2 * n) for n in range(34)],
    "over divisors": [sum(d * d for d in range(1, n + 1) if n % d == 0) for n in range(1, 35)],
    "bounded search": [n for n in range(2, 140) if all(n % d for d in range(2, n))],
    "triangle": [math.comb(row, k) * 7**k * 3 ** (row - k) for row in range(8) for k in range(row + 1)][:34],
    "digits": [int(format(n, "b"), 3) for n in range(34)],
    "self-referring": iterated(lambda n, a: n - a[a[-1]], 0),
}


@pytest.mark.parametrize(("machine", "formulas"), [("default", "learned"), ("recurrence", "recurrence")])
@pytest.mark.parametrize("name", SEQUENCES)
def test_finders_continue(name, machine, formulas):
    terms = SEQUENCES[name]
    result = algoprob.predict(terms[:24], 10, machine=machine)
    assert (result.continuation, result.explanation.machine) == (terms[24:], formulas)
    assert algoprob.run(result.explanation.code, formulas, length=34).output == terms


def test_both_forms_of_a_product_print_it():
    ways = change(40, (2, 3, 3, 11))
    terms = np.array([0, 0] + [-4 * (ways[n] - ways[n - 7] * (n >= 7)) for n in range(40)], object)
    found = list(products(Puzzle(terms[:30], None, GRAMMAR, 0)))
    assert [evaluate(formula, terms, 0, 42)[0].tolist() for formula in found] == [terms.tolist()] * 2


@pytest.mark.parametrize(
    "program",
    [
        "^ back:1 back:1 bare skip:0 term:9",
        "div n - n n bare skip:0",
        "product ^ 9 ^ 9 n bare skip:0",
        "at n bare skip:0",
    ],
)
def test_what_has_no_value_is_read_as_a_literal(program):
    assert algoprob.run(program, "recurrence").status == "needs_more_program"


@pytest.mark.parametrize(
    "program", ["+ n", "n n", "back:0", "n bare skip:-1", "n bare skip:0 term:x", "n term:1"]
)
def test_bad_or_unfinished_programs(program):
    if program == "+ n":
        assert algoprob.run(program, "recurrence").status == "needs_more_program"
        return
    with pytest.raises(algoprob.InputError, match="item"):
        algoprob.run(program, "recurrence")


def test_complexity_of_numbers_has_a_witness():
    result = algoprob.complexity("2, 4, 8, 16, 32, 64")
    assert result.machine == "recurrence"
    assert result.prior_bits.high <= result.km_bits == len(result.witnesses["km"].code)
    assert algoprob.run(result.witnesses["km"].text, "recurrence", length=7).output[-2:] == [64, 128]
    assert result.kinds["programs_by_length"] == "lower bound"
