"""Sequences of a few small values, where a table gives each term from some earlier ones."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.finders.building import number, plus, tabled
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.finders.triangles import ODD_ROWS, TRIANGLE
from algoprob.formulas.operators import Formula, N
from algoprob.formulas.values import KNOWN, NO_TERMS

# How far these finders look. They are choices, not tuned.
TABLE_TERMS = 2048
MOST_VALUES = 10
LARGEST_BASE = 10
WIDEST_ROW = 512
MOST_ALIKE = 3  # proposals of one form
USES_EACH = 2  # terms for each entry that a table needs; with fewer, it only restates them
FEWEST_CELLS, MOST_CELLS = 9, 256  # that are compared with an automaton's


def tables(puzzle: Puzzle) -> Iterator[Formula | None]:
    """Automatic sequences and uniform morphisms, and cellular automata from any first row."""
    head = puzzle.terms[:TABLE_TERMS]
    if "digit" not in puzzle.grammar.codewords or not 0 <= min(head) < max(head) < MOST_VALUES:
        return
    terms, size = head.astype(np.int64), max(head) + 1

    def table_of(feature: Formula) -> Formula | None:
        values, flags = evaluate(feature, head, 0, len(head))
        table = _table(values[flags == KNOWN].astype(np.int64), terms[flags == KNOWN])
        return tabled(table, feature) if table else None

    for base, offset in product(range(2, LARGEST_BASE + 1), (0, 1)):
        yield table_of(("parent", base, plus(N, offset)))
    for shape in (TRIANGLE, ODD_ROWS):
        yield table_of(("neighbours", size, shape))
    for width, edges in product(islice(_widths(terms, size), MOST_ALIKE), ("neighbours", "ring")):
        yield table_of((edges, size, number(width)))


def _table(keys: Counts, terms: Counts) -> list[int]:
    """Empty if a key has two terms, or there are too few. A key that never comes gets 0."""
    table = np.zeros(keys.max(initial=0) + 1, np.int64)
    table[keys] = terms
    if (table[keys] != terms).any() or len(keys) <= USES_EACH * np.count_nonzero(np.bincount(keys)):
        return []
    return list(table.tolist())


def _widths(terms: Counts, size: int) -> Iterator[int]:
    """Those at which there is a table for the cells away from the edges."""
    keys = (terms[:-2] * size + terms[1:-1]) * size + terms[2:]
    for width in range(3, min(len(terms) // 2, WIDEST_ROW) + 1):
        places = np.arange(len(terms) - width - 1)
        places = places[places % width < width - 2]
        if _table(keys[places], terms[places + width + 1]):
            yield width


def automata(puzzle: Puzzle) -> Iterator[Formula]:
    """The elementary cellular automata, from a single cell."""
    head = puzzle.terms[:MOST_CELLS].tolist()
    if "automaton" not in puzzle.grammar.codewords or len(head) < FEWEST_CELLS:
        return
    # The second row shows what becomes of 001, 010 and 100.
    rules = (rule for rule in range(1, 256) if head[:4] == [1, rule >> 1 & 1, rule >> 2 & 1, rule >> 4 & 1])
    formulas = (("automaton", rule) for rule in rules)
    fitting = (one for one in formulas if evaluate(one, NO_TERMS, 0, len(head))[0].tolist() == head)
    yield from islice(fitting, MOST_ALIKE)
