"""Pooling for the exact tables of two-symbol machines, which have billions of leaves and few outputs.

Below some roots, the sweep reads entries from the walk's own menus, and runs the machines side by side in
lanes.py. Those that halt with one output after reading as many entries are pooled: the first stands in for
all, with their total weight. The walk then runs only these, and the few machines that do not fit a lane.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.compiling import floor_log2, inline, kernel, unsigned
from algoprob.families.rado.entries import (
    BACKWARD,
    HALTS,
    NEXT_SHIFT,
    VERTICAL,
    WRITE_SHIFT,
    menu_number,
    menu_parts,
    set_tables,
)
from algoprob.families.rado.lanes import (
    ALL_WORDS,
    BLIND_STRIDES,
    EDGES,
    FLIP_SHIFT,
    GOING,
    HEAD_MASK,
    LANES,
    LONGEST_SIDE,
    MACHINE,
    MOVE_MASK,
    ON_ONE,
    ON_ZERO,
    PLACE,
    ROW,
    START,
    STATE_AT,
    STATE_MASK,
    STATE_SHIFT,
    STILL,
    TAPE,
    TOO_BIG,
    UNSET_TABLE,
    VERDICT,
    VISITED,
    WAITING,
    columns_of,
    down,
    put,
    run_lanes,
    word,
)
from algoprob.families.rado.reach import hopeful, leads_to
from algoprob.search.events import MENU
from algoprob.search.tree import Nodes, Tree

# The sweep's part of a lane's PLACE: the entries read, the stage of the normal form, and the weight.
LENGTH_AT, STAGE_AT, WEIGHT_AT, FIELD_MASK = 32, 40, 48, 0xFF
HALT = MOVE_MASK  # in place of a move
HALTS_A_MENU = 2  # they come first
ALL = -1  # every situation of reach.py
PICTURE_MARK = 1 << 6  # above a picture's last row and column, so that even one cell has a shape

# A row of the pool. Its key is the output, above four bits for the entries read.
KEY, STAND_IN_ON_ZERO, STAND_IN_ON_ONE, WEIGHT = range(4)
LENGTH_BITS, WIDEST_KEY = 4, 58
POOL_BITS = 19  # 16 MB; it is emptied when half full
GOLDEN = -0x61C8864680B583EB  # 2^64 / φ, which spreads the keys

FORKS, POOLED, LEFT_OVER = range(3)  # the sizes that the kernel keeps
BATCHES_A_CALL = 256  # some 20 ms between returns to Python, which is where Ctrl-C is noticed
HANDED_CELLS = 1 << 20  # 4 MB of states go to the walk at a time
FIRST_STRIDES = 2  # each later run is twice as long, as in screen.py


class _Menus(NamedTuple):
    """What each choice does to a lane."""

    first: Counts  # [menu]: as in the tree
    on_zero: Counts  # [choice]: the bits of the table that it flips
    on_one: Counts
    places: Counts  # what it adds to PLACE
    weights: Counts
    leads: Counts  # as in reach.py


class _Work(NamedTuple):
    lanes: Counts
    order: Counts  # the lanes that are going, and from LANES on, those to book
    forks: Counts  # [n, word of MACHINE]: a stack of the machines that wait for an entry
    pool: Counts
    left_over: Counts  # rows as in the pool, with only the length for a key
    sizes: Counts


def stand_ins(tree: Tree, roots: Nodes, side: int) -> Iterator[Nodes]:
    """Roots whose halting leaves add up as those below `roots` do. `side` is that of a grid's box, or 0."""
    entries, (menus, choices) = tree.machine.max_length, _translated(tree)
    work = _Work(
        np.zeros(ALL_WORDS, np.int64),
        np.zeros(2 * LANES, np.int64),
        np.zeros(((entries + 1) * LANES, len(MACHINE)), np.int64),
        np.zeros((1 << POOL_BITS, 4), np.int64),
        np.zeros((4 * LANES, 4), np.int64),
        np.zeros(3, np.int64),
    )
    blank = tree.root(roots.outputs.shape[1], max(HANDED_CELLS // len(tree.engine.start), 1))

    def handed(rows: Counts) -> Iterator[Nodes]:
        for first in range(0, len(rows), blank.size):
            yield _as_roots(tree, rows[first : first + blank.size], choices, blank)

    fresh = _as_lanes(tree, roots, menus)
    while len(fresh) or work.sizes[FORKS]:
        count = 0 if work.sizes[FORKS] else min(len(fresh), LANES)
        work.lanes.reshape(-1, LANES)[: len(MACHINE), :count], fresh = fresh[:count].T, fresh[count:]
        _sweep(work, menus, count, entries, tree.machine.max_steps, side)
        yield from handed(work.left_over[: work.sizes[LEFT_OVER]])
        work.sizes[LEFT_OVER] = 0
        if 2 * work.sizes[POOLED] > len(work.pool) or not (len(fresh) or work.sizes[FORKS]):
            yield from handed(work.pool[work.pool[:, KEY] != 0])
            work.pool[:] = work.sizes[POOLED] = 0
        yield blank.select(slice(0))  # so that the caller can stop


def _translated(tree: Tree) -> tuple[_Menus, Counts]:
    """The tree's menus for the lanes, and for the way back, the choice with each [entry, byte]."""
    entries, first, actions = tree.machine.max_length, tree.menus.first, tree.menus.actions
    stage, entry, _ = menu_parts(np.repeat(np.arange(len(first) - 1), np.diff(first)), entries)
    state, read, target = entry // 2, entry % 2, (actions >> NEXT_SHIFT) // 2
    move = STILL + np.where(actions & BACKWARD, -1, 1) * np.where(actions & VERTICAL, ROW, 1)
    flip = ((actions >> WRITE_SHIFT) & 1) ^ read
    control = np.where(actions & HALTS, HALT | state << STATE_SHIFT, move | target << STATE_SHIFT)
    byte = control | flip << FLIP_SHIFT
    (real,) = np.nonzero(actions > 0)
    choices = np.zeros((entries, 256), np.int64)
    choices[entry[real], byte[real]] = real
    change = np.where(actions > 0, (byte ^ (STILL | state << STATE_SHIFT)) << (8 * state), 0)
    turned, named = divmod(stage, entries // 2)
    next_stage = np.maximum(named, target) + (turned | ((actions & VERTICAL) > 0)) * (entries // 2)
    places = ((next_stage - stage) << STAGE_AT) + (1 << LENGTH_AT)
    leads = 0b11 << leads_to(byte & 0xFF, read)
    return _Menus(first, change * (1 - read), change * read, places, tree.menus.weights, leads), choices


def _as_lanes(tree: Tree, roots: Nodes, menus: _Menus) -> Counts:
    """Each root's machine, on a blank tape."""
    stage, _, _ = menu_parts(roots.states[:, MENU].astype(np.int64), tree.machine.max_length)
    changes = np.column_stack([menus.on_zero, menus.on_one])[roots.paths]
    tables, blank = UNSET_TABLE ^ np.bitwise_xor.reduce(changes, axis=1), np.zeros(roots.size, np.int64)
    place = roots.weights.astype(np.int64) << WEIGHT_AT | stage << STAGE_AT | roots.lengths << LENGTH_AT
    return np.column_stack([tables, blank, blank, place | START])


def _as_roots(tree: Tree, rows: Counts, choices: Counts, blank: Nodes) -> Nodes:
    """The machines in rows of the pool, on a blank tape. They take the place of the last ones in `blank`."""
    entry = np.arange(len(choices))
    paths = choices[entry, (rows[:, STAND_IN_ON_ZERO + entry % 2] >> (8 * (entry // 2))) & 0xFF]
    roots = Nodes._make(array[: len(rows)] for array in blank)
    set_tables(tree.engine.layout.rows, roots.states, np.where(paths, tree.menus.actions[paths], 0))
    roots.paths[:, :-1] = np.sort(paths)[:, ::-1]  # a table may be read in any order
    roots.lengths[:], roots.weights[:] = rows[:, KEY] & ((1 << LENGTH_BITS) - 1), rows[:, WEIGHT]
    return roots


@kernel
def _sweep(work: _Work, menus: _Menus, count: int, entries: int, max_steps: int, side: int) -> None:
    """Run the first `count` lanes and go on below them, until no fork is left or it is time to return."""
    lanes, sizes = work.lanes, work.sizes
    for _ in range(BATCHES_A_CALL):
        count, strides = _fill(work, menus, count, entries, side), FIRST_STRIDES
        while count:
            run_lanes(lanes, count, strides, max_steps, side)
            count = _sort_out(work, count, entries, side)
            strides = 2 * strides if side else min(2 * strides, BLIND_STRIDES)
        may_overflow = sizes[LEFT_OVER] + LANES > len(work.left_over)  # in the next batch
        if not sizes[FORKS] or 2 * sizes[POOLED] > len(work.pool) or may_overflow:
            return


@inline
def _fill(work: _Work, menus: _Menus, count: int, entries: int, side: int) -> int:
    """Give a lane to each choice of the last forks, while all fit. Returns how many lanes are in use."""
    top = work.sizes[FORKS]
    while top:
        fork = work.forks[unsigned(top - 1)]
        on_zero, on_one, tape, place = fork[0], fork[1], fork[2], fork[4]
        state, read = ((place >> STATE_AT) & STATE_MASK) >> 3, (tape >> (place & HEAD_MASK)) & 1
        entry = 2 * state + read
        menu = menu_number(place >> STAGE_AT & FIELD_MASK, entry, False, entries)
        first, stop = menus.first[unsigned(menu)] + HALTS_A_MENU, menus.first[unsigned(menu + 1)]
        if count + stop - first > LANES:
            break
        if not side and ((place >> LENGTH_AT) & FIELD_MASK) == entries - 2:  # one entry will be left unset
            wanted = hopeful(on_zero, on_one, entry, entries)
            count = _branch(work.lanes, count, fork, menus, first, stop, wanted)
        else:  # as a constant, this lets the loop use vector instructions
            count = _branch(work.lanes, count, fork, menus, first, stop, ALL)
        top -= 1
    work.sizes[FORKS] = top
    return count


@inline
def _branch(
    lanes: Counts, count: int, fork: Counts, menus: _Menus, first: int, stop: int, wanted: int
) -> int:
    """Put the fork's choices that lead to a `wanted` situation in the lanes from `count` on."""
    on_zero, on_one, tape, visited, place = fork[0], fork[1], fork[2], fork[3], fork[4]
    weight, rest = place & (-1 << WEIGHT_AT), place & ~(-1 << WEIGHT_AT)
    for choice in range(unsigned(first), unsigned(stop)):
        put(lanes, ON_ZERO, count, on_zero ^ menus.on_zero[choice])
        put(lanes, ON_ONE, count, on_one ^ menus.on_one[choice])
        put(lanes, TAPE, count, tape)
        put(lanes, VISITED, count, visited)
        put(lanes, PLACE, count, rest + menus.places[choice] + weight * menus.weights[choice])
        count += wanted == ALL or (wanted & menus.leads[choice]) != 0
    return count


@inline
def _sort_out(work: _Work, count: int, entries: int, side: int) -> int:
    """Act on the verdicts. The lanes that are still going move to the front, and their number is returned."""
    lanes, order, going, ended = work.lanes, work.order, 0, 0
    for lane in range(count):  # without branches, which the processor could not guess
        verdict = word(lanes, VERDICT, lane)
        order[unsigned(going)] = order[unsigned(LANES + ended)] = lane
        going, ended = going + (verdict == GOING), ended + ((verdict == WAITING) | (verdict == TOO_BIG))
    for number in range(ended):
        _book(work, word(order, LANES, number), entries, side)
    for number in range(going):
        lane = word(order, 0, number)
        for which in MACHINE:
            put(lanes, which, number, word(lanes, which, lane))
    return going


@inline
def _book(work: _Work, lane: int, entries: int, side: int) -> None:
    """Pool the two halts of a machine that waits, and keep it for its other choices; or leave it over."""
    lanes, sizes = work.lanes, work.sizes
    on_zero, on_one, place = word(lanes, ON_ZERO, lane), word(lanes, ON_ONE, lane), word(lanes, PLACE, lane)
    tape, visited, head = word(lanes, TAPE, lane), word(lanes, VISITED, lane), place & HEAD_MASK
    length, weight = place >> LENGTH_AT & FIELD_MASK, place >> WEIGHT_AT
    corner, shape = _frame(visited, side)
    if word(lanes, VERDICT, lane) == TOO_BIG or not shape:
        _write(work.left_over[sizes[LEFT_OVER]], length, on_zero, on_one, weight)
        sizes[LEFT_OVER] += 1
        return
    output = down(tape, corner) | shape
    for flip in range(2):  # a halt leaves the cell under the head, or flips it
        key = (output ^ (flip << ((head - corner) & HEAD_MASK))) << LENGTH_BITS | (length + 1)
        slot = down(key * GOLDEN, 64 - POOL_BITS)
        while work.pool[unsigned(slot), KEY] != key:
            if work.pool[unsigned(slot), KEY] == 0:
                halt = ((STILL ^ HALT) | flip << FLIP_SHIFT) << ((place >> STATE_AT) & STATE_MASK)
                read = tape >> head & 1
                _write(work.pool[slot], key, on_zero ^ (halt * (1 - read)), on_one ^ (halt * read), 0)
                sizes[POOLED] += 1
            else:
                slot = (slot + 1) & ((1 << POOL_BITS) - 1)
        work.pool[unsigned(slot), WEIGHT] += weight
    fork = work.forks[unsigned(sizes[FORKS])]
    fork[0], fork[1], fork[2], fork[3], fork[4] = on_zero, on_one, tape, visited, place
    sizes[FORKS] += length < entries - 1  # a last entry that does not halt leaves a table with no halt


@inline
def _frame(visited: int, side: int) -> tuple[int, int]:
    """The output's first cell, and bits beyond its last that tell its shape, or 0 if there is no room."""
    if side:
        columns = columns_of(visited)
        top, bottom = floor_log2(visited & -visited) & -ROW, floor_log2(visited) & -ROW  # where rows start
        left, right = floor_log2(columns & -columns), floor_log2(columns)
        return top + left, (PICTURE_MARK | (bottom - top) | (right - left)) << (LONGEST_SIDE * ROW)
    first = floor_log2(visited & -visited)
    cells = down(visited, first)  # all ones, so adding 1 gives the bit beyond them
    return first, 0 if (visited & EDGES) | down(cells, WIDEST_KEY) else cells + 1


@inline
def _write(row: Counts, key: int, on_zero: int, on_one: int, weight: int) -> None:
    row[KEY], row[STAND_IN_ON_ZERO], row[STAND_IN_ON_ONE], row[WEIGHT] = key, on_zero, on_one, weight
