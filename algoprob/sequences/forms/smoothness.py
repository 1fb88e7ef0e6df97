"""Quick guesses at which lists of numbers are regular.

A search for formulas is too slow to try every way to read a question, or every number in a gap. These guesses
only choose what is searched, and no probability comes from them.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

Track = Sequence[int | None]  # with None in the gaps
Point = tuple[int, int]  # a position, and the number there
Number = int | Fraction

# These trade guesses for time. They are choices, not tuned.
DEPTH = 3  # differences or ratios, taken one after another
LAGS = 1, 2, 3, 4  # of the first differences
RATIO_PARTS = 720  # a ratio is worth following if its denominator divides this
MOST_FACTOR = 16  # by which a gap is tried as a multiple of its neighbour
MOST_POINTS = 5  # that a polynomial goes through
MOST_BETWEEN = 48  # numbers between a gap's neighbours, for all to be tried
WINDOW = 6  # terms on each side of a gap that judge it


def roughness(numbers: Sequence[Number], depth: int = DEPTH) -> float:
    """About the bits of the numbers, written as they are or as differences or ratios.

    >>> roughness([2, 4, 8, 16, 32]) < roughness([2, 4, 9, 16, 32])
    True
    """
    sizes = [_size(number) for number in numbers]
    best = sum(sizes)
    if depth and best:
        for kept, rest in _undone(numbers, LAGS if depth == DEPTH else LAGS[:1]):
            if rest:
                best = min(best, sum(sizes[:kept]) + kept + roughness(rest, depth - 1))
    return best


def _size(number: Number) -> float:
    return 2 * math.log2(abs(number.numerator) * number.denominator) + 3 if number else 0.0


def _undone(numbers: Sequence[Number], lags: Sequence[int]) -> Iterator[tuple[int, Sequence[Number]]]:
    """How many of the numbers are kept, and what gives the others."""
    for lag in lags:
        pairs = list(zip(numbers, numbers[lag:], strict=False))
        yield lag, [later - earlier for earlier, later in pairs]
        if all(earlier and RATIO_PARTS * later % earlier == 0 for earlier, later in pairs):
            yield lag, [Fraction(later, earlier) - 1 for earlier, later in pairs]
    yield 2, [third - sum(pair) for pair, third in zip(pairwise(numbers), numbers[2:], strict=False)]


def polynomial(points: Sequence[Point], position: int) -> Fraction:
    """The value there of the polynomial through the points, by Lagrange's formula."""
    total = Fraction()
    for own, number in points:
        others = [other for other, _ in points if other != own]
        above, below = (math.prod(at - other for other in others) for at in (position, own))
        total += Fraction(number * above, below)
    return total


def ratio(first: Number, later: Number, steps: int) -> Fraction | None:
    """That of a geometric series which leads from one to the other, if it is rational."""
    with suppress(ZeroDivisionError, OverflowError):
        power = Fraction(later, first)
        top, bottom = (round(abs(part) ** (1 / steps)) for part in power.as_integer_ratio())
        root = Fraction(-top if power < 0 else top, bottom)
        return root if root and root**steps == power else None
    return None


def geometric(points: Sequence[Point], position: int) -> Fraction | None:
    """The value there of the geometric series through two points."""
    (start, first), (end, last) = sorted(points)
    factor = ratio(first, last, end - start)
    return factor and first * factor ** (position - start)


def gaps_of(track: Track) -> list[int]:
    return [position for position, number in enumerate(track) if number is None]


def completions(track: Track) -> list[tuple[int, ...]]:
    """Ways to fill the gaps, the smoothest first. A track that has gaps gets at least two.

    >>> completions([3, None, 12, None, 48])[0]
    (3, 6, 12, 24, 48)
    """
    gaps = gaps_of(track)
    guesses = {gap: list(_interpolated(track, gap)) for gap in gaps}
    near = sorted({at for gap in gaps for at in range(max(gap - WINDOW, 0), gap + WINDOW + 1)})
    bits: dict[tuple[int, ...], float] = {}

    def judged(numbers: tuple[int, ...]) -> float:
        if numbers not in bits:
            bits[numbers] = roughness([numbers[at] for at in near if at < len(numbers)])
        return bits[numbers]

    # Each way to interpolate fills all the gaps at once. Then each gap is improved alone.
    ways = range(len(guesses[gaps[0]]) if gaps else 1)
    starts = (tuple(guesses[at][way] if own is None else own for at, own in enumerate(track)) for way in ways)
    best = min(starts, key=judged)
    for gap in gaps:
        tried = dict.fromkeys([*guesses[gap], *_nearby(best, gap)])
        best = min(((*best[:gap], number, *best[gap + 1 :]) for number in tried), key=judged)
    return sorted(bits, key=bits.__getitem__)


def _interpolated(track: Track, gap: int) -> Iterator[int]:
    """A guess for each curve through the nearest numbers, or through every other one."""
    known = [(position, number) for position, number in enumerate(track) if number is not None]
    known.sort(key=lambda point: abs(point[0] - gap))
    for points in known, [point for point in known if (point[0] - gap) % 2 == 0] or known:
        yield from (round(polynomial(points[:count], gap)) for count in range(1, MOST_POINTS + 1))
        yield round((len(points) > 1 and geometric(points[:2], gap)) or points[0][1])


def _nearby(numbers: Sequence[int], gap: int) -> Iterator[int]:
    """Numbers that are there already, and those that lie between the neighbours or come from them."""
    yield from (numbers[gap] + step for step in (0, -1, 1))
    around = [*numbers[max(gap - WINDOW, 0) : gap], *numbers[gap + 1 : gap + WINDOW + 1]]
    yield from around
    before, after = numbers[max(gap - 2, 0) : gap], numbers[gap + 1 : gap + 3]
    yield sum(before)
    yield from (later - earlier for earlier, later in pairwise([*before[-1:], *after]))
    low, high = sorted([before[-1] if before else 0, after[0] if after else 0])
    if high - low <= MOST_BETWEEN:
        yield from range(low, high)
    else:
        yield from (low * factor for factor in range(2, MOST_FACTOR + 1))
