"""Sampled programs: `solomonoff` on a machine's own samples, and the error bars of the estimate of M.

python benchmarks/swarm.py [SEQUENCES [TRIALS [SEED]]]
"""

import logging
import math
import random
import sys
import time

import numpy as np
from common import ROOT

import algoprob

sys.path.append(str(ROOT / "tests"))
from closed_forms import COUNTER, CYCLES, counter_bits, cycles_bits

BRAINPHOQUE = {"machine": "brainphoque", "max_steps": 1000}


def timed(function, *arguments, **options):
    wall, cpu = time.perf_counter(), time.process_time()
    result = function(*arguments, **options)
    return result, f"{time.perf_counter() - wall:5.2f} s, {time.process_time() - cpu:5.2f} CPU s"


def own_samples(count, seed):
    batch = algoprob.sample(count, length=256, seed=seed, alphabet_size=17, **BRAINPHOQUE).whole()
    print(f"{count:,} samples of brainphoque, whose programs have {batch.bits.mean():.1f} bits")
    for model in ("ppm", "solomonoff"):
        algoprob.distributions(["01"], model=model, **BRAINPHOQUE)  # fills the cache
        table, seconds = timed(algoprob.distributions, batch, model=model, **BRAINPHOQUE)
        bits = -np.log2(np.take_along_axis(table, batch.outputs[..., None], 2)[batch.mask]).sum()
        print(f"{model:<12} {bits / count:6.2f} bits a sequence  {seconds}", flush=True)


def coverage(name, machine, truth, trials, seed):
    rng, misses, inside = random.Random(seed), [], 0
    for _ in range(trials):
        x = ("".join(rng.choices("01", k=rng.randint(3, 12))) * 8)[: rng.randint(8, 24)]
        result = algoprob.complexity(x, machine, alphabet="01", max_length=7, seed=rng.randrange(1 << 30))
        low, high = result.prior_bits
        inside += low <= result.prior_estimate_bits <= (high or math.inf)
        misses.append(abs(result.prior_estimate_bits - truth(x)) / result.prior_estimate_error)
    shares = ", ".join(f"{np.mean(np.array(misses) <= errors):.1%}" for errors in (1, 2, 3))
    print(f"{name:<12} {inside} of {trials} within the bounds; within 1, 2, 3 errors: {shares}", flush=True)


def extra_time():
    algoprob.complexity("01", max_length=8)
    for x in ("0110100110010110", "".join(random.Random(0).choices("01", k=64))):
        without, usual = (timed(algoprob.complexity, x, samples=samples)[1] for samples in (0, None))
        print(f"complexity of {len(x)} symbols: {without} without the estimate, {usual} with it")


def main(sequences=1000, trials=500, seed=2024):
    logging.basicConfig(format="%(message)s")
    own_samples(int(sequences), int(seed))
    coverage("print, jump", CYCLES, cycles_bits, int(trials), int(seed))
    coverage("+ and .", COUNTER, counter_bits, int(trials), int(seed))
    extra_time()


if __name__ == "__main__":
    main(*sys.argv[1:])
