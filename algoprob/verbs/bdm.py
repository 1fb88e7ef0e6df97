"""The block decomposition method.

Cut x into blocks. If the distinct blocks b occur n(b) times, and a table gives them the probability D(b),

    BDM(x) = the sum over b of -log2 D(b) + log2 n(b).

The blocks of a picture are squares, and a graph is the picture of its adjacency matrix.
"""

from typing import TYPE_CHECKING, Any

from algoprob.core.errors import InputError
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.graphs import is_graph, read_graph
from algoprob.tables.choice import with_table_for_blocks
from algoprob.tables.flips import flip_effects
from algoprob.tables.lookup import OutputTableLike, lookup_of
from algoprob.tables.matching import Spelling, for_pictures, matched
from algoprob.tables.partition import Layout, Partition
from algoprob.verbs.bdm_graph import graph_bdm
from algoprob.verbs.bdm_result import Decomposition, summed

if TYPE_CHECKING:
    from algoprob.core.workers import Watcher


def bdm(
    sequence: Any,
    *,
    table: OutputTableLike | None = None,
    alphabet: AlphabetLike | None = None,
    grid: bool | None = None,
    block: int | None = None,
    step: int | None = None,
    overlap: int | None = None,
    partition: Partition = "recursive",
    min_length: int | None = None,
    flips: bool = False,
    graph: bool = False,
    directed: bool | None = None,
    orders: int = 1,
    watcher: "Watcher | None" = None,
) -> Decomposition:
    """An estimate of the complexity of a long sequence, a picture or a graph, from its blocks' table values.

    Parameters
    ----------
    sequence
        Anything that `read_sequence`, `read_picture` or `read_graph` takes.
    table
        A shipped table's name, a file, or an `OutputTable`. By default the alphabet picks a shipped one.
    alphabet
        The symbols in order; by default, those that occur.
    grid
        True reads a picture, and False joins rows. By default a matrix or an image is a picture, and rows
        of text are refused.
    block
        Symbols in a block, or along its side; by default, the most for which the table is nearly complete.
    step, overlap
        Blocks start `step` symbols apart, or share `overlap` symbols. By default they share none.
    partition
        `recursive` keeps the tail, or a picture's edges, in smaller blocks, and `ignore` drops it.
        `correlated` drops it, and has a default step of 1.
    min_length
        `recursive` drops a tail that is shorter than this.
    flips
        Whether to find the change in bits from changing each symbol, or from removing each edge and node.
    graph
        Read edges or an adjacency matrix. A networkx graph, or a file named as a graph, needs no telling.
    directed
        As for `read_graph`.
    orders
        Give the least value over so many orders of a graph's nodes: as read, by degree, breadth first, and
        then random ones, which are the same in each call.
    watcher
        Is told how many orders are done, of how many.

    Examples
    --------
    A second copy of a block costs one bit.

    >>> bdm("01" * 12).bits - bdm("01" * 6).bits
    1.0
    >>> bdm([[0, 1, 0, 1, 1], [0, 0, 0, 0, 1]]).columns()["block"]
    ['0101/0000', '1/1']
    """

    def layout_of(usual_block: int) -> Layout:
        return Layout.of(usual_block if block is None else block, step, overlap, partition, min_length)

    if graph or is_graph(sequence):
        if alphabet is not None or grid is not None:
            raise InputError("a graph takes neither an alphabet nor --grid or --no-grid")
        network = read_graph(sequence, directed=directed)
        lookup = for_pictures(None if table is None else lookup_of(table), ("0", "1"))
        return graph_bdm(network, lookup, layout_of(lookup.default_block), flips, orders, watcher)
    if directed is not None or orders != 1:
        raise InputError("--directed and --orders go with --graph (graph=True in Python)")
    data = matched(sequence, alphabet, table, grid)
    lookup, layout = data.lookup, layout_of(data.lookup.default_block)
    groups = layout.cut(data.shape)
    if data.symbols.size and not groups:
        raise layout.nothing_fits("a side of the picture" if lookup.has_pictures else "the sequence")
    if table is None:
        data = with_table_for_blocks(data, layout)
        lookup = data.lookup
    tallies = [(group, *group.tally(data.symbols, lookup.size)) for group in groups]
    return Decomposition(
        **summed(tallies, data.shape, layout, lookup, Spelling(lookup.size, data.names)),
        flips=data.as_given(flip_effects(data, groups)) if flips else None,
        reading=data.reading,
    )
