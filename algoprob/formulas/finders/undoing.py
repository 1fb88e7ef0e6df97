"""What a sequence must have been before an operator was applied to it.

Enumeration builds upward. These work downward: each gives other terms, and how a formula for those would lead
to the sequence. That need only hold up to a shift and a line, which `deduction` settles afterwards.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.compiling import kernel
from algoprob.formulas.compiled import COMPILED, PLACES, fill_row
from algoprob.formulas.finders.atlas import first_from
from algoprob.formulas.finders.building import number, shifted
from algoprob.formulas.finders.seeds import COLUMNS, Table
from algoprob.formulas.operators import Formula

UNDOABLE = [operator for operator in COMPILED if operator.lag is not None]
FEWEST_UNDONE = 5  # terms; fewer would match anything
FEW_VALUES, VARIED_TERMS = 8, 26  # where terms differ by more, so many of them are enough for a lookup
MOST_REPEATS = 3  # of one place, where a sequence is read as the counts of places


class Undone(NamedTuple):
    terms: Counts
    redo: Callable[[Formula], Formula]
    heads: tuple[Formula, ...]  # that `redo` adds


def under(terms: Counts, *heads: Formula) -> Undone:
    """The operand of these operators, of which the first is outermost."""

    def redo(formula: Formula) -> Formula:
        for head in reversed(heads):
            formula = (*head, formula)
        return formula

    return Undone(terms, redo, heads)


def undone(terms: Counts, is_renamed: bool) -> Iterator[Undone]:
    """If the terms are symbols, any of them may have been 0."""
    yield under(terms)
    steps = np.diff(terms, prepend=0)
    yield under(np.diff(steps, prepend=0), ("sum", 1), ("sum", 1))
    yield from _transforms(terms)
    if is_renamed and (usual := int(np.bincount(terms - terms.min()).argmax() + terms.min())):
        yield from _transforms(terms - usual)
    if (steps[1:] > 0).all():
        yield from _as_set(terms)
    yield from _as_counts(terms - terms.min())
    if terms.max() - terms.min() == 1:
        yield from _as_counts(terms.max() - terms)
    yield from _as_counts(steps[1:], ("sum", 1))
    yield from _as_numerals(terms)


def _transforms(terms: Counts) -> Iterator[Undone]:
    """An operator with a `lag` can be undone by running it forward, with no code of its own for that."""
    terms = terms[: COLUMNS if np.ptp(terms) < FEW_VALUES else VARIED_TERMS]
    zeros = int((terms != 0).argmax())
    series = terms[zeros:]
    starting_at_one = [np.append(1, series[:-1])]
    if series[0] and not (series % series[0]).any():
        starting_at_one.append(series // series[0])
    for operator in UNDOABLE:
        head = (operator.name, 1) if operator.numbered else (operator.name,)
        if operator.lag:  # its values always start with 1
            readings = starting_at_one
        elif operator.numbered:  # to sums and changes, it is all one where the terms start
            readings = [terms]
        else:  # the first term may be that for 0 or for 1
            readings = [terms, terms[1:]]
        for own in readings:
            inputs, outputs = np.zeros((2, len(own)), np.int64)
            count = _undo(PLACES[operator.name], operator.lag or 0, own, inputs, outputs)
            if count >= FEWEST_UNDONE:
                found = under(inputs[:count], head)
                yield found._replace(redo=partial(_delayed, found.redo, zeros)) if operator.lag else found


def _delayed(redo: Callable[[Formula], Formula], zeros: int, formula: Formula) -> Formula:
    return shifted(redo(formula), -zeros)


@kernel
def _undo(place: int, lag: int, terms: Counts, inputs: Counts, outputs: Counts) -> int:
    """Each term is on a line in one input that is not yet known. Trying 0 and 1 for that gives the line."""
    for n in range(len(terms) - lag):
        count, at_zero = n + lag + 1, 0
        for trial in range(2):
            inputs[n] = trial
            if fill_row(place, 1, inputs[:count], inputs[:count], terms, 0, outputs[:count]) < count:
                return n
            at_zero = at_zero if trial else outputs[n + lag]
        slope = outputs[n + lag] - at_zero
        if slope == 0 or (terms[n + lag] - at_zero) % slope != 0:
            return n
        inputs[n] = (terms[n + lag] - at_zero) // slope
    return len(terms) - lag


def _as_set(terms: Counts) -> Iterator[Undone]:
    """Which numbers are members, and the list of those that are not."""
    members = terms[(terms > 0) & (terms < COLUMNS * len(terms))]
    if len(members) >= FEWEST_UNDONE:
        is_member = np.zeros(members[-1], np.int64)
        is_member[members - 1] = 1
        yield under(is_member[:COLUMNS], ("select",))
        yield under(np.flatnonzero(is_member == 0)[:COLUMNS] + 1, ("select",), ("not",), ("occurs",))


def _as_counts(counts: Counts, *outer: Formula) -> Iterator[Undone]:
    """The list that has each place as often as these say."""
    if counts.min() >= 0 and 0 < counts.max() <= MOST_REPEATS:
        yield under(np.arange(1, len(counts) + 1).repeat(counts), *outer, ("occurs",))


def _as_numerals(terms: Counts) -> Iterator[Undone]:
    """Decimal terms that lack the high digits may be written in a smaller base."""
    if terms.min() >= 0 and terms.max() >= 10:
        numerals = list(map(str, terms.tolist()))
        if (base := int(max("".join(numerals))) + 1) < 10:
            values = np.array([int(numeral, base) for numeral in numerals])
            yield Undone(
                values, lambda formula: ("rebase", base, formula, number(10)), (("rebase", base), number(10))
            )


@kernel
def places_in(lists: Table, candidates: Counts, terms: Counts, places: Counts, found: Counts) -> int:
    """Which of the rising `lists` have every term? For each, `places` gets where, counting from 1."""
    count = 0
    for candidate in candidates:
        values, n = lists.values[candidate][: lists.known[candidate]], len(terms) - 1
        while n >= 0 and count < len(found):
            place = first_from(values, 0, len(values), terms[n])
            if place == len(values) or values[place] != terms[n]:
                break
            places[count, n], n = place + 1, n - 1
        if n < 0:
            found[count], count = candidate, count + 1
    return count
