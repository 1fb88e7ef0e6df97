"""`distance`: the normalised information distance (Li et al., 2004), with code lengths C in place of K:

    d(x, y) = max(C(x | y), C(y | x)) / max(C(x), C(y)).

A predictor gives C(x), and `models/copying.py` lets it copy from y. A condition may always be ignored, so
C(x | y) is taken to be at most C(x), and d lies between 0 and 1.
"""

import re
import threading
from dataclasses import field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.errors import InputError
from algoprob.core.figure import Figure
from algoprob.core.report import Grid, Report, printable, read_field, shortened
from algoprob.core.result import NOT_IN_JSON, Panel, Plotted, Tabular
from algoprob.core.workers import Watcher, Workers
from algoprob.families.search import Search
from algoprob.models.copying import Targets, bits_given, in_batches
from algoprob.models.forecasts import blocks, fresh_model
from algoprob.models.ppm import PPM
from algoprob.models.registry import ModelLike, model_name
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.named import Named, read_named
from algoprob.sequences.tokens import shown

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_SEQUENCES = 5000  # each matrix then takes 200 MB
LONGEST_SEQUENCE = 10**7  # symbols; as a condition it takes over a gigabyte

FIRST_STAGE_ROWS = 10  # to code each sequence alone takes about as long as so many rows of the matrix

# What fits on a screen.
MOST_SHOWN_COLUMNS = 12
MOST_LABELS = 250  # beyond 60 they are small, but an SVG or PDF can be enlarged
LONGEST_LABEL = 30  # characters


class Distances(Tabular, Plotted):
    """What `distance` returns. It has a row and a column for each sequence.

    Examples
    --------
    >>> distance({"a": "0110" * 9, "b": "0110" * 9}).matrix.round(1).tolist()
    [[0.0, 0.0], [0.0, 0.0]]
    """

    names: list[str]
    matrix: Floats = field(repr=False)  # symmetric, with zeros on the diagonal
    newick: str  # the tree of average linkage; the path between two leaves is their groups' mean distance
    bits: Floats = field(repr=False)  # C(x)
    conditional_bits: Floats = field(repr=False)  # C(x | y), with a row for each x
    linkage: Floats = field(repr=False, metadata=NOT_IN_JSON)  # the tree, as SciPy has it
    model: str = field(repr=False)
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)

    @property
    def figures(self) -> dict[str, Figure]:
        return {"least": Figure.estimate(self.linkage[0, 2]), "greatest": Figure.estimate(self.matrix.max())}

    def report(self) -> Report:
        summary = [
            read_field(self.reading, self.alphabet),
            ("Tree", self.newick),
            ("Figures", f"estimates, from code lengths under the model {self.model} with copying"),
        ]
        labels = [f"{number} {shortened(name, LONGEST_LABEL)}" for number, name in enumerate(self.names, 1)]
        if len(labels) <= MOST_SHOWN_COLUMNS:
            rows = [
                [label, *(f"{own:.3f}" for own in row)]
                for label, row in zip(labels, self.matrix, strict=True)
            ]
            return [summary, Grid(["Sequence", *map(str, range(1, len(labels) + 1))], rows)]
        nearest = np.where(np.eye(len(labels), dtype=bool), np.inf, self.matrix).argmin(axis=1)
        rows = [
            [labels[own], labels[other], f"{self.matrix[own, other]:.3f}"]
            for own, other in enumerate(nearest)
        ]
        return [summary, Grid(["Sequence", "Nearest", "Distance"], rows), "--out or --json gives the matrix."]

    def columns(self) -> dict[str, Any]:
        heading = "name"
        while heading in self.names:
            heading += "_"
        return {heading: self.names} | dict(zip(self.names, self.matrix, strict=True))

    def plot_panels(self) -> list[Panel]:
        return [self._draw_tree_and_matrix]

    def _draw_tree_and_matrix(self, axes: "Axes") -> None:
        """They share the axes, so that each leaf meets its row. The tree lies left of 0."""
        from matplotlib.collections import LineCollection
        from scipy.cluster.hierarchy import leaves_list

        count, branches = len(self.names), []
        heights = np.append(np.zeros(count), self.linkage[:, 2])
        order = leaves_list(self.linkage).tolist()
        rows, scale = np.argsort(order).tolist(), -count / 2 / (heights[-1] or 1)
        for left, right, height, _ in self.linkage:
            one, other = int(left), int(right)
            across = np.array([heights[one], height, height, heights[other]]) * scale - 0.5
            branches.append(np.column_stack([across, [rows[one], rows[one], rows[other], rows[other]]]))
            rows.append((rows[one] + rows[other]) / 2)
        image = axes.imshow(self.matrix[np.ix_(order, order)], vmin=0, aspect="auto", interpolation="nearest")
        axes.add_collection(LineCollection(branches, colors="black", linewidths=min(1, 60 / count)))
        axes.figure.colorbar(image, ax=axes, label="Distance (estimate)")
        labels = [
            printable(shortened(self.names[leaf], LONGEST_LABEL)) for leaf in order if count <= MOST_LABELS
        ]
        axes.yaxis.tick_right()
        axes.set_yticks(range(len(labels)), labels, fontsize=min(9, 260 / count), parse_math=False)
        axes.set_xticks([-count / 2 - 0.5, -0.5], [f"{heights[-1]:.2f}", "0"])
        axes.set(title="Normalised information distance", xlim=(-0.52 * count - 0.5, count - 0.5))
        axes.set_xlabel("Distance at a join. The columns are in the order of the rows.", loc="left")
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.grid(False)


def distance(
    sequences: Named,
    model: ModelLike = "ppm",
    *,
    alphabet: AlphabetLike | None = None,
    threads: int | None = None,
    watcher: Watcher | None = None,
    **reading: Any,
) -> Distances:
    """The normalised information distance between each two sequences, and their tree.

    Parameters
    ----------
    sequences
        A list or a dict of anything that `read_sequence` takes, or one text or file with one a line.
        Each record of a FASTA file is a sequence.
    model
        Predicts each sequence from its own past.
    alphabet, **reading
        As for `read_sequence`.
    threads, watcher
        As for `Search`.

    Examples
    --------
    >>> result = distance(["the cat sat on the mat", "a dog ran off", "the cat sat on a mat"])
    >>> result.matrix[0].argsort().tolist()
    [0, 2, 1]
    """
    from scipy.cluster.hierarchy import linkage  # slow to load

    workers = Workers(threads, watcher)
    named, how_read = read_named(sequences, alphabet=alphabet, **reading)
    if not 2 <= len(named) <= MOST_SEQUENCES:
        advice = ": for the lines of a file, give --each-line" if len(named) == 1 else ""
        raise InputError(f"a distance needs 2 to {MOST_SEQUENCES:,} sequences, not {len(named):,}{advice}")
    for name, own in named.items():
        if len(own) > LONGEST_SEQUENCE:
            raise InputError(f"{shown(name)} is longer than the limit of {LONGEST_SEQUENCE:,} symbols")
    names, each = list(named), [own.symbols for own in named.values()]
    alphabet = named[names[0]].alphabet
    size, search = len(alphabet), Search(threads=1)
    losses = list(_stage(workers, is_first=True).map(partial(_losses, model, size, search), each))
    if not np.isfinite(bits := np.array([own.sum() for own in losses])).all():
        raise InputError(f"the model {model_name(model)} rules out {shown(names[bits.argmax()])}")
    batches = in_batches(each, losses)
    given = list(_stage(workers, is_first=False).map(partial(_given, size, batches), each))
    conditional = np.minimum(given, bits).T
    larger = np.maximum.outer(bits, bits)
    matrix = np.maximum(conditional, conditional.T) / np.where(larger > 0, larger, 1)
    np.fill_diagonal(matrix, 0)
    tree = linkage(matrix[np.triu_indices(len(each), 1)], "average")
    newick = _newick(tree, names)
    return Distances(names, matrix, newick, bits, conditional, tree, model_name(model), alphabet, how_read)


def _stage(workers: Workers, is_first: bool) -> Workers:
    """Progress through one of the two stages, as a part of the whole."""

    def report(done: int, total: int) -> None:
        ticks = FIRST_STAGE_ROWS * done if is_first else (FIRST_STAGE_ROWS + done) * total
        workers.report(ticks, (FIRST_STAGE_ROWS + total) * total)

    return Workers(workers.threads, report)


def _losses(
    model: ModelLike, size: int, search: Search, symbols: Symbols, stop: threading.Event | None
) -> Floats:
    predictor, losses = fresh_model(model, size, search), np.zeros(len(symbols))
    predictor.reserve(len(symbols))
    for block in blocks(len(symbols), 1):
        if not (stop and stop.is_set()):
            losses[block] = predictor.observe(symbols[block]).losses(size)
    return losses


def _given(size: int, batches: list[Targets], condition: Symbols, stop: threading.Event | None) -> Floats:
    """The bits of every sequence, given this one."""
    reader, bits = PPM(size), [np.zeros(0)]
    reader.reserve(2 * len(condition))  # in the end each prefix is a state too
    for block in blocks(len(condition), 1):
        if not (stop and stop.is_set()):
            reader.observe(condition[block])
    statistics = reader.backoff()
    bits += [bits_given(condition, statistics, batch) for batch in batches if not (stop and stop.is_set())]
    return np.concatenate(bits)


def _newick(tree: Floats, names: list[str]) -> str:
    nodes = {number: (_newick_name(name), 0.0) for number, name in enumerate(names)}
    for number, (left, right, height, _) in enumerate(tree, len(names)):
        children = nodes.pop(int(left)), nodes.pop(int(right))
        nodes[number] = f"({','.join(f'{text}:{(height - own) / 2:.6f}' for text, own in children)})", height
    return nodes.popitem()[1][0] + ";"


def _newick_name(name: str) -> str:
    return name if re.fullmatch(r"[\w./|+-]+", name) else "'" + printable(name).replace("'", "''") + "'"
