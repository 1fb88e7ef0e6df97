"""The controller `evolved`: small recurrent networks take turns, and those that earn most are bred.

A network has a unit for each action, and some hidden units. With the observation o, unit u gets

    x(u) = W[o, u] + Σ_v W[v, u] y(v),

where y is the activity of the step before. Each action unit's x gets uniform noise, and the one with the
largest acts. It has y = 1/2, and the others 0. A hidden unit has y = x / (2 + 2|x|). Without memory, there is
only W[o, u]. The noise gives evolution a slope to climb: a network that nearly does right sometimes does.
"""

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.choosing import Seed
from algoprob.core.compiling import kernel
from algoprob.core.errors import InputError, require_range, require_type, require_whole
from algoprob.curiosity.controllers import Controller
from algoprob.curiosity.evolving import PARENTS_ONE_IN, Synapses
from algoprob.curiosity.worlds import World
from algoprob.search.random_words import CERTAIN, word

MOST_WEIGHTS = 1 << 23  # in a generation; breeding holds about ten arrays of 8 bytes for each
FULL_ACTIVITY = 0.5  # so that memory does not drown the observation in a random network
EXAM_NOISE_SHARE = 1 / 3  # less noise spoils fewer good moves, but with none a network could loop for ever


def network_shape(world: World, hidden: int, memory: bool) -> tuple[int, int]:
    """A row for each observation and then for each unit; a column for each unit, the actions first."""
    units = world.actions + hidden
    return (world.observations + units, units) if memory else (world.observations, world.actions)


class Network(Controller):
    """One network, which learns nothing."""

    def __init__(self, world: World, seed: Seed, weights: Floats, noise: float) -> None:
        super().__init__(world, seed)
        self.weights, self._world, self._noise = weights, world, float(noise)
        self._key = int(self.random.integers(CERTAIN))  # of the noise; each step takes the next
        self._activity, self._inputs = np.zeros(len(weights) - world.observations), np.zeros(weights.shape[1])

    def act(self, observation: int) -> int:
        require_range("the observation", observation, 0, self._world.observations - 1)
        self._key += 1
        return _respond(
            self.weights, observation, self.actions, self._noise, self._key, self._activity, self._inputs
        )

    def begin_episode(self) -> None:
        self._activity[:] = 0


@kernel
def _respond(
    weights: Floats, observation: int, actions: int, noise: float, key: int, activity: Floats, inputs: Floats
) -> int:
    first_unit, action = len(weights) - len(activity), 0
    for unit in range(len(inputs)):
        inputs[unit] = weights[observation, unit] + (
            noise * word(key, unit) / CERTAIN if unit < actions else 0
        )
        for source in range(len(activity)):
            inputs[unit] += weights[first_unit + source, unit] * activity[source]
        if unit < actions and inputs[unit] > inputs[action]:
            action = unit
    for unit in range(len(activity)):
        level = 1.0 * (unit == action) if unit < actions else inputs[unit] / (1 + abs(inputs[unit]))
        activity[unit] = FULL_ACTIVITY * level
    return action


class Evolved(Network):
    """Each of `population` networks acts for `trial` steps, and its fitness is what those steps earn.

    Curiosity comes late and in lumps, often after the network that earned it is gone. So a step is worth its
    external reward, plus the mean curiosity that all steps in its channel have been paid.
    """

    usual_steps, patient = 1_000_000, True
    trial: int

    def __init__(
        self,
        world: World,
        seed: Seed = None,
        hidden: int = 2,
        memory: bool = True,
        population: int = 40,
        trial: int = 64,
        noise: float = 1.5,
    ) -> None:
        require_whole("hidden", hidden, 0, 1000)
        require_type("memory", memory, bool, "true or false")
        require_whole("population", population, PARENTS_ONE_IN, MOST_WEIGHTS)
        require_whole("trial", trial, 1, 10**6)
        require_range("noise", noise, 0, 1000)
        shape = network_shape(world, hidden, memory)
        require_range("population × weights", population * shape[0] * shape[1], 1, MOST_WEIGHTS)
        super().__init__(world, seed, np.zeros(shape), noise)
        self._synapses = Synapses(population, shape, self.random)
        self.trial, self._generation_steps = trial, population * trial
        self._channels = world.channels()
        self._visits, self._paid = np.zeros((2, self._channels.max() + 1))
        self._history: list[int] = []  # the channel of each step
        self._rewards: list[float] = []  # the external ones of this generation

    def begin_life(self, steps: int) -> None:
        if steps <= self._generation_steps:
            raise InputError(
                f"nothing evolves in {steps:,} steps, since the first generation takes "
                f"{self._generation_steps:,}: give more steps, or set a smaller population or trial"
            )

    def act(self, observation: int) -> int:
        if len(self._rewards) == self._generation_steps:
            self._breed()  # only now, since curiosity comes after `learn`
        number, step = divmod(len(self._rewards), self.trial)
        if step == 0:
            self.weights = self._synapses.networks[number]
            self.begin_episode()
        action = super().act(observation)
        self._history.append(self._channels.item(observation, action))
        return action

    def learn(self, action: int, reward: float, next_observation: int) -> None:
        self._rewards.append(reward)

    def credit(self, step: int, reward: float) -> None:
        self._paid[self._history[step]] += reward

    def best(self) -> Controller | None:
        if len(self._history) <= self._generation_steps:  # the run ended early, and none has been picked
            return None
        return Network(self._world, self.random, self._synapses.best, self._noise * EXAM_NOISE_SHARE)

    def _breed(self) -> None:
        channels = np.array(self._history[-len(self._rewards) :])
        np.add.at(self._visits, channels, 1)
        worth = self._rewards + self._paid[channels] / self._visits[channels]
        self._synapses.breed(worth.reshape(-1, self.trial).sum(axis=1))
        self._rewards = []
