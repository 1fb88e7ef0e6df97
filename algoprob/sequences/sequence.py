"""A sequence over a finite alphabet."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from algoprob.core.arrays import Symbols
from algoprob.sequences.tokens import counted, shown

FEW_VALUES = 16  # with more, numbers are taken as quantities; a choice, not tuned


@dataclass(frozen=True, eq=False, repr=False)
class Sequence:
    """What `read_sequence` returns. Two are equal if their symbols and alphabets are.

    Parameters
    ----------
    symbols
        The place of each symbol in the alphabet.
    alphabet
        The symbols' names.
    numbers
        The terms, if the input was whole numbers.
    reading
        Tells the user how the input was read.
    separator
        Stands between symbols in print.
    open_alphabet
        Whether the alphabet was inferred from the symbols that came, so that more may exist.

    Examples
    --------
    >>> Sequence(np.array([0, 1, 1], np.int32), ("H", "T"))
    Sequence('HTT', 3 symbols, alphabet of 2)
    """

    symbols: Symbols
    alphabet: tuple[str, ...]
    numbers: tuple[int, ...] | None = None
    reading: str = ""
    separator: str = ""
    open_alphabet: bool = False

    def __len__(self) -> int:
        return len(self.symbols)

    @property
    def from_small_set(self) -> bool:
        """Whether numbers may well be symbols: they are 0 and 1, or a few values that recur."""
        return self.alphabet == ("0", "1") or 2 <= len(set(self.numbers or ())) <= min(
            len(self) // 2, FEW_VALUES
        )

    def spell(self, places: Iterable[int]) -> str:
        """The symbols at these places of the alphabet, written as the input was."""
        return self.separator.join(self.alphabet[place] for place in places)

    def as_symbols(self) -> Self:
        """Itself. Measurements have no symbols, and raise an InputError."""
        return self

    def text(self) -> str:
        """All of it, written as the input was."""
        return self.spell(self.symbols)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Sequence)
            and self.alphabet == other.alphabet
            and np.array_equal(self.symbols, other.symbols)
        )

    def __hash__(self) -> int:
        return hash((self.alphabet, len(self)))

    def __repr__(self) -> str:
        start = shown(self.spell(self.symbols[:50]))
        return f"Sequence({start}, {counted(len(self), 'symbol')}, alphabet of {len(self.alphabet):,})"
