"""ρUCT: Monte Carlo tree search over histories, with the model ρ in place of the world.

A simulation imagines m cycles. While its history h is in the search tree, it tries each action once
and then takes the one with the largest

    V(ha) + C × (cycles left) × (highest reward - lowest reward) × √(√T(h) / T(ha)),

where T counts visits and V is the mean of the discounted rewards from there on. With UCT's usual ln T(h) for
√T(h), a C this small could give up on an action after one unlucky try.

It adds one history to the tree, and goes on by habit: the same rule, for the next reward alone, with counts
for the last percept in place of the history. Random play would cost so much that a search would shun whatever
leads out of its tree. The model learns what it imagines, as a Bayes mixture must, and then forgets.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Cells, Floats
from algoprob.core.compiling import inline, kernel
from algoprob.curiosity.planning.factored import CYCLES_PER_CALL, FactoredCTW, Forest, imagine, mark, undo
from algoprob.search.random_words import word

EXPLORATION = 0.1  # C: the higher, the more often an action that looks worse is tried again
HABITS = 256  # percepts that are equal modulo this share one; the shipped games have fewer
NO_HISTORY = 0  # history 0 is the present, and so nobody's successor

# Simulation i adds history i + 1. The histories that follow a choice form a list, from `first` by `next`.
# The habits come after them, in the same arrays.
HISTORY_RECORD = np.dtype([("percept", "i4"), ("next", "i4"), ("visits", "i4")], align=True)
ACTION_RECORD = np.dtype([("total", "f8"), ("visits", "i4"), ("first", "i4")], align=True)


class Lookahead(NamedTuple):
    rewards: Floats  # of each value of a percept's last bits
    exploration: float  # C × (highest reward - lowest reward)
    discount: float
    histories: NDArray[np.void]
    choices: NDArray[np.void]  # a row for each history, a column for each action
    path: Cells  # scratch: a row (history, action) for each cycle of a simulation
    gains: Floats  # scratch: the reward of each cycle


def action_values(
    model: FactoredCTW,
    actions: int,
    rewards: Floats,
    horizon: int,
    simulations: int,
    key: int,
    discount: float = 1.0,
    exploration: float = EXPLORATION,
) -> Floats:
    """Estimate each action's reward over `horizon` cycles; it is -∞ for one that was never tried.

    The length of `rewards` is a power of two, and a percept's last bits are a place in it.
    """
    search = Lookahead(
        rewards,
        exploration * float(np.ptp(rewards)),
        discount,
        np.zeros(simulations + 1 + HABITS, HISTORY_RECORD),
        np.zeros((simulations + 1 + HABITS, actions), ACTION_RECORD),
        np.zeros((horizon, 2), np.int32),
        np.zeros(horizon),
    )
    forest, batch = model.with_room(horizon, horizon), max(1, CYCLES_PER_CALL // horizon)
    for first in range(0, simulations, batch):
        _simulate_many(forest, search, key, first, min(first + batch, simulations))
    now = search.choices[0]
    return np.where(now["visits"] > 0, now["total"] / np.maximum(now["visits"], 1), -np.inf)


@kernel
def _simulate_many(forest: Forest, search: Lookahead, key: int, first: int, stop: int) -> None:
    present = mark(forest)
    for simulation in range(first, stop):
        _back_up(search, _simulate(forest, search, key, simulation + 1))
        undo(forest, present)


@inline
def _simulate(forest: Forest, search: Lookahead, key: int, spare: int) -> int:
    """Fill in `path` and `gains`, and return the number of cycles that began in the tree.

    `spare` is the number of the history that this simulation may add. Once there, it has left the tree.
    """
    horizon, history, in_tree, habit, turn = len(search.gains), 0, 0, 0, 0
    for cycle in range(horizon):
        cycle_key, is_inside = word(key, cycle), history != spare
        favourite = word(cycle_key + 1, spare) % search.choices.shape[1]
        action = _select(
            search, history if is_inside else habit, favourite, horizon - cycle if is_inside else 1
        )
        if cycle == 0:  # the nth try of each first action has the same luck
            turn = search.choices[0, action]["visits"]
        percept = imagine(forest, action, cycle_key, turn)
        search.gains[cycle] = search.rewards[percept & (len(search.rewards) - 1)]  # by its last bits
        if cycle > 0:
            _record(search, habit, action, search.gains[cycle])
        habit = len(search.histories) - 1 - percept % HABITS
        if is_inside:
            search.path[cycle, 0], search.path[cycle, 1] = history, action
            history, in_tree = _successor(search, history, action, percept, spare), cycle + 1
    return in_tree


@inline
def _select(search: Lookahead, history: int, favourite: int, cycles_left: int) -> int:
    """Ties go to the first action from `favourite` on."""
    actions, best, highest = search.choices.shape[1], favourite, -math.inf
    bonus = search.exploration * cycles_left * math.sqrt(math.sqrt(search.histories[history]["visits"]))
    for offset in range(actions):
        action = (favourite + offset) % actions
        choice = search.choices[history, action]
        if choice["visits"] == 0:
            return int(action)
        bound = choice["total"] / choice["visits"] + bonus / math.sqrt(choice["visits"])
        if bound > highest:
            best, highest = action, bound
    return best


@inline
def _successor(search: Lookahead, history: int, action: int, percept: int, spare: int) -> int:
    choice = search.choices[history, action]
    number: int = choice["first"]
    while number != NO_HISTORY:
        if search.histories[number]["percept"] == percept:
            return number
        number = search.histories[number]["next"]
    search.histories[spare]["percept"], search.histories[spare]["next"] = percept, choice["first"]
    choice["first"] = spare
    return spare


@inline
def _back_up(search: Lookahead, in_tree: int) -> None:
    total = 0.0
    for cycle in range(len(search.gains) - 1, -1, -1):
        total = search.gains[cycle] + search.discount * total
        if cycle < in_tree:
            _record(search, search.path[cycle, 0], search.path[cycle, 1], total)


@inline
def _record(search: Lookahead, history: int, action: int, reward: float) -> None:
    search.histories[history]["visits"] += 1
    search.choices[history, action]["visits"] += 1
    search.choices[history, action]["total"] += reward
