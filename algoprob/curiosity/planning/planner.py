"""The controller `planner`: it learns the world with factored CTW, and searches that model with ρUCT.

A percept is an observation, then the level of the reward, external and curious together. A late reward
changes a percept that the model has already learnt, so the model is then fitted to the history anew.
"""

import numpy as np

from algoprob.core.arrays import grown
from algoprob.core.choosing import Seed
from algoprob.core.errors import require_range, require_whole
from algoprob.curiosity.controllers import Controller
from algoprob.curiosity.planning.factored import MOST_CONTEXT_BITS, MOST_PERCEPT_BITS, FactoredCTW
from algoprob.curiosity.planning.levels import MOST_LEVELS, Levels, bits_for
from algoprob.curiosity.planning.uct import EXPLORATION, action_values
from algoprob.curiosity.worlds import World
from algoprob.search.random_words import CERTAIN

CYCLE_RECORD = np.dtype([("action", "i8"), ("observation", "i8"), ("reward", "f8")])
REFIT_GROWTH = 1.01  # of the history between two fits, which keeps their cost linear
# With KT's 1/2, most futures of a deterministic world would hold a percept that never came.
PSEUDOCOUNT = 1 / 16
LONGEST_USUAL_WARMUP = 25_000  # steps; random play teaches little after so many
MOST_CHOICES = 20_000_000  # simulations × actions; the search tree has 16 bytes for each


class Planner(Controller):
    """Acts at random for `warmup` steps, by default half of the run, and then with probability `epsilon`.

    Each other action comes from `simulations` futures of `horizon` cycles, drawn from a model whose
    contexts have `depth` bits.
    """

    def __init__(
        self,
        world: World,
        seed: Seed = None,
        depth: int = 32,
        horizon: int = 7,
        simulations: int = 600,
        warmup: int | None = None,
        epsilon: float = 0.0,
        discount: float = 0.8,
        exploration: float = EXPLORATION,
    ) -> None:
        super().__init__(world, seed)
        require_range(
            "the planner's observations", world.observations, 1, (1 << MOST_PERCEPT_BITS) // MOST_LEVELS
        )
        require_whole("depth", depth, 0, MOST_CONTEXT_BITS)
        require_whole("horizon", horizon, 1, 1000)
        require_whole("simulations", simulations, 1, MOST_CHOICES // self.actions)
        require_whole("warmup", warmup or 0, 0, 10**9)
        require_range("discount", discount, 0, 1)
        require_range("exploration", exploration, 0, 1000)
        require_range("epsilon", epsilon, 0, 1)
        self.depth, self.horizon, self.simulations = depth, horizon, simulations
        self.discount, self.exploration = float(discount), exploration
        self._given_warmup, self.epsilon = warmup, epsilon
        self.begin_life(self.usual_steps)
        self._observation_bits = bits_for(world.observations)
        self._history = np.zeros(0, CYCLE_RECORD)
        self._steps = self._learnt = self._fitted = 0  # cycles so far, in the model, and at its last fit
        self._stale = True  # whether the model has learnt rewards other than those in the history

    def begin_life(self, steps: int) -> None:
        usual = min(steps // 2, LONGEST_USUAL_WARMUP)
        self.warmup = usual if self._given_warmup is None else self._given_warmup

    def act(self, observation: int) -> int:
        if self._steps < max(self.warmup, 1) or self.random.random() < self.epsilon:
            return int(self.random.integers(self.actions))
        self._catch_up()
        key = int(self.random.integers(CERTAIN))
        values = action_values(
            self._model,
            self.actions,
            self._levels.values,
            self.horizon,
            self.simulations,
            key,
            self.discount,
            self.exploration,
        )
        best = np.flatnonzero(values == values.max())
        return int(best[self.random.integers(len(best))])

    def learn(self, action: int, reward: float, next_observation: int) -> None:
        self._history = grown(self._history, self._steps + 1)
        self._history[self._steps] = action, next_observation, reward
        self._steps += 1

    def credit(self, step: int, reward: float) -> None:
        self._history["reward"][step] += reward
        self._stale |= step < self._learnt and reward != 0

    def _catch_up(self) -> None:
        """Teach the model the cycles that it lacks, or all of them anew if it is stale and a fit is due."""
        if self._stale and self._steps >= self._fitted * REFIT_GROWTH:
            self._levels = Levels(self._history["reward"][: self._steps])
            percept_bits = self._observation_bits + self._levels.bits
            self._model = FactoredCTW(bits_for(self.actions), percept_bits, self.depth, PSEUDOCOUNT)
            self._learnt, self._fitted, self._stale = 0, self._steps, False
        new = self._history[self._learnt : self._steps]
        levels = self._levels.of(new["reward"])
        self._model.learn(new["action"].copy(), new["observation"] << self._levels.bits | levels)
        self._stale |= not np.allclose(self._levels.values[levels], new["reward"], atol=0)
        self._learnt = self._steps
