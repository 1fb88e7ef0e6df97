"""The finders that use algebra of their own, on the machine `general`."""

import functools
import itertools
import math
import random
from decimal import Decimal, localcontext
from fractions import Fraction

import naive_formulas as naive
import numpy as np
import pytest

import algoprob
from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.finders import algebra, reals, tables, triangles
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.fits import fits
from algoprob.formulas.operators import LITERAL
from algoprob.formulas.values import KNOWN, NO_TERMS, OUT_OF_STEPS
from algoprob.formulas.words import formula_of, text_of

GRAMMAR = algoprob.load_machine("general").grammar
FINDERS = [reals.digits, reals.quotients, reals.floors, tables.tables, tables.automata, triangles.triangles]
FINDERS += [algebra.products, algebra.sums]
PI, E, GOLDEN, LOG_2 = *map(naive.constant, ("pi", "e", "golden")), naive.constant("log", 2)


def proposed(finder, terms, modulus=None):
    return {formula for formula in finder(Puzzle(np.array(terms, object), modulus, GRAMMAR, 0)) if formula}


def check_continues(finder, terms, given, modulus=None):
    head = np.array(terms[:given], object)
    found = fits(proposed(finder, head, modulus), head, modulus, GRAMMAR)
    rule = next(fit.rule for fit in found if fit.rule.formula != LITERAL)
    assert rule.following(head, modulus, len(terms) - given) == terms[given:], text_of(rule.formula)


def root(x, k=2):
    with localcontext(prec=300):
        x = Fraction(x)
        return Fraction((Decimal(x.numerator) / x.denominator) ** (Decimal(1) / k))


def digits(x, base=10, count=80):
    """From the first that is not 0."""
    return naive.digits(math.floor(x * base**count), base)[:count]


def quotients(x, count=50):
    return [math.floor(x), *quotients(1 / (x % 1), count - 1)] if count else []


@pytest.mark.parametrize(
    ("terms", "given"),
    [
        (digits(PI), 8),
        (digits(E), 8),
        (digits(root(2)), 7),
        (digits(GOLDEN), 10),
        (digits(root(Fraction(28, 5), 7)), 20),
        (digits((41 - root(1009)) / 17), 20),
        (digits(root(382), 8), 25),
        (digits(2 * PI / 3 + 1), 12),
        (digits(PI**2 / 6), 12),
        (digits(1 / E), 12),
        (digits(root(2 * PI)), 12),
        (digits(naive.constant("log", 3) / LOG_2), 12),
        ([0, *digits(LOG_2)], 12),
        ([0, 0, *digits(Fraction(3, 983))], 12),
    ],
)
def test_digits(terms, given):
    check_continues(reals.digits, terms, given)


@pytest.mark.parametrize(("x", "base"), [(root(7), 2), (PI / 3, 2), (root(6), 3), (root(3, 3), 4)])
def test_digits_as_symbols(x, base):
    check_continues(reals.digits, digits(x, base), 48, base)


@pytest.mark.parametrize("x", [root(919), root(2, 3), PI, (5 + root(211)) / 7])
def test_continued_fractions_and_their_convergents(x):
    check_continues(reals.quotients, quotients(x), 20)
    for terms in ([0, 1], [1, 0]):
        for quotient in quotients(x):
            terms.append(quotient * terms[-1] + terms[-2])
        check_continues(reals.quotients, terms[2:], 20)


@pytest.mark.parametrize(
    ("slope", "shift"),
    [(GOLDEN**2, -1), (root(2), Fraction(1, 2)), (PI, 0), (5 - root(3), 0), (1 / root(2), 0)],
)
def test_beatty_sequences_with_their_differences_and_indicators(slope, shift):
    floors = [math.floor(slope * n + shift) for n in range(1, 2200)]
    check_continues(reals.floors, floors[:300], 120)
    # Steps tell little of the slope, so it takes many to rule out all that are shorter to write.
    steps, members = np.diff(floors), set(floors)
    check_continues(reals.floors, steps.tolist(), 2000)
    check_continues(reals.floors, (steps.max() - steps).tolist(), 2000, 2)
    if slope > 1:
        check_continues(reals.floors, [int(n in members) for n in range(1, 2200)], 2000)


def evolved(rule, row, wraps):
    for _ in range(40):
        yield from row
        padded = [row[-1] * wraps, *row, row[0] * wraps]
        row = [rule >> naive.read(padded[at : at + 3], 2) & 1 for at in range(len(row))]


@pytest.mark.parametrize(
    ("rule", "width", "wraps"), [(30, 64, True), (30, 31, False), (110, 20, True), (45, 9, True)]
)
def test_cellular_automata_from_any_row(rule, width, wraps):
    row = random.Random(width).choices((0, 1), k=width)
    check_continues(tables.tables, list(evolved(rule, row, wraps)), 256, 2)


@pytest.mark.parametrize(
    ("rule", "finder"),
    [(30, tables.tables), (30, tables.automata), (73, tables.automata), (225, tables.automata)],
)
def test_cellular_automata_from_one_cell(rule, finder):
    cells = [naive.cell(rule, time, place) for time in range(24) for place in range(-time, time + 1)]
    check_continues(finder, cells, 256, 2)


@pytest.mark.parametrize("images", [("01", "02", "31", "32"), ("102", "120", "011")])
@pytest.mark.parametrize("first", [0, 1])
def test_uniform_morphisms(images, first):
    word = str(next(letter for letter, image in enumerate(images) if image[0] == str(letter)))
    while len(word) < 200:
        word = "".join(images[int(letter)] for letter in word)
    check_continues(tables.tables, list(map(int, word[first:])), 48, len(images))


TRIANGLES = {
    "two rows up": lambda t, r, c: t(r - 1, c) + t(r - 1, c - 1) + t(r - 2, c - 1),
    "quadratic weights": lambda t, r, c: t(r - 1, c - 1) + (c + 1) ** 2 * t(r - 1, c),
    "Euler's": lambda t, r, c: (c + 1) * t(r - 1, c) + (r - c + 1) * t(r - 1, c - 1),
    "Motzkin's": lambda t, r, c: t(r - 1, c - 1) + t(r - 1, c) + t(r - 1, c + 1),
    "Bell's": lambda t, r, c: t(r, c - 1) + t(r - 1, c - 1) if c else t(r - 1, r - 1),
    "borders": lambda t, r, c: 3**r if c == r else 2 * t(r - 1, c) + t(r - 1, c - 1) if c else r + 1,
}


def rows_of(rule, length=lambda r: r + 1):
    @functools.cache
    def entry(r, c):
        return 0 if r < 0 or not 0 <= c < length(r) else rule(entry, r, c) if r else 1

    return [entry(r, c) for r in range(16) for c in range(length(r))]


@pytest.mark.parametrize("name", TRIANGLES)
def test_triangles(name):
    check_continues(triangles.triangles, rows_of(TRIANGLES[name]), 36)


def test_triangles_of_other_shapes_and_modulo_a_prime():
    trinomial = rows_of(lambda t, r, c: t(r - 1, c) + t(r - 1, c - 1) + t(r - 1, c - 2), lambda r: 2 * r + 1)
    check_continues(triangles.triangles, trinomial, 25)
    chebyshev = rows_of(lambda t, r, c: 2 * t(r - 1, c) - t(r - 2, c - 1), lambda r: r // 2 + 1)
    check_continues(triangles.triangles, chebyshev, 25)
    check_continues(triangles.triangles, [entry % 3 for entry in rows_of(TRIANGLES["Euler's"])], 66, 3)


@pytest.mark.parametrize("k", [98, 155, 266, 420])
def test_cyclotomic_polynomials_as_numbers_and_as_symbols(k):
    own = naive.cyclotomic(k, 120)
    for terms in (own, naive.quotient([1] + [0] * 119, own)):
        check_continues(algebra.products, terms, 48)
        check_continues(
            algebra.products, [term - min(terms) for term in terms], 48, max(terms) - min(terms) + 1
        )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_product_as_symbols(sign):
    terms = naive.quotient([sign, 0, 0, -sign] + [0] * 76, [1] + [0] * 19 + [-1] + [0] * 59)
    check_continues(algebra.products, [term + 1 for term in terms], 48, 3)


@pytest.mark.parametrize(("k", "power", "least"), [(4, 3, 1), (2, 2, 0), (3, 7, 1)])
def test_sums_of_powers(k, power, least):
    sums = map(sum, itertools.combinations_with_replacement([x**power for x in range(least, 16)], k))
    check_continues(algebra.sums, sorted(set(sums))[:50], 12)


def test_random_terms_get_next_to_no_proposal():
    rng, count = random.Random(0), 0
    for modulus in (None, 2, 3, 4) * 3:
        terms = rng.choices(range(modulus or 10), k=48)
        count += sum(len(proposed(finder, terms, modulus)) for finder in FINDERS)
    assert count <= 3


@pytest.mark.parametrize(
    "terms",
    [
        [0],
        [1],
        [5, 5],
        [0, 1],
        [0] * 200 + [1],
        [-1, 0] * 9,
        [10**400 * n for n in range(9)],
        [1, 10**400, 1] * 3,
    ],
)
def test_odd_terms_are_no_trouble(terms):
    found = set().union(*(proposed(finder, terms) for finder in FINDERS))
    assert all(map(GRAMMAR.allows, found)) and fits(found, np.array(terms, object), None, GRAMMAR)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("expansion:10 pi n+1", digits(PI, 10, 280)), ("quotients e n+1", quotients(E, 150))],
)
def test_a_real_number_is_read_rightly_past_its_first_precision(text, expected):
    values, flags = evaluate(formula_of(text, None), NO_TERMS, 0, len(expected))
    assert values.tolist() == expected and not flags.any()


@pytest.mark.parametrize(
    ("text", "last"), [("expansion:10 e n+1", 8192), ("sums:2 ^ n 3", 255), ("automaton:30", 65535)]
)
def test_there_is_no_value_past_a_budget(text, last):
    _, flags = evaluate(formula_of(text, None), NO_TERMS, last, last + 2)
    assert flags.tolist() == [KNOWN, OUT_OF_STEPS]


@pytest.mark.parametrize(
    ("start", "step"),
    [
        (27, lambda x: 3 * x + 1 if x % 2 else x // 2),
        (7, lambda x: 5 * x + 1 if x % 2 else x // 2),
        (8, lambda x: (2 * x // 3, (4 * x - 1) // 3, (4 * x + 1) // 3)[x % 3]),
    ],
)
def test_a_map_that_branches_on_a_residue(start, step):
    terms = [start]
    while len(terms) < 35:
        terms.append(step(terms[-1]))
    found = algoprob.predict(terms[:25], 10, "solomonoff", machine="recurrence", settings={"formulas": 0})
    assert found.continuation == terms[25:]
