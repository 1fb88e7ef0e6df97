"""A small recurrent network as a compressor.

    s_t = tanh(U x_(t-1) + W s_(t-1)),    P(x_t) = softmax(V s_t + b)

The state starts again in each window of symbols, so that the windows train side by side. The description is
a grid size and every weight, rounded to that grid and gamma-coded. Only the rounded weights code the data.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.codes import gamma, natural
from algoprob.core.errors import require_range
from algoprob.core.program import Program
from algoprob.curiosity.compressors import Compressor, Size

# All of these are choices, not tuned. The network is tiny, since its weights are paid for in bits.
UNITS = 4
RESTART_EVERY = 64  # symbols in a window
GRIDS = (2.0, 1.0, 0.5, 0.25)  # the steps to which weights may be rounded
UPDATES = 25  # in a step of improvement
WINDOWS_AN_UPDATE = 16
WINDOWS_AT_ONCE = 256  # when scoring, to bound the memory
FIRST_SPREAD = 0.5  # of the random weights that it starts from
LEARNING_RATE = 0.1
WEIGHT_DECAY = 0.01  # small weights have short codes
MEAN_MEMORY, SQUARE_MEMORY, TINY_SPREAD = 0.9, 0.99, 1e-8  # Adam's β1, β2 and ε


@dataclass(frozen=True, eq=False)
class Network(Compressor):
    seed: int = 0
    grid: float = 1.0
    levels: tuple[int, ...] = field(default=(), repr=False)  # the weights, in grid steps; () is no network
    training: Floats | None = field(default=None, repr=False)  # unrounded, and used only to train on

    def __post_init__(self) -> None:
        require_range("the alphabet size of a network", len(self.alphabet), 2, 256)

    def size(self, history: Symbols) -> Size:
        if not self.levels:
            return Size(1, self.literal(len(history)), len(history))
        weights, windows = self.grid * np.array(self.levels), _windows(history)
        data = sum(
            loss_and_gradient(weights, windows[start : start + WINDOWS_AT_ONCE], len(self.alphabet))[0]
            for start in range(0, len(windows), WINDOWS_AT_ONCE)
        )
        description = 1 + math.log2(len(GRIDS)) + sum(len(gamma(natural(level))) for level in self.levels)
        return Size(description, data / math.log(2), len(history) * len(weights))

    def improved(self, history: Symbols, timed: bool = False) -> Self:
        size, random, windows = len(self.alphabet), np.random.default_rng(self.seed), _windows(history)
        count = (2 * size + UNITS) * UNITS + size  # U, V and W, and then b
        weights = random.normal(0, FIRST_SPREAD, count) if self.training is None else self.training
        mean, square = np.zeros((2, count))
        for step in range(1, UPDATES + 1):  # Adam: the gradient's recent mean, over its recent spread
            batch = windows[random.permutation(len(windows))[:WINDOWS_AN_UPDATE]]
            gradient = loss_and_gradient(weights, batch, size)[1] + WEIGHT_DECAY * weights
            mean = MEAN_MEMORY * mean + (1 - MEAN_MEMORY) * gradient
            square = SQUARE_MEMORY * square + (1 - SQUARE_MEMORY) * gradient**2
            spread = np.sqrt(square / (1 - SQUARE_MEMORY**step)) + TINY_SPREAD
            weights = weights - LEARNING_RATE * mean / (1 - MEAN_MEMORY**step) / spread
        same = replace(self, seed=int(random.integers(1 << 62)), training=weights)
        rounded = [replace(same, grid=g, levels=tuple(map(int, np.rint(weights / g)))) for g in GRIDS]
        return same.best_of([replace(same, levels=()), *rounded], history, timed)

    def explanation(self, history: Symbols, timed: bool = False) -> str | Program:
        return f"network of {len(self.levels)} weights, in steps of {self.grid}" if self.levels else "literal"


def _windows(history: Symbols) -> Symbols:
    """The history in rows, of which the last is filled up with -1."""
    return np.pad(history, (0, -len(history) % RESTART_EVERY), constant_values=-1).reshape(-1, RESTART_EVERY)


def loss_and_gradient(weights: Floats, windows: Symbols, size: int) -> tuple[float, Floats]:
    """The code length in nats, and its gradient by backpropagation through time."""
    matrix, bias = weights[:-size].reshape(-1, UNITS), weights[-size:]
    inward, outward, around = matrix[:size], matrix[size : 2 * size], matrix[2 * size :]  # U, V and W
    hot = (windows.T[..., np.newaxis] == np.arange(size)).astype(float)  # time, window, symbol
    states, driven = np.zeros((len(hot), len(windows), UNITS)), hot @ inward
    for t in range(1, len(hot)):
        states[t] = np.tanh(driven[t - 1] + states[t - 1] @ around)
    logits = states @ outward.T + bias
    logs = logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)
    # The gradient at the logits is P(x) less the one-hot symbol, and 0 in the padding. tanh' = 1 - tanh².
    errors = np.exp(logs) * hot.sum(axis=-1, keepdims=True) - hot
    back, slopes = errors @ outward, 1 - states**2
    for t in range(len(hot) - 1, 0, -1):
        back[t] *= slopes[t]
        back[t - 1] += back[t] @ around.T
    pairs = (hot[:-1], back[1:]), (errors, states), (states[:-1], back[1:])
    gradients = [np.tensordot(left, right, ((0, 1), (0, 1))).ravel() for left, right in pairs]
    return float(-(logs * hot).sum()), np.concatenate([*gradients, errors.sum(axis=(0, 1))])
