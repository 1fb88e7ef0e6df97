"""Fit the weights of the cues, on the sequences that a run of `learn` left unsolved.

python benchmarks/hunches.py CORPUS learned.toml.progress.gz algoprob/models/numbers/hunches.toml

Each sequence is cut once, at a random length. A tenth are held out, and only measured on.
"""

import gzip
import json
import multiprocessing
import random
import sys
from pathlib import Path

import numpy as np
import tomli_w
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from algoprob.formulas.learning.wake import FEWEST_TERMS
from algoprob.models.numbers.hunches import LENGTHS, candidates
from algoprob.models.numbers.statistics import NumberStatistics
from algoprob.sequences.collection import read_collection

PENALTY = 1  # on the square of each weight
CREDIT = "# Fitted by benchmarks/hunches.py on sequences of the OEIS (oeis.org, CC BY-SA 4.0). In bits.\n"


def case(terms):
    """For each candidate: its log chance, its cues, and whether it came."""
    statistics = NumberStatistics()
    statistics.observe(terms[:-1])
    found = candidates(statistics, terms[:-1])
    return [(log, cues, number == terms[-1]) for number, (log, cues) in found.items()]


def unsolved(corpus, progress):
    solved = json.loads(gzip.decompress(progress.read_bytes()))["progress"]["kept"]
    taken = [terms for terms in read_collection(corpus) if len(terms) >= FEWEST_TERMS]  # as `learn` does
    return [list(map(int, terms)) for place, terms in enumerate(taken) if str(place) not in solved]


class Cases:
    def __init__(self, cases, names):
        logs, cues, came = zip(*(row for rows in cases for row in rows), strict=True)
        self.logs, self.came = np.array(logs), np.array(came)
        self.owners = np.repeat(np.arange(len(cases)), list(map(len, cases)))
        columns = [names[cue] for own in cues for cue in own]
        ends = np.cumsum([0, *map(len, cues)])
        self.cues = csr_matrix((np.ones(len(columns)), columns, ends), (len(logs), len(names)))

    def chances(self, weights):
        """The odds of each candidate and the total of each case, as in `Hunches`."""
        odds = np.exp2(self.logs + self.cues @ weights)
        totals = 1 + np.bincount(self.owners, odds)
        return odds, totals

    def loss(self, weights):
        odds, totals = self.chances(weights)
        own = odds + np.exp2(self.logs)
        bits = np.log2(totals).sum() - np.log2(own[self.came]).sum() + PENALTY * weights @ weights
        return bits, self.cues.T @ (
            odds / totals[self.owners] - self.came * odds / own
        ) + 2 * PENALTY * weights

    def report(self, label, weights):
        odds, totals = self.chances(weights)
        chances = (odds + np.exp2(self.logs)) / totals[self.owners]
        order = np.lexsort((-chances, self.owners))
        best = order[np.searchsorted(self.owners, np.arange(len(totals)))]
        right, said = self.came[best].mean(), chances[best].mean()
        print(f"{label}: the likeliest is right for {right:.1%}, and is given {said:.1%}")


def main(corpus, progress, out):
    coin = random.Random(0)
    # Most people bring a short list.
    cut = [
        terms[: round(coin.triangular(LENGTHS.start, min(len(terms) - 1, LENGTHS[-1]), LENGTHS.start)) + 1]
        for terms in unsolved(corpus, progress)
    ]
    coin.shuffle(cut)
    with multiprocessing.Pool() as pool:
        cases = pool.map(case, cut, 200)
    names = sorted({cue for rows in cases for _, cues, _ in rows for cue in cues})
    places, held = {name: place for place, name in enumerate(names)}, len(cases) // 10
    tested, trained = Cases(cases[:held], places), Cases(cases[held:], places)
    weights = minimize(
        trained.loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"maxiter": 100}
    ).x
    tested.report(f"{held:,} held out, with no weights", np.zeros(len(names)))
    tested.report("with the weights", weights)
    fitted = {name: own for name, own in zip(names, weights.round(1).tolist(), strict=True) if own}
    out.write_text(CREDIT + tomli_w.dumps({"weights": fitted}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
