"""Formulas as people write them."""

from algoprob.formulas.operators import OPERATORS, ZERO, Formula, Precedence, Reach, head_of, operands_of

INDICES = "nijkl"  # of the sequence, and of the sums inside one another


def notation(formula: Formula, needed: Precedence = Precedence.ANY, depth: int = 0) -> str:
    """In brackets, if it holds together less tightly than is `needed`. `depth` sums stand around it.

    >>> notation(("*", ("n+1",), ("back", 1)))
    '(n + 1)*a(n-1)'
    """
    operator = OPERATORS[formula[0]]
    if formula[:2] == ("-", ZERO):
        text = "-" + notation(formula[2], operator.operands[1], depth)
    else:
        inner_depth = depth if operator.reach is Reach.HERE else depth + 1
        depths = [inner_depth, depth] if formula[0] == "of" else [inner_depth] * operator.arity
        operands = map(notation, operands_of(formula), operator.operands, depths)
        number = head_of(formula)[-1]
        text = operator.notation.format(*operands, k=number, n=_index(depth), i=_index(depth + 1))
    return f"({text})" if operator.precedence < needed else text


def _index(depth: int) -> str:
    return INDICES[depth] if depth < len(INDICES) else f"i{depth}"
