"""How often a model's whole continuation is right, and how well it knows when it is.

python benchmarks/accuracy.py classics [--model M]
python benchmarks/accuracy.py oeis-symbols|oeis-integers [--rows 0:300] [--model M] [--log FILE]
python benchmarks/accuracy.py noise                 three classics with 3% of their symbols flipped
python benchmarks/accuracy.py calibration LOG ... --plot FILE
"""

import argparse
import json
import random
import time
from pathlib import Path

import numpy as np
from common import classics, rows

import algoprob

EDGES = [0, 0.2, 0.4, 0.6, 0.8, 0.95, 1.0001]


def outcome(given, following, model):
    start = time.perf_counter()
    prediction = algoprob.predict(given, len(following), model)
    first = str(prediction.continuation[0]) if prediction.continuation else None
    return {
        "seconds": time.perf_counter() - start,
        "bits": prediction.bits,
        "right": list(map(str, prediction.continuation)) == list(map(str, following)),
        "confidence": prediction.probabilities.get(first, 0.0),
        "next_right": first == str(following[0]),
    }


def summary(label, outcomes):
    right, seconds = sum(one["right"] for one in outcomes), [one["seconds"] for one in outcomes]
    sure = [one["next_right"] for one in outcomes if one["confidence"] >= 0.95]
    print(
        f"{label}: {right} of {len(outcomes)} wholly right ({right / len(outcomes):.1%}), "
        f"{sum(one['bits'] for one in outcomes):,.1f} bits in all; "
        f"of {len(sure)} next terms given 0.95 or more, {sum(sure)} right; "
        f"{np.mean(seconds):.2f} s a sequence, {max(seconds):.2f} s at most"
    )


def noisy(sequence, seed):
    places = set(random.Random(seed).sample(range(256), round(0.03 * 256)))
    return "".join(str(int(symbol) ^ (place in places)) for place, symbol in enumerate(sequence[:256]))


def calibration(logs, path):
    from algoprob.core.plotting import figure

    with figure(path, 5.5, 5) as drawing:
        axes = drawing.subplots()
        axes.plot([0, 1], [0, 1], "k--", linewidth=1, label="perfect calibration")
        for log in logs:
            outcomes = [json.loads(line) for line in log.read_text().splitlines()]
            said, right = np.array([(one["confidence"], one["next_right"]) for one in outcomes]).T
            groups = [
                group for bin_ in range(len(EDGES)) if (group := np.digitize(said, EDGES) == bin_).any()
            ]
            shares = np.array([right[group].mean() for group in groups])
            errors = np.sqrt(shares * (1 - shares) / [group.sum() for group in groups])
            label = f"{log.stem}, {len(said)} sequences"
            axes.errorbar(
                [said[group].mean() for group in groups], shares, errors, marker="o", capsize=3, label=label
            )
        axes.set(
            xlabel="probability given to the likeliest next term", ylabel="share right, with standard error"
        )
        axes.legend()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("name")
    parser.add_argument("logs", nargs="*", type=Path)
    parser.add_argument("--rows", default="0:300")
    parser.add_argument("--model", default="universal")
    parser.add_argument("--log", type=Path)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    if options.name == "calibration":
        calibration(options.logs, options.plot)
        return
    algoprob.predict("0110" * 16, model=options.model)  # loads the kernels
    if options.name == "noise":
        for name in ("thue-morse", "fibonacci-word", "kolakoski"):
            clean = classics()[name]
            summary(name, [outcome(noisy(clean, seed), clean[256:288], options.model) for seed in range(10)])
        return
    if options.name == "classics":
        cases = [(sequence[:256], sequence[256:320]) for sequence in classics().values()]
    else:
        span = slice(*map(int, options.rows.split(":")))
        cases = [(row["given"], row["next"]) for row in rows(options.name)[span]]
    outcomes = [outcome(given, following, options.model) for given, following in cases]
    summary(options.name, outcomes)
    if options.log:
        options.log.write_text("".join(json.dumps(one) + "\n" for one in outcomes))


if __name__ == "__main__":
    main()
