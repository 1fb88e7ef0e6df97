"""Cyclotomic polynomials, power residues, and the sums of a set's members."""

import functools
import heapq
import math
from itertools import groupby, islice, repeat
from operator import add

import numpy as np
from flint import fmpz_poly

from algoprob.core.arrays import Counts
from algoprob.formulas.operators.defining import ANY, WORDS, Reach, define, define_numbered
from algoprob.formulas.values import LONGEST_LIST, OUT_OF_STEPS, UNDEFINED, Values, Window

# These are part of what a program means. They are choices, not tuned.
MOST_SUMS, MOST_SUMMANDS = 256, 32
LARGEST_MODULUS = 1 << 27


@functools.lru_cache(maxsize=32)
def _coefficients(k: int, inverse: bool) -> Counts:
    """Up to x^(k + 1): of Φ_k, or of (1 - x^k) / Φ_k. The first k of those are the period of 1 / Φ_k."""
    own = fmpz_poly.cyclotomic(k)
    if inverse:
        own = (1 - fmpz_poly([0, 1]) ** k) // own
    return np.array([int(own[power]) for power in range(k + 2)], np.int64)


def _cyclotomic(window: Window, k: int, inverse: bool = False) -> Values:
    if k > LONGEST_LIST:
        return window.constant(0, OUT_OF_STEPS)
    powers = window.n % k if inverse else window.n.clip(max=k + 1)
    return window.known(_coefficients(k, inverse)[powers.astype(np.int64)])


_GLOSS = "cyclotomic(k, x) is the k-th cyclotomic polynomial"
define(
    "cyclotomic",
    "the coefficient of x^{n} in cyclotomic({k}, x)",
    _cyclotomic,
    precedence=WORDS,
    gloss=_GLOSS,
    numbered=True,
)
define(
    "uncyclotomic",
    "the coefficient of x^{n} in 1/cyclotomic({k}, x)",
    functools.partial(_cyclotomic, inverse=True),
    precedence=WORDS,
    gloss=_GLOSS,
    numbered=True,
)


def _fermat(base: int, modulus: int, k: int) -> int | None:
    """base^((m - 1) / gcd(k, m - 1)) mod m. Modulo a prime m, it is 1 for the k-th powers other than 0."""
    if not 0 < modulus < LARGEST_MODULUS:
        return None
    value, square, exponent = 1 % modulus, base % modulus, (modulus - 1) // math.gcd(k, modulus - 1)
    while exponent > 0:
        value = value * square % modulus if exponent & 1 else value
        square, exponent = square * square % modulus, exponent >> 1
    return value


define_numbered(
    "fermat",
    "fermat({}, {}, {k})",
    _fermat,
    ANY,
    ANY,
    gloss="fermat(x, m, k) is x^((m - 1)/gcd(k, m - 1)) mod m: for a prime m, 1 if x is a k-th power",
)


def _sums(window: Window, k: int, operand: Values) -> Values:
    """The sums of k values of a rising list, each once and in order. The least m need only m values."""
    members, own_flags = operand
    flags = np.maximum.accumulate(own_flags)
    flags[1:][members[1:] <= members[:-1]] = UNDEFINED
    flags[MOST_SUMS if k <= MOST_SUMMANDS else 0 :] = OUT_OF_STEPS
    flags = np.maximum.accumulate(flags)
    count = int((flags < UNDEFINED).sum())
    sums = summands = members[:count].tolist()
    for _ in range(k - 1 if count else 0):
        merged = heapq.merge(*[map(add, sums, repeat(summand)) for summand in summands])
        sums = [total for total, _ in islice(groupby(merged), count)]
    return np.array(sums + [0] * (len(flags) - count), object), flags


define(
    "sums",
    "the {m}-th number that is a sum of {k} values of {}",
    _sums,
    ANY,
    precedence=WORDS,
    gloss="those are the values at 1, 2, 3, …, and each may be taken more than once",
    numbered=True,
    reach=Reach.SO_FAR,
)
