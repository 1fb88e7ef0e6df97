"""How often `distance` and the usual compressors recover the tree of simulated DNA, and how long it takes.

python distance.py [RUNS [SEED]]. The defaults were chosen on the seed 0.
"""

import bz2
import gzip
import lzma
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import ALGOPROB, timed
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

import algoprob

LEAVES = 8
INDELS = 0.1  # for each substitution; their mean length is 3
DEPTHS = (0.05, 0.25)  # substitutions a base, from the root to a leaf
# xz's default dictionary is slow to clear, and this one holds any pair too.
XZ = [{"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": 1 << 16}]
COMPRESSORS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, filters=XZ),
}


def mutated(rng, bases, rate):
    bases = np.where(
        rng.random(len(bases)) < 1 - np.exp(-4 * rate / 3), rng.integers(4, size=len(bases)), bases
    )
    for _ in range(rng.poisson(INDELS * rate * len(bases))):
        place, size = rng.integers(len(bases)), rng.geometric(1 / 3)
        inserted, deleted = (size, 0) if rng.random() < 0.5 else (0, size)
        bases = np.concatenate([bases[:place], rng.integers(4, size=inserted), bases[place + deleted :]])
    return bases


def family(rng, length, depth, leaves=LEAVES):
    """Lineages split at even times, under a clock. Returns the leaves, and the set of those in each clade."""
    living = [(rng.integers(4, size=length), ())]
    for split in range(leaves - 1):
        bases, ancestors = living.pop(rng.integers(len(living)))
        living += [(bases, (*ancestors, split))] * 2
        living = [(mutated(rng, own, depth / (leaves - 1)), line) for own, line in living]
    living = [living[place] for place in rng.permutation(leaves)]
    true = {
        frozenset(i for i, (_, line) in enumerate(living) if split in line) for split in range(leaves - 1)
    }
    return ["".join(np.array(list("ACGT"))[bases]) for bases, _ in living], true


def clades(matrix):
    groups = [frozenset([leaf]) for leaf in range(len(matrix))]
    for left, right, *_ in linkage(squareform(matrix, checks=False), "average").astype(int):
        groups.append(groups[left] | groups[right])
    return set(groups[len(matrix) :])


def compression_distances(texts, compress):
    """Cilibrasi and Vitányi's, as the mean of both orders."""
    alone = np.array([len(compress(text.encode())) for text in texts])
    both = np.array([[len(compress((one + other).encode())) for other in texts] for one in texts])
    return ((both + both.T) / 2 - np.minimum.outer(alone, alone)) / np.maximum.outer(alone, alone)


def main(runs=10, seed=1):
    rng, wall, cpu = np.random.default_rng(seed), time.perf_counter(), time.process_time()
    print(f"True trees of {LEAVES} leaves\n bases depth algoprob", *COMPRESSORS)
    for length, count in [(200, 5 * runs), (2000, runs), (20_000, runs // 5)]:
        for depth in DEPTHS:
            right = np.zeros(1 + len(COMPRESSORS), int)
            for _ in range(count):
                texts, true = family(rng, length, depth)
                matrices = [compression_distances(texts, compress) for compress in COMPRESSORS.values()]
                right += [clades(matrix) == true for matrix in [algoprob.distance(texts).matrix, *matrices]]
            print(f"{length:6} {depth:5}", *(f"{own:5}" for own in right), f" of {count}", flush=True)
    print(f"{time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU")
    with tempfile.TemporaryDirectory() as folder:
        records = family(rng, 10_000, 0.25, 100)[0]
        (path := Path(folder, "many.fa")).write_text(
            "".join(f">s{i}\n{own}\n" for i, own in enumerate(records))
        )
        before = os.times()
        run = timed(ALGOPROB, "distance", path, "--json")
        cpu = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"100 sequences of 10,000 bases: {run.seconds:.1f} s, {cpu:.1f} s of CPU, {run.megabytes:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
