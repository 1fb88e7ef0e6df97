"""The atlas: a large bank of formulas in n alone, built once, in which any sequence can be looked up.

A sequence matches a row if it is (p f(n + s) + q) / r for the row's formula f, but for a few start values.
Each row has a `line_key` for a few stretches of n, and for each stretch the keys are sorted. A lookup takes
the sequence's own key at each shift s, and compares all the values of the rows that have it.
"""

import functools
import logging
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells, Counts
from algoprob.core.caching import cached_arrays
from algoprob.core.compiling import floor_log2, inline, kernel, outline
from algoprob.core.workers import Workers
from algoprob.formulas.finders.bank import FormulaBank, Rows, filled_bank, line_key, made_row
from algoprob.formulas.finders.plan import Plan, Seeds, plan_of
from algoprob.formulas.finders.seeds import COLUMNS, LibraryRows, Table, library_rows, seeds_of
from algoprob.formulas.finders.sweeping import coordinates_in, swept_seeds
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import CALL

# The stretches start late, as sequences often start oddly. Long ones tell rows with few values apart.
STRETCHES = np.array([(1, 5), (0, 4), (0, 6), (2, 11), (4, 20), (4, 40)])
SHORT_STRETCHES, FEW_TERMS = 3, 11  # the first are only for sequences of up to so many terms
ROW_BITS = 26  # the low bits of an entry in the index are its row, so the shortest formula comes first

# These trade programs for time and memory. They are choices, not tuned.
SIZE_A_STORED_ROW, SIZE_A_LONG_ROW = 24, 2000
FEWEST_STORED_ROWS = 4096
FEWEST_LONG_ROWS, MOST_LONG_ROWS = 64, 4096
WIDENING = 2  # of the atlas, for a search with time to spare
SIZE_A_SHORT_KEY = 8  # a few terms can only pay for a short formula, so a short stretch indexes no other
FEWEST_VALUES = 12  # of a row
LONGEST_INDEXED = 64  # bits; this ends the filling where a machine has few different formulas
SPARSE = 1.25  # a list that rises more slowly than so many times n has nearly any terms
MOST_COMPARED = 128  # rows with one key
MOST_MATCHES, MOST_SHORT_MATCHES = 4, 32  # for one sequence at one shift; few terms leave many rivals
ROWS_A_SHARD = 1 << 16  # that a thread indexes at a time
MOST_FOUND = 1 << 14  # in one lookup
MOST_START_VALUES = 3  # and at most a fifth of the terms

# Guesses at what a shift or a number adds to a formula, besides twice the bits of the number.
STEP_BITS = 5
# A row of small values that ends early has often not been told from others, so each term past it counts too.
SMALL_END, UNCHECKED_BITS = 1 << 10, 2


@dataclass(frozen=True, eq=False)
class Atlas:
    bank: FormulaBank
    entries: Counts  # the sorted entries of each stretch, one after another
    ends: Counts  # [stretch]: where its entries end
    library_rows: LibraryRows

    @functools.cached_property
    def shortest(self) -> Counts:
        """The stored rows by length. The bank has the seeds of its sweeps first, however long they are."""
        return np.argsort(self.bank.lengths[: len(self.bank.rows.known)], kind="stable")

    @functools.cached_property
    def rising(self) -> Counts:
        """The long rows that rise, and leave enough numbers out for their members to say something."""
        values, known = self.library_rows.long
        heads = values[:, :FEWEST_VALUES]
        places = np.flatnonzero((heads[:, 2:] > heads[:, 1:-1]).all(axis=1) & (heads[:, 0] <= heads[:, 1]))
        return places[values[places, known[places] - 1] > SPARSE * known[places]]


class Match(NamedTuple):
    bits: int  # a guess at the length of the whole formula
    target: int
    row: int


@functools.lru_cache(maxsize=2)
def atlas_of(grammar: Grammar, size: int) -> Atlas:
    """It is built at its first use on a computer, and then kept beside the compiled code."""

    def make() -> list[NDArray[Any]]:
        logging.getLogger("algoprob").info("Indexing formulas. Later runs reuse the result.")
        return arrays_of(built_atlas(grammar, size))

    return atlas_from(grammar, cached_arrays((grammar.definition, size), make))


@functools.lru_cache(maxsize=1)
def wide_atlas_of(grammar: Grammar, size: int) -> Atlas:
    """For a search with time to spare. It would take too much of the disk to keep."""
    return built_atlas(grammar, WIDENING * size, MOST_LONG_ROWS)


def built_atlas(grammar: Grammar, size: int, long_rows: int = 0) -> Atlas:
    names = grammar.library.places if CALL in grammar.codewords else []
    long_rows = long_rows or min(max(size // SIZE_A_LONG_ROW, FEWEST_LONG_ROWS), MOST_LONG_ROWS)
    library = library_rows([grammar.library.call(name) for name in names], long_rows)
    plan, no_terms = _plan(grammar, library.short), np.zeros(COLUMNS - 1, object)
    seeds = seeds_of(plan, no_terms, library, whole=True)
    stored = max(size // SIZE_A_STORED_ROW, min(size, FEWEST_STORED_ROWS))
    bank = filled_bank(
        plan,
        seeds,
        size,
        LONGEST_INDEXED,
        terms=np.zeros(0, np.int64),
        first=0,
        fewest=FEWEST_VALUES,
        stored=stored,
    )
    parts = _sorted_entries(bank, max(size // SIZE_A_SHORT_KEY, stored))
    return Atlas(bank, np.concatenate(parts), np.cumsum([len(part) for part in parts]), library)


def _sorted_entries(bank: FormulaBank, short_rows: int) -> list[Counts]:
    """For each stretch. A short one indexes only the first so many rows."""
    count, workers = len(bank.lengths), Workers()
    entries = np.zeros((len(STRETCHES), count), np.int64)

    def fill(start: int, _: object) -> None:
        stop = min(start + ROWS_A_SHARD, count)
        _fill_entries(bank.rows, start, stop, short_rows, np.empty(COLUMNS, np.int64), entries)

    list(workers.map(fill, range(0, count, ROWS_A_SHARD)))
    return list(workers.map(lambda own, _: np.sort(own[own != 0]), list(entries)))


def _plan(grammar: Grammar, library: Table) -> Plan:
    return plan_of(grammar, reads_terms=False, idle=swept_seeds(grammar, coordinates_in(library)))


def arrays_of(atlas: Atlas) -> list[NDArray[Any]]:
    rows = atlas.bank.rows
    return [rows.values, rows.known, rows.parts, atlas.bank.lengths, atlas.entries, atlas.ends, *rows.seeds]


def atlas_from(grammar: Grammar, arrays: list[NDArray[Any]]) -> Atlas:
    """This undoes `arrays_of`."""
    values, known, parts, lengths, index, ends, *others = arrays
    seeds = Seeds(*others)
    first_call = len(seeds.known) - (len(grammar.library.places) if CALL in grammar.codewords else 0)
    short = Table(seeds.values[first_call:], seeds.known[first_call:])
    plan = _plan(grammar, short)
    rows = Rows(values, known, parts, plan.forms, seeds, np.zeros(0, np.int64), 0)
    library = LibraryRows(short, Table(seeds.long_values, seeds.long_known))
    return Atlas(FormulaBank(rows, lengths, plan), index, ends, library)


@kernel
def _fill_entries(rows: Rows, first: int, end: int, short_rows: int, values: Counts, entries: Counts) -> None:
    """0 stands where a row is too short or is constant."""
    for row in range(first, end):
        known = made_row(rows, rows.parts[row, 0], rows.parts[row, 1], rows.parts[row, 2], values)
        for stretch in range(0 if row < short_rows else SHORT_STRETCHES, len(STRETCHES)):
            start, stop = STRETCHES[stretch, 0], STRETCHES[stretch, 1]
            key = line_key(values, start, stop) if stop <= known else 0
            entries[stretch, row] = _entry(key) | row if key else 0


@inline
def _entry(key: int) -> int:
    return (key ^ key >> 31) * 0x2545F4914F6CDD1D >> ROW_BITS << ROW_BITS


def looked_up(atlas: Atlas, targets: Table, bits: Counts, furthest: int, longest: int) -> list[Match]:
    """The rows that match each target, at shifts up to `furthest`, likeliest first.

    Each target has cost its `bits` already, and a match may come to `longest`.
    """
    found, values = np.empty((MOST_FOUND, 3), np.int64), np.empty(COLUMNS, np.int64)
    data = atlas.bank.rows, atlas.bank.lengths, atlas.entries, atlas.ends
    count = _look_up(*data, targets, bits, furthest, longest, values, found)
    return sorted(map(Match._make, found[:count].tolist()))


@kernel
def _look_up(
    rows: Rows,
    lengths: Cells,
    entries: Counts,
    ends: Counts,
    targets: Table,
    bits: Counts,
    furthest: int,
    longest: int,
    values: Counts,
    found: Counts,
) -> int:
    count = 0
    for target in range(len(bits)):
        terms = targets.values[target][: targets.known[target]]
        for shift in range(-furthest, furthest + 1):
            matches, tried, spent = 0, 0, bits[target] + _number_bits(shift)
            # A second stretch finds the rows that end early.
            for stretch in range(len(STRETCHES) - 1, -1, -1):
                start, stop = STRETCHES[stretch, 0] - shift, STRETCHES[stretch, 1] - shift
                if start < 0 or stop > len(terms) or matches or tried == 2:
                    continue
                key = line_key(terms, start, stop)
                is_short = stretch < SHORT_STRETCHES
                if key == 0 or (is_short and len(terms) > FEW_TERMS):
                    continue
                entry, end, tried = _entry(key), ends[stretch], 2 if is_short else tried + 1
                first = first_from(entries, ends[stretch - 1] if stretch else 0, end, entry)
                for place in range(first, min(first + MOST_COMPARED, end)):
                    row = entries[place] - entry
                    if not 0 <= row < len(lengths):
                        break
                    if spent + lengths[row] > longest:
                        continue
                    known = made_row(rows, rows.parts[row, 0], rows.parts[row, 1], rows.parts[row, 2], values)
                    low, high = line_through(terms, values[:known], shift)
                    if high < 0:
                        continue
                    total = spent + lengths[row] + line_bits(terms, values, shift, low, high)
                    unchecked = max(min(len(terms), COLUMNS - shift) - (known - shift), 0)
                    if abs(values[known - 1]) < SMALL_END:
                        total += UNCHECKED_BITS * unchecked
                    if total <= longest and count < len(found):
                        found[count, 0], found[count, 1], found[count, 2] = total, target, row
                        count, matches = count + 1, matches + 1
                    if matches == (MOST_SHORT_MATCHES if is_short else MOST_MATCHES):
                        break
    return count


@inline
def first_from(entries: Counts, low: int, high: int, entry: int) -> int:
    """As `np.searchsorted` within a range, which is slow to compile."""
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if entries[middle] < entry else (low, middle)
    return low


@outline
def line_through(terms: Counts, values: Counts, shift: int) -> tuple[int, int]:
    """Two n that settle a sloping line through all points (values[n + shift], terms[n]); or -1 and -1."""
    low = max(min(len(terms) // 5, MOST_START_VALUES), -shift)
    high, stop = low, min(len(terms), len(values) - shift)
    while high < stop and terms[high] == terms[low]:
        high += 1
    if high >= stop or values[high + shift] == values[low + shift] or stop < min(len(terms), FEWEST_VALUES):
        return -1, -1
    rise, run = terms[high] - terms[low], values[high + shift] - values[low + shift]
    for n in range(low, stop):
        if (terms[n] - terms[low]) * run != (values[n + shift] - values[low + shift]) * rise:
            return -1, -1
    return low, high


@outline
def line_bits(terms: Counts, values: Counts, shift: int, low: int, high: int) -> int:
    """A guess at what the line adds to a formula, with a few bits for each start value that it misses."""
    rise, run = terms[high] - terms[low], values[high + shift] - values[low + shift]
    divisor = math.gcd(rise, run) * (1 if run > 0 else -1)
    rise, run = rise // divisor, run // divisor
    offset = terms[low] * run - values[low + shift] * rise
    bits = _number_bits(abs(rise) - 1) + _number_bits(run - 1) + _number_bits(offset)
    for n in range(low):
        value = values[n + shift] if n + shift >= 0 else 0
        bits += STEP_BITS * int(terms[n] * run != value * rise + offset)
    return bits + STEP_BITS * int(rise < 0 and offset == 0)


@inline
def _number_bits(number: int) -> int:
    return STEP_BITS + 2 * floor_log2(abs(number)) if number else 0


@kernel
def best_line(terms: Counts, values: Counts, furthest: int) -> tuple[int, int, int]:
    """Of the shifts at which `line_through` finds one, the cheapest, and its two n; or -1 for these."""
    best, least = (0, -1, -1), 1 << 30
    for shift in range(-furthest, furthest + 1):
        low, high = line_through(terms, values, shift)
        bits = _number_bits(shift) + line_bits(terms, values, shift, low, high) if high >= 0 else least
        if bits < least:
            best, least = (shift, low, high), bits
    return best
