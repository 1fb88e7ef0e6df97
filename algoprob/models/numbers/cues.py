"""What speaks for or against a number as the next term, where no formula fits all the terms.

Part of a sequence often has a rule though the whole has none that a search finds: every third term, a
diagonal of a triangle, the terms' parity. A cue is a name for one such observation. hunches.py weighs them.

The names are the keys of hunches.toml. After a change to a name, a rule or a limit, fit that file again.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from operator import mul

from flint import fmpz

Terms = list[int]
Rule = Callable[[Terms], int | None]  # the next term, if the terms are enough for one

# These are choices, not tuned.
LONGEST_RUN = 3  # of right guesses; a longer one is the same cue
STRIDES = range(1, 7)
MODULI = 2, 3, 4, 5, 6, 8
RECENT = 12  # terms
HITS_A_GRADE, HIGHEST_GRADE = 2, 3  # a habit is graded by its hits among those
MOST_VALUE_SIGHTINGS, MOST_STEP_SIGHTINGS = 5, 4  # more are the same cue
TREND_STEPS, TREND_REACH = 4, 3  # the numbers so near to the mean of so many last steps are candidates
PRIME_REACH = 120  # and after primes, so are the primes up to so far ahead
LARGEST_PRIME = 10**12  # a larger number is not tested


def _polynomial(degree: int) -> Rule:
    """The difference of order `degree` + 1 is 0."""
    weights = [(-1) ** back * math.comb(degree + 1, back + 1) for back in range(degree + 1)]
    return lambda terms: sum(map(mul, weights, reversed(terms))) if len(terms) > degree else None


def _same_ratio(terms: Terms) -> int | None:
    is_whole = len(terms) > 1 and terms[-2] and terms[-1] ** 2 % terms[-2] == 0
    return terms[-1] ** 2 // terms[-2] if is_whole else None


def _as_before(length: int) -> Rule:
    """What followed when the last `length` terms came before."""

    def rule(terms: Terms) -> int | None:
        ends = range(len(terms) - 1, length - 1, -1)
        return next((terms[end] for end in ends if terms[end - length : end] == terms[-length:]), None)

    return rule


def _on_steps(rule: Rule) -> Rule:
    return lambda terms: None if (step := rule(_steps(terms))) is None else terms[-1] + step


def _steps(terms: Terms) -> Terms:
    return [later - earlier for earlier, later in pairwise(terms)]


def _least_unused(terms: Terms) -> int:
    """Above the least term."""
    return min({term + 1 for term in terms} - set(terms))


# SMOOTH and REPEATING rules are judged by their latest run of right guesses, and HABITS by their recent hits.
SMOOTH: dict[str, Rule] = {f"degree {degree}": _polynomial(degree) for degree in range(4)} | {
    "ratio": _same_ratio,
    "ratio of steps": _on_steps(_same_ratio),
}
REPEATING: dict[str, Rule] = {f"after {length}": _as_before(length) for length in (1, 2, 3, 5)}
REPEATING |= {f"step {name}": _on_steps(rule) for name, rule in REPEATING.items()}
HABITS: dict[str, Rule] = {
    "0": lambda terms: 0,
    "1": lambda terms: 1,
    "n": len,
    "n + 1": lambda terms: len(terms) + 1,
    "least unused": _least_unused,
    "record + 1": lambda terms: max(terms) + 1,
    "a(n/2)": lambda terms: terms[len(terms) // 2],
    "a((n - 1)/2)": lambda terms: terms[(len(terms) - 1) // 2],
    "2a((n - 1)/2)": lambda terms: 2 * terms[(len(terms) - 1) // 2],
    "sum of two": lambda terms: sum(terms[-2:]),
}

# The length of each row, where the terms are read as a triangle.
SHAPES: dict[str, Callable[[int], int]] = {
    "triangle": lambda row: row + 1,
    "odd rows": lambda row: 2 * row + 1,
    "half rows": lambda row: row // 2 + 1,
    "wide triangle": lambda row: row + 2,
}


def cues_of(terms: Terms) -> dict[int, list[str]]:
    """Each number that is worth a thought after two or more terms, with its cues."""
    cues = defaultdict(list)
    for cue, guess in (*_guesses(terms), *_triangle_guesses(terms)):
        if guess is not None:
            cues[guess].append(cue)
    traits = _Traits(terms)
    return {number: [*cues.get(number, []), *traits.of(number)] for number in {*cues, *traits.candidates()}}


def _tried(label: str, rules: dict[str, Rule], terms: Terms) -> Iterator[tuple[str, int | None]]:
    """The guess of each rule, named by how many of the last terms it got right."""
    for name, rule in rules.items():
        yield f"{label}, {name}, run {_run_of(rule, terms)}", rule(terms)


def _run_of(rule: Rule, terms: Terms) -> int | str:
    if len(terms) < 2 or rule(terms[:-1]) is None:
        return "untried"
    most = min(LONGEST_RUN, len(terms) - 1)
    return next((run for run in range(most) if rule(terms[: -run - 1]) != terms[-run - 1]), most)


def _guesses(terms: Terms) -> Iterator[tuple[str, int | None]]:
    count, steps = len(terms), _steps(terms)
    for stride in STRIDES:
        yield from _tried(f"stride {stride}", SMOOTH, terms[count % stride :: stride])
        if stride > 1:
            own_steps = steps[len(steps) % stride :: stride]
            for cue, step in _tried(f"steps at stride {stride}", SMOOTH, own_steps):
                yield cue, None if step is None else terms[-1] + step
    yield from _tried("all", REPEATING, terms)
    for name, rule in HABITS.items():
        hits = sum(rule(terms[:end]) == terms[end] for end in range(max(count - RECENT, 1), count))
        yield f"{name}, hits {min(hits // HITS_A_GRADE, HIGHEST_GRADE)}", rule(terms)


def _triangle_guesses(terms: Terms) -> Iterator[tuple[str, int | None]]:
    """An edge that rises evenly hints at a shape. Only the usual one is tried without that."""
    for shape, length_of in SHAPES.items():
        rows, last = list[Terms](), terms
        while len(last) >= (length := length_of(len(rows))):
            rows.append(last[:length])
            last = last[length:]
        column, from_end = len(last), length - len(last)
        edges = sum(_is_straight([row[end] for row in rows[1:]]) for end in (0, -1))
        if shape != "triangle" and not edges:
            continue
        label = f"{shape}, edges {edges}"
        yield from _tried(f"{label}, column", SMOOTH, [row[column] for row in rows if len(row) > column])
        yield from _tried(
            f"{label}, diagonal", SMOOTH, [row[-from_end] for row in rows if len(row) >= from_end]
        )
        if from_end <= column and len(rows) > 2 and all(row == row[::-1] for row in rows):
            yield f"{shape}, mirror", last[from_end - 1]
        if shape == "triangle" and column and from_end > 1:
            sums = (own[1:-1] == list(map(sum, pairwise(above))) for above, own in pairwise(rows[-3:]))
            yield f"Pascal's rule, rows {sum(sums)}", sum(rows[-1][column - 1 : column + 1])


def _is_straight(terms: Terms) -> bool:
    return len(terms) > 2 and len(set(_steps(terms))) == 1


class _Traits:
    """What the terms have in common, which a number may share or lack."""

    def __init__(self, terms: Terms) -> None:
        self.terms, self.steps = terms, _steps(terms)
        self.counts, self.step_counts = Counter(terms), Counter(self.steps)
        self.least, self.greatest = min(terms), max(terms)
        # The first terms are often exceptions, as 2 and 3 are among the primes.
        self.residues = {modulus: {term % modulus for term in terms[2:]} for modulus in MODULI}
        self.narrowness = sum(len(own) < modulus for modulus, own in self.residues.items()) // 2
        self.are_primes = all(map(_is_prime, terms[1:]))
        repeats = len(terms) - len(self.counts)
        self.kind = "few values" if 2 * repeats > len(terms) else "some repeats" if repeats else "distinct"
        if min(self.steps[1:], default=0) > 0:
            self.kind = "rising"

    def candidates(self) -> Iterator[int]:
        """Numbers that are worth a thought, though no rule may guess them."""
        last, recent = self.terms[-1], self.steps[-TREND_STEPS:]
        trend = last + sum(recent) // len(recent)
        yield from range(trend - TREND_REACH, trend + TREND_REACH + 1)
        yield from (last + step for step in self.steps[-RECENT:])
        if self.kind != "rising":
            yield from self.counts
        if self.are_primes:
            yield from filter(_is_prime, range(last + 1, last + PRIME_REACH))

    def of(self, number: int) -> Iterator[str]:
        """Its cues."""
        kind, step = self.kind, number - self.terms[-1]
        way = "up" if step > 0 else "down" if step else "level"
        yield f"{kind}, {way}{'' if self.least <= number <= self.greatest else ' to a record'}"
        yield f"{kind}, value seen {min(self.counts[number], MOST_VALUE_SIGHTINGS)}"
        yield f"{kind}, step seen {min(self.step_counts[step], MOST_STEP_SIGHTINGS)}"
        new = next((modulus for modulus, own in self.residues.items() if number % modulus not in own), 0)
        yield f"{kind}, new residue modulo {new}"
        yield f"{kind}, narrow residues {self.narrowness}, {'new' if new else 'old'}"
        if self.are_primes:
            yield f"primes, {'prime' if _is_prime(number) else 'composite'}"


def _is_prime(number: int) -> bool:
    return 1 < number < LARGEST_PRIME and bool(fmpz(number).is_prime())
