"""Reads a program's listing as a person would, and works out its terms. Nothing here imports algoprob.

A parser's method gives a function of the names in scope. The functions below are as their glosses say.
"""

import functools
import math
import operator
import re
from fractions import Fraction
from itertools import count, islice, takewhile


def divisors(x):
    return [d for d in range(1, whole(x) + 1) if x % d == 0]


def is_prime(x):
    return x > 1 and all(x % d for d in range(2, math.isqrt(whole(x)) + 1))


def prime_powers(x):
    return [p ** valuation(x, p) for p in divisors(x) if is_prime(p)]


def valuation(x, base):
    return next(power for power in count() if x % base ** (power + 1))


def digits(x, base):
    return digits(x // base, base) + [x % base] if x >= base else [x]


def number(own, base):
    return functools.reduce(lambda total, digit: total * base + digit, own)


def nth(test, place, start=1):
    return next(islice(filter(test, count(start)), whole(place) - 1, None))


def whole(x):
    assert x == int(x)
    return int(x)


def pairs(x, base):
    return zip(digits(x, base), digits(x, base)[1:], strict=False)


def row(x):
    return next(r for r in count() if x < (r + 1) * (r + 2) // 2)


def chain(f, g, x):
    return f(x) + (chain(f, g, g(x)) if 0 < g(x) < x else 0)


@functools.cache
def invert(f, n):
    return sum(f(i) * invert(f, n - i) for i in range(1, n + 1)) if n else 1


@functools.cache
def exponential(f, n):
    return sum(math.comb(n - 1, i - 1) * f(i) * exponential(f, n - i) for i in range(1, n + 1)) if n else 1


@functools.cache
def euler(f, n):
    weights = (sum(d * f(d) for d in divisors(i)) * euler(f, n - i) for i in range(1, n + 1))
    return sum(weights) // n if n else 1


def coefficient(n, series):
    """At a tiny x, the coefficients are the digits of the value."""
    unit = 2**200
    return (round(Fraction(series(Fraction(1, unit))) * unit ** whole(n)) + unit // 2) % unit - unit // 2


FUNCTIONS = {
    "floor": math.floor,
    "sqrt": lambda x: power(x, Fraction(1, 2)),
    "log": math.log,
    "π": math.pi,
    "e": math.e,
    "gcd": math.gcd,
    "min": min,
    "max": max,
    "xor": operator.xor,
    "bitand": operator.and_,
    "binomial": lambda x, y: math.comb(x, y) if y >= 0 else 0,
    "row": row,
    "column": lambda x: x - row(x) * (row(x) + 1) // 2,
    "prime": lambda x: nth(is_prime, x),
    "tau": lambda x: len(divisors(x)),
    "sigma": lambda x: sum(divisors(x)),
    "phi": lambda x: sum(math.gcd(x, y) == 1 for y in range(1, x + 1)),
    "mu": lambda x: math.prod(-is_prime(power) for power in prime_powers(x)),
    "digitsum": lambda x, base: sum(digits(x, base)),
    "digitproduct": lambda x, base: math.prod(digits(x, base)),
    "length": lambda x, base: len(digits(x, base)),
    "reversed": lambda x, base: number(digits(x, base)[::-1], base),
    "rises": lambda x, base: sum(one < other for one, other in pairs(x, base)),
    "falls": lambda x, base: sum(one > other for one, other in pairs(x, base)),
    "digitset": lambda x, base: sum({2 ** min(digit, 32) for digit in digits(x, base)}),
    "valuation": valuation,
    "digit": lambda x, place, base: x // base**place % base,
    "rebase": lambda x, base, other: number(digits(x, base), other),
    "count": lambda x, y, base: len(
        re.findall(f"(?={''.join(map(str, digits(y, base)))})", "".join(map(str, digits(x, base))))
    ),
    "orbit": lambda f, x, n: functools.reduce(lambda own, _: f(own), range(n), x),
    "occurs": lambda f, x: list(takewhile(lambda own: own <= x, map(f, count(1)))).count(x),
    "spelled": lambda f, base, x: [digit for m in range(1, x + 1) for digit in digits(f(m), base)][x - 1],
    "chain": chain,
    "invert": invert,
    "exponential": exponential,
    "euler": euler,
}
FOLDS = {"sum": sum, "product": math.prod, "max": max}
RELATIONS = {"=": "eq", "≠": "ne", "<": "lt", "≤": "le", ">": "gt", "≥": "ge"}
TESTS = {"prime": is_prime, "even": lambda x: x % 2 == 0, "odd": lambda x: x % 2 == 1}


def divided(x, y):
    own = Fraction(x) / Fraction(y)
    return int(own) if own.denominator == 1 else own


def power(x, y):
    if y == int(y):
        return x**y
    near = round(x**y)
    return near if near**y.denominator == x else x**y


def lifted(function, *parts):
    return lambda at: function(*(part(at) for part in parts))


def bound(letter, body):
    return lambda at: functools.cache(lambda x: body(at | {letter: x}))


class Parser:
    def __init__(self, text):
        self.words = [*re.findall(r"-th|\d+|\w+|\S", text), "", ""]

    def take(self, phrase):
        if self.words[: len(own := phrase.split())] == own:
            del self.words[: len(own)]
            return True
        return False

    def need(self, phrase, result=None):
        assert self.take(phrase), (phrase, self.words)
        return result

    def phrase(self):
        if self.words[:3] in (["the", "least", "divisor"], ["the", "greatest", "divisor"]):
            _, end, _, letter, _ = (self.words.pop(0) for _ in range(5))
            own, pick = self.need("for which", self.value()), min if end == "least" else max
            test = self.need(", or else 0", bound(letter, self.condition()))
            return lifted(lambda test, x: pick(filter(test, divisors(x)), default=0), test, own)
        if self.take("the coefficient of x ^"):
            return lifted(coefficient, self.need("in", self.atom()), bound("x", self.value()))
        if self.take("the"):
            place, of_primes = self.need("-th", self.atom()), self.take("prime")
            letter = self.words.pop(0)
            start = self.need("for which", 1 if of_primes else self.need("≥") or self.value()({}))
            test = bound(letter, self.condition())
            return lifted(
                lambda f, x: nth(lambda k: (not of_primes or is_prime(k)) and f(k), x, start), test, place
            )
        if self.words[1] == "↦":
            return bound(self.need("↦", self.words.pop(0)), self.value())
        yes = self.value()
        if not self.take("if"):
            return yes
        test, no = self.need(", else", self.condition()), self.phrase()
        return lambda at: yes(at) if test(at) else no(at)

    def condition(self):
        tests, joint = [self.test()], self.words[0]
        while joint in ("and", "or") and self.take(joint):
            tests.append(self.test())
        return lambda at: (any if joint == "or" else all)(test(at) for test in tests)

    def test(self):
        kept = list(self.words)
        try:
            left = self.value()
        except AssertionError:  # so the bracket holds conditions
            self.words = kept
            self.need("(")
            return self.need(")", self.condition())
        if not self.take("is"):
            return lifted(getattr(operator, RELATIONS[self.words.pop(0)]), left, self.value())
        wanted, word = not self.take("not"), self.words.pop(0)
        if word in TESTS:
            return lambda at: TESTS[word](left(at)) == wanted
        values = [int(word)]
        while self.take(","):
            values.append(int(self.words.pop(0)))
        self.need("or")
        values.append(int(self.words.pop(0)))
        return lambda at: (left(at) in values) == wanted

    def value(self):
        own = self.sum()
        return lifted(operator.mod, own, self.power()) if self.take("mod") else own

    def sum(self):
        own = lifted(operator.neg, self.product()) if self.take("-") else self.product()
        while self.words[0] in ("+", "-"):
            own = lifted(operator.add if self.words.pop(0) == "+" else operator.sub, own, self.product())
        return own

    def product(self):
        own = self.power()
        while re.fullmatch(r"[*/(]|[a-zπ]\d*", self.words[0]):
            own = lifted(divided if self.take("/") else (self.take("*"), operator.mul)[1], own, self.power())
        return own

    def power(self):
        own = self.atom()
        if self.take("!"):
            return lifted(math.factorial, own)
        return lifted(power, own, self.atom()) if self.take("^") else own

    def listed(self):
        parts = [self.phrase()]
        while self.take(","):
            parts.append(self.phrase())
        return parts

    def atom(self):
        word = self.words.pop(0)
        if word.isdecimal():
            return lambda at: int(word)
        if word == "|":
            return lifted(abs, self.need("|", self.value()))
        if word == "[":
            return lifted(int, self.need("]", self.condition()))
        if word == "(":
            parts = self.need(")", self.listed())
            if len(parts) == 1:
                return parts[0]
            return lifted(
                lambda x, *values: values[x], self.need("[") or self.need("]", self.value()), *parts
            )
        assert word.isidentifier()
        if re.fullmatch(r"[cdeijklmnpqrxπ]\d*", word) or not self.take("("):
            return lambda at: at[word]
        parts = self.listed()
        if self.take("for"):
            return self.need(")", self.fold(FOLDS[word], parts[0]))
        return self.need(")", lambda at: at[word](*(part(at) for part in parts)))

    def fold(self, function, body):
        if self.take("the prime powers"):
            letter, places = self.need("in", self.words.pop(0)), lifted(prime_powers, self.value())
        elif (letter := self.words.pop(0)) and self.take("dividing"):
            places = lifted(divisors, self.value())
        else:
            low = self.need("=") or self.need("to", self.value())
            places = lifted(lambda low, high: range(low, whole(high) + 1), low, self.value())
        return lifted(lambda f, own: function(map(f, own)), bound(letter, body), places)


def parsed(text):
    parser = Parser(text)
    own = parser.phrase()
    assert not parser.words[0], parser.words
    return own


def terms_of(listing, length, names=()):
    scope, given, starts = FUNCTIONS | dict(names), {}, []
    for line in listing[1:]:
        if found := re.fullmatch(r"where (\w+)\(m\) = (.*)", line):
            scope[found[1]] = bound("m", parsed(found[2]))(scope)
        elif found := re.fullmatch(r"given a\((\d+)\) to a\(\d+\) = (.*)", line):
            given = dict(enumerate(map(int, found[2].split(", ")), int(found[1])))
        elif line.startswith("given"):
            given = {int(n): int(term) for n, term in re.findall(r"a\((\d+)\) = (-?\d+)", line)}
        elif found := re.fullmatch(r"the first term is a\((\d)\)", line):
            starts = [int(found[1])]
    first, formula, terms = min([*starts, *given]), parsed(listing[0].removeprefix("a(n) = ")), []
    if f"terms before a({first}) count as 0" in listing:
        scope["a"] = lambda n: terms[n - first] if n >= first else 0
    else:
        scope["a"] = lambda n: dict(enumerate(terms, first))[n]
    for n in range(first, first + length):
        terms.append(given[n] if n in given else formula(scope | {"n": n}))
    return terms
