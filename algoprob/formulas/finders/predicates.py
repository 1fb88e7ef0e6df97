"""The tests that all members of a set pass, and which other numbers pass them too."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from flint import fmpz

from algoprob.core.arrays import Counts
from algoprob.formulas.finders.bank import SALTS
from algoprob.formulas.finders.building import combination, number, plus
from algoprob.formulas.finders.constants import M
from algoprob.formulas.finders.features import Features
from algoprob.formulas.grammar import ANYWHERE
from algoprob.formulas.operators import Formula
from algoprob.formulas.values import Mask

# These trade programs for time. They are choices, not tuned.
LARGEST_LISTED = 62  # value in a set of values, which must fit the bits of one word
RECURRING = 0.7  # with more values than this share of the members, such a set only lists them
MOST_EQUAL = 3  # features with the same values, that are compared
LINES = np.array([(a, b) for a in range(1, 17) for b in (range(-64, 1025) if a == 1 else range(-32, 33))])
FEWEST_IN_REACH = 6  # members at which a test on a line can be tried

WORD_BITS = 4  # a guess at an operator's bits, where only the order of tests depends on it


class _Kind(NamedTuple):
    bits: Counts  # [test]
    passing: Mask  # [test, other number]
    formula: Callable[[int], Formula]


class Tests(NamedTuple):
    bits: Counts
    passing: Mask
    kinds: list[_Kind]
    product_bits: int

    def formula(self, test: int) -> Formula:
        for kind in self.kinds:
            if test < len(kind.bits):
                return kind.formula(test)
            test -= len(kind.bits)
        raise IndexError(test)


def tests_passed_by(members: Counts, others: Counts, features: Features) -> Tests:
    inside, outside = features.at(members), features.at(others)
    kinds = [
        *_on_one_feature(features.formulas, features.bits, inside, outside),
        *_on_two_features(features, inside, outside),
        *_on_lines(features, members, others),
    ]
    if all(fmpz(member).is_prime() for member in members.tolist()):
        residues = features.residues
        rows = np.flatnonzero((residues.at(members[-3:]) == 1).all(axis=1))
        likely = residues._replace(forms=residues.forms[rows])
        holds = (likely.at(members) == 1).all(axis=1)
        rows, passing = rows[holds], likely._replace(forms=likely.forms[holds]).at(others) == 1
        bits = residues.bits[rows] + 2 * WORD_BITS
        kinds.append(_Kind(bits, passing, lambda test: ("=", residues.formulas[rows[test]], number(1))))
    bits, passing = np.concatenate([kind.bits for kind in kinds]), np.vstack([kind.passing for kind in kinds])
    return Tests(bits, passing, kinds, features.grammar.bits_of(("*",), ANYWHERE))


def _number_bits(numbers: Counts) -> Counts:
    """A guess, with the operator that takes the number."""
    size = np.log2(np.abs(numbers) + 1.0)
    return np.asarray(2 * WORD_BITS + size + 2 * np.log2(size + 1) + WORD_BITS * (numbers < 0), np.int64)


def _on_one_feature(
    formulas: list[Formula], bits: Counts, inside: Counts, outside: Counts
) -> Iterator[_Kind]:
    least, most = inside.min(axis=1), inside.max(axis=1)

    def kind(
        holds: Mask,
        numbers: Counts | None,
        passes: Callable[[Counts, Counts], Mask],
        formula: Callable[[Formula, int], Formula],
        words: int = 0,
    ) -> _Kind:
        rows = np.flatnonzero(holds)
        own = np.zeros_like(rows) if numbers is None else numbers[rows]
        own_bits = bits[rows] + words * WORD_BITS + (0 if numbers is None else _number_bits(own))
        passing = passes(outside[rows], own[:, np.newaxis])
        return _Kind(own_bits, passing, lambda test: formula(formulas[rows[test]], int(own[test])))

    is_constant, odd = least == most, (inside & 1).sum(axis=1)
    yield kind((inside != 0).all(axis=1), None, lambda x, _: x != 0, lambda f, _: f)
    yield kind(is_constant & (least == 0), None, lambda x, _: x == 0, lambda f, _: ("not", f), 1)
    yield kind(is_constant & (least != 0), least, np.equal, lambda f, c: ("=", f, number(c)))
    yield kind(~is_constant, most + 1, np.less, lambda f, c: ("<", f, number(c)))
    yield kind(~is_constant, least - 1, np.greater, lambda f, c: ("<", number(c), f))
    yield kind(odd == inside.shape[1], None, lambda x, _: x & 1 == 1, lambda f, _: ("mod", f, number(2)), 2)
    yield kind(odd == 0, None, lambda x, _: x & 1 == 0, lambda f, _: ("not", ("mod", f, number(2))), 3)
    seen = np.bitwise_or.reduce(1 << (inside & 63), axis=1)
    recurs = np.bitwise_count(seen) < RECURRING * inside.shape[1]
    yield kind(
        ~is_constant & (least >= 0) & (most < LARGEST_LISTED) & recurs,
        seen,
        lambda x, listed: (listed >> x.clip(0, LARGEST_LISTED) & 1 == 1) & (x >= 0),
        lambda f, listed: ("digit", 2, number(listed), f),
    )


def _on_two_features(features: Features, inside: Counts, outside: Counts) -> Iterator[_Kind]:
    relations: list[tuple[Callable[[Counts, Counts], Mask], Callable[[Formula, Formula], Formula], int]] = [
        (np.equal, lambda f, g: ("=", f, g), 1),
        (np.not_equal, lambda f, g: ("-", f, g), 1),
        (np.less, lambda f, g: ("<", f, g), 1),
        (lambda x, y: (y != 0) & (x % (y + (y == 0)) == 0), lambda f, g: ("not", ("mod", f, g)), 2),
    ]

    def kind(pairs: Counts, holds: Callable[..., Mask], formula: Callable[..., Formula], words: int) -> _Kind:
        # A few members rule most pairs out, so the last goes first, then every fifth, and then all.
        for columns in (slice(-1, None), slice(None, None, 5), slice(None)):
            pairs = pairs[holds(*inside[:, columns][pairs.T]).all(axis=1)]
        bits = features.bits[pairs].sum(axis=1) + words * WORD_BITS
        return _Kind(
            bits, holds(*outside[pairs.T]), lambda test: formula(*(features.formulas[f] for f in pairs[test]))
        )

    yield kind(_equal_pairs(inside, features.bits), *relations[0])
    yield from (kind(features.pairs, *relation) for relation in relations)


def _equal_pairs(inside: Counts, bits: Counts) -> Counts:
    """Among all features that are not constant. They are found by their keys."""
    rows = np.flatnonzero(inside[:, 0] != inside[:, -1])
    keys = inside[rows] @ SALTS[: inside.shape[1]]
    order = np.lexsort((bits[rows], keys))
    rows, keys = rows[order], keys[order]
    gaps = range(1, MOST_EQUAL)
    return np.vstack([np.column_stack([rows[:-gap], rows[gap:]])[keys[:-gap] == keys[gap:]] for gap in gaps])


def _on_lines(features: Features, members: Counts, others: Counts) -> Iterator[_Kind]:
    """Whether a m + b is in a known set. Where that is out of reach, the test is given the benefit."""

    def kind(subprogram: int) -> _Kind:
        marks, feature = features.lists[subprogram], len(features.direct.formulas) + subprogram

        def at(lines: Counts, numbers: Counts, unknown: bool) -> Mask:
            places = lines[:, :1] * numbers + lines[:, 1:] - 1
            return np.where(
                places < len(marks), (marks[places.clip(0, len(marks) - 1)] == 1) & (places >= 0), unknown
            )

        lines = LINES[at(LINES, members[:FEWEST_IN_REACH][-1:], False)[:, 0]]
        lines = lines[at(lines, members, True).all(axis=1)]
        slopes, offsets = lines.T
        numbers = _number_bits(slopes) * (slopes > 1) + _number_bits(offsets) * (offsets != 0)

        def formula(test: int) -> Formula:
            slope, offset = lines[test].tolist()
            return "of", features.formulas[feature], plus(combination([(slope, M)]), offset)

        return _Kind(features.bits[feature] + 2 * WORD_BITS + numbers, at(lines, others, False), formula)

    yield from map(kind, features.indicators)
