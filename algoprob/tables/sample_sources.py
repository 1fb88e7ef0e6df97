"""The variable-order Markov source of Grau-Moya et al. (2024), which draws a new tree for each sample.

From the empty context on, each context shorter than `depth` is split, with probability 1/2, into the two
that reach one symbol further back. Each leaf gets its chance of a 1 from Beta(1/2, 1/2). A symbol is drawn
with the chance of the leaf that the past ends with, and zeros stand before the sequence.

That is the prior of context tree weighting, so `ctw` of that depth has the least expected loss.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts, Floats
from algoprob.core.compiling import kernel
from algoprob.core.errors import require_type, require_whole
from algoprob.core.options import bind, named, options_of
from algoprob.search.draws import Bytes, ascii_of
from algoprob.search.events import MATCHED
from algoprob.search.random_words import CERTAIN, word, words
from algoprob.tables.samples import Batch

DEEPEST = 62  # a context, with a leading 1, is held in an int64
LEAF = -1


class Forest(NamedTuple):
    """The nodes of many trees, level by level. Node i is the root of tree i."""

    trees: Counts  # whose each node is
    contexts: Counts  # a leading 1, and then the symbols, the latest first
    children: Counts  # the node that goes back to a 0, which that for a 1 follows; or LEAF
    ones: Floats  # the chance of a 1


@dataclass(frozen=True)
class TreeSource:
    depth: int = 24  # as in `ctw`

    def __post_init__(self) -> None:
        require_whole("depth", self.depth, 0, DEEPEST)

    @property
    def name(self) -> str:
        return f"voms:depth={self.depth}"

    def batch(self, keys: Counts, length: int, alphabet: tuple[str, ...]) -> Batch:
        """A key's word number 0 is the key of its tree, and the later words draw the symbols."""
        count, forest = len(keys), self._forest(words(keys, 0, 1).ravel())
        outputs, chances = np.zeros((count, length), np.uint8), np.zeros((count, length), np.float32)
        _draw(keys, forest.children, forest.ones, outputs, chances)
        bits = 0.0 - np.log2(chances, dtype=np.float64).sum(axis=1)
        texts = _texts(forest, count)
        offsets = np.cumsum([0, *map(len, texts)])
        lengths, status = np.full(count, length, np.int32), np.full(count, MATCHED, np.uint8)
        code = ascii_of("".join(texts))
        return Batch(outputs, lengths, bits, status, code, offsets, alphabet, chances=chances)

    def _forest(self, keys: Counts) -> Forest:
        """A node's key has four words: whether to split, the chance, and its children's keys."""
        trees, contexts, levels, nodes = np.arange(len(keys)), np.ones(len(keys), np.int64), [], 0
        for level in range(self.depth + 1):
            drawn, nodes = words(keys, 0, 4), nodes + len(keys)
            splits = (drawn[:, 0] < CERTAIN // 2) & (level < self.depth)
            children = np.where(splits, nodes + 2 * (splits.cumsum() - 1), LEAF)
            ones = np.sin(np.pi / 2 * drawn[:, 1] / CERTAIN) ** 2  # the inverse of Beta(1/2, 1/2)'s CDF
            levels.append(Forest(trees, contexts, children, ones))
            keys, trees = drawn[splits, 2:].ravel(), trees[splits].repeat(2)
            contexts = (2 * contexts[splits, np.newaxis] + np.arange(2)).ravel()
        return Forest(*map(np.concatenate, zip(*levels, strict=True)))


SOURCES = {"voms": TreeSource}


def make_source(text: str) -> TreeSource:
    """From a name with options, written as a model's is."""
    require_type("source", text, str, "a name such as voms:depth=8")
    name, *pairs = (piece.strip() for piece in text.split(":"))
    kind = named("source of samples", name.lower(), SOURCES)
    given = {key.strip(): value for key, _, value in (pair.partition("=") for pair in pairs)}
    return kind(**bind(f"source {name}", options_of(kind), given))


def _texts(forest: Forest, count: int) -> list[str]:
    """Each tree as `context:chance` for each leaf, shortest first. A context reads as the sequence does."""
    leaves = np.flatnonzero(forest.children == LEAF)
    leaves = leaves[np.argsort(forest.trees[leaves], kind="stable")]
    pairs = zip(forest.contexts[leaves].tolist(), forest.ones[leaves].tolist(), strict=True)
    texts = [f"{bin(context)[:2:-1]}:{chance!r}" for context, chance in pairs]
    starts = np.searchsorted(forest.trees[leaves], np.arange(count + 1)).tolist()
    return [" ".join(texts[start:stop]) for start, stop in pairwise(starts)]


@kernel
def _draw(keys: Counts, children: Counts, ones: Floats, outputs: Bytes, chances: NDArray[np.float32]) -> None:
    for row in range(len(keys)):
        past = 0  # the latest symbol is the lowest bit
        for position in range(outputs.shape[1]):
            node, earlier = row, past
            while children[node] != LEAF:
                node, earlier = children[node] + (earlier & 1), earlier >> 1
            is_one = word(keys[row], position + 1) < ones[node] * CERTAIN
            outputs[row, position], chances[row, position] = is_one, ones[node] if is_one else 1 - ones[node]
            past = (2 * past + is_one) & (CERTAIN - 1)
