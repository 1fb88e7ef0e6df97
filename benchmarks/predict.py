"""`algoprob predict` as a whole process: start-up, the first run, and long input."""

import random
import tempfile
from pathlib import Path

from common import ALGOPROB, timed

MILLION = 1_000_000


def report(label, result):
    print(f"{label:<32} {result.seconds:6.2f} s {result.megabytes:6.0f} MB", flush=True)


def main():
    sequences = {
        "constant": "0" * MILLION,
        "periodic": ("0010111" * MILLION)[:MILLION],
        "Thue-Morse": "".join(str(n.bit_count() % 2) for n in range(MILLION)),
        "random": "".join(random.Random(1).choices("01", k=MILLION)),
    }
    report("--help", timed(ALGOPROB, "--help"))
    with tempfile.TemporaryDirectory() as folder:
        report("first run", timed(ALGOPROB, "predict", sequences["Thue-Morse"][:256], ALGOPROB_CACHE=folder))
        timed(ALGOPROB, "compile", ALGOPROB_CACHE=folder)
        for name, sequence in sequences.items():
            path = Path(folder, "sequence.txt")
            path.write_text(sequence)
            report(f"{name}, 256", timed(ALGOPROB, "predict", sequence[:256], ALGOPROB_CACHE=folder))
            report(f"{name}, a million", timed(ALGOPROB, "predict", "--file", path, ALGOPROB_CACHE=folder))
        path.write_text("".join(random.Random(1).choices("ACGT", k=10 * MILLION)))
        report("random bases, ten million", timed(ALGOPROB, "predict", "--file", path, ALGOPROB_CACHE=folder))


if __name__ == "__main__":
    main()
