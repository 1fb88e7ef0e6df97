"""The operators' definitions, and variants of the recurrence machine."""

import math
import pickle
import random
from fractions import Fraction

import numpy as np
import pytest

import algoprob
from algoprob.formulas.evaluation import evaluate, stands_alone
from algoprob.formulas.finders.enumeration import bank_for
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.operators import OPERATORS
from algoprob.formulas.values import PADDED

SHIPPED = algoprob.load_machine("recurrence")
FIBONACCI = [1, 1, 2, 3, 5, 8, 13, 21]

# Stored programs are written in these, so they may never change.
RELEASED_CODEWORDS = """
    number:00 n:010 back:011 +:100 -:1010 *:1011 n+1:11000 div:11001 mod:11010 sum:11011 ^:111000 at:111001
    =:111010 divisors:111011 if:1111000 sqrt:1111001 <:1111010 change:1111011 undivisors:1111100 zero:11111010
    where:11111011 row:11111100 column:11111101 gcd:111111100 product:111111101 abs:111111110 ?:111111111
"""


def variant(codes):
    return {"family": "recurrence", "name": "mine", "formulas": 20_000, "codes": codes}


def without(*names):
    return variant({name: bits for name, bits in SHIPPED.codes.items() if name not in names})


SUMS = variant({"back": 1, "+": 2, "number": 3, "?": 3})
FLAT = variant(dict.fromkeys(SHIPPED.codes, 5))


def test_the_shipped_codewords_and_those_of_a_file_without_codes(tmp_path):
    stored = tmp_path / "stored.toml"
    stored.write_text('family = "recurrence"\nformat = 1\nname = "recurrence"\nformulas = 200000\n')
    expected = dict(item.split(":") for item in RELEASED_CODEWORDS.split())
    assert SHIPPED.grammar.codewords == algoprob.load_machine(stored).grammar.codewords == expected


@pytest.mark.parametrize("name", [name for name in SHIPPED.codes if OPERATORS[name].row_form])
def test_each_compiled_form_has_its_operators_meaning(name):
    words = [name, "n", "number", "back", "-", "?", *([f"{name}:2"] if OPERATORS[name].numbered else [])]
    grammar = algoprob.load_machine(variant(dict.fromkeys(words, 3))).grammar
    terms = np.array([3, -2, 0, 7, 1, -5, 2, 2, 11, 4, -1, 6], object)
    bank, uses = bank_for(Puzzle(terms, None, grammar, 1000)), 0
    for row in range(len(bank.lengths)):
        formula = bank.formula(row)
        values, flags = evaluate(formula, terms, 0, len(terms) + 1)
        known = flags <= PADDED
        assert bank.rows.values[row][known].tolist() == values[known].tolist(), formula
        assert known[bank.rows.first :].all() or not known[: bank.rows.first].all(), formula
        uses += formula[0] == name
    assert uses >= 20


@pytest.mark.parametrize("name", [name for name, operator in OPERATORS.items() if operator.arity == 2])
def test_commutes_is_true_of_just_the_operators_that_do(name):
    terms = np.array([3, -2, 0, 7, 1, 12, 2, *range(20, 44)], object)
    head = (name, 2) if OPERATORS[name].numbered else (name,)
    one, other = (("mod", ("*", ("n+1",), ("number", k)), ("number", k + 2)) for k in (5, 9))
    one_way, other_way = (
        evaluate((*head, *pair), terms, 1, 32)[0].tolist() for pair in [(one, other), (other, one)]
    )
    # The product of two series is the same both ways round, but its steps are counted on the first.
    assert (one_way == other_way) == (OPERATORS[name].commutes or name == "convolve")


@pytest.mark.parametrize("name", [name for name, operator in OPERATORS.items() if operator.synonym])
def test_a_synonym_has_the_same_values(name):
    own, other = (evaluate(one, np.zeros(5, object), 0, 5) for one in [(name,), OPERATORS[name].synonym])
    assert np.array_equal(own, other)


@pytest.mark.parametrize("machine", [SUMS, FLAT, without("n", "^", "at")])
def test_the_bank_is_shortest_first_in_its_own_grammar(machine):
    grammar = algoprob.load_machine(machine).grammar
    for reads_terms in (True, False):
        bank = bank_for(Puzzle(np.array(FIBONACCI, object), None, grammar, 2000), reads_terms)
        formulas = [bank.formula(row) for row in range(len(bank.lengths))]
        lengths = list(map(grammar.length_of, formulas))
        assert len(formulas) > 30 and lengths == sorted(lengths) and all(map(grammar.allows, formulas))
        assert all(map(stands_alone, formulas)) != reads_terms


def test_a_variant_has_its_own_lengths():
    result = algoprob.complexity(FIBONACCI, SUMS)
    witness = result.witnesses["km"]
    assert result.km_bounds == (4, 16)  # `back:1 bare skip:0` is the shortest of all programs
    assert (witness.text, witness.machine) == ("+ back:1 back:2 padded skip:1 term:1", "mine")
    assert witness.code == "10" + "01" + "0010" + "1" + "010" + "0100"
    for program in (witness.code, witness.text):
        assert algoprob.run(program, SUMS, length=9).output == [*FIBONACCI, 34]


@pytest.mark.parametrize("model", ["universal", "solomonoff"])
@pytest.mark.parametrize("machine", [FLAT, without("n+1", "zero", "^", "sum", "at")])
def test_a_variant_predicts_numbers(machine, model):
    catalan = [math.comb(2 * n, n) // (n + 1) for n in range(18)]
    result = algoprob.predict(catalan[:15], 3, model, machine=machine)
    assert result.continuation == catalan[15:]
    assert algoprob.run(result.explanation.code, machine, length=18).output == catalan


@pytest.mark.parametrize("model", ["universal", "solomonoff"])
def test_a_variant_predicts_symbols(model):
    result = algoprob.predict("01120221" * 4, 8, model, machine=SUMS)
    assert "".join(result.continuation) == "01120221"
    assert "".join(algoprob.run(result.explanation.code, SUMS, length=8, alphabet="012").output) == "01120221"
    assert pickle.loads(pickle.dumps(result)).explanation == result.explanation


@pytest.mark.parametrize("seed", range(12))
def test_whatever_operators_are_left_the_witness_runs(seed):
    rng = random.Random(seed)
    names = {"?", *rng.sample(sorted(SHIPPED.codes), 2 * seed)}
    machine = variant({name: rng.randint(5, 7) for name in sorted(names)})
    for terms in ([2, 3, 5, 7, 11, 13, 17, 19], [-n * n for n in range(9)], [1, 2, 4, 8, 16, 33, 64, 128]):
        result = algoprob.complexity(terms, machine)
        assert algoprob.run(result.witnesses["km"].code, machine, length=len(terms)).output == terms
        assert result.km_bounds.low <= result.km_bounds.high
        assert math.isfinite(algoprob.predict(terms, 1, machine=machine).bits)


def test_show_lists_the_codes_and_loads_back():
    shown = algoprob.show_machine(SUMS)
    assert shown.codes["mine"][:2] == [("back", "0", Fraction(1, 2)), ("+", "10", Fraction(1, 4))]
    assert algoprob.load_machine(shown.definition) == algoprob.load_machine(SUMS)


def test_bits_that_are_no_codeword_print_nothing():
    machine = variant({"n": "00", "?": "01", "+": "110"})
    assert algoprob.run("00" + "01", machine, length=3).output == [0, 1, 2]
    assert algoprob.run("11", machine).status == "needs_more_program"
    assert algoprob.run("10", machine).status == algoprob.run("110" + "111", machine).status == "silent"


def test_a_program_may_not_name_a_missing_operator():
    with pytest.raises(algoprob.InputError, match=r"item 2 .* 'n', .* own operators: back \+ number \?"):
        algoprob.run("+ n 1 bare skip:0", SUMS)


@pytest.mark.parametrize(
    ("codes", "message"),
    [
        (SHIPPED.codes | {"gcd": 8}, "Kraft"),
        ({"n": "0", "?": "01"}, "prefix"),
        ({"n": 1, "?": 2, "sin": 2}, "no operator is called 'sin'"),
        ({"n": 1, "+": 1}, r"needs `\?`"),
        ({}, r"needs `\?`"),
    ],
)
def test_bad_codes(codes, message):
    with pytest.raises(algoprob.InputError, match=message):
        algoprob.load_machine(variant(codes))


def test_term_by_term_gives_the_values_of_one_call():
    formula = ("+", ("back", 1), ("divisors", ("sum", 1, ("n+1",))))
    terms = np.arange(600).astype(object)
    whole = evaluate(formula, terms, 0, 600)[0].tolist()
    assert [evaluate(formula, terms, n, n + 1)[0][0] for n in range(600)] == whole
