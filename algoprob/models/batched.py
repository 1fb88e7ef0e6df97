"""The Python side of a measure whose work is done by kernels."""

from abc import abstractmethod
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.compiling import inline
from algoprob.core.predictor import BlockPredictor, Scores

# Few enough that the nodes which a batch visits stay in the cache, and that Ctrl-C never waits.
VISITS_PER_BATCH = 1 << 17
BLOCKS_AHEAD = 3  # enough to go on through a look for programs; each holds its scores in memory


class BatchedMeasure(BlockPredictor):
    """Cuts blocks into batches for `_run`, which visits at most `contexts` nodes for each symbol."""

    def __init__(self, alphabet_size: int, contexts: int) -> None:
        super().__init__(alphabet_size)
        self._contexts = contexts

    @abstractmethod
    def _run(self, symbols: Symbols, seen: Floats, rows: Floats) -> None:
        """Fill `seen` and the zeroed `rows`. Either may be empty; with no `seen`, take nothing in."""

    def _prepare(self, count: int) -> None:
        """Called before `count` symbols are taken in."""

    def _reserve(self, count: int) -> None:
        self._prepare(count)

    def update(self, symbol: int) -> None:
        """It makes no scores, which would take as long again."""
        symbols = np.array([self._checked_one(symbol)], np.int32)
        self._prepare(1)
        self._run(symbols, np.empty(1), np.empty((0, self.alphabet_size)))

    def conditional(self) -> Floats:
        rows = np.zeros((1, self.alphabet_size))
        self._run(np.zeros(1, np.int32), np.empty(0), rows)
        return rows.ravel()

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        self._prepare(len(symbols))
        seen = np.empty(len(symbols))
        rows = np.zeros((len(symbols) if table else 0, self.alphabet_size))
        for batch in self._batches(len(symbols), table):
            self._run(symbols[batch], seen[batch], rows[batch])
        return Scores(seen, np.ones(len(symbols)), rows if table else None)

    def _batches(self, count: int, table: bool) -> Iterator[slice]:
        size = VISITS_PER_BATCH // (self._contexts + (self.alphabet_size if table else 0)) + 1
        return (slice(start, start + size) for start in range(0, count, size))


def scored_beside(
    members: list[BatchedMeasure], blocks: list[Symbols]
) -> Generator[list[Scores], None, None]:
    """The members' scores of each block. Each has a thread, which keeps ahead of the caller."""
    threads = [(ThreadPoolExecutor(1), member) for member in members]
    submitted = ([own.submit(member._observe, block, False) for own, member in threads] for block in blocks)
    try:
        waiting = deque(islice(submitted, BLOCKS_AHEAD))
        while waiting:
            waiting.extend(islice(submitted, 1))
            yield [future.result() for future in waiting.popleft()]
    finally:
        for own, _ in threads:
            own.shutdown(wait=False, cancel_futures=True)
        for own, _ in threads:
            own.shutdown()


@inline
def draw(row: Floats, uniform: float) -> int:
    """The symbol in whose share of [0, 1) `uniform` lies, and never one of probability 0."""
    chosen = 0
    for symbol in range(len(row)):
        if row[symbol] > 0:
            chosen = symbol
            uniform -= row[symbol]
            if uniform < 0:
                break
    return chosen
