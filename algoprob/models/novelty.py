"""The chance that the next symbol is one that has not come yet.

A model knows only its alphabet. Where that was inferred from the input, each position first gets a question
of its own: is its symbol new? Every sequence starts with new symbols and their rate θ then falls, so only
the later half of the input counts, and θ is taken as steady there. Not even its order of magnitude is known,
so its prior has the density 1/θ. With k new symbols among those m, the posterior is Beta(k, m - k + 1), and

    P(the next symbol is new) = k / (m + 1),

which is below 1, and is 0, as the limit, once new symbols have stopped. The model shares out the rest.

The whole numbers never run out, so among them k is raised by UNSEEN_NUMBER.
"""

import numpy as np

from algoprob.sequences import Sequence

# Of sequences of the OEIS with a few values, none new in the later half of 32 or 64 terms, about so many in
# m + 1 have a new one next.
UNSEEN_NUMBER = 1 / 2


class Novelty:
    def __init__(self, data: Sequence, are_numbers: bool = False) -> None:
        self._unseen = UNSEEN_NUMBER if are_numbers and data.open_alphabet else 0.0
        first = np.full(len(data.alphabet), len(data))
        if data.open_alphabet:
            np.minimum.at(first, data.symbols, np.arange(len(data)))
        (seen,) = np.nonzero(first < len(data))
        self._arrivals = np.sort(first[seen])
        self.name = _unused_name({data.alphabet[place] for place in seen.tolist()})

    def chance(self, length: int) -> float:
        """After `length` symbols: the input, and then any that it holds already."""
        return (self.arrivals(length) + self._unseen) / (length // 2 + 1)

    def arrivals(self, length: int) -> int:
        """How many symbols are new in the later half."""
        return len(self._arrivals) - int(self._arrivals.searchsorted(length - length // 2))


def _unused_name(taken: set[str]) -> str:
    name = "another" if "other" in taken else "other"
    while name in taken:
        name = f"yet {name}"
    return name
