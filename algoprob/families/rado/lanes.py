"""Two-symbol Turing machines as five words each, so that the processor can step several at once.

A word holds 64 cells of the tape near the head, or a grid of 8 rows of 8. A machine's table is two words, one
for each symbol read, with a byte for each state. An unset entry changes nothing, so a machine that reaches
one waits there. The loops over lanes have no branches, and so LLVM turns them into vector instructions.
"""

from algoprob.core.arrays import Counts
from algoprob.core.compiling import inline, unsigned, wide

# Word w of lane n is `lanes[w + n]`. As the offsets are constants, LLVM can see that no two words overlap.
LANES = 2056  # not a power of 2, which would put all of a lane's words in one set of the cache
ON_ZERO, ON_ONE, TAPE, VISITED, PLACE = MACHINE = tuple(range(0, 5 * LANES, LANES))
# A snapshot, the cells visited since, and what has become of the machine.
PAST_TAPE, PAST_PLACE, RECENT, VERDICT, ALL_WORDS = range(5 * LANES, 10 * LANES, LANES)
GOING, WAITING, DROPPED, TOO_BIG = range(4)

# The byte of an entry: its move plus STILL, whether it flips the cell, and the next state.
MOVE_MASK, STILL, FLIP_SHIFT, STATE_SHIFT = 0b11011, 9, 2, 5
UNSET_TABLE = sum((STILL | state << STATE_SHIFT) << (8 * state) for state in range(7))
ROW = 8  # cells, so a move is ±1 or ±8

# PLACE holds the head, the state and the steps. The bits above these are the caller's. In a lane, a state is
# always held times 8, which is the shift that brings its byte of a table down.
HEAD_MASK, STATE_AT, STATE_MASK, STEPS_AT, STEPS_MASK = 63, 8, 0b111000, 16, 0xFFFF
CONTROL_MASK = (1 << STEPS_AT) - 1
START, LONGEST_SIDE = 3 * ROW + 3, 4  # from here, a box of that side meets no edge of the grid
LONGEST_RUN = 4096  # steps; a machine that is still undecided is TOO_BIG, which keeps each call short

# These were tuned on samples of the six-state tree. Any values give the same counts.
STRIDE = 4  # steps for which a lane stays in registers
BLIND_STRIDES = 24  # a run this long on a tape looks for no loop: nearly all have been found by then
CACHED_LANES = 256  # as many as stay in the fastest cache
SLIDE = 24  # cells
VECTOR_LANES = 8  # words in the widest vector; LANES and CACHED_LANES are multiples of it

# Two idioms recur: `-1 << n` is all bits from n up, and `x & -x` is the lowest bit of x.
EDGES = 1 | (-1 << 63)  # the head never gets here, so one that counts as visited tells of cells that slid off
FRINGE = ~(-1 << (STRIDE + 1)) | (-1 << (63 - STRIDE))  # from where a stride could reach them
BLIND, ON_TAPE, ON_GRID = range(3)  # how a stride looks for loops


@inline
def run_lanes(lanes: Counts, count: int, strides: int, max_steps: int, side: int) -> None:
    """Take a snapshot, run on, and give each lane a VERDICT. `side` is that of a grid's box, or 0."""
    for first in range(0, count, CACHED_LANES):
        # Running a few stale lanes too is quicker than ending on part of a vector.
        block, size = lanes[first:], (min(CACHED_LANES, count - first) + VECTOR_LANES - 1) & -VECTOR_LANES
        for lane in range(size):
            _take_snapshot(block, lane)
        for _ in range(strides):
            if side:
                _stride(block, size, ON_GRID)
            elif strides < BLIND_STRIDES:
                _stride(block, size, ON_TAPE)
            else:
                _stride(block, size, BLIND)
        if side:
            for lane in range(size):
                _judge(block, lane, max_steps, 0)
                _fence(block, lane, side)
        else:
            for lane in range(size):
                _judge(block, lane, max_steps, EDGES)
                _slide(block, lane)


@inline
def word(lanes: Counts, which: int, lane: int) -> int:
    return int(lanes[unsigned(which + lane)])


@inline
def put(lanes: Counts, which: int, lane: int, value: int) -> None:
    lanes[unsigned(which + lane)] = value


@inline
def down(bits: int, places: int) -> int:
    """`bits >> places`, with zeros coming in."""
    return wide(unsigned(wide(bits)) >> unsigned(places))


@inline
def columns_of(cells: int) -> int:
    """The grid's rows, laid over one another."""
    cells |= down(cells, 4 * ROW)
    cells |= down(cells, 2 * ROW)
    return (cells | down(cells, ROW)) & 0xFF


@inline
def _take_snapshot(lanes: Counts, lane: int) -> None:
    put(lanes, PAST_TAPE, lane, word(lanes, TAPE, lane))
    put(lanes, PAST_PLACE, lane, word(lanes, PLACE, lane))
    put(lanes, RECENT, lane, 1 << (word(lanes, PLACE, lane) & HEAD_MASK))
    put(lanes, VERDICT, lane, GOING)


@inline
def _entry(on_zero: int, on_one: int, tape: int, head: int, state: int) -> int:
    """The byte of the entry that runs next, with those of later states above it."""
    return down(on_one if tape & (1 << head) else on_zero, state)


@inline
def _stride(lanes: Counts, count: int, looking: int) -> None:
    """Take STRIDE steps in each lane, and drop those that repeat their snapshot."""
    for lane in range(count):
        on_zero, on_one = word(lanes, ON_ZERO, lane), word(lanes, ON_ONE, lane)
        tape, recent, place = word(lanes, TAPE, lane), word(lanes, RECENT, lane), word(lanes, PLACE, lane)
        past_tape, past = word(lanes, PAST_TAPE, lane), word(lanes, PAST_PLACE, lane)
        head, state, steps, loops = place & HEAD_MASK, (place >> STATE_AT) & STATE_MASK, STRIDE, False
        if looking != ON_GRID and FRINGE & (1 << head):  # it rests until the tape has slid
            on_zero = on_one = UNSET_TABLE
        for step in range(STRIDE):
            entry = _entry(on_zero, on_one, tape, head, state)
            tape ^= ((entry >> FLIP_SHIFT) & 1) << head
            head = (head - STILL + (entry & MOVE_MASK)) & HEAD_MASK
            state = (entry >> (STATE_SHIFT - 3)) & STATE_MASK  # three bits short, for the factor 8
            steps -= (entry & MOVE_MASK) == STILL  # waiting is no step
            recent |= 1 << head
            if looking == ON_TAPE:
                changed = _changed(tape, head, past_tape, past & HEAD_MASK, recent)
                other_state = state ^ ((past >> STATE_AT) & STATE_MASK)
                loops |= (changed | other_state) == 0
            elif looking == ON_GRID and step % 2:  # a head needs an even number of moves to return
                other_control = (state << STATE_AT | head) ^ (past & CONTROL_MASK)
                loops |= ((tape ^ past_tape) | other_control) == 0
        put(lanes, TAPE, lane, tape)
        put(lanes, RECENT, lane, recent)
        put(lanes, PLACE, lane, (place & ~CONTROL_MASK) + (steps << STEPS_AT | state << STATE_AT | head))
        put(lanes, VERDICT, lane, word(lanes, VERDICT, lane) | DROPPED * loops)


@inline
def _changed(tape: int, head: int, past_tape: int, past_head: int, recent: int) -> int:
    """The cells that spoil the proof of screen.py."""
    left = max(past_head - head, 0)
    aligned = down(tape << left, head - past_head + left)  # the tape, with the head back where it was
    ahead = -1 << past_head
    return (aligned ^ past_tape) & (recent | (~ahead if head < past_head else ahead))


@inline
def _judge(lanes: Counts, lane: int, max_steps: int, edges: int) -> None:
    """Settle a lane's VERDICT. Each rule overrides those before it."""
    place, tape, visited = word(lanes, PLACE, lane), word(lanes, TAPE, lane), word(lanes, VISITED, lane)
    head, state, steps = place & HEAD_MASK, place >> STATE_AT & STATE_MASK, place >> STEPS_AT & STEPS_MASK
    entry = _entry(word(lanes, ON_ZERO, lane), word(lanes, ON_ONE, lane), tape, head, state)
    verdict = GOING if visited & edges else word(lanes, VERDICT, lane)  # a proof needs the whole tape
    verdict = TOO_BIG if steps > LONGEST_RUN else verdict
    verdict = WAITING if (entry & MOVE_MASK) == STILL else verdict
    put(lanes, VERDICT, lane, DROPPED if steps >= max_steps else verdict)
    put(lanes, VISITED, lane, visited | word(lanes, RECENT, lane))


@inline
def _slide(lanes: Counts, lane: int) -> None:
    """Move a head in the fringe back, with its tape. If cells that slid off would come in, give up."""
    place, visited, verdict = word(lanes, PLACE, lane), word(lanes, VISITED, lane), word(lanes, VERDICT, lane)
    fringe = FRINGE & (1 << (place & HEAD_MASK))
    up, back = SLIDE if fringe & 0xFFFFFFFF else 0, SLIDE if down(fringe, 32) else 0
    past_low_edge, past_high_edge = (visited & 1) != 0, visited < 0
    lost = ((up != 0) & past_low_edge) | ((back != 0) & past_high_edge)
    put(lanes, PLACE, lane, place + up - back)
    put(lanes, TAPE, lane, down(word(lanes, TAPE, lane) << up, back))
    put(lanes, VISITED, lane, down(visited << up, back))
    put(lanes, VERDICT, lane, TOO_BIG if lost & (verdict != DROPPED) else verdict)


@inline
def _fence(lanes: Counts, lane: int, side: int) -> None:
    """Drop a machine that has left the box. One that has run off the word has left it on the way."""
    visited = word(lanes, VISITED, lane)
    columns = columns_of(visited)
    too_wide = (columns >> side) & -(columns & -columns)  # any that lie `side` or more past the first
    # Bit 0 of a row is set if the row is in use.
    rows = visited | down(visited, 4)
    rows |= down(rows, 2)
    rows = (rows | down(rows, 1)) & 0x0101010101010101
    too_tall = down(rows, ROW * side) & -(rows & -rows)
    put(lanes, VERDICT, lane, DROPPED if too_wide | too_tall else word(lanes, VERDICT, lane))
