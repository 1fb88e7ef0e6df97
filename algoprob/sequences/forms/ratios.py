"""Fractions as numerators and denominators, and decimals as those, as powers or as steps.

Reducing hides a pattern: 1/3, 1/2, 3/5, 2/3 is 1/3, 2/4, 3/5, 4/6. The terms that it left alone give it away,
so a simple curve through a few numerators or denominators is tried for all of them.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from functools import partial
from itertools import combinations, islice

from algoprob.core.forecast import log_literal_chance
from algoprob.core.report import shortened
from algoprob.sequences.forms.form import PLAUSIBLE, Form, Items, Reading, Term, track_of
from algoprob.sequences.forms.smoothness import geometric, polynomial, ratio
from algoprob.sequences.measurements import FLOAT_DIGITS, Measurements, written
from algoprob.sequences.numerals import name_of

MOST_ANCHORS = 6  # of the first terms, which a curve may go through; a choice, not tuned
FEWEST_DECIMALS = 3  # any two are in some ratio
HIGHEST_POWER = 2000  # the most terms that are given and asked for; a rival formula may explode
LONGEST_START = 60  # characters of the terms that the `Read` line shows
PARTS = "as numerators and denominators"

_PART = r"(0|[1-9]\d{0,999})"  # with a zero in front, as in 01/2024, it is a date or a label
_FRACTION = re.compile(rf"([-+−–]?)(?:{_PART} )?{_PART}(?: ?[/⁄] ?{_PART})?")

Pair = tuple[int, int]
Values = dict[int, Fraction]  # by position


def fractions(items: Items) -> Form | None:
    """Answers are reduced, unless a term of the question is not."""
    matches = {at: _FRACTION.fullmatch(name_of(item)) for at, item in enumerate(items) if item is not None}
    parts = {at: match.groups() for at, match in matches.items() if match and (match[4] or not match[2])}
    are_objects = any(isinstance(item, Fraction) for item in items)
    if len(parts) < len(matches) or not (are_objects or any(own[-1] for own in parts.values())):
        return None
    typed = {at: _pair(*own) for at, own in parts.items()}
    if not all(bottom for _, bottom in typed.values()):
        return None
    are_reduced = all(math.gcd(*pair) == 1 for pair in typed.values())
    are_mixed = any(whole for _, whole, _, _ in parts.values())

    def term(top: int, bottom: int) -> Term:
        value = Fraction(top, bottom)
        name = _name(value, are_mixed) if are_reduced else f"{name_of(top)}/{name_of(bottom)}"
        return Term(name, value if are_objects else name, value)

    values = {at: Fraction(*pair) for at, pair in typed.items()}
    readings = [_reading(PARTS, typed, len(items), term)]
    return Form("fraction", readings + (list(_unreduced(values, len(items), term)) if are_reduced else []))


def _pair(sign: str, whole: str | None, top: str, bottom: str | None) -> Pair:
    below = int(bottom or 1)
    return (1 if sign in "+" else -1) * (int(whole or 0) * below + int(top)), below


def _name(value: Fraction, is_mixed: bool) -> str:
    top, bottom = value.as_integer_ratio()
    if is_mixed and abs(top) > bottom > 1:
        return f"{name_of(int(value))} {_name(abs(value) % 1, False)}"
    return f"{name_of(top)}/{name_of(bottom)}" if bottom > 1 else name_of(top)


def numbers(items: Items, known: Sequence[int] | Measurements) -> Form | None:
    """Whole numbers or decimals, of which `known` are those outside the gaps. Most need no form."""
    steps, places = (known.steps, known.places) if isinstance(known, Measurements) else (known, 0)
    at_steps = dict(zip((at for at, item in enumerate(items) if item is not None), steps, strict=True))
    kind = Decimal if any(isinstance(item, Decimal) for item in items) else float

    def in_steps(number: int) -> Term:
        name = written(number, places)
        return Term(name, kind(name) if places else number, Fraction(number, 10**places))

    def in_parts(top: int, bottom: int) -> Term:
        # A decimal that ends has no more digits than the two have bits. Others are cut as floats are.
        digits = top.bit_length() + bottom.bit_length()
        ends = Fraction(top * 10**digits, bottom).denominator == 1
        name = f"{Context(digits if ends else FLOAT_DIGITS).divide(top, bottom):f}"
        return Term(name, kind(name), Fraction(top, bottom))

    readings, has_gaps = list[Reading](), len(steps) < len(items)
    if has_gaps:
        how = f"counted in steps of {written(1, places)}" if places else ""
        readings.append(Reading(how, {"number": list(map(at_steps.get, range(len(items))))}, in_steps))
    values = {at: Fraction(number, 10**places) for at, number in at_steps.items()}
    are_decimals = places and len(steps) >= FEWEST_DECIMALS
    if are_decimals and (factor := _common_ratio(values)) and factor.denominator > 1:
        readings.append(_powers(values, factor, len(items), in_parts))
    elif are_decimals and all(number % 10 == 0 for number in steps[:-1]):  # they may need ever more digits
        reduced = {at: value.as_integer_ratio() for at, value in values.items()}
        ways = [_reading(PARTS, reduced, len(items), in_parts), *_unreduced(values, len(items), in_parts)]
        # Over one denominator, they would be steps again.
        readings += [own for own in ways if len(set(own.tracks["denominator"]) - {None}) > 1]
    least_chance = 0.0 if has_gaps else PLAUSIBLE  # a gap among numbers can be nothing else
    return Form("decimal" if places else "whole number", readings, least_chance) if readings else None


def _powers(values: Values, factor: Fraction, length: int, term: Callable[[int, int], Term]) -> Reading:
    """Of a geometric series, whose first term and `factor` are paid for as literals."""
    first = values[min(values)] / factor ** min(values)

    def raised(power: int) -> Term:
        if abs(power) > HIGHEST_POWER:
            raise OverflowError
        return term(*(first * factor**power).as_integer_ratio())

    how = f"as {raised(0).name} times the powers of {term(*factor.as_integer_ratio()).name}"
    bits = -sum(map(log_literal_chance, [*first.as_integer_ratio(), *factor.as_integer_ratio()]))
    return Reading(how, {"power": [at if at in values else None for at in range(length)]}, raised, bits)


def _common_ratio(values: Values) -> Fraction | None:
    (start, first), *later = values.items()
    factor = ratio(first, later[0][1], later[0][0] - start) if later else None
    return factor if factor and all(own == first * factor ** (at - start) for at, own in later) else None


def _reading(how: str, pairs: dict[int, Pair], length: int, term: Callable[[int, int], Term]) -> Reading:
    spread = list(map(pairs.get, range(length)))
    tops, bottoms = track_of(lambda pair: pair[0], spread), track_of(lambda pair: pair[1], spread)
    if len(set(bottoms) - {None}) == 1 < len(set(tops) - {None}):  # the gaps share a common denominator
        bottoms = [next(filter(None, bottoms))] * length
    return Reading(how, {"numerator": tops, "denominator": bottoms}, term)


def _unreduced(values: Values, length: int, term: Callable[[int, int], Term]) -> Iterator[Reading]:
    for bottoms in _denominators(values):
        pairs = {at: (int(value * bottoms[at]), int(bottoms[at])) for at, value in values.items()}
        names = ("/".join(map(name_of, pairs[at])) if at in pairs else "?" for at in range(length))
        start = shortened(", ".join(islice(names, LONGEST_START)), LONGEST_START)
        yield _reading(f"taken as {start}", pairs, length, term)


def _denominators(values: Values) -> Iterator[Values]:
    """Others that the values may have had. Those of a geometric series are taken for sure."""
    if (factor := _common_ratio(values)) and factor.denominator > 1:
        start = min(values)
        first = (values[start] / factor**start).denominator
        yield {at: Fraction(first * factor.denominator**at) for at in values}
        return
    for is_top in False, True:
        parts = {at: abs(own.numerator) if is_top else own.denominator for at, own in values.items()}
        for curve in _curves(list(parts.items())):
            bottoms = {}
            for at, own in values.items():
                if not (parts[at] and (part := curve(at))) or part < 0 or part % parts[at]:
                    break
                bottoms[at] = Fraction(own.denominator * part, parts[at])
            else:
                yield bottoms


def _curves(points: list[Pair]) -> Iterator[Callable[[int], Fraction | None]]:
    """A common multiple; then lines, geometric series and parabolas through some of the points."""
    multiple = Fraction(math.lcm(*(part for _, part in points)))
    yield lambda _: multiple
    for pair in combinations(points[:MOST_ANCHORS], 2):
        yield partial(polynomial, pair)
        yield partial(geometric, pair)
    if len(points) > 3:
        yield from (partial(polynomial, own) for own in combinations(points[:MOST_ANCHORS], 3))
