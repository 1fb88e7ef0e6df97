"""The weights for short input, on the starts of training sequences that a machine has not learned from.

python benchmarks/weights.py MACHINE [--rounds 4] [--count 1200]

MACHINE comes from `algoprob learn --rounds 4` on oeis-train, so that most of the corpus is new to it.
The score is Brier's, of the next term: smaller is better.
"""

import argparse
from collections import Counter
from itertools import cycle, product

import numpy as np
from common import shared

import algoprob
from algoprob.formulas.learning.rounds import order_of, sequences_in_round
from algoprob.formulas.learning.wake import FEWEST_TERMS
from algoprob.models.numbers import small_set, universal
from algoprob.sequences.collection import read_collection

LENGTHS = 4, 5, 6, 6, 7, 8, 10, 14


def members(terms):
    """For each: whether it has the handicap, log2 of its share, and the shares and forecasts of its parts."""
    mixture, _ = algoprob.make_model("universal", "numbers").reviewed(np.array(terms, object), copy=False)
    for log_share, member in mixture.living():
        parts = list(member.living()) if isinstance(member, algoprob.Mixture) else [(0.0, member)]
        is_set = isinstance(member, small_set.SmallSet) and member.values != small_set.BITS
        yield (
            is_set,
            log_share,
            np.array([share for share, _ in parts]),
            [own.forecast().ranked() for _, own in parts],
        )


def forecast(found, tempering, handicap, doubt):
    chances, outer = Counter(), np.exp2([log_share - handicap * is_set for is_set, log_share, _, _ in found])
    for share, (_, _, log_shares, forecasts) in zip(outer / outer.sum(), found, strict=True):
        inner = np.exp2(tempering * log_shares)
        share *= 1 - doubt * (len(log_shares) > 1)  # what `statistics` gets of it hardly hits
        for own_share, own in zip(share * inner / inner.sum(), forecasts, strict=True):
            chances.update({term: own_share * chance for term, chance in own.items()})
    return chances


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("machine")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--count", type=int, default=1200)
    options = parser.parse_args()
    machine = algoprob.load_machine(options.machine)
    universal.TEMPERING, small_set.SET_HANDICAP, universal.DOUBT = 1, 0, 0
    universal.recurrence_machine = lambda _: machine
    corpus = [own for own in read_collection(shared("data/oeis-train.jsonl.gz")) if len(own) >= FEWEST_TERMS]
    unseen = order_of(len(corpus), seed=0)[sequences_in_round(options.rounds) :][: options.count]
    starts = [(corpus[place], length) for place, length in zip(unseen, cycle(LENGTHS))]
    cases = [
        (list(members(terms[:length])), terms[length], length)
        for terms, length in starts
        if len(terms) > length
    ]
    for tempering, handicap, doubt in product((1, 0.5, 0.25, 0.15), (0, 8), (0, 1, 2)):
        forecasts = [(forecast(found, tempering, handicap, doubt / n**2), term) for found, term, n in cases]
        score = np.mean([1 - 2 * own[term] + sum(p * p for p in own.values()) for own, term in forecasts])
        sure = [own[term] >= 0.95 for own, term in forecasts if max(own.values()) >= 0.95]
        print(f"{tempering=}, {handicap=}, {doubt=}: {score:.4f}; {sum(sure)} of {len(sure)} sure")


if __name__ == "__main__":
    main()
