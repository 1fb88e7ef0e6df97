"""The planner's reward in two games, and its speed against pyaixi: python benchmarks/planner.py

Rewards are with the default settings. A decision's CPU time is at the depth and horizon of Veness et al.
pyaixi is timed if it can be imported: pip install --target FOLDER pyaixi six, then PYTHONPATH=FOLDER.
"""

import argparse
import importlib.util
import time
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
from common import clocked

import algoprob
from algoprob.curiosity.controllers import make_controller
from algoprob.curiosity.living import fresh_score
from algoprob.curiosity.planning.levels import bits_for
from algoprob.curiosity.worlds import make_world

TIMED_WARMUP, TIMED_SIMULATIONS, TIMED_CYCLES = 1000, 500, 50


class Game(NamedTuple):
    name: str
    published: float
    depth: int
    horizon: int


GAMES = [
    Game("cheese-maze", 1.28, depth=96, horizon=8),
    Game("rock-paper-scissors", 0.25, depth=32, horizon=4),
]


def our_seconds(game: Game) -> float:
    world = make_world(game.name)
    settings = {"depth": game.depth, "horizon": game.horizon, "simulations": TIMED_SIMULATIONS}
    planner = make_controller("planner", world, 1, warmup=TIMED_WARMUP, **settings)
    world.reset(0)
    fresh_score(world, planner, TIMED_WARMUP + 1)  # the first planned cycle also loads the compiled code
    start = time.process_time()
    fresh_score(world, planner, TIMED_CYCLES)
    return (time.process_time() - start) / TIMED_CYCLES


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
    options = {"ct-depth": game.depth, "agent-horizon": game.horizon, "mc-simulations": TIMED_SIMULATIONS}
    agent = MC_AIXI_CTW_Agent(environment, options)
    agent.model_update_percept(0, 0)
    for action in random.integers(world.actions, size=TIMED_WARMUP).tolist():
        observation, reward, *_ = world.step(action)
        agent.model_update_action(action)
        agent.model_update_percept(observation, world.reward_values.index(reward))
    start = time.process_time()
    agent.search()
    return time.process_time() - start


def report_reward(game: Game, seeds: int, curiosity: str) -> None:
    with clocked(f"{seeds} runs"):
        study = algoprob.explore_seeds(game.name, curiosity, "planner", seeds=seeds)
        print(f"{game.name}: finally {study.final_reward_per_step:.3f}, published {game.published}")
        print(f"  each: {study.columns()['final_reward_per_step']}")


def report_speed(game: Game) -> None:
    if importlib.util.find_spec("pyaixi") is None:
        print(f"{game.name}: speed against pyaixi skipped, as pyaixi is not installed")
        return
    ours, theirs = our_seconds(game), pyaixi_seconds(game)
    print(f"{game.name}: {1000 * ours:.1f} ms a decision, pyaixi {theirs:.1f} s: {theirs / ours:,.0f} times")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="0 measures only the speed")
    parser.add_argument("--reward", default="progress", help="the curiosity")
    arguments = parser.parse_args()
    for game in GAMES:
        if arguments.seeds:
            report_reward(game, arguments.seeds, arguments.reward)
        report_speed(game)
