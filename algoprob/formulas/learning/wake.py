"""Looking for a short formula for each sequence of a corpus.

All are looked up in one large atlas. A sample of those that are left then gets every finder, which is too
slow for all, so that the codes also suit what only those finders reach.
"""

import functools
import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.formulas.compiled import row_of
from algoprob.formulas.finders import fitting
from algoprob.formulas.finders.atlas import Atlas, arrays_of, atlas_from, built_atlas
from algoprob.formulas.finders.deduction import COMPARED_TERMS, Effort, deduced
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.finders.sets import as_set
from algoprob.formulas.grammar import Grammar
from algoprob.formulas.operators import LITERAL, Formula
from algoprob.formulas.rules import Rule, literal_code
from algoprob.formulas.words import text_of

# These trade programs for time. They are choices, not tuned.
QUICK = Effort(partners=96, inner_partners=0, undoings=1, tries=4, features=160)
MOST_PROPOSALS = 3  # of one finder
SHORT_ENOUGH = 28  # bits; a sequence with such a program is not tried as a set too
LONGEST_SOLUTION = 72  # bits, in a lookup
FULL_SEARCH_TERMS, FULL_SEARCH_BANK = 32, 20_000

FEWEST_TERMS, MOST_TERMS = 8, COMPARED_TERMS  # of a sequence that is learned from


class Solution(NamedTuple):
    text: str  # of the formula
    extra_bits: int  # of the rest of its program


class Task(NamedTuple):
    terms: Counts
    longest: int  # a program must be shorter than this


def listing_bits(terms: Sequence[int]) -> int:
    return sum(map(_literal_bits, terms))


@functools.lru_cache(maxsize=1 << 12)
def _literal_bits(term: int) -> int:
    return len(literal_code(term, None))


class Waking(NamedTuple):
    """Jobs for any process. The atlas is in files, which all of them map."""

    folder: Path

    @classmethod
    @contextmanager
    def on(cls, grammar: Grammar, atlas_size: int) -> Iterator["Waking"]:
        with TemporaryDirectory(prefix="algoprob-", ignore_cleanup_errors=True) as folder:
            for place, array in enumerate(arrays_of(built_atlas(grammar, atlas_size))):
                np.save(Path(folder, f"{place:02}.npy"), array)
            Path(folder, "grammar").write_bytes(pickle.dumps(grammar))
            try:
                yield cls(Path(folder))
            finally:
                _atlas_in.cache_clear()

    def looked_up(self, task: Task) -> Solution | None:
        """It is checked only as far as its row goes."""
        atlas, (terms, longest) = _atlas_in(self.folder), task
        grammar, reach = atlas.bank.plan.grammar, min(longest, LONGEST_SOLUTION)
        best: Solution | None = None
        for formulas in (deduced(terms, atlas, reach, QUICK, False), as_set(terms, atlas, reach, QUICK)):
            for formula in islice(formulas, MOST_PROPOSALS):
                if (extra := _extra_bits(grammar, formula, terms)) is None:
                    continue
                if (bits := grammar.length_of(formula) + extra) < longest:
                    best, longest = Solution(text_of(formula), extra), bits
            if longest <= SHORT_ENOUGH:
                break
        return best

    def searched(self, task: Task) -> Solution | None:
        """By every finder, on the first terms. The formula must then print the others too."""
        atlas, terms = _atlas_in(self.folder), task.terms.astype(object)
        grammar, start = atlas.bank.plan.grammar, min(len(terms) - 2, FULL_SEARCH_TERMS)
        puzzle = Puzzle(terms[:start], None, grammar, FULL_SEARCH_BANK, source=lambda: atlas)
        best = fitting(puzzle, set(), thorough=True, bits=task.longest)[0]
        rest = list(terms[start:])
        if best.rule.formula == LITERAL or best.rule.following(puzzle.terms, None, len(rest)) != rest:
            return None
        return Solution(text_of(best.rule.formula), best.length - grammar.length_of(best.rule.formula))


@functools.lru_cache(maxsize=1)
def _atlas_in(folder: Path) -> Atlas:
    arrays = [np.asarray(np.load(path, mmap_mode="c")) for path in sorted(folder.glob("*.npy"))]
    return atlas_from(pickle.loads((folder / "grammar").read_bytes()), arrays)


def _extra_bits(grammar: Grammar, formula: Formula, terms: Counts) -> int | None:
    """Of the program's ending and start values. None if the formula says too little."""
    values = row_of(formula)[: len(terms)]
    skip = int(np.flatnonzero(values != terms[: len(values)]).max(initial=-1)) + 1
    if not grammar.allows(formula) or 2 * skip >= len(values):
        return None
    bits = grammar.length_of(formula)
    if bits >= listing_bits(np.diff(terms[skip : len(values)]).tolist()):
        return None
    return Rule(grammar, formula, skip=skip).length - bits + listing_bits(terms[:skip].tolist())
