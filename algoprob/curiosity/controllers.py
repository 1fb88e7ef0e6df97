"""Controllers, which choose the actions."""

from abc import ABC, abstractmethod
from pkgutil import resolve_name

from algoprob.core.choosing import Seed, generator
from algoprob.core.options import bind, named, options_of
from algoprob.curiosity.worlds import World

# Each is imported when it is asked for, and called with (world, seed, **options).
CONTROLLERS: dict[str, str] = {
    "random": "algoprob.curiosity.controllers:RandomController",
    "tabular": "algoprob.curiosity.tabular:ValueIteration",
    "planner": "algoprob.curiosity.planning.planner:Planner",
    "evolved": "algoprob.curiosity.evolved:Evolved",
}


class Controller(ABC):
    """Each step is `act`, then `learn`, then any number of calls of `credit`."""

    usual_steps = 10_000  # of a run
    warmup = 0  # first steps, in which it spends no time on choosing
    patient = False  # whether curiosity about a well-known channel may come very late
    trial: int | None = None  # if it wants the world to start anew after every so many steps

    def __init__(self, world: World, seed: Seed = None) -> None:
        self.actions, self.random = world.actions, generator(seed)

    @abstractmethod
    def act(self, observation: int) -> int: ...

    def learn(self, action: int, reward: float, next_observation: int) -> None:  # noqa: B027
        """The outcome of the last action, with its external reward."""

    def credit(self, step: int, reward: float) -> None:  # noqa: B027
        """A curiosity reward, perhaps late, for the step with this number (from 0)."""

    def begin_life(self, steps: int) -> None:  # noqa: B027
        """A run of this length is about to start."""

    def begin_episode(self) -> None:  # noqa: B027
        """The world has started anew."""

    def best(self) -> "Controller | None":
        """If it has been trying out other controllers, the best of them."""
        return None


class RandomController(Controller):
    def act(self, observation: int) -> int:
        return int(self.random.integers(self.actions))


def make_controller(name: str, world: World, seed: Seed = None, /, **options: object) -> Controller:
    factory = resolve_name(named("controller", name, CONTROLLERS))
    arguments = bind(f"controller {name}", options_of(factory, fixed=2), options)
    made: Controller = factory(world, seed, **arguments)
    return made
