"""Formulas by exact linear algebra: p(n) a(n) = Σ p_i(n) f_i(n) + q(n), for polynomials p, p_i and q.

The features f_i are formulas, such as earlier terms. The relation is linear in the polynomials' coefficients,
so each n gives one equation for them. If those have just one solution, up to a factor, that is the relation.
It is fitted to the latest terms only, so an odd start does no harm.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from flint import fmpz_mat, nmod_mat

from algoprob.formulas.finders.building import backs, combination, number, over, plus, polynomial, times
from algoprob.formulas.finders.puzzle import RECENT_TERMS, Puzzle
from algoprob.formulas.operators import ONE, Formula, N

# A rank is quick to find modulo a prime, and with one so large hardly ever differs.
RANK_PRIME = (1 << 61) - 1
SPARE_ROWS = 3  # equations beyond the unknowns, where the sequence is long enough

# The shapes of relation that are tried. They are choices, not tuned.
LONGEST_ORDER = 24  # earlier terms in a recurrence
LONGEST_STRIDE = 12  # between those terms
LONGEST_STRIDED_ORDER = 4
HIGHEST_DEGREE = 4  # of p and the p_i, for strides of 1 and 2
LONGEST_POLYNOMIAL = 13  # coefficients of q, where it stands alone
LONGEST_ADDED_POLYNOMIAL = 3  # and where it is added to a recurrence
LARGEST_BASE = 16
MOST_INTERLEAVED, MOST_BRANCHES = 6, 4


def relation(
    puzzle: Puzzle,
    features: Sequence[Formula],
    degree: int = 0,
    free: int = 0,
    places: Sequence[int] | None = None,
    spare: int = 0,
) -> Formula | None:
    """The relation solved for a(n), if there is just one that holds at these `places`.

    p and the p_i have this `degree`, and q has `free` coefficients. `spare` more equations must confirm it.
    """
    solution = _solution(puzzle, features, degree, free, places, spare)
    if not solution:
        return None
    width = degree + 1
    lead = next((value for value in reversed(solution[:width]) if value), 0)
    if not lead:  # p is 0, so it says nothing of a(n)
        return None
    common = math.gcd(*solution) if lead > 0 else -math.gcd(*solution)
    solution = [value // common for value in solution]
    q_start = (len(features) + 1) * width
    blocks = [*(solution[start : start + width] for start in range(0, q_start, width)), solution[q_start:]]
    p, *others = (polynomial(block, puzzle.grammar) for block in blocks)
    top = combination(
        (scale, times(factor, feature))
        for (scale, factor), feature in zip(others, [*features, ONE], strict=True)
    )
    return over(top, combination([p]))


def _solution(
    puzzle: Puzzle,
    features: Sequence[Formula],
    degree: int,
    free: int,
    places: Sequence[int] | None,
    spare: int,
) -> list[int] | None:
    """The coefficients of p, of each p_i and of q, each from its lowest power up."""
    terms, columns = puzzle.terms, [puzzle.recent_values(feature) for feature in features]
    unknowns = (len(features) + 1) * (degree + 1) + free
    needed = unknowns - 1  # equations, since the common factor stays open
    recent = (places or range(len(terms)))[-RECENT_TERMS:]
    usable = [n for n in recent if all(n in column for column in columns)]
    if len(usable) < max(needed + spare, 1):
        return None
    # A stretch of equal terms says little, so a relation that is not unique is tried on more of them.
    for count in (needed + SPARE_ROWS, 2 * unknowns + 8, len(usable)):
        rows = [
            [
                value * n**power
                for value in (-terms[n], *(column[n] for column in columns))
                for power in range(degree + 1)
            ]
            + [n**power for power in range(free)]
            for n in usable[-count:]
        ]
        nullity = unknowns - nmod_mat(rows, RANK_PRIME).rank()
        if nullity <= 1 or count >= len(usable):
            break
    if nullity != 1:
        return None
    basis, found = fmpz_mat(rows).nullspace()
    return [int(basis[row, 0]) for row in range(unknowns)] if found else None


def recurrences(puzzle: Puzzle, strides: int = LONGEST_STRIDE) -> Iterator[Formula]:
    """Polynomials, and recurrences with constant or polynomial coefficients, in steps of 1 to `strides`."""
    for stride in range(1, strides + 1):
        found: list[tuple[int, int, int]] = []
        for shape in _shapes(stride):
            # A shape that contains one that fitted would only find the same relation again.
            if any(all(old <= new for old, new in zip(one, shape, strict=True)) for one in found):
                continue
            degree, order, free = shape
            if formula := relation(puzzle, backs(order, stride), degree, free):
                found.append(shape)
                yield formula


def _shapes(stride: int) -> Iterator[tuple[int, int, int]]:
    """Each degree, order and count of free coefficients to try, small ones first."""
    degrees = range(HIGHEST_DEGREE + 1) if stride <= 2 else [0]
    orders = range(LONGEST_ORDER + 1) if stride == 1 else range(1, LONGEST_STRIDED_ORDER + 1)
    for degree, order in product(degrees, orders):
        if (degree + 1) * (order + 1) <= LONGEST_ORDER + 1:
            most_free = LONGEST_POLYNOMIAL if degree == order == 0 else LONGEST_ADDED_POLYNOMIAL
            yield from ((degree, order, free) for free in range(most_free + 1))


def nonlinear(puzzle: Puzzle) -> Iterator[Formula | None]:
    """Relations with products of earlier terms, or with an exponential in n."""
    last, before = backs(2)
    yield relation(puzzle, [("*", last, last), last], free=1)
    yield relation(puzzle, [("*", last, before), last, before], free=1)
    for base, order in product((-1, 2, 3), range(3)):
        yield relation(puzzle, [*backs(order), ("^", number(base), N)], degree=1, free=2, spare=2)


def _divided(base: int, offset: int) -> Formula:
    """a(n div base), for a sequence whose first term is number `offset`.

    Place n then holds number n + offset, and the term that is wanted is at (n + offset) div base - offset.
    """
    return "at", ("div", plus(N, offset - base * offset), number(base))


def digits(puzzle: Puzzle) -> Iterator[Formula | None]:
    """Recurrences on the digits of n: in its last digit, and the term for the digits before that."""
    for base, offset in product(range(2, LARGEST_BASE + 1), (0, 1)):
        features = [_divided(base, offset), ("mod", plus(N, offset), number(base))]
        yield relation(puzzle, features, free=1, spare=2)
        yield relation(puzzle, features, free=2, spare=2)


def interleaved(puzzle: Puzzle) -> Iterator[Formula]:
    """A different formula for each value of n mod m."""
    for period in range(2, MOST_INTERLEAVED + 1):
        divided = [_divided(period, offset) for offset in (0, 1)]
        choices = [[], backs(1), backs(2), backs(1, period), backs(2, period), *([term] for term in divided)]
        choices += [[term, ("at", plus(term[1], 1))] for term in divided]  # with the term after it
        branches = []
        for residue in range(period):
            branch = _best_branch(puzzle, choices, range(residue, len(puzzle.terms), period))
            if branch is None:
                break
            branches.append(branch)
        else:
            yield _by_residue(N, branches)


def iterated(puzzle: Puzzle) -> Iterator[Formula]:
    """A map that is a different line for each value of the last term mod m."""
    (last,), count = backs(1), len(puzzle.terms)
    for size in range(2, MOST_BRANCHES + 1):
        recent = range(max(count - RECENT_TERMS, 1), count)
        classes = [[n for n in recent if puzzle.terms[n - 1] % size == residue] for residue in range(size)]
        branches = [_best_branch(puzzle, [[last]], places) for places in classes if places]
        if len(branches) == size and all(branches):
            yield _by_residue(last, list(filter(None, branches)))


def _best_branch(puzzle: Puzzle, choices: list[list[Formula]], places: Sequence[int]) -> Formula | None:
    """The shortest relation at these places: a cubic at most, or one choice of features plus a line."""
    options = (
        relation(puzzle, features, 0, free, places, spare=1)
        for features in choices
        for free in range(3 if features else 5)
    )
    holding = (formula for formula in options if formula and _holds(formula, puzzle, places))
    return min(holding, key=puzzle.grammar.length_of, default=None)


def _holds(formula: Formula, puzzle: Puzzle, places: Sequence[int]) -> bool:
    """Whether it is right at all the recent places but the first two, which may be start values."""
    values = puzzle.recent_values(formula)
    return all(values[n] == puzzle.terms[n] for n in places[2:][-RECENT_TERMS:] if n in values)


def _by_residue(key: Formula, branches: list[Formula]) -> Formula:
    """The commonest branch, inside an `if` for each that differs from it. `key` picks one."""
    usual, remainder = max(reversed(branches), key=branches.count), ("mod", key, number(len(branches)))
    formula = usual
    for residue, branch in enumerate(branches):
        if branch != usual:
            formula = ("if", plus(remainder, -residue), formula, branch)
    return formula
