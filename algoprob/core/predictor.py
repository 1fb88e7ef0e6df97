"""The interface that every predictor has.

A predictor is a semimeasure ν, read one symbol at a time. Its `conditional` is ν(xa) / ν(x), which
may sum to less than 1 over a. Mixtures need it in that form; users get it normalised.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.errors import InputError, require_whole
from algoprob.core.outlook import GUESSING, Outlook

if TYPE_CHECKING:
    from algoprob.core.program import Program

LARGEST_ALPHABET = 1 << 20
MOST_GENERATED = 10**8

Seed = int | np.random.Generator | None


class Scores(NamedTuple):
    """What a predictor said before each symbol of a block, not normalised."""

    seen: Floats  # ν(x_t | x_<t)
    total: Floats  # Σ_a ν(a | x_<t), which is 1 for a measure
    table: Floats | None  # ν(a | x_<t), a row for each t, if it was asked for

    def losses(self, alphabet_size: int) -> Floats:
        """The bits that each symbol costs. Where ν has no mass left, every symbol is equally likely."""
        uniform = np.full(len(self.seen), 1 / alphabet_size)
        with np.errstate(divide="ignore"):
            chances = np.divide(self.seen, self.total, out=uniform, where=self.total > 0)
            return np.asarray(0.0 - np.log2(chances))


def require_alphabet(size: int) -> None:
    require_whole("the alphabet size", size, 2, LARGEST_ALPHABET)


class Explanation(NamedTuple):
    bits: float  # of the program, and of saying where the input differs from its output
    program: Callable[[Sequence[str]], "Program"]  # lists it for an alphabet, which takes a run


class Found(NamedTuple):
    """What a look at the symbols x has found: a semimeasure ν to take into a mixture."""

    predictor: "Predictor"  # has taken in x
    log_mass: float  # log2 ν(x)


def normalised(weights: Floats) -> Floats:
    """Each row scaled to sum to 1; a row of zeros becomes uniform."""
    total = weights.sum(axis=-1, keepdims=True)
    uniform = np.full(weights.shape, 1 / weights.shape[-1])
    return np.asarray(np.divide(weights, total, out=uniform, where=total > 0))


class Predictor(ABC):
    """Predicts the symbols 0 to `alphabet_size` - 1. A new model needs only `conditional` and `update`."""

    def __init__(self, alphabet_size: int) -> None:
        require_alphabet(alphabet_size)
        self.alphabet_size = alphabet_size

    @abstractmethod
    def conditional(self) -> Floats:
        """ν(a | the symbols so far) for each a."""

    @abstractmethod
    def update(self, symbol: int) -> None:
        """Take in the next symbol."""

    def distribution(self) -> Floats:
        """The probability of each next symbol."""
        return normalised(np.asarray(self.conditional(), dtype=np.float64))

    def observe(self, symbols: ArrayLike, table: bool = False) -> Scores:
        """Predict and take in each symbol in turn."""
        return self._observe(self._checked(symbols), table)

    def code_length(self, symbols: ArrayLike) -> float:
        """Take in `symbols`, and return the bits that they cost after those that came before."""
        return float(self.observe(symbols).losses(self.alphabet_size).sum())

    def extend(self, count: int) -> list[int]:
        """Take in the likeliest symbol `count` times, and return these symbols. Ties go to the first."""
        symbols = []
        for _ in range(count):
            symbols.append(int(likeliest(self.distribution())))
            self.update(symbols[-1])
        return symbols

    def generate(self, count: int, seed: Seed = None) -> Symbols:
        """Draw `count` symbols, each from `distribution()`, and take them in."""
        require_whole("the number of symbols", count, 0, MOST_GENERATED)
        return self._generate(generator(seed).random(count))

    def copy(self) -> Self:
        """An independent predictor that has taken in the same symbols."""
        return copy.deepcopy(self)

    def explanation(self) -> "Explanation | None":
        """The best program behind the symbols so far, if the model knows of one."""
        return None

    def outlook(self) -> Outlook:
        """Whether the next symbol comes from a program."""
        return GUESSING

    def conclude(self) -> None:  # noqa: B027
        """The input has ended: a model that looks for programs in it takes a last, thorough look."""

    def narrow(self) -> None:  # noqa: B027
        """From here on, keep only the likeliest hypotheses, so that looking ahead is fast."""

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        seen, total = np.empty(len(symbols)), np.empty(len(symbols))
        rows = np.empty((len(symbols), self.alphabet_size)) if table else None
        for position, symbol in enumerate(symbols.tolist()):
            row = np.asarray(self.conditional(), dtype=np.float64)
            seen[position], total[position] = row[symbol], row.sum()
            if rows is not None:
                rows[position] = row
            self.update(symbol)
        return Scores(seen, total, rows)

    def _generate(self, uniforms: Floats) -> Symbols:
        symbols = np.empty(len(uniforms), np.int32)
        for position, uniform in enumerate(uniforms):
            row = np.asarray(self.conditional(), dtype=np.float64)
            if not row.sum() > 0:
                raise InputError(f"the model has no mass left after {position:,} generated symbols")
            symbols[position] = drawn(row, uniform)
            self.update(int(symbols[position]))
        return symbols

    def _checked(self, symbols: ArrayLike) -> Symbols:
        array = np.asarray(symbols)
        if array.ndim != 1 or (array.size and array.dtype.kind not in "biu"):
            raise InputError("a predictor takes a flat sequence of whole numbers")
        outside = np.flatnonzero((array < 0) | (array >= self.alphabet_size))
        if len(outside):
            raise InputError(
                f"symbol {array[outside[0]]} at position {outside[0] + 1} is outside the alphabet "
                f"0 to {self.alphabet_size - 1}"
            )
        return array.astype(np.int32)


class BlockPredictor(Predictor):
    """A predictor that works on whole blocks, for which one symbol is a short block."""

    @abstractmethod
    def _observe(self, symbols: Symbols, table: bool) -> Scores: ...

    def update(self, symbol: int) -> None:
        self._observe(self._checked_one(symbol), table=False)

    def _checked_one(self, symbol: int) -> Symbols:
        if isinstance(symbol, int | np.integer) and 0 <= symbol < self.alphabet_size:
            return np.array([symbol], np.int32)
        return self._checked([symbol])


def generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(f"a seed is a whole number, 0 or more, not {seed!r}") from None


def drawn(weights: Floats, uniforms: Floats) -> Symbols:
    """For each uniform number in [0, 1), the symbol in whose share of the weights it lies."""
    ends = weights.cumsum()
    return np.asarray(ends.searchsorted(uniforms * ends[-1], side="right"), dtype=np.int32)


def likeliest(rows: Floats) -> Symbols:
    """The likeliest symbol of each row. A difference that is only rounding error counts as a tie."""
    close = rows >= rows.max(axis=-1, keepdims=True) * (1 - 1e-12)
    return np.asarray(close.argmax(axis=-1), dtype=np.int32)
