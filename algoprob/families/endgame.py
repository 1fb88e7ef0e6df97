"""Pooling for the flowcharts that touch only their output, such as `echo` and `relay`.

Nearly all their leaves are jumps that die or come to an unset edge within a few steps. The walk loses its
time there on tests whose outcome the processor cannot guess. With the tables of endgame_tables.py, a step is
two lookups and no test, and a fork has three ways to be quick:

- A jump to a node that fails at once, or whose edge is unset, ends where a new node of that kind would.
  Those are half of all jumps, and they are counted as the bits of one word.
- The others each take a fixed number of blind steps. Only those that have not ended by then are run again.
- With no room left for a jump, the old nodes can never run again. Such a program is just counted by its
  place and room, and its leaves are worked out later, once for all that have the same.
"""

from algoprob.core.arrays import Cells, Counts
from algoprob.core.compiling import bit_count, floor_log2, inline, outline, unsigned
from algoprob.families.chart import GRAPH, NEW, NEXT_EDGE, NODES, READ, UNREAD
from algoprob.families.endgame_tables import (
    COUNTED_BELOW,
    FORK_CELLS,
    JUMPS,
    LEFT_OVER,
    MENU_CELLS,
    MOST_NODES,
    OVERFLOW,
    POOL_ROW,
    PRINTING,
    ROOM_AFTER_JUMP,
    SHORT_JUMPS,
    UNSET,
    Board,
)
from algoprob.search.events import PRINTED
from algoprob.search.pooling import END_OF_GUIDE, END_OF_WAY, POOLED_ROOMS

BLIND_STEPS = 5  # tuned on Thue-Morse and Rudin-Shapiro

# On very simple input so many programs outlive the table that pooling costs more than it saves. A pooled fork
# saves about what the walk pays for 4 actions of a guide. Declining one earns a little, to try again later.
FORK_CREDIT, ACTION_COST, DECLINING_CREDIT = 16, 4, 1

# A fork on the stack: the EDGE that a choice set to a NODE, and then the number of nodes, the ROOM, the PLACE
# and the OPEN_EDGE. While the forks below it are on the stack, its ROOM is ENTERED.
EDGE, NODE, SIZE, ROOM, PLACE, OPEN_EDGE = range(6)
ENTERED = -1


@inline
def pool_fork(board: Board, pool: Counts, guide: Cells, state: Cells, room: int) -> int:
    if room >= POOLED_ROOMS or state[PRINTED] >= board.horizon or not 0 < state[NODES] <= MOST_NODES - room:
        return 0
    if board.credit[0] < 0:
        board.credit[0] += DECLINING_CREDIT
        return 0
    return _count_below(board, pool, guide, state, room)


@outline
def _count_below(board: Board, pool: Counts, guide: Cells, state: Cells, room: int) -> int:
    """Depth first, with a stack of the forks to come."""
    moves, graph, stack, bits = board.moves, board.graph, board.stack, board.row_bits
    unset, outlived = UNSET * board.span, len(moves) - (1 << bits)
    pair = state[PRINTED] * (state[PRINTED] + 1) // 2 + state[UNREAD]
    start = moves[unsigned(board.first_waiting + (pair << bits))]  # which adds its symbol
    top = _push(stack, 0, 0, unset, state[NODES], room, start, _lay_out(board, state, True))
    forks = guided = 0
    while top:
        fork = stack[unsigned(top - FORK_CELLS) :]
        size, room, waiting, edge = fork[SIZE], fork[ROOM], fork[PLACE], fork[OPEN_EDGE]
        if room == ENTERED:
            top = _leave(board, edge, top)
            continue
        _put_node(board, fork[NODE])
        _toggle_taken(board, edge)
        graph[unsigned(fork[EDGE])], fork[ROOM], forks, own_top = fork[NODE], ENTERED, forks + 1, top
        running = waiting + board.first_running - board.first_waiting
        menu = board.menus[unsigned((size * POOL_ROW + room) * MENU_CELLS) :]
        jumps, short, after = menu[JUMPS], menu[SHORT_JUMPS], menu[ROOM_AFTER_JUMP]
        counted_below = _counted_below(board, size, after)  # of the short jumps, so safe for the long too
        _add(board, pool, waiting, LEFT_OVER, menu[OVERFLOW])

        for choice in range(0, len(board.new_nodes), 2):
            left, operation = room - board.new_nodes[unsigned(choice)], board.new_nodes[unsigned(choice + 1)]
            if left < 0:
                break
            place = moves[unsigned(moves[unsigned(running + operation)] + unset)]
            row, exit_ = (size + 1) << bits, _edge_of(board, operation, running)
            is_counted = _all_if_below(place, counted_below)
            ending = ~board.taken[unsigned(exit_)] | _all_if_below(place, board.first_waiting)
            alike = jumps & board.kinds[unsigned(operation)] & ending & is_counted
            _add(board, pool, place & is_counted, after, bit_count(alike & short))
            _add(board, pool, place & is_counted, max(after - 1, 0), bit_count(alike & ~short))
            jumps ^= alike
            if place < _counted_below(board, size + 1, left):
                _add(board, pool, place, left, 1)
            elif place < outlived:
                top = _push(stack, top, edge, row + operation, size + 1, left, place, row + exit_)
            else:
                guided = _add_way(board, guide, guided, own_top, row + operation)

        unsettled = 0
        while jumps:
            jump = jumps & -jumps
            graph[unsigned(edge)] = node = board.nodes[unsigned(floor_log2(jump))]
            place = running
            for _ in range(BLIND_STEPS):
                place, node = _moved(board, place, node), graph[unsigned(_edge_of(board, node, place))]
            is_counted = _all_if_below(place, counted_below)
            _add(board, pool, place & is_counted, after - (jump > short), -is_counted)
            jumps, unsettled = jumps ^ jump, unsettled | (jump & ~is_counted)

        while unsettled:
            jump = unsettled & -unsettled
            graph[unsigned(edge)] = node = first = board.nodes[unsigned(floor_log2(jump))]
            place, exit_, left, unsettled = running, edge, after - (jump > short), unsettled ^ jump
            while board.first_running <= place < outlived:
                exit_ = exit_ if node == unset else _edge_of(board, node, place)
                place, node = _moved(board, place, node), graph[unsigned(exit_)]
            if place < _counted_below(board, size, left):
                _add(board, pool, place, left, 1)
            elif place < outlived:
                top = _push(stack, top, edge, first, size, left, place, exit_)
            else:
                guided = _add_way(board, guide, guided, own_top, first)

        if top == own_top:
            top = _leave(board, edge, top)
    _lay_out(board, state, False)
    guide[guided] = END_OF_GUIDE
    board.credit[0] += FORK_CREDIT * forks - ACTION_COST * guided
    return forks


@inline
def _moved(board: Board, place: int, node: int) -> int:
    return int(board.moves[unsigned(place + _within_row(board, node))])


@inline
def _edge_of(board: Board, node: int, place: int) -> int:
    return node + (node & place & (board.span - 1))


@inline
def _within_row(board: Board, cell: int) -> int:
    return cell & ((1 << board.row_bits) - 1)


@inline
def _all_if_below(value: int, limit: int) -> int:
    """A word of ones, or else of zeros. To mask with it spares a test."""
    return (value - limit) >> 63


@inline
def _counted_below(board: Board, size: int, room: int) -> int:
    return int(board.menus[unsigned((size * POOL_ROW + room) * MENU_CELLS + COUNTED_BELOW)])


@inline
def _add(board: Board, pool: Counts, place: int, room: int, count: int) -> None:
    pool[unsigned((place >> board.row_bits) * POOL_ROW + room)] += count


@inline
def _push(stack: Counts, top: int, edge: int, node: int, size: int, room: int, place: int, exit_: int) -> int:
    fork = stack[unsigned(top) :]
    fork[EDGE], fork[NODE], fork[SIZE] = edge, node, size
    fork[ROOM], fork[PLACE], fork[OPEN_EDGE] = room, place, exit_
    return top + FORK_CELLS


@inline
def _leave(board: Board, edge: int, top: int) -> int:
    """The fork on top is done, so its edge is unset again."""
    board.graph[unsigned(edge)] = UNSET * board.span
    _toggle_taken(board, edge)
    return top - FORK_CELLS


@inline
def _toggle_taken(board: Board, edge: int) -> None:
    board.taken[unsigned(_within_row(board, edge))] ^= 1 << (edge >> board.row_bits)


@inline
def _put_node(board: Board, node: int) -> None:
    """In place of the one that last had its row."""
    row = node >> board.row_bits
    board.kinds[unsigned(_within_row(board, board.nodes[unsigned(row)]))] &= ~(1 << row)
    board.kinds[unsigned(_within_row(board, node))] |= 1 << row
    board.nodes[unsigned(row)] = node


@outline
def _add_way(board: Board, guide: Cells, guided: int, top: int, last: int) -> int:
    """Write the actions of the forks that are entered, and then that which leads to the node `last`."""
    stack, size = board.stack, board.stack[SIZE]
    for fork in range(FORK_CELLS, top + FORK_CELLS, FORK_CELLS):
        if fork == top or stack[fork + ROOM] == ENTERED:
            node = last if fork == top else stack[fork + NODE]
            row, operation = node >> board.row_bits, _within_row(board, node) // board.span
            instruction = operation - PRINTING if operation >= PRINTING else READ + operation
            guide[guided] = NEW + instruction if row > size else GRAPH + (row - 1) * board.stride
            guided, size = guided + 1, max(size, row)
    guide[guided] = END_OF_WAY
    return guided + 1


@outline
def _lay_out(board: Board, state: Cells, is_on: bool) -> int:
    """Put the state's graph on the board or take it off, and say where its open edge is."""
    nodes, stride = board.nodes, board.stride
    for number in range(state[NODES] if is_on else 0):
        instruction = state[GRAPH + number * stride]
        _put_node(board, ((number + 1) << board.row_bits) + board.operations[instruction])
    for number in range(state[NODES]):
        for symbol in range(stride - 1):
            edge, target = nodes[number + 1] + symbol, state[GRAPH + number * stride + 1 + symbol]
            if target:
                board.graph[edge] = nodes[(target - GRAPH) // stride + 1] if is_on else UNSET * board.span
                _toggle_taken(board, edge)
    cell = state[NEXT_EDGE] - GRAPH - 1
    return int(nodes[cell // stride + 1] + cell % stride)
