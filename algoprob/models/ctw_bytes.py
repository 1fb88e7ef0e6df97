"""CTW for large alphabets, by binary decomposition (Tjalkens, Volf and Willems, 1997).

A symbol is predicted one binary digit at a time, highest first. Each prefix of digits has a context tree of
its own, whose contexts are whole symbols. Most contexts of a text allow only one digit, so the estimator is
sparse, P_e(b) = (n_b + γ) / (n + 2γ) with a small γ. After each step the odds are raised to a power a little
below 1, which lets a node change its mind. With the power 1 this is the exact Bayes mixture.

The trees share one tree of contexts. Each context holds a binary trie, with a cell for each prefix seen.
"""

from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Cells, Floats, grown
from algoprob.core.compiling import inline, kernel
from algoprob.core.errors import InputError, require_range
from algoprob.models.contexts import ContextModel, Contexts
from algoprob.models.edges import MOST_ROWS, NONE, EdgeIndex, next_edge

DEEPEST_BYTE_CONTEXT = 64  # each context also holds a trie; a choice, not tuned
WIDEST_ODDS = 1e12  # so that odds neither overflow nor take long to come back
USUAL_CONTEXTS = 3  # that a symbol adds a trie's branch to; a long random block that repeats has more
CONTEXT_BYTES, CELL_BYTES = 64, 24


class Tries(NamedTuple):
    width: int  # digits in a symbol
    pseudocount: float
    power: float
    roots: Cells  # each context's first cell; `roots[NONE]` counts the cells handed out
    counts: Cells  # [cell, digit]
    children: Cells  # [cell, digit]
    odds: Floats


class ByteCTW(ContextModel):
    """Context tree weighting of each binary digit, after the last `depth` symbols.

    Parameters
    ----------
    alphabet_size
        How many symbols there are.
    depth
        The longest context, in whole symbols.
    pseudocount
        What is added to the count of each digit.
    power
        To which a node's odds are raised after each step.

    Examples
    --------
    >>> bytes(ByteCTW(256).reviewed(list(b"one two one two one")).predictor.extend(4))
    b' two'
    """

    def __init__(
        self, alphabet_size: int, depth: int = 8, pseudocount: float = 1 / 16, power: float = 0.98
    ) -> None:
        require_range("depth", depth, 0, DEEPEST_BYTE_CONTEXT)
        require_range("pseudocount", pseudocount, 1e-6, 10**6)
        require_range("power", power, 0, 1)
        super().__init__(alphabet_size, depth)
        width = (alphabet_size - 1).bit_length()
        counts, children = np.zeros((2, 1, 2), np.int32)
        roots = np.zeros(1, np.int32)
        self._tries = Tries(width, float(pseudocount), float(power), roots, counts, children, np.zeros(1))

    def _bytes_for(self, count: int) -> int:
        contexts = min(2 * int(self.alphabet_size) ** self.depth, count * min(self.depth + 1, USUAL_CONTEXTS))
        return 4 * count + contexts * (CONTEXT_BYTES + CELL_BYTES * self._tries.width)

    def _weigh(self, paths: Cells, lengths: Cells, seen: Floats, rows: Floats) -> None:
        old = self._tries
        # A visit enters at most two symbols: its own, and the one that came when the context was new.
        cells = int(old.roots[NONE]) + 1 + 2 * old.width * paths.size
        if cells > MOST_ROWS:
            raise InputError("the sequence is too long for this model")
        arrays = grown(old.counts, cells), grown(old.children, cells), grown(old.odds, cells)
        self._tries = tries = Tries(*old[:3], grown(old.roots, self._node_count), *arrays)
        stack, chances = np.zeros((old.width + 1, self.depth + 1), np.int32), np.ones(old.width + 1)
        _weigh(self._tree, self._index, tries, self._position, paths, lengths, seen, rows, stack, chances)


@kernel
def _weigh(
    tree: Contexts,
    index: EdgeIndex,
    tries: Tries,
    start: int,
    paths: Cells,
    lengths: Cells,
    seen: Floats,
    rows: Floats,
    stack: Cells,
    chances: Floats,
) -> None:
    """`stack[k]` holds each context's cell for a prefix of k digits, and `chances[k]` its probability."""
    width, size = tries.width, index.alphabet_size
    for t in range(len(paths)):
        levels = lengths[t]
        for level in range(levels):
            stack[0, level] = _root(tree, index, tries, paths[t, level])
        for symbol in range(size if len(rows) else 0):
            for place in range(width):
                rest = width - 1 - place
                if symbol & (1 << rest) - 1 == 0:  # otherwise the symbol before had the same prefix
                    digit = symbol >> rest & 1
                    chance = _step(tries, stack[place], levels, digit, False)
                    chances[place + 1] = chances[place] * (chance if _is_free(symbol, rest, size) else 1.0)
                    for level in range(levels):
                        stack[place + 1, level] = tries.children[stack[place, level], digit]
            rows[t, symbol] = chances[width]
        if len(seen):
            seen[t], symbol, cells = 1.0, tree.history[start + t], stack[0]
            for rest in range(width - 1, -1, -1):
                digit = symbol >> rest & 1
                chance = _step(tries, cells, levels, digit, True)
                seen[t] *= chance if _is_free(symbol, rest, size) else 1.0
                for level in range(levels if rest else 0):
                    cells[level] = _child(tries, cells[level], digit)


@inline
def _is_free(symbol: int, rest: int, alphabet_size: int) -> bool:
    """Whether the digit with `rest` digits after it could be 1 without leaving the alphabet."""
    return (symbol >> rest | 1) << rest < alphabet_size


@inline
def _step(tries: Tries, cells: Cells, levels: int, digit: int, learn: bool) -> float:
    """The weighted probability of the digit. Cell NONE has no counts, and predicts 1/2 as a new one does."""
    chance = 0.5
    for level in range(levels - 1, -1, -1):
        cell = cells[level]
        total = tries.counts[cell, 0] + tries.counts[cell, 1]
        if total:
            own = (tries.counts[cell, digit] + tries.pseudocount) / (total + 2 * tries.pseudocount)
            if level == len(cells) - 1:
                chance = own
            else:
                odds, longer = tries.odds[cell], chance
                chance = (odds * own + longer) / (odds + 1)
                if learn:
                    tries.odds[cell] = min(
                        max((odds * own / longer) ** tries.power, 1 / WIDEST_ODDS), WIDEST_ODDS
                    )
        if learn:
            tries.counts[cell, digit] += 1
    return chance


@inline
def _root(tree: Contexts, index: EdgeIndex, tries: Tries, context: int) -> int:
    """A context's trie starts with the one symbol that the tree counted when it made the context's node."""
    if tries.roots[context] == NONE:
        cell = tries.roots[context] = _new_cell(tries)
        edge, symbol = next_edge(index, context, NONE)
        while edge != NONE and not tree.edges[edge]["count"]:
            edge, symbol = next_edge(index, context, edge)
        for rest in range(tries.width - 1 if edge != NONE else -1, -1, -1):
            tries.counts[cell, symbol >> rest & 1] = 1
            if rest:
                cell = _child(tries, cell, symbol >> rest & 1)
    root: int = tries.roots[context]
    return root


@inline
def _child(tries: Tries, cell: int, digit: int) -> int:
    if tries.children[cell, digit] == NONE:
        tries.children[cell, digit] = _new_cell(tries)
    child: int = tries.children[cell, digit]
    return child


@inline
def _new_cell(tries: Tries) -> int:
    tries.roots[NONE] += 1
    cell: int = tries.roots[NONE]
    tries.odds[cell] = 1.0
    return cell
