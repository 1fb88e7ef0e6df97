"""The symbols that a predictor has taken in."""

from typing import Any

from numpy.typing import NDArray

from algoprob.core.arrays import grown


class Past:
    """A sequence that grows at its end, in linear time. It starts as a copy of `symbols`, with their type.

    >>> import numpy as np
    >>> past = Past(np.array([1, 0]))
    >>> past.extend([1])
    >>> past.followed_by(9).tolist(), past.symbols.tolist()
    ([1, 0, 1, 9], [1, 0, 1])
    """

    def __init__(self, symbols: NDArray[Any]) -> None:
        self._array, self._length = symbols.copy(), len(symbols)

    def __len__(self) -> int:
        return self._length

    @property
    def symbols(self) -> NDArray[Any]:
        """A view, which later symbols leave as it is."""
        return self._array[: self._length]

    def extend(self, symbols: NDArray[Any] | list[int]) -> None:
        start, self._length = self._length, self._length + len(symbols)
        self._array = grown(self._array, self._length)
        self._array[start : self._length] = symbols

    def cut(self, length: int) -> None:
        """Forget the symbols past `length`. Later ones take their place, in earlier views too."""
        self._length = length

    def followed_by(self, symbol: int) -> NDArray[Any]:
        """A view with one more symbol, which is not taken in. It holds until the next call or `extend`."""
        self._array = grown(self._array, self._length + 1)
        self._array[self._length] = symbol
        return self._array[: self._length + 1]
