"""Diagonal arguments: whatever a predictor expects least is what comes next.

The least likely of A symbols has probability at most 1/A. If the predictor is computable, then so is the
sequence of these symbols, and a measure that is sure of it is not dominated.
"""

import math
from dataclasses import dataclass
from itertools import product
from typing import Annotated

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.choosing import likeliest
from algoprob.core.mixture import Mixture
from algoprob.core.options import option
from algoprob.core.predictor import Predictor
from algoprob.models.forecasts import fresh_model
from algoprob.models.registry import ModelLike, make_model
from algoprob.verbs.experiments.charts import Chart, curve
from algoprob.verbs.experiments.design import Check, Design, Measurements, Quantity
from algoprob.verbs.experiments.scheduled import Scheduled

SHOWN_SYMBOLS = 48  # of the adversary's sequence, so that the method fits in a line


def oppose(predictor: Predictor, n: int) -> tuple[list[int], Floats]:
    """Feed `predictor` its least likely symbol n times; return the symbols and its predictions.

    Ties go to the last symbol, since guesses go to the first.
    """
    symbols, rows = [], []
    for _ in range(n):
        rows.append(predictor.distribution())
        symbols.append(predictor.alphabet_size - 1 - int(likeliest(1 - rows[-1][::-1])))
        predictor.update(symbols[-1])
    return symbols, np.array(rows)


@dataclass(frozen=True)
class WorstCase(Design):
    """On a deterministic source ξ makes at most 2 ln|class| errors, and some classes force log2|class|."""

    bits: Annotated[int, option("the largest class holds every string of this many bits", 1, 14)] = 10

    def run(self) -> Measurements:
        lengths = np.arange(1, self.bits + 1)
        sizes, errors = 2**lengths, [_forced_errors(length) for length in lengths.tolist()]
        forced = Quantity(f"errors in a class of {sizes[-1]:,}", errors[-1])
        rows = [
            Check(forced, "≥", Quantity("log2|class|", self.bits)),
            Check(forced, "≤", Quantity("2 ln|class|", 2 * math.log(sizes[-1]))),
        ]
        curves = [
            curve("errors on the worst source", sizes, errors),
            curve("upper bound 2 ln|class|", sizes, 2 * np.log(sizes), bound=True),
            curve("lower bound log2|class|", sizes, lengths, bound=True),
        ]
        panel = Chart("Sources in the class", "Errors of ξ, symbols", curves, log_x=True)
        return Measurements("exact, with equal weights", rows, [panel])


def _forced_errors(length: int) -> int:
    # One source for each string: it is sure of that string's bits.
    xi = Mixture(Scheduled(bits) for bits in product((0, 1), repeat=length))
    symbols, rows = oppose(xi, length)
    return int((likeliest(rows) != symbols).sum())


@dataclass(frozen=True)
class Adversary(Design):
    """A computable sequence costs any computable predictor at least log2|alphabet| bits a symbol."""

    model: Annotated[ModelLike, option("the predictor to defeat")] = "ctw"
    alphabet_size: Annotated[int, option("symbols in the alphabet", 2, 256)] = 2
    n: Annotated[int, option("length of the sequence", 1, 100_000)] = 256

    def run(self) -> Measurements:
        symbols, table = oppose(fresh_model(self.model, self.alphabet_size), self.n)
        with np.errstate(divide="ignore"):
            costs = -np.log2(table[np.arange(self.n), symbols])
        steps, least = np.arange(1, self.n + 1), math.log2(self.alphabet_size)
        rows = [
            Check(
                Quantity("code length, bits", costs.sum()), "≥", Quantity("n log2|alphabet|", self.n * least)
            ),
            Check(Quantity("cheapest symbol, bits", costs.min()), "≥", Quantity("log2|alphabet|", least)),
            Check(Quantity("errors", (likeliest(table) != symbols).sum()), "=", Quantity("n", self.n)),
        ]
        curves = [
            curve("mean cost so far", steps, costs.cumsum() / steps),
            curve("lower bound log2|alphabet|", steps, least, bound=True),
        ]
        start = ("" if self.alphabet_size <= 10 else ",").join(map(str, symbols[:SHOWN_SYMBOLS]))
        panel = Chart("Symbols seen, n", "Bits a symbol", curves)
        return Measurements(f"exact, on the sequence that starts {start}", rows, [panel])


@dataclass(frozen=True)
class DiscreteAdversary(Design):
    """No computable P dominates the Q that gives 1/(n(n+1)) to P's least likely n-bit integer."""

    model: Annotated[ModelLike, option("P(x) is this model's probability of x's Elias gamma code")] = "ctw"
    blocks: Annotated[int, option("how many blocks [2^(n-1), 2^n) to search", 1, 16)] = 11

    def run(self) -> Measurements:
        predictor, n = make_model(self.model, 2), np.arange(1, self.blocks + 1)
        bits, picked = zip(*(_least_likely(predictor, digits) for digits in n.tolist()), strict=True)
        q = 1 / (n * (n + 1))
        ratios, bounds = np.exp2(-np.array(bits)) / q, np.exp2(1 - n) / q
        rows = [
            Check(
                Quantity(f"P/Q at {integer:,}", ratio),
                "≤",
                Quantity(f"n(n+1) / 2^(n-1), n = {digits}", bound),
            )
            for integer, ratio, bound, digits in zip(picked, ratios, bounds, n, strict=True)
        ]
        rows.append(Check(Quantity("mass of Q so far", q.sum()), "→", Quantity("that of a measure", 1)))
        curves = [curve("least likely x", n, ratios), curve("bound n(n+1) / 2^(n-1)", n, bounds, bound=True)]
        panel = Chart(
            "Block n, the integers of n bits", "Ratio P(x) / Q(x)", curves, log_y=bool(ratios.any())
        )
        return Measurements("exact, over every integer of each block", rows, [panel])


def _least_likely(predictor: Predictor, digits: int) -> tuple[float, int]:
    """The most bits that an integer of so many binary digits costs, and the first that costs them."""
    block = range(2 ** (digits - 1), 2**digits)
    # The gamma code of x is its binary digits, after one zero fewer than there are digits.
    costs = [predictor.copy().code_length([*map(int, f"{x:0{2 * digits - 1}b}")]) for x in block]
    return max(costs), block[int(np.argmax(costs))]
