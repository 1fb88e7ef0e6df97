"""The mixture that is left when the input has ended, and how to search on for it against a clock."""

import math
from collections.abc import Mapping
from contextlib import suppress
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algoprob.core.finder import Budgets, Finder
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Found
from algoprob.core.workers import Watcher, looked_on_by

LEAST_GROWTH = 2  # of a search's time from one step to the next; one that could not finish is not started
# Short input soon stops every program, so a deep search of it is cheap, and what costs is to go on. So each
# step ends with a rehearsal of the continuation, and time is kept for the real one.
REHEARSED = 12  # symbols; by then few programs still fork
ANSWER_COST = 2  # in rehearsals: one for the next symbol, and one for those after it
TICKS = 1000  # that a watcher is told of, in the time allowed


class _OutOfTime(Exception):
    pass


class Reviewed(Mixture):
    """Members that have read `symbols`, at their true posterior. A `Found` here leaves out its weight."""

    def __init__(
        self,
        found: Mapping[str, Found],
        lengths: Mapping[str, float],
        finders: Mapping[str, Finder],
        symbols: NDArray[Any],
    ) -> None:
        super().__init__(
            {name: own.predictor for name, own in found.items()}, lengths=[lengths[name] for name in found]
        )
        self._log_masses = {name: own.log_mass for name, own in found.items()}
        self._finders = {name: finder for name, finder in finders.items() if name in found}
        self._symbols = symbols
        self._seconds = {name: [0.0] for name in self._finders}  # of each step, for those that can go deeper
        self._rehearsals: dict[str, float] = {}  # seconds, of each member's last one
        self._budgets = {name: finder.budgets() for name, finder in self._finders.items()}
        self._deal()

    @property
    def log_mass(self) -> float:
        """log2 ξ of the symbols."""
        return self._log_total

    def budgets(self) -> Budgets:
        return {name: own for budgets in self._budgets.values() for name, own in budgets.items()}

    def search_for(self, seconds: float, watcher: Watcher | None) -> None:
        """Deepen the searches in turn. A step that the clock cuts short changes nothing."""
        deadline = monotonic() + seconds

        def check(_: float = 0) -> None:
            if (left := deadline - monotonic() - _answering(self._rehearsals)) <= 0:
                raise _OutOfTime
            if watcher:
                watcher(int(TICKS * (1 - left / seconds)), TICKS)

        with suppress(_OutOfTime), looked_on_by(check):
            while self.deepen(deadline):
                check()

    def deepen(self, deadline: float = math.inf) -> bool:
        """One step, by the member that has had the least time. False if none can take one."""
        for name in sorted(self._seconds, key=lambda name: sum(self._seconds[name])):
            if self._deepened(name, deadline):
                return True
            del self._seconds[name]
        return False

    def _deepened(self, name: str, deadline: float) -> bool:
        start, steps, finder = monotonic(), self._seconds[name], self._finders[name]
        if start + LEAST_GROWTH * steps[-1] + _answering(self._rehearsals) >= deadline:
            return False
        if not (found := finder.deeper(self._symbols)):
            return False
        end, rehearsals = monotonic(), self._rehearsals
        if not self.over_numbers:  # formulas never fork, and a small set rehearses for itself
            found.predictor.copy().extend(REHEARSED)
            searched, end = end, monotonic()
            rehearsals = rehearsals | {name: end - searched}
            if end + _answering(rehearsals) > deadline:
                return False
        steps.append(end - start)
        self.members[name], self._log_masses[name] = found
        self._rehearsals, self._budgets[name] = rehearsals, finder.budgets()
        self._deal()
        return True

    def _deal(self) -> None:
        self._set_masses(self.log_prior + np.array(list(self._log_masses.values())), bool(len(self._symbols)))


def _answering(rehearsals: Mapping[str, float]) -> float:
    return ANSWER_COST * sum(rehearsals.values())
