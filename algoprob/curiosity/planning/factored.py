"""Factored, action-conditional CTW, with undo.

The history is a string of bits: an action, then a percept, and so on, after endless zeros. Bit j of
the percept has its own binary context tree, of depth D + j. Actions are context only.

Only the contexts where the history branches get a node. A chain of k contexts with the same counts,
of which the last is the node s, weighs P_w = (1 - 2^-k) P_e(s) + 2^-k Π_b P_w(bs). With the ratio
ρ = P_e(s) / Π_b P_w(bs), its odds are β = (2^k - 1) ρ, and a step is that of `models.ctw`.
So a bit adds at most two nodes. The one departure from CTW is that ρ stays within 2^±500.

Every node is copied to a journal before it changes, so that undoing is copying back.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells, Counts, Floats, grown
from algoprob.core.compiling import floor_log2, inline, kernel, unsigned
from algoprob.core.errors import require_range
from algoprob.search.random_words import CERTAIN, WORD_BITS, word

MOST_CONTEXT_BITS = 96  # bits: the most that Veness et al. use
MOST_PERCEPT_BITS = 2 * WORD_BITS - MOST_CONTEXT_BITS  # so that every context fits in two words
LARGEST_RATIO = 2.0**500  # so that a ratio times a chain's odds is still a float
CHAIN_ODDS = 2.0 ** np.arange(2 * WORD_BITS + 1) - 1  # 2^k - 1, by the length k of a chain
CYCLES_PER_CALL = 5_000  # before a return to Python, so that Ctrl-C works
CIRCLE = 1 << WORD_BITS // 2  # a random word holds a place on it, and a stride
NO_CHILD = 0  # node 0 is a root, and so nobody's child

# `near` and `far` are two words that hold a history that leads to the node: the latest bits, and those before
# them. In each, the latest bit is lowest.
CONTEXT_NODE = np.dtype(
    [
        ("near", "i8"),
        ("far", "i8"),
        ("ratio", "f8"),
        ("counts", "i4", 2),
        ("children", "i4", 2),
        ("depth", "i4"),
    ],
    align=True,
)
NEAR, FAR, NODE_COUNT, JOURNAL_LENGTH = range(4)


class Forest(NamedTuple):
    depth: int
    action_bits: int
    percept_bits: int
    pseudocount: float
    state: Counts  # indexed by NEAR, FAR, NODE_COUNT and JOURNAL_LENGTH
    nodes: NDArray[np.void]  # starts with the roots
    journal: Cells  # the numbers of the nodes that were visited
    copies: NDArray[np.void]  # and what they were before
    ones: Floats  # scratch: the probability of a 1 at each node of a path


class FactoredCTW:
    """Predicts each percept from the last `depth` bits of actions and percepts.

    Each count starts at `pseudocount`. With 1/2, that is the KT estimator.
    """

    def __init__(self, action_bits: int, percept_bits: int, depth: int, pseudocount: float = 0.5) -> None:
        require_range("depth", depth, 0, MOST_CONTEXT_BITS)
        require_range("the bits of an observation and a reward", percept_bits, 0, MOST_PERCEPT_BITS)
        nodes = np.zeros(percept_bits, CONTEXT_NODE)
        nodes["ratio"] = 1
        state = np.array([0, 0, percept_bits, 0], np.int64)
        journal, ones = np.zeros(0, np.int32), np.zeros(depth + percept_bits)
        self._forest = Forest(
            depth, action_bits, percept_bits, float(pseudocount), state, nodes, journal, nodes[:0], ones
        )

    def with_room(self, cycles: int, imagined: int) -> Forest:
        """The arrays for kernels, with room for `cycles` more cycles and for undoing `imagined`."""
        old = self._forest
        nodes = int(old.state[NODE_COUNT]) + 2 * cycles * old.percept_bits
        visits = imagined * old.percept_bits * len(old.ones)
        if nodes > len(old.nodes) or visits > len(old.journal):
            self._forest = old._replace(
                nodes=grown(old.nodes, nodes),
                journal=grown(old.journal, visits),
                copies=grown(old.copies, visits),
            )
        return self._forest

    def learn(self, actions: Counts, percepts: Counts) -> Floats:
        """Take in some cycles, and return the probability that each percept had."""
        seen = np.ones(len(actions))
        for first in range(0, len(actions), CYCLES_PER_CALL):
            part = slice(first, first + CYCLES_PER_CALL)
            _learn(self.with_room(len(seen[part]), imagined=1), actions[part], percepts[part], seen[part])
        return seen


@kernel
def _learn(forest: Forest, actions: Counts, percepts: Counts, seen: Floats) -> None:
    for cycle in range(len(actions)):
        _append(forest, actions[cycle], forest.action_bits)
        for factor in range(forest.percept_bits):
            bit = percepts[cycle] >> (forest.percept_bits - 1 - factor) & 1
            one = _predict(forest, factor)
            seen[cycle] *= one if bit else 1 - one
            _count(forest, 0, bit)
            forest.state[JOURNAL_LENGTH] = 0


@inline
def imagine(forest: Forest, action: int, key: int, turn: int) -> int:
    """Draw the percept that follows the action, and learn it.

    From turn to turn, each random number of a key moves by a fixed stride round a circle. Most strides spread
    the draws more evenly than independent ones, so a mean over turns mostly settles sooner.
    """
    _append(forest, action, forest.action_bits)
    percept = 0
    for factor in range(forest.percept_bits):
        start = forest.state[JOURNAL_LENGTH]
        stride, first = divmod(word(key, factor), CIRCLE)
        draw = (first + turn * stride) % CIRCLE
        bit = 1 if draw < _predict(forest, factor) * CIRCLE else 0
        _count(forest, start, bit)
        percept = 2 * percept + bit
    return percept


@inline
def mark(forest: Forest) -> tuple[int, int, int]:
    return forest.state[NEAR], forest.state[FAR], forest.state[NODE_COUNT]


@inline
def undo(forest: Forest, marked: tuple[int, int, int]) -> None:
    """Forget all that was imagined; `marked` is the `mark` from before."""
    for entry in range(forest.state[JOURNAL_LENGTH] - 1, -1, -1):
        forest.nodes[unsigned(forest.journal[unsigned(entry)])] = forest.copies[unsigned(entry)]
    forest.state[NEAR], forest.state[FAR], forest.state[NODE_COUNT] = marked
    forest.state[JOURNAL_LENGTH] = 0


@inline
def _append(forest: Forest, value: int, bits: int) -> None:
    """Shift the history up by `bits`. What leaves the top of `near` enters `far`."""
    near, kept = forest.state[NEAR], (CERTAIN - 1) >> bits
    forest.state[FAR] = (forest.state[FAR] & kept) << bits | near >> (WORD_BITS - bits)
    forest.state[NEAR] = (near & kept) << bits | value


@inline
def _predict(forest: Forest, factor: int) -> float:
    """The probability that the next bit is 1. The journal ends with the path, for `_count`."""
    start = forest.state[JOURNAL_LENGTH]
    _descend(forest, factor)
    one = 0.5
    for entry in range(forest.state[JOURNAL_LENGTH] - 1, start - 1, -1):
        node = forest.copies[unsigned(entry)]
        own = (node["counts"][1] + forest.pseudocount) / _total(forest, node)
        if node["depth"] == forest.depth + factor:
            one = own
        else:
            above = forest.copies[unsigned(entry - 1)]["depth"] if entry > start else -1
            odds = CHAIN_ODDS[unsigned(node["depth"] - above)] * node["ratio"]
            # Mix its own estimate with that from below, which has the weight 1 / (β + 1).
            one = own + (one - own) * (1 / (odds + 1))
        forest.ones[unsigned(entry - start)] = one
    return one


@inline
def _count(forest: Forest, start: int, bit: int) -> None:
    """Count the bit along the path that the journal holds from `start` on."""
    leaf = forest.state[JOURNAL_LENGTH] - 1
    for entry in range(start, leaf + 1):
        node = forest.nodes[unsigned(forest.journal[unsigned(entry)])]
        if entry < leaf:  # ρ is multiplied by its own probability of the bit, over that from below
            one = forest.ones[unsigned(entry - start + 1)]
            below = (one if bit else 1 - one) * _total(forest, node)
            ratio = node["ratio"] * (node["counts"][bit] + forest.pseudocount) / below
            node["ratio"] = min(max(ratio, 1 / LARGEST_RATIO), LARGEST_RATIO)
        node["counts"][bit] += 1
    _append(forest, bit, 1)


@inline
def _total(forest: Forest, node: Any) -> float:
    total: float = node["counts"][0] + node["counts"][1] + 2 * forest.pseudocount
    return total


@inline
def _descend(forest: Forest, factor: int) -> None:
    """Put the nodes of the present contexts in the journal, shortest first, and make those that lack."""
    near, far, deepest = forest.state[NEAR], forest.state[FAR], forest.depth + factor
    number, entry = factor, forest.state[JOURNAL_LENGTH]
    while True:
        node = forest.nodes[unsigned(number)]
        forest.journal[unsigned(entry)], forest.copies[unsigned(entry)] = number, node
        entry += 1
        if node["depth"] == deepest:
            break
        side = _bit_at(near, far, node["depth"])
        number = node["children"][side]
        if number == NO_CHILD:
            number = node["children"][side] = _add_node(forest, deepest)
            continue
        child = forest.nodes[unsigned(number)]
        shared = _shared_bits(near ^ child["near"], far ^ child["far"])
        if shared < child["depth"]:
            number = node["children"][side] = _split(forest, number, shared)
    forest.state[JOURNAL_LENGTH] = entry


@inline
def _add_node(forest: Forest, depth: int) -> int:
    number: int = forest.state[NODE_COUNT]
    forest.state[NODE_COUNT] += 1
    node = forest.nodes[number]
    node["near"], node["far"] = forest.state[NEAR], forest.state[FAR]
    node["depth"], node["ratio"] = depth, 1.0
    for bit in range(2):
        node["counts"][bit], node["children"][bit] = 0, NO_CHILD
    return number


@inline
def _split(forest: Forest, below: int, depth: int) -> int:
    """Make a node at `depth` in the chain that ends at the node `below`.

    The k contexts that stay below it weigh P_w = ((2^k - 1) P_e + P_e / ρ) / 2^k, and its ratio is P_e / P_w.
    """
    number = _add_node(forest, depth)
    node, child = forest.nodes[number], forest.nodes[below]
    odds = CHAIN_ODDS[child["depth"] - depth]
    node["ratio"] = (odds + 1) / (odds + 1 / child["ratio"])
    node["children"][_bit_at(child["near"], child["far"], depth)] = below
    for bit in range(2):
        node["counts"][bit] = child["counts"][bit]
    return number


@inline
def _bit_at(near: int, far: int, age: int) -> int:
    return (near >> age if age < WORD_BITS else far >> (age - WORD_BITS)) & 1


@inline
def _shared_bits(near_difference: int, far_difference: int) -> int:
    """How many of their latest bits two histories share, from their XOR. x & -x is the lowest 1 of x."""
    if near_difference:
        return floor_log2(near_difference & -near_difference)
    far_difference |= CERTAIN  # a 1 just past the end, for histories that are equal
    return WORD_BITS + floor_log2(far_difference & -far_difference)
