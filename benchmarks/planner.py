"""The planner's reward in two games, and its speed against pyaixi: python benchmarks/planner.py

Depths and horizons are those of Veness et al. (2011). Times are CPU time, after compiling.
pyaixi is timed if it can be imported: pip install --target FOLDER pyaixi six, then PYTHONPATH=FOLDER.
"""

import argparse
import importlib.util
import time
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from algoprob.curiosity.controllers import Controller, make_controller
from algoprob.curiosity.planning.levels import bits_for
from algoprob.curiosity.seeds import mean_over_seeds
from algoprob.curiosity.worlds import World, make_world

TIMED_WARMUP, TIMED_SIMULATIONS = 1000, 500


class Game(NamedTuple):
    name: str
    published: float
    depth: int
    horizon: int
    simulations: int
    warmup: int
    cycles: int


GAMES = [
    Game("cheese-maze", 1.28, depth=96, horizon=8, simulations=500, warmup=50_000, cycles=500),
    Game("rock-paper-scissors", 0.25, depth=32, horizon=4, simulations=1000, warmup=50_000, cycles=1000),
]


def play(world: World, planner: Controller, observation: int, cycles: int) -> tuple[int, float]:
    """The last observation, and the reward a cycle."""
    total = 0.0
    for _ in range(cycles):
        action = planner.act(observation)
        observation, reward, *_ = world.step(action)
        planner.learn(action, reward, observation)
        total += reward
    return observation, total / cycles


def evaluate(game: Game, seed: int) -> tuple[float, float]:
    """The reward and the seconds of a planned cycle."""
    world = make_world(game.name)
    settings = {name: getattr(game, name) for name in ("depth", "horizon", "simulations", "warmup")}
    planner = make_controller("planner", world, np.random.default_rng([seed, 1]), epsilon=0, **settings)
    # The first planned cycle also fits the model, and loads the compiled code.
    observation, _ = play(world, planner, world.reset(seed)[0], game.warmup + 1)
    start = time.process_time()
    _, reward = play(world, planner, observation, game.cycles)
    return reward, (time.process_time() - start) / game.cycles


def pyaixi_seconds(game: Game) -> float:
    """One search by pyaixi, after random play in our world, with as many bits a cycle as we use."""
    from pyaixi.agents.mc_aixi_ctw import MC_AIXI_CTW_Agent

    world, random = make_world(game.name), np.random.default_rng(0)
    world.reset(0)
    levels = len(world.reward_values)
    environment = SimpleNamespace(
        valid_actions=list(range(world.actions)),
        is_valid_action=lambda action: True,
        maximum_action=lambda: world.actions - 1,
        maximum_reward=lambda: levels - 1,
        action_bits=lambda: bits_for(world.actions),
        observation_bits=lambda: bits_for(world.observations),
        reward_bits=lambda: bits_for(levels),
        percept_bits=lambda: bits_for(world.observations) + bits_for(levels),
    )
    options = {"ct-depth": game.depth, "agent-horizon": game.horizon, "mc-simulations": game.simulations}
    agent = MC_AIXI_CTW_Agent(environment, options)
    agent.model_update_percept(0, 0)
    for action in random.integers(world.actions, size=game.warmup).tolist():
        observation, reward, *_ = world.step(action)
        agent.model_update_action(action)
        agent.model_update_percept(observation, world.reward_values.index(reward))
    start = time.process_time()
    agent.search()
    return time.process_time() - start


def report_reward(game: Game, seeds: int) -> None:
    rewards, seconds = np.array([evaluate(game, seed) for seed in range(seeds)]).T
    print(
        f"{game.name}: {mean_over_seeds(rewards.tolist()).number('.3f')} a cycle "
        f"(mean of {seeds} seeds, 95% interval), "
        f"published {game.published}; {1000 * seconds.mean():.1f} ms a decision",
        flush=True,
    )


def report_speed(game: Game) -> None:
    if importlib.util.find_spec("pyaixi") is None:
        print(f"{game.name}: speed against pyaixi skipped, as pyaixi is not installed")
        return
    game = game._replace(warmup=TIMED_WARMUP, simulations=TIMED_SIMULATIONS, cycles=50)
    ours, theirs = evaluate(game, 0)[1], pyaixi_seconds(game)
    print(f"{game.name}: {1000 * ours:.1f} ms a decision, pyaixi {theirs:.1f} s: {theirs / ours:,.0f} times")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="0 measures only the speed")
    seeds = parser.parse_args().seeds
    for game in GAMES:
        if seeds:
            report_reward(game, seeds)
        report_speed(game)
