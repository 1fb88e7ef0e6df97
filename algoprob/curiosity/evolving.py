"""Cooperative coevolution of synapses (CoSyNE; Gomez, Schmidhuber and Miikkulainen 2008).

Each synapse has a population of weights, and network i is made of weight i of each. A generation keeps the
best quarter of the networks, and replaces the others by their children. Then weights move between networks
within their own population, so that each is tried beside new partners.
"""

import numpy as np

from algoprob.core.arrays import Floats

# These were tuned in the two mazes, on seeds from 100 on.
PARENTS_ONE_IN = 4
MUTATED_SHARE, MUTATION_SCALE = 0.3, 0.6  # of a child's weights; and of the Cauchy noise that they get
MOST_MOVED_SHARE = 0.3  # of a child's weights: none in the first child, and this share in the last
LATEST_SHARE = 0.5  # of a parent's fitness, that its latest trial makes up; trials are noisy


class Synapses:
    """`networks[i]` has a row of weights for each source of a signal. Weights lie between -1 and 1."""

    def __init__(self, population: int, shape: tuple[int, int], random: np.random.Generator) -> None:
        self.networks: Floats = random.uniform(-1, 1, (population, *shape))
        self._random = random
        self._fitness = np.zeros(0)  # of the parents, which come first
        self._ages = np.zeros(population, np.int64)  # generations survived

    @property
    def best(self) -> Floats:
        """The parent that has survived the most trials, since the winner of one is often only lucky."""
        best: Floats = self.networks[self._ages.argmax()]
        return best

    def breed(self, scores: Floats) -> None:
        """Make the next generation, given what each network of this one earned."""
        fitness, tried = scores.copy(), len(self._fitness)
        fitness[:tried] += (1 - LATEST_SHARE) * (self._fitness - scores[:tried])
        ranking = np.argsort(-fitness, kind="stable")
        kept = ranking[: len(ranking) // PARENTS_ONE_IN]
        parents = self.networks[kept]
        children = self._mutated(self._shuffled(self._crossed(parents, len(ranking) - len(kept))))
        self.networks = np.concatenate([parents, children])
        self._fitness, self._ages = fitness[kept], np.pad(self._ages[kept] + 1, (0, len(children)))

    def _crossed(self, parents: Floats, count: int) -> Floats:
        """All the synapses of one source come from the same parent."""
        mothers, fathers = parents[self._random.integers(len(parents), size=(2, count))]
        children: Floats = np.where(self._random.random((*mothers.shape[:2], 1)) < 0.5, mothers, fathers)
        return children

    def _shuffled(self, children: Floats) -> Floats:
        others = self._random.permuted(self.networks, axis=0)[: len(children)]
        shares = np.linspace(0, MOST_MOVED_SHARE, len(children)).reshape(-1, 1, 1)
        return np.where(self._random.random(children.shape) < shares, others, children)

    def _mutated(self, children: Floats) -> Floats:
        chosen = self._random.random(children.shape) < MUTATED_SHARE
        children[chosen] += MUTATION_SCALE * self._random.standard_cauchy(chosen.sum())
        return children.clip(-1, 1)
