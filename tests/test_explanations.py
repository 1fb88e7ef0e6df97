"""Formulas as they are shown and exported. Both must give the program's terms."""

import json
import pickle
import random
import subprocess
import sys

import naive_notation
import numpy as np
import pytest

import algoprob
from algoprob.formulas.encoding import program_of
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.notation.known import WELL_KNOWN
from algoprob.formulas.operators import CALL, OPERATORS
from algoprob.formulas.rules import Rule
from algoprob.formulas.words import formula_of

sympy = pytest.importorskip("sympy")

LIBRARY = """
5 tau divisors 1
5 isprime = 2 tau
5 prime select isprime
5 phi undivisors n+1
5 partitions euler 1
5 square * n+1 n+1
5 sigma + tau 1
5 f7 * 2 n+1
5 f77 = digitsum:10 n+1 7
5 f812 + * phi tau n
5 f813 + f812 of f812 f7
"""
GRAMMAR = Grammar(dict.fromkeys(OPERATORS, 8), "mine", library=LIBRARY)
LENGTH = 7


def ran(formula, literals=(2, 3, 1, 5, 4, 7, 6), padded=False, skip=0, modulus=None, grammar=GRAMMAR):
    """A program, and its first terms."""
    formula = formula_of(formula, grammar.library.call)
    rule, terms = Rule(grammar, formula, padded, skip), np.zeros(LENGTH, object)
    for n in range(LENGTH):
        values, prints = rule.apply(terms, n, n + 1, modulus)
        terms[n] = values[0] if prints[0] else literals[n] % (modulus or 100)
    return program_of(rule, terms, modulus), terms.tolist()


def read(program):
    names = {"square": lambda x: x * x, "partitions": lambda x: naive_notation.euler(lambda _: 1, x)}
    return naive_notation.terms_of(program.listing, LENGTH, names)


FROM_0, FROM_1 = "the first term is a(0)", "the first term is a(1)"
SHOWN = {
    "+ prime 2": ["prime(n) + 2", FROM_1],
    "of prime * 5 n+1": ["prime(5n)", FROM_1],
    "ahead:2 phi": ["phi(n + 2)", FROM_1],
    "where = 2 divisors 1": ["prime(n)", FROM_1],
    "partitions": ["partitions(n)", FROM_0],
    "sum:1 sum:1 2": ["n(n + 1)", FROM_1],
    "div sum:1 sum:1 f7 2": ["n(n + 1)(n + 2)/6", FROM_1],
    "- * n n * n * n n": ["n^2*(1 - n)", FROM_0],
    "+ ^ n 5 1": ["n^5 + 1", FROM_0],
    "divisors n": ["sigma(n) - tau(n)", FROM_1],
    "undivisors n": ["phi(n)", "given a(1) = 0"],
    "+ 5 * n + 7 * n + 3 * n 2": ["2n^3 + 3n^2 + 7n + 5", FROM_0],
    "+ ^ + n 2 4 1": ["(n + 1)^4 + 1", FROM_1],
    "sum:7 sum:2 sum:1 < n 1": ["the coefficient of x^n in 1/((1 - x)(1 - x^2)(1 - x^7))", FROM_0],
    "sum:2 change:3 sum:2 n": ["the coefficient of x^n in x(1 - x^3)/((1 - x)^2*(1 - x^2)^2)", FROM_0],
    "euler digit:2 10 n": ["the coefficient of x^n in 1/((1 - x^2)(1 - x^4))", FROM_0],
    "+ back:1 n": ["(n^2 + n + 4)/2", FROM_0],
    "+ back:5 8": ["a(n-5) + 8", "given a(0) to a(4) = 2, 3, 1, 5, 4"],
    "+ sum:1 n+1 back:3": ["a(n-3) + n(n + 1)/2", "given a(1) = 2, a(2) = 3, a(3) = 1"],
    "change:2 sum:2 prime": ["prime(n)", FROM_1],
    "sum:1 delay:1 tau": ["sum(tau(i) for i = 1 to n)", FROM_0],
    "+ select div ahead:1 tau 3 1": ["the n-th k ≥ 2 for which tau(k) ≥ 3", FROM_1],
    "product n+1": ["n!", FROM_1],
    "+ back:2 + back:1 back:1": ["2*a(n-1) + a(n-2)", "given a(0) = 2, a(1) = 3"],
    "change:1 prime": ["prime(n + 1) - prime(n)", "given a(0) = 2"],
    "select * isprime of isprime + * 8 n+1 5": ["the n-th prime p for which 8p + 5 is prime", FROM_1],
    "of prime select digit:2 6 mod prime 7": ["the n-th prime p for which p mod 7 is 1 or 2", FROM_1],
    "delay:1 select f77": ["the n-th k ≥ 1 for which digitsum(k, 10) = 7", "given a(0) = 0"],
    "euler digit:2 9 mod n 5": ["euler(m ↦ [m mod 5 is 1 or 4], n)", FROM_0],
    "rowsums ^ binomial row n column n 2": ["sum(binomial(n, i)^2 for i = 0 to n)", FROM_0],
    "digit:3 100 mod n 5": ["(1, 0, 2, 0, 1)[n mod 5]", FROM_0],
    "rebase:3 n 1": ["digitsum(n, 3)", FROM_0],
    "f813": ["f(n) + f(2n)", "where f(m) = phi(m)*tau(m) + m - 1", FROM_1],
    "square": ["square(n)", FROM_1, "square(1), square(2), … are 1, 4, 9, 16, 25, 36, …"],
    "golden n+1": ["floor(n(sqrt(5) + 1)/2)", FROM_1],
    "sigma": ["tau(n) + 1", FROM_1],  # the library's is not what people call so
}


@pytest.mark.parametrize("formula", SHOWN)
def test_what_is_shown(formula):
    (program, terms), (expression, *others) = ran(formula), SHOWN[formula]
    assert list(program.listing[: 1 + len(others)]) == [f"a(n) = {expression}", *others]
    assert read(program) == program.sympy()[:LENGTH] == terms


@pytest.mark.parametrize(
    ("formula", "real"),
    [
        ("pi n+1", "π"),
        ("surd:2 2 n+1", "sqrt(2)"),
        ("sqrt * n+1 pi n+1", "sqrt(π)"),
        ("div + n+1 e e n+1 7", "(e^2 + 1)/7"),
        ("div * n+1 n+1 log 2 n+1", "1/log(2)"),
        ("+ n+1 surd:3 2 n+1", "2^(1/3) + 1"),
    ],
)
def test_a_real_number_is_named(formula, real):
    program, terms = ran("expansion:10 " + formula)
    assert program.listing[:2] == (f"a(n) = the n-th digit in base 10 of {real}", FROM_1)
    digits = f"{float(naive_notation.parsed(real)(naive_notation.FUNCTIONS)):.12f}".replace(".", "")
    assert terms == program.sympy()[:LENGTH] == list(map(int, digits[:LENGTH]))


def random_formula(rng, names, depth):
    if depth == 0 or rng.random() < 0.15:
        leaves = ["n", "n", "n+1", "n+1", "1", "2", "3", "6", "zero", "back:1", "back:2"]
        return rng.choice([*leaves, *leaves, "isprime", "prime", "tau", "square", "f7", "f77", "f812"])
    return random_use(rng, rng.choice(names), lambda: random_formula(rng, names, depth - 1))


def random_use(rng, name, operand):
    number = f":{rng.choice([1, 2, 2, 3])}" if OPERATORS[name].numbered else ""
    return " ".join([name + number, *(operand() for _ in range(OPERATORS[name].arity))])


REWRITTEN = "+ - * div mod ^ = < if not abs min max and gcd sum change product delay ahead of digit select "
OTHERS = """
    at sqrt row column divisors undivisors where xor binomial root digitsum digitproduct length reversed rises
    falls digitset valuation count rebase interleave orbit occurs rowsums spelled peak chain convolve invert
    euler binomials exponential dirichlet multiplicative greatest least pi e golden log surd parent
"""
READABLE = (3 * REWRITTEN + OTHERS).split()  # those that the simplifier has rules for come more often


def random_program(seed, names=READABLE):
    rng = random.Random(seed)
    formula = random_formula(rng, names, rng.choice([2, 3, 3]))
    return ran(
        formula, padded=rng.random() < 0.5, skip=rng.choice([0, 0, 1]), modulus=rng.choice([None, None, 3])
    )


@pytest.mark.parametrize("start", range(0, 120, 40))
def test_random_formulas_are_shown_and_exported_truly(start):
    for program, terms in map(random_program, range(start, start + 40)):
        assert read(program) == terms, program
        assert program.sympy()[:LENGTH] == terms, program


@pytest.mark.parametrize("name", [name for name in OPERATORS if name not in (CALL, "?", "number")])
def test_each_operator_is_exported(name):
    operands, number = iter(["+ * 2 n 3", "+ 1 mod n 2", "n"]), ":3" if OPERATORS[name].numbered else ""
    formula = " ".join([name + number, *(next(operands) for _ in range(OPERATORS[name].arity))])
    program, terms = ran(formula, padded=True)
    assert program.sympy()[:LENGTH] == terms and program.latex().startswith("a(n) = ")
    assert "{" not in program.listing[0]


def is_squarefree(x):
    return max(sympy.factorint(x).values(), default=1) == 1


BY_SYMPY = {
    "isprime": sympy.isprime,
    "iscomposite": lambda x: sympy.divisor_count(x) > 2,
    "issquarefree": is_squarefree,
    "issquare": lambda x: sympy.sqrt(x).is_Integer,
    "prime": sympy.prime,
    "composite": sympy.composite,
    "squarefree": lambda x: naive_notation.nth(is_squarefree, x),
    "tau": sympy.divisor_count,
    "radical": lambda x: sympy.prod(sympy.primefactors(x)),
    "leastprime": lambda x: (sympy.primefactors(x) or [1])[0],
    "largestprime": lambda x: (sympy.primefactors(x) or [1])[-1],
}


@pytest.mark.parametrize("name", WELL_KNOWN)
def test_well_known_functions_are_those_of_sympy(name):
    known = WELL_KNOWN[name]
    function = BY_SYMPY.get(name) or getattr(sympy, known.in_sympy)
    assert all(
        known.value(x) == int(bool(function(x)) if name[:2] == "is" else function(x))
        for x in range(known.least, 30)
    )


def test_an_exported_formula_is_an_ordinary_expression():
    n = sympy.Symbol("n")
    assert ran("sum:1 sum:1 2")[0].sympy().formula == n * (n + 1)
    assert ran("ahead:2 phi")[0].sympy().formula == sympy.totient(n + 2)
    for formula in ["+ back:1 back:2", "convolve prime tau", "select f77", "f813", "euler digit:2 9 mod n 5"]:
        program, terms = ran(formula)
        exported = program.sympy()
        assert exported.formula.subs(n, exported.start + 5).doit() == terms[5]
    assert ran("+ back:1 back:2")[0].sympy()[2000] == sympy.fibonacci(2003)
    assert ran("* 2 back:1")[0].latex() == r"a(n) = 2 a\left(n - 1\right) \quad (n \geq 1),\quad a(0) = 2"


@pytest.mark.parametrize("formula", ["pi ^ 10 * 50 n", "surd:3 2 ^ 10 * 50 n", "sqrt + 1 ^ 100 * 50 n"])
def test_floors_of_large_numbers_are_exported_exactly(formula):
    program, terms = ran(formula)
    assert program.sympy()[:LENGTH] == terms


def test_a_long_period_is_exported():
    terms = 2 * random.Random(0).choices(range(9), k=300)
    exported = program_of(Rule(GRAMMAR, ("back", 300)), np.array(terms, object), None).sympy()
    assert exported[280:320] == terms[280:320] and len(exported.formula.args) == 2


@pytest.mark.parametrize(
    ("program", "lines"),
    [
        ("* n n bare skip:0", ("a(n) = (-4, 7, 30)[n^2 mod 3]",)),
        ("1 bare skip:1 term:2", ("a(n) = 7", "given a(0) = 30")),
        ("back:2 bare skip:0 term:2 term:0", ("a(n) = a(n-2)", "given a(0) = 30, a(1) = -4")),
        (
            "* 2 back:1 bare skip:0 term:1",
            ("a(n) = 2*a(n-1) mod 3", "given a(0) = 1", "where 0 is -4, 1 is 7, 2 is 30"),
        ),
    ],
)
def test_numbers_that_were_read_as_symbols_are_numbers_again(program, lines):
    result = algoprob.run(program, "recurrence", length=9, alphabet=["-4", "7", "30"])
    assert result.program.listing[: len(lines)] == lines
    assert result.program.sympy()[:9] == list(map(int, result.output))
    assert result.program.latex().endswith("stand for } -4, 7, 30") == lines[-1].startswith("where")


@pytest.mark.parametrize(
    "formula", ["change:1 " * 40 + "n", "sqrt + n " * 40 + "n", "of * n+1 n+1 " * 30 + "1"]
)
def test_a_deep_formula_is_shown_in_proportion(formula):
    program, terms = ran(formula)
    assert len("".join(program.listing)) < 20 * len(formula)
    assert program.sympy()[:LENGTH] == terms


def test_a_program_stays_a_plain_value():
    result = algoprob.run("* back:1 n bare skip:0 term:5", "recurrence", length=4)
    twin = pickle.loads(pickle.dumps(result))
    assert twin == result and twin.program.sympy()[:4] == result.output == [5, 5, 10, 30]
    assert set(json.loads(result.to_json())["program"]) == {
        "text",
        "code",
        "length",
        "bits",
        "listing",
        "machine",
    }
    assert str(result).index("a(n) = n*a(n-1)") < str(result).index("* back:1 n")


def test_other_programs_refuse():
    for export in (algoprob.Program.sympy, algoprob.Program.latex):
        with pytest.raises(algoprob.InputError, match="only a formula can be exported"):
            export(algoprob.Program("out:1", "011", 3, 3.0))


def test_sympy_is_loaded_only_to_export():
    code = "import algoprob, sys; print(algoprob.run('n bare skip:0', 'recurrence'), 'sympy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("False\n")
