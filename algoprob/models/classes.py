"""Bayes mixtures over the textbook classes of sources."""

from collections.abc import Iterable
from fractions import Fraction
from math import gcd

from algoprob.core.errors import InputError, require_range
from algoprob.core.mixture import Mixture
from algoprob.models.categorical import bernoulli
from algoprob.models.counting import HIGHEST_ORDER, Markov

MOST_PROBABILITIES = 1 << 24  # members × symbols, which then take 128 MB
LARGEST_DENOMINATOR = 256  # which makes about 20,000 coins
USUAL_ORDER, USUAL_CONTEXTS = 8, 1 << 24  # higher orders seldom earn their share; a choice, not tuned


def bernoulli_class(alphabet_size: int, p: Iterable[float] = (0.25, 0.75)) -> Mixture:
    """A few coins with equal weights, and gaps between them."""
    chances = list(dict.fromkeys(p))
    return _coins(alphabet_size, {chance: 1 / len(chances) for chance in chances})


def bernoulli_dense(alphabet_size: int, denominator: int = 16) -> Mixture:
    """Every coin a/b with b ≤ `denominator`. Those of one b share a weight that falls as 1/(b(b+1))."""
    require_range("denominator", denominator, 1, LARGEST_DENOMINATOR)
    weights: dict[float, float] = {}
    for b in range(1, denominator + 1):
        chances = [a / b for a in range(b + 1) if gcd(a, b) == 1]
        # The shares 1/(b(b+1)) add up to 1 / (1 + 1/denominator).
        weights |= dict.fromkeys(chances, (1 + 1 / denominator) / (b * (b + 1) * len(chances)))
    return _coins(alphabet_size, weights)


def markov_mixture(alphabet_size: int, order: int | None = None) -> Mixture:
    """The Markov chains of orders 0 to `order`, with equal weights: by default up to 8, or 2^24 contexts."""
    if order is None:
        order = sum(alphabet_size**own <= USUAL_CONTEXTS for own in range(1, USUAL_ORDER + 1))
    require_range("order", order, 0, HIGHEST_ORDER)
    return Mixture({f"order {own}": Markov(alphabet_size, own) for own in range(order + 1)})


def _coins(alphabet_size: int, weights: dict[float, float]) -> Mixture:
    if len(weights) * alphabet_size > MOST_PROBABILITIES:
        raise InputError(f"{len(weights):,} coins are too many for {alphabet_size:,} symbols")
    coins = [bernoulli(alphabet_size, chance) for chance in weights]
    return Mixture(dict(zip(map(_name, weights), coins, strict=True)), weights.values())


def _name(chance: float) -> str:
    fraction = Fraction(chance).limit_denominator(1000)
    return f"p={fraction if float(fraction) == chance else chance}"
