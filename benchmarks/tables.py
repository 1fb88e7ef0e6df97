"""The five-state table against the C baseline, and the cost of the six-state one.

python benchmarks/tables.py           five states, and the C, which takes minutes
python benchmarks/tables.py alone     five states only
python benchmarks/tables.py six [CPU_SECONDS]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import ALGOPROB, baseline, shared, timed

import algoprob
from algoprob.core.workers import Workers
from algoprob.tables.plan import make_plan
from algoprob.tables.walks import cut, walk_shard

STEPS = 500
SHARDS = 4096


def five(race):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "d5.csv"
        command = [ALGOPROB, "enumerate", "--machine", "rado", "--max-steps", STEPS, "--out", path, "--set"]
        timed(*command, "states=4")  # fills the cache
        ours = timed(*command, "states=5", "--overwrite")
        made, published = (
            {row.output: row.count for row in algoprob.load_table(source)}
            for source in (path, shared("data/d5.csv.gz"))
        )
    print(f"algoprob  {ours.seconds:6.1f} s  {ours.megabytes:,.0f} MB  {len(made):,} counts", flush=True)
    assert made == published
    if race:
        theirs = timed(baseline("rado_tree"), 5, STEPS)
        assert int(theirs.output) == sum(made.values())
        print(f"C         {theirs.seconds:6.1f} s  {theirs.seconds / ours.seconds:.1f} times as long")


def six(seconds=30):
    """Shards are too long to time many, so this times single subtrees of theirs, drawn at random."""
    machine = algoprob.load_machine("rado", {"states": 6}, max_steps=STEPS)
    pieces = make_plan(machine, ("0", "1"), "halting outputs", None, None, False).pieces(exact=True)
    (top,), shards, _ = cut(pieces, SHARDS, Workers())
    subtrees = [(roots, row) for (roots,) in shards for row in range(roots.size)]
    generator, costs, runs = np.random.default_rng(0), [], []
    walk_shard(pieces, [shards[0][0].select(slice(0))], None)  # loads the kernel
    for number in generator.permutation(len(subtrees)):
        (roots, row), start = subtrees[number], time.process_time()
        (trie,) = walk_shard(pieces, [roots.select(slice(row, row + 1))], None)
        costs.append(time.process_time() - start)
        runs.append(2.0 * trie.counts.sum())
        if sum(costs) > float(seconds):
            break
    print(f"{len(costs):,} of {len(subtrees):,} subtrees in {sum(costs):.0f} CPU s, at {STEPS} steps")
    for name, values, known in (
        ("CPU hours", np.array(costs) / 3600, 0),
        ("halting runs", np.array(runs), 2 * top.trie.counts.sum()),
    ):
        means = generator.choice(values, (2000, len(values))).mean(axis=1)
        mean, low, high = known + len(subtrees) * np.array(
            [values.mean(), *np.quantile(means, [0.025, 0.975])]
        )
        print(f"{name:<13} {mean:.3g} (estimate; 95% bootstrap interval {low:.3g} to {high:.3g})")


if __name__ == "__main__":
    mode, *arguments = sys.argv[1:] or ["race"]
    six(*arguments) if mode == "six" else five(mode == "race")
