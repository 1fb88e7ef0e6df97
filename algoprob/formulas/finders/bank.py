"""A bank of formulas, built shortest first, with one for each list of values on the first terms.

The formulas of each length are seeds, or an operator applied to shorter formulas in the bank. One whose
values have been seen is dropped, and with it all that could be built on it. That keeps the bank small.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Counts
from algoprob.core.compiling import inline, kernel, unsigned
from algoprob.formulas.evaluation import evaluate, stands_alone
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import OPERATORS, Formula, Operator
from algoprob.formulas.rows import switch
from algoprob.formulas.values import KNOWN, Integers

COMPILED = [operator for operator in OPERATORS.values() if operator.row_form]
SEEDS = [seed for operator in OPERATORS.values() for seed in operator.seeds]
IS_SEED = -1  # stands in `parts` in place of an operator

MOST_START_VALUES = 4  # terms that a formula may get wrong, and at most a third of them: a choice, not tuned

_apply = switch([operator.row_form for operator in COMPILED if operator.row_form])


class FormulaBank(NamedTuple):
    values: Counts  # [row, n]; the last column is for the term that comes next
    parts: Cells  # [row]: a place in COMPILED and the operands' rows, or IS_SEED and a place in SEEDS
    seen: Counts  # a hash set of the rows' keys, with 0 for a free slot
    salts: Counts  # [n]: random odd numbers, for `row_key`
    terms: Counts
    size: Counts  # one number: how many rows are filled
    first: int  # terms before this one may be start values


def filled_bank(
    terms: Integers, grammar: Grammar, size: int, longest: int, reads_terms: bool = True
) -> FormulaBank:
    """Up to `size` formulas of up to `longest` bits, with their values at each term and at the next.

    Unless it `reads_terms`, they are formulas in n alone.
    """
    bank, operators = _empty_bank(terms, size), list(_usable_operators(grammar, reads_terms))
    seeds = list(_usable_seeds(terms, grammar, reads_terms))
    rows_by_length: dict[int, range] = {}
    for length in range(1, longest + 1):
        start = int(bank.size[0])
        for place, seed_length, values in seeds:
            if seed_length == length and bank.size[0] < size:
                bank.values[bank.size[0]] = values
                _add_rows(bank, IS_SEED, place, place + 1, 0, 1)
        for place, operator, own_length in operators:
            for lefts, rights in _operand_rows(operator, length - own_length, rows_by_length):
                _add_rows(bank, place, lefts.start, lefts.stop, rights.start, rights.stop)
        if bank.size[0] == size:
            break
        if bank.size[0] > start:
            rows_by_length[length] = range(start, int(bank.size[0]))
    return bank


def formula_in(bank: FormulaBank, row: int) -> Formula:
    place, left, right = bank.parts[row].tolist()
    if place == IS_SEED:
        return SEEDS[int(left)]
    operator = COMPILED[place]
    return (*_head(operator), *(formula_in(bank, operand) for operand in (left, right)[: operator.arity]))


def _head(operator: Operator) -> Formula:
    """The start of a formula in the bank, where a numbered operator always has the number 1."""
    return (operator.name, 1) if operator.numbered else (operator.name,)


def _empty_bank(terms: Integers, size: int) -> FormulaBank:
    columns = len(terms) + 1
    return FormulaBank(
        values=np.empty((size, columns), np.int64),
        parts=np.empty((size, 3), np.int32),
        seen=np.zeros(1 << (2 * size).bit_length(), np.int64),  # a power of 2, and never half full
        salts=np.random.default_rng(0).integers(0, 1 << 62, columns) * 2 + 1,
        terms=terms.astype(np.int64),
        size=np.zeros(1, np.int64),
        first=min(len(terms) // 3, MOST_START_VALUES),
    )


def _usable_operators(grammar: Grammar, reads_terms: bool) -> Iterator[tuple[int, Operator, int]]:
    """Each with its place in COMPILED, and the bits that it adds to its operands'."""
    for place, operator in enumerate(COMPILED):
        if operator.name in grammar.codewords and (reads_terms or operator.stands_alone):
            yield place, operator, grammar.length_of(_head(operator))


def _usable_seeds(
    terms: Integers, grammar: Grammar, reads_terms: bool
) -> Iterator[tuple[int, int, Integers]]:
    """Each one's place in SEEDS, length and values. A seed that reaches past all the terms says nothing."""
    for place, seed in enumerate(SEEDS):
        if grammar.allows(seed) and (reads_terms or stands_alone(seed)):
            values, flags = evaluate(seed, terms, 0, len(terms) + 1)
            if flags[len(terms) - 1] == KNOWN:
                yield place, grammar.length_of(seed), values


def _operand_rows(
    operator: Operator, length: int, rows_by_length: dict[int, range]
) -> Iterator[tuple[range, range]]:
    """The rows for its left and right operands, in each way that their lengths add up to `length`."""
    for left_length, lefts in rows_by_length.items():
        right_length = length - left_length
        if operator.arity == 1:
            if right_length == 0:
                yield lefts, range(1)  # any one row will do, as it is not read
        elif right_length in rows_by_length and not (operator.commutes and left_length < right_length):
            yield lefts, rows_by_length[right_length]


@kernel
def _add_rows(
    bank: FormulaBank, operator: int, left_start: int, left_stop: int, right_start: int, right_stop: int
) -> None:
    """Apply an operator to each pair of rows, and keep what is new. A seed's values are in place already."""
    for left in range(left_start, left_stop):
        for right in range(right_start, right_stop):
            row = bank.size[0]
            if row == len(bank.values):
                return
            values = bank.values[row]
            if operator != IS_SEED and not _apply(
                operator, bank.values[left], bank.values[right], bank.terms, bank.first, values
            ):
                continue
            key = row_key(bank, values, 0, len(values)) | 1  # never 0, which marks a free slot
            slot = slot_of(key, len(bank.seen))
            while bank.seen[slot] != 0 and bank.seen[slot] != key:
                slot = (slot + 1) & (len(bank.seen) - 1)
            if bank.seen[slot] == 0:
                bank.seen[slot], bank.size[0] = key, row + 1
                bank.parts[row, 0], bank.parts[row, 1], bank.parts[row, 2] = operator, left, right


@inline
def row_key(bank: FormulaBank, values: Counts, start: int, stop: int) -> int:
    """A hash, Σ value × salt modulo 2^64. It is linear: the key of f - g is that of f minus that of g."""
    key = 0
    for n in range(unsigned(start), unsigned(stop)):
        key += values[n] * bank.salts[n]
    return key


@inline
def slot_of(key: int, slots: int) -> int:
    """Where a table of 2^k slots looks first. A shift and a large odd factor mix the key's bits."""
    return ((key ^ key >> 29) * 0x2545F4914F6CDD1D >> 32) & (slots - 1)
