"""A bank of formulas, built shortest first, with one for each list of values on the first terms.

The formulas of each length are seeds, or an operator applied to shorter formulas in the bank. One whose
values have been seen is dropped, and with it all that could be built on it. That keeps the bank small.

A large bank stores the values of its first rows only. The later ones are no operands, so one of them is also
dropped if it lies on a line with an earlier one, and its values are computed again when they are wanted.
"""

import math
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Counts
from algoprob.core.compiling import inline, kernel, outline, unsigned
from algoprob.core.workers import onlooker
from algoprob.formulas.compiled import fill_row
from algoprob.formulas.finders.plan import ALONE, IS_SEED, Plan, Seeds, Turn
from algoprob.formulas.finders.seeds import Table
from algoprob.formulas.finders.sweeping import MOST_SWEPT, sweeps
from algoprob.formulas.grammar import ANYWHERE
from algoprob.formulas.operators import OPERATORS, Formula

SALTS = np.random.default_rng(0).integers(0, 1 << 62, 256) * 2 + 1  # odd numbers, one for each n of a hash


class Rows(NamedTuple):
    """What makes the values of any row."""

    values: Counts  # [row, n], for the rows that are stored
    known: Counts  # [row]: how many values it has
    parts: Cells  # [row]: a head of the plan and the operands' rows, or IS_SEED and a seed
    forms: Counts  # [head]: its place in COMPILED, its k, and whether it takes whole rows
    seeds: Seeds
    terms: Counts
    first: int  # terms before this one may be start values


class Filling(NamedTuple):
    seen: Counts  # a hash set of the rows' keys, with 0 for a free slot
    size: Counts  # one number: how many rows are filled
    fewest: int  # values that a row must have
    spare: Counts  # room for one row


class FormulaBank(NamedTuple):
    rows: Rows
    lengths: Cells  # [row]: its bits, but for those that its context may save
    plan: Plan

    def formula(self, row: int) -> Formula:
        head, left, right = self.rows.parts[row].tolist()
        if head == IS_SEED:
            return self.plan.seed(left)
        word = self.plan.heads[head]
        return (*word, *map(self.formula, (left, right)[: OPERATORS[word[0]].arity]))


def filled_bank(
    plan: Plan, seeds: Seeds, size: int, longest: int, *, terms: Counts, first: int, fewest: int, stored: int
) -> FormulaBank:
    """Up to `size` formulas of up to `longest` bits, each with `fewest` values or more.

    If not all are `stored`, the last are those of `sweeps`, which may be longer.
    """
    columns, stored, is_large = seeds.values.shape[1], min(stored, size), stored < size
    values, known = np.empty((stored, columns), np.int64), np.empty(stored, np.int64)
    rows = Rows(values, known, np.empty((size, 3), np.int32), plan.forms, seeds, terms, first)
    seen = np.zeros(1 << (3 * (size + stored * is_large) // 2).bit_length(), np.int64)  # never full
    filling = Filling(seen, np.zeros(1, np.int64), fewest, np.empty(columns, np.int64))
    lengths = np.empty(size, np.int32)

    def add(turn: Turn, most: int = size) -> range:
        onlooker.get()(0)  # so that a clock can stop it
        start = int(filling.size[0])
        _add_rows(rows, filling, turn.head, turn.operands, most)
        stop = int(filling.size[0])
        lengths[start:stop] = turn.length
        if stop == most:
            raise _Full
        return range(min(start, stored), min(stop, stored))

    if is_large:
        # These are no keys in `seen`, so a shorter formula with the same values is still welcome.
        idle = [seed for seed in plan.idle if seeds.known[seed] >= fewest][: stored // 4]
        filling.size[0] = count = len(idle)
        values[:count], known[:count], rows.parts[:count] = seeds.values[idle], seeds.known[idle], IS_SEED
        rows.parts[:count, 1] = idle
        lengths[:count] = [plan.grammar.length_of(plan.seed(seed), ANYWHERE) for seed in idle]
    with suppress(_Full):
        most = size - min(size // 5, MOST_SWEPT) * is_large
        plan.take_turns(partial(add, most=most), longest, len(seeds.known))
    if is_large and (swept := int(filling.size[0])) > stored:
        with suppress(_Full):
            for head, pairs in sweeps(plan, Table(values, known), rows.parts[:stored], size):
                add(
                    Turn(
                        head,
                        plan.grammar.bits_of(plan.heads[head], ANYWHERE),
                        pairs.repeat(2, axis=1) + np.array([0, 1, 0, 1]),
                    )
                )
        _, lefts, rights = rows.parts[swept : filling.size[0]].T
        lengths[swept : filling.size[0]] += lengths[lefts] + np.where(rights == ALONE, 0, lengths[rights])
    count = int(filling.size[0])
    rows = rows._replace(values=values[:count], known=known[:count], parts=rows.parts[:count])
    return FormulaBank(rows, lengths[:count], plan)


class _Full(Exception):
    pass


@kernel
def _add_rows(rows: Rows, filling: Filling, head: int, operands: Counts, most: int) -> None:
    """Apply a head to each pair of rows, and keep what is new. A line of `operands` has two ranges."""
    for ranges in operands:
        for left in range(ranges[0], ranges[1]):
            for right in range(ranges[2], ranges[3]):
                row = filling.size[0]
                if row == most:
                    return
                is_stored = row < len(rows.values)
                values = rows.values[row] if is_stored else filling.spare
                known = made_row(rows, head, left, right, values)
                if known < filling.fewest:
                    continue
                if is_stored and not _is_new(filling.seen, row_key(values, 0, known) + known):
                    continue
                is_lined = len(rows.values) < len(rows.parts)
                if (is_lined and _is_new(filling.seen, line_key(values, 0, known))) or is_stored:
                    rows.parts[row, 0], rows.parts[row, 1], rows.parts[row, 2] = head, left, right
                    filling.size[0] = row + 1
                    if is_stored:
                        rows.known[row] = known


@inline
def made_row(rows: Rows, head: int, left: int, right: int, values: Counts) -> int:
    """Fill `values` from a row's parts, and say how many there are."""
    seeds = rows.seeds
    if head == IS_SEED:
        for n in range(seeds.known[left]):
            values[n] = seeds.values[left, n]
        return int(seeds.known[left])
    right = left if right == ALONE else right
    lefts, rights = rows.values[left][: rows.known[left]], rows.values[right][: rows.known[right]]
    count, seed = len(values), rows.parts[left, 1]
    if not rows.forms[head, 2]:
        count = min(len(lefts), len(rights))
    elif rows.parts[left, 0] == IS_SEED and seeds.long_places[seed] >= 0:
        place = seeds.long_places[seed]
        lefts = seeds.long_values[place][: seeds.long_known[place]]
    elif len(rows.terms):  # the operand may read terms, and then cannot be looked along
        return 0
    return fill_row(
        rows.forms[head, 0], rows.forms[head, 1], lefts, rights, rows.terms, rows.first, values[:count]
    )


@inline
def _is_new(seen: Counts, key: int) -> bool:
    """And from now on it is not."""
    key |= 1  # never 0, which marks a free slot
    slot = slot_of(key, len(seen))
    while seen[slot] != 0 and seen[slot] != key:
        slot = (slot + 1) & (len(seen) - 1)
    is_new, seen[slot] = seen[slot] == 0, key
    return bool(is_new)


@inline
def row_key(values: Counts, start: int, stop: int) -> int:
    """A hash, Σ value × salt modulo 2^64. It is linear: the key of f - g is that of f minus that of g."""
    key = 0
    for n in range(unsigned(start), unsigned(stop)):
        key += values[n] * SALTS[n]
    return key


@outline
def line_key(values: Counts, start: int, stop: int) -> int:
    """A hash that f shares with every (p f + q) / r, wherever the stretch starts. It is 0 for a constant.

    It is that of the differences, divided by their gcd and by the sign of the first.
    """
    divisor, sign, n = 0, 0, start + 1
    while n < stop and divisor != 1:
        step = values[n] - values[n - 1]
        divisor, sign, n = math.gcd(divisor, step), sign or int(step > 0) - int(step < 0), n + 1
    key = 0
    for place in range(stop - start - 1 if divisor else 0):
        step = values[unsigned(start + place + 1)] - values[unsigned(start + place)]
        key += (step if divisor == 1 else step // divisor) * SALTS[unsigned(place)]
    return key * sign


@inline
def slot_of(key: int, slots: int) -> int:
    """Where a table of 2^k slots looks first. A shift and a large odd factor mix the key's bits."""
    return ((key ^ key >> 29) * 0x2545F4914F6CDD1D >> 32) & (slots - 1)
