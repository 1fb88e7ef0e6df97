"""The shards of a table. Each gives one trie for every piece of the plan.

An exact table's shards share out the subtrees below the top of each tree. A sampled table's shards are
independent replicates. Each goes down a level at a time, books every leaf that it meets, and keeps a uniform
sample of N of the n forks. Later leaves then count n / N times as much, so every sum is unbiased.
"""

import hashlib
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.errors import require_range
from algoprob.core.workers import Workers
from algoprob.search.events import CHOOSE
from algoprob.search.random_words import CERTAIN
from algoprob.search.shards import ROOTS, Split
from algoprob.search.tally import TABLE_CELLS, OutputTrie, Tally, require_countable
from algoprob.search.tree import Nodes
from algoprob.search.walk import Walk
from algoprob.tables.plan import Piece

Stop = threading.Event | None
Sampler = Callable[[int, int, int, Stop], list[OutputTrie]]  # takes the size, the seed and the shard


class Shards(NamedTuple):
    tallies: list[Tally]  # the leaves above the shards
    roots: list[list[Nodes]]  # [shard][piece]
    digest: str  # changes if the trees are cut in another way


def cut(pieces: Sequence[Piece], count: int, workers: Workers) -> Shards:
    tallies, roots, digest = [piece.tally() for piece in pieces], [], hashlib.sha256()
    for piece, tally in zip(pieces, tallies, strict=True):
        tree, question = piece.tree, piece.question
        # The last level may multiply the roots by the widest menu, and they must fit in memory.
        fitting = TABLE_CELLS // (piece.row_cells * len(pieces) * tree.widest_menu)
        split = Split(tree, tree.root(question.goal), question, workers, min(max(ROOTS, count), fitting))
        for batch in split:
            tally.add_nodes(batch)
        require_countable(split.roots.weights.max(initial=0))
        roots.append(split.roots)
        digest.update(split.roots.paths.astype("<i4").tobytes())
    count = min(count, max((nodes.size for nodes in roots), default=0))
    shards = [[nodes.select(slice(first, None, count)) for nodes in roots] for first in range(count)]
    return Shards(tallies, shards, digest.hexdigest())


def walk_shard(pieces: Sequence[Piece], roots: list[Nodes], stop: Stop) -> list[OutputTrie]:
    tallies = [piece.tally() for piece in pieces]
    for piece, nodes, tally in zip(pieces, roots, tallies, strict=True):
        for batch in piece.census.stand_ins(piece.tree, nodes):
            if stop and stop.is_set():
                break
            if batch.size:
                tally.add_walk(Walk(piece.tree, batch, piece.question, stop))
    return [tally.trie for tally in tallies]


def require_sample(pieces: Sequence[Piece], size: int) -> None:
    widest = max((piece.row_cells for piece in pieces), default=1)
    name = "sample (for more, raise --shards or lower --max-steps)"
    require_range(name, size, 1, TABLE_CELLS // (4 * widest))


def sample_shard(pieces: Sequence[Piece], size: int, seed: int, number: int, stop: Stop) -> list[OutputTrie]:
    generator, tries = np.random.default_rng([seed, number]), []
    for piece in pieces:
        tally, forks = piece.tally(), piece.tree.root(piece.question.goal)
        while forks.size and not (stop and stop.is_set()):
            forks, met = _thinned(_next_level(piece, forks, tally, stop), size, generator)
            tally.scale(max(met / size, 1))
        tries.append(tally.trie)
    return tries


def spread_shard(pieces: Sequence[Piece], size: int, seed: int, number: int, stop: Stop) -> list[OutputTrie]:
    """A replicate that spreads its effort evenly over the classes of outputs."""
    key = int(np.random.default_rng([seed, number]).integers(CERTAIN))
    tallies = [piece.tally() for piece in pieces]
    for piece, tally in zip(pieces, tallies, strict=True):
        tally.add_nodes(piece.census.spread_sample(piece.tree, piece.question.goal - 1, size, key, stop))
    return [tally.trie for tally in tallies]


def thinned_levels(
    piece: Piece, roots: Nodes, size: int, generator: np.random.Generator
) -> Iterator[tuple[Nodes, float]]:
    """At most `size` forks of each level from `roots` down, and how many each stands for."""
    (forks, met), scale, tally = _thinned(iter([roots]), size, generator), 1.0, piece.tally()
    while forks.size:
        scale *= max(met / size, 1)
        yield forks, scale
        forks, met = _thinned(_next_level(piece, forks, tally, None), size, generator)


def _next_level(piece: Piece, forks: Nodes, tally: Tally, stop: Stop) -> Iterator[Nodes]:
    """Extend the shortest programs by one choice. Books the leaves, and yields the forks that are left."""
    level = int(forks.lengths.min())
    yield forks.select(forks.lengths > level)
    for batch in Walk(piece.tree, forks.select(forks.lengths == level), piece.question, stop, level + 1):
        tally.add_nodes(batch.select(batch.events != CHOOSE))
        yield batch.select(batch.events == CHOOSE)


def _thinned(batches: Iterator[Nodes], size: int, generator: np.random.Generator) -> tuple[Nodes, int]:
    """The `size` rows with the least random keys, and how many rows there were."""
    kept, keys, met, held, threshold = list[Nodes](), list[Floats](), 0, 0, 1.0

    def prune() -> float:
        pooled = np.concatenate(keys)
        limit = np.partition(pooled, size)[size] if len(pooled) > size else threshold
        kept[:] = [Nodes.join([nodes.select(own < limit) for nodes, own in zip(kept, keys, strict=True)])]
        keys[:] = [pooled[pooled < limit]]
        return float(limit)

    for batch in batches:
        drawn = generator.random(batch.size)
        kept.append(batch.select(drawn < threshold))
        keys.append(drawn[drawn < threshold])
        met, held = met + batch.size, held + kept[-1].size
        if held > 2 * size:
            threshold, held = prune(), size
    prune()
    return kept[0], met
