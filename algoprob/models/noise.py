"""A program followed by a noisy channel, so that a few wrong symbols do not lose the pattern.

A decoder (search/decoding.py) finds the programs whose output is close to the start of the input. Each then
predicts its own next symbol, except with the chance of a flip, which it learns from its flips so far.
"""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.finder import Finder, Look
from algoprob.core.outlook import Outlook
from algoprob.core.past import Past
from algoprob.core.predictor import Found, Scores
from algoprob.core.program import Explanation, Program
from algoprob.core.running_ahead import Guesser, RunningAhead
from algoprob.core.workers import Workers
from algoprob.families.machine import Part
from algoprob.families.tree_machine import TreeMachine
from algoprob.models.channel import flip_chance, log_chance
from algoprob.search.decoding import Decoder
from algoprob.search.frontier import Frontier
from algoprob.search.policies import AllowErrors, KeepLikeliest
from algoprob.search.tree import Nodes, program_tree
from algoprob.search.walk import Question

DECODED = 32  # symbols that the decoder looks at; a shorter input needs at least half as many
# These bound the decoder's work. A program of the greatest length passes with about 1 symbol in 32 flipped.
LONGEST_DECODED = 28  # bits of program
FLIP_BITS = 5.0  # the price of a wrong symbol: -log2(1/32)
SPARE_BITS = 7.0  # of the threshold above the longest program, which leaves that one early flip
RISE = 0.16  # bits a symbol: the price of a flip, spread over 32 symbols

MARGIN_BITS = 4  # a program that is longer by more than this than the input's code is not decoded

# These bound the work after that. They are choices, not tuned.
MOST_DECODED = 20_000  # programs
FOLLOWED_SYMBOLS = 8192  # programs × position, so that each doubling of the input costs the same
FEWEST_FOLLOWED = 4
SETTLED_LENGTH = 1 << 15  # from here only one is followed: the others would store the same output again
OFFSPRING = 4  # a program that is followed may read on and fork; so many are kept for each
LONGEST_STRETCH = 1 << 14  # symbols that are scored at once, and printed ahead at once
STRETCH_DIVISOR = 8  # or that part of the past, if it is more, since each stretch copies all that was printed

MOST_LISTED_FLIPS = 12
NOTHING = np.zeros(0, np.int32)


class NoisyPrograms(Guesser):
    """The programs of `frontier` have printed at least as many symbols as there are in `heard`."""

    _logs: Floats  # for each node, log2 of its prior times its likelihood
    _flips: Counts  # for each node, the symbols so far that differ from its output

    def __init__(self, machine: TreeMachine, frontier: Frontier, heard: Symbols) -> None:
        super().__init__(frontier.tree.alphabet_size)
        self._machine, self._tree, self._frontier = machine, frontier.tree, frontier
        self._heard, self._length = Past(heard), len(heard)
        self._weigh()
        self.log_mass = float(np.logaddexp2.reduce(self._logs, initial=-np.inf))

    def __deepcopy__(self, memo: object) -> "NoisyPrograms":
        twin = copy.copy(self)
        twin._frontier, twin._heard = copy.deepcopy(self._frontier), Past(self._heard.symbols)
        return twin

    @property
    def _nodes(self) -> Nodes:
        return self._frontier.nodes

    def conditional(self) -> Floats:
        self._run_ahead()
        here = slice(self._length, self._length + 1)
        return self._table(self._logs[:, None], self._flips[:, None], here).ravel()

    def guess(self, count: int) -> list[int]:
        if not self._run_ahead():
            return []
        return list(self._nodes.outputs[self._logs.argmax(), self._length :][:count].tolist())

    def explanations(self) -> Iterator[Explanation]:
        if not self._nodes.size or not self._flips[best := int(self._logs.argmax())]:
            return iter(())
        # Any program is behind any input, given enough wrong symbols. It counts only if it saves bits.
        if (bits := float(-self._logs[best])) >= self._length * math.log2(self.alphabet_size):
            return iter(())
        now = self.copy()
        return iter([Explanation(bits, partial(now._program, best), lambda count: now.copy().guess(count))])

    def outlook(self) -> Outlook:
        self._run_ahead()
        return Outlook.of_programs(float(np.exp2(self._logs - self.log_mass).sum()))

    def _program(self, best: int, alphabet: Sequence[str]) -> Program:
        part, path = Part((), self._machine), self._nodes.paths[best]
        outputs = self._nodes.outputs
        program = self._machine.witness(part, self._tree.program(path), alphabet, outputs.shape[1], NOTHING)
        places = np.flatnonzero(outputs[best, : self._length] != self._heard.symbols) + 1
        shown = ", ".join(map(str, places[:MOST_LISTED_FLIPS]))
        if len(places) > MOST_LISTED_FLIPS:
            shown += ", …"
        remark = f"the input differs from its output at {len(places):,} of its positions: {shown}"
        cost = f"to say where takes {-self._logs[best] - program.bits:,.1f} bits more"
        return replace(program, listing=(*program.listing, remark, cost), machine=part.name)

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        first, end = self._length, self._length + len(symbols)
        self._heard.extend(symbols)
        seen, total = np.zeros((2, len(symbols)))
        rows = np.zeros((len(symbols), self.alphabet_size)) if table else None
        while self._length < end and self._run_ahead():
            span = slice(self._length, min(self._nodes.outputs.shape[1], end, self._length + LONGEST_STRETCH))
            here = slice(span.start - first, span.stop - first)
            # These have a row for each program and a column for each position. `flips` are those before it.
            wrong = self._nodes.outputs[:, span] != self._heard.symbols[span]
            flips = self._flips[:, None] + wrong.cumsum(axis=1) - wrong
            flip = flip_chance(flips.astype(float), np.arange(span.start, span.stop, dtype=float))
            changes = np.log2(np.where(wrong, flip / (self.alphabet_size - 1), 1 - flip))
            after = self._logs[:, None] + changes.cumsum(axis=1)
            masses = np.append(self.log_mass, np.logaddexp2.reduce(after, axis=0))
            seen[here] = np.exp2(np.diff(masses))
            total[here] = np.exp2(after - changes - masses[:-1]).sum(axis=0)
            if rows is not None:
                rows[here] = self._table(after - changes - masses[:-1] + self.log_mass, flips, span)
            self._logs, self._flips = after[:, -1], self._flips + wrong.sum(axis=1)
            self._length, self.log_mass = span.stop, float(masses[-1])
        return Scores(seen, total, rows)

    def _table(self, logs: Floats, flips: Counts, span: slice) -> Floats:
        """[position, symbol]: each program gives 1 - flip to its own symbol, and shares out the rest."""
        shares, places = np.exp2(logs - self.log_mass), np.arange(span.start, span.stop)
        flip = flip_chance(flips.astype(float), places.astype(float))
        each_other = shares * flip / (self.alphabet_size - 1)
        rows = np.repeat(each_other.sum(axis=0)[:, None], self.alphabet_size, axis=1)
        if len(shares):
            np.add.at(
                rows, (places - span.start, self._nodes.outputs[:, span]), shares * (1 - flip) - each_other
            )
        return np.asarray(rows)

    def _weigh(self) -> None:
        count = self._length
        self._flips = (self._nodes.outputs[:, :count] != self._heard.symbols[:count]).sum(axis=1)
        chances = np.array([log_chance(flips, count) for flips in self._flips.tolist()])
        prior = np.log2(self._nodes.weights * self._tree.masses[self._nodes.lengths])
        self._logs = prior + chances - self._flips * math.log2(self.alphabet_size - 1)

    def _run_ahead(self) -> bool:
        """Once the input has caught up, let the likeliest programs print more. False if none is left."""
        start = self._length
        if start == self._frontier.position and self._nodes.size:
            followed = max(FOLLOWED_SYMBOLS // start, FEWEST_FOLLOWED)
            policy = KeepLikeliest(
                OFFSPRING * followed, followed if start < SETTLED_LENGTH else 1, self._logs
            )
            stretch = min(start, max(LONGEST_STRETCH, start // STRETCH_DIVISOR))
            self._frontier.advance(Question(NOTHING, start + stretch), policy)
            self._weigh()
        return bool(self._nodes.size)


class NoiseFinder(Finder):
    """Decodes once: after DECODED symbols, or at the end of a shorter input."""

    def __init__(self, alphabet_size: int, machine: TreeMachine, workers: Workers) -> None:
        self._alphabet_size, self._machine, self._workers = alphabet_size, machine, workers

    def look(self, look: Look) -> Found | None:
        symbols, count, unit = look.symbols, len(look.symbols), self._machine.bits(1)
        if not (DECODED // 2 <= count < DECODED if look.last else count == DECODED):
            return None
        longest = math.floor(min(LONGEST_DECODED, look.bits + MARGIN_BITS))
        machine = self._machine.within_bits(longest)
        decoder = Decoder(symbols, FLIP_BITS / unit, (longest + SPARE_BITS) / unit, RISE / unit)
        frontier = Frontier(program_tree(machine, self._alphabet_size), self._workers)
        frontier.advance(Question(symbols, count, only_matches=True), AllowErrors(MOST_DECODED, decoder))
        programs = NoisyPrograms(machine, frontier, symbols)
        return Found(RunningAhead(programs), programs.log_mass)
