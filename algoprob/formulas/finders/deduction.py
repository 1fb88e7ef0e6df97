"""Formulas in n alone, by undoing an operator and looking up what is left in the atlas.

A binary operator is undone with a partner, which is each of the atlas's shortest formulas in turn. So all
pairs of a short formula and any other are tried for the price of a lookup each.
"""

import functools
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.workers import onlooker
from algoprob.formulas.compiled import SHORT_ROW, as_row, row_of
from algoprob.formulas.finders.atlas import FEW_TERMS, SMALL_END, STEP_BITS, Atlas, best_line, looked_up
from algoprob.formulas.finders.building import number, on_line, shifted, tabled
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.finders.seeds import COLUMNS, Table
from algoprob.formulas.finders.undoing import FEWEST_UNDONE, Undone, places_in, under, undone
from algoprob.formulas.grammar import ANYWHERE
from algoprob.formulas.operators import Formula, N
from algoprob.formulas.rows import ROW_LIMIT

# These trade programs for time. They are choices, not tuned.
FURTHEST_SHIFT, FURTHEST_SHIFT_WITH_PARTNER = 4, 1
COMPARED_TERMS = 80  # a shift leaves a short row at least so many
COMPARED_START = 24  # terms, by which two that were undone in different ways count as the same
MOST_LEADS = 6  # for one way of undoing
MOST_OUTER_LISTS = 24
LARGEST_TABLE_ENTRY = 256


class Effort(NamedTuple):
    partners: int  # for the terms themselves
    inner_partners: int  # and for the terms with one operator undone
    undoings: int  # operators that are undone one inside another
    tries: int  # matches that are followed up
    features: int  # subprograms from which tests for a set are made

    @classmethod
    def at(cls, depth: int, count: int) -> "Effort":
        """For so many terms. A few would match by chance whatever is tried, which is slow."""
        if count <= FEW_TERMS:
            return cls(256 * depth, 0, 1, 96 * depth, 1000)
        return cls(8000 * depth, 256 * depth, 2 + (depth > 1), 128 * depth, 1000 * depth)


def lookups(puzzle: Puzzle) -> Iterator[Formula]:
    terms = as_row(puzzle.terms[:COMPARED_TERMS])
    if len(terms) >= FEWEST_UNDONE - 1 and (atlas := puzzle.atlas):
        for formula in deduced(
            terms, atlas, puzzle.longest, Effort.at(puzzle.depth, len(terms)), bool(puzzle.modulus)
        ):
            yield _modulo(formula, puzzle.modulus) if puzzle.modulus else formula


def _modulo(formula: Formula, size: int) -> Formula:
    """Symbols are printed modulo the alphabet's size, so the formula need not do that."""
    if formula[0] == "mod" and formula[2] == number(size):
        return _modulo(formula[1], size)
    if formula[0] in ("+", "-", "*"):
        return formula[0], _modulo(formula[1], size), _modulo(formula[2], size)
    return formula


def deduced(terms: Counts, atlas: Atlas, longest: int, effort: Effort, is_renamed: bool) -> Iterator[Formula]:
    """The likeliest first, up to about `longest` bits."""
    parts = every = _distinct(_parts(under(terms), atlas, is_renamed))
    done = 1
    for _ in range(effort.undoings - 1):
        deeper = [own for part in every[done:] for own in _parts(part, atlas, False)]
        every, done = _distinct(every + deeper), len(every)
    leads = [*_leads(every, atlas, longest), *_with_partners(parts[0], atlas, longest, effort.partners)]
    for part in parts[1:] if effort.inner_partners else []:
        onlooker.get()(0)  # so that a clock can stop it
        leads += _with_partners(part, atlas, longest, effort.inner_partners)
    for lead in sorted(leads, key=lambda lead: lead.bits)[: effort.tries]:
        if formula := _followed(lead, terms, atlas):
            yield formula
    for part in parts[1:]:
        if (table := _periodic(part.terms)) and (formula := aligned(part.redo(table), terms)):
            yield formula
    yield from _interleaved(terms, atlas, longest)


def _parts(outer: Undone, atlas: Atlas, is_renamed: bool) -> list[Undone]:
    """With one more operator undone; the first has none."""
    parts = [*undone(outer.terms, is_renamed), *_compositions(outer.terms, atlas)]
    return [
        _inside(outer, part)
        for part in parts
        if len(part.terms) >= FEWEST_UNDONE - 1 and not _has_ended(part)
    ]


def _has_ended(part: Undone) -> bool:
    """An undoing may leave a few values and then zeros, which any sparse row would match by chance."""
    return bool(part.heads) and len(part.terms) > FEW_TERMS and not part.terms[len(part.terms) // 2 :].any()


def _distinct(parts: list[Undone]) -> list[Undone]:
    """One operator may undo another, which leads back to the same terms.

    And a few terms that are left of many match by chance, so those are dropped too.
    """
    fewest = min(len(parts[0].terms) // 2, FEW_TERMS) - 2
    firsts: dict[bytes, Undone] = {}
    for part in parts:
        if len(part.terms) >= fewest * (len(part.heads) > 1):
            firsts.setdefault(part.terms[:COMPARED_START].tobytes(), part)
    return list(firsts.values())


def _inside(outer: Undone, inner: Undone) -> Undone:
    if not outer.heads:
        return inner

    def redo(formula: Formula) -> Formula:
        middle = inner.redo(formula)
        return outer.redo(aligned(middle, outer.terms) or middle)

    return Undone(inner.terms, redo, outer.heads + inner.heads)


def aligned(formula: Formula, terms: Counts) -> Formula | None:
    """The formula after the shift and the line that make it print the terms, but for a few start values."""
    values = row_of(formula, SHORT_ROW)
    shift, *places = best_line(terms, values, FURTHEST_SHIFT)
    # A row of small values that ends early is mostly a search that has run dry, which is slow to confirm.
    if min(places) < 0 or (len(values) < min(len(terms), COMPARED_START) and abs(values[-1]) < SMALL_END):
        return None
    return on_line(shifted(formula, shift), *((int(values[n + shift]), int(terms[n])) for n in places))


class _Lead(NamedTuple):
    bits: int
    row: int
    part: Callable[[], Undone]  # most leads are never followed, so this is put off


def _followed(lead: _Lead, terms: Counts, atlas: Atlas) -> Formula | None:
    part = lead.part()
    inner = aligned(atlas.bank.formula(lead.row), part.terms)
    return aligned(part.redo(inner), terms) if inner and part.heads else inner


def _bits_of(heads: tuple[Formula, ...], atlas: Atlas) -> int:
    return sum(atlas.bank.plan.grammar.bits_of(head, ANYWHERE) for head in heads)


def _leads(parts: list[Undone], atlas: Atlas, longest: int) -> Iterator[_Lead]:
    bits = np.array([_bits_of(part.heads, atlas) for part in parts], np.int64)
    targets = Table.of([part.terms for part in parts], COLUMNS)
    taken = Counter[int]()
    for match in looked_up(atlas, targets, bits, FURTHEST_SHIFT, longest):
        taken[match.target] += bool(parts[match.target].heads)
        if taken[match.target] <= MOST_LEADS:
            yield _Lead(match.bits, match.row, functools.partial(parts.__getitem__, match.target))


def _with_partners(outer: Undone, atlas: Atlas, longest: int, count: int) -> Iterator[_Lead]:
    """The terms are f + g, f - g, f g or f / g, for a partner g."""
    terms, bank = outer.terms[:COLUMNS], atlas.bank
    rows = atlas.shortest[:count]
    rows = rows[bank.rows.known[rows] >= len(terms)]
    partners = bank.rows.values[rows, : len(terms)]
    is_varied = partners[:, -1] != partners[:, -2]
    is_varied |= partners[:, -1] != partners[:, len(terms) // 2]
    is_whole = is_varied & (partners[:, 1:] != 0).all(axis=1)
    factors = np.flatnonzero(is_whole)
    factors = factors[terms[-1] % partners[factors, -1] == 0]
    divisors = partners[factors] + (partners[factors] == 0)
    divides = ~(terms % divisors).any(axis=1)
    can_multiply = is_whole & (np.abs(partners[:, -1]) < ROW_LIMIT // (np.abs(terms).max() + 1))
    ways = {
        "+": (rows[is_varied], terms - partners[is_varied]),
        "-": (rows[is_varied], terms + partners[is_varied]),
        "*": (rows[factors[divides]], terms // divisors[divides]),
        "div": (rows[can_multiply], terms * partners[can_multiply]),
    }
    for name, (own_rows, values) in ways.items():

        def part(target: int, name: str = name) -> Undone:
            partner = bank.formula(ways[name][0][target])
            return _inside(outer, Undone(ways[name][1][target], lambda own: (name, own, partner), ((name,),)))

        bits = bank.lengths[own_rows].astype(np.int64) + _bits_of((*outer.heads, (name,)), atlas)
        targets = Table(values, np.full(len(values), len(terms)))
        for match in looked_up(atlas, targets, bits, FURTHEST_SHIFT_WITH_PARTNER, longest):
            yield _Lead(match.bits, match.row, functools.partial(part, match.target))


def _compositions(terms: Counts, atlas: Atlas) -> Iterator[Undone]:
    """The terms are f(g(n)), for a rising subprogram f."""
    lists, plan = atlas.library_rows.long, atlas.bank.plan
    places, found = np.empty((MOST_OUTER_LISTS, len(terms)), np.int64), np.empty(MOST_OUTER_LISTS, np.int64)
    count = places_in(lists, atlas.rising, terms, places, found)
    for own, place in zip(places, found[:count].tolist(), strict=False):
        outer = plan.seed(len(plan.simple) + place)
        yield Undone(own, functools.partial(_composed, outer), (("of",), outer[:2]))


def _composed(outer: Formula, inner: Formula) -> Formula:
    return "of", outer, inner


def _periodic(terms: Counts) -> Formula | None:
    """A table of n modulo the period, if the terms have come twice."""
    packed = terms.tobytes()
    period, rest = divmod(packed.find(packed[: len(terms) // 2 * terms.itemsize], 1), terms.itemsize)
    if rest or (terms[period:] != terms[:-period]).any() or np.ptp(terms) > LARGEST_TABLE_ENTRY:
        return None
    return tabled(terms[:period].tolist(), ("mod", N, number(period)))


def _interleaved(terms: Counts, atlas: Atlas, longest: int) -> Iterator[Formula]:
    """A formula for the even places, and one for the odd."""
    halves = []
    for half in (terms[0::2].copy(), terms[1::2].copy()):
        if len(half) < FEWEST_UNDONE:
            return
        leads = islice(_leads([under(half)], atlas, longest - STEP_BITS), 3)
        found = _periodic(half) or next(filter(None, (_followed(lead, half, atlas) for lead in leads)), None)
        if found is None:
            return
        halves.append(found)
    yield "interleave", *halves
