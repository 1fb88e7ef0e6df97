"""The evaluation of docs/baselines.md at full size.

python benchmarks/evaluation.py [PLOT]
"""

import sys
import time
from pathlib import Path

import algoprob
from algoprob.core import plotting


def scored(samples, models):
    wall, cpu = time.perf_counter(), time.process_time()
    result = algoprob.compare(samples, models)
    print(
        result,
        f"{time.perf_counter() - wall:.1f} s, and {time.process_time() - cpu:.1f} s of CPU\n",
        sep="\n",
    )
    return result


def main(plot=None):
    result = scored(
        algoprob.sample(6000, 256, seed=1, source="voms:depth=24"), "ctw:depth=24,ctw:depth=2,ppm,kt"
    )
    if plot:
        plotting.save(result.plot_panels(), plot)
    scored(algoprob.sample(6000, 256, 1, "brainphoque", alphabet_size=17, max_steps=1000), "ctw,ppm,kt")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
