import numpy as np
import pytest

gymnasium = pytest.importorskip("gymnasium")

from gymnasium import spaces  # noqa: E402
from gymnasium.utils.env_checker import check_env  # noqa: E402

from algoprob.core.errors import InputError  # noqa: E402
from algoprob.curiosity.gym import CuriosityReward, GymWorld, WorldEnv  # noqa: E402
from algoprob.curiosity.rewards import make_reward  # noqa: E402
from algoprob.curiosity.worlds import WORLDS  # noqa: E402
from algoprob.verbs.explore import explore  # noqa: E402


class Echo(gymnasium.Env):
    def __init__(self, space):
        self.observation_space = self.action_space = space

    def reset(self, *, seed=None, options=None):
        return self.observation_space.sample(), {}

    def step(self, action):
        assert action in self.action_space
        return action, 0.0, False, False, {}


@pytest.mark.parametrize("name", WORLDS)
def test_every_world_passes_gymnasiums_check(name):
    check_env(WorldEnv(name), skip_render_check=True)


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_the_wrapper_passes_gymnasiums_check():
    check_env(CuriosityReward(gymnasium.make("FrozenLake-v1")), skip_render_check=True)


@pytest.mark.parametrize(
    "space",
    [
        spaces.Discrete(6, start=-2),
        spaces.MultiDiscrete([[2, 3]], start=[[1, -1]]),
        spaces.Tuple([spaces.Discrete(3, start=4), spaces.Discrete(2)]),
    ],
)
def test_finite_spaces_are_numbered_from_zero(space):
    world = GymWorld(Echo(space))
    assert [world.step(action)[0] for action in range(world.actions)] == list(range(6))


def test_the_wrapper_adds_the_curiosity_reward_across_episodes():
    env = CuriosityReward(gymnasium.make("FrozenLake-v1"), "error", weight=0.5)
    curiosity, paid = make_reward("error", 16, 4, 3), []
    before, _ = env.reset(seed=3)
    for action in np.random.default_rng(0).integers(4, size=200).tolist():
        after, reward, terminated, truncated, info = env.step(action)
        paid.append(sum(credit for _, credit in curiosity.feed(before, action, after)))
        assert reward == pytest.approx(info["external"] + 0.5 * paid[-1])
        before = env.reset()[0] if terminated or truncated else after
    assert any(paid)


@pytest.mark.parametrize("controller", ["tabular", "planner"])
@pytest.mark.parametrize("name", ["FrozenLake-v1", "Blackjack-v1"])
def test_an_environment_is_a_world(name, controller):
    settings = {"simulations": 30} if controller == "planner" else {}
    result = explore(GymWorld(name), "error", controller, steps=250, settings=settings)
    assert result.time_share == {name: 1}


def test_bad_input_names_its_cause():
    with pytest.raises(InputError, match="observations must be Discrete"):
        GymWorld("CartPole-v1")
    with pytest.raises(InputError, match="cannot make"):
        GymWorld("Nowhere-v0")
    with pytest.raises(InputError, match="below 4"):
        WorldEnv("cheese-maze").step(4)
