"""Block decomposition from Python, against pybdm on the same input in the same run.

python benchmarks/bdm.py [LENGTH [SIDE]]

It needs `pip install --no-deps --target FOLDER pybdm "setuptools<81"`, with FOLDER on PYTHONPATH.
"""

import sys
import time
import warnings
from functools import partial

import numpy as np

import algoprob
from algoprob.sequences.graphs import read_graph


def best(call, repeat=3):
    """The least wall and CPU seconds, after a first call that loads the tables."""
    call()
    times = []
    for _ in range(repeat):
        start = np.array([time.perf_counter(), time.process_time()])
        call()
        times.append([time.perf_counter(), time.process_time()] - start)
    return np.min(times, axis=0)


def shown(times):
    return f"{times[0] * 1e3:,.1f} ms ({times[1] * 1e3:,.1f} CPU)"


def race(name, peer, array, forms):
    theirs, their_bits = best(partial(peer.bdm, array)), peer.bdm(array)
    print(f"{name}: pybdm {shown(theirs)}, {their_bits:,.2f} bits")
    for form, data in forms.items():
        ours, bits = best(partial(algoprob.complexity, data, method="bdm")), algoprob.bdm(data).bits
        wall, cpu = theirs / ours
        print(
            f"  from {form:<5} {shown(ours)}, {bits:,.2f} bits ({bits / their_bits - 1:+.3%}), "
            f"{wall:.0f} times as fast ({cpu:.0f} by CPU)"
        )


def strings(pybdm, random, length):
    peer = pybdm.BDM(ndim=1, partition=pybdm.PartitionRecursive, min_length=1)
    bits, short = random.integers(2, size=length), random.integers(2, size=(1000, 36))
    race(
        f"{length:,} fair bits",
        peer,
        bits,
        {"array": bits, "text": "".join(map(str, bits)), "list": bits.tolist()},
    )
    print(f"  with flips {shown(best(partial(algoprob.bdm, bits, flips=True)))}")
    for name, verb in {"pybdm": peer.bdm, "algoprob": algoprob.bdm}.items():
        print(f"1,000 calls on 36 bits: {name} {shown(best(lambda verb=verb: list(map(verb, short))))}")


def pictures(pybdm, random, side):
    rows, columns = np.indices((side, side))
    kinds = {
        "fair bits": random.integers(2, size=(side, side)),
        "5% ones": (random.random((side, side)) < 0.05).astype(int),
        "Sierpinski's triangle": (rows & columns == 0).astype(int),
    }
    for name, picture in kinds.items():
        race(f"{side:,} × {side:,}, {name}", pybdm.BDM(ndim=2), picture, {"array": picture})
    for own in (side // 2, side, 2 * side):
        flips = partial(algoprob.bdm, random.integers(2, size=(own, own)), flips=True)
        print(f"flips of {own:,} × {own:,}: {shown(best(flips, 1))}")


def graphs(random, nodes):
    for own in (nodes // 4, nodes):
        graph = read_graph(random.integers(own, size=(3 * own, 2)))
        value, flips = (best(partial(algoprob.bdm, graph, flips=asked), 1) for asked in (False, True))
        size = f"{len(graph.nodes):,} nodes, {len(graph.edges):,} edges"
        print(f"{size}: {shown(value)}, with flips {shown(flips)}")


def main(length=1_000_000, side=1000):
    warnings.simplefilter("ignore")
    try:
        import pybdm
    except ImportError as error:
        sys.exit(f"skipped: pybdm, which needs setuptools<81, does not import: {error}")
    random = np.random.default_rng(0)
    strings(pybdm, random, length)
    pictures(pybdm, random, side)
    graphs(random, 100 * side)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
