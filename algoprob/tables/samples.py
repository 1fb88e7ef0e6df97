"""Samples as arrays."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells, Counts, Floats
from algoprob.families.machine import Machine
from algoprob.families.programs import STATUSES
from algoprob.search.draws import Bytes

LARGEST_BATCH = 1 << 30  # symbols, padding included; a choice, not tuned


@dataclass(frozen=True, eq=False, repr=False)
class Batch:
    """A row for each sample. A program is cut where it last printed, so an empty output has an empty one.

    For a sample of a source, the program is its tree, and `bits` is that tree's own loss on the output.

    Examples
    --------
    >>> import algoprob
    >>> batch = algoprob.sample(2, length=3, machine="literal").whole()
    >>> batch.outputs.shape, batch.statuses
    ((2, 3), ['output_limit', 'output_limit'])
    """

    outputs: Bytes  # [sample, position]: places in the alphabet, padded with 0
    lengths: Cells
    bits: Floats  # the program's length, an upper bound on -log2 M(output)
    status: Bytes  # places in STATUSES
    code: Bytes  # the programs as text, end to end
    offsets: Counts  # program i is code[offsets[i] : offsets[i + 1]]
    alphabet: tuple[str, ...]
    machine: Machine | None = None  # that drew them
    chances: NDArray[np.float32] | None = None  # [sample, position]: a source's, of the symbol that came

    def __len__(self) -> int:
        return len(self.lengths)

    def __repr__(self) -> str:
        count, length = self.outputs.shape
        return f"Batch({count:,} samples, length {length:,}, alphabet size {len(self.alphabet)})"

    @cached_property
    def programs(self) -> list[str]:
        """As `run` takes them."""
        code = self.code.tobytes()
        return [code[start:stop].decode() for start, stop in pairwise(self.offsets.tolist())]

    @cached_property
    def statuses(self) -> list[str]:
        """Why each run ended: output_limit, halted, silent, timeout or too_long."""
        return [STATUSES[status] for status in self.status.tolist()]

    @property
    def mask(self) -> NDArray[np.bool_]:
        """Where `outputs` is not padding."""
        return np.arange(self.outputs.shape[1]) < self.lengths[:, np.newaxis]
