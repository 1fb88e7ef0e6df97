"""Slow, obvious versions of the statistical models, and sequences to try them on."""

import math
from collections import defaultdict
from fractions import Fraction

import numpy as np


def repetitive(rng, alphabet_size, length):
    """Random symbols mixed with copies of earlier stretches, so that long contexts come again."""
    used = rng.integers(alphabet_size, size=6).tolist() + [0, alphabet_size - 1]
    symbols = []
    while len(symbols) < length:
        start = rng.integers(len(symbols) + 1)
        symbols += symbols[start : start + rng.integers(12)] + [int(rng.choice(used))]
    return symbols[:length]


def ctw_probability(symbols, alphabet_size, depth, past=()):
    """The definition, in exact fractions."""
    padded = [0] * depth + [*past, *symbols]

    def weighted(positions, level):
        counts, estimate, children = defaultdict(int), Fraction(1), defaultdict(list)
        for total, position in enumerate(positions):
            estimate *= Fraction(2 * counts[padded[position]] + 1, 2 * total + alphabet_size)
            counts[padded[position]] += 1
        if level == depth:
            return estimate
        for position in positions:
            children[padded[position - level - 1]].append(position)
        return (estimate + math.prod(weighted(child, level + 1) for child in children.values())) / 2

    return weighted(range(depth + len(past), len(padded)), 0)


def ctw_bits(symbols, alphabet_size, depth):
    probability = ctw_probability(symbols, alphabet_size, depth)
    return math.log2(probability.denominator) - math.log2(probability.numerator)


def ppm_table(symbols, alphabet_size, weights, contexts, learning_rate):
    """PPM with no automaton and no calculus: states by string search, gradients by complex steps."""
    weights = weights.reshape(3, 2, 16, 2).copy()
    squares = np.full(weights.shape, 0.1)
    tallies, table = {}, []  # a state's longest context → its counts and the parts of them passed on
    for t, symbol in enumerate(symbols):
        past = tuple(symbols[:t])
        states = _states(past)
        for context in states:
            if context not in tallies:
                longer = [old for old in tallies if old[len(old) - len(context) :] == context]
                passed = tallies[min(longer, key=len)][1] if longer else np.zeros(alphabet_size)
                tallies[context] = np.array([passed, passed])
        chain = [tallies[context] for context in states[1 : contexts + 1]]
        features = []
        for place, (counts, _) in enumerate(chain, 1):
            length, distinct = len(states[place]), np.count_nonzero(counts)
            span = length - len(states[place + 1]) if length else 0
            flags = [int(distinct == 1), int(distinct == 1), int(place == 1)]
            features.append(([0, 1, 2], flags, [_size_class(size) for size in (length, span, distinct)]))
        logits = np.array([weights[rows].sum(axis=0) for rows in features])
        row, shares = _blend(chain, logits, alphabet_size)
        table.append(row)

        for place, column in np.ndindex(len(chain), 2):
            nudged = logits.astype(complex)
            nudged[place, column] += 1e-20j
            gradient = np.log(_blend(chain, nudged, alphabet_size)[0][symbol]).imag * 1e20
            cells = (*features[place], column)
            squares[cells] += gradient**2
            weights[cells] += learning_rate * gradient / np.sqrt(squares[cells])
        share = 1.0
        for tally, from_below in zip(chain, shares, strict=True):
            if tally[0, symbol]:
                tally[:, symbol] += share, share * from_below[symbol]
                share *= from_below[symbol]
        for context in states:
            if not tallies[context][0, symbol]:
                tallies[context][:, symbol] = 1
    return np.array(table)


def _states(past):
    """The suffixes, longest first, that have occurred more often than the next longer one."""
    longest = {}
    for start in range(len(past) + 1):
        suffix = past[start:]
        occurrences = sum(past[at : at + len(suffix)] == suffix for at in range(start + 1))
        longest.setdefault(occurrences, suffix)
    return list(longest.values())


def _size_class(size):
    return sum(size >= bound for bound in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192))


def _blend(chain, logits, alphabet_size):
    row, shares = np.full(alphabet_size, 1 / alphabet_size), []
    for (counts, passed), (log_alpha, logit) in zip(chain[::-1], logits[::-1], strict=True):
        alpha, discount = np.exp(log_alpha), 1 / (1 + np.exp(-logit))
        from_below = (alpha + discount * passed.sum()) * row
        mass = counts - discount * passed + from_below
        row = mass / mass.sum()
        shares.insert(0, from_below / mass)
    return (1 - 2**-24) * row + 2**-24 / alphabet_size, shares


def assert_streams_agree(make, symbols, rng):
    """One block, random blocks and single steps all give the same predictions."""
    whole = make().observe(symbols, table=True)
    np.testing.assert_allclose(whole.table.sum(axis=1), 1, rtol=1e-12)
    np.testing.assert_allclose(whole.table[np.arange(len(symbols)), symbols], whole.seen, rtol=1e-12)
    model, start = make(), 0
    while start < len(symbols):
        np.testing.assert_allclose(model.conditional(), whole.table[start], rtol=1e-12)
        stop = start + rng.choice([0, 1, 1, 1, 7, 60, 900])
        if stop == start + 1:
            model.update(symbols[start])
        else:
            np.testing.assert_array_equal(model.observe(symbols[start:stop]).seen, whole.seen[start:stop])
        start = stop
