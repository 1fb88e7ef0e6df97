"""The values of formulas in the whole language: exact ones, compiled rows, and the budgets."""

import random

import naive_formulas as naive
import numpy as np
import pytest

import algoprob
from algoprob.formulas import evaluation
from algoprob.formulas.compiled import COMPILED, ROW_LENGTHS, row_of
from algoprob.formulas.evaluation import LONG_WINDOW, evaluate
from algoprob.formulas.finders.atlas import built_atlas
from algoprob.formulas.finders.bank import made_row
from algoprob.formulas.operators import OPERATORS
from algoprob.formulas.values import KNOWN, NO_TERMS, OUT_OF_STEPS, PADDED, UNDEFINED
from algoprob.formulas.words import MOST_OPERATORS, formula_of, text_of

SLOW = ("where", "log", "surd", "cyclotomic", "uncyclotomic")  # in the naive evaluator, over many places
INNER = [name for name in naive.ARITY if name not in SLOW]
ALONE = [name for name in INNER if name not in {*naive.NOT_ALONE, "?"}]
IRRATIONAL = ["n+1", "pi", "golden"]
HUGE = 10**30


def parsed(text):
    return formula_of(text, None)


def exact(formula, start, stop, terms=NO_TERMS, padded=False):
    """None stands where there is no value."""
    values, flags = evaluate(formula, np.array(terms, object), start, stop)
    assert all(type(value) is int for value in values)
    return np.where(flags <= (PADDED if padded else KNOWN), values, None).tolist()


def naive_values(formula, terms, padded):
    """As many as it can tell."""
    for n in range(len(terms)):
        try:
            yield naive.value(formula, n, terms, padded)
        except naive.NoValue:
            yield None
        except naive.TooHard:
            return


def forget():
    for cached in vars(evaluation).values():
        getattr(cached, "cache_clear", int)()


def test_the_naive_evaluator_knows_the_whole_language():
    assert {name: operator.arity for name, operator in OPERATORS.items()} == naive.ARITY


@pytest.mark.parametrize("name", [name for name in naive.ARITY if name not in naive.RECURRENCE])
def test_values_are_the_naive_evaluators(name):
    rng, seen = random.Random(name), set()
    kinds = [ALONE, IRRATIONAL if name in ("expansion", "quotients") else INNER]
    for _ in range(20):
        formula = naive.random_formula(rng, rng.randint(1, 2), rng.choice(kinds), name)
        terms, padded = [rng.randint(-3, 9) for _ in range(12)], rng.random() < 0.5
        expected = list(naive_values(formula, terms, padded))
        start = rng.choice([0, rng.randint(0, len(expected))])
        assert exact(formula, start, len(expected), terms, padded) == expected[start:], text_of(formula)
        seen.update(expected[start:])
    assert len(seen - {None}) >= 2


def assert_is_the_start_of(row, formula):
    """A row may outlast a budget."""
    values, flags = evaluate(formula, NO_TERMS, 0, len(row))
    assert not np.isin(flags, [PADDED, UNDEFINED]).any(), text_of(formula)
    compared = np.logical_and.accumulate(flags == KNOWN)
    assert row[compared].tolist() == values[compared].tolist(), text_of(formula)


@pytest.mark.parametrize("name", [operator.name for operator in COMPILED if operator.stands_alone])
def test_rows_have_the_exact_values(name):
    rng, longest = random.Random(name), 0
    for _ in range(8):
        formula = naive.random_formula(rng, 2, ["n", "n+1", "number", "+", "-", "*", "mod", "^"], name)
        row = row_of(formula)
        assert_is_the_start_of(row[:60], formula)
        longest = max(longest, len(row))
    assert longest >= 10


@pytest.mark.parametrize(
    "text",
    [
        f"reversed:{2**40} * {2**33} n+1",
        f"count:{2**32} * {2**32} n {2**32}",
        f"reversed:{2**40} + {2**41} ^ 2 n",
    ],
)
def test_a_huge_base_does_not_overflow_a_row(text):
    assert len(row := row_of(parsed(text))) >= 10
    assert_is_the_start_of(row, parsed(text))


@pytest.mark.parametrize(
    "text", ["select = 2 divisors 1", "convolve occurs * n n 1", "multiplicative n", "spelled:3 n"]
)
def test_long_rows_have_the_exact_values(text):
    assert len(row := row_of(parsed(text), ROW_LENGTHS[-1])) > 500
    assert_is_the_start_of(row, parsed(text))


def test_the_rows_of_an_atlas_are_those_of_its_formulas():
    fields = algoprob.load_machine("general").grammar.definition.codes | {"call": 5}
    library = "1 prime select = 2 divisors 1\n2 phi undivisors n+1"
    bank = built_atlas(
        algoprob.load_machine("general", {"codes": fields, "library": library}).grammar, 30_000
    ).bank
    values, words = np.empty(bank.rows.values.shape[1], np.int64), set()
    for row in random.Random(0).sample(range(len(bank.lengths)), 400):
        known = made_row(bank.rows, *bank.rows.parts[row].tolist(), values)
        assert_is_the_start_of(values[: min(known, 24)], bank.formula(row))
        words.update(text_of(bank.formula(row)).split())
    assert {"prime", "phi", "of", "euler", "select"} <= words


def test_a_value_does_not_depend_on_what_is_asked_or_was_asked_before():
    rng, terms = random.Random(0), [n * n % 7 for n in range(70)]
    for name in naive.ARITY:
        formula = naive.random_formula(rng, 1, naive.ARITY, name)
        whole = exact(formula, 0, 70, terms, True)
        for start, stop in [(0, 0), (0, 5), (69, 70), (33, 34), (20, 50)]:
            if rng.random() < 0.5:
                forget()
            assert exact(formula, start, stop, terms[: max(stop - 1, 0)], True) == whole[start:stop], formula


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("digitsum:10 ^ 2 n", 1024),
        ("ahead:1 length:10 ^ 2 n", 511),  # in a list, 2^(n + 1) has 2^18 / (n + 2) bits at most
        ("ahead:1 ^ 3 ^ n 2", 287),
        ("convolve 1 1", 512),
        ("invert not n", 512),
        ("invert back:1", 128),
        ("orbit:1 + n 2", 512),
        ("rowsums n", 361),
        ("select < n 100", 100),
        ("ahead:65500 sum:1 1", 36),
    ],
)
def test_a_budget_ends_the_values_at_one_place(text, count):
    formula, terms = parsed(text), [0] * 1100
    for start, stop in [(count - 1, count), (count, count + 1), (count - 2, count + 40), (count - 1, count)]:
        has_values = [value is not None for value in exact(formula, start, stop, terms, True)]
        assert has_values == [n < count for n in range(start, stop)]


def test_a_sparse_convolution_goes_further_but_not_for_ever():
    _, flags = evaluate(parsed("convolve = n ^ sqrt n 2 1"), NO_TERMS, 0, 11_000)
    assert flags[10_000] == KNOWN and flags[-1] == OUT_OF_STEPS


@pytest.mark.parametrize("name", sorted(naive.NUMBERED))
@pytest.mark.parametrize("k", [2**63 - 1, HUGE])
def test_a_huge_k_is_no_fault(name, k):
    formula, terms = (name, k, *[("n+1",)] * naive.ARITY[name]), list(range(8))
    values = exact(formula, 0, 8, terms, True)
    if name in naive.POINTWISE.keys() - {"surd"} or name in ("ahead", "delay", "orbit", "spelled"):
        assert values == list(naive_values(formula, terms, True))
    if name not in naive.NOT_ALONE:
        assert_is_the_start_of(row_of(formula)[:8], formula)


def test_a_huge_shift_reaches_what_needs_no_list():
    assert exact(parsed(f"ahead:{HUGE} digitsum:10 n"), 0, 3) == [1, 2, 3]
    assert exact(parsed(f"ahead:{HUGE} interleave n delay:2 n"), 0, 2) == [HUGE // 2, HUGE // 2 - 2]
    assert exact(parsed(f"ahead:{HUGE} sum:1 n"), 0, 2) == [None, None]


def test_a_list_holds_no_numbers_where_it_has_no_values():
    """They would be as large as the first ones, and could fill a gigabyte."""
    for word in ("sum:1", "divisors"):
        values, flags = evaluate(parsed(f"ahead:3000 {word} ^ 9 9999"), NO_TERMS, 0, 5)
        assert (flags >= UNDEFINED).all() and not values.any()


def test_a_program_may_hold_more_digits_than_int_reads():
    digits = "9" * 5000
    assert algoprob.run(f"{digits} bare skip:1 term:-{digits}", "recurrence", length=2).output == [
        1 - 10**5000,
        10**5000 - 1,
    ]


def test_the_deepest_formulas_run_or_are_refused():
    ending = "n bare skip:0"
    assert algoprob.run("sum:9 " * (MOST_OPERATORS - 1) + ending, "recurrence", length=3).output == [0, 1, 2]
    with pytest.raises(algoprob.InputError, match="nest too deeply"):
        algoprob.run("ahead:1 " * (MOST_OPERATORS - 1) + ending, "general")
    with pytest.raises(algoprob.InputError, match="number of operators"):
        parsed("abs " * MOST_OPERATORS + "n")


@pytest.mark.parametrize("name", [name for name, operator in OPERATORS.items() if operator.is_row_exact])
def test_a_long_window_has_the_values_of_its_short_parts(name):
    rng, operator = random.Random(name), OPERATORS[name]
    terms = [rng.getrandbits(rng.choice([1, 3, 9, 26, 55])) - rng.randrange(2) for _ in range(LONG_WINDOW)]
    terms = np.array([*terms, 2**55, 5, 3**99, 2**2000, 7], object)
    for number in [(1,), (2,), (10,), (2**40,), (2**70,)] if operator.numbered else [()]:
        formula = (name, *number, *[("back", 1), ("back", 2)][: operator.arity])
        values, flags = evaluate(formula, terms, 0, len(terms))
        parts = evaluate(formula, terms, 0, 500), evaluate(formula, terms, 500, len(terms))
        assert list(values) == [value for part in parts for value in part[0]]
        assert list(flags) == [flag for part in parts for flag in part[1]]
