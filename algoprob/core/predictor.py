"""The interface that every predictor has.

A predictor is a semimeasure ν, read one symbol at a time. Its `conditional` is ν(xa) / ν(x), which
may sum to less than 1 over a. Mixtures need it in that form; users get it normalised.

The whole numbers are an alphabet too. It has no end, so the conditional is a `Forecast` in place of an array.
"""

import copy
import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from algoprob.core.arrays import MOST_SYMBOLS, Floats, Symbols
from algoprob.core.choosing import Seed, drawn, generator, likeliest, normalised
from algoprob.core.errors import InputError, require_whole
from algoprob.core.forecast import Forecast
from algoprob.core.memory import require_memory
from algoprob.core.outlook import GUESSING, Outlook
from algoprob.core.program import Explanation
from algoprob.core.workers import onlooker

ENDLESS = 0  # the `alphabet_size` of a predictor for whole numbers, whose alphabet cannot be listed
MOST_GENERATED = 10**8  # symbols; their random numbers take 800 MB

# Longer input is scored in blocks, of at least so many symbols. A formula may start again from n = 0 at each,
# so their number is bounded too.
LONG_INPUT, MOST_BLOCKS = 1 << 16, 64
SPARE_ROOM = 1 << 10  # symbols, so that a continuation does not copy a full model to make it larger
WORKING_BYTES = 16  # for each symbol, beside the model: copies of the input, and the scores of blocks


class Scores(NamedTuple):
    """What a predictor said before each symbol of a block, not normalised."""

    seen: Floats  # ν(x_t | x_<t)
    total: Floats  # Σ_a ν(a | x_<t), which is 1 for a measure
    table: Floats | None  # ν(a | x_<t), a row for each t, if it was asked for
    log_seen: Floats | None = None  # where `seen` may be too small for a float

    def logs(self) -> Floats:
        """log2 of `seen`."""
        with np.errstate(divide="ignore"):
            return np.log2(self.seen) if self.log_seen is None else self.log_seen

    def losses(self, alphabet_size: int = ENDLESS) -> Floats:
        """The bits that each symbol costs. Where ν has no mass left, a finite alphabet is uniform."""
        has_mass = self.total > 0
        with np.errstate(divide="ignore"):
            if self.log_seen is None:
                bits = 0.0 - np.log2(self.seen / np.where(has_mass, self.total, 1))
            else:
                bits = np.log2(np.where(has_mass, self.total, 1)) - self.log_seen
        return np.where(has_mass, bits, math.log2(alphabet_size)) if alphabet_size else np.asarray(bits)

    def part(self, span: slice) -> "Scores":
        """Those of some of the symbols."""
        seen, total, table, log_seen = self
        return Scores(
            seen[span],
            total[span],
            None if table is None else table[span],
            None if log_seen is None else log_seen[span],
        )


class Found(NamedTuple):
    """A predictor that has taken in some symbols x, and what it gave them."""

    predictor: "Predictor"
    log_mass: float  # log2 ν(x)


class Predictor(ABC):
    """Predicts the symbols 0 to `alphabet_size` - 1. A new model needs only `conditional` and `update`.

    Parameters
    ----------
    alphabet_size
        How many symbols there are. For whole numbers, see `NumberPredictor`.

    Examples
    --------
    >>> class Repeats(Predictor):
    ...     last = 0
    ...     def conditional(self):
    ...         return [0.75, 0.25] if self.last == 0 else [0.25, 0.75]
    ...     def update(self, symbol):
    ...         self.last = symbol
    >>> Repeats(2).code_length([1, 0])
    4.0
    """

    def __init__(self, alphabet_size: int) -> None:
        require_alphabet(alphabet_size)
        self.alphabet_size = alphabet_size

    @abstractmethod
    def conditional(self) -> Floats:
        """ν(a | the symbols so far) for each a."""

    @abstractmethod
    def update(self, symbol: int) -> None:
        """Take in the next symbol."""

    @property
    def over_numbers(self) -> bool:
        """Whether its alphabet is all the whole numbers."""
        return self.alphabet_size == ENDLESS

    @property
    def searches(self) -> bool:
        """Whether it sums over the programs that a search found, and so is a lower bound on a prior."""
        return False

    @property
    def is_estimate(self) -> bool:
        """Whether it samples programs too, and so may be above that prior as well as below it."""
        return False

    @property
    def fixed_chances(self) -> Floats | None:
        """Its conditional, if that never changes. A mixture of such members is far quicker."""
        return None

    def forecast(self) -> Forecast:
        """`conditional` in the form that suits every alphabet, the whole numbers included."""
        return Forecast(dict(enumerate(np.asarray(self.conditional(), dtype=np.float64).tolist())))

    def distribution(self) -> Floats:
        """The probability of each next symbol."""
        weights = np.asarray(self.conditional(), dtype=np.float64)
        return weights / total if (total := weights.sum()) > 0 else normalised(weights)

    def observe(self, symbols: ArrayLike, table: bool = False) -> Scores:
        """Predict and take in each symbol in turn.

        Parameters
        ----------
        symbols
            Places in the alphabet, or whole numbers.
        table
            Whether to keep every conditional. Only a finite alphabet has such a table.

        Examples
        --------
        >>> import algoprob
        >>> algoprob.KT(2).observe([1, 1], table=True).table.tolist()
        [[0.5, 0.5], [0.25, 0.75]]
        """
        return self._observe(self._checked(symbols, table), table)

    def code_length(self, symbols: ArrayLike) -> float:
        """Take in `symbols`, and return the bits that they cost after those that came before.

        Parameters
        ----------
        symbols
            Places in the alphabet, or whole numbers.

        Examples
        --------
        >>> import algoprob
        >>> algoprob.KT(2).code_length([0, 1])
        3.0
        """
        return self._code_length(self._checked(symbols))

    def skim(self, symbols: ArrayLike) -> float:
        """Take in `symbols`, and return only log2 ν of them, which a search finds sooner than its scores."""
        return float(self.observe(symbols).logs().sum())

    def reserve(self, count: int) -> None:
        """Make room for a long input, or refuse it at once if it would not fit in memory.

        Parameters
        ----------
        count
            How many more symbols are to come.

        Examples
        --------
        >>> import algoprob
        >>> algoprob.CTW(2).reserve(100_000)
        """
        if count > LONG_INPUT and not self.over_numbers:
            require_memory(self._bytes_for(count) + WORKING_BYTES * count, f"scoring {count:,} symbols")
            self._reserve(count + SPARE_ROOM)

    def extend(self, count: int) -> list[int]:
        """Take in the likeliest symbol again and again, and return these symbols. Ties go to the first.

        Parameters
        ----------
        count
            How many.

        Examples
        --------
        >>> import algoprob
        >>> algoprob.Categorical(2, [0.4, 0.6]).extend(3)
        [1, 1, 1]
        """
        symbols = []
        for _ in range(count):
            symbol = self.forecast().likeliest() if self.over_numbers else likeliest(self.distribution())
            symbols.append(int(symbol))
            self.update(symbols[-1])
        return symbols

    def generate(self, count: int, seed: Seed = None) -> Symbols:
        """Draw symbols of a finite alphabet, each from `distribution()`, and take them in.

        Parameters
        ----------
        count
            How many.
        seed
            A whole number or a numpy generator, to make the draws repeatable.

        Examples
        --------
        >>> import algoprob
        >>> algoprob.Categorical(2, [0, 1]).generate(3, seed=0).tolist()
        [1, 1, 1]
        """
        require_whole("the number of symbols", count, 0, MOST_GENERATED)
        self._require_finite("drawing")
        return self._generate(generator(seed).random(count))

    def copy(self) -> Self:
        """An independent predictor that has taken in the same symbols."""
        return copy.deepcopy(self)

    def explanations(self) -> Iterator[Explanation]:
        """The best programs that the model knows for the symbols so far, the best first."""
        return iter(())

    def explanation(self) -> Explanation | None:
        """The first of those, if there is one."""
        return next(self.explanations(), None)

    def outlook(self) -> Outlook:
        """Whether the next symbol comes from a program."""
        return GUESSING

    def reviewed(self, symbols: ArrayLike = (), *, copy: bool = True) -> Found:
        """A copy for which the input has ended: if it looks for programs, it has had a last, thorough look.

        It comes with `log_mass`, which is minus a true code length of `symbols`.

        Parameters
        ----------
        symbols
            The rest of the input.
        copy
            False saves memory by using this predictor up. Only the result may be used after that.

        Examples
        --------
        >>> import algoprob
        >>> review = algoprob.make_model("universal", "numbers").reviewed([1, 4, 9, 16, 25, 36])
        >>> review.predictor.extend(2)
        [49, 64]
        """
        checked = self._checked(symbols)
        return (self.copy() if copy else self)._reviewed(checked)

    def narrowed(self, *, copy: bool = True) -> "Predictor":
        """A copy that follows only its likeliest hypotheses, so that looking far ahead is quick.

        Parameters
        ----------
        copy
            As for `reviewed`.

        Examples
        --------
        >>> import algoprob
        >>> model = algoprob.make_model("solomonoff", 2, machine="echo", max_length=16)
        >>> model.reviewed([0, 1, 0, 1, 0, 1]).predictor.narrowed().extend(4)
        [0, 1, 0, 1]
        """
        return (self.copy() if copy else self)._narrowed()

    def branched(self) -> "Predictor":
        """A copy to try out symbols that may never come. It looks for no more programs on their account."""
        return self.copy()

    # Subclasses override these. Their symbols are checked, and the first two may use `self` up.

    def _reviewed(self, symbols: Symbols) -> Found:
        return Found(self, -self._code_length(symbols) if len(symbols) else 0.0)

    def _narrowed(self) -> "Predictor":
        return self

    def _code_length(self, symbols: Symbols) -> float:
        return sum(float(losses.sum()) for losses in self._losses_by_block(symbols))

    def _bytes_for(self, count: int) -> int:
        """About the most memory that so many more symbols of ordinary input take."""
        return 0

    def _reserve(self, count: int) -> None:  # noqa: B027
        """Growing an array takes twice its memory for a moment, and room that is never used takes none."""

    def _scores_of(self, blocks: list[Symbols]) -> Generator[Scores, None, None]:
        return (self._observe(block, table=False) for block in blocks)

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

    def _losses_by_block(self, symbols: Symbols) -> Iterator[Floats]:
        """Long input is checked against the memory, and shows its progress."""
        if self.over_numbers or len(symbols) <= LONG_INPUT:
            yield self._observe(symbols, table=False).losses(self.alphabet_size)
            return
        self.reserve(len(symbols))
        size = max(LONG_INPUT, len(symbols) // MOST_BLOCKS)
        blocks = [symbols[start : start + size] for start in range(0, len(symbols), size)]
        with closing(self._scores_of(blocks)) as scored:
            for done, scores in enumerate(scored, 1):
                yield scores.losses(self.alphabet_size)
                onlooker.get()(done / len(blocks))

    def _require_finite(self, what: str) -> None:
        if self.over_numbers:
            raise InputError(f"{what} needs a finite alphabet; a predictor for numbers has a `forecast()`")

    def _checked(self, symbols: ArrayLike, table: bool = False) -> Symbols:
        if table:
            self._require_finite("a table")
        if self.over_numbers:
            return _whole_numbers(symbols)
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
        self._observe(np.array([self._checked_one(symbol)], object if self.over_numbers else np.int32), False)

    def _checked_one(self, symbol: int) -> int:
        is_plain = isinstance(symbol, int | np.integer) and 0 <= symbol < self.alphabet_size
        return int(symbol if is_plain else self._checked([symbol])[0])


def require_alphabet(size: int) -> None:
    require_whole("the alphabet size", size, 2, MOST_SYMBOLS)


def _whole_numbers(numbers: Any) -> NDArray[Any]:
    """An array of Python's integers, which never overflow."""
    try:
        return np.array([operator.index(number) for number in numbers], object)
    except TypeError:
        raise InputError("a predictor takes a flat sequence of whole numbers") from None
