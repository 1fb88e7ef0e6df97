"""What every kind of machine gives the sampler."""

from collections.abc import Callable
from threading import Event
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells, Counts

Bytes = NDArray[np.uint8]

MOST_SAMPLES = 1 << 24  # that may be asked to follow a sequence; more than fit in memory
MOST_SEED = (1 << 63) - 1  # it is an int64


class Draws(NamedTuple):
    """A row for each program, which is cut where it last printed."""

    outputs: Bytes  # padded with 0
    lengths: Cells
    fates: Bytes
    program_lengths: Counts  # in the machine's unit
    code_sizes: Counts
    code: Bytes  # the programs' codes as text, end to end

    @classmethod
    def blank(cls, count: int, length: int, fate: int) -> Self:
        """Programs that printed nothing."""
        outputs, lengths = np.zeros((count, length), np.uint8), np.zeros(count, np.int32)
        program_lengths, code_sizes = np.zeros((2, count), np.int64)
        return cls(
            outputs, lengths, np.full(count, fate, np.uint8), program_lengths, code_sizes, ascii_of("")
        )


# Draws a program for each key, from that key's words from number 1 on. May give up once the event is set.
Drawer = Callable[[Counts, Event | None], Draws]


def ascii_of(text: str) -> Bytes:
    return np.frombuffer(text.encode(), np.uint8)
