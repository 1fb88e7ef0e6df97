"""Names for the array types that kernels exchange."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from algoprob.core.memory import require_memory

MOST_SYMBOLS = 1 << 20  # in an alphabet; one conditional then takes 8 MB

Symbols = NDArray[np.int32]  # places in an alphabet
Cells = NDArray[np.int32]  # machine states and small tables
Counts = NDArray[np.int64]
Floats = NDArray[np.float64]

Scalar = TypeVar("Scalar", bound=np.generic)


def grown(array: NDArray[Scalar], rows: int) -> NDArray[Scalar]:
    """`array` with room for `rows` rows. Growth is geometric, so appending costs linear time."""
    if rows <= len(array):
        return array
    larger = np.zeros((max(rows, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    require_memory(larger.nbytes, "going on")  # zeros take none until they are written
    larger[: len(array)] = array
    return larger
