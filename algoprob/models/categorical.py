"""Sources without memory: μ(a | x) = p_a, whatever came before."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.choosing import drawn
from algoprob.core.errors import InputError, require_range
from algoprob.core.predictor import BlockPredictor, Scores

TYPED_ROUNDING = 1e-6  # lets thirds be typed to six places


class Categorical(BlockPredictor):
    """A source without memory.

    Parameters
    ----------
    alphabet_size
        How many symbols there are.
    p
        The probability of each, which may be 0. By default all are equally likely.

    Examples
    --------
    >>> Categorical(3, [0.5, 0.25, 0.25]).code_length([0, 2])
    3.0
    """

    def __init__(self, alphabet_size: int, p: Iterable[float] = ()) -> None:
        super().__init__(alphabet_size)
        self.p = probabilities("p", list(p) or np.full(alphabet_size, 1 / alphabet_size), (alphabet_size,))

    @property
    def fixed_chances(self) -> Floats | None:
        return self.p if type(self) is Categorical else None  # a subclass may have memory

    def conditional(self) -> Floats:
        return self.p.copy()

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        rows = np.tile(self.p, (len(symbols), 1)) if table else None
        return Scores(self.p[symbols], np.ones(len(symbols)), rows)

    def _generate(self, uniforms: Floats) -> Symbols:
        return drawn(self.p, uniforms)


def bernoulli(alphabet_size: int, p: float = 0.5) -> Categorical:
    """Symbol 1 has the probability `p`, and the others share the rest equally."""
    require_range("p", float(p), 0, 1)
    others = [(1 - p) / max(alphabet_size - 1, 1)] * alphabet_size
    return Categorical(alphabet_size, [*others[:1], p, *others[2:]])


def probabilities(name: str, given: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """`given` as an array, checked to hold a distribution in each row."""
    try:
        rows = np.array(given, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers, one for each symbol") from None
    if rows.shape != shape:
        wanted, got = (" × ".join(map(str, sizes)) or "1" for sizes in (shape, rows.shape))
        raise InputError(f"{name} must have {wanted} probabilities, one for each symbol, not {got}")
    if not (rows >= 0).all():
        raise InputError(f"{name} must hold probabilities, each between 0 and 1")
    totals = rows.sum(axis=-1, keepdims=True)
    if len(wrong := totals[abs(totals - 1) > TYPED_ROUNDING]):
        raise InputError(f"the probabilities in {name} must add up to 1, not {wrong[0]:.7g}")
    return np.asarray(rows / totals)
