"""How often `predict` fills a gap rightly, by the probability that it gives to its filling.

python benchmarks/gaps.py [--start 0] [--count 60]

One term, not the last, is taken out of the first 5 to 16 of each row of oeis-integers.
"""

import argparse
import json
import random
from itertools import cycle, pairwise

from common import shared

import algoprob

LENGTHS = 5, 6, 8, 8, 12, 16
EDGES = 0, 0.2, 0.5, 0.8, 0.95, 1


def filling(row, length):
    """Its probability, and whether it is right."""
    terms, place = row["given"][:length], random.Random(row["id"]).randrange(length - 1)
    (gap,) = algoprob.predict([*terms[:place], "?", *terms[place + 1 :]], ahead=1).filled
    return gap.probability, gap.value == terms[place]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--start", type=int, default=0)
    parser.add_argument("--count", type=int, default=60)
    options = parser.parse_args()
    lines = shared("data/oeis-integers.jsonl").read_text().splitlines()[options.start :][: options.count]
    fillings = list(map(filling, map(json.loads, lines), cycle(LENGTHS)))
    for low, high in [(0, 1), *pairwise(EDGES)]:
        rights = [is_right for probability, is_right in fillings if low < probability <= high]
        print(f"given {low} to {high}: {sum(rights)} of {len(rights)} right")


if __name__ == "__main__":
    main()
