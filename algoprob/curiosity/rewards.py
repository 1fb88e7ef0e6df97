"""Curiosity rewards, fed one transition at a time.

The history is kept whole, sorted into channels: a channel holds the observations that followed one kind of
experiment. By default that is one action after one observation; in `rooms` it is a look into one room.

    progress          C(p_old, h) - C(p_new, h), paid late, in equal parts to the steps that were new in h
    error             1 - P(what came)                                        (Schmidhuber 1990)
    improvement       the fall of the mean error, from one window to the next (1991)
    information-gain  KL(P after the observation ‖ P before it)               (1995)
    betting           what one predictor wins from another                    (1997)
"""

import math
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.core.choosing import Seed
from algoprob.core.errors import InputError, require_range, require_whole
from algoprob.core.predictor import Predictor
from algoprob.curiosity.compressors import Compressor, highest_order
from algoprob.curiosity.improving import Improvement, improve, make_compressor
from algoprob.models.counting import Markov
from algoprob.models.ctw import CTW

Credits = list[tuple[int, float]]  # the number of a step (from 0), and its reward

# A channel is compressed again once one symbol in NEW_ONE_IN is new, so that a young channel pays soon, or
# once MOST_UNPAID are, so that an old one keeps paying.
NEW_ONE_IN, MOST_UNPAID = 6, 48
ERROR_WINDOW = 16  # steps in each of the two means that `improvement` compares; a choice, not tuned
MOST_OBSERVATIONS = 1 << 16  # each channel keeps counts over all of them


class Curiosity:
    """The reward `none`, and the interface of the others."""

    def feed(self, observation: int, action: int, next_observation: int) -> Credits:
        """Take in a transition. Return the rewards that arrive now, for this step or for earlier ones."""
        return []

    def close(self) -> None:
        """Stop any work in the background."""


class Channelled(Curiosity, ABC):
    """A reward that sorts the observations into channels, and `take`s each with its channel."""

    def __init__(self, observations: int, channels: Counts | None) -> None:
        self.size, self._channels, self.step = max(observations, 2), channels, -1

    def feed(self, observation: int, action: int, next_observation: int) -> Credits:
        self.step += 1
        pair = observation, action
        return self.take(pair if self._channels is None else self._channels[pair], next_observation)

    @abstractmethod
    def take(self, channel: object, symbol: int) -> Credits: ...


@dataclass
class _Stream:
    compressor: Compressor
    symbols: list[int] = field(default_factory=list)
    unpaid: list[int] = field(default_factory=list)  # the steps since the last snapshot
    busy: bool = False  # whether that snapshot is still to be paid


class _Job(NamedTuple):
    due: int  # the first step at which it may be paid
    stream: _Stream
    steps: list[int]  # that share its gain
    improvement: Future[Improvement]


class CompressionProgress(Channelled):
    """The compressor works on a snapshot of a channel, while the controller goes on.

    Its rewards arrive `delay` steps later, or with `asynchronous` when its thread has them. The controller
    waits only if a channel's next snapshot is due before the last is done.
    For a `patient` controller, snapshots grow ever rarer, so that the cost of a long run is linear.
    """

    def __init__(
        self,
        observations: int,
        channels: Counts | None,
        first: Compressor,
        delay: int,
        asynchronous: bool,
        patient: bool,
    ) -> None:
        super().__init__(observations, channels)
        self._streams: dict[object, _Stream] = defaultdict(lambda: _Stream(first))
        self._jobs: deque[_Job] = deque()
        self._most_unpaid = math.inf if patient else MOST_UNPAID
        self._delay, self._thread = delay, ThreadPoolExecutor(1) if asynchronous else None

    def take(self, channel: object, symbol: int) -> Credits:
        stream, credits = self._streams[channel], []
        stream.symbols.append(symbol)
        stream.unpaid.append(self.step)
        if len(stream.symbols) > 1 and len(stream.unpaid) >= min(
            len(stream.symbols) / NEW_ONE_IN, self._most_unpaid
        ):
            while stream.busy:
                credits += self._pay()
            self._begin(stream)
        while self._jobs and self._jobs[0].due <= self.step and self._jobs[0].improvement.done():
            credits += self._pay()
        return credits

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown(cancel_futures=True)

    def _begin(self, stream: _Stream) -> None:
        snapshot = np.array(stream.symbols, np.int32)
        if self._thread:
            job = self._thread.submit(improve, stream.compressor, snapshot)
        else:
            job = Future()
            job.set_result(improve(stream.compressor, snapshot))
        self._jobs.append(_Job(self.step + self._delay, stream, stream.unpaid, job))
        stream.unpaid, stream.busy = [], True

    def _pay(self) -> Credits:
        _, stream, steps, job = self._jobs.popleft()
        stream.compressor, old, new = job.result()
        stream.busy = False
        return [(step, (old - new) / len(steps)) for step in steps]


class PredictionError(Channelled):
    def __init__(self, observations: int, channels: Counts | None) -> None:
        super().__init__(observations, channels)
        self.depth = highest_order(self.size)
        self._models: dict[object, Predictor] = defaultdict(lambda: CTW(self.size, self.depth))

    def take(self, channel: object, symbol: int) -> Credits:
        return [(self.step, self.reward(channel, symbol))]

    def reward(self, channel: object, symbol: int) -> float:
        return 1 - _chance(self._models[channel], symbol)


class ErrorImprovement(PredictionError):
    def __init__(self, observations: int, channels: Counts | None) -> None:
        super().__init__(observations, channels)
        self._errors: dict[object, deque[float]] = defaultdict(lambda: deque(maxlen=2 * ERROR_WINDOW))

    def reward(self, channel: object, symbol: int) -> float:
        self._errors[channel].append(super().reward(channel, symbol))
        errors = list(self._errors[channel])
        half = len(errors) // 2
        return (sum(errors[:half]) - sum(errors[-half:])) / half if half else 0.0


class Betting(PredictionError):
    """CTW and a Markov chain stake one unit on their own odds. Once they agree, nothing changes hands."""

    def __init__(self, observations: int, channels: Counts | None) -> None:
        super().__init__(observations, channels)
        self._rivals: dict[object, Predictor] = defaultdict(lambda: Markov(self.size, self.depth))

    def reward(self, channel: object, symbol: int) -> float:
        return abs(_chance(self._models[channel], symbol) - _chance(self._rivals[channel], symbol))


class InformationGain(Channelled):
    """The predictor is a Markov chain whose counts start at 1/2, as in the KT estimator."""

    def __init__(self, observations: int, channels: Counts | None) -> None:
        super().__init__(observations, channels)
        order = highest_order(self.size)
        self._recent: dict[object, deque[int]] = defaultdict(lambda: deque(maxlen=order))
        self._counts: dict[object, Floats] = defaultdict(lambda: np.full(self.size, 0.5))

    def take(self, channel: object, symbol: int) -> Credits:
        counts = self._counts[channel, *self._recent[channel]]
        before = counts / counts.sum()
        counts[symbol] += 1
        after = counts / counts.sum()
        self._recent[channel].append(symbol)
        return [(self.step, float(after @ np.log2(after / before)))]


def _chance(model: Predictor, symbol: int) -> float:
    return float(model.observe([symbol]).seen[0])


PREDICTIVE: dict[str, Callable[[int, Counts | None], Curiosity]] = {
    "error": PredictionError,
    "improvement": ErrorImprovement,
    "information-gain": InformationGain,
    "betting": Betting,
}
REWARDS = ("progress", *PREDICTIVE, "none")


def make_reward(
    name: str,
    observations: int,
    actions: int,
    seed: Seed = None,
    *,
    channels: Counts | None = None,
    compressor: str = "search,chains",
    delay: int = 0,
    asynchronous: bool = False,
    patient: bool = False,
) -> Curiosity:
    """`channels[observation, action]` is the channel of a step. The other options are for `progress`."""
    if name not in REWARDS:
        raise InputError(f"no reward is called {name!r}; there are {', '.join(REWARDS)}")
    require_range("the number of observations", observations, 1, MOST_OBSERVATIONS)
    require_whole("delay", delay, 0, 10**9)
    if channels is not None and channels.shape != (observations, actions):
        raise InputError(f"channels must have the shape {observations, actions}, not {channels.shape}")
    first = make_compressor(compressor, tuple(map(str, range(max(observations, 2)))), seed)
    if name == "progress":
        return CompressionProgress(observations, channels, first, delay, asynchronous, patient)
    return PREDICTIVE[name](observations, channels) if name in PREDICTIVE else Curiosity()
