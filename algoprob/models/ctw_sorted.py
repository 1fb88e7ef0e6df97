"""The CTW code length of a whole sequence, by sorting. It can build the tree on the way.

P_e(s) = Γ(A/2) / Γ(n + A/2) × Π_a Γ(n_a + 1/2) / Γ(1/2) depends only on the final counts. Sorting the
positions by context, latest symbol first, lists the leaves of the tree from left to right. One pass then
folds them into P_w, and holds only the nodes between the root and the current leaf. Logarithms are to base 2.
"""

import math
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.compiling import floor_log2, inline, kernel, unsigned
from algoprob.core.workers import onlooker
from algoprob.models.ctw_nodes import LEAF_SCALE, LOG_RUN_ODDS, ContextTree, new_node, symbol_at
from algoprob.models.edges import ROOT
from algoprob.models.odds import HUGE, log_one_plus, scaled

WIDEST_SYMBOL = 4  # in bits; the fold's cost for each node grows with the alphabet
KEYS_PER_CALL = 1 << 19  # few enough that Ctrl-C never waits
LN_2 = math.log(2)
LOG_GAMMA_OF_HALVES = np.array([math.inf] + [math.lgamma(halves / 2) / LN_2 for halves in range(1, 512)])


class OpenNodes(NamedTuple):
    """A stack of the nodes above the current leaf. Row 0 stands above the root, and receives its P_w."""

    lengths: Counts
    numbers: Counts  # in the tree
    counts: Counts  # [row, symbol]
    log_children: Floats  # of the product of P_w over those that are closed


def can_sort(tree: ContextTree) -> bool:
    """Whether a context and the symbol after it fit into one key."""
    return tree.width <= WIDEST_SYMBOL and tree.width * (tree.depth + 1) < 64


def sorted_keys(tree: ContextTree, symbols: Symbols) -> Counts:
    """Those of the first symbols that the tree is to take in."""
    keys = np.empty(tree.depth + len(symbols), np.int64)
    _pack(np.concatenate([tree.history[: tree.depth], symbols]), tree.width, tree.depth, keys)
    keys[tree.depth :].sort()
    return keys[tree.depth :]


def folded(tree: ContextTree, alphabet_size: int, builds: bool) -> float:
    """The code length of the tree's keys. To be built, it must have a row for each node and symbol."""
    rows = tree.depth + 2
    lengths, numbers = np.zeros((2, rows), np.int64)
    lengths[0], numbers[1], top = -1, ROOT, 1
    stack = OpenNodes(lengths, numbers, np.zeros((rows, alphabet_size), np.int64), np.zeros(rows))
    for start in range(0, len(tree.keys), KEYS_PER_CALL):
        if start:
            onlooker.get()(start / len(tree.keys))
        top = _fold(tree, stack, top, start, builds)
    return 0.0 - float(stack.log_children[0])


@kernel
def _pack(symbols: Symbols, width: int, depth: int, keys: Counts) -> None:
    context = np.int64(0)
    for t in range(len(symbols)):
        keys[t] = context << width | symbols[t]
        context = (np.int64(symbols[t]) << width * depth | context) >> width


@kernel
def _fold(tree: ContextTree, stack: OpenNodes, top: int, start: int, builds: bool) -> int:
    """Take in some keys from `start` on, and return the new top of the stack."""
    lengths, numbers, counts, log_children = stack
    size = counts.shape[1]
    log_size = math.log2(size)
    for t in range(start, min(start + KEYS_PER_CALL, len(tree.keys))):
        shared = _shared_with_next(tree, t)
        if shared > lengths[top]:
            top += 1
            lengths[top], numbers[top] = shared, new_node(tree) if builds else 0
        counts[top, tree.keys[t] & (1 << tree.width) - 1] += 1
        # Below the top node the key is alone, so there P_w = 1/A.
        child, log_child = ~t, -log_size
        while True:
            length = lengths[top]
            log_children[top] += log_child
            if builds and 0 <= length < tree.depth:
                tree.edges[unsigned(numbers[top] * size + symbol_at(tree, t, length + 1))]["child"] = child
            if length <= shared:
                break
            child, log_child, odds, scale = numbers[top], _log_kt(counts[top]), HUGE, LEAF_SCALE
            if length < tree.depth:
                run = length - max(lengths[top - 1], shared)
                odds, scale = scaled(LOG_RUN_ODDS[run] + log_child - log_children[top])
                log_child = log_children[top] - run + log_one_plus(odds, scale)
            log_children[top] = 0.0
            if builds:
                node = tree.nodes[unsigned(child)]
                node["odds"], node["scale"], node["length"], node["position"] = odds, scale, length, t
                for symbol in range(size):
                    tree.edges[unsigned(child * size + symbol)]["count"] = counts[top, symbol]
                    node["total"] += counts[top, symbol]
            if lengths[top - 1] < shared:  # its parent is not open yet, and starts with its counts
                lengths[top], numbers[top] = shared, new_node(tree) if builds else 0
                continue
            for symbol in range(size):
                counts[top - 1, symbol] += counts[top, symbol]
                counts[top, symbol] = 0
            top -= 1
    return top


@inline
def _shared_with_next(tree: ContextTree, t: int) -> int:
    """The length of the longest context that keys t and t + 1 have in common; -1 after the last."""
    if t + 1 == len(tree.keys):
        return -1
    return tree.depth - floor_log2(tree.keys[t] ^ tree.keys[t + 1] | 1) // tree.width


@inline
def _log_kt(counts: Counts) -> float:
    result, total = _log_gamma_of_half(len(counts)), 0
    for count in counts:
        result += _log_gamma_of_half(2 * count + 1) - _log_gamma_of_half(1)
        total += count
    return result - _log_gamma_of_half(2 * total + len(counts))


@inline
def _log_gamma_of_half(halves: int) -> float:
    if halves < len(LOG_GAMMA_OF_HALVES):
        return LOG_GAMMA_OF_HALVES[halves]  # type: ignore[no-any-return]
    return math.lgamma(halves / 2) / LN_2
