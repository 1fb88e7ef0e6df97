"""Functions of the number m = n + 1, from which tests for a set are made."""

import functools
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.compiling import kernel
from algoprob.formulas.compiled import COMPILED, LONG_ROW, PLACES, fill_row
from algoprob.formulas.finders.atlas import Atlas
from algoprob.formulas.finders.building import number
from algoprob.formulas.finders.constants import M
from algoprob.formulas.grammar import ANYWHERE, Grammar
from algoprob.formulas.operators import Formula, Reach
from algoprob.formulas.operators.digits import BASES

# These trade programs for time. They are choices, not tuned.
LARGEST_MODULUS = 40
RESIDUE_BASES, RESIDUE_POWERS = [c for c in range(-20, 21) if c not in (0, 1)], range(2, 65)
SUBPROGRAMS_A_PAIRED = 20  # for so many, one more of the shortest features is compared with the others
MOST_INDICATORS = 3
BLOCKS = {2: 16, 3: 4}  # the digits of each number below this are counted; in other bases, single digits


class Family(NamedTuple):
    """Formulas that are one operator on m and a constant."""

    formulas: list[Formula]
    bits: Counts
    forms: Counts  # [formula]: its operator's place in COMPILED, k, the constant, and whether that is first

    def at(self, numbers: Counts) -> Counts:
        values = np.zeros((len(self.forms), len(numbers)), np.int64)
        _fill(self.forms, numbers, np.empty_like(numbers), values)
        return values


class Features(NamedTuple):
    grammar: Grammar
    formulas: list[Formula]  # those of `direct`, the subprograms, and these again one place ahead
    bits: Counts
    direct: Family
    lists: Counts  # [subprogram, n]
    pairs: Counts  # [pair]: two features that are worth comparing
    indicators: list[int]  # the first few subprograms that are mostly 0, and otherwise 1
    residues: Family  # which tell only primes apart

    def at(self, numbers: Counts) -> Counts:
        return np.vstack([self.direct.at(numbers), self.lists[:, numbers - 1], self.lists[:, numbers]])


@functools.lru_cache(maxsize=2)
def features_of(atlas: Atlas, count: int) -> Features:
    """With up to `count` subprograms."""
    plan, long = atlas.bank.plan, atlas.library_rows.long
    grammar, places = plan.grammar, np.flatnonzero(long.known[:count] == LONG_ROW)
    calls, lists = [plan.seed(len(plan.simple) + place) for place in places.tolist()], long.values[places]
    on_digits = [
        one.name for one in COMPILED if one.numbers == BASES and one.arity == 1 and one.reach is Reach.HERE
    ]
    direct = _family(
        grammar,
        [(("+",), 0, False)]
        + [(("mod",), modulus, False) for modulus in range(2, LARGEST_MODULUS + 1)]
        + [((name, base), None, False) for name in on_digits for base in BASES]
        + [(("count", base), block, False) for base in BASES for block in range(BLOCKS.get(base, base))],
    )
    call_bits = np.array([grammar.length_of(call, ANYWHERE) for call in calls], np.int64)
    bits = np.concatenate([direct.bits, call_bits, call_bits + grammar.bits_of(("ahead", 1), ANYWHERE)])
    kin = [
        pair
        for base in BASES
        for pair in permutations(
            [at for at, one in enumerate(direct.formulas) if one[:2] == ("count", base)], 2
        )
    ]
    pairs = np.array(
        [*kin, *permutations(np.argsort(bits, kind="stable")[: count // SUBPROGRAMS_A_PAIRED], 2)], np.int64
    )
    is_indicator = (lists.min(axis=1) == 0) & (lists.max(axis=1) == 1) & (lists.mean(axis=1) < 1 / 3)
    residues = [(("fermat", power), base, True) for power in RESIDUE_POWERS for base in RESIDUE_BASES]
    formulas = [*direct.formulas, *calls, *(("ahead", 1, call) for call in calls)]
    indicators = np.flatnonzero(is_indicator)[:MOST_INDICATORS].tolist()
    return Features(grammar, formulas, bits, direct, lists, pairs, indicators, _family(grammar, residues))


def _family(grammar: Grammar, members: Sequence[tuple[Formula, int | None, bool]]) -> Family:
    """From the head of each, any constant, and whether that comes first."""
    formulas, forms = [], []
    for head, constant, is_first in members:
        operands = [M] if constant is None else [number(constant), M] if is_first else [M, number(constant)]
        formulas.append(M if head == ("+",) else (*head, *operands))
        forms.append((PLACES[head[0]], *(head[1:] or [1]), constant or 0, is_first))
    bits = [grammar.length_of(formula, ANYWHERE) for formula in formulas]
    return Family(formulas, np.array(bits, np.int64), np.array(forms, np.int64).reshape(-1, 4))


@kernel
def _fill(forms: Counts, numbers: Counts, constants: Counts, values: Counts) -> None:
    for row in range(len(forms)):
        for place in range(len(constants)):
            constants[place] = forms[row, 2]
        lefts, rights = (constants, numbers) if forms[row, 3] else (numbers, constants)
        fill_row(forms[row, 0], forms[row, 1], lefts, rights, numbers, 0, values[row])
