"""Sequences that spell out a real number: its digits, its continued fraction, or floors of its multiples."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.formulas.finders.building import backs, plus, shifted
from algoprob.formulas.finders.constants import Real, reals_between, stock_of
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import Formula, N

# How far these finders look. They are choices, not tuned.
FEWEST_BITS, MOST_BITS = 10, 128  # of a number that is to be named
USUAL_BASES, LARGEST_BASE = (10, 16), 256
MOST_WHOLE_DIGITS = 3  # before the point
MOST_LOST_ZEROS = 1  # after the point, and before the first term
FEWEST_FLOORS, MOST_FLOORS = 6, 4096
MOST_COMPARED = 256  # floors, two by two
LARGEST_FLOOR = 1 << 20  # of a term, or of a number; floats must be exact enough
MOST_SLOPES, MOST_ALIKE = 64, 2  # that are tried, and proposed
OFFSETS = range(4)  # the number of the first term


def digits(puzzle: Puzzle) -> Iterator[Formula]:
    """The base is taken to be just above the largest digit, or else a usual one."""
    head = puzzle.terms[:MOST_BITS].tolist()
    if "expansion" not in puzzle.grammar.codewords or not 0 <= min(head) < max(head) < LARGEST_BASE:
        return
    least = max(head) + 1
    usual = [base for base in USUAL_BASES if base >= least][:1]
    for base in {least, *usual} if puzzle.modulus else {least, least + 1, *usual}:
        read = head[: int(MOST_BITS / math.log2(base))]
        if not any(read) or base ** len(read) < 1 << FEWEST_BITS:
            continue
        whole = sum(digit * base**power for power, digit in enumerate(reversed(read)))
        # A first 0 is the first digit after the point, or the one before it.
        for before in range(-MOST_LOST_ZEROS, MOST_WHOLE_DIGITS + 1) if read[0] else (0, 1):
            unit = Fraction(base) ** (before - len(read))
            for real in reals_between(whole * unit, (whole + 1) * unit, puzzle.grammar):
                yield shifted(("expansion", base, real.times()), max(-before, 0) if read[0] else -before)


def quotients(puzzle: Puzzle) -> Iterator[Formula]:
    """Continued fractions, and the numerators and denominators of their convergents."""
    head = puzzle.terms[:MOST_BITS].tolist()
    if "quotients" not in puzzle.grammar.codewords or len(head) < 3:
        return
    for real in _with_quotients(head, puzzle.grammar):
        yield "quotients", real.times()
    last, before = backs(2)
    for real in _with_convergents(head, puzzle.grammar):
        yield "+", ("*", ("quotients", real.times()), last), before


def _with_quotients(terms: list[int], grammar: Grammar) -> Iterator[Real]:
    """The number lies between its last convergent and the one that a further quotient of 1 would give."""
    if not terms or not 0 <= terms[0] < LARGEST_FLOOR or min(terms[1:], default=0) < 1:
        return
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    for term in terms:
        if (term * bottom).bit_length() > MOST_BITS // 2:
            break
        top, bottom, last_top, last_bottom = term * top + last_top, term * bottom + last_bottom, top, bottom
    if bottom.bit_length() > FEWEST_BITS // 2:
        low, high = sorted([Fraction(top, bottom), Fraction(top + last_top, bottom + last_bottom)])
        yield from reals_between(low, high, grammar)


def _with_convergents(terms: list[int], grammar: Grammar) -> Iterator[Real]:
    """a(n) = quotient × a(n-1) + a(n-2). Numerators come after 0, 1, and denominators after 1, 0."""
    yield from _with_quotients(_quotients_in([0, 1, *terms]), grammar)
    if terms[0] == 1:  # they say nothing of the whole part, so it is chosen to be short
        for real in _with_quotients([0, *_quotients_in([0, *terms])], grammar):
            yield real._replace(q=real.q % real.r) if real.p > 0 else real


def _quotients_in(terms: list[int]) -> list[int]:
    """None at all, if a step is not as between convergents."""
    found = []
    for before, last, term in zip(terms, terms[1:], terms[2:], strict=False):
        if last < 1 or (term - before) % last:
            return []
        found.append((term - before) // last)
    return found


def floors(puzzle: Puzzle) -> Iterator[Formula]:
    """Beatty sequences floor(c n + d) for an irrational c, their differences, and their indicators."""
    head, grammar = puzzle.terms[:MOST_FLOORS], puzzle.grammar
    if "surd" not in grammar.codewords or max(map(abs, head)) >= LARGEST_FLOOR:
        return
    terms = head.astype(np.int64)
    yield from _floors(terms, grammar)
    if np.ptp(terms) != 1:
        return
    if not 0 <= terms.min() <= terms.max() <= 1:
        yield from (("change", 1, total) for total in _floors(terms.cumsum(), grammar, any_start=True))
        return
    for is_flipped, bits in enumerate((terms, 1 - terms)):
        found: list[Formula] = [("occurs", places) for places in _floors(np.flatnonzero(bits) + 1, grammar)]
        # Modulo 2, steps of 1 and 2 print the same as steps of 1 and 0, and may have the simpler slope.
        for steps in (bits, 2 - bits, 2 + bits) if puzzle.modulus == 2 else (bits,):
            found += [("change", 1, total) for total in _floors(steps.cumsum(), grammar, any_start=True)]
        yield from (("not", formula) if is_flipped else formula for formula in found)


def _floors(terms: Counts, grammar: Grammar, any_start: bool = False) -> Iterator[Formula]:
    """With `any_start`, they may all be off by the same amount."""
    if len(terms) < FEWEST_FLOORS or np.ptp(np.diff(terms)) != 1:
        return
    # Two floors differ by less than 1 from what the slope would make it.
    compared = np.arange(0, len(terms), math.ceil(len(terms) / MOST_COMPARED))
    earlier, later = (compared[side] for side in np.triu_indices(len(compared), 1))
    rises, runs = terms[later] - terms[earlier], later - earlier
    if (low := ((rises - 1) / runs).max()) >= (high := ((rises + 1) / runs).min()):
        return
    stock = stock_of(grammar)
    places, shifts = stock.between(low, high)
    exact = np.flatnonzero(stock.is_exact[places])[:MOST_SLOPES]
    places, shifts = places[exact], shifts[exact]
    r, found = stock.r[places], set()
    for offset in OFFSETS:
        x = np.arange(len(terms)) + offset
        tops = np.trunc(np.outer(stock.multiples[places], x)).astype(np.int64) + np.outer(shifts, x)
        # Each term leaves a range for the number that is added before dividing. Take the one nearest 0.
        gaps = np.outer(r, terms) - tops
        least, most = gaps.max(axis=1), gaps.min(axis=1) + r - 1
        if any_start:
            least, most = least - most // r * r, most % r
        added = np.minimum(least.clip(min=0), most)
        for row in islice(np.flatnonzero(least <= most), MOST_ALIKE):
            found.add(stock.real(places[row], shifts[row]).times(plus(N, offset), int(added[row])))
    yield from grammar.shortest_first(found)[:MOST_ALIKE]
