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
        self._deal()

    @property
    def log_mass(self) -> float:
        """log2 ξ of the symbols."""
        return self._log_total

    def budgets(self) -> Budgets:
        return {name: own for finder in self._finders.values() for name, own in finder.budgets().items()}

    def search_for(self, seconds: float, watcher: Watcher | None) -> None:
        """Deepen the searches in turn. A step that the clock cuts short changes nothing."""
        deadline = monotonic() + seconds

        def check(_: float = 0) -> None:
            if (left := deadline - monotonic()) <= 0:
                raise _OutOfTime
            if watcher:
                watcher(int(TICKS * (1 - left / seconds)), TICKS)

        with suppress(_OutOfTime), looked_on_by(check):
            while self.deepen(deadline):
                check()

    def deepen(self, deadline: float = math.inf) -> bool:
        """One step, by the member that has had the least time. False if none can take one."""
        for name in sorted(self._seconds, key=lambda name: sum(self._seconds[name])):
            start, steps = monotonic(), self._seconds[name]
            if start + LEAST_GROWTH * steps[-1] < deadline and (
                found := self._finders[name].deeper(self._symbols)
            ):
                steps.append(monotonic() - start)
                self.members[name], self._log_masses[name] = found
                self._deal()
                return True
            del self._seconds[name]
        return False

    def _deal(self) -> None:
        self._set_masses(self.log_prior + np.array(list(self._log_masses.values())), bool(len(self._symbols)))
