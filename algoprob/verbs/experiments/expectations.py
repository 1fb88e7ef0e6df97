"""Running sums Σ_t E f(μ(·|x_<t), ξ(·|x_<t)), with the history x_<t drawn from μ.

Each method walks some sequences, and gives each history on them a share of the probability:

- `counts`: if neither predictor minds the order of symbols, one history stands for all with its counts.
- `sequences`: every sequence, with its probability.
- `sampled`: sequences drawn from μ, with equal shares. Only this one is an estimate.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Predictor
from algoprob.models.categorical import Categorical
from algoprob.models.counting import KT, Laplace
from algoprob.models.forecasts import observed
from algoprob.models.uniform import Uniform
from algoprob.verbs.experiments.charts import Curve, curve
from algoprob.verbs.experiments.design import Quantity

MOST_EXACT_WALKS = 2048  # beyond this, sampling is used. A choice, not tuned

Summands = Callable[[Floats, Floats], Mapping[str, Floats]]  # from μ's and ξ's predictions, a row for each t


class WalkedSequence(NamedTuple):
    """One sequence, with a row for each t."""

    shares: Floats  # the probability that its history x_<t stands for
    mu: Floats  # the predictions after that history
    xi: Floats


@dataclass(frozen=True)
class Series:
    """A value after each step, with its standard error if it is an estimate."""

    values: Floats
    errors: Floats | None = None

    def last(self, name: str) -> Quantity:
        if self.errors is None:
            return Quantity(name, self.values[-1])
        return Quantity(name, self.values[-1], "estimate", float(self.errors[-1]))

    def curve(self, label: str, bound: bool = False) -> Curve:
        return curve(label, np.arange(1, len(self.values) + 1), self.values, self.errors, bound)


def derived(function: Callable[..., Floats], *parts: Series) -> Series:
    """A rising function of series. Its error is its rise when each part rises by its own error."""
    values = function(*(part.values for part in parts))
    if all(part.errors is None for part in parts):
        return Series(values)
    raised = (part.values if part.errors is None else part.values + part.errors for part in parts)
    return Series(values, function(*raised) - values)


def expected_sums(
    mu: Predictor, xi: Predictor, terms: Summands, n: int, samples: int, seed: int
) -> tuple[dict[str, Series], str]:
    """The expected running sum of each term, and a sentence on how it was found."""
    size = mu.alphabet_size
    sorted_histories = math.comb(n + size - 2, size - 1)  # the ways to share n - 1 places among the symbols
    if _ignores_order(mu) and _ignores_order(xi) and sorted_histories <= MOST_EXACT_WALKS:
        return _exact(_counts(mu, xi, n), terms), "exact, over all counts of symbols"
    if size ** (n - 1) <= MOST_EXACT_WALKS:
        return _exact(_sequences(mu, xi, n), terms), "exact, over all sequences"
    method = f"Monte Carlo over {samples:,} sequences; ± is one standard error"
    return _sampled(mu, xi, terms, n, samples, seed), method


def predictions(predictor: Predictor, symbols: ArrayLike) -> Floats:
    """What a copy of `predictor` says before each symbol, not normalised."""
    return observed(predictor.copy(), np.asarray(symbols))[1]


def _ignores_order(predictor: Predictor) -> bool:
    if isinstance(predictor, Mixture):
        return all(map(_ignores_order, predictor.members.values()))
    return type(predictor) in (Categorical, Uniform, Laplace, KT)


def _source_predictions(mu: Predictor, symbols: ArrayLike) -> tuple[Floats, Floats]:
    """μ's predictions, and ln μ(x_<t)."""
    table = predictions(mu, symbols)
    with np.errstate(divide="ignore"):
        logs = np.append(0, np.log(table[np.arange(len(table)), np.asarray(symbols)])[:-1]).cumsum()
    if not np.allclose(table[logs > -np.inf].sum(axis=1), 1):
        raise InputError("the source must be a measure: its probabilities must add up to 1")
    return table, logs


def _counts(mu: Predictor, xi: Predictor, n: int) -> Iterator[WalkedSequence]:
    """Each sorted history is a head without the last symbol, and then a run of that symbol.

    So one walk along a head and its run meets every sorted history that has this head. One of length t stands
    for all t! / Π_a (count of a)! orders of its symbols, where the last symbol's count is t - len(head).
    """
    last = mu.alphabet_size - 1
    log_factorial = np.append(0, np.log(np.arange(1, n)).cumsum())
    for symbols in combinations_with_replacement(range(last + 1), n - 1):
        head = np.bincount((*symbols, last))[:last]
        start = head.sum()
        table, logs = _source_predictions(mu, (*symbols, last))
        log_orders = log_factorial[start:] - log_factorial[: n - start] - log_factorial[head].sum()
        shares = np.append(np.zeros(start), np.exp(logs[start:] + log_orders))
        yield WalkedSequence(shares, table, predictions(xi, (*symbols, last)))


def _sequences(mu: Predictor, xi: Predictor, n: int) -> Iterator[WalkedSequence]:
    for history in product(range(mu.alphabet_size), repeat=n - 1):
        table, logs = _source_predictions(mu, (*history, 0))
        # The sequences that share a history x_<t have probabilities that add up to its own.
        yield WalkedSequence(np.full(n, np.exp(logs[-1])), table, predictions(xi, (*history, 0)))


def _exact(walks: Iterator[WalkedSequence], terms: Summands) -> dict[str, Series]:
    sums: dict[str, Floats] = {}
    for shares, mu, xi in walks:
        for name, term in terms(mu, xi).items():
            # Where μ never goes, a term may be infinite.
            sums[name] = sums.get(name, 0) + shares * np.where(shares > 0, term, 0)
    return {name: Series(total.cumsum()) for name, total in sums.items()}


def _sampled(
    mu: Predictor, xi: Predictor, terms: Summands, n: int, count: int, seed: int
) -> dict[str, Series]:
    moments: dict[str, Floats] = {}  # the means of each running sum and of its square
    for own_seed in np.random.default_rng(seed).integers(1 << 62, size=count).tolist():
        symbols = mu.copy().generate(n, own_seed)
        for name, term in terms(_source_predictions(mu, symbols)[0], predictions(xi, symbols)).items():
            running = term.cumsum()
            moments[name] = moments.get(name, 0) + np.array([running, running**2]) / count
    return {
        name: Series(mean, np.sqrt(np.maximum(square - mean**2, 0) / (count - 1)))
        for name, (mean, square) in moments.items()
    }
