"""Leaves added up by their output, in a trie that the walk fills as it goes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells, Counts, Floats, Symbols, grown
from algoprob.core.compiling import inline, kernel, unsigned
from algoprob.core.errors import InputError
from algoprob.search.counts import fits, total
from algoprob.search.events import IO, PRINTED, copy_cells
from algoprob.search.stack import Stack, Tip, write_path
from algoprob.search.tree import Nodes, Tree
from algoprob.search.walk import Walk

NO_LENGTH = np.iinfo(np.int32).max  # in place of a length: no program has given this output
TABLE_CELLS = 1 << 28  # a gigabyte, which leaves a laptop room for several shards at once
TRIE_CELLS = 4 * TABLE_CELLS  # the outputs of six-state machines take about a quarter of this
SPARE_NODES = 4096  # made ready before each call of the kernel, so that it seldom returns for more
CELLS_BESIDE = 5  # what a node's count, mass and length take


class OutputTrie(NamedTuple):
    """Node 0 is the empty output, and a node comes before its children."""

    children: Cells  # [node, symbol], or 0
    counts: NDArray[Any]  # whole numbers, unless they are estimates
    masses: Floats
    lengths: Cells  # of the shortest program, or NO_LENGTH
    paths: Cells  # of the first such


class _Sink(NamedTuple):
    trie: OutputTrie
    size: Counts  # one number: the nodes in use
    worth: NDArray[Any]  # [length]: what a program adds to a count
    mass: Floats  # [length]


class Tally:
    """`worth[length]` is what each program adds to its output's count. `marks` are further symbols."""

    def __init__(self, tree: Tree, worth: NDArray[Any], marks: int = 0) -> None:
        blank = np.zeros((1, tree.alphabet_size + marks), np.int32), np.zeros(1, worth.dtype), np.zeros(1)
        trie = OutputTrie(*blank, np.full(1, NO_LENGTH, np.int32), np.zeros((1, tree.depth), np.int32))
        self._sink = _Sink(trie, np.ones(1, np.int64), worth, tree.masses)
        self._programs = 0.0  # of all outputs together, so no count is greater

    @property
    def trie(self) -> OutputTrie:
        return OutputTrie._make(array[: self._sink.size[0]] for array in self._sink.trie)

    def scale(self, factor: float) -> None:
        """Let every later leaf stand for `factor` times as many. The worths must be floats."""
        self._sink = self._sink._replace(worth=self._sink.worth * factor, mass=self._sink.mass * factor)

    def add_walk(self, walk: Walk) -> None:
        """Run a walk that has no target, and take in the leaves that it keeps."""
        while walk.running:
            self._reserve(SPARE_NODES + walk.question.goal)
            sink = self._sink
            walk.proceed(_keep, sink._replace(worth=sink.worth * walk.scale, mass=sink.mass * walk.scale))
        kept = walk.ledger.counts.sum(axis=0, dtype=float)[list(walk.question.kept)]
        self._admit(total(kept * self._sink.worth))

    def add_nodes(self, nodes: Nodes) -> None:
        self._admit(total(nodes.weights.astype(float) * self._sink.worth[nodes.lengths]))
        self._reserve(int(nodes.states[:, PRINTED].sum()))
        _add_nodes(self._sink, nodes._replace(weights=nodes.weights.astype(self._sink.worth.dtype)))

    def add_trie(self, trie: OutputTrie) -> None:
        self._admit(total(trie.counts))
        self._reserve(len(trie.counts))
        _add_trie(self._sink, trie, np.zeros(len(trie.counts), np.int32))

    def _admit(self, programs: float) -> None:
        self._programs += programs
        if self._sink.worth.dtype == np.int64:
            require_countable(self._programs)

    def _reserve(self, more: int) -> None:
        trie, needed = self._sink.trie, int(self._sink.size[0]) + more
        if needed * (trie.children.shape[1] + trie.paths.shape[1] + CELLS_BESIDE) > TRIE_CELLS:
            raise InputError("this table would take over 4 gigabytes: choose shorter outputs or programs")
        self._sink = self._sink._replace(trie=OutputTrie._make(grown(array, needed) for array in trie))


def require_countable(programs: float) -> None:
    """A table's counts are int64, in memory and in its files."""
    if not fits(programs):
        raise InputError(
            "this table has too many programs to count in 64 bits: "
            "lower --max-length, or estimate with --sample N"
        )


def outputs(trie: OutputTrie) -> dict[bytes, int]:
    """The node of each output that some program gave. A byte stands for a symbol."""
    parents, symbols = np.nonzero(trie.children)
    order = trie.children[parents, symbols].argsort()
    texts = [b""]
    for parent, symbol in zip(parents[order].tolist(), symbols[order].tolist(), strict=True):
        texts.append(texts[parent] + bytes([symbol]))
    return {texts[node]: node for node in np.flatnonzero(trie.lengths != NO_LENGTH).tolist()}


@inline
def _keep(io: IO, roots: Nodes, stack: Stack, sink: _Sink, tip: Tip) -> bool:
    node = _add(sink, io.output, tip.printed, tip.length, tip.weight)
    if node >= 0:
        write_path(roots, stack, tip.depth, sink.trie.paths[node])
    return bool(sink.size[0] + io.goal > len(sink.trie.counts))


@kernel
def _add_nodes(sink: _Sink, nodes: Nodes) -> None:
    for row in range(len(nodes.lengths)):
        node = _add(
            sink, nodes.outputs[row], nodes.states[row, PRINTED], nodes.lengths[row], nodes.weights[row]
        )
        if node >= 0:
            copy_cells(nodes.paths[row], sink.trie.paths[node], 0, nodes.paths.shape[1])


@kernel
def _add_trie(sink: _Sink, other: OutputTrie, places: Cells) -> None:
    """`places` gets, for each node of `other`, the node with the same output here."""
    trie = sink.trie
    for theirs in range(len(places)):
        node = places[theirs]
        if _book(trie, node, other.counts[theirs], other.masses[theirs], other.lengths[theirs]):
            copy_cells(other.paths[theirs], trie.paths[node], 0, other.paths.shape[1])
        for symbol in range(other.children.shape[1]):
            if other.children[theirs, symbol]:
                places[other.children[theirs, symbol]] = _child(sink, node, symbol)


@inline
def _add(sink: _Sink, output: Symbols, printed: int, length: int, weight: int) -> int:
    """Book one leaf. Returns its output's node if no program so far was as short, and otherwise -1."""
    node = 0
    for position in range(unsigned(printed)):
        node = _child(sink, node, output[position])
    count, mass = weight * sink.worth[unsigned(length)], weight * sink.mass[unsigned(length)]
    return node if _book(sink.trie, node, count, mass, length) else -1


@inline
def _book(trie: OutputTrie, node: int, count: int, mass: float, length: int) -> bool:
    trie.counts[unsigned(node)] += count
    trie.masses[unsigned(node)] += mass
    if length >= trie.lengths[unsigned(node)]:
        return False
    trie.lengths[unsigned(node)] = length
    return True


@inline
def _child(sink: _Sink, node: int, symbol: int) -> int:
    children = sink.trie.children[unsigned(node)]
    if children[unsigned(symbol)] == 0:
        children[unsigned(symbol)] = sink.size[0]
        sink.trie.lengths[sink.size[0]] = NO_LENGTH
        sink.size[0] += 1
    return int(children[unsigned(symbol)])
