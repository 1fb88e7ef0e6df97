"""Forecasts of measurements: `series` against statsforecast's AutoETS and AutoTheta.

python benchmarks/series.py m3 [--rows 2000:2400] [--peers PYTHON]    `series` was tuned on rows 0:2000
python benchmarks/series.py shapes [--each 3] [--peers PYTHON]        simulated series of other kinds

PYTHON is an interpreter that has statsforecast. MASE is the mean absolute error, over the mean absolute
change from one period to the next in the given part. Each method gets one series at a time, on one thread.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import time
import warnings
from functools import partial

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
from common import shared


def ours(given, ahead, period, told=True, model="series"):
    import algoprob

    result = algoprob.predict(given, ahead, model, period=period if told else None)
    return np.array([result.continuation, *zip(*result.intervals, strict=True)], float)


def peer(name, given, ahead, period):
    from statsforecast import models

    warnings.simplefilter("ignore")
    result = getattr(models, name)(season_length=period).forecast(np.array(given, float), ahead, level=[90])
    return np.array([result["mean"], result["lo-90"], result["hi-90"]])


def autoregression(rng, count, *weights):
    values = list(rng.normal(size=len(weights)))
    for error in rng.normal(size=count + 100):
        values.append(np.dot(weights, values[: -len(weights) - 1 : -1]) + error)
    return np.array(values[-count:])


def shapes(rng):
    """Each kind's values, with its period and how many of them are held back."""

    def noise(count):
        return rng.normal(size=count)

    def season(period, count):
        return np.resize(np.convolve(np.tile(noise(period), 2), [0.5, 1, 0.5])[2 : period + 2], count)

    def wave(period, count):
        return np.sin(2 * np.pi * (np.arange(count) / period + rng.random()))

    weekend = np.arange(1008) // 24 % 7 > 4
    load = (3 + wave(24, 1008) + 0.2 * season(24, 1008)) * (1 - 0.3 * weekend)
    return {
        "hourly": (100 * load + 4 * autoregression(rng, 1008, 0.8), 24, 48),
        "daily": (np.exp(5 + 0.1 * season(7, 1100) + 0.3 * wave(365.25, 1100) + 0.05 * noise(1100)), 7, 28),
        "weekly": (
            50 + 8 * wave(52.18, 240) + season(52, 240) + (0.3 * noise(240)).cumsum() + noise(240),
            52,
            13,
        ),
        "temperature": (5 + 10 * wave(365.25, 2000) + 2 * autoregression(rng, 2000, 0.7), 365, 180),
        "growth": (np.exp(4 + (0.012 + 0.01 * noise(144)).cumsum() + 0.15 * season(12, 144)), 12, 24),
        "intermittent": ((rng.random(80) < 0.25) * (1 + rng.poisson(6, 80)), 1, 12),
        "counts": (rng.poisson(3 * np.exp(0.4 * season(7, 200))), 7, 14),
        "negative": (-5 + noise(100).cumsum() + 2 * season(4, 100), 4, 8),
        "cycle": (autoregression(rng, 300, 1.6, -0.9), 1, 12),
        "sine": (10 * wave(rng.uniform(8, 30), 200) + 0.3 * noise(200), 1, 30),
        "outliers": (100 + season(12, 120) * 5 + noise(120) + 60 * (rng.random(120) < 0.03), 12, 12),
        "shift": (50 + noise(100) + 20 * (np.arange(100) > rng.integers(40, 85)), 1, 10),
        "prices": (100 * np.exp(0.01 * rng.standard_t(4, 1000).cumsum()), 1, 14),
        "short": (20 + (1 + noise(11)).cumsum(), 1, 3),
    }


def cases(options):
    """By kind: the given values, the next ones, and the period."""
    if options.name == "m3":
        lines = gzip.decompress(shared("data/m3.jsonl.gz").read_bytes()).splitlines()
        rows = map(json.loads, lines[slice(*map(int, options.rows.split(":")))])
        return {"m3": [(row["given"], row["next"], row["period"]) for row in rows]}
    kinds = {}
    for seed in range(options.seed, options.seed + options.each):
        for name, (values, period, ahead) in shapes(np.random.default_rng(seed)).items():
            rounded = values.round(2).tolist()
            kinds.setdefault(name, []).append((rounded[:-ahead], rounded[-ahead:], period))
    return kinds


def race(label, method, kinds):
    method([1.5, 2.5, 2.1, 3.7, 3.2, 4.4, 4.1, 5.9, 5.2, 6.6], 2, 1)  # loads the code
    for kind, own in kinds.items():
        wall, cpu, errors, held = time.perf_counter(), time.process_time(), [], []
        for given, following, period in own:
            middle, low, high = method(given, len(following), period)
            change = np.abs(np.subtract(given[period:], given[:-period])).mean()
            errors.append(np.abs(middle - following).mean() / change)
            held.append(np.mean((low <= following) & (following <= high)))
        cpu, wall = (
            1000 * spent / len(own) for spent in (time.process_time() - cpu, time.perf_counter() - wall)
        )
        print(
            f"{kind:<13} {label:<20} MASE {np.mean(errors):6.3f}   90% intervals held {np.mean(held):6.1%}   "
            f"{cpu:7.1f} ms CPU, {wall:7.1f} ms wall a series, of {len(own):,}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("name", choices=["m3", "shapes"])
    parser.add_argument("--rows", default="2000:2400")
    parser.add_argument("--each", type=int, default=3)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--model", default="series")
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--as-peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    kinds = cases(options)
    if options.as_peer:
        for name in ("AutoETS", "AutoTheta"):
            race(name, partial(peer, name), kinds)
        return
    race(options.model, partial(ours, model=options.model), kinds)
    race(f"{options.model}, no period", partial(ours, model=options.model, told=False), kinds)
    if options.peers:
        subprocess.run([options.peers, *sys.argv, "--as-peer"], check=True)


if __name__ == "__main__":
    main()
