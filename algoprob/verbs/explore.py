"""`explore`: an agent whose controller maximises the external reward plus a weight times its curiosity."""

import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.errors import require_range, require_type, require_whole
from algoprob.core.predictor import generator
from algoprob.core.workers import Watcher
from algoprob.curiosity.controllers import make_controller
from algoprob.curiosity.estimates import MOST_SEEDS, Estimate, estimate
from algoprob.curiosity.rewards import make_reward
from algoprob.curiosity.rooms import Rooms
from algoprob.curiosity.worlds import World, make_world

WorldLike = str | os.PathLike[str] | World


@dataclass(frozen=True)
class Exploration:
    """Exact counts of one run. Steps count from 1; None is for what did not happen."""

    time_share: dict[str, float]
    learned_at: dict[str, int | None]  # for each pattern of `rooms`
    share_after_learning: dict[str, float] = field(repr=False)  # of the steps that were left
    all_learned_at: int | None
    first_reward_at: int | None
    reward_per_step: float  # external
    curiosity: float  # the total that was paid, before weighting
    steps: int
    reward: str
    attention: Counts = field(repr=False, compare=False)  # for each step, its room's place in `time_share`


@dataclass(frozen=True)
class Study:
    """Estimates over seeds. A run that never got there counts with its length, so the mean is too low."""

    time_share: dict[str, float]
    share_intervals: dict[str, Estimate] = field(repr=False)
    learned_at: dict[str, Estimate] = field(repr=False)
    share_after_learning: dict[str, Estimate] = field(repr=False)
    all_learned_at: Estimate | None
    learned_all: int  # runs
    first_reward_at: Estimate | None
    rewarded: int  # runs
    reward_per_step: Estimate
    reward: str
    runs: tuple[Exploration, ...] = field(repr=False)


def explore(
    world: WorldLike = "rooms",
    reward: str = "progress",
    controller: str = "tabular",
    *,
    steps: int = 10_000,
    seed: int = 0,
    weight: float = 1.0,
    until_reward: bool = False,
    compressor: str = "search,chains",
    delay: int = 0,
    asynchronous: bool = False,
    settings: Mapping[str, Any] | None = None,
    watcher: Watcher | None = None,
) -> Exploration:
    """One life of an agent, reproducible unless `asynchronous`. `settings` are the controller's options."""
    require_whole("steps", steps, 1, 10**7)
    require_range("weight", weight, 0, 1e9)
    require_type("settings", settings, Mapping | None, "a dict of options")
    place, (own, other) = make_world(world), generator(seed).spawn(2)
    agent = make_controller(controller, place, own, **(settings or {}))
    curiosity = make_reward(
        reward,
        place.observations,
        place.actions,
        other,
        channels=place.channels(),
        compressor=compressor,
        delay=delay,
        asynchronous=asynchronous,
    )
    observation, _ = place.reset(seed)
    rooms = {name: number for number, name in enumerate(place.names if isinstance(place, Rooms) else ())}
    visited, earned, paid, first = [], 0.0, 0.0, None
    with closing(curiosity):
        for step in range(1, steps + 1):
            action = agent.act(observation)
            following, external, terminated, truncated, info = place.step(action)
            restart = place.reset()[0] if terminated or truncated else following
            agent.learn(action, external, restart)
            for earlier, credit in curiosity.feed(observation, action, following):
                agent.credit(earlier, weight * credit)
                paid += credit
            visited.append(rooms.setdefault(info.get("room", "world"), len(rooms)))
            observation, earned = restart, earned + external
            first = first or (step if external > 0 else None)
            if first and until_reward:
                break
            if watcher and step % 64 == 0:
                watcher(step, steps)

    attention = np.array(visited)
    shares = {name: float(np.mean(attention == number)) for name, number in rooms.items()}
    learned = _learned(place, attention) if isinstance(place, Rooms) else {}
    after = {
        name: float(np.mean(attention[at:] == rooms[name]))
        for name, at in learned.items()
        if at and at < step
    }
    last = max(filter(None, learned.values())) if learned and all(learned.values()) else None
    return Exploration(shares, learned, after, last, first, earned / step, paid, step, reward, attention)


def _learned(world: Rooms, attention: Counts) -> dict[str, int | None]:
    learned: dict[str, int | None] = {}
    for name in world.patterns:
        looks = np.flatnonzero(attention == world.names.index(name))
        needed = world.looks_needed(name, len(looks))
        learned[name] = needed and int(looks[needed - 1]) + 1
    return learned


def explore_seeds(
    world: WorldLike = "rooms",
    reward: str = "progress",
    controller: str = "tabular",
    *,
    seeds: int = 20,
    seed: int = 0,
    watcher: Watcher | None = None,
    **options: Any,
) -> Study:
    """`explore` with each seed from `seed` on."""
    require_whole("seeds", seeds, 1, MOST_SEEDS)
    require_type("seed", seed, Integral, "a whole number")
    place, runs = make_world(world), list[Exploration]()
    for number in range(seeds):

        def watch(step: int, steps: int, number: int = number) -> None:
            if watcher:
                watcher(number * steps + step, seeds * steps)

        runs.append(explore(place, reward, controller, seed=seed + number, watcher=watch, **options))
    rooms, patterns = dict.fromkeys(name for run in runs for name in run.time_share), runs[0].learned_at
    shares = {name: estimate([run.time_share.get(name, 0) for run in runs]) for name in rooms}
    after = {
        name: [run.share_after_learning[name] for run in runs if name in run.share_after_learning]
        for name in patterns
    }
    rewarded = sum(run.first_reward_at is not None for run in runs)
    can_pay = rewarded or max(place.reward_values, default=0) > 0
    return Study(
        {name: share.mean for name, share in shares.items()},
        shares,
        {name: estimate([run.learned_at[name] or run.steps for run in runs]) for name in patterns},
        {name: estimate(values) for name, values in after.items() if values},
        estimate([run.all_learned_at or run.steps for run in runs]) if patterns else None,
        sum(run.all_learned_at is not None for run in runs),
        estimate([run.first_reward_at or run.steps for run in runs]) if can_pay else None,
        rewarded,
        estimate([run.reward_per_step for run in runs]),
        reward,
        tuple(runs),
    )
