"""How often a model's whole continuation is right, and how well it knows when it is.

python benchmarks/accuracy.py classics [--model M]
python benchmarks/accuracy.py oeis-symbols|oeis-integers [--rows 0:300] [--given N] [--model M] [--log FILE]
python benchmarks/accuracy.py random FILE [--rows 0:300]    the 20th term of lines as in the OEIS's `stripped`
python benchmarks/accuracy.py famous                      sequences from their definitions, a line for each
python benchmarks/accuracy.py noise                       three classics with 3% of their symbols flipped
python benchmarks/accuracy.py calibration LOG ... --plot FILE

`--machine` and `--time` go to `predict`. `--flat` gives every operator of that machine the same length.
"""

import argparse
import gzip
import json
import random
import time
from pathlib import Path

import numpy as np
from common import classics, rows, shared
from famous import famous

import algoprob

EDGES = [0, 0.2, 0.4, 0.6, 0.8, 0.95, 1.0001]


def outcome(given, following, **options):
    start = time.perf_counter()
    prediction = algoprob.predict(given, len(following), **options)
    first = str(prediction.continuation[0]) if prediction.continuation else None
    return {
        "seconds": time.perf_counter() - start,
        "bits": prediction.bits,
        "right": list(map(str, prediction.continuation)) == list(map(str, following)),
        "confidence": prediction.probabilities.get(first, 0.0),
        "next_right": first == str(following[0]),
        "explanation": prediction.explanation and prediction.explanation.listing[0],
    }


def summary(label, outcomes):
    if not outcomes:
        return
    right, seconds = sum(one["right"] for one in outcomes), [one["seconds"] for one in outcomes]
    sure = [one["next_right"] for one in outcomes if one["confidence"] >= 0.95]
    print(
        f"{label}: {right} of {len(outcomes)} wholly right ({right / len(outcomes):.1%}), "
        f"the next term for {np.mean([one['next_right'] for one in outcomes]):.1%}, "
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
    parser.add_argument("--machine", default="default")
    parser.add_argument("--flat", action="store_true")
    parser.add_argument("--time", type=float)
    parser.add_argument("--given", type=int)
    parser.add_argument("--log", type=Path)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    if options.name == "calibration":
        calibration(options.logs, options.plot)
        return
    machine = algoprob.load_machine(options.machine)
    if options.flat:
        machine = algoprob.load_machine(
            machine, {"codes": dict.fromkeys(machine.codes, len(machine.codes).bit_length())}
        )
    asked, span = {"model": options.model, "machine": machine}, slice(*map(int, options.rows.split(":")))
    algoprob.predict("0110101000101000101000100000101000001", **asked)  # loads the kernels and the atlas
    asked["time"] = options.time
    if options.name == "noise":
        for name in ("thue-morse", "fibonacci-word", "kolakoski"):
            clean = classics()[name]
            summary(name, [outcome(noisy(clean, seed), clean[256:288], **asked) for seed in range(10)])
        return
    if options.name == "famous":
        for name, (terms, count) in famous().items():
            own = outcome(terms[:count], terms[count:], **asked)
            verdict = "right" if own["right"] else "wrong"
            print(f"{name}, from {count}: {verdict}, {own['seconds']:.1f} s; {own['explanation']}")
        return
    if options.name == "classics":
        cases = [(sequence[:256], sequence[256:320]) for sequence in classics().values()]
    elif options.name == "random":
        entries = [line.replace(",", " ").split()[:21] for line in options.logs[0].read_text().splitlines()][
            span
        ]
        cases = [(list(map(int, own[1:-1])), own[-1:]) for own in entries]
    else:
        cases = [(row["given"], row["next"]) for row in rows(options.name)[span]]
    if options.given:
        cases = [
            (given[: options.given], (given + following)[options.given :][:1]) for given, following in cases
        ]
    outcomes = [outcome(given, following, **asked) for given, following in cases]
    summary(options.name, outcomes)
    if options.name == "random":
        with gzip.open(shared("data/oeis-train.jsonl.gz")) as lines:
            trained = {json.loads(line)["id"] for line in lines}
        for label, wanted in (("in oeis-train", True), ("the others", False)):
            summary(
                label,
                [one for one, own in zip(outcomes, entries, strict=True) if (own[0] in trained) == wanted],
            )
    if options.log:
        options.log.write_text("".join(json.dumps(one) + "\n" for one in outcomes))


if __name__ == "__main__":
    main()
