"""The operators that formulas are made of. Each has one entry, with all that is known about it.

A formula says what the term a(n) is, from n and from earlier terms. It is a tuple: an operator's name, its
number if it takes one, and its operands. So a(n-1) + 2 is ("+", ("back", 1), ("number", 2)).

A formula in n alone is a list of values. Where an operator takes a list for a function, place n stands for
the number n + 1. So the list of n + 1 is the identity, and a list of primes gives the first prime for 1.

To add an operator, `define` it in one of these modules, and give it a code in a machine's file. Of formulas
with equal values and equal length, the bank keeps the one whose operator is defined first.
"""

# isort: off
from algoprob.formulas.operators import basic, digits, functions, transforms, reals, arrays, algebra

# isort: on
from algoprob.formulas.operators.defining import (
    CALL,
    LITERAL,
    ONE,
    OPERATORS,
    ZERO,
    Formula,
    N,
    Operator,
    Precedence,
    Reach,
    head_of,
    operands_of,
)

__all__ = [
    "CALL",
    "LITERAL",
    "ONE",
    "OPERATORS",
    "ZERO",
    "Formula",
    "N",
    "Operator",
    "Precedence",
    "Reach",
    "algebra",
    "arrays",
    "basic",
    "digits",
    "functions",
    "head_of",
    "operands_of",
    "reals",
    "transforms",
]
