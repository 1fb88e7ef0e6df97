"""How often `surprise` finds a wrong symbol or a planted change, and how often it sees a change that is not.

python surprise.py [RUNS [SEED]]. The defaults were chosen on the seed 0.
"""

import math
import sys
import time
from functools import partial

import numpy as np
from scipy.signal import lfilter

import algoprob
from algoprob.models.changes import changes_in_numbers

NEAR = 10  # symbols


def coin(rng, length, p):
    return (rng.random(length) < p).astype(int)


def die(rng, length, size, concentration):
    return rng.choice(size, length, p=rng.dirichlet([concentration] * size))


def sticky(rng, length, stay):
    return coin(rng, length, 1 - stay).cumsum() % 2


def chain(rng, length, size, order):
    ends, symbols = rng.dirichlet([0.7] * size, [size] * order).cumsum(-1), [0] * order
    for uniform in rng.random(length + 100):
        symbols.append(min(int(ends[tuple(symbols[-order:])].searchsorted(uniform)), size - 1))
    return np.array(symbols[-length:])


def cycle(rng, length, size, noise=0.0):
    while len(set(word := rng.integers(size, size=rng.integers(2, 9)))) < 2:
        pass
    return (np.resize(word, length) + coin(rng, length, noise)) % size


def thue_morse(length):
    return np.array([n.bit_count() % 2 for n in range(length)])


def with_error(rng, symbols):
    place = rng.integers(len(symbols) // 2, len(symbols))
    symbols[place] = rng.choice(np.setdiff1d(symbols, symbols[place]))
    return symbols, place


def two_cycles(rng, before, after, size):
    first = cycle(rng, before + 60, size)
    while (second := cycle(rng, after, size))[:NEAR].astype("u1").tobytes() in first.astype("u1").tobytes():
        pass
    return first[:before], second


PATTERNS = {
    "a cycle of bits": lambda rng, n: cycle(rng, n, 2),
    "a cycle of 4 symbols": lambda rng, n: cycle(rng, n, 4),
    "a cycle of 10 symbols": lambda rng, n: cycle(rng, n, 10),
    "Thue-Morse": lambda rng, n: thue_morse(n),
}
STEADY = PATTERNS | {
    "a fair coin": lambda rng, n: coin(rng, n, 0.5),
    "a coin of 0.1": lambda rng, n: coin(rng, n, 0.1),
    "a die of 4": lambda rng, n: die(rng, n, 4, 3),
    "a die of 26": lambda rng, n: die(rng, n, 26, 1),
    "a chain that stays with 0.9": lambda rng, n: sticky(rng, n, 0.9),
    "a chain of order 3": lambda rng, n: chain(rng, n, 2, 3),
    "a chain of order 2 on 4 symbols": lambda rng, n: chain(rng, n, 4, 2),
    "a cycle with 3% noise": lambda rng, n: cycle(rng, n, 2, 0.03),
    "a cycle with one wrong symbol": lambda rng, n: with_error(rng, cycle(rng, n, 4))[0],
}
PLANTED = {
    "a coin of 0.2, then 0.8": lambda rng, m, n: (coin(rng, m, 0.2), coin(rng, n, 0.8)),
    "a coin of 0.5, then 0.9": lambda rng, m, n: (coin(rng, m, 0.5), coin(rng, n, 0.9)),
    "a burst of 0.9 within a coin of 0.1": lambda rng, m, n: (
        coin(rng, m, 0.1),
        coin(rng, 50, 0.9),
        coin(rng, n, 0.1),
    ),
    "zeros, then ones": lambda rng, m, n: ([0] * m, [1] * n),
    "a chain that stays, then one that switches": lambda rng, m, n: (
        sticky(rng, m, 0.8),
        sticky(rng, n, 0.2),
    ),
    "two cycles of bits": lambda rng, m, n: two_cycles(rng, m, n, 2),
    "two cycles of 4 symbols": lambda rng, m, n: two_cycles(rng, m, n, 4),
    "a cycle, then a coin": lambda rng, m, n: (cycle(rng, m, 2), coin(rng, n, 0.5)),
    "two chains on 4 symbols": lambda rng, m, n: (chain(rng, m, 4, 1), chain(rng, n, 4, 1)),
}
STEADY_NUMBERS = {
    "normal noise": lambda rng, n: rng.normal(50, 1, n),
    "heavy-tailed noise": lambda rng, n: 50 + rng.standard_t(3, n),
    "noise with one outlier": lambda rng, n: rng.normal(50, 1, n) + 12 * (np.arange(n) == n // 2),
    "a noisy trend": lambda rng, n: rng.normal(0, 1, n) + np.arange(n) / 10,
    "a random walk": lambda rng, n: rng.normal(0, 1, n).cumsum(),
    "an autoregression": lambda rng, n: lfilter([1], [1, -0.7], rng.normal(0, 1, n)),
    "a growing season": lambda rng, n: np.exp(
        4 + np.arange(n) / 200 + np.resize(rng.normal(0, 0.2, 12), n) + rng.normal(0, 0.03, n)
    ),
    "counts": lambda rng, n: rng.poisson(20, n).astype(float),
}
PLANTED_NUMBERS = {
    "a step of 2 deviations": lambda rng, m, n: (rng.normal(50, 1, m), rng.normal(52, 1, n)),
    "a step of 10 deviations": lambda rng, m, n: (rng.normal(50, 1, m), rng.normal(60, 1, n)),
    "three times the deviation": lambda rng, m, n: (rng.normal(50, 1, m), rng.normal(50, 3, n)),
    "counts of 20, then 30": lambda rng, m, n: (rng.poisson(20, m).astype(float), rng.poisson(30, n)),
}


def spelled(symbols):
    return "".join(chr(ord("a") + symbol) for symbol in symbols)


def changes(symbols):
    return algoprob.surprise(spelled(symbols), "kt").changes  # they do not depend on the model


def number_changes(values):
    """Those of `surprise(values, "series")`, without the entropies, which would take most of the time."""
    steps = values if (values == values.round()).all() else values * 100
    numbers, times = steps.round().astype(int).astype(object), np.arange(len(steps))
    if not changes_in_numbers(numbers, times, math.inf):  # the model can only remove changes, and is slow
        return []
    steady_bits = algoprob.make_model("series", "numbers").code_length(numbers)
    return [own.position for own in changes_in_numbers(numbers, times, steady_bits)]


def wrong_is_top(rng, pattern, model="universal"):
    symbols, place = with_error(rng, pattern(rng, rng.integers(80, 200)))
    return algoprob.surprise(spelled(symbols), model).top[0] == place


def is_found(rng, pieces, changes=changes):
    parts = pieces(rng, *rng.integers(60, 400, 2))
    found, planted = changes(np.concatenate(parts)), np.cumsum(list(map(len, parts)))[:-1]
    return len(found) == len(planted) and bool(np.abs(found - planted).max() <= NEAR)


def is_false(rng, source, changes=changes):
    return bool(changes(source(rng, rng.integers(50, 800))))


def main(runs=40, seed=1):
    for title, trial, cases, count in [
        ("The wrong symbol is the top surprise", wrong_is_top, PATTERNS, runs // 8),
        ("The planted changes are found within ten symbols, and no others", is_found, PLANTED, runs),
        ("A steady source shows a change", is_false, STEADY, runs),
        ("Planted changes in measurements", partial(is_found, changes=number_changes), PLANTED_NUMBERS, runs),
        (
            "Steady measurements show a change",
            partial(is_false, changes=number_changes),
            STEADY_NUMBERS,
            runs,
        ),
    ]:
        rng, wall, cpu = np.random.default_rng(seed), time.perf_counter(), time.process_time()
        print(title)
        for name, case in cases.items():
            print(f"  {name:45}{sum(trial(rng, case) for _ in range(count)):4} of {count}", flush=True)
        print(f"  {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
