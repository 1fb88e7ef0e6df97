"""Hutter's bounds on predicting with a mixture ξ in place of the true source μ.

They all rest on the relative entropy H_n = E ln(μ(x_1:n) / ξ(x_1:n)), in nats. Where ξ ≥ w_μ μ, it is at
most ln(1/w_μ), which may stand in for it. They bound expectations under μ, not single sequences.
Each function takes numbers or arrays. E counts wrong guesses and L adds up losses; the informed E_μ and L_μ
are those of someone who knows μ.
"""

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Floats


def error_bound(informed_errors: ArrayLike, entropy: ArrayLike) -> Floats:
    """The most extra errors: E_ξ - E_μ ≤ H + √(4 E_μ H + H²).

    It is the loss bound for losses of 0 and 1. If μ makes no errors, ξ makes at most 2H.

    Parameters
    ----------
    informed_errors
        E_μ.
    entropy
        H, in nats.

    Examples
    --------
    >>> float(error_bound(0, 1.5))
    3.0
    """
    return loss_bound(informed_errors, entropy, 0, 0, 1)


def loss_bound(
    informed_loss: ArrayLike, entropy: ArrayLike, n: ArrayLike, least: ArrayLike, spread: ArrayLike
) -> Floats:
    """The most extra loss in n steps, with losses in [least, least + spread]:

    L_ξ - L_μ ≤ spread H + √(4 (L_μ - n least) spread H + spread² H²).

    Parameters
    ----------
    informed_loss
        L_μ.
    entropy
        H, in nats.
    n
        The number of steps.
    least, spread
        The smallest loss, and how far the largest is above it.

    Examples
    --------
    >>> float(loss_bound(12, 1, 10, 1, 1))
    4.0
    """
    # Neither is negative, but rounding can make it so.
    scaled = np.maximum(_floats(spread) * _floats(entropy), 0)
    avoidable = np.maximum(_floats(informed_loss) - _floats(n) * _floats(least), 0)
    bound: Floats = scaled + np.sqrt((4 * avoidable + scaled) * scaled)
    return bound


def bets_to_win(spread: ArrayLike, profit: ArrayLike, weight: ArrayLike) -> Floats:
    """After (2 spread / profit)² ln(1/weight) bets, ξ's expected profit is positive.

    From this n on, the loss bound is less than the n × profit that knowing μ earns.

    Parameters
    ----------
    spread
        The range of a bet's profits.
    profit
        μ's own average profit, above 0.
    weight
        w_μ.

    Examples
    --------
    >>> float(bets_to_win(2, 0.5, 0.5))
    44.36
    """
    return (2 * _floats(spread) / _floats(profit)) ** 2 * np.log(1 / _floats(weight))


def squared_distance(mu: ArrayLike, xi: ArrayLike) -> Floats:
    """Σ_a (μ_a - ξ_a)², over the last axis.

    Parameters
    ----------
    mu, xi
        Distributions over the same symbols.

    Examples
    --------
    >>> float(squared_distance([1, 0], [0.5, 0.5]))
    0.5
    """
    return _sum((_floats(mu) - _floats(xi)) ** 2)


def hellinger_distance(mu: ArrayLike, xi: ArrayLike) -> Floats:
    """Σ_a (√μ_a - √ξ_a)², over the last axis.

    Parameters
    ----------
    mu, xi
        Distributions over the same symbols.

    Examples
    --------
    >>> float(hellinger_distance([1, 0], [0, 1]))
    2.0
    """
    return squared_distance(np.sqrt(_floats(mu)), np.sqrt(_floats(xi)))


def relative_entropy(mu: ArrayLike, xi: ArrayLike) -> Floats:
    """Σ_a μ_a ln(μ_a / ξ_a) in nats, over the last axis. It is at least each of the other distances.

    Parameters
    ----------
    mu, xi
        Distributions over the same symbols.

    Examples
    --------
    >>> float(relative_entropy([1, 0], [0.5, 0.5]))
    0.693
    """
    mu, xi = _floats(mu), _floats(xi)
    with np.errstate(divide="ignore", invalid="ignore"):
        return _sum(np.where(mu > 0, mu * (np.log(mu) - np.log(xi)), 0))


def _floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def _sum(terms: Floats) -> Floats:
    total: Floats = terms.sum(axis=-1)
    return total
