"""`explore`: an agent whose controller maximises the external reward plus a weight times its curiosity."""

import os
from collections.abc import Mapping
from contextlib import closing
from numbers import Integral
from typing import Any

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.choosing import generator
from algoprob.core.errors import require_range, require_type, require_whole
from algoprob.core.workers import Watcher, part_of
from algoprob.curiosity.controllers import make_controller
from algoprob.curiosity.living import fresh_score, take_step
from algoprob.curiosity.rewards import make_reward
from algoprob.curiosity.rooms import Rooms
from algoprob.curiosity.seeds import MOST_SEEDS
from algoprob.curiosity.worlds import World, make_world
from algoprob.verbs.explore_result import Exploration, Study, summarised

WorldLike = str | os.PathLike[str] | World

# Past these a run would not fit in memory, or curiosity would drown every digit of an external reward.
LONGEST_LIFE, LARGEST_WEIGHT = 10**7, 1e9
WATCH_EVERY = 64  # steps, since a step can be quicker than a watcher
# While channels are young, compressing them makes a step up to a thousand times slower than later on.
SLOW_START_ONE_IN = 50  # of a run's steps


def explore(
    world: WorldLike = "rooms",
    reward: str = "progress",
    controller: str = "tabular",
    *,
    steps: int | None = None,
    seed: int = 0,
    weight: float = 1.0,
    until_reward: bool = False,
    compressor: str = "search,chains",
    delay: int = 0,
    asynchronous: bool = False,
    settings: Mapping[str, Any] | None = None,
    watcher: Watcher | None = None,
) -> Exploration:
    """One life of an agent.

    Parameters
    ----------
    world
        A shipped world's name, a TOML file of rooms, or a `World`.
    reward
        Its curiosity: `progress`, `error`, `improvement`, `information-gain`, `betting` or `none`.
    controller
        What chooses the actions: `tabular`, `planner`, `evolved` or `random`.
    steps
        The length of the run: by default 10,000, and a million for `evolved`.
    seed
        Fixes the run, unless it is `asynchronous`.
    weight
        Of curiosity, beside the external reward.
    until_reward
        Whether to stop at the first external reward.
    compressor
        For the reward `progress`: names that `make_compressor` takes.
    delay
        Steps until the compressor's reward arrives.
    asynchronous
        Whether the compressor works in a thread of its own.
    settings
        The controller's options.
    watcher
        Is told now and then how many steps are done, of how many. So that their pace tells the time left, a
        warm-up does not count, and none are done until a fiftieth of the run is.

    Examples
    --------
    An agent that is paid for its errors stares at noise.

    >>> shares = explore("rooms", "error", steps=1000).time_share
    >>> max(shares, key=shares.get)
    'noise'
    """
    require_range("weight", weight, 0, LARGEST_WEIGHT)
    require_type("settings", settings, Mapping | None, "a dict of options")
    place, (agent_seed, reward_seed) = make_world(world), generator(seed).spawn(2)
    agent = make_controller(controller, place, agent_seed, **(settings or {}))
    steps = require_whole("steps", agent.usual_steps if steps is None else steps, 1, LONGEST_LIFE)
    agent.begin_life(steps)
    curiosity = make_reward(
        reward,
        place.observations,
        place.actions,
        reward_seed,
        channels=place.channels(),
        compressor=compressor,
        delay=delay,
        asynchronous=asynchronous,
        patient=agent.patient,
    )
    observation, _ = place.reset(seed)
    rooms = {name: number for number, name in enumerate(place.names if isinstance(place, Rooms) else ())}
    visited, rewards, paid, first = [], np.zeros(steps), 0.0, None
    with closing(curiosity):
        for step in range(1, steps + 1):
            action, following, restart, external, info = take_step(place, agent, observation, step)
            for earlier, credit in curiosity.feed(observation, action, following):
                agent.credit(earlier, weight * credit)
                paid += credit
            visited.append(rooms.setdefault(info.get("room", "world"), len(rooms)))
            observation, rewards[step - 1] = restart, external
            if first is None and external > 0:
                first = step
            if first and until_reward:
                break
            if watcher and step % WATCH_EVERY == 0:
                is_timed = step > max(agent.warmup, steps // SLOW_START_ONE_IN)
                watcher(step - agent.warmup if is_timed else 0, max(steps - agent.warmup, 1))

    attention = np.array(visited)
    shares = {name: float(np.mean(attention == number)) for name, number in rooms.items()}
    learned = _learned(place, attention) if isinstance(place, Rooms) else {}
    after = {
        name: float(np.mean(attention[at:] == rooms[name]))
        for name, at in learned.items()
        if at and at < step
    }
    last = max(filter(None, learned.values())) if learned and all(learned.values()) else None
    last_quarter = float(rewards[step * 3 // 4 : step].mean())
    # This comes last, since it starts the world anew.
    final = fresh_score(place, best) if (best := agent.best()) else last_quarter
    return Exploration(
        time_share=shares,
        learned_at=learned,
        share_after_learning=after,
        all_learned_at=last,
        first_reward_at=first,
        reward_per_step=float(rewards[:step].mean()),
        final_reward_per_step=final,
        curiosity=paid,
        steps=step,
        reward=reward,
        attention=attention,
        rewards=rewards[:step],
        world_pays=max(place.reward_values, default=0) > 0,
    )


def _learned(world: Rooms, attention: Counts) -> dict[str, int | None]:
    """For each pattern, the step at which the agent took the last look that the examiner needs."""
    learned: dict[str, int | None] = {}
    for name in world.patterns:
        looks = np.flatnonzero(attention == world.names.index(name))
        needed = world.looks_needed(name, len(looks))
        learned[name] = int(looks[needed - 1]) + 1 if needed else None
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
    """Several lives of an agent, for means with intervals.

    Parameters
    ----------
    world, reward, controller, watcher, **options
        Those of `explore`.
    seeds, seed
        There is a run for each of `seeds` seeds, from `seed` on.

    Examples
    --------
    >>> mean = explore_seeds("rock-paper-scissors", "none", "random", seeds=5, steps=100).reward_per_step
    >>> mean.low < mean.value < mean.high
    True
    """
    require_whole("seeds", seeds, 1, MOST_SEEDS)
    require_type("seed", seed, Integral, "a whole number")
    place, runs = make_world(world), list[Exploration]()
    for number in range(seeds):
        part = part_of(watcher, number, seeds)
        runs.append(explore(place, reward, controller, seed=seed + number, watcher=part, **options))
    return summarised(runs)
