"""The tables that endgame.py runs on, and the booking of what it has counted.

While `echo` or `relay` prints the target, two numbers are all of its memory: the symbols printed, and those
read. That pair is its *place*. The table `moves` says to which place each instruction leads. A fate is a
place that leads to itself, and so is waiting at an unset edge.

A place is held as the start of its row in `moves`, plus the next symbol to read. The rows are in this order:

    fates      for each position: a row for each wrong symbol, and one for silence
    waiting    for each pair
    running    for each pair
    outlived   one row, for machines that have printed all the symbols that the table knows

A node is held as the start of its row in `graph`, plus its operation times `span`, which is the least power
of 2 that holds the symbols. A read has the bits below `span` set too. So `node & place` keeps the symbol of a
place for a read and for no other, and that sum is the node's edge. Row 0 is the end of every unset edge.
"""

from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Counts, Floats, Symbols
from algoprob.families.chart import FIRST_MENU, GRAPH, NEW, READ
from algoprob.search.events import REFUTED, SILENT, TOO_LONG, UNUSED
from algoprob.search.pooling import POOLED_ROOMS
from algoprob.search.tree import Menus

LARGEST_ALPHABET = 16  # the table grows with their square
MOST_NODES = 61  # a set of nodes is an int64, with a bit for each row

READING, COPYING, SUCCEEDING, UNSET, PRINTING = range(5)  # the operations; each symbol has its own to print

# The pool has a row for each fate and waiting place, with a cell for each room that is left. Its last cell
# is for the choices that did not fit, as programs of the longest length.
LEFT_OVER, POOL_ROW = POOLED_ROOMS, POOLED_ROOMS + 1

# What `Board.menus` says of a fork:
#   JUMPS           the set of nodes to which a jump fits
#   SHORT_JUMPS     the set of those that leave ROOM_AFTER_JUMP; the others leave one bit less
#   OVERFLOW        as in `Menus`
#   COUNTED_BELOW   the places below this are fates, or have no room for a jump and cannot outlive the table
JUMPS, SHORT_JUMPS, ROOM_AFTER_JUMP, OVERFLOW, COUNTED_BELOW = range(5)
MENU_CELLS = FORK_CELLS = 8  # a power of 2, which makes an index cheap


class Board(NamedTuple):
    """Its arrays are flat, which spares registers. Those from `graph` on belong to one walk."""

    moves: Cells
    operations: Counts  # [instruction]: as a node holds it
    new_nodes: Counts  # the cost and the operation of each, cheapest first
    menus: Counts  # [nodes, room, MENU_CELLS]
    stride: int  # of a node in a state
    span: int
    row_bits: int
    first_waiting: int
    first_running: int
    horizon: int  # how many symbols the table knows
    graph: Cells
    nodes: Cells  # [row]
    kinds: Counts  # [operation]: the set of nodes that have it
    taken: Counts  # [an edge's place in its row]: the set of nodes for which it is set, or is being chosen
    stack: Counts  # FORK_CELLS for each fork
    credit: Counts  # one number: the work that pooling has saved so far


class EndgameTables:
    """The `Pooler`. It pools nothing if the symbols are too many, or a codeword is unused."""

    def __init__(self, alphabet_size: int, stride: int, menus: Menus, symbols: Symbols) -> None:
        starts = menus.first[FIRST_MENU:][: MOST_NODES + 2].tolist()
        choices = list(map(slice, starts, starts[1:]))  # for each number of nodes
        is_usable = (
            alphabet_size <= LARGEST_ALPHABET and len(choices) > 1 and UNUSED not in menus.actions[choices[1]]
        )
        if not (is_usable and len(symbols)):
            symbols, alphabet_size, choices = symbols[:0], 2, []
        self._symbols, self._alphabet_size, self._stride = symbols, alphabet_size, stride
        self._span = 1 << (alphabet_size - 1).bit_length()
        self._bits = ((PRINTING + alphabet_size) * self._span - 1).bit_length()
        self._printed, self._unread = np.tril_indices(len(symbols))
        self._first_waiting = len(symbols) * (alphabet_size + 1)  # these two count rows
        self._first_running = self._first_waiting + len(self._printed)
        self._overflow = menus.overflow[-1, :POOLED_ROOMS]  # right wherever no jump fits
        self._operations = np.append(PRINTING + np.arange(READ), [READING, COPYING, SUCCEEDING]) * self._span
        self._operations[READ] += self._span - 1
        new_nodes = [
            (menus.costs[choice], self._operations[menus.actions[choice] - NEW])
            for choice in (range(*starts[:2]) if choices else [])
            if menus.actions[choice] >= NEW
        ]
        self._new_nodes = np.array(new_nodes, np.int64).reshape(-1, 2)
        self._moves, self._menus = self._moves_table(), self._menus_table(menus, choices)
        self.size = self._first_running * POOL_ROW

    def board(self) -> Board:
        rows, width = len(self._menus) + 1, 1 << self._bits
        return Board(
            moves=self._moves,
            operations=self._operations,
            new_nodes=self._new_nodes.ravel(),
            menus=self._menus.ravel(),
            stride=self._stride,
            span=self._span,
            row_bits=self._bits,
            first_waiting=self._first_waiting * width,
            first_running=self._first_running * width,
            horizon=len(self._symbols),
            graph=np.full(rows * width, UNSET * self._span, np.int32),
            nodes=np.zeros(rows, np.int32),
            kinds=np.zeros(width, np.int64),
            taken=np.zeros(width, np.int64),
            stack=np.empty(POOL_ROW * (rows + len(self._new_nodes)) * FORK_CELLS, np.int64),
            credit=np.zeros(1, np.int64),
        )

    def book(self, pool: Counts, counts: Counts, wrong: Floats, start: int) -> None:
        pool = pool.reshape(-1, POOL_ROW)
        self._add_new_nodes(pool)
        later = self._printed >= start
        left_over = pool[self._first_waiting :, LEFT_OVER]
        np.add.at(counts[:, TOO_LONG, -1], self._printed[later] - start, left_over[later])
        lengths = np.arange(counts.shape[2])[-len(self._overflow) :]
        fates = pool[: self._first_waiting, len(lengths) - 1 :: -1]
        fates = fates.reshape(len(self._symbols), -1, len(lengths))[start:]  # [position, fate, length]
        counts[: len(fates), REFUTED, lengths[0] :] += fates[:, :-1].sum(axis=1)
        counts[: len(fates), SILENT, lengths[0] :] += fates[:, -1]
        if len(wrong):
            wrong[: len(fates)] += fates[:, :-1].astype(float) @ np.exp2(-lengths)
        pool[:] = 0

    def _add_new_nodes(self, pool: Counts) -> None:
        """Take the waiting programs to their leaves. With no jump, all of one place and room go alike."""
        waiting, running = pool[self._first_waiting :], self._running(self._printed, self._unread)
        for room in reversed(range(len(self._overflow))):
            busy = np.flatnonzero(waiting[:, room])
            waiting[busy, LEFT_OVER] += waiting[busy, room] * self._overflow[room]
            for cost, operation in self._new_nodes[self._new_nodes[:, 0] <= room]:
                places = self._moves[self._moves[running[busy] + operation] + UNSET * self._span]
                np.add.at(pool[:, room - cost], places >> self._bits, waiting[busy, room])

    def _running(self, printed: Counts, unread: Counts) -> Counts:
        row = self._first_running + np.minimum(printed * (printed + 1) // 2 + unread, len(self._printed))
        return np.asarray((row << self._bits) + np.maximum(self._symbols.take(unread, mode="clip"), 0))

    def _moves_table(self) -> Cells:
        printed, unread, span, bits = self._printed, self._unread, self._span, self._bits
        rows = self._first_running + len(printed) + 1
        moves = np.arange(rows, dtype=np.int32).repeat(1 << bits) << bits
        if not len(printed):
            return moves
        here, read = self._running(printed, unread), self._symbols[unread]
        fates = printed * (self._alphabet_size + 1)

        def printing(symbol: Symbols | int, reads: int) -> Counts:
            after = self._running(printed + 1, unread + reads)
            return np.where(symbol == self._symbols[printed], after, (fates + symbol) << bits)

        def reading(after: Counts) -> Counts:
            return np.where(unread < printed, after, (fates + self._alphabet_size) << bits)

        moves[here + self._operations[READ]] = reading(self._running(printed, unread + 1))
        moves[here + COPYING * span] = reading(printing(read, 1))
        moves[here + SUCCEEDING * span] = reading(printing((read + 1) % self._alphabet_size, 1))
        for symbol in range(self._alphabet_size):
            moves[here + (PRINTING + symbol) * span] = printing(symbol, 0)
        moves[here + UNSET * span] = waiting = here - (len(printed) << bits)
        moves.reshape(rows, -1)[waiting >> bits] = waiting[:, np.newaxis]
        return moves

    def _menus_table(self, menus: Menus, choices: list[slice]) -> Counts:
        table, rooms = (
            np.zeros((len(choices), POOL_ROW, MENU_CELLS), np.int64),
            np.arange(len(self._overflow)),
        )
        # A new node prints at most one symbol, so from these first waiting places none can outlive the table.
        safe = np.searchsorted(self._printed, len(self._symbols) - rooms)
        for nodes, own in enumerate(choices):
            costs = menus.costs[own][(menus.actions[own] >= GRAPH) & (menus.actions[own] < NEW)]
            jumps, least = np.searchsorted(costs, rooms, "right"), min(costs, default=0)
            forks = table[nodes, : len(rooms)]
            forks[:, JUMPS], forks[:, SHORT_JUMPS] = _first_nodes(jumps), _first_nodes((costs == least).sum())
            forks[:, ROOM_AFTER_JUMP] = np.maximum(rooms - least, 0)
            forks[:, OVERFLOW] = menus.overflow[FIRST_MENU + nodes, rooms]
            forks[:, COUNTED_BELOW] = (self._first_waiting + safe * (jumps == 0)) << self._bits
        return table


def _first_nodes(count: Counts) -> Counts:
    """As a set. Their rows start at 1."""
    return np.asarray((2 << count) - 2)
