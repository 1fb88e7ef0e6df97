"""The order in which a bank is filled: which operator meets which operands, length by length.

Rows that were made in one turn have one head and one length. They are a block, and cost the same in any
context.
"""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.formulas.compiled import COMPILED, PLACES, takes_whole_rows
from algoprob.formulas.evaluation import stands_alone
from algoprob.formulas.grammar import ANYWHERE, ELSE, UNAFFORDABLE, Grammar, contexts_of
from algoprob.formulas.operators import CALL, OPERATORS, Formula, head_of
from algoprob.formulas.rows import ROW_LIMIT
from algoprob.formulas.words import word_of

IS_SEED = -1  # stands in place of a head
ALONE = -1  # and this in place of a second operand


class Seeds(NamedTuple):
    """The rows of a plan's seeds. One with no values is left out of the bank."""

    values: Counts  # [seed, n]
    known: Counts  # [seed]: how many values it has
    long_places: Counts  # [seed]: which long row is its own, or -1
    long_values: Counts  # [place, n]
    long_known: Counts


class Turn(NamedTuple):
    head: int
    length: int
    operands: Counts  # in each line, the start and stop of left rows and of right rows; or of seeds


class Plan:
    """The seeds are `simple` ones, and then the library's subprograms in order."""

    def __init__(self, grammar: Grammar, reads_terms: bool, calls: bool, idle: tuple[Formula, ...]) -> None:
        self.grammar = grammar

        def is_usable(name: str) -> bool:
            """What reads terms cannot be looked along, but a subprogram can be taken `of` it."""
            is_near = name == "of" or not takes_whole_rows(name)
            return name in grammar.codewords and (is_near if reads_terms else OPERATORS[name].stands_alone)

        numbered = [word for word in grammar.own_words if word[0] != CALL and word[1] < ROW_LIMIT]
        seeds = [seed for operator in OPERATORS.values() for seed in operator.seeds]
        seeds += [word for word in numbered if not OPERATORS[word[0]].operands]
        self.simple = [
            seed
            for seed in dict.fromkeys(seeds)
            if grammar.allows(seed) and (reads_terms or stands_alone(seed))
        ]
        count = len(self.simple)
        self.simple += [
            seed for seed in idle if grammar.allows(seed) and (seed[0] != "number" or seed not in self.simple)
        ]
        self.idle = range(count, len(self.simple))  # seeds that take no turn
        self.heads: list[Formula] = []
        for operator in (operator for operator in COMPILED if is_usable(operator.name)):
            own = [word[1] for word in numbered if word[0] == operator.name]
            numbers = [(k,) for k in sorted({*operator.numbers, *own})] if operator.numbered else [()]
            self.heads += [(operator.name, *k) for k in numbers]
        forms = [(PLACES[name], *(k or [1]), takes_whole_rows(name)) for name, *k in self.heads]
        self.forms: Counts = np.array(forms, np.int64).reshape(-1, 3)
        self._names = list(grammar.library.places) if calls and CALL in grammar.codewords else []
        self._groups = list(self._seed_groups())
        self._words = self.heads + [head for head, _, _ in self._groups]
        self._word_bits = functools.cache(self._bits_in)
        self._places = defaultdict(list)  # of the words that a key of a table starts, with their further bits
        for place, word in enumerate(self._words):
            for key, rest in {word[0]: len(grammar.rest_of(word)), word_of(word): 0}.items():
                self._places[key].append((place, rest))

    @property
    def seed_count(self) -> int:
        return len(self.simple) + len(self._names)

    def seed(self, place: int) -> Formula:
        count = len(self.simple)
        return self.simple[place] if place < count else self.grammar.library.call(self._names[place - count])

    def _seed_groups(self) -> Iterator[tuple[Formula, int, range]]:
        """Runs of seeds that cost the same in every context: the first one's head and length, and the run."""
        for place, seed in enumerate(self.simple[: self.idle.start]):
            yield head_of(seed), self.grammar.length_of(seed, ANYWHERE), range(place, place + 1)
        if not self._names:
            return
        own = {word[1] for word in self.grammar.own_words if word[0] == CALL}
        kinds = (
            name if name in own else bits
            for name, bits in zip(self._names, self.grammar.library.bits, strict=True)
        )
        start = 0
        for _, run in groupby(kinds):
            head, stop = (CALL, self._names[start]), start + len(list(run))
            yield (
                head,
                self.grammar.bits_of(head, ANYWHERE),
                range(len(self.simple) + start, len(self.simple) + stop),
            )
            start = stop

    def _bits_in(self, context: str) -> Counts:
        """As `Grammar.bits_of` for each word, but by going through the table, which is far quicker."""
        if context == ANYWHERE:
            return np.array([self.grammar.bits_of(word, context) for word in self._words], np.int64)
        table = self.grammar.table(context)
        bits = (self._word_bits(ANYWHERE) + len(table[ELSE])).tolist()
        for key, code in table.items():
            for place, rest in self._places[key]:
                bits[place] = min(bits[place], len(code) + rest)
        return np.array(bits, np.int64)

    def take_turns(self, add: Callable[[Turn], range], longest: int, seed_count: int) -> None:
        """`add` takes each turn, and says which new rows may be operands. It has only the first seeds."""
        blocks: list[tuple[int, int, int, int]] = []  # the word, length, start and stop of each
        general = self._word_bits(ANYWHERE).tolist()
        for length in range(1, longest + 1):
            earlier = _Blocks(np.array(blocks, np.int64).reshape(-1, 4), self._word_bits)
            for word, (_, own_length, seeds) in enumerate(self._groups, len(self.heads)):
                if own_length == length and seeds.start < seed_count:
                    operands = np.array([[seeds.start, min(seeds.stop, seed_count), 0, 1]])
                    if rows := add(Turn(IS_SEED, length, operands)):
                        blocks.append((word, length, rows.start, rows.stop))
            for head, (name, *_) in enumerate(self.heads):
                if general[head] >= length or not len(
                    operands := earlier.operands(name, general[head], length)
                ):
                    continue
                if rows := add(Turn(head, length, operands)):
                    blocks.append((head, length, rows.start, rows.stop))


class _Blocks:
    def __init__(self, blocks: Counts, word_bits: Callable[[str], Counts]) -> None:
        self._words, self._lengths, self._ranges = blocks[:, 0], blocks[:, 1], blocks[:, 2:]
        self._word_bits, self._inner = word_bits, self._lengths - word_bits(ANYWHERE)[self._words]
        self.operands = functools.cache(self._operands)  # heads that differ in their k often cost the same
        self._costs = functools.cache(self._costs_in)

    def _costs_in(self, context: str) -> tuple[Counts, int]:
        """Of each block, and the least."""
        costs = self._inner + self._word_bits(context)[self._words]
        return costs, int(costs.min(initial=UNAFFORDABLE))

    def _operands(self, name: str, own_bits: int, length: int) -> Counts:
        """The blocks, or pairs of them, that make formulas of this `length` under an operator."""
        costs, least = zip(*map(self._costs, contexts_of(name)), strict=True)
        if own_bits + sum(least) > length:
            return self._ranges[:0]
        # A context may make a block so cheap that its turn would come before it is made. Then it waits.
        lefts, *others = (np.maximum(own, self._lengths + (1 - own_bits)) for own in costs)
        if not others:
            ranges = self._ranges[lefts == length - own_bits]
            return np.column_stack([ranges, np.full_like(ranges, [ALONE, ALONE + 1])])
        order = np.argsort(others[0], kind="stable")
        wanted = length - own_bits - lefts
        starts, stops = (np.searchsorted(others[0][order], wanted, side) for side in ("left", "right"))
        counts = np.where(lefts < wanted, 0, stops - starts) if OPERATORS[name].commutes else stops - starts
        rights = order[np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)]
        return np.column_stack([self._ranges.repeat(counts, axis=0), self._ranges[rights]])


@functools.lru_cache(maxsize=8)
def plan_of(grammar: Grammar, reads_terms: bool, calls: bool = True, idle: tuple[Formula, ...] = ()) -> Plan:
    """Without `calls` it leaves the library unread, which is most of the time that it takes."""
    return Plan(grammar, reads_terms, calls, idle)
