"""The evolved controller: python benchmarks/evolved.py PART [--seeds N]

    cheese       its final reward in the cheese maze: by default, with no curiosity, and with no memory
    evaluations  the trials that it and CMA-ES need to reach 1.15 there, if `cma` can be imported
    maze         the steps to the maze's reward, with and without curiosity

Seeds count from 0. All tuning was on seeds from 100 on.
"""

import argparse
import importlib.util
from functools import partial

import numpy as np
from common import clocked

import algoprob
from algoprob.core.options import options_of
from algoprob.curiosity.evolved import EXAM_NOISE_SHARE, Evolved, Network, network_shape
from algoprob.curiosity.evolving import Synapses
from algoprob.curiosity.living import fresh_score
from algoprob.curiosity.worlds import make_world

HIDDEN, POPULATION, TRIAL, NOISE = (
    options_of(Evolved)[name].default for name in ("hidden", "population", "trial", "noise")
)
GOAL, MOST_TRIALS, TRIALS_AN_EXAM, EXAM_STEPS = 1.15, 15_625, 200, 2000


def cheese(seeds):
    for reward, memory in (("progress", True), ("none", True), ("none", False)):
        with clocked(f"{seeds} runs"):
            study = algoprob.explore_seeds(
                "cheese-maze", reward, "evolved", seeds=seeds, settings={"memory": memory}
            )
            finals = study.columns()["final_reward_per_step"]
            print(f"{reward}, {memory=}: {np.mean(finals):.3f}, from {min(finals):.3f} to {max(finals):.3f}")


def by_coevolution(score, shape, seed):
    """After each generation, its number of trials and the network that the method puts forward."""
    synapses = Synapses(POPULATION, shape, np.random.default_rng(seed))
    while True:
        synapses.breed(np.array([score(weights) for weights in synapses.networks]))
        yield POPULATION, synapses.best


def by_cma(score, shape, seed, **options):
    import cma

    start = np.zeros(np.prod(shape))
    strategy = cma.CMAEvolutionStrategy(start, 0.5, {"seed": seed + 1, "verbose": -9, **options})
    while True:
        asked = strategy.ask()
        strategy.tell(asked, [-score(weights.reshape(shape)) for weights in asked])
        yield len(asked), strategy.result.xfavorite.reshape(shape)


def trials_needed(method, seed):
    world, random = make_world("cheese-maze"), np.random.default_rng([seed, 1])
    world.reset(seed)

    def score(weights, noise=NOISE, steps=TRIAL):
        return fresh_score(world, Network(world, random, weights, noise), steps)

    trials, due = 0, TRIALS_AN_EXAM
    for more, best in method(score, network_shape(world, HIDDEN, memory=True), seed):
        trials += more
        if trials >= MOST_TRIALS:
            break
        if trials >= due:
            due += TRIALS_AN_EXAM
            if score(best, NOISE * EXAM_NOISE_SHARE, EXAM_STEPS) >= GOAL:
                return trials
    return np.inf


def evaluations(seeds):
    methods = {"coevolution": by_coevolution}
    if importlib.util.find_spec("cma"):
        methods |= {"CMA-ES": by_cma, f"CMA-ES, population {POPULATION}": partial(by_cma, popsize=POPULATION)}
    else:
        print("CMA-ES skipped, as cma is not installed")
    for name, method in methods.items():
        with clocked(f"{seeds} runs"):
            needed = sorted(trials_needed(method, seed) for seed in range(seeds))
            print(f"{name}: a median of {np.median(needed):,.0f} trials; each {needed}")


def maze(seeds):
    for reward in ("progress", "none"):
        with clocked(f"{seeds} runs"):
            study = algoprob.explore_seeds("maze", reward, "evolved", seeds=seeds, until_reward=True)
            print(f"{reward}: first reward at {study.columns()['first_reward_at']}")
            print(f"  {study.time_share.get('screen', 0):.0%} of the time at the screen")


if __name__ == "__main__":
    parts = {"cheese": (cheese, 2), "evaluations": (evaluations, 6), "maze": (maze, 2)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--seeds", type=int, help="by default, as many as take about a minute")
    arguments = parser.parse_args()
    part, seeds = parts[arguments.part]
    part(arguments.seeds or seeds)
