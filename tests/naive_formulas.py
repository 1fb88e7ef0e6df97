"""A slow, obvious evaluator of formulas, one term at a time. Nothing here imports algoprob.

The operators of `recurrence` have their limits here. The others have their mathematical definitions, and
raise `TooHard` well before the machine's budgets would matter.
"""

import functools
import itertools
import math
from collections import Counter
from decimal import Decimal, localcontext
from fractions import Fraction

FURTHEST, MOST_BITS, LARGEST_PARTITIONED, LONGEST_SUM = 300, 200, 16, 40

ARITY = {"n": 0, "n+1": 0, "zero": 0, "?": 0, "number": 0, "back": 0, "if": 3}
ARITY |= dict.fromkeys(["at", "sqrt", "abs", "product", "sum", "change", "divisors", "undivisors"], 1)
ARITY |= dict.fromkeys(["where", "row", "column"], 1)
ARITY |= dict.fromkeys(["+", "-", "*", "div", "mod", "^", "=", "<", "gcd"], 2)
RECURRENCE = dict(ARITY)
ARITY |= dict.fromkeys(["not", "root", "digitsum", "digitproduct", "length", "reversed", "rises", "falls"], 1)
ARITY |= dict.fromkeys(["digitset", "valuation", "ahead", "delay", "orbit", "select", "occurs", "rowsums"], 1)
ARITY |= dict.fromkeys(["spelled", "peak", "invert", "euler", "binomials", "exponential"], 1)
ARITY |= dict.fromkeys(["multiplicative", "greatest", "least"], 1)
ARITY |= dict.fromkeys(["min", "max", "xor", "and", "binomial", "kronecker", "count", "digit", "rebase"], 2)
ARITY |= dict.fromkeys(["of", "interleave", "chain", "convolve", "dirichlet"], 2)
ARITY |= dict.fromkeys(["call", "automaton", "cyclotomic", "uncyclotomic"], 0)
ARITY |= dict.fromkeys(["pi", "e", "golden", "expansion", "quotients", "sums"], 1)
ARITY |= dict.fromkeys(["rowin", "columnin", "neighbours", "ring", "parent"], 1)
ARITY |= dict.fromkeys(["log", "surd", "above", "fermat"], 2)

IN_A_BASE = {"digitsum", "digitproduct", "length", "reversed", "rises", "falls", "digitset", "valuation"}
IN_A_BASE |= {"count", "digit", "rebase", "spelled", "expansion"}
IN_ROWS = {"above", "neighbours", "ring"}
NUMBERED = {"number", "back", "sum", "change", "root", "ahead", "delay", "orbit"} | IN_A_BASE
NUMBERED |= {"surd", "parent", "automaton", "cyclotomic", "uncyclotomic", "sums", "fermat"} | IN_ROWS
# No other formula can look up the values of one that has these.
NOT_ALONE = {"back", "at", "where", "parent"} | IN_ROWS


class NoValue(Exception):
    pass


class TooHard(Exception):
    """This evaluator cannot say."""


def require(condition):
    if not condition:
        raise NoValue


def small(value):
    require(value.bit_length() <= 2**17)
    return value


def modest(number, most=2**MOST_BITS):
    if abs(number) > most:
        raise TooHard
    return number


def stands_alone(formula):
    parts = [part for part in formula if isinstance(part, tuple)]
    return formula[0] not in NOT_ALONE and all(map(stands_alone, parts))


@functools.cache
def listed(formula, place):
    """A value that another formula looks up."""
    require(place >= 0 and stands_alone(formula))
    return value(formula, place, None, False)


def value(formula, n, terms, padded):
    """a(n), after these `terms`. They are None in a formula that is looked up."""
    name = formula[0]
    if terms is None and name in ("sum", "change", "product", "divisors", "undivisors"):
        modest(n, FURTHEST)
    if name in RECURRENCE:
        result = of_recurrence(formula, n, terms, padded)
        return modest(result) if terms is None else result

    def of(part, place=n):
        return modest(listed(part, place) if terms is None else value(part, place, terms, padded))

    numbers, operands = (formula[1:2], formula[2:]) if name in NUMBERED else ((), formula[1:])
    if name in POINTWISE:
        return modest(POINTWISE[name](*map(of, operands), *numbers))
    if name in TRANSFORMS:  # each needs all values so far. As functions, its operands start at 1.
        places = range(modest(n, FURTHEST) + 1)
        return modest(TRANSFORMS[name](n + 1, *({i + 1: of(f, i) for i in places} for f in operands)))
    if name == "sums":
        return sum_of_members(*numbers, [of(*operands, i) for i in range(modest(n, LONGEST_SUM) + 1)])
    if name == "parent":
        (k,), x = numbers, of(*operands)
        return k * value(("at", ("number", n - x + x // k)), n, terms, padded) + x % k
    if name in IN_ROWS:
        return from_rows_above(name, *numbers, operands[0], n, terms, padded, *map(of, operands[1:]))
    if name == "of":
        return listed(formula[1], of(formula[2]) - 1)
    return modest(looking_up(formula, n))


def of_recurrence(formula, n, terms, padded):
    def of(part, place=n):
        return listed(part, place) if terms is None else value(part, place, terms, padded)

    def term(place):
        require(place < n and (place >= 0 or padded))
        return terms[place] if place >= 0 else 0

    match formula:
        case ("n",) | ("n+1",):
            return n + (formula[0] == "n+1")
        case ("zero",):
            return 0
        case ("?",):
            raise NoValue
        case ("number", k):
            return k
        case ("back", k):
            return term(n - k)
        case ("at", f):
            return term(of(f))
        case ("if", test, yes, no):
            return of(yes) if of(test) else of(no)
        case ("sum", k, f):
            return sum(of(f, place) for place in range(n, -1, -k))
        case ("change", k, f):
            return of(f) - (of(f, n - k) if n >= k else 0)
        case ("divisors", f):
            return sum(of(f, d - 1) for d in range(1, n + 2) if (n + 1) % d == 0)
        case ("undivisors", f):
            return of(f) - sum(of(formula, d - 1) for d in range(1, n + 1) if (n + 1) % d == 0)
        case ("product", f):
            result = of(f, 0)
            for place in range(1, n + 1):
                result = small(result * of(f, place))
            return result
        case ("sqrt", f):
            require((x := of(f)) >= 0)
            return math.isqrt(x)
        case ("row" | "column", f):
            require((rest := of(f)) >= 0)
            row = math.isqrt(2 * rest)
            row -= row * (row + 1) // 2 > rest
            return row if formula[0] == "row" else rest - row * (row + 1) // 2
        case ("where", f):
            require(stands_alone(f))
            passed = 0
            for place in range(64 * (n + 1)):
                if (passed := passed + bool(of(f, place))) > n:
                    return place + 1
            raise NoValue
        case ("abs", f):
            return abs(of(f))
    name, x, y = formula[0], of(formula[1]), of(formula[2])
    if name == "^":
        require(y >= 0 and (abs(x) < 2 or y <= 2**17 / math.log2(abs(x))))
        return small(x**y) if abs(x) > 1 or y == 0 else x ** (2 - y % 2)
    if name in ("div", "mod"):
        require(y != 0)
        return x // y if name == "div" else x % y
    if name == "*":
        return small(x * y)
    return (
        math.gcd(x, y) if name == "gcd" else {"+": x + y, "-": x - y, "=": int(x == y), "<": int(x < y)}[name]
    )


def looking_up(formula, n):
    def values(f):
        for place in itertools.count():
            yield listed(f, modest(place, FURTHEST))

    def item(items):
        return next(itertools.islice(items, modest(n, FURTHEST), None))

    match formula:
        case ("call", _, body):
            return listed(body, n)
        case ("ahead", k, f):
            return listed(f, n + k)
        case ("delay", k, f):
            return listed(f, n - k) if n >= k else 0
        case ("interleave", f, g):
            return listed(g if n % 2 else f, n // 2)
        case ("orbit", k, f):
            require(stands_alone(f))
            return functools.reduce(lambda x, _: listed(f, x - 1), range(modest(n, FURTHEST)), k)
        case ("select", f):
            return item(m for m, x in enumerate(values(f), 1) if x)
        case ("occurs", f):
            return list(itertools.takewhile(lambda x: x <= n + 1, values(f))).count(modest(n, FURTHEST) + 1)
        case ("rowsums", f):
            entries = values(f)
            return item(sum(itertools.islice(entries, size)) for size in itertools.count(1))
        case ("spelled", k, f):
            return item(digit for x in values(f) for digit in digits(x, k))
        case ("rowin" | "columnin", f):
            cells = ((row, column) for row, length in enumerate(values(f)) for column in range(length))
            return item(cells)[formula[0] == "columnin"]
        case ("automaton", k):
            row = math.isqrt(modest(n, FURTHEST))
            return cell(k, row, n - row * row - row)
        case ("cyclotomic" | "uncyclotomic", k):
            series = cyclotomic(modest(k, FURTHEST), modest(n, FURTHEST) + 1)
            return (series if formula[0] == "cyclotomic" else quotient([1] + [0] * n, series))[n]
        case ("expansion", k, f):
            require(k >= 2)
            places = 256 // math.ceil(math.log2(k))
            whole, part = divmod(real(f, k**places), 1)
            fraction = (math.floor(part * k**place) % k for place in range(1, places + 1))
            return [*(digits(whole, k) if whole else []), *fraction][modest(n, places - 1)]
        case ("quotients", f):
            x = real(f, 2**256)
            for _ in range(modest(n, LONGEST_SUM) + 1):
                whole, part = divmod(x, 1)
                if not 2**-16 < part < 1 - 2**-16:  # the machine waits for more bits
                    raise TooHard
                x = 1 / part
            return whole
    raise AssertionError(formula)


def real(formula, unit):
    """f(m) / m for a huge m, where f is plain arithmetic."""
    m = unit * 2**64

    def far(part):
        name, operands = part[0], part[1 + (part[0] in NUMBERED) :]
        if name in ("pi", "e", "golden", "log", "surd"):
            return POINTWISE[name](*map(far, operands), *part[1 : len(part) - len(operands)])
        if name in ("+", "-", "*", "div", "sqrt"):
            return value((name, *(("number", far(operand)) for operand in operands)), m - 1, [], False)
        if name not in ("n", "n+1", "number", "zero"):
            raise TooHard
        return value(part, m - 1, [], False)

    require(stands_alone(formula) and 0 <= (x := Fraction(far(formula), m)) < 2**64)
    return x


def from_rows_above(name, k, shape, n, terms, padded, left=None):
    rows, start = [], 0
    while start <= n:
        require(0 < (length := listed(shape, len(rows))) <= 2**32)
        rows, start = [*rows, range(start, start + length)], start + length
    up, column = k if name == "above" else 1, rows[-1].index(n)
    if up >= len(rows):
        require(padded)
        return 0
    row = rows[-1 - up]
    middle = column - (len(rows[-1]) - len(row)) // 2
    columns = [column - left] if name == "above" else [middle - 1, middle, middle + 1]
    columns = [at % len(row) if name == "ring" else at for at in columns]
    return read([terms[row[at]] if 0 <= at < len(row) else 0 for at in columns], k)


@functools.cache
def cell(rule, time, place):
    if time == 0:
        return int(place == 0)
    return rule // 2 ** read([cell(rule, time - 1, place + step) for step in (-1, 0, 1)], 2) % 2


def quotient(top, bottom):
    """Of two series, where the second starts with 1 or -1."""
    found = []
    for coefficient in top:
        found.append(
            bottom[0] * (coefficient - sum(map(math.prod, zip(found[::-1], bottom[1:], strict=False))))
        )
    return found


@functools.cache
def fermat(base, modulus, k):
    require(0 < modulus < 2**27)
    return pow(base, (modulus - 1) // math.gcd(k, modulus - 1), modulus)


def cyclotomic(k, count):
    """x^k - 1 is the product of those of k's divisors."""
    whole = [(power == k) - (power == 0) for power in range(count)]
    return functools.reduce(quotient, [cyclotomic(d, count) for d in divisors(k)[:-1]], whole)


def sum_of_members(k, members):
    require(members == sorted(set(members)))
    return sorted(set(map(sum, itertools.combinations_with_replacement(members, k))))[len(members) - 1]


@functools.cache
def constant(name, y=1):
    """To 300 places. π is the series of Bailey, Borwein and Plouffe."""
    if name == "pi":
        parts = ((4, 1), (-2, 4), (-1, 5), (-1, 6))
        return sum(Fraction(top, (8 * i + shift) * 16**i) for i in range(250) for top, shift in parts)
    with localcontext(prec=300):
        return Fraction(
            {"e": Decimal(1).exp(), "golden": (1 + Decimal(5).sqrt()) / 2, "log": Decimal(y).ln()}[name]
        )


def multiple(name, x, y=1):
    require(y >= 1 and (x >= 0 or name != "log"))
    return math.floor(modest(x, 2**700) * constant(name, y))


def surd(y, x, k):
    require(x >= 0 and y >= 0)
    return root(y * x**k, modest(k, MOST_BITS))


def digits(x, base):
    """From the first to the last."""
    require(x >= 0 and base >= 2)
    return [x] if x < base else [*digits(x // base, base), x % base]


def read(numerals, base):
    return sum(digit * base**place for place, digit in enumerate(reversed(numerals)))


def prime_powers(m):
    """Each prime factor, with its exponent."""
    factors, divisor = Counter(), 2
    while m > 1:
        if m % divisor:
            divisor = divisor + 1 if divisor * divisor < m else m
        else:
            factors[divisor] += 1
            m //= divisor
    return factors.items()


def divisors(m):
    return [d for d in range(1, m + 1) if m % d == 0]


def kronecker(top, bottom):
    def over(prime):
        if prime == 2:
            return {1: 1, 7: 1, 3: -1, 5: -1}.get(top % 8, 0)
        return {0: 0, 1: 1, prime - 1: -1}[pow(top, (prime - 1) // 2, prime)]  # Euler's criterion

    require(bottom >= 0)
    if bottom == 0:
        return int(abs(top) == 1)
    return math.prod(over(prime) ** exponent for prime, exponent in prime_powers(modest(bottom, 10**7)))


def falling(top, count):
    """top (top - 1) … / count!, for any `top`."""
    return math.prod(range(top, top - count, -1)) // math.factorial(count)


def binomial(top, chosen):
    require(top >= 0)
    return falling(top, modest(min(chosen, top - chosen), LONGEST_SUM)) if 0 <= chosen <= top else 0


def root(x, k):
    require(x >= 0)
    result = 0
    for bit in reversed(range(x.bit_length())):
        if (result + 2**bit) ** min(k, MOST_BITS + 1) <= x:
            result += 2**bit
    return result


def bitwise(x, y, bit):
    """In two's complement, the top bit counts as negative."""
    width = max(x.bit_length(), y.bit_length())
    parts = [2**place * bit(x // 2**place % 2, y // 2**place % 2) for place in range(width + 1)]
    return sum(parts[:-1]) - parts[-1]


def valuation(x, k):
    require(x != 0 and k >= 2)
    return next(power for power in itertools.count() if x % k ** (power + 1))


def count(x, block, k):
    whole, part = digits(x, k), digits(block, k)
    return sum(whole[start : start + len(part)] == part for start in range(len(whole)))


def digit(x, place, k):
    require(place >= 0)
    return dict(enumerate(reversed(digits(x, k)))).get(place, 0)


def rebase(x, base, k):
    modest(abs(base) ** len(digits(x, k)))
    return read(digits(x, k), base)


POINTWISE = {
    "not": lambda x: 0 if x else 1,
    "min": lambda x, y: x if x < y else y,
    "max": lambda x, y: y if x < y else x,
    "xor": lambda x, y: bitwise(x, y, lambda a, b: a != b),
    "and": lambda x, y: bitwise(x, y, lambda a, b: a * b),
    "binomial": binomial,
    "kronecker": kronecker,
    "root": root,
    "digitsum": lambda x, k: sum(digits(x, k)),
    "digitproduct": lambda x, k: math.prod(digits(x, k)),
    "length": lambda x, k: len(digits(x, k)),
    "reversed": lambda x, k: read(digits(x, k)[::-1], k),
    "rises": lambda x, k: sum(a < b for a, b in itertools.pairwise(digits(x, k))),
    "falls": lambda x, k: sum(a > b for a, b in itertools.pairwise(digits(x, k))),
    "digitset": lambda x, k: sum({2 ** min(digit, 32) for digit in digits(x, k)}),
    "valuation": valuation,
    "count": count,
    "digit": digit,
    "rebase": rebase,
    "pi": lambda x: multiple("pi", x),
    "e": lambda x: multiple("e", x),
    "golden": lambda x: multiple("golden", x),
    "log": lambda y, x: multiple("log", x, y),
    "surd": surd,
    "fermat": fermat,
}


@functools.cache
def partitions(total, largest):
    if total == 0:
        return [()]
    sizes = range(1, min(total, largest) + 1)
    return [(size, *rest) for size in sizes for rest in partitions(total - size, size)]


def over_partitions(total, ways, orders=lambda parts: 1):
    """`ways` takes a size of part, and how many parts have it."""
    return sum(
        orders(len(parts)) * math.prod(itertools.starmap(ways, Counter(parts).items()))
        for parts in partitions(modest(total, LARGEST_PARTITIONED), total)
    )


def invert(m, f):
    """Ordered sums."""
    return int(
        over_partitions(m - 1, lambda size, k: Fraction(f[size] ** k, math.factorial(k)), math.factorial)
    )


def euler(m, f):
    """Unordered sums: the parts of one size are a multiset of its kinds."""
    return over_partitions(m - 1, lambda size, k: falling(f[size] + k - 1, k))


def exponential(m, f):
    """Partitions of a set."""
    share = over_partitions(
        m - 1, lambda size, k: Fraction(f[size], math.factorial(size)) ** k / math.factorial(k)
    )
    return int(math.factorial(m - 1) * share)


def chain(m, f, g):
    return f[m] + (chain(g[m], f, g) if 0 < g[m] < m else 0)


TRANSFORMS = {
    "peak": lambda m, f: max(f.values()),
    "chain": chain,
    "convolve": lambda m, f, g: sum(f[i] * g[m + 1 - i] for i in f),
    "invert": invert,
    "euler": euler,
    "binomials": lambda m, f: sum(falling(m - 1, i - 1) * f[i] for i in f),
    "exponential": exponential,
    "dirichlet": lambda m, f, g: sum(f[d] * g[m // d] for d in divisors(m)),
    "multiplicative": lambda m, f: math.prod(f[prime**exponent] for prime, exponent in prime_powers(m)),
    "greatest": lambda m, f: max((d for d in divisors(m) if f[d]), default=0),
    "least": lambda m, f: min((d for d in divisors(m) if f[d]), default=0),
}


def random_formula(rng, depth, names=RECURRENCE, head=None):
    """Of the operators with these `names`, and with any `head` at the top."""
    usual = [name for name in ("n", "number", "back") if name in names] * max(len(names) // 12, 1)
    name = head or rng.choice([name for name in names if depth or not ARITY[name]] + usual)
    if name == "call":
        return (
            name,
            "own",
            random_formula(rng, 1, [name for name in names if name not in {*NOT_ALONE, "call"}]),
        )
    choices = (1, 2, 2, 2, 3, 3, 4, 10, 10, 37) if name in IN_A_BASE else (1, 2, 3, 4)
    numbers = [rng.choice(choices)] if name in NUMBERED else []
    return (name, *numbers, *(random_formula(rng, depth - 1, names) for _ in range(ARITY[name])))
