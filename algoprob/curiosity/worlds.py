"""Worlds that an agent can live in. They have Gymnasium's methods, but do not need it."""

import os
from abc import ABC, abstractmethod
from pkgutil import resolve_name
from typing import Any

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.choosing import generator
from algoprob.core.errors import InputError, require_type

Info = dict[str, Any]
Transition = tuple[int, float, bool, bool, Info]  # observation, reward, terminated, truncated, info

# Each is imported when it is asked for, and called without arguments.
WORLDS: dict[str, str] = {
    "rooms": "algoprob.curiosity.rooms:Rooms",
    "other-rooms": "algoprob.curiosity.rooms:other_rooms",
    "maze": "algoprob.curiosity.maze:Maze",
    "cheese-maze": "algoprob.curiosity.games:CheeseMaze",
    "rock-paper-scissors": "algoprob.curiosity.games:RockPaperScissors",
}


class World(ABC):
    """Observations and actions are numbered from 0. `info["room"]` names where the agent is.

    Examples
    --------
    >>> class Echo(World):
    ...     observations = actions = 2
    ...     def start(self):
    ...         return 0, {}
    ...     def step(self, action):
    ...         return action, 0.0, False, False, {}
    >>> Echo().reset(seed=1), Echo().step(1)[0]
    ((0, {}), 1)
    """

    observations: int
    actions: int
    reward_values: tuple[float, ...] = (0.0,)  # all the external rewards that it gives
    restartable = True  # whether a new episode is the same task again
    random: np.random.Generator

    def reset(self, seed: int | None = None) -> tuple[int, Info]:
        """Begin an episode. Without a seed, the random numbers go on from the last episode."""
        if seed is not None or not hasattr(self, "random"):
            self.random = generator(seed)
        return self.start()

    @abstractmethod
    def start(self) -> tuple[int, Info]:
        """The first observation. All chance comes from `self.random`."""

    @abstractmethod
    def step(self, action: int) -> Transition: ...

    def channels(self) -> Counts:
        """For each observation and action, the number of the stream that the next observation continues."""
        return np.arange(self.observations * self.actions).reshape(self.observations, self.actions)


def make_world(world: "str | os.PathLike[str] | World") -> World:
    """A world from its name, or from a TOML file of rooms."""
    if isinstance(world, World):
        return world
    require_type("world", world, str | os.PathLike, "a name, a file or a World")
    name = os.fspath(world)
    if name not in WORLDS and not (name.lower().endswith(".toml") or os.path.isfile(name)):
        raise InputError(f"no world is called {name!r}; there are {', '.join(WORLDS)}, or give a TOML file")
    made: World = resolve_name(WORLDS[name])() if name in WORLDS else resolve_name(WORLDS["rooms"])(name)
    return made
