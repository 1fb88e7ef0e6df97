"""A study from one CSV to one CSV, as a whole process: python benchmarks/study.py [--participants N] [VERB …]

Each participant makes 120 choices between two options, and switches with a chance of their own.
"""

import argparse
import random
import resource
import tempfile
from pathlib import Path

from common import ALGOPROB, timed

TRIALS = 120


def write_study(path: Path, participants: int) -> None:
    rng, lines = random.Random(0), ["id,trial,choice"]
    for participant in range(participants):
        choice, switching = rng.randrange(2), rng.uniform(0.4, 0.8)
        for trial in range(1, TRIALS + 1):
            choice ^= rng.random() < switching
            lines.append(f"{participant:03},{trial},{('left', 'right')[choice]}")
    path.write_text("\n".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verbs", nargs="*", default=["predict"])
    parser.add_argument("--participants", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trials, scores = Path(folder, "trials.csv"), Path(folder, "scores.csv")
        arguments = "--file", trials, "--group-by", "id", "--column", "choice", "--out", scores, "--overwrite"
        for verb in options.verbs:
            for participants in (1, options.participants):  # the first run compiles
                write_study(trials, participants)
                before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                seconds = timed(ALGOPROB, verb, *arguments).seconds
            used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            print(f"{verb}, {participants} × {TRIALS}: {seconds:.1f} s, {used:.1f} CPU s")


if __name__ == "__main__":
    main()
