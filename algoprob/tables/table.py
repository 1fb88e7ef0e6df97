"""A table of outputs. By the coding theorem, -log2 of an output's probability estimates its complexity."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError, optional
from algoprob.tables.formats import About, Columns, TableKind, write_table


class TableRow(NamedTuple):
    output: str
    count: int | float  # type: ignore[assignment]
    probability: float
    bits: float
    program: str | None  # a shortest one, of those that were run
    standard_error: float | None  # of a sampled probability


def separator_of(alphabet: Sequence[str]) -> str:
    """What stands between the symbols of an output."""
    if all(len(symbol) == 1 for symbol in alphabet):
        return ""
    for mark in " ,;|":
        if mark not in "".join(alphabet):
            return mark
    raise InputError("a table cannot separate symbols that hold spaces, commas, semicolons and bars")


def spelled(outputs: Iterable[bytes], alphabet: Sequence[str]) -> list[str]:
    """The text of outputs in which a byte is a place in the alphabet."""
    mark = separator_of(alphabet)
    names = [symbol + mark for symbol in alphabet]
    return [output.decode("latin-1").translate(names).removesuffix(mark) for output in outputs]


@dataclass(frozen=True, eq=False, repr=False)
class OutputTable:
    """`table["0110"]` is a row. The lists and arrays are columns, all in one order."""

    alphabet: tuple[str, ...]
    outputs: list[str]
    counts: NDArray[Any]  # whole numbers, unless they are estimates
    probabilities: Floats
    kind: TableKind
    programs: list[str] | None = None
    standard_errors: Floats | None = None
    about: About | None = None
    skipped: str = ""  # what in a user's own file was no data, for the `Read` line

    @cached_property
    def bits(self) -> Floats:
        return 0.0 - np.log2(self.probabilities)

    @cached_property
    def separator(self) -> str:
        return separator_of(self.alphabet)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.outputs, range(len(self)), strict=True))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {symbol: place for place, symbol in enumerate(self.alphabet)}

    def places(self, output: str) -> list[int]:
        """Where each symbol of `output` stands in the alphabet."""
        symbols = output.split(self.separator) if self.separator and output else output
        return [self._places[symbol] for symbol in symbols]

    def row(self, number: int) -> TableRow:
        return TableRow(
            self.outputs[number],
            self.counts[number].item(),
            float(self.probabilities[number]),
            float(self.bits[number]),
            None if self.programs is None else self.programs[number],
            None if self.standard_errors is None else float(self.standard_errors[number]),
        )

    def _key(self, output: str | Iterable[object]) -> str:
        if not isinstance(output, Iterable):
            raise InputError(f"look up text or a list of symbols: the number {output} has no leading zeros")
        return output if isinstance(output, str) else self.separator.join(map(str, output))

    def __getitem__(self, output: str | Iterable[object]) -> TableRow:
        return self.row(self._rows[self._key(output)])

    def __contains__(self, output: str | Iterable[object]) -> bool:
        return self._key(output) in self._rows

    def __iter__(self) -> Iterator[TableRow]:
        return map(self.row, range(len(self)))

    def __len__(self) -> int:
        return len(self.outputs)

    def __repr__(self) -> str:
        content = f"{self.about.content} of {self.about.machine.get('name')}" if self.about else "outputs"
        return f"OutputTable({len(self):,} {content}, {len(self.alphabet)} symbols, {self.kind})"

    def columns(self) -> Columns:
        columns = {
            "output": self.outputs,
            "count": self.counts.tolist(),
            "probability": self.probabilities.tolist(),
            "bits": self.bits.tolist(),
            "program": self.programs,
            "standard_error": None if self.standard_errors is None else self.standard_errors.tolist(),
        }
        return {name: column for name, column in columns.items() if column is not None}

    def to_pandas(self) -> Any:
        """A DataFrame, whose outputs are text."""
        return optional("pandas").DataFrame(self.columns())

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        if self.about is None:
            raise InputError("this table does not say how it was made: save it through `to_pandas`")
        write_table(Path(path), self.about, [self.columns()], overwrite)
