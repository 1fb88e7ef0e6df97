"""Row numbers for the edges of a graph in which a node has at most one edge for each symbol.

A model keeps what it knows about its edges in an array of its own, with zeros for an unused edge.
With a small alphabet every node has a row for every symbol. With a large one, rows are handed out as
they are needed and found by hashing, so memory does not depend on the size of the alphabet.
"""

from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, grown
from algoprob.core.compiling import inline, kernel
from algoprob.core.errors import InputError

NONE, ROOT = 0, 1  # node 0 and row 0 are never used, so that zeroed memory is an empty graph
SMALL_ALPHABET = 4  # a row for each of so few symbols takes less memory than hashing does
MOST_ROWS = np.iinfo(np.int32).max

NODE, SYMBOL, NEXT_OF_NODE, NEXT_IN_BUCKET = range(4)


class EdgeIndex(NamedTuple):
    """The arrays serve only large alphabets."""

    alphabet_size: int
    keys: Cells  # the four columns above, for each row
    firsts: Cells  # each node's first row; `firsts[NONE]` counts the rows handed out
    buckets: Cells  # each hash value's first row


def empty_index(alphabet_size: int) -> EdgeIndex:
    return EdgeIndex(alphabet_size, np.zeros((1, 4), np.int32), np.zeros(1, np.int32), np.zeros(1, np.int32))


def edges_added(index: EdgeIndex) -> int:
    return int(index.firsts[NONE])


def edge_bytes(index: EdgeIndex, edge: np.dtype[np.void], nodes: int, edges: int) -> int:
    """The memory of a graph's edges, if the model keeps an `edge` for each."""
    if index.alphabet_size <= SMALL_ALPHABET:
        return nodes * index.alphabet_size * edge.itemsize
    return 4 * nodes + edges * (edge.itemsize + 20)  # a row has a key of four columns, and a bucket


def with_room(index: EdgeIndex, nodes: int, edges: int) -> tuple[EdgeIndex, int]:
    """An index that can hold this many nodes and edges, and the rows that the model's array then needs."""
    small = index.alphabet_size <= SMALL_ALPHABET
    rows = nodes * index.alphabet_size if small else edges + 1
    if rows > MOST_ROWS:
        raise InputError("the sequence is too long for this model")
    if small or (rows <= len(index.keys) and nodes <= len(index.firsts)):
        return index, rows
    index = index._replace(keys=grown(index.keys, rows), firsts=grown(index.firsts, nodes))
    if len(index.buckets) < len(index.keys) // 2:
        index = index._replace(buckets=np.zeros(1 << (len(index.keys) // 2).bit_length(), np.int32))
        _rehash(index)
    return index, rows


@inline
def _bucket(index: EdgeIndex, node: int, symbol: int) -> int:
    # Large multipliers scatter neighbouring keys, and the shift brings their high bits down.
    mixed = np.int64(node) * 0x9E3779B1 + np.int64(symbol) * 0x3C6EF372FE9
    return (mixed ^ mixed >> 23) & (len(index.buckets) - 1)  # type: ignore[return-value]


@inline
def _enter_in_bucket(index: EdgeIndex, row: int) -> None:
    bucket = _bucket(index, index.keys[row, NODE], index.keys[row, SYMBOL])
    index.keys[row, NEXT_IN_BUCKET] = index.buckets[bucket]
    index.buckets[bucket] = row


@kernel
def _rehash(index: EdgeIndex) -> None:
    for row in range(1, index.firsts[NONE] + 1):
        _enter_in_bucket(index, row)


@inline
def find_edge(index: EdgeIndex, node: int, symbol: int) -> int:
    """The edge's row, or NONE if it has none."""
    if index.alphabet_size <= SMALL_ALPHABET:
        return node * index.alphabet_size + symbol
    row: int = index.buckets[_bucket(index, node, symbol)]
    while row != NONE and (index.keys[row, NODE] != node or index.keys[row, SYMBOL] != symbol):
        row = index.keys[row, NEXT_IN_BUCKET]
    return row


@inline
def find_or_add_edge(index: EdgeIndex, node: int, symbol: int) -> int:
    row = find_edge(index, node, symbol)
    if index.alphabet_size > SMALL_ALPHABET and row == NONE:
        index.firsts[NONE] += 1
        row = index.firsts[NONE]
        index.keys[row, NODE] = node
        index.keys[row, SYMBOL] = symbol
        index.keys[row, NEXT_OF_NODE] = index.firsts[node]
        index.firsts[node] = row
        _enter_in_bucket(index, row)
    return row


@inline
def next_edge(index: EdgeIndex, node: int, row: int) -> tuple[int, int]:
    """The row and symbol of the node's edge after `row`. The round starts and ends at row NONE."""
    if index.alphabet_size <= SMALL_ALPHABET:
        first = node * index.alphabet_size
        symbol = 0 if row == NONE else row - first + 1
        return (first + symbol if symbol < index.alphabet_size else NONE), symbol
    row = index.firsts[node] if row == NONE else index.keys[row, NEXT_OF_NODE]
    return row, index.keys[row, SYMBOL]
