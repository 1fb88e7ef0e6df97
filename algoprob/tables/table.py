"""A table of outputs. By the coding theorem, -log2 of an output's probability estimates its complexity."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError
from algoprob.core.figure import Figure
from algoprob.core.report import Field, Grid, Report, printable
from algoprob.core.result import Panel, Plotted, Tabular
from algoprob.families.rado.symmetry import orbit_name, program_for
from algoprob.tables.excerpt import SHOWN_ROWS, Excerpt, shown_count, summary_of
from algoprob.tables.formats import About, Columns, TableKind, write_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHOWN_DIGITS = 5  # of a probability in print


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


class OutputTable(Tabular, Plotted):
    """A table of outputs. `table["0110"]` is a row. The lists and arrays are columns, all in one order.

    It prints its first rows, and `to_json` has the same. `save` and `to_pandas` give all of them.

    Examples
    --------
    >>> import algoprob
    >>> table = algoprob.enumerate("literal", length=2)
    >>> table["01"].bits, "011" in table
    (2.0, False)
    """

    alphabet: tuple[str, ...]
    outputs: list[str]
    counts: NDArray[Any]  # whole numbers, unless they are estimates
    probabilities: Floats
    kind: TableKind
    programs: list[str] | None = None
    standard_errors: Floats | None = None
    about: About | None = None
    skipped: str = ""  # what in a user's own file was no data, for the `Read` line

    @property
    def classes(self) -> bool:
        """Whether a row's values also hold for each renaming of its output, forwards or backwards."""
        return bool(self.about and self.about.classes)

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
        """Where each symbol of `output` stands in the alphabet. A picture's rows come one after another."""
        symbols = output.split(self.separator) if self.separator and output else output
        return [self._places[symbol] for symbol in symbols if symbol != "/" or symbol in self._places]

    def row(self, number: int) -> TableRow:
        """The row with this `number`, from 0."""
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

    def _stored(self, text: str) -> str:
        """The output whose row has the values of this one."""
        if not self.classes or "/" in text and "/" not in self.alphabet:  # pictures have no classes
            return text
        return spelled([orbit_name(bytes(self.places(text)))], self.alphabet)[0]

    def __getitem__(self, output: str | Iterable[object]) -> TableRow:
        text = self._key(output)
        if text not in self:
            raise KeyError(text)
        row = self.row(self._rows[self._stored(text)])
        if row.output != text and row.program:
            wanted, stored = (bytes(self.places(own)) for own in (text, row.output))
            row = row._replace(program=program_for(wanted, stored, row.program))
        return row._replace(output=text)

    def __contains__(self, output: str | Iterable[object]) -> bool:
        try:
            return self._stored(self._key(output)) in self._rows
        except KeyError:  # a symbol that the table does not have
            return False

    def __iter__(self) -> Iterator[TableRow]:
        return map(self.row, range(len(self)))

    def __len__(self) -> int:
        return len(self.outputs)

    def __repr__(self) -> str:
        content = f"{self.about.content} of {self.about.machine.get('name')}" if self.about else "outputs"
        content = f"classes of {content}" if self.classes else content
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

    def __hash__(self) -> int:
        return hash((self.alphabet, len(self)))

    @property
    def figures(self) -> dict[str, Figure]:
        return {"rows": Figure.exact(len(self))}

    def excerpt(self, top: int = SHOWN_ROWS, path: str | None = None) -> Excerpt:
        """What the command prints: the `top` rows, and the `path` that it wrote the table to."""
        rows = list(islice(self, top))
        own_file: list[Field] = [("Table", f"{len(self):,} outputs ({self.kind})")]
        grid = Grid(
            ["output", "count", "probability", "bits", "shortest program"], list(map(self._cells, rows))
        )
        summary = summary_of(self.about) if self.about else own_file
        return Excerpt(self.about, path, [row._asdict() for row in rows], summary, grid)

    def _cells(self, row: TableRow) -> list[str]:
        # Bounds are rounded outward, so that they stay true.
        roundings = (ROUND_FLOOR, ROUND_CEILING) if self.kind == "bound" else (ROUND_HALF_EVEN,) * 2
        down, up = (Context(SHOWN_DIGITS, rounding).create_decimal for rounding in roundings)
        error = "" if row.standard_error is None else f" ± {row.standard_error:.1e}"
        probability, bits = f"{down(row.probability):g}{error}", f"{up(row.bits):g}"
        return [row.output or "(empty)", shown_count(row.count), probability, bits, row.program or ""]

    def report(self) -> Report:
        return self.excerpt().report()

    def _json(self) -> Any:
        return self.excerpt()._json()

    def plot_panels(self) -> list[Panel]:
        return [self._draw_bits]

    def _draw_bits(self, axes: "Axes") -> None:
        lengths = [len(self.places(output)) for output in self.outputs]
        kind = "upper bound" if self.kind == "bound" else self.kind
        axes.plot(lengths, self.bits, "_", ms=12, alpha=0.4, rasterized=True, label=f"an output ({kind})")
        longest = max(lengths, default=0)
        axes.plot([0, longest], [0, longest * np.log2(len(self.alphabet))], "k:", label="written out plainly")
        axes.set(
            xlabel="Symbols in the output", ylabel="-log2 probability, bits", title=printable(repr(self))
        )
        axes.locator_params(axis="x", integer=True)
        axes.legend()

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the table, with a note of how it was made.

        Parameters
        ----------
        path
            A name that ends in .csv, .jsonl or .json, perhaps with .gz, or in .parquet.
        overwrite
            Whether to replace a file that exists.
        """
        if self.about is None:
            raise InputError("this table does not say how it was made: save it through `to_pandas`")
        write_table(Path(path), self.about, [self.columns()], overwrite)
