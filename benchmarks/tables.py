"""Making, checking and loading the tables of Turing machines.

python benchmarks/tables.py five [race]    d5; with `race`, the C baseline too, which takes minutes
python benchmarks/tables.py grid [race]    d5-2d, likewise
python benchmarks/tables.py six            the cost of six states, and the runs that halt late, from a sample
python benchmarks/tables.py check [N L]    d6 against N random machines, a plain count to length L, and d5
python benchmarks/tables.py shipped        sizes and loading times; with pybdm installed, its correlations
"""

import gzip
import importlib.util
import math
import pickle
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from importlib.resources import files
from pathlib import Path

import numba
import numpy as np
from common import ALGOPROB, baseline, shared, timed
from scipy.stats import spearmanr

import algoprob
from algoprob.search.walk import Walk
from algoprob.tables.loading import SHIPPED_NAMES
from algoprob.tables.lookup import lookup_of
from algoprob.tables.plan import make_plan
from algoprob.tables.walks import thinned_levels, walk_shard

STEPS, LATE_STEPS = 500, (1000, 2000, 4000)


def clocked(name, *command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    result = timed(*command)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"{name:<9} {result.seconds:6.1f} s  {cpu:6.1f} CPU s  {result.megabytes:,.0f} MB", flush=True)
    return result


def counts(source):
    table = algoprob.load_table(source)
    return dict(zip(table.outputs, table.counts.tolist(), strict=True))


def made(name, *options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.json.gz"
        command = [ALGOPROB, "enumerate", "--machine", "rado", *options, "--out", path, "--set"]
        timed(*command, "states=4")  # fills the cache
        clocked("algoprob", *command, "states=5", "--overwrite")
        assert algoprob.load_table(path) == algoprob.load_table(name)
    assert counts(name) == counts(shared(f"data/{name}.csv.gz"))


def five(race=None):
    made("d5", "--max-steps", STEPS)
    if race:
        assert int(clocked("C", baseline("rado_tree"), 5, STEPS).output) == sum(counts("d5").values())


def grid(race=None):
    made("d5-2d", "--set", "dimensions=2", "--length", 4, "--max-steps", 2000)
    if race:
        clocked("C", baseline("turmite_tree"), 5, 4, 2000)


def six_states(steps):
    machine = algoprob.load_machine("rado", {"states": 6}, max_steps=steps)
    (piece,) = make_plan(machine, ("0", "1"), "halting outputs", STEPS, None, False).pieces(exact=True)
    return piece


def swept(piece, replicate, size):
    """The CPU seconds and halting runs below a sample of the forks of level 7, and what they stand for."""
    levels = thinned_levels(
        piece, piece.tree.root(piece.question.goal), size, np.random.default_rng(replicate)
    )
    forks, scale = next(level for level in levels if level[0].lengths[0] == 7)
    start = time.process_time()
    (trie,) = walk_shard([piece], [forks], None)
    return time.process_time() - start, 2 * int(trie.counts.sum()), scale, forks


def with_error(values):
    return f"{np.mean(values):.3g} ± {np.std(values, ddof=1) / math.sqrt(len(values)):.1g}"


def six(replicates=8, size=500):
    piece, rows = six_states(STEPS), []
    swept(piece, 0, 1)  # loads the kernels
    for replicate in range(int(replicates)):
        seconds, runs, scale, forks = swept(piece, replicate, int(size))
        start = time.process_time()
        piece.tally().add_walk(Walk(piece.tree, forks.select(slice(50)), piece.question))
        plain = (time.process_time() - start) * forks.size / 50
        # No fork of that level is as late as 500 steps, so each budget has the same sample.
        late = [swept(six_states(steps), replicate, int(size))[1] - runs for steps in LATE_STEPS]
        rows.append(scale * np.array([seconds / 3600, plain / 3600, *late]))
    names = ["CPU hours", "without the sweep", *(f"halt after {STEPS} steps, by {n:,}" for n in LATE_STEPS)]
    for name, values in zip(names, np.transpose(rows), strict=True):
        print(f"{name:<32} {with_error(values)} (estimate, and its standard error)")


@numba.njit
def plain_sample(machines, longest):
    """Random tables on a random blank. Counts outputs as binary numbers after a 1, and longer ones as 0."""
    np.random.seed(0)
    found, tape = np.zeros(2 << longest, np.int64), np.zeros(2 * STEPS + 1, np.int8)
    for _ in range(machines):
        table, state, head, low, high = np.random.randint(0, 26, 12), 0, STEPS, STEPS, STEPS
        tape[:] = np.random.randint(2)
        for _ in range(STEPS):
            value = table[2 * state + tape[head]]
            tape[head], state = value % 2, value // 4
            if state == 6:
                number = 1
                for cell in tape[low : high + 1][:longest]:
                    number = 2 * number + cell
                found[number if high - low < longest else 0] += 1
                break
            head += (value & 2) - 1
            low, high = min(low, head), max(high, head)
    return found


@numba.njit
def plain_count(found, table, longest, unset, named, machines):
    """Counts as `plain_sample` does, exactly, on the blank 0. Drops a machine whose tape gets too long."""
    tape, state, head, low, high = 0, 0, longest, longest, longest
    for _ in range(min(STEPS, 6 * longest << longest)):  # by then it has repeated itself, or is out of steps
        entry = 2 * state + (tape >> head & 1)
        if table[entry] < 0:
            for value in range(2):
                number = (tape & ~(1 << head) | value << head) >> low | 2 << high - low
                found[number] += machines * 26 ** (unset - 1)
            for value in range(4 * min(named + 1, 6) * (unset > 1)):
                table[entry], is_new = value, value // 4 == named
                plain_count(
                    found, table, longest, unset - 1, named + is_new, machines * (6 - named) ** is_new
                )
            table[entry] = -1
            return
        tape, state = tape & ~(1 << head) | table[entry] % 2 << head, table[entry] // 4
        head += (table[entry] & 2) - 1
        low, high = min(low, head), max(high, head)
        if high - low >= longest:
            return


def check(machines=10**7, counted=2, sampled=10):
    table, machines, counted = algoprob.load_table("d6"), int(machines), int(counted)
    found = plain_sample(machines, sampled)
    runs = 2 * 26**12
    shares = np.array([table.about.total, *(table[f"{n:b}"[1:]].count for n in range(2, len(found)))]) / runs
    seen = np.array([found.sum(), *found[2:]])
    scores = (seen - machines * shares) / np.sqrt(machines * shares * (1 - shares))
    common = scores[1:][machines * shares[1:] > 25]
    print(
        f"sampler: {seen[0] / machines:.5f} halt, against {shares[0]:.5f}: {scores[0]:+.1f} standard errors"
    )
    print(
        f"  {len(common)} outputs that are due over 25 times: mean square error {np.mean(common**2):.2f} of 1"
    )

    found = np.zeros(2 << counted, np.int64)
    plain_count(found, np.full(12, -1), counted, 12, 1, 1)
    for number in range(2, len(found)):
        complement = number ^ (1 << number.bit_length() - 1) - 1
        assert found[number] + found[complement] == table[f"{number:b}"[1:]].count
    print(f"count: all {len(found) - 2} outputs of up to {counted} symbols are equal")

    both = [
        (row.bits, table[row.output].bits, len(row.output))
        for row in algoprob.load_table("d5")
        if row.output in table
    ]
    both = np.array(both)
    print(f"d5: rank correlation {spearmanr(both[:, :2])[0]:.4f} over {len(both):,} strings", end=", ")
    print(f"and {spearmanr(both[both[:, 2] == 12, :2])[0]:.4f} at length 12")


def shipped():
    for name in SHIPPED_NAMES:
        code = (
            "import time; from algoprob.tables import load_table; start = time.process_time();"
            f"load_table({name!r}); print(time.process_time() - start)"
        )
        seconds = float(subprocess.check_output([sys.executable, "-c", code]))
        size = len((files("algoprob.programs") / f"{name}.json.gz").read_bytes())
        print(f"{name:<6} {len(algoprob.load_table(name)):8,} rows  {size / 1e6:.2f} MB  {seconds:.3f} CPU s")
    peer = importlib.util.find_spec("pybdm")
    for size in (4, 5, 6, 9) if peer else ():
        with gzip.open(Path(peer.origin).parent / "ctmdata" / f"ctm-b{size}-d12.pkl.gz") as file:
            theirs = pickle.load(file)[10,]  # one string for each pattern
        table, costs = algoprob.load_table(f"d4x{size}"), lookup_of(f"d4x{size}").costs((1, 10))
        ours = costs[np.array([int(string, size) for string in theirs])]
        strings = [math.perm(size, len(Counter(string))) for string in theirs]
        moments = [np.cov(ours, list(theirs.values()), aweights=weights) for weights in (None, strings)]
        by_pattern, by_string = (own[0, 1] / math.sqrt(own[0, 0] * own[1, 1]) for own in moments)
        errors = (table.standard_errors / table.probabilities)[np.char.str_len(table.outputs) == 10]
        print(
            f"d4x{size} at length 10: has {costs.share:.2%}, median error {np.median(errors):.1%}, "
            f"correlation with pybdm {by_pattern:.3f} over patterns and {by_string:.3f} over strings"
        )


if __name__ == "__main__":
    mode, *arguments = sys.argv[1:] or ["shipped"]
    {"five": five, "grid": grid, "six": six, "check": check, "shipped": shipped}[mode](*arguments)
