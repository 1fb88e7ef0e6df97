"""A machine of formulas with contexts, words of its own, Elias's delta code and a library."""

import random
from fractions import Fraction
from itertools import pairwise

import naive_formulas as naive
import pytest
import tomli_w

import algoprob
from algoprob.formulas.decoding import output_of
from algoprob.formulas.encoding import program_of
from algoprob.formulas.grammar import ANYWHERE, START
from algoprob.formulas.operators import CALL, OPERATORS
from algoprob.formulas.words import formula_of, text_of

FIELDS = {
    "family": "recurrence",
    "number_code": "delta",
    "codes": {"n": 2, "number": 3, "call": 3, "back": 4, "+": 4, "mod": 4, "sum": 5, "of": 5, "digitsum": 5}
    # `sum:1` saves bits, `1` ties with its spelling, and `back:1` is dearer than that.
    | {"sum:1": 4, "1": 4, "back:1": 6, "square": 5, "ahead": 5, "?": 6},
    "contexts": {
        "start": {"+": 2, "of": 2, "else": 1},
        "mod 2": {"2": 1, "number": 2, "else": 3},
        "of 1": {"call": 1, "prime": 3, "else": 2},
        "+": {"else": 1, "back:2": 2, "n": 5},
    },
    "library": "1 square sum:1 + n ahead:1 n\n3 prime + 2 square\n3 odd + n + n 1\n9 rare of odd prime\n",
}
MACHINE = algoprob.load_machine(FIELDS)
GRAMMAR = MACHINE.grammar


def kraft_sum(codes):
    ordered = sorted(codes)
    assert not any(longer.startswith(shorter) for shorter, longer in pairwise(ordered))
    return sum(Fraction(1, 2 ** len(code)) for code in ordered)


def random_formula(rng, depth):
    name = rng.choice(
        [name for name in naive.ARITY if name in GRAMMAR.codewords and (depth or not naive.ARITY[name])]
    )
    if name == CALL:
        return GRAMMAR.library.call(rng.choice(list(GRAMMAR.library.places)))
    numbers = [rng.choice([1, 2, 3, 10, 1000])] if name in naive.NUMBERED else []
    return (name, *numbers, *(random_formula(rng, depth - 1) for _ in range(naive.ARITY[name])))


def code_of(formula):
    return "".join(code for _, code in GRAMMAR.words_of(formula))


@pytest.mark.parametrize("context", [ANYWHERE, "sum", *FIELDS["contexts"]])
def test_the_words_of_a_context_keep_krafts_inequality(context):
    heads = [(CALL, name) for name in GRAMMAR.library.places]
    for name in (OPERATORS.keys() & GRAMMAR.codewords.keys()) - {CALL}:
        heads += [(name, k) for k in range(1, 70)] if OPERATORS[name].numbered else [(name,)]
    assert 0.6 < kraft_sum(GRAMMAR.code_of(head, context) for head in heads) <= 1


def test_a_formulas_code_worked_by_hand():
    formula = formula_of("of prime mod odd 5", GRAMMAR.library.call)
    # `of` at the start; its own word; `mod`; a call and its name; `number` at "mod 2" and 5 in the delta code
    assert [len(code) for _, code in GRAMMAR.words_of(formula, START)] == [2, 3, 4, 3 + 3, 2 + 5]


def test_formulas_have_a_prefix_code_of_their_stated_lengths():
    rng = random.Random(0)
    codes = {formula: code_of(formula) for formula in (random_formula(rng, 2) for _ in range(1500))}
    assert kraft_sum(codes.values()) <= 1
    for formula, code in codes.items():
        assert GRAMMAR.shortest_length <= GRAMMAR.length_of(formula) == len(code)
        assert formula_of(text_of(formula), GRAMMAR.library.call) == formula


def test_the_shortest_formula_may_end_where_only_the_general_codes_hold():
    fields = {"codes": {"n": 1, "abs": 2, "?": 2}, "contexts": {"start": {"abs": 1, "else": 9}}}
    machine = algoprob.load_machine({"family": "recurrence"} | fields)
    assert machine.grammar.shortest_length <= machine.grammar.length_of(("abs", ("n",))) == 2


def test_a_program_is_decoded_and_no_start_of_it_is_refused():
    rng = random.Random(1)
    for _ in range(100):
        formula = random_formula(rng, 2)
        code = code_of(formula) + "01"
        assert output_of(GRAMMAR, code, 0, None)[0].formula == formula
        assert {output_of(GRAMMAR, code[:end], 0, None)[2] for end in range(len(code))} == {
            "needs_more_program"
        }


@pytest.mark.parametrize("modulus", [None, 3])
def test_random_bits_run_and_encode_back(modulus):
    rng, words = random.Random(modulus), set()
    for _ in range(300):
        bits = format(rng.getrandbits(120), "0120b")
        rule, terms, _ = output_of(GRAMMAR, bits, 6, modulus)
        if rule is not None:
            program = program_of(rule, terms, modulus)
            assert bits.startswith(program.code)
            for source in (program.text, program.code):
                rerun = algoprob.run(source, MACHINE, length=max(len(terms), 1), alphabet_size=modulus)
                assert list(map(int, rerun.output)) == terms.tolist()
            words.update(program.text.split())
    assert {"square", "prime", "odd", "sum:1", "back:1", "2"} <= words


def test_a_file_runs_its_subprograms(tmp_path):
    (path := tmp_path / "own.toml").write_text(tomli_w.dumps(FIELDS, multiline_strings=True))
    # `square` gives 1, 4, 9, …, so `prime` gives 3, 6, 11, …, and `odd` is 2m - 1.
    assert algoprob.run("rare bare skip:0", path, length=3).output == [5, 11, 21]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"library": "1 square + n square"}, "square call itself"),
        ({"library": "1 square cube\n2 cube square"}, "call itself"),
        ({"library": "1 square + n cube"}, "no subprogram is called 'cube'"),
        ({"library": "1 square n\n2 square 1"}, "two subprograms are called 'square'"),
        ({"library": "1 square n\n2 sum n"}, "a new name"),
        ({"library": "1 square back:1"}, "in n alone"),
        ({"library": "1 square + n"}, "lacks an operand"),
        ({"library": "1 square n n"}, "has ended"),
        ({"library": "one square n"}, "must be bits"),
        ({"library": "2 square n\n1 prime n"}, "in order of their bits"),
        ({"library": "99 square n"}, "up to 32"),
        ({"library": "1 square n\n1 prime n\n1 odd n"}, "Kraft"),
        ({"contexts": {"sum": {"n": 1}}}, "`else`"),
        ({"contexts": {"sum 2": {"else": 1}}}, "'sum 2'"),
        ({"contexts": {"sum": {"else": 1, "gcd": 1}}}, "'gcd'"),
        ({"contexts": {"sum": {"else": 1, "n": 1, "+": 1}}}, "Kraft"),
        ({"contexts": {"sum": {"else": "0", "n": "01"}}}, "prefix"),
        ({"contexts": {"sum": {"else": 0}}}, "length"),
        ({"codes": {"?": 1, "sum:1": 1}, "contexts": {}}, "'sum:1'"),
        ({"codes": {"?": 1, "call": 2, "summ": 2}, "contexts": {}}, "no operator is called 'summ'"),
        ({"number_code": "omega"}, "number_code"),
    ],
)
def test_a_fault_in_a_file_is_named(tmp_path, fault, message):
    (path := tmp_path / "own.toml").write_text(tomli_w.dumps(FIELDS | fault))
    with pytest.raises(algoprob.InputError, match=message):
        algoprob.run("+ square sum:1 n bare skip:0", path)


def test_a_check_finds_a_misspelt_name_in_a_context():
    MACHINE.check(2)
    with pytest.raises(algoprob.InputError, match="'sqare'"):
        algoprob.load_machine(FIELDS | {"contexts": {"sum": {"else": 1, "sqare": 1}}}).check(2)
