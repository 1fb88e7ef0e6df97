"""An output table, arranged so that many blocks can be looked up at once."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError
from algoprob.tables import OutputTable, load_table
from algoprob.tables.classes import Patterns, pattern_codes
from algoprob.tables.loading import SHIPPED_NAMES
from algoprob.tables.partition import Codes, Shape, digit_weights

OutputTableLike = OutputTable | str | Path

# An array with a cell for every code is quicker than a binary search, but must be worth filling. These two
# limits on its cells are choices, not tuned.
LARGEST_DENSE = 1 << 20
MOST_CELLS_A_CODE = 256

# A default block is the longest of which the table has this share of all strings. It is not 1, since the
# binary table lacks two strings at the length that the literature uses, 12.
FULL_SHARE = 0.99


class CodeMap:
    """A value for each of some sorted codes below `limit`, and `default` for the others."""

    def __init__(self, codes: Codes, values: Floats, default: float, limit: int) -> None:
        self._codes, self._values, self.default = codes, values, default
        is_dense = limit <= min(LARGEST_DENSE, MOST_CELLS_A_CODE * len(codes))
        self._dense = np.full(limit, default) if is_dense else None
        if self._dense is not None:
            self._dense[codes] = values

    def __getitem__(self, codes: Codes) -> Floats:
        if self._dense is not None:
            return self._dense[codes]
        places = self._codes.searchsorted(codes).clip(max=len(self._codes) - 1)
        return np.where(self._codes[places] == codes, self._values[places], self.default)


class Costs(ABC):
    """The bits of the blocks of one shape. One that the table lacks costs the largest value plus one."""

    def __init__(self, bits: Floats, strings: int, possible: int) -> None:
        self.default = float(bits.max()) + 1
        self.share, self.is_complete = strings / possible, strings == possible
        self._totals: dict[tuple[int, ...], float] = {}

    @abstractmethod
    def __getitem__(self, codes: Codes) -> Floats: ...

    @abstractmethod
    def _log_masses(self, places: tuple[int, ...]) -> Floats:
        """The terms of `total_bits`, each as its log2."""

    def total_bits(self, places: tuple[int, ...]) -> float:
        """-log2 of the summed probability of the strings that use only these symbols."""
        if places not in self._totals:
            self._totals[places] = -float(np.logaddexp2.reduce(self._log_masses(places)))
        return self._totals[places]


class StringCosts(Costs):
    """From a row for each string."""

    def __init__(self, strings: NDArray[np.int32], bits: Floats, size: int) -> None:
        length = strings.shape[1]
        super().__init__(bits, len(strings), size**length)
        codes = strings @ digit_weights(size, length)
        order = codes.argsort()
        self._strings, self._bits = strings[order], bits[order]
        self._map = CodeMap(codes[order], self._bits, self.default, size**length)

    def __getitem__(self, codes: Codes) -> Floats:
        return self._map[codes]

    def _log_masses(self, places: tuple[int, ...]) -> Floats:
        return np.asarray(-self._bits[np.isin(self._strings, places).all(axis=1)])


class ClassCosts(Costs):
    """From a row for each class. A block is looked up by its pattern, unless all the strings are few."""

    def __init__(self, strings: NDArray[np.int32], bits: Floats, size: int) -> None:
        self._size, self._length, self._patterns = size, strings.shape[1], Patterns.of(strings)
        possible, self._bits = size**self._length, bits[self._patterns.rows]
        super().__init__(bits, int(self._patterns.renamings(size).sum()), possible)
        self._dense: Floats | None = None
        if possible <= LARGEST_DENSE and len(self._bits) * math.factorial(size) <= 2 * LARGEST_DENSE:
            self._dense = np.full(possible, self.default)
            self._dense[self._patterns.all_codes(size)] = self._bits[:, None]
        else:
            codes = self._patterns.strings @ digit_weights(size, self._length)
            order = codes.argsort()
            self._map = CodeMap(codes[order], self._bits[order], self.default, possible)

    def __getitem__(self, codes: Codes) -> Floats:
        if self._dense is not None:
            return self._dense[codes]
        return self._map[pattern_codes(codes, self._size, self._length)]

    def _log_masses(self, places: tuple[int, ...]) -> Floats:
        strings = self._patterns.renamings(len(places))
        return np.asarray(np.log2(strings[strings > 0]) - self._bits[strings > 0])


class Lookup:
    """A table by the shape of its outputs. Each shape is arranged when it is first needed."""

    def __init__(self, table: OutputTable, name: str) -> None:
        self.table, self.name, self.size = table, name, len(table.alphabet)
        self.has_pictures = "/" not in "".join(table.alphabet) and "/" in "".join(table.outputs)
        self._flat, self._heights = table.outputs, np.ones(len(table), np.int64)
        if self.has_pictures:
            self._heights += [output.count("/") for output in table.outputs]
            self._flat = [output.replace("/", table.separator) for output in table.outputs]
        spelled = self._flat if not table.separator else map(table.places, self._flat)
        self._widths = np.fromiter(map(len, spelled), np.int64) // self._heights
        # How many rows the table has of each shape.
        self.counts: dict[Shape, int] = {
            (height, width): count
            for height in np.flatnonzero(np.bincount(self._heights)).tolist()
            for width, count in enumerate(np.bincount(self._widths[self._heights == height]).tolist())
            if width and count
        }
        if not self.counts:
            raise InputError(f"the table {name} holds no strings")
        self._costs: dict[Shape, Costs] = {}
        self._errors: dict[Shape, Costs] = {}

    @cached_property
    def sides(self) -> list[int]:
        """The lengths of its strings, or the sides of its square pictures, in order."""
        return [width for height, width in self.counts if height == width or not self.has_pictures]

    @cached_property
    def default_block(self) -> int:
        shapes = ((side if self.has_pictures else 1, side) for side in reversed(self.sides))
        return next((shape[1] for shape in shapes if self._is_full(shape)), min(self.sides, default=1))

    def _is_full(self, shape: Shape) -> bool:
        most = self.counts[shape] * (2 * math.factorial(self.size) if self.table.classes else 1)
        may_be = most / self.size ** math.prod(shape) >= FULL_SHARE
        return may_be and self.costs(shape).share >= FULL_SHARE

    def lacks(self, shape: Shape) -> str:
        what = "picture of {:,} × {:,}" if self.has_pictures else "string of length {1:,}"
        return f"the table {self.name} has no {what.format(*shape)}"

    def costs(self, shape: Shape) -> Costs:
        if shape not in self._costs:
            if shape not in self.counts:
                raise InputError(
                    f"{self.lacks(shape)}; it suits blocks and windows of up to {self.default_block}"
                )
            self._costs[shape] = self._arranged(shape, self.table.bits)
        return self._costs[shape]

    def mean_error(self, blocks: Iterable[tuple[Shape, Codes]]) -> float | None:
        """The mean standard error, in bits, of the values that a sampled table has for these blocks."""
        if self.table.standard_errors is None:
            return None
        found = list[Floats]()
        for shape, codes in blocks:
            if shape not in self._errors:
                in_bits = self.table.standard_errors / self.table.probabilities / math.log(2)
                self._errors[shape] = self._arranged(shape, in_bits)
            errors = self._errors[shape][codes]
            found.append(errors[errors != self._errors[shape].default])
        return float(np.concatenate(found).mean()) if any(map(len, found)) else None

    def _arranged(self, shape: Shape, values: Floats) -> Costs:
        """`values` has one for each row of the table."""
        (rows,) = ((self._heights == shape[0]) & (self._widths == shape[1])).nonzero()
        text = self.table.separator.join([self._flat[row] for row in rows.tolist()])
        strings = self._places(text).reshape(len(rows), -1)
        return (ClassCosts if self.table.classes else StringCosts)(strings, values[rows], self.size)

    def _places(self, text: str) -> NDArray[np.int32]:
        """As `OutputTable.places`, which would take a tenth of a second for the pictures of 4 × 4."""
        if self.table.separator:
            return np.array(self.table.places(text), np.int32)
        numbered = text.translate({ord(symbol): place for place, symbol in enumerate(self.table.alphabet)})
        return np.frombuffer(numbered.encode("utf-32-le", "surrogatepass"), np.int32)


def lookup_of(table: OutputTableLike) -> Lookup:
    """Each table is read and arranged once, unless its file changes."""
    if isinstance(table, OutputTable):
        return _of_object(id(table), table)  # telling two large tables apart by their rows is slow
    if not isinstance(table, str | Path):
        raise InputError(f"a table is a name, a path or an OutputTable, not {type(table).__name__}")
    if table in SHIPPED_NAMES:
        return shipped_lookup(str(table))
    status = os.stat(table) if os.path.exists(table) else None
    return _of_file(table, status and (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache
def shipped_lookup(name: str) -> Lookup:
    return Lookup(load_table(name), name)


@lru_cache(8)
def _of_object(identity: int, table: OutputTable) -> Lookup:
    return Lookup(table, repr(table))


@lru_cache(8)
def _of_file(source: str | Path, version: object) -> Lookup:
    """`version` is only a key of the cache."""
    return Lookup(load_table(source), str(source))
