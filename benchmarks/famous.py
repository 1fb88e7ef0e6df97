"""Well-known sequences, from their definitions."""

import math
from itertools import groupby

from flint import fmpz


def iterated(step, start, count):
    terms = [start]
    while len(terms) < count:
        terms.append(step(terms))
    return terms


def recaman(terms):
    back = terms[-1] - len(terms)
    return back if back > 0 and back not in terms else terms[-1] + len(terms)


def said(terms):
    return int("".join(f"{len(list(run))}{digit}" for digit, run in groupby(str(terms[-1]))))


def rule_30(rows):
    row = [0, 0, *rows[-1], 0, 0]
    return [row[place] ^ (row[place + 1] | row[place + 2]) for place in range(len(row) - 2)]


def famous():
    """The terms of each, and how many of them are given."""
    primes = [m for m in range(400) if fmpz(m).is_prime()]
    words = {
        "the primes' indicator": "".join(str(int(m in primes)) for m in range(1, 321)),
        "Champernowne's binary word": "".join(f"{m:b}" for m in range(1, 99))[:320],
        "rule 30's rows": "".join(str(cell) for row in iterated(rule_30, [1], 20) for cell in row)[:320],
    }
    numbers = {
        "squares of primes": [prime**2 for prime in primes[:35]],
        "digits of the root of 2": list(map(int, str(math.isqrt(2 * 10**68)))),
        "partition numbers": [int(fmpz(n).partitions_p()) for n in range(35)],
        "Bell numbers": [int(fmpz.bell_number(n)) for n in range(35)],
        "the Collatz orbit of 27": iterated(lambda a: 3 * a[-1] + 1 if a[-1] % 2 else a[-1] // 2, 27, 35),
        "Recaman's sequence": iterated(recaman, 0, 35),
    }
    return (
        {name: (word, 256) for name, word in words.items()}
        | {name: (terms, 25) for name, terms in numbers.items()}
        | {"look-and-say": (iterated(said, 1, 14), 12)}
    )
