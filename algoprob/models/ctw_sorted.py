"""The CTW code length of a whole sequence, without building the tree.

P_e(s) = Γ(A/2) / Γ(n + A/2) × Π_a Γ(n_a + 1/2) / Γ(1/2) depends only on the final counts. Sorting the
positions by context, latest symbol first, lists the leaves of the tree from left to right. One pass then
folds them into P_w, and holds only the nodes between the root and the current leaf.
"""

import math

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.compiling import inline, kernel

WIDEST_SYMBOL = 4  # in bits; the fold's cost for each node grows with the alphabet
KEYS_PER_CALL = 1 << 19  # few enough that Ctrl-C never waits
LOG_GAMMA_OF_HALVES = np.array([math.inf] + [math.lgamma(halves / 2) for halves in range(1, 512)])


def can_sort(alphabet_size: int, depth: int) -> bool:
    """Whether a context and the symbol after it fit into one key."""
    width = (alphabet_size - 1).bit_length()
    return width <= WIDEST_SYMBOL and width * (depth + 1) < 64


def sorted_code_length(symbols: Symbols, alphabet_size: int, past: Symbols) -> float:
    """`past` is the first context, and so has the tree's depth."""
    width, depth = (alphabet_size - 1).bit_length(), len(past)
    keys = np.empty(depth + len(symbols), np.int64)
    _pack(np.concatenate([past, symbols]), width, depth, keys)
    keys = keys[depth:]
    keys.sort()
    # Row 0 stands above the root and receives its result; row d + 1 is the open node of length d.
    counts, log_children = np.zeros((depth + 2, alphabet_size), np.int64), np.zeros(depth + 2)
    for start in range(0, len(keys), KEYS_PER_CALL):
        _fold(keys, start, width, depth, counts, log_children)
    return 0.0 - float(log_children[0]) / math.log(2)


@kernel
def _pack(symbols: Symbols, width: int, depth: int, keys: Counts) -> None:
    """A key's digits, from the top, are the context read backwards and then the symbol."""
    context = np.int64(0)
    for t in range(len(symbols)):
        keys[t] = context << width | symbols[t]
        context = (np.int64(symbols[t]) << width * depth | context) >> width


@kernel
def _fold(keys: Counts, start: int, width: int, depth: int, counts: Counts, log_children: Floats) -> None:
    shared_after = _shared_nodes(keys, start, width, depth)
    for t in range(start, min(start + KEYS_PER_CALL, len(keys))):
        shared_before, shared_after = shared_after, _shared_nodes(keys, t + 1, width, depth)
        # Below the last shared node there is one symbol only, so P_w = P_e there too.
        leaf = min(max(shared_before, shared_after), depth) + 1
        counts[leaf, keys[t] & (1 << width) - 1] += 1
        for row in range(leaf, shared_after, -1):
            own, children = _log_kt(counts[row]), log_children[row]
            if row < leaf:
                own = max(own, children) + math.log((1 + math.exp(-abs(own - children))) / 2)
            log_children[row - 1] += own
            log_children[row] = 0.0
            for symbol in range(counts.shape[1]):
                counts[row - 1, symbol] += counts[row, symbol]
                counts[row, symbol] = 0


@inline
def _shared_nodes(keys: Counts, t: int, width: int, depth: int) -> int:
    """How many nodes, the root included, the paths of keys t - 1 and t have in common."""
    if t == 0 or t == len(keys):
        return 0
    shared, difference = depth + 1, (keys[t - 1] ^ keys[t]) >> width
    while difference:
        shared -= 1
        difference >>= width
    return shared


@inline
def _log_kt(counts: Counts) -> float:
    result, total = _log_gamma_of_half(len(counts)), 0
    for count in counts:
        result += _log_gamma_of_half(2 * count + 1) - _log_gamma_of_half(1)
        total += count
    return result - _log_gamma_of_half(2 * total + len(counts))


@inline
def _log_gamma_of_half(halves: int) -> float:
    return LOG_GAMMA_OF_HALVES[halves] if halves < len(LOG_GAMMA_OF_HALVES) else math.lgamma(halves / 2)
