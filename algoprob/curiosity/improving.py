"""Compressors by name, and one step of their improvement."""

from collections.abc import Callable
from typing import NamedTuple

from algoprob.core.arrays import Symbols
from algoprob.core.choosing import Seed, generator
from algoprob.core.errors import require_type
from algoprob.core.options import named
from algoprob.curiosity.compressors import BestModel, Chains, Compressor, Portfolio, ProgramSearch
from algoprob.curiosity.network import Network

COMPRESSORS: dict[str, Callable[[tuple[str, ...], int], Compressor]] = {
    "search": lambda alphabet, seed: ProgramSearch(alphabet),
    "models": lambda alphabet, seed: BestModel(alphabet),
    "chains": lambda alphabet, seed: Chains(alphabet),
    "network": Network,
}


class Improvement(NamedTuple):
    compressor: Compressor
    old_bits: float
    new_bits: float  # on the same history


def make_compressor(names: str, alphabet: tuple[str, ...], seed: Seed = 0) -> Compressor:
    """A compressor that has not yet learned anything.

    Parameters
    ----------
    names
        `search`, `models`, `chains` or `network`. Several, with commas between them, improve side by side.
    alphabet
        The symbols that it will code.
    seed
        For the network's first weights.

    Examples
    --------
    >>> import numpy as np
    >>> zeros, old = np.zeros(100, np.int32), make_compressor("models", ("0", "1"))
    >>> old.bits(zeros), round(old.improved(zeros).bits(zeros))
    (101.0, 7)
    """
    require_type("compressor", names, str, "names with commas between them")
    own_seed = int(generator(seed).integers(1 << 62))
    makers = [named("compressor", name.strip(), COMPRESSORS) for name in names.split(",")]
    members = tuple(make(alphabet, own_seed) for make in makers)
    return members[0] if len(members) == 1 else Portfolio(alphabet, members)


def improve(old: Compressor, history: Symbols, timed: bool = False) -> Improvement:
    new = old.improved(history, timed)
    return Improvement(new, old.bits(history, timed), new.bits(history, timed))
