"""Gymnasium, both ways: our worlds as its environments, and its environments with our curiosity."""

import math
import os
from typing import TYPE_CHECKING, Any, SupportsFloat

import numpy as np

from algoprob.core.errors import InputError, optional, require_range
from algoprob.curiosity.rewards import Curiosity, make_reward
from algoprob.curiosity.worlds import Info, Transition, World, make_world

if TYPE_CHECKING:
    import gymnasium
    from gymnasium import spaces
else:
    gymnasium, spaces = optional("gymnasium"), optional("gymnasium.spaces")

MOST_PAIRS = 1 << 24  # of an observation and an action; `World.channels` has a cell for each


class WorldEnv(gymnasium.Env[Any, Any]):
    """A world, given as for `algoprob.explore`, as a Gymnasium environment.

    Parameters
    ----------
    world
        A shipped world's name, a file of rooms, or a `World`.

    Examples
    --------
    >>> int(WorldEnv("cheese-maze").action_space.n)
    4
    """

    def __init__(self, world: str | os.PathLike[str] | World) -> None:
        self.world = make_world(world)
        self.observation_space = spaces.Discrete(self.world.observations)
        self.action_space = spaces.Discrete(self.world.actions)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        self.world.random = self.np_random
        return self.world.start()

    def step(self, action: int) -> Transition:
        if not self.action_space.contains(action):
            raise InputError(f"an action is a whole number below {self.world.actions}, not {action!r}")
        return self.world.step(int(action))


class GymWorld(World):
    """A Gymnasium environment with discrete observations and actions, or its id, as a world.

    Parameters
    ----------
    env
        Its spaces may be `Discrete`, `MultiDiscrete` or a `Tuple` of `Discrete`.

    Examples
    --------
    >>> GymWorld("FrozenLake-v1").observations
    16
    """

    def __init__(self, env: gymnasium.Env[Any, Any] | str) -> None:
        try:
            self.env = gymnasium.make(env) if isinstance(env, str) else env
        except gymnasium.error.Error as error:
            raise InputError(f"Gymnasium cannot make {env!r}: {error}") from None
        self._observations, self._actions = _numberings(self.env)
        self.observations, self.actions = self._observations.count, self._actions.count
        self._info = {"room": self.env.spec.id if self.env.spec else type(self.env.unwrapped).__name__}

    def start(self) -> tuple[int, Info]:
        observation, info = self.env.reset(seed=int(self.random.integers(1 << 32)))
        return self._observations.number(observation), self._info | info

    def step(self, action: int) -> Transition:
        observation, reward, terminated, truncated, info = self.env.step(self._actions.element(action))
        return self._observations.number(observation), float(reward), terminated, truncated, self._info | info


class CuriosityReward(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Adds `weight` times a curiosity reward to an environment with discrete observations and actions.

    A late reward is paid when it arrives. `info` has the parts: "external", "curiosity", and "credits",
    a list of (step, reward). What was learnt outlasts an episode, but `reset` with a seed starts afresh.

    Parameters
    ----------
    env
        Its spaces may be `Discrete`, `MultiDiscrete` or a `Tuple` of `Discrete`.
    reward, weight
        As for `algoprob.explore`.
    **options
        Those of `algoprob.curiosity.rewards.make_reward`.

    Examples
    --------
    >>> env = CuriosityReward(WorldEnv("rock-paper-scissors"), "error")
    >>> _ = env.reset(seed=0)
    >>> _, reward, _, _, info = env.step(0)
    >>> reward == info["external"] + info["curiosity"]
    True
    """

    def __init__(
        self, env: gymnasium.Env[Any, Any], reward: str = "progress", weight: float = 1.0, **options: Any
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, reward=reward, weight=weight, **options)
        super().__init__(env)
        self.reward, self.weight = reward, weight
        self._observations, self._actions = _numberings(env)
        if isinstance(env, WorldEnv):
            options.setdefault("channels", env.world.channels())
        self._options = options
        self._curiosity = self._fresh(0)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        if seed is not None:
            self._curiosity.close()
            self._curiosity = self._fresh(seed)
        self._last = self._observations.number(observation)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        observation, external, terminated, truncated, info = self.env.step(action)
        before, self._last = self._last, self._observations.number(observation)
        credits = self._curiosity.feed(before, self._actions.number(action), self._last)
        curiosity = math.fsum(reward for _, reward in credits)
        parts = {"external": external, "curiosity": curiosity, "credits": credits}
        return observation, float(external) + self.weight * curiosity, terminated, truncated, info | parts

    def close(self) -> None:
        self._curiosity.close()
        super().close()

    def _fresh(self, seed: int) -> Curiosity:
        return make_reward(self.reward, self._observations.count, self._actions.count, seed, **self._options)


class _Numbering:
    """Numbers the elements of a finite space from 0, by reading their parts as the digits of one number."""

    def __init__(self, space: spaces.Space[Any], name: str) -> None:
        self.space = space
        if isinstance(space, spaces.Discrete):
            self.sizes, self.starts = np.array([space.n]), np.array([space.start])
        elif isinstance(space, spaces.MultiDiscrete):
            self.sizes, self.starts = space.nvec.ravel(), space.start.ravel()
        elif isinstance(space, spaces.Tuple) and all(isinstance(part, spaces.Discrete) for part in space):
            self.sizes, self.starts = np.array([(part.n, part.start) for part in space]).T
        else:
            raise InputError(
                f"the {name} must be Discrete, MultiDiscrete or a Tuple of Discrete, not {space}"
            )
        self.count = math.prod(self.sizes.tolist())

    def number(self, element: Any) -> int:
        return int(np.ravel_multi_index(tuple(np.ravel(element) - self.starts), tuple(self.sizes)))

    def element(self, number: int) -> Any:
        digits = np.array(np.unravel_index(number, tuple(self.sizes))) + self.starts
        if isinstance(self.space, spaces.MultiDiscrete):
            return digits.reshape(self.space.shape).astype(self.space.dtype)
        return tuple(digits.tolist()) if isinstance(self.space, spaces.Tuple) else int(digits[0])


def _numberings(env: gymnasium.Env[Any, Any]) -> tuple[_Numbering, _Numbering]:
    observations = _Numbering(env.observation_space, "observations")
    actions = _Numbering(env.action_space, "actions")
    require_range("observations × actions", observations.count * actions.count, 1, MOST_PAIRS)
    return observations, actions
