"""Searched machines whose M is known in closed form. The benchmark of the estimate uses them too."""

import math

# Steps never bind, so that M is the sum over all programs.
CYCLES = {"family": "flowchart", "codes": {"print": "1", "jump": "0"}, "steps_per_symbol": 1}
COUNTER = {"family": "brainfuck", "instructions": "+.", "max_steps": 10_000}


def cycles_bits(x):
    """A program prints k symbols, and then either x is over, or it jumps back to one of its k nodes."""
    mass = 4.0 ** -len(x)
    for k in range(1, len(x)):
        width = k.bit_length() - 1
        for node in range(k):
            if all(x[t] == x[t - (k - node)] for t in range(k, len(x))):
                index_bits = width if node < 2 ** (width + 1) - k else width + 1
                mass += 4.0**-k * 2.0 ** -(1 + index_bits)
    return -math.log2(mass)


def counter_bits(x):
    """Between prints come j increments with the chance 2^-(j + 1), and j is even with the chance 2/3."""
    return -sum(math.log2(2 / 3 if now == last else 1 / 3) for last, now in zip("0" + x, x, strict=False))
