"""Looking for programs whose output is only close to the input.

A sequential decoder finds a message in noise by following a guess only while it stays plausible. So does
the walk: a program's cost is its length plus a price for each wrong symbol, and it is left, unbooked, once
that passes a threshold. The threshold rises with the output, since even the right program meets some noise.
"""

from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Symbols
from algoprob.core.compiling import outline, unsigned


class Decoder(NamedTuple):
    """Its numbers are in the unit of the machine's lengths."""

    heard: Symbols = np.zeros(0, np.int32)  # the input; empty for no decoding
    price: float = 0.0  # of a symbol that is not as heard
    threshold: float = 0.0
    rise: float = 0.0  # of the threshold, for each symbol printed


@outline
def implausible(decoder: Decoder, output: Symbols, printed: int, length: int) -> bool:
    wrong = 0
    for position in range(unsigned(printed)):
        wrong += output[position] != decoder.heard[position]
    return length + decoder.price * wrong > decoder.threshold + decoder.rise * printed
