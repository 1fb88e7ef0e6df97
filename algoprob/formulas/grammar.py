"""Formulas for a term a(n), in n and earlier terms: their code and their notation.

A formula is a tuple of an operator, its number if it takes one, and its operands. Its code is the operator's
codeword, the number in Elias's gamma code, and the operands' codes.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from algoprob.core.codes import gamma, prefix_code

Formula = tuple[Any, ...]


class Operator(NamedTuple):
    bits: int
    operands: int
    notation: str
    binding: int = 9  # the higher, the tighter
    numbered: bool = False


OPERATORS = {
    "number": Operator(2, 0, "{k}", numbered=True),
    "n": Operator(3, 0, "{n}"),
    "back": Operator(3, 0, "a({n}-{k})", numbered=True),
    "+": Operator(3, 2, "{} + {}", 2),
    "-": Operator(4, 2, "{} - {}", 2),
    "*": Operator(4, 2, "{}*{}", 3),
    "n+1": Operator(5, 0, "{n} + 1", 2),
    "div": Operator(5, 2, "floor({}/{})"),
    "mod": Operator(5, 2, "{} mod {}", 1),
    "sum": Operator(5, 1, "sum({} for {i} = {n}, {n}-{k}, … ≥ 0)", numbered=True),
    "^": Operator(6, 2, "{}^{}", 4),
    "at": Operator(6, 1, "a({})"),
    "if": Operator(7, 3, "({1} if {0} else {2})"),
    "sqrt": Operator(7, 1, "floor(sqrt({}))"),
    "=": Operator(6, 2, "[{} = {}]"),
    "<": Operator(7, 2, "[{} < {}]"),
    "gcd": Operator(9, 2, "gcd({}, {})"),
    "zero": Operator(8, 0, "0"),
    "change": Operator(7, 1, "change({} from {i} = {n}-{k} to {n})", numbered=True),
    "product": Operator(9, 1, "product({} for {i} = 0 to {n})"),
    "abs": Operator(9, 1, "|{}|"),
    "divisors": Operator(6, 1, "sum({} for {i} + 1 dividing {n} + 1)"),
    "undivisors": Operator(7, 1, "sum(μ(({n} + 1)/({i} + 1))*({}) for {i} + 1 dividing {n} + 1)"),
    "where": Operator(8, 1, "({i} + 1 for the {i} numbered {n}, from 0, of those with {} ≠ 0)"),
    "row": Operator(8, 1, "row({})"),
    "column": Operator(8, 1, "column({})"),
    "?": Operator(9, 0, "?"),
}
CODEWORDS = prefix_code({name: one.bits for name, one in OPERATORS.items()})
ALONG = ("sum", "change", "product", "divisors", "undivisors")  # these use their operand at other n

N, ZERO, LITERAL = ("n",), ("zero",), ("?",)


def number(value: int) -> Formula:
    return ("number", value) if value > 0 else ("-", ZERO, ("number", -value)) if value else ZERO


def operands(formula: Formula) -> Formula:
    return formula[1 + OPERATORS[formula[0]].numbered :]


def symbols_of(formula: Formula) -> Iterator[tuple[str, str]]:
    """The name and the code of each operator, in prefix order."""
    name = formula[0]
    if OPERATORS[name].numbered:
        yield f"{name}:{formula[1]}".removeprefix("number:"), CODEWORDS[name] + gamma(formula[1])
    else:
        yield name, CODEWORDS[name]
    for operand in operands(formula):
        yield from symbols_of(operand)


def length_of(formula: Formula) -> int:
    one = OPERATORS[formula[0]]
    own = one.bits + (2 * formula[1].bit_length() - 1 if one.numbered else 0)
    return int(own + sum(map(length_of, operands(formula))))


def notation(formula: Formula, binding: int = 0, depth: int = 0) -> str:
    """`depth` is how many sums stand around it, each with a variable of its own."""
    name, one = formula[0], OPERATORS[formula[0]]
    n, i = ("nijkl"[level] if level < 5 else f"i{level}" for level in (depth, depth + 1))
    if formula[:2] == ("-", ZERO):
        text = "-" + notation(formula[2], 3, depth)
    else:
        needs = {"+": (2, 2), "-": (2, 3), "*": (3, 3), "div": (3, 4), "mod": (3, 4), "^": (5, 5)}.get(
            name, (0,) * 3
        )
        inner = (
            notation(operand, need, depth + (name in (*ALONG, "where")))
            for operand, need in zip(operands(formula), needs, strict=False)
        )
        text = one.notation.format(*inner, k=formula[1] if one.numbered else None, n=n, i=i)
    return f"({text})" if one.binding < binding else text
