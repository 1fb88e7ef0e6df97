"""Conditions: what it says that a number is not 0, and what can be decided from bounds."""

import math
from typing import Any

from algoprob.formulas.expressions import Expression, Term, joined, parts_of, size_of
from algoprob.formulas.notation.polynomials import tidied

TRUE, FALSE = Expression("all"), Expression("any")
COMPARISONS = "=", "≠", "<", "≤"
OPPOSITES = {"=": "≠", "in": "not in", "is": "is not", "all": "any"}
OPPOSITES |= {opposite: kind for kind, opposite in OPPOSITES.items()}
LARGEST_BOUND = 1 << 53  # larger ones count as none, since they could not be mixed with the float infinity

Bounds = tuple[Any, Any]


def bounds(term: Term) -> Bounds:
    """The least and the largest value that it can have, or looser ones."""
    low, high = _bounds(term)
    return (low if abs(low) < LARGEST_BOUND else -math.inf), (high if abs(high) < LARGEST_BOUND else math.inf)


def _bounds(term: Term) -> Bounds:
    match term:
        case int():
            return term, term
        case ("variable", _, _, least):
            return least, math.inf
        case ("+", *parts):
            lows, highs = zip(*map(bounds, parts), strict=True)
            return sum(lows), sum(highs)
        case ("*", first, *rest):
            others = bounds(joined("*", *rest))
            corners = [x * y if x and y else 0 for x in bounds(first) for y in others]
            return min(corners), max(corners)
        case ("[]", _):
            return 0, 1
        case ("mod", _, int(modulus)) if modulus > 0:
            return 0, modulus - 1
        case ("digit", _, _, base):
            return 0, base - 1
        case ("table", _, *values) | ("cases", _, *values):
            lows, highs = zip(*map(bounds, values), strict=True)
            return min(lows), max(highs)
        case ("nth", *_) | ("named", "prime" | "tau" | "sigma" | "phi", _):
            return 1, math.inf
        case ("abs" | "gcd" | "row" | "column", *_) | ("floor", ("√", *_)):
            return 0, math.inf
    return -math.inf, math.inf


def negated(condition: Expression) -> Expression:
    kind, *parts = condition
    if kind in ("<", "≤"):
        return Expression("≤" if kind == "<" else "<", *reversed(parts))
    return Expression(OPPOSITES[kind], *(map(negated, parts) if kind in ("all", "any") else parts))


def connected(kind: str, conditions: list[Expression]) -> Expression:
    """`all` or `any` of them."""
    parts = list(dict.fromkeys(part for own in conditions for part in parts_of(kind, own)))
    if (decisive := Expression(OPPOSITES[kind])) in parts:
        return decisive
    return parts[0] if len(parts) == 1 else Expression(kind, *parts)


def among(term: Term, values: list[int]) -> Expression:
    low, high = bounds(term)
    values = [value for value in values if low <= value <= high]
    if len(values) > (high - low + 1) * 2 / 3:
        return negated(among(term, sorted({*range(low, high + 1)} - {*values})))
    match term:
        case ("mod", ("+", *rest, int(shift)), int(modulus)) if modulus > 0:
            unshifted = Expression("mod", joined("+", *rest), modulus)
            return among(unshifted, sorted((value - shift) % modulus for value in values))
    if len(values) == 1:
        return compared("=", term, values[0])
    return Expression("in", term, *values) if values else FALSE


def compared(kind: str, left: Term, right: Term) -> Expression:
    """With each summand on the side where it is positive, and the number last."""
    if kind == "≠":
        return negated(compared("=", left, right))
    if kind == "≤":
        return negated(compared("<", right, left))
    difference = tidied(left - right)
    low, high = bounds(difference)
    if high < 0 or low > 0 or low == high or (kind == "<" and low == 0):
        return TRUE if (high < 0 if kind == "<" else low == high == 0) else FALSE
    sides = [part for part in parts_of("+", difference) if not isinstance(part, int)]
    ups = joined("+", *(part for part in sides if not is_negative(part)))
    downs = tidied(ups - difference) if ups != 0 else tidied(-joined("+", *sides))
    if ups == 0:
        ups = tidied(difference + downs)
    if size_of(ups) + size_of(downs) <= size_of(left) + size_of(right):
        left, right = ups, downs
    if kind == "<":
        return _less(left, right)
    return _equal(right, left) if isinstance(left, int) else _equal(left, right)


def is_negative(term: Term) -> bool:
    """Whether it is written with a minus sign in front."""
    first = parts_of("*", term)[0]
    return is_negative(term[1]) if parts_of("/", term) != (term,) else isinstance(first, int) and first < 0


def _less(left: Term, right: Term) -> Expression:
    if isinstance(right, int) and bounds(left)[0] == right - 1:
        return _equal(left, right - 1) if left[0] != "variable" else Expression("<", left, right)
    return Expression("<", left, right)


def _equal(left: Term, right: Term) -> Expression:
    match left, right:
        case ("[]", condition), 0 | 1:
            return condition if right else negated(condition)
        case ("named", "tau", number), 2:
            return Expression("is", "prime", number)
        case ("mod", ("+", *_, int()), int(modulus)), int() if modulus > 0:
            return among(left, [right])
        case ("named", "mu", number), 0:
            return Expression("is not", "squarefree", number)
        case ("named", "bigomega", number), 1:
            return Expression("is", "prime", number)
        case ("table", index, *values), int():
            return among(index, [place for place, value in enumerate(values) if value == right])
        case ("*", *factors), 0:
            return connected("any", [compared("=", factor, 0) for factor in factors])
        case ("+" | "gcd" | "max", *parts), 0 if all(bounds(part)[0] >= 0 for part in parts):
            return connected("all", [compared("=", part, 0) for part in parts])
        case ("min" | "and", *parts), 0 if all(bounds(part) == (0, 1) for part in parts):
            return connected("any", [compared("=", part, 0) for part in parts])
        case ("div", top, bottom), 0 if bounds(top)[0] >= 0 and bounds(bottom)[0] > 0:
            return compared("<", top, bottom)
        case ("abs", inner), 0:
            return compared("=", inner, 0)
        case ("cases", condition, 0, other), 0:
            return connected("any", [condition, compared("=", other, 0)])
    return Expression("=", left, right)
