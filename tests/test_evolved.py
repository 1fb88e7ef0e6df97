import numpy as np
import pytest

import algoprob
from algoprob import InputError
from algoprob.curiosity.controllers import make_controller
from algoprob.curiosity.evolved import Network, network_shape
from algoprob.curiosity.evolving import Synapses
from algoprob.curiosity.games import CheeseMaze
from algoprob.curiosity.living import take_step
from algoprob.curiosity.rewards import make_reward
from algoprob.curiosity.rooms import Rooms
from algoprob.curiosity.worlds import World


class Buttons(World):
    """Shows the last action, pays nothing, and counts its episodes."""

    observations = actions = 3
    episodes = 0

    def start(self):
        self.episodes += 1
        return 0, {}

    def step(self, action):
        return action, 0.0, False, False, {}


@pytest.mark.parametrize("memory", [True, False])
def test_a_network_follows_its_formula(memory):
    world, random = CheeseMaze(), np.random.default_rng(0)
    weights = random.uniform(-1, 1, network_shape(world, 3, memory))
    network, activity = Network(world, 0, weights, noise=0), np.zeros(len(weights) - 16)
    for step, observation in enumerate(random.integers(16, size=200).tolist()):
        if step % 30 == 0:
            network.begin_episode()
            activity = activity * 0
        inputs = np.concatenate([np.eye(16)[observation], activity]) @ weights
        action, hidden = inputs[:4].argmax(), inputs[4:]
        assert network.act(observation) == action
        if memory:
            activity = np.concatenate([np.eye(4)[action], hidden / (1 + abs(hidden))]) / 2


def test_noise_decides_only_between_actions_that_are_within_its_reach():
    network = Network(Buttons(), 0, np.tile([0, 0, -1.01], (3, 1)), noise=1)
    assert np.bincount([network.act(0) for _ in range(2000)], minlength=3) / 2000 == pytest.approx(
        [0.5, 0.5, 0], abs=0.04
    )


def test_a_generation_keeps_its_best_quarter_and_one_lucky_trial_makes_no_champion():
    synapses = Synapses(8, (3, 2), np.random.default_rng(0))
    before = synapses.networks.copy()
    synapses.breed(np.arange(8.0))
    assert (synapses.networks[:2] == before[[7, 6]]).all() and abs(synapses.networks).max() <= 1
    synapses.breed(np.array([7, 0, 0, 0, 9, 0, 0, 0.0]))
    assert (synapses.best == before[7]).all()


def test_only_a_network_with_memory_masters_the_cheese_maze():
    full, forgetful = (
        algoprob.explore("cheese-maze", "none", "evolved", steps=steps, settings={"memory": memory})
        for memory, steps in ((True, 300_000), (False, 100_000))
    )
    assert forgetful.final_reward_per_step < 0.8 and full.final_reward_per_step > 1.15 > full.reward_per_step


def test_it_breeds_for_curiosity_that_comes_a_generation_late():
    world, actions = Buttons(), []
    agent, observation = make_controller("evolved", world, 0, population=12, trial=5), world.reset(0)[0]
    for step in range(3000):
        action, _, observation, _, _ = take_step(world, agent, observation, step + 1)
        actions.append(action)
        if step >= 100 and actions[step - 100] == 2:
            agent.credit(step - 100, 1.0)
    best = agent.best()
    assert [best.act(2) for _ in range(50)].count(2) > 45
    assert world.episodes == 1 + 3000 // 5


def test_rooms_keep_their_rules_from_trial_to_trial():
    class Counted(Rooms):
        starts = 0

        def start(self):
            self.starts += 1
            return super().start()

    run = algoprob.explore(world := Counted(), "none", "evolved", steps=300, settings={"population": 4})
    assert world.starts == 2  # the run, and the exam
    assert run == algoprob.explore("rooms", "none", "evolved", steps=300, settings={"population": 4})


def test_it_finds_the_goal_of_a_gymnasium_world():
    gymnasium = pytest.importorskip("gymnasium")
    from algoprob.curiosity.gym import GymWorld

    lake = GymWorld(gymnasium.make("FrozenLake-v1", desc=["SF", "HG"], is_slippery=False))
    run = algoprob.explore(lake, "none", "evolved", steps=2400, settings={"population": 12, "trial": 10})
    assert run.final_reward_per_step > 0.45  # the goal is two steps away


def test_a_patient_controller_is_paid_ever_more_rarely():
    def payments(patient):
        curiosity = make_reward("progress", 2, 1, compressor="chains", patient=patient)
        return [step for step in range(1200) if curiosity.feed(0, 0, step % 2)]

    assert np.diff(payments(False)).max() == 48 and np.diff(payments(True)).max() > 150


def test_the_final_reward_of_other_controllers_is_that_of_the_last_quarter():
    run = algoprob.explore("cheese-maze", "none", "random", steps=100)
    assert run.final_reward_per_step == pytest.approx(run.columns()["external_reward"][75:].mean())


@pytest.mark.parametrize(
    ("controller", "settings", "first", "total"),
    [("evolved", {}, 192, 6400), ("planner", {"warmup": 6272, "simulations": 1}, 64, 128)],
)
def test_the_time_left_is_judged_by_no_slow_start_or_warmup(controller, settings, first, total):
    told = []
    options = {"steps": 6400, "settings": settings, "watcher": lambda *shares: told.append(shares)}
    algoprob.explore("cheese-maze", "none", controller, **options)
    assert told[0] == (0, total) and next(filter(all, told)) == (first, total) and told[-1] == (total, total)


@pytest.mark.parametrize(
    "options", [{"hidden": -1}, {"memory": "no"}, {"population": 3}, {"population": 10**6}, {"trial": 0}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        make_controller("evolved", CheeseMaze(), **options)


def test_no_network_is_scored_before_one_has_been_picked():
    with pytest.raises(InputError, match="first generation takes 2,560"):
        algoprob.explore("cheese-maze", "none", "evolved", steps=2560)
    run = algoprob.explore("cheese-maze", "none", "evolved", until_reward=True)
    assert run.steps < 2560 and run.final_reward_per_step == run.rewards[run.steps * 3 // 4 :].mean()
