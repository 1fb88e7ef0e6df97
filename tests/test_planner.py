import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from algoprob import make_model
from algoprob.core.errors import InputError
from algoprob.curiosity.controllers import make_controller
from algoprob.curiosity.games import PAPER, ROCK, SCISSORS, CheeseMaze, RockPaperScissors
from algoprob.curiosity.planning.factored import FactoredCTW
from algoprob.curiosity.planning.levels import Levels
from algoprob.curiosity.planning.uct import action_values


def naive_probability(cycles, action_bits, percept_bits, depth, start=Fraction(1, 2)):
    """The definition of factored CTW, in exact fractions."""

    def weighted(events, levels):
        if not events:
            return 1
        counts, estimate = Counter(), Fraction(1)
        for total, (_, bit) in enumerate(events):
            estimate *= (counts[bit] + start) / (total + 2 * start)
            counts[bit] += 1
        if levels == 0:
            return estimate
        sides = [[(past[:-1], bit) for past, bit in events if past[-1] == side] for side in "01"]
        return (estimate + math.prod(weighted(side, levels - 1) for side in sides)) / 2

    history, factors = "0" * depth, [[] for _ in range(percept_bits)]
    for action, percept in cycles:
        history += f"{action:0{action_bits}b}"
        for events, bit in zip(factors, f"{percept:0{percept_bits}b}", strict=True):
            events.append((history, bit))
            history += bit
    return math.prod(weighted(events, depth + factor) for factor, events in enumerate(factors))


def nearly_periodic(seed, length, action_bits, percept_bits):
    """Cycles whose contexts part at all depths."""
    random, sizes = np.random.default_rng(seed), [1 << action_bits, 1 << percept_bits]
    cycles = np.resize(random.integers(sizes, size=(3, 2)), (length, 2))
    cycles[random.integers(length, size=3)] = random.integers(sizes, size=(3, 2))
    return cycles.T.copy()


def play(world, steps, curious_about=None, **options):
    """The actions and rewards of a planner. One action may earn curiosity, which comes 5 steps late."""
    planner, actions, rewards = make_controller("planner", world, 1, **options), [], []
    observation, _ = world.reset(0)
    for step in range(steps):
        actions.append(planner.act(observation))
        observation, reward, *_ = world.step(actions[-1])
        planner.learn(actions[-1], reward, observation)
        rewards.append(reward)
        if step >= 5 and actions[step - 5] == curious_about:
            planner.credit(step - 5, 5 + math.sin(step))
    return np.array(actions), np.array(rewards)


@pytest.mark.parametrize(
    "shape", [(1, 1, 0), (1, 2, 3), (2, 3, 20), (2, 4, 96), (3, 28, 96), (2, 3, 20, Fraction(1, 16))]
)
@pytest.mark.parametrize("seed", range(2))
def test_factored_ctw_follows_its_definition(shape, seed):
    actions, percepts = nearly_periodic(seed, 40, *shape[:2])
    exact = naive_probability(zip(actions, percepts, strict=True), *shape)
    assert FactoredCTW(*shape).learn(actions, percepts).prod() / float(exact) == pytest.approx(1, rel=1e-9)


@pytest.mark.parametrize("depth", [0, 5, 70])
def test_one_bit_without_actions_is_the_librarys_ctw(depth):
    bits = np.resize([0, 1, 1, 0, 1], 6000) ^ (np.random.default_rng(0).random(6000) < 0.02)
    seen = FactoredCTW(0, 1, depth).learn(np.zeros_like(bits), bits)
    assert -np.log2(seen).sum() == pytest.approx(
        make_model(f"ctw:depth={depth}", 2).code_length(bits), rel=1e-9
    )


def test_a_search_leaves_no_trace():
    actions, percepts = nearly_periodic(0, 60, 2, 3)
    model, seen = FactoredCTW(2, 3, 96), []
    for cycle in range(60):
        action_values(model, 4, np.arange(4.0), horizon=5, simulations=20, key=cycle)
        seen.extend(model.learn(actions[cycle : cycle + 1], percepts[cycle : cycle + 1]))
    assert seen == FactoredCTW(2, 3, 96).learn(actions, percepts).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_the_search_approaches_expectimax(seed):
    def values(cycles, horizon):
        def gain(action, percept):
            longer = [*cycles, (action, percept)]
            chance = naive_probability(longer, 1, 1, 3) / naive_probability(cycles, 1, 1, 3)
            return chance * (percept + (max(values(longer, horizon - 1)) if horizon > 1 else 0))

        return [gain(action, 0) + gain(action, 1) for action in range(2)]

    actions, percepts = nearly_periodic(seed, 8, 1, 1)
    model = FactoredCTW(1, 1, 3)
    model.learn(actions, percepts)
    exact = max(values(list(zip(actions, percepts, strict=True)), 3))
    found = action_values(model, 2, np.arange(2.0), horizon=3, simulations=200_000, key=seed)
    assert found.max() == pytest.approx(float(exact), abs=0.02)


def test_levels_keep_few_rewards_exactly_and_the_sum_of_many():
    few, many = np.array([-10.0, -1, 10, -1]), np.random.default_rng(0).exponential(size=500)
    assert Levels(few).values[Levels(few).of(few)].tolist() == few.tolist()
    rounded = Levels(many).values[Levels(many).of(many)]
    assert len(set(rounded)) <= 8
    assert rounded.sum() == pytest.approx(many.sum())
    assert np.corrcoef(rounded, many)[0, 1] > 0.95


def test_the_cheese_maze_has_the_papers_rules():
    world = CheeseMaze()
    world.reset(0)
    world.cell = (2, 0)
    steps = [world.step(action)[:2] for action in (3, 0, 0, 0, 1, 1, 2)]
    assert steps == [(7, -10), (5, -1), (9, -1), (9, -10), (10, -1), (8, -1), (5, -1)]
    assert world.step(2)[1] == 10


def test_the_opponent_repeats_a_winning_rock():
    world, rewards = RockPaperScissors(), []
    world.reset(0)
    action = SCISSORS
    for _ in range(20_000):
        move, reward, *_ = world.step(action)
        assert action != PAPER or (move, reward) == (ROCK, 1)
        action = PAPER if (move, reward) == (ROCK, -1) else SCISSORS
        rewards.append(reward)
    assert np.mean(rewards) == pytest.approx(1 / 4, abs=0.02)


def test_the_planner_learns_both_games():
    _, rewards = play(CheeseMaze(), 5200)
    assert rewards[-200:].mean() > 1
    actions, rewards = play(RockPaperScissors(), 5200)
    # The best play is scissors, and paper after they have lost.
    has_lost = (actions[-201:-1] == SCISSORS) & (rewards[-201:-1] == -1)
    assert np.mean(actions[-200:] == np.where(has_lost, PAPER, SCISSORS)) > 0.85


def test_a_short_search_needs_more_exploration_in_a_game_of_chance():
    short = {"warmup": 1000, "horizon": 2, "simulations": 100}
    greedy, bolder = (play(RockPaperScissors(), 2000, **short, exploration=c)[1] for c in (0.0, 0.3))
    assert bolder[1000:].mean() > greedy[1000:].mean() + 0.05


def test_the_warmup_is_half_of_the_run_unless_it_is_given():
    usual, given = (make_controller("planner", CheeseMaze(), **options) for options in ({}, {"warmup": 0}))
    usual.begin_life(300)
    given.begin_life(300)
    assert (usual.warmup, given.warmup) == (150, 0)


def test_the_planner_seeks_late_curiosity_rewards():
    actions, _ = play(RockPaperScissors(), 400, curious_about=PAPER, warmup=0, epsilon=0.2, horizon=1)
    assert np.mean(actions[-200:] == PAPER) > 0.7


@pytest.mark.parametrize(
    "options",
    [{"depth": 97}, {"horizon": 0}, {"simulations": 2.5}, {"epsilon": 2}, {"epsilon": "a"}, {"discount": 2}],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        make_controller("planner", CheeseMaze(), **options)
