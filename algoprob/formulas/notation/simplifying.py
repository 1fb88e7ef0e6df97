"""Shorter expressions with the same values, wherever the original has one."""

from algoprob.formulas.expressions import (
    Expression,
    Term,
    applied,
    binding,
    depends,
    joined,
    parts_of,
    replaced,
    size_of,
    total,
    truth,
    variable,
)
from algoprob.formulas.notation.conditions import (
    COMPARISONS,
    FALSE,
    TRUE,
    among,
    bounds,
    compared,
    connected,
    negated,
)
from algoprob.formulas.notation.known import WELL_KNOWN
from algoprob.formulas.notation.polynomials import (
    is_in_variables,
    is_multiple,
    operands_in,
    summed,
    tidied,
    unknowns_in,
)

# Choices, not tuned.
LONGEST_TABLE = 32  # values that are listed
MOST_TRIED = 8  # places at which one case is checked to cover the other too
WORKED_OUT_BITS = 20  # of a power of two numbers; 10^9 says more than its digits do


def simplified(term: Term) -> Term:
    if not isinstance(term, Expression) or term.is_simple or term[0] == "variable":
        return term
    own = _with_simple_unknowns(term)
    simple = tidied(own) if operands_in(own) else own
    if isinstance(simple, Expression):
        simple.is_simple = True
    return simple


def _with_simple_unknowns(term: Term) -> Term:
    """Arithmetic is left as it is, to be tidied all at once."""
    if not isinstance(term, Expression) or term.is_simple or term[0] == "variable":
        return term
    kind, *parts = term
    if kind in ("+", "*"):
        return joined(kind, *map(_with_simple_unknowns, parts))
    own = Expression(kind, *map(simplified, parts))
    shorter = _condition(own) or _rewritten(own)
    return own if shorter is None else simplified(shorter) if kind not in _CONDITIONS else shorter


_CONDITIONS = {*COMPARISONS, "all", "any", "in"}


def _condition(term: Expression) -> Expression | None:
    kind, *parts = term
    if kind in COMPARISONS:
        return compared(kind, *parts)
    if kind in ("all", "any"):
        return connected(kind, parts)
    return among(parts[0], parts[1:]) if kind == "in" else None


def _rewritten(term: Expression) -> Term | None:
    """One step, for an expression whose parts are simple. None if no rule applies."""
    match term:
        case ("[]", condition) if condition in (TRUE, FALSE):
            return int(condition == TRUE)
        case ("[]", ("≠", own, 0)) if bounds(own) == (0, 1):
            return own
        case ("cases", condition, yes, no):
            return _cases(condition, yes, no)
        case ("div" | "mod", top, int(bottom)) if bottom > 0:
            return _quotient(top, bottom) if term[0] == "div" else _remainder(top, bottom)
        case ("/", int(top), int(bottom)) if bottom and top % bottom == 0:
            return top // bottom
        case ("^", int(base), int(power)) if power >= 0 and base.bit_length() * power <= WORKED_OUT_BITS:
            return base**power
        case ("^" | "√", 1, _):
            return 1
        case ("/" | "√", own, 1) | ("floor", int(own)) | ("nth", (_, _, ("all",)), own):
            return own
        case ("table", int(index), *values):
            return values[index]
        case ("abs", own) if bounds(own)[0] >= 0:
            return own
        case ("digit", int(digits), place, base) if digits >= 0 and base > 1:
            return _table(digits, place, base)
        case ("rebase", own, 1, base):
            return Expression("digitsum", own, base)
        case ("Σ" | "Π" | "peak", function, low, high):
            return _range(term[0], function, low, high)
        case ("Σ|", function, number):
            return _divisor_sum(function, number)
        case ("nth", (_, k, ("is", name, own)), number) if own == k and name in WELL_KNOWN:
            return Expression("named", name, number)
        case ("named", "prime", ("nth", (_, k, condition), number)):
            return _among_primes(k, condition, number)
    return None


def _cases(condition: Expression, yes: Term, no: Term) -> Term | None:
    if condition in (TRUE, FALSE) or yes == no:
        return no if condition == FALSE else yes
    match condition:
        case ("<", ("variable", _, _, least) as own, int(start)) if start - least <= MOST_TRIED:
            differences = (replaced(yes - no, own, {own: value}) for value in range(least, start))
            if is_in_variables(no) and all(simplified(difference) == 0 for difference in differences):
                return no
    return Expression("[]", condition if yes else negated(condition)) if {yes, no} == {0, 1} else None


def _quotient(top: Term, bottom: int) -> Term | None:
    if isinstance(top, int):
        return top // bottom
    if top[0] == "div" and isinstance(top[2], int) and top[2] > 0:
        return Expression("div", top[1], top[2] * bottom)
    return top / bottom if is_multiple(top, bottom) else None


def _remainder(top: Term, bottom: int) -> Term | None:
    low, high = bounds(top)
    if isinstance(top, int) or (low >= 0 and high < bottom):
        return top % bottom if isinstance(top, int) else top
    if top[0] == "mod" and isinstance(top[2], int) and top[2] % bottom == 0:
        return Expression("mod", top[1], bottom)
    last = parts_of("+", top)[-1]
    if isinstance(last, int) and abs(last) >= bottom:
        return Expression("mod", top - last + last % bottom, bottom)
    return None


def _table(digits: int, place: Term, base: int) -> Term | None:
    """A digit of a fixed number. In base 2 it says whether the place is in a set."""
    count = bounds(place)[1] + 1
    if base == 2 and digits.bit_count() <= LONGEST_TABLE:
        return Expression(
            "[]", among(place, [own for own in range(digits.bit_length()) if digits >> own & 1])
        )
    if 1 < count <= LONGEST_TABLE:
        return Expression("table", place, *(digits // base**own % base for own in range(count)))
    return None


def _range(kind: str, function: Expression, low: int, high: Term) -> Term | None:
    _, index, body = function
    if kind == "Σ" and (closed := summed(body, index, low, high)) is not None:
        return closed
    match kind, body:
        case "Σ", ("cases", ("<", own, int(start)), 0, later) if (
            own == index and bounds(high)[0] >= start - 1
        ):
            return total(lambda i: replaced(later, index, {index: i}), start, high)
    if not depends(body, index) and kind != "Σ":
        return body if kind == "peak" else Expression("^", body, high - low + 1)
    if kind == "Π" and body == index and low == 1:
        return Expression("named", "factorial", high)
    if low > 0:  # it may read better from one less
        lower = simplified(binding(lambda i: applied(function, i + 1), index[2], low - 1))
        if size_of(lower) < size_of(function):
            return Expression(kind, lower, low - 1, high - 1)
    return None


def _divisor_sum(function: Expression, number: Term) -> Term | None:
    """Of b d + c over the divisors d, with or without Möbius's signs."""
    _, divisor, body = function
    moebius = Expression("named", "mu", Expression("/", number, divisor))
    unsigned = replaced(body, divisor, {moebius: 1})
    if any(own != divisor and depends(own, divisor) for own in unknowns_in(unsigned)):
        return None
    constant, at_one = (replaced(unsigned, divisor, {divisor: value}) for value in (0, 1))
    slope = at_one - constant
    if simplified(body - (slope * divisor + constant)) == 0:
        return slope * Expression("named", "sigma", number) + constant * Expression("named", "tau", number)
    if simplified(body - (slope * divisor + constant) * moebius) == 0:
        return slope * Expression("named", "phi", number) + constant * truth("<", number, 2)
    return None


def _among_primes(k: Expression, condition: Expression, number: Term) -> Term | None:
    """The prime whose index is the n-th k to meet a condition, if that speaks only of the k-th prime."""
    prime = variable("pqr", 2)
    own = replaced(condition, k, {Expression("named", "prime", k): prime})
    if depends(own, k):
        return None
    return Expression(
        "nth", Expression("↦", prime, Expression("all", Expression("is", "prime", prime), own)), number
    )
