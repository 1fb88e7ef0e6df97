"""A search whose length budget follows the evidence.

Once a mixture codes the past in B bits, a program of B + m bits has a posterior of at most 2^-m. So short or
simple input needs only short programs. The budget climbs a ladder to the machine's own limit: each rung is
taken when the programs that it adds could begin to matter, and they enter at their true posterior.
"""

import math

from algoprob.core.arrays import Symbols
from algoprob.core.finder import Budgets, Finder, Look
from algoprob.core.mixture import NARROW_BITS
from algoprob.core.predictor import Found, Predictor
from algoprob.families.machine import Machine, Part
from algoprob.families.search import Search

# Each rung is walked from the root. One takes 10 to 20 times as long as the one below, so that all the lower
# ones together add under a tenth to the time.
RUNG_BITS = 6

# The m above: a dearer search waits until its programs could have more say. These are choices, not tuned.
TOP_MARGIN, MARGIN_A_RUNG, WIDEST_MARGIN = 0, 4, 12
# However costly a short input is, a long program could do little but list it. So it counts for at most this
# many bits, and those of one symbol.
SHORT_INPUT, SHORT_BITS = 16, 17
LAST_RISE = 1024  # symbols; by then a search has dropped all but its shortest programs

TIMED_STEP_BITS = 2  # past the machine's limit, where each step should take a few times the one before
# A walk over a short past is quick under any budget, but the programs that it keeps then have room to read on
# for hours. So a search against the clock stops this far past the bits of its own mass.
TIMED_MARGIN = NARROW_BITS


class Dovetail(Finder):
    """The programs of `part`, which `picking_bits` pick from the whole mixture."""

    def __init__(self, alphabet_size: int, part: Part, search: Search, picking_bits: float) -> None:
        self._alphabet_size, self._part, self._search = alphabet_size, part, search
        self._picking_bits, self._top = picking_bits, _length_bits(part.machine)
        self._machine: Machine | None = None  # with the budget that was last searched
        self._log_mass = 0.0  # of what that search found
        self._rungs_left = int(self._top // RUNG_BITS) + 1
        self.due_bits = -math.inf

    def look(self, look: Look) -> Found | None:
        bits = look.bits
        if len(look.symbols) < SHORT_INPUT and not self._search.names_length:
            bits = min(bits, SHORT_BITS + math.log2(self._alphabet_size))
        if bits <= self.due_bits:
            return None
        if len(look.symbols) > LAST_RISE:
            self.due_bits = math.inf
            return None
        while self._rungs_left and bits > self.due_bits:
            self._climb()
        return self._found(self._rung(), look.symbols)

    def deeper(self, symbols: Symbols) -> Found | None:
        assert self._machine
        if _length_bits(self._machine) >= TIMED_MARGIN - self._log_mass:
            return None
        if self._rungs_left:
            self._climb()
            return self._found(self._rung(), symbols, narrow=True)
        step = max(int(TIMED_STEP_BITS / self._machine.bits(1)), 1)
        extra = round((_length_bits(self._machine) - self._top) / self._machine.bits(1)) + step
        machine = self._part.machine.deepened(extra, more_steps=self._search.budget.max_steps is None)
        if self._search.budget.max_length is not None or machine == self._machine:
            return None
        return self._found(machine, symbols, narrow=True)

    def budgets(self) -> Budgets:
        limits = self._machine and self._part._replace(machine=self._machine).limits
        return {self._part.name: limits._asdict()} if limits else {}

    def _rung(self) -> Machine:
        return self._part.machine.within_bits(self._top - RUNG_BITS * self._rungs_left)

    def _climb(self) -> None:
        self._rungs_left -= 1
        reached = self._picking_bits + self._top - RUNG_BITS * self._rungs_left
        margin = min(TOP_MARGIN + MARGIN_A_RUNG * (self._rungs_left - 1), WIDEST_MARGIN)
        if self._search.names_length:  # whoever names a length is ready to pay for it
            margin = WIDEST_MARGIN
        self.due_bits = reached - margin if self._rungs_left else math.inf

    def _found(self, machine: Machine, symbols: Symbols, narrow: bool = False) -> Found:
        part = self._part._replace(machine=machine)
        prior = machine.predictor(part, self._alphabet_size, self._search.workers)
        assert isinstance(prior, Predictor)
        prior = prior.narrowed(copy=False) if narrow else prior
        log_mass = prior.skim(symbols)
        self._machine, self._log_mass = machine, log_mass  # only now, as the clock may stop the search
        return Found(prior, log_mass)


def _length_bits(machine: Machine) -> float:
    assert machine.limits
    return machine.bits(machine.limits.max_length)
