"""Controllers, which choose the actions."""

import inspect
from abc import ABC, abstractmethod
from numbers import Integral, Real
from pkgutil import resolve_name

from algoprob.core.errors import InputError
from algoprob.core.predictor import Seed, generator
from algoprob.curiosity.worlds import World

# Each is imported when it is asked for, and called with (world, seed, **options).
CONTROLLERS: dict[str, str] = {
    "random": "algoprob.curiosity.controllers:RandomController",
    "tabular": "algoprob.curiosity.tabular:Tabular",
    "planner": "algoprob.curiosity.planning.planner:Planner",
}


class Controller(ABC):
    """Each step is `act`, then `learn`, then any number of calls of `credit`."""

    def __init__(self, world: World, seed: Seed = None) -> None:
        self.actions, self.random = world.actions, generator(seed)

    @abstractmethod
    def act(self, observation: int) -> int: ...

    def learn(self, action: int, reward: float, next_observation: int) -> None:  # noqa: B027
        """The outcome of the last action, with its external reward."""

    def credit(self, step: int, reward: float) -> None:  # noqa: B027
        """A curiosity reward, perhaps late, for the step with this number (from 0)."""


class RandomController(Controller):
    def act(self, observation: int) -> int:
        return int(self.random.integers(self.actions))


def make_controller(name: str, world: World, seed: Seed = None, /, **options: object) -> Controller:
    if not isinstance(name, str) or name not in CONTROLLERS:
        raise InputError(f"no controller is called {name!r}; there are {', '.join(CONTROLLERS)}")
    factory = resolve_name(CONTROLLERS[name])
    known = {key: one.default for key, one in list(inspect.signature(factory).parameters.items())[2:]}
    for key, value in options.items():
        if key not in known:
            raise InputError(f"controller {name} has no option {key!r}; it has {', '.join(known) or 'none'}")
        whole = isinstance(known[key], int)
        if not isinstance(value, Integral if whole else Real):
            raise InputError(f"option {key} must be a {'whole ' * whole}number, not {value!r}")
    made: Controller = factory(world, seed, **options)
    return made
