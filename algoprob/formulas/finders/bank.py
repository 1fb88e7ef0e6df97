"""A bank of formulas, built shortest first, with one for each list of values on the first terms.

It works in 64 bits and takes terms before the start as 0, so it only proposes: the machine has the last word.
"""

import math
from itertools import count
from typing import NamedTuple

from algoprob.core.arrays import Cells, Counts
from algoprob.core.compiling import inline, kernel, unsigned
from algoprob.formulas.evaluation import Integers, evaluate
from algoprob.formulas.grammar import OPERATORS, Formula, length_of

# Commutative operators come first, and those with one operand last.
NAMES = ["+", "*", "=", "gcd", "-", "div", "mod", "^", "<"]
NAMES += ["at", "sqrt", "abs", "product", "sum", "divisors", "undivisors"]
ADD, TIMES, EQUAL, GCD, MINUS, DIV, MOD, POWER, LESS, AT, SQRT, ABS, PRODUCT, SUM = range(14)
DIVISORS, UNDIVISORS = range(14, 16)

LARGE = 1 << 55  # so that a sum along a row cannot overflow


class Bank(NamedTuple):
    values: Counts  # [formula, n]; the last column is for the term that comes next
    parts: Cells  # [formula]: operator, left and right
    seen: Counts  # a hash set of rows
    salts: Counts  # [n]; a row's hash is linear in its values, so that of a difference is a difference
    terms: Counts
    size: Counts  # one number
    first: int  # terms before this one may be start values


def fill(bank: Bank, terms: Integers, with_terms: bool) -> list[Formula]:
    """Fill the bank, one length at a time. Returns the formulas that it starts from."""
    atoms: list[Formula] = [
        ("n",),
        ("n+1",),
        ("row", ("n",)),
        ("column", ("n",)),
        *(("number", k) for k in range(1, 32)),
    ]
    atoms += [("back", k) for k in range(1, min(len(bank.terms), 16)) if with_terms]
    levels: dict[int, tuple[int, int]] = {}
    for length in count(1):
        start = int(bank.size[0])
        for place, atom in enumerate(atoms):
            if length_of(atom) == length and bank.size[0] < len(bank.values):
                bank.values[bank.size[0]] = evaluate(atom, terms, 0, len(bank.salts))[0]
                _combine(bank, -1, place, place + 1, 0, 1)
        for code, name in enumerate(NAMES):
            if code == AT and not with_terms:
                continue
            rest = length - OPERATORS[name].bits - (code == SUM)
            splits = [(rest, 0)] if code >= AT else [(left, rest - left) for left in range(1, rest)]
            for left, right in splits:
                if left in levels and (code >= AT or right in levels) and (code > GCD or left >= right):
                    _combine(bank, code, *levels[left], *levels.get(right, (0, 1)))
        if bank.size[0] > start:
            levels[length] = start, int(bank.size[0])
        if bank.size[0] == len(bank.values) or length == 32:
            break
    return atoms


@kernel
def _combine(
    bank: Bank, code: int, left_start: int, left_stop: int, right_start: int, right_stop: int
) -> None:
    """Add each pair that gives new values. With no `code`, the values are in place already."""
    for left in range(left_start, left_stop):
        for right in range(right_start, right_stop):
            row = bank.size[0]
            if row == len(bank.values):
                return
            values = bank.values[row]
            if code >= 0 and not _apply(bank, code, bank.values[left], bank.values[right], values):
                continue
            key = row_hash(bank, values, 0, len(values)) | 1
            slot = slot_of(key, len(bank.seen))
            while bank.seen[slot] != 0 and bank.seen[slot] != key:
                slot = (slot + 1) & (len(bank.seen) - 1)
            if bank.seen[slot] == 0:
                bank.seen[slot], bank.size[0] = key, row + 1
                bank.parts[row, 0], bank.parts[row, 1], bank.parts[row, 2] = code, left, right


@inline
def _apply(bank: Bank, code: int, lefts: Counts, rights: Counts, values: Counts) -> bool:
    """False if a value is too large, or is missing past the start values."""
    if code >= DIVISORS:
        return _over_divisors(code, lefts, values)
    running = 1 if code == PRODUCT else 0
    for n in range(len(values)):
        left, right, missing = lefts[unsigned(n)], rights[unsigned(n)], False
        if code == ADD:
            value = left + right
        elif code == MINUS:
            value = left - right
        elif code == TIMES or code == PRODUCT:  # noqa: SIM109
            right = running if code == PRODUCT else right
            value = running = left * right if abs(float(left) * right) < LARGE else LARGE
        elif code == DIV or code == MOD:  # noqa: SIM109
            missing = right == 0
            value = 0 if missing else left // right if code == DIV else left % right
        elif code == POWER:
            missing = right < 0
            value = (
                0
                if missing
                else left**right
                if abs(left) < 2 or abs(float(left)) ** min(right, 64) < LARGE
                else LARGE
            )
        elif code == AT:
            missing = left >= n
            value = bank.terms[left] if 0 <= left < n else 0
        elif code == SQRT:
            missing = left < 0
            value = 0 if missing else int(math.sqrt(left))
        elif code == SUM:
            value = running = running + left
        elif code == GCD:
            value = math.gcd(left, right)
        else:
            value = abs(left) if code == ABS else int(left == right) if code == EQUAL else int(left < right)
        if abs(value) >= LARGE or (missing and n >= bank.first):
            return False
        values[unsigned(n)] = value
    return True


@inline
def _over_divisors(code: int, lefts: Counts, values: Counts) -> bool:
    for n in range(len(values)):
        values[n] = lefts[n]
    for n in range(len(values)):
        if abs(values[n]) >= LARGE:
            return False
        for multiple in range(2 * n + 1, len(values), n + 1):
            values[multiple] += lefts[n] if code == DIVISORS else -values[n]
    return True


@inline
def row_hash(bank: Bank, values: Counts, start: int, stop: int) -> int:
    key = 0
    for n in range(unsigned(start), unsigned(stop)):
        key += values[n] * bank.salts[n]
    return key


@inline
def slot_of(key: int, slots: int) -> int:
    return ((key ^ key >> 29) * 0x2545F4914F6CDD1D >> 32) & (slots - 1)
