"""Triangles read by rows, where an entry is linear in some above it, as in Pascal's and Stirling's.

The weights are polynomials in the row and the column, and a border may have a rule of its own. Each entry
gives an equation for the weights' coefficients. These are small whole numbers, so it is enough to solve
modulo a prime: a large one, or the size of the alphabet.
"""

import functools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from flint import fmpz, nmod_mat

from algoprob.core.arrays import Counts
from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.finders.building import combination, number, times
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.operators import ONE, ZERO, Formula, N
from algoprob.formulas.values import Mask

# The lengths of the rows: 1, 2, 3, …; 1, 3, 5, …; and 1, 1, 2, 2, ….
SHAPES = TRIANGLE, ODD_ROWS, HALF_ROWS = ("n+1",), ("+", N, ("n+1",)), ("sum", 2, ONE)

# These are choices, not tuned.
MOST_ENTRIES = 78  # twelve rows
FIRST_ROWS, FIRST_BORDERED_ROW = (1, 3), 2  # from which a rule may hold
SPARE_EQUATIONS, SPARE_BITS = 2, 16  # beyond the unknowns; modulo a small prime, the bits call for more
LARGEST_WEIGHT = 1 << 20

LARGE_PRIME = (1 << 50) - 27  # times the square of a row, it still fits in 64 bits

Feature = tuple[Formula, Formula]  # a power of the row and the column, and an entry
Border = tuple[Formula, Formula]  # a test that is 0 on it, and the entry before on the same border


def triangles(puzzle: Puzzle) -> Iterator[Formula]:
    if puzzle.modulus and not fmpz(puzzle.modulus).is_prime():
        return
    for shape in SHAPES if "above" in puzzle.grammar.codewords else [TRIANGLE]:
        yield from _Array(puzzle, shape).rules()


class _Array:
    """The first terms, laid out in rows of this shape."""

    def __init__(self, puzzle: Puzzle, shape: Formula) -> None:
        self.shape, self.grammar, self.prime = shape, puzzle.grammar, puzzle.modulus or LARGE_PRIME
        self.terms = puzzle.terms[:MOST_ENTRIES] % self.prime
        self.row, self.column = (
            (("row", N), ("column", N)) if shape == TRIANGLE else (("rowin", shape), ("columnin", shape))
        )
        self._known: dict[Formula, Counts] = {}

    def values(self, formula: Formula) -> Counts:
        if formula not in self._known:
            values, _ = evaluate(formula, self.terms, 0, len(self.terms))
            self._known[formula] = values.astype(np.int64)
        return self._known[formula]

    def entry(self, up: int, left: int) -> Formula:
        """0 outside. Without `above`, it is spelled out for the two of Pascal's rule, and 0 for others."""
        if "above" in self.grammar.codewords:
            return "above", up, self.shape, number(left)
        place = "-", N, self.row
        spelled = {
            (1, 0): ("*", ("<", self.column, self.row), ("at", place)),
            (1, 1): ("if", self.column, ("at", ("-", place, ONE)), ZERO),
        }
        return spelled.get((up, left), ZERO)

    def rules(self) -> Iterator[Formula]:
        """A border is tried only if there is no rule without one."""
        left, right = (self.column, self.entry(1, 0)), (("<", self.column, self.row), self.entry(1, 1))
        choices: list[list[Border]] = [[], [left], [right], [left, right]]
        for borders in choices if self.shape == TRIANGLE else choices[:2]:
            for first in [FIRST_BORDERED_ROW] if borders else FIRST_ROWS:
                if found := list(self._rules_from(first, borders)):
                    yield from found
                    return

    def _rules_from(self, first: int, borders: list[Border]) -> Iterator[Formula]:
        inside, edges = self.values(self.row) >= first, []
        for test, _ in borders:
            edges.append(inside & (self.values(test) == 0))
            inside = inside & ~edges[-1]
        for formula in self._solutions(self._inner_features, inside, SPARE_EQUATIONS):
            for (test, before), edge in zip(borders, edges, strict=True):
                options = set(self._solutions(self._border_features(before), edge, spare=1))
                if not options:
                    return
                formula = "if", test, formula, self.grammar.shortest_first(options)[0]
            yield formula

    @functools.cached_property
    def _inner_features(self) -> list[list[Feature]]:
        """Two entries with many weights, more with fewer, and so on. The simplest come first in each."""
        row, column, entry = self.row, self.column, self.entry
        squares = [("*", column, column), ("*", row, column), ("*", row, row)]
        pascal, right = [entry(1, 0), entry(1, 1)], entry(1, -1)
        two_up, beside = [entry(2, left) for left in range(3)], ("if", column, ("back", 1), ZERO)
        return [
            [*_each([ONE, row, column], pascal), (ONE, ONE), *_each(squares, pascal)],
            [
                *_each([ONE], [*pascal, right, entry(1, 2), *two_up, beside]),
                *_each([ONE, row, column], [ONE]),
            ],
            _each([ONE, row, column], [*pascal, *two_up]),
            _each([ONE, column, row, squares[0]], [*pascal, right]),
        ]

    def _border_features(self, before: Formula) -> list[list[Feature]]:
        row, entry = self.row, self.entry
        return [
            _each([ONE, row, ("*", row, row)], [ONE, before]),
            _each([ONE], [before, entry(1, -1), ("back", 1), entry(2, 0), entry(2, 2)]),
        ]

    def _solutions(self, choices: list[list[Feature]], places: Mask, spare: int) -> Iterator[Formula]:
        """In echelon form, the last column says how to make the terms of the earliest features."""
        most = int(places.sum()) - max(spare, math.ceil(SPARE_BITS / math.log2(self.prime)))
        for features in choices if most > 0 else []:
            columns = [self.values(factor) * self.values(entry) for factor, entry in features]
            equations = np.column_stack([*columns, self.terms.astype(np.int64)])[places]
            echelon, rank = nmod_mat(equations.tolist(), self.prime).rref()
            if rank and not any(echelon[rank - 1, column] for column in range(len(features))):
                continue  # the equations contradict one another
            half = self.prime // 2
            weights = [half - (half - int(echelon[line, len(features)])) % self.prime for line in range(rank)]
            if not any(weights[most:]) and max(map(abs, weights), default=0) < LARGEST_WEIGHT:
                used = [
                    next(one for at, one in enumerate(features) if echelon[line, at]) for line in range(rank)
                ]
                yield _weighted(weights, used)


def _each(factors: Sequence[Formula], entries: Sequence[Formula]) -> list[Feature]:
    return [(factor, entry) for factor in factors for entry in entries]


def _weighted(weights: Sequence[int], features: Sequence[Feature]) -> Formula:
    """Each entry stands once, times a polynomial."""
    polynomials: dict[Formula, list[tuple[int, Formula]]] = {}
    for weight, (factor, entry) in zip(weights, features, strict=True):
        if weight:
            polynomials.setdefault(entry, []).append((weight, factor))
    parts = []
    for entry, own in polynomials.items():
        scale = math.gcd(*(weight for weight, _ in own)) * (1 if max(own)[0] > 0 else -1)
        parts.append(
            (scale, times(combination((weight // scale, factor) for weight, factor in own[::-1]), entry))
        )
    return combination(parts)
