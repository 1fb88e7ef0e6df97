"""A set as a test on its members: "the primes that…", "numbers whose digits…".

A feature is a function of the number m = n + 1: a subprogram, or an operator on m and constants. From the
features' values, tests are made that all members pass. The answer is one such test, or the product of two,
that no other number passes. Only a sample of the others is tried, and those that get through join the sample.
"""

import functools
from collections.abc import Iterator

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.formulas.compiled import LONG_ROW, ROW_LENGTHS, as_row, row_of
from algoprob.formulas.finders.atlas import Atlas
from algoprob.formulas.finders.bank import SALTS
from algoprob.formulas.finders.deduction import COMPARED_TERMS, Effort, aligned
from algoprob.formulas.finders.features import Features, features_of
from algoprob.formulas.finders.predicates import Tests, tests_passed_by
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.operators import Formula

# These trade programs for time. They are choices, not tuned.
FEWEST_MEMBERS, MOST_MEMBERS = 4, 40
FEWEST_IN_REACH = 12  # of more terms than this; the others lie past the features' rows
SAMPLE = 40  # other numbers at first, and as many more after each failure
MOST_ROUNDS = 4
MOST_FIRST_TESTS = 96  # of a pair
MOST_ANSWERS = 12  # that are tried in one round
MEMBERS_A_START_VALUE, MOST_START_VALUES = 10, 2  # small members are often exceptions, as 2 is among primes
DENSE = 1 / 3  # where so many numbers are members, a test for the others is sought too


def memberships(puzzle: Puzzle) -> Iterator[Formula]:
    terms = as_row(puzzle.terms[:COMPARED_TERMS])
    if len(terms) >= FEWEST_MEMBERS and (atlas := puzzle.atlas):
        yield from as_set(terms, atlas, puzzle.longest, Effort.at(puzzle.depth, len(terms)))


def as_set(terms: Counts, atlas: Atlas, longest: int, effort: Effort) -> Iterator[Formula]:
    """For rising terms, or for two values that say which places are members."""
    features = features_of(atlas, effort.features)
    if (terms[1:] > terms[:-1]).all():
        members = terms[(terms > 0) & (terms < LONG_ROW)]
        if len(members) < min(len(terms) - 1, FEWEST_IN_REACH):
            return
        tests = _tests_for(members, members.max(initial=0), features, longest)
        yield from filter(None, (aligned(("select", test), terms) for test in tests))
    elif len(np.unique(terms)) == 2:
        for first in (0, 1):
            members = np.flatnonzero(terms == terms.max()) + first
            tests = _tests_for(members[members > 0], len(terms) + first - 1, features, longest, both=True)
            yield from filter(None, (aligned(_zero_or_one(test), terms) for test in tests))


def _zero_or_one(test: Formula) -> Formula:
    return test if set(row_of(test).tolist()) <= {0, 1} else ("not", test)


def _tests_for(
    members: Counts, last: int, features: Features, longest: int, both: bool = False
) -> Iterator[Formula]:
    """Tests that tell the members from the other numbers up to `last`."""
    if len(members) < FEWEST_MEMBERS:
        return
    start_values = min(len(members) // MEMBERS_A_START_VALUE, MOST_START_VALUES)
    lowest = members[start_values - 1] + 1 if start_values else 1
    inside, outside = members[start_values:], np.setdiff1d(np.arange(lowest, last + 1), members)
    if len(outside):
        yield from _separating(inside, outside, features, longest)
        if both or len(members) > DENSE * last:
            yield from (("not", test) for test in _separating(outside, inside, features, longest))


def _separating(inside: Counts, outside: Counts, features: Features, longest: int) -> Iterator[Formula]:
    last = max(inside[-1], outside[-1])
    length = next(length for length in ROW_LENGTHS if length >= last)
    sample = _spread(outside, SAMPLE)
    for _ in range(MOST_ROUNDS):
        wrong, is_solved = [], False
        for test in _answers(tests_passed_by(_spread(inside, MOST_MEMBERS), sample, features), longest):
            values = row_of(test, length)
            passing = outside[outside <= len(values)]
            passing = passing[values[passing - 1] != 0]
            wrong.append(_spread(passing, SAMPLE // 4))
            if not len(passing) and values[inside[inside <= len(values)] - 1].all():
                is_solved = True
                yield test
        more = np.setdiff1d(np.concatenate([sample, *wrong]), sample)
        if is_solved or not len(more):
            return
        sample = np.append(sample, _spread(more, SAMPLE))


def _spread(numbers: Counts, count: int) -> Counts:
    """So many of them, from the first to the last."""
    return numbers if len(numbers) <= count else numbers[np.arange(count) * (len(numbers) - 1) // (count - 1)]


def _answers(tests: Tests, longest: int) -> Iterator[Formula]:
    """The shortest tests, and products of two, that none of the sample passes."""
    order = np.argsort(tests.bits, kind="stable")
    order = order[tests.bits[order] <= longest]
    # Each test gets a bit for each number of the sample that passes it.
    words = np.packbits(np.pad(tests.passing[order], [(0, 0), (0, -tests.passing.shape[1] % 64)]), axis=1)
    words = words.view(np.int64)
    passing = np.bitwise_count(words.view(np.uint64)).sum(axis=1)
    found: set[tuple[int, tuple[int, ...]]] = {
        (tests.bits[test], (test,)) for test in order[passing == 0][:MOST_ANSWERS]
    }
    # Of tests that let the same numbers through, only the shortest is a factor.
    factors = np.sort(np.unique(words @ SALTS[: words.shape[1]], return_index=True)[1])
    factors = factors[passing[factors] > 0]
    # If no number passes both, then one of the two lets at most half through.
    strong = factors[2 * passing[factors] <= tests.passing.shape[1]][:MOST_FIRST_TESTS]
    firsts, seconds = np.nonzero(words[strong, :1] & words[factors, 0] == 0)
    pairs = np.column_stack([strong[firsts], factors[seconds]])
    pairs = order[np.sort(pairs[~(words[pairs[:, 0]] & words[pairs[:, 1]]).any(axis=1)])]
    bits = tests.bits[pairs].sum(axis=1) + tests.product_bits
    found |= {
        (bits[pair], tuple(pairs[pair])) for pair in np.argsort(bits, kind="stable")[: 2 * MOST_ANSWERS]
    }
    for own_bits, parts in sorted(found)[:MOST_ANSWERS]:
        if own_bits <= longest:
            yield functools.reduce(lambda left, right: ("*", left, right), map(tests.formula, parts))
