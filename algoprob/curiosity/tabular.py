"""Tabular reinforcement learning, by value iteration on the transitions counted so far:

    Q(o, a) = external(o, a) + curiosity(c) + hope(c) + γ Σ P(o' | o, a) max Q(o', ·),

where c is the channel of (o, a). Curiosity fades as the world is learned, so its estimate forgets.
Hope is the best curiosity that any channel has paid, over twice the visits to c. So it comes only from
the rewards: with none, the controller walks at random until it finds an external one.
"""

import numpy as np

from algoprob.core.choosing import Seed
from algoprob.core.errors import require_range
from algoprob.curiosity.controllers import Controller
from algoprob.curiosity.worlds import World

SWEEPS = 2  # of value iteration before each action; the values carry over, so few are needed
MOST_MODEL_CELLS = 1 << 24  # P(o' | o, a) is one dense array, of 128 MB at this size
REMEMBERED_SHARE = 1 / 8  # a channel's estimate averages about this share of its rewards, the latest


class ValueIteration(Controller):
    def __init__(
        self,
        world: World,
        seed: Seed = None,
        discount: float = 0.9,
        chance: float = 0.02,
        boredom: float = 0.001,
    ) -> None:
        """`chance` is the share of actions that are random; curiosity below `boredom` × the best is void."""
        super().__init__(world, seed)
        shape = world.observations, world.actions
        require_range("observations² × actions", shape[0] ** 2 * shape[1], 1, MOST_MODEL_CELLS)
        require_range("discount", discount, 0, 0.9999)
        require_range("chance", chance, 0, 1)
        require_range("boredom", boredom, 0, 1)
        self._discount, self._chance, self._boredom = discount, chance, boredom
        self._channels = world.channels()
        self._tries, self._external, self._values = np.zeros((3, *shape))
        self._moves = np.repeat(np.eye(shape[0])[:, np.newaxis], shape[1], axis=1)  # untried: nothing changes
        self._visits, self._paid, self._curiosity = np.zeros((3, self._channels.max() + 1))
        self._best, self._observation = 0.0, 0
        self._history: list[int] = []  # the channel of each step

    def act(self, observation: int) -> int:
        self._observation = observation
        hope = self._best / 2 / (1 + self._visits)
        interest = np.maximum(self._curiosity - self._boredom * self._best, 0)
        rewards = self._external + (interest + hope)[self._channels]
        for _ in range(SWEEPS):
            self._values = rewards + self._discount * (self._moves @ self._values.max(axis=1))
        values = self._values[observation]
        wandering = self.random.random() < self._chance
        choices = np.arange(self.actions) if wandering else np.flatnonzero(values == values.max())
        return int(choices[self.random.integers(len(choices))])

    def learn(self, action: int, reward: float, next_observation: int) -> None:
        pair = self._observation, action
        self._tries[pair] += 1
        # Each is a running mean, in which the latest try has this share.
        share = 1 / self._tries[pair]
        self._external[pair] += share * (reward - self._external[pair])
        self._moves[pair] *= 1 - share
        self._moves[*pair, next_observation] += share
        self._history.append(self._channels[pair])
        self._visits[self._channels[pair]] += 1

    def credit(self, step: int, reward: float) -> None:
        channel = self._history[step]
        self._paid[channel] += 1
        memory = 1 + (self._paid[channel] - 1) * REMEMBERED_SHARE
        self._curiosity[channel] += (reward - self._curiosity[channel]) / memory
        self._best = max(self._best, self._curiosity[channel])
